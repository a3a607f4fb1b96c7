//! Clustering methods.

pub mod auto;
