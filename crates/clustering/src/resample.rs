//! Checks of a clustering that fit its method again: on shuffled tokens, and on bootstrap samples.

use rayon::prelude::*;
use seqlore_core::weights::{Sample, Sampler};
use seqlore_core::{Context, Distinct, Error, Result, Sequences};
use seqlore_metrics::best_overlaps;
use serde::Serialize;

use crate::job::check_k;
use crate::{Assign, ClusterMethod, Clustering, Job, Measured};

const BASELINE_ROWS: usize = 400;
const BASELINE_ROW_TOKENS: usize = 1000;
const SHUFFLES: usize = 5;
/// With five shuffles, noise lies this many deviations above their mean about once in 100 times.
const DEVIATIONS: f64 = 4.0;

/// The silhouette on a sample of the rows, beside that on the same tokens dealt out at random.
///
/// The sample has up to 400 rows, each cut to 1,000 tokens, so faint structure in large data can
/// go unseen.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Baseline {
    /// The rows in the sample.
    pub rows: usize,
    /// The silhouette on the sample.
    pub silhouette: f64,
    /// Its mean over the shuffled copies.
    pub shuffled: f64,
    /// Whether the sample's is above theirs by more than their spread explains.
    pub has_structure: bool,
}

pub(crate) fn baseline(
    method: &impl ClusterMethod,
    rows: &Sequences,
    weights: &[f64],
    k: usize,
    context: &Context,
) -> Result<Option<Baseline>> {
    let stage = context.stage("comparing with noise", SHUFFLES + 1);
    let context = &context.derive("baseline", 0).silent();
    let sample = small_sample(rows, weights, context)?;
    let k = k.min(sample.len() / 5).max(2);
    let silhouette = |copy: usize| {
        let rows = match copy {
            0 => &sample,
            _ => &seqlore_synth::shuffled(&sample, &context.derive("shuffle", copy))?,
        };
        let distinct = Distinct::new(rows, None)?;
        let found = check_k(k, distinct.rows.len())
            .and_then(|()| method.probe(&distinct.rows, k, &distinct.weights, context))
            .and_then(|fit| fit.checked(distinct.rows.len()))
            .and_then(|fit| Ok(Clustering::describe(fit, &distinct, 0, context)?.silhouette));
        stage.advance(1)?;
        match found {
            // A few short rows can shuffle into fewer than k different ones.
            Err(Error::Data(_) | Error::Parameter { name: "k", .. }) => Ok(None),
            found => found,
        }
    };
    let found: Vec<Option<f64>> =
        (0..=SHUFFLES).into_par_iter().map(silhouette).collect::<Result<_>>()?;
    let noise: Vec<f64> = found[1..].iter().flatten().copied().collect();
    let (Some(silhouette), 2..) = (found[0], noise.len()) else { return Ok(None) };
    let shuffled = noise.iter().sum::<f64>() / noise.len() as f64;
    let squares: f64 = noise.iter().map(|value| (value - shuffled).powi(2)).sum();
    let has_structure =
        silhouette > shuffled + DEVIATIONS * (squares / (noise.len() - 1) as f64).sqrt();
    Ok(Some(Baseline { rows: sample.len(), silhouette, shuffled, has_structure }))
}

/// Rows drawn by weight, but never more often than they occur: extra copies would look like clusters.
fn small_sample(rows: &Sequences, weights: &[f64], context: &Context) -> Result<Sequences> {
    let Sample { rows: drawn, weights: hits } =
        if weights.iter().map(|weight| weight.ceil()).sum::<f64>() <= BASELINE_ROWS as f64 {
            Sample { rows: (0..rows.len()).collect(), weights: weights.to_vec() }
        } else {
            Sampler::new(weights)?.sample(BASELINE_ROWS, &mut context.rng())
        };
    let copies = drawn.into_iter().zip(hits).flat_map(|(row, hits)| {
        let start = &rows[row][..rows[row].len().min(BASELINE_ROW_TOKENS)];
        std::iter::repeat_n(start, hits.min(weights[row]).ceil() as usize)
    });
    Ok(copies.collect())
}

/// For each cluster, its mean best overlap with the clusters fitted on each bootstrap sample.
pub(crate) fn stability(
    job: &Job<impl ClusterMethod>,
    rows: &Sequences,
    measured: &Measured,
    k: usize,
    context: &Context,
) -> Result<Vec<f64>> {
    let stage = context.stage("resampling", job.resamples);
    let rows = rows.select(&measured.rows);
    let sampler = Sampler::new(&measured.weights)?;
    let draws = measured.weights.iter().sum::<f64>().ceil().min(1e7) as usize;
    let mut means = vec![0.0; k];
    for resample in 0..job.resamples {
        let context = &context.derive("bootstrap", resample).silent();
        let Sample { rows: drawn, weights: counts } = sampler.sample(draws, &mut context.rng());
        let fit =
            job.method.fit(&rows.select(&drawn), Some(k.min(drawn.len())), &counts, context)?;
        let again = fit.model.assign(&rows, context)?;
        let overlaps = best_overlaps(&measured.labels, &again, Some(&measured.weights))?;
        means
            .iter_mut()
            .zip(overlaps)
            .for_each(|(mean, overlap)| *mean += overlap / job.resamples as f64);
        stage.advance(1)?;
    }
    Ok(means)
}
