//! Turns the matches between distinct rows into matches between all of their copies.

use rayon::prelude::*;

use super::catalogue::Selection;
use super::search::check_matches;
use super::shortlist::by_distance;
use super::{Neighbour, Neighbours};
use crate::{Context, Result};

/// The places at which each distinct reference stands.
pub(super) struct Copies {
    places: Vec<usize>,
    offsets: Vec<usize>,
    firsts: Vec<usize>,
}

impl Copies {
    pub(super) fn new(references: &Selection) -> Self {
        let slots = &references.slot_of_input;
        let (mut offsets, mut firsts) = (vec![0], Vec::with_capacity(references.rows.len()));
        for places in references.inputs.chunk_by(|&a, &b| slots[a] == slots[b]) {
            offsets.push(offsets[firsts.len()] + places.len());
            firsts.push(places[0]);
        }
        Self { places: references.inputs.clone(), offsets, firsts }
    }

    /// The first place of each.
    pub(super) fn firsts(&self) -> &[usize] {
        &self.firsts
    }

    /// The places of one, in rising order.
    pub(super) fn of(&self, slot: usize) -> &[usize] {
        &self.places[self.offsets[slot]..self.offsets[slot + 1]]
    }

    /// The neighbours of each query, from those `found` for its distinct row. A query keeps the
    /// `top` nearest among the references from its `first_place` on.
    pub(super) fn expand(
        &self,
        found: &[Vec<Neighbour>],
        slot_of_query: &[u32],
        top: Option<usize>,
        first_place: impl Fn(usize) -> usize + Sync,
        context: &Context,
    ) -> Result<Neighbours> {
        let top = top.unwrap_or(usize::MAX);
        let matches = |query: usize| {
            let first = first_place(query);
            found[slot_of_query[query] as usize].iter().map(move |found| {
                let places = self.of(found.row);
                let places = &places[places.partition_point(|&place| place < first)..];
                (&places[..places.len().min(top)], found.distance)
            })
        };
        // Counting first refuses too many matches before any is made.
        let mut offsets = vec![0];
        for query in 0..slot_of_query.len() {
            let count: usize = matches(query).map(|(places, _)| places.len()).sum();
            offsets.push(offsets[query] + count.min(top));
            if query % 4096 == 0 || query + 1 == slot_of_query.len() {
                check_matches(offsets[query + 1], context)?;
            }
        }

        let mut all = vec![Neighbour::default(); offsets[slot_of_query.len()]];
        let mut rest = all.as_mut_slice();
        let outs = offsets.windows(2).filter_map(|ends| rest.split_off_mut(..ends[1] - ends[0]));
        let outs = Vec::from_iter(outs).into_par_iter().enumerate().with_min_len(1024);
        outs.for_each_init(Vec::new, |sorted, (query, out)| {
            sorted.clear();
            for (places, distance) in matches(query) {
                sorted.extend(places.iter().map(|&row| Neighbour { row, distance }));
            }
            sorted.sort_unstable_by(|a, b| by_distance(a, b).then(a.row.cmp(&b.row)));
            out.copy_from_slice(&sorted[..out.len()]);
        });
        Ok(Neighbours { all, offsets })
    }
}
