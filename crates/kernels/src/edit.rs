//! Levenshtein distance.

use seqlore_core::{Scorer, Sequences, Similarity, Symbol, ToDistance};
use serde::{Deserialize, Serialize};

use crate::bits::{self, Edits};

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
        scorer(references)
    }

    fn is_symmetric(&self) -> bool {
        true
    }

    fn to_distance(&self) -> ToDistance {
        ToDistance::Identity
    }
}

/// The batch form of [`levenshtein`], which keeps what it needs of the references.
pub(crate) fn scorer(references: &Sequences) -> Box<dyn Scorer> {
    bits::prepare::<Edits>(references, |count, pattern, text| count - pattern + text)
}
