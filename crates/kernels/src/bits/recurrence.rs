//! What one text symbol does to a pattern's bits, for any kind of word.

use std::marker::PhantomData;
use std::ops::{Add, BitAnd, BitOr, BitXor, Not, Sub};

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
pub(crate) trait Chain<W>: Copy {
    type Carry: Copy;

    /// `word − part − carry`, where `word` and `part` share no bit.
    fn subtract(self, word: W, part: W, carry: &mut Self::Carry) -> W;

    /// `word << 1 | carry`.
    fn shift(self, word: W, carry: &mut Self::Carry) -> W;
}

/// A column of a dynamic programme, held as up to two planes of bits.
///
/// The planes start as zeros. The carries into a pattern's first word are 0 and 1; if both are 0
/// and nothing matches, a step leaves the starting planes as they are.
pub(crate) trait Recurrence: 'static {
    /// How many planes, and carries, are in use.
    const PLANES: usize;

    /// Whether the best alignment has the largest count, or the smallest.
    const MAXIMISES: bool;

    /// Whether a symbol that matches nothing, in either sequence, leaves the count as it is.
    const IGNORES_UNMATCHED: bool;

    /// Reads one text symbol, which equals the pattern's symbols at the bits of `matches`.
    fn step<W: Word, C: Chain<W>>(
        chain: C,
        planes: &mut [W; 2],
        matches: W,
        carries: &mut [C::Carry; 2],
    );

    /// The bits whose number, within the pattern's length, is the result.
    fn counted<W: Word>(planes: [W; 2]) -> [W; 2];

    /// The edits of the best alignment, from its count and the two lengths.
    fn edits<N: Copy + Add<Output = N> + Sub<Output = N>>(count: N, pattern: N, text: N) -> N;
}

/// Counts the LCS length (Hyyrö 2004).
pub(crate) struct Common;

impl Recurrence for Common {
    const PLANES: usize = 1;
    const MAXIMISES: bool = true;
    const IGNORES_UNMATCHED: bool = true;

    #[inline(always)]
    fn step<W: Word, C: Chain<W>>(
        chain: C,
        [rises, _]: &mut [W; 2],
        matches: W,
        [carry, _]: &mut [C::Carry; 2],
    ) {
        *rises = chain.subtract(*rises, !*rises & matches, carry) & (*rises | matches);
    }

    #[inline(always)]
    fn counted<W: Word>([rises, _]: [W; 2]) -> [W; 2] {
        [rises, rises & !rises]
    }

    #[inline(always)]
    fn edits<N: Copy + Add<Output = N> + Sub<Output = N>>(count: N, pattern: N, text: N) -> N {
        pattern + text - count - count
    }
}

/// Counts the Levenshtein distance + pattern length − text length (Myers 1999).
pub(crate) struct Edits;

impl Recurrence for Edits {
    const PLANES: usize = 2;
    const MAXIMISES: bool = false;
    const IGNORES_UNMATCHED: bool = false;

    #[inline(always)]
    fn step<W: Word, C: Chain<W>>(
        chain: C,
        [no_rise, falls]: &mut [W; 2],
        matches: W,
        [borrow, shift_carry]: &mut [C::Carry; 2],
    ) {
        let part = !*no_rise & matches;
        // The borrows are the negative horizontal differences, already shifted.
        let shrinks = chain.subtract(*no_rise, part, borrow) ^ *no_rise ^ part;
        let level = matches | shrinks | *falls;
        let grows = chain.shift(*falls | (!level & *no_rise), shift_carry);
        *no_rise = !shrinks & (level | grows);
        *falls = grows & level;
    }

    #[inline(always)]
    fn counted<W: Word>([no_rise, falls]: [W; 2]) -> [W; 2] {
        [!no_rise, !falls]
    }

    #[inline(always)]
    fn edits<N: Copy + Add<Output = N> + Sub<Output = N>>(count: N, pattern: N, text: N) -> N {
        count + text - pattern
    }
}

/// Ordinary 64-bit words.
#[derive(Clone, Copy)]
pub(crate) struct Scalar;

impl Chain<u64> for Scalar {
    type Carry = bool;

    #[inline(always)]
    fn subtract(self, word: u64, part: u64, carry: &mut bool) -> u64 {
        let rest;
        (rest, *carry) = word.borrowing_sub(part, *carry);
        rest
    }

    #[inline(always)]
    fn shift(self, word: u64, carry: &mut bool) -> u64 {
        word << 1 | u64::from(std::mem::replace(carry, word >> 63 == 1))
    }
}

/// Each lane is a word of another pattern.
#[derive(Clone, Copy)]
pub(super) struct PerLane<S> {
    simd: PhantomData<S>,
    /// Whether each word's lowest and highest bits hold no symbol. A borrow then comes in through
    /// the one and shows in the other, which saves a third of the instructions.
    guarded: bool,
}

impl<S> PerLane<S> {
    #[inline(always)]
    pub(super) fn new(guarded: bool) -> Self {
        Self { simd: PhantomData, guarded }
    }
}

impl<S: Simd, V: SimdInt<S>> Chain<V> for PerLane<S> {
    type Carry = V;

    #[inline(always)]
    fn subtract(self, word: V, part: V, carry: &mut V) -> V {
        let rest = if self.guarded { word - (part | *carry) } else { word - part - *carry };
        let borrows = if self.guarded { rest } else { part | (!word & rest) };
        *carry = borrows >> (8 * size_of::<V::Element>() as u32 - 1);
        rest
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
    /// The lanes that a carry reaches. Lanes in `makes` overflowed, and those in `passes` will if
    /// they receive a carry: one scalar addition ripples through both.
    #[inline(always)]
    fn ripple(self, makes: u64, passes: u64, carry: &mut u8) -> S::mask64s {
        let rippled = (makes << 1) + passes + u64::from(*carry);
        *carry = (rippled >> S::u64s::LEN) as u8;
        S::mask64s::from_bitmask(self.0, rippled ^ passes)
    }
}

impl<S: Simd> Chain<S::u64s> for AcrossLanes<S> {
    type Carry = u8;

    #[inline(always)]
    fn subtract(self, word: S::u64s, part: S::u64s, carry: &mut u8) -> S::u64s {
        let (makes, passes) = (word.simd_lt(part).to_bitmask(), word.simd_eq(part).to_bitmask());
        self.ripple(makes, passes, carry).select(word - part - 1, word - part)
    }

    #[inline(always)]
    fn shift(self, word: S::u64s, carry: &mut u8) -> S::u64s {
        let makes = word.cast_signed().simd_lt(0).to_bitmask();
        self.ripple(makes, 0, carry).select(word + word + 1, word + word)
    }
}
