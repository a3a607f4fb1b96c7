//! Counts for large alphabets: only the (test, class) cells that occur.
//!
//! Chains here have thousands of tests, each of which takes a few windows. A step therefore costs
//! what it removes, and not what remains.

use std::hint::select_unpredictable;
use std::ops::Range;

use fearless_simd::Simd;
use seqlore_segment::windows::Windows;

use super::draw::{Draw, Merit};
use super::queue::Queue;
use super::sums::Sums;
use super::{Counts, Training, select};
use crate::sample::Item;
use crate::tree::Test;

/// Up to this many tests in a node, all are rated anew for each split. Above it they wait in a
/// queue, rated against the class shares that the node had when the queue was filled.
const SCANNED: usize = 2048;

/// The queue is filled again when the node has lost this share of its weight.
const DRIFT: f64 = 0.25;

/// Up to this many items, those that pass a test are found by trying each.
const SEARCHED: usize = 256;

/// The weight of one class that passes one test.
#[derive(Clone, Copy, Default)]
struct Cell {
    place: u32,
    weight: u32,
}

struct Class {
    cells: Range<u32>,
    weight: u32,
    /// The weight that the sums were last brought up to date with.
    settled: u32,
}

/// Where one of all possible tests is in this node.
#[derive(Clone, Copy, Default)]
struct Slot {
    /// 1 more than its place in the sums, or 0.
    place: u32,
    /// 1 more than its latest cell.
    cell: u32,
}

/// The tests and cells of one node, numbered as they are met. Items must be grouped by class.
pub(super) struct Cells<'a> {
    windows: &'a Windows,
    symbols: usize,
    slots: Vec<Slot>,
    sums: Sums,
    queue: Queue,
    /// The node's first items. Those peeled off have weight 0.
    items: Vec<Item>,
    /// For each item, its place in `classes` and then its cell at each offset.
    links: Vec<u32>,
    cells: Vec<Cell>,
    classes: Vec<Class>,
    /// The items that pass each test, and where each test's start.
    members: Vec<u32>,
    starts: Vec<u32>,
    passed: Vec<u32>,
    unsettled: Vec<u32>,
    live_tests: usize,
    live_classes: usize,
    weight: f64,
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
        let (slots, most) = (&mut self.slots[..], self.items.len() * width);
        self.sums.tests.drain(..).for_each(|test| slots[test as usize] = Slot::default());
        widen(&mut self.sums.tests, most.min(slots.len()));
        widen(&mut self.links, most + self.items.len());
        widen(&mut self.cells, most);
        widen(&mut self.passed, self.items.len());
        self.classes.clear();

        // Three short passes, with few loads that depend on others, are faster than one.
        let (tests, cells) = (&mut self.sums.tests[..], &mut self.cells[..]);
        let mut links = self.links.chunks_exact_mut(width + 1);
        let (mut test_count, mut cell_count, symbols) = (0, 0, self.symbols);
        let tests_of = |item: &Item| {
            let window = codes[item.start as usize..][..width].iter().enumerate();
            window.map(|(offset, &code)| offset * symbols + code as usize)
        };
        for run in self.items.chunk_by(|a, b| a.class == b.class) {
            let (first_cell, mut weight) = (cell_count, 0);
            for (item, links) in run.iter().zip(&mut links) {
                weight += item.weight;
                links[0] = self.classes.len() as u32;
                for (link, test) in links[1..].iter_mut().zip(tests_of(item)) {
                    let slot = &mut slots[test];
                    let is_old = slot.cell > first_cell;
                    cell_count += u32::from(!is_old);
                    slot.cell = select_unpredictable(is_old, slot.cell, cell_count);
                    *link = slot.cell - 1;
                }
            }
            self.classes.push(Class { cells: first_cell..cell_count, weight, settled: weight });
        }
        let cells = &mut cells[..cell_count as usize];
        cells.fill(Cell::default());
        for (item, links) in self.items.iter().zip(self.links.chunks_exact(width + 1)) {
            for (&link, test) in links[1..].iter().zip(tests_of(item)) {
                let cell = &mut cells[link as usize];
                *cell = Cell { place: test as u32, weight: cell.weight + item.weight };
            }
        }
        for cell in cells {
            let (test, slot) = (cell.place, &mut slots[cell.place as usize]);
            test_count += u32::from(slot.place == 0);
            slot.place = select_unpredictable(slot.place == 0, test_count, slot.place);
            cell.place = slot.place - 1;
            tests[cell.place as usize] = test;
        }
        (self.live_tests, self.live_classes) = (test_count as usize, self.classes.len());
        self.add_up();
        if self.items.len() > SEARCHED {
            self.list_members();
        }
    }

    fn add_up(&mut self) {
        self.sums.reset(self.live_tests);
        let Sums { passing, squares, products, node, .. } = &mut self.sums;
        let (passing, squares, products) = (&mut passing[..], &mut squares[..], &mut products[..]);
        for class in &self.classes {
            let size = f64::from(class.weight);
            *node = (node.0 + size, node.1 + size * size);
            for cell in &self.cells[class.cells.start as usize..class.cells.end as usize] {
                let (place, hits) = (cell.place as usize, f64::from(cell.weight));
                passing[place] += hits;
                squares[place] += hits * hits;
                products[place] += hits * size;
            }
        }
        self.weight = node.0;
        self.unsettled.clear();
        self.queue.close();
    }

    /// A counting sort of the items by test.
    fn list_members(&mut self) {
        let width = self.windows.width();
        widen(&mut self.members, self.items.len() * width);
        self.starts.clear();
        self.starts.resize(self.live_tests + 1, 0);
        let (starts, members, cells) =
            (&mut self.starts[..], &mut self.members[..], &self.cells[..]);
        let rows =
            self.links.chunks_exact(width + 1).take(self.items.len()).map(|links| &links[1..]);
        rows.clone().flatten().for_each(|&cell| starts[cells[cell as usize].place as usize] += 1);
        (1..starts.len()).for_each(|place| starts[place] += starts[place - 1]);
        for (item, links) in rows.enumerate() {
            for &cell in links {
                let start = &mut starts[cells[cell as usize].place as usize];
                *start -= 1;
                members[*start as usize] = item as u32;
            }
        }
    }

    /// Brings the sums up to date with the classes that have lost weight.
    #[inline(always)]
    fn settle(&mut self) {
        let products = &mut self.sums.products[..];
        for class in self.unsettled.drain(..) {
            let class = &mut self.classes[class as usize];
            let (now, before) = (f64::from(class.weight), f64::from(class.settled));
            class.settled = class.weight;
            self.sums.node.1 -= (before - now) * (before + now);
            if class.weight > 0 {
                for cell in &self.cells[class.cells.start as usize..class.cells.end as usize] {
                    products[cell.place as usize] -= f64::from(cell.weight) * (before - now);
                }
            }
        }
        self.sums.node.0 = self.weight;
        self.queue.close();
    }

    /// Lists in `self.passed` the live items that pass, and counts them.
    #[inline(always)]
    fn find(&mut self, test: Test) -> usize {
        let (items, codes) = (&self.items[..], self.windows.symbols());
        let all = 0..items.len() as u32;
        match test {
            Test::Symbol { offset, code } if items.len() > SEARCHED => {
                let slot = self.slots[usize::from(offset) * self.symbols + code as usize];
                let [start, end] = [slot.place - 1, slot.place].map(|at| self.starts[at as usize]);
                let members = self.members[start as usize..end as usize].iter().copied();
                select(members, &mut self.passed, |at| items[at].weight > 0)
            }
            Test::Symbol { offset, code } => select(all, &mut self.passed, |at| {
                let symbol = codes[items[at].start as usize + usize::from(offset)];
                (items[at].weight > 0) & (symbol == code)
            }),
            _ => select(all, &mut self.passed, |at| {
                items[at].weight > 0 && test.passes(&[], items[at].position)
            }),
        }
    }

    #[inline(always)]
    fn remove(&mut self, at: usize) -> Item {
        let (item, width) = (self.items[at], self.windows.width());
        let links = &self.links[at * (width + 1)..][..=width];
        self.items[at].weight = 0;
        let class = &mut self.classes[links[0] as usize];
        if class.weight == class.settled {
            self.unsettled.push(links[0]);
        }
        class.weight -= item.weight;
        self.live_classes -= usize::from(class.weight == 0);
        let weight = f64::from(item.weight);
        let product = weight * f64::from(class.settled);
        self.weight -= weight;

        let Sums { passing, squares, products, .. } = &mut self.sums;
        let (passing, squares, products) = (&mut passing[..], &mut squares[..], &mut products[..]);
        let (cells, mut emptied) = (&mut self.cells[..], 0);
        for &link in &links[1..] {
            let cell = &mut cells[link as usize];
            let place = cell.place as usize;
            squares[place] -= weight * f64::from(2 * cell.weight - item.weight);
            cell.weight -= item.weight;
            products[place] -= product;
            passing[place] -= weight;
            emptied += usize::from(passing[place] == 0.0);
        }
        self.live_tests -= emptied;
        item
    }
}

/// The cells of the items at `places`.
#[inline(always)]
fn cells_of<'l>(
    links: &'l [u32],
    width: usize,
    places: &'l [u32],
) -> impl Iterator<Item = usize> + 'l {
    let links = places.iter().flat_map(move |&at| &links[at as usize * (width + 1) + 1..][..width]);
    links.map(|&cell| cell as usize)
}

impl<'a> Cells<'a> {
    pub(super) fn new(training: &Training<'a>) -> Self {
        let Training { windows, symbols, .. } = *training;
        Self {
            windows,
            symbols,
            slots: vec![Slot::default(); windows.width() * symbols],
            sums: Sums::default(),
            queue: Queue::default(),
            items: Vec::new(),
            links: Vec::new(),
            cells: Vec::new(),
            classes: Vec::new(),
            members: Vec::new(),
            starts: Vec::new(),
            passed: Vec::new(),
            unsettled: Vec::new(),
            live_tests: 0,
            live_classes: 0,
            weight: 0.0,
        }
    }
}

impl Counts for Cells<'_> {
    fn load<S: Simd>(&mut self, _: S, items: &[Item]) {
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
        if self.sums.tests.len() > 256 + 4 * self.live_tests {
            self.items.retain(|item| item.weight > 0);
            self.build();
        }
        if self.live_tests <= SCANNED {
            self.settle();
            return self.sums.best(simd, draw);
        }
        if !self.queue.is_open() || self.weight < self.sums.node.0 * (1.0 - DRIFT) {
            self.settle();
            self.queue.open(&self.sums, false);
        }
        // A queue that has run low is filled again, at last with every test.
        for all in [false, true] {
            let best = self.queue.best(&self.sums, self.weight, draw);
            if best.is_drawn() {
                return best;
            }
            self.queue.open(&self.sums, all);
        }
        self.queue.best(&self.sums, self.weight, draw)
    }

    fn is_settled(&self) -> bool {
        self.unsettled.is_empty()
    }

    #[inline(always)]
    fn peel<S: Simd>(&mut self, _: S, items: &mut [Item], test: Test) -> usize {
        let (count, width) = (self.find(test), self.windows.width());
        if self.queue.is_open() {
            // Read ahead in a loop so short that its cache misses overlap.
            let cells = cells_of(&self.links, width, &self.passed[..count]);
            std::hint::black_box(cells.fold(0, |seen, cell| seen ^ self.cells[cell].place));
        }
        for (at, item) in items[..count].iter_mut().enumerate() {
            *item = self.remove(self.passed[at] as usize);
        }
        if self.queue.is_open() {
            cells_of(&self.links, width, &self.passed[..count])
                .for_each(|cell| self.queue.update(&self.sums, self.cells[cell].place as usize));
        }
        count
    }

    fn restore(&self, items: &mut [Item]) {
        let remaining = self.items.iter().filter(|item| item.weight > 0);
        items.iter_mut().zip(remaining).for_each(|(to, item)| *to = *item);
    }
}
