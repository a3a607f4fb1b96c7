//! Gives each reference the layout that suits its length, and scores batches of texts.

use std::marker::PhantomData;
use std::ops::Range;

use fearless_simd::{dispatch, prelude::*};
use rayon::prelude::*;
use seqlore_core::{Scorer, Sequences, Symbol};

use super::pack::{self, Pack};
use super::recurrence::Recurrence;
use super::sieve::{Sieve, Sifter};
use super::texts::Texts;
use super::{pair, wide};
use crate::codes::Codes;
use crate::sheet::ScoreSheet;
use crate::{by_length, simd};

/// Texts scored together, which bounds the scratch memory of one call.
const BATCH: usize = 256;

/// A scorer whose scores are `finish(count, reference length, sequence length)`.
pub(crate) fn prepare<R: Recurrence>(
    references: &Sequences,
    finish: impl Fn(f32, f32, f32) -> f32 + Send + Sync + 'static,
) -> Box<dyn Scorer> {
    by_length::sorted(references, |sorted| {
        dispatch!(simd::level(), simd => {
            Box::new(Finished { layout: Layout::<_, R>::new(simd, sorted), finish }) as Box<_>
        })
    })
}

/// The lanes in one vector for references up to `len` long.
pub(super) fn lanes<S: Simd>(len: usize) -> usize {
    8 * S::u8s::LEN / len.clamp(8, 64).next_power_of_two()
}

/// Cuts references, sorted by length, into packs and those that are better off alone.
fn plan<S: Simd>(references: &Sequences) -> (Vec<Range<usize>>, Vec<usize>) {
    let (mut packs, mut alone) = (Vec::new(), Vec::new());
    let mut end = references.len();
    while end > 0 {
        let longest = references[end - 1].len();
        let lanes = lanes::<S>(longest);
        let mut start = end.saturating_sub(lanes);
        let symbols = references.offsets()[end] - references.offsets()[start];
        if longest > 512 && (3 * symbols < lanes * longest || end == 1) {
            start = end - 1;
            alone.push(start);
        } else {
            if longest <= 64 && start > 0 && self::lanes::<S>(references[start - 1].len()) == lanes
            {
                start = start.saturating_sub(lanes);
            }
            packs.push(start..end);
        }
        end = start;
    }
    (packs, alone)
}

struct Layout<S, R> {
    simd: S,
    codes: Codes,
    lengths: Vec<f32>,
    packs: Vec<(Range<usize>, Box<dyn Pack>)>,
    sieve: Sieve,
    alone: Vec<(usize, Vec<Symbol>)>,
    recurrence: PhantomData<fn() -> R>,
}

impl<S: Simd, R: Recurrence> Layout<S, R> {
    fn new(simd: S, references: &Sequences) -> Self {
        let codes = Codes::in_order_if_few(references.symbols());
        let (packs, alone) = plan::<S>(references);
        let sieve = || {
            if R::IGNORES_UNMATCHED {
                Sieve::new(references, &packs, &codes)
            } else {
                Sieve::default()
            }
        };
        let build = |slots: Range<usize>| {
            let build = match references[slots.end - 1].len() {
                0..=8 => pack::short::<S, S::u8s, R>,
                9..=16 => pack::short::<S, S::u16s, R>,
                17..=32 => pack::short::<S, S::u32s, R>,
                33..=64 => pack::short::<S, S::u64s, R>,
                _ => pack::long::<S, R>,
            };
            (slots.clone(), build(simd, references, slots, &codes))
        };
        let (packs, sieve) =
            rayon::join(|| packs.par_iter().with_min_len(4).cloned().map(build).collect(), sieve);
        let alone = alone.into_iter().map(|slot| (slot, references[slot].to_vec())).collect();
        let lengths = references.iter().map(|reference| reference.len() as f32).collect();
        Self { simd, codes, lengths, packs, sieve, alone, recurrence: PhantomData }
    }

    fn count(&self, texts: &[&[Symbol]], out: &mut ScoreSheet) {
        let (mut sifter, new) = (None, || Sifter::new(&self.sieve, Texts::new(texts, &self.codes)));
        for (at, (slots, pack)) in self.packs.iter().enumerate() {
            if out.wants(slots) {
                pack.count(sifter.get_or_insert_with(new).for_pack(self.simd, at), out);
            }
        }
        for (slot, pattern) in &self.alone {
            if !out.wanted.contains(slot) {
                continue;
            }
            let mut counts = vec![0; texts.len()];
            if let [text] = texts {
                counts[0] = pair::count::<R>(pattern, text);
            } else {
                let add = |text: usize, bits| counts[text] += wide::ones(bits);
                wide::run::<S, R>(self.simd, pattern, texts, add);
            }
            out.write_column(*slot, counts);
        }
    }
}

struct Finished<S, R, F> {
    layout: Layout<S, R>,
    finish: F,
}

impl<S: Simd, R: Recurrence, F> Scorer for Finished<S, R, F>
where
    F: Fn(f32, f32, f32) -> f32 + Send + Sync,
{
    fn score_into(&self, sequences: &[&[Symbol]], references: Range<usize>, out: &mut [f32]) {
        let (layout, width) = (&self.layout, references.len().max(1));
        for (texts, values) in sequences.chunks(BATCH).zip(out.chunks_mut(BATCH * width)) {
            let mut out = ScoreSheet { wanted: references.clone(), values };
            layout.count(texts, &mut out);
            layout.simd.vectorize(
                #[inline(always)]
                || out.finish(&layout.lengths, texts, &self.finish),
            );
        }
    }
}
