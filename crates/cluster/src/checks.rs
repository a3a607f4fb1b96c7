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

/// Fails unless the setting `name` is finite and at least 0.
pub(crate) fn not_negative(name: &'static str, value: f64) -> Result<()> {
    if (0.0..f64::INFINITY).contains(&value) {
        return Ok(());
    }
    Err(Error::parameter(name, "it must be finite and at least 0"))
}

/// Fails unless the setting `name` is finite and above 0.
pub(crate) fn positive(name: &'static str, value: f64) -> Result<()> {
    if value > 0.0 && value.is_finite() {
        return Ok(());
    }
    Err(Error::parameter(name, "it must be finite and above 0"))
}
