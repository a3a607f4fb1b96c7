//! Carrying a cut of the landmarks' graph to all rows.

use seqlore_cluster::spectral::Fused;
use seqlore_core::labels::{self, NOISE};
use seqlore_core::{Context, Result, Sequences};

use super::AutoModel;
use super::scorer::{self, Scorer};
use super::survey::Survey;
use super::thresholds::NO_THRESHOLD;

/// The place of the cut that scores best once it is refined, since that is how it is delivered.
///
/// The best cut is refined on the landmarks and given its new score, until one stays the best. Each
/// landmark counts once, so that copies do not change k.
pub(super) fn choose(
    survey: &Survey,
    cuts: &mut [Fused],
    rows: &Sequences,
    context: &Context,
) -> Result<usize> {
    let compared = rows.select(&survey.landmarks.rows);
    let weights = &vec![1.0; compared.len()];
    let mut is_settled = vec![cuts.len() == 1; cuts.len()];
    loop {
        let best = labels::argmax(cuts.iter().map(|cut| cut.score));
        if std::mem::replace(&mut is_settled[best], true) {
            return Ok(best);
        }
        let cut = &mut cuts[best];
        let (_, labels) = refine(survey, cut, &compared, &cut.labels, weights, &context.silent())?;
        let refined = survey.fusion.information(&labels)?;
        cut.score = survey.fusion.score(refined.mean, refined.entropy);
    }
}

/// The model of a cut that is refined on the pool.
pub(super) fn model(survey: &Survey, cut: &Fused, context: &Context) -> Result<AutoModel> {
    let Survey { landmarks, pool, pool_rows, .. } = survey;
    let start = |row| landmarks.rows.binary_search(row).map_or(NOISE, |place| cut.labels[place]);
    let start: Vec<usize> = pool.rows.iter().map(start).collect();
    let (scorer, refined) = refine(survey, cut, pool_rows, &start, &pool.weights, context)?;
    AutoModel::new(scorer, vec![NO_THRESHOLD; cut.k], pool_rows, &refined, context)
}

fn refine(
    survey: &Survey,
    cut: &Fused,
    rows: &Sequences,
    start: &[usize],
    weights: &[f64],
    context: &Context,
) -> Result<(Scorer, Vec<usize>)> {
    let chosen = scorer::choose_views(&survey.fitted, &cut.view_weights).into_iter();
    let views = chosen.map(|(view, share)| (survey.fitted[view].clone(), share)).collect();
    Scorer::refine(views, rows, start, &relative_to_median(weights), context)
}

/// Weights on a scale where a typical row has 1, so that repeating every row changes nothing.
fn relative_to_median(weights: &[f64]) -> Vec<f64> {
    let median = *weights.to_vec().select_nth_unstable_by(weights.len() / 2, f64::total_cmp).1;
    weights.iter().map(|weight| weight / median).collect()
}
