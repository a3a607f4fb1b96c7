//! Fits a classifier on prefixes without letting it learn each case by heart.

use seqlore_core::{Classifier, Context, Distinct, Result, Sequences, Symbol, labels};

/// A prefix of this weight is common.
const COMMON: f64 = 3.0;

/// A classifier that is fitted on the prefixes that [`thin`] keeps.
///
/// The prefixes that only one case has are near copies with one label. A classifier that tunes
/// itself on held-out rows would find each one's twins in its training rows, and grow overconfident.
///
/// ```
/// use seqlore_events::{Sequences, thin};
///
/// let (_, rows) = Sequences::from_chars(["a", "ab", "abc", "abcd", "a", "a"]);
/// assert_eq!(thin(&rows, None)?, [0, 1, 3, 4, 5]);
/// # Ok::<(), seqlore_events::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Thinned<C>(pub C);

/// The `rows` that three cases share and, of each chain of rarer ones, the shortest and the longest.
pub fn thin(rows: &Sequences, weights: Option<&[f64]>) -> Result<Vec<usize>> {
    let distinct = Distinct::new(rows, weights)?;
    let sorted =
        Vec::from_iter((0..distinct.rows.len()).filter(|&row| distinct.weights[row] > 0.0));
    let mut is_kept = vec![false; distinct.rows.len()];
    let mut first_rare: Option<&[Symbol]> = None;
    // In sorted order, a row's extensions come right after it.
    for (place, &number) in sorted.iter().enumerate() {
        let row = &distinct.rows[number];
        let is_longest =
            sorted.get(place + 1).is_none_or(|&next| !distinct.rows[next].starts_with(row));
        let is_common = distinct.weights[number] >= COMMON || row.is_empty();
        let extends_rare = first_rare.is_some_and(|rare| row.starts_with(rare));
        if !is_common && !extends_rare {
            first_rare = Some(row);
        }
        is_kept[number] = is_common || !extends_rare || is_longest;
    }
    Ok((0..rows.len()).filter(|&row| is_kept[distinct.of_input[row]]).collect())
}

impl<C: Classifier<Sequences>> Classifier<Sequences> for Thinned<C> {
    type Model = C::Model;

    fn fit(
        &self,
        rows: &Sequences,
        labels: &[usize],
        weights: Option<&[f64]>,
        context: &Context,
    ) -> Result<C::Model> {
        labels::check(labels, rows.len())?;
        let kept = thin(rows, weights)?;
        let weights = weights.map(|all| labels::select(all, &kept));
        self.0.fit(&rows.select(&kept), &labels::select(labels, &kept), weights.as_deref(), context)
    }
}
