//! One long pattern across all SIMD lanes: for single pairs, and references with no equal in length.

use fearless_simd::prelude::*;
use seqlore_core::Symbol;

use super::recurrence::{AcrossLanes, Recurrence};
use crate::codes::Codes;

/// The pattern is worked through in stripes this long, so that its masks take bounded memory.
const STRIPE: usize = 8192;

/// Runs each text over `pattern`. `visit` receives a text's index and, in order, each 64 symbols'
/// worth of its counted bits.
pub(super) fn run<S: Simd, R: Recurrence>(
    simd: S,
    pattern: &[Symbol],
    texts: &[&[Symbol]],
    mut visit: impl FnMut(usize, [u64; 2]),
) {
    let (zero, lanes) = (S::u64s::splat(simd, 0), S::u64s::LEN);
    let mut carries: Vec<Vec<[u8; 2]>> =
        texts.iter().map(|text| vec![[0, 1]; text.len()]).collect();
    let (mut masks, mut state) = (Vec::new(), Vec::new());
    for stripe in pattern.chunks(STRIPE) {
        let (codes, width) = (Codes::new(stripe), stripe.len().div_ceil(64 * lanes));
        masks.clear();
        masks.resize(codes.bound() * width, zero);
        for (word, symbols) in stripe.chunks(64).enumerate() {
            for (bit, &symbol) in symbols.iter().enumerate() {
                masks[codes.get(symbol) as usize * width + word / lanes][word % lanes] |= 1 << bit;
            }
        }
        for (index, (text, carries)) in texts.iter().zip(&mut carries).enumerate() {
            state.clear();
            state.resize(width, [zero; 2]);
            simd.vectorize(
                #[inline(always)]
                || {
                    let (masks, state) = (masks.as_slice(), state.as_mut_slice());
                    for (&symbol, stored) in text.iter().zip(carries) {
                        let masks = &masks[codes.get(symbol) as usize * width..][..width];
                        let mut carries = *stored;
                        for (planes, &matches) in state.iter_mut().zip(masks) {
                            R::step(AcrossLanes(simd), planes, matches, &mut carries);
                        }
                        *stored = carries;
                    }
                    for (word, symbols) in stripe.chunks(64).enumerate() {
                        let [first, second] = &state[word / lanes];
                        let planes = [first[word % lanes], second[word % lanes]];
                        visit(index, counted::<R>(planes, symbols.len()));
                    }
                },
            );
        }
    }
}

/// The counted bits of a word that holds from 1 to 64 `symbols`.
#[inline(always)]
pub(super) fn counted<R: Recurrence>(planes: [u64; 2], symbols: usize) -> [u64; 2] {
    let ([first, second], used) = (R::counted(planes), u64::MAX >> (64 - symbols));
    [first & used, second & used]
}

#[inline(always)]
pub(super) fn ones([first, second]: [u64; 2]) -> usize {
    (first.count_ones() + second.count_ones()) as usize
}
