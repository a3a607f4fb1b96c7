//! smartcore's classifiers at the end of a pipeline.

use seqlore_core::{Classifier, Context, Dense, Error, Predict, Result};
use serde::{Deserialize, Serialize};
use smartcore::api::Predictor;
use smartcore::error::Failed;
use smartcore::linalg::basic::matrix::DenseMatrix;

use crate::saved::{ensure, is_shape};
use crate::training::{Training, check_features};

type Matrix = DenseMatrix<f64>;

/// A smartcore classifier, given as the call that fits it.
///
/// smartcore takes no weights, so each row is repeated as often as its weight, rounded and at
/// least once. Its `Predictor` gives only labels, so the predicted class scores 1 and others 0.
///
/// ```
/// use seqlore_classify::{Classifier, Context, Predict, Smartcore, ndarray::array};
/// use smartcore::linear::logistic_regression::LogisticRegression;
///
/// let logistic = Smartcore::new(|x, y| LogisticRegression::fit(x, y, Default::default()));
/// let (rows, context) = (array![[0.0], [1.0], [4.0], [5.0]], Context::default());
/// let model = logistic.fit(&rows, &[0, 0, 1, 1], None, &context)?;
/// assert_eq!(model.predict(&array![[0.5], [4.5]], &context)?, [0, 1]);
/// # Ok::<(), seqlore_classify::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Smartcore<F> {
    fit: F,
}

/// A fitted [`Smartcore`]. It can be saved if smartcore's `serde` feature is on.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(try_from = "SavedSmartcoreModel<M>")]
pub struct SmartcoreModel<M> {
    /// smartcore's own model. Its classes are those that had rows, numbered from 0.
    pub inner: M,
    classes: Vec<usize>,
    class_count: usize,
    feature_count: usize,
}

#[derive(Deserialize)]
struct SavedSmartcoreModel<M> {
    inner: M,
    classes: Vec<usize>,
    class_count: usize,
    feature_count: usize,
}

impl<M> TryFrom<SavedSmartcoreModel<M>> for SmartcoreModel<M> {
    type Error = Error;

    fn try_from(saved: SavedSmartcoreModel<M>) -> Result<Self> {
        let SavedSmartcoreModel { inner, classes, class_count, feature_count } = saved;
        let is_sound = is_shape(class_count, feature_count)
            && classes.iter().all(|&class| class < class_count);
        ensure(is_sound, "smartcore model")?;
        Ok(Self { inner, classes, class_count, feature_count })
    }
}

impl<F> Smartcore<F> {
    /// Wraps a call such as `|x, y| RandomForestClassifier::fit(x, y, parameters.clone())`.
    pub fn new<M>(fit: F) -> Self
    where
        F: Fn(&Matrix, &Vec<u32>) -> Result<M, Failed>,
    {
        Self { fit }
    }
}

fn failed(error: Failed) -> Error {
    Error::Other(format!("smartcore: {error}").into())
}

fn matrix(features: &Dense, rows: &[usize]) -> Result<Matrix> {
    let values = rows.iter().flat_map(|&row| features.row(row)).map(|&value| value.into());
    Matrix::new(rows.len(), features.ncols(), values.collect(), false).map_err(failed)
}

impl<F, M> Classifier<Dense> for Smartcore<F>
where
    F: Fn(&Matrix, &Vec<u32>) -> Result<M, Failed> + Send + Sync,
    M: Predictor<Matrix, Vec<u32>> + Send + Sync,
{
    type Model = SmartcoreModel<M>;

    fn fit(
        &self,
        rows: &Dense,
        labels: &[usize],
        weights: Option<&[f64]>,
        context: &Context,
    ) -> Result<Self::Model> {
        let training = Training::of_features(rows, labels, weights, context)?;
        let copies = || training.weights.iter().map(|weight| (weight.round() as usize).max(1));
        context.check_memory::<f64>(
            copies().fold(0, usize::saturating_add).saturating_mul(rows.ncols()),
            "smartcore's copy of the rows",
            "train on a sample of them",
        )?;
        let repeated: Vec<usize> = (training.rows.iter().zip(copies()))
            .flat_map(|(&row, copies)| std::iter::repeat_n(row, copies))
            .collect();
        let mut classes = training.labels;
        classes.dedup();
        let number = |&row: &usize| classes.partition_point(|&class| class < labels[row]) as u32;
        let numbers = repeated.iter().map(number).collect();
        let inner = (self.fit)(&matrix(rows, &repeated)?, &numbers).map_err(failed)?;
        let (class_count, feature_count) = (training.classes.len(), rows.ncols());
        Ok(SmartcoreModel { inner, classes, class_count, feature_count })
    }
}

impl<M: Predictor<Matrix, Vec<u32>> + Send + Sync> Predict<Dense> for SmartcoreModel<M> {
    fn scores(&self, rows: &Dense, _: &Context) -> Result<Dense> {
        check_features(rows, self.feature_count)?;
        let mut scores = Dense::zeros((rows.nrows(), self.class_count));
        if rows.nrows() > 0 {
            let all: Vec<usize> = (0..rows.nrows()).collect();
            let numbers = self.inner.predict(&matrix(rows, &all)?).map_err(failed)?;
            for (mut scores, number) in scores.outer_iter_mut().zip(numbers) {
                let class = self.classes.get(number as usize);
                scores[*class.ok_or_else(|| Error::data("smartcore gave an unknown class"))?] = 1.0;
            }
        }
        Ok(scores)
    }
}
