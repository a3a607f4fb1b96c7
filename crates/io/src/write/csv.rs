use std::fmt::{Display, Write};
use std::fs::File;
use std::io::Read;
use std::path::Path;

use seqlore_core::{Note, Setting, Topic, message};

use crate::cell::guard::needs_guard;
use crate::error::quoted;
use crate::paths::extension;
use crate::{Error, Output, Result};

/// The endings of names that other programs would not open as a table of plain text.
const OTHER_FORMATS: &str = "xlsx xlsm xlsb xls ods numbers gz bz2 xz zst zip 7z tar json jsonl \
    ndjson xml xes yaml yml html htm pdf docx png svg parquet feather arrow npy npz pkl pickle h5 \
    hdf5 mat rds rda rdata dta sav sas7bdat db sqlite slm";

/// The bytes of a file that show whether it is text.
const SNIFFED_BYTES: u64 = 1024;

/// Writes a table cell by cell to an [`Output`]: CSV, or TSV if the name ends in `.tsv`.
///
/// Text that a spreadsheet would run as a formula gets a leading `'`, which seqlore drops again
/// when it reads ids. Numbers, such as `-2,5` or `+49 221 123`, and all other text are written as they are.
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
    is_raw: bool,
    guarded: u64,
    first_guarded: Option<String>,
}

impl CsvWriter {
    /// Fails if the name promises another format, or belongs to a file that is not text.
    /// [`create`](Self::create) does so too; call this before long work.
    pub fn check(path: impl AsRef<Path>) -> Result<()> {
        let (path, mut start) = (path.as_ref(), Vec::new());
        let ending = extension(path);
        let is_table = matches!(&*ending, "csv" | "tsv" | "txt");
        let problem = if OTHER_FORMATS.split(' ').any(|other| other == ending) {
            format!("this table is written as CSV or TSV, not as .{ending}")
        } else if !is_table
            && path.is_file()
            && !path.starts_with("/dev")
            && File::open(path)
                .and_then(|file| file.take(SNIFFED_BYTES).read_to_end(&mut start))
                .is_ok()
            && start.contains(&0)
        {
            "the table would replace a file that is not text".to_owned()
        } else {
            return Ok(());
        };
        Err(Error::new(format!("{problem}; give a name that ends in .csv or .tsv")).in_file(path))
    }

    /// Begins the table; `-` is standard output.
    pub fn create(path: impl AsRef<Path>) -> Result<Self> {
        Self::check(&path)?;
        let delimiter = if extension(path.as_ref()) == "tsv" { b'\t' } else { b',' };
        let writer =
            csv::WriterBuilder::new().delimiter(delimiter).from_writer(Output::create(path)?);
        Ok(Self { writer, cell: String::new(), is_raw: false, guarded: 0, first_guarded: None })
    }

    /// With `raw`, no text is guarded, so that other programs can join the table by its ids.
    pub fn with_raw_text(self, raw: bool) -> Self {
        Self { is_raw: raw, ..self }
    }

    /// A note on the cells that have been guarded so far, if there are any.
    pub fn note(&self) -> Option<Note> {
        let (count, first) = (self.guarded, quoted(self.first_guarded.as_ref()?));
        let what =
            format!("cells such as {first} got a leading ' so that no spreadsheet runs them (");
        let raw = Setting::on("raw_text");
        Some(Note::new(Topic::Output, message!(what, raw, format!(" leaves it out): {count}"))))
    }

    /// Adds a cell of text to the row.
    pub fn text(&mut self, text: &str) -> Result<()> {
        if !self.is_raw && needs_guard(text) {
            self.guarded += 1;
            self.first_guarded.get_or_insert_with(|| text.to_owned());
            return self.writer.write_field(format!("'{text}")).map_err(Error::csv);
        }
        self.writer.write_field(text).map_err(Error::csv)
    }

    /// Adds a number to the row.
    pub fn number(&mut self, number: impl Display) -> Result<()> {
        self.cell.clear();
        // Writing to a string cannot fail.
        let _ = write!(self.cell, "{number}");
        self.writer.write_field(&self.cell).map_err(Error::csv)
    }

    /// Ends the row, which must be as long as the first.
    pub fn end_row(&mut self) -> Result<()> {
        self.writer.write_record(None::<&[u8]>).map_err(Error::csv)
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
