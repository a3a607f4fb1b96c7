//! The area under the ROC curve.

use rayon::prelude::*;
use seqlore_core::ndarray::{ArrayView1, ArrayView2};
use seqlore_core::{Error, Result, labels, weights};

/// The mean, over the classes that occur, of the area under the ROC curve of each against the rest.
///
/// A class's area is the chance that one of its rows has a higher score for it than a row of another
/// class; a tie counts half. The mean is scikit-learn's `roc_auc_score` with `multi_class="ovr"` and
/// `average="macro"`, and for the probabilities of two classes it is the usual AUC. It is `None` if
/// only one class occurs. `scores` has a column for each class, and each column is sorted once.
///
/// ```
/// use seqlore_metrics::{auc, ndarray::array};
///
/// let scores = array![[0.9, 0.1], [0.4, 0.6], [0.6, 0.4], [0.2, 0.8]];
/// assert_eq!(auc(&[0, 0, 1, 1], scores.view(), None)?, Some(0.75));
/// # Ok::<(), seqlore_metrics::Error>(())
/// ```
pub fn auc(
    truth: &[usize],
    scores: ArrayView2<f32>,
    weights: Option<&[f64]>,
) -> Result<Option<f64>> {
    Error::check_len("labels", truth.len(), scores.nrows())?;
    let weights = weights::or_ones(weights, truth.len())?;
    if labels::count(truth) > scores.ncols() || scores.iter().any(|score| score.is_nan()) {
        return Err(Error::data("every class needs a column of scores that are numbers"));
    }
    let present = weights::positive_rows(&labels::sizes(truth, &weights));
    if present.len() < 2 {
        return Ok(None);
    }
    let of_class = |&class: &usize| area(class, truth, scores.column(class), &weights);
    let areas: Vec<f64> = present.par_iter().map(of_class).collect();
    Ok(Some(areas.iter().sum::<f64>() / areas.len() as f64))
}

struct Scored {
    score: f32,
    is_positive: bool,
    weight: f64,
}

fn area(class: usize, truth: &[usize], scores: ArrayView1<f32>, weights: &[f64]) -> f64 {
    let mut rows = Vec::with_capacity(truth.len());
    for ((&label, &score), &weight) in truth.iter().zip(scores).zip(weights) {
        rows.push(Scored { score, is_positive: label == class, weight });
    }
    // Ordering by weight too makes each sum independent of the order of the rows.
    rows.par_sort_unstable_by(|a, b| {
        a.score.total_cmp(&b.score).then(a.weight.total_cmp(&b.weight))
    });
    let (mut positives, mut negatives, mut wins) = (0.0, 0.0, 0.0);
    for tied in rows.chunk_by(|a, b| a.score == b.score) {
        let mut sums = [0.0; 2];
        tied.iter().for_each(|row| sums[usize::from(row.is_positive)] += row.weight);
        let [negative, positive] = sums;
        wins += positive * (negatives + negative / 2.0);
        positives += positive;
        negatives += negative;
    }
    wins / (positives * negatives)
}
