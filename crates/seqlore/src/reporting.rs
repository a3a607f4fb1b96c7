//! From a result, and the data that it came from, to an HTML page and its plots.
//!
//! ```
//! use seqlore::clustering::{Job, NTreeClus};
//! use seqlore::{Context, io, reporting::Reporter};
//!
//! # let folder = tempfile::tempdir()?;
//! # let path = folder.path().join("careers.txt");
//! # let careers = seqlore::synth::LifeCourses { rows: 240, ..Default::default() };
//! # std::fs::write(&path, Vec::from_iter(careers.generate(&Context::default())?.lines()).join("\n"))?;
//! let (data, context) = (io::read(&[path], &io::Options::default())?, Context::default());
//! let found = Job::new(NTreeClus::default()).with_k(3).run(&data.sequences, None, &context)?;
//! let report = Reporter::new(&data, "ntreeclus", &context).clustering(&found, &[])?;
//!
//! assert!(report.html.contains("3 clusters in 240 sequences"));
//! assert!(report.plots.iter().any(|(name, _)| name == "dendrogram"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

use seqlore_classify::Evaluation;
use seqlore_core::{Context, Error, Result, labels, weights};
use seqlore_io::{self as io, Data, Labelled};
use seqlore_metrics::{Agreement, agreement, one_nn_collapsed};
use seqlore_report::plots::Compared;
use seqlore_report::{
    ClassifierReport, ClusterSummary, ClusteringReport, Column, Report, Run, Source,
};

use crate::classification::{Evidence, MethodModel};
use crate::clustering::{Baseline, Cluster, Clustering, Measured};

const FEATURES_SHOWN: usize = 6;
const GRAM_NOTATION: &str =
    ". In them, ^ and $ mark the start and the end, and a @3 is a in third place";

/// Makes the reports on one set of data. Its weights, if any, are scaled to mean 1.
#[derive(Clone)]
pub struct Reporter<'a> {
    data: &'a Data,
    context: &'a Context,
    run: Run,
}

impl<'a> Reporter<'a> {
    /// For results that the named `method` found in `data` with this `context`.
    pub fn new(data: &'a Data, method: &str, context: &'a Context) -> Self {
        let method = method.to_owned();
        let notes = data.notes.iter().map(ToString::to_string).collect();
        Self { data, context, run: Run { method, notes, seed: context.seed(), ..Run::default() } }
    }

    /// Shows the command line that made the result.
    pub fn with_command(mut self, command: impl Into<String>) -> Self {
        self.run.command = Some(command.into());
        self
    }

    /// The report on a clustering, with cross-tables against the labels and the columns `by`.
    pub fn clustering<M>(&self, found: &Clustering<M>, by: &[&io::ExtraColumn]) -> Result<Report> {
        let (data, details) = (self.data, &found.details);
        let weights = data.scaled_weights()?;
        let ids: Vec<&str> = data.ids.iter().collect();
        let classes = data.labels.iter().map(|labels| Column {
            name: data.label_column.as_deref().unwrap_or("label"),
            values: (0..labels.of_row.len()).map(|row| labels.name(row)).collect(),
        });
        let by = by.iter().map(|by| Column { name: &by.name, values: by.values.iter().collect() });
        let Measured { distances, labels, silhouettes, .. } = &found.measured;
        let report = ClusteringReport {
            source: Source { weights: weights.as_deref(), ids: Some(&ids), ..self.source() },
            run: self.run(
                &details.choices,
                &Vec::from_iter(details.notes.iter().map(ToString::to_string)),
            ),
            labels: &found.labels,
            clusters: found.clusters.iter().map(summary).collect(),
            silhouette: found.silhouette,
            distance: &details.distance,
            compared: Compared { distances, labels, silhouettes, weights: &found.measured.weights },
            compared_rows: &found.measured.rows,
            findings: found.baseline.iter().map(|baseline| verdict(baseline, data)).collect(),
            by_k: &details.by_k,
            criterion: details.criterion.as_ref().map(|(name, values)| (&name[..], &values[..])),
            dendrogram: details.dendrogram.as_ref(),
            tree: details.tree.as_ref(),
            fidelity: details.fidelity,
            agreement: agreement_with_labels(data, &found.labels)?,
            columns: classes.chain(by).collect(),
        };
        report.render(self.context)
    }

    /// The report on a `model` fitted to the rows that have a label, on an `evaluation` of those
    /// rows, or on both.
    pub fn classifier(
        &self,
        model: Option<&MethodModel>,
        evaluation: Option<&Evaluation>,
    ) -> Result<Report> {
        let data = self.data;
        let Labelled { classes, places, rows, labels, weights, .. } = data.labelled()?;
        let ids: Vec<&str> = places.iter().map(|&row| &data.ids[row]).collect();
        let explanation = model.map(|model| model.explain(&data.alphabet, FEATURES_SHOWN));
        let mut explanation = explanation.unwrap_or_default();
        if let Some(MethodModel::Auto(_)) = model {
            explanation.legend += GRAM_NOTATION;
        }
        let notes = evaluation.map(|found| found.notes.clone()).or(model.map(MethodModel::notes));
        let notes = Vec::from_iter(notes.iter().flatten().map(ToString::to_string));
        let report = ClassifierReport {
            source: Source {
                rows: &rows,
                weights: weights.as_deref(),
                ids: Some(&ids),
                ..self.source()
            },
            run: self.run(&explanation.choices, &notes),
            classes,
            labels: &labels,
            evaluation,
            evidence: explanation.classes.iter().map(|class| features(class)).collect(),
            evidence_legend: &explanation.legend,
            tree: if let Some(MethodModel::Tree(tree)) = model { Some(tree) } else { None },
        };
        report.render()
    }

    fn source(&self) -> Source<'a> {
        let Data { alphabet, sequences, positions, description, .. } = self.data;
        Source { positions, description, ..Source::new(alphabet, sequences) }
    }

    fn run(&self, choices: &[(String, String)], notes: &[String]) -> Run {
        let notes = [&self.run.notes, notes].concat();
        Run { choices: choices.to_vec(), notes, ..self.run.clone() }
    }
}

/// How well `clusters` agree, by weight, with the labels of the rows that have one. There is no
/// answer if none of those has any weight.
pub fn agreement_with_labels(data: &Data, clusters: &[usize]) -> Result<Option<Agreement>> {
    Error::check_len("clusters", clusters.len(), data.sequences.len())?;
    let Some(classes) = &data.labels else { return Ok(None) };
    let (rows, truth) = classes.known();
    let weights = data.scaled_weights()?.map(|all| labels::select(&all, &rows));
    if weights.as_ref().is_some_and(|weights| weights.iter().all(|&weight| weight == 0.0)) {
        return Ok(None);
    }
    agreement(&truth, &labels::select(clusters, &rows), weights.as_deref()).map(Some)
}

fn summary(cluster: &Cluster) -> ClusterSummary<'_> {
    let Cluster { medoid, silhouette, stability, ref patterns, .. } = *cluster;
    ClusterSummary { medoid, silhouette, stability, patterns }
}

fn features(evidence: &[Evidence]) -> Vec<(&str, f64)> {
    evidence.iter().map(|one| (one.feature.as_str(), one.weight)).collect()
}

/// The leave-one-out accuracy of the nearest neighbour, by a clustering's own distance, on the
/// `measured` rows that have a label.
pub fn one_nn_with_labels(
    data: &Data,
    measured: &Measured,
    context: &Context,
) -> Result<Option<f64>> {
    let Measured { distances, of_input, .. } = measured;
    Error::check_len("clustered rows", of_input.len(), data.sequences.len())?;
    let Some(classes) = &data.labels else { return Ok(None) };
    let scaled = data.scaled_weights()?;
    let weights = weights::or_ones(scaled.as_deref(), of_input.len())?;
    let compared = (0..of_input.len())
        .filter_map(|row| Some((of_input[row]?, classes.of_row[row]?, weights[row])));
    let (places, truth, counts): (Vec<_>, Vec<_>, Vec<_>) = compared.collect();
    if counts.iter().all(|&count| count == 0.0) {
        return Ok(None);
    }
    one_nn_collapsed(distances, &places, &truth, Some(&counts), context)
}

/// A sentence on how a clustering of `data` compares with one of noise.
pub fn verdict(baseline: &Baseline, data: &Data) -> String {
    let Baseline { rows, silhouette, shuffled, has_structure, .. } = baseline;
    let verdict = match has_structure {
        true => "The data shows more structure than noise",
        false => "Take care, as the data shows no more structure than noise would",
    };
    // A weighted row stands in the sample several times, so its size is no count of sequences.
    let sample = match data.weights {
        Some(_) => "a sample drawn by weight".to_owned(),
        None => format!("{rows} sequences"),
    };
    format!(
        "{verdict}: on {sample} the silhouette is {silhouette:.3}, and {shuffled:.3} with tokens shuffled."
    )
}
