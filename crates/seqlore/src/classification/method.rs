//! Every classification method as one type, for choices made at run time and for saved models.

use seqlore_classify::{CrossValidation, Evaluation};
use seqlore_core::{Alphabet, Classifier, Context, Dense, Predict, Result, Sequences};
use serde::{Deserialize, Serialize};

use super::explanation::classifier_notes;
use super::{Explanation, Reference, ReferenceModel};

/// A classification method with its parameters.
///
/// ```
/// use seqlore::classification::Method;
/// use seqlore::{Context, Sequences, classify::CrossValidation};
///
/// let (_, rows) = Sequences::from_chars(["abc", "abd", "abe", "xyz", "xyw", "xyv"]);
/// let (labels, folds) = ([0, 0, 0, 1, 1, 1], CrossValidation { folds: 3, ..Default::default() });
/// let scores = Method::default().evaluate(&folds, &rows, &labels, None, &Context::default())?;
/// assert_eq!(scores.accuracy, 1.0);
/// # Ok::<(), seqlore::Error>(())
/// ```
#[derive(Clone, Debug)]
pub enum Method {
    /// Similarities to training rows.
    Reference(Reference),
}

/// A fitted [`Method`].
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum MethodModel {
    /// Similarities to training rows.
    Reference(ReferenceModel),
}

impl Default for Method {
    fn default() -> Self {
        Self::Reference(Reference::default())
    }
}

impl Method {
    /// Cross-validates, sharing between folds the work that no fold learns from.
    pub fn evaluate(
        &self,
        validation: &CrossValidation,
        rows: &Sequences,
        labels: &[usize],
        weights: Option<&[f64]>,
        context: &Context,
    ) -> Result<Evaluation> {
        match self {
            Self::Reference(method) => method.evaluate_with_notes(
                validation,
                classifier_notes,
                rows,
                labels,
                weights,
                context,
            ),
        }
    }
}

impl Classifier<Sequences> for Method {
    type Model = MethodModel;

    fn fit(
        &self,
        rows: &Sequences,
        labels: &[usize],
        weights: Option<&[f64]>,
        context: &Context,
    ) -> Result<MethodModel> {
        Ok(match self {
            Self::Reference(method) => {
                MethodModel::Reference(method.fit(rows, labels, weights, context)?)
            }
        })
    }
}

impl MethodModel {
    /// The method's name on the command line.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Reference(_) => "reference",
        }
    }

    /// What the user should know of the fit, such as that it was on a sample.
    pub fn notes(&self) -> Vec<String> {
        match self {
            Self::Reference(model) => model.notes_with(classifier_notes),
        }
    }

    /// What the fit chose, and the `top` patterns, references or rules behind each class.
    pub fn explain(&self, alphabet: &Alphabet, top: usize) -> Explanation {
        match self {
            Self::Reference(model) => model.explain(top, |row| alphabet.runs(row)),
        }
    }
}

impl Predict<Sequences> for MethodModel {
    fn scores(&self, rows: &Sequences, context: &Context) -> Result<Dense> {
        match self {
            Self::Reference(model) => model.scores(rows, context),
        }
    }
}
