//! Class and cluster labels, which are numbers from 0.

use crate::{Error, Result};

/// The label of a row that a clustering leaves in no cluster. It is no index: [`check`] refuses it.
pub const NOISE: usize = usize::MAX;

/// Fails unless there is a label for each of `rows` rows, and none is far too large to be a number
/// from 0. Labels below 2²⁰ or the number of rows pass, so a subset of the rows can lack some.
pub fn check(labels: &[usize], rows: usize) -> Result<()> {
    Error::check_len("labels", labels.len(), rows)?;
    check_largest(labels.iter().copied().max().unwrap_or(0), rows)
}

/// As [`check`], for clusters, among which there may be [`NOISE`].
pub fn check_clusters(labels: &[usize], rows: usize) -> Result<()> {
    Error::check_len("labels", labels.len(), rows)?;
    check_largest(count_clusters(labels).saturating_sub(1), rows)
}

/// Fails unless a model gave each of `rows` rows one of its `k` clusters, or [`NOISE`].
pub fn check_assigned(labels: &[usize], rows: usize, k: usize) -> Result<()> {
    Error::check_len("labels", labels.len(), rows)?;
    match count_clusters(labels) {
        count if count <= k => Ok(()),
        count => {
            Err(Error::data(format!("the model has {k} clusters, but gave label {}", count - 1)))
        }
    }
}

fn check_largest(label: usize, rows: usize) -> Result<()> {
    if label < rows.max(1 << 20) {
        return Ok(());
    }
    Err(Error::data(format!("label {label} is too large; number them from 0")))
}

/// Fails unless two classes have weight, as a classifier needs.
pub fn check_two_classes(labels: &[usize], weights: &[f64]) -> Result<()> {
    let mut present = labels.iter().zip(weights).filter(|(_, weight)| **weight > 0.0);
    match present.next() {
        None => Err(Error::data("there are no rows to learn from")),
        Some((first, _)) if present.any(|(label, _)| label != first) => Ok(()),
        Some(_) => Err(Error::data("every row has the same class; a classifier needs two")),
    }
}

/// One more than the largest label.
pub fn count(labels: &[usize]) -> usize {
    labels.iter().max().map_or(0, |largest| largest.saturating_add(1))
}

/// One more than the largest label that is not [`NOISE`].
pub fn count_clusters(labels: &[usize]) -> usize {
    labels.iter().filter(|&&label| label != NOISE).max().map_or(0, |largest| largest + 1)
}

/// The total weight of each label.
pub fn sizes(labels: &[usize], weights: &[f64]) -> Vec<f64> {
    let mut sizes = vec![0.0; count(labels)];
    labels.iter().zip(weights).for_each(|(&label, weight)| sizes[label] += weight);
    sizes
}

/// The rows of each label, in order.
///
/// ```
/// assert_eq!(seqlore_core::labels::members(&[1, 0, 1]), [vec![1], vec![0, 2]]);
/// ```
pub fn members(labels: &[usize]) -> Vec<Vec<usize>> {
    let mut members = vec![Vec::new(); count(labels)];
    labels.iter().enumerate().for_each(|(row, &label)| members[label].push(row));
    members
}

/// The rows of each cluster, without those that are [`NOISE`].
pub fn members_of_clusters(labels: &[usize]) -> Vec<Vec<usize>> {
    let mut members = vec![Vec::new(); count_clusters(labels)];
    for (row, &cluster) in labels.iter().enumerate().filter(|(_, cluster)| **cluster != NOISE) {
        members[cluster].push(row);
    }
    members
}

/// The place of the largest value; the first one wins a tie, and 0 stands for no values.
pub fn argmax<T: PartialOrd>(values: impl IntoIterator<Item = T>) -> usize {
    let best = values
        .into_iter()
        .enumerate()
        .reduce(|best, next| if next.1 > best.1 { next } else { best });
    best.map_or(0, |(place, _)| place)
}

/// The given rows of a column of labels, weights or anything else.
pub fn select<T: Clone>(column: &[T], rows: &[usize]) -> Vec<T> {
    rows.iter().map(|&row| column[row].clone()).collect()
}
