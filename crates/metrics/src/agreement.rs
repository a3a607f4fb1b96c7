//! External indices: how well clusters agree with known classes.

use std::collections::BTreeMap;

use seqlore_core::weights::to_mean_one;
use seqlore_core::{Result, labels};
use serde::{Deserialize, Serialize};

use crate::table::{self, Cell, own_share, ratio};

/// How well clusters agree with known classes. Each index is 1 for the same partition.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Agreement {
    /// The share of rows that belong to their cluster's largest class.
    pub purity: f64,
    /// The share of pairs that are together in both partitions, or apart in both.
    pub rand: f64,
    /// The Rand index adjusted for chance (Hubert and Arabie, 1985): about 0 for random clusters.
    pub ari: f64,
    /// Mutual information over the arithmetic mean of the two entropies.
    pub nmi: f64,
    /// The F1 score of "these two rows are together".
    pub pair_f1: f64,
    /// Macro F1 once each cluster is mapped to its largest class, the lowest among equals.
    pub mapped_f1: f64,
}

/// Compares `clusters` with `classes`, in O(n log n) time for any number of labels.
///
/// Where an index would be 0/0, as with one row or one group on both sides, the partitions are
/// the same and it is 1. It fails if there are no rows. Weights that are all below 1 cannot be
/// counts of rows, so they are first scaled to mean 1. Each row of
/// [`NOISE`](labels::NOISE) counts as a cluster of its own.
///
/// ```
/// let scores = seqlore_metrics::agreement(&[0, 0, 1, 1], &[0, 0, 1, 2], None)?;
/// assert_eq!(scores.purity, 1.0);
/// assert!((scores.ari - 4.0 / 7.0).abs() < 1e-12);
/// # Ok::<(), seqlore_metrics::Error>(())
/// ```
pub fn agreement(
    classes: &[usize],
    clusters: &[usize],
    weights: Option<&[f64]>,
) -> Result<Agreement> {
    let shares = weights.filter(|weights| weights.iter().all(|&weight| weight < 1.0));
    let counts = shares.map(to_mean_one).transpose()?;
    let [clusters, classes] = [clusters, classes].map(table::with_noise_apart);
    let mut cells = table::cells(&clusters, &classes, counts.as_deref().or(weights))?;
    // Shares of the total keep every product in range, whatever the scale of the weights.
    let total: f64 = cells.iter().map(|cell| cell.weight).sum();
    let with_itself: f64 =
        cells.iter().map(|cell| cell.weight / total * (own_share(cell.weight) / total)).sum();
    cells.iter_mut().for_each(|cell| cell.weight /= total);

    let by_class = table::margin(&cells, |cell| cell.class);
    let (purity, mapped_f1) = by_majority(&cells, &by_class);
    let joint: Vec<f64> = cells.iter().map(|cell| cell.weight).collect();
    let by_class: Vec<f64> = by_class.into_values().collect();
    let by_cluster: Vec<f64> = table::margin(&cells, |cell| cell.group).into_values().collect();
    if joint.len() == by_class.len() && joint.len() == by_cluster.len() {
        let [purity, rand, ari, nmi, pair_f1, mapped_f1] = [1.0; 6];
        return Ok(Agreement { purity, rand, ari, nmi, pair_f1, mapped_f1 });
    }

    let pairs = |shares: &[f64]| {
        (shares.iter().map(|share| share * share).sum::<f64>() - with_itself).max(0.0)
    };
    let (all, both) = (pairs(&[1.0]), pairs(&joint));
    let (in_class, in_cluster) = (pairs(&by_class), pairs(&by_cluster));
    let by_chance = ratio(in_class * in_cluster, all, 0.0);
    let mean = (in_class + in_cluster) / 2.0;
    let entropies = entropy(&by_class) + entropy(&by_cluster);
    Ok(Agreement {
        purity,
        rand: ratio(all - 2.0 * (mean - both), all, 1.0),
        ari: ratio(both - by_chance, mean - by_chance, 1.0),
        nmi: ratio(2.0 * (entropies - entropy(&joint)), entropies, 1.0).clamp(0.0, 1.0),
        pair_f1: ratio(both, mean, 1.0),
        mapped_f1,
    })
}

fn entropy(shares: &[f64]) -> f64 {
    shares.iter().filter(|&&share| share > 0.0).map(|share| -share * share.ln()).sum()
}

/// Purity and macro F1, when each cluster predicts its largest class.
fn by_majority(cells: &[Cell], by_class: &BTreeMap<usize, f64>) -> (f64, f64) {
    let mut mapped = BTreeMap::<usize, (f64, f64)>::new();
    for cluster in cells.chunk_by(|a, b| a.group == b.group) {
        let largest = cluster[labels::argmax(cluster.iter().map(|cell| cell.weight))];
        let (right, predicted) = mapped.entry(largest.class).or_default();
        *right += largest.weight;
        *predicted += cluster.iter().map(|cell| cell.weight).sum::<f64>();
    }
    let (mut all_right, mut all, mut f1) = (0.0, 0.0, 0.0);
    for (class, (right, predicted)) in mapped {
        all_right += right;
        all += predicted;
        f1 += ratio(2.0 * right, predicted + by_class[&class], 0.0);
    }
    (all_right / all, f1 / by_class.len() as f64)
}
