//! Levenshtein distance.

use std::hash::Hash;

use seqlore_core::pairwise::Limits;
use seqlore_core::{AsTokens, Finder, Scorer, Sequences, Similarity, Symbol, ToDistance};
use serde::{Deserialize, Serialize};

use crate::bits::{self, Edits, Recurrence};
use crate::pair::on_symbols;
use crate::search::{self, Scale};

/// The fewest insertions, deletions and substitutions that turn one sequence into the other.
///
/// It takes O(|a| |b| / w) time for vectors of w bits (Myers, *A fast bit-vector algorithm for
/// approximate string matching based on dynamic programming*, 1999).
///
/// ```
/// use seqlore_kernels::levenshtein;
///
/// assert_eq!(levenshtein("kitten", "sitting"), 3);
/// assert_eq!(levenshtein(&["cat", "dog"], &["red", "dog"]), 1);
/// ```
pub fn levenshtein<T: Eq + Hash>(
    a: &(impl AsTokens<T> + ?Sized),
    b: &(impl AsTokens<T> + ?Sized),
) -> usize {
    if let (Some(a), Some(b)) = (a.as_text(), b.as_text()) {
        return edits_of_text(a, b);
    }
    on_symbols(a, b, edits_of_symbols)
}

fn edits_of_symbols(a: &[Symbol], b: &[Symbol]) -> usize {
    let (prefix, suffix) = bits::common_ends(a, b);
    edits(&a[prefix..a.len() - suffix], &b[prefix..b.len() - suffix], bits::count::<Edits>)
}

/// Short ASCII is read as it lies. For a word or two, a copy would take as long as the edits.
fn edits_of_text(a: &str, b: &str) -> usize {
    let [a, b] = without_common_ends(a, b);
    if a.is_empty() || b.is_empty() {
        a.chars().count() + b.chars().count()
    } else if a.len().min(b.len()) <= 64 && a.is_ascii() && b.is_ascii() {
        edits(a.as_bytes(), b.as_bytes(), |pattern, text| {
            bits::count_by_table::<Edits, 1>(pattern, text)
        })
    } else {
        on_symbols(a, b, |a, b| edits(a, b, bits::count::<Edits>))
    }
}

/// The distance, from what [`Edits`] counts with the shorter sequence as the pattern.
fn edits<T>(a: &[T], b: &[T], count: impl Fn(&[T], &[T]) -> usize) -> usize {
    let (pattern, text) = if a.len() <= b.len() { (a, b) } else { (b, a) };
    Edits::edits(count(pattern, text), pattern.len(), text.len())
}

/// What is left of two strings between their common prefix and suffix, which need no decoding.
fn without_common_ends<'t>(a: &'t str, b: &'t str) -> [&'t str; 2] {
    let (prefix, suffix) = bits::common_ends(a.as_bytes(), b.as_bytes());
    // Characters that differ can still share their first or last bytes.
    let start = a.floor_char_boundary(prefix);
    let suffix = a.len() - a.ceil_char_boundary(a.len() - suffix);
    [&a[start..a.len() - suffix], &b[start..b.len() - suffix]]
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

    fn finder<'a>(&'a self, rows: &[&'a [Symbol]], limits: Limits) -> Option<Box<dyn Finder + 'a>> {
        search::finder::<Edits>(rows, limits, Scale::new::<Edits>(|edits, _, _| edits))
    }
}

/// The batch form of [`levenshtein`], which keeps what it needs of the references.
pub(crate) fn scorer(references: &Sequences) -> Box<dyn Scorer> {
    bits::prepare::<Edits>(references, Edits::edits)
}
