//! Cuts sequences into pieces, and compares the counts of those pieces.
//!
//! - [`grams`] counts n-grams, gapped pairs and triples, and positions, as they are or as TF-IDF.
//! - [`vectors`] compares the sparse rows that result.
//!
//! It re-exports what it needs of `seqlore-core`, so it can be your only dependency.
//!
//! ```
//! use seqlore_segment::{Context, Encode, Encoder, Sequences, grams::Grams};
//!
//! let (alphabet, rows) = Sequences::from_words(["wake eat work", "wake work"]);
//! let context = Context::default();
//! let shared = Grams::pairs(1).with_min_rows(2).fit(&rows, None, None, &context)?;
//! assert_eq!(shared.feature_names(&alphabet), ["wake … work"]);
//! assert_eq!(shared.encode(&rows, &context)?.data(), [1.0, 1.0]);
//! # Ok::<(), seqlore_segment::Error>(())
//! ```

mod frequencies;
pub mod grams;
mod hashes;
mod nucleotides;
pub mod vectors;

pub use frequencies::Frequencies;
pub use hashes::ngram_hashes;
pub use nucleotides::Nucleotides;
#[doc(no_inline)]
pub use seqlore_core::{
    Alphabet, Condensed, Context, Dense, Encode, Encoder, Error, Result, Sequences, Sparse, Symbol,
    ndarray, rand, sprs,
};
