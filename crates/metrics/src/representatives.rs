//! A few rows that stand for many.

use seqlore_core::{Condensed, Result, weights};

/// A row's neighbours lie within this share of the largest distance.
const RADIUS: f64 = 0.1;
/// Representatives are added until this share of the weight has one as a neighbour.
const COVERAGE: f64 = 0.25;

/// One of the [`representatives`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Representative {
    /// Its row.
    pub row: usize,
    /// The share of the weight that it is the first to have as a neighbour.
    pub coverage: f64,
}

/// Up to `most` rows that stand for the rest, as TraMineR's `seqrep` by default (Gabadinho and
/// Ritschard, 2013), in O(n²) time.
///
/// Two rows are neighbours if they are closer than a tenth of the largest distance. The rows with
/// most neighbours are taken, unless they neighbour one that was, until a quarter of the weight is
/// covered. The first row wins a tie.
///
/// ```
/// use seqlore_metrics::{Condensed, representatives};
///
/// let places = [0.0f32, 10.0, 10.6, 11.2];
/// let distances = Condensed::from_fn(4, |i, j| places[j] - places[i])?;
/// let found = representatives(&distances, None, 5)?;
/// assert_eq!((found.len(), found[0].row, found[0].coverage), (1, 2, 0.75));
/// # Ok::<(), seqlore_metrics::Error>(())
/// ```
pub fn representatives(
    distances: &Condensed,
    weights: Option<&[f64]>,
    most: usize,
) -> Result<Vec<Representative>> {
    let weights = weights::or_ones(weights, distances.len())?;
    let largest = distances.as_slice().iter().copied().fold(0.0, f32::max);
    let radius = ((RADIUS * f64::from(largest)) as f32).max(f32::MIN_POSITIVE);
    let mut densities = weights.to_vec();
    for row in 0..distances.len() {
        for (other, &distance) in (row + 1..).zip(distances.after(row)) {
            if distance < radius {
                densities[row] += weights[other];
                densities[other] += weights[row];
            }
        }
    }
    let mut candidates = weights::positive_rows(&weights);
    candidates.sort_by(|&a, &b| densities[b].total_cmp(&densities[a]));

    let total: f64 = weights.iter().sum();
    let mut uncovered = weights.to_vec();
    let mut found: Vec<Representative> = Vec::new();
    let mut covered = 0.0;
    for row in candidates {
        if found.len() == most || covered >= COVERAGE * total {
            break;
        }
        if found.iter().all(|earlier| distances.get(earlier.row, row) > radius) {
            let near = (0..distances.len()).filter(|&other| distances.get(row, other) < radius);
            let weight: f64 = near.map(|other| std::mem::take(&mut uncovered[other])).sum();
            covered += weight;
            found.push(Representative { row, coverage: weight / total });
        }
    }
    Ok(found)
}
