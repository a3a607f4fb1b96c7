//! How varied each sequence is.

use rayon::prelude::*;
use seqlore_core::{Result, Sequences, Symbol};
use serde::Serialize;

use crate::StateSpace;

/// Counts of subsequences can double with each spell, so they are divided by 2 to this power
/// whenever they pass it.
const SCALE_BITS: i32 = 500;

/// Four indices of one sequence, or their means. A *spell* is a run of one state, and goes on
/// across a gap.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Indicators {
    /// The changes of state, as TraMineR's `seqtransn`.
    pub transitions: f64,
    /// The entropy of the time spent in each state, from 0 to 1, as `seqient`.
    pub entropy: f64,
    /// Elzinga and Liefbroer's (2007) turbulence, as `seqST`. It is 1 for a single spell, and grows
    /// with the distinct subsequences of the spells and with the evenness of their durations.
    pub turbulence: f64,
    /// The geometric mean of the entropy and of the share of steps that are transitions, as
    /// `seqici`.
    pub complexity: f64,
}

impl Indicators {
    /// The names of the [`values`](Self::values).
    pub const NAMES: [&str; 4] = ["transitions", "entropy", "turbulence", "complexity"];

    /// The four indices, in the order of the fields.
    pub fn values(&self) -> [f64; 4] {
        [self.transitions, self.entropy, self.turbulence, self.complexity]
    }

    pub(crate) fn mean(rows: &[Self], weights: &[f64]) -> Self {
        let mut sums = [0.0; 4];
        for (row, weight) in rows.iter().zip(weights) {
            sums.iter_mut().zip(row.values()).for_each(|(sum, value)| *sum += weight * value);
        }
        let total: f64 = weights.iter().sum();
        let [transitions, entropy, turbulence, complexity] = sums.map(|sum| sum / total);
        Self { transitions, entropy, turbulence, complexity }
    }
}

/// The [`Indicators`] of each row, in time linear in the tokens. A row without a state has zeros.
///
/// ```
/// use seqlore_describe::{Sequences, StateSpace, indicators};
///
/// let (_, rows) = Sequences::from_chars(["aaaa", "aabb"]);
/// let [still, even] = indicators(&rows, StateSpace::of(&rows, None)?)?[..] else { panic!() };
/// assert_eq!((still.entropy, still.turbulence), (0.0, 1.0));
/// assert_eq!((even.entropy, even.turbulence), (1.0, 3.0));
/// # Ok::<(), seqlore_describe::Error>(())
/// ```
pub fn indicators(rows: &Sequences, space: StateSpace) -> Result<Vec<Indicators>> {
    space.check(rows)?;
    // A thread's scratch space grows with the alphabet, so it must serve many rows.
    let rows_at_a_time = (rows.len() / 64).max(256);
    let scratch = || Scratch { spells: Vec::new(), visits: vec![Visit::default(); space.bound] };
    let rows = rows.par_iter().with_min_len(rows_at_a_time);
    Ok(rows.map_init(scratch, |scratch, row| scratch.measure(row, space)).collect())
}

struct Scratch {
    /// The state and duration of each spell of the row at hand.
    spells: Vec<(Symbol, f64)>,
    /// For each state; all are clear between rows.
    visits: Vec<Visit>,
}

#[derive(Clone, Copy, Default)]
struct Visit {
    time: f64,
    /// The subsequences that there were before the state's last spell, and how often they had been
    /// scaled down.
    subsequences: f64,
    scalings: i32,
}

impl Scratch {
    fn measure(&mut self, row: &[Symbol], space: StateSpace) -> Indicators {
        self.spells.clear();
        for run in row.chunk_by(|a, b| a == b).filter(|run| space.is_state(run[0])) {
            match self.spells.last_mut() {
                Some((state, duration)) if *state == run[0] => *duration += run.len() as f64,
                _ => self.spells.push((run[0], run.len() as f64)),
            }
        }
        if self.spells.is_empty() {
            return Indicators::default();
        }
        let spells = self.spells.len() as f64;
        let time: f64 = self.spells.iter().map(|(_, duration)| duration).sum();
        let mean = time / spells;
        let squares: f64 = self.spells.iter().map(|(_, duration)| (duration - mean).powi(2)).sum();
        let largest_variance = (spells - 1.0) * (1.0 - mean).powi(2);
        let evenness = (largest_variance + 1.0) / (squares / spells + 1.0);
        let turbulence = self.visit_spells() + evenness.log2();

        let times = self.spells.iter().map(|&(state, _)| {
            // Taking a state's visit counts it once, and clears it for the next row.
            std::mem::take(&mut self.visits[state as usize]).time
        });
        let entropy = space.entropy(times.filter(|&spent| spent > 0.0).map(|spent| spent / time));
        let transitions = spells - 1.0;
        let steps = (row.len() - 1).max(1) as f64;
        let complexity = (entropy * transitions / steps).sqrt();
        Indicators { transitions, entropy, turbulence, complexity }
    }

    /// Adds up the time in each state, and gives log₂ of the number of distinct subsequences of the
    /// spells' states, the empty one included.
    fn visit_spells(&mut self) -> f64 {
        let scale = 2f64.powi(SCALE_BITS);
        let (mut subsequences, mut scalings) = (1.0, 0);
        for &(state, duration) in &self.spells {
            // Each subsequence can take this state or not, but those from before the state's last
            // spell have taken it already.
            let last = &mut self.visits[state as usize];
            let repeats = match scalings - last.scalings {
                0 => last.subsequences,
                1 => last.subsequences / scale,
                _ => 0.0,
            };
            *last = Visit { time: last.time + duration, subsequences, scalings };
            subsequences = 2.0 * subsequences - repeats;
            if subsequences > scale {
                subsequences /= scale;
                scalings += 1;
            }
        }
        subsequences.log2() + f64::from(scalings) * f64::from(SCALE_BITS)
    }
}

#[test]
fn the_turbulence_of_a_long_row_does_not_overflow() {
    // Two states that alternate n times have F(n + 3) − 1 subsequences, with Fibonacci's F.
    let (_, rows) = Sequences::from_chars(["ab".repeat(5000)]);
    let found = indicators(&rows, StateSpace::of(&rows, None).unwrap()).unwrap()[0];
    let root = 5f64.sqrt();
    let expected = 10_003.0 * ((1.0 + root) / 2.0).log2() - root.log2();
    assert!((found.turbulence - expected).abs() < 1e-6, "{}", found.turbulence);
}
