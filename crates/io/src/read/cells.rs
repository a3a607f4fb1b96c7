//! Cuts whole lines or cells into tokens.

use std::collections::BTreeSet;

use memchr::memchr;

use super::collector::Collector;
use super::tokens::Tokens;
use crate::cell::split::{self, has_separator, is_separator, items, members};
use crate::error::quoted;
use crate::plan::Cut;
use crate::source::Text;
use crate::{Error, Itemsets, Result, Splitter, limits};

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
                bail!(at number, "the line has more than the one tab that follows a label";
                    to("format", "lines") => "if tabs separate tokens too", to("format", "table"));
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
        check_separator(cells, &cut.split, sampled)?;
        out.lint.doubts_split = true;
    }
    if cut.has_runs {
        let rows = Vec::from_iter(cells.iter().map(|(_, cell)| split::runs(cell, &cut.split)));
        // Every length is checked before any memory is spent on it.
        for (runs, &(line, _)) in rows.iter().zip(cells) {
            runs.iter().try_for_each(|run| limits::expand(&mut out.expanded, run.1, line))?;
        }
        return out.tokens.extend(&rows, 0, |tokens, runs| {
            runs.iter().for_each(|&(state, length)| tokens.push_run(state, length as usize));
            Ok(())
        });
    }
    let (bytes, itemsets) = (cells.iter().map(|cell| cell.1.len()).sum(), out.options.itemsets);
    out.tokens.extend(cells, bytes, |tokens, &(line, cell)| {
        let at = |error: Error| error.at(line);
        match &cut.split {
            Splitter::List
                if let Some(item) = split::inside_list(cell).and_then(|it| cut.phrases.get(it)) =>
            {
                tokens.push(item)
            }
            Splitter::List => push_list(items(cell), itemsets, tokens).map_err(at)?,
            Splitter::Sets => push_list(members(cell, true), itemsets, tokens).map_err(at)?,
            Splitter::Width(width) if cell.chars().count() % usize::from(width.get()) > 0 => {
                bail!(at line, "{} is not made of tokens of {width} characters", quoted(cell));
            }
            split => tokens.push_pieces(cell, split),
        }
        Ok(())
    })
}

/// Asks if none of `cells` has the separator, and one has another that the sample's tokens lacked.
fn check_separator(cells: &[(u64, &str)], split: &Splitter, known: &BTreeSet<char>) -> Result<()> {
    if split::is_cut_by(cells.iter().map(|cell| cell.1), split) {
        return Ok(());
    }
    let is_new = |mark: char| is_separator(mark) && !known.contains(&mark);
    for &(line, cell) in cells.iter().filter(|cell| has_separator(cell.1)) {
        let text = split::inside_list(cell).filter(|_| *split == Splitter::List).unwrap_or(cell);
        if let Some(other) = text.matches(is_new).max() {
            bail!(at line, "{split} in the rows before, but {} has another separator", quoted(cell);
                to("split", split.name()), to("split", other.parse::<Splitter>()?.name()));
        }
    }
    Ok(())
}

/// Adds the items of a list. Lists inside it hold simultaneous items.
fn push_list<'a>(
    list: impl Iterator<Item = (&'a str, bool)>,
    itemsets: Option<Itemsets>,
    tokens: &mut Tokens,
) -> Result<()> {
    for (item, is_list) in list {
        if !is_list {
            tokens.push(item);
        } else if items(item).any(|(_, is_list)| is_list) {
            bail!("the lists in {} are nested too deeply", quoted(item));
        } else {
            tokens.push_set(&mut items(item).map(|(item, _)| item).collect(), itemsets)?;
        }
    }
    Ok(())
}
