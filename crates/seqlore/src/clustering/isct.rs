//! ISCT: a random projection guides a tree of patterns.

use rayon::prelude::*;
use seqlore_cluster::{KMeans, Pca, Steps, choose_k};
use seqlore_core::{Clusterer, Condensed, Context, Dense, Result, Sequences, SplitScore, pairwise};
use seqlore_kernels::Lcs;
use seqlore_mining::scores::RiskRatio;
use seqlore_mining::{IsctBuilder, PatternTree};
use seqlore_select::random::RandomSubsequences;

use super::{ClusterMethod, Details, Fit};

/// The dimensions of the projection in which k is chosen.
const CHOOSING_DIMENSIONS: usize = 10;

/// The most subsequences worth drawing to place so many rows in that projection.
fn draws_for(rows: usize) -> usize {
    if rows <= 16 { 256 } else { usize::MAX }
}

/// ISCT's guide: the LCS with random subsequences, scaled to unit rows, then PCA and k-means.
#[derive(Clone, Debug, Default)]
pub struct Projection {
    /// Draws the subsequences.
    pub subsequences: RandomSubsequences,
    /// Clusters the projected rows.
    pub kmeans: KMeans,
}

impl Projection {
    /// Each row as a point with `dimensions` coordinates, but at least 3.
    pub fn points(
        &self,
        rows: &Sequences,
        dimensions: usize,
        weights: Option<&[f64]>,
        context: &Context,
    ) -> Result<Dense> {
        let references = self.subsequences.draw(rows, weights, context)?;
        let mut features = pairwise::scores(&Lcs, &references, rows, context)?;
        features.outer_iter_mut().into_par_iter().for_each(|mut row| {
            // A row of whole numbers is at least 1 long, unless it is all zeros.
            row *= row.dot(&row).sqrt().max(1.0).recip();
        });
        Pca::new(dimensions.max(3)).fit_transform(&features, weights, context)
    }
}

impl Clusterer<Sequences> for Projection {
    type Output = Vec<usize>;

    fn cluster(
        &self,
        rows: &Sequences,
        k: usize,
        weights: Option<&[f64]>,
        context: &Context,
    ) -> Result<Vec<usize>> {
        let points = self.points(rows, k, weights, context)?;
        Ok(self.kmeans.cluster(&points, k, weights, context)?.labels)
    }
}

/// The method of Dong et al., *Interpretable Sequence Clustering*: a tree with k leaves, in which
/// each test asks whether a row holds one pattern.
///
/// ```
/// use seqlore::clustering::{Isct, Job};
/// use seqlore::{Context, Sequences};
///
/// let (alphabet, rows) = Sequences::from_chars(["pay", "repay", "payer", "cut", "cuts", "scut"]);
/// let found = Job::new(Isct::default()).with_k(2).run(&rows, None, &Context::default())?;
/// let rules = found.model.rules(&alphabet, |cluster| format!("cluster {cluster}"));
/// assert_eq!(rules.lines().count(), 2);
/// # Ok::<(), seqlore::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Isct<G = Projection, S = RiskRatio> {
    /// Builds the tree, from any guide and split score.
    pub builder: IsctBuilder<G, S, Lcs>,
    /// The space in which k is chosen and the silhouette is measured, whatever the guide.
    pub space: Projection,
}

impl Default for Isct {
    fn default() -> Self {
        Self::new(Projection::default(), RiskRatio)
    }
}

impl<G, S> Isct<G, S> {
    /// ISCT with one's own guide and split score.
    pub fn new(guide: G, score: S) -> Self {
        Self { builder: IsctBuilder::new(guide, score, Lcs), space: Projection::default() }
    }
}

impl<G: Clusterer<Sequences>, S: SplitScore> ClusterMethod for Isct<G, S> {
    type Model = PatternTree;

    fn fit(
        &self,
        rows: &Sequences,
        weights: &[f64],
        k: Option<usize>,
        context: &Context,
    ) -> Result<Fit<PatternTree>> {
        let mut space = self.space.clone();
        space.subsequences.draws = space.subsequences.draws.min(draws_for(rows.len()));
        let points =
            space.points(rows, k.unwrap_or(CHOOSING_DIMENSIONS), Some(weights), context)?;
        let distances = Condensed::euclidean(&points, context)?;
        let partition =
            |k| Ok(self.space.kmeans.cluster(&points, k, Some(weights), context)?.labels);
        let (k, by_k) = match k {
            Some(k) => (k, Vec::new()),
            None => choose_k(
                &distances,
                Some(weights),
                rows.len(),
                Steps::Widening,
                partition,
                context,
            )?,
        };
        let built = self.builder.cluster(rows, k, Some(weights), context)?;
        let details = Details {
            distance: "Euclidean in the random projection".into(),
            by_k,
            tree: Some(built.tree.clone()),
            notes: Vec::from_iter(built.shortfall),
            ..Details::default()
        };
        Ok(Fit { labels: built.labels, model: built.tree, distances, landmarks: None, details })
    }
}
