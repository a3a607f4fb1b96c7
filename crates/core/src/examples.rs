use rand::RngExt;
use rand::seq::SliceRandom;

use crate::{Context, Distinct, Result, Rng, Sequences, labels, weights};

/// The distinct (sequence, label) pairs of positive weight, in the order of their symbols: the
/// form in which methods are fitted.
///
/// ```
/// use seqlore_core::{Examples, Sequences};
///
/// let (_, rows) = Sequences::from_chars(["b", "a", "b", "b"]);
/// let examples = Examples::new(&rows, &[1, 0, 0, 1], None)?;
/// assert_eq!((examples.labels, examples.weights), (vec![0, 0, 1], vec![1.0, 1.0, 2.0]));
/// # Ok::<(), seqlore_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Examples {
    /// The sequences.
    pub rows: Sequences,
    /// The class of each.
    pub labels: Vec<usize>,
    /// The total weight of each one's copies.
    pub weights: Vec<f64>,
    /// One more than the largest label given, whether or not it has an example here.
    pub classes: usize,
}

impl Examples {
    /// Collapses the rows.
    pub fn new(rows: &Sequences, labels: &[usize], weights: Option<&[f64]>) -> Result<Self> {
        let (Distinct { rows, weights, .. }, labels) = Distinct::labelled(rows, labels, weights)?;
        let all = Self { classes: labels::count(&labels), rows, labels, weights };
        let kept = weights::positive_rows(&all.weights);
        Ok(if kept.len() == all.rows.len() { all } else { all.select(&kept) })
    }

    /// Collapses rows that have no labels, as if all were of class 0.
    pub fn unlabelled(rows: &Sequences, weights: Option<&[f64]>) -> Result<Self> {
        Self::new(rows, &vec![0; rows.len()], weights)
    }

    /// Collapses the rows, and fails unless two classes have weight.
    pub fn for_classifier(
        rows: &Sequences,
        labels: &[usize],
        weights: Option<&[f64]>,
    ) -> Result<Self> {
        let examples = Self::new(rows, labels, weights)?;
        labels::check_two_classes(&examples.labels, &examples.weights)?;
        Ok(examples)
    }

    /// A copy of the given examples. Like indexing, it panics past the end.
    pub fn select(&self, rows: &[usize]) -> Self {
        Self {
            rows: self.rows.select(rows),
            labels: labels::select(&self.labels, rows),
            weights: labels::select(&self.weights, rows),
            classes: self.classes,
        }
    }

    /// The total weight of each class.
    pub fn sizes(&self) -> Vec<f64> {
        let mut sizes = labels::sizes(&self.labels, &self.weights);
        sizes.resize(self.classes, 0.0);
        sizes
    }

    /// The total weight.
    pub fn total(&self) -> f64 {
        self.weights.iter().sum()
    }

    /// About `count` of the examples, or all if there are no more.
    ///
    /// Each class gives its share, and at least one. The chance of being drawn is in proportion to
    /// weight. An example so heavy that it is sure to be drawn keeps a weight in proportion to the
    /// others, so a few very common rows do not crowd out the rest.
    pub fn sample(self, count: usize, context: &Context) -> Self {
        if self.rows.len() <= count {
            return self;
        }
        let step = sure_weight(&self.weights, count.max(1));
        let mut rng = context.derive("sample", 0).rng();
        let mut drawn = Vec::with_capacity(count);
        for class in labels::members(&self.labels) {
            drawn.extend(self.draw_systematically(class, step, &mut rng));
        }
        drawn.sort_unstable();
        let mut sample = self.select(&drawn);
        sample.weights.iter_mut().for_each(|weight| *weight = weight.max(step) / step.max(1.0));
        sample
    }

    /// About `counts[class]` examples of each class, and at least one; or all if it has no more.
    ///
    /// They are drawn as by [`sample`](Self::sample), but each class keeps its total weight.
    ///
    /// ```
    /// use seqlore_core::{Context, Examples, Sequences};
    ///
    /// let (_, rows) = Sequences::from_chars(["a", "b", "c", "d", "e"]);
    /// let examples = Examples::new(&rows, &[0, 0, 0, 0, 1], None)?;
    /// assert_eq!(examples.sample_classes(&[2, 2], &Context::default()).weights, [2.0, 2.0, 1.0]);
    /// # Ok::<(), seqlore_core::Error>(())
    /// ```
    pub fn sample_classes(&self, counts: &[usize], context: &Context) -> Self {
        let mut rng = context.derive("sample", 0).rng();
        let mut steps = vec![0.0; self.classes];
        let mut drawn = Vec::new();
        for (label, class) in labels::members(&self.labels).into_iter().enumerate() {
            let count = counts[label].max(1);
            if class.len() <= count {
                drawn.extend(class);
                continue;
            }
            steps[label] = sure_weight(&labels::select(&self.weights, &class), count);
            drawn.extend(self.draw_systematically(class, steps[label], &mut rng));
        }
        drawn.sort_unstable();
        let mut sample = self.select(&drawn);
        for (weight, &label) in sample.weights.iter_mut().zip(&sample.labels) {
            *weight = weight.max(steps[label]);
        }
        sample
    }

    /// Systematic sampling: one of `rows` for each `step` of their weight, and at least one.
    fn draw_systematically(&self, mut rows: Vec<usize>, step: f64, rng: &mut Rng) -> Vec<usize> {
        // Even steps through sorted rows would fall in step with any period that they have.
        rows.shuffle(rng);
        let probability = |row: usize| (self.weights[row] / step).min(1.0);
        let expected: f64 = rows.iter().map(|&row| probability(row)).sum();
        let mut until_next = rng.random::<f64>() * expected.min(1.0);
        rows.retain(|&row| {
            until_next -= probability(row);
            let is_drawn = until_next < 0.0;
            until_next += f64::from(is_drawn);
            is_drawn
        });
        rows
    }
}

/// The weight `t` at which the chances `min(1, weight / t)` add up to `count`.
fn sure_weight(weights: &[f64], count: usize) -> f64 {
    let mut ascending = weights.to_vec();
    ascending.sort_unstable_by(f64::total_cmp);
    let (light, heavy) = ascending.split_at(weights.len().saturating_sub(count));
    let (mut total, mut draws) = (light.iter().sum::<f64>(), 0.0);
    for &weight in heavy {
        if weight * draws >= total {
            break;
        }
        (total, draws) = (total + weight, draws + 1.0);
    }
    total / draws
}
