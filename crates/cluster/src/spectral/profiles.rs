//! Refining a partition with the features that each cluster holds.

use fearless_simd::{Level, dispatch};
use rayon::prelude::*;
use seqlore_core::{Context, Error, Result, Sparse, labels};
use serde::{Deserialize, Serialize};

use super::table::Table;
use crate::checks;

const MAX_ROUNDS: usize = 10;

/// Refinement ends when no more than this share of the weight moves.
const SETTLED: f64 = 1e-3;

/// One view's features of all the rows, such as the TF-IDF of their bigrams.
#[derive(Clone, Debug)]
pub struct Block {
    /// A row of features, none negative, for each row.
    pub features: Sparse,
    /// The block's weight in a row's score.
    pub weight: f64,
    /// Whether a profile holds the square root of each total, so that many modest features outweigh
    /// a few frequent ones. That suits the words of a topic, and drowns a motif.
    pub damped: bool,
}

/// For each cluster and [`Block`], the total of its rows' features, scaled to unit length.
///
/// A row belongs to the cluster whose profiles have the largest weighted dot product with it, which
/// takes time linear in its features and the clusters that hold them.
///
/// ```
/// use seqlore_cluster::spectral::{Block, Profiles};
/// use seqlore_cluster::{Context, Sparse};
///
/// let features = Sparse::new((6, 2), (0..=6).collect(), vec![0, 0, 0, 1, 1, 1], vec![1.0; 6]);
/// let blocks = [Block { features, weight: 1.0, damped: false }];
/// let start = [Some(0), Some(0), Some(1), Some(1), Some(1), None];
/// let (_profiles, labels) = Profiles::refine(&blocks, &start, None, &Context::default())?;
/// assert_eq!(labels, [0, 0, 0, 1, 1, 1]);
/// # Ok::<(), seqlore_cluster::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Profiles {
    k: usize,
    tables: Vec<Table>,
}

impl Profiles {
    /// Moves rows to their best cluster until they settle, and gives the final profiles and labels.
    ///
    /// One copy of a row is left out of its own cluster's profile while it is judged, or it would
    /// always stay. Rows that start with no label get one. No cluster loses its last row.
    pub fn refine(
        blocks: &[Block],
        start: &[Option<usize>],
        weights: Option<&[f64]>,
        context: &Context,
    ) -> Result<(Self, Vec<usize>)> {
        let weights = checks::weights_of(weights, start.len())?;
        let k = start.iter().flatten().max().map_or(0, |largest| largest.saturating_add(1));
        checks::cluster_count(k, start.len())?;
        for Block { features, weight, .. } in blocks {
            Error::check_len("rows of features", features.rows(), start.len())?;
            let valid = |value: f32| (0.0..f32::INFINITY).contains(&value);
            let all_valid = |values: &[f32]| values.iter().fold(true, |all, &v| all & valid(v));
            if !(features.is_csr()
                && valid(*weight as f32)
                && features.data().par_chunks(1 << 16).all(all_valid))
            {
                return Err(Error::data(
                    "a block must be in compressed rows, finite and not negative",
                ));
            }
        }
        let fit = |clusters: &[Option<usize>]| {
            let mut members = vec![Vec::new(); k];
            for (row, cluster) in clusters.iter().enumerate() {
                cluster.inspect(|&cluster| members[cluster].push(row));
            }
            let fitted = blocks
                .par_iter()
                .with_max_len(1)
                .map(|block| Table::fit(block, &members, &weights));
            let (tables, own): (Vec<Table>, Vec<Vec<f32>>) = fitted.unzip();
            (Self { k, tables }, own)
        };

        let stage = context.stage("refining", MAX_ROUNDS);
        let total: f64 = weights.iter().sum();
        let mut clusters = start.to_vec();
        let (mut profiles, mut own) = fit(&clusters);
        for _ in 0..MAX_ROUNDS {
            let mut next = profiles.judge(blocks, &clusters, &own);
            keep_every_cluster(&clusters, &mut next, k);
            if next == clusters {
                break;
            }
            let moved = (0..next.len()).filter(|&row| next[row] != clusters[row]);
            let moved: f64 = moved.map(|row| weights[row]).sum();
            (profiles, own) = fit(&next);
            clusters = next;
            stage.advance(1)?;
            if moved <= SETTLED * total {
                break;
            }
        }
        Ok((profiles, clusters.into_iter().flatten().collect()))
    }

    /// The number of clusters.
    pub fn k(&self) -> usize {
        self.k
    }

    /// Adds to each cluster's score what a row's features in one block earn it. Features and
    /// blocks that the profiles lack earn nothing.
    pub fn add_scores(&self, block: usize, features: &[u32], values: &[f32], scores: &mut [f32]) {
        if let Some(table) = self.tables.get(block) {
            dispatch!(Level::new(), _ => table.add_scores(features, values, scores));
        }
    }

    /// Each row's best cluster, where `own` is its score in each block for the one it is in.
    fn judge(
        &self,
        blocks: &[Block],
        clusters: &[Option<usize>],
        own: &[Vec<f32>],
    ) -> Vec<Option<usize>> {
        let best = |scores: &mut Vec<f32>, (row, &cluster): (usize, &Option<usize>)| {
            scores.fill(0.0);
            for (index, Block { features, .. }) in blocks.iter().enumerate() {
                let span = features.indptr().outer_inds_sz(row);
                self.add_scores(
                    index,
                    &features.indices()[span.clone()],
                    &features.data()[span],
                    scores,
                );
            }
            let Some(cluster) = cluster else { return Some(labels::argmax(scores.iter())) };
            scores[cluster] = own.iter().map(|own| own[row]).sum();
            let best = labels::argmax(scores.iter());
            Some(if scores[best] > scores[cluster] { best } else { cluster })
        };
        clusters.par_iter().enumerate().map_init(|| vec![0.0; self.k], best).collect()
    }
}

/// Calls back the rows of each cluster that would be left empty.
fn keep_every_cluster(before: &[Option<usize>], after: &mut [Option<usize>], k: usize) {
    loop {
        let mut filled = vec![false; k];
        after.iter().flatten().for_each(|&cluster| filled[cluster] = true);
        let mut recalled = false;
        for (old, new) in before.iter().zip(after.iter_mut()) {
            if old.is_some_and(|old| !filled[old]) {
                (*new, recalled) = (*old, true);
            }
        }
        if !recalled {
            return;
        }
    }
}
