//! Tests through the public API.

mod dense;
mod validation;
