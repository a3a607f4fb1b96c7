//! Reference-based classification: a selector, a measure and a classifier of vectors.

use std::sync::Arc;

use seqlore_classify::PipelineModel;
use seqlore_classify::{AnyClassifier, AnyModel, CrossValidation, Evaluation};
use seqlore_core::{
    Classifier, Context, Dense, Distinct, Error, Examples, Measure, Note, Predict, Result,
    SelectReferences, Sequences, Similarity,
};
use seqlore_kernels::{AnyMeasure, AnySimilarity};
use seqlore_select::{AnySelector, Cached, ReferenceEncoder, ReferenceEncoderModel, Sampled};
use serde::{Deserialize, Serialize};

/// Up to this many distinct training rows, the selector sees them all. Beyond, it sees as many as
/// keep the table of features at that size.
const MOST_CANDIDATES: usize = 8_000;

/// Beyond this many distinct training rows, the classifier is fitted on a sample of that size.
pub(super) const MOST_ROWS: usize = 16_000;

/// Beyond [`MOST_ROWS`], [`Method`](super::Method) gives nearest neighbours at most this many
/// references, since each prediction costs the training rows times the references.
const KNN_CANDIDATES: usize = 256;

/// Up to this many distinct rows, cross-validation computes each similarity once.
const MOST_CACHED: usize = 12_000;

/// The framework of He, Xu, Sheng, Xu and Zou, *Reference-Based Sequence Classification*.
///
/// The default is R-A: every training row is a reference, compared by LCS-Jaccard, under a linear
/// SVM. Any [`SelectReferences`], [`Measure`] and [`Classifier`] can take their places. Time and
/// memory grow at least with the square of the rows, so past 8,000 distinct rows the selector sees
/// a sample, and past 16,000 the classifier does too, unless the context is
/// [exact](Context::is_exact). The model's [notes](ReferenceModel::notes) say so. At that size
/// [`Method::Reference`](super::Method::Reference), which knows its parts, also holds nearest
/// neighbours to 256 references; here, [`Sampled`] sets such a limit.
/// An [exact](Context::with_exact) context uses every row, or fails at the memory limit.
///
/// ```
/// use seqlore::classification::Reference;
/// use seqlore::{Classifier, Context, Predict, Sequences, classify::Knn, kernels::LcsMin, select::AllRows};
///
/// let (_, rows) = Sequences::from_chars(["abc", "abd", "xyz", "xyw"]);
/// let (method, context) = (Reference::new(AllRows, LcsMin, Knn::default()), Context::default());
/// let model = method.fit(&rows.select(&[0, 2]), &[0, 1], None, &context)?;
/// assert_eq!(model.predict(&rows, &context)?, [0, 0, 1, 1]);
/// # Ok::<(), seqlore::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Reference<S = AnySelector, M = AnyMeasure, C = AnyClassifier> {
    /// Chooses the references.
    pub selector: S,
    /// Compares sequences with them.
    pub measure: M,
    /// Learns classes from the similarities.
    pub classifier: C,
}

/// A fitted [`Reference`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ReferenceModel<S = AnySimilarity, C = AnyModel> {
    /// The references and the classifier.
    pub pipeline: PipelineModel<ReferenceEncoderModel<S>, C>,
    /// Whether the selector saw only a sample of the rows.
    pub selector_sampled: bool,
    /// Whether the classifier did.
    pub classifier_sampled: bool,
}

impl Default for Reference {
    fn default() -> Self {
        Self::new(AnySelector::All, AnyMeasure::LcsJaccard, AnyClassifier::default())
    }
}

impl<S, M, C> Reference<S, M, C> {
    /// The method made of these parts.
    pub fn new(selector: S, measure: M, classifier: C) -> Self {
        Self { selector, measure, classifier }
    }
}

impl<S, M, C> Classifier<Sequences> for Reference<S, M, C>
where
    S: SelectReferences + Clone,
    M: Measure + Clone,
    C: Classifier<Dense> + Clone,
{
    type Model = ReferenceModel<M::Fitted, C::Model>;

    fn fit(
        &self,
        rows: &Sequences,
        labels: &[usize],
        weights: Option<&[f64]>,
        context: &Context,
    ) -> Result<Self::Model> {
        self.fit_among(usize::MAX, rows, labels, weights, context)
    }
}

impl Reference {
    /// The most rows that the selector should see once the classifier's are sampled.
    pub(super) fn sampled_candidates(&self) -> Option<usize> {
        // GAHC keeps only a share of what it sees.
        let is_wide = !matches!(self.selector, AnySelector::Gahc(_));
        (is_wide && matches!(self.classifier, AnyClassifier::Knn(_))).then_some(KNN_CANDIDATES)
    }
}

impl<S, M, C> Reference<S, M, C>
where
    S: SelectReferences + Clone,
    M: Measure + Clone,
    C: Classifier<Dense>,
{
    /// Fits. If the classifier sees a sample, the selector sees at most `candidates` rows of it.
    pub(super) fn fit_among(
        &self,
        candidates: usize,
        rows: &Sequences,
        labels: &[usize],
        weights: Option<&[f64]>,
        context: &Context,
    ) -> Result<ReferenceModel<M::Fitted, C::Model>> {
        let examples = Examples::for_classifier(rows, labels, weights)?;
        let exact = context.is_exact();
        let classifier_sampled = !exact && examples.rows.len() > MOST_ROWS;
        let Examples { rows, labels, weights, .. } =
            if classifier_sampled { examples.sample(MOST_ROWS, context) } else { examples };
        let count = if exact { rows.len() } else { MOST_CANDIDATES.pow(2) / rows.len() };
        let count = if classifier_sampled { count.min(candidates) } else { count };

        let selector = Sampled { selector: self.selector.clone(), count };
        let encoder = ReferenceEncoder::new(selector, self.measure.clone());
        let (encoder, features) =
            encoder.fit_encode(&rows, Some(&labels), Some(&weights), context)?;
        let classifier = self.classifier.fit(&features, &labels, Some(&weights), context)?;
        let pipeline = PipelineModel { encoder, classifier };
        Ok(ReferenceModel { pipeline, selector_sampled: count < rows.len(), classifier_sampled })
    }
}

impl<S, M, C> Reference<S, M, C>
where
    S: SelectReferences + Clone,
    M: Measure + Clone,
    C: Classifier<Dense> + Clone,
{
    /// Cross-validates with the result of [`CrossValidation::run`], but compares each pair of rows
    /// once for all folds and repeats, unless the measure learns from the rows.
    pub fn evaluate(
        &self,
        validation: &CrossValidation,
        rows: &Sequences,
        labels: &[usize],
        weights: Option<&[f64]>,
        context: &Context,
    ) -> Result<Evaluation> {
        self.evaluate_with_notes(validation, |_| Vec::new(), rows, labels, weights, context)
    }

    /// As [`evaluate`](Self::evaluate), and gathers what `notes` says of each fold's classifier.
    pub(super) fn evaluate_with_notes(
        &self,
        validation: &CrossValidation,
        notes: fn(&C::Model) -> Vec<Note>,
        rows: &Sequences,
        labels: &[usize],
        weights: Option<&[f64]>,
        context: &Context,
    ) -> Result<Evaluation> {
        let Some(cached) = self.cache(rows, context)? else {
            let notes = |model: &ReferenceModel<_, _>| model.notes_with(notes);
            return validation.run_with_notes(self, notes, rows, labels, weights, context);
        };
        let method = Reference {
            selector: self.selector.clone(),
            measure: Arc::new(cached),
            classifier: self.classifier.clone(),
        };
        let notes = |model: &ReferenceModel<_, _>| model.notes_with(notes);
        validation.run_with_notes(&method, notes, rows, labels, weights, context)
    }

    /// All similarities, if folds can share them and they fit.
    fn cache(&self, rows: &Sequences, context: &Context) -> Result<Option<Cached<M::Fitted>>> {
        let rows = Distinct::new(rows, None)?.rows;
        if self.measure.learns() || rows.len() > MOST_CACHED {
            return Ok(None);
        }
        match Cached::new(self.measure.fit(&rows, None)?, &rows, context) {
            Err(Error::TooLarge { .. } | Error::OutOfMemory { .. }) => Ok(None),
            cached => cached.map(Some),
        }
    }
}

impl<S, C> ReferenceModel<S, C> {
    /// What the user should know of the fit: whether it was on a sample.
    pub fn notes(&self) -> Vec<Note> {
        self.notes_with(|_| Vec::new())
    }

    pub(super) fn notes_with(&self, of_classifier: impl Fn(&C) -> Vec<Note>) -> Vec<Note> {
        let mut notes = of_classifier(&self.pipeline.classifier);
        if self.classifier_sampled {
            notes.push(Note::sampled(format!(
                "the classifier was fitted on a sample of {MOST_ROWS} distinct rows, and its \
                 references chosen among some of those"
            )));
        } else if self.selector_sampled {
            notes.push(Note::sampled(format!(
                "with over {MOST_CANDIDATES} distinct rows, references were chosen among a sample"
            )));
        }
        notes
    }
}

impl<S: Similarity, C: Predict<Dense>> Predict<Sequences> for ReferenceModel<S, C> {
    fn scores(&self, rows: &Sequences, context: &Context) -> Result<Dense> {
        self.pipeline.scores(rows, context)
    }
}
