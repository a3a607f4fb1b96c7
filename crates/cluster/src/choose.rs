//! Choosing the number of clusters by silhouette.

use std::ops::RangeInclusive;

use rayon::prelude::*;
use seqlore_core::weights::count_positive;
use seqlore_core::{Condensed, Context, Result, labels};
use seqlore_metrics::{Indices, indices_table};

const FIRST_EDGE: usize = 20;
const LAST_EDGE: usize = 640;

/// Which values of k are worth the cost of their partition.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Steps {
    /// All, as when each is a cut of one dendrogram.
    Every,
    /// Past the first range, in steps of about a tenth.
    Widening,
}

/// The k of best silhouette, with the indices of every k tried. It tries none above `most`, or
/// above the number of rows.
///
/// The range starts as 2 to 20, and doubles while the best k lies in its last quarter. If the
/// silhouette never peaks, as when many rows are copies, the first range decides.
///
/// ```
/// use seqlore_cluster::{Condensed, Context, Linkage, Steps, choose_k};
///
/// let (places, context) = ([0.0f32, 1.0, 10.0, 11.0, 20.0, 21.0], Context::default());
/// let distances = Condensed::from_fn(6, |i, j| places[j] - places[i])?;
/// let tree = Linkage::Ward.fit(distances.clone(), None, &context)?;
/// let (k, _indices) = choose_k(&distances, None, 20, Steps::Every, |k| tree.cut(k), &context)?;
/// assert_eq!(k, 3);
/// # Ok::<(), seqlore_cluster::Error>(())
/// ```
pub fn choose_k(
    distances: &Condensed,
    weights: Option<&[f64]>,
    most: usize,
    steps: Steps,
    partition: impl Fn(usize) -> Result<Vec<usize>> + Sync,
    context: &Context,
) -> Result<(usize, Vec<Indices>)> {
    search(distances, weights, 2..=usize::MAX, most, steps, partition, context)
}

/// As [`choose_k`], among the numbers in `range`. If the silhouette rises to the end of the range,
/// that end is chosen.
pub fn choose_k_within(
    distances: &Condensed,
    weights: Option<&[f64]>,
    range: RangeInclusive<usize>,
    steps: Steps,
    partition: impl Fn(usize) -> Result<Vec<usize>> + Sync,
    context: &Context,
) -> Result<(usize, Vec<Indices>)> {
    search(distances, weights, range, usize::MAX, steps, partition, context)
}

fn search(
    distances: &Condensed,
    weights: Option<&[f64]>,
    range: RangeInclusive<usize>,
    most: usize,
    steps: Steps,
    partition: impl Fn(usize) -> Result<Vec<usize>> + Sync,
    context: &Context,
) -> Result<(usize, Vec<Indices>)> {
    let mut edge = range.start().saturating_sub(1).max(1);
    let first_edge = (2 * edge).max(FIRST_EDGE);
    let affordable = (distances.len() / 2).min(LAST_EDGE).max(first_edge);
    let rows = weights.map_or(distances.len(), count_positive);
    let limit = affordable.min(rows).min(most).min(*range.end());
    let mut table = Vec::new();
    while edge < limit {
        let last = (2 * edge).max(FIRST_EDGE).min(limit);
        let step = match steps {
            Steps::Widening if edge >= FIRST_EDGE => edge / 10,
            _ => 1,
        };
        let tried: Vec<usize> = (edge + 1..=last).step_by(step).collect();
        let partitions: Vec<_> = tried.into_par_iter().map(&partition).collect::<Result<_>>()?;
        table.extend(indices_table(distances, &partitions, weights, context)?);
        edge = last;
        if 4 * best(&table) <= 3 * edge || edge == *range.end() {
            return Ok((best(&table), table));
        }
    }
    table.retain(|indices| indices.k <= first_edge);
    Ok((best(&table), table))
}

fn best(table: &[Indices]) -> usize {
    let place = labels::argmax(table.iter().map(|indices| indices.silhouette));
    table.get(place).map_or(1, |indices| indices.k)
}
