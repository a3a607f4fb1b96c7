//! Sparse, undirected graphs on weighted rows.

use std::collections::BTreeMap;

use rayon::prelude::*;
use seqlore_core::{Context, Dense, Error, Result, weights};

use super::eigen;

/// The share of the mean degree by which every degree is raised.
const REGULARISATION: f64 = 0.2;

/// A link to one copy of a row.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Link {
    /// The row.
    pub(super) to: u32,
    /// How strong the link is.
    pub(super) strength: f32,
}

/// A symmetric graph on weighted rows, as [`Neighbours`](super::Neighbours) gives it.
#[derive(Clone, Debug, PartialEq)]
pub struct Graph {
    links: Vec<Vec<Link>>,
    weights: Vec<f64>,
}

impl Graph {
    /// The mean of a directed graph and its reverse.
    pub(super) fn from_directed(forward: Vec<Vec<Link>>, weights: Vec<f64>) -> Self {
        let mut counts = vec![0; forward.len()];
        forward.iter().flatten().for_each(|link| counts[link.to as usize] += 1);
        let mut backward: Vec<Vec<Link>> = counts.into_iter().map(Vec::with_capacity).collect();
        for (links, to) in forward.iter().zip(0..) {
            links.iter().for_each(|link| backward[link.to as usize].push(Link { to, ..*link }));
        }
        Self { links: add(&[(&forward, 0.5), (&backward, 0.5)], weights.len()), weights }
    }

    /// The weighted mean of graphs on the same rows.
    pub(super) fn mean(graphs: &[Self], factors: &[f64]) -> Result<Self> {
        let first = graphs.first().ok_or_else(|| Error::data("there are no graphs to add"))?;
        let total: f64 = weights::or_ones(Some(factors), graphs.len())?.iter().sum();
        if graphs.iter().any(|graph| graph.weights != first.weights) {
            return Err(Error::data("the graphs are not on the same weighted rows"));
        }
        let parts = graphs.iter().zip(factors).filter(|part| *part.1 > 0.0);
        let parts: Vec<_> =
            parts.map(|(graph, factor)| (&graph.links[..], (factor / total) as f32)).collect();
        Ok(Self { links: add(&parts, first.len()), weights: first.weights.clone() })
    }

    /// The number of rows.
    pub fn len(&self) -> usize {
        self.links.len()
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.links.is_empty()
    }

    /// The weight of each row.
    pub fn weights(&self) -> &[f64] {
        &self.weights
    }

    /// The links of one row, in order. Like indexing, it panics past the end.
    pub(super) fn links(&self, row: usize) -> &[Link] {
        &self.links[row]
    }

    /// The total strength of the links of one copy of each row.
    pub(super) fn degrees(&self) -> Vec<f64> {
        self.links.par_iter().map(|links| links.iter().map(|link| self.pull(link)).sum()).collect()
    }

    /// The modularity of a partition (Newman and Girvan, 2004): the share of the links that stay
    /// inside clusters, less the share that would if links were random.
    pub fn modularity(&self, clusters: &[usize]) -> Result<f64> {
        Error::check_len("labels", clusters.len(), self.len())?;
        let mut volumes = BTreeMap::new();
        let (mut inside, mut total) = (0.0, 0.0);
        let pulls = |(links, cluster): (&Vec<Link>, &usize)| {
            links.iter().fold((0.0, 0.0), |(all, own), link| {
                let pull = self.pull(link);
                (all + pull, own + pull * f64::from(clusters[link.to as usize] == *cluster))
            })
        };
        let pulls: Vec<(f64, f64)> = self.links.par_iter().zip(clusters).map(pulls).collect();
        for (((all, own), weight), cluster) in pulls.into_iter().zip(&self.weights).zip(clusters) {
            let degree = weight * all;
            inside += weight * own;
            *volumes.entry(cluster).or_insert(0.0) += degree;
            total += degree;
        }
        let expected: f64 = volumes.values().map(|volume| (volume / total).powi(2)).sum();
        Ok(if total > 0.0 { inside / total - expected } else { 0.0 })
    }

    /// The strength of a link to all the copies of its row.
    pub(super) fn pull(&self, link: &Link) -> f64 {
        f64::from(link.strength) * self.weights[link.to as usize]
    }

    /// The `count` leading eigenvectors of `D^-½ A D^-½`, as columns.
    ///
    /// Every degree in `D` is raised a little (Qin and Rohe, 2013), so that a few stray rows do not
    /// take an eigenvector for themselves. A row's entry in an eigenvector stands for all its
    /// copies: divide it by the root of the weight for one copy's. Each round of the iteration
    /// takes O(links × count + rows × count²) time.
    pub(super) fn eigenvectors(&self, count: usize, context: &Context) -> Result<Dense> {
        let degrees = self.degrees();
        let volume: f64 = degrees.iter().zip(&self.weights).map(|(degree, w)| degree * w).sum();
        // Only the links among a frequent row's copies lift the mean degree above 1.
        let mean = volume / self.weights.iter().sum::<f64>();
        let raise = REGULARISATION * mean.clamp(f64::from(f32::EPSILON), 1.0);
        let scale = |(degree, weight): (&f64, &f64)| (weight / (degree + raise)).sqrt() as f32;
        let scales: Vec<f32> = degrees.iter().zip(&self.weights).map(scale).collect();
        let normalise = |(links, own): (&Vec<Link>, &f32)| {
            let scaled = |link: &Link| link.strength * own * scales[link.to as usize];
            links.iter().map(|link| Link { strength: scaled(link), ..*link }).collect()
        };
        let matrix: Vec<Vec<Link>> = self.links.par_iter().zip(&scales).map(normalise).collect();
        eigen::leading(&matrix, count, context)
    }
}

fn add(parts: &[(&[Vec<Link>], f32)], size: usize) -> Vec<Vec<Link>> {
    let blank = || (vec![0.0f32; size], vec![Link { to: 0, strength: 0.0 }; size + 1]);
    let add_row = |(sums, found): &mut (Vec<f32>, Vec<Link>), row: usize| {
        for (links, factor) in parts {
            links[row].iter().for_each(|link| sums[link.to as usize] += factor * link.strength);
        }
        let mut count = 0;
        for (sum, to) in sums.iter_mut().zip(0..) {
            found[count] = Link { to, strength: *sum };
            count += usize::from(std::mem::take(sum) > 0.0);
        }
        found[..count].to_vec()
    };
    (0..size).into_par_iter().with_min_len(64).map_init(blank, add_row).collect()
}
