//! Puts the training rows in an order whose every prefix is a sample.

use rayon::prelude::*;
use seqlore_core::weights::draw_order;
use seqlore_core::{Context, Distinct, Examples, Result, Sequences, labels};

use super::targets::{Targets, count_classes};

/// The distinct training rows in [`draw_order`], with their classes.
pub(super) struct Drawn {
    pub(super) rows: Sequences,
    pub(super) targets: Targets,
}

impl Drawn {
    pub(super) fn new(
        rows: &Sequences,
        labels: &[usize],
        weights: Option<&[f64]>,
        context: &Context,
    ) -> Result<Self> {
        let (pairs, labels) = Distinct::labelled(rows, labels, weights)?;
        let classes = count_classes(&labels, &pairs.weights)?;
        let is_first = |&pair: &usize| pair == 0 || pairs.rows[pair] != pairs.rows[pair - 1];
        let mut starts: Vec<usize> = (0..labels.len()).into_par_iter().filter(is_first).collect();
        starts.push(labels.len());
        let total = |ends: &[usize]| pairs.weights[ends[0]..ends[1]].iter().sum();
        let totals: Vec<f64> = starts.windows(2).map(total).collect();
        let order = draw_order(&totals, &context.derive("order", 0));
        let entries =
            |&row: &usize| (starts[row]..starts[row + 1]).map(|p| (labels[p], pairs.weights[p]));
        let (rows, targets) = rayon::join(
            || pairs.rows.select(&labels::select(&starts, &order)),
            || Targets::new(classes, order.iter().map(entries)),
        );
        Ok(Self { rows, targets })
    }

    /// The first `most` rows, or as few as 256 if they hold `tokens` tokens.
    pub(super) fn sample(&self, most: usize, tokens: usize) -> Result<Examples> {
        let (mut rows, mut labels, mut weights) = (Vec::new(), Vec::new(), Vec::new());
        let all = 0..self.rows.len();
        let mut entries = all.flat_map(|row| self.targets.of(row).iter().map(move |e| (row, e)));
        let mut held = 0;
        while rows.len() < most
            && (rows.len() < 256 || held < tokens)
            && let Some((row, &(label, weight))) = entries.next()
        {
            held += self.rows[row].len();
            rows.push(row);
            labels.push(label);
            weights.push(weight);
        }
        Examples::new(&self.rows.select(&rows), &labels, Some(&weights))
    }
}
