//! Puts the training rows in an order whose every prefix is a sample.

use rand::RngExt;
use rayon::prelude::*;
use seqlore_core::{Context, Distinct, Result, Sequences};

use super::targets::{Targets, count_classes};

/// The rows of positive weight, as if drawn one by one by weight and not put back.
pub(super) fn draw_order(weights: &[f64], context: &Context) -> Vec<usize> {
    let mut rng = context.rng();
    let positive = weights.iter().enumerate().filter(|(_, weight)| **weight > 0.0);
    let wait = |(row, weight)| (-(1.0 - rng.random::<f64>()).ln() / weight, row);
    let mut waits: Vec<(f64, usize)> = positive.map(wait).collect();
    waits.par_sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
    waits.into_iter().map(|(_, row)| row).collect()
}

/// The distinct training rows in [`draw_order`], with their classes.
pub(super) struct Training {
    pub(super) rows: Sequences,
    pub(super) targets: Targets,
}

/// The first rows of a [`Training`], each listed once for each of its classes.
pub(super) struct Sample {
    pub(super) rows: Sequences,
    pub(super) labels: Vec<usize>,
    pub(super) weights: Vec<f64>,
    /// Whether it holds every training row.
    pub(super) is_whole: bool,
}

impl Training {
    pub(super) fn new(
        rows: &Sequences,
        labels: &[usize],
        weights: Option<&[f64]>,
        context: &Context,
    ) -> Result<Self> {
        let (pairs, labels) = Distinct::labelled(rows, labels, weights)?;
        let classes = count_classes(&labels, &pairs.weights)?;
        let numbers: Vec<usize> = (0..labels.len()).collect();
        let equal: Vec<_> = numbers.chunk_by(|&a, &b| pairs.rows[a] == pairs.rows[b]).collect();
        let total = |pairs_of_row: &&[usize]| pairs_of_row.iter().map(|&p| pairs.weights[p]).sum();
        let totals: Vec<f64> = equal.iter().map(total).collect();
        let order = draw_order(&totals, &context.derive("order", 0));
        let entries = |&row: &usize| equal[row].iter().map(|&p| (labels[p], pairs.weights[p]));
        let firsts: Vec<usize> = order.iter().map(|&row| equal[row][0]).collect();
        let (rows, targets) = rayon::join(
            || pairs.rows.select(&firsts),
            || Targets::new(classes, order.iter().map(entries)),
        );
        Ok(Self { rows, targets })
    }

    /// The first `most` rows, or as few as 256 if they hold `tokens` tokens.
    pub(super) fn sample(&self, most: usize, tokens: usize) -> Sample {
        let (mut rows, mut labels, mut weights) = (Sequences::new(), Vec::new(), Vec::new());
        let all = 0..self.rows.len();
        for (row, entry) in all.flat_map(|row| self.targets.of(row).iter().map(move |e| (row, e))) {
            if rows.len() >= most || (rows.len() >= 256 && rows.token_count() >= tokens) {
                return Sample { rows, labels, weights, is_whole: false };
            }
            rows.push(&self.rows[row]);
            labels.push(entry.0);
            weights.push(entry.1);
        }
        Sample { rows, labels, weights, is_whole: true }
    }
}
