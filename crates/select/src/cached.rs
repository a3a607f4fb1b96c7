//! A similarity that remembers its scores on a set of rows.

use std::ops::Range;

use seqlore_core::{
    Context, Dense, Distinct, Result, Scorer, Sequences, Similarity, Symbol, ToDistance, pairwise,
};

/// A similarity with its scores on all pairs of some rows computed once.
///
/// Batches of those rows are then copied from the table, so folds, repeats and selectors share the
/// work. Other sequences go to the similarity itself, and no score changes. The table takes four
/// bytes for each ordered pair of distinct rows. In an `Arc` it is a `Measure`.
///
/// ```
/// use seqlore_select::{Context, Sequences, pairwise};
/// use seqlore_kernels::LcsJaccard;
/// use seqlore_select::Cached;
///
/// let ((_, rows), context) = (Sequences::from_chars(["ab", "b", "ba"]), Context::default());
/// let cached = Cached::new(LcsJaccard, &rows, &context)?;
/// let scores = pairwise::scores(&cached, &rows.select(&[1]), &rows, &context)?;
/// assert_eq!(scores.column(0).to_vec(), [0.5, 1.0, 0.5]);
/// # Ok::<(), seqlore_select::Error>(())
/// ```
#[derive(Debug)]
pub struct Cached<S> {
    similarity: S,
    /// Distinct and sorted.
    rows: Sequences,
    table: Dense,
}

impl<S: Similarity> Cached<S> {
    /// Scores all pairs of `rows`.
    pub fn new(similarity: S, rows: &Sequences, context: &Context) -> Result<Self> {
        let rows = Distinct::new(rows, None)?.rows;
        let table = pairwise::square_scores(&similarity, &rows, context)?;
        Ok(Self { similarity, rows, table })
    }
}

impl<S: Similarity> Similarity for Cached<S> {
    fn score(&self, reference: &[Symbol], sequence: &[Symbol]) -> f64 {
        self.similarity.score(reference, sequence)
    }

    fn prepare<'a>(&'a self, references: &'a Sequences) -> Box<dyn Scorer + 'a> {
        let known: Vec<&[Symbol]> = self.rows.iter().collect();
        match references.iter().map(|reference| known.binary_search(&reference).ok()).collect() {
            Some(columns) => Box::new(Lookup { cached: self, known, references, columns }),
            None => self.similarity.prepare(references),
        }
    }

    fn is_symmetric(&self) -> bool {
        self.similarity.is_symmetric()
    }

    fn to_distance(&self) -> ToDistance {
        self.similarity.to_distance()
    }

    fn bytes_per_symbol(&self) -> usize {
        self.similarity.bytes_per_symbol()
    }
}

struct Lookup<'a, S> {
    cached: &'a Cached<S>,
    known: Vec<&'a [Symbol]>,
    references: &'a Sequences,
    /// Each reference's column in the table.
    columns: Vec<usize>,
}

impl<S: Similarity> Scorer for Lookup<'_, S> {
    fn score_into(&self, sequences: &[&[Symbol]], references: Range<usize>, out: &mut [f32]) {
        let places = sequences.iter().map(|sequence| self.known.binary_search(sequence).ok());
        let Some(places) = places.collect::<Option<Vec<usize>>>() else {
            let scorer = self.cached.similarity.prepare(self.references);
            return scorer.score_into(sequences, references, out);
        };
        let columns = &self.columns[references];
        for (place, out) in places.into_iter().zip(out.chunks_mut(columns.len().max(1))) {
            let scores = self.cached.table.row(place);
            out.iter_mut().zip(columns).for_each(|(out, &column)| *out = scores[column]);
        }
    }
}
