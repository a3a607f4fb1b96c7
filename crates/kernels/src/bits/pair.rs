//! One pair at a time.

use fearless_simd::{dispatch, prelude::*};
use seqlore_core::Symbol;

use super::recurrence::{Recurrence, Scalar};
use super::wide::{self, counted, ones};
use crate::simd;

/// Up to this many words, comparing a symbol with the whole pattern beats numbering its symbols.
const FEW_WORDS: usize = 6;

/// Symbols below this power of two index a table as they are.
const SMALL_SYMBOLS: Symbol = 128;

/// From this many cells, a pair is shared between two threads.
const TWO_THREADS: usize = 1 << 26;

/// The lengths of the prefix, and then of the suffix, that two sequences share.
pub(crate) fn common_ends<T: Eq>(a: &[T], b: &[T]) -> (usize, usize) {
    let prefix = a.iter().zip(b).take_while(|(a, b)| a == b).count();
    let backwards = a[prefix..].iter().rev().zip(b[prefix..].iter().rev());
    (prefix, backwards.take_while(|(a, b)| a == b).count())
}

/// A bit for each of the first `len` symbols of `word` that equals `symbol`. Bits from `len`
/// upwards are arbitrary.
#[inline(always)]
pub(super) fn matches<S: Simd>(simd: S, word: &[Symbol; 64], len: usize, symbol: Symbol) -> u64 {
    let mut bits = 0;
    for (at, lanes) in word.chunks_exact(S::u32s::LEN).enumerate() {
        if at * S::u32s::LEN < len {
            let equal = S::u32s::from_slice(simd, lanes).simd_eq(symbol);
            bits |= equal.to_bitmask() << (at * S::u32s::LEN);
        }
    }
    bits
}

/// What `R` counts for one pair.
pub(crate) fn count<R: Recurrence>(pattern: &[Symbol], text: &[Symbol]) -> usize {
    if pattern.len() <= 64 * FEW_WORDS {
        return dispatch!(simd::level(), simd => match pattern.len().div_ceil(64) {
            0 => 0,
            1 => count_short::<_, R, 1>(simd, pattern, text),
            2 => count_short::<_, R, 2>(simd, pattern, text),
            3 => count_short::<_, R, 3>(simd, pattern, text),
            4 => count_short::<_, R, 4>(simd, pattern, text),
            5 => count_short::<_, R, 5>(simd, pattern, text),
            _ => count_short::<_, R, FEW_WORDS>(simd, pattern, text),
        });
    }
    if pattern.len().saturating_mul(text.len()) >= TWO_THREADS {
        return best_split::<R>(pattern, text).1;
    }
    let mut total = 0;
    run_wide::<R>(pattern, text, &mut |_, bits| total += ones(bits));
    total
}

#[inline(always)]
fn count_short<S: Simd, R: Recurrence, const WORDS: usize>(
    simd: S,
    pattern: &[Symbol],
    text: &[Symbol],
) -> usize {
    let is_small = || pattern.iter().fold(0, |all, symbol| all | symbol) < SMALL_SYMBOLS;
    let repays_a_table = if WORDS == 1 { pattern.len() > 24 } else { text.len() >= 64 };
    if repays_a_table && is_small() {
        return count_by_table::<R, WORDS>(pattern, text);
    }
    let mut state = [[0; 2]; WORDS];
    let mut words = [[0; 64]; WORDS];
    words.as_flattened_mut()[..pattern.len()].copy_from_slice(pattern);
    for &symbol in text {
        let mut carries = [false, true];
        for word in 0..WORDS {
            let matches = matches(simd, &words[word], used::<WORDS>(word, pattern.len()), symbol);
            R::step(Scalar, &mut state[word], matches, &mut carries);
        }
    }
    total::<R, WORDS>(state, pattern.len())
}

/// [`count`] for a pattern of just so many words, whose symbols are no larger than ASCII's.
#[inline(always)]
pub(crate) fn count_by_table<R: Recurrence, const WORDS: usize>(
    pattern: &[impl Copy + Into<Symbol>],
    text: &[impl Copy + Into<Symbol>],
) -> usize {
    // The last entry stands for every larger symbol.
    let mut table = [[0; WORDS]; SMALL_SYMBOLS as usize + 1];
    for (at, &symbol) in pattern.iter().enumerate() {
        table[symbol.into() as usize][at / 64] |= 1 << (at % 64);
    }
    let mut state = [[0; 2]; WORDS];
    for &symbol in text {
        let mut carries = [false, true];
        let matches = &table[symbol.into().min(SMALL_SYMBOLS) as usize];
        for (state, &matches) in state.iter_mut().zip(matches) {
            R::step(Scalar, state, matches, &mut carries);
        }
    }
    total::<R, WORDS>(state, pattern.len())
}

/// The bits that a pattern of `len` symbols uses in one of its words.
#[inline(always)]
fn used<const WORDS: usize>(word: usize, len: usize) -> usize {
    if word + 1 < WORDS { 64 } else { len - 64 * word }
}

#[inline(always)]
fn total<R: Recurrence, const WORDS: usize>(state: [[u64; 2]; WORDS], len: usize) -> usize {
    (0..WORDS).map(|word| ones(counted::<R>(state[word], used::<WORDS>(word, len)))).sum()
}

fn run_wide<R: Recurrence>(
    pattern: &[Symbol],
    text: &[Symbol],
    visit: &mut dyn FnMut(usize, [u64; 2]),
) {
    dispatch!(simd::level(), simd => wide::run::<_, R>(simd, pattern, &[text], visit));
}

/// The count of `text` against each prefix of `pattern`, from the empty one.
fn prefix_counts<R: Recurrence>(pattern: &[Symbol], text: &[Symbol]) -> Vec<usize> {
    let (mut counts, mut total) = (vec![0], 0);
    run_wide::<R>(pattern, text, &mut |_, bits| {
        counts.extend((0..64).map(|bit| {
            total += ones(bits.map(|plane| plane >> bit & 1));
            total
        }));
    });
    counts.truncate(pattern.len() + 1);
    counts
}

/// Where in `pattern` a best alignment passes the middle of `text`, and that alignment's count
/// (Hirschberg 1975). The two halves are independent, so each can take a thread.
pub(crate) fn best_split<R: Recurrence>(pattern: &[Symbol], text: &[Symbol]) -> (usize, usize) {
    let (head, tail) = text.split_at(text.len() / 2);
    let reversed = |symbols: &[Symbol]| symbols.iter().rev().copied().collect::<Vec<_>>();
    let (before, after) = rayon::join(
        || prefix_counts::<R>(pattern, head),
        || prefix_counts::<R>(&reversed(pattern), &reversed(tail)),
    );
    let totals = before.iter().zip(after.iter().rev()).map(|(before, after)| before + after);
    let cost = |&(_, total): &(usize, usize)| if R::MAXIMISES { !total } else { total };
    totals.enumerate().min_by_key(cost).expect("the empty prefix has a count")
}
