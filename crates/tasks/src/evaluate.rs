//! Measures how well a classifier does on rows that it was not fitted on.

use seqlore::classification::MethodModel;
use seqlore::classify::{CrossValidation, Evaluation, FoldScores, KeepTogether, TestSet};
use seqlore::io::{Data, ExtraColumn, Labelled};
use seqlore::metrics::ClassScores;
use seqlore::{Context, Error, Note, Result, Setting, Topic, labels, message};
use serde::Serialize;

use crate::data::{check_aligned, column, refuse_both};
use crate::options::options;
use crate::train::{self, Prepared, in_options};
use crate::{Group, Options};

options! {
    /// The classifier to evaluate, and how to split the rows.
    pub struct Request in Group::MAIN {
        /// The number of folds.
        folds: Option<usize> = default(CrossValidation::default().folds),
        /// How many times to draw the folds.
        repeats: Option<usize> = default(CrossValidation::default().repeats),
        /// Keep the rows that share a value of this column in one fold.
        groups: Option<String> = placeholder("COL"),
        /// Keep copies and near copies of a sequence in one fold.
        group_duplicates: bool,
    } with {
        /// The classifier.
        training: train::Request,
    }
}

/// How a classifier did.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Outcome<'a> {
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
    /// The names of the classes.
    pub classes: &'a [String],
    /// The scored rows of each.
    pub class_rows: Vec<usize>,
    /// The precision, recall and F1 of each.
    pub per_class: Vec<ClassScores>,
    /// For each true class, the weight that went to each class, over all repeats.
    pub confusion: Vec<Vec<f64>>,
    /// The scores of each fold. Folds and repeats are numbered from 1.
    pub folds: Vec<FoldScores>,
    /// What the user should know, for the front end to word.
    #[serde(skip)]
    pub notes: Vec<Note>,
    /// The library's own result, with each scored row's prediction.
    #[serde(skip)]
    pub evaluation: Evaluation,
    /// The place in the data of each row that was scored, in rising order.
    #[serde(skip)]
    pub places: Vec<usize>,
}

impl Request {
    /// Fails if an option is wrong, or would be ignored. It needs no data, so it can come first.
    pub fn check(&self) -> Result<()> {
        refuse_both(self, "groups", "group_duplicates")?;
        self.training.check()
    }

    /// Cross-validates on the rows of `data` that have a label.
    pub fn run<'a>(&self, data: &'a Data, context: &Context) -> Result<Outcome<'a>> {
        self.check()?;
        let Prepared { method, known, context, mut notes, .. } =
            self.training.prepare(data, context)?;
        let default = CrossValidation::default();
        let validation = CrossValidation {
            folds: self.folds.unwrap_or(default.folds),
            repeats: self.repeats.unwrap_or(default.repeats),
            together: match &self.groups {
                Some(name) => {
                    KeepTogether::Groups(groups(column(data, "groups", name)?, &known.places))
                }
                None if self.group_duplicates => KeepTogether::Duplicates,
                None => default.together,
            },
        };
        let evaluation = method
            .evaluate(&validation, &known.rows, &known.labels, known.weights.as_deref(), &context)
            .map_err(in_options)?;
        notes.extend(small_classes(&known, validation.folds));
        Ok(self.outcome(evaluation, known, notes))
    }

    /// Fails if an option concerns folds, which the front end's `option` for a test set replaces.
    pub fn check_test(&self, option: &'static str) -> Result<()> {
        match (Self { training: train::Request::default(), ..self.clone() }).given().keys().next() {
            Some(name) => Err(Error::data(message!(
                Setting::named(name.clone()),
                " cannot be used with ",
                Setting::named(option)
            ))),
            None => self.training.check(),
        }
    }

    /// Fits on `data`, and scores the rows of `test` that have a label. The two must have been
    /// [aligned](crate::align).
    pub fn run_on_test<'a>(
        &self,
        data: &Data,
        test: &'a Data,
        context: &Context,
    ) -> Result<Outcome<'a>> {
        self.check_test("test")?;
        check_aligned(data, test)?;
        let Prepared { method, known, context, notes, .. } =
            self.training.prepare(data, context)?;
        let scored = test.labelled()?;
        let evaluation = TestSet::new(&scored.rows, &scored.labels, scored.weights.as_deref())
            .run_with_notes(
                &method,
                MethodModel::notes,
                &known.rows,
                &known.labels,
                known.weights.as_deref(),
                &context,
            )
            .map_err(in_options)?;
        Ok(self.outcome(evaluation, scored, notes))
    }

    fn outcome<'a>(
        &self,
        evaluation: Evaluation,
        scored: Labelled<'a>,
        mut notes: Vec<Note>,
    ) -> Outcome<'a> {
        notes.extend(evaluation.notes.iter().cloned());
        let mut folds = evaluation.folds.clone();
        for scores in &mut folds {
            scores.repeat += 1;
            scores.fold += 1;
        }
        Outcome {
            method: self.training.classifier.name().name(),
            sequences: scored.places.len(),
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
            classes: scored.classes,
            per_class: evaluation.confusion.per_class(),
            confusion: evaluation.confusion.counts().to_vec(),
            folds,
            notes,
            evaluation,
            places: scored.places,
        }
    }
}

/// The group of each of `rows`, numbered in the order of the column's texts.
fn groups(column: &ExtraColumn, rows: &[usize]) -> Vec<usize> {
    let mut texts: Vec<&str> = column.values.iter().collect();
    texts.sort_unstable();
    rows.iter().map(|&row| texts.partition_point(|&text| text < &column.values[row])).collect()
}

fn small_classes(known: &Labelled, folds: usize) -> Option<Note> {
    let members = labels::members(&known.labels);
    let mut small = known.classes.iter().zip(members).filter(|(_, rows)| rows.len() < folds);
    let (name, _) = small.next()?;
    let others = match small.count() {
        0 => "has".to_owned(),
        more => format!("and {more} more have"),
    };
    let text = format!("class {name:?} {others} fewer rows than the {folds} folds asked for");
    Some(Note::new(Topic::Caution, text))
}
