//! Reference selectors and the reference encoder.
//!
//! A selector chooses references: training rows ([`AllRows`], [`Mht`], [`Gahc`]), mined
//! [`patterns`] or [`random`] subsequences. The [`ReferenceEncoder`] then turns any sequence into
//! its similarities to them, which any classifier or clusterer of vectors can take.
//!
//! ```
//! use seqlore_core::{Context, Encode, Encoder, Sequences, ndarray::array};
//! use seqlore_kernels::LcsJaccard;
//! use seqlore_select::{AllRows, ReferenceEncoder};
//!
//! let ((alphabet, rows), context) = (Sequences::from_chars(["ab", "cd"]), Context::default());
//! let encoder = ReferenceEncoder::new(AllRows, LcsJaccard).fit(&rows, None, None, &context)?;
//! assert_eq!(encoder.feature_names(&alphabet), ["<a b>", "<c d>"]);
//! assert_eq!(encoder.encode(&rows, &context)?, array![[1.0, 0.0], [0.0, 1.0]]);
//! # Ok::<(), seqlore_core::Error>(())
//! ```

mod any;
mod cached;
mod encoder;
mod mht;
pub mod patterns;
pub mod random;
mod rows;

pub use any::AnySelector;
pub use cached::Cached;
pub use encoder::{ReferenceEncoder, ReferenceFeatures};
pub use mht::Mht;
pub use rows::{AllRows, Gahc, Landmarks};
