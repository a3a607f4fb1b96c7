//! Finds the features whose tie to a class is beyond chance, so that they can be penalised less.

use rayon::prelude::*;

use super::contrast::{Contrast, Contrasts};
use super::targets::Targets;
use super::view::Row;

/// The G statistic below which a tie counts as chance: about p = 0.001, one-sided.
const CRITICAL_VALUE: f32 = 10.0;
/// The part of a row's squared length that stays spread over all features.
const SPREAD: f32 = 0.05;
/// Keeps a few rare features from taking all the rest, which would stall the solver.
const MOST: f32 = 1000.0;

/// A factor for the square of each feature. Rows keep about the length that they had.
pub(super) fn relevance(rows: &[Row<'_>], width: usize, targets: &Targets) -> Vec<f32> {
    // Copies of a row are no further proof.
    let total = |row: usize| targets.of(row).iter().map(|entry| entry.1).sum::<f64>();
    let once = targets.first(rows.len()).reweighed(|row, _, weight| weight / total(row));
    let contrasts = Contrasts::new(rows, width, &once);
    let ties = contrasts.by_class().flat_map_iter(|class| {
        class.map(|one| (one.column, g_statistic(&one) - CRITICAL_VALUE)).filter(|tie| tie.1 > 0.0)
    });
    let mut excess = vec![0.0f32; width];
    for (column, tie) in ties.collect::<Vec<_>>() {
        excess[column] = excess[column].max(tie);
    }
    // A feature's say should follow its excess, whatever the size of its values.
    let mut length = 0.0;
    for (excess, sums) in
        excess.iter_mut().zip(&contrasts.overall).filter(|(excess, _)| **excess > 0.0)
    {
        length += *excess * sums.holders;
        *excess *= sums.holders / sums.squares;
    }
    let scale = (1.0 - SPREAD) * once.sizes().iter().sum::<f64>() as f32 / length.max(1.0);
    excess.iter().map(|excess| SPREAD + (scale * excess).min(MOST)).collect()
}

/// The likelihood-ratio statistic for a feature being commoner inside the class, or 0.
fn g_statistic(contrast: &Contrast) -> f32 {
    let (hits, holders) = (contrast.inside.holders, contrast.overall.holders);
    let (size, total) = contrast.sizes;
    if hits <= 1.0 || hits * total <= holders * size {
        return 0.0;
    }
    let cell = |seen: f32, row: f32, column: f32| {
        if seen.min(row).min(column) > 1e-2 {
            seen * (seen * total / (row * column)).ln()
        } else {
            0.0
        }
    };
    2.0 * (cell(hits, holders, size)
        + cell(holders - hits, holders, total - size)
        + cell(size - hits, total - holders, size)
        + cell(total - size - holders + hits, total - holders, total - size))
}
