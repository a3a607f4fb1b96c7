//! Works out how lines or cells are cut into tokens: as lists, at a separator, or as runs.

use std::collections::{BTreeSet, HashSet};

use seqlore_core::{Setting, message};

use super::{Sniffer, separator};
use crate::Splitter::{self, At, Chars, List, Sets, Spaces};
use crate::cell::is_sign;
use crate::cell::split::{self, Runs, bracketed_runs, has_separator, inside_list, pieces};
use crate::error::quoted;
use crate::plan::Cut;
use crate::{Format, Result};

const SAMPLE_BYTES: usize = 1 << 14;

impl Sniffer<'_> {
    pub(super) fn cut(&mut self, cells: &[&str]) -> Result<Cut> {
        let sample = thinned(cells);
        let own = || splitter(&sample, self.options.format == Some(Format::Lines));
        let occurs = |split: &Splitter| split::is_cut_by(cells.iter().copied(), split);
        let earlier = self.options.earlier().map(|earlier| earlier.split.as_ref());
        let has_any = sample.iter().any(|cell| has_separator(cell));
        let (split, sampled) = match (&self.options.split, self.before, earlier) {
            (Some(split), ..) => (split.clone(), None),
            (None, Some(Cut { split, sampled, .. }), _) => {
                // A file without any separator may hold single tokens.
                match (sampled.is_some() && !occurs(split)).then(own) {
                    Some(Err(question)) if *split == Chars => return Err(question),
                    Some(Ok(own)) if own != *split && own != Chars => {
                        bail!("{own} in this file, but {split} in the one before";
                            to("split", split.name()), to("split", own.name()));
                    }
                    _ => (split.clone(), sampled.clone()),
                }
            }
            (None, None, Some(Some(split @ At(_)))) if occurs(split) => (split.clone(), None),
            (None, None, Some(split)) if !has_any || split == Some(&Spaces) => (Spaces, None),
            (None, None, _) => {
                let split = own()?;
                let inside = sample.iter().flat_map(|cell| pieces(cell, &split));
                let marks = inside.flat_map(str::chars).filter(|&mark| split::is_separator(mark));
                let marks = BTreeSet::from_iter(marks);
                (split, earlier.is_none().then_some(marks))
            }
        };
        let has_runs = match (self.options.runs, self.before) {
            (Some(has_runs), _) => has_runs,
            (None, None) => self.has_runs(&sample, &split)?,
            (None, Some(before)) => {
                let differs = self.has_runs(&sample, &split).is_ok_and(|it| it != before.has_runs);
                if differs && !sample.is_empty() {
                    bail!("only some files seem to hold run lengths"; on("runs"), off("runs"));
                }
                before.has_runs
            }
        };
        (self.options.split, self.options.runs) = (Some(split.clone()), Some(has_runs));
        let lists = cells.iter().filter(|cell| split == List && cell.contains(','));
        let items = lists.flat_map(|cell| pieces(cell, &List)).filter(|item| item.contains(' '));
        let mut phrases = HashSet::from_iter(items.map(str::to_owned));
        phrases.extend(self.before.iter().flat_map(|before| before.phrases.clone()));
        Ok(Cut { split, has_runs, sampled, phrases })
    }

    /// Whether the numbers in the tokens are run lengths. Those of `page/3` or `A*02` need not be.
    fn has_runs(&mut self, cells: &[&str], split: &Splitter) -> Result<bool> {
        if cells.is_empty() || !matches!(split, At(_) | Spaces) {
            return Ok(false);
        }
        let marks: &[char] = if split.name() == "-" { &['*', '×', '/'] } else { &['*', '×'] };
        let bracketed: Option<Vec<Runs>> = cells.iter().map(|cell| bracketed_runs(cell)).collect();
        let is_code = |cell: &&str| marks.iter().any(|mark| cell.contains(&format!("{mark}0")));
        match bracketed.or_else(|| marked_runs(cells, split, marks)) {
            // This is how seqlore itself prints runs: `a×3 → b`.
            _ if split.name() == "→" && cells.iter().any(|cell| cell.contains('×')) => {}
            Some(rows) if act_as_runs(&rows) && !cells.iter().any(is_code) => {}
            Some(_) => bail!("the numbers in {} may be run lengths", quoted(cells[0]);
                on("runs") => "to expand them", off("runs") => "to keep them as text"),
            None => {
                if marked_runs(cells, split, &['/', ':', '^']).is_some() {
                    let advice = "every token ends in a number; if those are run lengths, give ";
                    self.report.note(message!(advice, Setting::on("runs")));
                }
                return Ok(false);
            }
        }
        let note = "the numbers in the tokens were read as run lengths; ";
        self.report.note(message!(note, Setting::off("runs"), " keeps them as text"));
        Ok(true)
    }
}

/// Cells from all over the block, with one that holds a separator if any does.
fn thinned<'a>(cells: &[&'a str]) -> Vec<&'a str> {
    let filled = || cells.iter().copied().filter(|cell| !cell.is_empty());
    let step = filled().map(str::len).sum::<usize>() / SAMPLE_BYTES + 1;
    let mut sample: Vec<&str> = filled().step_by(step).collect();
    if !sample.iter().any(|cell| has_separator(cell)) {
        sample.extend(filled().find(|cell| has_separator(cell)));
    }
    sample
}

pub(super) fn splitter(cells: &[&str], in_lines: bool) -> Result<Splitter> {
    // Brackets that could be tokens, as in `((..))` and `( a + b )`, make no list.
    let is_plain = |inside: &str| !is_sign(inside) && !inside.starts_with(' ');
    let is_list =
        |cell: &str| inside_list(cell).is_some_and(|it| cell.starts_with('[') || is_plain(it));
    // R writes a list of one item as that item.
    let is_from_r = cells.iter().any(|cell| cell.starts_with("c(\"") && is_list(cell));
    let are_whole = || cells.iter().all(|cell| inside_list(cell).is_some() || !has_separator(cell));
    if !cells.is_empty() && cells.iter().all(|cell| bracketed_runs(cell).is_some()) {
        return Ok(At("-".into()));
    } else if are_sets(cells) {
        return Ok(Sets);
    } else if !(is_from_r || cells.iter().any(|cell| is_list(cell)) && are_whole()) {
        return separator::find(cells, in_lines);
    }
    for cell in cells {
        if cell.contains(" ... ") && !cell.contains(',') {
            bail!("NumPy has left out the middle of {}; write it with tolist()", quoted(cell));
        } else if cell.contains('{') && (cell.contains("\":") || cell.contains("':")) {
            bail!("{} holds objects; write a list of plain names", quoted(cell));
        }
    }
    // Without commas or quotes the items stand between spaces, and must hold no other separator.
    let is_odd = |(item, is_list): (&str, bool)| {
        !is_list && item.contains(|mark| mark == '(' || mark != '-' && split::is_separator(mark))
    };
    let mut lists = cells.iter().filter(|cell| inside_list(cell).is_some());
    match lists.find(|cell| split::items(cell).any(is_odd)) {
        Some(cell) if !cells.iter().any(|cell| cell.contains([',', '"', '\''])) => {
            bail!("the items of {} are not parted by commas or spaces", quoted(cell);
                to("split", "list") => "if they are")
        }
        _ => Ok(List),
    }
}

/// Whether each cell is a row of brackets round names, which spaces alone would not give.
fn are_sets(cells: &[&str]) -> bool {
    let is_set = |(text, is_set): (&str, bool)| is_set && !is_sign(text) && !text.contains("( ");
    let needs_brackets = |cell: &&str| {
        pieces(cell, &Sets).nth(1).is_some() && pieces(cell, &Sets).ne(pieces(cell, &Spaces))
    };
    cells.iter().all(|cell| split::members(cell, true).all(is_set))
        && cells.iter().any(needs_brackets)
}

/// Each cell's runs, if every token ends in one of `marks` and a number, and none follows itself.
fn marked_runs<'a>(cells: &[&'a str], at: &'a Splitter, marks: &[char]) -> Option<Vec<Runs<'a>>> {
    let runs = |cell: &&'a str| {
        let runs: Option<Runs> = pieces(cell, at).map(|it| split::marked_run(it, marks)).collect();
        runs.filter(|runs| runs.windows(2).all(|pair| pair[0].0 != pair[1].0))
    };
    cells.iter().map(runs).collect()
}

/// Whether the rows add up to one length, or their states come back or change places. Fields
/// with a number each, such as a person's alleles, do none of that.
fn act_as_runs(rows: &[Runs]) -> bool {
    let length = |runs: &Runs| runs.iter().map(|run| u128::from(run.1)).sum::<u128>();
    let states = |runs: &Runs| runs.iter().map(|run| run.0).collect::<HashSet<_>>().len();
    let pairs = rows.iter().flat_map(|runs| runs.windows(2));
    let steps: HashSet<_> = pairs.map(|pair| (pair[0].0, pair[1].0)).collect();
    steps.iter().all(|(from, to)| from != to)
        && (rows.iter().all(|runs| length(runs) == length(&rows[0]))
            || rows.iter().any(|runs| states(runs) < runs.len())
            || steps.iter().any(|&(from, to)| steps.contains(&(to, from))))
}
