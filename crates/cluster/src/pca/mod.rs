//! Principal components of features, and principal coordinates of distances.

mod centred;
mod dual;
mod panels;
mod scaling;

pub use scaling::classical_scaling;
use seqlore_core::{Context, Dense, Error, Result, linalg};
use serde::{Deserialize, Serialize};

use crate::checks;
use crate::krylov::{self, Effort};
use centred::Centred;

/// Truncated, weighted principal component analysis.
///
/// It uses the randomised block Krylov method of Musco and Musco (2015), and is exact for up to 64
/// features. A pass over the rows takes O(n d c) time for c components, and the rows are not copied.
///
/// ```
/// use seqlore_cluster::{Context, Pca, ndarray::array};
///
/// let rows = array![[0.0, 0.0], [3.0, 4.0], [6.0, 8.0]];
/// let model = Pca::new(1).fit(&rows, None, &Context::default())?;
/// let scores = model.transform(&rows)?;
/// assert!((scores[[2, 0]] - 5.0).abs() < 1e-5);
/// # Ok::<(), seqlore_cluster::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pca {
    /// The number of components. There are fewer if the rows have fewer features.
    pub components: usize,
    /// The most Krylov steps, each at most one pass over the rows: 8 by default.
    pub max_passes: usize,
    /// The steps end once one adds at most this share to each variance, on average: 0.01 by
    /// default. What is then still missing is usually far less.
    pub tolerance: f64,
}

impl Pca {
    /// The defaults, for this many components.
    pub fn new(components: usize) -> Self {
        Self { components, max_passes: 8, tolerance: 0.01 }
    }

    /// Finds the directions of greatest weighted variance.
    pub fn fit(
        &self,
        rows: &Dense,
        weights: Option<&[f64]>,
        context: &Context,
    ) -> Result<PcaModel> {
        let shares = shares(weights, rows.nrows())?;
        let width = rows.ncols();
        if self.components == 0 {
            return Err(Error::parameter("components", "PCA needs at least 1"));
        }
        if width == 0 {
            return Err(Error::data("the rows have no features"));
        }
        let rows = rows.as_standard_layout();
        let values = rows.as_slice().unwrap_or_default();
        let (mean, total_variance) = centred::moments(values, width, &shares)?;
        let centred = Centred { values, mean: &mean };
        let count = self.components.min(width);
        let (variances, axes) = if worth_squaring(width, count) {
            let covariance = centred.covariance(&shares, context)?;
            krylov::leading(width, count, self.effort(4), context, |vectors| {
                linalg::product(vectors, covariance.view())
            })?
        } else {
            krylov::leading(width, count, self.effort(0), context, |vectors| {
                centred.covariance_times(vectors, &shares, context)
            })?
        };
        let variances = variances.into_iter().map(|variance| variance.max(0.0)).collect();
        Ok(PcaModel { mean, axes, variances, total_variance })
    }

    /// [`fit`](Self::fit), then [`transform`](PcaModel::transform) of the same rows, but for
    /// the sign of each column. Few rows of many features take a shorter way, through their dot products.
    pub fn fit_transform(
        &self,
        rows: &Dense,
        weights: Option<&[f64]>,
        context: &Context,
    ) -> Result<Dense> {
        let (height, width) = rows.dim();
        let count = self.components.min(width);
        if count > 0 && height < width && worth_squaring(height, count) {
            return dual::scores(rows, &shares(weights, height)?, count, self.effort(4), context);
        }
        self.fit(rows, weights, context)?.transform(rows)
    }

    fn effort(&self, warm_up: usize) -> Effort {
        Effort { warm_up, max_passes: self.max_passes, tolerance: self.tolerance }
    }
}

/// A fitted [`Pca`]. Variances are divided by the total weight, not by one less.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "SavedPca")]
#[non_exhaustive]
pub struct PcaModel {
    /// The weighted mean of the rows.
    pub mean: Vec<f32>,
    /// A unit row for each component, with its largest entry positive.
    pub axes: Dense,
    /// The variance along each axis, largest first.
    pub variances: Vec<f64>,
    /// The sum of the variances of all features.
    pub total_variance: f64,
}

#[derive(Deserialize)]
struct SavedPca {
    mean: Vec<f32>,
    axes: Dense,
    variances: Vec<f64>,
    total_variance: f64,
}

impl TryFrom<SavedPca> for PcaModel {
    type Error = Error;

    fn try_from(SavedPca { mean, axes, variances, total_variance }: SavedPca) -> Result<Self> {
        let is_finite = mean.iter().chain(&axes).all(|value| value.is_finite());
        if is_finite && axes.dim() == (variances.len(), mean.len()) {
            return Ok(Self { mean, axes, variances, total_variance });
        }
        Err(Error::data("the principal axes do not match their mean and variances"))
    }
}

impl PcaModel {
    /// The coordinates of each row along the axes.
    pub fn transform(&self, rows: &Dense) -> Result<Dense> {
        Error::check_width(rows.ncols(), self.mean.len())?;
        Error::check_width(rows.ncols(), self.axes.ncols().max(1))?;
        let rows = rows.as_standard_layout();
        let centred = Centred { values: rows.as_slice().unwrap_or_default(), mean: &self.mean };
        let scores = centred.project(self.axes.view());
        if scores.iter().all(|score| score.is_finite()) {
            Ok(scores)
        } else {
            Err(checks::not_finite())
        }
    }
}

/// Whether a whole square matrix of this side costs less than the usual passes over the rows.
fn worth_squaring(side: usize, count: usize) -> bool {
    side <= (12 * krylov::block_height(count)).min(2048)
}

/// Each row's part of the total weight.
fn shares(weights: Option<&[f64]>, rows: usize) -> Result<Vec<f64>> {
    let weights = checks::weights_of(weights, rows)?;
    let total: f64 = weights.iter().sum();
    Ok(weights.iter().map(|weight| weight / total).collect())
}
