//! The dense algebra that clusterers and classifiers share. No result depends on the thread count.

use faer::linalg::matmul::matmul;
use faer::{Accum, Mat, MatMut, MatRef, Par, Side};
use ndarray::{Array2, ArrayView2, Axis, s};
use rayon::prelude::*;

use crate::{Dense, Error, Result};

/// Rows in one task. It is fixed, so that sums are the same on any number of threads.
const BAND: usize = 256;

/// Lends `matrix` to faer, with a copy only if it is not contiguous.
fn with_view<T>(matrix: ArrayView2<f32>, work: impl FnOnce(MatRef<f32>) -> T) -> T {
    let (rows, columns) = matrix.dim();
    match (matrix.as_slice(), matrix.t().to_slice()) {
        (Some(values), _) => work(MatRef::from_row_major_slice(values, rows, columns)),
        (_, Some(values)) => work(MatRef::from_column_major_slice(values, rows, columns)),
        _ => work(Mat::from_fn(rows, columns, |i, j| matrix[[i, j]]).as_ref()),
    }
}

/// Fills `a · b` band by band, in the columns before `end(rows of the band)`.
fn banded(a: MatRef<f32>, b: MatRef<f32>, end: impl Fn(usize) -> usize + Sync) -> Dense {
    let width = b.ncols();
    let mut out = Dense::zeros((a.nrows(), width));
    let values = out.as_slice_mut().unwrap_or_default();
    let bands = values.par_chunks_mut(BAND * width.max(1)).with_max_len(1).enumerate();
    bands.for_each(|(band, values)| {
        let (first, height) = (band * BAND, values.len() / width);
        let columns = end(first + height);
        let target =
            MatMut::from_row_major_slice_mut(values, height, width).subcols_mut(0, columns);
        matmul(
            target,
            Accum::Replace,
            a.subrows(first, height),
            b.subcols(0, columns),
            1.0,
            Par::Seq,
        );
    });
    out
}

/// The matrix product `a · b`. Pass `b.t()` for the dot products of rows; it costs no copy.
///
/// ```
/// use seqlore_core::{linalg, ndarray::array};
///
/// let rows = array![[1.0, 2.0], [0.0, 3.0]];
/// assert_eq!(linalg::product(rows.view(), rows.t())?, linalg::gram(rows.view()));
/// # Ok::<(), seqlore_core::Error>(())
/// ```
pub fn product(a: ArrayView2<f32>, b: ArrayView2<f32>) -> Result<Dense> {
    if a.ncols() != b.nrows() {
        let (given, expected) = (a.ncols(), b.nrows());
        return Err(Error::data(format!("rows have {given} features, not {expected}")));
    }
    Ok(with_view(a, |a| with_view(b, |b| banded(a, b, |_| b.ncols()))))
}

/// The dot products of all pairs of rows, for half the work of [`product`].
pub fn gram(rows: ArrayView2<f32>) -> Dense {
    const TILE: usize = 32;
    let mut out = with_view(rows, |rows| banded(rows, rows.transpose(), |end| end));
    for first in (0..out.nrows()).step_by(TILE) {
        let end = (first + TILE).min(out.nrows());
        let (mut upper, lower) = out.view_mut().split_at(Axis(0), end);
        upper.slice_mut(s![first.., end..]).assign(&lower.slice(s![.., first..end]).t());
        for (i, j) in (first..end).flat_map(|i| (i + 1..end).map(move |j| (i, j))) {
            upper[[i, j]] = upper[[j, i]];
        }
    }
    out
}

/// The eigenvalues of a symmetric matrix, largest first, and its eigenvectors as columns.
pub fn symmetric_eigen(matrix: ArrayView2<f64>) -> Result<(Vec<f64>, Array2<f64>)> {
    let size = matrix.nrows();
    Error::check_len("columns", matrix.ncols(), size)?;
    let eigen = (Mat::from_fn(size, size, |i, j| matrix[[i, j]]).self_adjoint_eigen(Side::Lower))
        .map_err(|_| Error::data("no eigenvectors were found: the matrix is not finite"))?;
    let values = (0..size).rev().map(|i| eigen.S()[i]).collect();
    Ok((values, Array2::from_shape_fn((size, size), |(i, j)| eigen.U()[(i, size - 1 - j)])))
}

/// Orthonormal columns that span those of `matrix`: the Q of its thin QR decomposition.
pub fn orthonormalize(matrix: ArrayView2<f32>) -> Dense {
    let q = with_view(matrix, |matrix| matrix.qr().compute_thin_Q());
    Dense::from_shape_fn(q.shape(), |(i, j)| q[(i, j)])
}
