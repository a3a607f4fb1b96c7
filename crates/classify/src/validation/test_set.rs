//! Scoring a classifier on rows that were set aside.

use seqlore_core::{Classifier, Context, Error, Note, Result, Sequences, labels, weights};

use super::data::Data;
use super::evaluation::Evaluation;
use super::held_out::HeldOut;

/// Labelled rows that no fit sees. They share their symbols and labels with the training rows, and
/// may have some that those lack.
///
/// The [`Evaluation`] has one fold, and its rows are those of the test set.
///
/// ```
/// use seqlore_classify::{Context, Pipeline, Sequences, TestSet, linear::LinearSvm};
/// use seqlore_segment::grams::Grams;
///
/// let (alphabet, rows) = Sequences::from_chars(["aab", "aac", "xxy", "xxz"]);
/// let new_rows = alphabet.encode_chars(["aad", "xxy"]);
/// let classifier = Pipeline::new(Grams::ngrams(1), LinearSvm::default());
/// let test = TestSet::new(&new_rows, &[0, 1], None);
/// let found = test.run(&classifier, &rows, &[0, 0, 1, 1], None, &Context::default())?;
/// assert_eq!((found.accuracy, found.rows, found.unseen_rows), (1.0, 2, 1));
/// # Ok::<(), seqlore_classify::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TestSet<'a> {
    rows: &'a Sequences,
    labels: &'a [usize],
    weights: Option<&'a [f64]>,
}

impl<'a> TestSet<'a> {
    /// The rows to score, with their true classes.
    pub fn new(rows: &'a Sequences, labels: &'a [usize], weights: Option<&'a [f64]>) -> Self {
        Self { rows, labels, weights }
    }

    /// Fits `classifier` on the training `rows`, and scores it on this set.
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

    /// As [`run`](Self::run), and keeps what `notes` says of the fitted model.
    pub fn run_with_notes<C: Classifier<Sequences>>(
        &self,
        classifier: &C,
        notes: impl Fn(&C::Model) -> Vec<Note>,
        rows: &Sequences,
        labels: &[usize],
        weights: Option<&[f64]>,
        context: &Context,
    ) -> Result<Evaluation> {
        self.hold_out(classifier, notes, rows, labels, weights, context)?.evaluate_all()
    }

    /// As [`run_with_notes`](Self::run_with_notes), but any part of this set can then be scored.
    pub fn hold_out<C: Classifier<Sequences>>(
        &self,
        classifier: &C,
        notes: impl Fn(&C::Model) -> Vec<Note>,
        rows: &Sequences,
        labels: &[usize],
        weights: Option<&[f64]>,
        context: &Context,
    ) -> Result<HeldOut> {
        if self.rows.is_empty() {
            return Err(Error::data("the test set has no rows to score"));
        }
        Error::check_len("test labels", self.labels.len(), self.rows.len())?;
        let test_weights = weights::or_ones(self.weights, self.rows.len())?;
        let weights = weights::or_ones(weights, rows.len())?;
        labels::check(labels, rows.len())?;
        labels::check_two_classes(labels, &weights)?;

        let all_rows: Sequences = self.rows.iter().chain(rows).collect();
        let all_labels = [self.labels, labels].concat();
        let all_weights = [&test_weights[..], &weights[..]].concat();
        let data = Data::new(&all_rows, &all_labels, &all_weights, context)?;
        let mut order = data.order(None);
        order.sort_by_key(|&row| row >= self.rows.len());
        let (test, training) = order.split_at(self.rows.len());

        let mut held_out = HeldOut::new(self.labels, &test_weights, data.class_count);
        held_out.add_repeat(vec![data.test(
            classifier,
            notes,
            training,
            test.to_vec(),
            context,
        )?]);
        Ok(held_out)
    }
}
