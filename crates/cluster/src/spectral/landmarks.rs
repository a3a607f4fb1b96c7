//! The rows that stand in for a set too large to fit on.

use rand::RngExt;
use seqlore_core::{Context, Result, weights};

/// A weighted sample without replacement: priority sampling (Duffield, Lund and Thorup, 2007).
///
/// A row's chance is in proportion to its weight, and heavy rows are certain. With the same
/// context, a smaller sample is part of a larger one. Time is linear in the rows.
///
/// ```
/// use seqlore_cluster::spectral::Landmarks;
///
/// let mut weights = vec![1.0; 1000];
/// weights[7] = 5000.0;
/// let sample = Landmarks::draw(&weights, 100, &Default::default())?;
/// assert!(sample.rows.len() == 100 && sample.rows.contains(&7));
/// # Ok::<(), seqlore_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Landmarks {
    /// The rows drawn, in order. None has weight 0.
    pub rows: Vec<usize>,
    /// Their weights: as given if all rows were drawn, and otherwise 1 for a row drawn by chance,
    /// and in proportion above that for a heavy one.
    pub weights: Vec<f64>,
}

impl Landmarks {
    /// `count` rows, or all those of positive weight if there are no more.
    pub fn draw(weights: &[f64], count: usize, context: &Context) -> Result<Self> {
        weights::or_ones(Some(weights), weights.len())?;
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
