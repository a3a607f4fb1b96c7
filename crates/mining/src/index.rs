//! Rows laid out for growing patterns one symbol at a time: PrefixSpan's pseudo-projection.
//!
//! Without limits on gaps, a row's first match of a prefix serves every extension, and the symbols
//! that can follow it are a tail of the row's list of last occurrences. With limits, every
//! position at which the prefix can end is kept.

use std::ops::Range;

use fearless_simd::{Level, Simd, dispatch, prelude::*, u32x16};
use seqlore_core::{Error, Result, Sequences, Symbol};

use crate::Gaps;

const LANES: usize = 16;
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

/// A symbol that can follow a prefix.
#[derive(Clone, Copy)]
pub(crate) struct Extension {
    pub(crate) code: Code,
    pub(crate) support: u64,
    /// The length of its projection.
    pub(crate) cursors: usize,
}

/// Tables with a place for each code, which one thread reuses. They are blank between calls.
pub(crate) struct Scratch {
    /// Support and number of cursors.
    tallies: Vec<[u64; 2]>,
    last_row: Vec<u32>,
    /// Where a code's next cursor goes, and how far that place then moves. Unwanted codes stay
    /// on place 0, which saves a branch that could not be predicted.
    heads: Vec<[u32; 2]>,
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
    rows: Vec<Row>,
    /// Row by row, the codes that do not occur again in their row. Empty under limits.
    lasts: Vec<Code>,
    /// For each position, where `lasts` reaches it.
    lasts_from: Vec<u32>,
}

impl Index {
    /// Indexes the sorted `symbols` in `rows`. Rows of weight 0 match nothing.
    pub(crate) fn new(
        rows: &Sequences,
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

        let mut text = vec![other; rows.token_count() + LANES];
        let (mut end, limited) = (0, gaps != Gaps::ANY);
        let copy = |(row, &weight): (&[Symbol], &u64)| {
            let start = end as u32;
            for &symbol in if weight > 0 { row } else { &[] } {
                let code = codes.get(symbol as usize).copied().unwrap_or(other);
                text[end] = code;
                end += usize::from(limited | (code != other));
            }
            Row { start, end: end as u32, lasts_end: 0, weight }
        };
        let rows = rows.iter().zip(weights).map(copy).collect();
        text.truncate(end + LANES);
        let mut index = Self { gaps, symbols, text, rows, lasts: vec![], lasts_from: vec![] };
        if !limited {
            index.list_last_occurrences();
        }
        Ok(index)
    }

    fn list_last_occurrences(&mut self) {
        let mut last = vec![0; self.symbols.len()];
        let mut listed = 0;
        self.lasts = vec![0; self.text.len()];
        self.lasts_from.reserve_exact(self.text.len());
        for row in &mut self.rows {
            let tokens = self.text[row.start as usize..row.end as usize].iter().enumerate();
            tokens.clone().for_each(|(at, &code)| last[code as usize] = at);
            for (at, &code) in tokens {
                self.lasts_from.push(listed);
                self.lasts[listed as usize] = code;
                listed += u32::from(last[code as usize] == at);
            }
            row.lasts_end = listed;
        }
        self.lasts_from.push(listed);
    }

    /// The number of codes.
    pub(crate) fn width(&self) -> usize {
        self.symbols.len()
    }

    pub(crate) fn token_count(&self) -> usize {
        self.text.len() - LANES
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

    pub(crate) fn scratch(&self) -> Scratch {
        let places = self.width() + 1;
        let last_row = vec![u32::MAX; places];
        Scratch { tallies: vec![[0; 2]; places], last_row, heads: vec![[0; 2]; places] }
    }

    /// The projection of the empty pattern.
    pub(crate) fn root(&self) -> Vec<Cursor> {
        let filled = self.rows.iter().zip(0..).filter(|(row, _)| row.start < row.end);
        filled
            .map(|(row, number)| Cursor { row: number, at: row.start, start: UNSTARTED })
            .collect()
    }

    /// The symbols that follow `cursors` with at least `min_support`, in order.
    pub(crate) fn extensions(
        &self,
        cursors: &[Cursor],
        min_support: u64,
        scratch: &mut Scratch,
    ) -> Vec<Extension> {
        let Scratch { tallies, last_row, .. } = scratch;
        let (tallies, last_row) = (tallies.as_mut_slice(), last_row.as_mut_slice());
        let limited = self.gaps != Gaps::ANY;
        let mut visits = 0;
        self.for_each_successor(cursors, |cursor, code, mut weight| {
            if limited {
                let is_new = std::mem::replace(&mut last_row[code], cursor.row) != cursor.row;
                weight *= u64::from(is_new);
            }
            tallies[code] = [tallies[code][0] + weight, tallies[code][1] + 1];
            visits += 1;
        });

        let mut found = Vec::new();
        let mut collect = |code: usize| {
            let [support, cursors] = std::mem::take(&mut tallies[code]);
            last_row[code] = u32::MAX;
            if support >= min_support && code < self.width() {
                found.push(Extension { code: code as Code, support, cursors: cursors as usize });
            }
        };
        if 2 * visits < self.width() {
            self.for_each_successor(cursors, |_, code, _| collect(code));
            found.sort_unstable_by_key(|extension| extension.code);
        } else {
            (0..=self.width()).for_each(collect);
        }
        found
    }

    /// The projections of some of the [`extensions`](Self::extensions), in one pass.
    pub(crate) fn split(
        &self,
        cursors: &[Cursor],
        wanted: Vec<Extension>,
        scratch: &mut Scratch,
    ) -> Children {
        let heads = scratch.heads.as_mut_slice();
        let mut starts = Vec::with_capacity(wanted.len());
        let mut size = 1;
        for extension in &wanted {
            heads[extension.code as usize] = [size as u32, 1];
            starts.push(size);
            size += extension.cursors;
        }
        let mut all = vec![Cursor::default(); size];
        if !wanted.is_empty() {
            self.for_each_successor(cursors, |cursor, code, _| {
                let [place, step] = heads[code];
                all[place as usize] = cursor;
                heads[code][0] = place + step;
            });
        }
        for (extension, &start) in wanted.iter().zip(&starts) {
            heads[extension.code as usize] = [0; 2];
            if self.gaps == Gaps::ANY {
                self.pass(&mut all[start..start + extension.cursors], extension.code);
            }
        }
        Children { extensions: wanted, starts, all }
    }

    /// The projection of one extension.
    pub(crate) fn extend(&self, cursors: &[Cursor], code: Code) -> Vec<Cursor> {
        if self.gaps == Gaps::ANY {
            let mut kept = cursors.to_vec();
            let count = self.pass(&mut kept, code);
            kept.truncate(count);
            return kept;
        }
        let mut kept = Vec::new();
        self.for_each_successor(cursors, |cursor, next, _| {
            if next == code as usize {
                kept.push(cursor);
            }
        });
        kept
    }

    /// Moves each cursor past its row's next `code`, and counts those that have one. They end up
    /// at the front.
    fn pass(&self, cursors: &mut [Cursor], code: Code) -> usize {
        dispatch!(Level::new(), simd => self.pass_with(simd, cursors, code))
    }

    #[inline(always)]
    fn pass_with<S: Simd>(&self, simd: S, cursors: &mut [Cursor], code: Code) -> usize {
        let wanted = u32x16::splat(simd, code);
        let mut kept = 0;
        for place in 0..cursors.len() {
            let cursor = cursors[place];
            let (mut at, end) = (cursor.at as usize, self.rows[cursor.row as usize].end as usize);
            let found = loop {
                let tokens = u32x16::from_slice(simd, &self.text[at..at + LANES]);
                let equal = tokens.simd_eq(wanted).to_bitmask();
                if (equal != 0) | (at + LANES >= end) {
                    break at + equal.trailing_zeros() as usize;
                }
                at += LANES;
            };
            cursors[kept] = Cursor { at: found as u32 + 1, ..cursor };
            kept += usize::from(found < end);
        }
        kept
    }

    /// Visits each code that can come next, with its cursor and its row's weight. Without limits
    /// that is once a row, and the cursor has yet to [`pass`](Self::pass) the code.
    #[inline(always)]
    fn for_each_successor(&self, cursors: &[Cursor], mut visit: impl FnMut(Cursor, usize, u64)) {
        if self.gaps == Gaps::ANY {
            for &cursor in cursors {
                let row = self.rows[cursor.row as usize];
                let tail = self.lasts_from[cursor.at as usize] as usize..row.lasts_end as usize;
                self.lasts[tail].iter().for_each(|&code| visit(cursor, code as usize, row.weight));
            }
            return;
        }
        for (place, &cursor) in cursors.iter().enumerate() {
            let row = self.rows[cursor.row as usize];
            for at in self.window(cursor, cursors.get(place + 1), row.end) {
                let start = cursor.start.min(at as u32);
                let next = Cursor { row: cursor.row, at: at as u32 + 1, start };
                visit(next, self.text[at] as usize, row.weight);
            }
        }
    }

    /// The positions at which `cursor` can go on. It leaves to the next cursor all that that one
    /// reaches, since a match that ends later never has to begin earlier.
    #[inline(always)]
    fn window(&self, cursor: Cursor, next: Option<&Cursor>, row_end: u32) -> Range<usize> {
        let (at, mut end) = (cursor.at as usize, row_end as usize);
        if cursor.start == UNSTARTED {
            return at..end;
        }
        let Gaps { min, max, span } = self.gaps;
        end = end.min((at + 1).saturating_add(max.unwrap_or(usize::MAX)));
        end = end.min((cursor.start as usize).saturating_add(span.unwrap_or(usize::MAX)));
        end = end.min(next.map_or(end, |next| min.saturating_add(next.at as usize)));
        at.saturating_add(min)..end
    }
}

/// Extensions of one prefix, with their projections.
pub(crate) struct Children {
    pub(crate) extensions: Vec<Extension>,
    starts: Vec<usize>,
    all: Vec<Cursor>,
}

impl Children {
    pub(crate) fn cursors(&self, child: usize) -> &[Cursor] {
        &self.all[self.starts[child]..][..self.extensions[child].cursors]
    }

    pub(crate) fn cursor_count(&self) -> usize {
        self.all.len()
    }
}

/// The rows of a projection, each once.
pub(crate) fn rows_of(cursors: &[Cursor]) -> impl Iterator<Item = usize> + Clone {
    cursors.chunk_by(|a, b| a.row == b.row).map(|same| same[0].row as usize)
}

/// For each symbol, the total weight of the rows that hold it.
pub(crate) fn symbol_supports(rows: &Sequences, weights: &[u64]) -> Vec<u64> {
    let mut supports = vec![0; rows.symbol_bound()];
    let mut last_row = vec![usize::MAX; supports.len()];
    for (number, (row, weight)) in rows.iter().zip(weights).enumerate() {
        for &symbol in row {
            let is_new = std::mem::replace(&mut last_row[symbol as usize], number) != number;
            supports[symbol as usize] += weight * u64::from(is_new);
        }
    }
    supports
}

/// The symbols whose support is at least `min_support`.
pub(crate) fn frequent_symbols(supports: &[u64], min_support: u64) -> Vec<Symbol> {
    (0..).zip(supports).filter(|(_, support)| **support >= min_support).map(|kept| kept.0).collect()
}
