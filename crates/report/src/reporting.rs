//! From a result, and the data that it came from, to an HTML page and its plots.
//!
//! ```
//! use seqlore_clustering::{ByDistance, Context, Grouping, Job};
//! use seqlore_report::reporting::Reporter;
//!
//! # let folder = tempfile::tempdir()?;
//! # let path = folder.path().join("days.txt");
//! # std::fs::write(&path, "work work rest\nwork rest\nplay play\nplay play play\n")?;
//! let data = seqlore_io::read(&[path], &Default::default())?;
//! let (method, context) = (ByDistance::new(seqlore_kernels::Lcs, Grouping::default()), Context::default());
//! let found = Job::new(method).with_k(2).run(&data.sequences, None, &context)?;
//! let report = Reporter::new(&data, "ward", &context).clustering(&found, &[])?;
//!
//! assert!(report.html.contains("2 clusters in 4 sequences"));
//! assert!(report.plots.iter().any(|(name, _)| name == "dendrogram"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

use seqlore_classify::Evaluation;
use seqlore_clustering::{Baseline, Cluster, Clustering, Measured, NoiseNumbers};
use seqlore_core::{
    Alphabet, Channel, Context, Error, Evidence, Explanation, Note, Result, Setting, labels,
    weights,
};
use seqlore_io::{self as io, Data, Labelled};
use seqlore_metrics::{Agreement, agreement, one_nn_collapsed};
use seqlore_mining::PatternTree;

use crate::plots::Compared;
use crate::{
    ClassifierReport, ClusterSummary, ClusteringReport, Column, Report, Run, Source, Study, Style,
};

const FEATURES_SHOWN: usize = 6;

/// A fitted classifier that a report can show. An [`Explanation`] is one, so a classifier of your
/// own need only put its evidence into that.
pub trait Reportable {
    /// What the fit chose, and the `top` features behind each class.
    fn explanation(&self, alphabet: &Alphabet, top: usize) -> Explanation;

    /// What the user should know of the fit.
    fn notes(&self) -> Vec<Note> {
        Vec::new()
    }

    /// The tree to draw, if the classifier is one.
    fn tree(&self) -> Option<&PatternTree> {
        None
    }
}

impl Reportable for Explanation {
    fn explanation(&self, _: &Alphabet, top: usize) -> Explanation {
        let mut explanation = self.clone();
        explanation.classes.iter_mut().for_each(|features| features.truncate(top));
        explanation
    }
}

/// Makes the reports on one set of data. Its weights, if any, are scaled to mean 1.
#[derive(Clone)]
pub struct Reporter<'a> {
    data: &'a Data,
    context: &'a Context,
    run: Run,
    caution: Option<Note>,
    spell: fn(&Setting) -> String,
    channels: Vec<Channel>,
    style: Style,
}

impl<'a> Reporter<'a> {
    /// For results that the named `method` found in `data` with this `context`.
    pub fn new(data: &'a Data, method: &str, context: &'a Context) -> Self {
        let run = Run { method: method.to_owned(), seed: context.seed(), ..Run::default() };
        let (channels, style) = (data.channels(), Style::default());
        Self { data, context, run, caution: None, spell: Setting::to_string, channels, style }
    }

    /// Draws the figures in this `style`.
    pub fn with_style(self, style: Style) -> Self {
        Self { style, ..self }
    }

    /// Calls the clusters by these `names`, if there are any.
    pub fn with_cluster_names(mut self, names: &[String]) -> Self {
        self.style.cluster_names = names.to_vec();
        self
    }

    /// Writes the options that notes name as `spell` does.
    pub fn with_spelling(self, spell: fn(&Setting) -> String) -> Self {
        Self { spell, ..self }
    }

    /// Shows a `caution` before the other notes.
    pub fn with_caution(mut self, caution: Option<&Note>) -> Self {
        self.caution = caution.cloned();
        self
    }

    /// Shows the command line that made the result.
    pub fn with_command(mut self, command: impl Into<String>) -> Self {
        self.run.command = Some(command.into());
        self
    }

    /// Calls `render` with all the rows, and with how a result was made that has these `notes`.
    /// That is what a [`DescriptionReport`](crate::DescriptionReport) or a
    /// [`RelationReport`](crate::RelationReport) needs beside its result.
    pub fn page(
        &self,
        notes: &[Note],
        render: impl FnOnce(Source, Run) -> Result<Report>,
    ) -> Result<Report> {
        let weights = self.data.scaled_weights()?;
        let ids: Vec<&str> = self.data.ids.iter().collect();
        let source = Source { weights: weights.as_deref(), ids: Some(&ids), ..self.source() };
        render(source, self.run(&[], notes))
    }

    /// The report on a clustering, with cross-tables against the labels and the columns `by`.
    pub fn clustering<M>(&self, found: &Clustering<M>, by: &[&io::ExtraColumn]) -> Result<Report> {
        self.study(found, by, &Study::default())
    }

    /// As [`clustering`](Self::clustering), with the further findings of a `study`.
    pub fn study<M>(
        &self,
        found: &Clustering<M>,
        by: &[&io::ExtraColumn],
        study: &Study,
    ) -> Result<Report> {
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
            run: self.run(&details.choices, &details.notes),
            labels: &found.labels,
            clusters: found.clusters.iter().map(summary).collect(),
            silhouette: found.silhouette,
            distance: &details.distance,
            compared: Compared { distances, labels, silhouettes, weights: &found.measured.weights },
            compared_rows: &found.measured.rows,
            findings: found.baseline.iter().map(verdict).chain(close_k(&details.close_k)).collect(),
            by_k: &details.by_k,
            criterion: details.criterion.as_ref().map(|(name, values)| (&name[..], &values[..])),
            dendrogram: details.dendrogram.as_ref(),
            tree: details.tree.as_ref(),
            fidelity: details.fidelity,
            agreement: agreement_with_labels(data, &found.labels)?,
            columns: classes.chain(by).collect(),
        };
        report.render_with(study, self.context)
    }

    /// The report on a `model` fitted to the rows that have a label, on an `evaluation` of those
    /// rows, or on both.
    pub fn classifier(
        &self,
        model: Option<&dyn Reportable>,
        evaluation: Option<&Evaluation>,
    ) -> Result<Report> {
        let data = self.data;
        let Labelled { classes, places, rows, labels, weights, .. } = data.labelled()?;
        let ids: Vec<&str> = places.iter().map(|&row| &data.ids[row]).collect();
        let explanation = model.map(|model| model.explanation(&data.alphabet, FEATURES_SHOWN));
        let explanation = explanation.unwrap_or_default();
        let notes = evaluation.map(|found| found.notes.clone()).or(model.map(Reportable::notes));
        let times = data.times.as_ref().map(|times| times.select(&data.sequences, &places));
        let report = ClassifierReport {
            source: Source {
                rows: &rows,
                times: times.as_ref(),
                weights: weights.as_deref(),
                ids: Some(&ids),
                style: &self.style.select(&places),
                ..self.source()
            },
            run: self.run(&explanation.choices, &notes.unwrap_or_default()),
            classes,
            labels: &labels,
            evaluation,
            evidence: explanation.classes.iter().map(|class| features(class)).collect(),
            evidence_legend: &explanation.legend,
            tree: model.and_then(Reportable::tree),
        };
        report.render()
    }

    fn source(&self) -> Source<'_> {
        let Data { alphabet, sequences, positions, description, .. } = self.data;
        let (channels, style) = (&self.channels[..], &self.style);
        let (is_log, times) = (self.data.is_log(), self.data.times.as_ref());
        Source {
            positions,
            description,
            channels,
            is_log,
            times,
            style,
            ..Source::new(alphabet, sequences)
        }
    }

    fn run(&self, choices: &[(String, String)], notes: &[Note]) -> Run {
        let notes = self.caution.iter().chain(&self.data.notes).chain(notes);
        let notes = notes.map(|note| note.message.spelled(self.spell)).collect();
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
    let mut noise = NoiseNumbers::after(labels::count_clusters(clusters));
    let clusters = noise.apply(clusters, &data.sequences, &data.alphabet);
    agreement(&truth, &labels::select(&clusters, &rows), weights.as_deref()).map(Some)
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

/// A sentence on whether the data holds separate groups.
pub fn verdict(baseline: &Baseline) -> String {
    /// With fewer distinct rows, even plain groups may leave no significant valley.
    const FEW_ROWS: usize = 30;
    match &baseline.view {
        Some(view) => format!("There are separate groups: they lie apart in their {view}."),
        None if baseline.rows < FEW_ROWS => {
            "No separate groups were found, though so few sequences could hide them.".into()
        }
        None => "No separate groups were found: these clusters only divide a continuum.".into(),
    }
}

/// A sentence on the other `numbers` of clusters that were about as good, if there are any.
pub fn close_k(numbers: &[usize]) -> Option<String> {
    const SHOWN: usize = 8;
    let list = match numbers {
        [] => return None,
        [only] => only.to_string(),
        [first, .., last] if numbers.len() > SHOWN => {
            return Some(format!(
                "Many other numbers of clusters, from {first} to {last}, fit about as well."
            ));
        }
        [first @ .., last] => {
            format!("{} or {last}", Vec::from_iter(first.iter().map(usize::to_string)).join(", "))
        }
    };
    Some(format!("{list} clusters would fit about as well."))
}
