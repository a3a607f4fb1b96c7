//! Weighted linkage, k-means, k-medoids, PCA and spectral clustering.

pub mod spectral;
