//! Fits a classifier, and says what it relies on.

use std::borrow::Cow;

use seqlore::classification::{Method, MethodModel};
use seqlore::events::{ContextTree, Thinned, thin};
use seqlore::io::{Data, Labelled};
use seqlore::search::EitherStrand;
use seqlore::{
    Alphabet, Classes, Classifier, Context, Error, Explanation, Fitted, Model, Note, Result,
    Setting, message,
};
use serde::Serialize;

use crate::data::{exactly, labelled};
use crate::methods::{
    ClassifierOptions, either_strand, nucleotides_of, refuse_both_strands, renamed,
};
use crate::options::options;
use crate::running::{Giveaway, Part, RunningOptions};
use crate::saving::Recipe;
use crate::{Group, Settings};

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
        /// What it sees of each case, and what it predicts.
        running: RunningOptions,
        /// The method.
        classifier: ClassifierOptions,
    }
}

/// A fitted classifier.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Outcome<'a> {
    /// A late event that tells the label, so that the model is of little use on running cases.
    pub giveaway: Option<Giveaway>,
    /// The name of the method.
    pub method: &'static str,
    /// The input's rows that it learned from.
    pub sequences: usize,
    /// The prefixes that those gave, if it learned from prefixes.
    pub prefixes: Option<usize>,
    /// The names of the classes.
    pub classes: Vec<String>,
    /// What the fit chose, and what speaks for each class.
    pub explanation: Explanation,
    /// If the classifier is a tree, its rules, one a line.
    pub rules: Option<String>,
    /// What the user should know, for the front end to word. That on a giveaway comes first.
    #[serde(skip)]
    pub notes: Vec<Note>,
    /// The library's own model, as a report takes it.
    #[serde(skip)]
    pub fitted: MethodModel,
    #[serde(skip)]
    part: Part<'a>,
    #[serde(skip)]
    running: RunningOptions,
    #[serde(skip)]
    recipe: Recipe,
}

/// A method that is ready to be fitted.
pub(crate) struct Prepared<'a> {
    pub(crate) method: Method,
    pub(crate) known: Labelled<'a>,
    pub(crate) context: Context,
    pub(crate) notes: Vec<Note>,
    /// Whether the rows are prefixes that must be [`Thinned`].
    pub(crate) thins: bool,
    recipe: Recipe,
}

impl Prepared<'_> {
    pub(crate) fn fit(&self) -> Result<MethodModel> {
        let Self { method, known, context, .. } = self;
        let (rows, labels, weights) = (&*known.rows, &known.labels, known.weights.as_deref());
        match self.thins {
            true => Thinned(method.clone()).fit(rows, labels, weights, context),
            false => method.fit(rows, labels, weights, context),
        }
        .map_err(in_options)
    }
}

impl Request {
    /// Fails if an option is wrong, or would be ignored. It needs no data, so it can come first.
    pub fn check(&self) -> Result<()> {
        self.method(&mut Alphabet::new()).map(drop)
    }

    /// Fits on the rows of `data` that have a label, by their weights if it has any.
    pub fn run<'a>(&self, data: &'a Data, context: &Context) -> Result<Outcome<'a>> {
        self.check()?;
        let part = self.running.part(data, context)?;
        let prepared = self.prepare(&part.data, context)?;
        let giveaway = self.running.giveaway(data)?;
        let fitted = prepared.fit()?;
        let Prepared { known, notes, recipe, .. } = prepared;
        let warning = giveaway.iter().map(|giveaway| giveaway.note(&self.running));
        let alphabet = &part.data.alphabet;
        let rules = match &fitted {
            MethodModel::Tree(tree) => {
                Some(tree.rules(alphabet, |class| known.classes[class].clone()))
            }
            _ => None,
        };
        Ok(Outcome {
            method: fitted.name(),
            sequences: known.places.iter().filter(|&&row| part.is_longest(row)).count(),
            prefixes: self.running.uses_prefixes().then_some(known.places.len()),
            classes: known.classes.to_vec(),
            explanation: fitted.explain(alphabet, LISTED),
            rules,
            notes: warning.chain(notes).chain(fitted.notes()).collect(),
            giveaway,
            fitted,
            part,
            running: self.running.clone(),
            recipe,
        })
    }

    /// The method, and its settings. For the next event, `auto` is a context tree.
    fn method(&self, alphabet: &mut Alphabet) -> Result<(Method, Settings)> {
        self.running.check()?;
        match self.classifier.resolve(alphabet)? {
            (Method::Auto(auto), _) if auto.balanced && self.running.predicts_next() => Err(
                Error::data(message!(Setting::on("balanced"), " has no effect on the next event")),
            ),
            (Method::Auto(_), settings) if self.running.predicts_next() => {
                Ok((Method::Next(ContextTree::default()), settings))
            }
            other => Ok(other),
        }
    }

    /// `data` are the rows as the fit is to see them.
    pub(crate) fn prepare<'a>(&self, data: &'a Data, context: &Context) -> Result<Prepared<'a>> {
        let mut alphabet = data.alphabet.clone();
        let mut request = self.clone();
        request.classifier.measure = self.classifier.measure.for_data(data);
        let (mut method, settings) = request.method(&mut alphabet)?;
        if let Method::Auto(auto) = &mut method {
            auto.nucleotides = nucleotides_of(&data.layout, &mut alphabet);
        } else if self.running.predicts_next() {
            refuse_both_strands(&data.layout, "the next event's model")?;
        } else if let Some(nucleotides) = either_strand(&data.layout, &mut alphabet) {
            method = Method::EitherStrand(EitherStrand::new(method, nucleotides));
        }
        let mut notes = Vec::new();
        let known =
            labelled(data, self.numeric_classes || self.running.predicts_next(), &mut notes)?;
        let recipe = Recipe::new(self, settings, alphabet);
        let thins = self.running.repeats_labels();
        Ok(Prepared { method, known, thins, context: exactly(context, self.exact), notes, recipe })
    }
}

/// An error from a fit, in the names of the request's options.
pub(crate) fn in_options(error: Error) -> Error {
    renamed(error, &[("cost", "svm_cost"), ("share", "references")])
}

impl Outcome<'_> {
    /// The rows to show beside it: the input's own, each case's first events, or every prefix.
    pub fn shown(&self) -> Cow<'_, Data> {
        match self.running.repeats_labels() {
            true => Cow::Owned(self.part.longest()),
            false => Cow::Borrowed(&self.part.data),
        }
    }

    /// The model that labels new rows, and remembers its request.
    pub fn model(&self, context: &Context) -> Model {
        let fitted = Fitted::Classifier(Classes::new(self.fitted.clone(), &self.classes));
        let data = &*self.part.data;
        let model = if self.running.predicts_next() {
            // Most long prefixes are new, and what follows them is no less sure for that.
            let mut model = Model::new(fitted, data.alphabet.clone(), context);
            model.layout = Some(data.layout.clone());
            model
        } else if self.running.repeats_labels() {
            // Beside its own prefixes a case would seem so familiar that no new one could be.
            let kept = thin(&data.sequences, None).expect("rows without weights can be thinned");
            Model::of(fitted, &self.part.select(&kept), context)
        } else {
            Model::of(fitted, data, context)
        };
        self.recipe.record(model, self.explanation.choices.clone())
    }
}
