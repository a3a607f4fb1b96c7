//! What a clustering method gives to a [`Job`](crate::Job).

use std::ops::RangeInclusive;

use seqlore_cluster::Dendrogram;
use seqlore_core::weights::Sample;
use seqlore_core::{
    Clusterer, Condensed, Context, Distinct, Error, Note, Result, Sequences, labels,
};
use seqlore_metrics::Indices;
use seqlore_mining::PatternTree;
use seqlore_segment::Nucleotides;

/// A number of clusters is about as good as the best if it has this share of its score.
const CLOSE: f64 = 0.95;

/// The range that leaves the number of clusters wholly to the method.
pub const ANY_K: RangeInclusive<usize> = 1..=usize::MAX;

/// The range that holds `k` alone or, without one, [`ANY_K`].
pub fn k_range(k: Option<usize>) -> RangeInclusive<usize> {
    k.map_or(ANY_K, |k| k..=k)
}

/// A whole method: from sequences to clusters and a model. It may choose its own number of clusters,
/// leave rows as [`NOISE`](crate::NOISE), and give the distances by which to judge its clusters.
pub trait ClusterMethod: Send + Sync {
    /// Assigns new rows.
    type Model: Assign;

    /// Clusters `rows`, which are distinct, sorted and of positive weight. Without `k` it chooses.
    fn fit(
        &self,
        rows: &Sequences,
        k: Option<usize>,
        weights: &[f64],
        context: &Context,
    ) -> Result<Fit<Self::Model>>;

    /// As [`fit`](Self::fit), choosing among the numbers of clusters in `range`. By default the
    /// method chooses freely, and fits again at the nearer end if its choice lies outside.
    fn fit_within(
        &self,
        rows: &Sequences,
        range: RangeInclusive<usize>,
        weights: &[f64],
        context: &Context,
    ) -> Result<Fit<Self::Model>> {
        let only = (range.start() == range.end()).then_some(*range.start());
        let first = self.fit(rows, only, weights, context)?;
        match first.k() {
            k if only.is_some() || range == ANY_K || range.contains(&k) => Ok(first),
            k => self.fit(rows, Some(k.clamp(*range.start(), *range.end())), weights, context),
        }
    }

    /// Whether its cost is linear in the rows, so that a [`Job`](crate::Job) need not sample them.
    fn samples_for_itself(&self) -> bool {
        false
    }

    /// Whether each k that it tries costs a fit on all pairs, so that a [`Job`](crate::Job) should
    /// let it choose on fewer rows.
    fn chooses_on_a_sample(&self) -> bool {
        false
    }
}

/// A fitted [`ClusterMethod`].
pub trait Assign: Send + Sync {
    /// The cluster of each row, or [`NOISE`](crate::NOISE). Working memory does not grow with the number of rows.
    fn assign(&self, rows: &Sequences, context: &Context) -> Result<Vec<usize>>;
}

impl Assign for PatternTree {
    fn assign(&self, rows: &Sequences, context: &Context) -> Result<Vec<usize>> {
        seqlore_core::Predict::predict(self, rows, context)
    }
}

/// The result of [`ClusterMethod::fit`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Fit<M> {
    /// The cluster of each row, numbered from 0 without gaps, or [`NOISE`](crate::NOISE).
    pub labels: Vec<usize>,
    /// Assigns new rows.
    pub model: M,
    /// The method's own distances between the rows, if it has any.
    pub distances: Option<Condensed>,
    /// The rows that `distances` covers and the weight that each stands for, if it lacks some.
    pub landmarks: Option<Sample>,
    /// The row that stands for each cluster, if the method forms its clusters around such rows and
    /// by a threshold. They take the place of medoids, and no [`Baseline`](crate::Baseline) is asked
    /// whether there are groups.
    pub representatives: Option<Vec<usize>>,
    /// Whatever else the method found.
    pub details: Details,
}

/// What a method can tell beside its labels.
#[derive(Clone, Debug, Default)]
pub struct Details {
    /// The name of its distance.
    pub distance: String,
    /// What it chose from the data, as (name, value) pairs.
    pub choices: Vec<(String, String)>,
    /// If it chose k, the indices for each k that it tried.
    pub by_k: Vec<Indices>,
    /// If the silhouette did not decide, the name of what did and its value for each of `by_k`.
    pub criterion: Option<(String, Vec<f64>)>,
    /// If it chose k, the other numbers of clusters that were about as good, in rising order.
    pub close_k: Vec<usize>,
    /// A linkage's merges, whose leaves are the rows of its distances.
    pub dendrogram: Option<Dendrogram>,
    /// A tree method's rules.
    pub tree: Option<PatternTree>,
    /// The share of rows on which that tree agrees with the clustering that it was fitted to.
    pub fidelity: Option<f64>,
    /// The view in which a clear gap parts the clusters, if it found one. That shows separate groups
    /// even where they have too few rows to show a valley.
    pub gap: Option<String>,
    /// How it read the rows, if as DNA or RNA.
    pub nucleotides: Option<Nucleotides>,
    /// What the user should know, such as why there are fewer clusters than were asked for.
    pub notes: Vec<Note>,
}

impl Details {
    /// Fills [`close_k`](Self::close_k) from each k that was `tried` and its score; higher is better.
    pub fn set_close_k(
        &mut self,
        chosen: usize,
        tried: impl Iterator<Item = (usize, f64)> + Clone,
    ) {
        let best = tried.clone().map(|(_, score)| score).fold(0.0, f64::max);
        let close = tried.filter(|&(k, score)| k != chosen && score > CLOSE * best);
        self.close_k = close.map(|(k, _)| k).collect();
    }
}

impl<M> Fit<M> {
    /// A fit with no details, whose `distances` cover every row or are `None`. Set the other fields afterwards.
    pub fn new(labels: Vec<usize>, model: M, distances: impl Into<Option<Condensed>>) -> Self {
        let distances = distances.into();
        let details = Details::default();
        Self { labels, model, distances, landmarks: None, representatives: None, details }
    }

    /// The number of clusters. Noise is none.
    pub fn k(&self) -> usize {
        labels::count_clusters(&self.labels)
    }

    /// This fit, if its parts have the shapes that `rows` rows call for.
    pub fn checked(self, rows: usize) -> Result<Self> {
        labels::check_clusters(&self.labels, rows)?;
        check_filled(&self.labels)?;
        let mut compared = rows;
        if let Some(Sample { rows: landmarks, weights }) = &self.landmarks {
            compared = landmarks.len();
            Error::check_len("landmark weights", weights.len(), compared)?;
            if let Some(row) = landmarks.iter().find(|&&row| row >= rows) {
                return Err(Error::data(format!("landmark {row} is not one of the {rows} rows")));
            }
        }
        if let Some(representatives) = &self.representatives {
            let clusters = representatives.iter().map(|&row| self.labels.get(row).copied());
            if !clusters.eq((0..self.k()).map(Some)) {
                return Err(Error::data(
                    "each cluster must have one of its rows as representative",
                ));
            }
        }
        if let Some(distances) = &self.distances {
            Error::check_len("rows of distances", distances.len(), compared)?;
        }
        Ok(self)
    }

    /// The landmarks, or else all the rows, which have these `weights`.
    pub(crate) fn compared(&self, weights: &[f64]) -> Sample {
        let all = || Sample { rows: (0..weights.len()).collect(), weights: weights.to_vec() };
        self.landmarks.clone().unwrap_or_else(all)
    }

    /// This fit with its model wrapped or replaced.
    pub fn map_model<T>(self, wrap: impl FnOnce(M) -> T) -> Fit<T> {
        let Self { labels, model, distances, landmarks, representatives, details } = self;
        Fit { labels, model: wrap(model), distances, landmarks, representatives, details }
    }
}

/// Fails if a cluster has no row, though a later one has.
fn check_filled(clusters: &[usize]) -> Result<()> {
    let mut is_empty = vec![true; labels::count_clusters(clusters)];
    for &cluster in clusters.iter().filter(|&&cluster| cluster != labels::NOISE) {
        is_empty[cluster] = false;
    }
    match is_empty.iter().position(|&is_empty| is_empty) {
        Some(cluster) => Err(Error::data(format!(
            "the method left cluster {cluster} empty; it must number its clusters from 0 without gaps"
        ))),
        None => Ok(()),
    }
}

/// Makes any [`ClusterMethod`] a [`Clusterer`] of sequences, such as ISCT's guide. Rows that the
/// method leaves as noise join the largest cluster.
#[derive(Clone, Debug)]
pub struct Guide<M>(pub M);

impl<M: ClusterMethod> Clusterer<Sequences> for Guide<M> {
    type Output = Vec<usize>;

    fn cluster(
        &self,
        rows: &Sequences,
        k: usize,
        weights: Option<&[f64]>,
        context: &Context,
    ) -> Result<Vec<usize>> {
        let distinct = Distinct::new(rows, weights)?;
        let fit = crate::fitting::fit_and_assign(&self.0, &distinct, k..=k, context)?;
        let mut sizes = vec![0.0; fit.k()];
        for (&label, weight) in fit.labels.iter().zip(&distinct.weights) {
            if label != labels::NOISE {
                sizes[label] += weight;
            }
        }
        let largest = labels::argmax(sizes);
        let placed =
            fit.labels.iter().map(|&label| if label == labels::NOISE { largest } else { label });
        Ok(distinct.expand(&Vec::from_iter(placed)))
    }
}
