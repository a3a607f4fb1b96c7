//! Whether a pattern occurs in a sequence, within a few edits.

use std::hash::Hash;
use std::ops::Range;

use seqlore_core::{AsTokens, Error, Result, Scorer, Sequences, Similarity, Symbol};
use serde::Serialize;

use crate::edit::{self, levenshtein};
use crate::lcs::{Lcs, lcs_length};
use crate::pair::on_symbols;

/// In place of a score, the mark of a pair that is still being searched.
const OPEN: f32 = -1.0;

/// Fewer open pairs than this are searched one by one.
const FEWEST: usize = 4;

/// Whether some window of `sequence`, as long as `pattern`, is within `edits` edits of it.
///
/// It takes O(|sequence| |pattern|² / 64) time at worst; most windows are skipped.
///
/// ```
/// use seqlore_kernels::window_match;
///
/// assert!(window_match(&[1, 2, 3], &[0, 1, 9, 3, 0], 1));
/// assert!(!window_match(&[1, 2, 3], &[0, 1, 9, 3, 0], 0));
/// ```
pub fn window_match<T: Eq + Hash>(
    pattern: &(impl AsTokens<T> + ?Sized),
    sequence: &(impl AsTokens<T> + ?Sized),
    edits: usize,
) -> bool {
    on_symbols(pattern, sequence, |pattern, sequence| has_window(pattern, sequence, edits))
}

fn has_window(pattern: &[Symbol], sequence: &[Symbol], edits: usize) -> bool {
    let mut start = 0;
    while let Some(window) = sequence.get(start..start + pattern.len()) {
        let distance = levenshtein(pattern, window);
        if distance <= edits {
            return true;
        }
        start += stride(distance, edits);
    }
    false
}

/// How far a window must move before it can match: each step changes the distance by at most two.
fn stride(distance: usize, edits: usize) -> usize {
    (distance - edits).div_ceil(2)
}

/// SF 2 of reference-based classification: 1 if [`window_match`] finds the reference within
/// `tolerance × |reference|` edits, else 0. A sequence shorter than the reference scores 0.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct WindowMatch {
    tolerance: f64,
}

deserialize_checked!(WindowMatch { tolerance: f64 }, new);

impl WindowMatch {
    /// The tolerance of [`Default`].
    pub const DEFAULT_TOLERANCE: f64 = 0.25;

    /// Fails unless `tolerance`, the paper's γ, is from 0 to 1.
    pub fn new(tolerance: f64) -> Result<Self> {
        if (0.0..=1.0).contains(&tolerance) {
            return Ok(Self { tolerance });
        }
        Err(Error::parameter("tolerance", format!("must be from 0 to 1, not {tolerance}")))
    }

    fn edits(&self, len: usize) -> usize {
        // 0.29 × 100 is just under 29 in floats.
        (self.tolerance * len as f64 + 1e-9) as usize
    }
}

impl Default for WindowMatch {
    fn default() -> Self {
        Self { tolerance: Self::DEFAULT_TOLERANCE }
    }
}

impl Similarity for WindowMatch {
    fn score(&self, reference: &[Symbol], sequence: &[Symbol]) -> f64 {
        let edits = self.edits(reference.len());
        let possible = lcs_length(reference, sequence) + edits >= reference.len();
        f64::from(possible && window_match(reference, sequence, edits))
    }

    fn prepare<'a>(&'a self, references: &'a Sequences) -> Box<dyn Scorer + 'a> {
        let (lengths, mut first) = (Vec::from_iter(references.iter().map(<[Symbol]>::len)), 0);
        let groups = lengths.chunk_by(|a, b| a == b).map(|equal| {
            let (slots, length) = (first..first + equal.len(), equal[0]);
            first = slots.end;
            let lanes = if slots.len() < FEWEST { 0 } else { (1024 / length.max(1)).min(32) };
            let rows = || slots.clone().map(|slot| &references[slot]).collect();
            let distances = (lanes > 1).then(|| edit::scorer(&rows()));
            Group { references, slots, length, edits: self.edits(length), lanes, distances }
        });
        Box::new(Prepared { groups: groups.collect(), lcs: Lcs.prepare(references) })
    }
}

/// Rules most pairs out by their LCS, which a match needs to be long, and searches the rest.
struct Prepared<'a> {
    lcs: Box<dyn Scorer + 'a>,
    groups: Vec<Group<'a>>,
}

/// Neighbouring references of one length, which are compared with the same windows.
struct Group<'a> {
    references: &'a Sequences,
    slots: Range<usize>,
    length: usize,
    edits: usize,
    /// About how many pairs `distances` compares in the time of one alone.
    lanes: usize,
    distances: Option<Box<dyn Scorer>>,
}

/// One sequence, against some of a group.
struct Search<'a> {
    /// The sequence from the first window that may still match.
    rest: &'a [Symbol],
    scores: &'a mut [f32],
}

impl Group<'_> {
    /// Closes the search pair by pair, unless so many are open that SIMD lanes would be quicker.
    fn stays_open(&self, search: &mut Search, first: usize) -> bool {
        let Self { length, edits, lanes, .. } = *self;
        let open = search.scores.iter().filter(|&&score| score == OPEN).count();
        if open == 0 || search.rest.len() < length {
            search.scores.iter_mut().for_each(|score| *score = score.max(0.0));
            return false;
        }
        if open >= FEWEST && open * lanes > search.scores.len() {
            return true;
        }
        for (slot, score) in (first..).zip(&mut *search.scores).filter(|pair| *pair.1 == OPEN) {
            *score = f32::from(window_match(&self.references[slot], search.rest, edits));
        }
        false
    }

    /// Compares one window of each sequence with all of `slots`, until every search is closed.
    fn slide(&self, mut searches: Vec<Search>, slots: Range<usize>) {
        let Self { length, edits, distances: Some(ref scorer), .. } = *self else { return };
        let (within, mut distances) = (slots.start - self.slots.start, Vec::new());
        while !searches.is_empty() {
            let windows: Vec<_> = searches.iter().map(|search| &search.rest[..length]).collect();
            distances.resize(windows.len() * slots.len(), 0.0);
            scorer.score_into(&windows, within..within + slots.len(), &mut distances);
            for (search, distances) in searches.iter_mut().zip(distances.chunks(slots.len())) {
                // The bits of positive floats are in their order, and an integer minimum vectorises.
                let mut nearest = f32::MAX.to_bits() as i32;
                for (score, &distance) in search.scores.iter_mut().zip(distances) {
                    *score =
                        if (*score == OPEN) & (distance <= edits as f32) { 1.0 } else { *score };
                    let distance = if *score == OPEN { distance } else { f32::MAX };
                    nearest = nearest.min(distance.to_bits() as i32);
                }
                let step = stride(f32::from_bits(nearest as u32) as usize, edits);
                search.rest = &search.rest[step.min(search.rest.len())..];
            }
            searches.retain_mut(|search| self.stays_open(search, slots.start));
        }
    }
}

impl Scorer for Prepared<'_> {
    fn score_into(&self, sequences: &[&[Symbol]], wanted: Range<usize>, out: &mut [f32]) {
        self.lcs.score_into(sequences, wanted.clone(), out);
        let before = self.groups.partition_point(|group| group.slots.end <= wanted.start);
        for group in &self.groups[before..] {
            let slots = group.slots.start.max(wanted.start)..group.slots.end.min(wanted.end);
            if slots.is_empty() {
                break;
            }
            let least = (group.length - group.edits) as f32;
            let rows = sequences.iter().zip(out.chunks_mut(wanted.len()));
            let searches = rows.filter_map(|(&rest, scores)| {
                let scores = &mut scores[slots.start - wanted.start..][..slots.len()];
                scores.iter_mut().for_each(|lcs| *lcs = if *lcs >= least { OPEN } else { 0.0 });
                let mut search = Search { rest, scores };
                group.stays_open(&mut search, slots.start).then_some(search)
            });
            group.slide(searches.collect(), slots.clone());
        }
    }
}
