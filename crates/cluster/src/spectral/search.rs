//! Choosing the number of clusters.

use std::ops::RangeInclusive;

use rayon::prelude::*;
use seqlore_core::{Condensed, Context, Result, labels};

use super::{Fused, Fusion, reach};
use crate::{Linkage, checks};

/// Every number of clusters up to this is tried.
const ALWAYS: usize = 12;

/// The most partitions made from one set of graphs.
const PER_BAND: usize = 5;

impl Fusion {
    /// Partitions for several numbers of clusters, in rising order. [`Fused::clearest`] picks one.
    ///
    /// It tries 2 to 12, then larger numbers while the best is near the edge, then those around
    /// `hint`, and never more than half the rows. Close numbers share their graphs, so a partition
    /// can differ a little from that of [`cluster`](Self::cluster).
    pub fn search(&self, hint: Option<usize>, context: &Context) -> Result<Vec<Fused>> {
        let rows = self.weights().len();
        let limit = (rows / 2).max(2).min(rows);
        let mut trials = Vec::new();
        let mut edge = limit.min(2) - 1;
        let near_edge = |trials: &[Fused], edge: usize| {
            Fused::clearest(trials).is_some_and(|best| 6 * best.k > 5 * edge)
        };
        while edge < limit && (edge < ALWAYS || near_edge(&trials, edge)) {
            // The bands end at 2, 4, 7, 12, 20 and so on.
            let end = limit.min(edge + 1 + edge * 3 / 5);
            trials.extend(self.search_in(edge + 1..=end, context)?);
            edge = end;
        }
        if let Some(hint) = hint.filter(|&hint| hint > edge && hint <= limit) {
            let band = Self::around(hint);
            trials.extend(
                self.search_in(*band.start().max(&(edge + 1))..=limit.min(*band.end()), context)?,
            );
        }
        Ok(trials)
    }

    /// The number of groups, if there seem to be many: a [`search`](Self::search) from below would
    /// not reach them. It is the cut of Ward's dendrogram with the best silhouette, unless
    /// finer cuts are about as good.
    pub fn hint(
        distances: &Condensed,
        weights: &[f64],
        context: &Context,
    ) -> Result<Option<usize>> {
        let limit = distances.len() / 3;
        let counts = std::iter::successors(Some(2), |k| Some(k + 1 + k / 12));
        let counts: Vec<usize> = counts.take_while(|&k| k <= limit).collect();
        if counts.is_empty() {
            return Ok(None);
        }
        let dendrogram = Linkage::Ward.fit(distances.clone(), Some(weights), context)?;
        let cuts = counts.iter().map(|&k| dendrogram.cut(k)).collect::<Result<Vec<_>>>()?;
        let table = seqlore_metrics::indices_table(distances, &cuts, Some(weights), context)?;
        let widths: Vec<f64> = table.iter().map(|cut| cut.silhouette.unwrap_or(0.0)).collect();
        let best = labels::argmax(&widths);
        Ok((widths[widths.len() - 1] < 0.9 * widths[best]).then_some(counts[best]))
    }

    /// The numbers of clusters within a fifth of a guess.
    #[doc(hidden)]
    pub fn around(guess: usize) -> RangeInclusive<usize> {
        guess - guess / 5..=guess.saturating_add(guess / 5)
    }

    /// Partitions for up to five numbers in `band`: those that the views show most strongly.
    #[doc(hidden)]
    pub fn search_in(&self, band: RangeInclusive<usize>, context: &Context) -> Result<Vec<Fused>> {
        checks::cluster_count(*band.start(), self.weights().len())?;
        let band = *band.start()..=self.weights().len().min(*band.end());
        let graphs = self.graphs(&[reach(self.weights(), *band.end())], *band.end(), context)?;
        let mut ranked: Vec<(usize, f64)> =
            band.map(|k| (k, graphs.evidence(k).iter().sum())).collect();
        ranked.sort_by(|a, b| b.1.total_cmp(&a.1));
        // A wide band is costly, and a clear number stands far out in it.
        let least = if ranked.len() > PER_BAND { ranked[0].1 / 2.0 } else { 0.0 };
        ranked.truncate(PER_BAND);
        ranked.retain(|&(_, evidence)| evidence >= least);
        ranked.sort_by_key(|&(k, _)| k);
        ranked.par_iter().with_max_len(1).map(|&(k, _)| graphs.cluster(k, context)).collect()
    }
}

impl Fused {
    /// The partition of the highest [`clarity`](Self::clarity); the first wins a tie.
    pub fn clearest(trials: &[Self]) -> Option<&Self> {
        trials.get(labels::argmax(trials.iter().map(|trial| trial.clarity)))
    }
}
