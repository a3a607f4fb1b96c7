//! Levenshtein distance, and the sliding-window match built on it.

use std::ops::Range;

use seqlore_core::{Error, Result, Scorer, Sequences, Similarity, Symbol, ToDistance};
use serde::{Deserialize, Serialize};

use crate::bits::{self, Edits};
use crate::lcs::{Lcs, lcs_length};

/// The fewest insertions, deletions and substitutions that turn one sequence into the other.
///
/// It takes O(|a| |b| / w) time for vectors of w bits (Myers, *A fast bit-vector algorithm for
/// approximate string matching based on dynamic programming*, 1999).
///
/// ```
/// assert_eq!(seqlore_kernels::levenshtein(&[0, 1, 2, 3], &[1, 2, 4]), 2);
/// ```
pub fn levenshtein(a: &[Symbol], b: &[Symbol]) -> usize {
    let (prefix, suffix) = bits::common_ends(a, b);
    let (a, b) = (&a[prefix..a.len() - suffix], &b[prefix..b.len() - suffix]);
    let (pattern, text) = if a.len() <= b.len() { (a, b) } else { (b, a) };
    bits::count::<Edits>(pattern, text) + text.len() - pattern.len()
}

/// [`levenshtein`] as a measure. Its score is a distance.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Levenshtein;

impl Similarity for Levenshtein {
    fn score(&self, reference: &[Symbol], sequence: &[Symbol]) -> f64 {
        levenshtein(reference, sequence) as f64
    }

    fn prepare<'a>(&'a self, references: &'a Sequences) -> Box<dyn Scorer + 'a> {
        bits::prepare::<Edits>(references, |count, pattern, text| count - pattern + text)
    }

    fn is_symmetric(&self) -> bool {
        true
    }

    fn to_distance(&self) -> ToDistance {
        ToDistance::Identity
    }
}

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
pub fn window_match(pattern: &[Symbol], sequence: &[Symbol], edits: usize) -> bool {
    let mut start = 0;
    while let Some(window) = sequence.get(start..start + pattern.len()) {
        let distance = levenshtein(pattern, window);
        if distance <= edits {
            return true;
        }
        // Moving the window by one changes the distance by at most two.
        start += (distance - edits).div_ceil(2);
    }
    false
}

/// SF 2 of reference-based classification: 1 if [`window_match`] finds the reference within
/// `tolerance × |reference|` edits, else 0. A sequence shorter than the reference scores 0.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct WindowMatch {
    tolerance: f64,
}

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
        let edits = references.iter().map(|reference| self.edits(reference.len())).collect();
        Box::new(Windows { references, edits, lcs: Lcs.prepare(references) })
    }
}

/// Rules most pairs out by their LCS, which a match needs to be long, and searches the rest.
struct Windows<'a> {
    references: &'a Sequences,
    edits: Vec<usize>,
    lcs: Box<dyn Scorer + 'a>,
}

impl Scorer for Windows<'_> {
    fn score_into(&self, sequences: &[&[Symbol]], references: Range<usize>, out: &mut [f32]) {
        self.lcs.score_into(sequences, references.clone(), out);
        for (sequence, scores) in sequences.iter().zip(out.chunks_mut(references.len().max(1))) {
            for (slot, score) in references.clone().zip(scores) {
                let (pattern, edits) = (&self.references[slot], self.edits[slot]);
                let possible = *score as usize + edits >= pattern.len();
                *score = f32::from(possible && window_match(pattern, sequence, edits));
            }
        }
    }
}
