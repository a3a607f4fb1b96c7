//! Selectors that take training rows as references, without looking at their labels.

use seqlore_cluster::Linkage;
use seqlore_core::weights::Sample;
use seqlore_core::{
    Context, Error, Examples, References, Result, SelectReferences, Sequences, Similarity, labels,
    pairwise,
};
use serde::{Deserialize, Serialize};

/// The distinct rows of positive weight, each standing for its copies.
pub(crate) fn distinct(rows: &Sequences, weights: Option<&[f64]>) -> Result<References> {
    let Examples { rows, weights, .. } = Examples::unlabelled(rows, weights)?;
    if rows.is_empty() {
        return Err(Error::data("there are no rows to take references from"));
    }
    Ok(References { sequences: rows, multiplicities: weights })
}

/// Every training row is a reference: R-A in *Reference-Based Sequence Classification*.
///
/// ```
/// use seqlore_select::{Context, SelectReferences, Sequences};
/// use seqlore_kernels::LcsJaccard;
///
/// let (_, rows) = Sequences::from_chars(["ba", "ab", "ba"]);
/// let chosen = seqlore_select::AllRows.select(&rows, None, None, &LcsJaccard, &Context::default())?;
/// assert_eq!(chosen.multiplicities, [1.0, 2.0]);
/// # Ok::<(), seqlore_select::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct AllRows;

impl SelectReferences for AllRows {
    fn select(
        &self,
        rows: &Sequences,
        _: Option<&[usize]>,
        weights: Option<&[f64]>,
        _: &dyn Similarity,
        _: &Context,
    ) -> Result<References> {
        distinct(rows, weights)
    }
}

/// One row from each cluster of an average linkage: R-GAHC in *Reference-Based Sequence
/// Classification*, section V-B1.
///
/// A cluster gives the row that is first in the order of the symbols. Time and memory are
/// quadratic in the distinct rows.
///
/// ```
/// use seqlore_select::{Context, SelectReferences, Sequences};
/// use seqlore_kernels::LcsJaccard;
/// use seqlore_select::Gahc;
///
/// let (alphabet, rows) = Sequences::from_chars(["xyz", "abd", "xy", "abc"]);
/// let gahc = Gahc { share: 0.5, ..Gahc::default() };
/// let chosen = gahc.select(&rows, None, None, &LcsJaccard, &Context::default())?;
/// let texts: Vec<String> = chosen.sequences.iter().map(|row| alphabet.join(row, "")).collect();
/// assert_eq!(texts, ["abc", "xy"]);
/// # Ok::<(), seqlore_select::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Gahc {
    /// The number of clusters as a share of the rows; a tenth by default. There is at least one,
    /// and at most one for each distinct row.
    pub share: f64,
}

impl Default for Gahc {
    fn default() -> Self {
        Self { share: 0.1 }
    }
}

impl SelectReferences for Gahc {
    fn select(
        &self,
        rows: &Sequences,
        _: Option<&[usize]>,
        weights: Option<&[f64]>,
        similarity: &dyn Similarity,
        context: &Context,
    ) -> Result<References> {
        if !(self.share > 0.0 && self.share <= 1.0) {
            return Err(Error::parameter("share", "must be above 0 and at most 1"));
        }
        let References { sequences: rows, multiplicities: weights } = distinct(rows, weights)?;
        let wanted = ((self.share * weights.iter().sum::<f64>()).round() as usize).max(1);
        if wanted >= rows.len() {
            return Ok(rows.into());
        }
        let distances = pairwise::distances(similarity, &rows, context)?;
        let clusters = Linkage::Average.fit(distances, Some(&weights), context)?.cut(wanted)?;
        let firsts: Vec<usize> = labels::members(&clusters).iter().map(|rows| rows[0]).collect();
        Ok(rows.select(&firsts).into())
    }
}

/// Lets another selector see only a random sample of the distinct rows, which bounds its cost.
///
/// ```
/// use seqlore_select::{Context, SelectReferences, Sequences};
/// use seqlore_kernels::LcsJaccard;
/// use seqlore_select::{AllRows, Sampled};
///
/// let (_, rows) = Sequences::from_chars(["a", "b", "c", "d"]);
/// let sampled = Sampled::new(AllRows, 2);
/// let chosen = sampled.select(&rows, None, None, &LcsJaccard, &Context::default())?;
/// assert_eq!(chosen.sequences.len(), 2);
/// # Ok::<(), seqlore_select::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sampled<S> {
    /// Chooses among the sample, in which rows keep their weights.
    pub selector: S,
    /// The most distinct (sequence, label) pairs in the sample.
    pub count: usize,
}

impl<S> Sampled<S> {
    /// `selector` on a sample of `count` rows.
    pub fn new(selector: S, count: usize) -> Self {
        Self { selector, count }
    }
}

impl<S: SelectReferences> SelectReferences for Sampled<S> {
    fn select(
        &self,
        rows: &Sequences,
        labels: Option<&[usize]>,
        weights: Option<&[f64]>,
        similarity: &dyn Similarity,
        context: &Context,
    ) -> Result<References> {
        if self.count == 0 {
            return Err(Error::parameter("count", "must be at least 1"));
        }
        if rows.len() <= self.count {
            return self.selector.select(rows, labels, weights, similarity, context);
        }
        let unlabelled = vec![0; rows.len()];
        let all = Examples::new(rows, labels.unwrap_or(&unlabelled), weights)?;
        let drawn = Sample::draw(&vec![1.0; all.rows.len()], self.count, context)?;
        let drawn = all.select(&drawn.rows);
        let labels = labels.and(Some(&drawn.labels[..]));
        self.selector.select(&drawn.rows, labels, Some(&drawn.weights), similarity, context)
    }
}
