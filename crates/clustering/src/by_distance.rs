//! A measure's distances, grouped by linkage or k-medoids.

use std::ops::RangeInclusive;

use seqlore_core::pairwise::{Index, Limits};
use seqlore_core::{
    Context, Error, Measure, Result, Sequences, Similarity, in_batches, labels, pairwise,
};
use serde::{Deserialize, Serialize};

use crate::{Assign, ClusterMethod, Criterion, Fit, Grouping, k_range};

/// Rows that are assigned at a time.
const BATCH: usize = 1 << 16;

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
        self.fit_within(rows, k_range(k), weights, context)
    }

    fn fit_within(
        &self,
        rows: &Sequences,
        range: RangeInclusive<usize>,
        weights: &[f64],
        context: &Context,
    ) -> Result<Fit<Self::Model>> {
        let similarity = self.measure.fit(rows, Some(weights))?;
        let distances = || pairwise::distances(&similarity, rows, context);
        let mut fit =
            self.grouping.fit_within(distances, range, Criterion::Silhouette, weights, context)?;
        fit.details.distance = "the measure".into();
        let exemplars = Exemplars::select(rows, &fit.labels, &fit.model);
        Ok(fit.map_model(|_| NearestRow { similarity, exemplars }))
    }

    fn chooses_on_a_sample(&self) -> bool {
        self.grouping.refits()
    }
}

/// The fitted rows that a model keeps, with the cluster of each. There is at least one.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(try_from = "(Sequences, Vec<usize>)", into = "(Sequences, Vec<usize>)")]
pub(crate) struct Exemplars {
    pub(crate) rows: Sequences,
    pub(crate) labels: Vec<usize>,
}

impl Exemplars {
    pub(crate) fn select(rows: &Sequences, labels: &[usize], kept: &[usize]) -> Self {
        Self { rows: rows.select(kept), labels: labels::select(labels, kept) }
    }
}

impl TryFrom<(Sequences, Vec<usize>)> for Exemplars {
    type Error = Error;

    fn try_from((rows, labels): (Sequences, Vec<usize>)) -> Result<Self> {
        if rows.is_empty() {
            return Err(Error::data("there are no rows to compare with"));
        }
        labels::check_clusters(&labels, rows.len())?;
        Ok(Self { rows, labels })
    }
}

impl From<Exemplars> for (Sequences, Vec<usize>) {
    fn from(exemplars: Exemplars) -> Self {
        (exemplars.rows, exemplars.labels)
    }
}

/// A model in which a new row gets the label of the nearest of some rows; the first wins a tie.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct NearestRow<S> {
    similarity: S,
    exemplars: Exemplars,
}

impl<S> NearestRow<S> {
    /// The model of these `rows`, each with its cluster or [`NOISE`](crate::NOISE).
    pub fn new(similarity: S, rows: Sequences, labels: Vec<usize>) -> Result<Self> {
        Ok(Self { similarity, exemplars: (rows, labels).try_into()? })
    }
}

impl<S: Similarity> Assign for NearestRow<S> {
    fn assign(&self, rows: &Sequences, context: &Context) -> Result<Vec<usize>> {
        let Exemplars { rows: known, labels } = &self.exemplars;
        let index = Index::new(&self.similarity, known, Limits::nearest(1), context)?;
        in_batches(rows, BATCH, context, |rows, context| {
            Ok(index.search(rows, context)?.iter().map(|nearest| labels[nearest[0].row]).collect())
        })
    }
}
