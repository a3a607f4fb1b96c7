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
    /// For each tile, a bit for each dense column that one of its references has.
    held: Vec<u64>,
}

impl Columns {
    /// `allow` hears of the bytes needed before they are taken, and may refuse them.
    pub(super) fn new<E>(
        matrix: &Sparse,
        allow: impl Fn(usize) -> Result<(), E>,
    ) -> Result<Self, E> {
        let starts = matrix.cols().saturating_mul(size_of::<usize>());
        allow(starts.saturating_add(matrix.nnz() * size_of::<f32>()))?;
        let rows: Vec<_> = matrix.outer_iterator().collect();
        // Each piece reads a part of every row, so short rows allow few pieces.
        let most = (matrix.nnz() / (64 * rows.len().max(1))).max(4);
        let count = (matrix.nnz() / PIECE).clamp(1, most);
        let shift = matrix.cols().div_ceil(count).max(1).ilog2();
        let count = matrix.cols().div_ceil(1 << shift);
        let mut cuts = vec![0; rows.len() * (count + 1)];
        cuts.par_chunks_mut(count + 1).zip(&rows).for_each(|(cuts, row)| {
            for (piece, cut) in cuts.iter_mut().enumerate() {
                *cut = row.indices().partition_point(|&column| (column as usize) < piece << shift);
            }
        });
        let piece = |piece: usize| {
            let spans = cuts.chunks(count + 1).map(|cuts| cuts[piece]..cuts[piece + 1]);
            let parts = rows
                .iter()
                .zip(spans)
                .map(|(row, span)| (&row.indices()[span.clone()], &row.data()[span]));
            Piece::new(&parts.collect::<Vec<_>>(), piece << shift..(piece + 1) << shift)
        };
        let pieces: Vec<Piece> = (0..count).into_par_iter().map(piece).collect();

        let dense: Vec<u32> = pieces.iter().flat_map(|piece| &piece.dense).copied().collect();
        let tiles = dense.len() * rows.len().div_ceil(TILE);
        let postings: usize = pieces.iter().map(|piece| size_of_val(&piece.postings[..])).sum();
        allow(starts + postings + tiles * size_of::<[f32; TILE]>())?;
        let mut tiles = vec![[0.0; TILE]; tiles];
        let mut columns = Self { shift, pieces, dense, tiles: Vec::new(), held: Vec::new() };
        let words = columns.dense.len().div_ceil(64);
        let mut held = vec![0; words * rows.len().div_ceil(TILE)];
        let by_tile = tiles.par_chunks_mut(columns.dense.len().max(1)).zip(rows.par_chunks(TILE));
        by_tile.zip(held.par_chunks_mut(words.max(1))).for_each(|((tile, rows), held)| {
            for (lane, row) in rows.iter().enumerate() {
                let put = |slot: usize, value| {
                    tile[slot][lane] = value;
                    held[slot / 64] |= 1 << (slot % 64);
                };
                columns.visit(row, put, |_, _| ());
            }
        });
        (columns.tiles, columns.held) = (tiles, held);
        Ok(columns)
    }

    pub(super) fn has_dense(&self) -> bool {
        !self.dense.is_empty()
    }

    /// The first few dense columns of a row.
    pub(super) fn signature(&self, row: &super::Row) -> [Option<u32>; 2] {
        let mut dense =
            row.indices().iter().copied().filter(|at| self.dense.binary_search(at).is_ok());
        [dense.next(), dense.next()]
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
        // Read ahead in a loop with no branch to mispredict, so that the cache misses overlap.
        let starts = row.indices().iter().map_while(|&column| self.locate(column));
        std::hint::black_box(starts.fold(0, |seen, (piece, at)| seen ^ piece.starts[at]));
        for (&column, &value) in row.indices().iter().zip(row.data()) {
            let Some((piece, at)) = self.locate(column) else { break };
            let postings = &piece.postings[piece.starts[at]..piece.starts[at + 1]];
            if !postings.is_empty() {
                rare(postings, value);
            } else if let Ok(slot) = self.dense.binary_search(&column) {
                dense(slot, value);
            }
        }
    }

    #[inline(always)]
    fn locate(&self, column: u32) -> Option<(&Piece, usize)> {
        let piece = self.pieces.get(column as usize >> self.shift)?;
        Some((piece, column as usize & ((1 << self.shift) - 1)))
    }

    /// The dense columns' values for the references from `index * TILE`, and which of them they hold.
    #[inline(always)]
    pub(super) fn tile(&self, index: usize) -> (&[[f32; TILE]], &[u64]) {
        let (slots, words) = (self.dense.len(), self.dense.len().div_ceil(64));
        (&self.tiles[index * slots..][..slots], &self.held[index * words..][..words])
    }
}

impl Piece {
    /// `parts` holds each reference's columns and values within `columns`.
    fn new(parts: &[(&[u32], &[f32])], columns: Range<usize>) -> Self {
        let mut starts = vec![0; columns.len() + 1];
        for (indices, _) in parts {
            indices.iter().for_each(|&column| starts[column as usize - columns.start] += 1);
        }
        let threshold = (parts.len() / DENSE_FROM).max(TILE / 4);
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
