//! Products of a few vectors with rows less their mean, which is never stored.

use std::ops::Range;

use fearless_simd::{Level, dispatch, f32x16, prelude::*};
use rayon::prelude::*;
use seqlore_core::ndarray::ArrayView2;
use seqlore_core::{Context, Dense, Result};

use super::panels::{self, Panels};
use crate::checks;
use crate::lanes::{LANES, Lanes};

/// Rows that are multiplied at once.
const GROUP: usize = 8;

/// Rows of at least one feature, end to end, and their mean.
pub(super) struct Centred<'a> {
    pub(super) values: &'a [f32],
    pub(super) mean: &'a [f32],
}

/// The mean of each feature and the sum of their variances, for `shares` that sum to 1.
pub(super) fn moments(values: &[f32], width: usize, shares: &[f64]) -> Result<(Vec<f32>, f64)> {
    let origin = &values[..width];
    let of_part = |part: Range<usize>| {
        let (mut sums, mut squares) = (vec![0.0; width], vec![0.0; width]);
        dispatch!(Level::new(), _ => {
            for (row, share) in values[part.start * width..].chunks(width).zip(&shares[part]) {
                let offsets = row.iter().zip(origin).map(|(value, from)| f64::from(value - from));
                for ((sum, square), offset) in sums.iter_mut().zip(&mut squares).zip(offsets) {
                    *sum += share * offset;
                    *square += share * offset * offset;
                }
            }
        });
        (sums, squares.iter().sum::<f64>())
    };
    let parts: Vec<_> = panels::parts(shares.len(), 0).into_par_iter().map(of_part).collect();
    let offsets: Vec<f64> = (0..width).map(|j| parts.iter().map(|part| part.0[j]).sum()).collect();
    let variance = parts.iter().map(|part| part.1).sum::<f64>()
        - offsets.iter().map(|offset| offset * offset).sum::<f64>();
    if !(variance as f32).is_finite() {
        return Err(checks::not_finite());
    }
    let mean = origin.iter().zip(offsets).map(|(&from, offset)| (f64::from(from) + offset) as f32);
    Ok((mean.collect(), variance.max(0.0)))
}

impl Centred<'_> {
    /// Each of `vectors` times the covariance matrix, in one pass over the rows.
    pub(super) fn covariance_times(
        &self,
        vectors: ArrayView2<f32>,
        shares: &[f64],
        context: &Context,
    ) -> Result<Dense> {
        let (count, vectors) = (vectors.nrows(), Panels::new(vectors));
        self.sum_groups(count, shares, context, |group, shares, sums| {
            dispatch!(Level::new(), simd => {
                for (panel, sums) in vectors.iter().zip(sums.iter_mut()) {
                    spread(group, scores(simd, group, panel), shares, sums);
                }
            });
        })
    }

    /// The covariance matrix.
    pub(super) fn covariance(&self, shares: &[f64], context: &Context) -> Result<Dense> {
        let half = self.sum_groups(self.mean.len(), shares, context, |group, shares, sums| {
            dispatch!(Level::new(), simd => {
                for (run, sums) in sums.iter_mut().enumerate() {
                    let mut own = [f32x16::splat(simd, 0.0); GROUP];
                    own.iter_mut().zip(&group[run]).for_each(|(own, row)| *own = row.load(simd));
                    spread(&group[run..], own, shares, &mut sums[run * LANES..]);
                }
            });
        });
        half.map(|half| Dense::from_shape_fn(half.dim(), |(i, j)| half[[i.min(j), i.max(j)]]))
    }

    /// The `count` vectors that `add` sums from each group of rows and their shares.
    fn sum_groups(
        &self,
        count: usize,
        shares: &[f64],
        context: &Context,
        add: impl Fn(&[[Lanes; GROUP]], [f32; GROUP], &mut Panels) + Sync,
    ) -> Result<Dense> {
        Panels::sum_over(shares.len(), (count, self.mean.len()), |part, sums| {
            let mut group = self.group();
            for (first, shares) in part.clone().step_by(GROUP).zip(shares[part].chunks(GROUP)) {
                context.check()?;
                dispatch!(Level::new(), simd => self.load(simd, first..first + shares.len(), &mut group));
                add(
                    &group,
                    std::array::from_fn(|i| shares.get(i).map_or(0.0, |&s| s as f32)),
                    sums,
                );
            }
            Ok(())
        })
    }

    /// The dot product of each row with each of `vectors`.
    pub(super) fn project(&self, vectors: ArrayView2<f32>) -> Dense {
        const TASK: usize = 256;
        let (count, panels) = (vectors.nrows(), Panels::new(vectors));
        let mut out = Dense::zeros((self.values.len() / self.mean.len(), count));
        let tasks = out.as_slice_mut().unwrap_or_default().par_chunks_mut(TASK * count.max(1));
        tasks.enumerate().for_each(|(task, out)| {
            let mut group = self.group();
            for (first, out) in (task * TASK..).step_by(GROUP).zip(out.chunks_mut(GROUP * count)) {
                dispatch!(Level::new(), simd => {
                    self.load(simd, first..first + out.len() / count, &mut group);
                    for (column, panel) in (0..).step_by(LANES).zip(panels.iter()) {
                        for (row, score) in out.chunks_mut(count).zip(scores(simd, &group, panel)) {
                            row[column..].iter_mut().zip(score.to_array()).for_each(|(a, b)| *a = b);
                        }
                    }
                });
            }
        });
        out
    }

    /// Room for a group of rows: for each run of [`LANES`] features, a vector from each row.
    fn group(&self) -> Vec<[Lanes; GROUP]> {
        vec![[Lanes::ZERO; GROUP]; self.mean.len().div_ceil(LANES)]
    }

    /// Centring before multiplying keeps the precision of rows that are nearly alike.
    #[inline(always)]
    fn load<S: Simd>(&self, simd: S, rows: Range<usize>, group: &mut [[Lanes; GROUP]]) {
        let width = self.mean.len();
        let (means, last_means) = self.mean.as_chunks();
        for (member, row) in rows.enumerate() {
            let (runs, last) = self.values[row * width..][..width].as_chunks();
            for ((group, run), mean) in group.iter_mut().zip(runs).zip(means) {
                let run = f32x16::load_array_ref(simd, run);
                group[member].store(run - f32x16::load_array_ref(simd, mean));
            }
            for (lane, (value, mean)) in last.iter().zip(last_means).enumerate() {
                group[runs.len()][member].0[lane] = value - mean;
            }
        }
    }
}

/// The dot products of each row of a group with the vectors of a panel.
#[inline(always)]
fn scores<S: Simd>(simd: S, group: &[[Lanes; GROUP]], panel: &[Lanes]) -> [f32x16<S>; GROUP] {
    let mut scores = [f32x16::splat(simd, 0.0); GROUP];
    for (rows, panel) in group.iter().zip(panel.chunks(LANES)) {
        for (feature, vectors) in (0..LANES).zip(panel) {
            let vectors = vectors.load(simd);
            for (score, row) in scores.iter_mut().zip(rows) {
                *score = vectors.mul_add(row.0[feature], *score);
            }
        }
    }
    scores
}

/// Adds each row of a group, times its scores and its share, to the vectors of a panel.
#[inline(always)]
fn spread<S: Simd>(
    group: &[[Lanes; GROUP]],
    mut scores: [f32x16<S>; GROUP],
    shares: [f32; GROUP],
    panel: &mut [Lanes],
) {
    scores.iter_mut().zip(shares).for_each(|(score, share)| *score *= share);
    for (rows, panel) in group.iter().zip(panel.chunks_mut(LANES)) {
        for (feature, sums) in (0..LANES).zip(panel) {
            let mut sum = sums.load(scores[0].simd);
            for (score, row) in scores.iter().zip(rows) {
                sum = score.mul_add(row.0[feature], sum);
            }
            sums.store(sum);
        }
    }
}
