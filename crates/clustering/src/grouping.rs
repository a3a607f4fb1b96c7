//! How distances become clusters.

use std::fmt;
use std::ops::RangeInclusive;
use std::sync::Arc;

use seqlore_cluster::{Dendrogram, KMedoids, Linkage, Steps};
use seqlore_core::{Clusterer, Condensed, Context, Error, Partition, Result, labels};

use crate::{Criterion, Details, Fit, k_range};

/// Up to this many rows a copy of the matrix (191 MiB) is cheaper than computing it again.
const COPIED_ROWS: usize = crate::fitting::MOST_ROWS;

/// How distances become clusters.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Grouping {
    /// A cut of a dendrogram. A new row joins the cluster of its nearest fitted row.
    Linkage(Linkage),
    /// k-medoids. A new row joins its nearest medoid.
    Medoids(KMedoids),
    /// Made by [`custom`](Self::custom). A new row joins the cluster of its nearest fitted row.
    Custom(CustomGrouping),
}

type Partitioner = dyn Fn(&Condensed, usize, &[f64], &Context) -> Result<Vec<usize>> + Send + Sync;

/// A clusterer of distances inside a [`Grouping`].
#[derive(Clone)]
pub struct CustomGrouping(Arc<Partitioner>);

impl fmt::Debug for CustomGrouping {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("CustomGrouping").finish_non_exhaustive()
    }
}

impl Default for Grouping {
    fn default() -> Self {
        Self::Linkage(Linkage::Ward)
    }
}

impl Grouping {
    /// Groups with any clusterer of distances, such as
    /// [`Spectral`](seqlore_cluster::spectral::Spectral) or one's own. It may leave rows as
    /// [`NOISE`](crate::NOISE).
    pub fn custom(clusterer: impl Clusterer<Condensed> + 'static) -> Self {
        Self::Custom(CustomGrouping(Arc::new(move |distances, k, weights, context| {
            let found = clusterer.cluster(distances, k, Some(weights), context)?;
            Error::check_len("labels from the clusterer", found.labels().len(), distances.len())?;
            if labels::count_clusters(found.labels()) > k {
                return Err(Error::data(format!("the clusterer's labels must be below k, {k}")));
            }
            Ok(found.labels().to_vec())
        })))
    }

    /// Whether each k takes a fit of its own.
    pub fn refits(&self) -> bool {
        !matches!(self, Self::Linkage(_))
    }

    /// Clusters the rows of the matrix that `compute` gives; it is called again if linkage uses up
    /// a large one. Without `k`, the best silhouette decides. The fit's model is the list of rows
    /// with which new ones must be compared.
    pub fn fit(
        &self,
        compute: impl Fn() -> Result<Condensed>,
        k: Option<usize>,
        weights: &[f64],
        context: &Context,
    ) -> Result<Fit<Vec<usize>>> {
        self.fit_within(compute, k_range(k), Criterion::Silhouette, weights, context)
    }

    /// As [`fit`](Self::fit), with the k in `range` that is best by `criterion`.
    pub fn fit_within(
        &self,
        compute: impl Fn() -> Result<Condensed>,
        range: RangeInclusive<usize>,
        criterion: Criterion,
        weights: &[f64],
        context: &Context,
    ) -> Result<Fit<Vec<usize>>> {
        let mut distances = compute()?;
        let (labels, kept, details) = match self {
            Self::Linkage(linkage) => {
                let dendrogram = if distances.len() <= COPIED_ROWS {
                    linkage.fit_copy(&distances, Some(weights), context)?
                } else {
                    let dendrogram = linkage.fit(distances, Some(weights), context)?;
                    distances = compute()?;
                    dendrogram
                };
                return Self::cut(dendrogram, distances, range, criterion, weights, context);
            }
            Self::Medoids(method) => {
                let fit = |k| method.cluster(&distances, k, Some(weights), context);
                let cut = |k| Ok(fit(k)?.labels);
                let (k, details) =
                    criterion.choose(&distances, range, Steps::Widening, cut, weights, context)?;
                let found = fit(k)?;
                (found.labels, found.medoids, details)
            }
            Self::Custom(CustomGrouping(partition)) => {
                let cut = |k| partition(&distances, k, weights, context);
                let (k, details) =
                    criterion.choose(&distances, range, Steps::Widening, cut, weights, context)?;
                (cut(k)?, Vec::from_iter(0..distances.len()), details)
            }
        };
        Ok(Fit { details, ..Fit::new(labels, kept, distances) })
    }

    /// The cut of a `dendrogram` of the `distances` that is best by `criterion`.
    pub(crate) fn cut(
        dendrogram: Dendrogram,
        distances: Condensed,
        range: RangeInclusive<usize>,
        criterion: Criterion,
        weights: &[f64],
        context: &Context,
    ) -> Result<Fit<Vec<usize>>> {
        let cut = |k| dendrogram.cut(k);
        let (k, details) =
            criterion.choose(&distances, range, Steps::Every, cut, weights, context)?;
        let fit = Fit::new(cut(k)?, Vec::from_iter(0..distances.len()), distances);
        Ok(Fit { details: Details { dendrogram: Some(dendrogram), ..details }, ..fit })
    }
}
