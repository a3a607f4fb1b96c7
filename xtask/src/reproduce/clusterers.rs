//! The methods in the nTreeClus paper's tables, and how each is scored.

use std::fmt;
use std::ops::RangeInclusive;

use anyhow::{Context as _, Result};
use rayon::prelude::*;
use seqlore::clustering::{
    Auto, ByDistance, ClusterMethod, Fit, Grouping, Method, MethodModel, NTreeClus, Tree,
};
use seqlore::forest::ForestEncoder;
use seqlore::kernels::{AnyMeasure, VectorDistance};
use seqlore::metrics::{self, Indices};
use seqlore::synth::Planted;
use seqlore::{Condensed, Context, Distinct, Sequences, labels};
use serde::{Deserialize, Serialize};

use super::data::Labelled;
use super::published::Published;
use super::report::{Markdown, beside, mean};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Contender {
    Dt,
    Rf,
    DtPosition,
    RfPosition,
    Levenshtein,
    JaroWinkler,
    Kmers(usize),
    /// k-mers as long as nTreeClus's window.
    RootMers,
    Auto,
    Tree,
}

impl fmt::Display for Contender {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Dt => "DT",
            Self::Rf => "RF",
            Self::DtPosition => "DT+position",
            Self::RfPosition => "RF+position",
            Self::Levenshtein => "Levenshtein",
            Self::JaroWinkler => "Jaro-Winkler",
            Self::Kmers(k) => return write!(f, "{k}-mers"),
            Self::RootMers => "root-mers",
            Self::Auto => "auto",
            Self::Tree => "tree",
        })
    }
}

impl Contender {
    pub(super) const ALL: [Self; 12] = [
        Self::Dt,
        Self::Rf,
        Self::DtPosition,
        Self::RfPosition,
        Self::Levenshtein,
        Self::JaroWinkler,
        Self::Kmers(1),
        Self::Kmers(2),
        Self::Kmers(3),
        Self::RootMers,
        Self::Auto,
        Self::Tree,
    ];

    fn method(self, window: usize) -> Method {
        let forest = |trees, position| {
            let encoder =
                ForestEncoder { window: Some(window), trees, position, ..ForestEncoder::default() };
            Method::NTreeClus(NTreeClus { encoder, ..NTreeClus::default() })
        };
        let ward = |measure| Method::ByDistance(ByDistance::new(measure, Grouping::default()));
        let kmers = |k| ward(AnyMeasure::Kmers { k, distance: VectorDistance::Cosine });
        match self {
            Self::Dt | Self::DtPosition => forest(1, self == Self::DtPosition),
            Self::Rf | Self::RfPosition => forest(10, self == Self::RfPosition),
            Self::Levenshtein => ward(AnyMeasure::Levenshtein),
            Self::JaroWinkler => ward(AnyMeasure::JaroWinkler),
            Self::Kmers(k) => kmers(k),
            Self::RootMers => kmers(window),
            Self::Auto => Method::Auto(Auto::default()),
            Self::Tree => Method::Tree(Tree::default()),
        }
    }

    /// The window is the rounded square root of the mean length unless given.
    pub(super) fn fit(
        self,
        rows: &Sequences,
        k: Option<usize>,
        window: Option<usize>,
        context: &Context,
    ) -> Result<Found> {
        let root = (rows.token_count() as f64 / rows.len() as f64).sqrt().round() as usize;
        let (method, distinct) = (self.method(window.unwrap_or(root)), Distinct::new(rows, None)?);
        let fit = method.fit(&distinct.rows, k, &distinct.weights, context)?;
        Ok(Found { labels: distinct.expand(&fit.labels), distinct, fit })
    }

    /// Clusters with the true number of clusters, and compares with the labels.
    pub(super) fn score(
        self,
        data: &Labelled,
        window: Option<usize>,
        context: &Context,
    ) -> Result<Scores> {
        let found = self.fit(&data.rows, Some(data.classes()), window, context)?;
        let Found { labels, distinct, fit } = &found;
        let agreement = metrics::agreement(&data.labels, labels, None)?;
        let (distances, places) = (found.distances()?, &distinct.of_input);
        let indices = metrics::indices(distances, &fit.labels, Some(&distinct.weights), context)?;
        Ok(Scores {
            ari: agreement.ari,
            rand: agreement.rand,
            one_nn: metrics::one_nn_collapsed(distances, places, &data.labels, None, context)?,
            silhouette: indices.silhouette,
        })
    }
}

pub(super) struct Found {
    /// The cluster of each input row.
    pub(super) labels: Vec<usize>,
    pub(super) distinct: Distinct,
    pub(super) fit: Fit<MethodModel>,
}

/// An internal index by name; higher is better.
pub(super) type Index = (&'static str, fn(&Indices) -> Option<f64>);

pub(super) const INDICES: [Index; 3] = [
    ("Silhouette", |indices| indices.silhouette),
    ("Calinski-Harabasz", |indices| indices.calinski_harabasz),
    ("Dunn", |indices| indices.dunn),
];

impl Found {
    pub(super) fn distances(&self) -> Result<&Condensed> {
        self.fit.distances.as_ref().context("the method has no distances")
    }

    /// The cluster of each distinct row when the dendrogram is cut into `k`.
    pub(super) fn cut(&self, k: usize) -> Result<Vec<usize>> {
        Ok(self.fit.details.dendrogram.as_ref().context("the method has no dendrogram")?.cut(k)?)
    }

    pub(super) fn by_k(
        &self,
        ks: RangeInclusive<usize>,
        distances: &Condensed,
        context: &Context,
    ) -> Result<Vec<Indices>> {
        let cuts: Vec<_> = ks.map(|k| self.cut(k)).collect::<Result<_>>()?;
        let weights = Some(&self.distinct.weights[..]);
        Ok(metrics::indices_table(distances, &cuts, weights, context)?)
    }
}

pub(super) fn best_k(table: &[Indices], (_, index): Index) -> usize {
    table[labels::argmax(table.iter().map(index))].k
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Scores {
    pub(super) ari: f64,
    rand: f64,
    one_nn: Option<f64>,
    pub(super) silhouette: Option<f64>,
}

/// Calls `work` on one batch of each setting. Every method gets the same batches.
pub(super) fn each_batch<T: Send>(
    settings: &[Planted],
    context: &Context,
    work: impl Fn(&Labelled, &Context) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    let batches = settings.par_iter().enumerate().map(|(number, setting)| {
        let batch = setting.generate(&context.derive("batch", number))?;
        let data = Labelled { rows: batch.sequences, labels: batch.labels };
        work(&data, &context.derive("fit", number))
    });
    batches.collect()
}

/// A table in the form of the paper's Table 1, from each method's scores.
pub(super) fn print_scores(title: &str, paper: Published, found: &[(Contender, Vec<Scores>)]) {
    let mut table = Markdown::new(title, ["Method", "ARI", "RI", "1NN", "Runs"]);
    for (method, scores) in found {
        let cell = |column, value: fn(&Scores) -> Option<f64>| {
            beside(mean(scores.iter().filter_map(value)), paper.get(&method.to_string(), column))
        };
        let (ari, rand) = (cell("ARI", |it| Some(it.ari)), cell("RI", |it| Some(it.rand)));
        table.row(method, [ari, rand, cell("1NN", |it| it.one_nn), scores.len().to_string()]);
    }
    table.print();
}
