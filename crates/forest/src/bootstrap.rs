//! The weighted windows that each tree is grown on.

use crate::windows::{DistinctWindow, Windows};
use rand::RngExt;
use seqlore_core::{Error, Result, Rng};

/// The largest total weight. It leaves room for rounding in 31-bit counts.
const MOST: f64 = (1 << 29) as f64;

/// Fractional weights are rounded to this many parts of a count.
const PARTS: f64 = 1024.0;

/// The most tickets that one window holds in the bootstrap, so that its cost is bounded by the
/// number of distinct windows. A heavier one's hits are rescaled to the right mean and variance.
const TICKETS: f64 = 32.0;

/// A distinct window with a positive whole weight, which makes all counts exact.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Item {
    pub(crate) start: u32,
    pub(crate) position: u32,
    pub(crate) class: u32,
    pub(crate) weight: u32,
}

/// The distinct windows of the training rows.
pub(crate) struct Population<'a> {
    windows: &'a Windows,
    distinct: Vec<DistinctWindow>,
    total: f64,
}

impl<'a> Population<'a> {
    pub(crate) fn new(windows: &'a Windows, mut distinct: Vec<DistinctWindow>) -> Result<Self> {
        let given: f64 = distinct.iter().map(|window| window.weight).sum();
        if !given.is_finite() {
            return Err(Error::data("the weights are too large to add up: scale them down"));
        }
        let total = given.max(distinct.len() as f64).min(MOST);
        if total != given {
            distinct.iter_mut().for_each(|window| window.weight = window.weight / given * total);
        }
        Ok(Self { windows, distinct, total })
    }

    pub(crate) fn len(&self) -> usize {
        self.distinct.len()
    }

    fn item(&self, window: &DistinctWindow, weight: u32) -> Item {
        let class = self.windows.codes()[window.start as usize + self.windows.width()];
        Item { start: window.start, position: window.position, class, weight }
    }

    /// Every window, at its own weight.
    pub(crate) fn all(&self) -> Vec<Item> {
        let whole = self.distinct.iter().all(|window| window.weight.fract() == 0.0);
        let scale = if whole { 1.0 } else { PARTS.min(MOST / self.total) };
        let weight = |window: &DistinctWindow| ((window.weight * scale + 0.5) as u32).max(1);
        self.distinct.iter().map(|window| self.item(window, weight(window))).collect()
    }

    /// As many draws, with replacement, as the total weight.
    pub(crate) fn bootstrap(&self, rng: &mut Rng) -> Vec<Item> {
        // A random phase rounds fractional weights to whole tickets without bias.
        let mut reached: f64 = rng.random();
        let ends: Vec<u32> = (self.distinct.iter())
            .map(|window| {
                reached += window.weight.min(TICKETS);
                reached as u32
            })
            .collect();
        let tickets = ends.last().copied().unwrap_or(0);
        let mut hits = vec![0u32; tickets as usize + 1];
        (0..tickets).for_each(|_| hits[1 + rng.random_range(0..tickets) as usize] += 1);
        let mut sum = 0;
        for hits in &mut hits {
            sum += *hits;
            *hits = sum;
        }

        let mut items = vec![Item::default(); self.len()];
        let (mut kept, mut before) = (0, 0);
        for (window, end) in self.distinct.iter().zip(ends) {
            let mut weight = hits[end as usize] - before;
            before += weight;
            if window.weight > TICKETS {
                let deviation = (f64::from(weight) - TICKETS) * (window.weight / TICKETS).sqrt();
                weight = (window.weight + deviation + 0.5) as u32;
            }
            items[kept] = self.item(window, weight);
            kept += usize::from(weight > 0);
        }
        items.truncate(kept);
        items
    }
}
