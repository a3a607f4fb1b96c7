//! Numbers for the rows that are in no cluster.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use seqlore_core::{Alphabet, Sequences};

use crate::NOISE;

/// Gives each distinct row of noise a label of its own, after those of the clusters. A table in
/// which all noise shared one label would pass it off as one more group.
///
/// ```
/// use seqlore_clustering::{NOISE, NoiseNumbers, Sequences};
///
/// let (alphabet, rows) = Sequences::from_chars(["x", "aa", "y", "x"]);
/// let labels = NoiseNumbers::after(1).apply(&[NOISE, 0, NOISE, NOISE], &rows, &alphabet);
/// assert_eq!(labels, [1, 0, 2, 1]);
/// ```
#[derive(Clone, Debug)]
pub struct NoiseNumbers {
    clusters: usize,
    /// By the hash of a row's tokens, so that memory stays small on a stream.
    given: HashMap<u64, usize>,
}

impl NoiseNumbers {
    /// For a clustering with this many `clusters`.
    pub fn after(clusters: usize) -> Self {
        Self { clusters, given: HashMap::new() }
    }

    /// The `labels` of `rows`, with the noise numbered in the order in which it is met. Later
    /// batches, each in its own alphabet, go on from there.
    pub fn apply(&mut self, labels: &[usize], rows: &Sequences, alphabet: &Alphabet) -> Vec<usize> {
        let mut labels = labels.to_vec();
        for (label, row) in labels.iter_mut().zip(rows).filter(|(label, _)| **label == NOISE) {
            let mut hasher = DefaultHasher::new();
            row.iter().for_each(|&symbol| alphabet.token(symbol).hash(&mut hasher));
            let next = self.clusters + self.given.len();
            *label = *self.given.entry(hasher.finish()).or_insert(next);
        }
        labels
    }
}
