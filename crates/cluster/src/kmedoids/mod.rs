//! k-medoids on any distances.

mod swaps;

use rayon::prelude::*;
use seqlore_core::weights::Sampler;
use seqlore_core::{Clusterer, Condensed, Context, Error, Partition, Result, labels};
use serde::{Deserialize, Serialize};

use crate::{Linkage, checks};

/// Weighted k-medoids (PAM): `k` rows whose total distance to the rest no single swap can lower.
///
/// As in FasterPAM (Schubert and Rousseeuw, 2021), a candidate is tried against every medoid at
/// once and good swaps are made at once, so a start takes a few O(n²) sweeps whatever `k` is. The
/// variants say where the search starts. Drawn starts follow the order of the rows, as those of
/// [`KMeans`](crate::KMeans) do.
///
/// ```
/// use seqlore_cluster::{Clusterer, Condensed, Context, KMedoids};
///
/// let places = [0.0f32, 1.0, 2.0, 10.0, 11.0, 13.0];
/// let distances = Condensed::from_fn(6, |i, j| places[j] - places[i])?;
/// let fit = KMedoids::default().cluster(&distances, 2, None, &Context::default())?;
/// assert_eq!((fit.medoids, fit.cost), (vec![1, 4], 5.0));
/// # Ok::<(), seqlore_cluster::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum KMedoids {
    /// The best of several starts, each drawn in proportion to distance from the medoids drawn so
    /// far; the first wins a tie. This is the default, with 4 starts.
    Drawn {
        /// The number of starts.
        starts: usize,
    },
    /// From the medoids of Ward's clusters. It needs no seed, but a copy of the matrix.
    FromWard,
    /// From these `k` different rows, which must have weight.
    From(Vec<usize>),
}

impl Default for KMedoids {
    fn default() -> Self {
        Self::Drawn { starts: 4 }
    }
}

/// What [`KMedoids`] found.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct KMedoidsFit {
    /// The cluster of each row: a medoid's own, or else that of the first nearest medoid.
    pub labels: Vec<usize>,
    /// The row at the centre of each cluster, in rising order.
    pub medoids: Vec<usize>,
    /// The weighted sum of the distances from the rows to their medoids.
    pub cost: f64,
}

impl Partition for KMedoidsFit {
    fn labels(&self) -> &[usize] {
        &self.labels
    }
}

impl Clusterer<Condensed> for KMedoids {
    type Output = KMedoidsFit;

    fn cluster(
        &self,
        distances: &Condensed,
        k: usize,
        weights: Option<&[f64]>,
        context: &Context,
    ) -> Result<KMedoidsFit> {
        let weights = &*checks::weights_of(weights, distances.len())?;
        checks::cluster_count(k, seqlore_core::weights::count_positive(weights))?;
        let starts = match self {
            Self::Drawn { starts } => (0..*starts)
                .into_par_iter()
                .map(|start| draw(distances, k, weights, &context.derive("k-medoids", start)))
                .collect::<Result<_>>()?,
            Self::FromWard => {
                let ward = Linkage::Ward.cluster(distances, k, Some(weights), context)?.labels;
                let medoids = seqlore_metrics::medoids(distances, &ward, Some(weights), context)?;
                vec![medoids.into_iter().flatten().collect()]
            }
            Self::From(medoids) => vec![checked(medoids, k, weights)?],
        };
        let stage = context.stage("k-medoids", starts.len());
        let improve = |medoids| {
            let fit = swaps::improve(distances, medoids, weights, context)?;
            stage.advance(1).map(|()| fit)
        };
        let better = |a: KMedoidsFit, b: KMedoidsFit| Ok(if b.cost < a.cost { b } else { a });
        (starts.into_par_iter().map(improve).try_reduce_with(better))
            .ok_or_else(|| Error::parameter("starts", "k-medoids needs at least 1"))?
    }
}

fn checked(medoids: &[usize], k: usize, weights: &[f64]) -> Result<Vec<usize>> {
    let mut sound = medoids.to_vec();
    sound.retain(|&row| weights.get(row).is_some_and(|&weight| weight > 0.0));
    sound.sort_unstable();
    sound.dedup();
    if (sound.len(), medoids.len()) == (k, k) {
        return Ok(sound);
    }
    Err(Error::parameter("medoids", format!("give {k} different rows of positive weight")))
}

/// `k` different rows, far from each other by preference.
fn draw(distances: &Condensed, k: usize, weights: &[f64], context: &Context) -> Result<Vec<usize>> {
    let (mut rng, mut medoids) = (context.rng(), Vec::new());
    let (mut chances, mut unused) = (weights.to_vec(), weights.to_vec());
    let mut nearest = vec![f32::INFINITY; weights.len()];
    while medoids.len() < k {
        context.check()?;
        let medoid = if seqlore_core::weights::count_positive(&chances) > 0 {
            Sampler::new(&chances)?.draw(&mut rng)
        } else {
            labels::argmax(&unused)
        };
        unused[medoid] = 0.0;
        medoids.push(medoid);
        for (row, (chance, nearest)) in chances.iter_mut().zip(&mut nearest).enumerate() {
            *nearest = nearest.min(distances.get(row, medoid));
            *chance = weights[row] * f64::from(*nearest);
        }
    }
    Ok(medoids)
}
