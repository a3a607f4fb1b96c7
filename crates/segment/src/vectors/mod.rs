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
