//! SVG plots and an offline HTML report for seqlore's results.
//!
//! [`plots`] draws one picture at a time. [`DescriptionReport`], [`ClusteringReport`],
//! [`RelationReport`] and [`ClassifierReport`] put those that suit the data on one page;
//! [`reporting`] fills them in from a result.
//!
//! ```
//! use seqlore_core::Sequences;
//! use seqlore_report::plots::States;
//!
//! let (alphabet, rows) = Sequences::from_words(["school school work", "school work work"]);
//! let states = States::new(&alphabet, &rows, &[0, 0], None)?;
//! let svg = states.distribution(0).titled("Careers").to_svg();
//! assert!(svg.starts_with("<svg") && svg.contains(">school</text>"));
//! # Ok::<(), seqlore_core::Error>(())
//! ```

mod markup;
mod pages;
mod palette;
pub mod plots;
pub mod reporting;
mod style;
mod text;

pub use pages::{
    ClassifierReport, ClusterSummary, ClusteringReport, Column, DescriptionReport, RelationReport,
    Report, Run, Source, Study, Typical,
};
pub use palette::Palette;
pub use style::{Colour, RowOrder, StateStyle, Style};
pub use text::{p_value, percent};
