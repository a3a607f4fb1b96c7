//! Moves scores to their places. For short rows this takes as long as scoring them.

use std::ops::Range;

/// Rows transposed together: a cache line of `f32`.
pub(super) const STRIP: usize = 16;

/// For each column of a panel, the slot that holds its score.
pub(super) enum Order<'a> {
    Scattered(&'a [u32]),
    /// Runs of neighbouring slots, which rows of one length give.
    Runs(Vec<Range<usize>>),
}

impl<'a> Order<'a> {
    pub(super) fn new(slots: &'a [u32]) -> Self {
        let runs = slots.chunk_by(|a, b| a + 1 == *b);
        if 16 * runs.clone().count() > slots.len() {
            return Self::Scattered(slots);
        }
        Self::Runs(runs.map(|run| run[0] as usize..run[0] as usize + run.len()).collect())
    }

    /// Fills `out` with the values of as many of the last columns as it holds.
    pub(super) fn gather(&self, values: &[f32], mut out: &mut [f32]) {
        match self {
            Self::Scattered(slots) => {
                let (fours, last_slots) = slots[slots.len() - out.len()..].as_chunks::<4>();
                let (outs, last_outs) = out.as_chunks_mut::<4>();
                let value = |slot: u32| values[slot as usize];
                outs.iter_mut().zip(fours).for_each(|(out, slots)| *out = slots.map(value));
                last_outs.iter_mut().zip(last_slots).for_each(|(out, &slot)| *out = value(slot));
            }
            Self::Runs(runs) => {
                for run in runs.iter().rev() {
                    let (rest, end) = out.split_at_mut(out.len().saturating_sub(run.len()));
                    if end.is_empty() {
                        break;
                    }
                    end.copy_from_slice(&values[run.end - end.len()..run.end]);
                    out = rest;
                }
            }
        }
    }
}

/// Writes each of `sources`, from its place `from`, down a column of `out`, from column `first`.
pub(super) fn transpose(
    sources: &[&[f32]],
    from: usize,
    out: &mut [f32],
    width: usize,
    first: usize,
) {
    let (height, (eights, rest)) = (out.len() / width, sources.as_chunks::<8>());
    for (column, sources) in (first..).step_by(8).zip(eights) {
        let sources = sources.map(|source| &source[from..][..height]);
        for row in 0..height {
            out[row * width + column..][..8].copy_from_slice(&sources.map(|source| source[row]));
        }
    }
    for (column, source) in (first + 8 * eights.len()..).zip(rest) {
        (0..height).for_each(|row| out[row * width + column] = source[from + row]);
    }
}
