//! The subsequence kernel as a dot product, with a coordinate for each string of `n` symbols.
//! Over few symbols, a row's coordinates take time linear in its length.

use fearless_simd::dispatch;
use seqlore_core::Symbol;

use super::Ssk;
use super::sums::{Arithmetic, Plain};
use crate::codes::{ABSENT, Codes};
use crate::simd;

/// The most coordinates that are held at once, of all rows together.
const MOST_VALUES: usize = 1 << 25;

/// The strings of `n` symbols over the alphabet of some rows.
pub(super) struct Space {
    codes: Codes,
    kernel: Ssk,
    pub(super) size: usize,
}

impl Space {
    /// The space of `rows` rows, given end to end, unless it is too large to hold them.
    pub(super) fn new(kernel: Ssk, symbols: &[Symbol], rows: usize) -> Option<Self> {
        let codes = Codes::new(symbols);
        let size = (codes.bound() - 1).checked_pow(kernel.n as u32)?;
        (size > 0 && size.checked_mul(rows)? <= MOST_VALUES).then_some(Self { codes, kernel, size })
    }

    /// The steps that [`profile`](Self::profile) takes on this many symbols.
    pub(super) fn cost(&self, length: usize) -> usize {
        (self.size / (self.codes.bound() - 1)).saturating_mul(length).saturating_add(self.size)
    }

    /// For each string, the sum over its occurrences in `row` of `lambda` to the power of the gaps.
    pub(super) fn profile(&self, row: &[Symbol]) -> Vec<f64> {
        let (Ssk { n, lambda, .. }, radix) = (self.kernel, self.codes.bound() - 1);
        // Level k has the strings of k symbols, by their last one first.
        let mut levels: Vec<_> = (0..=n as u32).map(|k| vec![0.0; radix.pow(k)]).collect();
        levels[0][0] = 1.0;
        dispatch!(simd::level(), _ => for &symbol in row {
            let code = self.codes.get(symbol);
            for k in (1..=n).rev() {
                let (shorter, longer) = levels.split_at_mut(k);
                let (shorter, sums) = (&shorter[k - 1], &mut longer[0]);
                if k < n {
                    sums.iter_mut().for_each(|sum| *sum = Plain::flushed(*sum * lambda));
                }
                if code != ABSENT {
                    let ending = &mut sums[(code - 1) as usize * shorter.len()..];
                    ending.iter_mut().zip(shorter).for_each(|(sum, before)| *sum += before);
                }
            }
        });
        levels.swap_remove(n)
    }
}

/// The dot product, added in one order on every processor.
pub(super) fn dot(a: &[f64], b: &[f64]) -> f64 {
    const SUMS: usize = 16;
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<SUMS>(), b.as_chunks::<SUMS>());
    let mut sums = [0.0; SUMS];
    dispatch!(simd::level(), _ => for (a, b) in a.iter().zip(b) {
        sums = std::array::from_fn(|lane| sums[lane] + a[lane] * b[lane]);
    });
    sums.into_iter().chain(a_rest.iter().zip(b_rest).map(|(a, b)| a * b)).sum()
}
