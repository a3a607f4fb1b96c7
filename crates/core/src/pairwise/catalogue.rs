//! Which rows are equal, and their order by length.

use std::hash::BuildHasher;
use std::ops::Range;

use foldhash::fast::RandomState;
use hashbrown::HashTable;
use rayon::prelude::*;

use super::job::Job;
use crate::{Result, Sequences, Symbol};

/// Rows, with the distinct ones ranked from short to long.
pub(super) struct Catalogue<'a> {
    rows: &'a Sequences,
    rank_of_row: Vec<usize>,
    /// By rank: the first row, and the number of copies.
    distinct: Vec<(usize, usize)>,
    /// By rank: the score against itself, where it is needed.
    own: Vec<f32>,
}

/// The distinct rows among a range of inputs, from short to long.
pub(super) struct Selection<'a> {
    pub(super) rows: Vec<&'a [Symbol]>,
    pub(super) own: Vec<f32>,
    /// For each input of the range, its place in `rows`.
    pub(super) slot_of_input: Vec<u32>,
    /// The inputs, counted from the range's start, in the order of their slots.
    pub(super) inputs: Vec<usize>,
}

impl<'a> Catalogue<'a> {
    pub(super) fn new(rows: &'a Sequences) -> Self {
        let hasher = RandomState::default();
        let hashes: Vec<u64> =
            rows.par_iter().with_min_len(4096).map(|row| hasher.hash_one(row)).collect();
        let mut seen = HashTable::with_capacity(rows.len());
        let (mut first_copy, mut copies) = (Vec::with_capacity(rows.len()), vec![0; rows.len()]);
        for (row, &hash) in hashes.iter().enumerate() {
            let entry = seen.entry(hash, |&other| rows[other] == rows[row], |&other| hashes[other]);
            first_copy.push(*entry.or_insert(row).get());
            copies[first_copy[row]] += 1;
        }
        // Rows of one length keep their order, so that they are read from memory in order.
        let mut distinct: Vec<_> = (0..).zip(copies).filter(|&(_, copies)| copies > 0).collect();
        distinct.par_sort_by_key(|&(row, _)| rows[row].len());
        let mut rank_of_row = vec![0; rows.len()];
        distinct.iter().enumerate().for_each(|(rank, &(row, _))| rank_of_row[row] = rank);
        (0..rows.len()).for_each(|row| rank_of_row[row] = rank_of_row[first_copy[row]]);
        Self { rows, rank_of_row, own: vec![0.0; distinct.len()], distinct }
    }

    /// Scores each distinct row against itself, if the job's distances need that or `also` holds
    /// for its number of copies.
    pub(super) fn with_own_scores(
        mut self,
        job: &Job,
        also: impl Fn(usize) -> bool + Sync,
    ) -> Result<Self> {
        self.own.par_iter_mut().zip(&self.distinct).try_for_each(|(own, &(row, copies))| {
            job.own_score(&self.rows[row], also(copies)).map(|score| *own = score)
        })?;
        Ok(self)
    }

    pub(super) fn len(&self) -> usize {
        self.rows.len()
    }

    pub(super) fn symbols(&self) -> usize {
        self.rows.token_count()
    }

    pub(super) fn distinct(&self) -> usize {
        self.distinct.len()
    }

    /// Cuts the rows into `least` or more ranges, of about `most` distinct rows or fewer.
    pub(super) fn panels(&self, job: &Job, most: usize, least: usize) -> Vec<Range<usize>> {
        let symbols: usize = self.distinct.iter().map(|&(row, _)| self.rows[row].len()).sum();
        let for_memory = symbols.div_ceil(job.symbols_in_panel()).min(self.distinct() / 16);
        let count = self.distinct().div_ceil(most).max(for_memory).max(least).min(self.len());
        (0..count).map(|at| at * self.len() / count..(at + 1) * self.len() / count).collect()
    }

    pub(super) fn select(&self, range: Range<usize>) -> Selection<'a> {
        let mut ranked: Vec<(usize, usize)> =
            self.rank_of_row[range].iter().copied().zip(0..).collect();
        ranked.par_sort_unstable();
        let (mut rows, mut own) = (Vec::new(), Vec::new());
        let mut slot_of_input = vec![0; ranked.len()];
        for copies in ranked.chunk_by(|a, b| a.0 == b.0) {
            copies.iter().for_each(|&(_, input)| slot_of_input[input] = rows.len() as u32);
            let rank = copies[0].0;
            rows.push(&self.rows[self.distinct[rank].0]);
            own.push(self.own[rank]);
        }
        let inputs = ranked.into_iter().map(|(_, input)| input).collect();
        Selection { rows, own, slot_of_input, inputs }
    }
}

impl Selection<'_> {
    /// Some of the distinct rows, without their inputs.
    pub(super) fn part(&self, slots: Range<usize>) -> Self {
        let (rows, own) = (self.rows[slots.clone()].to_vec(), self.own[slots].to_vec());
        Self { rows, own, slot_of_input: Vec::new(), inputs: Vec::new() }
    }

    /// Cuts the distinct rows into tiles to score against `columns`: small enough to share between
    /// threads, to stay in the cache and to notice a cancellation soon.
    pub(super) fn tiles(&self, columns: &Selection) -> Vec<Range<usize>> {
        self.tiles_against(columns.rows.len(), symbols(&columns.rows))
    }

    /// [`tiles`](Self::tiles) for so many `columns`, of so many symbols together.
    pub(super) fn tiles_against(&self, columns: usize, their_symbols: usize) -> Vec<Range<usize>> {
        const SCORES: usize = 1 << 17;
        const SYMBOL_PAIRS: u64 = 1 << 33;
        let threads = rayon::current_num_threads();
        // SIMD scorers read four rows at a time.
        let unit = if self.rows.len() >= 4 * threads { 4 } else { 1 };
        let most_rows = (SCORES / columns.max(1)).clamp(64, 256);
        let for_cancelling = SYMBOL_PAIRS / their_symbols.max(1) as u64;
        let most_symbols =
            for_cancelling.min((symbols(&self.rows) / (8 * threads)) as u64) as usize;

        let (mut tiles, mut start, mut end, mut load) = (Vec::new(), 0, 0, 0);
        for rows in self.rows.chunks(unit) {
            (end, load) = (end + rows.len(), load + symbols(rows));
            if end - start >= most_rows || load >= most_symbols || end == self.rows.len() {
                tiles.push(start..end);
                (start, load) = (end, 0);
            }
        }
        tiles
    }
}

/// The symbols in `rows`, and one for each row, since an empty one is work too.
pub(super) fn symbols(rows: &[&[Symbol]]) -> usize {
    rows.iter().map(|row| row.len() + 1).sum()
}
