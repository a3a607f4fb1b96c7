//! Internal indices: how compact and how separate clusters are, from their distances alone.

use seqlore_core::bands;
use seqlore_core::{Condensed, Context, Result, labels};
use serde::{Deserialize, Serialize};

use crate::profile::{Profile, Standing};

/// The internal indices of one partition. Higher is better, and each is `None` with fewer than
/// two clusters.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Indices {
    /// The number of clusters that have weight.
    pub k: usize,
    /// The weighted mean of the [`silhouettes`], from −1 to 1.
    pub silhouette: Option<f64>,
    /// The variance between clusters over that within them (Caliński and Harabasz, 1974), from
    /// squared distances. It is `None` if no cluster has any spread, or the weights sum to at
    /// most `k`.
    pub calinski_harabasz: Option<f64>,
    /// The least distance between clusters over the greatest within one (Dunn, 1974). It is
    /// `None` if no cluster has any spread.
    pub dunn: Option<f64>,
}

#[derive(Clone, Copy)]
struct Totals {
    silhouette: f64,
    within: f64,
    separation: f32,
    diameter: f32,
}

impl Totals {
    const NONE: Self =
        Self { silhouette: 0.0, within: 0.0, separation: f32::INFINITY, diameter: 0.0 };

    fn of(row: &Standing) -> Self {
        Self {
            silhouette: row.weight * row.silhouette(),
            within: row.weight * row.squares / (2.0 * row.size),
            separation: row.nearest_outside,
            diameter: row.farthest_inside,
        }
    }

    fn add(&mut self, other: Self) {
        self.silhouette += other.silhouette;
        self.within += other.within;
        self.separation = self.separation.min(other.separation);
        self.diameter = self.diameter.max(other.diameter);
    }

    fn indices(self, k: usize, weight: f64, scatter: f64) -> Indices {
        let defined = |value: f64| (k > 1 && value.is_finite()).then_some(value);
        let freedom = (weight - k as f64) / (k as f64 - 1.0);
        let variance_ratio = (scatter - self.within) / self.within * freedom;
        Indices {
            k,
            silhouette: defined(self.silhouette / weight),
            calinski_harabasz: defined(variance_ratio).filter(|_| freedom > 0.0),
            dunn: defined(f64::from(self.separation) / f64::from(self.diameter)),
        }
    }
}

/// The internal indices of one partition, in O(n²) time. The [front page](crate) has an example.
pub fn indices(
    distances: &Condensed,
    labels: &[usize],
    weights: Option<&[f64]>,
    context: &Context,
) -> Result<Indices> {
    Ok(indices_table(distances, &[labels], weights, context)?[0])
}

/// The [`indices`] of each of several partitions, from one pass over the distances.
///
/// Nested partitions, such as the cuts of a dendrogram, add O(n) time each, in whatever order
/// they come. Any other adds O(n c), where the partitions together cut the rows into c cells.
///
/// ```
/// use seqlore_metrics::{Condensed, Context};
///
/// let places = [0.0f32, 1.0, 10.0, 11.0, 20.0, 21.0];
/// let distances = Condensed::from_fn(6, |i, j| places[j] - places[i])?;
/// let cuts = [[0, 0, 1, 1, 1, 1], [0, 0, 1, 1, 2, 2]];
/// let table = seqlore_metrics::indices_table(&distances, &cuts, None, &Context::default())?;
/// assert!(table[1].silhouette > table[0].silhouette);
/// # Ok::<(), seqlore_metrics::Error>(())
/// ```
pub fn indices_table(
    distances: &Condensed,
    partitions: &[impl AsRef<[usize]>],
    weights: Option<&[f64]>,
    context: &Context,
) -> Result<Vec<Indices>> {
    let partitions: Vec<&[usize]> = partitions.iter().map(AsRef::as_ref).collect();
    if partitions.len() > 1 && partitions.iter().any(|labels| labels.contains(&labels::NOISE)) {
        // They leave out different rows, so they cannot share a pass.
        return partitions
            .iter()
            .map(|labels| indices(distances, labels, weights, context))
            .collect();
    }
    let profile = Profile::new(distances, &partitions, weights)?;
    let by_band = bands::map(distances, "scoring clusters", context, |band| {
        let mut totals = vec![Totals::NONE; partitions.len()];
        let squares = profile.measure::<true>(band, |level, row| {
            if row.weight > 0.0 {
                totals[level.partition].add(Totals::of(&row));
            }
        });
        (totals, squares)
    })?;

    let weight: f64 = profile.weights.iter().sum();
    let scatter = by_band.iter().map(|(_, squares)| squares).sum::<f64>() / (2.0 * weight);
    let mut levels: Vec<_> = profile.refinement.levels.iter().collect();
    levels.sort_unstable_by_key(|level| level.partition);
    let table = levels.into_iter().map(|level| {
        let mut totals = Totals::NONE;
        by_band.iter().for_each(|(band, _)| totals.add(band[level.partition]));
        totals.indices(level.k, weight, scatter)
    });
    Ok(table.collect())
}

/// The silhouette width of each row (Rousseeuw, 1987), in O(n²) time.
///
/// It is `(b − a) / max(a, b)`, where `a` is the row's mean distance to the rest of its cluster,
/// its own copies included, and `b` its least mean distance to another cluster. It is 0 for a row
/// alone in its cluster, for noise, if there is no other cluster, and if `a` and `b` are both 0.
///
/// ```
/// use seqlore_metrics::{Condensed, Context};
///
/// let distances = Condensed::from_vec(3, vec![1.0, 4.0, 2.0])?;
/// let widths = seqlore_metrics::silhouettes(&distances, &[0, 0, 1], None, &Context::default())?;
/// assert_eq!(widths, [0.75, 0.5, 0.0]);
/// # Ok::<(), seqlore_metrics::Error>(())
/// ```
pub fn silhouettes(
    distances: &Condensed,
    labels: &[usize],
    weights: Option<&[f64]>,
    context: &Context,
) -> Result<Vec<f64>> {
    for_each_row(distances, labels, weights, context, |row| width(&row, labels))
}

/// For each label, the row of least weighted distance to the rest of its cluster, in O(n²) time.
///
/// The first row wins a tie. A row of weight 0 is never chosen, so a label without weight has none.
///
/// ```
/// use seqlore_metrics::{Condensed, Context};
///
/// let distances = Condensed::from_fn(4, |i, j| (j - i) as f32)?;
/// let medoids = seqlore_metrics::medoids(&distances, &[0, 0, 0, 1], None, &Context::default())?;
/// assert_eq!(medoids, [Some(1), Some(3)]);
/// # Ok::<(), seqlore_metrics::Error>(())
/// ```
pub fn medoids(
    distances: &Condensed,
    labels: &[usize],
    weights: Option<&[f64]>,
    context: &Context,
) -> Result<Vec<Option<usize>>> {
    Ok(silhouettes_and_medoids(distances, labels, weights, context)?.1)
}

/// The [`silhouettes`] and the [`medoids`], from one pass over the distances.
pub fn silhouettes_and_medoids(
    distances: &Condensed,
    labels: &[usize],
    weights: Option<&[f64]>,
    context: &Context,
) -> Result<(Vec<f64>, Vec<Option<usize>>)> {
    let clusters = labels::count_clusters(labels);
    context.check_memory::<Option<usize>>(clusters, "the medoids", "number clusters from 0")?;
    let rows = for_each_row(distances, labels, weights, context, |row| row)?;
    let mut medoids = vec![None::<usize>; clusters];
    for standing in rows.iter().filter(|row| row.weight > 0.0) {
        let medoid = &mut medoids[labels[standing.row]];
        if medoid.is_none_or(|best| standing.sum < rows[best].sum) {
            *medoid = Some(standing.row);
        }
    }
    Ok((rows.iter().map(|row| width(row, labels)).collect(), medoids))
}

fn width(row: &Standing, labels: &[usize]) -> f64 {
    if labels[row.row] == labels::NOISE { 0.0 } else { row.silhouette() }
}

fn for_each_row<T: Send>(
    distances: &Condensed,
    labels: &[usize],
    weights: Option<&[f64]>,
    context: &Context,
    value: impl Fn(Standing) -> T + Sync,
) -> Result<Vec<T>> {
    let profile = Profile::new(distances, &[labels], weights)?;
    let by_band = bands::map(distances, "scoring clusters", context, |band| {
        let mut values = Vec::new();
        profile.measure::<false>(band, |_, row| values.push(value(row)));
        values
    })?;
    Ok(by_band.into_iter().flatten().collect())
}
