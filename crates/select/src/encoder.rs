//! Sequences as their similarities to references.

use rayon::prelude::*;
use seqlore_core::ndarray::{Array1, Axis, Zip};
use seqlore_core::{
    Alphabet, Context, Dense, Encode, Encoder, Error, Measure, References, Result,
    SelectReferences, Sequences, Similarity, pairwise,
};
use serde::{Deserialize, Serialize};

use crate::rows;

/// The most scores held at a time while their ranges are found.
const BATCH_CELLS: usize = 1 << 26;

/// Turns a sequence into its similarity to each reference: the framework of *Reference-Based
/// Sequence Classification*.
///
/// Each feature is scaled to run from 0 to 1 over the training rows, and one that is constant there
/// becomes 0. A reference that stands for `m` copies is then multiplied by `√m`, which gives the
/// dot products and distances of `m` equal columns. The [crate's front page](crate) has an example.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ReferenceEncoder<S, M> {
    /// Chooses the references.
    pub selector: S,
    /// Compares sequences with them.
    pub measure: M,
}

/// A fitted [`ReferenceEncoder`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Unchecked<S>")]
pub struct ReferenceEncoderModel<S> {
    similarity: S,
    references: Sequences,
    lowest: Array1<f32>,
    scales: Array1<f32>,
}

#[derive(Deserialize)]
struct Unchecked<S> {
    similarity: S,
    references: Sequences,
    lowest: Array1<f32>,
    scales: Array1<f32>,
}

impl<S> TryFrom<Unchecked<S>> for ReferenceEncoderModel<S> {
    type Error = Error;

    fn try_from(
        Unchecked { similarity, references, lowest, scales }: Unchecked<S>,
    ) -> Result<Self> {
        let is_sound = |column: &Array1<f32>| {
            column.len() == references.len() && column.iter().all(|value| value.is_finite())
        };
        if references.is_empty() || !is_sound(&lowest) || !is_sound(&scales) {
            return Err(Error::data("the references' scales are damaged"));
        }
        Ok(Self { similarity, references, lowest, scales })
    }
}

impl<S, M> ReferenceEncoder<S, M> {
    /// The references of `selector`, compared by `measure`.
    pub fn new(selector: S, measure: M) -> Self {
        Self { selector, measure }
    }
}

impl<S: SelectReferences, M: Measure> Encoder for ReferenceEncoder<S, M> {
    type Model = ReferenceEncoderModel<M::Fitted>;

    fn fit(
        &self,
        rows: &Sequences,
        labels: Option<&[usize]>,
        weights: Option<&[f64]>,
        context: &Context,
    ) -> Result<Self::Model> {
        let seen = rows::distinct(rows, weights)?.sequences;
        let (similarity, chosen) = self.choose(rows, labels, weights, context)?;
        let references = &chosen.sequences;
        let mut range = Range::empty(references.len());
        let places: Vec<usize> = (0..seen.len()).collect();
        for batch in places.chunks((BATCH_CELLS / references.len()).max(1)) {
            let scores = compare(&similarity, references, &seen.select(batch), context)?;
            range = range.join(Range::of(&scores)?);
        }
        Ok(ReferenceEncoderModel::new(similarity, chosen, range))
    }
}

impl<S: SelectReferences, M: Measure> ReferenceEncoder<S, M> {
    /// [`fit`](Encoder::fit), then [`encode`](Encode::encode) of the same rows. If every row has
    /// weight, it compares them once, not twice.
    pub fn fit_encode(
        &self,
        rows: &Sequences,
        labels: Option<&[usize]>,
        weights: Option<&[f64]>,
        context: &Context,
    ) -> Result<(ReferenceEncoderModel<M::Fitted>, Dense)> {
        if rows.is_empty() || weights.is_some_and(|weights| weights.contains(&0.0)) {
            let model = self.fit(rows, labels, weights, context)?;
            return model.encode(rows, context).map(|features| (model, features));
        }
        let (similarity, chosen) = self.choose(rows, labels, weights, context)?;
        let scores = compare(&similarity, &chosen.sequences, rows, context)?;
        let model = ReferenceEncoderModel::new(similarity, chosen, Range::of(&scores)?);
        let features = model.scaled(scores);
        Ok((model, features))
    }

    fn choose(
        &self,
        rows: &Sequences,
        labels: Option<&[usize]>,
        weights: Option<&[f64]>,
        context: &Context,
    ) -> Result<(M::Fitted, References)> {
        let similarity = self.measure.fit(rows, weights)?;
        let mut chosen = self.selector.select(rows, labels, weights, &similarity, context)?;
        let references = rows.numbering().translate(&chosen.sequences)?.into_owned();
        chosen.sequences = references.with_numbering(rows.numbering().clone());
        let References { sequences, multiplicities } = &chosen;
        if sequences.is_empty() {
            return Err(Error::data("the selector chose no references, so there are no features"));
        }
        Error::check_len("multiplicities", multiplicities.len(), sequences.len())?;
        if !multiplicities.iter().all(|copies| (0.0..f64::from(f32::MAX)).contains(copies)) {
            return Err(Error::data("a reference's multiplicity is not a count"));
        }
        Ok((similarity, chosen))
    }
}

fn compare(
    similarity: &dyn Similarity,
    references: &Sequences,
    rows: &Sequences,
    context: &Context,
) -> Result<Dense> {
    let rows = &*references.numbering().translate(rows)?;
    if rows == references {
        pairwise::square_scores(similarity, rows, context)
    } else {
        pairwise::scores(similarity, references, rows, context)
    }
}

/// The least and greatest value of each column.
struct Range {
    lowest: Array1<f32>,
    highest: Array1<f32>,
}

impl Range {
    fn empty(width: usize) -> Self {
        let all = |value| Array1::from_elem(width, value);
        Self { lowest: all(f32::MAX), highest: all(f32::MIN) }
    }

    fn of(scores: &Dense) -> Result<Self> {
        let empty = || Self::empty(scores.ncols());
        let bands = scores.axis_chunks_iter(Axis(0), 256).into_par_iter().map(|band| {
            if !band.fold(true, |finite, score| finite & score.is_finite()) {
                return Err(Error::data("the similarity gave a score that is not finite"));
            }
            let mut range = empty();
            for row in band.outer_iter() {
                range.lowest.zip_mut_with(&row, |lowest, &score| *lowest = lowest.min(score));
                range.highest.zip_mut_with(&row, |highest, &score| *highest = highest.max(score));
            }
            Ok(range)
        });
        bands.try_reduce(empty, |range, other| Ok(range.join(other)))
    }

    fn join(mut self, other: Self) -> Self {
        self.lowest.zip_mut_with(&other.lowest, |ours, &theirs| *ours = ours.min(theirs));
        self.highest.zip_mut_with(&other.highest, |ours, &theirs| *ours = ours.max(theirs));
        self
    }
}

impl<S> ReferenceEncoderModel<S> {
    fn new(similarity: S, chosen: References, range: Range) -> Self {
        let scales = Zip::from(&range.highest).and(&range.lowest).and(&chosen.multiplicities);
        let scales = scales.map_collect(|highest, lowest, copies| {
            let scale = copies.sqrt() as f32 / (highest - lowest);
            if scale.is_finite() { scale } else { 0.0 }
        });
        Self { similarity, references: chosen.sequences, lowest: range.lowest, scales }
    }

    fn scaled(&self, mut scores: Dense) -> Dense {
        let Self { lowest, scales, .. } = self;
        scores.outer_iter_mut().into_par_iter().for_each(|row| {
            Zip::from(row).and(lowest).and(scales).for_each(|score, lowest, scale| {
                *score = (*score - lowest) * scale;
            });
        });
        scores
    }

    /// The reference behind each feature.
    pub fn references(&self) -> &Sequences {
        &self.references
    }

    /// The fitted similarity.
    pub fn similarity(&self) -> &S {
        &self.similarity
    }
}

impl<S: Similarity> Encode for ReferenceEncoderModel<S> {
    type Features = Dense;

    fn encode(&self, rows: &Sequences, context: &Context) -> Result<Dense> {
        Ok(self.scaled(compare(&self.similarity, &self.references, rows, context)?))
    }

    fn feature_names(&self, alphabet: &Alphabet) -> Vec<String> {
        self.references.iter().map(|row| format!("<{}>", alphabet.join(row, " "))).collect()
    }
}
