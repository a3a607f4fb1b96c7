//! The best split by where windows start.

use seqlore_core::labels;

use super::gains::checked_gain;
use super::sums::NodeSums;
use crate::Impurity;
use crate::bootstrap::Item;
use crate::tree::Condition;

/// The working space of the search.
pub(super) struct Sweep<'a> {
    /// `None` stands for Gini's.
    impurity: Option<&'a dyn Impurity>,
    sorted: Vec<Item>,
    /// For each class, its weight in the node and before the cut. All 0 between searches.
    sizes: Vec<f64>,
    before: Vec<f64>,
}

impl<'a> Sweep<'a> {
    pub(super) fn new(symbols: usize, impurity: Option<&'a dyn Impurity>) -> Self {
        Self { impurity, sorted: Vec::new(), sizes: vec![0.0; symbols], before: vec![0.0; symbols] }
    }

    /// The gain and test of the best cut, and of equal ones the earliest. A cut lies midway
    /// between two positions, and its test passes the side with fewer items.
    pub(super) fn best(&mut self, items: &[Item]) -> Option<(f32, Condition)> {
        self.sorted.clear();
        self.sorted.extend_from_slice(items);
        self.sorted.sort_unstable_by_key(|item| item.position);
        let mut node = NodeSums::default();
        for item in &self.sorted {
            let (size, weight) = (&mut self.sizes[item.class as usize], f64::from(item.weight));
            node.total += weight;
            node.squares += weight * (2.0 * *size + weight);
            *size += weight;
        }

        // For other impurities than Gini's, items are grouped by class.
        let mut classes = Vec::new();
        if self.impurity.is_some() {
            classes
                .extend(items.chunk_by(|a, b| a.class == b.class).map(|run| run[0].class as usize));
        }

        let (mut passing, mut squares, mut products) = (0.0, 0.0, 0.0);
        let mut best = None;
        for (at, &[item, next]) in self.sorted.array_windows().enumerate() {
            let (hits, weight) = (&mut self.before[item.class as usize], f64::from(item.weight));
            passing += weight;
            squares += weight * (2.0 * *hits + weight);
            products += weight * self.sizes[item.class as usize];
            *hits += weight;
            if item.position == next.position {
                continue;
            }
            let gain = match self.impurity {
                None => node.gain(passing, squares, products),
                Some(impurity) => self.gain(impurity, &classes, node.total),
            };
            if best.is_none_or(|(best, _)| gain > best) {
                let bound = item.position.midpoint(next.position) + 1;
                let is_early = 2 * at < items.len();
                let test = if is_early { Condition::Before(bound) } else { Condition::From(bound) };
                best = Some((gain, test));
            }
        }
        for item in items {
            self.sizes[item.class as usize] = 0.0;
            self.before[item.class as usize] = 0.0;
        }
        best
    }

    /// The gain of the present cut, in a node that has these `classes`.
    fn gain(&self, impurity: &dyn Impurity, classes: &[usize], total: f64) -> f32 {
        let before = classes.iter().map(|&class| self.before[class]).enumerate();
        let passing: Vec<_> = before.filter(|&(_, weight)| weight > 0.0).collect();
        checked_gain(impurity, &passing, &labels::select(&self.sizes, classes), total)
    }
}
