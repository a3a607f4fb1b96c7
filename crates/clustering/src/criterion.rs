//! What chooses the number of clusters.

use std::ops::RangeInclusive;

use rand::RngExt;
use rayon::prelude::*;
use seqlore_cluster::{Steps, choose_k_within};
use seqlore_core::ndarray::{Axis, s};
use seqlore_core::{Condensed, Context, Dense, Result, linalg};
use seqlore_metrics::{Indices, indices_table};

use crate::Details;

/// Profiles are sketched to as few dimensions as keep `rows² × dimensions` to this.
const PROFILE_WORK: usize = 1 << 32;
const FEWEST_DIMENSIONS: usize = 128;

/// Rows whose dot products are held at a time.
const BAND: usize = 1024;

/// The score by which partitions with different numbers of clusters are compared.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Criterion {
    /// The mean silhouette (Rousseeuw, 1987).
    #[default]
    Silhouette,
    /// The mean silhouette on the [`profile_distances`], as in the program of nTreeClus's authors.
    ProfileSilhouette,
}

impl Criterion {
    /// The k in `range` whose `partition` scores best, with the indices of each k that was tried.
    /// A range of one number is taken as it is.
    pub fn choose(
        self,
        distances: &Condensed,
        range: RangeInclusive<usize>,
        steps: Steps,
        partition: impl Fn(usize) -> Result<Vec<usize>> + Sync,
        weights: &[f64],
        context: &Context,
    ) -> Result<(usize, Details)> {
        let mut details = Details::default();
        if range.start() == range.end() {
            return Ok((*range.start(), details));
        }
        let profiles = match self {
            Self::Silhouette => None,
            Self::ProfileSilhouette => Some(profile_distances(distances, weights, context)?),
        };
        let scored = profiles.as_ref().unwrap_or(distances);
        let (k, table) = choose_k_within(scored, Some(weights), range, steps, &partition, context)?;

        let score = |indices: &Indices| indices.silhouette.unwrap_or(0.0);
        details.set_close_k(k, table.iter().map(|tried| (tried.k, score(tried))));
        if profiles.is_none() {
            return Ok((k, Details { by_k: table, ..details }));
        }
        let partitions: Vec<_> =
            table.par_iter().map(|tried| partition(tried.k)).collect::<Result<_>>()?;
        details.by_k = indices_table(distances, &partitions, Some(weights), context)?;
        details.criterion = Some(("profile silhouette".into(), table.iter().map(score).collect()));
        Ok((k, details))
    }
}

/// The cosine distances between the rows of the distance matrix: two rows are close if they are
/// near to the same rows and far from the same rows.
///
/// They are exact up to about 1,600 rows. Beyond, each row of the matrix is first reduced by a
/// count sketch (Charikar, Chen and Farach-Colton, 2002), which keeps the time quadratic and leaves
/// each distance an error of at most about an eighth.
///
/// ```
/// use seqlore_clustering::{Condensed, Context, profile_distances};
///
/// let distances = Condensed::from_vec(3, vec![3.0, 4.0, 4.0])?;
/// let profiles = profile_distances(&distances, &[1.0; 3], &Context::default())?;
/// assert!((profiles.get(0, 1) - (1.0 - 16.0 / 25.0)).abs() < 1e-6);
/// # Ok::<(), seqlore_clustering::Error>(())
/// ```
pub fn profile_distances(
    distances: &Condensed,
    weights: &[f64],
    context: &Context,
) -> Result<Condensed> {
    seqlore_core::weights::or_ones(Some(weights), distances.len())?;
    let points = sketch(distances, weights, context);
    let squares: Vec<f32> = points.outer_iter().map(|point| point.dot(&point)).collect();
    let mut profiles = Condensed::zeros(distances.len(), context)?;
    for (band, rows) in profiles.rows_mut().chunks_mut(BAND).enumerate() {
        context.check()?;
        let later = points.slice(s![band * BAND.., ..]);
        let dots = linalg::product(later.slice(s![..rows.len(), ..]), later.t())?;
        let squares = &squares[band * BAND..];
        rows.par_iter_mut().enumerate().for_each(|(i, row)| {
            for (distance, j) in row.iter_mut().zip(i + 1..) {
                // Between unit vectors, the cosine distance is half the squared Euclidean one.
                *distance = ((squares[i] + squares[j]) / 2.0 - dots[[i, j]]).max(0.0);
            }
        });
    }
    Ok(profiles)
}

/// Each row of the matrix at unit length, with its columns added into few, under random signs.
fn sketch(distances: &Condensed, weights: &[f64], context: &Context) -> Dense {
    let rows = distances.len();
    let dimensions = (PROFILE_WORK / (rows * rows).max(1)).max(FEWEST_DIMENSIONS).min(rows.max(1));
    let mut rng = context.derive("sketch", 0).rng();
    let signed = |weight: &f64| if rng.random() { weight.sqrt() } else { -weight.sqrt() } as f32;
    let scales: Vec<f32> = weights.iter().map(signed).collect();

    let mut points = Dense::zeros((rows, dimensions));
    points.outer_iter_mut().into_par_iter().enumerate().for_each(|(row, mut point)| {
        let mut square = 0.0;
        for (column, scale) in scales.iter().enumerate() {
            let value = scale * distances.get(row, column);
            point[column % dimensions] += value;
            square += value * value;
        }
        point /= square.sqrt().max(f32::MIN_POSITIVE);
    });
    // Profiles are nearly parallel, so their small differences would otherwise be lost in rounding.
    if let Some(mean) = points.mean_axis(Axis(0)) {
        points -= &mean;
    }
    points
}
