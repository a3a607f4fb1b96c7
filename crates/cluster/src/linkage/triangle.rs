//! A distance matrix that shrinks in place, and the pass that finds each row's nearest other.
//!
//! Only the distances from a row to later rows lie side by side. Following a column costs a cache
//! miss for each value, so everything here reads along rows.

use fearless_simd::{Level, dispatch, f32x16, prelude::*, u32x16};
use rayon::prelude::*;

use crate::lanes::LANES;

/// Rows in one task.
const TASK: usize = 128;

/// The most columns that are read together.
const COLUMNS: usize = 256;

/// For each row, its distances to the later rows.
pub(super) struct Triangle<'a>(pub(super) Vec<&'a mut [f32]>);

/// The first nearest other row of each row. A distance is infinite where there is none.
pub(super) struct Nearest {
    pub(super) distances: Vec<f32>,
    pub(super) rows: Vec<u32>,
}

impl Nearest {
    fn none(rows: usize) -> Self {
        Self { distances: vec![f32::INFINITY; rows], rows: vec![0; rows] }
    }

    #[inline(always)]
    fn offer(&mut self, row: usize, distance: f32, other: u32) {
        if (distance, other) < (self.distances[row], self.rows[row]) {
            (self.distances[row], self.rows[row]) = (distance, other);
        }
    }

    fn merge(mut self, other: Self) -> Self {
        for (row, (distance, other)) in other.distances.into_iter().zip(other.rows).enumerate() {
            self.offer(row, distance, other);
        }
        self
    }

    /// Offers `row` to each later row, and the nearest of those to it. Rows must come in order.
    #[inline(always)]
    fn scan<S: Simd>(&mut self, simd: S, row: usize, later: &[f32]) {
        let (runs, rest) = later.as_chunks();
        let distances = self.distances[row + 1..].as_chunks_mut().0;
        let rows = self.rows[row + 1..].as_chunks_mut().0;
        let own = u32x16::splat(simd, row as u32);
        let mut columns = u32x16::from_fn(simd, |lane| (row + 1 + lane) as u32);
        let (mut least, mut places) = (f32x16::splat(simd, f32::INFINITY), columns);
        for ((run, distances), rows) in runs.iter().zip(distances).zip(rows) {
            let run = f32x16::load_array_ref(simd, run);
            let known = f32x16::load_array_ref(simd, distances);
            run.simd_lt(known).select(own, u32x16::load_array_ref(simd, rows)).store_array(rows);
            run.min(known).store_array(distances);
            places = run.simd_lt(least).select(columns, places);
            least = run.min(least);
            columns += LANES as u32;
        }
        let distance = least.reduce_min();
        let places = least.simd_eq(distance).select(places, u32x16::splat(simd, u32::MAX));
        self.offer(row, distance, places.reduce_min());
        for (column, &distance) in (row + 1 + runs.len() * LANES..).zip(rest) {
            self.offer(row, distance, column as u32);
            self.offer(column, distance, row as u32);
        }
    }
}

impl Triangle<'_> {
    /// In one threaded pass: lets `edit` change each row that is kept, drops the other rows and
    /// their columns, and finds the nearest neighbours in what is left.
    pub(super) fn sweep(
        &mut self,
        kept: &[bool],
        edit: impl Fn(usize, &mut [f32]) + Sync,
    ) -> Nearest {
        let flags: Vec<u32> = kept.iter().map(|&kept| kept.into()).collect();
        let mut rows: Vec<_> = self.0.drain(..).enumerate().filter(|(row, _)| kept[*row]).collect();
        let side = rows.len();
        let tasks = rows.par_chunks_mut(TASK).with_max_len(1).enumerate().map(|(task, rows)| {
            let mut nearest = Nearest::none(side);
            dispatch!(Level::new(), simd => {
                for (row, (old_row, later)) in (task * TASK..).zip(rows) {
                    edit(*old_row, later);
                    if later.len() > side - row - 1 {
                        compress(simd, later, &flags[*old_row + 1..]);
                        *later = &mut std::mem::take(later)[..side - row - 1];
                    }
                    nearest.scan(simd, row, later);
                }
            });
            nearest
        });
        let nearest = tasks.reduce_with(Nearest::merge);
        self.0.extend(rows.into_iter().map(|(_, later)| later));
        nearest.unwrap_or(Nearest::none(0))
    }

    /// For each pair `(a, b)`, the distances to `b` from the rows between them. The pairs must come
    /// in the order of `b`, which lets them share cache lines.
    pub(super) fn between(&self, pairs: &[(usize, usize)]) -> Vec<Vec<f32>> {
        let of_group = |pairs: &[(usize, usize)]| {
            let column =
                |(place, &(a, b)): (usize, &(usize, usize))| (a, b, vec![0.0; b - a - 1], place);
            let mut columns: Vec<_> = pairs.iter().enumerate().map(column).collect();
            columns.sort_unstable_by_key(|&(a, ..)| a);
            let (start, end, mut begun) = (pairs[0].1, pairs[pairs.len() - 1].1, 0);
            for (row, later) in self.0[..end].iter().enumerate() {
                begun += columns[begun..].iter().take_while(|(a, ..)| *a < row).count();
                let wanted = &later[start.saturating_sub(row + 1)..end - row];
                if wanted.len() < 2 * LANES * begun {
                    prefetch(wanted);
                }
                for (a, b, values, _) in &mut columns[..begun] {
                    if let Some(value) = values.get_mut(row - *a - 1) {
                        *value = later[*b - row - 1];
                    }
                }
            }
            columns.sort_unstable_by_key(|&(.., place)| place);
            columns.into_iter().map(|(_, _, values, _)| values)
        };
        let group = pairs.len().div_ceil(2 * rayon::current_num_threads()).clamp(LANES, COLUMNS);
        pairs.par_chunks(group).with_max_len(1).flat_map_iter(of_group).collect()
    }
}

/// Reads each cache line in order, which memory serves far faster than the scattered reads to come.
#[inline(always)]
pub(super) fn prefetch(values: &[f32]) {
    let lines = values.as_chunks::<LANES>().0;
    std::hint::black_box(lines.iter().fold(0, |bits, line| bits | line[0].to_bits()));
}

/// Moves the values whose flag is 1 to the front.
#[inline(always)]
fn compress<S: Simd>(simd: S, values: &mut [f32], flags: &[u32]) {
    let (runs, rest) = flags.as_chunks::<LANES>();
    let mut end = 0;
    for (run, flags) in runs.iter().enumerate() {
        let kept = u32x16::load_array_ref(simd, flags).simd_eq(1);
        let packed = f32x16::from_slice(simd, &values[run * LANES..][..LANES]).compress(kept);
        packed.store_slice(&mut values[end..][..LANES]);
        end += kept.to_bitmask().count_ones() as usize;
    }
    for (place, &flag) in (runs.len() * LANES..).zip(rest) {
        values[end] = values[place];
        end += flag as usize;
    }
}
