//! The weights of a linear classifier, laid out so that one read serves several classes.

use std::cmp::Reverse;
use std::ops::Range;

use rayon::prelude::*;
use seqlore_core::{Context, Dense, Error, Predict, Result, Sparse};

use super::view::Row;

/// Runs `$work` with the constant `$name` set to the lanes of a [`Panel`].
macro_rules! with_lanes {
    ($lanes:expr, $name:ident => $work:expr) => {
        with_lanes!($lanes, $name => $work, 1 4 8 16)
    };
    ($lanes:expr, $name:ident => $work:expr, $($count:literal)*) => {
        match $lanes {
            $($count => {
                const $name: usize = $count;
                $work
            })*
            _ => {}
        }
    };
}
pub(super) use with_lanes;

/// The weights of up to 16 classes, which lie side by side for each feature.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Panel {
    pub(super) classes: Range<usize>,
    pub(super) weights: Vec<f32>,
    pub(super) intercepts: Vec<f32>,
}

impl Panel {
    /// The panels of all classes. Of two classes only the second is kept: the first mirrors it.
    pub(super) fn zeros(classes: usize, width: usize) -> impl Iterator<Item = Self> {
        (usize::from(classes == 2)..classes).step_by(16).map(move |first| {
            let classes = first..classes.min(first + 16);
            let lanes =
                if classes.len() == 1 { 1 } else { classes.len().next_power_of_two().max(4) };
            Self { classes, weights: vec![0.0; width * lanes], intercepts: vec![0.0; lanes] }
        })
    }

    pub(super) fn lanes(&self) -> usize {
        self.intercepts.len()
    }

    /// Writes the scores of this panel's classes among those of all.
    pub(super) fn score(&self, row: Row<'_>, scores: &mut [f32]) {
        with_lanes!(self.lanes(), L => {
            let sums = dot::<L>(self.weights.as_chunks().0, row);
            for (lane, class) in self.classes.clone().enumerate() {
                scores[class] = sums[lane] + self.intercepts[lane];
            }
        });
        if let [first, second] = scores {
            *first = -*second;
        }
    }
}

#[inline(always)]
pub(super) fn dot<const L: usize>(weights: &[[f32; L]], (columns, values): Row<'_>) -> [f32; L] {
    let add = |sum: [f32; L], column: u32, value: f32| {
        let cell = &weights[column as usize];
        std::array::from_fn(|lane| sum[lane] + cell[lane] * value)
    };
    // Two sums, so that one addition need not wait for the other.
    let (mut even, mut odd) = ([0.0; L], [0.0; L]);
    let (columns, values) = (columns.as_chunks::<2>(), values.as_chunks::<2>());
    for (columns, values) in columns.0.iter().zip(values.0) {
        (even, odd) = (add(even, columns[0], values[0]), add(odd, columns[1], values[1]));
    }
    if let ([column], [value]) = (columns.1, values.1) {
        even = add(even, *column, *value);
    }
    std::array::from_fn(|lane| even[lane] + odd[lane])
}

/// A fitted [`LinearSvm`](super::LinearSvm). A class's score is near 1 or above for its own rows,
/// and near -1 or below for others.
#[derive(Clone, Debug, PartialEq)]
pub struct LinearModel {
    pub(super) classes: usize,
    pub(super) width: usize,
    pub(super) panels: Vec<Panel>,
}

impl LinearModel {
    /// The weight of a column in the score of a class; 0 if there is no such class or column.
    pub fn weight(&self, class: usize, column: usize) -> f32 {
        if self.classes == 2 && class == 0 {
            return -self.weight(1, column);
        }
        let panel = self.panels.iter().find(|panel| panel.classes.contains(&class));
        let panel = panel.filter(|_| column < self.width);
        panel.map_or(0.0, |p| p.weights[column * p.lanes() + class - p.classes.start])
    }

    pub(super) fn score(&self, row: Row<'_>, scores: &mut [f32]) {
        self.panels.iter().for_each(|panel| panel.score(row, scores));
    }

    /// The weighted mean of two models of one shape.
    pub(super) fn towards(mut self, other: &Self, share: f32) -> Self {
        for (ours, theirs) in self.panels.iter_mut().zip(&other.panels) {
            let weights = ours.weights.iter_mut().zip(&theirs.weights);
            let intercepts = ours.intercepts.iter_mut().zip(&theirs.intercepts);
            weights.chain(intercepts).for_each(|(ours, theirs)| *ours += share * (theirs - *ours));
        }
        self
    }

    /// Sets all but the `most` largest weights to 0, which makes the saved model small (Babbar and
    /// Schölkopf, 2017). With many classes, most only tell that a rare feature is of another class.
    pub(super) fn prune(&mut self, most: usize) {
        let weights = self.panels.iter().flat_map(|panel| &panel.weights);
        // The bits of positive floats are in their order.
        let mut sizes: Vec<u32> = weights.map(|weight| weight.abs().to_bits()).collect();
        if sizes.len() <= most {
            return;
        }
        let least =
            f32::from_bits(*sizes.select_nth_unstable_by_key(most, |&size| Reverse(size)).1);
        for weight in self.panels.iter_mut().flat_map(|panel| &mut panel.weights) {
            *weight = if weight.abs() < least { 0.0 } else { *weight };
        }
    }

    /// A table of zeros with a column for each class.
    pub(super) fn blank(&self, rows: usize, context: &Context) -> Result<Dense> {
        let cells = rows.saturating_mul(self.classes);
        context.check_memory::<f32>(cells, "the table of scores", "use fewer rows at a time")?;
        Ok(Dense::zeros((rows, self.classes)))
    }
}

impl Predict<Sparse> for LinearModel {
    fn scores(&self, rows: &Sparse, context: &Context) -> Result<Dense> {
        Error::check_width(rows.cols(), self.width)?;
        let rows = super::svm::rows_of(rows)?;
        let mut scores = self.blank(rows.len(), context)?;
        let cells = scores.as_slice_mut().expect("a new matrix is contiguous");
        cells.par_chunks_mut(self.classes).zip(rows).try_for_each(|(scores, row)| {
            self.score(row, scores);
            context.check()
        })?;
        Ok(scores)
    }
}
