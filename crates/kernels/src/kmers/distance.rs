//! Cosine, Manhattan and Euclidean distance between k-mer counts.

use std::hash::Hash;
use std::ops::Range;

use seqlore_core::{AsTokens, Result, Scorer, Sequences, Similarity, Symbol, ToDistance};
use seqlore_segment::vectors::{VectorDistance, VectorIndex};
use serde::Serialize;

use super::check_k;
use super::features::{Dictionary, Stencil};
use crate::pair::on_symbols;

/// The [`KmerDistance`] of one pair, to the precision of an `f32`.
///
/// ```
/// use seqlore_kernels::{VectorDistance, kmer_distance};
///
/// assert_eq!(kmer_distance(&[0, 1, 0, 1], &[0, 1, 2], 2, VectorDistance::Manhattan)?, 3.0);
/// # Ok::<(), seqlore_kernels::Error>(())
/// ```
pub fn kmer_distance<T: Eq + Hash>(
    a: &(impl AsTokens<T> + ?Sized),
    b: &(impl AsTokens<T> + ?Sized),
    k: usize,
    how: VectorDistance,
) -> Result<f64> {
    let measure = KmerDistance::new(k, how)?;
    Ok(on_symbols(a, b, |a, b| measure.score(a, b)))
}

/// A distance between the counts of runs of `k` symbols. Its score is that distance.
///
/// A pair takes O(k (|a| + |b|)) time at most. Sequences shorter than `k` have no runs, so they
/// are at 0 from each other.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct KmerDistance {
    k: usize,
    distance: VectorDistance,
}

deserialize_checked!(KmerDistance { k: usize, distance: VectorDistance }, new);

impl KmerDistance {
    /// Fails unless `k` is from 1 to 1,000.
    pub fn new(k: usize, distance: VectorDistance) -> Result<Self> {
        Ok(Self { k: check_k("kmer", k)?, distance })
    }
}

impl Similarity for KmerDistance {
    fn score(&self, reference: &[Symbol], sequence: &[Symbol]) -> f64 {
        let (references, mut out) = (Sequences::from_iter([reference]), [0.0]);
        self.prepare(&references).score_into(&[sequence], 0..1, &mut out);
        out[0].into()
    }

    fn prepare<'a>(&'a self, references: &'a Sequences) -> Box<dyn Scorer + 'a> {
        let (dictionary, counts) = Dictionary::new(vec![Stencil::solid(self.k)], references);
        Box::new(Prepared { dictionary, index: VectorIndex::new(&counts, self.distance) })
    }

    fn is_symmetric(&self) -> bool {
        true
    }

    fn to_distance(&self) -> ToDistance {
        ToDistance::Identity
    }
}

struct Prepared<'a> {
    dictionary: Dictionary<'a>,
    index: VectorIndex,
}

impl Scorer for Prepared<'_> {
    fn score_into(&self, sequences: &[&[Symbol]], references: Range<usize>, out: &mut [f32]) {
        let counts = self.dictionary.count(&sequences.iter().collect());
        self.index.compare_into(&counts.outer_iterator().collect::<Vec<_>>(), references, out);
    }
}
