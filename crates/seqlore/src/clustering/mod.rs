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
pub mod auto;
mod by_distance;
mod isct;
mod job;
mod method;
mod ntreeclus;
mod resample;
mod result;
mod tree;

pub use any::{Method, MethodModel};
pub use auto::Auto;
pub use by_distance::{ByDistance, CustomGrouping, Grouping, NearestRow};
pub use isct::{AnyGuide, Isct, Projection};
pub use job::Job;
pub use method::{Assign, ClusterMethod, Details, Fit, Guide};
pub use ntreeclus::{NTreeClus, NTreeClusModel};
pub use resample::Baseline;
pub use result::{Cluster, Clustering, Measured};
pub use tree::Tree;
