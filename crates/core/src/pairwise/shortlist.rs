//! The best references so far for one sequence.

use std::cmp::Ordering;

use super::{Limits, Neighbour};

/// Collects what a [`Finder`](crate::Finder) offers for one sequence, and keeps what the search's
/// [`Limits`] allow.
#[derive(Debug)]
pub struct Shortlist<'a> {
    /// For each distinct reference, the place of its first copy, which settles ties.
    first_copies: &'a [usize],
    top: usize,
    radius: f32,
    /// At the radius itself, only references whose first copy comes before this can still get in.
    last_place: usize,
    /// The length at which `kept` is next cut down to the `top`.
    full: usize,
    kept: Vec<Neighbour>,
}

impl<'a> Shortlist<'a> {
    /// A list for as many of the first references as there are `first_copies`.
    pub(super) fn new(first_copies: &'a [usize], limits: Limits) -> Self {
        let top = limits.top.unwrap_or(usize::MAX);
        let radius = limits.radius.map_or(f32::INFINITY, |radius| radius as f32);
        Self { first_copies, top, radius, last_place: usize::MAX, full: top, kept: Vec::new() }
    }

    /// How many of the references, from the first, are wanted. Later ones are ignored.
    pub fn wanted(&self) -> usize {
        self.first_copies.len()
    }

    /// The most references that it keeps.
    pub fn top(&self) -> usize {
        self.top
    }

    /// The largest distance that is still of interest. It shrinks as the list fills.
    #[inline]
    pub fn radius(&self) -> f32 {
        self.radius
    }

    /// Considers a reference. One that is offered twice counts once, at the smaller distance.
    #[inline]
    pub fn offer(&mut self, reference: usize, distance: f32) {
        let Some(&place) = self.first_copies.get(reference) else { return };
        if (distance, place) < (self.radius, self.last_place) {
            self.kept.push(Neighbour { row: reference, distance: distance.abs() });
            if self.kept.len() >= self.full {
                self.cut();
            }
        }
    }

    /// The places of the `values` that are at most `limit`. It is quick if they are few.
    #[doc(hidden)]
    #[inline]
    pub fn at_most(values: &[f32], limit: f32) -> impl Iterator<Item = usize> {
        const CHUNK: usize = 32;
        // Without an early exit, the test of a chunk becomes vector instructions.
        let has_any = move |chunk: &[f32]| chunk.iter().fold(false, |any, &it| any | (it <= limit));
        let chunks = values.chunks(CHUNK).enumerate().filter(move |(_, chunk)| has_any(chunk));
        let places = chunks.flat_map(|(at, chunk)| at * CHUNK..at * CHUNK + chunk.len());
        places.filter(move |&place| values[place] <= limit)
    }

    pub(super) fn len(&self) -> usize {
        self.kept.len()
    }

    /// The distinct references that were kept, nearest first.
    pub(super) fn finish(mut self) -> Vec<Neighbour> {
        self.cut();
        self.kept
    }

    fn cut(&mut self) {
        let Self { first_copies, kept, .. } = self;
        kept.sort_unstable_by(|a, b| a.row.cmp(&b.row).then(by_distance(a, b)));
        kept.dedup_by_key(|found| found.row);
        kept.sort_unstable_by(|a, b| {
            by_distance(a, b).then_with(|| first_copies[a.row].cmp(&first_copies[b.row]))
        });
        kept.truncate(self.top);
        if let Some(last) = kept.get(self.top - 1) {
            (self.radius, self.last_place) = (last.distance, first_copies[last.row]);
        }
        // Room in proportion to the list keeps the cost of sorting small for each offer.
        self.full = self.top.max(kept.len() + kept.len().div_ceil(4));
    }
}

pub(super) fn by_distance(a: &Neighbour, b: &Neighbour) -> Ordering {
    a.distance.total_cmp(&b.distance)
}
