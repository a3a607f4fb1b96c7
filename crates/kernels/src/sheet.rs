//! Where a scorer puts the contents of its lanes.

use std::ops::Range;

use seqlore_core::Symbol;

/// A lane's value, which becomes a score.
pub(crate) trait Count: Copy {
    fn to_f32(self) -> f32;
}

macro_rules! counts {
    ($($lane:ty => $through:ty),*) => {$(
        impl Count for $lane {
            #[inline(always)]
            fn to_f32(self) -> f32 {
                self as $through as f32
            }
        }
    )*};
}

// Every SIMD level can convert `i32`, and a count is at most twice a row's length.
counts!(u8 => i32, u16 => i32, u32 => i32, u64 => i32, f32 => f32);

/// The scores of some sequences against the `wanted` references, row by row.
pub(crate) struct ScoreSheet<'a> {
    pub(crate) wanted: Range<usize>,
    pub(crate) values: &'a mut [f32],
}

impl ScoreSheet<'_> {
    /// Whether any of `slots` is wanted.
    pub(crate) fn wants(&self, slots: &Range<usize>) -> bool {
        slots.start < self.wanted.end && self.wanted.start < slots.end
    }

    /// Stores `lanes` as the scores against `slots`, as far as both reach and are wanted.
    #[inline(always)]
    pub(crate) fn write<T: Count>(&mut self, row: usize, slots: Range<usize>, lanes: &[T]) {
        #[inline(always)]
        fn convert<T: Count>(out: &mut [f32], lanes: &[T]) {
            out.iter_mut().zip(lanes).for_each(|(out, lane)| *out = lane.to_f32());
        }
        let first = slots.start.max(self.wanted.start);
        let end = slots.end.min(self.wanted.end).min(slots.start + lanes.len());
        let at = row * (self.wanted.end - self.wanted.start) + first - self.wanted.start;
        if first + lanes.len() == end {
            // The usual case has a constant length, and becomes vector instructions.
            convert(&mut self.values[at..][..lanes.len()], lanes);
        } else if first < end {
            convert(&mut self.values[at..][..end - first], &lanes[first - slots.start..]);
        }
    }

    /// Stores each sequence's count against one wanted reference.
    pub(crate) fn write_column(&mut self, slot: usize, counts: Vec<usize>) {
        let column = self.values.iter_mut().skip(slot - self.wanted.start);
        column.step_by(self.wanted.len()).zip(counts).for_each(|(out, count)| *out = count as f32);
    }

    /// Replaces each count by `finish(count, reference's length, text's length)`.
    #[inline(always)]
    pub(crate) fn finish(
        &mut self,
        lengths: &[f32],
        texts: &[&[Symbol]],
        finish: impl Fn(f32, f32, f32) -> f32,
    ) {
        let lengths = &lengths[self.wanted.clone()];
        for (text, row) in texts.iter().zip(self.values.chunks_mut(lengths.len().max(1))) {
            let text = text.len() as f32;
            for (value, &reference) in row.iter_mut().zip(lengths) {
                *value = finish(*value, reference, text);
            }
        }
    }
}
