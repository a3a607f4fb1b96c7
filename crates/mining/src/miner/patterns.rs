//! What the miner gives.

use seqlore_core::{Sequences, Symbol, labels};

/// A pattern with its support.
#[derive(Clone, Debug, PartialEq)]
pub struct Pattern<T = Symbol> {
    /// Its symbols, or the caller's own tokens.
    pub symbols: Vec<T>,
    /// The total weight of the rows that hold it.
    pub support: f64,
}

/// [`Patterns`] in the caller's own tokens.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct TokenPatterns<T> {
    /// By falling support, then length, then the order in which tokens were first met.
    pub patterns: Vec<Pattern<T>>,
    /// As [`Patterns::truncated`].
    pub truncated: bool,
}

/// Patterns by falling support, then length, then symbols.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Patterns {
    /// The symbols of each.
    pub sequences: Sequences,
    /// The total weight of the rows that hold each.
    pub supports: Vec<f64>,
    /// Whether [`max_patterns`](crate::Miner::max_patterns) or [`effort`](crate::Miner::effort) cut
    /// the search short. The patterns are then the first of the full result.
    pub truncated: bool,
}

impl Patterns {
    /// The number of patterns.
    pub fn len(&self) -> usize {
        self.supports.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.supports.is_empty()
    }

    /// The symbols and support of each, in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&[Symbol], f64)> {
        self.sequences.iter().zip(self.supports.iter().copied())
    }

    /// The same patterns, known to be in the symbols of `rows`.
    pub(crate) fn numbered_as(self, rows: &Sequences) -> Self {
        Self { sequences: self.sequences.with_numbering(rows.numbering().clone()), ..self }
    }

    pub(super) fn select(&self, kept: &[usize]) -> Self {
        let supports = labels::select(&self.supports, kept);
        Self { sequences: self.sequences.select(kept), supports, truncated: self.truncated }
    }

    pub(crate) fn push(&mut self, symbols: impl IntoIterator<Item = Symbol>, support: f64) {
        self.sequences.push_iter(symbols);
        self.supports.push(support);
    }
}
