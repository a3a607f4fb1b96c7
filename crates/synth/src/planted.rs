use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use rand::RngExt;
use rand::seq::index;
use seqlore_core::{Context, Error, Result, Rng, Symbol, labels};

use crate::generated::{Generated, alphabet, check_share, check_size, fill_rows, fill_uniform};

/// What sets the clusters of [`Planted`] apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Shape {
    /// Each cluster has its own pattern of this length, at a random place in each row.
    Plain(usize),
    /// Each cluster has its own two parts of these lengths, in order, with a random gap between.
    Gapped(usize, usize),
    /// All clusters share one pattern of this length, and each has its own fixed place for it.
    Positioned(usize),
}

impl Shape {
    fn len(self) -> usize {
        match self {
            Self::Plain(length) | Self::Positioned(length) => length,
            Self::Gapped(first, second) => first.saturating_add(second),
        }
    }
}

/// Patterns written over uniform noise, as in the simulations of Jahanshahi and Baydogan,
/// "nTreeClus: a tree-based sequence encoder for clustering categorical series" (2022).
///
/// It takes time linear in the tokens. The [crate's front page](crate) has an example.
#[derive(Clone, Debug, PartialEq)]
pub struct Planted {
    /// The number of rows. Clusters are interleaved, so any prefix has about the same mix.
    pub rows: usize,
    /// The number of clusters. None is empty.
    pub clusters: usize,
    /// The size of the alphabet.
    pub symbols: usize,
    /// Each row's length is drawn uniformly from this range.
    pub length: RangeInclusive<usize>,
    /// What is planted.
    pub pattern: Shape,
    /// The size of the first cluster over that of the last; those between fall geometrically.
    pub imbalance: f64,
    /// The chance that a planted symbol is replaced by a random one.
    pub mutation: f64,
    /// The chance that a row's label is replaced by that of another cluster.
    pub label_noise: f64,
}

impl Default for Planted {
    /// 200 rows of 50 tokens from 20 symbols, in two equal clusters with clean patterns of 10.
    fn default() -> Self {
        Self {
            rows: 200,
            clusters: 2,
            symbols: 20,
            length: 50..=50,
            pattern: Shape::Plain(10),
            imbalance: 1.0,
            mutation: 0.0,
            label_noise: 0.0,
        }
    }
}

impl Planted {
    /// The rows for the context's seed.
    pub fn generate(&self, context: &Context) -> Result<Generated> {
        let alphabet = alphabet(self.symbols)?;
        self.check(context)?;
        let mut rng = context.derive("patterns", 0).rng();
        let (patterns, places) = (self.patterns(&mut rng), self.places(&mut rng));
        let mut labels = self.memberships();
        let sequences = fill_rows(self.rows, &self.length, context, |number, row, rng| {
            fill_uniform(row, self.symbols, rng);
            let (cluster, slack) = (labels[number], row.len() - self.pattern.len());
            match self.pattern {
                Shape::Plain(_) => {
                    self.write(&patterns[cluster], &mut row[rng.random_range(0..=slack)..], rng);
                }
                Shape::Gapped(length, _) => {
                    let (first, second) = patterns[cluster].split_at(length);
                    let (a, b) = (rng.random_range(0..=slack), rng.random_range(0..=slack));
                    self.write(first, &mut row[a.min(b)..], rng);
                    self.write(second, &mut row[a.max(b) + length..], rng);
                }
                Shape::Positioned(_) => self.write(&patterns[0], &mut row[places[cluster]..], rng),
            }
        })?;

        let mut rng = context.derive("labels", 0).rng();
        for label in &mut labels {
            if self.clusters > 1 && rng.random_bool(self.label_noise) {
                *label = (*label + rng.random_range(1..self.clusters)) % self.clusters;
            }
        }
        Ok(Generated { alphabet, sequences, labels })
    }

    fn check(&self, context: &Context) -> Result<()> {
        check_share("mutation", self.mutation)?;
        check_share("label_noise", self.label_noise)?;
        check_size(self.rows, *self.length.end(), context)?;
        if !(1..=self.rows).contains(&self.clusters) {
            return Err(Error::parameter("clusters", "must be from 1 to the number of rows"));
        }
        if !(1.0..f64::INFINITY).contains(&self.imbalance) {
            return Err(Error::parameter("imbalance", "must be finite and at least 1"));
        }
        let (length, shortest) = (self.pattern.len(), *self.length.start());
        if !(1..=shortest.min(*self.length.end())).contains(&length) {
            return Err(Error::parameter("pattern", "must be from 1 to the shortest row's length"));
        }
        let variants = match self.pattern {
            Shape::Positioned(_) => shortest - length + 1,
            _ => self.symbols.saturating_pow(length.min(64) as u32),
        };
        if variants < self.clusters {
            let reason = format!("there are only {variants} ways to plant this pattern");
            return Err(Error::parameter("clusters", reason));
        }
        Ok(())
    }

    /// A different pattern for each cluster, or the one that all share.
    fn patterns(&self, rng: &mut Rng) -> Vec<Vec<Symbol>> {
        let count = if matches!(self.pattern, Shape::Positioned(_)) { 1 } else { self.clusters };
        let mut seen = BTreeSet::new();
        let drawn = std::iter::repeat_with(|| {
            let mut pattern = vec![0; self.pattern.len()];
            fill_uniform(&mut pattern, self.symbols, rng);
            pattern
        });
        drawn.filter(|pattern| seen.insert(pattern.clone())).take(count).collect()
    }

    /// A different place for each cluster, if the pattern is positioned.
    fn places(&self, rng: &mut Rng) -> Vec<usize> {
        let Shape::Positioned(length) = self.pattern else { return Vec::new() };
        index::sample(rng, self.length.start() - length + 1, self.clusters).into_vec()
    }

    /// One row for each cluster, then each row to the cluster furthest behind its share.
    fn memberships(&self) -> Vec<usize> {
        if self.imbalance == 1.0 {
            return (0..self.rows).map(|row| row % self.clusters).collect();
        }
        let last = (self.clusters - 1).max(1) as f64;
        let share = |cluster| self.imbalance.powf(-(cluster as f64) / last);
        let shares: Vec<f64> = (0..self.clusters).map(share).collect();
        let mut sizes = vec![1.5; self.clusters];
        let later = (self.clusters..self.rows).map(|_| {
            let cluster =
                labels::argmax(shares.iter().zip(&sizes).map(|(share, size)| share / size));
            sizes[cluster] += 1.0;
            cluster
        });
        (0..self.clusters).chain(later).collect()
    }

    fn write(&self, pattern: &[Symbol], target: &mut [Symbol], rng: &mut Rng) {
        for (&symbol, noise) in pattern.iter().zip(target) {
            if !rng.random_bool(self.mutation) {
                *noise = symbol;
            }
        }
    }
}
