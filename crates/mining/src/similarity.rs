//! How well a row holds a pattern, as a similarity.

use std::ops::Range;

use seqlore_core::{Scorer, Sequences, Similarity, Symbol};
use serde::{Deserialize, Serialize};

use crate::Gaps;

/// Scores a row by its matches of the reference, which is a pattern: similarity functions 1, 3, 4
/// and 5 of *Reference-Based Sequence Classification*. A row with no match scores 0.
///
/// A score costs at worst the pattern's length times the row's.
///
/// ```
/// use seqlore_core::Similarity;
/// use seqlore_mining::{Gaps, PatternSimilarity::*};
///
/// let (pattern, row) = ([0, 1], [0, 0, 2, 2, 1, 1]);
/// let scores = [Presence, Cohesion, Occurrences, Disjoint].map(|of| of(Gaps::ANY).score(&pattern, &row));
/// assert_eq!(scores, [1.0, 0.5, 4.0, 1.0]);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum PatternSimilarity {
    /// 1 if there is a match (SF 1).
    Presence(Gaps),
    /// The pattern's length over that of its shortest match (SF 3).
    Cohesion(Gaps),
    /// The number of matches, at most the largest `f32` (SF 4).
    Occurrences(Gaps),
    /// The number of matches that do not overlap (SF 5).
    Disjoint(Gaps),
}

impl Similarity for PatternSimilarity {
    fn score(&self, pattern: &[Symbol], row: &[Symbol]) -> f64 {
        match self {
            Self::Presence(gaps) => f64::from(gaps.matches(pattern, row)),
            Self::Cohesion(gaps) => (gaps.shortest_window(pattern, row))
                .map_or(0.0, |window| pattern.len() as f64 / window.max(1) as f64),
            Self::Occurrences(gaps) if !gaps.matches(pattern, row) => 0.0,
            Self::Occurrences(gaps) => gaps.count_all(pattern, row).min(f32::MAX.into()),
            Self::Disjoint(gaps) => gaps.count_disjoint(pattern, row) as f64,
        }
    }

    fn prepare<'a>(&'a self, patterns: &'a Sequences) -> Box<dyn Scorer + 'a> {
        // Larger symbols share the last slot, which only makes the screen let more through.
        let symbol_bound = patterns.symbol_bound().min(1 << 20);
        Box::new(Screened { similarity: self, patterns, symbol_bound })
    }
}

/// Notes where each symbol first and last stands in a row. That rules most patterns out without
/// a scan, and narrows the scan for the others.
struct Screened<'a> {
    similarity: &'a PatternSimilarity,
    patterns: &'a Sequences,
    symbol_bound: usize,
}

impl Scorer for Screened<'_> {
    fn score_into(&self, rows: &[&[Symbol]], patterns: Range<usize>, out: &mut [f32]) {
        let mut extents = vec![0..0; self.symbol_bound + 1];
        let place = |token: Symbol| self.symbol_bound.min(token as usize);
        for (row, scores) in rows.iter().zip(out.chunks_mut(patterns.len().max(1))) {
            for (at, &token) in row.iter().enumerate() {
                let extent = &mut extents[place(token)];
                *extent = if extent.end == 0 { at } else { extent.start }..at + 1;
            }
            for (pattern, score) in
                patterns.clone().map(|number| &self.patterns[number]).zip(scores)
            {
                let extent = |symbol: &Symbol| &extents[place(*symbol)];
                let start = pattern.first().map_or(0, |first| extent(first).start);
                let end = pattern.last().map_or(0, |last| extent(last).end);
                let fits = |symbol| extent(symbol).start < end && extent(symbol).end > start;
                *score = 0.0;
                if pattern.iter().all(fits) {
                    *score = self.similarity.score(pattern, &row[start..end]) as f32;
                }
            }
            row.iter().for_each(|&token| extents[place(token)] = 0..0);
        }
    }
}
