//! Fits a classifier, and says what it relies on.

use seqlore::classification::{Method, MethodModel};
use seqlore::io::{Data, Labelled};
use seqlore::{
    Alphabet, Classes, Classifier, Context, Error, Explanation, Fitted, Model, Note, Result,
};
use serde::Serialize;

use crate::Group;
use crate::data::{exactly, labelled};
use crate::methods::{ClassifierOptions, renamed};
use crate::options::options;
use crate::saving::Recipe;

/// The features that an explanation lists for each class.
const LISTED: usize = 20;

options! {
    /// The classifier to fit.
    pub struct Request in Group::MAIN {
        /// Use every row, however many; by default large inputs are sampled.
        exact: bool,
        /// Take many different numbers as labels for classes, and not for a measurement.
        numeric_classes: bool = rare(),
    } with {
        /// The method.
        classifier: ClassifierOptions,
    }
}

/// A fitted classifier.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Outcome<'a> {
    /// The name of the method.
    pub method: &'static str,
    /// The rows that had a label.
    pub sequences: usize,
    /// The names of the classes.
    pub classes: &'a [String],
    /// What the fit chose, and what speaks for each class.
    pub explanation: Explanation,
    /// If the classifier is a tree, its rules, one a line.
    pub rules: Option<String>,
    /// What the user should know, for the front end to word.
    #[serde(skip)]
    pub notes: Vec<Note>,
    /// The library's own model, as a report takes it.
    #[serde(skip)]
    pub fitted: MethodModel,
    #[serde(skip)]
    data: &'a Data,
    #[serde(skip)]
    recipe: Recipe,
}

/// A method that is ready to be fitted.
pub(crate) struct Prepared<'a> {
    pub(crate) method: Method,
    pub(crate) known: Labelled<'a>,
    pub(crate) context: Context,
    pub(crate) notes: Vec<Note>,
    recipe: Recipe,
}

impl Request {
    /// Fails if an option is wrong, or would be ignored. It needs no data, so it can come first.
    pub fn check(&self) -> Result<()> {
        self.classifier.resolve(&mut Alphabet::new()).map(drop)
    }

    /// Fits on the rows of `data` that have a label, by their weights if it has any.
    pub fn run<'a>(&self, data: &'a Data, context: &Context) -> Result<Outcome<'a>> {
        let Prepared { method, known, context, mut notes, recipe } = self.prepare(data, context)?;
        let fitted = method
            .fit(&known.rows, &known.labels, known.weights.as_deref(), &context)
            .map_err(in_options)?;
        notes.extend(fitted.notes());
        let rules = match &fitted {
            MethodModel::Tree(tree) => {
                Some(tree.rules(&data.alphabet, |class| known.classes[class].clone()))
            }
            _ => None,
        };
        Ok(Outcome {
            method: fitted.name(),
            sequences: known.labels.len(),
            classes: known.classes,
            explanation: fitted.explain(&data.alphabet, LISTED),
            rules,
            notes,
            fitted,
            data,
            recipe,
        })
    }

    pub(crate) fn prepare<'a>(&self, data: &'a Data, context: &Context) -> Result<Prepared<'a>> {
        let mut alphabet = data.alphabet.clone();
        let (method, settings) = self.classifier.resolve(&mut alphabet)?;
        let mut notes = Vec::new();
        let known = labelled(data, self.numeric_classes, &mut notes)?;
        let recipe = Recipe::new(self, settings, alphabet);
        Ok(Prepared { method, known, context: exactly(context, self.exact), notes, recipe })
    }
}

/// An error from a fit, in the names of the request's options.
pub(crate) fn in_options(error: Error) -> Error {
    renamed(error, &[("cost", "svm_cost"), ("share", "references")])
}

impl Outcome<'_> {
    /// The model that labels new rows, and remembers its request.
    pub fn model(&self, context: &Context) -> Model {
        let fitted = Fitted::Classifier(Classes::new(self.fitted.clone(), self.classes));
        self.recipe.record(Model::of(fitted, self.data, context), self.explanation.choices.clone())
    }
}
