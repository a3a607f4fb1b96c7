//! SIMD LCS, edit distances, optimal matching and string kernels for token sequences.
//!
//! Every measure has a plain function for one pair of strings, bytes or slices of any `Eq + Hash`
//! type, and a [`Similarity`] for many rows. Hand that to [`tokens`] with rows of your own, or to
//! [`pairwise`] with [`Sequences`]; both add threads, progress and cancellation.
//!
//! It re-exports what it needs of `seqlore-core`, so it can be your only dependency.
//!
//! ```
//! use seqlore_kernels::{Context, Lcs, Sequences, lcs_length, levenshtein, pairwise};
//!
//! assert_eq!(levenshtein("kitten", "sitting"), 3);
//!
//! let (alphabet, rows) = Sequences::from_words(["wake eat work", "wake work", "sleep"]);
//! assert_eq!(lcs_length(&rows[0], &rows[1]), 2);
//!
//! let distances = pairwise::distances(&Lcs, &rows, &Context::default())?;
//! assert_eq!(distances.as_slice(), [1.0, 4.0, 3.0]);
//!
//! let queries = alphabet.encode_words(["eat work rest"]);
//! let common = pairwise::scores(&Lcs, &rows, &queries, &Context::default())?;
//! assert_eq!(common.row(0).to_vec(), [2.0, 1.0, 0.0]);
//! # Ok::<(), seqlore_kernels::Error>(())
//! ```
//!
//! | Family | Measures |
//! |---|---|
//! | Common subsequences | [`Lcs`], [`LcsJaccard`], [`LcsMin`], [`LcsMax`], [`Substring`] |
//! | Edits | [`Levenshtein`], [`Hamming`], [`Jaro`], [`JaroWinkler`], [`WindowMatch`] |
//! | 1 − percent identity | [`NormalisedLevenshtein`], [`NucleotideDistance`] |
//! | Edits with costs | [`OptimalMatching`] |
//! | Spells, timing and time spent | [`OptimalSpells`], [`DynamicHamming`], [`ChiSquared`] |
//! | String kernels | [`Spectrum`], [`Mismatch`], [`Gappy`], [`Ssk`] |
//! | Counts of k-mers | [`KmerDistance`] |
//! | Any of them, on either strand of DNA | [`BothStrands`] |
//! | Any of them, by name | [`AnyMeasure`] |

#[macro_use]
mod checked;

mod any;
mod bits;
mod blocks;
mod by_length;
mod codes;
mod edit;
mod hamming;
mod identity;
mod jaro;
mod kmers;
mod lcs;
mod matching;
mod pair;
mod search;
mod sheet;
pub mod simd;
mod ssk;
mod strands;
mod substring;
pub mod tokens;
mod window_match;

pub use any::{AnyMeasure, AnySimilarity, MeasureOptions};
pub use edit::{Levenshtein, levenshtein};
pub use hamming::{Hamming, hamming};
pub use identity::{NormalisedLevenshtein, NucleotideDistance};
pub use jaro::{Jaro, JaroWinkler, jaro, jaro_winkler};
pub use kmers::{
    Gappy, KmerDistance, Mismatch, Scale, Spectrum, gappy, kmer_distance, mismatch, spectrum,
};
pub use lcs::{
    Lcs, LcsJaccard, LcsMax, LcsMin, lcs, lcs_distance, lcs_jaccard, lcs_length, lcs_max, lcs_min,
};
pub use matching::{
    Channels, ChiSquared, CostTable, Costs, DynamicCosts, DynamicHamming, Matching, Normalisation,
    OptimalMatching, OptimalSpells, SpellMatching, StateProfiles, optimal_matching,
};
pub use seqlore_segment::vectors::VectorDistance;
pub use ssk::{Ssk, ssk};
pub use strands::{BothStrands, OnBothStrands};
pub use substring::{Substring, longest_common_substring};
pub use window_match::{WindowMatch, window_match};

#[doc(no_inline)]
pub use seqlore_core::{
    Alphabet, AsTokens, Codebook, Condensed, Context, Dense, Error, Finder, Measure, Result,
    Scorer, Sequences, Similarity, Symbol, ToDistance, forward_similarity, ndarray, pairwise,
};
