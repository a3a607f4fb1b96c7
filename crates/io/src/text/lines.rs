use std::collections::HashSet;

use memchr::memchr;

use crate::collector::Collector;
use crate::error::title_or_data;
use crate::reader::Parser;
use crate::source::{Block, Text};
use crate::tokens::trimmed;
use crate::{Error, Options, Result};

const SAMPLE_LINES: usize = 50;

/// A sequence on each line, after `label TAB` if labelled.
pub(crate) struct Lines {
    text: Text,
    /// The user chose this format, so every line is data and further tabs separate tokens.
    chosen: bool,
    at_start: bool,
}

impl Lines {
    pub(crate) fn new(text: Text, given: &Options, out: &mut Collector) -> Self {
        out.describe("a sequence on each line");
        Self { text, chosen: given.format.is_some() || given.split.is_some(), at_start: true }
    }
}

/// The number, label and tokens of each line that is not blank.
fn records(block: &Block) -> impl Iterator<Item = (u64, &str, &str)> {
    let records = block.lines().map(|(number, line)| match memchr(b'\t', line.as_bytes()) {
        Some(tab) => (number, unquoted(&line[..tab]), unquoted(&line[tab + 1..])),
        None => (number, "", unquoted(line)),
    });
    records.filter(|(_, label, cell)| !label.is_empty() || !cell.is_empty())
}

/// The text without the one pair of quotes that a spreadsheet or R puts round all of it.
fn unquoted(text: &str) -> &str {
    let text = trimmed(text);
    let inside = text.strip_prefix('"').and_then(|text| text.strip_suffix('"'));
    inside.filter(|inside| !inside.contains('"')).map_or(text, trimmed)
}

/// Refuses a first line that looks like a comment, or like a title above labelled rows.
fn refuse_title(block: &Block) -> Result<()> {
    let mut records = records(block);
    let Some((number, label, cell)) = records.next() else { return Ok(()) };
    let others: Vec<_> = records.take(SAMPLE_LINES).collect();
    let words: HashSet<&str> = others
        .iter()
        .flat_map(|(_, label, cell)| label.split(' ').chain(cell.split(' ')))
        .collect();
    let text = if label.is_empty() { cell } else { label };
    let is_alone = (label.is_empty() || cell.is_empty()) && others.len() > 2;
    let others_are_whole =
        others.iter().all(|(_, label, cell)| !label.is_empty() && !cell.is_empty());
    let is_novel = text.contains(' ') && text.split(' ').all(|word| !words.contains(word));
    if text.starts_with("# ") || is_alone && others_are_whole && is_novel {
        return Err(title_or_data(number, "--format lines"));
    }
    Ok(())
}

impl Parser for Lines {
    fn step(&mut self, out: &mut Collector) -> Result<bool> {
        let Some(block) = self.text.next_block()? else { return Ok(false) };
        if std::mem::take(&mut self.at_start) && !self.chosen {
            refuse_title(&block)?;
        }
        let mut cells = Vec::new();
        for (number, label, cell) in records(&block) {
            if !self.chosen && memchr(b'\t', cell.as_bytes()).is_some() {
                let message = "the line has more than the one tab that follows a label; add \
                               --format lines if tabs also separate tokens, or --format table";
                return Err(Error::at(number, message));
            }
            out.row(None, label);
            cells.push((number, cell));
        }
        out.cells(&cells)?;
        Ok(true)
    }
}
