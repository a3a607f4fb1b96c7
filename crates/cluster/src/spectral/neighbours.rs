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
    first: f32,
    last: f32,
}

/// The nearest neighbours of each row, from which a [`Graph`] of any smaller reach is cheap.
///
/// Ranks are counted in weight, so a row of weight 2 is exactly two copies. Rows at the same
/// distance share their ranks equally, whatever their order. Rows at distance 0 are always linked
/// and take no rank, so that a frequent row still reaches others.
///
/// Time is quadratic in the rows. The [module's page](super) has an example.
#[derive(Clone, Debug)]
pub struct Neighbours {
    lists: Vec<Vec<Ranked>>,
    weights: Vec<f64>,
    reach: f64,
}

impl Neighbours {
    /// The nearest `reach` neighbours in a square table of distances.
    pub fn from_distances(
        distances: ArrayView2<f32>,
        weights: Option<&[f64]>,
        reach: f64,
        context: &Context,
    ) -> Result<Self> {
        Self::new(distances, weights, reach, context, |value, _| (value, true))
    }

    /// The nearest `reach` neighbours in a square table of similarities. A similarity of 0 or less
    /// makes no neighbour, and one as high as the row's own counts as distance 0.
    pub fn from_similarities(
        similarities: ArrayView2<f32>,
        weights: Option<&[f64]>,
        reach: f64,
        context: &Context,
    ) -> Result<Self> {
        Self::new(similarities, weights, reach, context, |value, own| (own - value, value > 0.0))
    }

    fn new(
        table: ArrayView2<f32>,
        weights: Option<&[f64]>,
        reach: f64,
        context: &Context,
        distance: impl Fn(f32, f32) -> (f32, bool) + Sync,
    ) -> Result<Self> {
        let size = table.nrows();
        Error::check_len("columns", table.ncols(), size)?;
        let weights = checks::weights_of(weights, size)?.into_owned();
        if weights.contains(&0.0) {
            return Err(Error::data("a graph takes no row of weight 0: assign it afterwards"));
        }
        check_reach(reach)?;
        let expected =
            (reach / weights.iter().sum::<f64>() * size as f64).min(size as f64) as usize;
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
            Ok(rank(&mut keys[..kept], &weights, reach, expected + expected / 8 + 2))
        };
        let rows = table.axis_iter(Axis(0)).into_par_iter().enumerate();
        let lists = rows.map_init(Vec::new, list).collect::<Result<_>>()?;
        Ok(Self { lists, weights, reach })
    }

    /// The weight of each row.
    pub fn weights(&self) -> &[f64] {
        &self.weights
    }

    /// Links each row to its nearest `reach` neighbours, or to all that were kept. Strength falls
    /// in a straight line with rank, and a full set of links adds up to 1.
    pub fn graph(&self, reach: f64) -> Graph {
        let reach = reach.min(self.reach).max(f64::from(f32::MIN_POSITIVE)) as f32;
        let links = |list: &Vec<Ranked>| {
            let within = &list[..list.partition_point(|near| near.first < reach)];
            within
                .iter()
                .map(|near| Link { to: near.row, strength: near.strength(reach) })
                .collect()
        };
        Graph::from_directed(self.lists.par_iter().map(links).collect(), self.weights.clone())
    }
}

impl Ranked {
    /// The mean of `2 (reach − rank) / reach²` over this neighbour's ranks, with 0 past `reach`.
    pub(super) fn strength(self, reach: f32) -> f32 {
        let end = self.last.min(reach);
        let inside =
            if self.last > reach { (end - self.first) / (self.last - self.first) } else { 1.0 };
        inside * (2.0 - (self.first + end) / reach) / reach
    }
}

/// A key that sorts by distance, then row: the bits of a float that is not negative sort as it does.
#[inline]
pub(super) fn key(distance: f32, row: usize) -> u64 {
    u64::from(distance.max(0.0).abs().to_bits()) << 32 | row as u64
}

pub(super) fn check_reach(reach: f64) -> Result<()> {
    if reach > 0.0 && reach.is_finite() {
        return Ok(());
    }
    Err(Error::parameter("reach", "must be a positive number of neighbours"))
}

pub(super) fn not_finite() -> Error {
    Error::data("a distance or similarity is not a finite number")
}

/// Ranks the nearest of `keys` until they weigh `reach`. They are sorted in
/// batches, the first of `batch` keys, so that the far ones never are.
pub(super) fn rank(keys: &mut [u64], weights: &[f64], reach: f64, mut batch: usize) -> Vec<Ranked> {
    let mut list = Vec::with_capacity(batch.min(keys.len()));
    let (mut sorted, mut reached) = (0, 0.0);
    while list.len() < keys.len() && reached < reach {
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
        let (tied, first) = (keys[start..end].iter().map(|&key| key as u32), reached as f32);
        if keys[start] >> 32 != 0 {
            reached += tied.clone().map(|row| weights[row as usize]).sum::<f64>();
        }
        list.extend(tied.map(|row| Ranked { row, first, last: reached as f32 }));
    }
    list
}
