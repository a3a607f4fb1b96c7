//! The Mann-Whitney test for many samples of `f32` values with counts.

use crate::mann_whitney::{Tie, asymptotic};
use crate::{Alternative, Error, MannWhitney, Result, checked_count};

const FREE: u32 = u32::MAX;

/// The asymptotic Mann-Whitney test on values with counts, keeping its buffers between calls.
///
/// Equal values are pooled by hashing, so a test of n values of which d differ takes
/// O(n + d log d) time. Give each thread its own.
///
/// ```
/// use seqlore_stats::{Alternative, RankTest};
///
/// let (values, counts, classes) = ([0.9, 0.5, 0.5, 0.1], [8.0, 2.0, 1.0, 9.0], [0, 0, 1, 1]);
/// let mut ranks = RankTest::default();
/// let test = ranks.test(&values, &counts, |row| classes[row] == 0, Alternative::TwoSided)?;
/// assert_eq!(test.u, 99.0);
/// assert!(test.p < 0.001);
/// # Ok::<(), seqlore_stats::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct RankTest {
    /// An open-addressed table of places in `keys` and `ties`.
    slots: Vec<u32>,
    /// Each distinct value's sort key in the high half, and its place in the low half.
    keys: Vec<u64>,
    ties: Vec<Tie>,
}

impl RankTest {
    /// Tests the rows for which `in_first` holds against the rest. A count of 3 acts as three
    /// copies of its value; counts may be fractional, and p is 1 if they sum to 1 or less.
    pub fn test(
        &mut self,
        values: &[f32],
        counts: &[f64],
        in_first: impl Fn(usize) -> bool,
        alternative: Alternative,
    ) -> Result<MannWhitney> {
        if counts.len() != values.len() {
            return Err(Error::Length(counts.len(), values.len()));
        }
        self.clear(values.len());
        for (row, (&value, &count)) in values.iter().zip(counts).enumerate() {
            if value.is_nan() {
                return Err(Error::NotANumber);
            }
            self.tie_of(value)[usize::from(!in_first(row))] += checked_count(count)?;
        }
        self.keys.sort_unstable();
        asymptotic(self.keys.iter().map(|&key| self.ties[key as u32 as usize]), alternative)
    }

    fn clear(&mut self, rows: usize) {
        self.slots.clear();
        self.slots.resize((2 * rows).next_power_of_two(), FREE);
        self.keys.clear();
        self.ties.clear();
    }

    #[inline]
    fn tie_of(&mut self, value: f32) -> &mut Tie {
        // Adding 0 turns −0 into 0; the flips make the bits sort as the values do.
        let bits = (value + 0.0).to_bits();
        let key = u64::from(if bits >> 31 == 1 { !bits } else { bits | 1 << 31 });
        let mask = self.slots.len() - 1;
        let mut slot =
            (key.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> (mask as u64).leading_zeros()) as usize;
        loop {
            let place = self.slots[slot];
            if place == FREE {
                self.slots[slot] = self.ties.len() as u32;
                self.keys.push(key << 32 | self.ties.len() as u64);
                self.ties.push([0.0; 2]);
            } else if self.keys[place as usize] >> 32 == key {
                return &mut self.ties[place as usize];
            } else {
                slot = (slot + 1) & mask;
            }
        }
    }
}
