//! Dot products and distances between [`Sparse`] rows.
//!
//! ```
//! use seqlore_segment::{Context, Sparse};
//! use seqlore_segment::vectors::{VectorDistance, distances};
//!
//! let rows = Sparse::new((3, 2), vec![0, 1, 2, 3], vec![0, 0, 1], vec![1.0, 5.0, 2.0]);
//! let cosine = distances(VectorDistance::Cosine, &rows, &Context::default())?;
//! assert_eq!(cosine.as_slice(), [0.0, 1.0, 1.0]);
//! # Ok::<(), seqlore_segment::Error>(())
//! ```

mod columns;
mod distance;
mod index;
#[cfg(test)]
mod tests;

pub use distance::{Comparison, VectorDistance};
pub use index::VectorIndex;
use seqlore_core::{Condensed, Context, Dense, Result, Sparse, sprs};

/// One row of a [`Sparse`] matrix, as its `outer_iterator` and `outer_view` give it.
pub type Row<'a> = sprs::CsVecViewI<'a, f32, u32>;

/// The distances between all pairs of rows.
pub fn distances(distance: VectorDistance, rows: &Sparse, context: &Context) -> Result<Condensed> {
    let mut out = Condensed::zeros(rows.rows(), context)?;
    let index = VectorIndex::try_new(rows, distance, context)?;
    index.fill(index.checked(rows)?.as_ref(), out.rows_mut(), context)?;
    Ok(out)
}

/// The distance from each row to each reference: a `rows × references` matrix.
pub fn cross_distances(
    distance: VectorDistance,
    references: &Sparse,
    rows: &Sparse,
    context: &Context,
) -> Result<Dense> {
    VectorIndex::try_new(references, distance, context)?.compare(rows, context)
}

/// The dot product of each row with each reference: a `rows × references` matrix.
pub fn dot_products(references: &Sparse, rows: &Sparse, context: &Context) -> Result<Dense> {
    VectorIndex::try_new(references, Comparison::Dot, context)?.compare(rows, context)
}

/// The dot products of all pairs of rows, for half the work of [`dot_products`].
pub fn gram_matrix(rows: &Sparse, context: &Context) -> Result<Dense> {
    let size = rows.rows();
    context.check_memory::<f32>(size.saturating_mul(size), "the dot products", "use fewer rows")?;
    let index = VectorIndex::try_new(rows, Comparison::Dot, context)?;
    let mut upper = vec![0.0; size * size];
    let lines = upper.chunks_mut(size.max(1)).enumerate();
    let out = lines.map(|(row, line)| &mut line[row..]).collect();
    index.fill(index.checked(rows)?.as_ref(), out, context)?;
    Ok(Dense::from_shape_fn((size, size), |(i, j)| upper[i.min(j) * size + i.max(j)]))
}
