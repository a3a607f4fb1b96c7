//! Each row's nearest neighbours, ranked by weight.

use rayon::prelude::*;
use seqlore_core::ndarray::{ArrayView1, ArrayView2, Axis};
use seqlore_core::{Context, Error, Result};

use super::graph::{Graph, Link};
use crate::checks;

/// A neighbour, which with those tied to it fills the ranks from `first` to `last`.
#[derive(Clone, Copy, Debug)]
pub(super) struct Ranked {
    pub(super) row: u32,
    distance: f32,
    first: f32,
    last: f32,
}

/// The nearest neighbours of each row, from which a [`Graph`] with fewer of them is cheap.
///
/// Ranks are counted in weight, so a row of weight 2 is exactly two copies. Rows at the same
/// distance share their ranks equally, whatever their order. Rows at distance 0 are always linked
/// and take no rank, so that a frequent row still has other neighbours.
///
/// Time is quadratic in the rows. The [module's page](super) has an example.
#[derive(Clone, Debug)]
pub struct Neighbours {
    lists: Vec<Vec<Ranked>>,
    /// For each row, the distance of the nearest row that its list lacks.
    beyond: Vec<f32>,
    /// The distance between rows that have nothing in common.
    farthest: f32,
    weights: Vec<f64>,
    count: f64,
}

impl Neighbours {
    /// The nearest `count` neighbours in a square table of distances.
    pub fn from_distances(
        distances: ArrayView2<f32>,
        weights: Option<&[f64]>,
        count: f64,
        context: &Context,
    ) -> Result<Self> {
        let farthest = distances.iter().copied().fold(0.0, f32::max);
        Self::new(distances, farthest, weights, count, context, |value, _| (value, true))
    }

    /// The nearest `count` neighbours in a square table of similarities. A similarity of 0 or less
    /// makes no neighbour, and one as high as the row's own counts as distance 0.
    pub fn from_similarities(
        similarities: ArrayView2<f32>,
        weights: Option<&[f64]>,
        count: f64,
        context: &Context,
    ) -> Result<Self> {
        let farthest = similarities.diag().iter().copied().fold(0.0, f32::max);
        let distance = |value, own| (own - value, value > 0.0);
        Self::new(similarities, farthest, weights, count, context, distance)
    }

    fn new(
        table: ArrayView2<f32>,
        farthest: f32,
        weights: Option<&[f64]>,
        count: f64,
        context: &Context,
        distance: impl Fn(f32, f32) -> (f32, bool) + Sync,
    ) -> Result<Self> {
        let size = table.nrows();
        Error::check_len("columns", table.ncols(), size)?;
        let weights = checks::weights_of(weights, size)?.into_owned();
        if weights.contains(&0.0) {
            return Err(Error::data("a graph takes no row of weight 0: assign it afterwards"));
        }
        check_count(count)?;
        let expected =
            (count / weights.iter().sum::<f64>() * size as f64).min(size as f64) as usize;
        context.check_memory::<Ranked>(size * expected, "the graph", "use a sample of the rows")?;

        let list = |keys: &mut Vec<u64>, (row, values): (usize, ArrayView1<f32>)| {
            context.check()?;
            let own = values[row];
            keys.resize(size, 0);
            let (mut kept, mut finite) = (0, true);
            for (other, &value) in values.iter().enumerate() {
                let (distance, linked) = distance(value, own);
                keys[kept] = key(distance, other);
                kept += usize::from(linked);
                finite &= value.is_finite();
            }
            if !finite {
                return Err(not_finite());
            }
            let keys = &mut keys[..kept];
            let list = rank(keys, &weights, count, expected + expected / 8 + 2);
            let beyond = keys.get(list.len()).map_or(farthest, |&key| distance_of(key));
            Ok((list, beyond))
        };
        let rows = table.axis_iter(Axis(0)).into_par_iter().enumerate();
        let (lists, beyond) = rows.map_init(Vec::new, list).collect::<Result<_>>()?;
        Ok(Self { lists, beyond, farthest, weights, count })
    }

    /// The weight of each row.
    pub fn weights(&self) -> &[f64] {
        &self.weights
    }

    /// Links each row to its nearest `count` neighbours, or to all that were kept. Strength falls
    /// in a straight line with rank, and a full set of links adds up to 1.
    pub fn graph(&self, count: f64) -> Graph {
        let count = count.min(self.count).max(f64::from(f32::MIN_POSITIVE)) as f32;
        let links = |list: &Vec<Ranked>| {
            let within = &list[..list.partition_point(|near| near.first < count)];
            within
                .iter()
                .map(|near| Link { to: near.row, strength: near.strength(count) })
                .collect()
        };
        Graph::from_directed(self.lists.par_iter().map(links).collect(), self.weights.clone())
    }

    /// Links each row to its nearest `count` other rows, by how much nearer they are than the next
    /// one. Unlike ranks, this keeps how far apart rows are. Strengths lie from 0 to 1.
    pub(super) fn affinities(&self, count: f64) -> Graph {
        let (count, farthest) = (count as f32, self.farthest.max(f32::MIN_POSITIVE));
        let links = |(row, list): (usize, &Vec<Ranked>)| {
            let (within, rest) = list.split_at(list.partition_point(|near| near.first < count));
            let mut next = rest.first().map_or(self.beyond[row], |near| near.distance);
            // Tied rows that straddle the last rank count only by the part of them that is inside.
            if let Some(edge) = within.last().filter(|edge| edge.last > count) {
                let inside = (count - edge.first) / (edge.last - edge.first);
                next = edge.distance + inside * (next - edge.distance);
            }
            let others = within.iter().filter(|near| near.row as usize != row);
            others
                .map(|near| Link { to: near.row, strength: (next - near.distance) / farthest })
                .collect()
        };
        let links = self.lists.par_iter().enumerate().map(links).collect();
        Graph::from_directed(links, self.weights.clone())
    }
}

impl Ranked {
    /// The mean of `2 (count − rank) / count²` over this neighbour's ranks, with 0 past `count`.
    pub(super) fn strength(self, count: f32) -> f32 {
        let end = self.last.min(count);
        let inside =
            if self.last > count { (end - self.first) / (self.last - self.first) } else { 1.0 };
        inside * (2.0 - (self.first + end) / count) / count
    }
}

/// A key that sorts by distance, then row: the bits of a float that is not negative sort as it does.
#[inline]
pub(super) fn key(distance: f32, row: usize) -> u64 {
    u64::from(distance.max(0.0).abs().to_bits()) << 32 | row as u64
}

fn distance_of(key: u64) -> f32 {
    f32::from_bits((key >> 32) as u32)
}

pub(super) fn check_count(count: f64) -> Result<()> {
    if count > 0.0 && count.is_finite() {
        return Ok(());
    }
    Err(Error::parameter("count", "must be a positive number of neighbours"))
}

pub(super) fn not_finite() -> Error {
    Error::data("a distance or similarity is not a finite number")
}

/// Ranks the nearest of `keys` until they weigh `count`. They are sorted in
/// batches, the first of `batch` keys, so that the far ones never are. The nearest key that is
/// left out follows the ranked ones.
pub(super) fn rank(keys: &mut [u64], weights: &[f64], count: f64, mut batch: usize) -> Vec<Ranked> {
    let mut list = Vec::with_capacity(batch.min(keys.len()));
    let (mut sorted, mut ranked) = (0, 0.0);
    while list.len() < keys.len() && ranked < count {
        let (start, mut end) = (list.len(), list.len());
        while end < keys.len() {
            if end == sorted {
                let rest = &mut keys[sorted..];
                let taken = batch.min(rest.len());
                rest.select_nth_unstable(taken - 1);
                rest[..taken].sort_unstable();
                (sorted, batch) = (sorted + taken, batch * 2);
            }
            if keys[end] >> 32 != keys[start] >> 32 {
                break;
            }
            end += 1;
        }
        let (tied, first) = (keys[start..end].iter().map(|&key| key as u32), ranked as f32);
        if keys[start] >> 32 != 0 {
            ranked += tied.clone().map(|row| weights[row as usize]).sum::<f64>();
        }
        let distance = distance_of(keys[start]);
        list.extend(tied.map(|row| Ranked { row, distance, first, last: ranked as f32 }));
    }
    list
}
