//! The profiles of all clusters in one block of features.

use rayon::prelude::*;

use super::Block;

/// The most clusters whose scores are kept in one SIMD register.
const FEW: usize = 8;

/// The value of each feature in each cluster's profile.
#[derive(Clone, Debug, PartialEq)]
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

/// One cluster's profile.
struct Profile {
    /// The features that it holds, with their values.
    values: Vec<(u32, f32)>,
    /// Each of its rows' scores, with one copy of the row left out.
    own: Vec<f32>,
}

impl Profile {
    /// `totals` has a 0 for each feature, before and after.
    ///
    /// A profile's length counts only what its rows share, and one row's worth of the rest. The
    /// plain length would grow with features that are seen once, which favours large clusters until
    /// they swallow the others.
    fn new(block: &Block, rows: &[usize], weights: &[f64], totals: &mut [f64]) -> Self {
        let shape = |total: f64| if block.damped { total.sqrt() } else { total };
        let cells = |row: usize| {
            let span = block.features.indptr().outer_inds_sz(row);
            let cells =
                block.features.indices()[span.clone()].iter().zip(&block.features.data()[span]);
            cells
                .filter(|(_, value)| **value > 0.0)
                .map(|(&at, &value)| (at as usize, f64::from(value)))
        };
        let mut held = Vec::new();
        for &row in rows.iter().filter(|&&row| weights[row] > 0.0) {
            for (feature, value) in cells(row) {
                if totals[feature] == 0.0 {
                    held.push(feature);
                }
                totals[feature] += weights[row] * value;
            }
        }
        let overlap = |&row: &usize| {
            let mut overlap = Overlap::default();
            for (feature, value) in cells(row) {
                let others = (totals[feature] - weights[row].min(1.0) * value).max(0.0);
                overlap.dot += value * shape(others);
                overlap.shared +=
                    value * if block.damped { f64::from(others > 0.0) } else { others };
                overlap.alone += if block.damped { value } else { value * value };
            }
            overlap
        };
        let overlaps: Vec<Overlap> = rows.par_iter().with_min_len(256).map(overlap).collect();

        let (mut shared, mut alone, mut size) = (0.0, 0.0, 0.0);
        for (overlap, &row) in overlaps.iter().zip(rows) {
            shared += weights[row] * overlap.shared;
            alone += weights[row] * overlap.alone;
            size += weights[row];
        }
        let scale = |left_out: f64| {
            let square = (shared - left_out).max(0.0) + alone / f64::max(size, 1.0);
            if square > 0.0 { block.weight / square.sqrt() } else { 0.0 }
        };
        let own = |(overlap, &row): (&Overlap, &usize)| {
            // Sharing goes both ways, but a damped profile counts a feature's value only once.
            let ways = if block.damped { 1.0 } else { 2.0 };
            (overlap.dot * scale(weights[row].min(1.0) * overlap.shared * ways)) as f32
        };
        let factor = scale(0.0) as f32;
        let value = |at: usize| (at as u32, shape(std::mem::take(&mut totals[at])) as f32 * factor);
        Self {
            values: held.into_iter().map(value).collect(),
            own: overlaps.iter().zip(rows).map(own).collect(),
        }
    }
}

impl Table {
    /// The profiles of the clusters with these `members`, and each row's score for its own cluster
    /// with one copy of it left out.
    pub(super) fn fit(block: &Block, members: &[Vec<usize>], weights: &[f64]) -> (Self, Vec<f32>) {
        let features = block.features.cols();
        let profile =
            |totals: &mut Vec<f64>, rows: &Vec<usize>| Profile::new(block, rows, weights, totals);
        let profiles: Vec<_> =
            members.par_iter().map_init(|| vec![0.0; features], profile).collect();
        let mut own = vec![0.0; weights.len()];
        for (rows, profile) in members.iter().zip(&profiles) {
            rows.iter().zip(&profile.own).for_each(|(&row, &score)| own[row] = score);
        }
        let cells = profiles.iter().enumerate().flat_map(|(cluster, profile)| {
            profile.values.iter().map(move |&(feature, value)| (feature as usize, cluster, value))
        });
        (Self::new(members.len(), features, cells), own)
    }

    /// The inverse of [`holders`](Self::holders).
    pub(super) fn of_holders(k: usize, holders: &[Vec<(u32, f32)>]) -> Self {
        let cells = holders.iter().enumerate().flat_map(|(feature, holders)| {
            holders.iter().map(move |&(cluster, value)| (feature, cluster as usize, value))
        });
        Self::new(k, holders.len(), cells)
    }

    /// For each feature, the clusters that hold it, in order, with their values.
    pub(super) fn holders(&self) -> Vec<Vec<(u32, f32)>> {
        let of_feature = |feature: usize| {
            let mut holders: Vec<(u32, f32)> = match self {
                Self::Few(rows) => (0..).zip(rows[feature]).collect(),
                Self::Many { offsets, clusters, values } => {
                    let span = offsets[feature]..offsets[feature + 1];
                    span.map(|place| (clusters[place], values[place])).collect()
                }
            };
            holders.retain(|&(_, value)| value > 0.0);
            holders.sort_unstable_by_key(|&(cluster, _)| cluster);
            holders
        };
        (0..self.features()).map(of_feature).collect()
    }

    pub(super) fn features(&self) -> usize {
        match self {
            Self::Few(rows) => rows.len(),
            Self::Many { offsets, .. } => offsets.len() - 1,
        }
    }

    /// `cells` are (feature, cluster, value).
    fn new(
        k: usize,
        features: usize,
        cells: impl Iterator<Item = (usize, usize, f32)> + Clone,
    ) -> Self {
        if k <= FEW {
            let mut rows = vec![[0.0; FEW]; features];
            cells.clone().for_each(|(feature, cluster, value)| rows[feature][cluster] = value);
            return Self::Few(rows);
        }

        let mut holders = vec![0; features];
        cells.clone().for_each(|(feature, ..)| holders[feature] += 1);
        let (mut offsets, mut clusters) = (vec![0], Vec::new());
        for &count in &holders {
            clusters.extend(0..if 4 * count >= k { k } else { count } as u32);
            offsets.push(clusters.len());
        }
        let mut values = vec![0.0; clusters.len()];
        cells.clone().for_each(|(feature, cluster, value)| {
            holders[feature] -= 1;
            let lists_all = offsets[feature + 1] - offsets[feature] == k;
            let place = offsets[feature] + if lists_all { cluster } else { holders[feature] };
            (clusters[place], values[place]) = (cluster as u32, value);
        });
        Self::Many { offsets, clusters, values }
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
