//! Case weights. A weight acts as a count: a row of weight 2 equals two copies of it.

use std::borrow::Cow;

use rand::RngExt;

use crate::{Error, Result, Rng};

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

    /// The rows that `draws` draws hit, in order, and how often each was hit.
    pub fn sample(&self, draws: usize, rng: &mut Rng) -> (Vec<usize>, Vec<f64>) {
        let mut drawn: Vec<usize> = (0..draws).map(|_| self.draw(rng)).collect();
        drawn.sort_unstable();
        drawn.chunk_by(|a, b| a == b).map(|hits| (hits[0], hits.len() as f64)).unzip()
    }
}
