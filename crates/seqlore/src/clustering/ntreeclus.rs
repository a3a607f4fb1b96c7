//! nTreeClus: a forest's leaf counts, their distances, and linkage.

use std::sync::OnceLock;

use rayon::prelude::*;
use seqlore_core::{Context, Encode, Encoder, Result, Sequences, labels};
use seqlore_forest::{Forest, ForestEncoder};
use seqlore_segment::vectors::{self, VectorDistance, VectorIndex};
use serde::{Deserialize, Serialize};

use super::{Assign, ClusterMethod, Fit, Grouping};

/// Rows that one thread encodes and assigns at a time.
const BATCH: usize = 8192;

/// The method of Jahanshahi and Baydogan, *nTreeClus: a Tree-based Sequence Encoder for Clustering
/// Categorical Series*. The default is its random forest, cosine distance and Ward's linkage.
///
/// The [module's page](super) has an example.
#[derive(Clone, Debug, Default)]
pub struct NTreeClus {
    /// Turns each row into counts of leaves.
    pub encoder: ForestEncoder,
    /// Compares the counts.
    pub distance: VectorDistance,
    /// Groups the rows.
    pub grouping: Grouping,
}

impl ClusterMethod for NTreeClus {
    type Model = NTreeClusModel;

    fn fit(
        &self,
        rows: &Sequences,
        k: Option<usize>,
        weights: &[f64],
        context: &Context,
    ) -> Result<Fit<Self::Model>> {
        let forest = self.encoder.fit(rows, None, Some(weights), context)?;
        let counts = forest.encode(rows, context)?;
        let distances = || vectors::distances(self.distance, &counts, context);
        let mut fit = self.grouping.fit(distances, k, weights, context)?;

        fit.details.distance = format!("{} of {} counts", self.distance, self.encoder.encoding);
        fit.details.choices.push(("window".into(), forest.window().to_string()));
        // The index is fastest when like rows are side by side.
        fit.model.sort_by_key(|&row| fit.labels[row]);
        let labels = labels::select(&fit.labels, &fit.model);
        let (distance, index) = (self.distance, OnceLock::new());
        Ok(fit.map_model(|kept| NTreeClusModel {
            forest,
            distance,
            rows: rows.select(&kept),
            labels,
            index,
        }))
    }

    fn chooses_on_a_sample(&self) -> bool {
        self.grouping.refits()
    }
}

/// A fitted [`NTreeClus`]: a new row gets the cluster of the fitted row with the nearest counts.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct NTreeClusModel {
    forest: Forest,
    distance: VectorDistance,
    rows: Sequences,
    labels: Vec<usize>,
    /// The rows' counts, which are many times their size and so are not saved.
    #[serde(skip)]
    index: OnceLock<Box<VectorIndex>>,
}

impl Assign for NTreeClusModel {
    fn assign(&self, rows: &Sequences, context: &Context) -> Result<Vec<usize>> {
        let index = match self.index.get() {
            Some(index) => index,
            None => {
                let counts = self.forest.encode(&self.rows, context)?;
                let index = VectorIndex::try_new(&counts, self.distance, context)?;
                self.index.get_or_init(|| Box::new(index))
            }
        };
        let (stage, context) = (context.stage("assigning", rows.len()), &context.silent());
        let mut labels = vec![0; rows.len()];
        let batches = labels.par_chunks_mut(BATCH).with_max_len(1).enumerate();
        batches.try_for_each(|(batch, labels)| {
            let part = (batch * BATCH..).take(labels.len()).map(|row| &rows[row]).collect();
            let nearest = index.nearest(&self.forest.encode(&part, context)?, context)?;
            labels.iter_mut().zip(nearest).for_each(|(label, (row, _))| *label = self.labels[row]);
            stage.advance(labels.len())
        })?;
        Ok(labels)
    }
}
