//! A few long vectors side by side, one to a SIMD lane, and sums of them over threads.

use std::ops::Range;

use rayon::prelude::*;
use seqlore_core::ndarray::ArrayView2;
use seqlore_core::{Dense, Result};

use crate::lanes::{LANES, Lanes};

/// Vectors in panels of [`LANES`]. A panel holds one SIMD vector for each coordinate.
pub(super) struct Panels {
    lanes: Vec<Lanes>,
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
        Self { lanes: vec![Lanes::ZERO; count.div_ceil(LANES) * size], size }
    }

    #[inline(always)]
    pub(super) fn iter(&self) -> impl Iterator<Item = &[Lanes]> {
        self.lanes.chunks(self.size.max(1))
    }

    #[inline(always)]
    pub(super) fn iter_mut(&mut self) -> impl Iterator<Item = &mut [Lanes]> {
        self.lanes.chunks_mut(self.size.max(1))
    }

    /// The sum of what `add` puts into panels of `count` vectors for each part of `0..rows`. The
    /// parts are added in order, so the sum is the same on any number of threads.
    pub(super) fn sum_over(
        rows: usize,
        (count, size): (usize, usize),
        add: impl Fn(Range<usize>, &mut Self) -> Result<()> + Sync,
    ) -> Result<Dense> {
        let one = |part: &Range<usize>| {
            let mut sum = Self::zeros(count, size);
            add(part.clone(), &mut sum).map(|()| sum)
        };
        let mut sums = parts(rows, 4 * count).par_iter().map(one).collect::<Result<Vec<_>>>()?;
        let mut total = sums.pop().unwrap_or_else(|| Self::zeros(count, size));
        for sum in sums {
            for (total, part) in total.lanes.iter_mut().zip(sum.lanes) {
                total.0.iter_mut().zip(part.0).for_each(|(total, part)| *total += part);
            }
        }
        let value = |(i, j): (usize, usize)| total.lanes[i / LANES * size + j].0[i % LANES];
        Ok(Dense::from_shape_fn((count, size), value))
    }
}

/// Cuts `0..rows` into 1, 2, 4, 8 or 16 parts, each worth a thread and of `least` rows or more.
pub(super) fn parts(rows: usize, least: usize) -> Vec<Range<usize>> {
    let count = 1 << (rows / least.max(256)).clamp(1, 16).ilog2();
    (0..count).map(|part| rows * part / count..rows * (part + 1) / count).collect()
}
