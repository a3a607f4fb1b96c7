//! Control of the false discovery rate.

use crate::{Error, Result};

/// The q-value of each p-value (Benjamini and Hochberg, 1995), in O(n log n) time.
///
/// Keeping the tests with q ≤ α holds the false discovery rate at α.
///
/// ```
/// assert_eq!(seqlore_stats::benjamini_hochberg(&[0.5, 0.01, 0.25])?, [0.5, 0.03, 0.375]);
/// # Ok::<(), seqlore_stats::Error>(())
/// ```
pub fn benjamini_hochberg(p_values: &[f64]) -> Result<Vec<f64>> {
    if let Some(&bad) = p_values.iter().find(|p| !(0.0..=1.0).contains(*p)) {
        return Err(Error::Probability(bad));
    }
    let mut order: Vec<(f64, usize)> = p_values.iter().copied().zip(0..).collect();
    order.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    let (mut q_values, mut least) = (vec![0.0; order.len()], 1.0f64);
    for (rank, &(p, place)) in order.iter().enumerate().rev() {
        least = least.min(p * (order.len() as f64 / (rank + 1) as f64));
        q_values[place] = least;
    }
    Ok(q_values)
}
