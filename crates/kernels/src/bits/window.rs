//! Jaro's matching within a moving window, with a reference in each SIMD lane.

use std::ops::Range;

use fearless_simd::prelude::*;
use seqlore_core::{Sequences, Symbol};

use super::pack::Stripe;
use super::pair::matches;
use super::recurrence::{Chain, PerLane};
use super::scorer::lanes;
use crate::codes::Codes;
use crate::sheet::{Count, ScoreSheet};

/// The longest reference that goes in a lane.
pub(crate) const LONGEST_IN_LANE: usize = 512;

/// How far from its own place a symbol may find its match, given the longer length.
#[inline(always)]
pub(crate) fn radius(len: usize) -> usize {
    (len / 2).saturating_sub(1)
}

/// The lowest `bits` bits, or all.
#[inline(always)]
fn low_bits(bits: usize) -> u64 {
    u64::MAX.unbounded_shr(64usize.saturating_sub(bits) as u32)
}

/// The matches, and how many of them are out of order, for a pair of at most 64 symbols each.
#[inline(always)]
pub(crate) fn match_short<S: Simd>(simd: S, pattern: &[Symbol], text: &[Symbol]) -> [usize; 2] {
    let (mut word, mut matched) = ([0; 64], [0; 65]);
    word[..pattern.len()].copy_from_slice(pattern);
    let radius = radius(pattern.len().max(text.len()));
    let (mut window, mut free, mut count) = (low_bits(radius + 1), low_bits(pattern.len()), 0);
    for (at, &symbol) in text.iter().enumerate() {
        let found = matches(simd, &word, pattern.len(), symbol) & window & free;
        free ^= found & found.wrapping_neg();
        matched[count] = symbol;
        count += usize::from(found != 0);
        window = window << 1 | u64::from(at < radius);
    }
    let (mut taken, mut crossed) = (!free, 0);
    for &symbol in &matched[..count] {
        crossed += usize::from(pattern[taken.trailing_zeros() as usize] != symbol);
        taken &= taken - 1;
    }
    [count, crossed]
}

/// One vector of references.
pub(crate) trait WindowPack: Send + Sync {
    /// Writes the matches of each text, given as [`Codes`], and how many are out of order.
    fn count(&self, texts: &Sequences, matches: &mut ScoreSheet, crossed: &mut ScoreSheet);
}

/// Packs the references before `end`, which are sorted by length and fit in a lane.
pub(crate) fn window_packs<S: Simd>(
    simd: S,
    references: &Sequences,
    mut end: usize,
    codes: &Codes,
) -> Vec<Box<dyn WindowPack>> {
    let mut packs = Vec::new();
    while end > 0 {
        let longest = references[end - 1].len();
        let build = match longest {
            0..=8 => Lanes::<S, S::u8s, 1>::boxed,
            9..=16 => Lanes::<S, S::u16s, 1>::boxed,
            17..=32 => Lanes::<S, S::u32s, 1>::boxed,
            33..=64 => Lanes::<S, S::u64s, 1>::boxed,
            65..=128 => Lanes::<S, S::u64s, 2>::boxed,
            129..=256 => Lanes::<S, S::u64s, 4>::boxed,
            _ => Lanes::<S, S::u64s, { LONGEST_IN_LANE / 64 }>::boxed,
        };
        let start = end.saturating_sub(lanes::<S>(longest));
        packs.push(build(simd, references, start..end, codes));
        end = start;
    }
    packs
}

struct Lanes<S, V, const WORDS: usize> {
    simd: S,
    slots: Range<usize>,
    longest: usize,
    stripe: Stripe<V>,
    /// Each reference's radius and first window, against a text no longer than itself.
    radii: V,
    windows: [V; WORDS],
}

impl<S: Simd, V: SimdInt<S, Element: Count>, const WORDS: usize> Lanes<S, V, WORDS> {
    const BITS: usize = 8 * size_of::<V::Element>();

    fn boxed(
        simd: S,
        references: &Sequences,
        slots: Range<usize>,
        codes: &Codes,
    ) -> Box<dyn WindowPack> {
        let rows: Vec<&[Symbol]> = slots.clone().map(|slot| &references[slot]).collect();
        let radius = |lane: usize| radius(rows.get(lane).map_or(0, |row| row.len()));
        Box::new(Self {
            simd,
            slots,
            longest: rows.iter().map(|row| row.len()).max().unwrap_or(0),
            stripe: Stripe::new(simd, &super::pack::words(&rows, WORDS, 64), 0, codes),
            radii: V::from_fn(simd, |lane| {
                radius(lane).try_into().expect("a radius is shorter than its row")
            }),
            windows: std::array::from_fn(|word| {
                V::from_fn(simd, |lane| Self::first_window(radius(lane), word))
            }),
        })
    }

    #[inline(always)]
    fn first_window(radius: usize, word: usize) -> V::Element {
        let bits = (radius + 1).saturating_sub(word * Self::BITS).min(Self::BITS);
        low_bits(bits).try_into().expect("these bits fit in a lane")
    }

    /// Gives the lowest bit of `word` in the lanes where `seeking` is 1, and leaves a 1 there only
    /// in the lanes that have none.
    #[inline(always)]
    fn lowest(word: V, seeking: &mut V) -> V {
        let borrowed = word - *seeking;
        *seeking = (borrowed & !word) >> (Self::BITS as u32 - 1);
        word & !borrowed
    }

    #[inline(always)]
    fn read(&self, text: &[u32], matched: &mut [V]) -> [V; 2] {
        let bit = [V::splat(self.simd, false.into()), V::splat(self.simd, true.into())];
        let (zero, own_radius) = (bit[0], radius(text.len()));
        let text = &text[..text.len().min(self.longest + own_radius.max(radius(self.longest)))];
        let (mut windows, mut growth, mut taken) = (self.windows, self.radii, [zero; WORDS]);
        for (word, window) in windows.iter_mut().enumerate() {
            *window |= Self::first_window(own_radius, word);
        }
        for (at, (&code, matched)) in text.iter().zip(matched.iter_mut()).enumerate() {
            let (masks, mut seeking) = (self.stripe.masks::<WORDS>(code), bit[1]);
            let grows = (zero - growth) >> (Self::BITS as u32 - 1);
            growth -= grows;
            let mut carry = grows | bit[usize::from(at < own_radius)];
            for word in 0..WORDS {
                let found = masks[word] & windows[word] & !taken[word];
                taken[word] |= Self::lowest(found, &mut seeking);
                windows[word] = PerLane::<S>::new(false).shift(windows[word], &mut carry);
            }
            *matched = seeking ^ bit[1];
        }

        let (mut left, mut crossed) = (taken, [zero; WORDS]);
        for (&code, &matched) in text.iter().zip(matched.iter()) {
            let (masks, mut seeking) = (self.stripe.masks::<WORDS>(code), matched);
            for word in 0..WORDS {
                let next = Self::lowest(left[word], &mut seeking);
                crossed[word] |= next & !masks[word];
                left[word] ^= next;
            }
        }
        let mut counts = [zero; 2];
        for word in 0..WORDS {
            counts = [counts[0] + taken[word].count_ones(), counts[1] + crossed[word].count_ones()];
        }
        counts
    }
}

impl<S: Simd, V: SimdInt<S, Element: Count>, const WORDS: usize> WindowPack for Lanes<S, V, WORDS> {
    fn count(&self, texts: &Sequences, matches: &mut ScoreSheet, crossed: &mut ScoreSheet) {
        if !matches.wants(&self.slots) {
            return;
        }
        let mut matched = vec![self.radii; texts.max_len()];
        self.simd.vectorize(
            #[inline(always)]
            || {
                for (row, text) in texts.iter().enumerate() {
                    let counts = self.read(text, &mut matched);
                    matches.write(row, self.slots.clone(), counts[0].as_slice());
                    crossed.write(row, self.slots.clone(), counts[1].as_slice());
                }
            },
        );
    }
}
