//! Quadratic forms in a distance matrix: `Σ xᵢ xⱼ dᵢⱼ` over the pairs `i < j`.

use fearless_simd::{Level, dispatch};
use rayon::prelude::*;
use seqlore_core::Condensed;

/// The vectors that are taken together, each in a SIMD lane.
pub(crate) const LANES: usize = 32;

/// One element of each vector.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub(crate) struct Lanes(pub(crate) [f32; LANES]);

/// The form of one vector, in double precision.
pub(crate) fn exact(distances: &Condensed, vector: &[f64]) -> f64 {
    let of_row = |row: usize| {
        if vector[row] == 0.0 {
            return 0.0;
        }
        let later = distances.after(row).iter().zip(&vector[row + 1..]);
        vector[row] * later.map(|(&distance, x)| f64::from(distance) * x).sum::<f64>()
    };
    let rows = (0..distances.len()).into_par_iter().with_min_len(64);
    rows.map(of_row).collect::<Vec<f64>>().iter().sum()
}

/// The form of each lane of `vectors`, to about five digits.
pub(crate) fn of_lanes(distances: &Condensed, vectors: &[Lanes]) -> [f64; LANES] {
    dispatch!(Level::new(), _ => two_rows_at_a_time(distances, vectors))
}

/// Two rows share each load of the vectors, which would otherwise set the pace.
#[inline(always)]
fn two_rows_at_a_time(distances: &Condensed, vectors: &[Lanes]) -> [f64; LANES] {
    let mut forms = [0.0; LANES];
    for row in (0..distances.len().saturating_sub(1)).step_by(2) {
        let (upper, lower) = (distances.after(row), distances.after(row + 1));
        let mut upper_sums = vectors[row + 1].0.map(|x| upper[0] * x);
        let mut lower_sums = [0.0f32; LANES];
        for ((upper, lower), Lanes(x)) in upper[1..].iter().zip(lower).zip(&vectors[row + 2..]) {
            for lane in 0..LANES {
                upper_sums[lane] += upper * x[lane];
                lower_sums[lane] += lower * x[lane];
            }
        }
        for lane in 0..LANES {
            forms[lane] += f64::from(vectors[row].0[lane] * upper_sums[lane]);
            forms[lane] += f64::from(vectors[row + 1].0[lane] * lower_sums[lane]);
        }
    }
    forms
}
