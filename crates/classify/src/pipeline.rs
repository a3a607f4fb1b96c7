//! An encoder followed by a classifier.

use seqlore_core::ndarray::{Axis, s};
use seqlore_core::{
    Classifier, Context, Dense, Distinct, Encode, Encoder, Error, Examples, Predict, Result,
    Sequences,
};
use serde::{Deserialize, Serialize};

/// Rows encoded at a time in prediction.
const BATCH: usize = 2000;

type FeaturesOf<E> = <<E as Encoder>::Model as Encode>::Features;

/// A classifier of sequences made of an [`Encoder`] and a classifier of its features.
///
/// Both are fitted on the [`Examples`]: the distinct (sequence, label) pairs, with counts as
/// weights. Cross-validation refits both in each fold, so a supervised encoder cannot leak. The
/// [crate's front page](crate) has an example.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Pipeline<E, C> {
    /// Turns sequences into features.
    pub encoder: E,
    /// Learns classes from those features.
    pub classifier: C,
}

/// A fitted [`Pipeline`]. It predicts in batches, and never holds the features of all rows.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PipelineModel<E, C> {
    /// The fitted encoder.
    pub encoder: E,
    /// The fitted classifier.
    pub classifier: C,
}

impl<E, C> Pipeline<E, C> {
    /// `encoder`, then `classifier`.
    pub fn new(encoder: E, classifier: C) -> Self {
        Self { encoder, classifier }
    }
}

impl<E: Encoder, C: Classifier<FeaturesOf<E>>> Classifier<Sequences> for Pipeline<E, C> {
    type Model = PipelineModel<E::Model, C::Model>;

    fn fit(
        &self,
        rows: &Sequences,
        labels: &[usize],
        weights: Option<&[f64]>,
        context: &Context,
    ) -> Result<Self::Model> {
        let Examples { rows, labels, weights, .. } =
            Examples::for_classifier(rows, labels, weights)?;
        let encoder = self.encoder.fit(&rows, Some(&labels), Some(&weights), context)?;
        let features = encoder.encode(&rows, context)?;
        let classifier = self.classifier.fit(&features, &labels, Some(&weights), context)?;
        Ok(PipelineModel { encoder, classifier })
    }
}

impl<E: Encode, C: Predict<E::Features>> Predict<Sequences> for PipelineModel<E, C> {
    fn scores(&self, rows: &Sequences, context: &Context) -> Result<Dense> {
        let distinct = Distinct::new(rows, None)?;
        let (stage, quiet) = (context.stage("predicting", distinct.rows.len()), context.silent());
        let mut scores = Dense::default((0, 0));
        // No rows still make one batch, which tells the number of classes.
        for first in (0..distinct.rows.len().max(1)).step_by(BATCH) {
            let end = (first + BATCH).min(distinct.rows.len());
            let batch: Sequences = (first..end).map(|row| &distinct.rows[row]).collect();
            let part = self.classifier.scores(&self.encoder.encode(&batch, &quiet)?, &quiet)?;
            if first == 0 {
                let cells = rows.len().saturating_mul(part.ncols());
                context.check_memory::<f32>(cells, "the scores", "use fewer rows at a time")?;
                scores = Dense::zeros((distinct.rows.len(), part.ncols()));
            }
            Error::check_len("scores", part.len(), batch.len() * scores.ncols())?;
            Error::check_len("rows of scores", part.nrows(), batch.len())?;
            scores.slice_mut(s![first..end, ..]).assign(&part);
            stage.advance(batch.len())?;
        }
        Ok(scores.select(Axis(0), &distinct.of_input))
    }
}
