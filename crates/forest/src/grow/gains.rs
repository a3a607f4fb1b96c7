//! Rates a node's tests by any [`Impurity`].

use super::contingency::Contingency;
use super::draw::{Draw, Priority};
use crate::Impurity;

/// A [`Contingency`] table, read test by test.
pub(super) struct Gains<'a> {
    impurity: &'a dyn Impurity,
    /// For each test, (class, cell) of each of its cells.
    columns: Vec<Vec<(u32, u32)>>,
    /// The settled weight of each class.
    sizes: Vec<f64>,
    passing: Vec<(usize, f64)>,
}

impl<'a> Gains<'a> {
    pub(super) fn new(impurity: &'a dyn Impurity) -> Self {
        Self { impurity, columns: Vec::new(), sizes: Vec::new(), passing: Vec::new() }
    }

    /// Starts on a table that has just been counted.
    pub(super) fn index(&mut self, table: &Contingency) {
        let tests = table.sums.tests.len();
        self.columns.resize_with(tests.max(self.columns.len()), Vec::new);
        self.columns[..tests].iter_mut().for_each(Vec::clear);
        for (number, class) in (0..).zip(&table.classes) {
            for cell in class.cells.clone() {
                self.columns[table.cells[cell].place as usize].push((number, cell as u32));
            }
        }
    }

    /// Takes the weights of a table that has just been settled.
    pub(super) fn settle(&mut self, table: &Contingency) {
        self.sizes.clear();
        self.sizes.extend(table.classes.iter().map(|class| f64::from(class.settled)));
    }

    /// The gain of the test at `place`.
    pub(super) fn of(&mut self, table: &Contingency, place: usize) -> f32 {
        if !table.divides(place) {
            return 0.0;
        }
        self.passing.clear();
        for &(class, cell) in &self.columns[place] {
            let weight = table.cells[cell as usize].weight;
            if weight > 0 {
                self.passing.push((class as usize, f64::from(weight)));
            }
        }
        checked_gain(self.impurity, &self.passing, &self.sizes, table.sums.node.total)
    }

    /// Rates every test that is drawn.
    pub(super) fn best(&mut self, table: &Contingency, draw: Draw) -> Priority {
        let mut best = Priority::default();
        for (place, &test) in table.sums.tests.iter().enumerate() {
            if table.divides(place) {
                let is_drawn = draw.priority(test, 0.0).is_drawn();
                let gain = if is_drawn { self.of(table, place) } else { 0.0 };
                best = best.max(draw.priority(test, gain));
            }
        }
        best
    }
}

/// [`Impurity::gain`], as a number that a [`Priority`] can hold.
pub(super) fn checked_gain(
    impurity: &dyn Impurity,
    passing: &[(usize, f64)],
    sizes: &[f64],
    total: f64,
) -> f32 {
    let gain = impurity.gain(passing, sizes, total) as f32;
    if gain > 0.0 { gain } else { 0.0 }
}
