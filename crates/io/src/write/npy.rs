use std::io::{Seek, Write};
use std::path::Path;

use crate::paths::extension;
use crate::{Error, Output, Result};

pub(crate) const NPY_MAGIC: &[u8] = b"\x93NUMPY";

/// Room for any shape, so that the header can be written again once the rows are counted.
const HEADER_BYTES: usize = 128;

/// Writes a NumPy array of `float32` piece by piece to an [`Output`].
///
/// ```
/// let folder = tempfile::tempdir()?;
/// let path = folder.path().join("distances.npy");
/// let mut array = seqlore_io::NpyWriter::vector(&path, 3)?;
/// array.write(&[1.0, 2.0, 3.0])?;
/// array.finish()?;
/// assert_eq!(seqlore_io::read_distances(&path, &Default::default())?.1.get(1, 2), 3.0);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct NpyWriter {
    output: Output,
    rows: Option<usize>,
    columns: Option<usize>,
    written: usize,
}

impl NpyWriter {
    /// Whether `path` ends in `.npy`, in any letter case.
    pub fn suits(path: impl AsRef<Path>) -> bool {
        extension(path.as_ref()) == "npy"
    }

    /// Begins a vector of `len` values.
    pub fn vector(path: impl AsRef<Path>, len: usize) -> Result<Self> {
        Self::begin(path.as_ref(), Some(len), None)
    }

    /// Begins a matrix, to be written row after row. With `rows` unknown it needs a real file.
    pub fn matrix(path: impl AsRef<Path>, rows: Option<usize>, columns: usize) -> Result<Self> {
        Self::begin(path.as_ref(), rows, Some(columns))
    }

    fn begin(path: &Path, rows: Option<usize>, columns: Option<usize>) -> Result<Self> {
        let mut output = Output::create(path)?;
        if rows.is_none() && output.file().is_none() {
            let message =
                "an .npy array of unknown length cannot go to a pipe; write CSV or a file";
            return Err(Error::new(message).in_file(path));
        }
        output.write_all(&header(rows.unwrap_or(0), columns))?;
        Ok(Self { output, rows, columns, written: 0 })
    }

    /// Appends values.
    pub fn write(&mut self, values: &[f32]) -> Result<()> {
        for piece in values.chunks(1 << 16) {
            let bytes: Vec<[u8; 4]> = piece.iter().map(|value| value.to_le_bytes()).collect();
            self.output.write_all(bytes.as_flattened())?;
        }
        self.written += values.len();
        Ok(())
    }

    /// Checks that the values fill the shape, and puts the file in place.
    pub fn finish(mut self) -> Result<()> {
        let (width, written) = (self.columns.unwrap_or(1), self.written);
        let rows = self.rows.unwrap_or(written / width.max(1));
        if rows.checked_mul(width) != Some(written) {
            return Err(Error::new(format!("{written} values do not fill {rows} rows of {width}")));
        }
        self.output.flush()?;
        if let Some(mut file) = self.output.file() {
            file.rewind()?;
            file.write_all(&header(rows, self.columns))?;
        }
        self.output.finish()
    }
}

fn header(rows: usize, columns: Option<usize>) -> Vec<u8> {
    let columns = columns.map_or(String::new(), |columns| format!(" {columns}"));
    let fields = format!("{{'descr': '<f4', 'fortran_order': False, 'shape': ({rows},{columns})}}");
    let mut header = [NPY_MAGIC, &[1, 0, HEADER_BYTES as u8 - 10, 0], fields.as_bytes()].concat();
    header.resize(HEADER_BYTES - 1, b' ');
    header.push(b'\n');
    header
}
