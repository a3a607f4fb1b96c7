//! The references' values by column.

use std::ops::Range;

use rayon::prelude::*;
use seqlore_core::Sparse;

/// References in one dense tile, whose sums fit in the SIMD registers.
pub(super) const TILE: usize = 32;

/// A column is stored densely if at least one reference in this many has it.
const DENSE_FROM: usize = 10;

/// Values that one task of the transposition handles, so that its writes stay in cache.
const PIECE: usize = 1 << 16;

/// One value of a rare column.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Posting {
    pub(super) reference: u32,
    pub(super) value: f32,
}

/// A run of columns as lists of postings. A dense column's list is empty.
#[derive(Clone, Debug)]
pub(super) struct Piece {
    starts: Vec<usize>,
    postings: Vec<Posting>,
    dense: Vec<u32>,
}

/// Rare columns as an inverted index, and frequent ones as dense tiles.
#[derive(Clone, Debug)]
pub(super) struct Columns {
    /// Each piece holds `1 << shift` columns.
    shift: u32,
    pieces: Vec<Piece>,
    /// The dense columns, rising.
    dense: Vec<u32>,
    /// For each tile of references, the values of each dense column.
    tiles: Vec<[f32; TILE]>,
}

impl Columns {
    pub(super) fn new(matrix: &Sparse) -> Self {
        let rows: Vec<_> = matrix.outer_iterator().collect();
        // Each piece searches every row, so short rows allow few pieces.
        let most = (matrix.nnz() / (16 * rows.len().max(1))).max(2);
        let count = (matrix.nnz() / PIECE).clamp(1, most);
        let shift = matrix.cols().div_ceil(count).max(1).ilog2();
        let pieces: Vec<Piece> = (0..matrix.cols().div_ceil(1 << shift))
            .into_par_iter()
            .map(|piece| Piece::new(&rows, piece << shift..(piece + 1) << shift))
            .collect();

        let dense: Vec<u32> = pieces.iter().flat_map(|piece| &piece.dense).copied().collect();
        let mut tiles = vec![[0.0; TILE]; dense.len() * rows.len().div_ceil(TILE)];
        let mut columns = Self { shift, pieces, dense, tiles: Vec::new() };
        let by_tile = tiles.par_chunks_mut(columns.dense.len().max(1)).zip(rows.par_chunks(TILE));
        by_tile.for_each(|(tile, rows)| {
            for (lane, row) in rows.iter().enumerate() {
                columns.visit(row, |slot, value| tile[slot][lane] = value, |_, _| ());
            }
        });
        columns.tiles = tiles;
        columns
    }

    pub(super) fn has_dense(&self) -> bool {
        !self.dense.is_empty()
    }

    /// Brings the starts of a row's lists into cache, in a loop so short that its misses overlap.
    #[inline(always)]
    pub(super) fn fetch(&self, row: &super::Row) {
        let start = |&column: &u32| {
            let piece = self.pieces.get(column as usize >> self.shift)?;
            piece.starts.get(column as usize & ((1 << self.shift) - 1))
        };
        std::hint::black_box(row.indices().iter().map_while(start).fold(0, |seen, at| seen ^ at));
    }

    /// Sorts the row's values into those of dense columns, with their places in a tile, and
    /// those of rare columns, with their postings.
    #[inline(always)]
    pub(super) fn visit<'a>(
        &'a self,
        row: &super::Row,
        mut dense: impl FnMut(usize, f32),
        mut rare: impl FnMut(&'a [Posting], f32),
    ) {
        for (&column, &value) in row.indices().iter().zip(row.data()) {
            let Some(piece) = self.pieces.get(column as usize >> self.shift) else { break };
            let at = column as usize & ((1 << self.shift) - 1);
            let postings = &piece.postings[piece.starts[at]..piece.starts[at + 1]];
            if !postings.is_empty() {
                rare(postings, value);
            } else if let Ok(slot) = self.dense.binary_search(&column) {
                dense(slot, value);
            }
        }
    }

    /// The dense columns' values for the references from `index * TILE`.
    #[inline(always)]
    pub(super) fn tile(&self, index: usize) -> &[[f32; TILE]] {
        &self.tiles[index * self.dense.len()..][..self.dense.len()]
    }
}

impl Piece {
    fn new(rows: &[super::Row], columns: Range<usize>) -> Self {
        let parts: Vec<(&[u32], &[f32])> = (rows.iter())
            .map(|row| {
                let reach = |end| row.indices().partition_point(|&column| (column as usize) < end);
                let part = reach(columns.start)..reach(columns.end);
                (&row.indices()[part.clone()], &row.data()[part])
            })
            .collect();

        let mut starts = vec![0; columns.len() + 1];
        for (indices, _) in &parts {
            indices.iter().for_each(|&column| starts[column as usize - columns.start] += 1);
        }
        let threshold = (rows.len() / DENSE_FROM).max(TILE / 4);
        let (mut total, mut dense) = (0, Vec::new());
        let mut is_dense = vec![false; starts.len()];
        for (at, end) in starts.iter_mut().enumerate() {
            if *end >= threshold {
                is_dense[at] = true;
                dense.push((columns.start + at) as u32);
            } else {
                total += *end;
            }
            *end = total;
        }

        // Filling from the back turns each list's end into its start.
        let mut postings = vec![Posting::default(); total];
        for (reference, (indices, values)) in parts.iter().enumerate().rev() {
            for (&column, &value) in indices.iter().zip(*values) {
                let at = column as usize - columns.start;
                if !is_dense[at] {
                    starts[at] -= 1;
                    postings[starts[at]] = Posting { reference: reference as u32, value };
                }
            }
        }
        Self { starts, postings, dense }
    }
}
