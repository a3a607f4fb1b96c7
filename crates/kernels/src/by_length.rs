//! SIMD lanes are fullest when neighbouring references are about equally long.

use std::ops::Range;

use seqlore_core::{Scorer, Sequences, Symbol};

/// The scorer that `prepare` builds from the references in order of length, answering in the
/// order given. The pairwise driver sorts its references, and then this adds nothing.
pub(crate) fn sorted<'a>(
    references: &Sequences,
    prepare: impl FnOnce(&Sequences) -> Box<dyn Scorer + 'a>,
) -> Box<dyn Scorer + 'a> {
    if references.iter().is_sorted_by_key(<[Symbol]>::len) {
        return prepare(references);
    }
    let mut order: Vec<usize> = (0..references.len()).collect();
    order.sort_by_key(|&row| references[row].len());
    let mut slots = vec![0; order.len()];
    order.iter().enumerate().for_each(|(slot, &row)| slots[row] = slot);
    Box::new(Reordered { inner: prepare(&references.select(&order)), slots })
}

struct Reordered<'a> {
    inner: Box<dyn Scorer + 'a>,
    slots: Vec<usize>,
}

impl Scorer for Reordered<'_> {
    fn score_into(&self, sequences: &[&[Symbol]], references: Range<usize>, out: &mut [f32]) {
        const BATCH: usize = 64;
        let slots = &self.slots[references];
        let (Some(&first), Some(&last)) = (slots.iter().min(), slots.iter().max()) else { return };
        let width = last + 1 - first;
        let mut buffer = vec![0.0; sequences.len().min(BATCH) * width];
        for (batch, out) in sequences.chunks(BATCH).zip(out.chunks_mut(BATCH * slots.len())) {
            self.inner.score_into(batch, first..last + 1, &mut buffer[..batch.len() * width]);
            for (scores, out) in buffer.chunks(width).zip(out.chunks_mut(slots.len())) {
                out.iter_mut().zip(slots).for_each(|(out, slot)| *out = scores[slot - first]);
            }
        }
    }
}
