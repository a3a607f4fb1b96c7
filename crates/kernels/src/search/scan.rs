//! Compares queries with whole ranges of references, which are packed into SIMD lanes.

use std::ops::Range;
use std::sync::OnceLock;

use seqlore_core::pairwise::Shortlist;
use seqlore_core::{Scorer, Sequences, Symbol};

use super::EditFinder;
use crate::bits::{PackedBand, Recurrence, packed_band};

/// References up to this long fit in one lane, where a band would save nothing.
pub(crate) const SHORT: usize = 64;

/// The short references in a panel, and the long ones.
const PANELS: [usize; 2] = [1024, 256];

/// The long references that are aligned before the radius is read again.
const ALIGNED_TOGETHER: usize = 64;

/// Some neighbouring references. They are packed when a query first needs them.
pub(super) struct Panel {
    slots: Range<usize>,
    packed: OnceLock<Packed>,
}

enum Packed {
    Short(Box<dyn Scorer>),
    Long(Box<dyn PackedBand>),
}

impl Panel {
    /// The panels of `references`, which are sorted by length.
    pub(super) fn all(references: &[&[Symbol]]) -> Vec<Self> {
        let short = references.partition_point(|row| row.len() <= SHORT);
        let mut panels = Vec::new();
        for (slots, size) in [0..short, short..references.len()].into_iter().zip(PANELS) {
            for start in slots.clone().step_by(size) {
                let slots = start..slots.end.min(start + size);
                panels.push(Self { slots, packed: OnceLock::new() });
            }
        }
        panels
    }

    /// Those of `slots` that lie in it, counted from its first.
    fn part(&self, slots: &Range<usize>) -> Range<usize> {
        let Range { start, end } = self.slots;
        slots.start.clamp(start, end) - start..slots.end.clamp(start, end) - start
    }
}

impl<R: Recurrence> EditFinder<'_, R> {
    /// Compares each sequence with those of its `unscored` references that lie in `panel`.
    pub(super) fn scan(
        &self,
        panel: &Panel,
        sequences: &[&[Symbol]],
        unscored: &[Range<usize>],
        lists: &mut [Shortlist],
    ) {
        let parts = unscored.iter().map(|slots| panel.part(slots)).enumerate();
        let parts = Vec::from_iter(parts.filter(|(_, part)| !part.is_empty()));
        let Some(start) = parts.iter().map(|(_, part)| part.start).min() else { return };
        let end = parts.iter().map(|(_, part)| part.end).fold(start, usize::max);
        let references = &self.references[panel.slots.clone()];
        // The packs know no wildcards, so a reference that has one was aligned on its own.
        let offer = |list: &mut Shortlist, place: usize, distance| {
            if !self.scale.has_wildcard(references[place]) {
                list.offer(panel.slots.start + place, distance);
            }
        };

        match self.packed(panel) {
            Packed::Short(scorer) => {
                let rows = Vec::from_iter(parts.iter().map(|&(query, _)| sequences[query]));
                let mut distances = vec![0.0; rows.len() * (end - start)];
                scorer.score_into(&rows, start..end, &mut distances);
                for (&(query, _), distances) in parts.iter().zip(distances.chunks(end - start)) {
                    for place in Shortlist::at_most(distances, lists[query].radius()) {
                        offer(&mut lists[query], start + place, distances[place]);
                    }
                }
            }
            Packed::Long(packs) => {
                for first in (0..end).step_by(ALIGNED_TOGETHER) {
                    for (query, part) in &parts {
                        let (sequence, list) = (sequences[*query], &mut lists[*query]);
                        let part = part.start.max(first)..part.end.min(first + ALIGNED_TOGETHER);
                        if part.is_empty() {
                            continue;
                        }
                        let lengths = references[part.start].len()..=references[part.end - 1].len();
                        let most = self.scale.most_edits(sequence.len(), &lengths, list.radius());
                        packs.edits(sequence, part, most, &mut |place, edits| {
                            offer(
                                list,
                                place,
                                self.scale.distance(edits, sequence, references[place]),
                            );
                        });
                    }
                }
            }
        }
    }

    fn packed<'p>(&self, panel: &'p Panel) -> &'p Packed {
        // Packing runs on the pool, where a thread that waited for another's could wait for itself.
        panel.packed.get().unwrap_or_else(|| {
            let rows: Sequences = self.references[panel.slots.clone()].iter().collect();
            let packed = match rows[0].len() {
                ..=SHORT => Packed::Short((self.scale.pack)(&rows)),
                _ => Packed::Long(packed_band::<R>(&rows)),
            };
            panel.packed.get_or_init(|| packed)
        })
    }
}
