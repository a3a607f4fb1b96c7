//! The public data sets.

use std::path::Path;

use anyhow::{Context as _, Result};
use seqlore::io::{self, Data, Options};
use seqlore::{Sequences, labels};

use super::Args;

/// The benchmark of the ISCT and reference papers.
pub(super) const SETS: [&str; 14] = [
    "activity", "aslbu", "auslan2", "context", "epitope", "gene", "news", "pioneer", "question",
    "reuters", "robot", "skating", "unix", "webkb",
];

pub(super) fn folder(args: &Args) -> Result<&Path> {
    let folder = args.data.as_deref().filter(|folder| folder.is_dir());
    folder.context("give --data DIR, the folder of public data that docs/reproduction.md describes")
}

pub(super) fn read(args: &Args, file: &str, options: &Options) -> Result<Data> {
    Ok(io::read(&[folder(args)?.join(file)], options)?)
}

/// Sequences with their classes.
pub(super) struct Labelled {
    pub(super) rows: Sequences,
    pub(super) labels: Vec<usize>,
}

impl Labelled {
    pub(super) fn benchmark(args: &Args, set: &str) -> Result<Self> {
        Self::of(read(args, &format!("benchmark/{set}.txt"), &Options::default())?)
    }

    pub(super) fn of(data: Data) -> Result<Self> {
        let labels = data.labels.and_then(|labels| labels.of_row.into_iter().collect());
        Ok(Self { rows: data.sequences, labels: labels.context("every row needs a label")? }
            .sorted())
    }

    /// In the order in which `CrossValidation` draws its folds, so that ours are the same.
    pub(super) fn sorted(&self) -> Self {
        let mut order = Vec::from_iter(0..self.rows.len());
        order.sort_by_key(|&row| (&self.rows[row], self.labels[row]));
        self.select(&order)
    }

    pub(super) fn select(&self, rows: &[usize]) -> Self {
        Self { rows: self.rows.select(rows), labels: labels::select(&self.labels, rows) }
    }

    pub(super) fn classes(&self) -> usize {
        labels::count(&self.labels)
    }
}
