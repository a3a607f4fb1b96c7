//! The value that one new row in a hundred exceeds.

const FALSE_ALARMS: f64 = 0.01;

/// The conformal 99th percentile of at least one weighted value (Vovk, Gammerman and Shafer, 2005).
///
/// Fewer than 99 values cannot show it, so their upper half is continued as an exponential tail.
pub(super) fn upper_percentile(values: &[f64], weights: &[f64]) -> f64 {
    let mut falling: Vec<usize> = (0..values.len()).collect();
    falling.sort_by(|&a, &b| values[b].total_cmp(&values[a]));
    let with_new_row = weights.iter().sum::<f64>() + 1.0;
    let mut spare = FALSE_ALARMS * with_new_row - 1.0;
    if spare < 0.0 {
        let (largest, median) = (values[falling[0]], values[falling[falling.len() / 2]]);
        let decay = (largest - median) / with_new_row.ln().max(1.0);
        return largest - decay * (FALSE_ALARMS * with_new_row).ln();
    }
    let last_allowed = falling.iter().find(|&&row| {
        spare -= weights[row];
        spare < 0.0
    });
    values[*last_allowed.unwrap_or(&falling[0])]
}
