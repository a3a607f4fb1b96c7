//! Whole reports, put together from plots, tables and sentences.

mod classifier;
mod clustering;
mod description;
mod groups;
mod page;
mod process;
mod relation;
mod source;
mod study;
mod track;

pub use classifier::ClassifierReport;
pub use clustering::{ClusterSummary, ClusteringReport, Column};
pub use description::DescriptionReport;
pub use page::Report;
pub use relation::RelationReport;
pub use source::{Run, Source};
pub use study::{Study, Typical};
