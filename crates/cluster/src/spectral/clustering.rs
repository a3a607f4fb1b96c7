//! From eigenvectors to clusters, and from clusters to new rows.

use rayon::prelude::*;
use seqlore_core::ndarray::{ArrayView1, ArrayView2, Axis, s};
use seqlore_core::{Clusterer, Condensed, Context, Dense, Result, labels, weights};

use super::Graph;
use super::neighbours::{self, Neighbours};
use crate::{KMeans, checks};

/// The fewest neighbours that a row has.
const FEWEST_NEIGHBOURS: f64 = 3.0;

/// Spectral clustering (Ng, Jordan and Weiss, 2001) of one table of distances.
///
/// Each row is linked to as many neighbours as a cluster has rows on average. Time is O(n² k).
///
/// ```
/// use seqlore_cluster::spectral::Spectral;
/// use seqlore_cluster::{Clusterer, Condensed, Context};
///
/// let places = [0.0f32, 1.0, 2.0, 3.0, 4.0, 20.0, 21.0, 22.0, 23.0];
/// let distances = Condensed::from_fn(9, |i, j| places[j] - places[i])?;
/// let labels = Spectral.cluster(&distances, 2, None, &Context::default())?;
/// assert_eq!(labels, [0, 0, 0, 0, 0, 1, 1, 1, 1]);
/// # Ok::<(), seqlore_cluster::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Spectral;

impl Clusterer<Condensed> for Spectral {
    type Output = Vec<usize>;

    fn cluster(
        &self,
        distances: &Condensed,
        k: usize,
        weights: Option<&[f64]>,
        context: &Context,
    ) -> Result<Vec<usize>> {
        let (size, weights) = (distances.len(), checks::weights_of(weights, distances.len())?);
        let kept = weights::positive_rows(&weights);
        checks::cluster_count(k, kept.len())?;
        context.check_memory::<f32>(size * size, "the table of distances", "use a sample")?;
        let to_kept = |rows: &[usize]| {
            let shape = (rows.len(), kept.len());
            Dense::from_shape_fn(shape, |(i, j)| distances.get(rows[i], kept[j]))
        };
        let counts = labels::select(&weights, &kept);
        let count = neighbour_count(&counts, k);
        let near =
            Neighbours::from_distances(to_kept(&kept).view(), Some(&counts), count, context)?;
        let fitted = near.graph(count).cluster(k, context)?;

        let rest: Vec<usize> = (0..size).filter(|&row| weights[row] == 0.0).collect();
        let assigned = extend(to_kept(&rest).view(), &fitted, Some(&counts), count, context)?;
        let mut labels = vec![0; size];
        let all = kept.iter().zip(fitted).chain(rest.iter().zip(assigned));
        all.for_each(|(&row, label)| labels[row] = label);
        Ok(labels)
    }
}

/// The neighbours that suit `k` clusters of rows with these weights: a mean cluster's worth.
pub fn neighbour_count(weights: &[f64], k: usize) -> f64 {
    let total: f64 = weights.iter().sum();
    let one_row = (total / weights.len() as f64).min(1.0);
    (total / k.max(1) as f64).max(FEWEST_NEIGHBOURS * one_row)
}

/// The clusters of new rows, from their distances to the fitted ones (`new × fitted`).
///
/// The nearest `count` fitted rows vote with the strengths that a [`Graph`] would give their
/// links. A row at distance 0 from a fitted row takes its cluster.
pub fn extend(
    distances: ArrayView2<f32>,
    clusters: &[usize],
    weights: Option<&[f64]>,
    count: f64,
    context: &Context,
) -> Result<Vec<usize>> {
    labels::check(clusters, distances.ncols())?;
    let weights = checks::weights_of(weights, clusters.len())?;
    neighbours::check_count(count)?;
    let k = labels::count(clusters);
    checks::cluster_count(k, clusters.len())?;
    let vote = |row: ArrayView1<f32>| {
        context.check()?;
        if !row.iter().all(|distance| distance.is_finite()) {
            return Err(neighbours::not_finite());
        }
        let mut keys: Vec<u64> = row.iter().zip(0..).map(|(&d, j)| neighbours::key(d, j)).collect();
        let mut votes = vec![(0.0, 0.0); k];
        for near in neighbours::rank(&mut keys, &weights, count, count as usize / 2 + 1) {
            let other = near.row as usize;
            let (copies, links) = &mut votes[clusters[other]];
            *copies += weights[other] * f64::from(row[other] <= 0.0);
            *links += weights[other] * f64::from(near.strength(count as f32));
        }
        Ok(labels::argmax(votes))
    };
    distances.axis_iter(Axis(0)).into_par_iter().map(vote).collect()
}

impl Graph {
    /// Exactly `k` clusters, the heaviest first: k-means on the directions of the rows in the
    /// first `k` eigenvectors.
    pub fn cluster(&self, k: usize, context: &Context) -> Result<Vec<usize>> {
        checks::cluster_count(k, self.len())?;
        partition(&self.eigenvectors(k, context)?, k, self.weights(), KMeans::default(), context)
    }
}

pub(super) fn partition(
    eigenvectors: &Dense,
    k: usize,
    weights: &[f64],
    k_means: KMeans,
    context: &Context,
) -> Result<Vec<usize>> {
    let mut directions = eigenvectors.slice(s![.., ..k.min(eigenvectors.ncols())]).to_owned();
    for mut row in directions.rows_mut() {
        let length = row.dot(&row).sqrt();
        // What is left of a row without links is rounding error, which has no direction.
        row *= if length > f32::EPSILON { length.recip() } else { 0.0 };
    }
    let mut clusters = k_means.cluster(&directions, k, Some(weights), context)?.labels;
    fill_empty(&mut clusters, k);
    let sizes = labels::sizes(&clusters, weights);
    let mut order: Vec<usize> = (0..k).collect();
    order.sort_by(|&a, &b| sizes[b].total_cmp(&sizes[a]));
    let mut renamed = vec![0; k];
    order.iter().enumerate().for_each(|(new, &old)| renamed[old] = new);
    Ok(labels::select(&renamed, &clusters))
}

/// Rows that the graph cannot tell apart leave clusters empty. Each takes the last row of the
/// cluster with the most rows.
fn fill_empty(clusters: &mut [usize], k: usize) {
    let mut members = labels::members(clusters);
    members.resize(k, Vec::new());
    for empty in 0..k {
        if members[empty].is_empty() {
            let largest = labels::argmax(members.iter().map(Vec::len));
            let row = members[largest].pop();
            members[empty].extend(row);
            row.into_iter().for_each(|row| clusters[row] = empty);
        }
    }
}
