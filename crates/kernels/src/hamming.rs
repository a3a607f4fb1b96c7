//! Hamming distance.

use std::hash::Hash;

use fearless_simd::{dispatch, prelude::*};
use seqlore_core::pairwise::Limits;
use seqlore_core::{AsTokens, Finder, Scorer, Sequences, Similarity, Symbol, ToDistance};
use serde::{Deserialize, Serialize};

use crate::bits::Edits;
use crate::blocks::{self, Blockwise, Column};
use crate::pair::on_symbols;
use crate::search::{self, SHORT, Scale};
use crate::simd;

/// The places at which two sequences differ. Each place past the shorter one's end differs.
///
/// It takes O(min(|a|, |b|)) time.
///
/// ```
/// assert_eq!(seqlore_kernels::hamming(&[0, 1, 2], &[0, 2, 2, 3]), 2);
/// ```
pub fn hamming<T: Eq + Hash>(
    a: &(impl AsTokens<T> + ?Sized),
    b: &(impl AsTokens<T> + ?Sized),
) -> usize {
    on_symbols(a, b, count_differences)
}

fn count_differences(a: &[Symbol], b: &[Symbol]) -> usize {
    a.len().max(b.len()) - dispatch!(simd::level(), _ => equal_places(a, b))
}

#[inline(always)]
fn equal_places(a: &[Symbol], b: &[Symbol]) -> usize {
    // Sums in `u32` fill twice the lanes.
    let mut total = 0;
    for (a, b) in a.chunks(1 << 30).zip(b.chunks(1 << 30)) {
        total += a.iter().zip(b).map(|(a, b)| u32::from(a == b)).sum::<u32>() as usize;
    }
    total
}

/// [`hamming`] as a measure. Its score is a distance.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Hamming;

impl Similarity for Hamming {
    fn score(&self, reference: &[Symbol], sequence: &[Symbol]) -> f64 {
        hamming(reference, sequence) as f64
    }

    fn prepare<'a>(&'a self, references: &'a Sequences) -> Box<dyn Scorer + 'a> {
        blocks::prepare::<Self>(references)
    }

    fn is_symmetric(&self) -> bool {
        true
    }

    fn to_distance(&self) -> ToDistance {
        ToDistance::Identity
    }

    /// Rows differ in no fewer places than they need edits, so the filters for edits hold. They gain
    /// on this cheap measure only for short rows, such as barcodes, within a radius.
    fn finder<'a>(&'a self, rows: &[&'a [Symbol]], limits: Limits) -> Option<Box<dyn Finder + 'a>> {
        if limits.radius.is_none() || rows.last()?.len() > SHORT {
            return None;
        }
        let scale = Scale {
            from_rows: Some(|_, a, b| count_differences(a, b) as f32),
            pack: Box::new(blocks::prepare::<Self>),
            ..Scale::new::<Edits>(|edits, _, _| edits)
        };
        search::finder::<Edits>(rows, limits, scale)
    }
}

impl Blockwise for Hamming {
    #[inline(always)]
    fn block<S: Simd>(simd: S, columns: &[Column<S>], text: &[u16]) -> Column<S> {
        let mut equal: Column<S> = [S::u16s::splat(simd, 0); _];
        for (column, &code) in columns.iter().zip(text) {
            for (equal, codes) in equal.iter_mut().zip(column) {
                *equal = codes.simd_eq(code).select(*equal + 1, *equal);
            }
        }
        equal
    }

    #[inline(always)]
    fn alone(reference: &[Symbol], texts: &[&[Symbol]]) -> Vec<usize> {
        let mut counts = Vec::with_capacity(texts.len());
        for text in texts {
            counts.push(equal_places(reference, text));
        }
        counts
    }

    #[inline(always)]
    fn finish(equal: f32, reference: f32, text: f32) -> f32 {
        reference.max(text) - equal
    }
}
