//! Cuts whole lines or cells into tokens.

use memchr::memchr;

use super::collector::Collector;
use super::tokens::Tokens;
use crate::cell::split::{self, has_separator, is_separator, items, pieces};
use crate::error::{error, quoted};
use crate::plan::Cut;
use crate::source::Text;
use crate::{Format, Itemsets, Result, Splitter, limits};

/// A sequence on each line, after `label TAB` if labelled.
pub(super) struct Lines {
    pub(super) text: Text,
    pub(super) cut: Cut,
    pub(super) tabs_separate: bool,
}

impl Lines {
    pub(super) fn step(&mut self, out: &mut Collector) -> Result<bool> {
        let Some(block) = self.text.next_block()? else { return Ok(false) };
        let mut cells = Vec::new();
        for (number, label, cell) in block.records() {
            if !self.tabs_separate && memchr(b'\t', cell.as_bytes()).is_some() {
                let question = error!("the line has more than the one tab that follows a label");
                let question =
                    question.offer("format", Format::Lines, "if tabs separate tokens too");
                return Err(question.offer("format", Format::Table, "").at(number));
            }
            out.row(None, label);
            cells.push((number, cell));
        }
        push(&cells, &self.cut, out)?;
        Ok(true)
    }
}

/// Adds the tokens of `cells`, each of which comes with its line.
pub(super) fn push(cells: &[(u64, &str)], cut: &Cut, out: &mut Collector) -> Result<()> {
    if let Some(sampled) = &cut.sampled {
        refuse_other_separator(cells, &cut.split, sampled)?;
        out.lint.doubts_split = true;
    }
    if cut.has_runs {
        let rows: Vec<_> =
            cells.iter().map(|&(line, cell)| (line, split::runs(cell, &cut.split))).collect();
        // Every length is checked before any memory is spent on it.
        for (line, runs) in &rows {
            let expanded = runs.iter().try_for_each(|run| limits::expand(&mut out.expanded, run.1));
            expanded.map_err(|error| error.at(*line))?;
        }
        for (_, runs) in rows {
            runs.into_iter()
                .for_each(|(state, length)| out.tokens.push_run(state, length as usize));
            out.tokens.end_row();
        }
        return Ok(());
    }
    let (bytes, itemsets) = (cells.iter().map(|cell| cell.1.len()).sum(), out.options.itemsets);
    out.tokens.extend(cells, bytes, |tokens, &(line, cell)| {
        match &cut.split {
            Splitter::List => push_list(cell, itemsets, tokens).map_err(|error| error.at(line))?,
            split => tokens.push_pieces(cell, split),
        }
        tokens.end_row();
        Ok(())
    })
}

/// Asks if none of `cells` has the separator, and one has another that the sample lacked.
fn refuse_other_separator(cells: &[(u64, &str)], split: &Splitter, sampled: &[char]) -> Result<()> {
    if *split != Splitter::Chars
        && cells.iter().any(|(_, cell)| pieces(cell, split).nth(1).is_some())
    {
        return Ok(());
    }
    let is_new = |mark: char| is_separator(mark) && !sampled.contains(&mark);
    let is_odd =
        |cell: &str| has_separator(cell) && pieces(cell, split).any(|piece| piece.contains(is_new));
    let is_spaced =
        |cell: &str| *split == Splitter::Chars && has_separator(cell) && cell.contains(is_new);
    let Some(&(line, cell)) = cells.iter().find(|(_, cell)| is_spaced(cell) || is_odd(cell)) else {
        return Ok(());
    };
    let other = cell.matches(is_new).find(|mark| !mark.trim().is_empty()).unwrap_or("spaces");
    let question = error!("{split} in the rows before, but {} has another separator", quoted(cell));
    Err(question.offer("split", String::from(split.clone()), "").offer("split", other, "").at(line))
}

/// Adds the items of a list. Lists inside it hold simultaneous items.
fn push_list(cell: &str, itemsets: Option<Itemsets>, tokens: &mut Tokens) -> Result<()> {
    for (item, is_list) in items(cell) {
        if !is_list {
            tokens.push(item);
        } else if items(item).any(|(_, is_list)| is_list) {
            return Err(error!("the lists in {} are nested too deeply", quoted(cell)));
        } else {
            tokens.push_set(&mut items(item).map(|(item, _)| item).collect(), itemsets)?;
        }
    }
    Ok(())
}
