//! From an input to blocks of text or rows of cells: gzip, encodings and workbooks.

mod grid;
mod rows;
mod text;
mod xlsx;

use std::fs::File;
use std::io::{self, BufReader, Cursor, Read, Take};
use std::path::PathBuf;

use flate2::bufread::MultiGzDecoder;

pub(crate) use self::grid::{Form, Grid, parser};
pub(crate) use self::rows::{Row, Rows, SAMPLE_ROWS, TITLE_ROWS};
pub(crate) use self::text::{Block, Record, Text, count_lines};
use self::text::{Bytes, PIPE_BYTES};
use crate::paths::extension;
use crate::{Error, ExtraColumn, Options, Result, limits, model};

/// Something to read: a file, any stream of bytes, or a table in memory.
///
/// ```
/// use seqlore_io::{ExtraColumn, Input, Options, read_from};
///
/// let stream = Input::stream("days.txt", "wake eat\nwake run\n".as_bytes());
/// assert_eq!(read_from([stream], &Options::default())?.sequences.len(), 2);
///
/// let values = ["wake > eat", "wake > run"].into_iter().collect();
/// let table = Input::columns("days", vec![ExtraColumn { name: "day".into(), values }]);
/// assert_eq!(read_from([table], &Options::default())?.alphabet.tokens(), ["eat", "run", "wake"]);
/// # Ok::<(), seqlore_io::Error>(())
/// ```
pub struct Input {
    pub(crate) name: PathBuf,
    origin: Origin,
}

enum Origin {
    File,
    Stream(Bytes),
    Columns(Vec<ExtraColumn>),
}

/// An opened input.
pub(crate) enum Source {
    Text(Text),
    Grid(Grid),
}

impl Input {
    /// The file at `path`, or standard input for `-`.
    pub fn file(path: impl Into<PathBuf>) -> Self {
        Self { name: path.into(), origin: Origin::File }
    }

    /// The bytes of a file called `name`.
    pub fn stream(name: impl Into<PathBuf>, bytes: impl Read + Send + 'static) -> Self {
        Self { name: name.into(), origin: Origin::Stream(Box::new(bytes)) }
    }

    /// A table that messages call `name`. Its lines are counted as if it had a header.
    pub fn columns(name: impl Into<PathBuf>, columns: Vec<ExtraColumn>) -> Self {
        Self { name: name.into(), origin: Origin::Columns(columns) }
    }

    /// With `flowing`, a pipe's lines are handed on as they come.
    pub(crate) fn open(self, options: &Options, flowing: bool) -> Result<Source> {
        let path = self.name.as_path();
        let (bytes, is_pipe): (Bytes, bool) = match self.origin {
            Origin::Columns(columns) => return Grid::columns(columns).map(Source::Grid),
            Origin::Stream(bytes) => (bytes, true),
            Origin::File if path == "-" => (Box::new(io::stdin()), true),
            Origin::File => (Box::new(File::open(path)?), !path.is_file()),
        };
        let (mut start, mut bytes) = peek(bytes)?;
        if start.starts_with(b"\x1f\x8b") {
            let packed = BufReader::with_capacity(PIPE_BYTES, bytes).take(u64::MAX);
            let unpacked = Gzip { decoder: MultiGzDecoder::new(packed), count: 0 };
            (start, bytes) = peek(Box::new(unpacked))?;
        }
        if start.starts_with(b"PK\x03\x04") {
            let mut workbook = Vec::new();
            bytes.read_to_end(&mut workbook)?;
            let (name, rows) = xlsx::sheet(&workbook, options)?;
            return Ok(Source::Grid(Grid::of(format!("worksheet {name:?}"), rows)));
        }
        refuse_other_files(&extension(path), &start)?;
        Text::new(bytes, &start, options, flowing && is_pipe).map(Source::Text)
    }
}

/// The first bytes, as far as the first line reaches, and the whole stream.
fn peek(mut bytes: Bytes) -> Result<(Vec<u8>, Bytes)> {
    let (mut start, mut piece) = (Vec::new(), [0; 4096]);
    while start.len() < 8 && !start.contains(&b'\n') {
        match bytes.read(&mut piece)? {
            0 => break,
            read => start.extend_from_slice(&piece[..read]),
        }
    }
    Ok((start.clone(), Box::new(Cursor::new(start).chain(bytes))))
}

fn refuse_other_files(extension: &str, start: &[u8]) -> Result<()> {
    if extension == "xlsx" && b"PK\x03".starts_with(start) {
        bail!("the workbook is empty or cut short; copy it again");
    } else if matches!(extension, "dta" | "sav" | "sas7bdat" | "rds" | "rda" | "rdata") {
        bail!("this is a statistics package's own format; export it as CSV");
    }
    let known: [(&[u8], &str); 6] = [
        (&model::MAGIC, "this is a model, not data; `predict` takes the model first"),
        (b"\xd0\xcf\x11\xe0", "this is an old or encrypted Excel file; save it as xlsx or CSV"),
        (b"BZh91AY", "this is compressed with bzip2; unpack it, or use gzip"),
        (b"\xfd7zXZ", "this is compressed with xz; unpack it, or use gzip"),
        (b"\x28\xb5\x2f\xfd", "this is compressed with zstd; unpack it, or use gzip"),
        (b"PAR1\x15", "this is a Parquet file; export it as CSV"),
    ];
    let found = known.iter().find(|(magic, _)| start.starts_with(magic));
    found.map_or(Ok(()), |(_, message)| Err(Error::new(*message)))
}

struct Gzip {
    /// What `Take` has counted down is the packed size so far.
    decoder: MultiGzDecoder<Take<BufReader<Bytes>>>,
    count: u64,
}

impl Read for Gzip {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let read = self.decoder.read(buffer).map_err(|error| {
            io::Error::other(format!("the gzip data is damaged or cut short ({error})"))
        })?;
        self.count += read as u64;
        if limits::unpacks_too_far(u64::MAX - self.decoder.get_ref().limit(), self.count) {
            return Err(io::Error::other("the gzip data unpacks past the limit; unpack it first"));
        }
        Ok(read)
    }
}
