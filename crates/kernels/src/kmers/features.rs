//! Counts of the symbols that a sliding stencil picks out.
//!
//! A fitted vocabulary would drop the features that the references lack. Here they get columns
//! past the references' own, since they count towards a row's norm.

use std::hash::{BuildHasher, Hasher};

use foldhash::fast::RandomState;
use hashbrown::HashTable;
use seqlore_core::{Sequences, Sparse, Symbol};

/// The places of a window that make a feature.
#[derive(Clone, Debug)]
pub(super) struct Stencil {
    pub(super) span: usize,
    pub(super) places: Vec<usize>,
}

impl Stencil {
    /// Every place of a window: k-mers.
    pub(super) fn solid(k: usize) -> Self {
        Self { span: k, places: (0..k).collect() }
    }

    #[inline]
    fn hash(&self, hasher: &RandomState, window: &[Symbol]) -> u64 {
        let mut hasher = hasher.build_hasher();
        self.places.iter().for_each(|&place| hasher.write_u32(window[place]));
        hasher.finish()
    }

    #[inline]
    fn equal(&self, a: &[Symbol], b: &[Symbol]) -> bool {
        self.places.iter().all(|&place| a[place] == b[place])
    }
}

/// A column for each feature of some rows.
pub(super) struct Dictionary<'a> {
    stencils: Vec<Stencil>,
    symbols: &'a [Symbol],
    hasher: RandomState,
    /// For each stencil: where in `symbols` a feature first stands, and its column.
    tables: Vec<HashTable<(usize, u32)>>,
    width: u32,
}

impl<'a> Dictionary<'a> {
    /// The dictionary of `rows`, and their counts.
    pub(super) fn new(stencils: Vec<Stencil>, rows: &'a Sequences) -> (Self, Sparse) {
        Self::build(stencils, rows, None)
    }

    /// The counts of other rows. Features that this dictionary lacks get columns past its own.
    pub(super) fn count(&self, rows: &Sequences) -> Sparse {
        Dictionary::build(self.stencils.clone(), rows, Some(self)).1
    }

    #[inline]
    fn find(&self, stencil: usize, hash: u64, window: &[Symbol]) -> Option<u32> {
        let equal = |&(at, _): &_| self.stencils[stencil].equal(&self.symbols[at..], window);
        self.tables[stencil].find(hash, equal).map(|&(_, column)| column)
    }

    fn insert(&mut self, stencil: usize, hash: u64, at: usize) -> u32 {
        let Self { stencils, symbols, hasher, tables, width } = self;
        let rehash = |&(at, _): &_| stencils[stencil].hash(hasher, &symbols[at..]);
        tables[stencil].insert_unique(hash, (at, *width), rehash);
        *width += 1;
        *width - 1
    }

    fn build(stencils: Vec<Stencil>, rows: &'a Sequences, base: Option<&Self>) -> (Self, Sparse) {
        let (hasher, width) = base.map_or_else(Default::default, |b| (b.hasher.clone(), b.width));
        let tables = vec![HashTable::new(); stencils.len()];
        let symbols = rows.symbols();
        let mut own = Self { stencils: stencils.clone(), symbols, hasher, tables, width };
        let (mut offsets, mut columns, mut counts) = (vec![0], Vec::new(), Vec::new());
        let mut found = Vec::new();
        for (row, &start) in rows.iter().zip(rows.offsets()) {
            found.clear();
            for (index, stencil) in stencils.iter().enumerate() {
                for (at, window) in (start..).zip(row.windows(stencil.span)) {
                    let hash = stencil.hash(&own.hasher, window);
                    let known = base.and_then(|base| base.find(index, hash, window));
                    let known = known.or_else(|| own.find(index, hash, window));
                    found.push(known.unwrap_or_else(|| own.insert(index, hash, at)));
                }
            }
            found.sort_unstable();
            for copies in found.chunk_by(|a, b| a == b) {
                columns.push(copies[0]);
                counts.push(copies.len() as f32);
            }
            offsets.push(columns.len());
        }
        let counts = Sparse::new((rows.len(), own.width as usize), offsets, columns, counts);
        (own, counts)
    }
}
