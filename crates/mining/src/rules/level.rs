//! The Bayesian worth of a rule.

use seqlore_core::{Sequences, Symbol};
use statrs::function::gamma::ln_gamma;

/// The level of MiSeRe (Egho et al., 2017): the share of the cost of describing the labels that a
/// pattern saves, its own description included. Only a pattern of positive level is better than
/// none. Rating one takes time linear in the classes.
///
/// ```
/// let level = seqlore_mining::Level::new(24, 95, &[1748.0, 1694.0]);
/// assert!((level.rate(&[7], &[177.0, 38.0]) - 0.0176001325705).abs() < 1e-12);
/// assert!((level.rate(&[7, 8, 9], &[5.0, 46.0]) - 0.0010339986303).abs() < 1e-12);
/// ```
#[derive(Clone, Debug)]
pub struct Level {
    symbols: f64,
    sizes: Vec<f64>,
    /// The cost of stating a pattern's length and number of distinct symbols.
    header: f64,
    null_cost: f64,
}

impl Level {
    /// For rows of at most `longest` tokens over so many `symbols`, in classes of these `sizes`.
    pub fn new(longest: usize, symbols: usize, sizes: &[f64]) -> Self {
        let header = (longest as f64 + 1.0).ln() + (symbols as f64 + 1.0).ln();
        let mut level =
            Self { symbols: symbols as f64, sizes: sizes.to_vec(), header, null_cost: 0.0 };
        level.null_cost = header + level.group_cost(sizes.iter().copied());
        level
    }

    /// For `rows`, in classes of these `sizes`.
    pub fn of(rows: &Sequences, sizes: &[f64]) -> Self {
        let mut seen = vec![false; rows.symbol_bound()];
        rows.symbols().iter().for_each(|&symbol| seen[symbol as usize] = true);
        Self::new(rows.max_len(), seen.into_iter().filter(|&seen| seen).count(), sizes)
    }

    /// The level of `pattern`, which `hits` of each class hold.
    pub fn rate(&self, pattern: &[Symbol], hits: &[f64]) -> f64 {
        let is_new = |at: &usize| !pattern[..*at].contains(&pattern[*at]);
        let distinct = (0..pattern.len()).filter(is_new).count() as f64;
        let body = distinct * self.symbols.max(1.0).ln() - ln_gamma(distinct + 1.0)
            + pattern.len() as f64 * distinct.max(1.0).ln();
        let misses = self.sizes.iter().zip(hits).map(|(size, hits)| (size - hits).max(0.0));
        let groups = self.group_cost(hits.iter().copied()) + self.group_cost(misses);
        1.0 - (self.header + body + groups) / self.null_cost
    }

    /// The cost of stating a group's class counts, and then which row has which class.
    fn group_cost(&self, counts: impl Iterator<Item = f64>) -> f64 {
        let (mut classes, mut rows, mut orders) = (0.0, 0.0, 0.0);
        for (count, _) in counts.zip(&self.sizes).filter(|(_, size)| **size > 0.0) {
            (classes, rows, orders) = (classes + 1.0, rows + count, orders + ln_gamma(count + 1.0));
        }
        ln_gamma(rows + classes) - ln_gamma(classes) - orders
    }
}
