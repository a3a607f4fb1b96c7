//! Builds a sparse matrix whose parts are filled on different threads.

use seqlore_core::{Error, Result, Sparse};

/// The columns and counts of some rows.
pub(crate) type Part<'a> = (&'a mut [u32], &'a mut [f32]);

/// Where each tree's columns start, and then where the last one's end.
pub(crate) fn first_columns(widths: impl Iterator<Item = usize>) -> Vec<u32> {
    running_sums(widths).into_iter().map(|start| start as u32).collect()
}

fn running_sums(sizes: impl Iterator<Item = usize>) -> Vec<usize> {
    let mut sum = 0;
    let add = |size| {
        sum += size;
        sum
    };
    std::iter::once(0).chain(sizes.map(add)).collect()
}

/// Consecutive parts of the given sizes.
pub(crate) fn split<'a>(
    mut columns: &'a mut [u32],
    mut counts: &'a mut [f32],
    sizes: &[usize],
) -> Vec<Part<'a>> {
    let part = |&size| columns.split_off_mut(..size).zip(counts.split_off_mut(..size));
    sizes.iter().filter_map(part).collect()
}

/// The matrix whose rows have `sizes` values.
pub(crate) fn assemble(
    width: u32,
    sizes: &[usize],
    columns: Vec<u32>,
    counts: Vec<f32>,
) -> Result<Sparse> {
    let starts = running_sums(sizes.iter().copied());
    Sparse::try_new((sizes.len(), width as usize), starts, columns, counts)
        .map_err(|(.., error)| Error::Other(error.into()))
}
