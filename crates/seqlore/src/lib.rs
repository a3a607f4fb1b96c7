//! Clusters, classifies and mines categorical sequences.
//!
//! This crate re-exports every seqlore crate, and wires their parts into whole methods:
//! [`clustering`], [`classification`] and [`embedding`].
//!
//! ```
//! use seqlore::clustering::{Job, Method};
//! use seqlore::{Context, Sequences};
//!
//! let visits = ["look cart pay", "look look cart pay", "help call", "help help call"];
//! let (alphabet, rows) = Sequences::from_words(visits);
//! let found = Job::new(Method::default()).with_k(2).run(&rows, None, &Context::default())?;
//! assert_eq!(found.labels[0], found.labels[1]);
//! for cluster in &found.clusters {
//!     println!("{} visits like {}", cluster.rows, alphabet.runs(&rows[cluster.medoid]));
//! }
//! # Ok::<(), seqlore::Error>(())
//! ```
//!
//! | Feature | Default | Adds |
//! |---|---|---|
//! | `io` | Yes | Readers, writers and saved models |
//! | `report` | Yes | Plots and the HTML report |
//! | `conformance` | No | Checks for components of your own |
//! | `smartcore` | No | Any smartcore classifier at the end of a pipeline |

pub mod classification;
pub mod clustering;
pub mod embedding;
#[cfg(feature = "io")]
mod model;

#[cfg(feature = "io")]
pub use model::{Classes, Clusters, Fitted, Labeller, Model, Predictions};
pub use seqlore_classify as classify;
pub use seqlore_cluster as cluster;
#[cfg(feature = "conformance")]
pub use seqlore_conformance as conformance;
pub use seqlore_core::*;
pub use seqlore_describe as describe;
pub use seqlore_events as events;
pub use seqlore_forest as forest;
#[cfg(feature = "io")]
pub use seqlore_io as io;
pub use seqlore_kernels as kernels;
pub use seqlore_metrics as metrics;
pub use seqlore_mining as mining;
pub use seqlore_relate as relate;
#[cfg(feature = "report")]
pub use seqlore_report::{self as report, reporting};
pub use seqlore_search as search;
pub use seqlore_segment as segment;
pub use seqlore_select as select;
pub use seqlore_stats as stats;
pub use seqlore_synth as synth;
