//! What an evaluation found.

use std::borrow::Cow;
use std::collections::BTreeMap;

use seqlore::classification::MethodModel;
use seqlore::classify::{Evaluation, FoldScores, HeldOut};
use seqlore::events::Prefixes;
use seqlore::io::{Data, ExtraColumn, Labelled};
use seqlore::metrics::ClassScores;
use seqlore::{Context, Note, Result};
use serde::Serialize;

use super::Split;
use crate::running::{Giveaway, Part, RunningOptions};
use crate::train;

/// How a classifier did. With `first`, each case is scored on its longest prefix. For the next
/// event, every prefix is a row.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Outcome<'a> {
    /// A late event that tells the label, so that these scores do not hold for running cases.
    pub giveaway: Option<Giveaway>,
    /// The name of the method.
    pub method: &'static str,
    /// The rows that were scored.
    pub sequences: usize,
    /// How many times the folds were drawn.
    pub repeats: usize,
    /// The share of right predictions.
    pub accuracy: f64,
    /// The mean F1 of the classes.
    pub macro_f1: f64,
    /// The mean recall of the classes.
    pub balanced_accuracy: f64,
    /// The mean area under each class's ROC curve against the rest.
    pub auc: Option<f64>,
    /// The accuracy on the rows with no copy or near copy in training, unless they are too few.
    pub accuracy_unseen: Option<f64>,
    /// The number of such rows.
    pub unseen_rows: usize,
    /// The share of predictions that were for such rows.
    pub unseen_share: f64,
    /// The accuracy of always predicting the largest class.
    pub majority_share: f64,
    /// For the next event, the accuracy of predicting what most often followed the last one.
    pub last_event_accuracy: Option<f64>,
    /// With prefixes, the scores after each number of events.
    pub by_length: Vec<LengthScores>,
    /// How the cases were split by time, if they were.
    pub split: Option<Split>,
    /// The names of the classes.
    pub classes: Vec<String>,
    /// The scored rows of each.
    pub class_rows: Vec<usize>,
    /// The precision, recall and F1 of each.
    pub per_class: Vec<ClassScores>,
    /// For each true class, the weight that went to each class, over all repeats.
    pub confusion: Vec<Vec<f64>>,
    /// The scores of each fold. Folds and repeats are numbered from 1.
    pub folds: Vec<FoldScores>,
    /// What the user should know, for the front end to word. That on a giveaway comes first.
    #[serde(skip)]
    pub notes: Vec<Note>,
    /// The library's own result, with each scored row's prediction.
    #[serde(skip)]
    pub evaluation: Evaluation,
    /// The place in [`scored`](Self::scored) of each row that was scored, in rising order.
    #[serde(skip)]
    pub places: Vec<usize>,
    #[serde(skip)]
    pub(super) request: train::Request,
    #[serde(skip)]
    pub(super) training: Cow<'a, Data>,
    /// The rows that were scored, unless they are the training rows.
    #[serde(skip)]
    pub(super) test: Option<Cow<'a, Data>>,
}

/// The scores of the prefixes of one length, from the cases that have so many events.
#[derive(Clone, Copy, Debug, Serialize)]
#[non_exhaustive]
pub struct LengthScores {
    /// The number of events.
    pub length: usize,
    /// The number of such cases.
    pub rows: usize,
    /// The share of right predictions.
    pub accuracy: f64,
    /// The mean recall of the classes.
    pub balanced_accuracy: f64,
    /// The mean area under each class's ROC curve against the rest.
    pub auc: Option<f64>,
    /// The accuracy of always predicting the largest class at this length.
    pub majority_share: f64,
}

pub(super) struct Scores {
    evaluation: Evaluation,
    by_length: Vec<LengthScores>,
    pub(super) last_event_accuracy: Option<f64>,
}

impl From<Evaluation> for Scores {
    fn from(evaluation: Evaluation) -> Self {
        Self { evaluation, by_length: Vec::new(), last_event_accuracy: None }
    }
}

impl Scores {
    /// `held_out` has the scores of the `known` rows of `part`.
    pub(super) fn of_prefixes(
        held_out: &HeldOut,
        part: &Part,
        known: &Labelled,
        running: &RunningOptions,
    ) -> Result<Self> {
        let prefixes = Prefixes::new(&part.data.alphabet, running.first);
        let mut main_rows = Vec::new();
        let mut of_length: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
        for (row, &place) in known.places.iter().enumerate() {
            if running.predicts_next() || part.is_longest(place) {
                main_rows.push(row);
            }
            let has_weight = known.weights.as_ref().is_none_or(|weights| weights[row] > 0.0);
            if has_weight && prefixes.is_rung(part.events[place]) {
                of_length.entry(part.events[place]).or_default().push(row);
            }
        }
        let mut scores = Self::from(held_out.evaluate(&main_rows)?);
        for (length, rows) in of_length {
            let Evaluation { rows, accuracy, balanced_accuracy, auc, majority_share, .. } =
                held_out.evaluate(&rows)?;
            scores.by_length.push(LengthScores {
                length,
                rows,
                accuracy,
                balanced_accuracy,
                auc,
                majority_share,
            });
        }
        Ok(scores)
    }
}

impl<'a> Outcome<'a> {
    pub(super) fn new(
        request: &train::Request,
        Scores { evaluation, by_length, last_event_accuracy }: Scores,
        mut training: Part<'a>,
        mut test: Option<Part<'a>>,
        mut notes: Vec<Note>,
    ) -> Result<Self> {
        let scored = test.as_mut().unwrap_or(&mut training);
        let mut longest = None;
        if request.running.predicts_next() {
            let values = scored.events.iter().map(usize::to_string).collect();
            let data = scored.data.to_mut();
            data.columns.insert(0, ExtraColumn { name: "events_seen".into(), values });
            data.label_column = Some("next".into());
        } else if request.running.uses_prefixes() {
            longest = Some(Cow::Owned(scored.longest()));
        }
        let (training, test) = (training.data, longest.or(test.map(|test| test.data)));
        let Labelled { classes, places, .. } = test.as_ref().unwrap_or(&training).labelled()?;

        notes.extend(evaluation.notes.iter().cloned());
        let mut folds = evaluation.folds.clone();
        for scores in &mut folds {
            scores.repeat += 1;
            scores.fold += 1;
        }
        Ok(Self {
            giveaway: None,
            method: request.classifier.name().name(),
            sequences: places.len(),
            repeats: folds.last().map_or(1, |last| last.repeat),
            accuracy: evaluation.accuracy,
            macro_f1: evaluation.macro_f1,
            balanced_accuracy: evaluation.balanced_accuracy,
            auc: evaluation.auc,
            unseen_rows: evaluation.unseen_rows,
            class_rows: evaluation.class_rows.clone(),
            accuracy_unseen: evaluation.accuracy_unseen,
            unseen_share: evaluation.unseen_share,
            majority_share: evaluation.majority_share,
            last_event_accuracy,
            by_length,
            split: None,
            classes: classes.to_vec(),
            per_class: evaluation.confusion.per_class(),
            confusion: evaluation.confusion.counts().to_vec(),
            folds,
            notes,
            evaluation,
            places,
            request: request.clone(),
            training,
            test,
        })
    }

    /// The rows that were scored, and any beside them that have no label.
    pub fn scored(&self) -> &Data {
        self.test.as_ref().unwrap_or(&self.training)
    }

    /// Fits the classifier on all the training rows, in the symbols of [`scored`](Self::scored).
    pub fn fit(&self, context: &Context) -> Result<MethodModel> {
        self.request.prepare(&self.training, context)?.fit()
    }
}
