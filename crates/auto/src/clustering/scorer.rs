//! How much a row resembles each cluster.

use rayon::prelude::*;
use seqlore_cluster::profiles::{Block, Profiles};
use seqlore_core::labels::{self, NOISE};
use seqlore_core::{Context, Dense, Error, Result, Sequences, pairwise};
use serde::{Deserialize, Serialize};

use super::view::{Features, FittedView, Measure};

/// A view that weighs less than this share of the heaviest has no profiles.
const NEGLIGIBLE: f64 = 0.02;

/// The most exemplars of a cluster.
const EXEMPLARS: usize = 16;

/// The most rows that are scored at once, and the most scores.
const BATCH_ROWS: usize = 256;
const BATCH_SCORES: usize = 1 << 18;

/// Scores rows for each cluster; higher is nearer.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) enum Scorer {
    /// Dot products with each cluster's profile, in the views that have features.
    Profiles { features: Vec<Features>, profiles: Profiles },
    /// Minus the mean distance to some rows of each cluster.
    Exemplars { measure: Measure, rows: Sequences, clusters: Vec<usize> },
}

/// A row's best cluster, and its score there.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Nearest {
    pub(super) cluster: usize,
    pub(super) score: f32,
}

/// The places of the views that a scorer should use: the heaviest similarity if similarities have
/// most of the weight, and otherwise the views with features, each with its share of the heaviest.
pub(super) fn choose_views(views: &[FittedView], weights: &[f64]) -> Vec<(usize, f64)> {
    let has_features = |&view: &usize| matches!(views[view], FittedView::Features { .. });
    let (features, similarities): (Vec<usize>, Vec<usize>) =
        (0..views.len()).partition(has_features);
    let (of_features, of_similarities) =
        (labels::select(weights, &features), labels::select(weights, &similarities));
    if features.is_empty() || of_similarities.iter().sum::<f64>() > of_features.iter().sum() {
        return vec![(similarities[labels::argmax(of_similarities)], 1.0)];
    }
    let heaviest = of_features.iter().copied().fold(f64::MIN_POSITIVE, f64::max);
    let shares = features.into_iter().map(|view| (view, weights[view] / heaviest));
    shares.filter(|&(_, share)| share >= NEGLIGIBLE).collect()
}

impl Scorer {
    /// Learns the `clusters` of `rows` in the chosen views, and gives each row's score for its own
    /// cluster. Rows of noise are left out.
    pub(super) fn fit(
        views: Vec<(FittedView, f64)>,
        rows: &Sequences,
        clusters: &[usize],
        context: &Context,
    ) -> Result<(Self, Vec<f32>)> {
        if let [(FittedView::Similarity(measure), _)] = &views[..] {
            let scorer = Self::exemplars(measure, rows, clusters);
            let own =
                |row: usize, scores: &[f32]| scores.get(clusters[row]).copied().unwrap_or(0.0);
            let own = scorer.map_scores(rows, context, own)?;
            return Ok((scorer, own));
        }
        let (features, blocks) = blocks(views, rows, context)?;
        let (profiles, own) = Profiles::fit(&blocks, &optional(clusters), None)?;
        Ok((Self::Profiles { features, profiles }, own))
    }

    /// Learns the clusters of the rows that have one at the `start`, and labels every row. Profiles
    /// let the rows move until they settle.
    pub(super) fn refine(
        views: Vec<(FittedView, f64)>,
        rows: &Sequences,
        start: &[usize],
        weights: &[f64],
        context: &Context,
    ) -> Result<(Self, Vec<usize>)> {
        if let [(FittedView::Similarity(measure), _)] = &views[..] {
            let scorer = Self::exemplars(measure, rows, start);
            let label = |row: usize, scores: &[f32]| match start[row] {
                NOISE => labels::argmax(scores),
                cluster => cluster,
            };
            let labels = scorer.map_scores(rows, context, label)?;
            return Ok((scorer, labels));
        }
        let (features, blocks) = blocks(views, rows, context)?;
        let (profiles, labels) =
            Profiles::refine(&blocks, &optional(start), Some(weights), context)?;
        Ok((Self::Profiles { features, profiles }, labels))
    }

    fn exemplars(measure: &Measure, rows: &Sequences, clusters: &[usize]) -> Self {
        let chosen = spread(&labels::members_of_clusters(clusters), EXEMPLARS);
        let clusters = labels::select(clusters, &chosen);
        Self::Exemplars { measure: measure.clone(), rows: rows.select(&chosen), clusters }
    }

    /// Fails unless the parts of a decoded scorer fit together.
    pub(super) fn check(&self) -> Result<()> {
        let fits = match self {
            Self::Profiles { features, profiles } => {
                let width = |features: &Features| match features {
                    Features::Grams(vocabulary) => Some(vocabulary.len()),
                    Features::Own(_) => None,
                };
                features.iter().map(width).eq(profiles.widths().into_iter().map(Some))
            }
            Self::Exemplars { rows, clusters, .. } => {
                labels::check(clusters, rows.len())?;
                !rows.is_empty() && labels::members(clusters).iter().all(|rows| !rows.is_empty())
            }
        };
        fits.then_some(()).ok_or_else(|| Error::data("the model's views do not match its clusters"))
    }

    /// The number of clusters.
    pub(super) fn k(&self) -> usize {
        match self {
            Self::Profiles { profiles, .. } => profiles.k(),
            Self::Exemplars { clusters, .. } => labels::count(clusters),
        }
    }

    /// The best cluster of each row; the first wins a tie.
    pub(super) fn nearest(&self, rows: &Sequences, context: &Context) -> Result<Vec<Nearest>> {
        self.map_scores(rows, context, |_, scores| Nearest::of(scores))
    }

    /// What `read` makes of each row's number and scores. Rows are scored a batch at a time.
    pub(super) fn map_scores<T: Clone + Default + Send>(
        &self,
        rows: &Sequences,
        context: &Context,
        read: impl Fn(usize, &[f32]) -> T + Sync,
    ) -> Result<Vec<T>> {
        let (stage, quiet) = (context.stage("assigning", rows.len()), &context.silent());
        let most = (BATCH_SCORES / self.k()).clamp(1, BATCH_ROWS);
        let batch = rows.len().div_ceil(BATCH_ROWS).clamp(1, most);
        let mut results = vec![T::default(); rows.len()];
        let batches = results.par_chunks_mut(batch).with_max_len(1).enumerate();
        batches.try_for_each(|(index, results)| {
            let places: Vec<usize> = (index * batch..).take(results.len()).collect();
            let scores = self.scores(&rows.select(&places), quiet)?;
            for ((result, row), scores) in results.iter_mut().zip(places).zip(scores.rows()) {
                *result = read(row, scores.to_slice().expect("the scores are row-major"));
            }
            stage.advance(results.len())
        })?;
        Ok(results)
    }

    /// A `rows × clusters` table.
    pub(super) fn scores(&self, rows: &Sequences, context: &Context) -> Result<Dense> {
        let mut scores = Dense::zeros((rows.len(), self.k()));
        match self {
            Self::Profiles { features, profiles } => {
                let cells = scores.as_slice_mut().expect("a new table is row-major");
                for (block, features) in features.iter().enumerate() {
                    let mut of_rows = cells.chunks_mut(profiles.k());
                    features.for_each_row(rows, context, |columns, values| {
                        let scores = of_rows.next().expect("there are scores for every row");
                        profiles.add_scores(block, columns, values, scores);
                    })?;
                }
            }
            Self::Exemplars { measure, rows: exemplars, clusters } => {
                let sizes = labels::sizes(clusters, &vec![1.0; clusters.len()]);
                let (exemplars, rows) = (measure.compared(exemplars), measure.compared(rows));
                let table =
                    pairwise::cross_distances(&*measure.similarity(), &exemplars, &rows, context)?;
                for (distances, &cluster) in table.columns().into_iter().zip(clusters) {
                    scores.column_mut(cluster).scaled_add(-1.0 / sizes[cluster] as f32, &distances);
                }
            }
        }
        Ok(scores)
    }
}

impl Nearest {
    pub(super) fn of(scores: &[f32]) -> Self {
        let cluster = labels::argmax(scores);
        Self { cluster, score: scores[cluster] }
    }
}

fn blocks(
    views: Vec<(FittedView, f64)>,
    rows: &Sequences,
    context: &Context,
) -> Result<(Vec<Features>, Vec<Block>)> {
    let block = |(view, share): (FittedView, f64)| {
        let FittedView::Features { features: encoder, damped } = view else {
            unreachable!("a similarity is only ever chosen alone")
        };
        let features = encoder.encode(rows, context)?;
        Ok((encoder, Block { features, weight: share.sqrt(), damped }))
    };
    views.into_par_iter().map(block).collect()
}

fn optional(clusters: &[usize]) -> Vec<Option<usize>> {
    clusters.iter().map(|&cluster| (cluster != NOISE).then_some(cluster)).collect()
}

/// Up to `most` evenly spaced rows of each group.
pub(super) fn spread<'a>(
    groups: impl IntoIterator<Item = &'a Vec<usize>>,
    most: usize,
) -> Vec<usize> {
    let of_group = |rows: &'a Vec<usize>| rows.iter().step_by(rows.len().div_ceil(most).max(1));
    groups.into_iter().flat_map(of_group).copied().collect()
}
