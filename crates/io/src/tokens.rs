//! Turns text into symbols, which is the hot loop of reading.

use std::borrow::Cow;

use rayon::prelude::*;
use seqlore_core::{Alphabet, Sequences, Symbol};
use unicode_normalization::UnicodeNormalization;

use crate::spelling::{self, Markers};
use crate::split::{self, is_blank};
use crate::{Error, Format, GAP, InnerGaps, LetterCase, Options, Result, Splitter};

const CACHE_BITS: u32 = 12;
const EACH_BYTE: u64 = u64::MAX / 255;

/// The bytes of text below which another thread would cost more than it saves.
const TASK_BYTES: usize = 1 << 17;

/// Rows of symbols, numbered in the order in which their tokens were met.
pub(crate) struct Tokens {
    alphabet: Alphabet,
    symbols: Vec<Symbol>,
    offsets: Vec<usize>,
    /// Recent tokens of under eight bytes, packed into an integer; text has no zero bytes.
    cache: Box<[(u64, Symbol); 1 << CACHE_BITS]>,
    /// Empty positions since the row's last state: gaps if another follows, or else padding.
    empty: usize,
    pub(crate) gaps: u64,
    /// The markers among those empty positions, those anywhere, and those in gaps.
    pending: Markers,
    pub(crate) markers: Markers,
    pub(crate) inner_markers: Markers,
    /// What other threads fill, kept from block to block for their memory and alphabets.
    parts: Vec<Part>,
}

#[derive(Default)]
struct Part {
    tokens: Tokens,
    /// The whole's symbol for each of this part's.
    symbols: Vec<Symbol>,
}

impl Default for Tokens {
    fn default() -> Self {
        let cache = Box::new([(u64::MAX, 0); 1 << CACHE_BITS]);
        Self {
            alphabet: Alphabet::new(),
            symbols: Vec::new(),
            offsets: vec![0],
            cache,
            empty: 0,
            gaps: 0,
            pending: Markers::default(),
            markers: Markers::default(),
            inner_markers: Markers::default(),
            parts: Vec::new(),
        }
    }
}

impl Tokens {
    pub(crate) fn rows(&self) -> usize {
        self.offsets.len() - 1
    }

    #[inline]
    pub(crate) fn intern(&mut self, token: &str) -> Symbol {
        if token.len() >= 8 {
            return self.alphabet.intern(&composed(token));
        }
        let key = token.bytes().rfold(0, |key, byte| key << 8 | u64::from(byte));
        self.cached(key, || token)
    }

    #[inline]
    fn cached<'a>(&mut self, key: u64, token: impl FnOnce() -> &'a str) -> Symbol {
        let slot = &mut self.cache
            [(key.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - CACHE_BITS)) as usize];
        if slot.0 != key {
            *slot = (key, self.alphabet.intern(&composed(token())));
        }
        slot.1
    }

    #[inline]
    pub(crate) fn push(&mut self, token: &str) {
        let symbol = self.intern(token);
        self.symbols.push(symbol);
    }

    /// Appends `length` positions in one state, which may be empty or stand for an empty one.
    #[inline]
    pub(crate) fn push_state(
        &mut self,
        state: &str,
        length: usize,
        options: &Options,
    ) -> Result<()> {
        let marker = Markers::of(state, options).filter(|_| options.has_named_states());
        if marker.is_some() || options.is_missing(state) {
            self.pending.add(marker.unwrap_or_default());
            self.markers.add(self.pending);
            self.empty += length;
            return Ok(());
        }
        if self.empty > 0 {
            self.close_gap(options)?;
        }
        let symbol = self.intern(state);
        self.symbols.extend(std::iter::repeat_n(symbol, length));
        Ok(())
    }

    #[cold]
    fn close_gap(&mut self, options: &Options) -> Result<()> {
        let length = std::mem::take(&mut self.empty);
        self.gaps += length as u64;
        self.inner_markers.add(self.pending);
        match options.gaps.unwrap_or(InnerGaps::Keep) {
            InnerGaps::Keep => {
                let gap = self.intern(GAP);
                self.symbols.extend(std::iter::repeat_n(gap, length));
            }
            InnerGaps::Drop => {}
            InnerGaps::Refuse => {
                return Err(Error::new(
                    "the row has a gap; fill it, or use --gaps keep or --gaps drop",
                ));
            }
        }
        Ok(())
    }

    #[inline]
    pub(crate) fn end_row(&mut self) {
        (self.empty, self.pending) = Default::default();
        self.offsets.push(self.symbols.len());
    }

    /// Appends each character that is not white space.
    pub(crate) fn push_chars(&mut self, text: &str) {
        if !text.is_ascii() {
            return split::pieces(&composed(text), &Splitter::Chars)
                .for_each(|token| self.push(token));
        }
        self.symbols.reserve(text.len());
        for (place, byte) in text.bytes().enumerate().filter(|&(_, byte)| byte > b' ') {
            let symbol = self.cached(byte.into(), || &text[place..=place]);
            self.symbols.push(symbol);
        }
    }

    fn push_words(&mut self, text: &str) {
        let mut start = 0;
        while let Some(window) = text.as_bytes()[start..].first_chunk() {
            // The high bit of the first byte that is blank or not ASCII is the lowest one set.
            let word = u64::from_le_bytes(*window);
            let stops = (word.wrapping_sub(EACH_BYTE * 0x21) | word) & (EACH_BYTE * 0x80);
            let length = stops.trailing_zeros() as usize / 8;
            if stops == 0 || !window[length % 8].is_ascii() {
                let rest = text[start..].trim_start_matches(is_blank);
                let token = rest.split(is_blank).next().filter(|token| !token.is_empty());
                start = text.len() - rest.len() + token.map_or(0, str::len);
                token.into_iter().for_each(|token| self.push(token));
                continue;
            }
            if length > 0 {
                let key = word & ((1 << (8 * length)) - 1);
                let symbol = self.cached(key, || &text[start..start + length]);
                self.symbols.push(symbol);
            }
            start += length + 1;
        }
        text[start..]
            .split(is_blank)
            .filter(|token| !token.is_empty())
            .for_each(|token| self.push(token));
    }

    /// Appends a row.
    pub(crate) fn push_cell(
        &mut self,
        cell: &str,
        split: &Splitter,
        options: &Options,
    ) -> Result<()> {
        match split {
            Splitter::Chars if options.missing.is_empty() => self.push_chars(cell),
            Splitter::Spaces if options.missing.is_empty() => self.push_words(cell),
            Splitter::At(separator) if separator.len() == 1 => {
                let separator = separator.as_bytes()[0];
                let mut start = 0;
                for piece in cell.as_bytes().split(|&byte| byte == separator) {
                    self.push_state(trimmed(&cell[start..start + piece.len()]), 1, options)?;
                    start += piece.len() + 1;
                }
            }
            _ => split::pieces(cell, split)
                .try_for_each(|piece| self.push_state(piece, 1, options))?,
        }
        self.end_row();
        Ok(())
    }

    /// Calls `add` for each of `items`, which hold about `bytes` of text, on all threads.
    pub(crate) fn extend<T: Sync>(
        &mut self,
        items: &[T],
        bytes: usize,
        add: impl Fn(&mut Self, &T) -> Result<()> + Sync,
    ) -> Result<()> {
        let tasks = match bytes / TASK_BYTES {
            0 | 1 => 1,
            tasks => tasks.min(rayon::current_num_threads()),
        };
        let (ours, theirs) = items.split_at(items.len().div_ceil(tasks));
        let fill =
            |tokens: &mut Self, items: &[T]| items.iter().try_for_each(|item| add(tokens, item));
        if theirs.is_empty() {
            return fill(self, ours);
        }
        let (mut parts, shares) = (std::mem::take(&mut self.parts), theirs.par_chunks(ours.len()));
        parts.resize_with(shares.len(), Part::default);
        let apart = shares.zip(&mut parts).map(|(items, part)| fill(&mut part.tokens, items));
        let (first, others): (_, Vec<_>) = rayon::join(|| fill(self, ours), || apart.collect());
        first.and(others.into_iter().collect::<Result<()>>())?;
        parts.iter_mut().for_each(|part| self.drain(part));
        self.parts = parts;
        Ok(())
    }

    /// Moves a part's rows to the end of these.
    fn drain(&mut self, Part { tokens: other, symbols: ours }: &mut Part) {
        let new = &other.alphabet.tokens()[ours.len()..];
        ours.extend(new.iter().map(|token| self.intern(token)));
        let start = self.symbols.len();
        let symbols = other.symbols.par_iter().with_min_len(1 << 14);
        self.symbols.par_extend(symbols.map(|&symbol| ours[symbol as usize]));
        other.symbols.clear();
        self.offsets.extend(other.offsets.drain(1..).map(|end| start + end));
        self.gaps += std::mem::take(&mut other.gaps);
        self.markers.add(other.markers);
        self.inner_markers.add(other.inner_markers);
    }

    /// The rows with their sorted alphabet.
    pub(crate) fn finish(self, options: &Options) -> Result<(Alphabet, Sequences)> {
        let Self { mut alphabet, symbols, offsets, .. } = self;
        let mut rows = Sequences::from_parts(symbols, offsets)?;
        let letter_case = options.letter_case.filter(|_| options.format != Some(Format::Fasta));
        let is_spaced = |token: &String| token.contains(char::is_whitespace);
        if letter_case.is_some_and(|case| case != LetterCase::Keep)
            || alphabet.tokens().iter().any(is_spaced)
        {
            let places;
            (alphabet, places) = spelling::tidied(&alphabet, letter_case);
            rows.map_symbols(|symbol| places[symbol as usize]);
        }
        if options.collapse {
            let repeated = std::mem::take(&mut rows);
            repeated
                .iter()
                .for_each(|row| rows.push_iter(row.chunk_by(|a, b| a == b).map(|run| run[0])));
        }
        alphabet.sort(&mut rows);
        Ok((alphabet, rows))
    }
}

/// `str::trim`, with a short cut for the usual cell that needs none.
#[inline]
pub(crate) fn trimmed(text: &str) -> &str {
    let is_plain = |byte: Option<&u8>| byte.is_none_or(u8::is_ascii_graphic);
    if is_plain(text.as_bytes().first()) && is_plain(text.as_bytes().last()) {
        text
    } else {
        text.trim_matches(is_blank)
    }
}

/// The text in Unicode's composed form, so that an accent matches however it was stored.
#[inline]
pub(crate) fn composed(text: &str) -> Cow<'_, str> {
    if text.is_ascii() || unicode_normalization::is_nfc(text) {
        text.into()
    } else {
        text.nfc().collect::<String>().into()
    }
}
