//! k-means on dense rows.

mod lloyd;
mod seeding;
mod tiles;

use rayon::prelude::*;
use seqlore_core::{Clusterer, Context, Dense, Error, Partition, Result};
use serde::{Deserialize, Serialize};

use crate::checks;
use tiles::{Assignment, Tiles};

/// Weighted k-means: Lloyd's algorithm from several greedy k-means++ starts (Arthur and
/// Vassilvitskii, 2007). Each iteration takes O(n k d) time.
///
/// The start of least inertia wins, and the first among equals. Starts are drawn along the rows,
/// so put the rows in an order of their own, as [`Distinct`](seqlore_core::Distinct) does, for a
/// result that does not depend on the order of the input. If fewer than `k` rows differ, each
/// distinct row is a cluster, and there are fewer than `k`.
///
/// ```
/// use seqlore_cluster::{Clusterer, Context, KMeans, ndarray::array};
///
/// let rows = array![[0.0, 0.0], [0.0, 2.0], [9.0, 0.0], [9.0, 2.0]];
/// let fit = KMeans::default().cluster(&rows, 2, None, &Context::default())?;
/// assert_eq!(fit.inertia, 4.0);
/// assert_eq!(fit.centroids.assign(&array![[8.0, 1.0]])?, [fit.labels[2]]);
/// # Ok::<(), seqlore_cluster::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct KMeans {
    /// The number of starts: 10 by default.
    pub starts: usize,
    /// The most iterations of one start: 300 by default.
    pub max_iterations: usize,
    /// A start ends when the squared moves of its centroids sum to at most this share of the mean
    /// variance of a feature: 1e-4 by default. With 0 it runs until no row changes cluster.
    pub tolerance: f64,
}

impl Default for KMeans {
    fn default() -> Self {
        Self { starts: 10, max_iterations: 300, tolerance: 1e-4 }
    }
}

/// What [`KMeans`] found.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct KMeansFit {
    /// The cluster of each row.
    pub labels: Vec<usize>,
    /// The centre of each cluster.
    pub centroids: Centroids,
    /// The weighted sum of squared distances from the rows to their centroids.
    pub inertia: f64,
}

impl Partition for KMeansFit {
    fn labels(&self) -> &[usize] {
        &self.labels
    }
}

/// The centre of each cluster, as the rows of a matrix.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Dense")]
pub struct Centroids(pub Dense);

impl TryFrom<Dense> for Centroids {
    type Error = Error;

    fn try_from(centres: Dense) -> Result<Self> {
        let is_finite = centres.iter().all(|value| value.is_finite());
        is_finite.then_some(Self(centres)).ok_or_else(checks::not_finite)
    }
}

impl Centroids {
    /// The nearest centroid to each row; the first wins a tie.
    pub fn assign(&self, rows: &Dense) -> Result<Vec<usize>> {
        Error::check_width(rows.ncols(), self.0.ncols())?;
        if self.0.is_empty() {
            return Err(Error::data("there are no centroids to assign rows to"));
        }
        let tiles = Tiles::new(rows)?;
        let mut assignment = Assignment::new(&tiles);
        tiles.assign(&self.0, &mut assignment);
        Ok(assignment.into_labels())
    }
}

impl Clusterer<Dense> for KMeans {
    type Output = KMeansFit;

    fn cluster(
        &self,
        rows: &Dense,
        k: usize,
        weights: Option<&[f64]>,
        context: &Context,
    ) -> Result<KMeansFit> {
        let weights = checks::weights_of(weights, rows.nrows())?;
        checks::cluster_count(k, seqlore_core::weights::count_positive(&weights))?;
        let tiles = Tiles::new(rows)?;
        let settled = self.tolerance * lloyd::mean_variance(&tiles, &weights);
        let stage = context.stage("k-means", self.starts);
        let start = |start: usize| {
            let seeds = seeding::choose(&tiles, k, &weights, &context.derive("k-means", start))?;
            let fit =
                lloyd::refine(&tiles, seeds, &weights, self.max_iterations, settled, context)?;
            stage.advance(1).map(|()| fit)
        };
        let starts = (0..self.starts).into_par_iter().with_max_len(1).map(start);
        let better = |a: KMeansFit, b: KMeansFit| Ok(if b.inertia < a.inertia { b } else { a });
        (starts.try_reduce_with(better))
            .ok_or_else(|| Error::parameter("starts", "k-means needs at least 1"))?
    }
}
