//! The way from rows to described clusters that every method shares.

use seqlore_core::weights::{Sample, count_positive};
use seqlore_core::{Context, Distinct, Error, Note, Result, Sequences, labels};

use crate::{Assign, ClusterMethod, Clustering, Fit, resample};

/// Past this many distinct rows, a method is fitted on a sample.
pub(crate) const MOST_ROWS: usize = 10_000;
const FEWEST_SAMPLED: usize = 5_000;
const SAMPLED_PER_CLUSTER: usize = 25;
const MOST_SAMPLED: usize = 20_000;
/// Past this many distinct rows, a method that is slow to choose k does so on as many.
const CHOOSING_ROWS: usize = 2_500;

/// A clustering to run. It collapses equal rows, fits the method, and describes each cluster.
///
/// The result depends on neither the order of the rows nor the number of threads. Past 10,000
/// distinct rows, the method is fitted on a sample drawn by weight, and the rest are assigned. The
/// sample shrinks to 5,000 rows by 20,000, but keeps 25 for each cluster. Past 2,500 rows,
/// k-medoids chooses k on as many. An [exact](Context::is_exact) context never samples.
#[derive(Clone, Debug)]
pub struct Job<M> {
    /// The method.
    pub method: M,
    /// The number of clusters. Without it the method chooses, and the result has a baseline.
    pub k: Option<usize>,
    /// The most patterns that describe a cluster; 3 by default.
    pub patterns: usize,
    /// The bootstrap samples on which to measure each cluster's stability; none by default.
    pub resamples: usize,
}

impl<M: ClusterMethod> Job<M> {
    /// The defaults for `method`.
    pub fn new(method: M) -> Self {
        Self { method, k: None, patterns: 3, resamples: 0 }
    }

    /// Asks for `k` clusters.
    pub fn with_k(self, k: usize) -> Self {
        Self { k: Some(k), ..self }
    }

    /// Clusters `rows`. Weights act as counts, so pass survey weights through
    /// [`to_mean_one`](seqlore_core::weights::to_mean_one). Rows of weight 0 stay out of the fit and are then assigned.
    pub fn run(
        &self,
        rows: &Sequences,
        weights: Option<&[f64]>,
        context: &Context,
    ) -> Result<Clustering<M::Model>> {
        let distinct = Distinct::new(rows, weights)?;
        let fit = fit_and_assign(&self.method, &distinct, self.k, context)?;
        check_filled(&fit.labels)?;
        let k = labels::count(&fit.labels);
        let baseline = || match self.k.is_none() && k > 1 {
            true => resample::baseline(&self.method, &distinct.rows, &distinct.weights, k, context),
            false => Ok(None),
        };
        let (found, baseline) =
            rayon::join(|| Clustering::describe(fit, &distinct, self.patterns, context), baseline);
        let mut found = found?;
        found.baseline = baseline?;
        if self.resamples > 0 {
            let stability = resample::stability(self, rows, &found.measured, k, context)?;
            found
                .clusters
                .iter_mut()
                .zip(stability)
                .for_each(|(cluster, value)| cluster.stability = Some(value));
        }
        Ok(found)
    }
}

pub(crate) fn check_k(k: usize, rows: usize) -> Result<()> {
    if (1..=rows).contains(&k) {
        return Ok(());
    }
    Err(Error::parameter(
        "k",
        format!("it must be from 1 to {rows}, the number of distinct sequences"),
    ))
}

/// Fails if a cluster has no row, though a later one has.
fn check_filled(clusters: &[usize]) -> Result<()> {
    let mut is_empty = vec![true; labels::count(clusters)];
    clusters.iter().for_each(|&cluster| is_empty[cluster] = false);
    match is_empty.iter().position(|&is_empty| is_empty) {
        Some(cluster) => Err(Error::data(format!(
            "the method left cluster {cluster} empty; it must number its clusters from 0 without gaps"
        ))),
        None => Ok(()),
    }
}

/// How many of `rows` rows to fit on. Fitting and assigning together compare about `rows × size`
/// pairs, which the size holds level as sampling sets in.
fn sample_size(rows: usize, k: Option<usize>) -> usize {
    let fewest =
        SAMPLED_PER_CLUSTER.saturating_mul(k.unwrap_or(0)).clamp(FEWEST_SAMPLED, MOST_SAMPLED);
    (MOST_ROWS * MOST_ROWS / rows).max(fewest).min(rows)
}

/// Chooses k on a sample, and then fits as if it had been given.
fn choose_then_fit<M: ClusterMethod>(
    method: &M,
    distinct: &Distinct,
    context: &Context,
) -> Result<Fit<M::Model>> {
    let drawn = Sample::draw(&distinct.weights, CHOOSING_ROWS, context)?;
    let Fit { labels, details, .. } = method
        .fit(&distinct.rows.select(&drawn.rows), None, &drawn.weights, context)?
        .checked(drawn.rows.len())?;
    let mut fit = fit_and_assign(method, distinct, Some(labels::count(&labels)), context)?;
    (fit.details.by_k, fit.details.criterion) = (details.by_k, details.criterion);
    fit.details.notes.push(Note::sampled(format!(
        "k was chosen on a sample of {} distinct sequences, and the indices for each k are that sample's",
        drawn.rows.len()
    )));
    Ok(fit)
}

/// Fits on the rows of positive weight, or on a sample of them, and labels all the distinct rows.
pub(crate) fn fit_and_assign<M: ClusterMethod>(
    method: &M,
    distinct: &Distinct,
    k: Option<usize>,
    context: &Context,
) -> Result<Fit<M::Model>> {
    let Distinct { rows, weights, .. } = distinct;
    let most = count_positive(weights);
    if most == 0 {
        return Err(Error::data("there are no sequences to cluster"));
    }
    k.map_or(Ok(()), |k| check_k(k, most))?;
    let k = k.or((most == 1).then_some(1));
    if k.is_none() && most > CHOOSING_ROWS && !context.is_exact() && method.chooses_on_a_sample() {
        return choose_then_fit(method, distinct, context);
    }
    let size =
        if context.is_exact() || method.samples_for_itself() { most } else { sample_size(most, k) };
    if size == rows.len() {
        return method.fit(rows, k, weights, context)?.checked(size);
    }

    let fitted = Sample::draw(weights, size, context)?;
    let mut fit =
        method.fit(&rows.select(&fitted.rows), k, &fitted.weights, context)?.checked(size)?;
    let mut all_labels = assign_others(&fit.model, rows, &fitted.rows, context)?;
    fitted.rows.iter().zip(&fit.labels).for_each(|(&row, &label)| all_labels[row] = label);
    fit.labels = all_labels;
    if size < most {
        fit.details.notes.push(Note::sampled(format!(
            "fitted on a sample of {size} of the {most} distinct sequences; the rest were assigned, and the indices are estimates"
        )));
    }
    fit.landmarks = Some(match fit.landmarks {
        Some(some) => Sample { rows: labels::select(&fitted.rows, &some.rows), ..some },
        None => fitted,
    });
    Ok(fit)
}

/// A label for each row, which means nothing for those in `fitted`.
fn assign_others(
    model: &impl Assign,
    rows: &Sequences,
    fitted: &[usize],
    context: &Context,
) -> Result<Vec<usize>> {
    let assign = |rows: &Sequences| {
        let assigned = model.assign(rows, context)?;
        labels::check(&assigned, rows.len()).map(|()| assigned)
    };
    // Leaving out a few would not repay a copy of all the others.
    if fitted.len() < rows.len() / 10 {
        return assign(rows);
    }
    let others: Vec<usize> =
        (0..rows.len()).filter(|row| fitted.binary_search(row).is_err()).collect();
    let assigned = assign(&rows.select(&others))?;
    let mut labels = vec![0; rows.len()];
    others.into_iter().zip(assigned).for_each(|(row, label)| labels[row] = label);
    Ok(labels)
}

#[cfg(test)]
mod tests {
    use super::sample_size;

    #[test]
    fn the_sample_shrinks_without_a_step() {
        let sizes =
            [1, 10_000, 10_001, 12_500, 20_000, 1_000_000].map(|rows| sample_size(rows, None));
        assert_eq!(sizes, [1, 10_000, 9_999, 8_000, 5_000, 5_000]);
        assert_eq!(sample_size(1_000_000, Some(400)), 10_000);
        assert_eq!(sample_size(15_000, Some(9_000)), 15_000);
    }
}
