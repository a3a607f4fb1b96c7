//! References chosen by multiple hypothesis testing.

use rayon::prelude::*;
use seqlore_core::{
    Context, Error, Examples, References, Result, SelectReferences, Sequences, Setting, Similarity,
    labels, message, pairwise,
};
use seqlore_stats::{Alternative, RankTest};
use serde::{Deserialize, Serialize};

use crate::rows;

/// The rows whose similarities tell their own class from the rest: R-MHT in *Reference-Based
/// Sequence Classification*, Algorithm 1.
///
/// Each row gets a two-sided Mann-Whitney test, in which its similarity to itself counts, and each
/// class's rows go through the Benjamini-Hochberg procedure. It fails if no row passes. Time and
/// memory are quadratic in the distinct rows.
///
/// ```
/// use seqlore_select::{Context, SelectReferences, Sequences};
/// use seqlore_kernels::LcsJaccard;
/// use seqlore_select::Mht;
///
/// let (_, rows) = Sequences::from_chars(["aa", "bb", ""]);
/// let (labels, counts, context) = ([0, 1, 1], [9.0, 9.0, 1.0], Context::default());
/// let chosen = Mht::default().select(&rows, Some(&labels), Some(&counts), &LcsJaccard, &context)?;
/// assert_eq!(chosen.sequences, rows.select(&[0, 1]));
/// # Ok::<(), seqlore_select::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Mht {
    /// The false discovery rate within each class; 0.05 by default.
    pub alpha: f64,
}

impl Default for Mht {
    fn default() -> Self {
        Self { alpha: 0.05 }
    }
}

impl SelectReferences for Mht {
    fn select(
        &self,
        rows: &Sequences,
        labels: Option<&[usize]>,
        weights: Option<&[f64]>,
        similarity: &dyn Similarity,
        context: &Context,
    ) -> Result<References> {
        if !(self.alpha > 0.0 && self.alpha <= 1.0) {
            return Err(Error::parameter("alpha", "must be above 0 and at most 1"));
        }
        let labels = labels.ok_or_else(|| Error::data("selecting by tests needs class labels"))?;
        let Examples { rows, labels, weights, .. } = Examples::new(rows, labels, weights)?;
        labels::check_two_classes(&labels, &weights)
            .map_err(|_| Error::data("selecting by tests needs two classes"))?;

        let p_values = p_values(&rows, &labels, &weights, similarity, context)?;
        let mut candidates: Vec<usize> = (0..rows.len()).collect();
        candidates
            .sort_by(|&a, &b| labels[a].cmp(&labels[b]).then(p_values[a].total_cmp(&p_values[b])));
        let classes = candidates.chunk_by(|&a, &b| labels[a] == labels[b]);
        let passed = classes.flat_map(|class| &class[..self.passing(class, &p_values, &weights)]);
        let passed: Vec<usize> = passed.copied().collect();
        if passed.is_empty() {
            let cause = format!(
                "no row tells its class from the others at a false discovery rate of {}, so there \
                 are no references; give ",
                self.alpha
            );
            let advice =
                message!(Setting::to("select", "all"), ", or raise ", Setting::named("alpha"));
            return Err(Error::data(message!(cause, advice)));
        }
        rows::distinct(&rows.select(&passed), Some(&labels::select(&weights, &passed)))
    }
}

impl Mht {
    /// How many of a class's rows, by rising p-value, pass. A row is as many tests as its weight.
    fn passing(&self, class: &[usize], p_values: &[f64], weights: &[f64]) -> usize {
        let tests: f64 = class.iter().map(|&row| weights[row]).sum();
        let (mut rank, mut passing) = (0.0, 0);
        for (place, &row) in class.iter().enumerate() {
            rank += weights[row];
            if p_values[row] <= self.alpha * rank / tests {
                passing = place + 1;
            }
        }
        passing
    }
}

/// Each row's p-value as a reference.
fn p_values(
    rows: &Sequences,
    labels: &[usize],
    weights: &[f64],
    similarity: &dyn Similarity,
    context: &Context,
) -> Result<Vec<f64>> {
    let table = pairwise::square_scores(similarity, rows, context)?;
    let by_reference = if similarity.is_symmetric() { table.view() } else { table.t() };
    let stage = context.stage("testing references", rows.len());
    let candidates = by_reference.outer_iter().into_par_iter().enumerate();
    let tests = candidates.map_init(RankTest::default, |ranks, (candidate, scores)| {
        stage.advance(1)?;
        let scores = scores.as_standard_layout();
        let is_own = |row: usize| labels[row] == labels[candidate];
        ranks
            .test(
                scores.as_slice().expect("the layout is standard"),
                weights,
                is_own,
                Alternative::TwoSided,
            )
            .map(|test| test.p)
            .map_err(|error| Error::data(format!("the similarities cannot be tested: {error}")))
    });
    tests.collect()
}
