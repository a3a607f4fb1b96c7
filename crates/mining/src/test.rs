//! Yes-or-no questions about a row.

use seqlore_core::{Alphabet, Examples, Symbol};
use serde::{Deserialize, Serialize};

use crate::{Gaps, Statistic, notation};

/// A question that a row passes or fails.
///
/// ```
/// use seqlore_mining::{Sequences, Test};
///
/// let (alphabet, rows) = Sequences::from_chars(["abc"]);
/// let (gapped, adjacent) = (Test::Gapped(vec![0, 2]), Test::Contiguous(vec![0, 2]));
/// assert!(gapped.matches(&rows[0]) && !adjacent.matches(&rows[0]));
/// assert_eq!(gapped.describe(&alphabet), "a … c");
/// assert_eq!(adjacent.describe(&alphabet), "a → c");
/// ```
// Saved models know a variant by its place, so only append.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Test {
    /// The row holds these symbols in this order, any distance apart.
    Gapped(Vec<Symbol>),
    /// The row holds these symbols one right after another.
    Contiguous(Vec<Symbol>),
    /// The row holds a state so many times, in one run or several.
    Duration {
        /// The symbol that is counted.
        state: Symbol,
        /// The smallest count that passes.
        at_least: usize,
    },
    /// The row holds at least one of these symbols.
    AnyOf(Vec<Symbol>),
    /// The row's length, its count of a symbol or the position of a pattern is in a range. A row
    /// that lacks the pattern fails.
    Between {
        /// What is read from the row.
        statistic: Statistic,
        /// The smallest value that passes.
        least: usize,
        /// The largest value that passes, if there is one.
        most: Option<usize>,
    },
    /// The row holds a state at one place.
    At {
        /// The symbol.
        state: Symbol,
        /// Its index in the row. Descriptions count positions from 1.
        place: usize,
    },
}

impl Test {
    /// Whether `row` passes.
    pub fn matches(&self, row: &[Symbol]) -> bool {
        match self {
            Self::Gapped(pattern) => Gaps::ANY.matches(pattern, row),
            Self::Contiguous(pattern) => Gaps::ADJACENT.matches(pattern, row),
            Self::AnyOf(symbols) => row.iter().any(|token| symbols.contains(token)),
            Self::Duration { state, at_least } => {
                Statistic::Count(*state).of(row) >= Some(*at_least)
            }
            Self::Between { statistic, least, most } => statistic
                .of(row)
                .is_some_and(|value| value >= *least && most.is_none_or(|most| value <= most)),
            Self::At { state, place } => row.get(*place) == Some(state),
        }
    }

    /// The weight of each label's rows that pass.
    pub(crate) fn hits(&self, data: &Examples) -> Vec<f64> {
        let mut hits = vec![0.0; data.classes];
        for row in (0..data.rows.len()).filter(|&row| self.matches(&data.rows[row])) {
            hits[data.labels[row]] += data.weights[row];
        }
        hits
    }

    /// The symbols that it names, in order.
    pub fn symbols(&self) -> &[Symbol] {
        match self {
            Self::Gapped(pattern) | Self::Contiguous(pattern) | Self::AnyOf(pattern) => pattern,
            Self::Duration { state, .. } | Self::At { state, .. } => std::slice::from_ref(state),
            Self::Between { statistic, .. } => statistic.symbols(),
        }
    }

    /// The test in the notation of [`Gaps::describe`].
    pub fn describe(&self, alphabet: &Alphabet) -> String {
        match self {
            Self::Gapped(pattern) => Gaps::ANY.describe(pattern, alphabet),
            Self::Contiguous(pattern) => Gaps::ADJACENT.describe(pattern, alphabet),
            Self::AnyOf(symbols) => notation::any_of(symbols, alphabet),
            Self::Duration { state, at_least } => notation::duration(*state, *at_least, alphabet),
            Self::Between { statistic, least, most } => {
                notation::between(statistic, *least, *most, alphabet)
            }
            Self::At { state, place } => notation::at(*state, *place, alphabet),
        }
    }
}
