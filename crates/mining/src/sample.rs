//! Labelled rows, and samples of them that bound the cost of a search.

use std::borrow::Cow;

use seqlore_core::{Context, Error, Examples, Result, Sequences, weights};

/// The rows as [`Examples`], if there are any and they can be indexed.
pub(crate) fn examples(
    rows: &Sequences,
    labels: &[usize],
    weights: Option<&[f64]>,
) -> Result<Examples> {
    if rows.is_empty() {
        return Err(Error::data("there are no rows to find patterns in"));
    }
    rows.check_symbols()?;
    Examples::new(rows, labels, weights)
}

/// The number of labels that have rows.
pub(crate) fn labels_present(data: &Examples) -> usize {
    weights::count_positive(&data.sizes())
}

/// How much of the rows a search may read.
pub(crate) struct Budget {
    /// The tokens, which the labels share equally.
    pub(crate) tokens: usize,
    /// The rows of each label, whatever its share.
    pub(crate) fewest_rows: usize,
    pub(crate) most_rows: usize,
}

impl Budget {
    /// A sample in which each label keeps its weight; or all rows, if they fit or the context is exact.
    pub(crate) fn sample<'a>(&self, data: &'a Examples, context: &Context) -> Cow<'a, Examples> {
        let (mut rows, mut tokens) = (vec![0; data.classes], vec![0; data.classes]);
        for (row, &label) in data.rows.iter().zip(&data.labels) {
            rows[label] += 1;
            tokens[label] += row.len() + 1;
        }
        // Small labels go first, and leave what they do not need to the large ones.
        let mut order: Vec<usize> = (0..data.classes).filter(|&label| rows[label] > 0).collect();
        order.sort_by_key(|&label| tokens[label]);
        let mut counts = vec![0; data.classes];
        let mut left = self.tokens;
        for (done, &label) in order.iter().enumerate() {
            let share = left / (order.len() - done);
            left -= share.min(tokens[label]);
            let affordable = share.saturating_mul(rows[label]) / tokens[label];
            counts[label] = affordable.clamp(self.fewest_rows, self.most_rows).min(rows[label]);
        }
        if context.is_exact() || counts == rows {
            return Cow::Borrowed(data);
        }
        Cow::Owned(data.sample_classes(&counts, context))
    }
}
