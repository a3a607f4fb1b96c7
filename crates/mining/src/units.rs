//! Weights as whole numbers, so that every sum is exact and the same in any order.

/// Sums stay below 2 to this power, where an `f64` still holds every whole number.
const BITS: i32 = 52;

/// Weights in multiples of a power of two. Whole weights lose nothing.
pub(crate) struct Units {
    pub(crate) of_row: Vec<u64>,
    /// The weight of one unit.
    size: f64,
}

impl Units {
    /// `weights` must be finite and not negative. A positive one stays positive.
    pub(crate) fn new(weights: &[f64]) -> Self {
        let largest = weights.iter().copied().fold(f64::MIN_POSITIVE, f64::max);
        let bits = (largest.log2() + (weights.len().max(1) as f64).log2()).ceil() as i32;
        let size = 2f64.powi((bits - BITS).max(f64::MIN_EXP));
        Self { of_row: weights.iter().map(|weight| (weight / size).ceil() as u64).collect(), size }
    }

    pub(crate) fn weight(&self, units: u64) -> f64 {
        units as f64 * self.size
    }

    pub(crate) fn total(&self) -> f64 {
        self.weight(self.of_row.iter().sum())
    }

    /// The weight of `rows` in each of the classes.
    pub(crate) fn by_class(
        &self,
        rows: impl Iterator<Item = usize>,
        labels: &[usize],
        classes: usize,
    ) -> Vec<f64> {
        let mut sums = vec![0.0; classes];
        rows.for_each(|row| sums[labels[row]] += self.weight(self.of_row[row]));
        sums
    }

    /// The fewest units that reach `weight`, and at least one. It forgives rounding, so that 10%
    /// of 30 rows is 3 rows.
    pub(crate) fn reaching(&self, weight: f64) -> u64 {
        ((weight / self.size * (1.0 - 1e-12)).ceil() as u64).max(1)
    }
}
