use rand::RngExt;
use seqlore_core::{Alphabet, Context, Error, Result, Symbol};

use crate::generated::{Generated, check_share, fill_rows};

/// In the order of their text, as an alphabet must be.
const STATES: [&str; 6] = ["college", "jobless", "school", "training", "university", "work"];
const COLLEGE: Symbol = 0;
const JOBLESS: Symbol = 1;
const SCHOOL: Symbol = 2;
const TRAINING: Symbol = 3;
const UNIVERSITY: Symbol = 4;
const WORK: Symbol = 5;

/// Each pathway's stages: a state, and the share of the whole course that it typically takes.
const PATHWAYS: [&[(Symbol, f64)]; 5] = [
    &[(SCHOOL, 0.1), (WORK, 0.9)],
    &[(SCHOOL, 0.35), (UNIVERSITY, 0.55), (WORK, 0.1)],
    &[(SCHOOL, 0.05), (TRAINING, 0.45), (WORK, 0.5)],
    &[(SCHOOL, 0.1), (TRAINING, 0.1), (JOBLESS, 0.8)],
    &[(SCHOOL, 0.05), (COLLEGE, 0.55), (WORK, 0.4)],
];

/// A stage lasts from 1 − this to 1 + this times its typical length.
const SPREAD: f64 = 0.35;

/// The chance that an interruption ends after each step.
const RESUMPTION: f64 = 0.3;

/// Made-up paths from school to work: long runs of `school`, `college`, `university`, `training`,
/// `work` and `jobless`.
///
/// Each cluster is a semi-Markov chain, which passes through its stages in order and stays a random
/// time in each. A two-state Markov chain lays short spells of other states over them.
///
/// ```
/// let data = seqlore_synth::LifeCourses::default().generate(&Default::default())?;
/// assert!(data.alphabet.runs(&data.sequences[0]).contains("work×"));
/// # Ok::<(), seqlore_synth::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct LifeCourses {
    /// The number of rows, which take the clusters in turn.
    pub rows: usize,
    /// The number of clusters: the first of [`NAMES`](Self::NAMES).
    pub clusters: usize,
    /// The steps in each row, such as months.
    pub length: usize,
    /// The chance that a spell of a random state starts at each step.
    pub interruption: f64,
}

impl Default for LifeCourses {
    /// 300 rows of 60 months in four clusters.
    fn default() -> Self {
        Self { rows: 300, clusters: 4, length: 60, interruption: 0.015 }
    }
}

impl LifeCourses {
    /// A name for each label.
    pub const NAMES: &[&str] = &["early-work", "academic", "apprentice", "excluded", "vocational"];

    /// The rows for the context's seed.
    pub fn generate(&self, context: &Context) -> Result<Generated> {
        check_share("interruption", self.interruption)?;
        if !(1..=PATHWAYS.len().min(self.rows)).contains(&self.clusters) {
            let reason = format!("must be from 1 to {}, and at most the rows", PATHWAYS.len());
            return Err(Error::parameter("clusters", reason));
        }
        let length = self.length..=self.length;
        let sequences = fill_rows(self.rows, &length, context, |number, row, rng| {
            let mut start = 0;
            for &(state, share) in PATHWAYS[number % self.clusters] {
                // Each stage runs to the end, until the next one writes over it.
                row[start..].fill(state);
                let steps =
                    share * self.length as f64 * rng.random_range(1.0 - SPREAD..1.0 + SPREAD);
                start = self.length.min(start + steps.round() as usize);
            }
            let mut spell = None;
            for state in row {
                spell = match spell {
                    Some(_) => spell.filter(|_| !rng.random_bool(RESUMPTION)),
                    None => (rng.random_bool(self.interruption))
                        .then(|| rng.random_range(0..STATES.len() as Symbol)),
                };
                *state = spell.unwrap_or(*state);
            }
        })?;
        let labels = (0..self.rows).map(|row| row % self.clusters).collect();
        let alphabet = Alphabet::from(STATES.map(String::from).to_vec());
        Ok(Generated { alphabet, sequences, labels })
    }
}
