//! Yes-or-no questions about a row.

use seqlore_core::{Alphabet, Symbol};
use serde::{Deserialize, Serialize};

use crate::{Gaps, notation};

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
}

impl Test {
    /// Whether `row` passes.
    pub fn matches(&self, row: &[Symbol]) -> bool {
        match self {
            Self::Gapped(pattern) => Gaps::ANY.matches(pattern, row),
            Self::Contiguous(pattern) => Gaps::ADJACENT.matches(pattern, row),
            Self::AnyOf(symbols) => row.iter().any(|token| symbols.contains(token)),
            Self::Duration { state, at_least } => {
                row.iter().filter(|&token| token == state).count() >= *at_least
            }
        }
    }

    /// The symbols that it names, in order.
    pub fn symbols(&self) -> &[Symbol] {
        match self {
            Self::Gapped(pattern) | Self::Contiguous(pattern) | Self::AnyOf(pattern) => pattern,
            Self::Duration { state, .. } => std::slice::from_ref(state),
        }
    }

    /// The test in the notation of [`Gaps::describe`].
    pub fn describe(&self, alphabet: &Alphabet) -> String {
        match self {
            Self::Gapped(pattern) => Gaps::ANY.describe(pattern, alphabet),
            Self::Contiguous(pattern) => Gaps::ADJACENT.describe(pattern, alphabet),
            Self::AnyOf(symbols) => notation::any_of(symbols, alphabet),
            Self::Duration { state, at_least } => notation::duration(*state, *at_least, alphabet),
        }
    }
}
