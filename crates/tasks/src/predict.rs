//! Applies a saved model to new rows, batch by batch.
//!
//! [`Request::run`] labels one batch, and can run on any thread. A [`Tally`] then takes the batches
//! in order, and makes the [`Outcome`].

use std::collections::BTreeSet;

use seqlore::clustering::NoiseNumbers;
use seqlore::io::{Data, Texts};
use seqlore::labels::NOISE;
use seqlore::{
    Context, Error, Labeller, Model, Note, Predictions, Result, Setting, Topic, message,
};
use serde::{Serialize, Serializer};

use crate::Group;
use crate::data::rows;
use crate::options::options;
use crate::running::RunningOptions;

/// The most near spellings that get a note.
const NOTED_SPELLINGS: usize = 20;

options! {
    /// What to say of each row.
    pub struct Request in Group::MAIN {
        /// Also give every class's probability.
        probabilities: bool,
    }
}

/// One batch, and what the model says of it.
#[derive(Debug)]
#[non_exhaustive]
pub struct Batch {
    /// The rows as they were read.
    pub data: Data,
    /// Their classes or clusters, with scores and flags.
    pub predictions: Predictions,
}

/// What a model said of all the rows. The lists cover as many of them as the [`Tally`] kept.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Outcome<'a> {
    /// The number of rows.
    pub sequences: usize,
    /// Each row's id.
    pub ids: Texts,
    /// Each row's class, or its cluster.
    pub predictions: Labels<'a>,
    /// A classifier's score for each row's class.
    pub scores: Option<Vec<f32>>,
    /// The places, from 0, of the rows in which the model knows no token.
    pub unknown: Vec<usize>,
    /// The places of the rows that are unlike all that the model was fitted on.
    pub unfamiliar: Vec<usize>,
    /// How novel each row is; above 1 it is unfamiliar. Models of format 1 cannot tell.
    pub novelty: Option<Vec<f32>>,
    /// The places of the rows that a clustering puts in no cluster.
    pub noise: Vec<usize>,
    /// A classifier's classes.
    pub classes: Option<&'a [String]>,
    /// On request, each row's probability of each of those.
    pub probabilities: Option<Vec<Vec<f32>>>,
    /// If rows came with classes, the share of them, by weight, that a classifier got right.
    pub accuracy: Option<f64>,
    /// Counts over all the rows.
    pub totals: Totals,
    /// What the user should know, for the front end to word.
    #[serde(skip)]
    pub notes: Vec<Note>,
}

/// How many rows were of each kind.
#[derive(Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Totals {
    /// Those given to each class or cluster.
    pub sizes: Vec<usize>,
    /// Those in no cluster.
    pub noise: usize,
    /// Those in which the model knows no token.
    pub unknown: usize,
    /// Those that are unlike all that it was fitted on.
    pub unfamiliar: usize,
    /// Those that came with a class to check a classifier by.
    pub labelled: usize,
}

/// Labels that serialise as the names of classes, or as clusters numbered from 1. A row that is in
/// no cluster has a number above the clusters', which only its copies share.
#[derive(Debug)]
pub struct Labels<'a> {
    labels: Vec<usize>,
    classes: Option<&'a [String]>,
}

impl Labels<'_> {
    /// The class or cluster of a row, as text.
    pub fn name(&self, row: usize) -> String {
        let label = self.labels[row];
        self.classes.map_or_else(|| (label + 1).to_string(), |classes| classes[label].clone())
    }
}

impl Serialize for Labels<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.classes {
            Some(classes) => {
                serializer.collect_seq(self.labels.iter().map(|&class| &classes[class]))
            }
            None => serializer.collect_seq(self.labels.iter().map(|cluster| cluster + 1)),
        }
    }
}

impl Request {
    /// Fails if `model` cannot give what is asked.
    pub fn check(&self, model: &Model) -> Result<()> {
        if self.probabilities && model.fitted.classes().is_none() {
            return Err(Error::data(message!(
                Setting::on("probabilities"),
                " needs a classifier, not a clustering"
            )));
        }
        Ok(())
    }

    /// Labels one batch, which should have been read with the model's [options](Model::options).
    /// Cases are cut as the model's training cases were.
    pub fn run(&self, model: &Model, data: Data, context: &Context) -> Result<Batch> {
        self.check(model)?;
        let rows = RunningOptions::of(model)?.seen(&data);
        let predictions = match self.probabilities {
            true => model.predict_probabilities(&data.alphabet, rows, context)?,
            false => model.predict(&data.alphabet, rows, context)?,
        };
        Ok(Batch { data, predictions })
    }
}

/// Gathers batches into an [`Outcome`].
#[derive(Debug)]
pub struct Tally<'a> {
    model: &'a Model,
    kept: usize,
    /// Whether the rows' labels are what the model predicts.
    checks_labels: bool,
    outcome: Outcome<'a>,
    noise: NoiseNumbers,
    right_weight: f64,
    labelled_weight: f64,
    near_spellings: BTreeSet<Note>,
}

impl<'a> Tally<'a> {
    /// A tally that lists the first `kept` rows, and only counts the rest.
    pub fn new(model: &'a Model, kept: usize) -> Self {
        let classes = model.fitted.classes();
        let sizes = vec![0; model.fitted.label_names().len()];
        let noise = NoiseNumbers::after(sizes.len());
        let outcome = Outcome {
            sequences: 0,
            ids: Texts::default(),
            predictions: Labels { labels: Vec::new(), classes },
            scores: None,
            unknown: Vec::new(),
            unfamiliar: Vec::new(),
            novelty: None,
            noise: Vec::new(),
            classes,
            probabilities: None,
            accuracy: None,
            totals: Totals { sizes, ..Totals::default() },
            notes: Vec::new(),
        };
        Self {
            model,
            kept,
            checks_labels: !RunningOptions::of(model).is_ok_and(|it| it.predicts_next()),
            outcome,
            noise,
            right_weight: 0.0,
            labelled_weight: 0.0,
            near_spellings: BTreeSet::new(),
        }
    }

    /// Counts the next `batch`, and gives its labels as the outcome lists them.
    pub fn add(&mut self, batch: &Batch) -> Labels<'a> {
        let Batch { data, predictions } = batch;
        if let Some(layout) = &self.model.layout {
            self.near_spellings.extend(layout.near_matches(&data.alphabet, &self.model.alphabet));
        }
        let labels = self.noise.apply(&predictions.labels, &data.sequences, &data.alphabet);
        for (row, &label) in labels.iter().enumerate() {
            self.count(batch, row);
            if self.outcome.sequences < self.kept {
                self.list(batch, row, label);
            }
            self.outcome.sequences += 1;
        }
        Labels { labels, classes: self.outcome.classes }
    }

    fn count(&mut self, Batch { data, predictions }: &Batch, row: usize) {
        let totals = &mut self.outcome.totals;
        let label = predictions.labels[row];
        *totals.sizes.get_mut(label).unwrap_or(&mut totals.noise) += 1;
        totals.unknown += usize::from(predictions.unknown[row]);
        totals.unfamiliar += usize::from(predictions.unfamiliar[row]);
        if let (Some(classes), Some(given)) = (self.outcome.classes, &data.labels)
            && self.checks_labels
            && given.of_row[row].is_some()
        {
            let weight = data.weights.as_ref().map_or(1.0, |weights| weights[row]);
            totals.labelled += 1;
            self.labelled_weight += weight;
            self.right_weight += if given.name(row) == classes[label] { weight } else { 0.0 };
        }
    }

    fn list(&mut self, Batch { data, predictions }: &Batch, row: usize, label: usize) {
        let outcome = &mut self.outcome;
        let place = outcome.sequences;
        outcome.ids.push(&data.ids[row]);
        outcome.predictions.labels.push(label);
        outcome.unknown.extend(predictions.unknown[row].then_some(place));
        outcome.unfamiliar.extend(predictions.unfamiliar[row].then_some(place));
        outcome.noise.extend((predictions.labels[row] == NOISE).then_some(place));
        if let Some(scores) = &predictions.scores {
            outcome.scores.get_or_insert_default().push(scores[row]);
        }
        if let Some(novelty) = &predictions.novelty {
            outcome.novelty.get_or_insert_default().push(novelty[row]);
        }
        if let Some(probabilities) = &predictions.probabilities {
            outcome.probabilities.get_or_insert_default().push(probabilities.row(row).to_vec());
        }
    }

    /// The outcome of all the batches.
    pub fn finish(self) -> Outcome<'a> {
        let mut outcome = self.outcome;
        outcome.accuracy =
            (self.labelled_weight > 0.0).then(|| self.right_weight / self.labelled_weight);
        outcome.notes.extend(self.near_spellings.into_iter().take(NOTED_SPELLINGS));
        if outcome.totals.unknown > 0 {
            let text = format!(
                "the model knows no token of {}; such rows are flagged, and their labels are guesses",
                rows(outcome.totals.unknown)
            );
            outcome.notes.push(Note::new(Topic::Caution, text));
        }
        outcome
    }
}
