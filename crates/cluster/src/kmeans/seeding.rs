//! Greedy k-means++: each centroid is the best of several rows drawn by squared distance.

use fearless_simd::{Level, dispatch, f32x16, prelude::*};
use rand::RngExt;
use seqlore_core::ndarray::Axis;
use seqlore_core::{Context, Dense, Result, Rng, labels};

use super::tiles::{self, GROUP, Tiles};
use crate::lanes::{LANES, Lanes};

/// Up to `k` rows that differ from each other.
pub(super) fn choose(tiles: &Tiles, k: usize, weights: &[f64], context: &Context) -> Result<Dense> {
    let total: f64 = weights.iter().sum();
    let mut shares = vec![Lanes::ZERO; tiles.len()];
    for (row, &weight) in weights.iter().enumerate().filter(|(_, weight)| **weight > 0.0) {
        shares[row / LANES].0[row % LANES] = ((weight / total) as f32).max(1e-20);
    }
    let mut seeding =
        Seeding { costs: shares.clone(), trials: vec![[Lanes::ZERO; GROUP]; tiles.len()], shares };
    let (mut rng, mut chosen) = (context.rng(), Vec::new());
    while chosen.len() < k {
        context.check()?;
        let first = chosen.is_empty();
        match dispatch!(Level::new(), simd => seeding.next(simd, tiles, first, &mut rng)) {
            Some(row) => chosen.push(row),
            None => break,
        }
    }
    Ok(tiles.rows.select(Axis(0), &chosen))
}

struct Seeding {
    /// Each row's part of the total weight.
    shares: Vec<Lanes>,
    /// Its share, times its squared distance to the nearest centroid once there is one.
    costs: Vec<Lanes>,
    /// What the costs would be with each candidate.
    trials: Vec<[Lanes; GROUP]>,
}

impl Seeding {
    /// Adds a centroid, unless every row is one already.
    #[inline(always)]
    fn next<S: Simd>(
        &mut self,
        simd: S,
        tiles: &Tiles,
        first: bool,
        rng: &mut Rng,
    ) -> Option<usize> {
        let (mut reached, mut total) = (vec![0.0; self.costs.len()], 0.0);
        for (reached, costs) in reached.iter_mut().zip(&self.costs) {
            total += f64::from(costs.load(simd).reduce_sum());
            *reached = total;
        }
        // The first centroid is a plain draw: the best of several would make the starts alike.
        let draws = 0..if first { 1 } else { GROUP };
        let candidates: Vec<usize> = draws
            .map(|_| self.row_at(&reached, total * rng.random::<f64>()))
            .collect::<Option<_>>()?;
        let group = tiles::grouped(tiles.rows.select(Axis(0), &candidates).view());

        let mut sums = [f32x16::splat(simd, 0.0); GROUP];
        for (tile, trials) in self.trials.iter_mut().enumerate() {
            let (shares, costs) = (self.shares[tile].load(simd), self.costs[tile].load(simd));
            let squares = tiles::squares(simd, tiles.tile(tile), &group);
            for ((trial, sum), square) in trials.iter_mut().zip(&mut sums).zip(squares) {
                let cost = if first { square * shares } else { costs.min(square * shares) };
                trial.store(cost);
                *sum += cost;
            }
        }
        let best = labels::argmax(sums.map(|sum| -sum.reduce_sum()));
        self.costs.iter_mut().zip(&self.trials).for_each(|(costs, trials)| *costs = trials[best]);
        Some(candidates[best])
    }

    /// The row at which the running sum of the costs passes `target`.
    fn row_at(&self, reached: &[f64], target: f64) -> Option<usize> {
        let tile = reached.partition_point(|&sum| sum <= target);
        let costs = &self.costs.get(tile)?.0;
        let mut sum = reached[..tile].last().copied().unwrap_or(0.0);
        let lane = costs.iter().position(|&cost| {
            sum += f64::from(cost);
            sum > target
        });
        Some(tile * LANES + lane.or_else(|| costs.iter().rposition(|&cost| cost > 0.0))?)
    }
}
