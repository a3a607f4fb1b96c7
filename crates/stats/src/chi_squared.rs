//! Pearson's test of independence.

use crate::{Error, Result, checked_count, tails};

/// The result of [`chi_squared`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ChiSquared {
    /// Pearson's statistic.
    pub statistic: f64,
    /// Its degrees of freedom.
    pub freedom: usize,
    /// The p-value.
    pub p: f64,
    /// Its natural logarithm, which stays accurate when `p` rounds to 0.
    pub ln_p: f64,
}

/// Pearson's test (1900) that the rows and columns of a table of counts are independent, without
/// a continuity correction, in time linear in the table.
///
/// Empty rows and columns are left out. If fewer than two of either remain, p is 1.
///
/// ```
/// let test = seqlore_stats::chi_squared(&[[5000.0, 0.0], [0.0, 5000.0]])?;
/// assert_eq!((test.statistic, test.freedom, test.p), (10_000.0, 1, 0.0));
/// assert_eq!(test.ln_p.round(), -5005.0);
/// # Ok::<(), seqlore_stats::Error>(())
/// ```
pub fn chi_squared(table: &[impl AsRef<[f64]>]) -> Result<ChiSquared> {
    let mut columns = vec![0.0; table.first().map_or(0, |row| row.as_ref().len())];
    for row in table.iter().map(AsRef::as_ref) {
        if row.len() != columns.len() {
            return Err(Error::Length(row.len(), columns.len()));
        }
        for (column, &count) in columns.iter_mut().zip(row) {
            *column += checked_count(count)?;
        }
    }
    let total = checked_count(columns.iter().sum())?;
    let (mut statistic, mut rows) = (0.0, 0usize);
    for row in table.iter().map(AsRef::as_ref) {
        let sum: f64 = row.iter().sum();
        rows += usize::from(sum > 0.0);
        for (count, column) in row.iter().zip(&columns) {
            let expected = sum * (column / total);
            if expected > 0.0 {
                statistic += (count - expected) / expected * (count - expected);
            }
        }
    }
    let columns = columns.iter().filter(|&&column| column > 0.0).count();
    let freedom = rows.saturating_sub(1) * columns.saturating_sub(1);
    let statistic = if freedom == 0 { 0.0 } else { statistic };
    let ln_p = tails::ln_chi_squared(statistic, freedom as f64);
    Ok(ChiSquared { statistic, freedom, p: ln_p.exp(), ln_p })
}
