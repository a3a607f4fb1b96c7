//! Ranks patterns by how well they tell classes apart.

use rayon::prelude::*;
use seqlore_core::ndarray::ArrayView2;
use seqlore_core::{Error, Result};
use seqlore_stats::{ChiSquared, benjamini_hochberg, chi_squared};
use statrs::function::gamma::checked_gamma_ur;

use crate::scores::positive_label;

/// Pearson's test alone is trusted if every cell expects at least so many rows.
const LEAST_EXPECTED: f64 = 5.0;

/// How a pattern's presence depends on the class.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Association {
    /// The pattern's row in the table of supports.
    pub pattern: usize,
    /// The class in which the largest share of rows holds it.
    pub class: usize,
    /// The p-value of Pearson's chi-squared test over all classes. If a cell expects fewer than
    /// five rows, it is the larger of that and the likelihood-ratio (G) test's.
    pub p: f64,
    /// Its Benjamini-Hochberg q-value among all the patterns of the table.
    pub q: f64,
}

/// Tests each row of a `patterns × classes` table of supports against the classes' `sizes`, in
/// time near linear in the table. The smallest p-value comes first, even where it rounds to 0, and
/// ties keep their order.
///
/// The q-values hold only if the patterns were chosen without the labels, as those of
/// [`Miner::mine_by_class`](crate::Miner::mine_by_class) are.
///
/// ```
/// let supports = seqlore_mining::ndarray::array![[20.0, 20.0], [0.0, 20.0]];
/// let ranked = seqlore_mining::associations(supports.view(), &[20.0, 20.0])?;
/// assert_eq!((ranked[0].pattern, ranked[0].class, ranked[1].p), (1, 1, 1.0));
/// assert_eq!(ranked[0].q, 2.0 * ranked[0].p);
/// # Ok::<(), seqlore_mining::Error>(())
/// ```
pub fn associations(supports: ArrayView2<f64>, sizes: &[f64]) -> Result<Vec<Association>> {
    Error::check_len("class sizes", sizes.len(), supports.ncols())?;
    let failed = |error: seqlore_stats::Error| Error::Other(error.into());
    let test = |table: &mut [Vec<f64>; 2], pattern: usize| {
        for (class, (&hits, size)) in supports.row(pattern).iter().zip(sizes).enumerate() {
            // Rounding must not leave a sliver of a row that misses.
            let misses = if size - hits > 1e-9 * size { size - hits } else { 0.0 };
            (table[0][class], table[1][class]) = (hits, misses);
        }
        let (test, class) = (chi_squared(table)?, positive_label(&table[0], sizes));
        let (p, ln_p) = match sparse_p(table, test) {
            Some(p) if p > test.p => (p, p.ln()),
            _ => (test.p, test.ln_p),
        };
        Ok((ln_p, Association { pattern, class, p, q: 1.0 }))
    };
    let tested = (0..supports.nrows()).into_par_iter().with_min_len(1024);
    let tested = tested.map_with([sizes.to_vec(), sizes.to_vec()], test);
    let mut ranked: Vec<_> = tested.collect::<Result<_, _>>().map_err(failed)?;
    ranked.par_sort_by(|a, b| a.0.total_cmp(&b.0));
    let p_values: Vec<f64> = ranked.iter().map(|(_, association)| association.p).collect();
    let q_values = benjamini_hochberg(&p_values).map_err(failed)?;
    Ok(ranked.into_iter().zip(q_values).map(|((_, it), q)| Association { q, ..it }).collect())
}

/// The G test's p-value, if the table is too sparse for `pearson`, to which a single row in a tiny
/// class can look like proof.
fn sparse_p(table: &[Vec<f64>; 2], pearson: ChiSquared) -> Option<f64> {
    let sums = table.each_ref().map(|row| row.iter().sum::<f64>());
    let cells = table.iter().zip(sums).flat_map(|(row, sum)| {
        let sizes = table[0].iter().zip(&table[1]).map(|(hits, misses)| hits + misses);
        row.iter().zip(sizes.map(move |size| sum * size / (sums[0] + sums[1])))
    });
    cells.clone().find(|&(_, expected)| expected > 0.0 && expected < LEAST_EXPECTED)?;
    let filled = cells.filter(|&(&count, _)| count > 0.0);
    let half_g: f64 = filled.map(|(count, expected)| count * (count / expected).ln()).sum();
    checked_gamma_ur(pearson.freedom as f64 / 2.0, half_g).ok()
}
