//! Clusters against a covariate.

use seqlore_core::{Error, Result, labels, weights};
use seqlore_stats::chi_squared;
use serde::Serialize;

use crate::Covariate;

/// The most cells in a table.
const MOST_CELLS: usize = 1 << 22;

/// The weight of each cluster at each level of a covariate, and Pearson's test that the two are
/// independent. Rows in no cluster and rows without a value are left out.
///
/// ```
/// use seqlore_relate::{Covariate, CrossTable};
///
/// let sex = Covariate::new("sex", ["f", "f", "m", "m"]);
/// let table = CrossTable::new(&sex, &[0, 0, 1, 1], None)?;
/// assert_eq!(table.percentages, [[100.0, 0.0], [0.0, 100.0]]);
/// assert_eq!((table.chi_squared, table.cramers_v), (4.0, Some(1.0)));
/// # Ok::<(), seqlore_relate::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct CrossTable {
    /// The covariate's name.
    pub column: String,
    /// Its levels.
    pub values: Vec<String>,
    /// For each cluster, its weight at each level.
    pub counts: Vec<Vec<f64>>,
    /// The same as percentages of each cluster.
    pub percentages: Vec<Vec<f64>>,
    /// The number of rows without a value.
    pub missing: usize,
    /// Pearson's statistic, without a continuity correction.
    pub chi_squared: f64,
    /// Its degrees of freedom.
    pub degrees_of_freedom: usize,
    /// Its p-value.
    pub p_value: f64,
    /// Cramér's V: 0 for independence, and 1 if the one decides the other. There is none with a
    /// single cluster or level.
    pub cramers_v: Option<f64>,
    /// Whether the p-value is only rough, since over a fifth of the cells expect less than 5.
    pub is_sparse: bool,
}

impl CrossTable {
    /// The table of the rows' `clusters`, in time linear in the rows and the cells. Weights act as
    /// counts.
    pub fn new(covariate: &Covariate, clusters: &[usize], weights: Option<&[f64]>) -> Result<Self> {
        labels::check_clusters(clusters, covariate.codes().len())?;
        let weights = weights::or_ones(weights, clusters.len())?;
        let (k, levels) = (labels::count_clusters(clusters), covariate.levels().len());
        if k.saturating_mul(levels) > MOST_CELLS {
            let name = covariate.name();
            return Err(Error::data(format!(
                "{k} clusters and the {levels} values of {name:?} make too large a table"
            )));
        }
        let mut counts = vec![vec![0.0; levels]; k];
        for ((&cluster, &code), weight) in clusters.iter().zip(covariate.codes()).zip(&*weights) {
            if let (Some(line), Some(level)) = (counts.get_mut(cluster), code) {
                line[level] += weight;
            }
        }
        let test = chi_squared(&counts).map_err(|error| Error::Other(error.into()))?;

        let mut of_clusters: Vec<f64> = counts.iter().map(|line| line.iter().sum()).collect();
        let percentages = counts.iter().zip(&of_clusters).map(|(line, size)| {
            line.iter().map(|count| 100.0 * (count / size.max(f64::MIN_POSITIVE))).collect()
        });
        let percentages = percentages.collect();
        let mut of_levels: Vec<f64> =
            (0..levels).map(|level| counts.iter().map(|line| line[level]).sum()).collect();
        of_clusters.retain(|&size| size > 0.0);
        of_levels.retain(|&size| size > 0.0);
        let total: f64 = of_clusters.iter().sum();
        let expected =
            of_clusters.iter().flat_map(|a| of_levels.iter().map(move |b| a * b / total));
        let small = expected.filter(|&expected| expected < 5.0).count();
        let largest = total * (of_clusters.len().min(of_levels.len()) as f64 - 1.0);
        Ok(Self {
            column: covariate.name().to_owned(),
            values: covariate.levels().to_vec(),
            counts,
            percentages,
            missing: covariate.codes().iter().filter(|code| code.is_none()).count(),
            chi_squared: test.statistic,
            degrees_of_freedom: test.freedom,
            p_value: test.p,
            cramers_v: (test.freedom > 0).then(|| (test.statistic / largest).sqrt()),
            is_sparse: 5 * small > of_clusters.len() * of_levels.len(),
        })
    }
}
