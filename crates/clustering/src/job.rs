//! The way from rows to described clusters that every method shares.

use std::ops::RangeInclusive;

use seqlore_core::{Context, Distinct, Result, Sequences};

use crate::fitting::fit_and_assign;
use crate::stability::stability;
use crate::{ANY_K, Baseline, ClusterMethod, Clustering};

/// A clustering to run. It collapses equal rows, fits the method, and describes each cluster.
///
/// The result depends on neither the order of the rows nor the number of threads. Past 10,000
/// distinct rows, the method is fitted on a sample drawn by weight, and the rest are assigned. The
/// sample shrinks to 5,000 rows by 20,000, but keeps 25 for each cluster. Past 2,500 rows,
/// k-medoids chooses k on as many. An [exact](Context::is_exact) context never samples.
#[derive(Clone, Debug)]
pub struct Job<M> {
    /// The method.
    pub method: M,
    /// The number of clusters. Without it the method chooses, and the result has a [`Baseline`].
    pub k: Option<usize>,
    /// The numbers among which the method may choose; [`ANY_K`] by default.
    pub k_range: RangeInclusive<usize>,
    /// The most patterns that describe a cluster; 3 by default.
    pub patterns: usize,
    /// The bootstrap samples on which to measure each cluster's stability; none by default.
    pub resamples: usize,
}

impl<M: ClusterMethod> Job<M> {
    /// The defaults for `method`.
    pub fn new(method: M) -> Self {
        Self { method, k: None, k_range: ANY_K, patterns: 3, resamples: 0 }
    }

    /// Asks for `k` clusters. A method that gives another number fails, unless it gives fewer and
    /// says why in a note on a [shortfall](seqlore_core::Topic::Shortfall).
    pub fn with_k(self, k: usize) -> Self {
        Self { k: Some(k), ..self }
    }

    /// Lets the method choose the number of clusters within `k_range`.
    pub fn with_k_range(self, k_range: RangeInclusive<usize>) -> Self {
        Self { k: None, k_range, ..self }
    }

    /// Clusters `rows`. Weights act as counts, so pass survey weights through
    /// [`to_mean_one`](seqlore_core::weights::to_mean_one). Rows of weight 0 stay out of the fit
    /// and are then assigned.
    pub fn run(
        &self,
        rows: &Sequences,
        weights: Option<&[f64]>,
        context: &Context,
    ) -> Result<Clustering<M::Model>> {
        let distinct = Distinct::new(rows, weights)?;
        let range = self.k.map_or(self.k_range.clone(), |k| k..=k);
        let fit = fit_and_assign(&self.method, &distinct, range, context)?;
        let overlaps = stability(&self.method, &fit, &distinct, self.resamples, context)?;

        let is_tested = self.k.is_none() && fit.representatives.is_none();
        let (labels, nucleotides) = (fit.labels.clone(), fit.details.nucleotides);
        let weights = Some(&distinct.weights[..]);
        let test = || Baseline::test_as(&distinct.rows, nucleotides, &labels, weights, context);
        let (found, baseline) = rayon::join(
            || Clustering::describe(fit, &distinct, self.patterns, context),
            || is_tested.then(test).transpose(),
        );
        let mut found = found?;
        found.baseline = baseline?.map(|baseline| baseline.or_gap(found.details.gap.as_deref()));
        for (cluster, overlap) in found.clusters.iter_mut().zip(overlaps) {
            cluster.stability = Some(overlap);
        }
        Ok(found)
    }
}
