//! Seeded rows with a known structure.

use rand::RngExt;
use seqlore_core::{Rng, Sequences, Symbol};

pub(crate) fn noise(rng: &mut Rng, symbols: Symbol, length: usize) -> Vec<Symbol> {
    (0..length).map(|_| rng.random_range(0..symbols)).collect()
}

/// Copies of `count` random ancestors in turn, with each token redrawn at this `rate`.
pub(crate) struct Families {
    pub(crate) count: usize,
    pub(crate) symbols: Symbol,
    pub(crate) length: usize,
    pub(crate) rate: f64,
}

impl Families {
    /// The rows, and the family of each.
    pub(crate) fn draw(&self, rows: usize, rng: &mut Rng) -> (Sequences, Vec<usize>) {
        let ancestors: Sequences =
            (0..self.count).map(|_| noise(rng, self.symbols, self.length)).collect();
        let labels: Vec<usize> = (0..rows).map(|row| row % self.count).collect();
        let mut copies = Sequences::new();
        for &family in &labels {
            copies.push_iter(ancestors[family].iter().map(|&symbol| {
                if rng.random_bool(self.rate) { rng.random_range(0..self.symbols) } else { symbol }
            }));
        }
        (copies, labels)
    }
}

/// The first `count` rows, and the rest.
pub(crate) fn split(rows: &Sequences, count: usize) -> (Sequences, Sequences) {
    (rows.iter().take(count).collect(), rows.iter().skip(count).collect())
}
