//! Rows laid out one to a SIMD lane, and their distances to centroids.

use fearless_simd::{Level, dispatch, f32x16, prelude::*, u32x16};
use rayon::prelude::*;
use seqlore_core::ndarray::{ArrayView2, CowArray, Ix2};
use seqlore_core::{Dense, Error, Result};

use crate::checks;
use crate::lanes::{LANES, Lanes};

/// Centroids that are compared with a tile at once.
pub(super) const GROUP: usize = 8;

/// Products in one task: enough to repay handing it to a thread.
const TASK: usize = 1 << 22;

/// The rows in tiles of [`LANES`]; a tile holds one vector for each feature.
pub(super) struct Tiles<'a> {
    pub(super) rows: CowArray<'a, f32, Ix2>,
    vectors: Vec<Lanes>,
}

/// The nearest centroid to each row, and its squared distance, tile by tile.
#[derive(Clone)]
pub(super) struct Assignment {
    pub(super) labels: Vec<[u32; LANES]>,
    pub(super) squares: Vec<[f32; LANES]>,
    rows: usize,
}

impl Assignment {
    /// No row has a cluster yet.
    pub(super) fn new(tiles: &Tiles) -> Self {
        let labels = vec![[u32::MAX; LANES]; tiles.len()];
        Self { labels, squares: vec![[0.0; LANES]; tiles.len()], rows: tiles.rows.nrows() }
    }

    pub(super) fn into_labels(self) -> Vec<usize> {
        self.labels.as_flattened()[..self.rows].iter().map(|&label| label as usize).collect()
    }
}

impl<'a> Tiles<'a> {
    pub(super) fn new(rows: &'a Dense) -> Result<Self> {
        let (rows, width) = (rows.as_standard_layout(), rows.ncols());
        if width == 0 {
            return Err(Error::data("the rows have no features"));
        }
        let values = rows.as_slice().unwrap_or_default();
        let limit = (f32::MAX / width as f32).sqrt() / 4.0;
        if !values.iter().fold(true, |sound, value| sound & (value.abs() <= limit)) {
            return Err(checks::not_finite());
        }
        let mut vectors = vec![Lanes::ZERO; rows.nrows().div_ceil(LANES) * width];
        for (tile, rows) in vectors.chunks_mut(width).zip(values.chunks(LANES * width)) {
            for (lane, row) in rows.chunks(width).enumerate() {
                tile.iter_mut().zip(row).for_each(|(vector, &value)| vector.0[lane] = value);
            }
        }
        Ok(Self { rows, vectors })
    }

    pub(super) fn len(&self) -> usize {
        self.rows.nrows().div_ceil(LANES)
    }

    #[inline(always)]
    pub(super) fn row(&self, row: usize) -> &[f32] {
        let width = self.rows.ncols();
        &self.rows.as_slice().unwrap_or_default()[row * width..][..width]
    }

    #[inline(always)]
    pub(super) fn tile(&self, tile: usize) -> &[Lanes] {
        &self.vectors[tile * self.rows.ncols()..][..self.rows.ncols()]
    }

    /// Finds each row's nearest centroid; the first wins a tie.
    pub(super) fn assign(&self, centroids: &Dense, assignment: &mut Assignment) {
        let groups = grouped(centroids.view());
        let step = (TASK / (groups.len() * GROUP * LANES)).max(1);
        let tasks =
            assignment.labels.par_chunks_mut(step).zip(assignment.squares.par_chunks_mut(step));
        tasks.enumerate().for_each(|(task, (labels, squares))| {
            dispatch!(Level::new(), simd => {
                for (tile, (labels, squares)) in (task * step..).zip(labels.iter_mut().zip(squares)) {
                    (*labels, *squares) = nearest(simd, self.tile(tile), &groups);
                }
            });
        });
    }
}

/// Centroids in groups of [`GROUP`], each group feature by feature. The last centroid repeats to
/// fill its group, and so never wins a place there.
pub(super) fn grouped(centroids: ArrayView2<f32>) -> Vec<[f32; GROUP]> {
    let (count, width) = centroids.dim();
    let places = (0..count).step_by(GROUP).flat_map(|first| (0..width).map(move |j| (first, j)));
    places
        .map(|(first, j)| std::array::from_fn(|i| centroids[[(first + i).min(count - 1), j]]))
        .collect()
}

/// The squared distances from a tile's rows to a group of centroids. Differences, unlike dot
/// products, lose nothing on data far from the origin, and give exactly 0 for a copy.
#[inline(always)]
pub(super) fn squares<S: Simd>(
    simd: S,
    tile: &[Lanes],
    group: &[[f32; GROUP]],
) -> [f32x16<S>; GROUP] {
    let mut sums = [f32x16::splat(simd, 0.0); GROUP];
    for (values, centres) in tile.iter().zip(group) {
        let values = values.load(simd);
        for (sum, &centre) in sums.iter_mut().zip(centres) {
            let difference = values - centre;
            *sum = difference.mul_add(difference, *sum);
        }
    }
    sums
}

#[inline(always)]
fn nearest<S: Simd>(
    simd: S,
    tile: &[Lanes],
    groups: &[[f32; GROUP]],
) -> ([u32; LANES], [f32; LANES]) {
    let (mut labels, mut least) = (u32x16::splat(simd, 0), f32x16::splat(simd, f32::INFINITY));
    let (mut label, mut rest) = (0, groups);
    while let Some((group, later)) = rest.split_at_checked(tile.len()) {
        for square in squares(simd, tile, group) {
            labels = square.simd_lt(least).select(u32x16::splat(simd, label), labels);
            least = least.min(square);
            label += 1;
        }
        rest = later;
    }
    (labels.to_array(), least.to_array())
}
