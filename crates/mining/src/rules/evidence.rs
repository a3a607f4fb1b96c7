//! What the rows say of a pattern, class by class.

use rayon::prelude::*;
use seqlore_core::ndarray::{Array2, ArrayView1};
use seqlore_core::{Context, Examples, Result, Sequences, Symbol};

use super::Rule;
use crate::Gaps;
use crate::matching::{Parts, Quantity, Sums, Trie};

/// The most patterns, and pairs of a pattern and a class, that are weighed at a time.
const BATCH_PATTERNS: usize = 1 << 14;
const BATCH_CELLS: usize = 1 << 20;

/// Sums over some of the rows that hold a pattern.
#[derive(Clone, Copy, Default)]
struct Held {
    weight: f64,
    /// Of the lengths of their shortest matches.
    windows: f64,
    disjoint: Sums,
}

/// The rows that hold a pattern, weighed once for all classes.
pub(super) struct Holders<'a> {
    pattern: &'a [Symbol],
    by_class: ArrayView1<'a, Held>,
    all: Held,
    sizes: &'a [f64],
    /// The weight of these and all other rows.
    total: f64,
}

/// For each pattern, what `judge` makes of its number and its holders. Their evidence has only the
/// quantities that it `needs`.
pub(super) fn map_holders<T: Send>(
    patterns: &Sequences,
    gaps: Gaps,
    needs: &[Quantity],
    data: &Examples,
    context: &Context,
    judge: impl Fn(usize, &Holders) -> T + Sync,
) -> Result<Vec<T>> {
    let mut passes = vec![Quantity::Window, Quantity::Disjoint];
    passes.retain(|quantity| needs.contains(quantity));
    passes.extend(passes.is_empty().then_some(Quantity::Presence));
    let parts = Parts::new(&data.rows, &data.labels, &data.weights);
    let (sizes, total) = (&data.sizes()[..], data.total());
    let size = (BATCH_CELLS / sizes.len()).clamp(1, BATCH_PATTERNS);
    let mut verdicts = Vec::with_capacity(patterns.len());
    for first in (0..patterns.len()).step_by(size) {
        let batch = first..patterns.len().min(first + size);
        let trie = Trie::new(batch.clone().map(|number| &patterns[number]));
        let mut table = Array2::default((batch.len(), sizes.len()));
        for &quantity in &passes {
            let add = |held: &mut Held, sums: Sums| {
                held.weight += if quantity == passes[0] { sums.weight } else { 0.0 };
                match quantity {
                    Quantity::Window => held.windows += sums.values,
                    Quantity::Disjoint => held.disjoint += sums,
                    _ => {}
                }
            };
            parts.add_up(&trie, gaps, quantity, &mut table, add, context)?;
        }
        verdicts.par_extend(batch.into_par_iter().map(|number| {
            let (by_class, mut all) = (table.row(number - first), Held::default());
            for held in by_class {
                all.weight += held.weight;
                all.disjoint += held.disjoint;
            }
            judge(number, &Holders { pattern: &patterns[number], by_class, all, sizes, total })
        }));
    }
    Ok(verdicts)
}

impl Holders<'_> {
    pub(super) fn evidence_for(&self, class: usize) -> Evidence<'_> {
        let (own, size) = (self.by_class[class], self.sizes[class]);
        let hits = [own.weight, self.all.weight - own.weight];
        let sizes = [size, (self.total - size).max(f64::MIN_POSITIVE)];
        Evidence {
            pattern: self.pattern,
            class,
            by_class: self.by_class.view(),
            all: self.all,
            hits,
            sizes,
        }
    }
}

/// A pattern's holders, seen from one class. Pairs are the class, then the rest.
pub(super) struct Evidence<'a> {
    pub(super) pattern: &'a [Symbol],
    pub(super) hits: [f64; 2],
    pub(super) sizes: [f64; 2],
    class: usize,
    by_class: ArrayView1<'a, Held>,
    all: Held,
}

impl Evidence<'_> {
    pub(super) fn rule(&self) -> Rule {
        let [support, outside] = self.supports();
        let (class, confidence, growth_rate) = (self.class, self.confidence(), support / outside);
        Rule { pattern: self.pattern.to_vec(), class, support, confidence, growth_rate }
    }

    pub(super) fn supports(&self) -> [f64; 2] {
        [0, 1].map(|side| self.hits[side] / self.sizes[side])
    }

    pub(super) fn confidence(&self) -> f64 {
        self.hits[0] / (self.hits[0] + self.hits[1])
    }

    pub(super) fn hits_by_class(&self) -> Vec<f64> {
        self.by_class.iter().map(|held| held.weight).collect()
    }

    /// Support times cohesion.
    pub(super) fn interestingness(&self) -> f64 {
        let scale = self.supports()[0] * self.pattern.len() as f64 * self.hits[0];
        scale / self.by_class[self.class].windows
    }

    /// The mean numbers of disjoint matches, and the sum of squares around those means.
    pub(super) fn occurrences(&self) -> ([f64; 2], f64) {
        let (own, all) = (self.by_class[self.class].disjoint, self.all.disjoint);
        let sums = [own.values, all.values - own.values];
        let means = [0, 1].map(|side| sums[side] / self.sizes[side]);
        (means, (all.squares - sums[0] * means[0] - sums[1] * means[1]).max(0.0))
    }
}
