//! Categorical decision trees and forests that encode sequences by leaf or path.
//!
//! A [`ForestEncoder`] learns to predict each symbol from those before it. Sequences that follow
//! the same rules send their windows to the same leaves, so their counts of leaves are alike. This
//! is the first half of nTreeClus; the second is a linkage of the distances below. To vary it,
//! give it another [`Segmentation`] or [`Impurity`].
//!
//! It re-exports what it needs of `seqlore-core`, so it can be your only dependency.
//!
//! ```
//! use seqlore_forest::{Context, Encode, Encoder, ForestEncoder, Sequences};
//! use seqlore_forest::vectors::{VectorDistance, distances};
//!
//! let (_, rows) = Sequences::from_chars(["abcabcabcabc", "cabcabcabcab", "acbacbacbacb"]);
//! let context = Context::default();
//! let forest = ForestEncoder::default().fit(&rows, None, None, &context)?;
//! let cosine = distances(VectorDistance::Cosine, &forest.encode(&rows, &context)?, &context)?;
//! assert!(cosine.get(0, 1) < cosine.get(0, 2));
//! # Ok::<(), seqlore_forest::Error>(())
//! ```

mod bootstrap;
mod coding;
mod encoder;
mod forest;
mod grow;
mod impurity;
mod leaves;
mod matrix;
mod paths;
mod route;
mod saved;
mod segmentation;
mod tally;
#[cfg(test)]
mod tests;
mod tree;
mod v1;
mod windows;

pub use encoder::{Encoding, ForestEncoder};
pub use forest::Forest;
pub use impurity::{Entropy, Gini, Impurity};
pub use segmentation::{Gapped, Segmentation, Sliding};
pub use windows::Segments;

#[doc(no_inline)]
pub use seqlore_core::{
    Alphabet, Condensed, Context, Dense, Encode, Encoder, Error, Result, Sequences, Sparse, Symbol,
    sprs,
};
#[doc(no_inline)]
pub use seqlore_segment::vectors;
