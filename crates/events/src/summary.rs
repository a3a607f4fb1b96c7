//! The middle and the range of some lengths of time.

use serde::Serialize;

/// Lengths of time, in seconds or in the unit of a log's bare numbers.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Summary {
    /// The middle one, or the mean of the two in the middle.
    pub median: f64,
    /// Their mean.
    pub mean: f64,
    /// The shortest.
    pub min: f64,
    /// The longest.
    pub max: f64,
}

impl Summary {
    /// Summarises `values`, if there are any. `weights` are positive and act as counts; without
    /// them the time is linear.
    pub(crate) fn of(mut values: Vec<f64>, weights: Option<&[f64]>) -> Option<Self> {
        let min = values.iter().copied().reduce(f64::min)?;
        let max = values.iter().copied().fold(min, f64::max);
        let Some(weights) = weights else {
            let count = values.len();
            let mean = values.iter().sum::<f64>() / count as f64;
            let (lower, &mut middle, _) = values.select_nth_unstable_by(count / 2, f64::total_cmp);
            let below =
                if count % 2 == 1 { middle } else { lower.iter().copied().fold(min, f64::max) };
            return Some(Self { median: below.midpoint(middle), mean, min, max });
        };

        let mut pairs: Vec<(f64, f64)> = values.into_iter().zip(weights.iter().copied()).collect();
        pairs.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.total_cmp(&b.1)));
        let total: f64 = pairs.iter().map(|pair| pair.1).sum();
        let mean = pairs.iter().map(|(value, weight)| value * weight).sum::<f64>() / total;
        let at_share = |share: f64| {
            let mut reached = 0.0;
            let passing = pairs.iter().find(|(_, weight)| {
                reached += weight;
                reached >= share * total
            });
            passing.map_or(max, |pair| pair.0)
        };
        // The two differ only if half of the weight ends between two values.
        let median = at_share(0.5 - 1e-12).midpoint(at_share(0.5 + 1e-12));
        Some(Self { median, mean, min, max })
    }
}
