use std::ops::Index;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{Alphabet, Error, Numbering, Result, Symbol, memory};

/// Enough symbols to repay handing them to another thread.
const SYMBOLS_A_TASK: usize = 1 << 18;

/// Rows of symbols in one flat buffer.
///
/// Number symbols densely from 0, as an [`Alphabet`] does: some methods keep a table as long as
/// the largest symbol, and [refuse](Self::check_symbols) a huge one.
///
/// Rows that were made from tokens know their [`Numbering`], so calls that take two sets of rows
/// compare their tokens. One row, a `&[Symbol]`, is bare numbers.
///
/// ```
/// use seqlore_core::Sequences;
///
/// let rows: Sequences = [vec![0, 1, 0], vec![], vec![2]].into_iter().collect();
/// assert_eq!((rows.len(), rows.token_count()), (3, 4));
/// assert_eq!(rows[0], [0, 1, 0]);
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "Parts")]
pub struct Sequences {
    symbols: Vec<Symbol>,
    offsets: Vec<usize>,
    #[serde(skip)]
    numbering: Numbering,
}

#[derive(Deserialize)]
struct Parts {
    symbols: Vec<Symbol>,
    offsets: Vec<usize>,
}

impl TryFrom<Parts> for Sequences {
    type Error = Error;

    fn try_from(parts: Parts) -> Result<Self> {
        Self::from_parts(parts.symbols, parts.offsets)
    }
}

impl Sequences {
    /// No rows.
    pub fn new() -> Self {
        Self { symbols: Vec::new(), offsets: vec![0], numbering: Numbering::default() }
    }

    /// Rows from a flat buffer: row `i` is `symbols[offsets[i]..offsets[i + 1]]`.
    pub fn from_parts(symbols: Vec<Symbol>, offsets: Vec<usize>) -> Result<Self> {
        let spans_buffer = offsets.first() == Some(&0) && offsets.last() == Some(&symbols.len());
        if spans_buffer && offsets.is_sorted() {
            return Ok(Self { symbols, offsets, numbering: Numbering::default() });
        }
        Err(Error::data("row offsets must rise from 0 to the number of symbols"))
    }

    /// Rows of tokens, with their sorted alphabet.
    ///
    /// Each call numbers the tokens afresh. [`Alphabet::encode_tokens`] and its siblings give
    /// more rows in the same symbols.
    pub fn from_tokens(
        rows: impl IntoIterator<Item = impl IntoIterator<Item = impl AsRef<str>>>,
    ) -> (Alphabet, Self) {
        let (mut alphabet, mut sequences) = (Alphabet::new(), Self::new());
        for row in rows {
            sequences.push_iter(row.into_iter().map(|token| alphabet.intern(token.as_ref())));
        }
        alphabet.sort(&mut sequences);
        sequences.numbering = alphabet.numbering();
        (alphabet, sequences)
    }

    /// [`from_tokens`](Self::from_tokens) for rows whose tokens are separated by white space.
    pub fn from_words(rows: impl IntoIterator<Item = impl AsRef<str>>) -> (Alphabet, Self) {
        Self::from_tokens(Vec::from_iter(rows).iter().map(|row| row.as_ref().split_whitespace()))
    }

    /// [`from_tokens`](Self::from_tokens) for rows in which each character is a token.
    pub fn from_chars(rows: impl IntoIterator<Item = impl AsRef<str>>) -> (Alphabet, Self) {
        let rows = Vec::from_iter(rows);
        Self::from_tokens(rows.iter().map(|row| row.as_ref().split_inclusive(|_| true)))
    }

    /// What the symbols stand for.
    pub fn numbering(&self) -> &Numbering {
        &self.numbering
    }

    /// The same symbols, declared to be those of `numbering`.
    pub fn with_numbering(self, numbering: Numbering) -> Self {
        Self { numbering, ..self }
    }

    /// Appends a row.
    #[inline]
    pub fn push(&mut self, row: &[Symbol]) {
        self.push_iter(row.iter().copied());
    }

    /// Appends a row from an iterator.
    #[inline]
    pub fn push_iter(&mut self, row: impl IntoIterator<Item = Symbol>) {
        self.symbols.extend(row);
        self.offsets.push(self.symbols.len());
    }

    /// The number of rows.
    #[inline]
    pub fn len(&self) -> usize {
        self.offsets.len() - 1
    }

    /// Whether there are no rows.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The number of symbols in all rows together.
    pub fn token_count(&self) -> usize {
        self.symbols.len()
    }

    /// All rows, end to end.
    #[inline]
    pub fn symbols(&self) -> &[Symbol] {
        &self.symbols
    }

    /// Where each row starts in [`symbols`](Self::symbols), then where the last one ends.
    #[inline]
    pub fn offsets(&self) -> &[usize] {
        &self.offsets
    }

    /// One more than the largest symbol, or 0 if there is none. It scans every symbol.
    pub fn symbol_bound(&self) -> usize {
        let largest = |symbols: &[Symbol]| symbols.iter().copied().fold(0, Symbol::max) as usize;
        self.symbols.par_chunks(SYMBOLS_A_TASK).map(largest).max().map_or(0, |largest| largest + 1)
    }

    /// Fails if a symbol is far too large to be a number from 0, as a hash would be. Symbols below
    /// 2²⁶ or the number of tokens pass. Call it before making a table of all symbols.
    pub fn check_symbols(&self) -> Result<()> {
        match self.symbol_bound() {
            bound if bound <= self.token_count().max(1 << 26) => Ok(()),
            bound => Err(Error::data(format!(
                "symbol {} is too large; number them from 0, as an Alphabet does",
                bound - 1
            ))),
        }
    }

    /// The length of the longest row.
    pub fn max_len(&self) -> usize {
        self.iter().map(<[Symbol]>::len).max().unwrap_or(0)
    }

    /// The rows in order.
    pub fn iter(&self) -> Rows<'_> {
        Rows { symbols: &self.symbols, ends: self.offsets.windows(2) }
    }

    /// The rows in order, on all threads.
    pub fn par_iter(&self) -> impl IndexedParallelIterator<Item = &[Symbol]> {
        self.offsets.par_windows(2).map(|ends| &self.symbols[ends[0]..ends[1]])
    }

    /// A copy of the given rows, in the given order. Like indexing, it panics past the end.
    pub fn select(&self, rows: &[usize]) -> Self {
        const BLOCK: usize = 1 << 12;
        let mut offsets = Vec::with_capacity(rows.len() + 1);
        offsets.push(0);
        offsets.par_extend(rows.par_iter().with_min_len(BLOCK).map(|&row| self[row].len()));
        (1..offsets.len()).for_each(|row| offsets[row] += offsets[row - 1]);
        let mut symbols = memory::zeros(offsets[rows.len()]);
        let mut rest = symbols.as_mut_slice();
        let outs = (0..rows.len()).step_by(BLOCK).filter_map(|first| {
            rest.split_off_mut(..offsets[rows.len().min(first + BLOCK)] - offsets[first])
        });
        rows.par_chunks(BLOCK).zip(Vec::from_iter(outs)).for_each(|(rows, out)| {
            rows.iter().fold(0, |start, &row| {
                out[start..][..self[row].len()].copy_from_slice(&self[row]);
                start + self[row].len()
            });
        });
        Self { symbols, offsets, numbering: self.numbering.clone() }
    }

    /// Replaces every symbol by its image, which leaves bare numbers.
    pub fn map_symbols(&mut self, image: impl Fn(Symbol) -> Symbol + Sync) {
        let map = |symbols: &mut [Symbol]| symbols.iter_mut().for_each(|s| *s = image(*s));
        self.symbols.par_chunks_mut(SYMBOLS_A_TASK).for_each(map);
        self.numbering = Numbering::default();
    }

    /// Replaces each symbol by its entry in `symbols`, or by `other` if it has none.
    pub(crate) fn renumber(&mut self, symbols: &[Symbol], other: Symbol) {
        self.map_symbols(|symbol| symbols.get(symbol as usize).copied().unwrap_or(other));
    }
}

impl Default for Sequences {
    fn default() -> Self {
        Self::new()
    }
}

/// The iterator of [`Sequences::iter`].
#[derive(Clone, Debug)]
pub struct Rows<'a> {
    symbols: &'a [Symbol],
    ends: std::slice::Windows<'a, usize>,
}

impl<'a> Iterator for Rows<'a> {
    type Item = &'a [Symbol];

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        self.ends.next().map(|ends| &self.symbols[ends[0]..ends[1]])
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        self.ends.size_hint()
    }
}

impl DoubleEndedIterator for Rows<'_> {
    #[inline]
    fn next_back(&mut self) -> Option<Self::Item> {
        self.ends.next_back().map(|ends| &self.symbols[ends[0]..ends[1]])
    }
}

impl ExactSizeIterator for Rows<'_> {}

impl<'a> IntoIterator for &'a Sequences {
    type Item = &'a [Symbol];
    type IntoIter = Rows<'a>;

    fn into_iter(self) -> Rows<'a> {
        self.iter()
    }
}

impl Index<usize> for Sequences {
    type Output = [Symbol];

    #[inline]
    fn index(&self, row: usize) -> &[Symbol] {
        &self.symbols[self.offsets[row]..self.offsets[row + 1]]
    }
}

impl<R: AsRef<[Symbol]>> Extend<R> for Sequences {
    fn extend<I: IntoIterator<Item = R>>(&mut self, rows: I) {
        rows.into_iter().for_each(|row| self.push(row.as_ref()));
    }
}

impl<R: AsRef<[Symbol]>> From<Vec<R>> for Sequences {
    fn from(rows: Vec<R>) -> Self {
        Self::from_iter(rows)
    }
}

impl<R: AsRef<[Symbol]>> FromIterator<R> for Sequences {
    fn from_iter<I: IntoIterator<Item = R>>(rows: I) -> Self {
        let mut sequences = Self::new();
        sequences.extend(rows);
        sequences
    }
}
