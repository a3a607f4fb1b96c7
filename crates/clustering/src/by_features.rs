//! An encoder's features, compared as vectors and then grouped.

use std::ops::RangeInclusive;
use std::sync::OnceLock;

use rayon::prelude::*;
use seqlore_core::{Context, Encode, Encoder, IntoSparse, Result, Sequences};
use seqlore_segment::vectors::{self, VectorDistance, VectorIndex};
use serde::{Deserialize, Serialize};

use crate::by_distance::Exemplars;
use crate::{Assign, ClusterMethod, Criterion, Fit, Grouping, k_range};

/// Rows that one thread encodes and assigns at a time.
const BATCH: usize = 8192;

/// Clusters on the features of any [`Encoder`], dense or sparse.
///
/// ```
/// use seqlore_clustering::{ByFeatures, Context, Job, Sequences};
/// use seqlore_segment::grams::Grams;
///
/// let (_, rows) = Sequences::from_chars(["abab", "aabb", "ababab", "aaabbb"]);
/// let method = ByFeatures::new(Grams::ngrams(2));
/// let found = Job::new(method).with_k(2).run(&rows, None, &Context::default())?;
/// assert_eq!(found.labels, [1, 0, 1, 0]);
/// # Ok::<(), seqlore_clustering::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct ByFeatures<E> {
    /// Turns each row into features. It is fitted without labels.
    pub encoder: E,
    /// Compares the features.
    pub distance: VectorDistance,
    /// Groups the rows.
    pub grouping: Grouping,
    /// Chooses k, if it is not given.
    pub criterion: Criterion,
}

impl<E> ByFeatures<E> {
    /// Ward's linkage on the cosine distances between the features of `encoder`.
    pub fn new(encoder: E) -> Self {
        Self {
            encoder,
            distance: VectorDistance::default(),
            grouping: Grouping::default(),
            criterion: Criterion::default(),
        }
    }
}

impl<E: Encoder<Model: Encode<Features: IntoSparse>>> ClusterMethod for ByFeatures<E> {
    type Model = NearestFeatures<E::Model>;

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
        let encoder = self.encoder.fit(rows, None, Some(weights), context)?;
        let features = encoder.encode(rows, context)?.into_sparse();
        let distances = || vectors::distances(self.distance, &features, context);
        let mut fit =
            self.grouping.fit_within(distances, range, self.criterion, weights, context)?;
        fit.details.distance = format!("{} of the features", self.distance);

        // The index is fastest when like rows are side by side.
        fit.model.sort_by_key(|&row| fit.labels[row]);
        let exemplars = Exemplars::select(rows, &fit.labels, &fit.model);
        let distance = self.distance;
        Ok(fit.map_model(|_| NearestFeatures {
            encoder,
            distance,
            exemplars,
            index: OnceLock::new(),
        }))
    }

    fn chooses_on_a_sample(&self) -> bool {
        self.grouping.refits()
    }
}

/// A fitted [`ByFeatures`]: a new row gets the cluster of the fitted row with the nearest features.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct NearestFeatures<E> {
    encoder: E,
    distance: VectorDistance,
    exemplars: Exemplars,
    /// The exemplars' features, which are many times their size and so are not saved.
    #[serde(skip)]
    index: OnceLock<Box<VectorIndex>>,
}

impl<E: Encode<Features: IntoSparse>> NearestFeatures<E> {
    /// The fitted encoder.
    pub fn encoder(&self) -> &E {
        &self.encoder
    }

    fn index(&self, context: &Context) -> Result<&VectorIndex> {
        if let Some(index) = self.index.get() {
            return Ok(index);
        }
        let features = self.encoder.encode(&self.exemplars.rows, context)?.into_sparse();
        let index = VectorIndex::try_new(&features, self.distance, context)?;
        Ok(self.index.get_or_init(|| Box::new(index)))
    }
}

impl<E: Encode<Features: IntoSparse>> Assign for NearestFeatures<E> {
    fn assign(&self, rows: &Sequences, context: &Context) -> Result<Vec<usize>> {
        let index = self.index(context)?;
        let rows = &*self.exemplars.rows.numbering().translate(rows)?;
        let stage = context.stage("assigning", rows.len());
        let context = &context.silent();
        let mut labels = vec![0; rows.len()];
        let batches = labels.par_chunks_mut(BATCH).with_max_len(1).enumerate();
        batches.try_for_each(|(batch, labels)| {
            let part = rows.select(&Vec::from_iter((batch * BATCH..).take(labels.len())));
            let features = self.encoder.encode(&part, context)?.into_sparse();
            for (label, (exemplar, _)) in labels.iter_mut().zip(index.nearest(&features, context)?)
            {
                *label = self.exemplars.labels[exemplar];
            }
            stage.advance(labels.len())
        })?;
        Ok(labels)
    }
}
