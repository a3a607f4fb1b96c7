//! Carrying a cut of the landmarks' graph to all rows.

use seqlore_cluster::spectral::Fused;
use seqlore_core::labels::NOISE;
use seqlore_core::{Context, Result};

use super::AutoModel;
use super::scorer::{self, Scorer};
use super::survey::Survey;
use super::thresholds::NO_THRESHOLD;

/// The model of a cut that is refined on the pool.
pub(super) fn model(survey: &Survey, cut: &Fused, context: &Context) -> Result<AutoModel> {
    let Survey { landmarks, pool, pool_rows, fitted, .. } = survey;
    let start = |row| landmarks.rows.binary_search(row).map_or(NOISE, |place| cut.labels[place]);
    let start: Vec<usize> = pool.rows.iter().map(start).collect();
    let chosen = scorer::choose_views(fitted, &cut.view_weights);
    let views = chosen.into_iter().map(|(view, share)| (fitted[view].clone(), share)).collect();
    let counts = relative_to_median(&pool.weights);
    let (scorer, refined) = Scorer::refine(views, pool_rows, &start, &counts, context)?;
    AutoModel::new(scorer, vec![NO_THRESHOLD; cut.k], pool_rows, &refined, context)
}

/// Weights on a scale where a typical row has 1, so that repeating every row changes nothing.
fn relative_to_median(weights: &[f64]) -> Vec<f64> {
    let median = *weights.to_vec().select_nth_unstable_by(weights.len() / 2, f64::total_cmp).1;
    weights.iter().map(|weight| weight / median).collect()
}
