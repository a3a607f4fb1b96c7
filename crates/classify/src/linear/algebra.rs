//! The two matrix operations behind the choice of views.

use seqlore_core::ndarray::{ArrayView2, s};
use seqlore_core::{Dense, Result, linalg};

use super::table::Row;

/// The dot products of all pairs of a few hundred sparse rows.
pub(super) fn dot_products(rows: &[Row<'_>], width: usize) -> Dense {
    /// Common columns go through the dense product, this many at a time.
    const SLAB: usize = 1024;
    let size = rows.len();
    let mut ends = vec![0; width + 1];
    rows.iter().flat_map(|row| row.0).for_each(|&column| ends[column as usize + 1] += 1);
    (0..width).for_each(|column| ends[column + 1] += ends[column]);
    let mut cells = vec![(0, 0.0); ends[width]];
    let mut next = ends.clone();
    for (row, (columns, values)) in rows.iter().enumerate() {
        for (&column, &value) in columns.iter().zip(*values) {
            cells[next[column as usize]] = (row as u32, value);
            next[column as usize] += 1;
        }
    }

    let (mut lower, mut common) = (vec![0.0; size * size], Vec::new());
    for column in ends.windows(2).map(|ends| &cells[ends[0]..ends[1]]) {
        if column.len() > 2 + size / 8 {
            common.push(column);
            continue;
        }
        for (place, &(row, value)) in column.iter().enumerate() {
            let sums = &mut lower[row as usize * size..][..size];
            column[..=place].iter().for_each(|&(other, x)| sums[other as usize] += value * x);
        }
    }
    let mut products =
        Dense::from_shape_fn((size, size), |(i, j)| lower[i.max(j) * size + i.min(j)]);
    for columns in common.chunks(SLAB) {
        let mut slab = Dense::zeros((columns.len(), size));
        for (mut dense, column) in slab.rows_mut().into_iter().zip(columns) {
            column.iter().for_each(|&(row, value)| dense[row as usize] = value);
        }
        products += &linalg::gram(slab.t());
    }
    products
}

/// The inverse of a positive definite matrix.
pub(super) fn inverse(matrix: ArrayView2<f32>) -> Result<Dense> {
    Ok(linalg::gram(inverse_factor(matrix)?.t()))
}

/// The inverse of the Cholesky factor, by halves, so that matrix products do the work.
fn inverse_factor(matrix: ArrayView2<f32>) -> Result<Dense> {
    let (size, half) = (matrix.nrows(), matrix.nrows() / 2);
    if size <= 1 {
        return Ok(matrix.mapv(|pivot| pivot.max(1e-6).sqrt().recip()));
    }
    let upper = inverse_factor(matrix.slice(s![..half, ..half]))?;
    let side = linalg::product(matrix.slice(s![half.., ..half]), upper.t())?;
    let rest = &matrix.slice(s![half.., half..]) - &linalg::product(side.view(), side.t())?;
    let lower = inverse_factor(rest.view())?;
    let corner = linalg::product(lower.view(), linalg::product(side.view(), upper.view())?.view())?;
    let mut factor = Dense::zeros((size, size));
    factor.slice_mut(s![..half, ..half]).assign(&upper);
    factor.slice_mut(s![half.., ..half]).assign(&-corner);
    factor.slice_mut(s![half.., half..]).assign(&lower);
    Ok(factor)
}
