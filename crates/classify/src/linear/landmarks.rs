//! Similarities to a fixed number of training rows, as a view whose cost is linear in the rows.

use seqlore_core::weights::draw_order;
use seqlore_core::{
    Alphabet, Context, Distinct, Encode, Encoder, Error, Result, Sequences, Similarity, Sparse,
    Symbol, pairwise,
};
use serde::{Deserialize, Serialize};

use super::view::{View, WriteRows};
use crate::saved::{are_finite, ensure};

/// An [`Encoder`] with a column for each of some training rows, drawn by weight.
///
/// A value is the similarity to that row, centred and scaled so that every column varies equally
/// and rows have about unit length. The time is that of `rows × count` comparisons.
///
/// ```
/// use seqlore_classify::linear::SimilarityView;
/// use seqlore_classify::{Context, Encode, Encoder, Sequences, Similarity, Symbol};
///
/// #[derive(Clone)]
/// struct SameStart;
/// impl Similarity for SameStart {
///     fn score(&self, a: &[Symbol], b: &[Symbol]) -> f64 {
///         f64::from(a.first() == b.first())
///     }
/// }
///
/// let (_, rows) = Sequences::from_chars(["ab", "ac", "ba"]);
/// let context = Context::default();
/// let model = SimilarityView::new(SameStart, 2).fit(&rows, None, None, &context)?;
/// assert_eq!(model.encode(&rows, &context)?.shape(), (3, 2));
/// # Ok::<(), seqlore_classify::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SimilarityView<S> {
    /// How rows are compared.
    pub similarity: S,
    /// The most landmarks.
    pub count: usize,
    /// Only this many symbols of each row are compared; 512 by default.
    pub max_length: usize,
}

impl<S> SimilarityView<S> {
    /// At most `count` landmarks.
    pub fn new(similarity: S, count: usize) -> Self {
        Self { similarity, count, max_length: 512 }
    }

    fn clip<'a>(&self, row: &'a [Symbol]) -> &'a [Symbol] {
        &row[..row.len().min(self.max_length)]
    }
}

/// A fitted [`SimilarityView`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "SavedSimilarityViewModel<S>")]
pub struct SimilarityViewModel<S> {
    settings: SimilarityView<S>,
    landmarks: Sequences,
    means: Vec<f32>,
    scales: Vec<f32>,
}

#[derive(Deserialize)]
struct SavedSimilarityViewModel<S> {
    settings: SimilarityView<S>,
    landmarks: Sequences,
    means: Vec<f32>,
    scales: Vec<f32>,
}

impl<S> TryFrom<SavedSimilarityViewModel<S>> for SimilarityViewModel<S> {
    type Error = Error;

    fn try_from(saved: SavedSimilarityViewModel<S>) -> Result<Self> {
        let SavedSimilarityViewModel { settings, landmarks, means, scales } = saved;
        let is_sound = (means.len(), scales.len()) == (landmarks.len(), landmarks.len())
            && are_finite(means.iter().chain(&scales));
        ensure(is_sound, "view of similarities")?;
        Ok(Self { settings, landmarks, means, scales })
    }
}

impl<S: Similarity + Clone> Encoder for SimilarityView<S> {
    type Model = SimilarityViewModel<S>;

    fn fit(
        &self,
        rows: &Sequences,
        _: Option<&[usize]>,
        weights: Option<&[f64]>,
        context: &Context,
    ) -> Result<SimilarityViewModel<S>> {
        let distinct = Distinct::new(rows, weights)?;
        let mut drawn = draw_order(&distinct.weights, &context.derive("landmarks", 0));
        drawn.truncate(self.count);
        let landmarks: Sequences =
            drawn.iter().map(|&row| self.clip(&distinct.rows[row])).collect();

        // The landmarks are a sample, so their similarities to each other set the scales.
        let scores = pairwise::square_scores(&self.similarity, &landmarks, &context.silent())?;
        let count = landmarks.len() as f32;
        let means: Vec<f32> = scores.columns().into_iter().map(|c| c.sum() / count).collect();
        let scale = |(column, mean): (usize, &f32)| {
            let squares: f32 = scores.column(column).iter().map(|x| (x - mean).powi(2)).sum();
            if squares > 1e-9 { squares.sqrt().recip() } else { 0.0 }
        };
        let scales = means.iter().enumerate().map(scale).collect();
        Ok(SimilarityViewModel { settings: self.clone(), landmarks, means, scales })
    }
}

impl<S> SimilarityViewModel<S> {
    fn standardise(&self, scores: &mut [f32]) {
        for ((score, mean), scale) in scores.iter_mut().zip(&self.means).zip(&self.scales) {
            *score = (*score - mean) * scale;
        }
    }
}

impl<S: Similarity> Encode for SimilarityViewModel<S> {
    type Features = Sparse;

    fn encode(&self, rows: &Sequences, context: &Context) -> Result<Sparse> {
        let (settings, width) = (&self.settings, self.width());
        let rows: Sequences = rows.iter().map(|row| settings.clip(row)).collect();
        let scores = pairwise::scores(&settings.similarity, &self.landmarks, &rows, context)?;
        let mut values: Vec<f32> = scores.into_iter().collect();
        values.chunks_mut(width.max(1)).for_each(|row| self.standardise(row));
        let offsets = (0..=rows.len()).map(|row| row * width).collect();
        let columns = (0..rows.len()).flat_map(|_| 0..width as u32).collect();
        Sparse::try_new((rows.len(), width), offsets, columns, values)
            .map_err(|(.., error)| Error::Other(error.into()))
    }

    fn feature_names(&self, alphabet: &Alphabet) -> Vec<String> {
        self.landmarks.iter().map(|row| format!("like {}", alphabet.spell(row))).collect()
    }
}

impl<S: Similarity> View for SimilarityViewModel<S> {
    fn width(&self) -> usize {
        self.landmarks.len()
    }

    fn prepare(&self) -> WriteRows<'_> {
        let scorer = self.settings.similarity.prepare(&self.landmarks);
        let (width, columns) = (self.width(), Vec::from_iter(0..self.width() as u32));
        Box::new(move |rows, table| {
            let rows: Vec<&[Symbol]> = rows.iter().map(|row| self.settings.clip(row)).collect();
            let mut scores = vec![0.0; rows.len() * width];
            scorer.score_into(&rows, 0..width, &mut scores);
            for row in 0..rows.len() {
                let scores = &mut scores[row * width..][..width];
                self.standardise(scores);
                table.push(&columns, scores);
            }
            Ok(())
        })
    }
}
