//! Scores of a classifier's predictions.

use seqlore_core::{Context, Error, Result, labels};
use serde::{Deserialize, Serialize};

use crate::table::{self, ratio};

/// A confusion matrix, and the scores that follow from it.
///
/// ```
/// let confusion = seqlore_metrics::Confusion::new(&[0, 0, 1, 1], &[0, 1, 1, 1], None)?;
/// assert_eq!(confusion.counts(), [[1.0, 1.0], [0.0, 2.0]]);
/// assert_eq!(confusion.accuracy(), 0.75);
/// assert_eq!(confusion.per_class()[0].recall, 0.5);
/// # Ok::<(), seqlore_metrics::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "SavedConfusion")]
pub struct Confusion {
    counts: Vec<Vec<f64>>,
}

#[derive(Deserialize)]
struct SavedConfusion {
    counts: Vec<Vec<f64>>,
}

impl TryFrom<SavedConfusion> for Confusion {
    type Error = Error;

    fn try_from(SavedConfusion { counts }: SavedConfusion) -> Result<Self> {
        let is_square = counts.iter().all(|row| row.len() == counts.len());
        if is_square && counts.iter().flatten().all(|count| (0.0..f64::INFINITY).contains(count)) {
            return Ok(Self { counts });
        }
        Err(Error::data("a confusion matrix is a square of weights"))
    }
}

/// How well one class is predicted. A score that would be 0/0 is 0.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ClassScores {
    /// The share of the predictions of this class that are right.
    pub precision: f64,
    /// The share of this class that is predicted.
    pub recall: f64,
    /// The harmonic mean of precision and recall.
    pub f1: f64,
    /// The weight of the rows of this class.
    pub support: f64,
    /// The weight of the rows predicted to be of this class.
    pub predicted: f64,
}

impl Confusion {
    /// Counts predictions, for every class up to the largest on either side. It fails if there
    /// are no rows.
    pub fn new(truth: &[usize], predicted: &[usize], weights: Option<&[f64]>) -> Result<Self> {
        let cells = table::cells(predicted, truth, weights)?;
        let classes = labels::count(truth).max(labels::count(predicted));
        Context::default().check_memory::<f64>(
            classes.saturating_mul(classes),
            &format!("a confusion matrix of {classes} classes"),
            "check that the labels are classes and not identifiers",
        )?;
        let mut counts = vec![vec![0.0; classes]; classes];
        cells.iter().for_each(|cell| counts[cell.class][cell.group] = cell.weight);
        Ok(Self { counts })
    }

    /// The weight of the rows of each true class (outer) and predicted class (inner).
    pub fn counts(&self) -> &[Vec<f64>] {
        &self.counts
    }

    /// The share of rows that are predicted right.
    pub fn accuracy(&self) -> f64 {
        let right = self.counts.iter().enumerate().filter_map(|(class, row)| row.get(class));
        let all = self.counts.iter().map(|row| row.iter().sum::<f64>());
        ratio(right.sum(), all.sum(), 0.0)
    }

    /// The mean recall of the classes that occur.
    pub fn balanced_accuracy(&self) -> f64 {
        let mut classes = self.per_class();
        classes.retain(|class| class.support > 0.0);
        ratio(classes.iter().map(|class| class.recall).sum(), classes.len() as f64, 0.0)
    }

    /// The mean F1 of the classes that occur or are predicted.
    pub fn macro_f1(&self) -> f64 {
        let mut classes = self.per_class();
        classes.retain(|class| class.support + class.predicted > 0.0);
        ratio(classes.iter().map(|class| class.f1).sum(), classes.len() as f64, 0.0)
    }

    /// The scores of each class.
    pub fn per_class(&self) -> Vec<ClassScores> {
        let scores = |(class, row): (usize, &Vec<f64>)| {
            let right = row.get(class).copied().unwrap_or(0.0);
            let support = row.iter().sum();
            let predicted = self.counts.iter().filter_map(|row| row.get(class)).sum();
            ClassScores {
                precision: ratio(right, predicted, 0.0),
                recall: ratio(right, support, 0.0),
                f1: ratio(2.0 * right, support + predicted, 0.0),
                support,
                predicted,
            }
        };
        self.counts.iter().enumerate().map(scores).collect()
    }
}
