//! References of about one length, and the choice of their k-mers.

use std::f32::consts::TAU;
use std::ops::Range;

use rayon::prelude::*;
use seqlore_core::Symbol;
use seqlore_core::pairwise::Limits;

use super::Scale;
use super::costs::{Costs, POSTING};
use super::segments::Segments;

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
            let longest = rows[rows.len() - 1].len();
            let edits = limits.radius.map(|radius| scale.most_edits_around(longest, radius as f32));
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

/// The chance that two symbols of the references are equal, from a sample.
fn coincidence(references: &[&[Symbol]]) -> f32 {
    const ROWS: usize = 32;
    let mut sample: Vec<Symbol> = Vec::new();
    for row in references.iter().step_by(references.len().div_ceil(ROWS)) {
        sample.extend(row.iter().step_by(1 + row.len() / 16));
    }
    sample.sort_unstable();
    let equal: usize = sample.chunk_by(|a, b| a == b).map(|run| run.len().pow(2)).sum();
    equal as f32 / sample.len().pow(2).max(1) as f32
}

/// The length of the segments in rows of `len` symbols, if any length would filter them.
///
/// Within so many `edits`, it is the length at which an unrelated query would take least time. A
/// search for the `nearest` learns its edits as it goes, so it can do with any length that
/// unrelated rows seldom share.
fn choose_k(len: usize, edits: Option<usize>, nearest: bool, coincidence: f32) -> Option<usize> {
    let by_chance = |k: usize, edits: usize| {
        let segments = len / k;
        (segments * (edits.min(segments / 2) + 1)) as f32 * coincidence.powi(k as i32)
    };
    let for_radius = edits.and_then(|edits| {
        let (costs, longest) = (Costs::new(len, len, edits), len / (edits + 1));
        let (mut best, mut least) = (None, costs.scanning.min(costs.aligning));
        for k in (1..=longest).rev().take(3) {
            let shared = by_chance(k, edits);
            let time = shared * POSTING + at_least(len / k - edits, shared) * costs.aligning;
            // Shorter segments take more look-ups, so they must gain something worth having.
            if time + 0.1 < least {
                (best, least) = (Some(k), time);
            }
        }
        best
    });
    let for_nearest = || (1..=len / 2).find(|&k| nearest && by_chance(k, len) <= 0.1);
    for_radius.or_else(for_nearest)
}

/// About the chance of at least `count` rare events, where so many are `expected`: Poisson's term
/// by Stirling's formula, and the later ones as a geometric series.
fn at_least(count: usize, expected: f32) -> f32 {
    let count = count as f32;
    if expected >= count {
        return 1.0;
    }
    let exactly = (count - expected + count * (expected / count).ln()).exp() / (TAU * count).sqrt();
    exactly / (1.0 - expected / (count + 1.0))
}
