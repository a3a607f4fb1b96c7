//! The indices of WeightedCluster, which compare the pairs within clusters to those between.

use rayon::prelude::*;
use seqlore_core::labels::{self, NOISE};
use seqlore_core::{Condensed, Context, Result, weights};
use serde::Serialize;

/// Four indices of one partition, as R's WeightedCluster gives them (Studer, 2013). As there, a row
/// also pairs with itself. Each is `None` with one cluster, or if all distances are 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Quality {
    /// PBC, the point-biserial correlation between a pair's distance and its lying in two clusters.
    pub pbc: Option<f64>,
    /// HG, Hubert's gamma, from −1 to 1: how much more often a pair within a cluster is closer than
    /// one between clusters than it is farther.
    pub hg: Option<f64>,
    /// HC, Hubert's C: where the sum of the distances within clusters lies between the least that so
    /// many pairs could have, 0, and the most, 1. For this index alone, lower is better.
    pub hc: Option<f64>,
    /// R², the share of the discrepancy that lies between clusters, from distances that are not
    /// squared.
    pub r2: Option<f64>,
}

/// A distance, and the two rows that it parts.
type Pair = (f32, u32, u32);

/// The [`Quality`] of each of several partitions. It sorts the distances once, in three times their
/// memory, and each partition then takes O(n²) time.
///
/// ```
/// use seqlore_metrics::{Condensed, Context, quality_table};
///
/// let places = [0.0f32, 1.0, 10.0, 11.0];
/// let distances = Condensed::from_fn(4, |i, j| places[j] - places[i])?;
/// let quality = quality_table(&distances, &[[0, 0, 1, 1]], None, &Context::default())?[0];
/// assert_eq!((quality.hg, quality.hc), (Some(1.0), Some(0.0)));
/// # Ok::<(), seqlore_metrics::Error>(())
/// ```
pub fn quality_table(
    distances: &Condensed,
    partitions: &[impl AsRef<[usize]>],
    weights: Option<&[f64]>,
    context: &Context,
) -> Result<Vec<Quality>> {
    let rows = distances.len();
    let weights = weights::or_ones(weights, rows)?;
    let partitions: Vec<&[usize]> = partitions.iter().map(AsRef::as_ref).collect();
    partitions.iter().try_for_each(|labels| labels::check_clusters(labels, rows))?;
    let count = Condensed::pairs(rows) + rows;
    context.check_memory::<Pair>(count, "sorting the distances", "use a sample of the rows")?;
    let mut pairs: Vec<Pair> = Vec::with_capacity(count);
    for row in 0..rows as u32 {
        pairs.push((0.0, row, row));
        let later = distances.after(row as usize).iter().zip(row + 1..);
        pairs.extend(later.map(|(distance, other)| (distance.abs(), row, other)));
    }
    // Distances sort as their bits do.
    pairs.par_sort_unstable_by_key(|&(distance, a, b)| (distance.to_bits(), a, b));
    let rate = |labels: &&[usize]| context.check().map(|()| quality(&pairs, labels, &weights));
    partitions.par_iter().map(rate).collect()
}

fn quality(pairs: &[Pair], labels: &[usize], weights: &[f64]) -> Quality {
    let mut sizes = vec![0.0; labels::count_clusters(labels)];
    for (&label, weight) in labels.iter().zip(weights).filter(|(label, _)| **label != NOISE) {
        sizes[label] += weight;
    }
    if weights::count_positive(&sizes) < 2 {
        return Quality::default();
    }
    // Pairs are ordered, so two different rows make two.
    let size: f64 = sizes.iter().sum();
    let inside: f64 = sizes.iter().map(|size| size * size).sum();
    let outside = size * size - inside;

    let mut sums = vec![0.0; sizes.len()];
    let [mut total, mut squares, mut concordant, mut discordant] = [0.0; 4];
    let [mut inside_before, mut outside_before] = [0.0f64; 2];
    // The sums of the shortest distances, of as many pairs as lie inside and as lie outside.
    let mut shortest = [0.0; 2];
    for ties in pairs.chunk_by(|a, b| a.0 == b.0) {
        let distance = f64::from(ties[0].0);
        let [mut inside_here, mut outside_here] = [0.0; 2];
        for &(_, a, b) in ties {
            let (a, b) = (a as usize, b as usize);
            let weight = weights[a] * weights[b] * if a == b { 1.0 } else { 2.0 };
            if labels[a] == NOISE || labels[b] == NOISE {
                continue;
            } else if labels[a] == labels[b] {
                inside_here += weight;
                sums[labels[a]] += weight * distance;
            } else {
                outside_here += weight;
            }
        }
        let (here, before) = (inside_here + outside_here, inside_before + outside_before);
        total += here * distance;
        squares += here * distance * distance;
        concordant += outside_here * inside_before;
        discordant += inside_here * outside_before;
        for (sum, wanted) in shortest.iter_mut().zip([inside, outside]) {
            *sum += distance * (wanted - before).clamp(0.0, here);
        }
        inside_before += inside_here;
        outside_before += outside_here;
    }

    let sum_inside: f64 = sums.iter().sum();
    let all = size * size;
    let deviation = (squares / all - (total / all).powi(2)).sqrt();
    let difference = (total - sum_inside) / outside - sum_inside / inside;
    let (least, most) = (shortest[0], total - shortest[1]);
    let within = sums.iter().zip(&sizes).filter(|(_, size)| **size > 0.0);
    let within: f64 = within.map(|(sum, size)| sum / size).sum();
    let defined = |value: f64| value.is_finite().then_some(value);
    Quality {
        pbc: defined(difference / deviation * (inside * outside).sqrt() / all),
        hg: defined((concordant - discordant) / (concordant + discordant)),
        hc: defined((sum_inside - least) / (most - least)),
        r2: defined(1.0 - within / (total / size)),
    }
}
