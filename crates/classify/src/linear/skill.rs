//! Tests how well one view alone tells the class of a row, whole and changed.

use rand::seq::SliceRandom;
use seqlore_core::{Context, Dense, Examples, Sequences, labels};

use super::augmentation::Augmentation;

/// Changed copies of some rows of a sample, to be classified by the others.
pub(super) struct Probes<'a> {
    pub(super) sample: &'a Examples,
    members: Vec<Vec<usize>>,
    /// The row of the sample that each probe is a copy of.
    parents: Vec<usize>,
    /// The rows of the sample, and then the probes.
    pub(super) rows: Sequences,
}

/// The accuracy of the nearest centroid, scaled so that guessing gives 0.
#[derive(Clone, Copy, Debug)]
pub(super) struct Skill {
    /// On the rows that the probes are copies of.
    pub(super) whole: f64,
    /// On the probes.
    pub(super) changed: f64,
}

impl<'a> Probes<'a> {
    pub(super) fn new(sample: &'a Examples, count: usize, context: &Context) -> Self {
        let members = labels::members(&sample.labels);
        // A row can only be recognised by another of its class.
        let mut order: Vec<usize> = (0..sample.rows.len()).collect();
        order.retain(|&row| members[sample.labels[row]].len() > 1);
        order.shuffle(&mut context.derive("probes", 0).rng());
        let copies =
            Augmentation::new(&sample.rows, &order, |row| sample.labels[row], count, context);
        let rows = sample.rows.iter().chain(&copies.rows).collect();
        Self { sample, members, parents: copies.parents, rows }
    }

    /// Judges a view by its dot products of all pairs of [`rows`](Self::rows).
    pub(super) fn skill(&self, products: &Dense) -> Skill {
        let sum = |row: usize, class: &[usize]| -> f32 {
            class.iter().map(|&member| products[[row, member]]).sum()
        };
        let square = |class: &Vec<usize>| class.iter().map(|&row| sum(row, class)).sum();
        let squares: Vec<f32> = self.members.iter().map(square).collect();
        // Whether the row's cosine to its own centroid is the largest, with its parent held out.
        let is_right = |row: usize, parent: usize| {
            let own = self.sample.labels[parent];
            let cosines = self.members.iter().enumerate().map(|(class, members)| {
                let (mut product, mut square) = (sum(row, members), squares[class]);
                if class == own {
                    product -= products[[row, parent]];
                    square -= 2.0 * sum(parent, members) - products[[parent, parent]];
                }
                product / square.max(1e-6).sqrt()
            });
            labels::argmax(cosines) == own
        };
        let (mut whole, mut changed) = (0.0, 0.0);
        for (probe, &parent) in (self.sample.rows.len()..).zip(&self.parents) {
            whole += f64::from(is_right(parent, parent));
            changed += f64::from(is_right(probe, parent));
        }
        let classes = self.members.iter().filter(|class| !class.is_empty()).count();
        let guessing = 1.0 / classes.max(2) as f64;
        let skill = |right: f64| {
            ((right / self.parents.len().max(1) as f64 - guessing) / (1.0 - guessing)).max(0.0)
        };
        Skill { whole: skill(whole), changed: skill(changed) }
    }
}
