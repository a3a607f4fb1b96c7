//! Clusters from a matrix of one's own.

use std::ops::RangeInclusive;

use seqlore_core::weights::count_positive;
use seqlore_core::{Condensed, Context, Distinct, Error, Result, Sequences};

use crate::fitting::check_range;
use crate::{ANY_K, Baseline, Clustering, Criterion, Grouping};

/// As a [`Job`](crate::Job), on distances that are given. It never samples, and its result has no
/// model.
///
/// ```
/// use seqlore_clustering::{Condensed, Context, GivenDistances, Grouping};
///
/// let places = [0.0f32, 1.0, 10.0, 11.0];
/// let distances = Condensed::from_fn(4, |i, j| places[j] - places[i])?;
/// let job = GivenDistances::new(Grouping::default());
/// assert_eq!(job.run(&distances, None, None, &Context::default())?.labels, [0, 0, 1, 1]);
/// # Ok::<(), seqlore_clustering::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct GivenDistances {
    /// Groups the rows.
    pub grouping: Grouping,
    /// The numbers of clusters to choose from; [`ANY_K`] by default.
    pub k_range: RangeInclusive<usize>,
    /// The most patterns that describe a cluster; 3 by default.
    pub patterns: usize,
    /// Whether Ward's linkage takes the weights as R's `members`: see
    /// [`Linkage::members_as_counts`](seqlore_cluster::Linkage::members_as_counts).
    pub members: bool,
}

impl GivenDistances {
    /// The defaults for `grouping`.
    pub fn new(grouping: Grouping) -> Self {
        Self { grouping, k_range: ANY_K, patterns: 3, members: false }
    }

    /// Clusters the rows of `distances`. Their `sequences`, if there are any, describe the clusters
    /// and settle ties, which otherwise follow the order of the rows.
    pub fn run(
        &self,
        distances: &Condensed,
        sequences: Option<&Sequences>,
        weights: Option<&[f64]>,
        context: &Context,
    ) -> Result<Clustering<()>> {
        let blank = Sequences::from_parts(Vec::new(), vec![0; distances.len() + 1])?;
        let rows = sequences.unwrap_or(&blank);
        Error::check_len("sequences", rows.len(), distances.len())?;
        let (distinct, _) = Distinct::labelled(rows, &first_twins(distances, rows), weights)?;
        let available = count_positive(&distinct.weights);
        check_range(&self.k_range, available)?;
        let range = if available == 1 { 1..=1 } else { self.k_range.clone() };

        let firsts = distinct.first_copies();
        let compute = || distances.select(&firsts, context);
        let (criterion, totals) = (Criterion::Silhouette, &distinct.weights);
        let fit = match self.grouping {
            Grouping::Linkage(linkage) if self.members => {
                let mut copies = vec![0; firsts.len()];
                for (row, &place) in distinct.of_input.iter().enumerate() {
                    copies[place] += usize::from(weights.is_none_or(|all| all[row] > 0.0));
                }
                let scaled = linkage.members_as_counts(compute()?, totals, Some(&copies))?;
                let dendrogram = linkage.fit(scaled, Some(totals), context)?;
                Grouping::cut(dendrogram, compute()?, range, criterion, totals, context)?
            }
            _ => self.grouping.fit_within(compute, range, criterion, totals, context)?,
        };
        let is_choice = self.k_range.start() < self.k_range.end();
        let test = || Baseline::test(&distinct.rows, &fit.labels, Some(totals), context);
        let baseline = (is_choice && sequences.is_some()).then(test).transpose()?;
        let found = Clustering::describe(fit.map_model(drop), &distinct, self.patterns, context)?;
        Ok(Clustering { baseline, ..found })
    }
}

/// For each row, an earlier one with its sequence and all its distances, or else itself. Only the
/// first that could be such a twin is checked, which keeps the time quadratic.
fn first_twins(distances: &Condensed, rows: &Sequences) -> Vec<usize> {
    let mut twins: Vec<Option<usize>> = vec![None; rows.len()];
    for row in 0..rows.len() {
        if *twins[row].get_or_insert(row) != row {
            continue;
        }
        for (other, &distance) in (row + 1..).zip(distances.after(row)) {
            if distance == 0.0 && twins[other].is_none() && rows[row] == rows[other] {
                let agree = |third| distances.get(row, third) == distances.get(other, third);
                twins[other] = Some(if (0..rows.len()).all(agree) { row } else { other });
            }
        }
    }
    twins.into_iter().flatten().collect()
}
