//! Every row's scores from a fit that did not see it.

use seqlore_core::ndarray::Axis;
use seqlore_core::{Error, Result, labels};

use super::data::Outcome;
use super::evaluation::Evaluation;
use super::tally::Tally;

/// The predictions of a [`CrossValidation`](crate::CrossValidation) or a
/// [`TestSet`](crate::TestSet), from which any part of the rows can be scored.
///
/// ```
/// use seqlore_classify::{Context, Pipeline, Sequences, TestSet, linear::LinearSvm};
/// use seqlore_segment::grams::Grams;
///
/// let (_, rows) = Sequences::from_chars(["aab", "aac", "xxy", "xxz"]);
/// let classifier = Pipeline::new(Grams::ngrams(1), LinearSvm::default());
/// let (test, context) = (TestSet::new(&rows, &[0, 0, 1, 0], None), Context::default());
/// let held_out = test.hold_out(&classifier, |_| vec![], &rows, &[0, 0, 1, 1], None, &context)?;
/// assert_eq!(held_out.evaluate(&[2, 3])?.accuracy, 0.5);
/// # Ok::<(), seqlore_classify::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct HeldOut {
    labels: Vec<usize>,
    weights: Vec<f64>,
    class_count: usize,
    /// The outcome of each fold of each repeat.
    repeats: Vec<Vec<Outcome>>,
}

impl HeldOut {
    pub(super) fn new(labels: &[usize], weights: &[f64], class_count: usize) -> Self {
        Self {
            labels: labels.to_vec(),
            weights: weights.to_vec(),
            class_count,
            repeats: Vec::new(),
        }
    }

    pub(super) fn add_repeat(&mut self, folds: Vec<Outcome>) {
        self.repeats.push(folds);
    }

    /// The evaluation of every row.
    pub fn evaluate_all(&self) -> Result<Evaluation> {
        self.evaluate(&Vec::from_iter(0..self.labels.len()))
    }

    /// The evaluation of some `rows`, given in rising order. It numbers them from 0.
    pub fn evaluate(&self, rows: &[usize]) -> Result<Evaluation> {
        let exist = rows.last().is_some_and(|&last| last < self.labels.len());
        if !exist || !rows.is_sorted_by(|a, b| a < b) {
            return Err(Error::data("the rows to score must exist, and come in rising order"));
        }
        let mut numbers = vec![None; self.labels.len()];
        rows.iter().enumerate().for_each(|(number, &row)| numbers[row] = Some(number));
        let labels = labels::select(&self.labels, rows);
        let weights = labels::select(&self.weights, rows);
        let mut tally = Tally::new(&labels, &weights, self.class_count);
        for folds in &self.repeats {
            for (fold, outcome) in folds.iter().enumerate() {
                let wanted = outcome.rows.iter().enumerate();
                let (places, rows): (Vec<usize>, Vec<usize>) =
                    wanted.filter_map(|(place, &row)| Some((place, numbers[row]?))).unzip();
                let unseen = labels::select(&outcome.unseen, &places);
                let scores = outcome.scores.select(Axis(0), &places);
                tally.add(fold, Outcome { rows, unseen, scores, notes: outcome.notes.clone() })?;
            }
            tally.end_repeat()?;
        }
        tally.finish()
    }
}
