//! The cells of delimited text or of a worksheet.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Read;

use csv::{ReaderBuilder, StringRecord, Terminator};

use super::names::same_name;
use super::{Rows, xlsx};
use crate::sniff::has_quoted_words;
use crate::source::{Block, Text};
use crate::{Error, Options, Result, limits};

/// Of delimiters that fit equally well, the first wins: commas also stand inside cells.
const DELIMITERS: [u8; 4] = [b'\t', b';', b',', b'|'];
const SAMPLE_ROWS: usize = 100;
const SAMPLE_BYTES: usize = 1 << 20;

/// Follows each block. Text holds no zero byte, so a cell with one has a quote still open.
const END_MARK: &str = "\0";

pub(crate) enum Grid {
    Text { text: Text, delimiter: u8, open: Option<Block> },
    Sheet { name: String, rows: std::vec::IntoIter<Rows> },
}

impl Grid {
    pub(crate) fn text(mut text: Text, options: &Options) -> Result<Self> {
        let mut head = text.first_block()?.unwrap_or_default();
        let first = head.text.lines().next().unwrap_or("");
        let declared = match first.trim_start_matches('"').as_bytes() {
            [b's' | b'S', b'e' | b'E', b'p' | b'P', b'=', delimiter, ..]
                if delimiter.is_ascii() =>
            {
                Some(*delimiter)
            }
            _ => None,
        };
        if declared.is_some() {
            head.text.drain(..=first.len());
            head.first_line += 1;
        }
        let delimiter = options.delimiter.or(declared).unwrap_or_else(|| {
            sniff(&head.text[..head.text.floor_char_boundary(SAMPLE_BYTES)], options)
        });
        if !delimiter.is_ascii() {
            return Err(Error::new("--delimiter must be an ASCII character"));
        }
        if lacks_corner(&head.text, delimiter) {
            head.text.insert_str(0, &format!("\"\"{}", char::from(delimiter)));
        }
        text.put_back(head);
        Ok(Self::Text { text, delimiter, open: None })
    }

    pub(crate) fn workbook(bytes: Vec<u8>, options: &Options) -> Result<Self> {
        let (name, rows) = xlsx::sheet(bytes, options)?;
        Ok(Self::Sheet { name, rows: rows.into_iter() })
    }

    pub(crate) fn delimiter(&self) -> Option<u8> {
        match self {
            Self::Text { delimiter, .. } => Some(*delimiter),
            Self::Sheet { .. } => None,
        }
    }

    pub(crate) fn description(&self) -> String {
        match self {
            Self::Text { delimiter, .. } => {
                format!("cells are separated by {:?}", char::from(*delimiter).to_string())
            }
            Self::Sheet { name, .. } => format!("worksheet {name:?}"),
        }
    }

    /// The next rows, of which there is at least one.
    pub(crate) fn next_rows(&mut self) -> Result<Option<Rows>> {
        let (text, delimiter, open) = match self {
            Self::Sheet { rows, .. } => return Ok(rows.next()),
            Self::Text { text, delimiter, open } => (text, *delimiter, open),
        };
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
            let rows;
            (rows, *open) = parse(&block, delimiter)?;
            if rows.len() > 0 {
                return Ok(Some(rows));
            }
        }
    }
}

/// Whether the header is one cell short of rows that start in quotes, as R's `write.table` has it.
fn lacks_corner(head: &str, delimiter: u8) -> bool {
    let rows = parser(head.as_bytes(), delimiter).into_records().take(SAMPLE_ROWS).flatten();
    let is_quoted = |row: &StringRecord| {
        row.position().is_some_and(|start| head[start.byte() as usize..].starts_with('"'))
    };
    let rows: Vec<StringRecord> = if head.starts_with('"') { rows.collect() } else { Vec::new() };
    let [header, body @ ..] = &rows[..] else { return false };
    let names: BTreeSet<&str> = body.iter().map(|row| &row[0]).collect();
    names.len() == body.len()
        && body.iter().all(|row| row.len() == header.len() + 1 && is_quoted(row))
        && body.iter().any(|row| !row[header.len()].is_empty())
        && header.iter().all(|name| body.iter().all(|row| row.iter().all(|cell| cell != name)))
}

fn unclosed(line: u64) -> Error {
    Error::at(
        line,
        "a quote in this row is not closed; close it, or write a quote inside a cell as \"\"",
    )
}

fn parser<R: Read>(text: R, delimiter: u8) -> csv::Reader<R> {
    let mut builder = ReaderBuilder::new();
    builder
        .has_headers(false)
        .flexible(true)
        .delimiter(delimiter)
        .terminator(Terminator::Any(b'\n'));
    builder.from_reader(text)
}

/// The parser would spend many bytes on each cell before a row could be measured.
fn refuse_wide_rows(block: &Block, delimiter: u8) -> Result<()> {
    for (number, line) in block.lines().filter(|(_, line)| line.len() >= limits::ROW_CELLS) {
        let unquoted = line.split('"').step_by(2).flat_map(str::bytes);
        if unquoted.filter(|&byte| byte == delimiter).nth(limits::ROW_CELLS - 1).is_some() {
            let limit = limits::ROW_CELLS;
            return Err(Error::at(
                number,
                format!("the row is over the limit of {limit} cells; use token lines"),
            ));
        }
    }
    Ok(())
}

/// The whole rows of a block, and the text of a last row that goes on in the next one.
fn parse(block: &Block, delimiter: u8) -> Result<(Rows, Option<Block>)> {
    refuse_wide_rows(block, delimiter)?;
    let mut parser = parser(block.text.as_bytes().chain(END_MARK.as_bytes()), delimiter);
    let (mut rows, mut record) = (Rows::default(), StringRecord::new());
    loop {
        let before = parser.position().clone();
        parser.read_record(&mut record).map_err(Error::csv)?;
        let rest = block.text[before.byte() as usize..].trim_start_matches('\n');
        let start = block.text.len() - rest.len();
        let line = before.line() + (start as u64 - before.byte());
        let first_line = block.first_line + line - 1;
        if rest.is_empty() {
            return Ok((rows, None));
        } else if record.as_slice().ends_with(END_MARK) {
            return Ok((rows, Some(Block { text: rest.to_owned(), first_line })));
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
        if rest.starts_with("\"\"\n") {
            rows.push_empty_cell(first_line);
        } else {
            rows.push(
                first_line,
                record.as_slice(),
                record.as_byte_record().iter().map(<[u8]>::len),
            );
        }
    }
}

/// The delimiter that shows the named columns, or else the one that gives the evenest rows.
fn sniff(head: &str, options: &Options) -> u8 {
    let mut names = options.column_names();
    names.retain(|name| name.parse::<usize>().is_err());
    let fit = |delimiter: u8| {
        let rows: Vec<StringRecord> =
            parser(head.as_bytes(), delimiter).into_records().take(SAMPLE_ROWS).flatten().collect();
        let named = |row: &StringRecord| {
            names.iter().filter(|name| row.iter().any(|cell| same_name(cell, name))).count()
        };
        let mut widths = BTreeMap::new();
        rows.iter()
            .filter(|row| row.len() > 1)
            .for_each(|row| *widths.entry(row.len()).or_insert(0) += 1);
        // Under a named header, a delimiter that the header lacks belongs to the cells.
        let header = rows.iter().map(|row| (named(row), named(row) > 0 && row.len() > 1)).max();
        let alone = header.is_some_and(|(named, split)| named > 0 && !split);
        let cut: usize = widths.values().sum();
        let even = widths.into_values().max().unwrap_or(0);
        (header, if alone { (rows.len() - cut, 0) } else { (cut, even) })
    };
    let shows_all = || fit(b' ').0.is_some_and(|(named, _)| named == names.len());
    let spaces = (names.len() > 1 && shows_all() || has_quoted_words(head)).then_some(b' ');
    let candidates =
        DELIMITERS.into_iter().filter(|&delimiter| head.as_bytes().contains(&delimiter));
    let absent = [b',', b'\t'].into_iter().find(|delimiter| !head.as_bytes().contains(delimiter));
    let fits =
        candidates.chain(absent).chain(spaces).rev().map(|delimiter| (fit(delimiter), delimiter));
    fits.max_by_key(|(fit, _)| *fit).map_or(b',', |(_, delimiter)| delimiter)
}
