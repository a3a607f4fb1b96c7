//! Tests through the public API.

mod dense;
mod familiarity;
mod rows;
mod saved;
mod validation;
