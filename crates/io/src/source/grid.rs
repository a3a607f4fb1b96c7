//! The cells of delimited text, of a worksheet or of columns in memory.

use std::io::Read;
use std::iter::from_fn;

use csv::{ReaderBuilder, StringRecord, Terminator};

use super::rows::Rows;
use super::text::{Block, Text};
use crate::error::quoted;
use crate::{Error, ExtraColumn, Result, limits};

/// The bytes of a worksheet or of columns that are handed on together.
pub(super) const BATCH_BYTES: usize = 1 << 22;

/// Follows each block. Text holds no zero byte, so a cell with one has a quote still open.
const END_MARK: &str = "\0";

pub(crate) struct Grid {
    batches: Box<dyn Iterator<Item = Result<Rows>> + Send>,
    ahead: Option<Rows>,
    pub(crate) form: Form,
}

/// What a grid's origin says about it.
#[derive(Clone, Default)]
pub(crate) struct Form {
    pub(crate) description: String,
    pub(crate) delimiter: Option<u8>,
    /// Its first row is the header, and no row is mere spacing.
    pub(crate) is_frame: bool,
    pub(crate) is_flowing: bool,
}

impl Grid {
    fn new(form: Form, batches: impl Iterator<Item = Result<Rows>> + Send + 'static) -> Self {
        Self { batches: Box::new(batches), ahead: None, form }
    }

    pub(crate) fn of(description: String, rows: Vec<Rows>) -> Self {
        Self::new(Form { description, ..Form::default() }, rows.into_iter().map(Ok))
    }

    pub(crate) fn delimited(mut text: Text, delimiter: u8) -> Self {
        let description = format!("cells are separated by {:?}", char::from(delimiter).to_string());
        let (is_flowing, mut open) = (text.flowing, None);
        let form = Form { description, delimiter: Some(delimiter), is_frame: false, is_flowing };
        Self::new(form, from_fn(move || next_rows(&mut text, delimiter, &mut open).transpose()))
    }

    pub(super) fn columns(columns: Vec<ExtraColumn>) -> Result<Self> {
        let height = columns.first().map_or(0, |column| column.values.len());
        if let Some(odd) = columns.iter().find(|column| column.values.len() != height) {
            bail!("column {} is not as long as the first", quoted(&odd.name));
        }
        let mut places = 0..=height;
        let batches = from_fn(move || {
            let mut rows = Rows::default();
            while rows.bytes() < BATCH_BYTES
                && let Some(place) = places.next()
            {
                let cells: Vec<&str> = match place {
                    0 => columns.iter().map(|column| column.name.as_str()).collect(),
                    _ => columns.iter().map(|column| &column.values[place - 1]).collect(),
                };
                if cells.iter().map(|cell| cell.len()).sum::<usize>() > limits::LINE_BYTES {
                    return Some(Err(error!("the row is over the limit").at(place as u64 + 1)));
                }
                rows.push_whole(place as u64 + 1, &cells, cells.len());
            }
            (rows.len() > 0).then_some(Ok(rows))
        });
        let description = "columns in memory".into();
        Ok(Self::new(Form { description, is_frame: true, ..Form::default() }, batches))
    }

    /// The next rows, of which there is at least one.
    pub(crate) fn next_rows(&mut self) -> Result<Option<Rows>> {
        self.ahead.take().map(Ok).or_else(|| self.batches.next()).transpose()
    }

    /// Parses the next rows, which stay the next ones.
    pub(crate) fn read_ahead(&mut self) -> Result<()> {
        self.next_rows().map(|rows| self.ahead = rows)
    }

    /// The first rows, which stay the next ones, and the form.
    pub(crate) fn peek(&mut self) -> Result<(&Rows, &Form)> {
        self.read_ahead()?;
        Ok((self.ahead.as_ref().ok_or_else(|| error!("the table is empty"))?, &self.form))
    }
}

/// `open` is the text of a row that goes on in the next block.
fn next_rows(text: &mut Text, delimiter: u8, open: &mut Option<Block>) -> Result<Option<Rows>> {
    loop {
        let block = match (open.take(), text.next_block()?) {
            (None, None) => return Ok(None),
            (None, Some(block)) => block,
            (Some(mut begun), Some(block)) if begun.text.len() < limits::QUOTED_BYTES => {
                begun.text += &block.text;
                if !block.text.contains('"') {
                    *open = Some(begun);
                    continue;
                }
                begun
            }
            (Some(begun), _) => return Err(unclosed(begun.first_line)),
        };
        refuse_wide_rows(&block, delimiter)?;
        let mut rows = Rows::with_room(block.text.len());
        if block.text.contains('"') {
            *open = parse(&block, delimiter, &mut rows)?;
        } else {
            for (number, line) in block.lines() {
                let cells = line.as_bytes().split(|&byte| byte == delimiter);
                rows.push(number, line, cells.map(<[u8]>::len), 1);
            }
        }
        if rows.len() > 0 {
            return Ok(Some(rows));
        }
    }
}

fn unclosed(line: u64) -> Error {
    error!("a quote in this row is not closed; close it, or write one in a cell as \"\"").at(line)
}

pub(crate) fn parser<R: Read>(text: R, delimiter: u8) -> csv::Reader<R> {
    let mut builder = ReaderBuilder::new();
    builder.has_headers(false).flexible(true).delimiter(delimiter);
    builder.terminator(Terminator::Any(b'\n')).from_reader(text)
}

/// The parser would spend many bytes on each cell before a row could be measured.
fn refuse_wide_rows(block: &Block, delimiter: u8) -> Result<()> {
    if block.text.as_bytes().chunks_exact(limits::ROW_CELLS / 2).all(|half| half.contains(&b'\n')) {
        return Ok(());
    }
    for (number, line) in block.lines().filter(|(_, line)| line.len() >= limits::ROW_CELLS) {
        let unquoted = line.split('"').step_by(2).flat_map(str::bytes);
        if unquoted.filter(|&byte| byte == delimiter).nth(limits::ROW_CELLS - 1).is_some() {
            let limit = limits::ROW_CELLS;
            bail!(at number, "the row is over the limit of {limit} cells; use lines");
        }
    }
    Ok(())
}

/// Adds the whole rows of a block, and gives the text of a last row that goes on in the next one.
fn parse(block: &Block, delimiter: u8, rows: &mut Rows) -> Result<Option<Block>> {
    let mut parser = parser(block.text.as_bytes().chain(END_MARK.as_bytes()), delimiter);
    let mut record = StringRecord::new();
    loop {
        let before = parser.position().clone();
        parser.read_record(&mut record).map_err(Error::csv)?;
        let rest = block.text[before.byte() as usize..].trim_start_matches('\n');
        let start = block.text.len() - rest.len();
        let line = before.line() + (start as u64 - before.byte());
        let first_line = block.first_line + line - 1;
        if rest.is_empty() {
            return Ok(None);
        } else if record.as_slice().ends_with(END_MARK) {
            return Ok(Some(Block { text: rest.to_owned(), first_line }));
        } else if parser.position().line() > line + 1 {
            // The parser lets any later quote close a stray one, which would swallow rows.
            let raw = &block.text[start..parser.position().byte() as usize];
            let is_proper = |cell: &str| {
                raw.contains(&format!("\"{}\"", cell.trim_end_matches(' ').replace('"', "\"\"")))
                    || raw.contains(&format!("\"{}\"", cell.replace('"', "\"\"")))
            };
            if !record.iter().filter(|cell| cell.contains('\n')).all(is_proper) {
                return Err(unclosed(first_line));
            }
        }
        // This is how a table of one column writes an empty sequence.
        if rest.starts_with("\"\"\n") {
            rows.push_whole(first_line, &[], 1);
        } else {
            let lengths = record.as_byte_record().iter().map(<[u8]>::len);
            rows.push(first_line, record.as_slice(), lengths, 0);
        }
    }
}
