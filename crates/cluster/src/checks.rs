//! Checks of the input that the methods share.

use std::borrow::Cow;

use seqlore_core::{Error, Result, weights};

/// The checked weights of at least one row.
pub(crate) fn weights_of(weights: Option<&[f64]>, rows: usize) -> Result<Cow<'_, [f64]>> {
    if rows == 0 {
        return Err(Error::data("there are no rows"));
    }
    weights::or_ones(weights, rows)
}

/// Fails unless `k` clusters can be made of `rows` rows.
pub(crate) fn cluster_count(k: usize, rows: usize) -> Result<()> {
    let reason = match k {
        0 => "there must be at least 1 cluster".to_owned(),
        _ if k <= rows => return Ok(()),
        _ => format!("{k} clusters need {k} distinct rows of positive weight; there are {rows}"),
    };
    Err(Error::parameter("k", reason))
}

/// The error for features that no sum can be taken of.
pub(crate) fn not_finite() -> Error {
    Error::data("a feature is NaN, infinite or too large to square")
}
