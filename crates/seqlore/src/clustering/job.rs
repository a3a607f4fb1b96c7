//! The way from rows to described clusters that every method shares.

use seqlore_cluster::spectral::Landmarks;
use seqlore_core::weights::Sampler;
use seqlore_core::{Context, Distinct, Error, Result, Sequences, labels, weights};

use super::{Assign, ClusterMethod, Clustering, Fit, Method, resample};

/// Past this many distinct rows, a method is fitted on a sample.
const MOST_ROWS: usize = 20_000;
const SAMPLE_DRAWS: usize = 5_000;
const DRAWS_PER_CLUSTER: usize = 25;
/// Past this many distinct rows, a method that is slow to choose k does so on as many draws.
const CHOOSING_ROWS: usize = 2_500;

/// A clustering to run. It collapses equal rows, fits the method, and describes each cluster.
///
/// The result depends on neither the order of the rows nor the number of threads. Past 20,000
/// distinct rows, the method is fitted on 5,000 drawn by weight (25 for each cluster if that is
/// more) and the rest are assigned. Past 2,500, k-medoids chooses k on as many draws.
#[derive(Clone, Debug)]
pub struct Job<M = Method> {
    /// The method.
    pub method: M,
    /// The number of clusters. Without it the method chooses, and the result has a baseline.
    pub k: Option<usize>,
    /// Never sample: use every row, or fail if that exceeds the memory limit.
    pub exact: bool,
    /// The most patterns that describe a cluster; 3 by default.
    pub patterns: usize,
    /// The bootstrap samples on which to measure each cluster's stability; none by default.
    pub resamples: usize,
}

impl<M: ClusterMethod> Job<M> {
    /// The defaults for `method`.
    pub fn new(method: M) -> Self {
        Self { method, k: None, exact: false, patterns: 3, resamples: 0 }
    }

    /// Asks for `k` clusters.
    pub fn with_k(self, k: usize) -> Self {
        Self { k: Some(k), ..self }
    }

    /// Clusters `rows`. Weights act as counts, so pass survey weights through
    /// [`to_mean_one`](crate::weights::to_mean_one). Rows of weight 0 stay out of the fit and are then assigned.
    pub fn run(
        &self,
        rows: &Sequences,
        weights: Option<&[f64]>,
        context: &Context,
    ) -> Result<Clustering<M::Model>> {
        let distinct = Distinct::new(rows, weights)?;
        let fit = fit_and_assign(&self.method, &distinct, self.k, self.exact, context)?;
        let mut found = Clustering::describe(fit, &distinct, self.patterns, context)?;

        let k = found.clusters.len();
        if self.k.is_none() && k > 1 {
            found.baseline =
                resample::baseline(&self.method, &distinct.rows, &distinct.weights, k, context)?;
        }
        if self.resamples > 0 {
            let stability = resample::stability(self, rows, &found.measured, k, context)?;
            found
                .clusters
                .iter_mut()
                .zip(stability)
                .for_each(|(cluster, value)| cluster.stability = Some(value));
        }
        Ok(found)
    }
}

/// Chooses k on a sample, and then fits as if it had been given.
fn choose_then_fit<M: ClusterMethod>(
    method: &M,
    distinct: &Distinct,
    context: &Context,
) -> Result<Fit<M::Model>> {
    let mut rng = context.derive("choosing", 0).rng();
    let (drawn, counts) = Sampler::new(&distinct.weights)?.sample(CHOOSING_ROWS, &mut rng);
    let Fit { labels, details, .. } =
        method.fit(&distinct.rows.select(&drawn), &counts, None, context)?;
    let mut fit = fit_and_assign(method, distinct, Some(labels::count(&labels)), false, context)?;
    (fit.details.by_k, fit.details.criterion) = (details.by_k, details.criterion);
    fit.details.notes.push(format!(
        "k was chosen on a sample of {} distinct sequences, and the indices for each k are that sample's (--exact uses all)",
        drawn.len()
    ));
    Ok(fit)
}

/// Fits on the rows of positive weight, or on a sample of them, and labels all the distinct rows.
pub(super) fn fit_and_assign<M: ClusterMethod>(
    method: &M,
    distinct: &Distinct,
    k: Option<usize>,
    exact: bool,
    context: &Context,
) -> Result<Fit<M::Model>> {
    let Distinct { rows, weights, .. } = distinct;
    let positive = weights::positive_rows(weights);
    let most = positive.len();
    if most == 0 {
        return Err(Error::data("there are no sequences to cluster"));
    }
    if k.is_some_and(|k| !(1..=most).contains(&k)) {
        let reason = format!("it must be from 1 to {most}, the number of distinct sequences");
        return Err(Error::parameter("k", reason));
    }
    let k = k.or((most == 1).then_some(1));
    if k.is_none() && most > CHOOSING_ROWS && !exact && method.chooses_on_a_sample() {
        return choose_then_fit(method, distinct, context);
    }
    let sampled = most > MOST_ROWS && !exact && !method.samples_for_itself();
    if most == rows.len() && !sampled {
        return method.fit(rows, weights, k, context);
    }

    let (fitted, counts) = if sampled {
        let draws = (DRAWS_PER_CLUSTER * k.unwrap_or(0)).clamp(SAMPLE_DRAWS, MOST_ROWS);
        Sampler::new(weights)?.sample(draws, &mut context.derive("sample", 0).rng())
    } else {
        let weights = labels::select(weights, &positive);
        (positive, weights)
    };
    let mut fit = method.fit(&rows.select(&fitted), &counts, k, context)?;
    let mut all_labels = fit.model.assign(rows, context)?;
    fitted.iter().zip(&fit.labels).for_each(|(&row, &label)| all_labels[row] = label);
    fit.labels = all_labels;
    if sampled {
        fit.details.notes.push(format!(
            "fitted on a sample of {} of the {most} distinct sequences; the rest were assigned, and the indices are estimates (--exact uses all)",
            fitted.len()
        ));
    }
    fit.landmarks = Some(match fit.landmarks {
        Some(some) => Landmarks { rows: labels::select(&fitted, &some.rows), ..some },
        None => Landmarks { rows: fitted, weights: counts },
    });
    Ok(fit)
}
