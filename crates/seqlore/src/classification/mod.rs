//! Classification methods.

pub mod auto;
pub mod presets;
