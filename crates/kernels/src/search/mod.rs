//! Finds the references within a few edits of a query, without comparing it with them all.
//!
//! Three exact filters stand before the full comparison:
//!
//! 1. Lengths that differ by more than the edits allowed rule a reference out.
//! 2. So do too few shared k-mers (`segments`).
//! 3. The rest are aligned within a band, and given up early (`bits::band`).
//!
//! Where so many edits are allowed that the filters would cost more than they save, the references
//! are scanned in SIMD packs (`scan`). That choice (`costs`) changes the time and never the result.

mod costs;
mod query;
mod scale;
mod scan;
mod segments;
mod shelf;

use std::marker::PhantomData;
use std::sync::Mutex;

use seqlore_core::pairwise::{Limits, Shortlist};
use seqlore_core::{Finder, Symbol};

use self::query::{Query, Scratch};
pub(crate) use self::scale::Scale;
use self::scan::Panel;
pub(crate) use self::scan::SHORT;
use self::shelf::Shelf;
use crate::bits::Recurrence;

/// Scoring so few symbols in full is quicker than any filter.
const FEW_SYMBOLS: usize = 1 << 11;

/// The finder for a measure that has this `scale` for the edits of `R`.
pub(crate) fn finder<'a, R: Recurrence>(
    references: &[&'a [Symbol]],
    limits: Limits,
    scale: Scale,
) -> Option<Box<dyn Finder + 'a>> {
    let is_small = references.len() * references.last()?.len() <= FEW_SYMBOLS;
    if is_small && scale.first_wildcard.is_none() {
        return None;
    }
    Some(Box::new(EditFinder::<R> {
        shelves: Shelf::all(references, limits, &scale),
        references: references.to_vec(),
        scale,
        panels: Panel::all(references),
        scratch: Mutex::default(),
        recurrence: PhantomData,
    }))
}

struct EditFinder<'a, R> {
    references: Vec<&'a [Symbol]>,
    scale: Scale,
    shelves: Vec<Shelf>,
    panels: Vec<Panel>,
    /// Working memory that is as large as a shelf, kept from one call to the next.
    scratch: Mutex<Vec<Scratch>>,
    recurrence: PhantomData<fn() -> R>,
}

impl<R: Recurrence> Finder for EditFinder<'_, R> {
    fn find(&self, sequences: &[&[Symbol]], lists: &mut [Shortlist]) {
        let mut unscored = Vec::with_capacity(sequences.len());
        self.for_each_query(sequences, lists, |query| unscored.push(query.filter()));
        for panel in &self.panels {
            self.scan(panel, sequences, &unscored, lists);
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
}
