//! Keeps a node's tests in order of gain, when there are too many to rate at each split.

use std::collections::BinaryHeap;

use super::contingency::Contingency;
use super::draw::{Draw, Priority};

/// About one test in this many enters the queue when it is filled.
const ADMITTED: usize = 8;

/// The tests whose gains reach a floor. A test that falls is moved only when it comes to the top.
#[derive(Default)]
pub(super) struct Queue {
    /// Gains, as bits, above places.
    entries: BinaryHeap<u64>,
    /// For each test, the gain in its latest entry, or below the floor. Empty when not in use.
    gains: Vec<f32>,
    floor: f32,
}

fn entry(gain: f32, place: usize) -> u64 {
    u64::from(gain.to_bits()) << 32 | place as u64
}

impl Queue {
    pub(super) fn is_open(&self) -> bool {
        !self.gains.is_empty()
    }

    pub(super) fn close(&mut self) {
        self.gains.clear();
    }

    /// Fills the queue with the better tests, or with `all`.
    #[inline(always)]
    pub(super) fn open(&mut self, gains: impl ExactSizeIterator<Item = f32>, all: bool) {
        self.gains.clear();
        self.gains.resize(gains.len(), 0.0);
        self.gains.iter_mut().zip(gains).for_each(|(queued, gain)| *queued = gain);
        let mut sample: Vec<f32> =
            self.gains.iter().step_by(31).copied().filter(|&gain| gain > 0.0).collect();
        let rank = sample.len() / ADMITTED;
        self.floor = match all || sample.is_empty() {
            true => 0.0,
            false => *sample.select_nth_unstable_by(rank, |a, b| b.total_cmp(a)).1,
        };
        let mut entries = std::mem::take(&mut self.entries).into_vec();
        entries.clear();
        let admitted = self.gains.iter().enumerate().filter(|(_, gain)| **gain >= self.floor);
        entries.extend(admitted.map(|(place, &gain)| entry(gain, place)));
        self.entries = entries.into();
    }

    /// Hears of a test's new gain.
    #[inline(always)]
    pub(super) fn raise(&mut self, place: usize, gain: f32) {
        if gain >= self.floor && gain > self.gains[place] {
            self.gains[place] = gain;
            self.entries.push(entry(gain, place));
        }
    }

    /// The first drawn test that divides the node, or else the best of the others.
    pub(super) fn best(
        &mut self,
        table: &Contingency,
        draw: Draw,
        mut gain_of: impl FnMut(usize) -> f32,
    ) -> Priority {
        let (mut best, mut seen) = (Priority::default(), Vec::new());
        while !best.is_drawn()
            && let Some(top) = self.entries.pop()
        {
            let place = top as u32 as usize;
            if !table.divides(place) || top != entry(self.gains[place], place) {
                continue;
            }
            let gain = gain_of(place);
            if gain < self.gains[place] {
                self.gains[place] = gain;
                self.entries.extend((gain >= self.floor).then(|| entry(gain, place)));
            } else {
                best = best.max(draw.priority(table.sums.tests[place], gain));
                seen.push(top);
            }
        }
        self.entries.extend(seen);
        best
    }
}
