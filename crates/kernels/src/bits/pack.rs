//! A pattern in each SIMD lane: the fast path for many pairs.

use std::marker::PhantomData;
use std::ops::Range;

use fearless_simd::prelude::*;
use seqlore_core::{Sequences, Symbol};

use super::recurrence::{PerLane, Recurrence};
use super::texts::{Group, PADDING, TOGETHER, Texts};
use crate::codes::Codes;
use crate::sheet::{Count, ScoreSheet};

/// Some references, laid out for a recurrence.
pub(super) trait Pack: Send + Sync {
    /// Writes the count of each text against each of the pack's references.
    fn count(&self, texts: &Texts, out: &mut ScoreSheet);
}

/// For each text, for each of a stripe's vectors, the two planes.
type Planes<V> = [[[V; 2]; 2]; TOGETHER];

/// The carries out of a stripe at one step.
type Carries<V> = [[V; 2]; TOGETHER];

/// The match masks of one or two vectors. In a large alphabet only their own symbols have a row,
/// so that a stripe stays in the cache.
pub(super) struct Stripe<V> {
    /// Empty if every code is its own row.
    row_of_code: Vec<u16>,
    masks: Vec<V>,
    used: Vec<V>,
}

/// The row of masks for a symbol's number in the [`Codes`].
#[inline(always)]
fn row(row_of_code: &[u16], number: u32) -> usize {
    let code = number as usize + 1;
    row_of_code.get(code).map_or(code, |&row| row.into())
}

impl<V> Stripe<V> {
    /// `vectors` holds, for each vector, the symbols of each lane. They take the bits from `lowest`.
    pub(super) fn new<S: Simd>(
        simd: S,
        vectors: &[Vec<&[Symbol]>],
        lowest: usize,
        codes: &Codes,
    ) -> Self
    where
        V: SimdInt<S>,
    {
        let (zero, width) = (V::splat(simd, false.into()), vectors.len());
        let (mut row_of_code, mut rows) = (Vec::new(), 1);
        if codes.are_few() {
            rows += codes.bound() as u16;
        } else {
            row_of_code = vec![0; codes.bound() + 1];
            for &symbol in vectors.iter().flatten().copied().flatten() {
                let row = &mut row_of_code[codes.get(symbol) as usize + 1];
                let new = u16::from(*row == 0);
                (*row, rows) = (*row + new * rows, rows + new);
            }
        }
        let (mut masks, mut used) = (vec![zero; usize::from(rows) * width], vec![zero; width]);
        for (vector, lanes) in vectors.iter().enumerate() {
            for (lane, &symbols) in lanes.iter().enumerate() {
                let mut bits = V::Element::from(false);
                for (position, &symbol) in (lowest..).zip(symbols) {
                    let bit = V::Element::from(true) << position;
                    masks[row(&row_of_code, codes.get(symbol)) * width + vector][lane] |= bit;
                    bits |= bit;
                }
                used[vector][lane] = bits;
            }
        }
        Self { row_of_code, masks, used }
    }

    /// The `N` vectors of matches for a symbol's number in the [`Codes`].
    #[inline(always)]
    pub(super) fn masks<const N: usize>(&self, code: u32) -> &[V; N] {
        &self.masks.as_chunks().0[row(&self.row_of_code, code)]
    }

    /// Reads `texts`. The `N` vectors are consecutive words if `LINKED`, else separate patterns.
    /// Carries come from an earlier stripe if `IN`, and go to a later one if `OUT`.
    #[inline(always)]
    fn read<S, R, const N: usize, const LINKED: bool, const IN: bool, const OUT: bool>(
        &self,
        simd: S,
        texts: Group,
        state: &mut Planes<V>,
        between: &mut [Carries<V>],
    ) where
        S: Simd,
        R: Recurrence,
        V: SimdInt<S>,
    {
        // A second look-up takes a fifth of a step's instructions, so each case has its own loop.
        let table = self.row_of_code.as_slice();
        if table.is_empty() {
            self.read_rows::<S, R, N, LINKED, IN, OUT>(simd, texts, state, between, |code| code);
        } else {
            let row = |code: usize| table[code].into();
            self.read_rows::<S, R, N, LINKED, IN, OUT>(simd, texts, state, between, row);
        }
    }

    #[inline(always)]
    fn read_rows<S, R, const N: usize, const LINKED: bool, const IN: bool, const OUT: bool>(
        &self,
        simd: S,
        texts: Group,
        state: &mut Planes<V>,
        between: &mut [Carries<V>],
        row_of_code: impl Fn(usize) -> usize,
    ) where
        S: Simd,
        R: Recurrence,
        V: SimdInt<S>,
    {
        let bit = [V::splat(simd, false.into()), V::splat(simd, true.into())];
        let rows = self.masks.as_chunks::<N>().0;
        let (chain, mut planes) = (PerLane::<S>::new(LINKED && R::IGNORES_UNMATCHED), *state);
        let len = texts[0].len();
        let texts = [&texts[0][..len], &texts[1][..len], &texts[2][..len], &texts[3][..len]];
        let between = &mut between[..if IN || OUT { len } else { 0 }];
        for at in 0..len {
            // Written out, since the planes stay in registers only if every index is constant.
            macro_rules! read_texts {
                ($($text:literal)*) => {$(
                    let masks = &rows[row_of_code(texts[$text][at] as usize)];
                    let first = [bit[0], bit[usize::from(texts[$text][at] != PADDING)]];
                    let mut carries = if IN { between[at][$text] } else { first };
                    R::step(chain, &mut planes[$text][0], masks[0], &mut carries);
                    if N == 2 {
                        carries = if LINKED { carries } else { first };
                        R::step(chain, &mut planes[$text][1], masks[N - 1], &mut carries);
                    }
                    if OUT {
                        between[at][$text][..R::PLANES].copy_from_slice(&carries[..R::PLANES]);
                    }
                )*};
            }
            read_texts!(0 1 2 3);
        }
        *state = planes;
    }

    #[inline(always)]
    pub(super) fn count<S: Simd, R: Recurrence>(&self, planes: &[[V; 2]; 2], vector: usize) -> V
    where
        V: SimdInt<S>,
    {
        let [first, second] = R::counted(planes[vector]);
        let count = (first & self.used[vector]).count_ones();
        if R::PLANES == 2 { count + (second & self.used[vector]).count_ones() } else { count }
    }
}

/// For each of `count` words of `len` symbols, each row's symbols there.
pub(super) fn words<'a>(rows: &[&'a [Symbol]], count: usize, len: usize) -> Vec<Vec<&'a [Symbol]>> {
    let word = |at| rows.iter().map(|row| row.chunks(len).nth(at).unwrap_or(&[])).collect();
    (0..count).map(word).collect()
}

#[inline(always)]
fn start<S: Simd, V: SimdInt<S>>(simd: S) -> Planes<V> {
    let zero = V::splat(simd, false.into());
    [[[zero; 2]; 2]; TOGETHER]
}

/// `N` vectors of references that each fit in a lane.
struct Short<S, V, R, const N: usize> {
    simd: S,
    slots: Range<usize>,
    stripe: Stripe<V>,
    recurrence: PhantomData<fn() -> R>,
}

/// Packs up to two vectors of references that each fit in a lane of `V`.
pub(super) fn short<S: Simd, V: SimdInt<S, Element: Count>, R: Recurrence>(
    simd: S,
    references: &Sequences,
    slots: Range<usize>,
    codes: &Codes,
) -> Box<dyn Pack> {
    let rows: Vec<&[Symbol]> = slots.clone().map(|slot| &references[slot]).collect();
    let vectors: Vec<_> = rows.chunks(V::LEN).map(<[_]>::to_vec).collect();
    let (stripe, recurrence) = (Stripe::new(simd, &vectors, 0, codes), PhantomData);
    match vectors.len() {
        1 => Box::new(Short::<S, V, R, 1> { simd, slots, stripe, recurrence }),
        _ => Box::new(Short::<S, V, R, 2> { simd, slots, stripe, recurrence }),
    }
}

impl<S: Simd, V: SimdInt<S, Element: Count>, R: Recurrence, const N: usize> Pack
    for Short<S, V, R, N>
{
    fn count(&self, texts: &Texts, out: &mut ScoreSheet) {
        let Self { simd, slots, stripe, .. } = self;
        simd.vectorize(
            #[inline(always)]
            || {
                for (rows, group) in texts.groups() {
                    let mut state = start(*simd);
                    stripe.read::<S, R, N, false, false, false>(*simd, group, &mut state, &mut []);
                    for (&row, planes) in rows.iter().zip(&state) {
                        for vector in 0..N {
                            let counts = stripe.count::<S, R>(planes, vector);
                            let first = slots.start + vector * V::LEN;
                            out.write(row, first..slots.end, counts.as_slice());
                        }
                    }
                }
            },
        );
    }
}

/// One vector of references that need several words each, in stripes of two words.
struct Long<S: Simd, R> {
    simd: S,
    slots: Range<usize>,
    stripes: Vec<Stripe<S::u64s>>,
    recurrence: PhantomData<fn() -> R>,
}

/// Packs one vector of references, of which the last is the longest and exceeds one word.
pub(super) fn long<S: Simd, R: Recurrence>(
    simd: S,
    references: &Sequences,
    slots: Range<usize>,
    codes: &Codes,
) -> Box<dyn Pack> {
    let rows: Vec<&[Symbol]> = slots.clone().map(|slot| &references[slot]).collect();
    let guard = usize::from(R::IGNORES_UNMATCHED);
    let len = 64 - 2 * guard;
    let words = words(&rows, references[slots.end - 1].len().div_ceil(len), len);
    let stripes = words.chunks(2).map(|words| Stripe::new(simd, words, guard, codes)).collect();
    Box::new(Long::<S, R> { simd, slots, stripes, recurrence: PhantomData })
}

impl<S: Simd, R: Recurrence> Long<S, R> {
    /// Steps read by one stripe before the next takes over: their carries fit the nearest cache.
    const RUN: usize = 64 / R::PLANES;

    #[inline(always)]
    fn read(&self, run: Group, states: &mut [Planes<S::u64s>], between: &mut [Carries<S::u64s>]) {
        let (simd, last) = (self.simd, self.stripes.len() - 1);
        for (at, (stripe, state)) in self.stripes.iter().zip(states).enumerate() {
            match (at > 0, at < last, stripe.used.len()) {
                (false, false, _) => {
                    stripe.read::<S, R, 2, true, false, false>(simd, run, state, between);
                }
                (false, true, _) => {
                    stripe.read::<S, R, 2, true, false, true>(simd, run, state, between);
                }
                (true, _, 1) => {
                    stripe.read::<S, R, 1, true, true, false>(simd, run, state, between)
                }
                (true, ..) => stripe.read::<S, R, 2, true, true, true>(simd, run, state, between),
            }
        }
    }
}

impl<S: Simd, R: Recurrence> Pack for Long<S, R> {
    fn count(&self, texts: &Texts, out: &mut ScoreSheet) {
        let Self { simd, slots, stripes, .. } = self;
        simd.vectorize(
            #[inline(always)]
            || {
                let zero = S::u64s::splat(*simd, 0);
                let mut states = vec![start(*simd); stripes.len()];
                let chained = stripes.len() > 1;
                let mut between = vec![[[zero; 2]; TOGETHER]; if chained { Self::RUN } else { 0 }];
                for (rows, group) in texts.groups() {
                    states.fill(start(*simd));
                    let (mut start, len) = (0, group[0].len());
                    while start < len {
                        let end = if chained { len.min(start + Self::RUN) } else { len };
                        let run = |text: usize| &group[text][start..end];
                        self.read([run(0), run(1), run(2), run(3)], &mut states, &mut between);
                        start = end;
                    }
                    for (text, &row) in rows.iter().enumerate() {
                        let mut counts = zero;
                        for (stripe, state) in stripes.iter().zip(&states) {
                            for vector in 0..stripe.used.len() {
                                counts += stripe.count::<S, R>(&state[text], vector);
                            }
                        }
                        out.write(row, slots.clone(), counts.as_slice());
                    }
                }
            },
        );
    }
}
