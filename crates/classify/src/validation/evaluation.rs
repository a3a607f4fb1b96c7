//! The result of a cross-validation.

use seqlore_core::{Dense, Result, labels};
use seqlore_metrics::Confusion;
use serde::{Deserialize, Serialize};

/// What a [`CrossValidation`](crate::CrossValidation) found. Rows count by their weight.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Evaluation {
    /// The share of right predictions in all folds and repeats.
    pub accuracy: f64,
    /// The mean F1 of the classes, from `confusion`.
    pub macro_f1: f64,
    /// The accuracy on the rows with no copy in their training part, if there are any.
    pub accuracy_unseen: Option<f64>,
    /// The share of predictions that were for such rows.
    pub unseen_share: f64,
    /// The share of the largest class: the accuracy of always predicting it.
    pub majority_share: f64,
    /// The predictions of all folds and repeats, added up.
    pub confusion: Confusion,
    /// The scores of each fold of each repeat, but for folds without weight.
    pub folds: Vec<FoldScores>,
    /// Each row's fold in the first repeat.
    pub fold_of_row: Vec<usize>,
    /// Each row's predicted class in the first repeat.
    pub predictions: Vec<usize>,
    /// Each row's score for each class in the first repeat.
    pub scores: Dense,
    /// What the user should know of the fits, such as that they were on a sample.
    pub notes: Vec<String>,
}

/// The scores of one fold.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct FoldScores {
    /// The repeat, from 0.
    pub repeat: usize,
    /// The fold, from 0.
    pub fold: usize,
    /// The number of rows in it.
    pub rows: usize,
    /// The share of right predictions.
    pub accuracy: f64,
    /// The mean F1 of the classes.
    pub macro_f1: f64,
}

/// A wrong prediction.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Mistake {
    /// The row's place in the input.
    pub row: usize,
    /// Its class.
    pub truth: usize,
    /// The class that was predicted.
    pub predicted: usize,
    /// How far the predicted class's score was above the true one's.
    pub margin: f32,
}

impl Evaluation {
    /// The standard deviation of the folds' accuracies.
    pub fn accuracy_deviation(&self) -> f64 {
        let count = self.folds.len() as f64;
        let mean = self.folds.iter().map(|fold| fold.accuracy).sum::<f64>() / count;
        let squares = self.folds.iter().map(|fold| (fold.accuracy - mean).powi(2));
        (squares.sum::<f64>() / (count - 1.0).max(1.0)).sqrt()
    }

    /// The first repeat's mistakes against the true `labels`, the most confident first.
    pub fn mistakes(&self, labels: &[usize]) -> Vec<Mistake> {
        let mistake = |(row, (&truth, &predicted)): (usize, (&usize, &usize))| {
            let margin = self.scores.get([row, predicted])? - self.scores.get([row, truth])?;
            (truth != predicted).then_some(Mistake { row, truth, predicted, margin })
        };
        let pairs = labels.iter().zip(&self.predictions).enumerate();
        let mut mistakes: Vec<Mistake> = pairs.filter_map(mistake).collect();
        mistakes.sort_by(|a, b| b.margin.total_cmp(&a.margin));
        mistakes
    }
}

/// One fold's rows, and for each its scores and whether training had no copy of it.
pub(super) struct Outcome {
    pub(super) rows: Vec<usize>,
    pub(super) unseen: Vec<bool>,
    pub(super) scores: Dense,
    pub(super) notes: Vec<String>,
}

/// The folds so far.
pub(super) struct Tally<'a> {
    labels: &'a [usize],
    weights: &'a [f64],
    /// The true class, predicted class and weight of every prediction.
    all: (Vec<usize>, Vec<usize>, Vec<f64>),
    unseen: f64,
    unseen_right: f64,
    folds: Vec<FoldScores>,
    fold_of_row: Vec<usize>,
    scores: Dense,
    notes: Vec<String>,
}

impl<'a> Tally<'a> {
    pub(super) fn new(labels: &'a [usize], weights: &'a [f64], class_count: usize) -> Self {
        Self {
            labels,
            weights,
            all: Default::default(),
            unseen: 0.0,
            unseen_right: 0.0,
            folds: Vec::new(),
            fold_of_row: vec![0; labels.len()],
            scores: Dense::zeros((labels.len(), class_count)),
            notes: Vec::new(),
        }
    }

    pub(super) fn add(&mut self, repeat: usize, fold: usize, outcome: Outcome) -> Result<()> {
        let truth = labels::select(self.labels, &outcome.rows);
        let weights = labels::select(self.weights, &outcome.rows);
        let predicted = predictions(&outcome.scores);
        for (place, &row) in outcome.rows.iter().enumerate() {
            if outcome.unseen[place] {
                self.unseen += weights[place];
                self.unseen_right += weights[place] * f64::from(truth[place] == predicted[place]);
            }
            if repeat == 0 {
                self.fold_of_row[row] = fold;
                self.scores.row_mut(row).assign(&outcome.scores.row(place));
            }
        }
        if weights.iter().any(|&weight| weight > 0.0) {
            let confusion = Confusion::new(&truth, &predicted, Some(&weights))?;
            let (accuracy, macro_f1) = (confusion.accuracy(), confusion.macro_f1());
            self.folds.push(FoldScores { repeat, fold, rows: truth.len(), accuracy, macro_f1 });
        }
        self.all.0.extend(truth);
        self.all.1.extend(predicted);
        self.all.2.extend(weights);
        for note in outcome.notes {
            if !self.notes.contains(&note) {
                self.notes.push(note);
            }
        }
        Ok(())
    }

    pub(super) fn finish(self) -> Result<Evaluation> {
        let (truth, predicted, weights) = self.all;
        let confusion = Confusion::new(&truth, &predicted, Some(&weights))?;
        let total: f64 = weights.iter().sum();
        let largest = labels::sizes(&truth, &weights).into_iter().fold(0.0, f64::max);
        Ok(Evaluation {
            accuracy: confusion.accuracy(),
            macro_f1: confusion.macro_f1(),
            accuracy_unseen: (self.unseen > 0.0).then(|| self.unseen_right / self.unseen),
            unseen_share: self.unseen / total,
            majority_share: largest / total,
            confusion,
            folds: self.folds,
            fold_of_row: self.fold_of_row,
            predictions: predictions(&self.scores),
            scores: self.scores,
            notes: self.notes,
        })
    }
}

fn predictions(scores: &Dense) -> Vec<usize> {
    scores.outer_iter().map(labels::argmax).collect()
}
