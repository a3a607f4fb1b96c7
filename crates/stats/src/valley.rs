//! A test for a valley in the density of a sample.

use std::ops::RangeInclusive;

use statrs::function::beta::beta_reg;

use crate::{Error, Result};

/// The share of the values below a valley that is trimmed from each end of their peak.
const TRIMMED: f64 = 0.25;

/// The p-value for a valley between the values that lie in `peak` and the lower ones. A valley is
/// a stretch whose density is less than `depth` times that of the peaks on both sides, which no
/// unimodal density has if `depth` is at most 1.
///
/// Where the density is level, the spacings between neighbouring values are exponential, so the
/// share of the length that one run of them takes beside another is a beta variate (Pyke, 1965).
/// Runs of 1, 2, 4… spacings are tried as the valley. The least p-value is not corrected for that
/// search, so hold it to a strict level. Values must be continuous: equal ones make a peak of
/// infinite density. Time is that of sorting them.
///
/// ```
/// use seqlore_stats::valley;
///
/// let level = Vec::from_iter((0..60).map(f64::from));
/// assert!(valley(&level, 40.0..=59.0, 1.0)? > 0.1);
/// let parted = Vec::from_iter((0..20).chain(40..60).map(f64::from));
/// assert!(valley(&parted, 40.0..=59.0, 1.0)? < 1e-4);
/// # Ok::<(), seqlore_stats::Error>(())
/// ```
pub fn valley(values: &[f64], peak: RangeInclusive<f64>, depth: f64) -> Result<f64> {
    if values.iter().chain([peak.start(), peak.end(), &depth]).any(|value| value.is_nan()) {
        return Err(Error::NotANumber);
    }
    let mut sorted = values.to_vec();
    sorted.sort_unstable_by(f64::total_cmp);
    let first = sorted.partition_point(|value| value < peak.start());
    let end = sorted.partition_point(|value| value <= peak.end());
    if end < first + 2 {
        return Ok(1.0);
    }
    let run =
        |from: usize, to: usize| Run { spacings: to - from, length: sorted[to] - sorted[from] };
    let upper = run(first, end - 1);

    let mut least = 1.0_f64;
    for spacings in (0..usize::BITS).map(|power| 1 << power).take_while(|&count| count < first) {
        for from in (1..=first - spacings).step_by(spacings.div_ceil(4)) {
            let trimmed = (TRIMMED * from as f64) as usize;
            let (gap, lower) = (run(from, from + spacings), run(trimmed, from - trimmed));
            least = least.min(gap.p_sparser(upper, depth).max(gap.p_sparser(lower, depth)));
        }
    }
    Ok(least)
}

/// Consecutive spacings of the sorted values.
#[derive(Clone, Copy)]
struct Run {
    spacings: usize,
    length: f64,
}

impl Run {
    /// The chance of so short a `peak` beside this run, if this had `depth` times its density.
    fn p_sparser(self, peak: Self, depth: f64) -> f64 {
        let share = peak.length / (peak.length + depth * self.length);
        let (in_peak, in_gap) = (peak.spacings as f64, self.spacings as f64);
        // Most runs are no sparser than that at all, and need no integral.
        if (0.0..in_peak / (in_peak + in_gap)).contains(&share) {
            beta_reg(in_peak, in_gap, share)
        } else {
            1.0
        }
    }
}
