use std::collections::{HashMap, HashSet};

use memchr::memchr;

use crate::collector::Collector;
use crate::error::title_or_data;
use crate::reader::Parser;
use crate::source::{Block, Text};
use crate::split::has_separator;
use crate::table::is_lone_header;
use crate::tokens::trimmed;
use crate::{Error, Options, Result};

const SAMPLE_LINES: usize = 50;
const SAMPLE_WORDS: usize = 20_000;
const TITLE_LINES: usize = 5;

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

/// Refuses first lines that look like a comment or a title.
fn refuse_title(block: &Block) -> Result<()> {
    let sample: Vec<_> = records(block).take(SAMPLE_LINES).collect();
    let Some(&(number, label, cell)) = sample.first() else { return Ok(()) };
    let is_whole = |(_, label, cell): &(u64, &str, &str)| !label.is_empty() && !cell.is_empty();
    let above = sample.iter().take(TITLE_LINES + 1).position(is_whole);
    let rest = &sample[above.unwrap_or(1).max(1)..];
    let mut counts: HashMap<&str, usize> = HashMap::new();
    let words = rest.iter().flat_map(|(_, label, cell)| cell.split(' ').chain([*label]));
    words.take(SAMPLE_WORDS).for_each(|word| *counts.entry(word).or_default() += 1);

    let text = if label.is_empty() { cell } else { label };
    let words = text.split(' ').count();
    let novel = text.split(' ').filter(|word| !counts.contains_key(word)).count();
    let is_title = match above {
        Some(0) => false,
        // Above labelled rows, a lone label is more often an empty sequence.
        Some(above) => {
            let rows = above.max(if label.is_empty() { 2 } else { 3 });
            rest.len() >= rows && rest.iter().all(is_whole) && novel > 0
        }
        // Above bare rows, it is a phrase that stands apart from a small, closed vocabulary.
        None => {
            let is_capitalised = |text: &str| text.starts_with(char::is_uppercase);
            let stands_apart = rest.len() > 2 && rest[0].0 - number > rest[1].0 - rest[0].0
                || is_capitalised(text) && !counts.keys().any(|word| is_capitalised(word));
            stands_apart
                && rest.len() > 2
                && 2 * novel > words
                && counts.values().all(|&count| count > 1)
        }
    };
    if is_title || text.starts_with("# ") {
        let last = above.filter(|_| is_title).map_or(number, |above| sample[above - 1].0);
        return Err(title_or_data(last, "--format lines"));
    }
    Ok(())
}

/// Refuses a first line whose label and few tokens are both unlike those below.
fn refuse_header(block: &Block) -> Result<()> {
    let sample: Vec<_> = records(block).take(SAMPLE_LINES).collect();
    let [(number, label, cell), ref rest @ ..] = sample[..] else { return Ok(()) };
    let labels: HashSet<&str> = rest.iter().map(|record| record.1).collect();
    let cells: Vec<&str> = rest.iter().map(|record| record.2).collect();
    let has_digit = |text: &str| text.contains(char::is_numeric);
    let is_odd = 2 * labels.len() <= rest.len() || labels.iter().all(|label| has_digit(label));
    let is_name = |text: &str| !text.is_empty() && !has_digit(text) && text.split(' ').count() <= 2;
    if rest.len() > 3
        && is_odd
        && !labels.contains(label)
        && is_name(label)
        && is_name(cell)
        && is_lone_header(cell, &cells) != Some(false)
    {
        let message = "this could be column names or a sequence; add --header with --sequence 2 \
                       and --label 1 or --id 1, or --format lines to keep it";
        return Err(Error::at(number, message));
    }
    Ok(())
}

/// Refuses lines in which a few short words follow the tab, and varied long ones lead it.
fn refuse_swapped(block: &Block) -> Result<()> {
    let sample: Vec<_> = records(block).take(SAMPLE_LINES).collect();
    let labels: HashSet<&str> = sample.iter().map(|record| record.1).collect();
    let cells: HashSet<&str> = sample.iter().map(|record| record.2).collect();
    let longest = cells.iter().map(|cell| cell.len()).max().unwrap_or(0);
    // Ids hold digits too, but seldom several spaces.
    let is_sequence = |label: &&&str| {
        label.len() > longest
            && (label.matches(' ').count() > 1 || !label.contains(|next: char| next.is_numeric()))
    };
    if labels.iter().filter(is_sequence).count() > 2 * cells.len()
        && !cells.iter().any(|cell| has_separator(cell))
    {
        let message = "the label seems to follow the sequence; add --sequence 1 --label 2 \
                       --no-header, or --format lines if it comes first";
        return Err(Error::at(sample[0].0, message));
    }
    Ok(())
}

impl Parser for Lines {
    fn step(&mut self, out: &mut Collector) -> Result<bool> {
        let Some(block) = self.text.next_block()? else { return Ok(false) };
        if std::mem::take(&mut self.at_start) && !self.chosen {
            refuse_title(&block)?;
            refuse_header(&block)?;
            refuse_swapped(&block)?;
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
