//! Counts for small alphabets: one dense table of classes by tests.

use crate::windows::Windows;
use fearless_simd::prelude::*;
use fearless_simd::{f32x16, i32x16, mask32x16, u32x16};

use super::bits::{Bits, GROUP};
use super::draw::{ArgMax, Draw, Priority};
use super::{Counts, Training, select};
use crate::bootstrap::Item;
use crate::tree::Condition;

/// The most symbols that a table can take: one for each bit of its set of classes.
pub(super) const CLASSES: usize = u64::BITS as usize;

/// For each class and test, the weight of the node's windows that pass.
pub(super) struct DenseCounts<'a> {
    windows: &'a Windows,
    bits: Option<&'a Bits>,
    symbols: usize,
    /// Vectors of 16 tests for each class, and the room that they take.
    blocks: usize,
    stride: usize,
    hits: Vec<Line>,
    sizes: [i32; CLASSES],
    /// A bit for each class in the node. The others' counts are all 0.
    present: u64,
    passed: Vec<u32>,
}

/// The counts of 16 tests, aligned so that a vector's store reaches the next load at once.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct Line([i32; 16]);

impl<'a> DenseCounts<'a> {
    pub(super) fn new(training: &Training<'a>, bits: Option<&'a Bits>) -> Self {
        let Training { windows, symbols, .. } = *training;
        let blocks = (windows.width() * symbols).div_ceil(16);
        let stride = if bits.is_some() { blocks.next_multiple_of(GROUP) } else { blocks };
        let hits = vec![Line::default(); stride * symbols];
        let (sizes, passed) = ([0; CLASSES], Vec::new());
        Self { windows, bits, symbols, blocks, stride, hits, sizes, present: 0, passed }
    }

    /// Adds each item's weight, times `sign`.
    #[inline(always)]
    fn count<S: Simd>(&mut self, simd: S, items: &[Item], sign: i32) {
        let (width, codes) = (self.windows.width(), self.windows.codes());
        let (hits, symbols, stride) = (&mut self.hits[..], self.symbols, self.stride);
        let (mut present, sizes) = (self.present, &mut self.sizes);
        let mut weigh = |item: &Item| {
            let (class, weight) = (item.class as usize % CLASSES, item.weight as i32 * sign);
            sizes[class] += weight;
            present = present & !(1 << class) | u64::from(sizes[class] > 0) << class;
            (class * stride, weight)
        };
        if let Some(bits) = self.bits {
            for block in (0..stride / GROUP).map(|group| group * GROUP) {
                let within = u64::MAX >> (16 * block + 64).saturating_sub(width * symbols);
                for item in items {
                    let (row, weight) = match block {
                        0 => weigh(item),
                        _ => (item.class as usize * stride, item.weight as i32 * sign),
                    };
                    let passed = bits.read(item.start, 16 * block) & within;
                    for (at, Line(hits)) in hits[row + block..][..GROUP].iter_mut().enumerate() {
                        let passed = mask32x16::from_bitmask(simd, passed >> (16 * at));
                        let before = i32x16::load_array_ref(simd, hits);
                        passed.select(before + weight, before).store_array(hits);
                    }
                }
            }
        } else {
            for item in items {
                let (row, weight) = weigh(item);
                let mut first = row * 16;
                for &code in &codes[item.start as usize..][..width] {
                    let test = first + code as usize;
                    hits[test / 16].0[test % 16] += weight;
                    first += symbols;
                }
            }
        }
        self.present = present;
    }

    #[inline(always)]
    fn classes(&self) -> impl Iterator<Item = usize> + use<> {
        let mut rest = self.present;
        std::iter::from_fn(move || {
            let class = (rest != 0).then_some(rest.trailing_zeros() as usize % CLASSES);
            rest &= rest.wrapping_sub(1);
            class
        })
    }
}

impl Counts for DenseCounts<'_> {
    #[inline(always)]
    fn load<S: Simd>(&mut self, simd: S, items: &[Item]) {
        for class in self.classes() {
            self.hits[class * self.stride..][..self.stride].fill(Line::default());
            self.sizes[class] = 0;
        }
        self.present = 0;
        self.count(simd, items, 1);
        if self.passed.len() < items.len() {
            self.passed.resize(items.len(), 0);
        }
    }

    #[inline(always)]
    fn is_pure(&self) -> bool {
        self.present.count_ones() <= 1
    }

    #[inline(always)]
    fn best<S: Simd>(&mut self, simd: S, draw: Draw) -> Priority {
        let total: i32 = self.classes().map(|class| self.sizes[class]).sum();
        let mut best = ArgMax::new(simd, draw);
        let mut tests = u32x16::from_fn(simd, |lane| lane as u32);
        for block in 0..self.blocks {
            let mut passing = i32x16::splat(simd, 0);
            for class in self.classes() {
                passing += i32x16::load_array_ref(simd, &self.hits[class * self.stride + block].0);
            }
            let failing: f32x16<S> = (i32x16::splat(simd, total) - passing).to_float();
            let passing: f32x16<S> = passing.to_float();
            let mut spread = f32x16::splat(simd, 0.0);
            for class in self.classes() {
                let hits = i32x16::load_array_ref(simd, &self.hits[class * self.stride + block].0);
                let misses: f32x16<S> = (i32x16::splat(simd, self.sizes[class]) - hits).to_float();
                let excess = hits.to_float::<f32x16<S>>() * failing - misses * passing;
                spread += excess * excess;
            }
            best.enter(tests, spread, passing * failing);
            tests += 16;
        }
        best.winner()
    }

    #[inline(always)]
    fn peel<S: Simd>(&mut self, simd: S, items: &mut [Item], test: Condition) -> usize {
        let (codes, passed) = (self.windows.codes(), &mut self.passed[..]);
        let len = items.len() as u32;
        let count = if let Condition::Symbol { offset, code } = test {
            let codes = &codes[offset.into()..];
            select(0..len, passed, |at| codes[items[at].start as usize] == code)
        } else {
            select(0..len, passed, |at| test.passes(&[], items[at].position))
        };
        for (to, &from) in passed[..count].iter().enumerate() {
            items.swap(to, from as usize);
        }
        self.count(simd, &items[..count], -1);
        count
    }
}
