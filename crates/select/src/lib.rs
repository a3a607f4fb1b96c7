//! Reference selectors and the reference encoder.
//!
//! A selector chooses references: training rows ([`AllRows`], [`Mht`], [`Gahc`]), mined
//! [`patterns`] or [`random`] subsequences. The [`ReferenceEncoder`] then turns any sequence into
//! its similarities to them, which any classifier or clusterer of vectors can take.
//!
//! It re-exports what it needs of `seqlore-core`, so it can be your only dependency.
//!
//! ```
//! use seqlore_kernels::LcsJaccard;
//! use seqlore_select::{AllRows, ReferenceEncoder};
//! use seqlore_select::{Context, Encode, Encoder, Sequences, ndarray::array};
//!
//! let ((alphabet, rows), context) = (Sequences::from_chars(["ab", "cd"]), Context::default());
//! let encoder = ReferenceEncoder::new(AllRows, LcsJaccard).fit(&rows, None, None, &context)?;
//! assert_eq!(encoder.feature_names(&alphabet), ["<a b>", "<c d>"]);
//! assert_eq!(encoder.encode(&rows, &context)?, array![[1.0, 0.0], [0.0, 1.0]]);
//! # Ok::<(), seqlore_select::Error>(())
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
pub use encoder::{ReferenceEncoder, ReferenceEncoderModel};
pub use mht::Mht;
pub use rows::{AllRows, Gahc, Sampled};

#[doc(no_inline)]
pub use seqlore_core::{
    Alphabet, Context, Dense, Encode, Encoder, Error, Measure, References, Result, Scorer,
    SelectReferences, Sequences, Similarity, Symbol, ToDistance, ndarray, pairwise, rand,
};
