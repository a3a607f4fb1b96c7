//! References of about one length, and the choice of their k-mers.

use std::ops::Range;

use rayon::prelude::*;
use seqlore_core::Symbol;
use seqlore_core::pairwise::Limits;

use super::segments::Segments;
use super::{Scale, last_where};

/// References whose lengths differ by an eighth at most.
pub(super) struct Shelf {
    pub(super) slots: Range<usize>,
    /// Their segments, unless too many references would share some by chance.
    pub(super) segments: Option<Segments>,
    /// The slots of those that hold a wildcard.
    pub(super) wild: Vec<usize>,
}

impl Shelf {
    /// The shelves of `references`, which are sorted by length.
    pub(super) fn all(references: &[&[Symbol]], limits: Limits, scale: &Scale) -> Vec<Self> {
        let (mut shelves, mut start) = (Vec::new(), 0);
        while let Some(shortest) = references.get(start) {
            let longest = shortest.len() + shortest.len() / 8;
            let end = references.partition_point(|row| row.len() <= longest);
            shelves.push(start..end);
            start = end;
        }
        let coincidence = coincidence(references);
        let shelve = |slots: Range<usize>| {
            let rows = &references[slots.clone()];
            let edits = limits.radius.map(|radius| most_edits(rows, radius as f32, scale));
            let k = choose_k(rows[0].len(), edits, limits.top.is_some(), coincidence);
            Self {
                segments: k.and_then(|k| Segments::new(rows, k, scale)),
                wild: slots.clone().filter(|&slot| scale.has_wildcard(references[slot])).collect(),
                slots,
            }
        };
        shelves.into_par_iter().map(shelve).collect()
    }
}

/// About the most edits that a query within `radius` of one of `rows` can have.
fn most_edits(rows: &[&[Symbol]], radius: f32, scale: &Scale) -> usize {
    let len = rows[rows.len() - 1].len();
    let longest_query = last_where(len..2 * len + 1, |query| scale.allows(query, len, radius));
    scale.most_edits(len, len, radius).max(scale.most_edits(longest_query, len, radius))
}

/// The chance that two symbols of the references are equal, from a sample.
fn coincidence(references: &[&[Symbol]]) -> f64 {
    const ROWS: usize = 32;
    let mut sample: Vec<Symbol> = Vec::new();
    for row in references.iter().step_by(references.len().div_ceil(ROWS)) {
        sample.extend(row.iter().step_by(1 + row.len() / 16));
    }
    sample.sort_unstable();
    let equal: usize = sample.chunk_by(|a, b| a == b).map(|run| run.len().pow(2)).sum();
    equal as f64 / sample.len().pow(2).max(1) as f64
}

/// The length of the segments in rows of `len` symbols, if any length would filter them.
///
/// Within so many `edits` there must be more segments than edits, and an unrelated query must share
/// far fewer than the difference. A search for the `nearest` learns its edits as it goes, so it
/// can do with any length that unrelated rows seldom share.
fn choose_k(len: usize, edits: Option<usize>, nearest: bool, coincidence: f64) -> Option<usize> {
    let by_chance = |k: usize, edits: usize| {
        let segments = len / k;
        (segments * (edits.min(segments / 2) + 1)) as f64 * coincidence.powi(k as i32)
    };
    let for_radius = edits.and_then(|edits| {
        let filters = |&k: &usize| 3.0 * by_chance(k, edits) <= (len / k - edits) as f64;
        (1..=len / (edits + 1)).rev().find(filters)
    });
    let for_nearest = || (1..=len / 2).find(|&k| nearest && by_chance(k, len) <= 0.1);
    for_radius.or_else(for_nearest)
}
