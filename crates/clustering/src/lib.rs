//! The [`Job`] that takes any clustering method from sequences to described clusters, and the
//! methods that are made of other parts: [`ByDistance`].
//!
//! ```
//! use seqlore_clustering::{ByDistance, Context, Grouping, Job, Sequences};
//! use seqlore_kernels::Levenshtein;
//!
//! let (_, rows) = Sequences::from_chars(["aaab", "xyy", "aab", "xyyy"]);
//! let method = ByDistance::new(Levenshtein, Grouping::default());
//! assert_eq!(Job::new(method).run(&rows, None, &Context::default())?.labels, [0, 1, 0, 1]);
//! # Ok::<(), seqlore_clustering::Error>(())
//! ```

mod by_distance;
mod job;
mod method;
mod resample;
mod result;

pub use by_distance::{ByDistance, CustomGrouping, Grouping, NearestRow};
pub use job::Job;
pub use method::{ANY_K, Assign, ClusterMethod, Details, Fit, Guide};
pub use resample::Baseline;
pub use result::{Cluster, Clustering, Measured};
pub use seqlore_core::labels::NOISE;
pub use seqlore_core::{Alphabet, Condensed, Context, Error, Result, Sequences, Symbol};
