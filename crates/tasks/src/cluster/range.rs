//! The partition at each number of clusters in a range, and the quality of partitions.

use std::ops::RangeInclusive;

use seqlore::clustering::{Clustering, Grouping, Measured};
use seqlore::metrics::{Indices, Quality, quality_table};
use seqlore::weights::{Sample, count_positive};
use seqlore::{Context, Error, Note, Result, Topic, labels};
use serde::Serialize;

use super::run::Partitions;

const MOST_PARTITIONS: usize = 30;
/// Past this many compared rows, quality is measured on so many.
const RATED_ROWS: usize = 3_000;

/// The clusters at one k.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Partition {
    /// The number of clusters that was asked for.
    pub k: usize,
    /// Each row's cluster, from 1, as that k alone would give it.
    pub clusters: Vec<usize>,
}

/// The indices at one k.
#[derive(Clone, Copy, Debug, Serialize)]
#[non_exhaustive]
pub struct Tried {
    /// Those by which k can be chosen.
    #[serde(flatten)]
    pub indices: Indices,
    /// WeightedCluster's, if a range was given.
    #[serde(flatten)]
    pub quality: Option<Quality>,
}

/// Each k in `range` with the library's label for each row. What `found` holds gives them where it
/// can, with the `grouping` that made it; otherwise `refit` does.
pub(super) fn partitions<M>(
    found: &mut Clustering<M>,
    range: Option<RangeInclusive<usize>>,
    grouping: Option<&Grouping>,
    refit: impl Fn(usize) -> Result<Vec<usize>>,
    context: &Context,
) -> Result<Partitions> {
    let Some(range) = range else { return Ok(Vec::new()) };
    let Measured { distances, weights, of_input, .. } = &found.measured;
    let places: Option<Vec<usize>> = of_input.iter().copied().collect();
    let partition = |k: usize| match (&places, &found.details.dendrogram, grouping) {
        _ if k == found.clusters.len() => Ok(found.labels.clone()),
        (Some(places), Some(dendrogram), _) => Ok(labels::select(&dendrogram.cut(k)?, places)),
        (Some(places), None, Some(grouping)) => {
            let copy = || distances.try_clone(context);
            Ok(labels::select(&grouping.fit(copy, Some(k), weights, context)?.labels, places))
        }
        _ => refit(k),
    };
    let mut all = Vec::new();
    for k in range {
        if all.len() == MOST_PARTITIONS {
            let text =
                format!("only the first {MOST_PARTITIONS} partitions of the range are given");
            found.details.notes.push(Note::new(Topic::Output, text));
            break;
        }
        match partition(k) {
            // The range may go past the number of distinct rows.
            Err(Error::Parameter { name: "k", .. }) => break,
            labels => all.push((k, labels?)),
        }
    }
    Ok(all)
}

/// The quality of `partitions` of the input rows, by the `measured` distances if there are any.
pub(super) fn quality(
    measured: &Measured,
    partitions: &[&[usize]],
    notes: &mut Vec<Note>,
    context: &Context,
) -> Result<Vec<Quality>> {
    let available = count_positive(&measured.weights);
    if available == 0 || partitions.is_empty() {
        return Ok(vec![Quality::default(); partitions.len()]);
    }
    let size = if context.is_exact() { available } else { RATED_ROWS };
    let sample = Sample::draw(&measured.weights, size, context)?;
    if size < available {
        let text = format!("PBC, HG, HC and R² are those of a sample of {size} distinct sequences");
        notes.push(Note::sampled(text));
    }
    let rows = labels::select(&measured.rows, &sample.rows);
    let partitions = Vec::from_iter(partitions.iter().map(|all| labels::select(all, &rows)));
    let distances = measured.distances.select(&sample.rows, context)?;
    quality_table(&distances, &partitions, Some(&sample.weights), context)
}
