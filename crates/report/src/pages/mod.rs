//! Whole reports, put together from plots, tables and sentences.

mod classifier;
mod clustering;
mod groups;
mod page;
mod source;

pub use classifier::ClassifierReport;
pub use clustering::{ClusterSummary, ClusteringReport, Column};
pub use page::Report;
pub use source::{Run, Source};
