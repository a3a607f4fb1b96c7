//! Rows laid out for growing patterns one symbol at a time: PrefixSpan's pseudo-projection.
//!
//! Without limits on gaps, a row's first match of a prefix serves every extension, and the symbols
//! that can follow it are known beforehand for each position. With limits, every
//! position at which the prefix can end is kept.

mod passes;
mod path;
mod sets;

use std::ops::Range;

use rayon::prelude::*;
use seqlore_core::{Error, Result, Sequences, Symbol};

pub(crate) use self::passes::{Children, Extension, Scratch, VISIT_STEPS};
pub(crate) use self::path::Path;
use self::sets::Sets;
use crate::Gaps;

/// The tokens that one comparison searches.
const STRIDE: usize = 64;
/// The fewest rows in one piece of parallel work.
const PART_ROWS: usize = 4096;
/// The start of a match that has no symbol yet.
const UNSTARTED: u32 = u32::MAX;

/// A kept symbol's rank among the kept symbols, so codes sort as their symbols do.
pub(crate) type Code = u32;

/// A match of a prefix. A projection is a slice of these, in the order of the text.
#[derive(Clone, Copy, Default)]
pub(crate) struct Cursor {
    pub(crate) row: u32,
    /// The position after the match.
    at: u32,
    /// The latest position at which it can have begun.
    start: u32,
}

#[derive(Clone, Copy)]
struct Row {
    start: u32,
    end: u32,
    lasts_end: u32,
    weight: u64,
}

pub(crate) struct Index {
    gaps: Gaps,
    /// The symbol of each code. The next code stands for every symbol that is not kept.
    symbols: Vec<Symbol>,
    text: Vec<Code>,
    /// The low byte of each code in the text, then a stride of padding.
    low_bytes: Vec<u8>,
    rows: Vec<Row>,
    /// Under a limit on time, the position after the last one that each token reaches.
    horizons: Vec<u32>,
    followers: Followers,
}

/// Which codes still come after each position of a row.
enum Followers {
    /// Under limits on gaps, they are read from the text.
    InText,
    /// For small alphabets.
    Sets(Sets),
    /// Row by row, the codes that do not occur again in their row, and for each position where
    /// that list reaches it.
    Lists { lasts: Vec<Code>, from: Vec<u32> },
}

impl Index {
    /// Indexes the sorted `symbols` in `rows`, whose tokens may have a [`reach`](crate::Database).
    /// Rows of weight 0 match nothing.
    pub(crate) fn new(
        rows: &Sequences,
        reach: Option<&[u32]>,
        weights: &[u64],
        gaps: Gaps,
        symbols: Vec<Symbol>,
    ) -> Result<Self> {
        gaps.check()?;
        if rows.token_count().max(rows.len()) >= (u32::MAX / 2) as usize {
            return Err(Error::data("mining takes fewer than 2^31 tokens; use a sample"));
        }
        let other = symbols.len() as Code;
        let mut codes = vec![other; symbols.last().map_or(0, |&last| last as usize + 1)];
        symbols.iter().zip(0..).for_each(|(&symbol, code)| codes[symbol as usize] = code);

        let code = |&symbol: &Symbol| codes.get(symbol as usize).copied().unwrap_or(other);
        let limited = gaps != Gaps::ANY || reach.is_some();
        let tokens = |row: usize| if weights[row] > 0 { &rows[row] } else { &[] };
        let kept = |row| tokens(row).iter().map(code).filter(|&code| limited | (code != other));
        let numbers = (0..rows.len()).into_par_iter().with_min_len(PART_ROWS);
        let lengths: Vec<u32> = numbers.map(|row| kept(row).count() as u32).collect();
        let mut horizons = Vec::new();
        if let Some(reach) = reach {
            for (row, &start) in rows.offsets()[..rows.len()].iter().enumerate() {
                for &ahead in &reach[start..][..tokens(row).len()] {
                    horizons.push(ahead.saturating_add(horizons.len() as u32 + 1));
                }
            }
        }
        let mut end = 0;
        let place = |(length, &weight): (&u32, &u64)| {
            end += length;
            Row { start: end - length, end, lasts_end: 0, weight }
        };
        let rows: Vec<Row> = lengths.iter().zip(weights).map(place).collect();
        let (mut text, mut low_bytes) = (vec![0; end as usize], vec![0; end as usize + STRIDE]);
        let parts = cut(&mut text, &rows, |length| length).into_par_iter();
        let parts = parts.zip(cut(&mut low_bytes, &rows, |length| length));
        parts.for_each(|((numbers, text), (_, bytes))| {
            numbers.flat_map(kept).enumerate().for_each(|(at, code)| text[at] = code);
            bytes.iter_mut().zip(text).for_each(|(byte, code)| *byte = *code as u8);
        });
        let mut index =
            Self { gaps, symbols, text, low_bytes, rows, horizons, followers: Followers::InText };
        if !limited {
            index.followers = if index.width() <= sets::MOST_CODES {
                Followers::Sets(Sets::new(&index))
            } else {
                index.lists()
            };
        }
        Ok(index)
    }

    fn lists(&mut self) -> Followers {
        let (mut lasts, mut from) =
            (vec![0; self.text.len()], Vec::with_capacity(self.text.len() + 1));
        let (mut last, mut listed) = (vec![0; self.width()], 0);
        for row in &mut self.rows {
            let tokens = self.text[row.start as usize..row.end as usize].iter().enumerate();
            tokens.clone().for_each(|(at, &code)| last[code as usize] = at);
            for (at, &code) in tokens {
                from.push(listed);
                lasts[listed as usize] = code;
                listed += u32::from(last[code as usize] == at);
            }
            row.lasts_end = listed;
        }
        from.push(listed);
        Followers::Lists { lasts, from }
    }

    /// Whether there is a limit on gaps or on time.
    pub(crate) fn is_limited(&self) -> bool {
        matches!(self.followers, Followers::InText)
    }

    /// The number of codes.
    pub(crate) fn width(&self) -> usize {
        self.symbols.len()
    }

    pub(crate) fn token_count(&self) -> usize {
        self.text.len()
    }

    pub(crate) fn symbol(&self, code: Code) -> Symbol {
        self.symbols[code as usize]
    }

    pub(crate) fn code(&self, symbol: Symbol) -> Option<Code> {
        self.symbols.binary_search(&symbol).ok().map(|code| code as Code)
    }

    /// The codes of a cursor's row, and its weight.
    pub(crate) fn row(&self, cursor: Cursor) -> (&[Code], u64) {
        let row = self.rows[cursor.row as usize];
        (&self.text[row.start as usize..row.end as usize], row.weight)
    }

    /// The tokens of a cursor's row up to the end of its match. Only under limits on gaps does
    /// the index keep them all.
    pub(crate) fn tokens_up_to(&self, cursor: Cursor) -> usize {
        (cursor.at - self.rows[cursor.row as usize].start) as usize
    }

    /// The tokens that are left in a cursor's row.
    pub(crate) fn tokens_after(&self, cursor: Cursor) -> usize {
        (self.rows[cursor.row as usize].end - cursor.at) as usize
    }

    /// For each row, how many times over it runs through all the codes. It holds every pattern
    /// of that length. Empty rows, which are in no projection, get the largest number.
    pub(crate) fn rounds(&self) -> Vec<u32> {
        let (mut seen_in, mut stamp) = (vec![0u32; self.width()], 0);
        let count = |row: &Row| {
            let (mut rounds, mut seen) = (0, 0);
            stamp += 1;
            for &code in &self.text[row.start as usize..row.end as usize] {
                seen += usize::from(std::mem::replace(&mut seen_in[code as usize], stamp) != stamp);
                if seen == self.width() {
                    (rounds, seen, stamp) = (rounds + 1, 0, stamp + 1);
                }
            }
            if row.start == row.end { u32::MAX } else { rounds }
        };
        self.rows.iter().map(count).collect()
    }

    /// The projection of the empty pattern.
    pub(crate) fn root(&self) -> Vec<Cursor> {
        let filled = self.rows.iter().zip(0..).filter(|(row, _)| row.start < row.end);
        filled
            .map(|(row, number)| Cursor { row: number, at: row.start, start: UNSTARTED })
            .collect()
    }
}

/// Cuts a `table` with `size(length)` places for each row into pieces of parallel work, each with
/// the numbers of its rows.
fn cut<'a, T>(
    mut table: &'a mut [T],
    rows: &[Row],
    size: impl Fn(usize) -> usize,
) -> Vec<(Range<usize>, &'a mut [T])> {
    let piece = |(part, rows): (usize, &[Row])| {
        let places = rows.iter().map(|row| size((row.end - row.start) as usize)).sum();
        Some((part * PART_ROWS..part * PART_ROWS + rows.len(), table.split_off_mut(..places)?))
    };
    rows.chunks(PART_ROWS).enumerate().filter_map(piece).collect()
}

/// The rows of a projection, each once.
pub(crate) fn rows_of(cursors: &[Cursor]) -> impl Iterator<Item = usize> + Clone {
    cursors.chunk_by(|a, b| a.row == b.row).map(|same| same[0].row as usize)
}

/// For each symbol, the total weight of the rows that hold it.
pub(crate) fn symbol_supports(rows: &Sequences, weights: &[u64]) -> Vec<u64> {
    let bound = rows.par_iter().with_min_len(PART_ROWS).filter_map(|row| row.iter().max().copied());
    let bound = bound.max().map_or(0, |last| last as usize + 1);
    let size = rows.len().div_ceil(rayon::current_num_threads()).max(PART_ROWS);
    let count = |(part, weights): (usize, &[u64])| {
        let mut supports = vec![0; bound];
        let mut last_row = vec![usize::MAX; bound];
        for (number, weight) in (part * size..).zip(weights) {
            for &symbol in &rows[number] {
                let is_new = std::mem::replace(&mut last_row[symbol as usize], number) != number;
                supports[symbol as usize] += weight * u64::from(is_new);
            }
        }
        supports
    };
    let add = |ours: Vec<u64>, theirs| ours.iter().zip(theirs).map(|(a, b)| a + b).collect();
    weights.par_chunks(size).enumerate().map(count).reduce_with(add).unwrap_or_default()
}

/// The symbols whose support is at least `min_support`.
pub(crate) fn frequent_symbols(supports: &[u64], min_support: u64) -> Vec<Symbol> {
    (0..).zip(supports).filter(|(_, support)| **support >= min_support).map(|kept| kept.0).collect()
}
