//! How much a partition tells about which rows are alike.

use rayon::prelude::*;
use seqlore_core::labels;

use super::Graph;

/// Keeps shares away from 0 and 1, where their logarithms diverge.
const TINY: f64 = 1e-6;

/// What a partition tells and what it costs, in nats for each row.
///
/// Step from a row to a similar one. The information is how much better the row's cluster predicts
/// whether the step stays in that cluster than the cluster's size alone does. It is 0 for a random
/// partition, and near the entropy for clusters that no link leaves, whatever their sizes.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Information {
    /// The mean over the rows and views.
    pub mean: f64,
    /// The mean over the rows, in each view.
    pub by_view: Vec<f64>,
    /// The mean over the views, for each row. A row of noise has 0.
    pub by_row: Vec<f64>,
    /// The entropy of the labels, in which all noise is one label.
    pub entropy: f64,
}

/// One view's graph of affinities.
#[derive(Clone, Debug)]
pub(super) struct Affinities {
    graph: Graph,
    degrees: Vec<f64>,
}

/// The links of one cluster's rows.
#[derive(Clone, Copy, Default)]
struct Volume {
    all: f64,
    inside: f64,
    squares: f64,
}

impl Affinities {
    pub(super) fn new(graph: Graph) -> Self {
        Self { degrees: graph.degrees(), graph }
    }

    /// Each row's part of the Kullback-Leibler divergence between the share of its cluster's links
    /// that stay inside and the share that would if links were random.
    fn information(&self, clusters: &[usize], k: usize) -> Vec<f64> {
        let inside = |row: usize| -> f64 {
            let stays = |to: u32| f64::from(clusters[to as usize] == clusters[row]);
            self.graph.links(row).iter().map(|link| self.graph.pull(link) * stays(link.to)).sum()
        };
        let inside: Vec<f64> = (0..clusters.len()).map(inside).collect();

        let (mut volumes, mut total) = (vec![Volume::default(); k], 0.0);
        for (row, weight) in self.graph.weights().iter().enumerate() {
            let degree = weight * self.degrees[row];
            total += degree;
            if let Some(volume) = volumes.get_mut(clusters[row]) {
                volume.all += degree;
                volume.inside += weight * inside[row];
                volume.squares += degree * degree;
            }
        }
        let gains: Vec<[f64; 2]> = volumes.iter().map(|volume| volume.gains(total)).collect();
        let of_row = |row: usize| {
            let Some([staying, leaving]) = gains.get(clusters[row]) else { return 0.0 };
            let degree = self.degrees[row];
            // The 1 is the row's affinity with itself, so that faint links tell little.
            (inside[row] * staying + (degree - inside[row]) * leaving) / (1.0 + degree)
        };
        (0..clusters.len()).map(of_row).collect()
    }
}

impl Volume {
    /// The log-likelihood ratios of a link that stays and of one that leaves.
    fn gains(&self, total: f64) -> [f64; 2] {
        if self.all <= 0.0 {
            return [0.0; 2];
        }
        // No row links to itself, so its own degree is taken out.
        let expected = ((self.all - self.squares / self.all) / total).clamp(TINY, 1.0 - TINY);
        let observed = (self.inside / self.all).clamp(expected, 1.0 - TINY);
        [(observed / expected).ln(), ((1.0 - observed) / (1.0 - expected)).ln()]
    }
}

impl Information {
    /// `priors` sum to 1, and every label is below the number of rows or is noise.
    pub(super) fn of(clusters: &[usize], views: &[Affinities], priors: &[f64]) -> Self {
        let weights = views[0].graph.weights();
        let total: f64 = weights.iter().sum();
        let mean = |of_rows: &Vec<f64>| {
            of_rows.iter().zip(weights).map(|(value, weight)| value * weight).sum::<f64>() / total
        };
        let k = labels::count_clusters(clusters);
        let of_views: Vec<_> = views.par_iter().map(|view| view.information(clusters, k)).collect();
        let mut by_row = vec![0.0; clusters.len()];
        for (of_view, prior) in of_views.iter().zip(priors) {
            by_row.iter_mut().zip(of_view).for_each(|(sum, value)| *sum += prior * value);
        }

        let mut shares = vec![0.0; k + 1];
        for (&cluster, weight) in clusters.iter().zip(weights) {
            shares[cluster.min(k)] += weight / total;
        }
        let held = shares.into_iter().filter(|&share| share > 0.0);
        let entropy = held.map(|share| -share * share.ln()).sum();
        Self { mean: mean(&by_row), by_view: of_views.iter().map(mean).collect(), by_row, entropy }
    }
}
