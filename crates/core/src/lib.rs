//! The types and traits that every seqlore crate shares.
//!
//! Data flows one way: [`Sequences`] → an [`Encoder`] or a [`Similarity`] → a matrix → a
//! [`Clusterer`] or a [`Classifier`]. Implement one of those traits and the rest of seqlore
//! works with it.
//!
//! ```
//! use seqlore_core::{Context, Sequences, Similarity, Symbol, pairwise};
//!
//! struct SameStart;
//!
//! impl Similarity for SameStart {
//!     fn score(&self, reference: &[Symbol], sequence: &[Symbol]) -> f64 {
//!         f64::from(reference.first() == sequence.first())
//!     }
//! }
//!
//! let (_alphabet, rows) = Sequences::from_words(["wake eat work", "wake run", "sleep"]);
//! let distances = pairwise::distances(&SameStart, &rows, &Context::default())?;
//! assert_eq!(distances.as_slice(), [0.0, 1.0, 1.0]);
//! # Ok::<(), seqlore_core::Error>(())
//! ```

mod alphabet;
#[doc(hidden)]
pub mod bands;
mod batches;
mod channel;
mod codebook;
mod condensed;
mod context;
mod distinct;
mod error;
mod examples;
mod explanation;
pub mod labels;
mod learn;
#[cfg(feature = "linalg")]
#[doc(hidden)]
pub mod linalg;
mod memory;
mod message;
mod nucleotides;
mod numbering;
pub mod pairwise;
pub mod saved;
mod sequences;
mod similarity;
mod times;
pub mod weights;

pub use alphabet::{Alphabet, Symbol};
#[doc(hidden)]
pub use batches::in_batches;
pub use channel::Channel;
pub use codebook::{AsTokens, Codebook};
pub use condensed::Condensed;
pub use context::{Cancellation, Context, Progress, Rng, Stage};
pub use distinct::Distinct;
pub use error::{Error, Result};
pub use examples::Examples;
pub use explanation::{Evidence, Explanation};
pub use learn::{
    Classifier, Clusterer, Encode, Encoder, Partition, Predict, References, SelectReferences,
    SplitScore,
};
pub use message::{Message, Note, Setting, SettingValue, Topic};
pub use nucleotides::{Base, are_nucleotides};
pub use numbering::Numbering;
pub use sequences::{Rows, Sequences};
pub use similarity::{Finder, Measure, Scorer, Similarity, ToDistance};
pub use times::{Time, TimeScale, Times};
pub use {ndarray, rand, sprs};

/// Dense features or scores, one row for each sequence.
pub type Dense = ndarray::Array2<f32>;

/// Sparse features in compressed rows, one row for each sequence.
pub type Sparse = sprs::CsMatI<f32, u32, usize>;

/// Features of either kind, for a method that works on [`Sparse`] ones.
pub trait IntoSparse {
    /// The values that are not 0.
    fn into_sparse(self) -> Sparse;
}

impl IntoSparse for Sparse {
    fn into_sparse(self) -> Sparse {
        self
    }
}

impl IntoSparse for Dense {
    fn into_sparse(self) -> Sparse {
        Sparse::csr_from_dense(self.view(), 0.0)
    }
}
