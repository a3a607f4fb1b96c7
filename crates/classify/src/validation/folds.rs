//! Drawing stratified folds.

use std::cmp::Reverse;

use rand::seq::SliceRandom;
use seqlore_core::{Context, Error, Result, labels};

/// The fold of each row, from 0, with every class spread as evenly as it can be.
///
/// Rows with the same value in `groups` share a fold. If there are fewer rows, or groups, than
/// `folds`, each gets its own and the rest are left out: no fold is empty. The draw follows from
/// the context's seed and the order of the rows.
///
/// ```
/// use seqlore_classify::{Context, draw_folds};
///
/// let folds = draw_folds(&[0, 0, 1, 1], None, 2, &Context::default())?;
/// assert!(folds[0] != folds[1] && folds[2] != folds[3]);
/// # Ok::<(), seqlore_classify::Error>(())
/// ```
pub fn draw_folds(
    labels: &[usize],
    groups: Option<&[usize]>,
    folds: usize,
    context: &Context,
) -> Result<Vec<usize>> {
    if folds < 2 {
        return Err(Error::parameter("folds", "must be at least 2"));
    }
    labels::check(labels, labels.len())?;
    Error::check_len("groups", groups.map_or(labels.len(), <[usize]>::len), labels.len())?;
    let group = |row: usize| groups.map_or(row, |groups| groups[row]);
    let mut order: Vec<usize> = (0..labels.len()).collect();
    order.sort_by_key(|&row| group(row));
    let mut units: Vec<&[usize]> = order.chunk_by(|&a, &b| group(a) == group(b)).collect();
    if units.len() < 2 {
        let unit = if groups.is_some() { "groups" } else { "rows" };
        return Err(Error::data(format!("cross-validation needs at least two {unit}")));
    }
    // The draw must not depend on how the groups are numbered.
    units.sort_unstable_by_key(|unit| unit[0]);
    units.shuffle(&mut context.derive("folds", 0).rng());
    units.sort_by_key(|unit| (Reverse(unit.len()), labels[unit[0]]));

    let (folds, class_count) = (folds.min(units.len()), labels::count(labels));
    let cells = folds.saturating_mul(class_count);
    context.check_memory::<f64>(cells, "the table of folds and classes", "use fewer folds")?;
    let class_sizes = labels::sizes(labels, &vec![1.0; labels.len()]);
    let (mut held, mut sizes) = (vec![vec![0.0; class_count]; folds], vec![0; folds]);
    let mut fold_of_row = vec![0; labels.len()];
    for unit in units {
        let classes = || unit.iter().map(|&row| labels[row]);
        let crowding = |fold: usize| -> f64 {
            classes().map(|class| held[fold][class] / class_sizes[class]).sum()
        };
        let fold = labels::argmax((0..folds).map(|fold| Reverse((crowding(fold), sizes[fold]))));
        classes().for_each(|class| held[fold][class] += 1.0);
        sizes[fold] += unit.len();
        unit.iter().for_each(|&row| fold_of_row[row] = fold);
    }
    Ok(fold_of_row)
}
