//! Refining a partition with the features that each cluster holds.

mod table;
#[cfg(test)]
mod tests;

use fearless_simd::{Level, dispatch};
use rayon::prelude::*;
use seqlore_core::{Context, Error, Result, Sparse, labels, saved};
use serde::{Deserialize, Deserializer, Serialize};

use crate::{checks, v1};
use table::Table;

const MAX_ROUNDS: usize = 10;

/// Refinement ends when no more than this share of the weight moves.
const SETTLED: f64 = 1e-3;

/// The most clusters that saved profiles may claim.
const MOST_CLUSTERS: usize = 1 << 24;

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
/// use seqlore_cluster::profiles::{Block, Profiles};
/// use seqlore_cluster::{Context, Sparse};
///
/// let features = Sparse::new((6, 2), (0..=6).collect(), vec![0, 0, 0, 1, 1, 1], vec![1.0; 6]);
/// let blocks = [Block { features, weight: 1.0, damped: false }];
/// let start = [Some(0), Some(0), Some(1), Some(1), Some(1), None];
/// let (_profiles, labels) = Profiles::refine(&blocks, &start, None, &Context::default())?;
/// assert_eq!(labels, [0, 0, 0, 1, 1, 1]);
/// # Ok::<(), seqlore_cluster::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(into = "Saved")]
pub struct Profiles {
    k: usize,
    tables: Vec<Table>,
}

/// For each block and feature, the clusters that hold it and their values.
#[derive(Serialize, Deserialize)]
pub(crate) struct Saved {
    pub(crate) k: usize,
    pub(crate) blocks: Vec<Vec<Vec<(u32, f32)>>>,
}

impl From<Profiles> for Saved {
    fn from(profiles: Profiles) -> Self {
        Self { k: profiles.k, blocks: profiles.tables.iter().map(Table::holders).collect() }
    }
}

impl TryFrom<Saved> for Profiles {
    type Error = Error;

    fn try_from(Saved { k, blocks }: Saved) -> Result<Self> {
        let is_valid = |holders: &Vec<(u32, f32)>| {
            holders.is_sorted_by(|a, b| a.0 < b.0)
                && holders.iter().all(|&(cluster, value)| (cluster as usize) < k && is_size(value))
        };
        if !(1..=MOST_CLUSTERS).contains(&k) || !blocks.iter().flatten().all(is_valid) {
            return Err(Error::data("the profiles do not match their clusters"));
        }
        Ok(Self { k, tables: blocks.iter().map(|holders| Table::of_holders(k, holders)).collect() })
    }
}

impl<'de> Deserialize<'de> for Profiles {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        saved::deserialize(deserializer, v1::Profiles::migrate, Self::try_from)
    }
}

impl Profiles {
    /// The profiles of a partition, and each row's score for its own cluster with one copy of the
    /// row left out. A row without a cluster scores 0.
    pub fn fit(
        blocks: &[Block],
        clusters: &[Option<usize>],
        weights: Option<&[f64]>,
    ) -> Result<(Self, Vec<f32>)> {
        let weights = checks::weights_of(weights, clusters.len())?;
        let k = check(blocks, clusters)?;
        Ok(Self::of_checked(blocks, clusters, k, &weights))
    }

    fn of_checked(
        blocks: &[Block],
        clusters: &[Option<usize>],
        k: usize,
        weights: &[f64],
    ) -> (Self, Vec<f32>) {
        let mut members = vec![Vec::new(); k];
        for (row, cluster) in clusters.iter().enumerate() {
            cluster.inspect(|&cluster| members[cluster].push(row));
        }
        let fit = |block| Table::fit(block, &members, weights);
        let (tables, by_block): (_, Vec<_>) = blocks.par_iter().with_max_len(1).map(fit).unzip();
        let own = |row| by_block.iter().map(|scores: &Vec<f32>| scores[row]).sum();
        (Self { k, tables }, (0..clusters.len()).map(own).collect())
    }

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
        let k = check(blocks, start)?;
        let fit = |clusters: &[Option<usize>]| Self::of_checked(blocks, clusters, k, &weights);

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

    /// The number of features in each block.
    pub fn widths(&self) -> Vec<usize> {
        self.tables.iter().map(Table::features).collect()
    }

    /// Adds to each cluster's score what a row's features in one block earn it. Features and
    /// blocks that the profiles lack earn nothing.
    pub fn add_scores(&self, block: usize, features: &[u32], values: &[f32], scores: &mut [f32]) {
        if let Some(table) = self.tables.get(block) {
            dispatch!(Level::new(), _ => table.add_scores(features, values, scores));
        }
    }

    /// Each row's best cluster, where `own` is its score for the one it is in.
    fn judge(
        &self,
        blocks: &[Block],
        clusters: &[Option<usize>],
        own: &[f32],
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
            scores[cluster] = own[row];
            let best = labels::argmax(scores.iter());
            Some(if scores[best] > scores[cluster] { best } else { cluster })
        };
        clusters.par_iter().enumerate().map_init(|| vec![0.0; self.k], best).collect()
    }
}

fn is_size(value: f32) -> bool {
    (0.0..f32::INFINITY).contains(&value)
}

/// The number of clusters, if the blocks suit them.
fn check(blocks: &[Block], clusters: &[Option<usize>]) -> Result<usize> {
    let k = clusters.iter().flatten().max().map_or(0, |largest| largest.saturating_add(1));
    checks::cluster_count(k, clusters.len())?;
    for Block { features, weight, .. } in blocks {
        Error::check_len("rows of features", features.rows(), clusters.len())?;
        let all_sizes = |values: &[f32]| values.iter().fold(true, |all, &v| all & is_size(v));
        if !(features.is_csr()
            && is_size(*weight as f32)
            && features.data().par_chunks(1 << 16).all(all_sizes))
        {
            return Err(Error::data("a block must be in compressed rows, finite and not negative"));
        }
    }
    Ok(k)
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
