//! Classification methods. Each is a [`Classifier`](crate::Classifier) of sequences, and [`Method`]
//! holds any of them.

pub mod auto;
mod explanation;
mod method;
pub mod presets;
mod reference;

pub use auto::Auto;
pub use explanation::{Evidence, Explanation};
pub use method::{Method, MethodModel};
pub use reference::{Reference, ReferenceModel};
