//! How surprising a familiar row may be.

use serde::{Deserialize, Serialize};

use super::counts::{Ngrams, Window};
use crate::saved::is_weight;

const FALSE_ALARMS: f64 = 0.01;

/// What is normal for the n-grams of one length.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Norm {
    pub(super) ngrams: Ngrams,
    /// The mean surprisal of an n-gram in a held-out row.
    mean: f64,
    /// The [`Window::excess`] above which a row is unfamiliar.
    pub(super) limit: f64,
}

impl Norm {
    /// Learns from some rows that were judged while held out.
    pub(super) fn new(ngrams: Ngrams, held_out: &[Window], weights: &[f64]) -> Self {
        let (mut surprisal, mut count) = (0.0, 0.0);
        for (window, weight) in held_out.iter().zip(weights) {
            surprisal += weight * window.surprisal;
            count += weight * window.ngrams as f64;
        }
        let mean = surprisal / count.max(f64::MIN_POSITIVE);
        let excesses: Vec<f64> = held_out.iter().map(|window| window.excess(mean)).collect();
        let limit = upper_percentile(&excesses, weights).max(ngrams.least_limit());
        Self { ngrams, mean, limit }
    }

    pub(super) fn novelty(&self, window: Window) -> f64 {
        window.excess(self.mean) / self.limit
    }

    pub(super) fn is_sound(&self) -> bool {
        self.ngrams.is_sound() && self.mean.is_finite() && is_weight(self.limit)
    }
}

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
