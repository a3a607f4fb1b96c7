//! The [`Job`] that takes any clustering method from sequences to described clusters, and the
//! methods that are made of other parts: [`ByDistance`] and [`ByFeatures`].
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

mod baseline;
mod by_distance;
mod by_features;
mod criterion;
mod fitting;
mod given;
mod grouping;
mod job;
mod method;
mod noise;
mod result;
mod stability;

pub use baseline::Baseline;
pub use by_distance::{ByDistance, NearestRow};
pub use by_features::{ByFeatures, NearestFeatures};
pub use criterion::{Criterion, profile_distances};
pub use given::GivenDistances;
pub use grouping::{CustomGrouping, Grouping};
pub use job::Job;
pub use method::{ANY_K, Assign, ClusterMethod, Details, Fit, Guide, k_range};
pub use noise::NoiseNumbers;
pub use result::{Cluster, Clustering, Measured};
pub use seqlore_core::labels::NOISE;
#[doc(no_inline)]
pub use seqlore_core::{Alphabet, Condensed, Context, Error, Result, Sequences, Symbol};
