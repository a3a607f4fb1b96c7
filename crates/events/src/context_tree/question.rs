//! What a node can ask of a prefix.

use seqlore_core::Symbol;
use serde::{Deserialize, Serialize};

/// The answer where a prefix is too short to have the token in question.
pub(super) const NO_TOKEN: u32 = u32::MAX;

// Saved models know a variant by its place, so only append.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Question {
    /// The token so many places before the last one.
    Back(usize),
    /// The first token.
    First,
    /// The number of tokens.
    Length,
    /// Whether a token has occurred at least so many times: 1 or 0.
    Holds(Symbol, usize),
}

impl Question {
    #[inline]
    pub(super) fn answer(self, row: &[Symbol]) -> u32 {
        match self {
            Self::Back(places) => row.iter().nth_back(places).copied().unwrap_or(NO_TOKEN),
            Self::First => row.first().copied().unwrap_or(NO_TOKEN),
            Self::Length => row.len() as u32,
            Self::Holds(symbol, times) => {
                u32::from(row.iter().filter(|&&token| token == symbol).count() >= times)
            }
        }
    }
}
