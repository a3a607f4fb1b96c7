//! Percent identity, as a distance.

use seqlore_core::pairwise::Limits;
use seqlore_core::{Finder, Scorer, Sequences, Similarity, Symbol, ToDistance};

use crate::bits::{self, Edits, Pattern, Recurrence};
use crate::levenshtein;
use crate::search::{self, Scale};

/// The smallest symbol that is no base.
const UNKNOWN: Symbol = 4;

/// [`levenshtein`] over the length of the longer sequence, which is 1 − their identity. Two empty
/// sequences are at distance 0.
///
/// ```
/// use seqlore_kernels::{NormalisedLevenshtein, Similarity};
///
/// assert_eq!(NormalisedLevenshtein.score(&[0, 1, 2, 3], &[0, 1, 3]), 0.25);
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct NormalisedLevenshtein;

#[inline(always)]
fn share(edits: f32, a: f32, b: f32) -> f32 {
    edits / a.max(b).max(1.0)
}

impl Similarity for NormalisedLevenshtein {
    fn score(&self, reference: &[Symbol], sequence: &[Symbol]) -> f64 {
        levenshtein(reference, sequence) as f64 / reference.len().max(sequence.len()).max(1) as f64
    }

    fn prepare<'a>(&'a self, references: &'a Sequences) -> Box<dyn Scorer + 'a> {
        bits::prepare::<Edits>(references, |count, a, b| share(Edits::edits(count, a, b), a, b))
    }

    fn is_symmetric(&self) -> bool {
        true
    }

    fn to_distance(&self) -> ToDistance {
        ToDistance::Identity
    }

    fn finder<'a>(&'a self, rows: &[&'a [Symbol]], limits: Limits) -> Option<Box<dyn Finder + 'a>> {
        search::finder::<Edits>(rows, limits, Scale::new::<Edits>(share))
    }
}

/// [`NormalisedLevenshtein`] for rows of bases, in which an unknown base is no evidence either way.
///
/// The symbols 0 to 3 are the bases, and any larger one is unknown. An unknown base matches any
/// other at no cost, and the places at which either row has one are taken off the length that the
/// edits are divided by. To count those places, the rows are laid side by side from their starts
/// or from their ends, whichever gives fewer. If no place is left, only equal rows are close.
///
/// ```
/// use seqlore_kernels::{NucleotideDistance, Similarity};
///
/// assert_eq!(NucleotideDistance.score(&[0, 1, 4, 3, 3], &[0, 1, 2, 3, 0]), 0.25);
/// assert_eq!(NucleotideDistance.score(&[0, 1, 4, 4], &[4, 4, 2, 3]), 1.0);
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct NucleotideDistance;

fn share_of_known(edits: usize, a: &[Symbol], b: &[Symbol]) -> f32 {
    let (short, long) = if a.len() <= b.len() { (a, b) } else { (b, a) };
    let known_beside = |beside: &[Symbol], overhang: &[Symbol]| {
        let both = short.iter().zip(beside).filter(|(a, b)| a.max(b) < &&UNKNOWN).count();
        both + overhang.iter().filter(|&&base| base < UNKNOWN).count()
    };
    let (head, tail) = (long.split_at(short.len()), long.split_at(long.len() - short.len()));
    match known_beside(head.0, head.1).max(known_beside(tail.1, tail.0)) {
        0 => f32::from(a != b),
        known => (edits as f32 / known as f32).min(1.0),
    }
}

impl Similarity for NucleotideDistance {
    fn score(&self, reference: &[Symbol], sequence: &[Symbol]) -> f64 {
        let (mut edits, most) = (0, reference.len().max(sequence.len()));
        let pattern = Pattern::new(reference, Some(UNKNOWN));
        pattern.edits::<Edits>(&[sequence], most, &mut |_, found| edits = found);
        share_of_known(edits, reference, sequence).into()
    }

    fn is_symmetric(&self) -> bool {
        true
    }

    fn to_distance(&self) -> ToDistance {
        ToDistance::Identity
    }

    fn finder<'a>(&'a self, rows: &[&'a [Symbol]], limits: Limits) -> Option<Box<dyn Finder + 'a>> {
        let scale = Scale {
            from_rows: Some(share_of_known),
            first_wildcard: Some(UNKNOWN),
            ..Scale::new::<Edits>(share)
        };
        search::finder::<Edits>(rows, limits, scale)
    }
}
