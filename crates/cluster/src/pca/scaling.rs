//! Classical multidimensional scaling.

use fearless_simd::{Level, dispatch, f32x16, prelude::*};
use seqlore_core::ndarray::{Array1, ArrayView2, Axis};
use seqlore_core::{Condensed, Context, Dense, Error, Result};

use super::panels::Panels;
use crate::krylov::{self, Effort};
use crate::lanes::Lanes;

/// A map of the rows in which distances are kept as well as `dimensions` axes allow: weighted
/// classical scaling, or principal coordinates (Gower, 1966).
///
/// On Euclidean distances it gives the scores of [`Pca`](crate::Pca). An axis along which there is
/// no spread is all 0. It takes a few O(n²) passes, and does not copy the matrix.
///
/// ```
/// use seqlore_cluster::{Condensed, Context};
///
/// let distances = Condensed::from_vec(3, vec![3.0, 4.0, 5.0])?;
/// let map = seqlore_cluster::classical_scaling(&distances, 2, None, &Context::default())?;
/// let gap = &map.row(1) - &map.row(2);
/// assert!((gap[0].hypot(gap[1]) - 5.0).abs() < 1e-4);
/// # Ok::<(), seqlore_cluster::Error>(())
/// ```
pub fn classical_scaling(
    distances: &Condensed,
    dimensions: usize,
    weights: Option<&[f64]>,
    context: &Context,
) -> Result<Dense> {
    let rows = distances.len();
    let shares: Array1<f32> = super::shares(weights, rows)?.iter().map(|&s| s as f32).collect();
    if dimensions == 0 {
        return Err(Error::parameter("dimensions", "a map needs at least 1"));
    }
    context.check_memory::<f32>(rows.saturating_mul(dimensions), "the map", "use fewer axes")?;
    let roots = shares.sqrt();
    // Each vector, scaled by the roots, times the doubly centred matrix of −d²/2.
    let products = |vectors: ArrayView2<f32>| {
        let scaled = &vectors * &roots;
        let centred = &scaled - &scaled.sum_axis(Axis(1)).insert_axis(Axis(1)) * &shares;
        let sums = squares_times(distances, centred.view(), context)?;
        let means = (&sums * &shares).sum_axis(Axis(1)).insert_axis(Axis(1));
        Ok::<_, Error>((sums - means) * -0.5)
    };
    let effort = Effort { warm_up: 0, max_passes: 12, tolerance: 1e-3 };
    let (spreads, axes) =
        krylov::leading(rows, dimensions.min(rows), effort, context, |vectors| {
            Ok(products(vectors)? * &roots)
        })?;

    // One more product, in place of dividing by the roots, also places the rows of weight 0.
    let places = products(axes.view())?;
    let mut map = Dense::zeros((rows, dimensions));
    for (axis, &spread) in spreads.iter().enumerate() {
        if spread > spreads[0].max(0.0) * 1e-6 {
            map.column_mut(axis).assign(&(&places.row(axis) / spread.sqrt() as f32));
        }
    }
    Ok(map)
}

/// Each of `vectors` times the square matrix of squared distances.
fn squares_times(
    distances: &Condensed,
    vectors: ArrayView2<f32>,
    context: &Context,
) -> Result<Dense> {
    let (shape, vectors) = (vectors.dim(), Panels::new(vectors));
    Panels::sum_over(distances.len(), shape, |part, sums| {
        let mut squares = Vec::new();
        for row in part {
            context.check()?;
            squares.clear();
            squares.extend(distances.after(row).iter().map(|distance| distance * distance));
            for (panel, sums) in vectors.iter().zip(sums.iter_mut()) {
                dispatch!(Level::new(), simd => add_row(simd, &squares, &panel[row..], &mut sums[row..]));
            }
        }
        Ok(())
    })
}

/// Adds both halves of one row of the triangle. The panels start at that row.
#[inline(always)]
fn add_row<S: Simd>(simd: S, squares: &[f32], panel: &[Lanes], sums: &mut [Lanes]) {
    let own = panel[0].load(simd);
    let mut totals = [f32x16::splat(simd, 0.0); 4];
    for ((&square, other), sum) in squares.iter().zip(&panel[1..]).zip(&mut sums[1..]) {
        sum.store(own.mul_add(square, sum.load(simd)));
        // Four sums take turns, so that none waits for its last addition.
        totals = [totals[1], totals[2], totals[3], other.load(simd).mul_add(square, totals[0])];
    }
    let total = sums[0].load(simd) + (totals[0] + totals[1]) + (totals[2] + totals[3]);
    sums[0].store(total);
}
