//! Gaussian naive Bayes.

use rayon::prelude::*;
use seqlore_core::ndarray::{Array1, ArrayView1, Axis, Zip};
use seqlore_core::{Classifier, Context, Dense, Error, Predict, Result};
use serde::{Deserialize, Serialize};

use crate::Explain;
use crate::saved::{are_finite, ensure, is_shape};
use crate::training::{Training, check_features};

/// A feature with this many distinct values counts as continuous.
const MOST_LEVELS: usize = 128;

/// A normal distribution for each class and feature, with the features taken as independent.
///
/// As in WEKA, no standard deviation is below a sixth of the mean gap between the feature's
/// distinct values, so that a feature that is constant in one class cannot veto it. Features that
/// are constant in all rows are ignored. Scores are posterior probabilities. Fitting is linear in
/// the size of the matrix.
///
/// ```
/// use seqlore_classify::{Classifier, Context, NaiveBayes, Predict, ndarray::array};
///
/// let (rows, context) = (array![[0.0, 7.0], [0.0, 7.0], [1.0, 7.0]], Context::default());
/// let model = NaiveBayes.fit(&rows, &[0, 0, 1], None, &context)?;
/// assert_eq!(model.predict(&array![[0.2, 7.0], [0.8, 9.0]], &context)?, [0, 1]);
/// # Ok::<(), seqlore_classify::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct NaiveBayes;

/// A fitted [`NaiveBayes`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "SavedNaiveBayesModel")]
pub struct NaiveBayesModel {
    /// The mean of all rows.
    mean: Array1<f32>,
    /// `None` for a class without rows.
    classes: Vec<Option<Gaussian>>,
}

#[derive(Deserialize)]
struct SavedNaiveBayesModel {
    mean: Array1<f32>,
    classes: Vec<Option<Gaussian>>,
}

impl TryFrom<SavedNaiveBayesModel> for NaiveBayesModel {
    type Error = Error;

    fn try_from(saved: SavedNaiveBayesModel) -> Result<Self> {
        let SavedNaiveBayesModel { mean, classes } = saved;
        let fits = |values: &Array1<f32>| values.len() == mean.len() && are_finite(values);
        let is_gaussian = |class: &Gaussian| {
            fits(&class.mean) && fits(&class.inverse_sd) && class.log_peak.is_finite()
        };
        let is_sound = is_shape(classes.len(), mean.len())
            && are_finite(&mean)
            && classes.iter().any(Option::is_some)
            && classes.iter().flatten().all(is_gaussian);
        ensure(is_sound, "naive Bayes model")?;
        Ok(Self { mean, classes })
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Gaussian {
    mean: Array1<f32>,
    /// One over each standard deviation, or 0 for an ignored feature.
    inverse_sd: Array1<f32>,
    /// The log of the prior times the density at the mean, but for a constant.
    log_peak: f64,
}

impl Classifier<Dense> for NaiveBayes {
    type Model = NaiveBayesModel;

    fn fit(
        &self,
        rows: &Dense,
        labels: &[usize],
        weights: Option<&[f64]>,
        context: &Context,
    ) -> Result<NaiveBayesModel> {
        let training = Training::of_features(rows, labels, weights, context)?;
        let columns = rows.axis_iter(Axis(1)).into_par_iter();
        let floors =
            Array1::from_vec(columns.map(|column| floor(column, &training.rows)).collect());
        context.check()?;

        let classes = training.classes.par_iter().map(|class| {
            if class.is_empty() {
                return None;
            }
            let size: f64 = training.weights[class.clone()].iter().sum();
            let mean = training.mean(rows, class.clone());
            let mut variance = Array1::<f64>::zeros(rows.ncols());
            for place in class.clone() {
                let share = training.weights[place] / size;
                Zip::from(&mut variance).and(rows.row(training.rows[place])).and(&mean).for_each(
                    |variance, &value, mean| *variance += share * (f64::from(value) - mean).powi(2),
                );
            }
            let inverse_sd = Zip::from(&variance).and(&floors).map_collect(|variance, &floor| {
                if floor.is_normal() { (variance.sqrt() as f32).max(floor).recip() } else { 0.0 }
            });
            let used = inverse_sd.iter().filter(|&&inverse_sd| inverse_sd > 0.0);
            let log_peak = size.ln() + used.map(|&value| f64::from(value).ln()).sum::<f64>();
            Some(Gaussian { mean: mean.mapv(|mean| mean as f32), inverse_sd, log_peak })
        });
        let mean = training.mean(rows, 0..training.rows.len()).mapv(|mean| mean as f32);
        Ok(NaiveBayesModel { mean, classes: classes.collect() })
    }
}

/// The least standard deviation of a feature; 0 if it is constant.
fn floor(column: ArrayView1<f32>, rows: &[usize]) -> f32 {
    let mut levels: Vec<f32> = Vec::with_capacity(MOST_LEVELS);
    let (mut lowest, mut highest) = (f32::MAX, f32::MIN);
    for value in rows.iter().map(|&row| column[row]) {
        (lowest, highest) = (lowest.min(value), highest.max(value));
        // Without an early exit the comparison runs in SIMD lanes.
        let known = || levels.iter().fold(false, |known, &level| known | (level == value));
        if levels.len() < MOST_LEVELS && !known() {
            levels.push(value);
        }
    }
    (highest - lowest) / (6 * (levels.len() - 1).max(1)) as f32
}

impl Gaussian {
    fn log_joint(&self, row: ArrayView1<f32>, deviations: &mut Array1<f32>) -> f64 {
        Zip::from(&mut *deviations).and(row).and(&self.mean).and(&self.inverse_sd).for_each(
            |deviation, value, mean, inverse_sd| *deviation = (value - mean) * inverse_sd,
        );
        self.log_peak - f64::from(deviations.dot(deviations).min(f32::MAX)) / 2.0
    }
}

impl Explain for NaiveBayesModel {
    /// For each class and feature, how many of the class's standard deviations its mean lies above
    /// that of all rows.
    fn evidence(&self) -> Dense {
        let mut evidence = Dense::zeros((self.classes.len(), self.mean.len()));
        for (mut evidence, class) in evidence.outer_iter_mut().zip(&self.classes) {
            if let Some(class) = class {
                evidence.assign(&((&class.mean - &self.mean) * &class.inverse_sd));
            }
        }
        evidence
    }

    fn summary(&self) -> String {
        "Gaussian naive Bayes".into()
    }
}

impl Predict<Dense> for NaiveBayesModel {
    fn scores(&self, rows: &Dense, context: &Context) -> Result<Dense> {
        check_features(rows, self.mean.len())?;
        let mut scores = Dense::zeros((rows.nrows(), self.classes.len()));
        let work = scores.outer_iter_mut().into_par_iter().zip(rows.outer_iter());
        work.try_for_each(|(mut scores, row)| {
            let mut deviations = row.to_owned();
            let log_joint = |class: &Option<Gaussian>| match class {
                Some(class) => class.log_joint(row, &mut deviations),
                None => f64::NEG_INFINITY,
            };
            let logs: Array1<f64> = self.classes.iter().map(log_joint).collect();
            let largest = logs.fold(f64::MIN, |largest, &log| largest.max(log));
            let odds = logs.mapv(|log| (log - largest).exp());
            let total = odds.sum();
            scores.zip_mut_with(&odds, |score, odds| *score = (odds / total) as f32);
            context.check()
        })?;
        Ok(scores)
    }
}
