//! The result of a cross-validation, or of a test set.

use seqlore_core::{Dense, Note};
use seqlore_metrics::Confusion;
use serde::{Deserialize, Serialize};

/// What a [`CrossValidation`](crate::CrossValidation) or a [`TestSet`](crate::TestSet) found. Rows
/// count by their weight in every score, and those of weight 0 are in no number of rows.
///
/// # Near copies
///
/// Two rows are near copies if their edit distance is at most a fifth of the longer one's length,
/// and at most a third of that between unrelated rows of the same data. They are found by hashing,
/// in nearly linear time, which can miss a pair close to those limits.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Evaluation {
    /// The number of rows that were scored, each once in every repeat.
    pub rows: usize,
    /// The number of them in each class.
    pub class_rows: Vec<usize>,
    /// The share of right predictions in all folds and repeats.
    pub accuracy: f64,
    /// The mean recall of the classes, from `confusion`.
    pub balanced_accuracy: f64,
    /// The [`auc`](seqlore_metrics::auc) of all folds' scores together, averaged over the repeats:
    /// the mean of each class's against the rest. It is `None` if the rows are of one class.
    pub auc: Option<f64>,
    /// The mean F1 of the classes, from `confusion`.
    pub macro_f1: f64,
    /// The accuracy on the rows with no copy or near copy in their training part. It is `None` if
    /// they are both under 30 and under a tenth of the rows, since chance would decide it.
    pub accuracy_unseen: Option<f64>,
    /// The number of rows that were unseen in some repeat.
    pub unseen_rows: usize,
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
    pub notes: Vec<Note>,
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
