//! Tests through the public API.

mod rows;
