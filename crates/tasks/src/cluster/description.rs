//! One cluster in the data's own words.

use seqlore::clustering::Cluster;
use seqlore::io::Data;
use seqlore::report::Typical;
use serde::Serialize;

use crate::timing::Timing;

/// One cluster.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Description<'a> {
    /// Its number, from 1.
    pub cluster: usize,
    /// Its name, if it was given one.
    pub name: Option<String>,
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
    /// Its commonest state at each position, in that form, if positions mean something.
    pub modal: Option<String>,
    /// A few of its rows that have many others close to them.
    pub representatives: Vec<Representative<'a>>,
    /// What sets it apart, strongest first.
    pub patterns: Vec<Pattern<'a>>,
    /// For a log, its steps, durations and waits.
    #[serde(flatten)]
    pub timing: Option<Timing>,
}

/// A row that stands for part of its cluster.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Representative<'a> {
    /// Its place, from 0.
    pub row: usize,
    /// Its id.
    pub id: &'a str,
    /// Its sequence, in the form of the medoid.
    pub sequence: String,
    /// The share of the cluster that lies close to it, and to no earlier representative.
    pub coverage: f64,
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

impl<'a> Description<'a> {
    pub(super) fn new(
        label: usize,
        cluster: &Cluster,
        name: Option<&String>,
        typical: &Typical,
        data: &'a Data,
    ) -> Self {
        let representatives = typical.representatives.iter().map(|found| Representative {
            row: found.row,
            id: &data.ids[found.row],
            sequence: data.alphabet.spell(&data.sequences[found.row]),
            coverage: found.coverage,
        });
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
            name: name.cloned(),
            size: cluster.rows,
            weight: cluster.weight,
            silhouette: cluster.silhouette,
            stability: cluster.stability,
            medoid_row: cluster.medoid,
            medoid_id: &data.ids[cluster.medoid],
            medoid: data.alphabet.spell(&data.sequences[cluster.medoid]),
            modal: typical.modal.as_ref().map(|modal| data.alphabet.spell(modal)),
            representatives: representatives.collect(),
            patterns: patterns.collect(),
            timing: None,
        }
    }
}
