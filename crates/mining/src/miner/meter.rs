//! Counts a search's work, so that it stops at the same point on every machine.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// The steps that any search may take, and those that each token of its input adds.
const BASE_STEPS: f64 = 1e10;
const STEPS_PER_TOKEN: f64 = 2000.0;

/// A step is about the work of reading one token. Threads may share a meter: whether the total
/// passes the limit does not depend on their order.
pub(super) struct Meter {
    steps: AtomicU64,
    limit: u64,
}

impl Meter {
    pub(super) fn new(tokens: usize, effort: f64) -> Self {
        let limit = (effort * (BASE_STEPS + STEPS_PER_TOKEN * tokens as f64)) as u64;
        Self { steps: AtomicU64::new(0), limit }
    }

    /// A fresh meter for what follows a search that has already failed.
    pub(super) fn second_chance(&self) -> Self {
        Self { steps: AtomicU64::new(0), limit: self.limit / 4 }
    }

    pub(super) fn spend(&self, steps: usize) {
        self.steps.fetch_add(steps as u64, Relaxed);
    }

    pub(super) fn is_spent(&self) -> bool {
        self.steps.load(Relaxed) > self.limit
    }
}
