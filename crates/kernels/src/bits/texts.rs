//! Texts in groups of four, so that one's arithmetic hides the latency of another's.

use fearless_simd::prelude::*;
use seqlore_core::Symbol;

use crate::codes::Codes;

/// How many texts are read together.
pub(super) const TOGETHER: usize = 4;

/// The code that pads shorter texts. Symbols have their [`Codes`] number plus one.
pub(super) const PADDING: u32 = 0;

/// The codes in the widest vector.
const VECTOR: usize = 16;

/// The codes of a group's texts, which are padded to one length.
pub(super) type Group<'a> = [&'a [u32]; TOGETHER];

/// Where a group's texts lie: `len` codes from each of `start`, `start + stride` and so on.
#[derive(Clone, Copy)]
struct Span {
    start: usize,
    stride: usize,
    len: usize,
}

#[derive(Clone)]
pub(super) struct Texts {
    order: Vec<usize>,
    spans: Vec<Span>,
    codes: Vec<u32>,
}

impl Texts {
    /// Pads shorter texts at the front.
    pub(super) fn new(texts: &[&[Symbol]], numbering: &Codes) -> Self {
        let mut order: Vec<usize> = (0..texts.len()).collect();
        order.sort_by_key(|&row| std::cmp::Reverse(texts[row].len()));
        let mut end = 0;
        let spans = Vec::from_iter(order.iter().step_by(TOGETHER).map(|&longest| {
            // The spare vector lets `keep` write whole ones.
            let (start, len) = (end, texts[longest].len());
            let stride = len.next_multiple_of(VECTOR) + VECTOR;
            end += TOGETHER * stride;
            Span { start, stride, len }
        }));
        let mut codes = vec![PADDING; end];
        for (group, span) in order.chunks(TOGETHER).zip(&spans) {
            for (&row, codes) in group.iter().zip(codes[span.start..].chunks_mut(span.stride)) {
                numbering.get_all(texts[row], 1, &mut codes[span.len - texts[row].len()..]);
            }
        }
        Self { order, spans, codes }
    }

    /// Every code, padding included.
    pub(super) fn codes(&self) -> &[u32] {
        &self.codes
    }

    /// Becomes the codes of `whole` whose `flags` have `bit`, padded at the end. `self` must be a
    /// clone of `whole`.
    #[inline(always)]
    pub(super) fn keep<S: Simd>(&mut self, simd: S, whole: &Self, flags: &[u32], bit: u32) {
        let lanes = S::u32s::LEN;
        for (span, kept_span) in whole.spans.iter().zip(&mut self.spans) {
            let mut lens = [0; TOGETHER];
            for (text, len) in lens.iter_mut().enumerate() {
                let start = span.start + text * span.stride;
                let range = start..start + span.len.next_multiple_of(lanes);
                let (codes, flags) = (&whole.codes[range.clone()], &flags[range]);
                let kept = &mut self.codes[start..start + span.stride];
                for (codes, flags) in codes.chunks_exact(lanes).zip(flags.chunks_exact(lanes)) {
                    let wanted = (S::u32s::from_slice(simd, flags) & bit).simd_ne(0);
                    let codes = S::u32s::from_slice(simd, codes).compress(wanted);
                    codes.store_slice(&mut kept[*len..][..lanes]);
                    *len += wanted.to_bitmask().count_ones() as usize;
                }
            }
            kept_span.len = lens.into_iter().fold(0, usize::max);
            for (text, mut len) in lens.into_iter().enumerate() {
                let kept = &mut self.codes[span.start + text * span.stride..][..span.stride];
                loop {
                    S::u32s::splat(simd, PADDING).store_slice(&mut kept[len..][..lanes]);
                    len += lanes;
                    if len >= kept_span.len {
                        break;
                    }
                }
            }
        }
    }

    /// Each group's rows, of which the last group may have fewer, and its codes.
    #[inline(always)]
    pub(super) fn groups(&self) -> impl Iterator<Item = (&[usize], Group<'_>)> {
        self.order.chunks(TOGETHER).zip(&self.spans).map(
            #[inline(always)]
            |(rows, span)| {
                let text = |at| &self.codes[span.start + at * span.stride..][..span.len];
                (rows, [text(0), text(1), text(2), text(3)])
            },
        )
    }
}
