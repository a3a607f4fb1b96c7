//! Counts for small alphabets: one dense table of classes by tests.

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, i32x16, u32x16};
use seqlore_segment::windows::Windows;

use super::draw::{Contest, Draw, Merit};
use super::{Counts, Training, select};
use crate::sample::Item;
use crate::tree::Test;

/// The most symbols that a table can take: one for each bit of its set of classes.
pub(super) const CLASSES: usize = u64::BITS as usize;

/// For each class and test, the weight of the node's windows that pass.
pub(super) struct Table<'a> {
    windows: &'a Windows,
    symbols: usize,
    /// Vectors of 16 tests for each class.
    stride: usize,
    hits: Vec<[i32; 16]>,
    sizes: [i32; CLASSES],
    /// A bit for each class in the node. The others' counts are all 0.
    present: u64,
    passed: Vec<u32>,
}

impl<'a> Table<'a> {
    /// Adds each item's weight, times `sign`.
    #[inline(always)]
    fn count(&mut self, items: &[Item], sign: i32) {
        let (width, codes) = (self.windows.width(), self.windows.symbols());
        let (hits, symbols, stride) = (self.hits.as_flattened_mut(), self.symbols, self.stride);
        let mut present = self.present;
        for item in items {
            let (class, weight) = (item.class as usize % CLASSES, item.weight as i32 * sign);
            let mut first = class * stride * 16;
            for &code in &codes[item.start as usize..][..width] {
                hits[first + code as usize] += weight;
                first += symbols;
            }
            self.sizes[class] += weight;
            present = present & !(1 << class) | u64::from(self.sizes[class] > 0) << class;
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

impl<'a> Counts<'a> for Table<'a> {
    fn new(training: &Training<'a>) -> Self {
        let Training { windows, symbols, .. } = *training;
        let stride = (windows.width() * symbols).div_ceil(16);
        let hits = vec![[0; 16]; stride * symbols];
        Self { windows, symbols, stride, hits, sizes: [0; CLASSES], present: 0, passed: Vec::new() }
    }

    #[inline(always)]
    fn load(&mut self, items: &[Item]) {
        for class in self.classes() {
            self.hits[class * self.stride..][..self.stride].fill([0; 16]);
            self.sizes[class] = 0;
        }
        self.present = 0;
        self.count(items, 1);
        if self.passed.len() < items.len() {
            self.passed.resize(items.len(), 0);
        }
    }

    #[inline(always)]
    fn is_pure(&self) -> bool {
        self.present.count_ones() <= 1
    }

    #[inline(always)]
    fn best<S: Simd>(&mut self, simd: S, draw: Draw) -> Merit {
        let total: i32 = self.classes().map(|class| self.sizes[class]).sum();
        let mut contest = Contest::new(simd, draw);
        let mut tests = u32x16::from_fn(simd, |lane| lane as u32);
        for block in 0..self.stride {
            let mut passing = i32x16::splat(simd, 0);
            for class in self.classes() {
                passing += i32x16::load_array_ref(simd, &self.hits[class * self.stride + block]);
            }
            let failing: f32x16<S> = (i32x16::splat(simd, total) - passing).to_float();
            let passing: f32x16<S> = passing.to_float();
            let mut spread = f32x16::splat(simd, 0.0);
            for class in self.classes() {
                let hits = i32x16::load_array_ref(simd, &self.hits[class * self.stride + block]);
                let misses: f32x16<S> = (i32x16::splat(simd, self.sizes[class]) - hits).to_float();
                let excess = hits.to_float::<f32x16<S>>() * failing - misses * passing;
                spread += excess * excess;
            }
            contest.enter(tests, spread, passing * failing);
            tests += 16;
        }
        contest.winner()
    }

    #[inline(always)]
    fn peel(&mut self, items: &mut [Item], test: Test) -> usize {
        let (codes, passed) = (self.windows.symbols(), &mut self.passed[..]);
        let len = items.len() as u32;
        let count = if let Test::Symbol { offset, code } = test {
            let codes = &codes[offset.into()..];
            select(0..len, passed, |at| codes[items[at].start as usize] == code)
        } else {
            select(0..len, passed, |at| test.passes(&[], items[at].position))
        };
        for (to, &from) in passed[..count].iter().enumerate() {
            items.swap(to, from as usize);
        }
        self.count(&items[..count], -1);
        count
    }
}
