//! One node's contingency table of tests by classes, as only the cells that occur.
//!
//! The tests and classes of a node are numbered as they are met. A test's number here is its
//! *place*; among all possible tests it is `offset * symbols + code`. Removing a window costs one
//! step for each of its symbols, whatever the size of the node.

use std::hint::select_unpredictable;
use std::ops::Range;

use super::sums::GiniSums;
use super::{Training, select};
use crate::bootstrap::Item;
use crate::tree::Condition;
use crate::windows::Windows;

/// Up to this many items, those that pass a test are found by trying each.
const SEARCHED: usize = 256;

/// The weight of one class that passes one test.
#[derive(Clone, Copy, Default)]
pub(super) struct Cell {
    /// The test's place.
    pub(super) place: u32,
    pub(super) weight: u32,
}

pub(super) struct Class {
    pub(super) cells: Range<usize>,
    weight: u32,
    /// Its weight at the last [`Contingency::settle`], against which tests are rated.
    pub(super) settled: u32,
}

/// Where one of all possible tests is in this node. Both fields count from 1, and 0 is nowhere.
#[derive(Clone, Copy, Default)]
struct Slot {
    place: u32,
    latest_cell: u32,
}

/// Its buffers are kept from node to node, so they can be longer than the node needs.
pub(super) struct Contingency<'a> {
    windows: &'a Windows,
    symbols: usize,
    slots: Vec<Slot>,
    /// The node's items, grouped by class. Those that were removed have weight 0.
    pub(super) items: Vec<Item>,
    /// For each item, the number of its class and then its cell at each offset.
    links: Vec<u32>,
    /// Class by class.
    pub(super) cells: Vec<Cell>,
    pub(super) classes: Vec<Class>,
    pub(super) sums: GiniSums,
    /// In a large node, the items that pass each test, and where each test's list starts.
    members: Vec<u32>,
    member_starts: Vec<u32>,
    /// The classes that have lost weight since they were settled.
    unsettled: Vec<u32>,
    /// The tests that some remaining item passes.
    pub(super) live_tests: usize,
    /// The classes that some remaining item has.
    pub(super) live_classes: usize,
    /// The weight of the remaining items.
    pub(super) weight: f64,
}

/// Makes `values` hold at least `len` values, of any kind.
#[inline(always)]
fn widen<T: Copy + Default>(values: &mut Vec<T>, len: usize) {
    if values.len() < len {
        values.resize(len, T::default());
    }
}

/// The tests that `item` passes, one for each offset.
#[inline(always)]
fn tests_of(item: &Item, windows: &Windows, symbols: usize) -> impl Iterator<Item = usize> {
    let window = &windows.codes()[item.start as usize..][..windows.width()];
    window.iter().enumerate().map(move |(offset, &code)| offset * symbols + code as usize)
}

impl<'a> Contingency<'a> {
    pub(super) fn new(training: &Training<'a>) -> Self {
        let Training { windows, symbols, .. } = *training;
        Self {
            windows,
            symbols,
            slots: vec![Slot::default(); windows.width() * symbols],
            items: Vec::new(),
            links: Vec::new(),
            cells: Vec::new(),
            classes: Vec::new(),
            sums: GiniSums::default(),
            members: Vec::new(),
            member_starts: Vec::new(),
            unsettled: Vec::new(),
            live_tests: 0,
            live_classes: 0,
            weight: 0.0,
        }
    }

    /// Counts `self.items`. Short passes, with few loads that wait for others, are faster than one.
    pub(super) fn count(&mut self) {
        for test in self.sums.tests.drain(..) {
            self.slots[test as usize] = Slot::default();
        }
        let cell_count = self.link_items_to_cells();
        self.weigh_cells(cell_count);
        self.live_tests = self.number_tests(cell_count);
        self.live_classes = self.classes.len();
        self.add_up();
        if self.items.len() > SEARCHED {
            self.list_members();
        }
    }

    /// Gives a cell to each pair of a class and a test that occurs, and counts the cells.
    fn link_items_to_cells(&mut self) -> usize {
        let width = self.windows.width();
        widen(&mut self.links, self.items.len() * (width + 1));
        self.classes.clear();
        let slots = &mut self.slots[..];
        let mut links = self.links.chunks_exact_mut(width + 1);
        let mut cell_count = 0;
        for class in self.items.chunk_by(|a, b| a.class == b.class) {
            let first_cell = cell_count;
            let mut weight = 0;
            for (item, links) in class.iter().zip(&mut links) {
                weight += item.weight;
                links[0] = self.classes.len() as u32;
                let tests = tests_of(item, self.windows, self.symbols);
                for (link, test) in links[1..].iter_mut().zip(tests) {
                    let latest = &mut slots[test].latest_cell;
                    let is_of_this_class = *latest > first_cell;
                    cell_count += u32::from(!is_of_this_class);
                    *latest = select_unpredictable(is_of_this_class, *latest, cell_count);
                    *link = *latest - 1;
                }
            }
            let cells = first_cell as usize..cell_count as usize;
            self.classes.push(Class { cells, weight, settled: weight });
        }
        cell_count as usize
    }

    /// Adds up each cell's weight. For now, its `place` holds its test's number among all tests.
    fn weigh_cells(&mut self, cell_count: usize) {
        widen(&mut self.cells, cell_count);
        let cells = &mut self.cells[..cell_count];
        cells.fill(Cell::default());
        for (item, links) in
            self.items.iter().zip(self.links.chunks_exact(self.windows.width() + 1))
        {
            for (&link, test) in links[1..].iter().zip(tests_of(item, self.windows, self.symbols)) {
                let cell = &mut cells[link as usize];
                *cell = Cell { place: test as u32, weight: cell.weight + item.weight };
            }
        }
    }

    /// Gives each test that has a cell its place, and counts them.
    fn number_tests(&mut self, cell_count: usize) -> usize {
        widen(&mut self.sums.tests, cell_count.min(self.slots.len()));
        let (tests, slots) = (&mut self.sums.tests[..], &mut self.slots[..]);
        let mut test_count = 0;
        for cell in &mut self.cells[..cell_count] {
            let test = cell.place;
            let slot = &mut slots[test as usize];
            test_count += u32::from(slot.place == 0);
            slot.place = select_unpredictable(slot.place == 0, test_count, slot.place);
            cell.place = slot.place - 1;
            tests[cell.place as usize] = test;
        }
        test_count as usize
    }

    fn add_up(&mut self) {
        self.sums.reset(self.live_tests);
        let GiniSums { passing, squares, products, node, .. } = &mut self.sums;
        let (passing, squares, products) = (&mut passing[..], &mut squares[..], &mut products[..]);
        for class in &self.classes {
            let size = f64::from(class.weight);
            node.total += size;
            node.squares += size * size;
            for cell in &self.cells[class.cells.clone()] {
                let (place, hits) = (cell.place as usize, f64::from(cell.weight));
                passing[place] += hits;
                squares[place] += hits * hits;
                products[place] += hits * size;
            }
        }
        self.weight = node.total;
        self.unsettled.clear();
    }

    /// A counting sort of the items by test.
    fn list_members(&mut self) {
        let width = self.windows.width();
        widen(&mut self.members, self.items.len() * width);
        self.member_starts.clear();
        self.member_starts.resize(self.live_tests + 1, 0);
        let (starts, members) = (&mut self.member_starts[..], &mut self.members[..]);
        let cells = &self.cells[..];
        let links = self.links[..self.items.len() * (width + 1)].chunks_exact(width + 1);
        for links in links.clone() {
            for &cell in &links[1..] {
                starts[cells[cell as usize].place as usize] += 1;
            }
        }
        for place in 1..starts.len() {
            starts[place] += starts[place - 1];
        }
        for (item, links) in links.enumerate() {
            for &cell in &links[1..] {
                let start = &mut starts[cells[cell as usize].place as usize];
                *start -= 1;
                members[*start as usize] = item as u32;
            }
        }
    }

    /// Whether some remaining items pass the test at `place`, and some do not.
    #[inline(always)]
    pub(super) fn divides(&self, place: usize) -> bool {
        self.sums.passing[place] > 0.0 && self.sums.passing[place] < self.weight
    }

    pub(super) fn is_settled(&self) -> bool {
        self.unsettled.is_empty()
    }

    /// Brings the sums up to date with the classes that have lost weight.
    #[inline(always)]
    pub(super) fn settle(&mut self) {
        let products = &mut self.sums.products[..];
        for class in self.unsettled.drain(..) {
            let class = &mut self.classes[class as usize];
            let (now, before) = (f64::from(class.weight), f64::from(class.settled));
            class.settled = class.weight;
            self.sums.node.squares -= (before - now) * (before + now);
            if class.weight > 0 {
                for cell in &self.cells[class.cells.clone()] {
                    products[cell.place as usize] -= f64::from(cell.weight) * (before - now);
                }
            }
        }
        self.sums.node.total = self.weight;
    }

    /// Lists the remaining items that pass `test` at the start of `passed`, and counts them.
    #[inline(always)]
    pub(super) fn find(&self, test: Condition, passed: &mut Vec<u32>) -> usize {
        let (items, codes) = (&self.items[..], self.windows.codes());
        widen(passed, items.len());
        let all = 0..items.len() as u32;
        match test {
            Condition::Symbol { offset, code } if items.len() > SEARCHED => {
                let slot = self.slots[usize::from(offset) * self.symbols + code as usize];
                let start = self.member_starts[slot.place as usize - 1] as usize;
                let end = self.member_starts[slot.place as usize] as usize;
                select(self.members[start..end].iter().copied(), passed, |at| items[at].weight > 0)
            }
            Condition::Symbol { offset, code } => select(all, passed, |at| {
                let symbol = codes[items[at].start as usize + usize::from(offset)];
                (items[at].weight > 0) & (symbol == code)
            }),
            _ => select(all, passed, |at| {
                items[at].weight > 0 && test.passes(&[], items[at].position)
            }),
        }
    }

    /// Takes an item out of its cells and their sums. Its class's weight there waits to be settled.
    #[inline(always)]
    pub(super) fn remove(&mut self, at: usize) -> Item {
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

        let GiniSums { passing, squares, products, .. } = &mut self.sums;
        let (passing, squares, products) = (&mut passing[..], &mut squares[..], &mut products[..]);
        let cells = &mut self.cells[..];
        let mut emptied = 0;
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

    /// The places of the tests that these items pass.
    #[inline(always)]
    pub(super) fn places_of(&self, items: &[u32]) -> impl Iterator<Item = usize> {
        let width = self.windows.width();
        let links = items.iter().flat_map(move |&at| {
            let first = at as usize * (width + 1) + 1;
            &self.links[first..first + width]
        });
        links.map(|&cell| self.cells[cell as usize].place as usize)
    }
}
