//! Turns text into symbols, which is the hot loop of reading.

use rayon::prelude::*;
use seqlore_core::{Alphabet, Symbol};

use crate::cell::spelling::composed;
use crate::cell::split::pieces;
use crate::cell::{is_blank, trimmed};
use crate::error::quoted;
use crate::{Itemsets, Result, Splitter};

const CACHE_BITS: u32 = 12;
const NO_LETTER: Symbol = Symbol::MAX;
const EACH_BYTE: u64 = u64::MAX / 255;

/// The bytes of text below which another thread would cost more than it saves.
const TASK_BYTES: usize = 1 << 17;

/// Rows of tokens as they are written, numbered in the order in which they were met.
pub(super) struct Tokens {
    alphabet: Alphabet,
    pub(super) symbols: Vec<Symbol>,
    offsets: Vec<usize>,
    /// Recent tokens of under eight bytes, packed into an integer; text has no zero bytes.
    cache: Box<[(u64, Symbol); 1 << CACHE_BITS]>,
    /// The symbol of each byte that has been a token of its own.
    letters: [Symbol; 256],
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
        let (alphabet, symbols, parts) = Default::default();
        Self { alphabet, symbols, offsets: vec![0], cache, letters: [NO_LETTER; 256], parts }
    }
}

impl Tokens {
    /// The tokens, the symbols, and the offsets of the rows.
    pub(super) fn into_parts(self) -> (Alphabet, Vec<Symbol>, Vec<usize>) {
        (self.alphabet, self.symbols, self.offsets)
    }

    #[inline]
    pub(super) fn intern(&mut self, token: &str) -> Symbol {
        if token.len() >= 8 {
            return self.alphabet.intern(token);
        }
        let key = token.bytes().rfold(0, |key, byte| key << 8 | u64::from(byte));
        self.cached(key, || token)
    }

    #[inline]
    fn cached<'a>(&mut self, key: u64, token: impl FnOnce() -> &'a str) -> Symbol {
        let slot = &mut self.cache
            [(key.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - CACHE_BITS)) as usize];
        if slot.0 != key {
            *slot = (key, self.alphabet.intern(token()));
        }
        slot.1
    }

    #[inline]
    pub(super) fn push(&mut self, token: &str) {
        let symbol = self.intern(token);
        self.symbols.push(symbol);
    }

    pub(super) fn push_run(&mut self, token: &str, length: usize) {
        if length > 0 {
            let symbol = self.intern(token);
            self.symbols.extend(std::iter::repeat_n(symbol, length));
        }
    }

    /// Appends simultaneous `items`, and clears them.
    #[inline]
    pub(super) fn push_set(&mut self, items: &mut Vec<&str>, how: Option<Itemsets>) -> Result<()> {
        match how {
            Some(Itemsets::Join) if items.len() > 1 => {
                items.sort_unstable();
                self.push(&items.join("+"));
            }
            None if items.len() > 1 => {
                bail!("the items {} are simultaneous", quoted(&items.join(" "));
                    to("itemsets", "join") => "to make them one token",
                    to("itemsets", "flatten") => "to put them one after another");
            }
            _ => items.iter().for_each(|item| self.push(item)),
        }
        items.clear();
        Ok(())
    }

    #[inline]
    pub(super) fn end_row(&mut self) {
        self.offsets.push(self.symbols.len());
    }

    /// Appends each character that is not white space.
    pub(super) fn push_chars(&mut self, text: &str) {
        let start = self.symbols.len();
        self.symbols.extend(text.bytes().map(|byte| self.letters[usize::from(byte)]));
        if !self.symbols[start..].contains(&NO_LETTER) {
            return;
        }
        self.symbols.truncate(start);
        for token in composed(text).matches(|character| !is_blank(character)) {
            self.push(token);
            if let &[byte] = token.as_bytes() {
                self.letters[usize::from(byte)] = self.symbols[self.symbols.len() - 1];
            }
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
        let rest = text[start..].split(is_blank);
        rest.filter(|token| !token.is_empty()).for_each(|token| self.push(token));
    }

    /// Appends the tokens of a line or cell.
    pub(super) fn push_pieces(&mut self, cell: &str, split: &Splitter) {
        match split {
            _ if cell.is_empty() => {}
            Splitter::Chars => self.push_chars(cell),
            Splitter::Spaces => self.push_words(cell),
            Splitter::At(separator) if let &[separator] = separator.as_bytes() => {
                let mut start = 0;
                for piece in cell.as_bytes().split(|&byte| byte == separator) {
                    self.push(trimmed(&cell[start..start + piece.len()]));
                    start += piece.len() + 1;
                }
            }
            _ => pieces(cell, split).for_each(|piece| self.push(piece)),
        }
    }

    /// Lets `add` fill a row for each of `items`, which hold about `bytes` of text, on all threads.
    pub(super) fn extend<T: Sync>(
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
        let fill = |tokens: &mut Self, items: &[T]| {
            items.iter().try_for_each(|item| add(tokens, item).map(|()| tokens.end_row()))
        };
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
    }
}
