//! Classification methods. Each is a [`Classifier`](crate::Classifier) of sequences, and [`Method`]
//! holds any of them.

mod explanation;
mod method;
pub mod presets;
mod reference;

pub use auto::Auto;
pub use method::{Method, MethodModel};
pub use reference::{Reference, ReferenceModel};
pub use seqlore_auto::classification as auto;
pub use seqlore_core::{Evidence, Explanation};
