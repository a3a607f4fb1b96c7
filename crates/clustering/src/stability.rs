//! How well each cluster comes back when the method is fitted on bootstrap samples.

use seqlore_core::weights::{Sample, Sampler};
use seqlore_core::{Context, Distinct, Result, labels};
use seqlore_metrics::best_overlaps;

use crate::{Assign, ClusterMethod, Fit};

/// The most draws in a bootstrap sample.
const MOST_DRAWS: f64 = 1e7;

/// For each cluster of `fit`, its mean best overlap with the clusters of each of `resamples`
/// bootstrap samples (Hennig, 2007). Without resamples there are no values.
pub(crate) fn stability<M: ClusterMethod>(
    method: &M,
    fit: &Fit<M::Model>,
    distinct: &Distinct,
    resamples: usize,
    context: &Context,
) -> Result<Vec<f64>> {
    let k = fit.k();
    if resamples == 0 || k == 0 {
        return Ok(Vec::new());
    }
    let stage = context.stage("resampling", resamples);
    let fitted = fit.compared(&distinct.weights);
    let rows = distinct.rows.select(&fitted.rows);
    let clusters = labels::select(&fit.labels, &fitted.rows);
    let sampler = Sampler::new(&fitted.weights)?;
    let draws = fitted.weights.iter().sum::<f64>().ceil().min(MOST_DRAWS) as usize;
    let mut means = vec![0.0; k];
    for resample in 0..resamples {
        let context = &context.derive("bootstrap", resample).silent();
        let Sample { rows: drawn, weights: counts } = sampler.sample(draws, &mut context.rng());
        let refit = method.fit(&rows.select(&drawn), Some(k.min(drawn.len())), &counts, context)?;
        let again = refit.model.assign(&rows, context)?;
        let overlaps = best_overlaps(&clusters, &again, Some(&fitted.weights))?;
        for (mean, overlap) in means.iter_mut().zip(overlaps) {
            *mean += overlap / resamples as f64;
        }
        stage.advance(1)?;
    }
    Ok(means)
}
