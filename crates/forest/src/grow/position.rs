//! The best split by where windows start.

use crate::sample::Item;
use crate::tree::Test;

/// The working space of the search.
pub(super) struct Sweep {
    sorted: Vec<Item>,
    /// For each class, its weight in the node and before the cut. All 0 between searches.
    classes: Vec<(f64, f64)>,
}

impl Sweep {
    pub(super) fn new(symbols: usize) -> Self {
        Self { sorted: Vec::new(), classes: vec![(0.0, 0.0); symbols] }
    }

    /// The gain and test of the best cut, and of equal ones the earliest. A cut lies midway
    /// between two positions, and its test passes the side with fewer items.
    pub(super) fn best(&mut self, items: &[Item]) -> Option<(f32, Test)> {
        self.sorted.clear();
        self.sorted.extend_from_slice(items);
        self.sorted.sort_unstable_by_key(|item| item.position);
        let (mut total, mut total_squares) = (0.0, 0.0);
        for item in &self.sorted {
            let (size, weight) = (&mut self.classes[item.class as usize].0, f64::from(item.weight));
            total += weight;
            total_squares += weight * (2.0 * *size + weight);
            *size += weight;
        }

        let (mut passing, mut squares, mut products) = (0.0, 0.0, 0.0);
        let mut best = None;
        for (at, &[item, next]) in self.sorted.array_windows().enumerate() {
            let (size, hits) = &mut self.classes[item.class as usize];
            let weight = f64::from(item.weight);
            passing += weight;
            squares += weight * (2.0 * *hits + weight);
            products += weight * *size;
            *hits += weight;
            if item.position == next.position {
                continue;
            }
            let gain = super::draw::gain((total, total_squares), passing, squares, products);
            if best.is_none_or(|(best, _)| gain > best) {
                let bound = item.position.midpoint(next.position) + 1;
                let is_early = 2 * at < items.len();
                best = Some((gain, if is_early { Test::Before(bound) } else { Test::From(bound) }));
            }
        }
        items.iter().for_each(|item| self.classes[item.class as usize] = (0.0, 0.0));
        best
    }
}
