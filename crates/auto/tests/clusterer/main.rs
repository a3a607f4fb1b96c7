//! The default clusterer on groups of any size and number, and with views of the caller's own.

mod groups;
mod views;

use seqlore_auto::clustering::{Auto, AutoFit};
use seqlore_auto::{Assign, Context, Sequences};
use seqlore_clustering::ANY_K;
use seqlore_core::Distinct;
use seqlore_core::labels::NOISE;

/// Chooses k, checks that the model agrees, and labels the rows as they were given.
fn cluster(auto: &Auto, rows: &Sequences) -> AutoFit {
    let (distinct, context) = (Distinct::new(rows, None).unwrap(), Context::default());
    let mut found = auto.search(&distinct.rows, ANY_K, &distinct.weights, &context).unwrap();
    found.labels = distinct.expand(&found.labels);
    assert_eq!(found.model.assign(rows, &context).unwrap(), found.labels);
    found
}

/// Each row of noise counts as a cluster of its own.
fn ari(truth: &[usize], found: &[usize]) -> f64 {
    let apart =
        |(row, &label): (usize, &usize)| if label == NOISE { found.len() + row } else { label };
    let found: Vec<usize> = found.iter().enumerate().map(apart).collect();
    seqlore_metrics::agreement(truth, &found, None).unwrap().ari
}
