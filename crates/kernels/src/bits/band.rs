//! One pattern against a text in each SIMD lane, for pairs that matter only if they are close.
//!
//! An alignment with few edits stays near the diagonal, so only the words of that band are
//! computed. Distances never fall along a diagonal, so a text is given up as soon as the one that
//! leads to the last cell is over the limit (Ukkonen, *Algorithms for approximate string
//! matching*, 1985).

use std::ops::Range;

use fearless_simd::{dispatch, prelude::*};
use seqlore_core::Symbol;

use super::pair;
use super::recurrence::{PerLane, Recurrence};
use super::wide::{counted, ones};
use crate::codes::{ABSENT, Codes};
use crate::simd;

/// Vectors that are read together, so that one's arithmetic hides the latency of the other's.
const VECTORS: usize = 2;

/// The texts in so many of the widest vectors.
const MOST_LANES: usize = VECTORS * 8;

/// The most text symbols that are read between two looks at the diagonal.
const RUN: usize = 32;

/// A long pattern in a vast alphabet would need more masks than this, and goes without.
const MOST_MASKS: usize = 1 << 22;

/// A sequence, ready to be compared with many texts.
pub(crate) struct Pattern<'a> {
    symbols: &'a [Symbol],
    codes: Codes,
    /// For each word of the pattern, the bits that each code matches.
    masks: Vec<u64>,
    /// The masks of one word. It is a power of two, which spares a check of each index.
    stride: usize,
}

impl<'a> Pattern<'a> {
    /// Symbols from `first_wildcard` upwards, in the pattern or in a text, match any symbol.
    pub(crate) fn new(symbols: &'a [Symbol], first_wildcard: Option<Symbol>) -> Self {
        let codes = match first_wildcard {
            Some(first) => Codes::in_order_if_few(&Vec::from_iter(0..first)),
            None => Codes::in_order_if_few(symbols),
        };
        let stride = codes.bound().next_power_of_two();
        let len = stride.saturating_mul(symbols.len().div_ceil(64));
        let mut masks = vec![0; if len <= MOST_MASKS || codes.are_few() { len } else { 0 }];
        for (masks, word) in masks.chunks_mut(stride).zip(symbols.chunks(64)) {
            for (bit, &symbol) in word.iter().enumerate() {
                masks[codes.get(symbol) as usize] |= 1 << bit;
            }
            if first_wildcard.is_some() {
                let wild = std::mem::replace(&mut masks[ABSENT as usize], u64::MAX);
                masks.iter_mut().for_each(|mask| *mask |= wild);
            }
        }
        Self { symbols, codes, masks, stride }
    }

    /// Calls `found` with the place and the edits of each text that needs at most `most`.
    pub(crate) fn edits<R: Recurrence>(
        &self,
        texts: &[&[Symbol]],
        most: usize,
        found: &mut dyn FnMut(usize, usize),
    ) {
        if self.masks.is_empty() {
            for (place, text) in texts.iter().enumerate() {
                let count = pair::count::<R>(self.symbols, text);
                let edits = R::edits(count, self.symbols.len(), text.len());
                if edits <= most {
                    found(place, edits);
                }
            }
            return;
        }
        dispatch!(simd::level(), simd => self.in_lanes::<_, R>(simd, texts, most, found));
    }

    #[inline(always)]
    fn in_lanes<S: Simd, R: Recurrence>(
        &self,
        simd: S,
        texts: &[&[Symbol]],
        most: usize,
        found: &mut dyn FnMut(usize, usize),
    ) {
        let zero = S::u64s::splat(simd, 0);
        let mut band = Band {
            simd,
            pattern: self,
            words: Vec::new(),
            first_word: 0,
            above: [0; MOST_LANES],
            codes: [[ABSENT; RUN]; MOST_LANES],
            carries: [[[zero; 2]; VECTORS]; RUN],
        };
        let lanes = VECTORS * S::u64s::LEN;
        for (batch, texts) in texts.chunks(lanes).enumerate() {
            band.run::<R>(texts, most, &mut |lane, edits| found(batch * lanes + lane, edits));
        }
    }
}

/// The part of a column that a close alignment can pass through, for a text in each lane.
struct Band<'a, S: Simd> {
    simd: S,
    pattern: &'a Pattern<'a>,
    /// The planes of each word that the band has reached.
    words: Vec<[[S::u64s; 2]; VECTORS]>,
    /// The words before this one have left the band.
    first_word: usize,
    /// What those words count, in each lane.
    above: [usize; MOST_LANES],
    codes: [[u32; RUN]; MOST_LANES],
    carries: [[[S::u64s; 2]; VECTORS]; RUN],
}

impl<S: Simd> Band<'_, S> {
    #[inline(always)]
    fn run<R: Recurrence>(
        &mut self,
        texts: &[&[Symbol]],
        most: usize,
        found: &mut impl FnMut(usize, usize),
    ) {
        let len = self.pattern.symbols.len();
        // How far an alignment can fall behind in the pattern, and how far it can get ahead.
        let (mut behind, mut ahead, mut is_open) = (0, 0, [false; MOST_LANES]);
        for (lane, text) in texts.iter().enumerate() {
            let Some(spare) = most.checked_sub(len.abs_diff(text.len())) else { continue };
            behind = behind.max(text.len().saturating_sub(len) + spare / 2);
            ahead = ahead.max(len.saturating_sub(text.len()) + spare / 2);
            is_open[lane] = true;
        }
        self.words.clear();
        (self.first_word, self.above) = (0, [0; MOST_LANES]);

        let (mut start, run) = (0, RUN.min(2 * most + 6));
        while is_open.contains(&true) {
            let open = texts.iter().zip(is_open).filter(|(_, is_open)| *is_open);
            let end = open.fold(start + run, |end, (text, _)| end.min(text.len()));
            for (lane, text) in texts.iter().enumerate().filter(|&(lane, _)| is_open[lane]) {
                self.pattern.codes.get_all(&text[start..end], 0, &mut self.codes[lane]);
            }
            let words = start.saturating_sub(behind) / 64..len.min(end + ahead).div_ceil(64);
            self.read::<R>(words, end - start);

            for (lane, text) in texts.iter().enumerate() {
                let diagonal = (end + len).checked_sub(text.len());
                let Some(prefix) = diagonal.filter(|_| is_open[lane]) else { continue };
                let edits = R::edits(self.count::<R>(lane, prefix), prefix, end);
                is_open[lane] = edits <= most && end < text.len();
                if edits <= most && end == text.len() {
                    found(lane, edits);
                }
            }
            start = end;
        }
    }

    /// Reads the first `steps` codes of each lane into these `words`.
    #[inline(always)]
    fn read<R: Recurrence>(&mut self, words: Range<usize>, steps: usize) {
        let (simd, lanes) = (self.simd, S::u64s::LEN);
        let (zero, one) = (S::u64s::splat(simd, 0), S::u64s::splat(simd, 1));
        if words.start > self.first_word {
            for lane in 0..VECTORS * lanes {
                self.above[lane] = self.count::<R>(lane, 64 * words.start);
            }
            self.first_word = words.start;
        }
        self.words.resize(words.end, [[zero; 2]; VECTORS]);
        // Taking the band's edge for the table's can only overstate cells that no close alignment uses.
        let carries = &mut self.carries[..steps];
        carries.fill([[zero, one]; VECTORS]);

        let (chain, stride) = (PerLane::<S>::new(false), self.pattern.stride);
        assert!(stride > 0);
        for word in words {
            let masks = &self.pattern.masks[word * stride..][..stride];
            let mut planes = self.words[word];
            for (step, carries) in carries.iter_mut().enumerate() {
                for vector in 0..VECTORS {
                    let mut matches = zero;
                    for lane in 0..lanes {
                        let code = self.codes[vector * lanes + lane][step] as usize;
                        matches[lane] = masks[code & (stride - 1)];
                    }
                    R::step(chain, &mut planes[vector], matches, &mut carries[vector]);
                }
            }
            self.words[word] = planes;
        }
    }

    /// What `R` counts in a lane for the first `prefix` symbols of the pattern.
    #[inline(always)]
    fn count<R: Recurrence>(&self, lane: usize, prefix: usize) -> usize {
        let (vector, place) = (lane / S::u64s::LEN, lane % S::u64s::LEN);
        let mut count = self.above[lane];
        for word in self.first_word..prefix.div_ceil(64) {
            let [first, second] = &self.words[word][vector];
            count += ones(counted::<R>([first[place], second[place]], 64.min(prefix - 64 * word)));
        }
        count
    }
}
