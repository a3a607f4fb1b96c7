//! Readers for sequence files, atomic writers and the model file.
//!
//! [`read`] takes token lines, FASTA, SPMF, XES, and tables (CSV, TSV, xlsx) with a sequence
//! column, a column for each position, a row for each event or a row for each spell. What a file
//! leaves in doubt is an error that names the line and the option that settles it. [`Reader`]
//! gives the same rows batch by batch.
//!
//! ```
//! use seqlore_io::{Options, read};
//!
//! let folder = tempfile::tempdir()?;
//! let path = folder.path().join("days.csv");
//! std::fs::write(&path, "name;day\nann;wake > eat > work\nbo;wake > run\n")?;
//!
//! let (id, sequence) = (Some("name".into()), Some("day".into()));
//! let data = read(&path, &Options { id, sequence, ..Options::default() })?;
//! assert_eq!(&data.ids[1], "bo");
//! assert_eq!(data.alphabet.join(&data.sequences[1], " "), "wake run");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod collector;
mod data;
mod error;
mod events;
mod layout;
pub mod limits;
mod matrix;
pub mod model;
mod numbers;
mod options;
mod reader;
mod separator;
mod sniff;
mod source;
mod spelling;
mod split;
mod table;
mod text;
mod tokens;
mod write;

pub use data::{Data, ExtraColumn, GAP, Labelled, Labels, Texts};
pub use error::{Error, Result};
pub use layout::Layout;
pub use matrix::{Square, read_distances, read_square};
pub use options::{
    Cases, DateOrder, Decimal, Ends, Format, InnerGaps, Itemsets, LetterCase, MixedDates, Options,
    Splitter, StrayRows, Ties, Unit,
};
pub use reader::{Paths, Reader, read};
pub use write::{CsvWriter, NpyWriter, Output, check_output, check_outputs};
