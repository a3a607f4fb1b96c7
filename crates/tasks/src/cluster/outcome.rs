//! A clustering with all that is shown of it.

use seqlore::clustering::{Baseline, Cluster, Clustering, Measured, NoiseNumbers};
use seqlore::io::{Data, Texts};
use seqlore::metrics::{self, Agreement, Indices};
use seqlore::{
    Clusters, Context, Error, Fitted, Model, Note, Result, Setting, Topic, message, reporting,
};
use serde::Serialize;

use super::Request;
use crate::Settings;
use crate::saving::Recipe;
use crate::timing::Timing;

/// What a [`Request`] found. Clusters are numbered from 1, and rows are in input order.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Outcome<'a> {
    /// The name of the method.
    pub method: &'static str,
    /// The number of clusters.
    pub k: usize,
    /// For clusters by identity, the least that a row has with its representative.
    pub identity: Option<f64>,
    /// The name of the distance on which the indices were measured.
    pub distance: String,
    /// How good the clusters are.
    pub scores: Scores,
    /// What the method chose from the data.
    pub choices: Settings,
    /// If k was chosen, the indices for each k that was tried.
    pub by_k: Vec<Indices>,
    /// What chose k, unless the silhouette did.
    pub criterion: Option<Criterion>,
    /// The other numbers of clusters that were about as good.
    pub close_k: Vec<usize>,
    /// If k was chosen, whether the data holds separate groups at all.
    pub baseline: Option<Baseline>,
    /// A tree method's rules, one a line.
    pub rules: Option<String>,
    /// The share of rows on which those agree with the clustering that they were fitted to.
    pub fidelity: Option<f64>,
    /// Whether the indices and medoids come from a sample.
    pub estimated: bool,
    /// Each cluster.
    pub descriptions: Vec<Description<'a>>,
    /// Each row's id.
    pub ids: &'a Texts,
    /// Each row's cluster. A row that is in none has a number above k, which only its copies share.
    pub clusters: Vec<usize>,
    /// The places, from 0, of the rows that are in no cluster.
    pub noise: Vec<usize>,
    /// What the user should know, for the front end to word.
    #[serde(skip)]
    pub notes: Vec<Note>,
    /// The library's own result, as a report takes it.
    #[serde(skip)]
    pub found: Clustering,
    #[serde(skip)]
    pub(super) data: &'a Data,
    #[serde(skip)]
    recipe: Recipe,
}

/// The indices of a clustering.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Scores {
    /// Its agreement with the labels, if there are any.
    #[serde(flatten)]
    pub agreement: Option<Agreement>,
    /// The mean silhouette.
    pub silhouette: Option<f64>,
    /// On request, the Calinski-Harabasz index.
    pub calinski_harabasz: Option<f64>,
    /// On request, the Dunn index.
    pub dunn: Option<f64>,
    /// On request, the leave-one-out accuracy of the nearest neighbour's label.
    pub one_nn: Option<f64>,
}

/// A score by which k was chosen.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Criterion {
    /// Its name.
    pub name: String,
    /// Its value for each k that was tried; higher is better.
    pub values: Vec<f64>,
}

/// One cluster.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Description<'a> {
    /// Its number, from 1.
    pub cluster: usize,
    /// Its number of rows.
    pub size: usize,
    /// Their total weight.
    pub weight: f64,
    /// Their mean silhouette.
    pub silhouette: Option<f64>,
    /// On request, its mean overlap with the clusters of bootstrap samples.
    pub stability: Option<f64>,
    /// The place, from 0, of its most central row, or of its representative.
    pub medoid_row: usize,
    /// That row's id.
    pub medoid_id: &'a str,
    /// That row in run-length form, or as a word if its tokens are letters.
    pub medoid: String,
    /// What sets it apart, strongest first.
    pub patterns: Vec<Pattern<'a>>,
    /// For a log, its steps, durations and waits.
    #[serde(flatten)]
    pub timing: Option<Timing>,
}

/// A test that sets a cluster apart.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Pattern<'a> {
    /// The test in words.
    pub pattern: String,
    /// The tokens that it speaks of.
    pub tokens: Vec<&'a str>,
    /// The share of the cluster that passes it.
    pub inside: f64,
    /// The share of the other rows that pass it.
    pub outside: f64,
}

/// The name of the cluster that the library labels `label`.
pub fn name(label: usize) -> String {
    format!("cluster {}", label + 1)
}

impl<'a> Outcome<'a> {
    pub(super) fn new(
        request: &Request,
        data: &'a Data,
        found: Clustering,
        recipe: Recipe,
        context: &Context,
    ) -> Result<Self> {
        let (details, k) = (&found.details, found.clusters.len());
        let mut clusters =
            NoiseNumbers::after(k).apply(&found.labels, &data.sequences, &data.alphabet);
        clusters.iter_mut().for_each(|label| *label += 1);
        let noise_last = Vec::from_iter(found.labels.iter().map(|&label| label.min(k)));
        let mut timings = Timing::of_groups(data, &noise_last)?.into_iter();
        let describe = |(label, cluster)| Description {
            timing: timings.next(),
            ..Description::new(label, cluster, data)
        };
        Ok(Self {
            method: request.clusterer.name().name(),
            k,
            identity: request.clusterer.threshold(),
            distance: details.distance.clone(),
            scores: Scores::new(&found, data, request.indices, context)?,
            choices: details
                .choices
                .iter()
                .map(|(name, value)| (name.clone(), value.clone().into()))
                .collect(),
            by_k: details.by_k.clone(),
            criterion: details.criterion.clone().map(|(name, values)| Criterion { name, values }),
            close_k: details.close_k.clone(),
            baseline: found.baseline.clone(),
            rules: details.tree.as_ref().map(|tree| tree.rules(&data.alphabet, name)),
            fidelity: details.fidelity,
            estimated: found.is_estimated(),
            descriptions: found.clusters.iter().enumerate().map(describe).collect(),
            ids: &data.ids,
            clusters,
            noise: found.noise(),
            notes: details.notes.clone(),
            found,
            data,
            recipe,
        })
    }

    /// The model that assigns new rows, and remembers its request.
    pub fn model(&self, context: &Context) -> Model {
        let fitted = Fitted::Clustering(Clusters::new(self.found.model.clone(), self.k));
        let distance = ("distance".to_owned(), self.distance.clone());
        let choices = [distance].into_iter().chain(self.found.details.choices.iter().cloned());
        if self.identity.is_none() {
            let model = Model::of_groups(fitted, self.data, &self.found.labels, context);
            return self.recipe.record(model, choices);
        }
        // The threshold alone says which rows are unfamiliar.
        let mut model = Model::new(fitted, self.data.alphabet.clone(), context);
        model.layout = Some(self.data.layout.clone());
        self.recipe.record(model, choices)
    }

    /// The dendrogram in Newick format, with a note if it lacks some of the rows.
    pub fn newick(&self) -> Result<(String, Option<Note>)> {
        let text = self.found.newick(&Vec::from_iter(self.ids.iter()))?;
        let (held, rows) = (self.found.measured.of_input.iter().flatten().count(), self.ids.len());
        let cause = format!(
            "the dendrogram holds {held} of the {rows} rows, since the others were only assigned"
        );
        let note = match self.estimated {
            true => message!(cause, " (", Setting::on("exact"), " fits on all)"),
            false => message!(cause, ", having no weight"),
        };
        Ok((text, (held < rows).then(|| Note::new(Topic::Output, note))))
    }

    /// The tree of patterns in Graphviz's DOT language.
    pub fn dot(&self) -> Result<String> {
        let tree = self
            .found
            .details
            .tree
            .as_ref()
            .ok_or_else(|| Error::data("the method made no tree"))?;
        Ok(tree.to_dot(&self.data.alphabet, name))
    }
}

impl Scores {
    fn new(found: &Clustering, data: &Data, with_indices: bool, context: &Context) -> Result<Self> {
        let mut scores = Self {
            agreement: reporting::agreement_with_labels(data, &found.labels)?,
            silhouette: found.silhouette,
            calinski_harabasz: None,
            dunn: None,
            one_nn: None,
        };
        if with_indices {
            let Measured { distances, labels, weights, .. } = &found.measured;
            let indices = metrics::indices(distances, labels, Some(weights), context)?;
            scores.calinski_harabasz = indices.calinski_harabasz;
            scores.dunn = indices.dunn;
            scores.one_nn = reporting::one_nn_with_labels(data, &found.measured, context)?;
        }
        Ok(scores)
    }
}

impl<'a> Description<'a> {
    fn new(label: usize, cluster: &Cluster, data: &'a Data) -> Self {
        let patterns = cluster.patterns.iter().map(|found| Pattern {
            pattern: found.test.describe(&data.alphabet),
            tokens: found
                .test
                .symbols()
                .iter()
                .map(|&symbol| data.alphabet.token(symbol))
                .collect(),
            inside: found.inside,
            outside: found.outside,
        });
        Self {
            cluster: label + 1,
            size: cluster.rows,
            weight: cluster.weight,
            silhouette: cluster.silhouette,
            stability: cluster.stability,
            medoid_row: cluster.medoid,
            medoid_id: &data.ids[cluster.medoid],
            medoid: data.alphabet.spell(&data.sequences[cluster.medoid]),
            patterns: patterns.collect(),
            timing: None,
        }
    }
}
