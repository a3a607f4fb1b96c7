//! The sparse table of weights that two labellings of the same rows make.

use std::borrow::Cow;
use std::collections::BTreeMap;

use rayon::prelude::*;
use seqlore_core::labels::NOISE;
use seqlore_core::{Error, Result, weights};

/// The total weight of the rows that share two labels.
#[derive(Clone, Copy)]
pub(crate) struct Cell {
    pub(crate) group: usize,
    pub(crate) class: usize,
    pub(crate) weight: f64,
}

/// The cells of positive weight, by group and then by class. There is at least one.
pub(crate) fn cells(
    groups: &[usize],
    classes: &[usize],
    weights: Option<&[f64]>,
) -> Result<Vec<Cell>> {
    Error::check_len("labels", classes.len(), groups.len())?;
    if groups.is_empty() {
        return Err(Error::data("there are no rows to score"));
    }
    if weights.is_none() {
        return Ok(counted(groups, classes));
    }
    let weights = weights::or_ones(weights, groups.len())?;
    let mut cells: Vec<Cell> = (0..groups.len())
        .map(|row| Cell { group: groups[row], class: classes[row], weight: weights[row] })
        .filter(|cell| cell.weight > 0.0)
        .collect();
    // Ordering by weight too makes each sum independent of the order of the rows.
    cells.par_sort_unstable_by_key(|cell| (cell.group, cell.class, cell.weight.to_bits()));
    cells.dedup_by(|next, kept| {
        let same = (next.group, next.class) == (kept.group, kept.class);
        if same {
            kept.weight += next.weight;
        }
        same
    });
    Ok(cells)
}

/// The `clusters`, with each row of noise in one of its own.
pub(crate) fn with_noise_apart(clusters: &[usize]) -> Cow<'_, [usize]> {
    if !clusters.contains(&NOISE) {
        return clusters.into();
    }
    let own = |(row, &label)| if label == NOISE { NOISE - row } else { label };
    clusters.iter().enumerate().map(own).collect()
}

/// Counts are exact in any order, so they need no sort of the rows.
fn counted(groups: &[usize], classes: &[usize]) -> Vec<Cell> {
    let add = |mut table: BTreeMap<(usize, usize), f64>, (pair, count)| {
        *table.entry(pair).or_default() += count;
        table
    };
    let rows = groups.par_iter().zip(classes).with_min_len(1 << 14);
    let tables = rows.map(|(&group, &class)| ((group, class), 1.0)).fold(BTreeMap::new, add);
    let table = tables.reduce(BTreeMap::new, |table, other| other.into_iter().fold(table, add));
    table.into_iter().map(|((group, class), weight)| Cell { group, class, weight }).collect()
}

/// The total weight of each value of `key`.
pub(crate) fn margin(cells: &[Cell], key: impl Fn(&Cell) -> usize) -> BTreeMap<usize, f64> {
    let mut totals = BTreeMap::new();
    cells.iter().for_each(|cell| *totals.entry(key(cell)).or_default() += cell.weight);
    totals
}

/// The part of a row's weight that is the row itself; the rest is its copies.
pub(crate) fn own_share(weight: f64) -> f64 {
    weight.min(1.0)
}

/// `part / whole`, or `otherwise` if there is no whole.
pub(crate) fn ratio(part: f64, whole: f64, otherwise: f64) -> f64 {
    if whole > 0.0 { part / whole } else { otherwise }
}
