//! The shares of states and steps from which measures learn.

use foldhash::HashMap;
use seqlore_core::{Distinct, Error, Result, Sequences, Symbol};

/// A symbol, and what it is counted under.
type Item<K> = (K, Symbol);

/// The weighted share of each symbol among those under its key, in order. `items` lists what one
/// row holds.
pub(super) fn shares<K: Copy + Ord + std::hash::Hash>(
    rows: &Sequences,
    weights: Option<&[f64]>,
    items: impl Fn(&[Symbol], &mut Vec<Item<K>>),
) -> Result<Vec<(Item<K>, f64)>> {
    // Sums of weights need a fixed order; sums of ones are exact in any.
    let distinct = weights.map(|weights| Distinct::new(rows, Some(weights))).transpose()?;
    let mut totals: HashMap<Item<K>, f64> = HashMap::default();
    let mut found = Vec::new();
    for (at, row) in distinct.as_ref().map_or(rows, |distinct| &distinct.rows).iter().enumerate() {
        let weight = distinct.as_ref().map_or(1.0, |distinct| distinct.weights[at]);
        if weight > 0.0 {
            items(row, &mut found);
            found.drain(..).for_each(|item| *totals.entry(item).or_default() += weight);
        }
    }
    let mut shares = Vec::from_iter(totals);
    shares.sort_unstable_by_key(|&(item, _)| item);
    for under_key in shares.chunk_by_mut(|a, b| a.0.0 == b.0.0) {
        let total: f64 = under_key.iter().map(|(_, weight)| weight).sum();
        if !total.is_finite() {
            return Err(Error::data("the weights are too large to add up; scale them down"));
        }
        under_key.iter_mut().for_each(|(_, weight)| *weight /= total);
    }
    Ok(shares)
}
