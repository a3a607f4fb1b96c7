//! Finds the references within a few edits of a query, without comparing it with them all.
//!
//! Three exact filters stand before the full comparison:
//!
//! 1. Lengths that differ by more than the edits allowed rule a reference out.
//! 2. So do too few shared k-mers (`segments`).
//! 3. The rest are aligned within a band, and given up early (`bits::band`).
//!
//! Where so many edits are allowed that the filters would cost more than they save, the references
//! are scored in full. That choice (`costs`) changes the time and never the result.

mod costs;
mod query;
mod segments;
mod shelf;

use std::marker::PhantomData;
use std::ops::{Range, RangeInclusive};
use std::sync::{Mutex, OnceLock};

use seqlore_core::pairwise::{Limits, Shortlist};
use seqlore_core::{Finder, Scorer, Sequences, Symbol};

use self::query::{Query, Scratch};
use self::shelf::Shelf;
use crate::bits::{self, Recurrence};

/// The references that are packed together for scoring in full.
const PANEL: usize = 1024;

/// Scoring so few symbols in full is quicker than any filter.
const FEW_SYMBOLS: usize = 1 << 11;

/// A distance that follows from the edits between two sequences and from their lengths. It must
/// not fall as the edits grow, and the edits within a radius must be linear in either length on
/// each side of the other.
type FromEdits = dyn Fn(f32, f32, f32) -> f32 + Send + Sync;

type Packer = dyn Fn(&Sequences) -> Box<dyn Scorer> + Send + Sync;

/// Symbols that match any other.
#[derive(Clone, Copy)]
pub(crate) struct Wildcards {
    /// The smallest of them.
    pub(crate) first: Symbol,
    /// The distance from the edits between two sequences. It is never less than it would be for
    /// their lengths alone.
    pub(crate) distance: fn(usize, &[Symbol], &[Symbol]) -> f32,
}

/// The finder for a measure whose distance is `from_edits(edits, one length, the other)`, where the
/// edits are those of `R`.
pub(crate) fn finder<'a, R: Recurrence>(
    references: &[&'a [Symbol]],
    limits: Limits,
    from_edits: impl Fn(f32, f32, f32) -> f32 + Copy + Send + Sync + 'static,
    wildcards: Option<Wildcards>,
) -> Option<Box<dyn Finder + 'a>> {
    let is_small = references.len() * references.last()?.len() <= FEW_SYMBOLS;
    if is_small && wildcards.is_none() {
        return None;
    }
    let finish = move |count, a, b| from_edits(R::edits(count, a, b), a, b);
    let scale = Scale { from_edits: Box::new(from_edits), wildcards };
    Some(Box::new(EditFinder::<R> {
        shelves: Shelf::all(references, limits, &scale),
        references: references.to_vec(),
        scale,
        pack: Box::new(move |rows| bits::prepare::<R>(rows, finish)),
        panels: references.chunks(PANEL).map(|_| OnceLock::new()).collect(),
        scratch: Mutex::default(),
        recurrence: PhantomData,
    }))
}

/// How edits become distances, and back.
struct Scale {
    from_edits: Box<FromEdits>,
    wildcards: Option<Wildcards>,
}

impl Scale {
    fn distance(&self, edits: usize, a: &[Symbol], b: &[Symbol]) -> f32 {
        match self.wildcards {
            Some(wildcards) => (wildcards.distance)(edits, a, b),
            None => (self.from_edits)(edits as f32, a.len() as f32, b.len() as f32),
        }
    }

    /// Whether sequences of these lengths can be within `radius`.
    fn allows(&self, a: usize, b: usize, radius: f32) -> bool {
        (self.from_edits)(a.abs_diff(b) as f32, a as f32, b as f32) <= radius
    }

    /// The most edits that keep sequences of these lengths within `radius`, or else 0.
    fn most_edits(&self, a: usize, b: usize, radius: f32) -> usize {
        last_where(0..a + b + 1, |edits| {
            (self.from_edits)(edits as f32, a as f32, b as f32) <= radius
        })
    }

    /// The [`most_edits`](Self::most_edits) for one length against any of the `others`.
    fn most_edits_among(&self, len: usize, others: &RangeInclusive<usize>, radius: f32) -> usize {
        let (&shortest, &longest) = (others.start(), others.end());
        let turns = [shortest, len.clamp(shortest, longest), longest];
        let turns = turns.chunk_by(|a, b| a == b).map(|equal| equal[0]);
        turns.map(|other| self.most_edits(len, other, radius)).fold(0, usize::max)
    }

    fn is_wildcard(&self, symbol: Symbol) -> bool {
        self.wildcards.is_some_and(|wildcards| symbol >= wildcards.first)
    }

    fn has_wildcard(&self, row: &[Symbol]) -> bool {
        // Without an early exit, the search for the largest becomes vector instructions.
        self.wildcards.is_some() && self.is_wildcard(row.iter().copied().fold(0, Symbol::max))
    }
}

/// The last number of `range` that `holds`, which all before it must; or the first, if none does.
fn last_where(mut range: Range<usize>, holds: impl Fn(usize) -> bool) -> usize {
    while range.len() > 1 {
        let middle = range.start.midpoint(range.end);
        range = if holds(middle) { middle..range.end } else { range.start..middle };
    }
    range.start
}

struct EditFinder<'a, R> {
    references: Vec<&'a [Symbol]>,
    scale: Scale,
    shelves: Vec<Shelf>,
    pack: Box<Packer>,
    /// Each is packed when a query first needs it.
    panels: Vec<OnceLock<Box<dyn Scorer>>>,
    /// Working memory that is as large as a shelf, kept from one call to the next.
    scratch: Mutex<Vec<Scratch>>,
    recurrence: PhantomData<fn() -> R>,
}

impl<R: Recurrence> Finder for EditFinder<'_, R> {
    fn find(&self, sequences: &[&[Symbol]], lists: &mut [Shortlist]) {
        let mut unscored = Vec::with_capacity(sequences.len());
        self.for_each_query(sequences, lists, |query| unscored.push(query.filter()));
        for panel in 0..self.panels.len() {
            self.score_in_full(panel, sequences, &unscored, lists);
        }
    }

    fn guess(&self, sequences: &[&[Symbol]], lists: &mut [Shortlist]) {
        self.for_each_query(sequences, lists, |query| query.guess());
    }
}

impl<R: Recurrence> EditFinder<'_, R> {
    fn for_each_query(
        &self,
        sequences: &[&[Symbol]],
        lists: &mut [Shortlist],
        mut work: impl FnMut(&mut Query<R>),
    ) {
        let spare = || self.scratch.lock().expect("nothing panics while it holds the scratch");
        let mut scratch = spare().pop().unwrap_or_default();
        for (sequence, list) in sequences.iter().zip(lists) {
            work(&mut Query::new(self, sequence, list, &mut scratch));
        }
        spare().push(scratch);
    }

    /// Scores each sequence against those of its `unscored` references that lie in one panel.
    fn score_in_full(
        &self,
        panel: usize,
        sequences: &[&[Symbol]],
        unscored: &[Range<usize>],
        lists: &mut [Shortlist],
    ) {
        let (first, end) = (panel * PANEL, self.references.len().min((panel + 1) * PANEL));
        let (mut queries, mut slots) = (Vec::new(), end..first);
        for (query, wanted) in unscored.iter().enumerate() {
            let wanted = wanted.start.max(first)..wanted.end.min(end);
            if !wanted.is_empty() {
                queries.push(query);
                slots = slots.start.min(wanted.start)..slots.end.max(wanted.end);
            }
        }
        if queries.is_empty() {
            return;
        }
        // Packing runs on the pool, where a thread that waited for another's could wait for itself.
        let scorer = self.panels[panel].get().unwrap_or_else(|| {
            let scorer = (self.pack)(&self.references[first..end].iter().collect());
            self.panels[panel].get_or_init(|| scorer)
        });
        let rows = Vec::from_iter(queries.iter().map(|&query| sequences[query]));
        let mut distances = vec![0.0; rows.len() * slots.len()];
        scorer.score_into(&rows, slots.start - first..slots.end - first, &mut distances);
        for (query, distances) in queries.into_iter().zip(distances.chunks(slots.len())) {
            for place in Shortlist::at_most(distances, lists[query].radius()) {
                // The packs know no wildcards, so such a reference was aligned with the query.
                if !self.scale.has_wildcard(self.references[slots.start + place]) {
                    lists[query].offer(slots.start + place, distances[place]);
                }
            }
        }
    }
}
