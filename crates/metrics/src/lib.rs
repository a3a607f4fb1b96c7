//! Cluster validation indices and classification scores, all with case weights.
//!
//! | Given | Call |
//! |---|---|
//! | Clusters and known classes | [`agreement`] |
//! | Two clusterings | [`best_overlaps`] |
//! | Clusters and distances | [`indices`], [`indices_table`], [`quality_table`], [`silhouettes`], [`medoids`] |
//! | Distances alone | [`representatives`] |
//! | Classes and distances | [`one_nn`], [`one_nn_collapsed`] |
//! | Classes and predictions | [`Confusion`] |
//! | Classes and scores | [`auc`] |
//!
//! It re-exports what it needs of `seqlore-core`, so it can be your only dependency.
//!
//! ```
//! use seqlore_metrics::{Condensed, Context, agreement, indices};
//!
//! let places = [0.0f32, 1.0, 10.0, 11.0];
//! let distances = Condensed::from_fn(4, |i, j| places[j] - places[i])?;
//! let clusters = [1, 1, 0, 0];
//! assert_eq!(indices(&distances, &clusters, None, &Context::default())?.dunn, Some(9.0));
//! assert_eq!(agreement(&[0, 0, 1, 1], &clusters, None)?.ari, 1.0);
//! # Ok::<(), seqlore_metrics::Error>(())
//! ```
//!
//! # Noise
//!
//! A row labelled [`NOISE`](seqlore_core::labels::NOISE) takes no part in the internal indices, and
//! is a cluster of its own to the external ones.
//!
//! # Weights
//!
//! A row of weight 3 gives what three copies of it give, and a row of weight 0 affects no other.
//! Where an index leaves a row out of its own comparison, it leaves out a weight of 1, or the
//! whole row if that weighs less. Fractional weights therefore keep every index in its range.

mod agreement;
mod auc;
mod confusion;
mod internal;
mod neighbours;
mod overlap;
mod profile;
mod quality;
mod refinement;
mod representatives;
mod table;

pub use agreement::{Agreement, agreement};
pub use auc::auc;
pub use confusion::{ClassScores, Confusion};
pub use internal::{
    Indices, indices, indices_table, medoids, silhouettes, silhouettes_and_medoids,
};
pub use neighbours::{one_nn, one_nn_collapsed};
pub use overlap::best_overlaps;
pub use quality::{Quality, quality_table};
pub use representatives::{Representative, representatives};

#[doc(no_inline)]
pub use seqlore_core::{Condensed, Context, Dense, Error, Result, ndarray};
