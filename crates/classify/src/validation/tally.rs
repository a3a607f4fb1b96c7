//! Adds up the outcomes of folds into an [`Evaluation`].

use seqlore_core::{Dense, Note, Result, labels, weights};
use seqlore_metrics::{Confusion, auc};

use super::data::Outcome;
use super::evaluation::{Evaluation, FoldScores};

/// This many unseen rows, or a tenth of all, are enough for an accuracy of their own.
const ENOUGH_UNSEEN: usize = 30;

/// The folds so far.
pub(super) struct Tally<'a> {
    labels: &'a [usize],
    weights: &'a [f64],
    repeat: usize,
    /// Each row's scores in this repeat, and in the first once that has ended.
    scores: Dense,
    first_scores: Option<Dense>,
    /// Each row's predicted class, repeat after repeat.
    predictions: Vec<usize>,
    aucs: Vec<f64>,
    was_unseen: Vec<bool>,
    unseen_weight: f64,
    unseen_right: f64,
    folds: Vec<FoldScores>,
    fold_of_row: Vec<usize>,
    notes: Vec<Note>,
}

impl<'a> Tally<'a> {
    pub(super) fn new(labels: &'a [usize], weights: &'a [f64], class_count: usize) -> Self {
        Self {
            labels,
            weights,
            repeat: 0,
            scores: Dense::zeros((labels.len(), class_count)),
            first_scores: None,
            predictions: Vec::new(),
            aucs: Vec::new(),
            was_unseen: vec![false; labels.len()],
            unseen_weight: 0.0,
            unseen_right: 0.0,
            folds: Vec::new(),
            fold_of_row: vec![0; labels.len()],
            notes: Vec::new(),
        }
    }

    pub(super) fn add(&mut self, fold: usize, outcome: Outcome) -> Result<()> {
        let truth = labels::select(self.labels, &outcome.rows);
        let weights = labels::select(self.weights, &outcome.rows);
        let predicted = predictions(&outcome.scores);
        for (place, &row) in outcome.rows.iter().enumerate() {
            if outcome.unseen[place] && weights[place] > 0.0 {
                self.was_unseen[row] = true;
                self.unseen_weight += weights[place];
                self.unseen_right += weights[place] * f64::from(truth[place] == predicted[place]);
            }
            self.scores.row_mut(row).assign(&outcome.scores.row(place));
            if self.repeat == 0 {
                self.fold_of_row[row] = fold;
            }
        }
        let rows = weights::count_positive(&weights);
        if rows > 0 {
            let confusion = Confusion::new(&truth, &predicted, Some(&weights))?;
            let (accuracy, macro_f1) = (confusion.accuracy(), confusion.macro_f1());
            self.folds.push(FoldScores { repeat: self.repeat, fold, rows, accuracy, macro_f1 });
        }
        for note in outcome.notes {
            if !self.notes.contains(&note) {
                self.notes.push(note);
            }
        }
        Ok(())
    }

    /// Call it once every row has been scored.
    pub(super) fn end_repeat(&mut self) -> Result<()> {
        self.predictions.extend(predictions(&self.scores));
        self.aucs.extend(auc(self.labels, self.scores.view(), Some(self.weights))?);
        self.first_scores.get_or_insert_with(|| self.scores.clone());
        self.repeat += 1;
        Ok(())
    }

    pub(super) fn finish(self) -> Result<Evaluation> {
        let (truth, weights) = (self.labels.repeat(self.repeat), self.weights.repeat(self.repeat));
        let confusion = Confusion::new(&truth, &self.predictions, Some(&weights))?;
        let sizes: Vec<f64> = confusion.per_class().iter().map(|class| class.support).collect();
        let total: f64 = sizes.iter().sum();
        let mut class_rows = vec![0; self.scores.ncols()];
        for row in weights::positive_rows(self.weights) {
            class_rows[self.labels[row]] += 1;
        }
        let rows: usize = class_rows.iter().sum();
        let unseen_rows = self.was_unseen.iter().filter(|&&unseen| unseen).count();
        let has_enough_unseen = unseen_rows >= ENOUGH_UNSEEN.min(rows.div_ceil(10));
        let repeats_with_auc = self.aucs.len() as f64;
        Ok(Evaluation {
            rows,
            class_rows,
            accuracy: confusion.accuracy(),
            balanced_accuracy: confusion.balanced_accuracy(),
            auc: (repeats_with_auc > 0.0).then(|| self.aucs.iter().sum::<f64>() / repeats_with_auc),
            macro_f1: confusion.macro_f1(),
            accuracy_unseen: has_enough_unseen.then(|| self.unseen_right / self.unseen_weight),
            unseen_rows,
            unseen_share: (self.unseen_weight / total).min(1.0),
            majority_share: sizes.into_iter().fold(0.0, f64::max) / total,
            confusion,
            folds: self.folds,
            fold_of_row: self.fold_of_row,
            predictions: self.predictions[..self.labels.len()].to_vec(),
            scores: self.first_scores.expect("a repeat has ended"),
            notes: self.notes,
        })
    }
}

fn predictions(scores: &Dense) -> Vec<usize> {
    scores.outer_iter().map(labels::argmax).collect()
}
