//! Counts for large alphabets: only the (test, class) cells that occur.
//!
//! Chains here have thousands of tests, each of which takes a few windows. A step therefore costs
//! what it removes, and not what remains.

use std::collections::BinaryHeap;

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, f64x8, u32x16};
use seqlore_segment::windows::Windows;

use super::draw::{Contest, Draw, Merit, gain};
use super::{Counts, Training};
use crate::sample::Item;
use crate::tree::Test;

/// Up to this many tests in a node, all are rated anew for each split. Above it they wait in a
/// queue, rated against the class shares that the node had when the queue was built.
const SCANNED: usize = 2048;

/// The queue is rebuilt when the node has lost this share of its weight.
const DRIFT: f64 = 0.125;

/// The weight of one class that passes one test.
#[derive(Clone, Copy, Default)]
struct Cell {
    test: u32,
    weight: u32,
}

/// One offset of one window. Links are numbered from 1, in the order of windows and offsets.
#[derive(Clone, Copy, Default)]
struct Link {
    /// The last link before this one that passes the same test, or 0.
    previous: u32,
    cell: u32,
}

#[derive(Clone)]
struct Class {
    cells: std::ops::Range<u32>,
    weight: u32,
    /// The weight that the sums were last brought up to date with.
    settled: u32,
}

/// The tests and cells of one node, numbered as they are met. Items must be grouped by class.
pub(super) struct Cells<'a> {
    windows: &'a Windows,
    symbols: usize,
    /// For each of all tests, 1 more than its place here, or 0.
    places: Vec<u32>,
    tests: Vec<u32>,
    last_links: Vec<u32>,
    /// For each test, over its cells `h` and the settled class weights `T`: `Σ h`, `Σ h²`, `Σ h T`.
    passing: Vec<f64>,
    squares: Vec<f64>,
    products: Vec<f64>,
    /// The node's first items. Those peeled off have weight 0.
    items: Vec<Item>,
    class_of: Vec<u32>,
    links: Vec<Link>,
    cells: Vec<Cell>,
    classes: Vec<Class>,
    unsettled: Vec<u32>,
    live_tests: usize,
    live_classes: usize,
    weight: f64,
    /// `Σ T` and `Σ T²`.
    settled: (f64, f64),
    /// Gains, as bits, above places. Each live test has an entry of at least its gain.
    queue: BinaryHeap<u64>,
    /// The gain in each test's latest entry. It is empty while there is no queue.
    queued: Vec<f32>,
}

/// Makes `values` hold `len` zeros.
#[inline(always)]
fn reset<T: Copy + Default>(values: &mut Vec<T>, len: usize) {
    values.clear();
    values.resize(len, T::default());
}

/// Makes `values` hold at least `len` values, of any kind.
#[inline(always)]
fn widen<T: Copy + Default>(values: &mut Vec<T>, len: usize) {
    if values.len() < len {
        values.resize(len, T::default());
    }
}

impl Cells<'_> {
    /// Counts `self.items`.
    fn build(&mut self) {
        let (width, codes) = (self.windows.width(), self.windows.symbols());
        self.tests.iter().for_each(|&test| self.places[test as usize] = 0);
        let most = self.items.len() * width;
        reset(&mut self.tests, most.min(self.places.len()));
        reset(&mut self.last_links, self.tests.len());
        widen(&mut self.links, most + 1);
        widen(&mut self.cells, most);
        self.classes.clear();
        self.class_of.clear();

        let (places, tests) = (&mut self.places[..], &mut self.tests[..]);
        let (links, cells) = (&mut self.links[..], &mut self.cells[..]);
        let last_links = &mut self.last_links[..];
        let (mut test_count, mut cell_count, mut link) = (0, 0, 0);
        for run in self.items.chunk_by(|a, b| a.class == b.class) {
            let (first_cell, before_run, mut weight) = (cell_count, link, 0);
            for item in run {
                for (offset, &code) in codes[item.start as usize..][..width].iter().enumerate() {
                    let test = offset * self.symbols + code as usize;
                    let is_new = places[test] == 0;
                    test_count += u32::from(is_new);
                    places[test] =
                        std::hint::select_unpredictable(is_new, test_count, places[test]);
                    let place = places[test] - 1;
                    tests[place as usize] = test as u32;

                    link += 1;
                    let previous = std::mem::replace(&mut last_links[place as usize], link);
                    let is_old = previous > before_run;
                    let old_cell = links[(previous * u32::from(is_old)) as usize].cell;
                    let cell = std::hint::select_unpredictable(is_old, old_cell, cell_count);
                    cell_count += u32::from(!is_old);
                    links[link as usize] = Link { previous, cell };
                    let cell = &mut cells[cell as usize];
                    *cell =
                        Cell { test: place, weight: cell.weight * u32::from(is_old) + item.weight };
                }
                weight += item.weight;
                self.class_of.push(self.classes.len() as u32);
            }
            self.classes.push(Class { cells: first_cell..cell_count, weight, settled: weight });
        }
        (self.live_tests, self.live_classes) = (test_count as usize, self.classes.len());
        self.sum();
    }

    /// Sums the cells of each test, in whole vectors.
    fn sum(&mut self) {
        let len = self.live_tests.next_multiple_of(16);
        self.tests.resize(len, 0);
        for sums in [&mut self.passing, &mut self.squares, &mut self.products] {
            reset(sums, len);
        }
        self.settled = (0.0, 0.0);
        for class in &self.classes {
            let size = f64::from(class.weight);
            self.settled = (self.settled.0 + size, self.settled.1 + size * size);
            for cell in &self.cells[class.cells.start as usize..class.cells.end as usize] {
                let (place, hits) = (cell.test as usize, f64::from(cell.weight));
                self.passing[place] += hits;
                self.squares[place] += hits * hits;
                self.products[place] += hits * size;
            }
        }
        self.weight = self.settled.0;
        self.unsettled.clear();
        self.queued.clear();
    }

    /// Brings the sums up to date with the classes that have lost weight.
    #[inline(always)]
    fn settle(&mut self) {
        for class in self.unsettled.drain(..) {
            let class = &mut self.classes[class as usize];
            let (now, before) = (f64::from(class.weight), f64::from(class.settled));
            class.settled = class.weight;
            self.settled.1 -= (before - now) * (before + now);
            if class.weight > 0 {
                for cell in &self.cells[class.cells.start as usize..class.cells.end as usize] {
                    self.products[cell.test as usize] -= f64::from(cell.weight) * (before - now);
                }
            }
        }
        self.settled.0 = self.weight;
        self.queued.clear();
    }

    #[inline(always)]
    fn gain(&self, place: usize) -> f32 {
        gain(self.settled, self.passing[place], self.squares[place], self.products[place])
    }

    #[inline(always)]
    fn scan<S: Simd>(&self, simd: S, draw: Draw) -> Merit {
        let (total, total_squares) = self.settled;
        let mut contest = Contest::new(simd, draw);
        let [passing, squares, products] =
            [&self.passing, &self.squares, &self.products].map(|sums| sums.as_chunks::<16>().0);
        let blocks = self.tests.as_chunks::<16>().0.iter().zip(passing).zip(squares).zip(products);
        for (((tests, passing), squares), products) in blocks {
            let (mut spread, mut balance) =
                ([f64x8::splat(simd, 0.0); 2], [f64x8::splat(simd, 0.0); 2]);
            for half in 0..2 {
                let passing = f64x8::from_slice(simd, &passing[half * 8..][..8]);
                let squares = f64x8::from_slice(simd, &squares[half * 8..][..8]);
                let products = f64x8::from_slice(simd, &products[half * 8..][..8]);
                spread[half] = squares * (total * total)
                    + passing * (passing * total_squares - products * (2.0 * total));
                balance[half] = passing * (f64x8::splat(simd, total) - passing);
            }
            let spread: f32x16<S> = spread[0].narrow(spread[1]);
            contest.enter(
                u32x16::load_array_ref(simd, tests),
                spread,
                balance[0].narrow(balance[1]),
            );
        }
        contest.winner()
    }

    fn fill_queue(&mut self) {
        let mut queued = std::mem::take(&mut self.queued);
        queued.extend((0..self.tests.len()).map(|place| self.gain(place)));
        let mut entries = std::mem::take(&mut self.queue).into_vec();
        entries.clear();
        let live = (0..queued.len()).filter(|&place| self.passing[place] > 0.0);
        entries.extend(live.map(|place| entry(queued[place], place)));
        (self.queue, self.queued) = (entries.into(), queued);
    }

    /// The first drawn test in the queue.
    fn first_drawn(&mut self, draw: Draw) -> Merit {
        let (mut best, mut seen) = (Merit::default(), Vec::new());
        while let Some(top) = (!best.is_drawn()).then(|| self.queue.pop()).flatten() {
            let place = top as u32 as usize;
            let divides = self.passing[place] > 0.0 && self.passing[place] < self.weight;
            if !divides || top != entry(self.queued[place], place) {
                continue;
            }
            let gain = self.gain(place);
            if gain < self.queued[place] {
                self.queued[place] = gain;
                self.queue.push(entry(gain, place));
            } else {
                best = best.max(draw.merit(self.tests[place], gain));
                seen.push(top);
            }
        }
        self.queue.extend(seen);
        best
    }

    #[inline(always)]
    fn remove(&mut self, at: usize) -> Item {
        let item = self.items[at];
        self.items[at].weight = 0;
        let class = &mut self.classes[self.class_of[at] as usize];
        if class.weight == class.settled {
            self.unsettled.push(self.class_of[at]);
        }
        class.weight -= item.weight;
        self.live_classes -= usize::from(class.weight == 0);
        let (weight, width) = (f64::from(item.weight), self.windows.width());
        let product = weight * f64::from(class.settled);
        self.weight -= weight;
        for link in &self.links[1 + at * width..][..width] {
            let cell = &mut self.cells[link.cell as usize];
            let place = cell.test as usize;
            self.squares[place] -= weight * f64::from(2 * cell.weight - item.weight);
            cell.weight -= item.weight;
            self.products[place] -= product;
            self.passing[place] -= weight;
            self.live_tests -= usize::from(self.passing[place] == 0.0);
        }
        item
    }

    /// Queues again the tests of a removed item whose gains rose.
    #[inline(always)]
    fn requeue(&mut self, at: usize) {
        let width = self.windows.width();
        for link in &self.links[1 + at * width..][..width] {
            let place = self.cells[link.cell as usize].test as usize;
            let gain = self.gain(place);
            if gain > self.queued[place] {
                self.queued[place] = gain;
                self.queue.push(entry(gain, place));
            }
        }
    }
}

fn entry(gain: f32, place: usize) -> u64 {
    u64::from(gain.to_bits()) << 32 | place as u64
}

impl<'a> Counts<'a> for Cells<'a> {
    fn new(training: &Training<'a>) -> Self {
        let Training { windows, symbols, .. } = *training;
        Self {
            windows,
            symbols,
            places: vec![0; windows.width() * symbols],
            tests: Vec::new(),
            last_links: Vec::new(),
            passing: Vec::new(),
            squares: Vec::new(),
            products: Vec::new(),
            items: Vec::new(),
            class_of: Vec::new(),
            links: Vec::new(),
            cells: Vec::new(),
            classes: Vec::new(),
            unsettled: Vec::new(),
            live_tests: 0,
            live_classes: 0,
            weight: 0.0,
            settled: (0.0, 0.0),
            queue: BinaryHeap::new(),
            queued: Vec::new(),
        }
    }

    fn load(&mut self, items: &[Item]) {
        self.items.clear();
        self.items.extend_from_slice(items);
        self.build();
    }

    #[inline(always)]
    fn is_pure(&self) -> bool {
        self.live_classes <= 1
    }

    #[inline(always)]
    fn best<S: Simd>(&mut self, simd: S, draw: Draw) -> Merit {
        if self.tests.len() > 256 + 4 * self.live_tests {
            self.items.retain(|item| item.weight > 0);
            self.build();
        }
        if self.live_tests <= SCANNED {
            self.settle();
            return self.scan(simd, draw);
        }
        if self.queued.is_empty() || self.weight < self.settled.0 * (1.0 - DRIFT) {
            self.settle();
            self.fill_queue();
        }
        self.first_drawn(draw)
    }

    fn is_settled(&self) -> bool {
        self.unsettled.is_empty()
    }

    #[inline(always)]
    fn peel(&mut self, items: &mut [Item], test: Test) -> usize {
        let mut count = 0;
        if let Test::Symbol { offset, code } = test {
            let place = self.places[usize::from(offset) * self.symbols + code as usize] - 1;
            let mut link = self.last_links[place as usize];
            while link > 0 {
                let at = ((link - 1) / self.windows.width() as u32) as usize;
                link = self.links[link as usize].previous;
                if self.items[at].weight > 0 {
                    items[count] = self.remove(at);
                    count += 1;
                    if !self.queued.is_empty() {
                        self.requeue(at);
                    }
                }
            }
        } else {
            for at in 0..self.items.len() {
                if self.items[at].weight > 0 && test.passes(&[], self.items[at].position) {
                    items[count] = self.remove(at);
                    count += 1;
                }
            }
            self.queued.clear();
        }
        count
    }

    fn restore(&self, items: &mut [Item]) {
        let remaining = self.items.iter().filter(|item| item.weight > 0);
        items.iter_mut().zip(remaining).for_each(|(to, item)| *to = *item);
    }
}
