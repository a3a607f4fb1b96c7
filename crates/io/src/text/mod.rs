//! The layouts that are plain lines of text.

mod fasta;
mod lines;
mod spmf;

pub(crate) use fasta::Fasta;
pub(crate) use lines::Lines;
pub(crate) use spmf::Spmf;
