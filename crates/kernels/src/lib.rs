//! SIMD LCS, edit distances, optimal matching and string kernels for token sequences.

mod any;
mod bits;
mod by_length;
mod codes;
mod edit;
mod lcs;
pub mod simd;
mod table;

pub use any::{AnyMeasure, AnySimilarity};
pub use edit::{Levenshtein, WindowMatch, levenshtein, window_match};
pub use lcs::{
    Lcs, LcsJaccard, LcsMax, LcsMin, lcs, lcs_distance, lcs_jaccard, lcs_length, lcs_max, lcs_min,
};
