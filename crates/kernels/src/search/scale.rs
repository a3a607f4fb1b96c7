//! How a measure's distances follow from edits, and the other way round.

use std::ops::{Range, RangeInclusive};

use seqlore_core::{Scorer, Sequences, Symbol};

use crate::bits::{self, Recurrence};

type FromEdits = dyn Fn(f32, f32, f32) -> f32 + Send + Sync;
type FromRows = fn(usize, &[Symbol], &[Symbol]) -> f32;
type Packer = dyn Fn(&Sequences) -> Box<dyn Scorer> + Send + Sync;

/// What a search must know of a measure.
pub(crate) struct Scale {
    /// The distance for so many edits between sequences of two lengths. It must not fall as the
    /// edits grow, and the edits within a radius must be linear in one length on either side of
    /// the other.
    pub(crate) from_edits: Box<FromEdits>,
    /// The distance for so many edits between two sequences, if the above is only a lower bound.
    pub(crate) from_rows: Option<FromRows>,
    /// Symbols from this one upwards match any other.
    pub(crate) first_wildcard: Option<Symbol>,
    /// Makes a scorer of the distances between short rows without wildcards.
    pub(crate) pack: Box<Packer>,
}

impl Scale {
    /// For a distance that follows from the edits of `R` and the two lengths alone.
    pub(crate) fn new<R: Recurrence>(
        from_edits: impl Fn(f32, f32, f32) -> f32 + Copy + Send + Sync + 'static,
    ) -> Self {
        let finish = move |count, a, b| from_edits(R::edits(count, a, b), a, b);
        Self {
            from_edits: Box::new(from_edits),
            from_rows: None,
            first_wildcard: None,
            pack: Box::new(move |rows| bits::prepare::<R>(rows, finish)),
        }
    }

    pub(super) fn distance(&self, edits: usize, a: &[Symbol], b: &[Symbol]) -> f32 {
        match self.from_rows {
            Some(from_rows) => from_rows(edits, a, b),
            None => self.least_distance(edits, a.len(), b.len()),
        }
    }

    fn least_distance(&self, edits: usize, a: usize, b: usize) -> f32 {
        (self.from_edits)(edits as f32, a as f32, b as f32)
    }

    /// Whether sequences of these lengths can be within `radius`.
    pub(super) fn allows(&self, a: usize, b: usize, radius: f32) -> bool {
        self.least_distance(a.abs_diff(b), a, b) <= radius
    }

    /// The most edits that keep a sequence of `len` symbols within `radius` of one that has any of
    /// the `other` lengths, or else 0.
    pub(super) fn most_edits(
        &self,
        len: usize,
        other: &RangeInclusive<usize>,
        radius: f32,
    ) -> usize {
        let (&shortest, &longest) = (other.start(), other.end());
        let mut most = 0;
        for equal in [shortest, len.clamp(shortest, longest), longest].chunk_by(|a, b| a == b) {
            let is_within = |edits| self.least_distance(edits, len, equal[0]) <= radius;
            most = most.max(last_where(0..len + equal[0] + 1, is_within));
        }
        most
    }

    /// About the most edits that any sequence within `radius` of one of `len` symbols can have.
    pub(super) fn most_edits_around(&self, len: usize, radius: f32) -> usize {
        let longest = last_where(len..2 * len + 1, |other| self.allows(len, other, radius));
        self.most_edits(len, &(len..=longest), radius)
    }

    pub(super) fn is_wildcard(&self, symbol: Symbol) -> bool {
        self.first_wildcard.is_some_and(|first| symbol >= first)
    }

    pub(super) fn has_wildcard(&self, row: &[Symbol]) -> bool {
        // Without an early exit, the search for the largest becomes vector instructions.
        self.first_wildcard.is_some() && self.is_wildcard(row.iter().copied().fold(0, Symbol::max))
    }
}

/// The last number of `range` that `holds`, which all before it must; or the first, if none does.
fn last_where(mut range: Range<usize>, holds: impl Fn(usize) -> bool) -> usize {
    while range.len() > 1 {
        let middle = range.start.midpoint(range.end);
        range = if holds(middle) { middle..range.end } else { range.start..middle };
    }
    range.start
}
