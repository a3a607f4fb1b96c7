//! The dense algebra that clusterers and classifiers share. No result depends on the thread count.
//!
//! faer's shorter calls use threads once any crate in a build turns on its `rayon` feature, so
//! these name `Par::Seq` themselves.

use faer::diag::Diag;
use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::cholesky::llt;
use faer::linalg::evd::{ComputeEigenvectors, self_adjoint_evd, self_adjoint_evd_scratch};
use faer::linalg::householder::{
    apply_block_householder_sequence_on_the_left_in_place_scratch as reflect_scratch,
    apply_block_householder_sequence_on_the_left_in_place_with_conj as reflect,
};
use faer::linalg::matmul::matmul;
use faer::linalg::qr::no_pivoting::factor::{
    qr_in_place, qr_in_place_scratch, recommended_block_size,
};
use faer::{Accum, Conj, Mat, MatMut, MatRef, Par};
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
    let values = out.as_slice_mut().expect("a new matrix is contiguous");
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
    Error::check_width(a.ncols(), b.nrows())?;
    Ok(with_view(a, |a| with_view(b, |b| banded(a, b, |_| b.ncols()))))
}

/// The dot products of all pairs of rows, for half the work of [`product`].
pub fn gram(rows: ArrayView2<f32>) -> Dense {
    mirrored(with_view(rows, |rows| banded(rows, rows.transpose(), |end| end)))
}

/// Copies the lower triangle of a square matrix onto its upper one.
fn mirrored(mut out: Dense) -> Dense {
    const TILE: usize = 32;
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

/// The inverse of a positive definite matrix, through its Cholesky factor.
pub fn positive_definite_inverse(matrix: ArrayView2<f32>) -> Result<Dense> {
    /// Stands in for a pivot that rounding has made smaller.
    const LEAST_PIVOT: f32 = 1e-6;
    let size = matrix.nrows();
    Error::check_len("columns", matrix.ncols(), size)?;
    let mut factor = with_view(matrix.t(), |matrix| matrix.to_owned());
    let regularization = llt::factor::LltRegularization {
        dynamic_regularization_delta: LEAST_PIVOT,
        dynamic_regularization_epsilon: LEAST_PIVOT,
    };
    let params = Default::default();
    let scratch = llt::factor::cholesky_in_place_scratch::<f32>(size, Par::Seq, params);
    let mut scratch =
        MemBuffer::new(scratch.or(llt::inverse::inverse_scratch::<f32>(size, Par::Seq)));
    let stack = MemStack::new(&mut scratch);
    llt::factor::cholesky_in_place(factor.as_mut(), regularization, Par::Seq, stack, params)
        .map_err(|_| Error::data("no inverse was found: the matrix is not finite"))?;
    let mut out = Dense::zeros((size, size));
    let values = out.as_slice_mut().expect("a new matrix is contiguous");
    let lower = MatMut::from_row_major_slice_mut(values, size, size);
    llt::inverse::inverse(lower, factor.as_ref(), Par::Seq, stack);
    Ok(mirrored(out))
}

/// The eigenvalues of a symmetric matrix, largest first, and its eigenvectors as columns.
pub fn symmetric_eigen(matrix: ArrayView2<f64>) -> Result<(Vec<f64>, Array2<f64>)> {
    let size = matrix.nrows();
    Error::check_len("columns", matrix.ncols(), size)?;
    let matrix = Mat::from_fn(size, size, |i, j| matrix[[i, j]]);
    let (mut values, mut vectors) = (Diag::zeros(size), Mat::zeros(size, size));
    let params = Default::default();
    let scratch = self_adjoint_evd_scratch::<f64>(size, ComputeEigenvectors::Yes, Par::Seq, params);
    let mut scratch = MemBuffer::new(scratch);
    let (stack, outs) = (MemStack::new(&mut scratch), (values.as_mut(), Some(vectors.as_mut())));
    self_adjoint_evd(matrix.as_ref(), outs.0, outs.1, Par::Seq, stack, params)
        .map_err(|_| Error::data("no eigenvectors were found: the matrix is not finite"))?;
    let values = (0..size).rev().map(|i| values[i]).collect();
    Ok((values, Array2::from_shape_fn((size, size), |(i, j)| vectors[(i, size - 1 - j)])))
}

/// Orthonormal columns that span those of `matrix`: the Q of its thin QR decomposition.
pub fn orthonormalize(matrix: ArrayView2<f32>) -> Dense {
    let (rows, columns) = matrix.dim();
    let (size, block) = (rows.min(columns), recommended_block_size::<f32>(rows, columns));
    let mut basis = with_view(matrix, |matrix| matrix.to_owned());
    let (mut factors, mut q) = (Mat::zeros(block, size), Mat::identity(rows, size));
    let params = Default::default();
    let scratch = qr_in_place_scratch::<f32>(rows, columns, block, Par::Seq, params);
    let mut scratch = MemBuffer::new(scratch.or(reflect_scratch::<f32>(rows, block, size)));
    let stack = MemStack::new(&mut scratch);
    qr_in_place(basis.as_mut(), factors.as_mut(), Par::Seq, stack, params);
    reflect(basis.subcols(0, size), factors.as_ref(), Conj::No, q.as_mut(), Par::Seq, stack);
    Dense::from_shape_fn(q.shape(), |(i, j)| q[(i, j)])
}
