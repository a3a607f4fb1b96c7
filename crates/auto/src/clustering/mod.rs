//! The default clusterer, which fuses several views of the sequences.

mod method;
mod model;
mod views;

use std::ops::RangeInclusive;

use rayon::prelude::*;
use seqlore_cluster::spectral::{Fused, Fusion, Profiles};
use seqlore_core::weights::{Sample, count_positive, or_ones};
use seqlore_core::{
    Clusterer, Condensed, Context, Distinct, Error, Partition, Result, Sequences, labels,
};
use serde::{Deserialize, Serialize};

pub use model::AutoModel;
use seqlore_clustering::Assign;
use views::{Comparison, Views};

/// The fewest landmarks for each cluster.
const PER_CLUSTER: usize = 10;

/// Refinement works on up to this many rows for each landmark, and up to this many tokens.
const POOL_ROWS: usize = 8;
const POOL_TOKENS: usize = 1 << 21;

/// Clusters sequences with no choice of measure, and of `k` if need be.
///
/// It compares the rows by n-grams of four lengths, gapped pairs, positions and LCS; weighs each
/// view by how clearly it shows `k` clusters; clusters the fused nearest-neighbour graph; and lets
/// each row move to the cluster whose grams it shares most. Time is quadratic in the landmarks and
/// linear in the other rows.
///
/// ```
/// use seqlore_auto::{Assign, Clusterer, Context, clustering::Auto};
/// use {seqlore_metrics as metrics, seqlore_synth::Planted};
///
/// let context = Context::default();
/// let data = Planted { rows: 90, clusters: 3, ..Planted::default() }.generate(&context)?;
/// let fit = Auto::default().cluster(&data.sequences, 3, None, &context)?;
/// assert_eq!(metrics::agreement(&data.labels, &fit.labels, None)?.purity, 1.0);
/// assert_eq!(fit.model.assign(&data.sequences, &context)?, fit.labels);
/// # Ok::<(), seqlore_auto::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Auto {
    /// The most distinct rows that are compared with each other: 1,500 by default, and never fewer
    /// than ten for each cluster. An [exact](Context::is_exact) context compares them all.
    pub landmarks: usize,
}

impl Default for Auto {
    fn default() -> Self {
        Self { landmarks: 1500 }
    }
}

/// What [`Auto`] found.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct AutoFit {
    /// The cluster of every row.
    pub labels: Vec<usize>,
    /// The number of clusters, none of which is empty.
    pub k: usize,
    /// The rows that were compared with each other (all, or a sample), and their weights there.
    pub fitted: Sample,
    /// Each number of clusters that was tried, in rising order.
    pub trials: Vec<Trial>,
    /// The name of each view, and its share of the fused graph.
    pub views: Vec<(String, f64)>,
    /// One minus the plain mean of all views' similarities between the fitted rows. It knows
    /// nothing of the clusters or of the views' weights.
    pub distances: Condensed,
    /// Assigns new rows.
    pub model: AutoModel,
}

/// One number of clusters that [`Auto`] tried.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Trial {
    /// The number of clusters.
    pub k: usize,
    /// The cluster of each fitted row. Only the chosen trial's were refined.
    pub labels: Vec<usize>,
    /// The [`clarity`](Fused::clarity); the highest is chosen.
    pub criterion: f64,
}

/// The landmarks, the larger pool around them, and what was measured on both.
struct Survey {
    fitted: Sample,
    pool: Sample,
    pool_rows: Sequences,
    views: Views,
    comparison: Comparison,
}

impl Auto {
    /// Clusters rows that are distinct and sorted, as [`Distinct`] gives them, and chooses `k` if
    /// it is `None`. Rows of weight 0 are only assigned.
    pub fn fuse(
        &self,
        rows: &Sequences,
        k: Option<usize>,
        weights: &[f64],
        context: &Context,
    ) -> Result<AutoFit> {
        if !(1..rows.len()).into_par_iter().all(|row| rows[row - 1] < rows[row]) {
            return Err(Error::data("the rows must be distinct and sorted: collapse them first"));
        }
        let available = count_positive(&or_ones(Some(weights), rows.len())?);
        if !(1..=available).contains(&k.unwrap_or(1)) {
            let reason =
                format!("must be from 1 to the number of distinct rows, which is {available}");
            return Err(Error::parameter("k", reason));
        }
        let (survey, trials) = match k {
            Some(k) => (self.survey(rows, weights, k..=k, context)?, Vec::new()),
            None => self.search(rows, weights, context)?,
        };
        let Survey { fitted, pool, pool_rows, views, comparison } = survey;
        let k = k.or(Fused::clearest(&trials).map(|best| best.k)).unwrap_or(1);
        let Comparison { names, fusion, distances } = comparison;
        let fused = fusion.cluster(k, context)?;
        let blocks = || views.into_blocks(&fused.view_weights, &pool_rows, context);
        let (vocabularies, blocks) = rayon::join(|| drop(fusion), blocks).1?;
        let start = |row| fitted.rows.binary_search(row).ok().map(|place| fused.labels[place]);
        let start: Vec<_> = pool.rows.iter().map(start).collect();
        let (profiles, refined) = Profiles::refine(&blocks, &start, Some(&pool.weights), context)?;
        let model = AutoModel::new(vocabularies, profiles, &pool_rows, &refined, context)?;
        let labels =
            if pool.rows.len() == rows.len() { refined } else { model.assign(rows, context)? };

        let views = names.into_iter().zip(fused.view_weights.iter().copied()).collect();
        let trial = |trial: Fused| Trial {
            k: trial.k,
            labels: if trial.k == k { labels::select(&labels, &fitted.rows) } else { trial.labels },
            criterion: trial.clarity,
        };
        let trials = if trials.is_empty() { vec![fused] } else { trials };
        let trials = trials.into_iter().map(trial).collect();
        Ok(AutoFit { labels, k, fitted, trials, views, distances, model })
    }

    /// Draws and compares enough landmarks for any of these numbers of clusters.
    fn survey(
        &self,
        rows: &Sequences,
        weights: &[f64],
        clusters: RangeInclusive<usize>,
        context: &Context,
    ) -> Result<Survey> {
        let (fewest, most) = clusters.into_inner();
        let wanted = self.landmarks.max(PER_CLUSTER.saturating_mul(most));
        let count = if context.is_exact() { rows.len() } else { wanted.min(rows.len()) };
        Fusion::check_memory(count, Views::MOST, fewest, context)?;
        let affordable = POOL_TOKENS * rows.len() / rows.token_count().max(1);
        let draw = |count| Sample::draw(weights, count, context);
        let (fitted, pool) = rayon::join(
            || rows.check_symbols().and_then(|()| draw(count)),
            || draw(affordable.clamp(count, POOL_ROWS * count)),
        );
        let (fitted, pool) = (fitted?, pool?);
        let pool_rows = rows.select(&pool.rows);
        let views = Views::fit(&pool_rows, &pool.weights, context)?;
        let comparison =
            views.compare(&rows.select(&fitted.rows), &fitted.weights, fewest, context)?;
        Ok(Survey { fitted, pool, pool_rows, views, comparison })
    }

    /// Tries several numbers of clusters, and those around the best again if it needs more landmarks.
    fn search(
        &self,
        rows: &Sequences,
        weights: &[f64],
        context: &Context,
    ) -> Result<(Survey, Vec<Fused>)> {
        let survey = self.survey(rows, weights, 2..=2, context)?;
        let hint = Fusion::hint(&survey.comparison.distances, &survey.fitted.weights, context)?;
        let trials = survey.comparison.fusion.search(hint, context)?;
        let k = Fused::clearest(&trials).map_or(1, |best| best.k);
        if survey.fitted.rows.len() >= count_positive(weights).min(PER_CLUSTER * k) {
            return Ok((survey, trials));
        }
        drop(survey);
        let survey = self.survey(rows, weights, Fusion::around(k), context)?;
        let trials = survey.comparison.fusion.search_in(Fusion::around(k), context)?;
        Ok((survey, trials))
    }
}

impl Partition for AutoFit {
    fn labels(&self) -> &[usize] {
        &self.labels
    }
}

impl Clusterer<Sequences> for Auto {
    type Output = AutoFit;

    /// Takes rows in any order, with repeats. Each fitted row is named by its first copy.
    fn cluster(
        &self,
        rows: &Sequences,
        k: usize,
        weights: Option<&[f64]>,
        context: &Context,
    ) -> Result<AutoFit> {
        let distinct = Distinct::new(rows, weights)?;
        let mut fit = self.fuse(&distinct.rows, Some(k), &distinct.weights, context)?;
        let mut first = vec![0; distinct.rows.len()];
        distinct.of_input.iter().enumerate().rev().for_each(|(row, &place)| first[place] = row);
        fit.fitted.rows = labels::select(&first, &fit.fitted.rows);
        fit.labels = distinct.expand(&fit.labels);
        Ok(fit)
    }
}
