//! Readers for sequence files, atomic writers and the model file.
//!
//! [`read`] takes token lines, FASTA, FASTQ, SPMF, XES, and tables (CSV, TSV, xlsx) with a sequence
//! column, a column for each position, a row for each event or a row for each spell. What a file
//! leaves in doubt is a question: an [`Error`] with the options that settle it. [`Reader`] gives
//! the same rows batch by batch, and [`read_from`] takes streams and columns in memory.
//!
//! Every input passes three stages. `sniff` makes a plan from its first lines, `read` follows the
//! plan and checks the rest against it, and `lint` asks about rows and names that look wrong.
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

#[macro_use]
mod error;

mod cell;
mod choices;
mod data;
mod derived;
mod hint;
mod layout;
pub mod limits;
mod lint;
mod matrix;
pub mod model;
mod options;
mod paths;
mod plan;
mod read;
mod reader;
mod report;
mod respell;
mod sniff;
mod source;
mod write;

pub use choices::{
    Cases, DateOrder, Decimal, Ends, Format, InnerGaps, Itemsets, LetterCase, MixedDates, Splitter,
    Strand, StrayRows, Ties, Unit,
};
pub use data::{Data, ExtraColumn, GAP, Labelled, Labels, Texts};
pub use error::{Answer, Error, Result};
pub use layout::Layout;
pub use matrix::{Square, read_cells, read_distances, read_square};
pub use options::Options;
pub use paths::Paths;
pub use reader::{Reader, read, read_from};
pub use source::Input;
pub use write::{CsvWriter, NpyWriter, Output, check_output, check_outputs};
