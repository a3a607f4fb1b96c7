//! Counts for large alphabets, and for any impurity but Gini's.
//!
//! Chains here can have thousands of tests, each of which takes a few windows. A step therefore
//! costs what it removes, and not what remains.

use fearless_simd::Simd;

use super::contingency::Contingency;
use super::draw::{Draw, Priority};
use super::gains::Gains;
use super::queue::Queue;
use super::{Counts, Training};
use crate::bootstrap::Item;
use crate::tree::Condition;

/// Up to this many tests in a node, all are rated anew for each split. Above it they wait in a
/// queue, rated against the class shares that the node had when the queue was filled.
const SCANNED: usize = 2048;

/// The queue is filled again when the node has lost this share of its weight.
const DRIFT: f64 = 0.25;

/// Items must be grouped by class.
pub(super) struct SparseCounts<'a> {
    table: Contingency<'a>,
    /// Rates the tests, unless the table's own Gini sums do.
    gains: Option<Gains<'a>>,
    queue: Queue,
    passed: Vec<u32>,
}

impl<'a> SparseCounts<'a> {
    pub(super) fn new(training: &Training<'a>) -> Self {
        let gains = training.impurity.map(Gains::new);
        Self { table: Contingency::new(training), gains, queue: Queue::default(), passed: vec![] }
    }

    fn count(&mut self) {
        self.table.count();
        if let Some(gains) = &mut self.gains {
            gains.index(&self.table);
        }
        self.queue.close();
    }

    #[inline(always)]
    fn settle(&mut self) {
        self.table.settle();
        if let Some(gains) = &mut self.gains {
            gains.settle(&self.table);
        }
        self.queue.close();
    }

    #[inline(always)]
    fn fill_queue(&mut self, with_all: bool) {
        let Self { table, queue, .. } = self;
        let places = 0..table.sums.tests.len();
        match &mut self.gains {
            None => queue.open(table.sums.gains(), with_all),
            Some(gains) => queue.open(places.map(|place| gains.of(table, place)), with_all),
        }
    }

    #[inline(always)]
    fn best_in_queue(&mut self, draw: Draw) -> Priority {
        let Self { table, queue, .. } = self;
        match &mut self.gains {
            None => queue.best(table, draw, |place| table.sums.gain(place)),
            Some(gains) => queue.best(table, draw, |place| gains.of(table, place)),
        }
    }
}

impl Counts for SparseCounts<'_> {
    fn load<S: Simd>(&mut self, _: S, items: &[Item]) {
        self.table.items.clear();
        self.table.items.extend_from_slice(items);
        self.count();
    }

    #[inline(always)]
    fn is_pure(&self) -> bool {
        self.table.live_classes <= 1
    }

    #[inline(always)]
    fn best<S: Simd>(&mut self, simd: S, draw: Draw) -> Priority {
        let is_mostly_empty = self.table.sums.tests.len() > 256 + 4 * self.table.live_tests;
        if is_mostly_empty {
            self.table.items.retain(|item| item.weight > 0);
            self.count();
        }
        if self.table.live_tests <= SCANNED {
            self.settle();
            return match &mut self.gains {
                None => self.table.sums.best(simd, draw),
                Some(gains) => gains.best(&self.table, draw),
            };
        }
        let has_drifted = self.table.weight < self.table.sums.node.total * (1.0 - DRIFT);
        if !self.queue.is_open() || has_drifted {
            self.settle();
            self.fill_queue(false);
        }
        // A queue that has run low is filled again, at last with every test.
        for with_all in [false, true] {
            let best = self.best_in_queue(draw);
            if best.is_drawn() {
                return best;
            }
            self.fill_queue(with_all);
        }
        self.best_in_queue(draw)
    }

    fn is_settled(&self) -> bool {
        self.table.is_settled()
    }

    #[inline(always)]
    fn peel<S: Simd>(&mut self, _: S, items: &mut [Item], test: Condition) -> usize {
        let Self { table, queue, .. } = self;
        let count = table.find(test, &mut self.passed);
        let passed = &self.passed[..count];
        // Other gains cost too much to follow. One that rises waits for the next filling.
        let follows_gains = queue.is_open() && self.gains.is_none();
        if follows_gains {
            // Read ahead in a loop so short that its cache misses overlap.
            std::hint::black_box(table.places_of(passed).fold(0, |seen, place| seen ^ place));
        }
        for (item, &at) in items.iter_mut().zip(passed) {
            *item = table.remove(at as usize);
        }
        if follows_gains {
            table.places_of(passed).for_each(|place| queue.raise(place, table.sums.gain(place)));
        }
        count
    }

    fn restore(&self, items: &mut [Item]) {
        let remaining = self.table.items.iter().filter(|item| item.weight > 0);
        items.iter_mut().zip(remaining).for_each(|(to, item)| *to = *item);
    }
}
