use std::ops::Range;
use std::sync::Arc;

use crate::pairwise::{Limits, Shortlist};
use crate::{Result, Sequences, Symbol};

/// Compares two sequences.
///
/// Write [`score`](Self::score), and [`pairwise`](crate::pairwise) adds tiling, threads, progress
/// and cancellation. The [crate's front page](crate) has an example.
pub trait Similarity: Send + Sync {
    /// The score of `sequence` against `reference`. It must be finite.
    fn score(&self, reference: &[Symbol], sequence: &[Symbol]) -> f64;

    /// Does the work that depends on the references alone, such as packing them into SIMD lanes.
    /// The default loops over [`score`](Self::score). A wrapper must forward this method and
    /// those below.
    fn prepare<'a>(&'a self, references: &'a Sequences) -> Box<dyn Scorer + 'a> {
        Box::new(PairByPair { similarity: self, references })
    }

    /// Whether swapping the arguments never changes the score, which halves the work on all pairs.
    fn is_symmetric(&self) -> bool {
        false
    }

    /// How a score becomes a distance. The default, `1 − score`, suits scores from 0 to 1: with a
    /// larger one, asking for distances is an error.
    fn to_distance(&self) -> ToDistance {
        ToDistance::OneMinus
    }

    /// The bytes that [`prepare`](Self::prepare) may take for each symbol of the references, if
    /// that is enough to matter. The driver then prepares fewer at a time, within the memory limit.
    fn bytes_per_symbol(&self) -> usize {
        0
    }

    /// A way to search `references` within `limits` that does not score every pair, if there is
    /// one. The references are distinct, and sorted from short to long.
    fn finder<'a>(
        &'a self,
        _references: &[&'a [Symbol]],
        _limits: Limits,
    ) -> Option<Box<dyn Finder + 'a>> {
        None
    }
}

/// A [`Similarity`] with its references prepared for searching. Each sequence has a [`Shortlist`],
/// and the distances that it is offered must be those of the full matrix.
pub trait Finder: Send + Sync {
    /// Offers every wanted reference that is within a list's radius. It may offer others.
    fn find(&self, sequences: &[&[Symbol]], lists: &mut [Shortlist]);

    /// Offers a few references that are likely to be near. A search for the nearest calls it first,
    /// so that [`find`](Self::find) starts from a small radius.
    fn guess(&self, _sequences: &[&[Symbol]], _lists: &mut [Shortlist]) {}
}

/// A [`Similarity`] with its references prepared.
pub trait Scorer: Send + Sync {
    /// Scores each of `sequences` against a range of the references. `out` has a row for each
    /// sequence, of `references.len()` scores.
    fn score_into(&self, sequences: &[&[Symbol]], references: Range<usize>, out: &mut [f32]);
}

/// How the score `s(a, b)` of a [`Similarity`] becomes a distance.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ToDistance {
    /// The score is a distance already, as with edit distances.
    Identity,
    /// `1 − s(a, b)`, for scores from 0 to 1.
    OneMinus,
    /// `s(a, a) + s(b, b) − 2 s(a, b)`, for counts of what is shared, such as the LCS length.
    Unshared,
    /// The square root of [`Unshared`](Self::Unshared): the Euclidean distance of a raw kernel.
    Kernel,
}

impl ToDistance {
    /// Whether [`apply`](Self::apply) reads each sequence's score against itself.
    pub fn needs_own_scores(self) -> bool {
        matches!(self, Self::Unshared | Self::Kernel)
    }

    /// The distance for `score`, where `own` is `s(a, a) + s(b, b)`. It is never negative.
    #[inline]
    pub fn apply(self, score: f32, own: f32) -> f32 {
        match self {
            Self::Identity => score.max(0.0),
            Self::OneMinus => (1.0 - score).max(0.0),
            Self::Unshared => (own - 2.0 * score).max(0.0),
            Self::Kernel => (own - 2.0 * score).max(0.0).sqrt(),
        }
    }
}

/// The parameters of a [`Similarity`] that may first learn from the training rows, as
/// transition-rate costs do. Every cloneable similarity is a measure that learns nothing.
pub trait Measure: Send + Sync {
    /// The similarity that results.
    type Fitted: Similarity;

    /// Learns from `rows`.
    fn fit(&self, rows: &Sequences, weights: Option<&[f64]>) -> Result<Self::Fitted>;

    /// Whether the result depends on the rows. If not, scores are shared between folds.
    fn learns(&self) -> bool {
        true
    }
}

impl<S: Similarity + Clone> Measure for S {
    type Fitted = S;

    fn fit(&self, _: &Sequences, _: Option<&[f64]>) -> Result<S> {
        Ok(self.clone())
    }

    fn learns(&self) -> bool {
        false
    }
}

struct PairByPair<'a, S: ?Sized> {
    similarity: &'a S,
    references: &'a Sequences,
}

impl<S: Similarity + ?Sized> Scorer for PairByPair<'_, S> {
    fn score_into(&self, sequences: &[&[Symbol]], references: Range<usize>, out: &mut [f32]) {
        for (sequence, scores) in sequences.iter().zip(out.chunks_mut(references.len().max(1))) {
            for (reference, score) in references.clone().zip(scores) {
                *score = self.similarity.score(&self.references[reference], sequence) as f32;
            }
        }
    }
}

/// Writes every method of [`Similarity`] for a wrapper, so that it cannot forget one and silently
/// lose SIMD. The closure-like argument gives the wrapped similarity.
///
/// ```
/// use seqlore_core::{Similarity, forward_similarity};
///
/// struct Named(String, Box<dyn Similarity>);
///
/// impl Similarity for Named {
///     forward_similarity!(|named| named.1);
/// }
/// ```
#[macro_export]
macro_rules! forward_similarity {
    (|$wrapper:ident| $inner:expr) => {
        fn score(&self, reference: &[$crate::Symbol], sequence: &[$crate::Symbol]) -> f64 {
            let $wrapper = self;
            $inner.score(reference, sequence)
        }
        fn prepare<'a>(
            &'a self,
            references: &'a $crate::Sequences,
        ) -> Box<dyn $crate::Scorer + 'a> {
            let $wrapper = self;
            $inner.prepare(references)
        }
        fn is_symmetric(&self) -> bool {
            let $wrapper = self;
            $inner.is_symmetric()
        }
        fn to_distance(&self) -> $crate::ToDistance {
            let $wrapper = self;
            $inner.to_distance()
        }
        fn bytes_per_symbol(&self) -> usize {
            let $wrapper = self;
            $inner.bytes_per_symbol()
        }
        fn finder<'a>(
            &'a self,
            references: &[&'a [$crate::Symbol]],
            limits: $crate::pairwise::Limits,
        ) -> Option<Box<dyn $crate::Finder + 'a>> {
            let $wrapper = self;
            $inner.finder(references, limits)
        }
    };
}

impl<S: Similarity + ?Sized> Similarity for &S {
    forward_similarity!(|pointer| **pointer);
}

impl<S: Similarity + ?Sized> Similarity for Box<S> {
    forward_similarity!(|pointer| **pointer);
}

impl<S: Similarity + ?Sized> Similarity for Arc<S> {
    forward_similarity!(|pointer| **pointer);
}
