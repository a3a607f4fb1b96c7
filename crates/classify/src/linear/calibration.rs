//! Turns scores into probabilities.

use seqlore_core::ndarray::{Array1, ArrayView2};
use seqlore_core::{Error, Result, labels, weights};
use serde::{Deserialize, Serialize};

use crate::saved::{ensure, is_weight};

/// The scale that a handful of rows leaves in place, and how many rows that belief is worth.
const SCALE_PRIOR: (f64, f64) = (2.0, 2.0);

/// Probabilities as `softmax(scale × score + offset)`: temperature scaling, with an offset for each
/// class.
///
/// Fit it to scores of rows that the classifier has not seen. The offsets restore the classes'
/// shares, so that scores which say nothing give the commonest class. Weak priors keep the offsets
/// small and the scale positive and finite. Time is linear in the scores.
///
/// ```
/// use seqlore_classify::linear::Calibration;
/// use seqlore_classify::ndarray::array;
///
/// let scores = array![[1.0, -1.0], [-1.0, 1.0], [-1.0, 1.0]];
/// let calibration = Calibration::fit(scores.view(), &[0, 1, 0], Some(&[1000.0, 800.0, 200.0]))?;
/// let mut row = [-1.0, 1.0];
/// calibration.apply(&mut row);
/// assert!((row[1] - 0.8).abs() < 0.01);
/// # Ok::<(), seqlore_classify::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "SavedCalibration")]
pub struct Calibration {
    scale: f64,
    offsets: Vec<f64>,
}

#[derive(Deserialize)]
struct SavedCalibration {
    scale: f64,
    offsets: Vec<f64>,
}

impl TryFrom<SavedCalibration> for Calibration {
    type Error = Error;

    fn try_from(saved: SavedCalibration) -> Result<Self> {
        let SavedCalibration { scale, offsets } = saved;
        let is_sound = is_weight(scale) && offsets.iter().all(|offset| offset.is_finite());
        ensure(is_sound, "calibration")?;
        Ok(Self { scale, offsets })
    }
}

/// A loss, and its first and second derivatives by each offset and then by the scale.
struct Slope {
    loss: f64,
    first: Vec<f64>,
    second: Vec<f64>,
}

impl Calibration {
    /// Maximises the likelihood of `labels`. `scores` has a column for each class.
    pub fn fit(scores: ArrayView2<f32>, labels: &[usize], weights: Option<&[f64]>) -> Result<Self> {
        Ok(Self::with_loss(scores, labels, weights)?.0)
    }

    /// The best calibration, and minus the logarithm of its likelihood and priors.
    pub(super) fn with_loss(
        scores: ArrayView2<f32>,
        labels: &[usize],
        weights: Option<&[f64]>,
    ) -> Result<(Self, f64)> {
        let (rows, classes) = scores.dim();
        Error::check_len("labels", labels.len(), rows)?;
        let weights = weights::or_ones(weights, rows)?;
        if labels::count(labels) > classes || !scores.iter().all(|score| score.is_finite()) {
            return Err(Error::data("every class needs a column of finite scores"));
        }
        // The scale moves about each class's mean score, which nearly parts it from the offsets.
        let total: f64 = weights.iter().sum::<f64>().max(f64::MIN_POSITIVE);
        let mean = |class| {
            let column = scores.column(class).into_iter().zip(weights.iter());
            column.map(|(&score, weight)| f64::from(score) * weight).sum::<f64>() / total
        };
        let means: Vec<f64> = (0..classes).map(mean).collect();

        let mut best = Self { scale: SCALE_PRIOR.0, offsets: vec![0.0; classes] };
        let (mut slope, mut length) = (best.slope(scores, labels, &weights, &means), 0.5);
        for _ in 0..200 {
            let step = |place: usize| -length * slope.first[place] / slope.second[place];
            let rescale = step(classes).max(-best.scale / 2.0);
            let offset = |class: usize| best.offsets[class] + step(class) - rescale * means[class];
            let offsets = (0..classes).map(offset).collect();
            let next = Self { scale: best.scale + rescale, offsets };
            let there = next.slope(scores, labels, &weights, &means);
            let gain = slope.loss - there.loss;
            if gain >= 0.0 {
                (best, slope, length) = (next, there, (length * 1.5).min(0.8));
            } else {
                length /= 4.0;
            }
            if gain.abs() < 1e-3 {
                break;
            }
        }
        Ok((best, slope.loss))
    }

    fn slope(
        &self,
        scores: ArrayView2<f32>,
        labels: &[usize],
        weights: &[f64],
        means: &[f64],
    ) -> Slope {
        let (classes, (usual, strength)) = (means.len(), SCALE_PRIOR);
        let mut slope = Slope {
            loss: strength * (self.scale / usual - self.scale.ln()),
            first: self.offsets.clone(),
            second: vec![1.0; classes],
        };
        let mut first = strength * (1.0 / usual - 1.0 / self.scale);
        let mut second = strength / self.scale.powi(2);
        for (offset, mean) in self.offsets.iter().zip(means) {
            slope.loss += offset * offset / 2.0;
            first -= offset * mean;
            second += mean * mean;
        }
        let (mut own, mut shares) = (Array1::zeros(classes), vec![0.0; classes]);
        for ((row, &label), weight) in scores.rows().into_iter().zip(labels).zip(weights) {
            own.assign(&row);
            let row = own.as_slice().expect("an owned vector is contiguous");
            shares.copy_from_slice(row);
            let normaliser = self.normalise(&mut shares);
            for ((first, second), &share) in
                slope.first.iter_mut().zip(&mut slope.second).zip(&shares)
            {
                let share = f64::from(share);
                *first += weight * share;
                *second += weight * share * (1.0 - share);
            }
            slope.first[label] -= weight;
            let (mut expected, mut squares) = (0.0, 0.0);
            for ((&share, &score), mean) in shares.iter().zip(row).zip(means) {
                let (share, centred) = (f64::from(share), f64::from(score) - mean);
                expected += share * centred;
                squares += share * centred.powi(2);
            }
            slope.loss += weight * (normaliser - self.logit(row[label], self.offsets[label]));
            first += weight * (expected - (f64::from(row[label]) - means[label]));
            second += weight * (squares - expected * expected).max(0.0);
        }
        slope.first.push(first);
        slope.second.push(second);
        slope
    }

    fn logit(&self, score: f32, offset: f64) -> f64 {
        self.scale * f64::from(score) + offset
    }

    /// Turns scores into probabilities, and gives the logarithm of what they were divided by.
    fn normalise(&self, scores: &mut [f32]) -> f64 {
        let known = scores.len().min(self.offsets.len());
        let (scores, unknown) = scores.split_at_mut(known);
        unknown.fill(0.0);
        let logits =
            scores.iter().zip(&self.offsets).map(|(&score, &offset)| self.logit(score, offset));
        // `f64::max` is several times slower, for its care about NaN.
        let largest = logits.fold(f64::MIN, |most, logit| if logit > most { logit } else { most });
        for (score, &offset) in scores.iter_mut().zip(&self.offsets) {
            *score = (self.logit(*score, offset) - largest) as f32;
        }
        scores.iter_mut().for_each(|score| *score = score.exp());
        let total: f64 = scores.iter().map(|&share| f64::from(share)).sum();
        scores.iter_mut().for_each(|share| *share /= total as f32);
        largest + total.ln()
    }

    /// Turns one row's scores into its probabilities. A class that the fit lacked gets 0.
    pub fn apply(&self, scores: &mut [f32]) {
        self.normalise(scores);
    }

    pub(super) fn classes(&self) -> usize {
        self.offsets.len()
    }

    /// Gives a class the probability 0.
    pub(super) fn rule_out(&mut self, class: usize) {
        self.offsets[class] = -1e30;
    }
}
