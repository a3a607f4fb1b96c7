//! Stratified, repeated cross-validation.

mod evaluation;
mod folds;

pub use evaluation::{Evaluation, FoldScores, Mistake};
pub use folds::draw_folds;
use rayon::prelude::*;
use seqlore_core::ndarray::s;
use seqlore_core::{
    Classifier, Context, Dense, Distinct, Error, Predict, Result, Sequences, labels, weights,
};

use self::evaluation::{Outcome, Tally};
use crate::training::Training;

/// The most folds that are fitted at once, which fills the gaps that serial steps leave.
const FOLDS_AT_ONCE: usize = 5;
/// Above this many distinct rows or their tokens, memory matters more, and folds take turns.
const SMALL: (usize, usize) = (6000, 4_000_000);

/// Which rows must share a fold.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum KeepTogether {
    /// None: copies of a sequence can fall on both sides.
    #[default]
    Nothing,
    /// Equal sequences, whatever their labels.
    Duplicates,
    /// Rows with the same value here, such as those of one patient.
    Groups(Vec<usize>),
}

/// Stratified, repeated cross-validation of any classifier of sequences.
///
/// Folds are drawn over the rows, and each training part is then collapsed into its [`Examples`](seqlore_core::Examples).
/// A class smaller than the number of folds goes into as many as it can. If only one class is left
/// for training, that class is predicted. Weights count in both fitting and scoring. The scores do
/// not depend on the order of the rows. The [crate's front page](crate) has an example.
#[derive(Clone, Debug, PartialEq)]
pub struct CrossValidation {
    /// The number of folds; 5 by default. There are fewer if there are fewer rows or groups.
    pub folds: usize,
    /// How many times to draw them; 1 by default.
    pub repeats: usize,
    /// Which rows must share a fold.
    pub together: KeepTogether,
}

impl Default for CrossValidation {
    fn default() -> Self {
        Self { folds: 5, repeats: 1, together: KeepTogether::Nothing }
    }
}

/// The rows, in an order that follows from their content.
struct Data<'a> {
    distinct: Distinct,
    labels: &'a [usize],
    weights: &'a [f64],
    order: Vec<usize>,
    class_count: usize,
}

impl CrossValidation {
    /// Fits `classifier` without each fold in turn, and scores it on that fold.
    pub fn run(
        &self,
        classifier: &impl Classifier<Sequences>,
        rows: &Sequences,
        labels: &[usize],
        weights: Option<&[f64]>,
        context: &Context,
    ) -> Result<Evaluation> {
        self.run_with_notes(classifier, |_| Vec::new(), rows, labels, weights, context)
    }

    /// As [`run`](Self::run), and gathers what `notes` says of each fitted model.
    pub fn run_with_notes<C: Classifier<Sequences>>(
        &self,
        classifier: &C,
        notes: impl Fn(&C::Model) -> Vec<String> + Sync,
        rows: &Sequences,
        labels: &[usize],
        weights: Option<&[f64]>,
        context: &Context,
    ) -> Result<Evaluation> {
        if self.repeats == 0 {
            return Err(Error::parameter("repeats", "must be at least 1"));
        }
        let class_count = Training::new(rows.len(), labels, weights, context)?.classes.len();
        context.check_memory::<f64>(
            class_count.saturating_mul(class_count.max(rows.len())),
            &format!("scoring {} rows for {class_count} classes", rows.len()),
            "check that the labels are classes and not identifiers",
        )?;
        let weights = &weights::or_ones(weights, rows.len())?;
        let distinct = Distinct::new(rows, None)?;
        let groups = match &self.together {
            KeepTogether::Nothing => None,
            KeepTogether::Duplicates => Some(&distinct.of_input),
            KeepTogether::Groups(groups) => Some(groups),
        };
        Error::check_len("groups", groups.map_or(rows.len(), Vec::len), rows.len())?;
        let mut order: Vec<usize> = (0..rows.len()).collect();
        order.par_sort_by_key(|&row| {
            (distinct.of_input[row], labels[row], weights[row].to_bits(), groups.map(|of| of[row]))
        });
        let ordered_groups = groups.map(|groups| labels::select(groups, &order));
        let ordered_labels = labels::select(labels, &order);

        let is_small = distinct.rows.len() <= SMALL.0 && distinct.rows.token_count() <= SMALL.1;
        let at_once = if is_small { FOLDS_AT_ONCE } else { 1 };
        let data = Data { distinct, labels, weights, order, class_count };
        let steps = self.folds.min(rows.len()).saturating_mul(self.repeats);
        let stage = context.stage("cross-validating", steps);
        let mut tally = Tally::new(labels, weights, class_count);
        for repeat in 0..self.repeats {
            let context = context.derive("repeat", repeat);
            let context = if is_small { context.silent() } else { context };
            let folds =
                draw_folds(&ordered_labels, ordered_groups.as_deref(), self.folds, &context)?;
            let numbers: Vec<usize> = (0..labels::count(&folds)).collect();
            for numbers in numbers.chunks(at_once) {
                let outcomes = numbers.par_iter().with_max_len(1).map(|&fold| {
                    let is_test = |place: usize| folds[place] == fold;
                    let outcome =
                        data.test(classifier, &notes, is_test, &context.derive("fold", fold));
                    stage.advance(1).and(outcome)
                });
                for (&fold, outcome) in numbers.iter().zip(outcomes.collect::<Vec<_>>()) {
                    tally.add(repeat, fold, outcome?)?;
                }
            }
        }
        tally.finish()
    }
}

impl Data<'_> {
    /// Fits on the places of `order` that are not for testing, and scores the others.
    fn test<C: Classifier<Sequences>>(
        &self,
        classifier: &C,
        notes: impl Fn(&C::Model) -> Vec<String>,
        is_test: impl Fn(usize) -> bool,
        context: &Context,
    ) -> Result<Outcome> {
        let (mut rows, mut training) = (Vec::new(), Vec::new());
        for (place, &row) in self.order.iter().enumerate() {
            if is_test(place) {
                rows.push(row);
            } else if self.weights[row] > 0.0 {
                training.push(row);
            }
        }
        let sequence = |row: usize| self.distinct.of_input[row];
        let is_unseen = |&row: &usize| {
            training.binary_search_by_key(&sequence(row), |&at| sequence(at)).is_err()
        };
        let unseen = rows.iter().map(is_unseen).collect();

        let (seen, labels, weights) = self.collapse(&training);
        let mut scores = Dense::zeros((rows.len(), self.class_count));
        let first = labels.first().ok_or_else(|| {
            Error::data("one fold holds every row of positive weight, which leaves none to fit")
        })?;
        if labels.iter().all(|label| label == first) {
            scores.column_mut(*first).fill(1.0);
            return Ok(Outcome { rows, unseen, scores, notes: Vec::new() });
        }

        let model = classifier.fit(&seen, &labels, Some(&weights), context)?;
        let held_out = rows.iter().map(|&row| &self.distinct.rows[sequence(row)]).collect();
        let known = model.scores(&held_out, context)?;
        Error::check_len("rows of scores", known.nrows(), rows.len())?;
        if !(1..=self.class_count).contains(&known.ncols()) || known.iter().any(|x| x.is_nan()) {
            return Err(Error::data("the classifier did not give a number for each class"));
        }
        for (mut scores, known) in scores.outer_iter_mut().zip(known.outer_iter()) {
            // A class that training lacked ties with the least likely one.
            scores.fill(known.fold(f32::MAX, |lowest, &score| lowest.min(score)));
            scores.slice_mut(s![..known.len()]).assign(&known);
        }
        Ok(Outcome { rows, unseen, scores, notes: notes(&model) })
    }

    /// The distinct pairs, with their weights, of rows that are in `order`, where copies are neighbours already.
    fn collapse(&self, rows: &[usize]) -> (Sequences, Vec<usize>, Vec<f64>) {
        let pair = |row: usize| (self.distinct.of_input[row], self.labels[row]);
        let copies = || rows.chunk_by(|&a, &b| pair(a) == pair(b));
        let firsts: Vec<usize> = copies().map(|copies| copies[0]).collect();
        (
            self.distinct.rows.select(&labels::select(&self.distinct.of_input, &firsts)),
            labels::select(self.labels, &firsts),
            copies().map(|rows| rows.iter().map(|&row| self.weights[row]).sum()).collect(),
        )
    }
}
