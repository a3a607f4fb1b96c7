//! Works out what separates the cells of a table.

use std::collections::{BTreeMap, BTreeSet};

use csv::StringRecord;

use super::format::has_quoted_words;
use crate::cell::names::same_name;
use crate::source::{Grid, Text, parser};
use crate::{Options, Result};

/// Of delimiters that fit equally well, the first wins: commas also stand inside cells.
const DELIMITERS: [u8; 4] = [b'\t', b';', b',', b'|'];
const SAMPLE_ROWS: usize = 100;
const SAMPLE_BYTES: usize = 1 << 20;

/// The text as rows of cells.
pub(crate) fn grid(mut text: Text, options: &Options) -> Result<Grid> {
    let head = text.peek()?;
    let first = head.text.lines().next().unwrap_or("");
    let declared = match first.trim_start_matches('"').as_bytes() {
        [b's' | b'S', b'e' | b'E', b'p' | b'P', b'=', delimiter, ..] => Some(*delimiter),
        _ => None,
    };
    if declared.is_some() {
        head.text.drain(..=first.len());
        head.first_line += 1;
    }
    let sample = &head.text[..head.text.floor_char_boundary(SAMPLE_BYTES)];
    let delimiter = options.delimiter.or(declared).unwrap_or_else(|| likeliest(sample, options));
    if !delimiter.is_ascii() {
        bail!("the delimiter must be an ASCII character");
    } else if lacks_corner(sample, delimiter) {
        head.text.insert_str(0, &format!("\"\"{}", char::from(delimiter)));
    }
    Ok(Grid::delimited(text, delimiter))
}

fn first_rows(head: &str, delimiter: u8) -> Vec<StringRecord> {
    parser(head.as_bytes(), delimiter).into_records().take(SAMPLE_ROWS).flatten().collect()
}

/// The delimiter that shows the named columns, or else the one that gives the evenest rows.
fn likeliest(head: &str, options: &Options) -> u8 {
    let names = options.column_names();
    let fit = |delimiter: u8| {
        let rows = first_rows(head, delimiter);
        let named = |row: &StringRecord| {
            names.iter().filter(|name| row.iter().any(|cell| same_name(cell, name))).count()
        };
        let mut widths = BTreeMap::new();
        for row in rows.iter().filter(|row| row.len() > 1) {
            *widths.entry(row.len()).or_insert(0) += 1;
        }
        // Under a named header, a delimiter that the header lacks belongs to the cells.
        let header =
            rows.iter().map(|row| (named(row), row.len() > 1)).filter(|row| row.0 > 0).max();
        let cut: usize = widths.values().sum();
        match header {
            Some((_, false)) => (header, rows.len() - cut, 0),
            _ => (header, cut, widths.into_values().max().unwrap_or(0)),
        }
    };
    let shows_all = || fit(b' ').0.is_some_and(|(named, _)| named == names.len());
    let spaces = (names.len() > 1 && shows_all() || has_quoted_words(head)).then_some(b' ');
    let occurs = |delimiter: &u8| head.as_bytes().contains(delimiter);
    let absent = [b',', b'\t'].into_iter().find(|delimiter| !occurs(delimiter));
    let candidates = DELIMITERS.into_iter().filter(occurs).chain(absent).chain(spaces);
    candidates.rev().max_by_key(|&delimiter| fit(delimiter)).unwrap_or(b',')
}

/// Whether the header is one cell short of rows that start in quotes, as R's `write.table` has it.
fn lacks_corner(head: &str, delimiter: u8) -> bool {
    let is_quoted = |row: &StringRecord| {
        row.position().is_some_and(|start| head[start.byte() as usize..].starts_with('"'))
    };
    let rows = if head.starts_with('"') { first_rows(head, delimiter) } else { Vec::new() };
    let [header, body @ ..] = &rows[..] else { return false };
    let names: BTreeSet<&str> = body.iter().map(|row| &row[0]).collect();
    names.len() == body.len()
        && body.iter().all(|row| row.len() == header.len() + 1 && is_quoted(row))
        && body.iter().any(|row| !row[header.len()].is_empty())
        && header.iter().all(|name| body.iter().all(|row| row.iter().all(|cell| cell != name)))
}
