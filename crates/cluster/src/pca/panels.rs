//! A few long vectors side by side, one to a SIMD lane, and sums of them over threads.

use std::ops::Range;

use rayon::prelude::*;
use seqlore_core::ndarray::ArrayView2;
use seqlore_core::{Dense, Result};

use crate::lanes::{LANES, Lanes};

/// Vectors in panels of [`LANES`]. A panel holds one SIMD vector for each coordinate.
pub(super) struct Panels {
    lanes: Vec<Lanes>,
    count: usize,
    size: usize,
}

impl Panels {
    /// The rows of `vectors`.
    pub(super) fn new(vectors: ArrayView2<f32>) -> Self {
        let mut panels = Self::zeros(vectors.nrows(), vectors.ncols());
        for (i, vector) in vectors.outer_iter().enumerate() {
            let panel = &mut panels.lanes[i / LANES * panels.size..];
            panel.iter_mut().zip(vector).for_each(|(lanes, &value)| lanes.0[i % LANES] = value);
        }
        panels
    }

    fn zeros(count: usize, size: usize) -> Self {
        Self { lanes: vec![Lanes::ZERO; count.div_ceil(LANES) * size], count, size }
    }

    #[inline(always)]
    pub(super) fn iter(&self) -> impl Iterator<Item = &[Lanes]> {
        self.lanes.chunks(self.size.max(1))
    }

    #[inline(always)]
    pub(super) fn iter_mut(&mut self) -> impl Iterator<Item = &mut [Lanes]> {
        self.lanes.chunks_mut(self.size.max(1))
    }

    /// The sum of what `add` puts into panels like these for each of `parts`, as rows. The parts
    /// are added in order, so the sum is the same on any number of threads.
    pub(super) fn sum_over(
        &self,
        parts: &[Range<usize>],
        add: impl Fn(Range<usize>, &mut Self) -> Result<()> + Sync,
    ) -> Result<Dense> {
        let one = |part: &Range<usize>| {
            let mut sum = Self::zeros(self.count, self.size);
            add(part.clone(), &mut sum).map(|()| sum)
        };
        let mut sums = parts.par_iter().map(one).collect::<Result<Vec<_>>>()?;
        let mut total = sums.pop().unwrap_or_else(|| Self::zeros(self.count, self.size));
        for sum in sums {
            for (total, part) in total.lanes.iter_mut().zip(sum.lanes) {
                total.0.iter_mut().zip(part.0).for_each(|(total, part)| *total += part);
            }
        }
        let value = |(i, j): (usize, usize)| total.lanes[i / LANES * self.size + j].0[i % LANES];
        Ok(Dense::from_shape_fn((self.count, self.size), value))
    }
}

/// Cuts `0..rows` into at most 16 parts, each worth handing to a thread.
pub(super) fn parts(rows: usize) -> Vec<Range<usize>> {
    let step = rows.div_ceil(16).max(512);
    (0..rows).step_by(step).map(|first| first..(first + step).min(rows)).collect()
}
