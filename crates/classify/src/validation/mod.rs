//! Scoring a classifier on rows that it has not seen: by cross-validation, or on a test set.

mod copies;
mod data;
mod evaluation;
mod folds;
mod held_out;
mod tally;
mod test_set;

pub use evaluation::{Evaluation, FoldScores, Mistake};
pub use folds::draw_folds;
pub use held_out::HeldOut;
use rayon::prelude::*;
use seqlore_core::{Classifier, Context, Error, Note, Result, Sequences, labels, weights};
pub use test_set::TestSet;

use self::data::Data;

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
    /// Equal sequences and [near copies](Evaluation#near-copies), whatever their labels.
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
        notes: impl Fn(&C::Model) -> Vec<Note> + Sync,
        rows: &Sequences,
        labels: &[usize],
        weights: Option<&[f64]>,
        context: &Context,
    ) -> Result<Evaluation> {
        self.hold_out(classifier, notes, rows, labels, weights, context)?.evaluate_all()
    }

    /// As [`run_with_notes`](Self::run_with_notes), but any part of the rows can then be scored.
    pub fn hold_out<C: Classifier<Sequences>>(
        &self,
        classifier: &C,
        notes: impl Fn(&C::Model) -> Vec<Note> + Sync,
        rows: &Sequences,
        labels: &[usize],
        weights: Option<&[f64]>,
        context: &Context,
    ) -> Result<HeldOut> {
        if self.repeats == 0 {
            return Err(Error::parameter("repeats", "must be at least 1"));
        }
        let weights = &weights::or_ones(weights, rows.len())?;
        let data = Data::new(rows, labels, weights, context)?;
        let groups = match &self.together {
            KeepTogether::Nothing => None,
            KeepTogether::Duplicates => Some(&data.groups_of_copies()),
            KeepTogether::Groups(groups) => Some(groups),
        };
        Error::check_len("groups", groups.map_or(rows.len(), Vec::len), rows.len())?;
        let order = data.order(groups.map(Vec::as_slice));
        let ordered_groups = groups.map(|groups| labels::select(groups, &order));
        let ordered_labels = labels::select(labels, &order);

        let distinct = data.distinct_rows();
        let is_small = distinct.len() <= SMALL.0 && distinct.token_count() <= SMALL.1;
        let at_once = if is_small { FOLDS_AT_ONCE } else { 1 };
        let steps = self.folds.min(rows.len()).saturating_mul(self.repeats);
        let stage = context.stage("cross-validating", steps);
        let cells = rows.len().saturating_mul(data.class_count).saturating_mul(self.repeats);
        context.check_memory::<f32>(cells, "the scores of every repeat", "use fewer repeats")?;
        let mut held_out = HeldOut::new(labels, weights, data.class_count);
        for repeat in 0..self.repeats {
            let context = context.derive("repeat", repeat);
            let context = if is_small { context.silent() } else { context };
            let folds =
                draw_folds(&ordered_labels, ordered_groups.as_deref(), self.folds, &context)?;
            let numbers: Vec<usize> = (0..labels::count(&folds)).collect();
            let mut of_folds = Vec::new();
            for numbers in numbers.chunks(at_once) {
                let outcomes = numbers.par_iter().with_max_len(1).map(|&fold| {
                    let (mut training, mut test) = (Vec::new(), Vec::new());
                    for (&row, &own) in order.iter().zip(&folds) {
                        if own == fold { test.push(row) } else { training.push(row) }
                    }
                    let context = context.derive("fold", fold);
                    let outcome = data.test(classifier, &notes, &training, test, &context);
                    stage.advance(1).and(outcome)
                });
                for outcome in outcomes.collect::<Vec<_>>() {
                    of_folds.push(outcome?);
                }
            }
            held_out.add_repeat(of_folds);
        }
        Ok(held_out)
    }
}
