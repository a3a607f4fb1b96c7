//! Case weights. A weight acts as a count: a row of weight 2 equals two copies of it.

use std::borrow::Cow;

use rand::RngExt;
use rayon::prelude::*;

use crate::{Context, Error, Result, Rng};

/// The given weights once checked, or a 1 for each of `rows` rows.
///
/// Weights must be finite and not negative, and not all 0.
pub fn or_ones(weights: Option<&[f64]>, rows: usize) -> Result<Cow<'_, [f64]>> {
    let Some(weights) = weights else { return Ok(vec![1.0; rows].into()) };
    Error::check_len("weights", weights.len(), rows)?;
    if let Some(bad) = weights.iter().find(|weight| !(0.0..f64::INFINITY).contains(*weight)) {
        return Err(Error::data(format!(
            "{bad} is not a weight: weights are finite and at least 0"
        )));
    }
    if rows > 0 && weights.iter().all(|&weight| weight == 0.0) {
        return Err(Error::data("every weight is 0, which leaves no row to fit"));
    }
    Ok(weights.into())
}

/// The rows of positive weight, which are those that take part in a fit.
pub fn positive_rows(weights: &[f64]) -> Vec<usize> {
    (0..weights.len()).filter(|&row| weights[row] > 0.0).collect()
}

/// The number of [`positive_rows`].
pub fn count_positive(weights: &[f64]) -> usize {
    weights.iter().filter(|&&weight| weight > 0.0).count()
}

/// Survey weights scaled so that the positive ones have mean 1, which lets them act as counts.
///
/// ```
/// assert_eq!(seqlore_core::weights::to_mean_one(&[10.0, 0.0, 30.0])?, [0.5, 0.0, 1.5]);
/// # Ok::<(), seqlore_core::Error>(())
/// ```
pub fn to_mean_one(weights: &[f64]) -> Result<Vec<f64>> {
    or_ones(Some(weights), weights.len())?;
    let mut positive: Vec<f64> = weights.iter().copied().filter(|&weight| weight > 0.0).collect();
    // Sorted, so that the sum does not depend on row order; relative, so that it cannot overflow.
    positive.sort_unstable_by(f64::total_cmp);
    let largest = positive.last().copied().unwrap_or(1.0);
    let mean = positive.iter().map(|weight| weight / largest).sum::<f64>() / positive.len() as f64;
    Ok(weights.iter().map(|weight| weight / largest / mean).collect())
}

/// Draws rows with replacement, each in proportion to its weight.
#[derive(Clone, Debug)]
pub struct Sampler {
    cumulative: Vec<f64>,
}

impl Sampler {
    /// Fails if there is no row of positive weight.
    pub fn new(weights: &[f64]) -> Result<Self> {
        or_ones(Some(weights), weights.len())?;
        let last = weights.iter().rposition(|&weight| weight > 0.0);
        let last = last.ok_or_else(|| Error::data("there are no rows to draw from"))?;
        let mut total = 0.0;
        let add = |weight: &f64| {
            total += weight;
            total
        };
        Ok(Self { cumulative: weights[..=last].iter().map(add).collect() })
    }

    /// One row, in logarithmic time.
    pub fn draw(&self, rng: &mut Rng) -> usize {
        let last = self.cumulative.len() - 1;
        let target = rng.random::<f64>() * self.cumulative[last];
        self.cumulative[..last].partition_point(|&reached| reached <= target)
    }

    /// The rows that `draws` draws hit, each weighing as often as it was hit.
    pub fn sample(&self, draws: usize, rng: &mut Rng) -> Sample {
        let mut drawn: Vec<usize> = (0..draws).map(|_| self.draw(rng)).collect();
        drawn.sort_unstable();
        let hits = drawn.chunk_by(|a, b| a == b);
        let (rows, weights) = hits.map(|hits| (hits[0], hits.len() as f64)).unzip();
        Sample { rows, weights }
    }
}

/// Some rows that stand in for all.
#[derive(Clone, Debug, PartialEq)]
pub struct Sample {
    /// The rows drawn, in order. None has weight 0.
    pub rows: Vec<usize>,
    /// The weight of each in the sample.
    pub weights: Vec<f64>,
}

impl Sample {
    /// `count` rows without replacement, or all those of positive weight if there are no more:
    /// priority sampling (Duffield, Lund and Thorup, 2007).
    ///
    /// A row's chance is in proportion to its weight, and heavy rows are certain. With the same
    /// context, a smaller sample is part of a larger one. Time is linear in the rows.
    /// Weights stay as given if all rows are drawn. Otherwise a row drawn by chance has 1, and a
    /// heavy one more in proportion.
    ///
    /// ```
    /// use seqlore_core::weights::Sample;
    ///
    /// let mut weights = vec![1.0; 1000];
    /// weights[7] = 5000.0;
    /// let sample = Sample::draw(&weights, 100, &Default::default())?;
    /// assert!(sample.rows.len() == 100 && sample.rows.contains(&7));
    /// # Ok::<(), seqlore_core::Error>(())
    /// ```
    pub fn draw(weights: &[f64], count: usize, context: &Context) -> Result<Self> {
        or_ones(Some(weights), weights.len())?;
        let mut rng = context.derive("landmarks", 0).rng();
        let positive = weights.iter().enumerate().filter(|(_, weight)| **weight > 0.0);
        let mut drawn: Vec<(usize, f64)> =
            positive.map(|(row, weight)| (row, weight / (1.0 - rng.random::<f64>()))).collect();
        let mut threshold = None;
        if count < drawn.len() {
            let by_priority =
                |a: &(usize, f64), b: &(usize, f64)| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0));
            threshold = Some(drawn.select_nth_unstable_by(count, by_priority).1.1);
            drawn.truncate(count);
        }
        let mut rows: Vec<usize> = drawn.iter().map(|&(row, _)| row).collect();
        rows.sort_unstable();
        let scaled = |weight: f64| threshold.map_or(weight, |least| (weight / least).max(1.0));
        Ok(Self { weights: rows.iter().map(|&row| scaled(weights[row])).collect(), rows })
    }
}

/// The rows of positive weight, as if drawn one by one by weight and not put back.
pub fn draw_order(weights: &[f64], context: &Context) -> Vec<usize> {
    let mut rng = context.rng();
    let positive = weights.iter().enumerate().filter(|(_, weight)| **weight > 0.0);
    let wait = |(row, weight)| (-(1.0 - rng.random::<f64>()).ln() / weight, row);
    let mut waits: Vec<(f64, usize)> = positive.map(wait).collect();
    waits.par_sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
    waits.into_iter().map(|(_, row)| row).collect()
}
