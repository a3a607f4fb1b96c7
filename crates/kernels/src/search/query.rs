//! Takes one query through the filters.

use std::ops::{Range, RangeInclusive};

use seqlore_core::Symbol;
use seqlore_core::pairwise::Shortlist;

use super::EditFinder;
use super::costs::{self, Costs};
use super::segments::{Bucket, Segments};
use super::shelf::Shelf;
use crate::bits::{Pattern, Recurrence};

/// The segments, from the start, by which near references are guessed.
const GUESSED_BY: usize = 12;

/// The references that are aligned before the radius is read again.
const ALIGNED_TOGETHER: usize = 64;

/// Memory that one query after another can use.
#[derive(Default)]
pub(super) struct Scratch {
    buckets: Vec<Bucket>,
    /// For each row of a shelf, the segments that it shares with the query. It is left as zeros.
    shared: Vec<u16>,
}

/// The references of one shelf that a query's length allows.
struct Reach<'f> {
    shelf: &'f Shelf,
    slots: Range<usize>,
    lengths: RangeInclusive<usize>,
    /// The most edits that any of them may need.
    edits: usize,
    costs: Costs,
}

impl Reach<'_> {
    /// The time to compare the query with them all.
    fn unfiltered(&self) -> f32 {
        self.costs.align(self.slots.len()).min(self.costs.scan(self.slots.len()))
    }

    /// The slots, counted from the shelf's first.
    fn rows(&self) -> Range<usize> {
        self.slots.start - self.shelf.slots.start..self.slots.end - self.shelf.slots.start
    }
}

pub(super) struct Query<'f, 'l, R> {
    finder: &'f EditFinder<'f, R>,
    symbols: &'f [Symbol],
    list: &'f mut Shortlist<'l>,
    scratch: &'f mut Scratch,
    has_wildcard: bool,
    /// It is made when the first reference needs aligning.
    pattern: Option<Pattern<'f>>,
}

impl<'f, 'l, R: Recurrence> Query<'f, 'l, R> {
    pub(super) fn new(
        finder: &'f EditFinder<'f, R>,
        symbols: &'f [Symbol],
        list: &'f mut Shortlist<'l>,
        scratch: &'f mut Scratch,
    ) -> Self {
        let has_wildcard = finder.scale.has_wildcard(symbols);
        Self { finder, symbols, list, scratch, has_wildcard, pattern: None }
    }

    /// Offers the references within the radius, but for a range that is cheaper to scan.
    pub(super) fn filter(&mut self) -> Range<usize> {
        let mut unscored = 0..0;
        for shelf in &self.finder.shelves {
            let Some(reach) = self.reach(shelf) else { continue };
            let candidates = self.candidates(&reach);
            let count = candidates.as_ref().map_or(reach.slots.len(), Vec::len);
            let aligning = reach.costs.align(count.saturating_sub(shelf.wild.len()));
            if reach.costs.scan(reach.slots.len()) < aligning {
                let start = if unscored.is_empty() { reach.slots.start } else { unscored.start };
                unscored = start..reach.slots.end;
                self.align(&shelf.wild, &reach.lengths);
            } else {
                self.align(&candidates.unwrap_or_else(|| reach.slots.collect()), &reach.lengths);
            }
        }
        unscored
    }

    /// Offers the references that share the most of their first segments with the query.
    pub(super) fn guess(&mut self) {
        let (mut likely, mut edits, mut unfiltered) = (Vec::new(), 0, 0.0);
        for shelf in &self.finder.shelves {
            let Some(reach) = self.reach(shelf) else { continue };
            (edits, unfiltered) = (edits.max(reach.edits), unfiltered + reach.unfiltered());
            let Some(segments) = &shelf.segments else { continue };
            let places =
                segments.places(self.symbols.len(), &reach.lengths, reach.edits, segments.count);
            if self.look_up(segments, places.take(GUESSED_BY), &reach, reach.unfiltered() / 4.0) {
                let Scratch { buckets, shared } = &mut *self.scratch;
                segments.tally(buckets, shared, 1, |row, count| {
                    if reach.slots.contains(&(shelf.slots.start + row)) {
                        likely.push((usize::from(count) * segments.k, shelf.slots.start + row));
                    }
                });
            }
        }
        let (len, top) = (self.symbols.len(), self.list.top());
        if likely.len() > top {
            likely.select_nth_unstable_by(top, |a, b| b.0.cmp(&a.0));
            likely.truncate(top);
        }
        let mut slots = Vec::from_iter(likely.into_iter().map(|(_, slot)| slot));
        if slots.len() < top && self.list.radius() == f32::INFINITY {
            // Any references give some radius, and those of the query's length give a small one.
            let wanted = &self.finder.references[..self.list.wanted()];
            let end = wanted.len().min(wanted.partition_point(|row| row.len() < len) + top);
            slots.extend(end.saturating_sub(top)..end);
        }
        if 2.0 * Costs::new(len, len, edits).align(slots.len()) < unfiltered {
            slots.sort_unstable();
            let length =
                |slot: Option<&usize>| slot.map_or(0, |&it| self.finder.references[it].len());
            self.align(&slots, &(length(slots.first())..=length(slots.last())));
        }
    }

    /// The references of `shelf` that are wanted and whose length allows a match, if there are any.
    fn reach(&self, shelf: &'f Shelf) -> Option<Reach<'f>> {
        let EditFinder { references, scale, .. } = self.finder;
        let (len, radius) = (self.symbols.len(), self.list.radius());
        let rows = references.get(shelf.slots.start..shelf.slots.end.min(self.list.wanted()))?;
        let (shortest, longest) = (rows.first()?.len(), rows.last()?.len());
        let allows = |other: usize| scale.allows(len, other, radius);
        if !allows(len.clamp(shortest, longest)) {
            return None;
        }
        let start = match allows(shortest) {
            true => 0,
            false => rows.partition_point(|row| row.len() < len && !allows(row.len())),
        };
        let end = match allows(longest) {
            true => rows.len(),
            false => rows.partition_point(|row| row.len() < len || allows(row.len())),
        };
        let (shortest, longest) = (rows[start..end].first()?.len(), rows[end - 1].len());

        let edits = scale.most_edits(len, &(shortest..=longest), radius);
        let mut costs = Costs::new(len, longest, edits);
        if self.has_wildcard {
            costs.scanning = f32::INFINITY;
        }
        let slots = shelf.slots.start + start..shelf.slots.start + end;
        Some(Reach { shelf, slots, lengths: shortest..=longest, edits, costs })
    }

    /// The slots of the references that share enough segments, unless finding them would not pay.
    fn candidates(&mut self, reach: &Reach) -> Option<Vec<usize>> {
        let segments = reach.shelf.segments.as_ref()?;
        let lost = reach.edits + self.hidden_by_wildcards(segments.k);
        let count = segments.count.min(2 * lost + 4);
        let needed = u16::try_from(count.checked_sub(lost)?).ok().filter(|&needed| needed > 0)?;
        let places = segments.places(self.symbols.len(), &reach.lengths, reach.edits, count);
        if !self.look_up(segments, places, reach, reach.unfiltered() / 2.0) {
            return None;
        }
        let Scratch { buckets, shared } = &mut *self.scratch;
        let mut slots = Vec::new();
        segments.tally(buckets, shared, needed, |row, _| slots.push(reach.shelf.slots.start + row));
        slots.retain(|slot| reach.slots.contains(slot));
        Some(slots)
    }

    /// Fills the scratch with the buckets of the query's k-mers at these `places`. It tells whether
    /// that and counting their postings take less than the `time` allowed.
    fn look_up(
        &mut self,
        segments: &Segments,
        places: impl Iterator<Item = Range<usize>> + Clone,
        reach: &Reach,
        time: f32,
    ) -> bool {
        let probes: usize = places.clone().map(|places| places.len()).sum();
        let time = time - probes as f32 * costs::PROBE;
        if time < 0.0 {
            return false;
        }
        let Scratch { buckets, shared } = &mut *self.scratch;
        buckets.clear();
        segments.look_up(
            self.symbols,
            places,
            &reach.rows(),
            !reach.shelf.wild.is_empty(),
            buckets,
        );
        shared.resize(shared.len().max(reach.shelf.slots.len()), 0);
        buckets.iter().map(Bucket::len).sum::<usize>() as f32 * costs::POSTING <= time
    }

    /// The most segments of `k` symbols that could match where the query has a wildcard. The
    /// look-ups miss them.
    fn hidden_by_wildcards(&self, k: usize) -> usize {
        if !self.has_wildcard {
            return 0;
        }
        // Each segment ends as early as it can, which leaves the most room for the next.
        let (mut hidden, mut free) = (0, 0);
        for (place, &symbol) in self.symbols.iter().enumerate() {
            if place >= free && self.finder.scale.is_wildcard(symbol) {
                (hidden, free) = (hidden + 1, (free + k).max(place + 1));
            }
        }
        hidden
    }

    /// Offers those of the references in `slots` that are within the radius. Their lengths lie
    /// among `lengths`.
    fn align(&mut self, slots: &[usize], lengths: &RangeInclusive<usize>) {
        let EditFinder { references, scale, .. } = self.finder;
        let (symbols, first_wildcard) = (self.symbols, scale.first_wildcard);
        let mut rows: [&[Symbol]; ALIGNED_TOGETHER] = [&[]; _];
        for slots in slots.chunks(ALIGNED_TOGETHER) {
            rows.iter_mut().zip(slots).for_each(|(row, &slot)| *row = references[slot]);
            let most = scale.most_edits(symbols.len(), lengths, self.list.radius());
            let pattern = self.pattern.get_or_insert_with(|| Pattern::new(symbols, first_wildcard));
            pattern.edits::<R>(&rows[..slots.len()], most, &mut |place, edits| {
                self.list.offer(slots[place], scale.distance(edits, symbols, rows[place]));
            });
        }
    }
}
