//! Numbers that describe a row, for tests of its length, its durations and its timing.

use seqlore_core::Symbol;
use serde::{Deserialize, Serialize};

/// A whole number that a [`Test::Between`](crate::Test::Between) reads from a row.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Statistic {
    /// The number of tokens.
    Length,
    /// How often this symbol occurs.
    Count(Symbol),
    /// The number of tokens before these symbols first come one right after another.
    Before(Vec<Symbol>),
    /// The number of tokens after they last do.
    After(Vec<Symbol>),
}

impl Statistic {
    /// Its value for `row`, or none if the row lacks its pattern.
    ///
    /// ```
    /// use seqlore_mining::Statistic::*;
    ///
    /// let values = [Length, Count(1), Before(vec![1, 2]), After(vec![1]), After(vec![7])];
    /// assert_eq!(values.map(|it| it.of(&[1, 1, 2])), [Some(3), Some(2), Some(1), Some(1), None]);
    /// ```
    pub fn of(&self, row: &[Symbol]) -> Option<usize> {
        match self {
            Self::Length => Some(row.len()),
            Self::Count(state) => Some(row.iter().filter(|&token| token == state).count()),
            Self::Before(pattern) | Self::After(pattern) if pattern.is_empty() => Some(0),
            Self::Before(pattern) => {
                row.windows(pattern.len()).position(|run| run.iter().eq(pattern))
            }
            Self::After(pattern) => {
                row.windows(pattern.len()).rev().position(|run| run.iter().eq(pattern))
            }
        }
    }

    /// The symbols that it names, in order.
    pub fn symbols(&self) -> &[Symbol] {
        match self {
            Self::Length => &[],
            Self::Count(state) => std::slice::from_ref(state),
            Self::Before(pattern) | Self::After(pattern) => pattern,
        }
    }
}
