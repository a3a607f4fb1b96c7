//! Clusters, classifies and mines categorical sequences.

mod batches;
pub mod classification;
pub mod clustering;
pub mod embedding;
#[cfg(feature = "io")]
mod model;

#[cfg(feature = "io")]
pub use model::{Fitted, Model, Predictions};
pub use seqlore_classify as classify;
pub use seqlore_cluster as cluster;
pub use seqlore_core::*;
pub use seqlore_forest as forest;
#[cfg(feature = "io")]
pub use seqlore_io as io;
pub use seqlore_kernels as kernels;
pub use seqlore_metrics as metrics;
pub use seqlore_mining as mining;
#[cfg(feature = "report")]
pub use seqlore_report as report;
pub use seqlore_segment as segment;
pub use seqlore_select as select;
pub use seqlore_stats as stats;
pub use seqlore_synth as synth;
