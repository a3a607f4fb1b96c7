//! How well a row holds a pattern, as a similarity.

use std::ops::Range;

use seqlore_core::{Scorer, Sequences, Similarity, Symbol};
use serde::{Deserialize, Serialize};

use crate::Gaps;
use crate::matching::{Band, Quantity, Trie, scanner};

/// Scores a row by its matches of the reference, which is a pattern: similarity functions 1, 3, 4
/// and 5 of *Reference-Based Sequence Classification*. A row with no match scores 0.
///
/// A score costs at worst the pattern's length times the row's. Many patterns are scored in one
/// pass along the row, and share the work on their common prefixes.
///
/// ```
/// use seqlore_mining::{Gaps, PatternSimilarity::*, Similarity};
///
/// let (pattern, row) = ([0, 1], [0, 0, 2, 2, 1, 1]);
/// let scores = [Presence, Cohesion, Occurrences, Disjoint].map(|of| of(Gaps::ANY).score(&pattern, &row));
/// assert_eq!(scores, [1.0, 0.5, 4.0, 1.0]);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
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
        Box::new(Prepared { similarity: *self, patterns, trie: Trie::new(patterns.iter()) })
    }
}

struct Prepared<'a> {
    similarity: PatternSimilarity,
    patterns: &'a Sequences,
    trie: Trie,
}

impl Scorer for Prepared<'_> {
    fn score_into(&self, rows: &[&[Symbol]], patterns: Range<usize>, out: &mut [f32]) {
        use PatternSimilarity::*;
        let (nodes, width) = (&self.trie.nodes()[patterns.clone()], patterns.len().max(1));
        let (gaps, quantity) = match self.similarity {
            Presence(Gaps::ANY) => return self.presence_into(rows, nodes, out),
            Presence(gaps) | Occurrences(gaps @ Gaps { span: Some(_), .. }) => {
                (gaps, Quantity::Presence)
            }
            Cohesion(gaps) => (gaps, Quantity::Window),
            Occurrences(gaps) => (gaps, Quantity::Matches),
            Disjoint(gaps) => (gaps, Quantity::Disjoint),
        };
        let mut values = vec![0.0; self.trie.node_count()];
        let mut scan = scanner(&self.trie, gaps, quantity);
        for (row, scores) in rows.iter().zip(out.chunks_mut(width)) {
            values.fill(0.0);
            scan.matches(row).iter().for_each(|&(node, value)| values[node] = value);
            let cells = scores.iter_mut().zip(nodes.iter().map(|&node| values[node as usize]));
            let cells = cells.zip(patterns.clone().map(|number| &self.patterns[number]));
            match self.similarity {
                Cohesion(_) => cells.for_each(|((score, window), pattern)| {
                    let length = pattern.len() * usize::from(window > 0.0);
                    *score = (length as f64 / window.max(1.0)) as f32;
                }),
                Occurrences(Gaps { span: Some(_), .. }) => {
                    for ((score, held), pattern) in cells {
                        let count = (held > 0.0).then(|| self.similarity.score(pattern, row));
                        *score = count.unwrap_or(0.0) as f32;
                    }
                }
                _ => cells.for_each(|((score, value), _)| *score = (value as f32).min(f32::MAX)),
            }
        }
    }
}

impl Prepared<'_> {
    fn presence_into(&self, rows: &[&[Symbol]], nodes: &[u32], out: &mut [f32]) {
        let (mut band, mut outs) = (Band::new(&self.trie), out.chunks_mut(nodes.len().max(1)));
        for rows in rows.chunks(Band::ROWS) {
            let mut of_node = vec![0; self.trie.node_count()];
            band.walk(rows, |node, hits| of_node[node] = hits);
            let holders: Vec<u64> = nodes.iter().map(|&node| of_node[node as usize]).collect();
            for (lane, scores) in (0..rows.len()).zip(&mut outs) {
                for (score, holders) in scores.iter_mut().zip(&holders) {
                    *score = (holders >> lane & 1) as i32 as f32;
                }
            }
        }
    }
}
