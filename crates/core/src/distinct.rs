use rayon::prelude::*;

use crate::{Result, Sequences, labels, weights};

/// Equal rows collapsed into one, with their weights added, in the order of their symbols.
///
/// Work on these is cheaper, and its result cannot depend on the order of the input.
///
/// ```
/// use seqlore_core::{Distinct, Sequences};
///
/// let (_, rows) = Sequences::from_chars(["ba", "ab", "ba"]);
/// let distinct = Distinct::new(&rows, None)?;
/// assert_eq!(distinct.weights, [1.0, 2.0]);
/// assert_eq!(distinct.expand(&["first", "second"]), ["second", "first", "second"]);
/// # Ok::<(), seqlore_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Distinct {
    /// The distinct rows.
    pub rows: Sequences,
    /// The total weight of each one's copies.
    pub weights: Vec<f64>,
    /// For each input row, its place in `rows`.
    pub of_input: Vec<usize>,
}

impl Distinct {
    /// Collapses equal sequences.
    pub fn new(rows: &Sequences, weights: Option<&[f64]>) -> Result<Self> {
        Ok(Self::labelled(rows, &vec![0; rows.len()], weights)?.0)
    }

    /// Collapses equal (sequence, label) pairs, and gives the label of each.
    pub fn labelled(
        rows: &Sequences,
        labels: &[usize],
        weights: Option<&[f64]>,
    ) -> Result<(Self, Vec<usize>)> {
        labels::check(labels, rows.len())?;
        let weights = weights::or_ones(weights, rows.len())?;
        let key = |row: usize| (&rows[row], labels[row]);
        let mut order: Vec<(u64, usize)> = starts(rows).zip(0..rows.len()).collect();
        // Ordering copies by weight makes their sum independent of the input's order.
        order.par_sort_unstable_by(|&(start, a), &(other_start, b)| {
            let by_rest = || key(a).cmp(&key(b)).then_with(|| weights[a].total_cmp(&weights[b]));
            start.cmp(&other_start).then_with(by_rest)
        });

        let mut of_input = vec![0; rows.len()];
        let (mut firsts, mut totals) = (Vec::new(), Vec::new());
        for copies in order.chunk_by(|a, b| a.0 == b.0 && key(a.1) == key(b.1)) {
            copies.iter().for_each(|&(_, row)| of_input[row] = firsts.len());
            firsts.push(copies[0].1);
            totals.push(copies.iter().map(|&(_, row)| weights[row]).sum());
        }
        let distinct = Self { rows: rows.select(&firsts), weights: totals, of_input };
        Ok((distinct, labels::select(labels, &firsts)))
    }

    /// Turns a value for each distinct row into a value for each input row.
    pub fn expand<T: Clone>(&self, values: &[T]) -> Vec<T> {
        labels::select(values, &self.of_input)
    }

    /// For each distinct row, the first input row that equals it.
    pub fn first_copies(&self) -> Vec<usize> {
        let mut first = vec![0; self.rows.len()];
        for (row, &place) in self.of_input.iter().enumerate().rev() {
            first[place] = row;
        }
        first
    }
}

/// Each row's first symbols as one number of the same order, which settles most comparisons
/// without a visit to the rows.
fn starts(rows: &Sequences) -> impl IndexedParallelIterator<Item = u64> {
    let bits = (rows.symbol_bound().max(1).ilog2() + 1) as usize;
    rows.par_iter().with_min_len(1 << 12).map(move |row| {
        let digit = |at: usize| row.get(at).map_or(0, |&symbol| u64::from(symbol) + 1);
        (0..64 / bits).fold(0, |start, at| start << bits | digit(at))
    })
}
