//! Runs any [`Similarity`] over many pairs, with threads, progress and cancellation.
//!
//! The matrix is filled in *panels* of neighbouring columns. A panel's distinct sequences are
//! sorted by length and [prepared](Similarity::prepare) once; threads then score *tiles* of
//! distinct rows against them, and copy each score to its places in the input's order. So a
//! [`Scorer`](crate::Scorer) sees references from short to long, copies cost next to nothing, and
//! the only large allocation is the result. Many rows against a handful are simply taken in order.
//!
//! [`nearest`], [`within`] and an [`Index`] find the close pairs alone, and need no matrix.
//!
//! Rows that were numbered apart from their references are first
//! [translated](crate::Numbering::translate) into the references' symbols.
//!
//! Every function fails if the result does not fit in memory or in the context's limit, if the work
//! is cancelled, or if a score is not finite as an `f32`. Distances also fail if they are
//! `1 − score` and a score exceeds 1.

mod catalogue;
mod copies;
mod copy;
mod index;
mod job;
mod neighbours;
mod search;
mod shortlist;
#[cfg(test)]
mod tests;
mod triangle;

use rayon::prelude::*;

use self::catalogue::Catalogue;
use self::copy::{STRIP, transpose};
pub use self::index::Index;
use self::job::{Job, Output};
pub use self::neighbours::{Limits, Neighbour, Neighbours};
pub use self::shortlist::Shortlist;
use crate::{Condensed, Context, Dense, Error, Result, Sequences, Similarity, memory};

/// So few rows that preparing the references would cost more than scoring them.
const FEW_ROWS: usize = 8;

/// Against so few references, finding the copies among many rows costs more than scoring them.
const FEW_REFERENCES: usize = 8;
const MANY_ROWS: usize = 4096;

/// The score of each row against each reference: a `rows × references` matrix.
pub fn scores(
    similarity: &dyn Similarity,
    references: &Sequences,
    rows: &Sequences,
    context: &Context,
) -> Result<Dense> {
    let rows = references.numbering().translate(rows)?;
    rectangle(similarity, Output::Scores, references, &rows, context)
}

/// [`scores`] of the rows against themselves, in half the time if the similarity is symmetric.
pub fn square_scores(
    similarity: &dyn Similarity,
    rows: &Sequences,
    context: &Context,
) -> Result<Dense> {
    if !similarity.is_symmetric() || rows.is_empty() {
        return scores(similarity, rows, rows, context);
    }
    let size = rows.len();
    let mut values = zeros(size, size, context)?;
    let job = Job::new(similarity, Output::Scores, context, Condensed::pairs(size));
    let catalogue = Catalogue::new(rows).with_own_scores(&job, |_| true)?;
    let panels = triangle::panels(&job, &catalogue);
    triangle::fill(&job, &catalogue, &panels, values.chunks_mut(size).collect())?;
    for panel in panels {
        let (above, rest) = values.split_at_mut(panel.start * size);
        mirror(above, &mut rest[..panel.len() * size], size);
    }
    into_matrix(size, size, values)
}

/// The distance from each row to each reference: a `rows × references` matrix.
pub fn cross_distances(
    similarity: &dyn Similarity,
    references: &Sequences,
    rows: &Sequences,
    context: &Context,
) -> Result<Dense> {
    let rows = references.numbering().translate(rows)?;
    rectangle(similarity, Output::Distances, references, &rows, context)
}

/// The distances between all pairs of rows. An asymmetric similarity gives the mean of its two.
pub fn distances(
    similarity: &dyn Similarity,
    rows: &Sequences,
    context: &Context,
) -> Result<Condensed> {
    let output = if similarity.is_symmetric() { Output::Distances } else { Output::MeanDistances };
    let job = Job::new(similarity, output, context, Condensed::pairs(rows.len()));
    // Entering the pool once spares each parallel step the cost of waking it.
    rayon::scope(|_| {
        // For short rows, clearing the result takes as long as cataloguing them.
        let (distances, catalogue) =
            rayon::join(|| Condensed::zeros(rows.len(), context), || Catalogue::new(rows));
        let mut distances = distances?;
        let catalogue = catalogue.with_own_scores(&job, |copies| copies > 1)?;
        let panels = triangle::panels(&job, &catalogue);
        triangle::fill(&job, &catalogue, &panels, distances.rows_mut())?;
        Ok(distances)
    })
}

/// For each row, the `top` nearest references. Of those at one distance, the earlier ones win.
pub fn nearest(
    similarity: &dyn Similarity,
    references: &Sequences,
    rows: &Sequences,
    top: usize,
    context: &Context,
) -> Result<Neighbours> {
    Index::new(similarity, references, Limits::nearest(top), context)?.search(rows, context)
}

/// For each row, the references at a distance of `radius` or less, nearest first.
pub fn within(
    similarity: &dyn Similarity,
    references: &Sequences,
    rows: &Sequences,
    radius: f64,
    context: &Context,
) -> Result<Neighbours> {
    Index::new(similarity, references, Limits::within(radius), context)?.search(rows, context)
}

fn rectangle(
    similarity: &dyn Similarity,
    output: Output,
    references: &Sequences,
    rows: &Sequences,
    context: &Context,
) -> Result<Dense> {
    const PANEL: usize = 2048;
    let (height, width) = (rows.len(), references.len());
    let mut values = zeros(height, width, context)?;
    if values.is_empty() {
        return into_matrix(height, width, values);
    }
    let few_rows = height <= FEW_ROWS && width > 2 * height;
    if few_rows && similarity.is_symmetric() {
        let swapped = rectangle(similarity, output, rows, references, context)?;
        values.iter_mut().zip(swapped.t()).for_each(|(value, &score)| *value = score);
        return into_matrix(height, width, values);
    }

    let job = Job::new(similarity, output, context, values.len());
    let references = Catalogue::new(references).with_own_scores(&job, |_| false)?;
    if width <= FEW_REFERENCES && height >= MANY_ROWS {
        let columns = references.select(0..width);
        job.panel(&columns, &columns.rows.iter().collect())?.fill_in_order(rows, &mut values)?;
        return into_matrix(height, width, values);
    }
    let rows = Catalogue::new(rows).with_own_scores(&job, |_| false)?;
    let all_rows = rows.select(0..height);
    let least = if few_rows { 2 * rayon::current_num_threads() } else { 1 };
    let mut rests: Vec<&mut [f32]> = values.chunks_mut(width).collect();
    let panels = references.panels(&job, PANEL, least).into_iter().map(|columns| {
        let outs = rests.iter_mut().filter_map(|rest| rest.split_off_mut(..columns.len()));
        (outs.collect(), references.select(columns))
    });
    let fill = |(outs, columns): (Vec<_>, catalogue::Selection)| {
        let references = columns.rows.iter().collect();
        job.panel(&columns, &references)?.fill(&all_rows, outs)
    };
    if few_rows {
        panels.collect::<Vec<_>>().into_par_iter().try_for_each(fill)?;
    } else {
        panels.into_iter().try_for_each(fill)?;
    }
    into_matrix(height, width, values)
}

fn zeros(height: usize, width: usize, context: &Context) -> Result<Vec<f32>> {
    let (cells, what) = (height.saturating_mul(width), format!("a {height} × {width} table"));
    context.check_memory::<f32>(cells, &what, "use fewer rows at a time")?;
    context.check()?;
    Ok(memory::zeros(cells))
}

fn into_matrix(height: usize, width: usize, values: Vec<f32>) -> Result<Dense> {
    Dense::from_shape_vec((height, width), values).map_err(|error| Error::Other(error.into()))
}

/// Completes some `rows` of a symmetric matrix from their columns in all the rows `above` them.
fn mirror(above: &[f32], rows: &mut [f32], size: usize) {
    let above: Vec<&[f32]> = above.chunks(size).collect();
    rows.par_chunks_mut(STRIP * size).enumerate().for_each(|(strip, rows)| {
        transpose(&above, above.len() + strip * STRIP, rows, size, 0);
    });
}
