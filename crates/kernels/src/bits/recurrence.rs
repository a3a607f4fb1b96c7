//! What one text symbol does to a pattern's bits, for any kind of word.

use std::ops::{BitAnd, BitOr, BitXor, Not};

use fearless_simd::prelude::*;

/// An integer or a vector of them.
pub(crate) trait Word:
    Copy + BitAnd<Output = Self> + BitOr<Output = Self> + BitXor<Output = Self> + Not<Output = Self>
{
}

impl<W> Word for W where
    W: Copy + BitAnd<Output = W> + BitOr<Output = W> + BitXor<Output = W> + Not<Output = W>
{
}

/// The two operations that pass a bit from one word of a pattern to the next.
pub(crate) trait Adder<W>: Copy {
    type Carry: Copy;

    /// `whole + part + carry`, where `part` has no bit that `whole` lacks.
    fn add(self, whole: W, part: W, carry: &mut Self::Carry) -> W;

    /// `word << 1 | carry`.
    fn shift(self, word: W, carry: &mut Self::Carry) -> W;
}

/// A column of a dynamic programme, held as up to two planes of bits.
///
/// The planes start as all ones and all zeros. The carries into a pattern's first word are 0 and
/// 1; if both are 0 and nothing matches, a step leaves the starting planes as they are.
pub(crate) trait Recurrence: 'static {
    /// How many planes, and carries, are in use.
    const PLANES: usize;

    /// Whether the best alignment has the largest count, or the smallest.
    const MAXIMISES: bool;

    /// Reads one text symbol, which equals the pattern's symbols at the bits of `matches`.
    fn step<W: Word, A: Adder<W>>(
        adder: A,
        planes: &mut [W; 2],
        matches: W,
        carries: &mut [A::Carry; 2],
    );

    /// The bits whose number, within the pattern's length, is the result.
    fn counted<W: Word>(planes: [W; 2]) -> [W; 2];
}

/// Counts the LCS length (Hyyrö 2004).
pub(crate) struct Common;

impl Recurrence for Common {
    const PLANES: usize = 1;
    const MAXIMISES: bool = true;

    #[inline(always)]
    fn step<W: Word, A: Adder<W>>(
        adder: A,
        [flat, _]: &mut [W; 2],
        matches: W,
        [carry, _]: &mut [A::Carry; 2],
    ) {
        *flat = adder.add(*flat, *flat & matches, carry) | (*flat & !matches);
    }

    #[inline(always)]
    fn counted<W: Word>([flat, unused]: [W; 2]) -> [W; 2] {
        [!flat, unused]
    }
}

/// Counts the Levenshtein distance + pattern length − text length (Myers 1999).
pub(crate) struct Edits;

impl Recurrence for Edits {
    const PLANES: usize = 2;
    const MAXIMISES: bool = false;

    #[inline(always)]
    fn step<W: Word, A: Adder<W>>(
        adder: A,
        [rises, falls]: &mut [W; 2],
        matches: W,
        [sum_carry, shift_carry]: &mut [A::Carry; 2],
    ) {
        let part = *rises & matches;
        // The sum's carries are the negative horizontal differences, already shifted.
        let shrinks = adder.add(*rises, part, sum_carry) ^ *rises ^ part;
        let level = matches | shrinks | *falls;
        let grows = adder.shift(*falls | !(level | *rises), shift_carry);
        *rises = shrinks | !(level | grows);
        *falls = grows & level;
    }

    #[inline(always)]
    fn counted<W: Word>([rises, falls]: [W; 2]) -> [W; 2] {
        [rises, !falls]
    }
}

/// Ordinary 64-bit words.
#[derive(Clone, Copy)]
pub(crate) struct Scalar;

impl Adder<u64> for Scalar {
    type Carry = bool;

    #[inline(always)]
    fn add(self, whole: u64, part: u64, carry: &mut bool) -> u64 {
        let sum;
        (sum, *carry) = whole.carrying_add(part, *carry);
        sum
    }

    #[inline(always)]
    fn shift(self, word: u64, carry: &mut bool) -> u64 {
        word << 1 | u64::from(std::mem::replace(carry, word >> 63 == 1))
    }
}

/// Each lane is a word of another pattern.
#[derive(Clone, Copy)]
pub(super) struct PerLane<S>(pub(super) S);

impl<S: Simd, V: SimdInt<S>> Adder<V> for PerLane<S> {
    type Carry = V;

    #[inline(always)]
    fn add(self, whole: V, part: V, carry: &mut V) -> V {
        let sum = whole + part + *carry;
        *carry = (part | (whole & !sum)) >> (8 * size_of::<V::Element>() as u32 - 1);
        sum
    }

    #[inline(always)]
    fn shift(self, word: V, carry: &mut V) -> V {
        (word + word) | std::mem::replace(carry, word >> (8 * size_of::<V::Element>() as u32 - 1))
    }
}

/// The lanes are consecutive words of one pattern.
#[derive(Clone, Copy)]
pub(super) struct AcrossLanes<S>(pub(super) S);

impl<S: Simd> AcrossLanes<S> {
    /// Adds to each lane the carry that reaches it. Lanes in `makes` overflowed, and those in
    /// `passes` will if they receive a carry: one scalar addition ripples through both.
    #[inline(always)]
    fn ripple(self, sum: S::u64s, makes: u64, passes: u64, carry: &mut u8) -> S::u64s {
        let rippled = (makes << 1) + passes + u64::from(*carry);
        *carry = (rippled >> S::u64s::LEN) as u8;
        S::mask64s::from_bitmask(self.0, rippled ^ passes).select(sum + 1, sum)
    }
}

impl<S: Simd> Adder<S::u64s> for AcrossLanes<S> {
    type Carry = u8;

    #[inline(always)]
    fn add(self, whole: S::u64s, part: S::u64s, carry: &mut u8) -> S::u64s {
        let sum = whole + part;
        self.ripple(sum, sum.simd_lt(whole).to_bitmask(), sum.simd_eq(u64::MAX).to_bitmask(), carry)
    }

    #[inline(always)]
    fn shift(self, word: S::u64s, carry: &mut u8) -> S::u64s {
        self.ripple(word + word, word.cast_signed().simd_lt(0).to_bitmask(), 0, carry)
    }
}
