//! A measure's distances, grouped by linkage or k-medoids.

use std::fmt;
use std::sync::Arc;

use rayon::prelude::*;
use seqlore_cluster::{KMedoids, Linkage, Steps, choose_k};
use seqlore_core::ndarray::ArrayView1;
use seqlore_core::{
    Clusterer, Condensed, Context, Error, Measure, Partition, Result, Sequences, Similarity,
    labels, pairwise,
};
use serde::{Deserialize, Serialize};

use crate::{Assign, ClusterMethod, Details, Fit};
use seqlore_core::in_batches;

/// Up to this many rows a copy of the matrix (191 MiB) is cheaper than computing it again.
const COPIED_ROWS: usize = crate::job::MOST_ROWS;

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

type Labeller = dyn Fn(&Condensed, usize, &[f64], &Context) -> Result<Vec<usize>> + Send + Sync;

/// A clusterer of distances inside a [`Grouping`].
#[derive(Clone)]
pub struct CustomGrouping(Arc<Labeller>);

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
    /// [`Spectral`](seqlore_cluster::spectral::Spectral) or one's own.
    pub fn custom(clusterer: impl Clusterer<Condensed> + 'static) -> Self {
        Self::Custom(CustomGrouping(Arc::new(move |distances, k, weights, context| {
            let found = clusterer.cluster(distances, k, Some(weights), context)?;
            Error::check_len("labels from the clusterer", found.labels().len(), distances.len())?;
            if labels::count(found.labels()) > k {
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
        let mut details = Details::default();
        let mut settle = |distances: &Condensed, most, steps, cut: &(dyn Fn(usize) -> _ + Sync)| {
            if let Some(k) = k {
                return Ok(k);
            }
            let (k, by_k) = choose_k(distances, Some(weights), most, steps, cut, context)?;
            details.by_k = by_k;
            Result::<usize>::Ok(k)
        };
        let distances = compute()?;
        let (labels, model, distances) = match self {
            Self::Linkage(linkage) => {
                let (dendrogram, distances) = if distances.len() <= COPIED_ROWS {
                    (linkage.fit_copy(&distances, Some(weights), context)?, distances)
                } else {
                    (linkage.fit(distances, Some(weights), context)?, compute()?)
                };
                let cut = |k| dendrogram.cut(k);
                let labels =
                    cut(settle(&distances, dendrogram.max_clusters(), Steps::Every, &cut)?)?;
                details.dendrogram = Some(dendrogram);
                (labels, (0..distances.len()).collect(), distances)
            }
            Self::Medoids(method) => {
                let fit = |k| method.cluster(&distances, k, Some(weights), context);
                let k =
                    settle(&distances, distances.len(), Steps::Widening, &|k| Ok(fit(k)?.labels))?;
                let found = fit(k)?;
                (found.labels, found.medoids, distances)
            }
            Self::Custom(CustomGrouping(cluster)) => {
                let cut = |k| cluster(&distances, k, weights, context);
                let labels = cut(settle(&distances, distances.len(), Steps::Widening, &cut)?)?;
                (labels, (0..distances.len()).collect(), distances)
            }
        };
        Ok(Fit { details, ..Fit::new(labels, model, distances) })
    }
}

/// The distances of any [`Measure`] between all pairs, then a [`Grouping`].
///
/// The [front page](crate) has an example.
#[derive(Clone, Debug)]
pub struct ByDistance<M> {
    /// Compares the rows.
    pub measure: M,
    /// Groups them.
    pub grouping: Grouping,
}

impl<M> ByDistance<M> {
    /// The method made of these parts.
    pub fn new(measure: M, grouping: Grouping) -> Self {
        Self { measure, grouping }
    }
}

impl<M: Measure> ClusterMethod for ByDistance<M> {
    type Model = NearestRow<M::Fitted>;

    fn fit(
        &self,
        rows: &Sequences,
        k: Option<usize>,
        weights: &[f64],
        context: &Context,
    ) -> Result<Fit<Self::Model>> {
        let similarity = self.measure.fit(rows, Some(weights))?;
        let distances = || pairwise::distances(&similarity, rows, context);
        let mut fit = self.grouping.fit(distances, k, weights, context)?;
        fit.details.distance = "the measure".into();
        let labels = labels::select(&fit.labels, &fit.model);
        Ok(fit.map_model(|kept| NearestRow { similarity, rows: rows.select(&kept), labels }))
    }

    fn chooses_on_a_sample(&self) -> bool {
        self.grouping.refits()
    }
}

/// A fitted [`ByDistance`]: a new row gets the cluster of the nearest of some rows.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct NearestRow<S> {
    similarity: S,
    rows: Sequences,
    labels: Vec<usize>,
}

impl<S: Similarity> Assign for NearestRow<S> {
    fn assign(&self, rows: &Sequences, context: &Context) -> Result<Vec<usize>> {
        let batch = ((1 << 24) / self.rows.len().max(1)).clamp(64, 1 << 16);
        in_batches(rows, batch, context, |rows, context| {
            let table = pairwise::cross_distances(&self.similarity, &self.rows, rows, context)?;
            let nearest = |row: ArrayView1<f32>| {
                // Distances sort as their bits do, and the search for the least integer vectorises.
                let bits = |distance: &f32| distance.abs().to_bits().cast_signed();
                let least = row.fold(i32::MAX, |least, distance| least.min(bits(distance)));
                let distances = row.as_slice().unwrap_or_default();
                self.labels[distances.iter().position(|it| bits(it) == least).unwrap_or(0)]
            };
            Ok(table.outer_iter().into_par_iter().map(nearest).collect())
        })
    }
}
