//! Spectral clustering of several views at once.

use rayon::prelude::*;
use seqlore_core::{Context, Error, Result};

use super::clustering::{TOLERANCE, partition, reach};
use super::{Graph, Neighbours};
use crate::checks;

/// The residual to which a view's spectrum is found. Eigenvalues err by about its square.
const ROUGH: f32 = 2e-2;

/// How much finer the second graph of each view is. It serves clusters below the mean size.
const FINER: usize = 3;

/// Eigenvalues below this are taken as this, since ratios of smaller ones mean nothing.
const FLOOR: f64 = 0.05;

/// A graph whose weight is below this share of the largest is left out.
const NEGLIGIBLE: f64 = 0.01;

/// Several views of the same rows, each given by its [`Neighbours`].
///
/// A view that shows `k` clusters has a drop after its `k`-th eigenvalue. Its graph weighs the
/// square of that relative drop, over the eigenvalue after it, which measures the view's noise.
/// The weighted mean of the graphs is then clustered. The [module's page](super) has an example.
#[derive(Clone, Debug)]
pub struct Fusion {
    views: Vec<Neighbours>,
}

/// A partition of fused views.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Fused {
    /// The number of clusters, none of which is empty.
    pub k: usize,
    /// The cluster of each row; the heaviest cluster is 0.
    pub labels: Vec<usize>,
    /// The share of each view in the fused graph.
    pub view_weights: Vec<f64>,
    /// How clear the clusters are, up to 1: the fused graph's relative drop after its `k`-th
    /// eigenvalue, times the partition's modularity in that graph.
    pub clarity: f64,
}

impl Fusion {
    /// Views of the same weighted rows. They should keep [`reach`] neighbours for the smallest
    /// `k` that will be asked for.
    pub fn new(views: Vec<Neighbours>) -> Result<Self> {
        let first = views.first().ok_or_else(|| Error::data("there are no views to fuse"))?;
        if views.iter().any(|view| view.weights() != first.weights()) {
            return Err(Error::data("the views are not of the same weighted rows"));
        }
        Ok(Self { views })
    }

    /// Fails unless `views` views of `rows` rows, and their graphs for `k` clusters, fit in memory.
    #[doc(hidden)]
    pub fn check_memory(rows: usize, views: usize, k: usize, context: &Context) -> Result<()> {
        // A neighbour takes three words, and up to six more as links in both directions.
        let neighbours = rows.saturating_mul(rows / k.max(1)).saturating_mul(views);
        let what = format!("fusing the graphs of {rows} rows");
        context.check_memory::<[u32; 9]>(neighbours, &what, "fit on a sample, or raise the limit")
    }

    pub(super) fn weights(&self) -> &[f64] {
        self.views[0].weights()
    }

    /// Exactly `k` clusters.
    pub fn cluster(&self, k: usize, context: &Context) -> Result<Fused> {
        checks::cluster_count(k, self.weights().len())?;
        let mut reaches = vec![reach(self.weights(), k), reach(self.weights(), FINER * k)];
        reaches.dedup();
        self.graphs(&reaches, k, context)?.cluster(k, context)
    }

    /// Each view's graph at each reach, ready for up to `most` clusters.
    pub(super) fn graphs(&self, reaches: &[f64], most: usize, context: &Context) -> Result<Graphs> {
        let views = self.views.len();
        let stage = context.stage("weighing views", views * reaches.len());
        let build = |index: usize| {
            let graph = self.views[index % views].graph(reaches[index / views]);
            let values = graph.spectrum(most + 1, ROUGH, context)?.values;
            stage.advance(1).map(|()| (graph, values))
        };
        let built = (0..views * reaches.len()).into_par_iter().with_max_len(1).map(build);
        let (graphs, values) = built.collect::<Result<_>>()?;
        Ok(Graphs { views, graphs, values })
    }
}

/// The graphs of all views at one reach, then at the next, with their leading eigenvalues.
pub(super) struct Graphs {
    views: usize,
    graphs: Vec<Graph>,
    values: Vec<Vec<f64>>,
}

impl Graphs {
    /// How strongly each graph shows `k` clusters.
    pub(super) fn evidence(&self, k: usize) -> Vec<f64> {
        let evidence = |values: &Vec<f64>| gap(values, k).powi(2) / eigenvalue(values, k);
        self.values.iter().map(evidence).collect()
    }

    pub(super) fn cluster(&self, k: usize, context: &Context) -> Result<Fused> {
        let mut factors = self.evidence(k);
        let largest = factors.iter().copied().fold(0.0, f64::max);
        for factor in &mut factors {
            let share = if largest > 0.0 { *factor / largest } else { 1.0 };
            *factor = if share < NEGLIGIBLE { 0.0 } else { share };
        }
        let graph = Graph::mean(&self.graphs, &factors)?;
        let spectrum = graph.spectrum(k + 1, TOLERANCE, context)?;
        let labels = partition(&spectrum, k, graph.weights(), &context.silent())?;

        let total: f64 = factors.iter().sum();
        let share = |view| factors.iter().skip(view).step_by(self.views).sum::<f64>() / total;
        let clarity = gap(&spectrum.values, k) * graph.modularity(&labels)?;
        Ok(Fused { k, labels, view_weights: (0..self.views).map(share).collect(), clarity })
    }
}

fn eigenvalue(values: &[f64], index: usize) -> f64 {
    values.get(index).map_or(FLOOR, |value| value.max(FLOOR))
}

/// The relative drop after the `k`-th eigenvalue.
fn gap(values: &[f64], k: usize) -> f64 {
    1.0 - eigenvalue(values, k) / eigenvalue(values, k - 1)
}
