//! Cuts lines or cells into tokens, and reads run lengths.

use crate::error::quoted;
use crate::{Error, Result, Splitter};

pub(crate) fn is_blank(character: char) -> bool {
    character <= ' ' || character.is_whitespace()
}

pub(crate) fn has_separator(cell: &str) -> bool {
    cell.contains(|character| {
        is_blank(character)
            || matches!(character, '-' | '>' | '|' | ';' | ',' | '→' | '»' | '›' | '⇒')
    })
}

/// What is between the brackets of a printed list. `[CLS] a [SEP]` is none.
pub(crate) fn inside_list(cell: &str) -> Option<&str> {
    let inside = |open, close| cell.strip_prefix(open)?.strip_suffix(close);
    let inside = inside("[", "]").or_else(|| inside("c(", ")"))?;
    (inside.starts_with(['\'', '"']) || !inside.contains(['[', ']'])).then_some(inside)
}

/// The items of a list, without their quotes.
fn items(cell: &str) -> impl Iterator<Item = &str> {
    let mut rest = inside_list(cell).unwrap_or(cell);
    // NumPy prints no commas.
    let by_spaces = rest.len() < cell.len() && !rest.contains(',');
    std::iter::from_fn(move || {
        rest = rest.trim_start_matches(|next| next == ',' || is_blank(next));
        let first = rest.chars().next()?;
        let parts = match first {
            '\'' | '"' => rest[1..].split_once(first),
            _ => rest.split_once(|next| next == ',' || by_spaces && is_blank(next)),
        };
        let item;
        (item, rest) = parts.unwrap_or((rest, ""));
        Some(item.trim())
    })
}

/// Whether `cells` are lists, beside which R writes a list of one item as that item.
pub(crate) fn are_lists(cells: &[&str]) -> Result<bool> {
    let is_list = |cell: &&str| inside_list(cell).is_some();
    let has_r_list = cells.iter().any(|cell| cell.starts_with("c(\"") && is_list(cell));
    if !has_r_list && !cells.iter().filter(|cell| has_separator(cell)).all(is_list) {
        return Ok(false);
    }
    match cells.iter().find(|cell| cell.contains(" ... ") && !cell.contains(',')) {
        None => Ok(true),
        Some(cell) => Err(Error::new(format!(
            "NumPy has left out the middle of {}; write the arrays as lists, with tolist()",
            quoted(cell)
        ))),
    }
}

/// The tokens of a cell; an empty one is a gap.
pub(crate) fn pieces<'a>(
    cell: &'a str,
    split: &'a Splitter,
) -> Box<dyn Iterator<Item = &'a str> + 'a> {
    match split {
        Splitter::Chars => Box::new(cell.matches(|character| !is_blank(character))),
        Splitter::Spaces => Box::new(cell.split(is_blank).filter(|piece| !piece.is_empty())),
        Splitter::List => Box::new(items(cell)),
        Splitter::At(separator) => Box::new(cell.split(separator.as_str()).map(str::trim)),
    }
}

type Runs<'a> = Vec<(&'a str, u64)>;

/// Digits as a number, or the largest one if they overflow.
fn length(digits: &str) -> Option<u64> {
    let is_number = !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit());
    is_number.then(|| digits.parse().unwrap_or(u64::MAX))
}

/// The runs of `(a,3)-(b,2)`.
pub(crate) fn bracketed_runs(cell: &str) -> Option<Runs<'_>> {
    let (mut runs, mut rest) = (Vec::new(), cell);
    while !rest.is_empty() {
        let (run, after) = rest.strip_prefix('(')?.split_once(')')?;
        let (state, digits) = run.rsplit_once([',', ';'])?;
        runs.push((state.trim(), length(digits.trim())?));
        rest = after.trim_start_matches([' ', '-', '>', ',', ';', '|']);
    }
    Some(runs)
}

fn marked_run<'a>(piece: &'a str, marks: &[char]) -> Option<(&'a str, u64)> {
    let (state, digits) = piece.rsplit_once(marks)?;
    Some((state.trim(), length(digits.trim())?))
}

/// The runs of `3a2b` or `a3b2`, in which a length of 1 may be left out.
fn letter_runs(cell: &str, length_first: bool) -> Runs<'_> {
    let (mut runs, mut rest, mut pending) = (Runs::new(), cell, None);
    while let Some(first) = rest.chars().next() {
        let digits = rest.bytes().take_while(u8::is_ascii_digit).count();
        let (piece, after) = rest.split_at(digits.max(first.len_utf8()));
        match (length(piece), runs.last_mut()) {
            (Some(length), Some(last)) if !length_first => last.1 = length,
            (Some(length), _) => pending = Some(length),
            (None, _) if is_blank(first) => {}
            (None, _) => runs.push((piece, pending.take().unwrap_or(1))),
        }
        rest = after;
    }
    runs
}

/// The states of a cell in run-length form, each with its length.
pub(crate) fn runs<'a>(cell: &'a str, split: &'a Splitter) -> Runs<'a> {
    bracketed_runs(cell).unwrap_or_else(|| match split {
        Splitter::Chars => letter_runs(cell, cell.ends_with(|last: char| !last.is_ascii_digit())),
        _ => pieces(cell, split)
            .map(|piece| marked_run(piece, &['×', '*', '/', ':', '^']).unwrap_or((piece, 1)))
            .collect(),
    })
}

/// Whether every token ends in one of `marks` and a length, and no state follows itself.
pub(crate) fn all_marked(cells: &[&str], split: &Splitter, marks: &[char]) -> bool {
    cells.iter().filter(|cell| !cell.is_empty()).all(|cell| {
        let runs: Option<Runs> =
            pieces(cell, split).map(|piece| marked_run(piece, marks)).collect();
        runs.is_some_and(|runs| runs.windows(2).all(|pair| pair[0].0 != pair[1].0))
    })
}

/// Whether `cells` are plainly in run-length form. Tokens such as `page/3` or `2×4` are not.
pub(crate) fn has_runs(cells: &[&str], split: &Splitter) -> bool {
    let is_at = |separator: &str| *split == Splitter::At(separator.into());
    let times = |cell: &&str| pieces(cell, split).any(|piece| marked_run(piece, &['×']).is_some());
    cells.iter().all(|cell| bracketed_runs(cell).is_some())
        || all_marked(cells, split, &['*', '×'])
        || is_at("→") && cells.iter().any(times)
        || is_at("-") && all_marked(cells, split, &['/'])
}
