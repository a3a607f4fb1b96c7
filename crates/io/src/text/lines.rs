use memchr::memchr;

use crate::collector::Collector;
use crate::reader::Parser;
use crate::source::Text;
use crate::tokens::trimmed;
use crate::{Error, Options, Result};

/// A sequence on each line, after `label TAB` if labelled.
pub(crate) struct Lines {
    text: Text,
    /// The user chose this format, so further tabs separate tokens and not columns.
    chosen: bool,
    at_start: bool,
}

impl Lines {
    pub(crate) fn new(text: Text, given: &Options, out: &mut Collector) -> Self {
        out.describe("a sequence on each line");
        Self { text, chosen: given.format.is_some() || given.split.is_some(), at_start: true }
    }
}

impl Parser for Lines {
    fn step(&mut self, out: &mut Collector) -> Result<bool> {
        let Some(block) = self.text.next_block()? else { return Ok(false) };
        let mut cells = Vec::new();
        for (number, line) in block.lines() {
            let (label, cell) = match memchr(b'\t', line.as_bytes()) {
                Some(tab) => (trimmed(&line[..tab]), trimmed(&line[tab + 1..])),
                None => ("", trimmed(line)),
            };
            if label.is_empty() && cell.is_empty() {
                continue;
            } else if !self.chosen && memchr(b'\t', cell.as_bytes()).is_some() {
                let message = "the line has more than the one tab that follows a label; add \
                               --format lines if tabs also separate tokens, or --format table";
                return Err(Error::at(number, message));
            } else if std::mem::take(&mut self.at_start) && line.starts_with("# ") && !self.chosen {
                return Err(Error::at(
                    number,
                    format!(
                        "this could be a comment or a sequence; add --skip {number} to pass over it, \
                     or --format lines to keep it"
                    ),
                ));
            }
            out.row(None, label);
            cells.push((number, cell));
        }
        out.cells(&cells)?;
        Ok(true)
    }
}
