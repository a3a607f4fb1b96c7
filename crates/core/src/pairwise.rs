//! Runs any [`Similarity`] over many pairs, with threads, progress and cancellation.

use rayon::prelude::*;

use crate::{Condensed, Context, Dense, Error, Result, Sequences, Similarity, Symbol};

const BLOCK: usize = 32;

/// The score of each row against each reference: a `rows × references` matrix.
pub fn scores(
    similarity: &dyn Similarity,
    references: &Sequences,
    rows: &Sequences,
    context: &Context,
) -> Result<Dense> {
    let width = references.len();
    let cells = rows.len().saturating_mul(width);
    context.check_memory::<f32>(cells, "the table of scores", "use fewer rows at a time")?;
    let mut values = vec![0.0; cells];
    let scorer = similarity.prepare(references);
    let stage = context.stage("comparing", rows.len());
    let slices: Vec<&[Symbol]> = rows.iter().collect();
    (values.par_chunks_mut(BLOCK * width.max(1)).zip(slices.par_chunks(BLOCK))).try_for_each(
        |(out, block)| {
            scorer.score_into(block, 0..width, out);
            stage.advance(block.len())
        },
    )?;
    Dense::from_shape_vec((rows.len(), width), values).map_err(|error| Error::Other(error.into()))
}

/// [`scores`] of the rows against themselves, in half the time if the similarity is symmetric.
pub fn square(similarity: &dyn Similarity, rows: &Sequences, context: &Context) -> Result<Dense> {
    scores(similarity, rows, rows, context)
}

/// The distance from each row to each reference: a `rows × references` matrix.
pub fn cross_distances(
    similarity: &dyn Similarity,
    references: &Sequences,
    rows: &Sequences,
    context: &Context,
) -> Result<Dense> {
    let rule = similarity.to_distance();
    let own = |rows: &Sequences| -> Vec<f32> {
        let own =
            |row| if rule.needs_own_scores() { similarity.score(row, row) as f32 } else { 0.0 };
        rows.par_iter().map(own).collect()
    };
    let (of_rows, of_references) = (own(rows), own(references));
    let mut table = scores(similarity, references, rows, context)?;
    for ((i, j), value) in table.indexed_iter_mut() {
        *value = rule.apply(*value, of_rows[i] + of_references[j]);
    }
    Ok(table)
}

/// The distances between all pairs of rows. An asymmetric similarity gives the mean of its two.
pub fn distances(
    similarity: &dyn Similarity,
    rows: &Sequences,
    context: &Context,
) -> Result<Condensed> {
    let table = cross_distances(similarity, rows, rows, context)?;
    Condensed::from_fn(rows.len(), |i, j| (table[[i, j]] + table[[j, i]]) / 2.0)
}
