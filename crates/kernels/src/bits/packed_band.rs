//! A long pattern in each SIMD lane, for pairs that matter only if they are close.
//!
//! As in `band`, only the words near the diagonal are computed. Here the masks are packed
//! beforehand and the words are short, so the band can narrow as the edits add up (Ukkonen,
//! *Finding approximate patterns in strings*, 1985). That suits a scan of many references.

use std::marker::PhantomData;
use std::ops::Range;

use fearless_simd::{dispatch, prelude::*};
use seqlore_core::{Sequences, Symbol};

use super::pack::{Stripe, words};
use super::recurrence::{PerLane, Recurrence};
use crate::codes::Codes;
use crate::simd;

/// The symbols in a word.
const BITS: usize = 32;

/// The text symbols that are read before the band is narrowed again.
const RUN: usize = 16;

/// References that are packed to be aligned within a band.
pub(crate) trait PackedBand: Send + Sync {
    /// Calls `found` with the slot and the edits of each reference that is at most `most` from
    /// `text`. Those next to the `slots` may be among them.
    fn edits(
        &self,
        text: &[Symbol],
        slots: Range<usize>,
        most: usize,
        found: &mut dyn FnMut(usize, usize),
    );
}

/// Packs `references`, which are sorted by length.
pub(crate) fn packed_band<R: Recurrence>(references: &Sequences) -> Box<dyn PackedBand> {
    dispatch!(simd::level(), simd => Box::new(Packs::<_, R>::new(simd, references)) as Box<_>)
}

/// Two vectors, each with two planes or two carries.
type Pair<S> = [[<S as Simd>::u32s; 2]; 2];

/// Two vectors of references.
struct Pack<S: Simd> {
    lengths: Vec<usize>,
    words: Vec<Stripe<S::u32s>>,
}

struct Packs<S: Simd, R> {
    simd: S,
    codes: Codes,
    packs: Vec<Pack<S>>,
    recurrence: PhantomData<fn() -> R>,
}

impl<S: Simd, R: Recurrence> PackedBand for Packs<S, R> {
    fn edits(
        &self,
        text: &[Symbol],
        slots: Range<usize>,
        most: usize,
        found: &mut dyn FnMut(usize, usize),
    ) {
        self.simd.vectorize(
            #[inline(always)]
            || {
                let mut planes = Vec::new();
                for at in slots.start / Self::LANES..slots.end.div_ceil(Self::LANES) {
                    let pack = &self.packs[at];
                    if !self.read(pack, text, most, &mut planes) {
                        continue;
                    }
                    let mut counts = [S::u32s::splat(self.simd, 0); 2];
                    for (word, planes) in pack.words.iter().zip(&planes) {
                        counts[0] += word.count::<S, R>(planes, 0);
                        counts[1] += word.count::<S, R>(planes, 1);
                    }
                    for (lane, &len) in pack.lengths.iter().enumerate() {
                        let count = counts[lane / S::u32s::LEN][lane % S::u32s::LEN];
                        let edits = R::edits(count as usize, len, text.len());
                        if edits <= most {
                            found(at * Self::LANES + lane, edits);
                        }
                    }
                }
            },
        );
    }
}

impl<S: Simd, R: Recurrence> Packs<S, R> {
    const LANES: usize = 2 * S::u32s::LEN;

    fn new(simd: S, references: &Sequences) -> Self {
        let codes = Codes::in_order_if_few(references.symbols());
        let pack = |rows: &[&[Symbol]]| {
            let stripe = |mut lanes: Vec<&[Symbol]>| {
                let second = lanes.split_off(lanes.len().min(S::u32s::LEN));
                Stripe::new(simd, &[lanes, second], 0, &codes)
            };
            let words = words(rows, rows[rows.len() - 1].len().div_ceil(BITS), BITS);
            let lengths = rows.iter().map(|row| row.len()).collect();
            Pack { lengths, words: words.into_iter().map(stripe).collect() }
        };
        let packs = Vec::from_iter(references).chunks(Self::LANES).map(pack).collect();
        Self { simd, codes, packs, recurrence: PhantomData }
    }

    /// Reads `text` into `planes`, unless every lane goes over `most` edits before its end. The
    /// planes overstate the edits only of the lanes that are over.
    #[inline(always)]
    fn read(
        &self,
        pack: &Pack<S>,
        text: &[Symbol],
        most: usize,
        planes: &mut Vec<Pair<S>>,
    ) -> bool {
        let (simd, lengths) = (self.simd, &pack.lengths);
        let (zero, one) = (S::u32s::splat(simd, 0), S::u32s::splat(simd, 1));
        let Some(longest) = lengths.iter().rfind(|len| len.abs_diff(text.len()) <= most) else {
            return false;
        };
        // How far an alignment can get ahead in the pattern.
        let mut ahead = (longest + most - text.len()) / 2;
        let mut surplus = [S::i32s::splat(simd, 0); 2];
        for lane in 0..Self::LANES {
            let len = lengths[lane.min(lengths.len() - 1)];
            surplus[lane / S::u32s::LEN][lane % S::u32s::LEN] = len as i32 - text.len() as i32;
        }

        planes.clear();
        let (mut first, mut above, mut column) = (0, [zero; 2], 0);
        let (mut codes, mut carries) = ([0; RUN], [[[zero; 2]; 2]; RUN]);
        for run in text.chunks(RUN) {
            column += run.len();
            self.codes.get_all(run, 0, &mut codes);
            let end = pack.words.len().min((column + ahead).div_ceil(BITS));
            planes.resize(end, [[zero; 2]; 2]);
            carries.fill([[zero, one]; 2]);

            let (mut counts, mut live) = (above, None);
            for (word, planes) in planes.iter_mut().enumerate().skip(first) {
                let (stripe, mut state) = (&pack.words[word], *planes);
                for (&code, carries) in codes.iter().zip(&mut carries).take(run.len()) {
                    let masks = stripe.masks::<2>(code);
                    R::step(PerLane::<S>::new(false), &mut state[0], masks[0], &mut carries[0]);
                    R::step(PerLane::<S>::new(false), &mut state[1], masks[1], &mut carries[1]);
                }
                *planes = state;

                let mut least = S::i32s::splat(simd, i32::MAX);
                for vector in 0..2 {
                    let [a, b] = R::counted(state[vector]);
                    let before = counts[vector];
                    counts[vector] += a.count_ones() + b.count_ones();
                    let ends = [before, counts[vector]];
                    least = least.min(self.least_through(word, column, ends, surplus[vector]));
                }
                if least.simd_le(most.min(1 << 30) as i32).any_true() {
                    live = Some(word);
                } else if live.is_none() {
                    (first, above) = (word + 1, counts);
                }
            }
            match live {
                Some(last) if last + 1 < end => {
                    ahead = ahead.min((BITS * (last + 1)).saturating_sub(column));
                }
                None => return false,
                Some(_) => {}
            }
        }
        planes.resize(pack.words.len(), [[zero; 2]; 2]);
        true
    }

    /// The fewest edits of any alignment that passes through `word` in this `column`, from the
    /// counts at the word's two `ends`. Neighbouring cells differ by one at most, and each diagonal
    /// between a cell and the last one costs an edit.
    #[inline(always)]
    fn least_through(
        &self,
        word: usize,
        column: usize,
        ends: [S::u32s; 2],
        surplus: S::i32s,
    ) -> S::i32s {
        let simd = self.simd;
        let (top, column) =
            (S::i32s::splat(simd, (word * BITS) as i32), S::i32s::splat(simd, column as i32));
        let (bottom, diagonal) = (top + BITS as i32, column + surplus);
        let from_top = R::edits(ends[0].bitcast(), top, column) + top - diagonal;
        let from_bottom = R::edits(ends[1].bitcast(), bottom, column) + diagonal - bottom;
        from_top.max(from_bottom)
    }
}
