//! Nearest neighbours.

use rayon::prelude::*;
use seqlore_core::ndarray::{Array1, ArrayView1, Axis};
use seqlore_core::{Classifier, Context, Dense, Error, Predict, Result, labels, linalg};
use serde::{Deserialize, Serialize};

use crate::Explain;
use crate::saved::{ensure, is_shape, is_weight};
use crate::training::{LARGEST_FEATURE, Training, centred, check_features};

/// Rows that one task compares with the training rows; few, so that its memory is reused.
const BATCH: usize = 256;
/// Training rows that are passed over together if none is near.
const RUN: usize = 32;
/// Squared distances this close, as a share of their size, are equal but for rounding.
const TIE: f32 = 1e-5;

/// A vote among the nearest training rows by Euclidean distance.
///
/// Every row as near as the last neighbour votes too, each with its weight, and a class's score is
/// its share of the vote. One matrix product finds the candidates, whose distances are then taken
/// directly: `O(n d)` time for each row predicted, with `n` training rows of `d` features.
///
/// ```
/// use seqlore_classify::{Classifier, Context, Knn, Predict, ndarray::array};
///
/// let context = Context::default();
/// let model = Knn::default().fit(&array![[0.0], [2.0]], &[0, 1], None, &context)?;
/// assert_eq!(model.scores(&array![[0.5], [1.0]], &context)?, array![[1.0, 0.0], [0.5, 0.5]]);
/// # Ok::<(), seqlore_classify::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Knn {
    /// The weight of the rows that vote; 1 by default.
    pub neighbours: usize,
}

impl Default for Knn {
    fn default() -> Self {
        Self { neighbours: 1 }
    }
}

/// A fitted [`Knn`], which holds the training rows.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "SavedKnnModel")]
pub struct KnnModel {
    neighbours: usize,
    class_count: usize,
    mean: Array1<f32>,
    centred: Dense,
    squared_norms: Array1<f32>,
    labels: Vec<usize>,
    weights: Vec<f64>,
}

#[derive(Deserialize)]
struct SavedKnnModel {
    neighbours: usize,
    class_count: usize,
    mean: Array1<f32>,
    centred: Dense,
    squared_norms: Array1<f32>,
    labels: Vec<usize>,
    weights: Vec<f64>,
}

impl TryFrom<SavedKnnModel> for KnnModel {
    type Error = Error;

    fn try_from(saved: SavedKnnModel) -> Result<Self> {
        let SavedKnnModel {
            neighbours,
            class_count,
            mean,
            centred,
            squared_norms,
            labels,
            weights,
        } = saved;
        let rows = labels.len();
        let is_sound = neighbours > 0
            && rows > 0
            && is_shape(class_count, mean.len())
            && centred.dim() == (rows, mean.len())
            && (squared_norms.len(), weights.len()) == (rows, rows)
            && mean.iter().chain(&centred).all(|value| value.abs() <= 2.0 * LARGEST_FEATURE)
            && squared_norms.iter().all(|norm| (0.0..f32::INFINITY).contains(norm))
            && labels.iter().all(|&label| label < class_count)
            && weights.iter().all(|&weight| is_weight(weight));
        ensure(is_sound, "model of neighbours")?;
        Ok(Self { neighbours, class_count, mean, centred, squared_norms, labels, weights })
    }
}

impl Classifier<Dense> for Knn {
    type Model = KnnModel;

    fn fit(
        &self,
        rows: &Dense,
        labels: &[usize],
        weights: Option<&[f64]>,
        context: &Context,
    ) -> Result<KnnModel> {
        if self.neighbours == 0 {
            return Err(Error::parameter("neighbours", "must be at least 1"));
        }
        let training = Training::of_features(rows, labels, weights, context)?;
        // Dot products of centred rows lose fewer digits.
        let mean = training.mean(rows, 0..training.rows.len()).mapv(|mean| mean as f32);
        let centred = centred(rows, &training.rows, &mean);
        Ok(KnnModel {
            neighbours: self.neighbours,
            class_count: training.classes.len(),
            mean,
            squared_norms: centred.map_axis(Axis(1), |row| row.dot(&row)),
            centred,
            labels: training.labels,
            weights: training.weights,
        })
    }
}

impl KnnModel {
    /// The distance within which the (distance, row) pairs weigh enough, or infinity. It reorders
    /// them.
    fn radius(&self, others: &mut [(f32, usize)]) -> f32 {
        let nearer = |a: &(f32, usize), b: &(f32, usize)| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1));
        let mut count = self.neighbours.min(others.len());
        loop {
            others.select_nth_unstable_by(count - 1, nearer);
            others[..count].sort_unstable_by(nearer);
            let mut weight = 0.0;
            let enough = others[..count].iter().find(|&&(_, other)| {
                weight += self.weights[other];
                weight >= self.neighbours as f64
            });
            match enough {
                Some(&(distance, _)) => return distance,
                None if count == others.len() => return f32::INFINITY,
                None => count = (4 * count).min(others.len()),
            }
        }
    }

    /// The share of each class among the neighbours of a centred row.
    fn vote(&self, row: ArrayView1<f32>, products: &[f32]) -> Array1<f32> {
        let own = row.dot(&row);
        let rounding = 2.0 * TIE + 4.0 * f32::EPSILON * (row.len() as f32).sqrt();
        // The squared distance, moved up or down by its greatest rounding error.
        let bound = |norm: f32, product: f32, side: f32| {
            own + norm - 2.0 * product + side * rounding * (own + norm)
        };
        let norms = self.squared_norms.as_slice().expect("an owned vector is contiguous");
        let pair = |other: usize| (bound(norms[other], products[other], 1.0), other);

        // One pass drops the rows that are further than the neighbours found so far.
        let (mut others, mut radius) = (Vec::new(), f32::INFINITY);
        let mut room = self.neighbours.saturating_mul(2).max(RUN);
        for (run, (norms, products)) in norms.chunks(RUN).zip(products.chunks(RUN)).enumerate() {
            let within = |(&norm, &product)| bound(norm, product, -1.0) <= radius;
            let near = norms.iter().zip(products).map(within);
            if near.clone().fold(false, |any, near| any | near) {
                others.extend((run * RUN..).zip(near).filter(|it| it.1).map(|it| pair(it.0)));
            }
            if others.len() >= room {
                radius = self.radius(&mut others);
                room = others.len().saturating_mul(2);
            }
        }
        let radius = self.radius(&mut others);
        others.retain(|&(_, other)| bound(norms[other], products[other], -1.0) <= radius);
        others.sort_unstable_by_key(|&(_, other)| other);
        let mut difference = row.to_owned();
        for (distance, other) in &mut others {
            difference.assign(&row);
            difference -= &self.centred.row(*other);
            *distance = difference.dot(&difference);
        }

        let radius = self.radius(&mut others) * (1.0 + TIE);
        let mut votes = Array1::<f64>::zeros(self.class_count);
        for &(_, other) in others.iter().filter(|(distance, _)| *distance <= radius) {
            votes[self.labels[other]] += self.weights[other];
        }
        let total = votes.sum();
        votes.mapv(|votes| (votes / total) as f32)
    }
}

impl Explain for KnnModel {
    /// For each class and feature, how far the class's mean lies above that of all rows.
    fn evidence(&self) -> Dense {
        let sizes = labels::sizes(&self.labels, &self.weights);
        let mut evidence = Dense::zeros((self.class_count, self.mean.len()));
        for ((row, &label), weight) in
            self.centred.outer_iter().zip(&self.labels).zip(&self.weights)
        {
            evidence.row_mut(label).scaled_add((weight / sizes[label]) as f32, &row);
        }
        evidence
    }

    fn summary(&self) -> String {
        "nearest neighbours".into()
    }
}

impl Predict<Dense> for KnnModel {
    fn scores(&self, rows: &Dense, context: &Context) -> Result<Dense> {
        check_features(rows, self.mean.len())?;
        let mut scores = Dense::zeros((rows.nrows(), self.class_count));
        let batches = rows.axis_chunks_iter(Axis(0), BATCH).into_par_iter();
        let outs = scores.axis_chunks_iter_mut(Axis(0), BATCH);
        batches.zip(outs).try_for_each(|(batch, mut scores)| {
            let batch = &batch - &self.mean;
            let products = linalg::product(batch.view(), self.centred.t())?;
            (scores.outer_iter_mut().into_par_iter().enumerate()).for_each(|(row, mut scores)| {
                let products = products.row(row).to_slice().expect("a product is stored by rows");
                scores.assign(&self.vote(batch.row(row), products));
            });
            context.check()
        })?;
        Ok(scores)
    }
}
