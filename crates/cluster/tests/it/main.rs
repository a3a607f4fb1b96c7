//! The methods against naive oracles, stored values from SciPy and scikit-learn, and bad input.

mod common;
mod kmeans;
mod kmedoids;
mod linkage;
mod pca;
mod separation;
