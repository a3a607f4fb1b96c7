//! Works out how lines or cells are cut into tokens: as lists, at a separator, or as runs.

use std::collections::HashSet;

use seqlore_core::{Setting, message};

use super::{Known, separator};
use crate::cell::split::{
    Runs, bracketed_runs, has_separator, inside_list, is_separator, marked_run, pieces,
};
use crate::error::{error, quoted};
use crate::plan::Cut;
use crate::report::Report;
use crate::{Format, Options, Result, Splitter};

const SAMPLE_BYTES: usize = 1 << 16;

/// The cut for `cells`, which is also entered in `options`.
pub(super) fn of(
    cells: &[&str],
    known: &Known,
    options: &mut Options,
    report: &mut Report,
) -> Result<Cut> {
    let in_lines = options.format == Some(Format::Lines);
    let occurs = |split: &Splitter| {
        *split != Splitter::Chars && cells.iter().any(|cell| pieces(cell, split).nth(1).is_some())
    };
    let sample = thinned(cells);
    let earlier = options.earlier().map(|earlier| earlier.split.as_ref());
    let (split, sampled) = match (&options.split, known.cut, earlier) {
        (Some(split), ..) => (split.clone(), None),
        (None, Some(before), _) => {
            if before.sampled.is_some() && !occurs(&before.split) {
                refuse_change(&sample, in_lines, &before.split)?;
            }
            (before.split.clone(), before.sampled.clone())
        }
        (None, None, Some(Some(split @ Splitter::At(_)))) if occurs(split) => (split.clone(), None),
        (None, None, Some(Some(Splitter::Spaces))) => (Splitter::Spaces, None),
        (None, None, Some(_)) if !sample.iter().any(|cell| has_separator(cell)) => {
            (Splitter::Spaces, None)
        }
        (None, None, _) => {
            let split = splitter(&sample, in_lines)?;
            let tokens = sample.iter().flat_map(|cell| pieces(cell, &split));
            let inside: HashSet<char> =
                tokens.flat_map(str::chars).filter(|&mark| is_separator(mark)).collect();
            (split, earlier.is_none().then(|| Vec::from_iter(inside)))
        }
    };
    let has_runs = match (options.runs, known.cut) {
        (Some(has_runs), _) => has_runs,
        (None, None) => has_runs(&sample, &split, report)?,
        (None, Some(before)) => match has_runs(&sample, &split, report) {
            Ok(now) if now != before.has_runs && !sample.is_empty() => {
                return Err(runs_or_text("only some of the files seem to hold run lengths"));
            }
            _ => before.has_runs,
        },
    };
    (options.split, options.runs) = (Some(split.clone()), Some(has_runs));
    Ok(Cut { split, has_runs, sampled })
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

/// Asks if a later file shows a separator of its own. One without any may hold single tokens.
fn refuse_change(cells: &[&str], in_lines: bool, before: &Splitter) -> Result<()> {
    match splitter(cells, in_lines) {
        Ok(own) if own != *before && own != Splitter::Chars => {
            let question = error!("{own} in this file, but {before} in the one before");
            Err(separator::offer(question, [before, &own]))
        }
        Err(question) if *before == Splitter::Chars => Err(question),
        _ => Ok(()),
    }
}

pub(super) fn splitter(cells: &[&str], in_lines: bool) -> Result<Splitter> {
    if !cells.is_empty() && cells.iter().all(|cell| bracketed_runs(cell).is_some()) {
        return Ok(Splitter::At("-".into()));
    } else if !are_lists(cells) {
        return separator::find(cells, in_lines);
    }
    let holds =
        |marks: &[&str]| cells.iter().find(|cell| marks.iter().any(|mark| cell.contains(mark)));
    if let Some(cell) = holds(&[" ... "]).filter(|cell| !cell.contains(',')) {
        Err(error!("NumPy has left out the middle of {}; write it with tolist()", quoted(cell)))
    } else if let Some(cell) = holds(&["\":", "':"]).filter(|cell| cell.contains('{')) {
        Err(error!("{} holds objects; write a list of plain names", quoted(cell)))
    } else {
        Ok(Splitter::List)
    }
}

/// Whether the cells are printed lists, beside which R writes a list of one item as that item.
/// Brackets that could be tokens, as in `((..))` and `( a + b )`, make no list.
fn are_lists(cells: &[&str]) -> bool {
    let is_plain_list = |cell: &&str| {
        inside_list(cell).is_some_and(|inside| {
            cell.starts_with('[')
                || inside.contains(char::is_alphanumeric) && !inside.starts_with(' ')
        })
    };
    let is_r_list = |cell: &&str| cell.starts_with("c(\"") && is_plain_list(cell);
    let mut cut = cells.iter().filter(|cell| has_separator(cell));
    cells.iter().any(is_r_list)
        || cells.iter().any(is_plain_list) && cut.all(|cell| inside_list(cell).is_some())
}

fn runs_or_text(problem: &str) -> crate::Error {
    let question = error!("{problem}").offer_all([Setting::on("runs")], "to expand them");
    question.offer_all([Setting::off("runs")], "to keep them as text")
}

/// Each cell's runs, if every token ends in one of `marks` and a number, and none follows itself.
fn marked_runs<'a>(
    cells: &[&'a str],
    split: &'a Splitter,
    marks: &[char],
) -> Option<Vec<Runs<'a>>> {
    let runs = |cell: &&'a str| {
        let runs: Runs =
            pieces(cell, split).map(|piece| marked_run(piece, marks)).collect::<Option<_>>()?;
        runs.windows(2).all(|pair| pair[0].0 != pair[1].0).then_some(runs)
    };
    cells.iter().map(runs).collect()
}

/// Whether the numbers in the tokens are run lengths. Those of `page/3` or `A*02` need not be.
fn has_runs(cells: &[&str], split: &Splitter, report: &mut Report) -> Result<bool> {
    let is_at = |separator: &str| *split == Splitter::At(separator.into());
    if cells.is_empty() || matches!(split, Splitter::Chars | Splitter::List) {
        return Ok(false);
    }
    let marks: &[char] = if is_at("-") { &['*', '×', '/'] } else { &['*', '×'] };
    let bracketed = cells.iter().map(|cell| bracketed_runs(cell)).collect::<Option<Vec<_>>>();
    // seqlore itself prints `a×3 → b`.
    let mut tokens = cells.iter().flat_map(|cell| pieces(cell, split));
    if !(is_at("→") && tokens.any(|token| marked_run(token, &['×']).is_some())) {
        let Some(rows) = bracketed.or_else(|| marked_runs(cells, split, marks)) else {
            if marked_runs(cells, split, &['/', ':', '^']).is_some() {
                let advice = "every token ends in a number; if those are run lengths, give ";
                report.note(message!(advice, Setting::on("runs")));
            }
            return Ok(false);
        };
        let is_code = |cell: &&str| marks.iter().any(|mark| cell.contains(&format!("{mark}0")));
        if cells.iter().any(is_code) || !act_as_runs(&rows) {
            return Err(runs_or_text(&format!(
                "the numbers in {} may be run lengths",
                quoted(cells[0])
            )));
        }
    }
    let note = "the numbers in the tokens were read as run lengths; ";
    report.note(message!(note, Setting::off("runs"), " keeps them as text"));
    Ok(true)
}

/// Whether the rows add up to one length, or their states come back or change places. Fields
/// with a number each, such as a person's alleles, do none of that.
fn act_as_runs(rows: &[Runs]) -> bool {
    let length = |runs: &Runs| runs.iter().fold(0_u64, |sum, run| sum.saturating_add(run.1));
    let returns =
        |runs: &Runs| runs.iter().map(|run| run.0).collect::<HashSet<_>>().len() < runs.len();
    let steps: HashSet<_> =
        rows.iter().flat_map(|runs| runs.windows(2)).map(|pair| (pair[0].0, pair[1].0)).collect();
    steps.iter().all(|(from, to)| from != to)
        && (rows.iter().all(|runs| length(runs) == length(&rows[0]))
            || rows.iter().any(returns)
            || steps.iter().any(|&(from, to)| steps.contains(&(to, from))))
}
