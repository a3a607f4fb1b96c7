//! nTreeClus: a forest's leaf counts, their distances, and linkage.

use std::ops::RangeInclusive;

use seqlore_core::{Context, Result, Sequences};
use seqlore_forest::{Forest, ForestEncoder, Gini, Impurity, Segmentation, Sliding};
use seqlore_segment::vectors::VectorDistance;

use super::{ByFeatures, ClusterMethod, Criterion, Fit, Grouping, NearestFeatures, k_range};

/// The method of Jahanshahi and Baydogan, *nTreeClus: a Tree-based Sequence Encoder for Clustering
/// Categorical Series*. The default is its random forest, cosine distance and Ward's linkage. It
/// chooses k as its authors do, by the [silhouette on profiles](Criterion::ProfileSilhouette).
///
/// The [module's page](super) has an example.
#[derive(Clone, Debug)]
pub struct NTreeClus<S = Sliding, I = Gini> {
    /// Turns each row into counts of leaves.
    pub encoder: ForestEncoder<S, I>,
    /// Compares the counts.
    pub distance: VectorDistance,
    /// Groups the rows.
    pub grouping: Grouping,
}

/// A fitted [`NTreeClus`]: a new row gets the cluster of the fitted row with the nearest counts.
pub type NTreeClusModel<S = Sliding> = NearestFeatures<Forest<S>>;

impl Default for NTreeClus {
    fn default() -> Self {
        Self::new(ForestEncoder::default())
    }
}

impl<S, I> NTreeClus<S, I> {
    /// The method on this `encoder`, which may have another segmentation or impurity.
    pub fn new(encoder: ForestEncoder<S, I>) -> Self {
        Self { encoder, distance: VectorDistance::default(), grouping: Grouping::default() }
    }
}

impl<S: Segmentation + Clone, I: Impurity + Clone> ClusterMethod for NTreeClus<S, I> {
    type Model = NTreeClusModel<S>;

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
        let Self { encoder, distance, grouping } = self.clone();
        let criterion = Criterion::ProfileSilhouette;
        let method = ByFeatures { encoder, distance, grouping, criterion };
        let mut fit = method.fit_within(rows, range, weights, context)?;
        fit.details.distance = format!("{distance} of {} counts", self.encoder.encoding);
        fit.details.choices.push(("window".into(), fit.model.encoder().window().to_string()));
        Ok(fit)
    }

    fn chooses_on_a_sample(&self) -> bool {
        self.grouping.refits()
    }
}
