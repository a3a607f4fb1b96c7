//! Mann-Whitney, Benjamini-Hochberg, chi-squared and a test for a valley, on plain slices.
//!
//! Mann-Whitney and chi-squared give the logarithm of their p-value too, which still ranks results when the p-value
//! itself rounds to 0.
//!
//! ```
//! use seqlore_stats::{Alternative, PValue, benjamini_hochberg, chi_squared, mann_whitney};
//!
//! let shift = mann_whitney(&[1.0, 2.0, 3.0], &[4.0, 5.0], Alternative::Less, PValue::Exact)?;
//! assert!((shift.p - 0.1).abs() < 1e-12);
//! let link = chi_squared(&[[30.0, 10.0], [10.0, 30.0]])?;
//! let q = benjamini_hochberg(&[shift.p, link.p])?;
//! assert!(q[0] > 0.05 && q[1] < 0.05);
//! # Ok::<(), seqlore_stats::Error>(())
//! ```

mod chi_squared;
mod counted;
mod exact;
mod false_discovery;
mod mann_whitney;
mod tails;
mod valley;

pub use chi_squared::{ChiSquared, chi_squared};
pub use counted::RankTest;
pub use false_discovery::benjamini_hochberg;
pub use mann_whitney::{Alternative, MannWhitney, PValue, mann_whitney};
pub use valley::valley;

/// The result of a test.
pub type Result<T> = std::result::Result<T, Error>;

/// Why a test gave no result.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A sample has no values, or none with a positive count.
    #[error("a sample is empty")]
    EmptySample,
    /// A value is NaN, which has no rank.
    #[error("a value is NaN")]
    NotANumber,
    /// A count is negative or not finite.
    #[error("{0} is not a count: counts are finite and at least 0")]
    Count(f64),
    /// A p-value lies outside 0 to 1.
    #[error("{0} is not a p-value")]
    Probability(f64),
    /// Two lengths that must be equal are not.
    #[error("there are {0} values where {1} are expected")]
    Length(usize, usize),
    /// The samples are past the limit of [`PValue::Exact`].
    #[error("samples of {0} and {1} are too large for the exact test; use the asymptotic one")]
    TooLarge(usize, usize),
}

#[inline]
fn checked_count(count: f64) -> Result<f64> {
    if (0.0..f64::INFINITY).contains(&count) { Ok(count) } else { Err(Error::Count(count)) }
}
