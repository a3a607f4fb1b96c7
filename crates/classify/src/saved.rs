//! What the checks of this crate's saved models share.

use seqlore_core::{Error, Result};

/// Fails unless the saved `what` is sound.
pub(crate) fn ensure(is_sound: bool, what: &str) -> Result<()> {
    if is_sound { Ok(()) } else { Err(Error::data(format!("the saved {what} contradicts itself"))) }
}

/// Whether no value is infinite or NaN.
pub(crate) fn are_finite<'a>(values: impl IntoIterator<Item = &'a f32>) -> bool {
    values.into_iter().all(|value| value.is_finite())
}

/// Whether a value can be the weight of rows that took part in a fit.
pub(crate) fn is_weight(value: f64) -> bool {
    value > 0.0 && value.is_finite()
}

/// Whether a model may have this many classes, and a number for each class and feature.
pub(crate) fn is_shape(classes: usize, features: usize) -> bool {
    (2..=1 << 20).contains(&classes) && classes.saturating_mul(features) as u64 <= 1 << 32
}
