//! Spectral clustering of nearest-neighbour graphs, from one view of the rows or from several.
//!
//! A table of distances or similarities gives [`Neighbours`], and those a [`Graph`].
//! [`Spectral`] does all that for one table, and [`Fusion`] weighs and joins
//! several, and can choose the number of clusters. For large sets, fit on a
//! [`Sample`](seqlore_core::weights::Sample), then place the other rows by their distances with
//! [`extend`].
//!
//! ```
//! use seqlore_cluster::spectral::{Fusion, Neighbours, neighbour_count};
//! use seqlore_cluster::{Context, Dense};
//!
//! // The first view tells odd rows from even ones, and the second is scrambled.
//! let views: [fn(usize) -> usize; 2] = [|row| row % 2 * 1000 + row, |row| row * row % 41];
//! let (context, count) = (Context::default(), neighbour_count(&[1.0; 40], 2));
//! let neighbours = views.map(|place| {
//!     let distances = Dense::from_shape_fn((40, 40), |(i, j)| place(i).abs_diff(place(j)) as f32);
//!     Neighbours::from_distances(distances.view(), None, count, &context)
//! });
//! let fusion = Fusion::new(neighbours.into_iter().collect::<Result<_, _>>()?)?;
//! let fused = fusion.cluster(2, &context)?;
//! assert!(fused.view_weights[0] > fused.view_weights[1]);
//! assert!((0..40).all(|row| fused.labels[row] == fused.labels[row % 2]));
//! # Ok::<(), seqlore_cluster::Error>(())
//! ```

mod clustering;
mod eigen;
mod fusion;
mod graph;
mod information;
mod neighbours;
#[cfg(test)]
mod tests;

#[doc(hidden)]
pub use clustering::neighbour_count as reach;
pub use clustering::{Spectral, extend, neighbour_count};
pub use fusion::{Fused, Fusion, FusionSettings};
pub use graph::Graph;
pub use information::Information;
pub use neighbours::Neighbours;
