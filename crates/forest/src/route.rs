//! Sends windows to their leaves, a chain at a time.

use crate::windows::Windows;
use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u8x32};
use foldhash::HashMap;

use crate::tree::{Condition, LEAF, Tree};

/// Tests that one SIMD step tries, and the longest window that it holds.
const LANES: usize = 32;

/// Windows that take their steps together, so that their cache misses overlap.
const FLOCK: usize = 1024;

/// A chain is indexed if it has this many tests for each symbol of a window.
const INDEXED: usize = 8;

/// An index is a dense table if that takes at most this many entries for each test.
const DENSE: usize = 32;

/// The windows of some rows.
pub(crate) struct Batch {
    windows: Windows,
    /// The codes as bytes, with room to load a vector at the last window.
    bytes: Vec<u8>,
    starts: Vec<usize>,
    positions: Vec<u32>,
}

impl Batch {
    pub(crate) fn new(windows: Windows, rows: usize) -> Self {
        let bytes = windows.codes().iter().map(|&code| code as u8).chain([0; LANES]).collect();
        let (mut starts, mut positions) = (Vec::new(), Vec::new());
        for row in 0..rows {
            for stretch in windows.stretches(row) {
                starts.extend(stretch.clone());
            }
            positions.extend(0..windows.count(row) as u32);
        }
        Self { windows, bytes, starts, positions }
    }

    pub(crate) fn len(&self) -> usize {
        self.starts.len()
    }
}

/// A tree's tests, arranged for finding the first in a chain that a window passes.
#[derive(Clone, Debug)]
pub(crate) enum Router {
    /// Offsets and codes as bytes. A shuffle gathers the window's symbol for 32 tests at once.
    Bytes { offsets: Vec<u8>, codes: Vec<u8> },
    /// Long chains by their starts. Short ones are walked.
    Indexed { is_long: Vec<bool>, chains: HashMap<u32, Chain> },
}

/// A long chain, in which a window looks up each of its symbols and takes the earliest match.
#[derive(Clone, Debug)]
pub(crate) struct Chain {
    symbols: Lookup,
    /// Each position test, with the positions that fail it and all those before it.
    positions: Vec<(u32, std::ops::Range<u32>)>,
    last: u32,
}

/// The place of the test for each code and offset.
#[derive(Clone, Debug)]
enum Lookup {
    /// A row for each code, which successive windows find in cache.
    Dense(Vec<u32>),
    Hashed(HashMap<(u16, u32), u32>),
}

impl Router {
    /// `unseen` is the largest code.
    pub(crate) fn new(tree: &Tree, width: usize, unseen: u32) -> Self {
        let by_position =
            |test: &Condition| matches!(test, Condition::Before(_) | Condition::From(_));
        if width < LANES && unseen <= u8::MAX.into() && !tree.tests.iter().any(by_position) {
            // An offset past the vector gathers 0, so the pair (255, 0) always matches.
            let bytes = tree.tests.iter().map(|test| match *test {
                Condition::Symbol { offset, code } => (offset as u8, code as u8),
                _ => (u8::MAX, 0),
            });
            let (offsets, codes) = bytes.chain([(u8::MAX, 0); LANES]).unzip();
            return Self::Bytes { offsets, codes };
        }
        let (mut is_long, mut chains) = (vec![false; tree.tests.len()], HashMap::default());
        for chain in tree.chains().filter(|chain| chain.len() > INDEXED * (width + 1)) {
            is_long[chain.start] = true;
            chains.insert(chain.start as u32, Chain::new(tree, chain, width, unseen));
        }
        Self::Indexed { is_long, chains }
    }

    /// Writes the leaf of each window of `batch`.
    pub(crate) fn route(&self, tree: &Tree, batch: &Batch, leaves: &mut [u32]) {
        match self {
            Self::Bytes { offsets, codes } => dispatch!(Level::new(), simd => descend(
                leaves,
                #[inline(always)]
                |window, at| {
                    let symbols = u8x32::from_slice(simd, &batch.bytes[batch.starts[window]..][..LANES]);
                    let offsets = u8x32::from_slice(simd, &offsets[at..][..LANES]);
                    let codes = u8x32::from_slice(simd, &codes[at..][..LANES]);
                    let passed = symbols.swizzle_dyn_precise(offsets).simd_eq(codes).to_bitmask() as u32;
                    let first = at + passed.trailing_zeros() as usize;
                    std::hint::select_unpredictable(passed == 0, first as u32, tree.links[first])
                },
            )),
            Self::Indexed { is_long, chains } => descend(leaves, |window, at| {
                let position = batch.positions[window];
                let window = batch.windows.get(batch.starts[window]);
                let first = if is_long[at] {
                    chains[&(at as u32)].first_passed(window, position) as usize
                } else {
                    at + walk(&tree.tests[at..], window, position)
                };
                tree.links[first]
            }),
        }
    }
}

/// The number of `tests` that a window fails before it passes one.
#[inline(always)]
fn walk(tests: &[Condition], window: &[u32], position: u32) -> usize {
    let mut failed = 0;
    loop {
        // Symbol tests are nearly all, and a loop of their own is faster.
        while let Condition::Symbol { offset, code } = tests[failed] {
            if window[usize::from(offset)] == code {
                return failed;
            }
            failed += 1;
        }
        if tests[failed].passes(window, position) {
            return failed;
        }
        failed += 1;
    }
}

/// Follows `step`, from a window and a test to a later test or a leaf, until all are at leaves.
#[inline(always)]
fn descend(leaves: &mut [u32], step: impl Fn(usize, usize) -> u32) {
    let mut moving = [0u16; FLOCK];
    for (first, links) in (0..).step_by(FLOCK).zip(leaves.chunks_mut(FLOCK)) {
        links.fill(0);
        moving.iter_mut().zip(0..).for_each(|(window, number)| *window = number);
        let mut count = links.len();
        while count > 0 {
            for &window in &moving[..count] {
                let link = &mut links[usize::from(window)];
                *link = step(first + usize::from(window), *link as usize);
            }
            for at in 0..std::mem::take(&mut count) {
                let window = moving[at % FLOCK];
                moving[count % FLOCK] = window;
                count += usize::from(links[usize::from(window)] < LEAF);
            }
        }
        links.iter_mut().for_each(|link| *link -= LEAF);
    }
}

impl Chain {
    fn new(tree: &Tree, places: std::ops::Range<usize>, width: usize, unseen: u32) -> Self {
        let (mut symbols, mut positions) = (HashMap::default(), Vec::new());
        symbols.reserve(places.len() * 2);
        let mut failing = 0..u32::MAX;
        for at in places.clone() {
            match tree.tests[at] {
                Condition::Symbol { offset, code } => {
                    symbols.entry((offset, code)).or_insert(at as u32);
                    continue;
                }
                Condition::Before(bound) => failing.start = failing.start.max(bound),
                Condition::From(bound) => failing.end = failing.end.min(bound),
                Condition::Otherwise => break,
            }
            positions.push((at as u32, failing.clone()));
        }
        let (last, entries) = (places.end as u32 - 1, (unseen as usize + 1) * (width + 1));
        if entries > DENSE * places.len() {
            return Self { symbols: Lookup::Hashed(symbols), positions, last };
        }
        let mut table = vec![last; entries];
        for ((offset, code), at) in symbols {
            table[code as usize * (width + 1) + usize::from(offset)] = at;
        }
        Self { symbols: Lookup::Dense(table), positions, last }
    }

    fn first_passed(&self, window: &[u32], position: u32) -> u32 {
        let failed = self.positions.partition_point(|(_, failing)| failing.contains(&position));
        let by_position = self.positions.get(failed).map_or(self.last, |(at, _)| *at);
        let symbols = window.iter().enumerate();
        match &self.symbols {
            Lookup::Dense(table) => symbols
                .map(|(offset, &code)| table[code as usize * window.len() + offset])
                .fold(by_position, u32::min),
            Lookup::Hashed(places) => symbols
                .filter_map(|(offset, &code)| places.get(&(offset as u16, code)).copied())
                .fold(by_position, u32::min),
        }
    }
}
