//! A clustering with all that is shown of it.

use seqlore::clustering::{Baseline, Clustering, Measured, MethodModel, NoiseNumbers};
use seqlore::io::{Data, Texts};
use seqlore::metrics::{self, Agreement, Quality};
use seqlore::relate::{Covariate, CrossTable};
use seqlore::report::{Report, Study, Typical};
use seqlore::reporting::Reporter;
use seqlore::{
    Clusters, Context, Error, Fitted, Model, Note, Result, Setting, Topic, message, reporting,
};
use serde::Serialize;

use super::range::quality;
use super::run::{Found, Partitions};
use super::{Description, Partition, Request, Tried, typical};
use crate::Settings;
use crate::methods::CostTable;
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
    /// The substitution costs that it learned, if the states are few.
    pub costs: Option<CostTable>,
    /// How good the clusters are.
    pub scores: Scores,
    /// What the method chose from the data.
    pub choices: Settings,
    /// If k was chosen, the indices for each k that was tried.
    pub by_k: Vec<Tried>,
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
    /// The clusters against each column that was named.
    pub cross_tables: Vec<CrossTable>,
    /// Each row's id.
    pub ids: &'a Texts,
    /// Each row's cluster. A row that is in none has a number above k, which only its copies share.
    pub clusters: Vec<usize>,
    /// The places, from 0, of the rows that are in no cluster.
    pub noise: Vec<usize>,
    /// If a range was given, the clusters at each k in it.
    pub partitions: Vec<Partition>,
    /// What the user should know, for the front end to word.
    #[serde(skip)]
    pub notes: Vec<Note>,
    /// The library's own result, which has no model if its distances were given.
    #[serde(skip)]
    pub found: Clustering<Option<MethodModel>>,
    #[serde(skip)]
    pub(super) data: &'a Data,
    #[serde(skip)]
    recipe: Recipe,
    #[serde(skip)]
    typical: Vec<Typical>,
}

/// What a run hands on to be described.
pub(super) struct Findings {
    pub(super) found: Found,
    pub(super) partitions: Partitions,
    pub(super) by: Vec<Covariate>,
    pub(super) recipe: Recipe,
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
    /// On request, WeightedCluster's indices.
    #[serde(flatten)]
    pub quality: Option<Quality>,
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

/// The name of the cluster that the library labels `label`.
pub fn name(label: usize) -> String {
    format!("cluster {}", label + 1)
}

impl<'a> Outcome<'a> {
    pub(super) fn new(
        request: &Request,
        data: &'a Data,
        Findings { mut found, partitions, by, recipe }: Findings,
        context: &Context,
    ) -> Result<Self> {
        let k = found.clusters.len();
        let names = request.names_of(k)?;
        let scores = Scores::new(&mut found, data, request.indices, context)?;
        let labels = Vec::from_iter(partitions.iter().map(|(_, labels)| &labels[..]));
        let qualities = quality(&found.measured, &labels, &mut found.details.notes, context)?;
        let typical = match request.is_by_identity()? {
            true => vec![Typical::default(); k],
            false => typical::of_clusters(&found, data, context)?,
        };
        let Measured { rows, weights, .. } = &found.measured;
        let measure = &request.clusterer.measure;
        let costs = match measure.is_given() {
            true => measure.learned_costs(data, &data.sequences.select(rows), Some(weights))?,
            false => None,
        };

        let (details, weights) = (&found.details, data.scaled_weights()?);
        let by_k = details.by_k.iter().map(|&indices| {
            let place = partitions.iter().position(|(k, _)| *k == indices.k);
            Tried { indices, quality: place.map(|place| qualities[place]) }
        });
        let partition = |(k, labels): &(usize, Vec<usize>)| Partition {
            k: *k,
            clusters: numbered(labels, *k, data),
        };
        let cross_table = |column| CrossTable::new(column, &found.labels, weights.as_deref());
        let noise_last = Vec::from_iter(found.labels.iter().map(|&label| label.min(k)));
        let mut timings = Timing::of_groups(data, &noise_last)?.into_iter();
        let describe = |(label, cluster)| Description {
            timing: timings.next(),
            ..Description::new(label, cluster, names.get(label), &typical[label], data)
        };
        Ok(Self {
            method: request.clusterer().name().name(),
            k,
            identity: request.clusterer.threshold(),
            distance: details.distance.clone(),
            costs,
            scores,
            choices: details
                .choices
                .iter()
                .map(|(name, value)| (name.clone(), value.clone().into()))
                .collect(),
            by_k: by_k.collect(),
            criterion: details.criterion.clone().map(|(name, values)| Criterion { name, values }),
            close_k: details.close_k.clone(),
            baseline: found.baseline.clone(),
            rules: details.tree.as_ref().map(|tree| tree.rules(&data.alphabet, name)),
            fidelity: details.fidelity,
            estimated: found.is_estimated(),
            descriptions: found.clusters.iter().enumerate().map(describe).collect(),
            cross_tables: by.iter().map(cross_table).collect::<Result<_>>()?,
            ids: &data.ids,
            clusters: numbered(&found.labels, k, data),
            partitions: partitions.iter().map(partition).collect(),
            noise: found.noise(),
            notes: details.notes.clone(),
            found,
            data,
            recipe,
            typical,
        })
    }

    /// The page and its plots, from a `reporter` on the same data.
    pub fn report(&self, reporter: Reporter) -> Result<Report> {
        let is_named = |name: &String| self.cross_tables.iter().any(|table| table.column == *name);
        let by = Vec::from_iter(self.data.columns.iter().filter(|column| is_named(&column.name)));
        let quality = self.by_k.iter().filter_map(|tried| Some((tried.indices.k, tried.quality?)));
        let study = Study {
            has_representatives: self.identity.is_some(),
            typical: &self.typical,
            cross_tables: &self.cross_tables,
            quality: &Vec::from_iter(quality),
            costs: self.costs.as_ref().map(CostTable::parts),
        };
        let names = Vec::from_iter(self.descriptions.iter().filter_map(|one| one.name.clone()));
        reporter.with_cluster_names(&names).study(&self.found, &by, &study)
    }

    /// The model that assigns new rows, and remembers its request.
    pub fn model(&self, context: &Context) -> Result<Model> {
        let none = || Error::data("clusters from given distances have no model");
        let model = self.found.model.clone().ok_or_else(none)?;
        let fitted = Fitted::Clustering(Clusters::new(model, self.k));
        let distance = ("distance".to_owned(), self.distance.clone());
        let choices = [distance].into_iter().chain(self.found.details.choices.iter().cloned());
        if self.identity.is_none() {
            let model = Model::of_groups(fitted, self.data, &self.found.labels, context);
            return Ok(self.recipe.record(model, choices));
        }
        // The threshold alone says which rows are unfamiliar.
        let mut model = Model::new(fitted, self.data.alphabet.clone(), context);
        model.layout = Some(self.data.layout.clone());
        Ok(self.recipe.record(model, choices))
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

/// The library's `labels` of `k` clusters as numbers from 1, with the rows in none above k.
fn numbered(labels: &[usize], k: usize, data: &Data) -> Vec<usize> {
    let mut clusters = NoiseNumbers::after(k).apply(labels, &data.sequences, &data.alphabet);
    clusters.iter_mut().for_each(|label| *label += 1);
    clusters
}

impl Scores {
    fn new(found: &mut Found, data: &Data, with_indices: bool, context: &Context) -> Result<Self> {
        let mut scores = Self {
            agreement: reporting::agreement_with_labels(data, &found.labels)?,
            silhouette: found.silhouette,
            calinski_harabasz: None,
            dunn: None,
            quality: None,
            one_nn: None,
        };
        if with_indices {
            let Measured { distances, labels, weights, .. } = &found.measured;
            let indices = metrics::indices(distances, labels, Some(weights), context)?;
            scores.calinski_harabasz = indices.calinski_harabasz;
            scores.dunn = indices.dunn;
            scores.one_nn = reporting::one_nn_with_labels(data, &found.measured, context)?;
            let notes = &mut found.details.notes;
            scores.quality = quality(&found.measured, &[&found.labels], notes, context)?.pop();
        }
        Ok(scores)
    }
}
