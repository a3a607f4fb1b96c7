//! For small alphabets: the codes that still come after each position, as bits.

use fearless_simd::{Simd, mask32x16, prelude::*, u8x64, u32x16};
use rayon::prelude::*;

use super::{Cursor, Extension, Index, STRIDE, cut};

/// The most codes that sets are kept for.
pub(super) const MOST_CODES: usize = 4 * WORD;
/// The codes in one word of a set.
const WORD: usize = 32;
/// The lanes of one vector.
const LANES: usize = 16;
/// A lane sums this many bits of each weight, above a count of as many rows as fit in the rest.
const DIGIT_BITS: u32 = 16;
const COUNT_BITS: u32 = (u32::BITS - DIGIT_BITS) / 2;
const MOST_ROWS: usize = (1 << COUNT_BITS) - 1;

/// A set for each position, and an empty one at each row's end.
pub(super) struct Sets {
    bits: Vec<u32>,
    /// The words in a set.
    words: usize,
    /// The bits that are set in any row's weight. Whole weights rarely span more than one digit.
    weight_bits: u64,
}

impl Sets {
    pub(super) fn new(index: &Index) -> Self {
        let words = index.width().div_ceil(WORD).max(1);
        let mut bits = vec![0; words * (index.token_count() + index.rows.len())];
        let parts = cut(&mut bits, &index.rows, |length| words * (length + 1));
        parts.into_par_iter().for_each(|(numbers, bits)| {
            let mut first = 0;
            for row in &index.rows[numbers] {
                let codes = &index.text[row.start as usize..row.end as usize];
                for word in 0..words {
                    let mut set = 0;
                    for (at, &code) in codes.iter().enumerate().rev() {
                        set |= u32::from(code as usize / WORD == word) << (code as usize % WORD);
                        bits[words * (first + at) + word] = set;
                    }
                }
                first += codes.len() + 1;
            }
        });
        Self { bits, words, weight_bits: index.rows.iter().fold(0, |bits, row| bits | row.weight) }
    }

    /// Adds the support and the number of cursors of each code to `tallies`.
    #[inline(always)]
    pub(super) fn tally<S: Simd>(
        &self,
        simd: S,
        index: &Index,
        cursors: &[Cursor],
        tallies: &mut [[u64; 2]],
    ) {
        match self.words {
            1 => self.tally_words::<S, 1>(simd, index, cursors, tallies),
            2 => self.tally_words::<S, 2>(simd, index, cursors, tallies),
            3 => self.tally_words::<S, 3>(simd, index, cursors, tallies),
            _ => self.tally_words::<S, 4>(simd, index, cursors, tallies),
        }
    }

    /// One lane for each code, so a row costs the same whatever follows in it.
    #[inline(always)]
    fn tally_words<S: Simd, const WORDS: usize>(
        &self,
        simd: S,
        index: &Index,
        cursors: &[Cursor],
        tallies: &mut [[u64; 2]],
    ) {
        let (sets, rows) = (self.bits.as_chunks::<WORDS>().0, &index.rows[..]);
        let (mut bits_left, mut count) = (self.weight_bits, 1);
        while bits_left != 0 {
            let shift = bits_left.trailing_zeros();
            for block in cursors.chunks(MOST_ROWS) {
                let mut sums = [[u32x16::splat(simd, 0); WORD / LANES]; WORDS];
                for cursor in block {
                    let digit = (rows[cursor.row as usize].weight >> shift) as u16;
                    let added = u32x16::splat(simd, u32::from(digit) << COUNT_BITS | count);
                    for (sums, &word) in sums.iter_mut().zip(&sets[place(cursor)]) {
                        for (half, sum) in sums.iter_mut().enumerate() {
                            let held = u64::from(word >> (LANES * half));
                            *sum = mask32x16::from_bitmask(simd, held).select(*sum + added, *sum);
                        }
                    }
                }
                let mut lanes = [[[0; LANES]; WORD / LANES]; WORDS];
                for (lanes, sum) in lanes.as_flattened_mut().iter_mut().zip(sums.as_flattened()) {
                    sum.store_slice(lanes);
                }
                for (tally, &sum) in tallies.iter_mut().zip(lanes.as_flattened().as_flattened()) {
                    tally[0] += u64::from(sum >> COUNT_BITS) << shift;
                    tally[1] += u64::from(sum) & MOST_ROWS as u64;
                }
            }
            (bits_left, count) = (bits_left & u64::MAX.unbounded_shl(shift + DIGIT_BITS), 0);
        }
    }

    /// Writes the projection of each of `wanted` to `all`, from the place in its head on.
    ///
    /// It takes a block of cursors at a time, and visits only those that a wanted code follows.
    #[inline(always)]
    pub(super) fn split<S: Simd>(
        &self,
        simd: S,
        index: &Index,
        cursors: &[Cursor],
        wanted: &[Extension],
        heads: &mut [[u32; 2]],
        all: &mut [Cursor],
    ) {
        let (bits, words, bytes) = (&self.bits[..], self.words, &index.low_bytes[..]);
        let word_of = |extension: &Extension| extension.code as usize / WORD;
        for block in cursors.chunks(u64::BITS as usize) {
            for wanted in wanted.chunk_by(|a, b| word_of(a) == word_of(b)) {
                let (word, mut sets) = (word_of(&wanted[0]), [0; u64::BITS as usize]);
                for (set, cursor) in sets.iter_mut().zip(block) {
                    *set = bits[words * place(cursor) + word];
                }
                for &Extension { code, .. } in wanted {
                    let (bit, mut holders) = (u32x16::splat(simd, 1 << (code as usize % WORD)), 0);
                    for (group, sets) in sets.as_chunks::<LANES>().0.iter().enumerate() {
                        let held = (u32x16::from_slice(simd, sets) & bit).simd_eq(bit);
                        holders |= held.to_bitmask() << (LANES * group);
                    }
                    let (head, count) = (&mut heads[code as usize][0], holders.count_ones());
                    let code = u8x64::splat(simd, code as u8);
                    for next in &mut all[*head as usize..][..count as usize] {
                        let cursor = block[holders.trailing_zeros() as usize];
                        holders &= holders - 1;
                        *next = Cursor { at: after(simd, bytes, cursor.at, code), ..cursor };
                    }
                    *head += count;
                }
            }
        }
    }

    /// Visits each code that follows `cursor`.
    #[inline(always)]
    pub(super) fn for_each(&self, cursor: &Cursor, mut visit: impl FnMut(usize)) {
        for word in 0..self.words {
            let mut set = self.bits[self.words * place(cursor) + word];
            while set != 0 {
                visit(WORD * word + set.trailing_zeros() as usize);
                set &= set - 1;
            }
        }
    }
}

/// The number of a cursor's set.
#[inline(always)]
fn place(cursor: &Cursor) -> usize {
    cursor.at as usize + cursor.row as usize
}

/// The position after the next `code`, which is known to come.
#[inline(always)]
fn after<S: Simd>(simd: S, bytes: &[u8], mut at: u32, code: u8x64<S>) -> u32 {
    loop {
        let tokens = u8x64::from_slice(simd, &bytes[at as usize..at as usize + STRIDE]);
        let equal = tokens.simd_eq(code).to_bitmask();
        if equal != 0 {
            return at + equal.trailing_zeros() + 1;
        }
        at += STRIDE as u32;
    }
}
