//! A clustering with each cluster described.

use seqlore_core::weights::{Sample, count_positive};
use seqlore_core::{Condensed, Context, Distinct, Error, Result, labels};
use seqlore_metrics::silhouettes_and_medoids;
use seqlore_mining::{Contrast, contrasts};

use crate::{Baseline, Details, Fit, NOISE};

/// What a [`Job`](crate::Job) found.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Clustering<M> {
    /// The cluster of each input row, from 0, or [`NOISE`] for a row that is in none.
    pub labels: Vec<usize>,
    /// A description of each cluster.
    pub clusters: Vec<Cluster>,
    /// The mean silhouette on the method's own distance, over the rows that are in a cluster. There
    /// is none for one cluster, or if the method has no distances.
    pub silhouette: Option<f64>,
    /// If k was chosen, whether the data holds separate groups at all.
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
    /// The input row of least distance to the others or, without distances, its commonest row. A
    /// method's own [representative](Fit::representatives) comes before either.
    pub medoid: usize,
    /// The mean silhouette of its rows.
    pub silhouette: Option<f64>,
    /// The tests that set it apart, strongest first.
    pub patterns: Vec<Contrast>,
    /// On request, its mean Jaccard overlap with the most similar cluster of a fit on a bootstrap
    /// sample (Hennig, 2007). Above 0.75 is stable; below 0.5 it dissolves.
    pub stability: Option<f64>,
}

/// The distinct rows, or the sample of them, that a method compared in pairs. There are none if the
/// method has no distances.
#[derive(Clone, Debug)]
pub struct Measured {
    /// The method's own distances between them.
    pub distances: Condensed,
    /// For each, the first input row that equals it.
    pub rows: Vec<usize>,
    /// The weight that each stands for.
    pub weights: Vec<f64>,
    /// The cluster of each, or [`NOISE`].
    pub labels: Vec<usize>,
    /// The silhouette of each, which is 0 for noise.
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

    /// This clustering with its model wrapped or replaced.
    pub fn map_model<T>(self, wrap: impl FnOnce(M) -> T) -> Clustering<T> {
        let Self { labels, clusters, silhouette, baseline, details, measured, model } = self;
        Clustering { labels, clusters, silhouette, baseline, details, measured, model: wrap(model) }
    }

    /// The input rows that are in no cluster.
    pub fn noise(&self) -> Vec<usize> {
        (0..self.labels.len()).filter(|&row| self.labels[row] == NOISE).collect()
    }

    /// The silhouette of an input row, if it is in a cluster and was measured.
    pub fn silhouette_of(&self, row: usize) -> Option<f64> {
        let place = self.measured.of_input[row].filter(|_| self.labels[row] != NOISE)?;
        Some(self.measured.silhouettes[place])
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
        mut fit: Fit<M>,
        distinct: &Distinct,
        patterns: usize,
        context: &Context,
    ) -> Result<Self> {
        let k = fit.k();
        let first_copies = distinct.first_copies();
        let (compared, distances) = match fit.distances.take() {
            Some(distances) => (fit.compared(&distinct.weights), distances),
            None => {
                (Sample { rows: Vec::new(), weights: Vec::new() }, Condensed::zeros(0, context)?)
            }
        };
        let Fit { labels, model, representatives, details, .. } = fit;
        let (patterns, measured) = rayon::join(
            || match patterns {
                0 => Ok(vec![Vec::new(); k]),
                _ => contrasts(&distinct.rows, &labels, Some(&distinct.weights), patterns, context),
            },
            || Measured::new(distances, compared, &labels, distinct, &first_copies, context),
        );
        let (measured, medoids) = measured?;

        let describe = |patterns| Cluster {
            rows: 0,
            weight: 0.0,
            medoid: 0,
            silhouette: None,
            patterns,
            stability: None,
        };
        let mut clusters: Vec<Cluster> = patterns?.into_iter().map(describe).collect();
        let mut heaviest = vec![-1.0; k];
        for (row, &label) in labels.iter().enumerate().filter(|(_, label)| **label != NOISE) {
            let weight = distinct.weights[row];
            clusters[label].weight += weight;
            if weight > heaviest[label] {
                heaviest[label] = weight;
                clusters[label].medoid = first_copies[row];
            }
        }
        for (cluster, medoid) in clusters.iter_mut().zip(medoids) {
            cluster.medoid = medoid.map_or(cluster.medoid, |place| measured.rows[place]);
        }
        for (cluster, row) in clusters.iter_mut().zip(representatives.into_iter().flatten()) {
            cluster.medoid = first_copies[row];
        }
        let labels = distinct.expand(&labels);
        for &label in labels.iter().filter(|&&label| label != NOISE) {
            clusters[label].rows += 1;
        }
        let silhouette = if k > 1 { measured.average_silhouettes(&mut clusters) } else { None };
        Ok(Self { labels, clusters, silhouette, baseline: None, details, measured, model })
    }
}

impl Measured {
    /// The `compared` rows, and the place among them of each cluster's medoid.
    fn new(
        distances: Condensed,
        compared: Sample,
        labels: &[usize],
        distinct: &Distinct,
        first_copies: &[usize],
        context: &Context,
    ) -> Result<(Self, Vec<Option<usize>>)> {
        let mut place_of = vec![None; labels.len()];
        for (place, &row) in compared.rows.iter().enumerate() {
            place_of[row] = Some(place);
        }
        let labels = labels::select(labels, &compared.rows);
        let (silhouettes, medoids) =
            silhouettes_and_medoids(&distances, &labels, Some(&compared.weights), context)?;
        let measured = Self {
            is_sample: (1..count_positive(&distinct.weights)).contains(&labels.len()),
            distances,
            rows: labels::select(first_copies, &compared.rows),
            weights: compared.weights,
            labels,
            silhouettes,
            of_input: distinct.expand(&place_of),
        };
        Ok((measured, medoids))
    }

    /// Gives each cluster the weighted mean of its silhouettes, and returns the mean over all.
    fn average_silhouettes(&self, clusters: &mut [Cluster]) -> Option<f64> {
        let mut sums = vec![0.0; clusters.len()];
        let mut totals = vec![0.0; clusters.len()];
        for (row, &label) in self.labels.iter().enumerate().filter(|(_, label)| **label != NOISE) {
            sums[label] += self.silhouettes[row] * self.weights[row];
            totals[label] += self.weights[row];
        }
        let mean = |sum: f64, total: f64| (total > 0.0).then(|| sum / total);
        for (label, cluster) in clusters.iter_mut().enumerate() {
            cluster.silhouette = mean(sums[label], totals[label]);
        }
        mean(sums.iter().sum(), totals.iter().sum())
    }
}
