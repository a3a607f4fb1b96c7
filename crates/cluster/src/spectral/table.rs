//! The profiles of all clusters in one block of features.

use seqlore_core::Sparse;
use serde::{Deserialize, Serialize};

use super::Block;

/// The most clusters whose scores are kept in one SIMD register.
const FEW: usize = 8;

/// The value of each feature in each cluster's profile.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) enum Table {
    Few(Vec<[f32; FEW]>),
    /// For each feature, the clusters that hold it. A feature that many hold lists them all, so
    /// that it is added without looking them up.
    Many {
        offsets: Vec<usize>,
        clusters: Vec<u32>,
        values: Vec<f32>,
    },
}

/// What one copy of a row has in common with the rest of its cluster.
#[derive(Clone, Copy, Default)]
struct Overlap {
    /// Its dot product with the profile that lacks it.
    dot: f64,
    /// What it adds to the profile's square length through features that others hold too.
    shared: f64,
    /// The square length of a profile of this row alone.
    alone: f64,
}

impl Table {
    /// The profiles, and each row's score for its own cluster with one copy of it left out.
    ///
    /// A profile's length counts only what its rows share, and one row's worth of the rest. The
    /// plain length would grow with features that are seen once, which favours large clusters until
    /// they swallow the others.
    pub(super) fn fit(
        block: &Block,
        by_feature: &Sparse,
        clusters: &[Option<usize>],
        weights: &[f64],
        k: usize,
    ) -> (Self, Vec<f32>) {
        let shape = |total: f64| if block.damped { total.sqrt() } else { total };
        let mut table = Self::new(k);
        let mut overlaps = vec![Overlap::default(); clusters.len()];
        let (mut totals, mut holders) = (vec![0.0; k], Vec::new());
        for column in by_feature.outer_iterator() {
            let cells = || {
                let held = column.iter().filter(|(_, value)| **value > 0.0);
                held.filter_map(|(row, &value)| Some((row, clusters[row]?, f64::from(value))))
            };
            for (row, cluster, value) in cells() {
                if k > FEW && totals[cluster] == 0.0 && weights[row] > 0.0 {
                    holders.push(cluster);
                }
                totals[cluster] += weights[row] * value;
            }
            for (row, cluster, value) in cells() {
                let others = (totals[cluster] - weights[row].min(1.0) * value).max(0.0);
                let overlap = &mut overlaps[row];
                overlap.dot += value * shape(others);
                overlap.shared +=
                    value * if block.damped { f64::from(others > 0.0) } else { others };
                overlap.alone += if block.damped { value } else { value * value };
            }
            table.push(&mut holders, k, |cluster| {
                shape(std::mem::take(&mut totals[cluster])) as f32
            });
        }

        let mut sums = vec![(0.0, 0.0, 0.0); k];
        for ((overlap, cluster), weight) in overlaps.iter().zip(clusters).zip(weights) {
            if let Some((shared, alone, size)) = cluster.map(|cluster| &mut sums[cluster]) {
                *shared += weight * overlap.shared;
                *alone += weight * overlap.alone;
                *size += weight;
            }
        }
        let scale = |cluster: usize, left_out: f64| {
            let (shared, alone, size) = sums[cluster];
            let square = (shared - left_out).max(0.0) + alone / f64::max(size, 1.0);
            if square > 0.0 { block.weight / square.sqrt() } else { 0.0 }
        };
        table.scale(&(0..k).map(|cluster| scale(cluster, 0.0) as f32).collect::<Vec<_>>());
        let own = |((overlap, cluster), weight): ((&Overlap, &Option<usize>), &f64)| {
            // Sharing goes both ways, but a damped profile counts a feature's value only once.
            let left_out = weight.min(1.0) * overlap.shared * if block.damped { 1.0 } else { 2.0 };
            cluster.map_or(0.0, |cluster| (overlap.dot * scale(cluster, left_out)) as f32)
        };
        (table, overlaps.iter().zip(clusters).zip(weights).map(own).collect())
    }

    fn new(k: usize) -> Self {
        match k {
            ..=FEW => Self::Few(Vec::new()),
            _ => Self::Many { offsets: vec![0], clusters: Vec::new(), values: Vec::new() },
        }
    }

    /// Adds a feature, and empties `holders`, which lists its clusters if there are many.
    fn push(&mut self, holders: &mut Vec<usize>, k: usize, mut value: impl FnMut(usize) -> f32) {
        match self {
            Self::Few(rows) => {
                rows.push(std::array::from_fn(|c| if c < k { value(c) } else { 0.0 }))
            }
            Self::Many { offsets, clusters, values } => {
                if 4 * holders.len() >= k {
                    holders.clear();
                    holders.extend(0..k);
                }
                clusters.extend(holders.iter().map(|&cluster| cluster as u32));
                values.extend(holders.drain(..).map(value));
                offsets.push(values.len());
            }
        }
    }

    fn scale(&mut self, factors: &[f32]) {
        match self {
            Self::Few(rows) => {
                rows.iter_mut()
                    .for_each(|row| row.iter_mut().zip(factors).for_each(|(v, f)| *v *= f));
            }
            Self::Many { clusters, values, .. } => {
                values.iter_mut().zip(clusters).for_each(|(v, c)| *v *= factors[*c as usize]);
            }
        }
    }

    #[inline(always)]
    pub(super) fn add_scores(&self, features: &[u32], values: &[f32], scores: &mut [f32]) {
        let cells = features.iter().zip(values).map(|(&feature, &value)| (feature as usize, value));
        match self {
            Self::Few(rows) => {
                let mut sums = [0.0; FEW];
                for (feature, value) in cells {
                    let held = rows.get(feature).unwrap_or(&[0.0; FEW]);
                    sums = std::array::from_fn(|cluster| sums[cluster] + value * held[cluster]);
                }
                scores.iter_mut().zip(sums).for_each(|(score, sum)| *score += sum);
            }
            Self::Many { offsets, clusters, values: profiles } => {
                for (feature, value) in cells {
                    let Some(&[start, end]) = offsets.get(feature..feature + 2) else { continue };
                    let Some(profile) = profiles.get(start..end) else { continue };
                    if profile.len() == scores.len() {
                        scores
                            .iter_mut()
                            .zip(profile)
                            .for_each(|(score, held)| *score += value * held);
                        continue;
                    }
                    for (&cluster, held) in clusters.iter().skip(start).zip(profile) {
                        scores
                            .get_mut(cluster as usize)
                            .into_iter()
                            .for_each(|s| *s += value * held);
                    }
                }
            }
        }
    }
}
