//! The leading eigenvectors of a symmetric operator, from few products with it.
//!
//! This is the randomised block Krylov method of Musco and Musco (2015): every block that a power
//! iteration would discard stays in the basis, so each pass over the data gains more.

use fearless_simd::{Level, dispatch, f32x16, prelude::*};
use rand::RngExt;
use seqlore_core::ndarray::{Array2, ArrayView2, Axis, s};
use seqlore_core::{Context, Dense, Result, linalg};

use crate::checks;
use crate::lanes::LANES;

/// How hard to try.
#[derive(Clone, Copy)]
pub(crate) struct Effort {
    /// Plain power iterations to start with. Where products are cheap, they keep the basis small.
    pub(crate) warm_up: usize,
    pub(crate) max_passes: usize,
    /// The least share by which a pass must raise the wanted eigenvalues, on average.
    pub(crate) tolerance: f64,
}

/// The number of vectors that are multiplied at once to find `count` eigenvectors.
pub(crate) fn block_height(count: usize) -> usize {
    (count + 4).next_multiple_of(LANES)
}

/// The `count` largest eigenvalues, and their eigenvectors as rows, each with its largest entry
/// positive. `apply` multiplies each row that it is given by the operator, of side `size ≥ count`.
pub(crate) fn leading(
    size: usize,
    count: usize,
    effort: Effort,
    context: &Context,
    mut apply: impl FnMut(ArrayView2<f32>) -> Result<Dense>,
) -> Result<(Vec<f64>, Dense)> {
    let height = block_height(count);
    let mut rng = context.derive("krylov", 0).rng();
    let mut block = if size <= (2 * height).max(64) {
        Dense::eye(size)
    } else {
        let mut block = Dense::from_shape_simple_fn((height, size), || rng.random::<f32>() - 0.5);
        for _ in 0..effort.warm_up {
            let (images, mut basis) = (apply(block.view())?, Dense::zeros((0, size)));
            dispatch!(Level::new(), simd => extend(simd, &mut basis, images));
            // An operator of low rank leaves too few directions, so the last full block stays.
            if basis.nrows() < height {
                break;
            }
            block = basis;
        }
        block
    };
    let (mut basis, mut projected) = (Dense::zeros((0, size)), Array2::<f64>::zeros((0, 0)));
    let (mut values, mut mixes) = (Vec::new(), Array2::zeros((0, 0)));
    for _ in 0..effort.max_passes.max(1) {
        let old = basis.nrows();
        dispatch!(Level::new(), simd => extend(simd, &mut basis, block));
        let new = basis.nrows();
        if new == old {
            break;
        }
        block = apply(basis.slice(s![old.., ..]))?;
        let products = linalg::product(block.view(), basis.t())?;
        if !products.iter().all(|product| product.is_finite()) {
            return Err(checks::not_finite());
        }
        projected = Array2::from_shape_fn((new, new), |(i, j)| match (i.max(j), i.min(j)) {
            (high, low) if high < old => projected[[high, low]],
            (high, low) => f64::from(products[[high - old, low]]),
        });
        let before = values;
        (values, mixes) = linalg::symmetric_eigen(projected.view())?;
        if new == size || (old > 0 && mean_gain(&before[..count], &values) <= effort.tolerance) {
            break;
        }
    }
    values.truncate(count);
    let mixes = mixes.slice(s![.., ..values.len()]).mapv(|mix| mix as f32);
    let mut vectors = linalg::product(mixes.t(), basis.view())?;
    for mut vector in vectors.outer_iter_mut() {
        let largest = vector.iter().copied().max_by(|a, b| a.abs().total_cmp(&b.abs()));
        vector *= largest.map_or(1.0, f32::signum);
    }
    Ok((values, vectors))
}

/// Each gain is relative to its own eigenvalue, so that one large value cannot hide the others.
fn mean_gain(before: &[f64], after: &[f64]) -> f64 {
    let noise = (after[0] * 1e-5).max(f64::MIN_POSITIVE);
    let gains = before.iter().zip(after).map(|(before, after)| (after - before) / after.max(noise));
    gains.sum::<f64>() / before.len() as f64
}

/// Appends to the orthonormal rows of `basis` whatever the rows of `block` add to their span.
#[inline(always)]
fn extend<S: Simd>(simd: S, basis: &mut Dense, mut block: Dense) {
    for mut row in block.axis_iter_mut(Axis(0)) {
        let vector = row.as_slice_mut().expect("blocks are row-major");
        // Scaled first, so that no square leaves the range of f32.
        let largest = vector.iter().fold(0, |bits, value| value.abs().to_bits().max(bits));
        divide(vector, f32::from_bits(largest));
        let mut length = dot(simd, vector, vector).sqrt();
        // Gram-Schmidt is sound after a round that leaves most of the vector; two nearly always do.
        for _ in 0..3 {
            divide(vector, length);
            for known in basis.as_slice().expect("the basis grows by rows").chunks(vector.len()) {
                let overlap = dot(simd, vector, known);
                vector.iter_mut().zip(known).for_each(|(value, known)| *value -= overlap * known);
            }
            length = dot(simd, vector, vector).sqrt();
            if !(1e-6..0.5).contains(&length) {
                break;
            }
        }
        if length >= 0.5 {
            divide(vector, length);
            // The row is as wide as the basis, which is all that can fail.
            let _ = basis.push_row(row.view());
        }
    }
}

#[inline(always)]
fn divide(vector: &mut [f32], divisor: f32) {
    vector.iter_mut().for_each(|value| *value /= divisor);
}

#[inline(always)]
fn dot<S: Simd>(simd: S, a: &[f32], b: &[f32]) -> f32 {
    let ((a, a_rest), (b, b_rest)) =
        (a.as_chunks::<{ 4 * LANES }>(), b.as_chunks::<{ 4 * LANES }>());
    let mut sums = [f32x16::splat(simd, 0.0); 4];
    for (a, b) in a.iter().zip(b) {
        for ((sum, a), b) in sums.iter_mut().zip(a.as_chunks().0).zip(b.as_chunks().0) {
            *sum = f32x16::load_array_ref(simd, a).mul_add(f32x16::load_array_ref(simd, b), *sum);
        }
    }
    let rest: f32 = a_rest.iter().zip(b_rest).map(|(a, b)| a * b).sum();
    ((sums[0] + sums[1]) + (sums[2] + sums[3])).reduce_sum() + rest
}
