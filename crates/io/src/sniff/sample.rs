//! Measures how well a way to cut lines or cells fits them.
//!
//! The right separator gives tokens that recur, so the sample can be written in fewer bits under
//! it than under any other (minimum description length).

use std::hash::Hash;

use foldhash::{HashMap, HashSet};

use crate::Splitter;
use crate::cell::is_blank;
use crate::cell::split::pieces;

/// As much of a cell as shows how it is written.
const CELL_BYTES: usize = 1 << 14;

/// A difference of fewer bits than this is chance.
pub(super) const CHANCE_BITS: f64 = 6.0;

/// So is a ratio below this.
pub(super) const CHANCE_SHARE: f64 = 1.1;

pub(super) struct Sample<'a> {
    /// The distinct cells: copies of a whole row would make any piece of it recur.
    pub(super) cells: Vec<&'a str>,
    pub(super) rows: usize,
    pub(super) has_spaces: bool,
}

impl<'a> Sample<'a> {
    pub(super) fn new(rows: &[&'a str]) -> Self {
        let mut seen = HashSet::default();
        let cells = rows.iter().filter(|cell| seen.insert(**cell));
        let cells = Vec::from_iter(cells.map(|cell| &cell[..cell.floor_char_boundary(CELL_BYTES)]));
        let has_spaces = cells.iter().any(|cell| cell.contains(is_blank));
        Self { cells, rows: rows.len(), has_spaces }
    }

    pub(super) fn tokens(&'a self, split: &'a Splitter) -> impl Iterator<Item = &'a str> {
        self.cells.iter().flat_map(move |cell| pieces(cell, split))
    }

    pub(super) fn count(&self, mark: &str) -> usize {
        self.cells.iter().map(|cell| cell.matches(mark).count()).sum()
    }

    pub(super) fn is_always_spaced(&self, mark: &str) -> bool {
        self.count(&format!(" {} ", mark.trim())) == self.count(mark)
    }

    /// Whether the separator never begins or ends a cell, or follows itself.
    pub(super) fn is_whole(&self, split: &Splitter) -> bool {
        self.tokens(split).all(|token| !token.is_empty())
    }

    /// Whether `inner` stands equally often in every token of `outer`, as the bar does in
    /// `0|1 1|0 0|1`. It is then part of the tokens.
    pub(super) fn encloses(&self, outer: &Splitter, inner: &Splitter) -> bool {
        let tokens = || self.tokens(outer).filter(|token| !token.is_empty());
        let parts = |token| pieces(token, inner).filter(|part| !part.is_empty()).count();
        let recur = || self.rows > self.cells.len() || counts(tokens()).len() < tokens().count();
        let first = tokens().next().map_or(0, parts);
        first > 1
            && tokens().all(|token| parts(token) == first)
            && (*outer == Splitter::Spaces || *inner != Splitter::Chars && recur())
    }

    pub(super) fn bits(&self, split: &Splitter) -> f64 {
        self.bits_as(self.tokens(split))
    }

    /// The bits that spell each distinct token, and then say which token or row's end comes next.
    pub(super) fn bits_as<'t>(&self, tokens: impl Iterator<Item = &'t str>) -> f64 {
        let tokens = counts(tokens);
        let letters = counts(tokens.keys().flat_map(|token| token.chars()));
        // The order in which the tokens are spelled says nothing.
        let any_order: f64 = (1..=tokens.len()).map(|place| (place as f64).log2()).sum();
        let spelling = entropy(letters.into_values().chain([tokens.len()])) - any_order;
        spelling + entropy(tokens.into_values().chain([self.cells.len()]))
    }

    /// The bits for the characters, if each place in a turn of `width` has an alphabet of its own.
    pub(super) fn bits_in_turn(&self, width: usize) -> f64 {
        let letters = counts(self.cells.iter().flat_map(|cell| cell.chars())).len() as f64;
        let bits = |place: usize| {
            let turns = self.cells.iter().flat_map(|cell| cell.chars().skip(place).step_by(width));
            let own = counts(turns);
            own.len() as f64 * letters.log2() + entropy(own.into_values())
        };
        (0..width).map(bits).sum()
    }

    /// Whether a description of `bits` is clearly shorter than the one by single characters.
    pub(super) fn beats_characters(&self, bits: f64) -> bool {
        is_clearly_less(bits, self.bits(&Splitter::Chars))
    }
}

pub(super) fn is_clearly_less(bits: f64, others: f64) -> bool {
    CHANCE_SHARE * bits + CHANCE_BITS < others
}

pub(super) fn counts<T: Hash + Eq>(items: impl Iterator<Item = T>) -> HashMap<T, usize> {
    let mut counts = HashMap::default();
    items.for_each(|item| *counts.entry(item).or_default() += 1);
    counts
}

/// The bits for a text whose symbols have these counts.
fn entropy(counts: impl Iterator<Item = usize>) -> f64 {
    let mut counts: Vec<f64> = counts.map(|count| count as f64).collect();
    counts.sort_by(f64::total_cmp);
    let total: f64 = counts.iter().sum();
    counts.iter().map(|count| count * (total / count).log2()).sum()
}
