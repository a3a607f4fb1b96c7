//! Lloyd's iterations, with sums that follow only the rows that change cluster.

use fearless_simd::{Level, dispatch};
use seqlore_core::{Context, Dense, Result, labels};

use super::tiles::{Assignment, Tiles};
use super::{Centroids, KMeansFit};
use crate::lanes::LANES;

/// Moves `centroids` until their squared moves sum to at most `settled`.
pub(super) fn refine(
    tiles: &Tiles,
    mut centroids: Dense,
    weights: &[f64],
    max_iterations: usize,
    settled: f64,
    context: &Context,
) -> Result<KMeansFit> {
    let mut sums = Sums::new(centroids.nrows(), centroids.ncols());
    let mut assignment = Assignment::new(tiles);
    let mut previous = assignment.labels.clone();
    let mut moved = f64::INFINITY;
    for iteration in 0.. {
        context.check()?;
        tiles.assign(&centroids, &mut assignment);
        let changes =
            dispatch!(Level::new(), _ => sums.follow(tiles, weights, &previous, &assignment));
        let empty = sums.members.iter().position(|&members| members == 0);
        let done = empty.is_none() && (changes == 0 || moved <= settled);
        if done || iteration >= max_iterations {
            break;
        }
        moved = sums.move_to_means(&mut centroids);
        if let Some(empty) = empty {
            let costs = assignment.squares.as_flattened().iter().zip(weights);
            let farthest = labels::argmax(costs.map(|(&square, &w)| (w > 0.0).then_some(square)));
            centroids.row_mut(empty).assign(&tiles.rows.row(farthest));
            moved = f64::INFINITY;
        }
        std::mem::swap(&mut previous, &mut assignment.labels);
    }
    let squares = assignment.squares.as_flattened().iter().zip(weights);
    let inertia = squares.map(|(&square, weight)| f64::from(square) * weight).sum();
    Ok(KMeansFit { labels: assignment.into_labels(), centroids: Centroids(centroids), inertia })
}

/// The weighted variance of a feature, averaged over the features.
pub(super) fn mean_variance(tiles: &Tiles, weights: &[f64]) -> f64 {
    let width = tiles.rows.ncols();
    let (mut sums, mut squares) = (vec![0.0; width], vec![0.0; width]);
    for (row, weight) in weights.iter().enumerate() {
        let offsets = tiles.row(row).iter().zip(tiles.row(0)).map(|(x, from)| f64::from(x - from));
        for ((sum, square), offset) in sums.iter_mut().zip(&mut squares).zip(offsets) {
            *sum += weight * offset;
            *square += weight * offset * offset;
        }
    }
    let total: f64 = weights.iter().sum();
    let variances = sums.iter().zip(squares).map(|(sum, sq)| sq / total - (sum / total).powi(2));
    variances.sum::<f64>() / width as f64
}

/// The weighted sum of each cluster's rows.
struct Sums {
    rows: Vec<f64>,
    weights: Vec<f64>,
    /// Counted apart from the weights, whose differences need not come to exactly 0.
    members: Vec<isize>,
}

impl Sums {
    fn new(k: usize, width: usize) -> Self {
        Self { rows: vec![0.0; k * width], weights: vec![0.0; k], members: vec![0; k] }
    }

    /// Moves the rows whose label changed, and counts them.
    #[inline(always)]
    fn follow(
        &mut self,
        tiles: &Tiles,
        weights: &[f64],
        previous: &[[u32; LANES]],
        assignment: &Assignment,
    ) -> usize {
        let mut changes = 0;
        for (tile, (old, new)) in previous.iter().zip(&assignment.labels).enumerate() {
            let mut changed =
                (0..LANES).fold(0u32, |bits, i| bits | u32::from(old[i] != new[i]) << i);
            while changed != 0 {
                let lane = changed.trailing_zeros() as usize;
                changed &= changed - 1;
                let row = tile * LANES + lane;
                let Some(&weight) = weights.get(row).filter(|&&weight| weight > 0.0) else {
                    continue;
                };
                if old[lane] != u32::MAX {
                    self.add(old[lane] as usize, tiles.row(row), -weight);
                }
                self.add(new[lane] as usize, tiles.row(row), weight);
                changes += 1;
            }
        }
        changes
    }

    #[inline(always)]
    fn add(&mut self, cluster: usize, row: &[f32], weight: f64) {
        for (sum, &value) in self.rows[cluster * row.len()..].iter_mut().zip(row) {
            *sum += weight * f64::from(value);
        }
        self.weights[cluster] += weight;
        self.members[cluster] += if weight > 0.0 { 1 } else { -1 };
    }

    /// Puts each centroid at its cluster's mean, and gives the sum of the squared moves.
    fn move_to_means(&self, centroids: &mut Dense) -> f64 {
        let mut moved = 0.0;
        let sums = self.rows.chunks(centroids.ncols());
        for (cluster, (mut centroid, sums)) in centroids.outer_iter_mut().zip(sums).enumerate() {
            if self.members[cluster] > 0 && self.weights[cluster] > 0.0 {
                for (value, sum) in centroid.iter_mut().zip(sums) {
                    let mean = (sum / self.weights[cluster]) as f32;
                    moved += f64::from(mean - *value).powi(2);
                    *value = mean;
                }
            }
        }
        moved
    }
}
