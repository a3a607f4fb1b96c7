//! The settings behind the tables of the nTreeClus paper, one [`Planted`] for each cell.
//!
//! Every cluster has its own pattern, although the paper's text speaks of "half" of the rows: only
//! that reading gives its figures. It repeats each setting ten times, or three for Table 4.
//!
//! ```
//! use seqlore_synth::Context;
//!
//! for (seed, setting) in seqlore_synth::grids::plain().iter().enumerate() {
//!     let data = setting.generate(&Context::seeded(seed as u64))?;
//!     assert_eq!(data.labels.len(), setting.rows);
//! }
//! # Ok::<(), seqlore_synth::Error>(())
//! ```

use std::ops::RangeInclusive;

use crate::Planted;
use crate::Shape::{self, Gapped, Plain, Positioned};

const ROWS: [usize; 3] = [40, 120, 200];
const FIXED_LENGTHS: [RangeInclusive<usize>; 3] = [20..=20, 40..=40, 90..=90];

/// Simulation 1 (Table 1): a pattern at any place, in 108 settings.
pub fn plain() -> Vec<Planted> {
    grid(&[2], &ROWS, &[4, 6, 10, 20], &FIXED_LENGTHS, &[6, 10, 15].map(Plain))
}

/// Simulation 2 (Table 2): a pattern in two parts, in 108 settings.
pub fn gapped() -> Vec<Planted> {
    grid(&[2], &ROWS, &[4, 6, 10, 20], &FIXED_LENGTHS, &[Gapped(2, 3), Gapped(4, 6), Gapped(6, 9)])
}

/// Simulation 3 (Table 3): one pattern at two places, in 36 settings.
pub fn positioned() -> Vec<Planted> {
    grid(&[2], &ROWS, &[5, 7, 11, 16], &[80..=120], &[6, 10, 20].map(Positioned))
}

/// Simulation 4 (Table 5): rows of varying lengths, in 36 settings.
pub fn varying_lengths() -> Vec<Planted> {
    grid(&[2], &ROWS, &[5, 7, 11, 16], &[80..=120], &[6, 10, 20].map(Plain))
}

/// Estimating the number of clusters (Table 4): 3, 6 or 10 of them, in 72 settings.
///
/// The paper's 30 and 100 rows are the size of the whole batch here, as in its other tables.
/// Multiply `rows` by `clusters` for the other reading, under which its figures reproduce.
pub fn cluster_counts() -> Vec<Planted> {
    grid(&[3, 6, 10], &[30, 100], &[4, 7, 20], &[50..=50, 100..=100], &[7, 18].map(Plain))
}

fn grid(
    clusters: &[usize],
    rows: &[usize],
    symbols: &[usize],
    lengths: &[RangeInclusive<usize>],
    patterns: &[Shape],
) -> Vec<Planted> {
    let mut grid = vec![Planted::default()];
    grid = vary(&grid, clusters, |setting, clusters| Planted { clusters, ..setting });
    grid = vary(&grid, rows, |setting, rows| Planted { rows, ..setting });
    grid = vary(&grid, symbols, |setting, symbols| Planted { symbols, ..setting });
    grid = vary(&grid, lengths, |setting, length| Planted { length, ..setting });
    vary(&grid, patterns, |setting, pattern| Planted { pattern, ..setting })
}

fn vary<T: Clone>(grid: &[Planted], values: &[T], set: fn(Planted, T) -> Planted) -> Vec<Planted> {
    let each =
        |setting| values.iter().map(move |value| set(Planted::clone(setting), value.clone()));
    grid.iter().flat_map(each).collect()
}
