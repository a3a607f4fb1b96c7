//! Spectral clustering of several views at once.

use std::ops::RangeInclusive;

use rayon::prelude::*;
use seqlore_core::labels::NOISE;
use seqlore_core::{Context, Dense, Error, Result, labels, weights};
use serde::{Deserialize, Serialize};

use super::clustering::{neighbour_count, partition};
use super::information::Affinities;
use super::{Graph, Information, Neighbours};
use crate::{KMeans, checks};

/// One graph serves every number of clusters up to this. A further band ends at three times its start.
const FIRST_BAND: usize = 24;

/// The fewest rows for each cluster, on average, in the first band and in further ones.
const ROWS_PER_CLUSTER: [usize; 2] = [3, 8];

/// The numbers of clusters at which each view is tried alone, as far as the range allows.
const PROBES: [usize; 6] = [2, 3, 5, 8, 13, 21];

/// The starts of k-means for a view alone, and for each of a further band's many partitions.
const FEW_STARTS: usize = 2;

/// A view that weighs less than this share of the heaviest is left out.
const NEGLIGIBLE: f64 = 0.01;

/// The constants of a [`Fusion`].
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct FusionSettings {
    /// In the graphs that are cut, a row is linked to one row in this many: 6 by default.
    pub graph_sparsity: usize,
    /// The same for the graphs in which [`Information`] is measured: 15 by default.
    pub affinity_sparsity: usize,
    /// The nats that are added to a partition's entropy in its [score](Fusion::score): 0.5 by
    /// default. More favours more clusters.
    pub entropy_offset: f64,
    /// A view weighs the score of its own best partition to this power: 8 by default.
    pub weight_exponent: f64,
}

impl Default for FusionSettings {
    fn default() -> Self {
        Self { graph_sparsity: 6, affinity_sparsity: 15, entropy_offset: 0.5, weight_exponent: 8.0 }
    }
}

impl FusionSettings {
    /// The neighbours that each view should keep, for `k` or more clusters of these rows.
    pub fn neighbours(&self, weights: &[f64], k: usize) -> f64 {
        let sparsity = self.graph_sparsity.saturating_mul(k.max(FIRST_BAND)) / FIRST_BAND;
        neighbour_count(weights, sparsity)
    }
}

/// Several views of the same rows, each given by its [`Neighbours`].
///
/// Each view's graph is cut alone, and weighs the more, the better its partition
/// [scores](Self::score) in all the views together. The weighted mean of the graphs is then cut.
/// Time is O(views × rows² × k). The [module's page](super) has an example.
#[derive(Clone, Debug)]
pub struct Fusion {
    views: Vec<Neighbours>,
    affinities: Vec<Affinities>,
    priors: Vec<f64>,
    settings: FusionSettings,
}

/// A partition of fused views.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Fused {
    /// The number of clusters, none of which is empty.
    pub k: usize,
    /// The cluster of each row; the heaviest cluster is 0.
    pub labels: Vec<usize>,
    /// The share of each view in the fused graph.
    pub view_weights: Vec<f64>,
    /// Its [score](Fusion::score).
    pub score: f64,
}

impl Fused {
    /// The partition of the highest score; the first wins a tie.
    pub fn best(trials: &[Self]) -> Option<&Self> {
        trials.get(labels::argmax(trials.iter().map(|trial| trial.score)))
    }
}

impl Fusion {
    /// Views of the same weighted rows, which count equally. Each is judged on all the neighbours
    /// that it kept, so keep about as many as a cluster has rows, and a gap beyond them counts.
    /// To search for an unknown number of clusters, use [`with_priors`](Self::with_priors).
    pub fn new(views: Vec<Neighbours>) -> Result<Self> {
        let priors = vec![1.0; views.len()];
        let settings = FusionSettings { affinity_sparsity: 1, ..FusionSettings::default() };
        Self::with_priors(views, &priors, settings)
    }

    /// Views that count in proportion to their `priors`, in every score and weight. They should keep
    /// as many neighbours as [`FusionSettings::neighbours`] says.
    pub fn with_priors(
        views: Vec<Neighbours>,
        priors: &[f64],
        settings: FusionSettings,
    ) -> Result<Self> {
        let first = views.first().ok_or_else(|| Error::data("there are no views to fuse"))?;
        if views.iter().any(|view| view.weights() != first.weights()) {
            return Err(Error::data("the views are not of the same weighted rows"));
        }
        checks::positive("entropy_offset", settings.entropy_offset)?;
        checks::not_negative("weight_exponent", settings.weight_exponent)?;
        let priors = shares(&weights::or_ones(Some(priors), views.len())?);
        let count = neighbour_count(first.weights(), settings.affinity_sparsity);
        let affinities = views.par_iter().map(|view| Affinities::new(view.affinities(count)));
        Ok(Self { affinities: affinities.collect(), views, priors, settings })
    }

    fn weights(&self) -> &[f64] {
        self.views[0].weights()
    }

    /// What any partition of the rows tells in these views. It may label rows as [`NOISE`].
    pub fn information(&self, clusters: &[usize]) -> Result<Information> {
        let rows = self.weights().len();
        Error::check_len("labels", clusters.len(), rows)?;
        if clusters.iter().any(|&label| label >= rows && label != NOISE) {
            return Err(Error::data("a label is too large; number the clusters from 0"));
        }
        Ok(Information::of(clusters, &self.affinities, &self.priors))
    }

    /// The `information` of a partition for each nat of its `entropy`, to which
    /// [an offset](FusionSettings::entropy_offset) is added.
    ///
    /// These are the two sides of the deterministic information bottleneck (Strouse and Schwab,
    /// 2017). Both shrink alike with a cluster's size, so their ratio does not favour equal sizes.
    pub fn score(&self, information: f64, entropy: f64) -> f64 {
        information / (entropy + self.settings.entropy_offset)
    }

    /// Exactly `k` clusters.
    pub fn cluster(&self, k: usize, context: &Context) -> Result<Fused> {
        Ok(self.search(k..=k, context)?.swap_remove(0))
    }

    /// Partitions for the first numbers of clusters in `range`, in rising order: those up to 24, or
    /// up to three times its start. Unless it starts higher, they stop at a third of the rows.
    /// [`Fused::best`] picks one, and [`widen`](Self::widen) goes on.
    pub fn search(&self, range: RangeInclusive<usize>, context: &Context) -> Result<Vec<Fused>> {
        let (fewest, rows) = (*range.start(), self.weights().len());
        checks::cluster_count(fewest, rows)?;
        if range.is_empty() {
            return Err(Error::parameter("k", "the range is empty"));
        }
        let most = (rows / ROWS_PER_CLUSTER[0]).clamp(fewest, *range.end());
        let band = fewest..=most.min(FIRST_BAND.max(3 * fewest));
        let graphs = self.graphs(fewest);
        let view_weights = self.weigh(&graphs, &band, context)?;
        self.search_band(&graphs, &view_weights, band, context)
    }

    /// Adds larger numbers of clusters to the `trials` of a search, up to `most`, while the best is
    /// near their edge.
    pub fn widen(&self, trials: &mut Vec<Fused>, most: usize, context: &Context) -> Result<()> {
        let most = most.min(self.weights().len() / ROWS_PER_CLUSTER[1]);
        while let (Some(best), Some(edge)) = (Fused::best(trials), trials.last().map(|last| last.k))
        {
            if edge >= most || 6 * best.k <= 5 * edge {
                break;
            }
            let (graphs, band) = (self.graphs(2 * edge), edge + 1..=most.min(3 * edge));
            let further = self.search_band(&graphs, &best.view_weights, band, context)?;
            trials.extend(further);
        }
        Ok(())
    }

    fn graphs(&self, k: usize) -> Vec<Graph> {
        let count = self.settings.neighbours(self.weights(), k);
        self.views.par_iter().map(|view| view.graph(count)).collect()
    }

    /// Each view's share, from the best partition that its graph gives alone.
    fn weigh(
        &self,
        graphs: &[Graph],
        band: &RangeInclusive<usize>,
        context: &Context,
    ) -> Result<Vec<f64>> {
        let mut probes =
            PROBES.map(|k| k.clamp(*band.start(), *band.end()).min(FIRST_BAND)).to_vec();
        probes.dedup();
        let stage = context.stage("weighing views", graphs.len());
        let best_score = |graph: &Graph| {
            let eigenvectors = graph.eigenvectors(probes[probes.len() - 1], context)?;
            let mut best = 0.0;
            for &k in &probes {
                best = self.cut(&eigenvectors, k, FEW_STARTS, &[], context)?.score.max(best);
            }
            stage.advance(1).map(|()| best)
        };
        let scores: Vec<f64> =
            graphs.par_iter().with_max_len(1).map(best_score).collect::<Result<_>>()?;

        let best = scores.iter().copied().fold(0.0, f64::max);
        let mut weights = self.priors.clone();
        for (weight, score) in weights.iter_mut().zip(scores) {
            let relative = if best > 0.0 { score / best } else { 1.0 };
            let relative = relative.powf(self.settings.weight_exponent);
            *weight *= if relative < NEGLIGIBLE { 0.0 } else { relative };
        }
        Ok(shares(&weights))
    }

    /// Tries the ends of `band` and the numbers between in steps of about an eighth, and then closes
    /// in on the best.
    fn search_band(
        &self,
        graphs: &[Graph],
        view_weights: &[f64],
        band: RangeInclusive<usize>,
        context: &Context,
    ) -> Result<Vec<Fused>> {
        let (fewest, most) = (*band.start(), *band.end());
        let eigenvectors = Graph::mean(graphs, view_weights)?.eigenvectors(most, context)?;
        let is_costly = most > FIRST_BAND && fewest < most;
        let starts = if is_costly { FEW_STARTS } else { KMeans::default().starts };
        let step = |k: usize| (k / 8).max(1);
        let next = |&k: &usize| (k < most).then(|| most.min(k + step(k)));
        let mut counts: Vec<usize> = std::iter::successors(Some(fewest), next).collect();
        let mut trials = Vec::new();
        while !counts.is_empty() {
            let cut = |k| self.cut(&eigenvectors, k, starts, view_weights, context);
            trials.extend(
                counts.into_par_iter().with_max_len(1).map(cut).collect::<Result<Vec<_>>>()?,
            );
            trials.sort_by_key(|trial| trial.k);
            let best = labels::argmax(trials.iter().map(|trial| trial.score));
            let around = &trials[best.saturating_sub(1)..trials.len().min(best + 2)];
            let apart = around.windows(2).filter(|pair| pair[1].k - pair[0].k > 1);
            counts = apart.map(|pair| pair[0].k.midpoint(pair[1].k)).collect();
        }
        Ok(trials)
    }

    fn cut(
        &self,
        eigenvectors: &Dense,
        k: usize,
        starts: usize,
        view_weights: &[f64],
        context: &Context,
    ) -> Result<Fused> {
        let k_means = KMeans { starts, ..KMeans::default() };
        let labels = partition(eigenvectors, k, self.weights(), k_means, &context.silent())?;
        let Information { mean, entropy, .. } = self.information(&labels)?;
        let score = self.score(mean, entropy);
        Ok(Fused { k, labels, view_weights: view_weights.to_vec(), score })
    }
}

fn shares(weights: &[f64]) -> Vec<f64> {
    let total: f64 = weights.iter().sum();
    weights.iter().map(|weight| weight / total).collect()
}
