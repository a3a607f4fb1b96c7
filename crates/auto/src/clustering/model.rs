//! What is kept of an [`Auto`](super::Auto) clustering, to place new rows.

use rayon::prelude::*;
use seqlore_cluster::spectral::Profiles;
use seqlore_core::{Context, Result, Sequences, Symbol, labels};
use seqlore_segment::grams::{RowBuffer, Vocabulary};
use serde::{Deserialize, Serialize};

use seqlore_clustering::Assign;

/// Rows between two reports of progress.
const BATCH: usize = 256;

/// Assigns rows to the clusters of an [`AutoFit`](super::AutoFit).
///
/// A row goes to the cluster whose profile of grams it resembles most, and to cluster 0 if it has
/// no known gram. Every fitted row gets its own cluster back.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct AutoModel {
    vocabularies: Vec<Vocabulary>,
    profiles: Profiles,
    /// The fitted rows that the profiles would misplace, sorted, with their clusters.
    exceptions: Vec<(Vec<Symbol>, usize)>,
}

impl AutoModel {
    /// The model that gives `rows` their `clusters`.
    pub(super) fn new(
        vocabularies: Vec<Vocabulary>,
        profiles: Profiles,
        rows: &Sequences,
        clusters: &[usize],
        context: &Context,
    ) -> Result<Self> {
        let mut model = Self { vocabularies, profiles, exceptions: Vec::new() };
        let assigned = model.assign(rows, context)?;
        let misplaced = (0..rows.len()).filter(|&row| assigned[row] != clusters[row]);
        model.exceptions = misplaced.map(|row| (rows[row].to_vec(), clusters[row])).collect();
        model.exceptions.sort_unstable();
        Ok(model)
    }

    /// The number of clusters.
    pub fn k(&self) -> usize {
        self.profiles.k()
    }

    fn cluster_of(&self, row: &[Symbol], buffer: &mut RowBuffer, scores: &mut [f32]) -> usize {
        if let Ok(found) = self.exceptions.binary_search_by(|(other, _)| other[..].cmp(row)) {
            return self.exceptions[found].1;
        }
        scores.fill(0.0);
        for (block, vocabulary) in self.vocabularies.iter().enumerate() {
            let (features, values) = vocabulary.encode_row(row, buffer);
            self.profiles.add_scores(block, features, values, scores);
        }
        labels::argmax(scores.iter())
    }
}

impl Assign for AutoModel {
    /// The cluster of each row, in time linear in the tokens and with no memory but the result.
    fn assign(&self, rows: &Sequences, context: &Context) -> Result<Vec<usize>> {
        let stage = context.stage("assigning", rows.len());
        let mut clusters = vec![0; rows.len()];
        let batch = rows.len().div_ceil(BATCH).clamp(1, BATCH);
        clusters.par_chunks_mut(batch).with_max_len(1).enumerate().try_for_each_init(
            || (RowBuffer::default(), vec![0.0; self.k()]),
            |(buffer, scores), (index, clusters)| {
                for (cluster, row) in clusters.iter_mut().zip(index * batch..) {
                    *cluster = self.cluster_of(&rows[row], buffer, scores);
                }
                stage.advance(clusters.len())
            },
        )?;
        Ok(clusters)
    }
}
