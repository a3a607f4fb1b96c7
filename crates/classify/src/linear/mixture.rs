//! Chooses the weight of each view and the penalty by their marginal likelihood.

use rayon::prelude::*;
use seqlore_core::ndarray::s;
use seqlore_core::{Context, Dense, Error, Result, labels, linalg, weights};
use serde::{Deserialize, Serialize};

use super::targets::count_classes;

const ROUNDS: usize = 4;

/// The weight of each view, and the penalty that suits them.
///
/// The classes are taken as a Gaussian process whose covariance is a weighted sum of the views' dot
/// products, plus noise. MacKay's fixed point raises the likelihood of the labels: each weight,
/// and the noise, grows by how much of them it explains over how much it would by chance. It starts
/// from equal weights and stops after a few rounds, so it strays only as far as the data insists.
///
/// Time is cubic in the rows; a few hundred are enough.
///
/// ```
/// use seqlore_classify::linear::Mixture;
/// use seqlore_classify::{Context, Dense};
///
/// let labels: Vec<usize> = (0..30).map(|row| row % 2).collect();
/// let agree = |modulus| Dense::from_shape_fn((30, 30), |(i, j)| f32::from(i % modulus == j % modulus));
/// let mixture = Mixture::fit(&[agree(3), agree(2)], &labels, None, &Context::default())?;
/// assert!(mixture.weights[1] > 0.99);
/// # Ok::<(), seqlore_classify::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Mixture {
    /// A weight for each view; they sum to 1.
    pub weights: Vec<f64>,
    /// The noise over the signal, which is `1 / 2c` for a [`LinearSvm`](super::LinearSvm).
    pub penalty: f64,
}

impl Mixture {
    /// Learns from each view's dot products of all pairs of rows, which should have about unit length.
    pub fn fit(
        products: &[Dense],
        labels: &[usize],
        weights: Option<&[f64]>,
        context: &Context,
    ) -> Result<Self> {
        let size = labels.len();
        let weights = weights::or_ones(weights, size)?;
        let classes = count_classes(labels, &weights)?;
        if products.is_empty() || products.iter().any(|view| view.dim() != (size, size)) {
            return Err(Error::data(format!("give at least one view, each {size} by {size}")));
        }
        // Copies of a row seldom have independent labels, so many count for no more than a few.
        let noise: Vec<f64> =
            weights.iter().map(|weight| weight.clamp(1e-6, 4.0).recip()).collect();
        let sizes = labels::sizes(labels, &vec![1.0; size]);
        let targets = Dense::from_shape_fn((size, classes), |(row, class)| {
            f32::from(labels[row] == class) - (sizes[class] / size as f64) as f32
        });

        let mut mixture = Self::even(products.len());
        for _ in 0..ROUNDS {
            context.check()?;
            let mut covariance = Dense::ones((size, size));
            let rows = covariance.outer_iter_mut().into_par_iter().with_min_len(64);
            rows.enumerate().for_each(|(row, mut sums)| {
                for (view, &weight) in products.iter().zip(&mixture.weights) {
                    sums.scaled_add(weight as f32, &view.row(row));
                }
                sums[row] += (mixture.penalty * noise[row]) as f32;
            });
            let precision = linalg::positive_definite_inverse(covariance.view())?;
            let coefficients = linalg::product(precision.view(), targets.view())?;
            let scatter = linalg::gram(coefficients.view());

            let gain =
                |view: &Dense| (frobenius(view, &scatter) / frobenius(view, &precision)).max(0.0);
            let gains: Vec<f64> = products.par_iter().map(gain).collect();
            let on_noise = |of: &Dense| -> f64 {
                of.diag().iter().zip(&noise).map(|(&x, noise)| f64::from(x) * noise).sum()
            };
            let grown: Vec<f64> = mixture.weights.iter().zip(gains).map(|(w, g)| w * g).collect();
            let total: f64 = grown.iter().sum();
            let penalty = mixture.penalty * on_noise(&scatter) / on_noise(&precision) / total;
            if !(total.is_normal() && penalty.is_finite()) {
                break;
            }
            let weights = grown.iter().map(|weight| weight / total).collect();
            mixture = Self { weights, penalty: penalty.clamp(0.03, 100.0) };
        }
        Ok(mixture)
    }

    /// Whether a view's weight has clearly risen against the noise. That of a view in which the
    /// sample's rows share nothing of use moves with the noise, or falls.
    pub(super) fn outgrew_noise(&self, view: usize) -> bool {
        let start = Self::even(self.weights.len());
        self.weights[view] / self.penalty > 1.2 * start.weights[view] / start.penalty
    }

    /// Equal weights and a middling penalty.
    pub(super) fn even(views: usize) -> Self {
        Self { weights: vec![1.0 / views as f64; views], penalty: 0.3 }
    }
}

/// The sum of the products of two symmetric matrices' cells, from one triangle of each.
fn frobenius(a: &Dense, b: &Dense) -> f64 {
    let of_row = |row: usize| {
        let before = a.slice(s![row, ..row]).dot(&b.slice(s![row, ..row]));
        f64::from(2.0 * before + a[[row, row]] * b[[row, row]])
    };
    (0..a.nrows()).map(of_row).sum()
}
