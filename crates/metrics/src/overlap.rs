//! How well each cluster comes back in another clustering.

use seqlore_core::{Result, labels};

use crate::table::{cells, margin, with_noise_apart};

/// For each of `clusters`, its Jaccard overlap with the most similar of `others`. Its mean over
/// bootstrap samples is the cluster's stability (Hennig, 2007). Time is O(n log n).
///
/// ```
/// let overlaps = seqlore_metrics::best_overlaps(&[0, 0, 1, 2], &[1, 1, 0, 0], None)?;
/// assert_eq!(overlaps, [1.0, 0.5, 0.5]);
/// # Ok::<(), seqlore_metrics::Error>(())
/// ```
pub fn best_overlaps(
    clusters: &[usize],
    others: &[usize],
    weights: Option<&[f64]>,
) -> Result<Vec<f64>> {
    labels::check_clusters(clusters, others.len())?;
    let cells = cells(clusters, &with_noise_apart(others), weights)?;
    let (own, other) = (margin(&cells, |cell| cell.group), margin(&cells, |cell| cell.class));
    let mut best = vec![0.0; labels::count_clusters(clusters)];
    for cell in cells.into_iter().filter(|cell| cell.group != labels::NOISE) {
        let either = own[&cell.group] + other[&cell.class] - cell.weight;
        best[cell.group] = f64::max(best[cell.group], cell.weight / either);
    }
    Ok(best)
}
