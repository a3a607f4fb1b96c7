//! Turns scores into probabilities.

use seqlore_core::ndarray::ArrayView2;
use seqlore_core::{Error, Result, labels, weights};
use serde::{Deserialize, Serialize};

/// The sharpness that a handful of rows leaves in place, and how many rows that belief is worth.
const SHARPNESS_PRIOR: (f64, f64) = (2.0, 2.0);

/// Probabilities as `softmax(sharpness × score + offset)`, with an offset for each class.
///
/// Fit it to scores of rows that the classifier has not seen. The offsets restore the classes'
/// shares, so that scores which say nothing give the commonest class. Weak priors keep the offsets
/// small and the sharpness positive and finite. Time is linear in the scores.
///
/// ```
/// use seqlore_classify::linear::Calibration;
/// use seqlore_core::ndarray::array;
///
/// let scores = array![[1.0, -1.0], [-1.0, 1.0], [-1.0, 1.0]];
/// let calibration = Calibration::fit(scores.view(), &[0, 1, 0], Some(&[1000.0, 800.0, 200.0]))?;
/// let mut row = [-1.0, 1.0];
/// calibration.apply(&mut row);
/// assert!((row[1] - 0.8).abs() < 0.01);
/// # Ok::<(), seqlore_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Calibration {
    sharpness: f64,
    offsets: Vec<f64>,
}

/// A loss, and its first and second derivatives by each offset and then by the sharpness.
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
        // The sharpness moves about each class's mean score, which nearly parts it from the offsets.
        let total: f64 = weights.iter().sum::<f64>().max(f64::MIN_POSITIVE);
        let mean = |class| {
            let column = scores.column(class).into_iter().zip(weights.iter());
            column.map(|(&score, weight)| f64::from(score) * weight).sum::<f64>() / total
        };
        let means: Vec<f64> = (0..classes).map(mean).collect();

        let mut best = Self { sharpness: SHARPNESS_PRIOR.0, offsets: vec![0.0; classes] };
        let (mut slope, mut length) = (best.slope(scores, labels, &weights, &means), 0.5);
        for _ in 0..200 {
            let step = |place: usize| -length * slope.first[place] / slope.second[place];
            let sharpen = step(classes).max(-best.sharpness / 2.0);
            let offset = |class: usize| best.offsets[class] + step(class) - sharpen * means[class];
            let offsets = (0..classes).map(offset).collect();
            let next = Self { sharpness: best.sharpness + sharpen, offsets };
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
        let (classes, (usual, strength)) = (means.len(), SHARPNESS_PRIOR);
        let mut slope = Slope {
            loss: strength * (self.sharpness / usual - self.sharpness.ln()),
            first: self.offsets.clone(),
            second: vec![1.0; classes],
        };
        let mut first = strength * (1.0 / usual - 1.0 / self.sharpness);
        let mut second = strength / self.sharpness.powi(2);
        for (offset, mean) in self.offsets.iter().zip(means) {
            slope.loss += offset * offset / 2.0;
            first -= offset * mean;
            second += mean * mean;
        }
        let mut shares = vec![0.0; classes];
        for ((row, &label), weight) in scores.rows().into_iter().zip(labels).zip(weights) {
            shares.iter_mut().zip(row).for_each(|(share, &score)| *share = score);
            let normaliser = self.normalise(&mut shares);
            let centred = |class: usize| f64::from(row[class]) - means[class];
            let (mut expected, mut squares) = (0.0, 0.0);
            for (class, share) in shares.iter().map(|&share| f64::from(share)).enumerate() {
                slope.first[class] += weight * (share - f64::from(class == label));
                slope.second[class] += weight * share * (1.0 - share);
                expected += share * centred(class);
                squares += share * centred(class).powi(2);
            }
            slope.loss += weight * (normaliser - self.logit(label, row[label]));
            first += weight * (expected - centred(label));
            second += weight * (squares - expected * expected).max(0.0);
        }
        slope.first.push(first);
        slope.second.push(second);
        slope
    }

    fn logit(&self, class: usize, score: f32) -> f64 {
        self.sharpness * f64::from(score) + self.offsets.get(class).unwrap_or(&0.0)
    }

    /// Turns scores into probabilities, and gives the logarithm of what they were divided by.
    fn normalise(&self, scores: &mut [f32]) -> f64 {
        let logits = scores.iter().enumerate().map(|(class, &score)| self.logit(class, score));
        let largest = logits.fold(f64::MIN, f64::max);
        for (class, score) in scores.iter_mut().enumerate() {
            *score = ((self.logit(class, *score) - largest) as f32).exp();
        }
        let total: f64 = scores.iter().map(|&share| f64::from(share)).sum();
        scores.iter_mut().for_each(|share| *share /= total as f32);
        largest + total.ln()
    }

    /// Turns one row's scores into its probabilities.
    pub fn apply(&self, scores: &mut [f32]) {
        self.normalise(scores);
    }

    /// Gives a class the probability 0.
    pub(super) fn rule_out(&mut self, class: usize) {
        self.offsets[class] = -1e30;
    }
}
