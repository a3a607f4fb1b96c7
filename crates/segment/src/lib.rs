//! Windows, k-mers, gapped pairs and positions of sequences, with their counts and TF-IDF.

pub mod grams;
pub mod vectors;
pub mod windows;
