//! ISCT: a random projection guides a tree of patterns.

use std::any::Any;
use std::fmt;
use std::ops::RangeInclusive;
use std::sync::Arc;

use rayon::prelude::*;
use seqlore_cluster::{KMeans, Pca, Steps};
use seqlore_core::ndarray::s;
use seqlore_core::{
    Clusterer, Condensed, Context, Dense, Note, Partition, Result, Sequences, SplitScore, Topic,
    pairwise,
};
use seqlore_kernels::Lcs;
use seqlore_mining::scores::RiskRatio;
use seqlore_mining::{IsctBuilder, PatternTree};
use seqlore_select::random::RandomSubsequences;

use super::{ClusterMethod, Criterion, Details, Fit, k_range};

const FEWEST_DIMENSIONS: usize = 3;
/// The dimensions of the projection in which k is chosen.
const CHOOSING_DIMENSIONS: usize = 10;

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
        Pca::new(dimensions.max(FEWEST_DIMENSIONS)).fit_transform(&features, weights, context)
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
#[derive(Clone)]
pub struct Isct {
    /// Builds the tree, from any guide and split score.
    pub builder: IsctBuilder<AnyGuide, Arc<dyn SplitScore>, Lcs>,
}

impl Default for Isct {
    fn default() -> Self {
        Self::new(Projection::default(), RiskRatio)
    }
}

impl fmt::Debug for Isct {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let IsctBuilder { guide, boosted, lengthened, patterns, min_rows, .. } = &self.builder;
        (f.debug_struct("Isct").field("guide", guide).field("boosted", boosted))
            .field("lengthened", lengthened)
            .field("patterns", patterns)
            .field("min_rows", min_rows)
            .finish_non_exhaustive()
    }
}

impl Isct {
    /// ISCT with one's own guide and split score. It chooses k and measures the silhouette in the
    /// guide's first projection, or in a default one if the guide is no [`Projection`].
    pub fn new(
        guide: impl Clusterer<Sequences> + 'static,
        score: impl SplitScore + 'static,
    ) -> Self {
        Self { builder: IsctBuilder::new(AnyGuide::new(guide), Arc::new(score), Lcs) }
    }
}

type Labeller =
    dyn Fn(&Sequences, usize, Option<&[f64]>, &Context) -> Result<Vec<usize>> + Send + Sync;

/// The guide inside an [`Isct`].
#[derive(Clone)]
pub struct AnyGuide {
    projection: Projection,
    /// Guides in place of the projection.
    custom: Option<Arc<Labeller>>,
}

impl AnyGuide {
    fn new(guide: impl Clusterer<Sequences> + 'static) -> Self {
        if let Some(projection) = (&guide as &dyn Any).downcast_ref::<Projection>() {
            return Self { projection: projection.clone(), custom: None };
        }
        let custom: Arc<Labeller> = Arc::new(move |rows, k, weights, context| {
            Ok(guide.cluster(rows, k, weights, context)?.labels().to_vec())
        });
        Self { projection: Projection::default(), custom: Some(custom) }
    }
}

impl fmt::Debug for AnyGuide {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.custom.is_some() { f.write_str("Custom") } else { self.projection.fmt(f) }
    }
}

impl Clusterer<Sequences> for AnyGuide {
    type Output = Vec<usize>;

    fn cluster(
        &self,
        rows: &Sequences,
        k: usize,
        weights: Option<&[f64]>,
        context: &Context,
    ) -> Result<Vec<usize>> {
        match &self.custom {
            Some(custom) => custom(rows, k, weights, context),
            None => self.projection.cluster(rows, k, weights, context),
        }
    }
}

/// A guide whose first round starts from the points that have been found already.
struct Primed<'a> {
    guide: &'a AnyGuide,
    points: &'a Dense,
}

impl Clusterer<Sequences> for Primed<'_> {
    type Output = Vec<usize>;

    fn cluster(
        &self,
        rows: &Sequences,
        k: usize,
        weights: Option<&[f64]>,
        context: &Context,
    ) -> Result<Vec<usize>> {
        let Self { guide, points } = self;
        let dimensions = k.max(FEWEST_DIMENSIONS);
        if guide.custom.is_some() || rows.len() < points.nrows() || dimensions > points.ncols() {
            return guide.cluster(rows, k, weights, context);
        }
        let points = points.slice(s![.., ..dimensions]).to_owned();
        Ok(guide.projection.kmeans.cluster(&points, k, weights, context)?.labels)
    }
}

impl ClusterMethod for Isct {
    type Model = PatternTree;

    fn fit(
        &self,
        rows: &Sequences,
        k: Option<usize>,
        weights: &[f64],
        context: &Context,
    ) -> Result<Fit<PatternTree>> {
        self.fit_within(rows, k_range(k), weights, context)
    }

    fn fit_within(
        &self,
        rows: &Sequences,
        range: RangeInclusive<usize>,
        counts: &[f64],
        context: &Context,
    ) -> Result<Fit<PatternTree>> {
        let IsctBuilder {
            ref guide,
            ref score,
            tie_break,
            boosted,
            lengthened,
            patterns,
            min_rows,
        } = self.builder;
        let (projection, weights) = (&guide.projection, Some(counts));
        let dimensions =
            if range.start() == range.end() { *range.end() } else { CHOOSING_DIMENSIONS };
        let points =
            projection.points(rows, dimensions, weights, &self.builder.context_of(0, context))?;
        let distances = Condensed::euclidean(&points, context)?;
        let partition = |k| Ok(projection.kmeans.cluster(&points, k, weights, context)?.labels);
        let (k, choice) = Criterion::Silhouette.choose(
            &distances,
            range,
            Steps::Widening,
            partition,
            counts,
            context,
        )?;
        let guide = Primed { guide, points: &points };
        let builder =
            IsctBuilder { guide, score, tie_break, boosted, lengthened, patterns, min_rows };
        let built = builder.cluster(rows, k, weights, context)?;
        let mut fit = Fit::new(built.labels, built.tree.clone(), distances);
        fit.details = Details {
            distance: "Euclidean in the random projection".into(),
            tree: Some(built.tree),
            notes: Vec::from_iter(built.shortfall.map(|why| Note::new(Topic::Shortfall, why))),
            ..choice
        };
        Ok(fit)
    }
}
