//! Reference selectors and the reference encoder.

pub mod patterns;
pub mod random;
