//! Clustering methods, and the [`Job`] that takes any of them from rows to described clusters.
//!
//! ```
//! use seqlore::clustering::{Assign, Job, NTreeClus};
//! use seqlore::{Context, metrics, synth::Planted};
//!
//! let context = Context::default();
//! let data = Planted::default().generate(&context)?;
//! let found = Job::new(NTreeClus::default()).with_k(2).run(&data.sequences, None, &context)?;
//!
//! assert!(metrics::agreement(&data.labels, &found.labels, None)?.ari > 0.9);
//! assert_eq!(found.model.assign(&data.sequences, &context)?, found.labels);
//! # Ok::<(), seqlore::Error>(())
//! ```

mod any;
mod isct;
mod ntreeclus;

pub use any::{Method, MethodModel};
pub use auto::Auto;
pub use isct::{AnyGuide, Isct, Projection};
pub use ntreeclus::{NTreeClus, NTreeClusModel};
pub use seqlore_auto::{Tree, clustering as auto};
pub use seqlore_clustering::*;

/// A clustering to run, by default with any of seqlore's own methods.
pub type Job<M = Method> = seqlore_clustering::Job<M>;

/// What a [`Job`] found.
pub type Clustering<M = MethodModel> = seqlore_clustering::Clustering<M>;
