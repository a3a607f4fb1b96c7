//! Measures how well a classifier does on rows that it was not fitted on.

mod outcome;
mod split;

use seqlore::classification::{Method, MethodModel};
use seqlore::classify::{CrossValidation, HeldOut, KeepTogether, TestSet};
use seqlore::events::{ContextTree, Thinned};
use seqlore::io::{Data, ExtraColumn, Labelled};
use seqlore::{
    Classifier, Context, Error, Note, Result, Sequences, Setting, Topic, labels, message,
};

use self::outcome::Scores;
pub use self::outcome::{LengthScores, Outcome};
pub use self::split::Split;
use crate::data::{check_aligned, column, refuse_both};
use crate::methods::Share;
use crate::options::options;
use crate::running::Part;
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
        /// Test on this share of a log's cases, the latest, and train on what came before them.
        split_by_time: Option<Share>,
    } with {
        /// The classifier.
        training: train::Request,
    }
}

impl Request {
    /// Fails if an option is wrong, or would be ignored. It needs no data, so it can come first.
    pub fn check(&self) -> Result<()> {
        if let Some(Share(share)) = self.split_by_time {
            if share == 0.0 || share == 1.0 {
                return Err(Error::parameter("split_by_time", "it must be above 0 and below 1"));
            }
            return Self { split_by_time: None, ..self.clone() }.check_test("split_by_time");
        }
        refuse_both(self, "groups", "group_duplicates")?;
        refuse_both(self, "group_duplicates", "first")?;
        if self.training.running.predicts_next() {
            refuse_both(self, "group_duplicates", "target")?;
        }
        self.training.check()
    }

    /// Whether the data must be read with its [times](seqlore::io::Options::keep_times).
    pub fn needs_times(&self) -> bool {
        self.split_by_time.is_some()
    }

    /// Cross-validates on the rows of `data` that have a label, or splits them by time.
    pub fn run<'a>(&self, data: &'a Data, context: &Context) -> Result<Outcome<'a>> {
        self.check()?;
        let running = &self.training.running;
        let Some(Share(share)) = self.split_by_time else {
            return self.score(data, running.part(data, context)?, None, context);
        };
        let (split, [training, test]) = Split::new(data, share, running, context)?;
        let outcome = self.score(data, training, Some(test), context)?;
        Ok(Outcome { split: Some(split), ..outcome })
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
        data: &'a Data,
        test: &'a Data,
        context: &Context,
    ) -> Result<Outcome<'a>> {
        self.check_test("test")?;
        check_aligned(data, test)?;
        let running = &self.training.running;
        self.score(data, running.part(data, context)?, Some(running.part(test, context)?), context)
    }

    /// Scores `test`, or without one cross-validates. The `training` rows come from `data`.
    fn score<'a>(
        &self,
        data: &Data,
        mut training: Part<'a>,
        mut test: Option<Part<'a>>,
        context: &Context,
    ) -> Result<Outcome<'a>> {
        let running = &self.training.running;
        if let Some(test) = test.as_mut().filter(|test| !test.cases.is_empty()) {
            training.adopt(test);
        }
        let prepared = self.training.prepare(&training.data, context)?;
        let Prepared { method, known, context, .. } = &prepared;
        let giveaway = running.giveaway(data)?;
        let mut notes = Vec::from_iter(giveaway.iter().map(|giveaway| giveaway.note(running)));
        notes.extend(prepared.notes.iter().cloned());

        let validation = self.validation(&training, &known.places)?;
        let test_rows = test.as_ref().map(|test| test.data.labelled()).transpose()?;
        let trial =
            Trial { training: known, test: test_rows.as_ref(), validation: &validation, context };
        let hold_out = |method: &Method| match prepared.thins {
            true => trial.hold_out(&Thinned(method.clone())),
            false => trial.hold_out(method),
        };
        let mut scores = if running.uses_prefixes() {
            let part = test.as_ref().unwrap_or(&training);
            Scores::of_prefixes(
                &hold_out(method)?,
                part,
                test_rows.as_ref().unwrap_or(known),
                running,
            )?
        } else if test.is_some() {
            Scores::from(hold_out(method)?.evaluate_all()?)
        } else {
            let (rows, labels, weights) = (&known.rows, &known.labels, known.weights.as_deref());
            method.evaluate(&validation, rows, labels, weights, context).map_err(in_options)?.into()
        };
        if running.predicts_next() {
            let last_event = hold_out(&Method::Next(ContextTree::LAST_EVENT))?;
            scores.last_event_accuracy = Some(last_event.evaluate_all()?.accuracy);
        }
        if test.is_none() && !running.uses_prefixes() {
            notes.extend(small_classes(known, validation.folds));
        }
        Ok(Outcome { giveaway, ..Outcome::new(&self.training, scores, training, test, notes)? })
    }

    /// How to draw folds over the rows of `part` at these `places`.
    fn validation(&self, part: &Part, places: &[usize]) -> Result<CrossValidation> {
        let default = CrossValidation::default();
        let together = match &self.groups {
            Some(name) => KeepTogether::Groups(groups(column(&part.data, "groups", name)?, places)),
            None if self.group_duplicates => KeepTogether::Duplicates,
            None if part.cases.is_empty() => default.together,
            None => KeepTogether::Groups(labels::select(&part.case_numbers(), places)),
        };
        Ok(CrossValidation {
            folds: self.folds.unwrap_or(default.folds),
            repeats: self.repeats.unwrap_or(default.repeats),
            together,
        })
    }
}

/// Training rows, with the test rows or else the folds on which a classifier is tried.
struct Trial<'a> {
    training: &'a Labelled<'a>,
    test: Option<&'a Labelled<'a>>,
    validation: &'a CrossValidation,
    context: &'a Context,
}

impl Trial<'_> {
    fn hold_out(
        &self,
        method: &impl Classifier<Sequences, Model = MethodModel>,
    ) -> Result<HeldOut> {
        let Labelled { rows, labels, weights, .. } = self.training;
        let (notes, weights) = (MethodModel::notes, weights.as_deref());
        match self.test {
            Some(test) => TestSet::new(&test.rows, &test.labels, test.weights.as_deref()).hold_out(
                method,
                notes,
                rows,
                labels,
                weights,
                self.context,
            ),
            None => self.validation.hold_out(method, notes, rows, labels, weights, self.context),
        }
        .map_err(in_options)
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
