//! Weighted linkage, k-means, k-medoids, PCA and spectral clustering.
//!
//! | Given | Use |
//! |---|---|
//! | Distances | [`Linkage`], [`KMedoids`], [`classical_scaling`] |
//! | Distances, with groups of any size and rows in none | [`Separation`] |
//! | Dense features | [`KMeans`], [`Pca`] |
//! | Sparse features and a first partition | [`profiles`] |
//! | A partition for each k | [`choose_k`] |
//! | Several views of the same rows | [`spectral`] |
//!
//! A weight acts as a count, and a row of weight 0 is placed without affecting the fit. No result
//! depends on the number of threads.
//!
//! It re-exports what it needs of `seqlore-core`, so it can be your only dependency.
//!
//! ```
//! use seqlore_cluster::{Condensed, Context, Linkage};
//!
//! let places = [0.0f32, 4.0, 7.0];
//! let distances = Condensed::from_fn(3, |i, j| places[j] - places[i])?;
//! let cut = |weights| Linkage::Ward.fit(distances.clone(), weights, &Context::default())?.cut(2);
//! assert_eq!(cut(None)?, [0, 1, 1]);
//! assert_eq!(cut(Some(&[1.0, 50.0, 50.0]))?, [0, 0, 1]);
//! # Ok::<(), seqlore_cluster::Error>(())
//! ```

mod checks;
mod choose;
mod kmeans;
mod kmedoids;
mod krylov;
mod lanes;
mod linkage;
mod pca;
pub mod profiles;
pub mod spectral;
mod v1;

pub use choose::{Steps, choose_k, choose_k_within};
pub use kmeans::{Centroids, KMeans, KMeansFit};
pub use kmedoids::{KMedoids, KMedoidsFit};
pub use linkage::{Dendrogram, DendrogramNode, Groups, Hierarchy, Linkage, Merge, Separation};
pub use pca::{Pca, PcaModel, classical_scaling};
pub use petgraph;
#[doc(no_inline)]
pub use seqlore_metrics::Indices;

#[doc(no_inline)]
pub use seqlore_core::{
    Clusterer, Condensed, Context, Dense, Error, Partition, Result, Sparse, ndarray, rand,
};
