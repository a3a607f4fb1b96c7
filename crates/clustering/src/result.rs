//! A clustering with each cluster described.

use seqlore_core::weights::{Sample, count_positive};
use seqlore_core::{Condensed, Context, Distinct, Error, Result, labels};
use seqlore_metrics::silhouettes_and_medoids;
use seqlore_mining::{Contrast, contrasts};

use crate::{Baseline, Details, Fit};

/// What a [`Job`](crate::Job) found.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Clustering<M> {
    /// The cluster of each input row, from 0.
    pub labels: Vec<usize>,
    /// A description of each cluster.
    pub clusters: Vec<Cluster>,
    /// The mean silhouette on the method's own distance; there is none for one cluster.
    pub silhouette: Option<f64>,
    /// If k was chosen, how the result compares with what the method finds in noise.
    pub baseline: Option<Baseline>,
    /// The dendrogram, tree, indices by k and notes, as far as the method has them.
    pub details: Details,
    /// The rows on which indices and medoids were measured.
    pub measured: Measured,
    /// Assigns new rows.
    pub model: M,
}

/// One cluster.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Cluster {
    /// Its number of input rows.
    pub rows: usize,
    /// Their total weight.
    pub weight: f64,
    /// The input row of least distance to the others.
    pub medoid: usize,
    /// The mean silhouette of its rows.
    pub silhouette: Option<f64>,
    /// The tests that set it apart, strongest first.
    pub patterns: Vec<Contrast>,
    /// On request, its mean Jaccard overlap with the most similar cluster of a fit on a bootstrap
    /// sample (Hennig, 2007). Above 0.75 is stable; below 0.5 it dissolves.
    pub stability: Option<f64>,
}

/// The distinct rows, or the sample of them, that a method compared in pairs.
#[derive(Clone, Debug)]
pub struct Measured {
    /// The method's own distances between them.
    pub distances: Condensed,
    /// For each, the first input row that equals it.
    pub rows: Vec<usize>,
    /// The weight that each stands for.
    pub weights: Vec<f64>,
    /// The cluster of each.
    pub labels: Vec<usize>,
    /// The silhouette of each.
    pub silhouettes: Vec<f64>,
    /// For each input row, the place of its copy among them.
    pub of_input: Vec<Option<usize>>,
    is_sample: bool,
}

impl<M> Clustering<M> {
    /// Whether the indices and medoids come from a sample of the rows.
    pub fn is_estimated(&self) -> bool {
        self.measured.is_sample
    }

    /// The dendrogram in Newick format. `ids` names each input row; those that were only assigned
    /// are left out.
    pub fn newick(&self, ids: &[impl AsRef<str>]) -> Result<String> {
        let missing = || Error::data("only ntreeclus and the linkage methods make a dendrogram");
        let dendrogram = self.details.dendrogram.as_ref().ok_or_else(missing)?;
        Error::check_len("ids", ids.len(), self.labels.len())?;
        let leaves = self.measured.of_input.iter().zip(ids);
        let (places, names): (Vec<usize>, Vec<_>) =
            leaves.filter_map(|(place, id)| Some(((*place)?, id))).unzip();
        dendrogram.expand(&places)?.to_newick(&names)
    }

    pub(crate) fn describe(
        fit: Fit<M>,
        distinct: &Distinct,
        patterns: usize,
        context: &Context,
    ) -> Result<Self> {
        let Fit { labels, model, distances, landmarks, details } = fit;
        let distances = distances.ok_or_else(|| Error::data("the method gave no distances"))?;
        let all =
            || Sample { rows: (0..labels.len()).collect(), weights: distinct.weights.clone() };
        let landmarks = landmarks.unwrap_or_else(all);
        let sizes = || {
            let of_input = distinct.expand(&labels);
            (labels::sizes(&labels, &distinct.weights), labels::members(&of_input), of_input)
        };
        let (patterns, (measured, (weights, members, labels))) = rayon::join(
            || contrasts(&distinct.rows, &labels, Some(&distinct.weights), patterns, context),
            || (Measured::with_medoids(distances, landmarks, &labels, distinct, context), sizes()),
        );
        let ((measured, medoids), patterns) = (measured?, patterns?);

        let several = weights.len() > 1;
        let parts = members.into_iter().zip(weights).zip(patterns).enumerate();
        let clusters = parts.map(|(cluster, ((members, weight), patterns))| {
            let medoid = medoids.get(cluster).copied().flatten().map(|place| measured.rows[place]);
            Cluster {
                rows: members.len(),
                weight,
                medoid: medoid.or(members.first().copied()).unwrap_or(0),
                silhouette: measured.silhouette(|label| several && label == cluster),
                patterns,
                stability: None,
            }
        });
        let (clusters, silhouette) = (clusters.collect(), measured.silhouette(|_| several));
        Ok(Self { labels, clusters, silhouette, baseline: None, details, measured, model })
    }
}

impl Measured {
    fn with_medoids(
        distances: Condensed,
        Sample { rows: landmarks, weights }: Sample,
        labels: &[usize],
        distinct: &Distinct,
        context: &Context,
    ) -> Result<(Self, Vec<Option<usize>>)> {
        let mut place_of = vec![None; labels.len()];
        landmarks.iter().enumerate().for_each(|(place, &row)| place_of[row] = Some(place));
        let of_input = distinct.expand(&place_of);
        let mut rows = vec![0; landmarks.len()];
        for (row, place) in of_input.iter().enumerate().rev() {
            place.inspect(|&place| rows[place] = row);
        }
        let labels = labels::select(labels, &landmarks);
        let is_sample = landmarks.len() < count_positive(&distinct.weights);
        let (silhouettes, medoids) =
            silhouettes_and_medoids(&distances, &labels, Some(&weights), context)?;
        Ok((Self { distances, rows, weights, labels, silhouettes, of_input, is_sample }, medoids))
    }

    /// The weighted mean silhouette of the rows in the clusters that `counts` accepts.
    fn silhouette(&self, counts: impl Fn(usize) -> bool) -> Option<f64> {
        let (mut sum, mut total) = (0.0, 0.0);
        for row in (0..self.rows.len()).filter(|&row| counts(self.labels[row])) {
            sum += self.silhouettes[row] * self.weights[row];
            total += self.weights[row];
        }
        (total > 0.0).then(|| sum / total)
    }
}
