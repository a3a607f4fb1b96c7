//! Fits a classifier on some rows, and scores it on others.

use rayon::prelude::*;
use seqlore_core::ndarray::s;
use seqlore_core::{
    Classifier, Context, Dense, Distinct, Error, Examples, Note, Predict, Result, Sequences, labels,
};

use super::copies::NearCopies;

/// The rows of both sides of every split.
pub(super) struct Data<'a> {
    distinct: Distinct,
    near_copies: NearCopies,
    labels: &'a [usize],
    weights: &'a [f64],
    pub(super) class_count: usize,
}

/// Some test rows, and for each its scores and whether training had no copy of it.
#[derive(Clone, Debug)]
pub(super) struct Outcome {
    pub(super) rows: Vec<usize>,
    pub(super) unseen: Vec<bool>,
    pub(super) scores: Dense,
    pub(super) notes: Vec<Note>,
}

impl<'a> Data<'a> {
    pub(super) fn new(
        rows: &Sequences,
        labels: &'a [usize],
        weights: &'a [f64],
        context: &Context,
    ) -> Result<Self> {
        labels::check(labels, rows.len())?;
        labels::check_two_classes(labels, weights)?;
        let class_count = labels::count(labels);
        context.check_memory::<f64>(
            class_count.saturating_mul(class_count.max(rows.len())),
            &format!("scoring {} rows for {class_count} classes", rows.len()),
            "check that the labels are classes and not identifiers",
        )?;
        let distinct = Distinct::new(rows, None)?;
        let near_copies = NearCopies::find(&distinct.rows, context)?;
        Ok(Self { distinct, near_copies, labels, weights, class_count })
    }

    pub(super) fn distinct_rows(&self) -> &Sequences {
        &self.distinct.rows
    }

    /// A group for each row, which its copies and near copies share.
    pub(super) fn groups_of_copies(&self) -> Vec<usize> {
        self.distinct.expand(&self.near_copies.groups())
    }

    /// The rows in an order that follows from their content alone.
    pub(super) fn order(&self, groups: Option<&[usize]>) -> Vec<usize> {
        let mut order: Vec<usize> = (0..self.labels.len()).collect();
        order.par_sort_by_key(|&row| {
            let (sequence, group) = (self.distinct.of_input[row], groups.map(|of| of[row]));
            (sequence, self.labels[row], self.weights[row].to_bits(), group)
        });
        order
    }

    /// Fits on the rows of `training`, and scores `rows`.
    pub(super) fn test<C: Classifier<Sequences>>(
        &self,
        classifier: &C,
        notes: impl Fn(&C::Model) -> Vec<Note>,
        training: &[usize],
        rows: Vec<usize>,
        context: &Context,
    ) -> Result<Outcome> {
        let unseen = self.unseen(training, &rows);
        let examples = self.examples(training)?;
        let mut scores = Dense::zeros((rows.len(), self.class_count));
        let first = examples.labels[0];
        if examples.labels.iter().all(|&label| label == first) {
            scores.column_mut(first).fill(1.0);
            return Ok(Outcome { rows, unseen, scores, notes: Vec::new() });
        }

        let weights = Some(examples.weights.as_slice());
        let model = classifier.fit(&examples.rows, &examples.labels, weights, context)?;
        let known = model.scores(&self.sequences(&rows), context)?;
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

    fn sequences(&self, rows: &[usize]) -> Sequences {
        self.distinct.rows.select(&labels::select(&self.distinct.of_input, rows))
    }

    /// The collapsed rows, of which there is at least one.
    fn examples(&self, rows: &[usize]) -> Result<Examples> {
        let weights = labels::select(self.weights, rows);
        if weights.iter().all(|&weight| weight == 0.0) {
            return Err(Error::data(
                "every row of positive weight is held out, so none is left to fit",
            ));
        }
        Examples::new(&self.sequences(rows), &labels::select(self.labels, rows), Some(&weights))
    }

    fn unseen(&self, training: &[usize], test: &[usize]) -> Vec<bool> {
        let mut is_fitted = vec![false; self.distinct.rows.len()];
        for &row in training.iter().filter(|&&row| self.weights[row] > 0.0) {
            is_fitted[self.distinct.of_input[row]] = true;
        }
        let is_seen = self.near_copies.spread(&is_fitted);
        test.iter().map(|&row| !is_seen[self.distinct.of_input[row]]).collect()
    }
}
