//! Fits a method on the distinct rows, or on a sample of them, and checks what it gives.

use std::ops::RangeInclusive;

use seqlore_core::weights::{Sample, count_positive};
use seqlore_core::{Context, Distinct, Error, Note, Result, Sequences, Topic, labels};

use crate::{ANY_K, Assign, ClusterMethod, Fit, NOISE};

/// Past this many distinct rows, a method is fitted on a sample.
pub(crate) const MOST_ROWS: usize = 10_000;
const FEWEST_SAMPLED: usize = 5_000;
const SAMPLED_PER_CLUSTER: usize = 25;
const MOST_SAMPLED: usize = 20_000;
/// Past this many distinct rows, a method that is slow to choose k does so on as many.
const CHOOSING_ROWS: usize = 2_500;

/// Fits on the rows of positive weight, or on a sample of them, and labels all the distinct rows.
pub(crate) fn fit_and_assign<M: ClusterMethod>(
    method: &M,
    distinct: &Distinct,
    range: RangeInclusive<usize>,
    context: &Context,
) -> Result<Fit<M::Model>> {
    let Distinct { rows, weights, .. } = distinct;
    let available = count_positive(weights);
    check_range(&range, available)?;
    let range = if available == 1 { 1..=1 } else { range };
    let is_choice = range.start() < range.end();
    if is_choice && available > CHOOSING_ROWS && !context.is_exact() && method.chooses_on_a_sample()
    {
        return choose_then_fit(method, distinct, range, context);
    }
    let uses_all = context.is_exact() || method.samples_for_itself();
    let size = if uses_all { available } else { sample_size(available, *range.start()) };
    if size == rows.len() {
        return fit_checked(method, rows, range, weights, context);
    }

    let fitted = Sample::draw(weights, size, context)?;
    let mut fit = fit_checked(method, &rows.select(&fitted.rows), range, &fitted.weights, context)?;
    let mut all_labels = assign_others(&fit, rows, &fitted.rows, context)?;
    for (&row, &label) in fitted.rows.iter().zip(&fit.labels) {
        all_labels[row] = label;
    }
    fit.labels = all_labels;
    fit.representatives = fit.representatives.map(|rows| labels::select(&fitted.rows, &rows));
    if size < available {
        fit.details.notes.push(Note::sampled(format!(
            "fitted on a sample of {size} of the {available} distinct sequences; the rest were \
             assigned, and the indices are estimates"
        )));
    }
    fit.landmarks = Some(match fit.landmarks {
        Some(some) => Sample { rows: labels::select(&fitted.rows, &some.rows), ..some },
        None => fitted,
    });
    Ok(fit)
}

pub(crate) fn check_range(range: &RangeInclusive<usize>, rows: usize) -> Result<()> {
    if rows == 0 {
        return Err(Error::data("there are no sequences to cluster"));
    }
    if range.is_empty() {
        return Err(Error::parameter("k", "the range must run from fewer clusters to more"));
    }
    if !(1..=rows).contains(range.start()) {
        let reason = format!("it must be from 1 to {rows}, the number of distinct sequences");
        return Err(Error::parameter("k", reason));
    }
    Ok(())
}

/// Fails unless the method gives a number of clusters in `range`, or says why it has fewer.
fn fit_checked<M: ClusterMethod>(
    method: &M,
    rows: &Sequences,
    range: RangeInclusive<usize>,
    weights: &[f64],
    context: &Context,
) -> Result<Fit<M::Model>> {
    let (&fewest, &most) = (range.start(), range.end());
    let is_free = range == ANY_K;
    let fit = method.fit_within(rows, range, weights, context)?.checked(rows.len())?;

    let k = fit.k();
    let is_excused = is_free || fit.details.notes.iter().any(|note| note.topic == Topic::Shortfall);
    if k > most || (k < fewest && !is_excused) {
        let asked = if fewest == most { most.to_string() } else { format!("{fewest} to {most}") };
        let reason = format!("the method was asked for {asked} clusters, and gave {k}");
        return Err(Error::parameter("k", reason));
    }
    Ok(fit)
}

/// How many of `rows` rows to fit on. Fitting and assigning together compare about `rows × size`
/// pairs, which the size holds level as sampling sets in.
fn sample_size(rows: usize, k: usize) -> usize {
    let fewest = SAMPLED_PER_CLUSTER.saturating_mul(k).clamp(FEWEST_SAMPLED, MOST_SAMPLED);
    (MOST_ROWS * MOST_ROWS / rows).max(fewest).min(rows)
}

/// Chooses k on a sample, and then fits as if it had been given.
fn choose_then_fit<M: ClusterMethod>(
    method: &M,
    distinct: &Distinct,
    range: RangeInclusive<usize>,
    context: &Context,
) -> Result<Fit<M::Model>> {
    let drawn = Sample::draw(&distinct.weights, CHOOSING_ROWS.max(*range.start()), context)?;
    let rows = distinct.rows.select(&drawn.rows);
    let choice = fit_checked(method, &rows, range, &drawn.weights, context)?;
    let k = choice.k().max(1);
    let mut fit = fit_and_assign(method, distinct, k..=k, context)?;
    fit.details.by_k = choice.details.by_k;
    fit.details.criterion = choice.details.criterion;
    fit.details.close_k = choice.details.close_k;
    fit.details.notes.push(Note::sampled(format!(
        "k was chosen on a sample of {} distinct sequences, and the indices for each k are that \
         sample's",
        rows.len()
    )));
    Ok(fit)
}

/// A label for each row, which means nothing for those in `fitted`.
fn assign_others(
    fit: &Fit<impl Assign>,
    rows: &Sequences,
    fitted: &[usize],
    context: &Context,
) -> Result<Vec<usize>> {
    let assign = |rows: &Sequences| {
        let assigned = fit.model.assign(rows, context)?;
        labels::check_assigned(&assigned, rows.len(), fit.k()).map(|()| assigned)
    };
    // Leaving out a few would not repay a copy of all the others.
    if fitted.len() < rows.len() / 10 {
        return assign(rows);
    }
    let others: Vec<usize> =
        (0..rows.len()).filter(|row| fitted.binary_search(row).is_err()).collect();
    let assigned = assign(&rows.select(&others))?;
    let mut labels = vec![NOISE; rows.len()];
    for (row, label) in others.into_iter().zip(assigned) {
        labels[row] = label;
    }
    Ok(labels)
}

#[test]
fn the_sample_shrinks_without_a_step() {
    let sizes = [1, 10_000, 10_001, 12_500, 20_000, 1_000_000].map(|rows| sample_size(rows, 1));
    assert_eq!(sizes, [1, 10_000, 9_999, 8_000, 5_000, 5_000]);
    assert_eq!(sample_size(1_000_000, 400), 10_000);
    assert_eq!(sample_size(15_000, 9_000), 15_000);
}
