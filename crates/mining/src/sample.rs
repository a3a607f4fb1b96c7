//! Labelled rows, and samples of them that bound the cost of a search.

use rand::RngExt;
use seqlore_core::{Error, Examples, Result, Rng, Sequences, labels, weights};

/// [`Examples`] with their sizes at hand.
pub(crate) struct Labelled {
    pub(crate) rows: Sequences,
    pub(crate) labels: Vec<usize>,
    pub(crate) weights: Vec<f64>,
    /// The weight of each label, whether or not it has rows here.
    pub(crate) sizes: Vec<f64>,
}

impl Labelled {
    pub(crate) fn new(rows: &Sequences, labels: &[usize], weights: Option<&[f64]>) -> Result<Self> {
        if rows.is_empty() {
            return Err(Error::data("there are no rows to find patterns in"));
        }
        rows.check_symbols()?;
        let examples = Examples::new(rows, labels, weights)?;
        let sizes = examples.sizes();
        let Examples { rows, labels, weights, .. } = examples;
        Ok(Self { rows, labels, weights, sizes })
    }

    /// Fails unless there are two classes to tell apart.
    pub(crate) fn for_classifier(
        rows: &Sequences,
        labels: &[usize],
        weights: Option<&[f64]>,
    ) -> Result<Self> {
        let data = Self::new(rows, labels, weights)?;
        labels::check_two_classes(&data.labels, &data.weights).map(|()| data)
    }

    pub(crate) fn select(&self, kept: &[usize]) -> Self {
        self.reweighted(kept, labels::select(&self.weights, kept))
    }

    fn reweighted(&self, kept: &[usize], weights: Vec<f64>) -> Self {
        let labels = labels::select(&self.labels, kept);
        let mut sizes = labels::sizes(&labels, &weights);
        sizes.resize(self.sizes.len(), 0.0);
        Self { rows: self.rows.select(kept), labels, weights, sizes }
    }

    pub(crate) fn total(&self) -> f64 {
        self.sizes.iter().sum()
    }

    /// The number of labels that have rows.
    pub(crate) fn labels_present(&self) -> usize {
        weights::count_positive(&self.sizes)
    }

    /// From each label, at most `most` rows and about its share of `tokens`, but at least `fewest`
    /// rows. They are drawn by weight, at even steps, and keep their label's weight.
    pub(crate) fn sample(&self, tokens: usize, fewest: usize, most: usize, rng: &mut Rng) -> Self {
        let tokens_of = |rows: &[usize]| rows.iter().map(|&row| self.rows[row].len() + 1).sum();
        let mut groups: Vec<(usize, Vec<usize>)> = (labels::members(&self.labels).into_iter())
            .filter(|rows| !rows.is_empty())
            .map(|rows| (tokens_of(&rows), rows))
            .collect();
        // Small labels go first, and leave what they do not need to the large ones.
        groups.sort_by_key(|group| group.0);
        let (mut left, mut drawn) = (tokens, Vec::new());
        for (place, (own_tokens, rows)) in groups.iter().enumerate() {
            let share = left / (groups.len() - place);
            left -= share.min(*own_tokens);
            let draws = (share.saturating_mul(rows.len()) / own_tokens).clamp(fewest, most);
            if draws >= rows.len() {
                drawn.extend(rows.iter().map(|&row| (row, self.weights[row])));
                continue;
            }
            let step = self.sizes[self.labels[rows[0]]] / draws as f64;
            let mut reached: f64 = rng.random();
            for &row in rows {
                reached += self.weights[row] / step;
                if reached >= 1.0 {
                    drawn.push((row, reached.floor() * step));
                    reached = reached.fract();
                }
            }
        }
        drawn.sort_unstable_by_key(|draw| draw.0);
        let (kept, weights): (Vec<usize>, Vec<f64>) = drawn.into_iter().unzip();
        self.reweighted(&kept, weights)
    }
}
