//! Changed copies of training rows, which show what still tells the class once a row is damaged.

use std::ops::Range;

use rand::RngExt;
use rand::seq::IndexedRandom;
use seqlore_core::{Context, Rng, Sequences, Symbol, labels};

/// The length of a crop, and of both flanks together, as shares of the row's.
const CROP: Range<f64> = 0.15..0.5;
const FLANKS: Range<f64> = 0.3..2.0;
/// The share of tokens that mutate.
const MUTATION: Range<f64> = 0.1..0.35;
/// The most copies of one row.
const MOST_COPIES: usize = 4;

/// Copies of some rows: half are cropped, a quarter put between unrelated flanks, and the rest mutated.
pub(super) struct Augmentation {
    /// The row that each copy is of.
    pub(super) parents: Vec<usize>,
    pub(super) rows: Sequences,
}

impl Augmentation {
    /// Up to `count` copies of the rows in `order`, the first ones first. Classes take turns, so that
    /// a small one has as many as a large one. `label` gives a row's class.
    pub(super) fn new(
        rows: &Sequences,
        order: &[usize],
        label: impl Fn(usize) -> usize,
        count: usize,
        context: &Context,
    ) -> Self {
        let classes: Vec<usize> = order.iter().map(|&row| label(row)).collect();
        let mut turns = Vec::new();
        for members in labels::members(&classes) {
            let repeated = members.iter().cycle().take(count.min(MOST_COPIES * members.len()));
            turns.extend(repeated.copied().enumerate());
        }
        turns.sort_unstable();
        let parents: Vec<usize> = turns.iter().take(count).map(|&(_, at)| order[at]).collect();
        let mut rng = context.derive("augmentation", 0).rng();
        let copies = parents.iter().map(|&row| change(&rows[row], rows.symbols(), &mut rng));
        Self { rows: copies.collect(), parents }
    }
}

/// New tokens are drawn from `background`, which holds those of `row`.
fn change(row: &[Symbol], background: &[Symbol], rng: &mut Rng) -> Vec<Symbol> {
    let token = |rng: &mut Rng| *background.choose(rng).expect("the row has tokens");
    let share_of_row = |share: f64| (share * row.len() as f64).ceil() as usize;
    match rng.random_range(0..4) {
        0 => {
            let length = share_of_row(rng.random_range(FLANKS));
            let flanks: Vec<Symbol> = (0..length).map(|_| token(rng)).collect();
            let (before, after) = flanks.split_at(rng.random_range(0..=length));
            [before, row, after].concat()
        }
        1 => {
            let rate = rng.random_range(MUTATION);
            row.iter().map(|&own| if rng.random_bool(rate) { token(rng) } else { own }).collect()
        }
        _ => {
            let length = share_of_row(rng.random_range(CROP));
            row[rng.random_range(0..=row.len() - length)..][..length].to_vec()
        }
    }
}
