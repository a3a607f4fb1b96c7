use std::fmt::{Display, Write};
use std::path::Path;

use crate::source::extension;
use crate::{Output, Result};

/// Writes a table cell by cell to an [`Output`]: CSV, or TSV if the name ends in `.tsv`.
///
/// Text that a spreadsheet would run as a formula gets a leading `'`, which seqlore drops again
/// when it reads ids. Numbers, signed or not, and all other text are written as they are.
///
/// ```
/// let folder = tempfile::tempdir()?;
/// let path = folder.path().join("out.csv");
/// let mut table = seqlore_io::CsvWriter::create(&path)?;
/// table.row(["id", "score"])?;
/// table.text("=1+1")?;
/// table.number(-0.5)?;
/// table.end_row()?;
/// table.finish()?;
/// assert_eq!(std::fs::read_to_string(&path)?, "id,score\n'=1+1,-0.5\n");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct CsvWriter {
    writer: csv::Writer<Output>,
    cell: String,
}

impl CsvWriter {
    /// Begins the table; `-` is standard output.
    pub fn create(path: impl AsRef<Path>) -> Result<Self> {
        let delimiter = if extension(path.as_ref()) == "tsv" { b'\t' } else { b',' };
        let writer =
            csv::WriterBuilder::new().delimiter(delimiter).from_writer(Output::create(path)?);
        Ok(Self { writer, cell: String::new() })
    }

    /// Adds a cell of text to the row.
    pub fn text(&mut self, text: &str) -> Result<()> {
        if needs_guard(text) {
            return Ok(self.writer.write_field(format!("'{text}"))?);
        }
        Ok(self.writer.write_field(text)?)
    }

    /// Adds a number to the row.
    pub fn number(&mut self, number: impl Display) -> Result<()> {
        self.cell.clear();
        // Writing to a string cannot fail.
        let _ = write!(self.cell, "{number}");
        Ok(self.writer.write_field(&self.cell)?)
    }

    /// Ends the row, which must be as long as the first.
    pub fn end_row(&mut self) -> Result<()> {
        Ok(self.writer.write_record(None::<&[u8]>)?)
    }

    /// Adds cells of text and ends the row.
    pub fn row(&mut self, cells: impl IntoIterator<Item = impl AsRef<str>>) -> Result<()> {
        cells.into_iter().try_for_each(|cell| self.text(cell.as_ref()))?;
        self.end_row()
    }

    /// Passes on the rows so far, so that the reader of a pipe sees them.
    pub fn flush(&mut self) -> Result<()> {
        Ok(self.writer.flush()?)
    }

    /// Puts the file in place.
    pub fn finish(self) -> Result<()> {
        self.writer.into_inner().map_err(csv::IntoInnerError::into_error)?.finish()
    }
}

/// Text that already looks guarded is guarded again, so that the step can be undone.
fn needs_guard(text: &str) -> bool {
    let text = text.trim_start_matches('\'').trim_start();
    match text.as_bytes() {
        [b'=', ..] => true,
        [b'+' | b'-', _, ..] => !text.parse().is_ok_and(f64::is_finite),
        [b'@', ..] => !text[1..].chars().all(|next| next.is_alphanumeric() || next == '_'),
        _ => false,
    }
}

/// The text that [`CsvWriter::text`] was given.
pub(crate) fn unguarded(cell: &str) -> &str {
    cell.strip_prefix('\'').filter(|text| needs_guard(text)).unwrap_or(cell)
}
