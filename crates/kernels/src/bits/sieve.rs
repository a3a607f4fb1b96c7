//! Drops the text symbols that a pack lacks. In a large vocabulary that is about half of them.

use std::ops::Range;

use fearless_simd::prelude::*;
use seqlore_core::Sequences;

use super::texts::Texts;
use crate::codes::Codes;

/// The packs that share a table of flags.
const BLOCK: usize = u32::BITS as usize;

/// Sifting is worth its time if a pack holds under this share of the tokens.
const MOST_HELD: f64 = 0.75;

/// Which packs hold each code.
#[derive(Default)]
pub(super) struct Sieve {
    /// For each block of packs and each code, a bit for each pack.
    holders: Vec<Vec<u32>>,
    worthwhile: Vec<bool>,
}

impl Sieve {
    pub(super) fn new(references: &Sequences, packs: &[Range<usize>], codes: &Codes) -> Self {
        if codes.are_few() {
            return Self::default();
        }
        let code = |&symbol| codes.get(symbol) as usize + 1;
        let mut tokens = vec![0; codes.bound() + 1];
        references.symbols().iter().for_each(|symbol| tokens[code(symbol)] += 1);
        let (mut sieve, offsets) = (Self::default(), references.offsets());
        for block in packs.chunks(BLOCK) {
            let mut holders = vec![0u32; tokens.len()];
            for (bit, slots) in block.iter().enumerate() {
                let mut held = 0;
                for symbol in &references.symbols()[offsets[slots.start]..offsets[slots.end]] {
                    let code = code(symbol);
                    held += tokens[code] * (!holders[code] >> bit & 1) as usize;
                    holders[code] |= 1 << bit;
                }
                sieve.worthwhile.push((held as f64) < MOST_HELD * references.token_count() as f64);
            }
            sieve.holders.push(holders);
        }
        sieve
    }
}

/// Some texts, to be read by one pack after another.
pub(super) struct Sifter<'a> {
    sieve: &'a Sieve,
    whole: Texts,
    /// Whether the texts are long enough to gain.
    long: bool,
    sifted: Option<Texts>,
    /// The holders, among this block, of each code in `whole`.
    flags: (Option<usize>, Vec<u32>),
}

impl<'a> Sifter<'a> {
    pub(super) fn new(sieve: &'a Sieve, whole: Texts) -> Self {
        let long = whole.groups().next().is_some_and(|(_, longest)| longest[0].len() >= 24);
        Self { sieve, whole, long, sifted: None, flags: (None, Vec::new()) }
    }

    /// Texts that give this pack the same counts as the whole ones.
    pub(super) fn for_pack<S: Simd>(&mut self, simd: S, pack: usize) -> &Texts {
        if !self.long || self.sieve.worthwhile.get(pack) != Some(&true) {
            return &self.whole;
        }
        let (block, flags) = &mut self.flags;
        if block.replace(pack / BLOCK) != *block {
            let holders = self.sieve.holders[pack / BLOCK].as_slice();
            flags.clear();
            flags.extend(self.whole.codes().iter().map(|&code| holders[code as usize]));
        }
        let sifted = self.sifted.get_or_insert_with(|| self.whole.clone());
        simd.vectorize(
            #[inline(always)]
            || sifted.keep(simd, &self.whole, flags, 1 << (pack % BLOCK)),
        );
        sifted
    }
}
