//! Every classification method as one type, for choices made at run time and for saved models.

use std::str::FromStr;

use seqlore_classify::{CrossValidation, Evaluation};
use seqlore_core::{Alphabet, Classifier, Context, Dense, Error, Note, Predict, Result, Sequences};
use seqlore_events::{ContextTree, ContextTreeModel};
use seqlore_mining::{PatternTree, TreeGrower};
use seqlore_search::EitherStrand;
use serde::{Deserialize, Serialize};

use super::auto::{Auto, AutoModel};
use super::explanation::{self, classifier_notes};
use super::presets::{Preset, PresetMethod, PresetModel, Thresholds};
use super::reference::MOST_ROWS;
use super::{Explanation, Reference, ReferenceModel};

/// A classification method with its parameters; [`Auto`] by default.
///
/// ```
/// use seqlore::classification::Method;
/// use seqlore::{Context, Sequences, classify::CrossValidation};
///
/// let (_, rows) = Sequences::from_chars(["abc", "abd", "abe", "xyz", "xyw", "xyv"]);
/// let (labels, folds) = ([0, 0, 0, 1, 1, 1], CrossValidation { folds: 3, ..Default::default() });
/// let method: Method = "reference".parse()?;
/// let scores = method.evaluate(&folds, &rows, &labels, None, &Context::default())?;
/// assert_eq!(scores.accuracy, 1.0);
/// # Ok::<(), seqlore::Error>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Method {
    /// Linear models on several views, weighed inside the training data.
    Auto(Auto),
    /// Similarities to training rows.
    Reference(Reference),
    /// A tree of patterns.
    Tree(TreeGrower),
    /// A published pattern-based method.
    Preset(PresetMethod),
    /// A context tree, for rows that are prefixes and classes that are the events after them.
    Next(ContextTree),
    /// Another method, which learns from both strands of DNA.
    EitherStrand(EitherStrand<Method>),
}

/// A fitted [`Method`].
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub enum MethodModel {
    /// Linear models on several views.
    Auto(Box<AutoModel>),
    /// Similarities to training rows.
    Reference(Box<ReferenceModel>),
    /// A tree of patterns.
    Tree(PatternTree),
    /// A published pattern-based method.
    Preset(PresetModel),
    /// A context tree.
    Next(ContextTreeModel),
    /// Another model, which scores both strands.
    EitherStrand(EitherStrand<MethodModel>),
}

impl Default for Method {
    fn default() -> Self {
        Self::Auto(Auto::default())
    }
}

impl FromStr for Method {
    type Err = Error;

    /// The method of that [name](Self::names), with its default parameters.
    fn from_str(name: &str) -> Result<Self> {
        match (name, name.parse::<Preset>()) {
            ("auto", _) => Ok(Self::default()),
            ("reference", _) => Ok(Self::Reference(Reference::default())),
            ("tree", _) => Ok(Self::Tree(TreeGrower::default())),
            (_, Ok(preset)) => preset.method(&Thresholds::default(), None).map(Self::Preset),
            (_, Err(_)) => Err(Error::unknown_name("method", name, Self::names())),
        }
    }
}

impl Method {
    /// The names that parse.
    pub fn names() -> impl Iterator<Item = &'static str> {
        let presets = Preset::ALL.iter().map(|preset| preset.name());
        ["auto", "reference", "tree"].into_iter().chain(presets)
    }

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
            Self::Reference(method)
                if rows.len() <= MOST_ROWS || method.sampled_candidates().is_none() =>
            {
                method.evaluate_with_notes(
                    validation,
                    classifier_notes,
                    rows,
                    labels,
                    weights,
                    context,
                )
            }
            _ => {
                validation.run_with_notes(self, MethodModel::notes, rows, labels, weights, context)
            }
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
            Self::Auto(method) => {
                MethodModel::Auto(method.fit(rows, labels, weights, context)?.into())
            }
            Self::Reference(method) => {
                let candidates = method.sampled_candidates().unwrap_or(usize::MAX);
                let model = method.fit_among(candidates, rows, labels, weights, context)?;
                MethodModel::Reference(model.into())
            }
            Self::Tree(method) => MethodModel::Tree(method.fit(rows, labels, weights, context)?),
            Self::Next(method) => MethodModel::Next(method.fit(rows, labels, weights, context)?),
            Self::EitherStrand(method) => {
                MethodModel::EitherStrand(method.fit(rows, labels, weights, context)?)
            }
            Self::Preset(method) => {
                MethodModel::Preset(method.fit(rows, labels, weights, context)?)
            }
        })
    }
}

impl MethodModel {
    /// The [name](Method::names) of the method that was fitted.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Auto(_) | Self::Next(_) => "auto",
            Self::Reference(_) => "reference",
            Self::Tree(_) => "tree",
            Self::Preset(model) => model.preset().name(),
            Self::EitherStrand(model) => model.inner.name(),
        }
    }

    /// What the user should know of the fit, such as that it was on a sample.
    pub fn notes(&self) -> Vec<Note> {
        match self {
            Self::Auto(_) | Self::Tree(_) | Self::Next(_) => Vec::new(),
            Self::Reference(model) => model.notes_with(classifier_notes),
            Self::Preset(model) => model.notes(),
            Self::EitherStrand(model) => model.inner.notes(),
        }
    }

    /// What the fit chose, and the `top` patterns, references or rules behind each class.
    pub fn explain(&self, alphabet: &Alphabet, top: usize) -> Explanation {
        match self {
            Self::Auto(model) => model.explain(alphabet, top),
            Self::Reference(model) => model.explain(top, |row| explanation::spelled(row, alphabet)),
            Self::Tree(tree) => explanation::of_tree(tree, alphabet, top),
            Self::Preset(model) => model.explain(alphabet, top),
            Self::EitherStrand(model) => model.inner.explain(alphabet, top),
            Self::Next(model) => model.explain(alphabet, top),
        }
    }
}

impl Predict<Sequences> for MethodModel {
    fn scores(&self, rows: &Sequences, context: &Context) -> Result<Dense> {
        match self {
            Self::Auto(model) => model.scores(rows, context),
            Self::Reference(model) => model.scores(rows, context),
            Self::Tree(model) => model.scores(rows, context),
            Self::Preset(model) => model.scores(rows, context),
            Self::EitherStrand(model) => model.scores(rows, context),
            Self::Next(model) => model.scores(rows, context),
        }
    }
}
