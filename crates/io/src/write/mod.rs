//! Files that appear whole or not at all.

mod atomic;
mod csv;
mod npy;

pub use self::atomic::{Output, check_output, check_outputs};
pub use self::csv::CsvWriter;
pub(crate) use self::npy::NPY_MAGIC;
pub use self::npy::NpyWriter;
