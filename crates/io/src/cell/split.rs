//! Cuts lines or cells into tokens, and reads run lengths.

use super::{is_blank, is_digits};
use crate::Splitter;

/// The usual separators. Longer ones come before the ones that they contain.
pub(crate) const SEPARATORS: [&str; 24] = [
    "-->", "==>", ">>>", "->", "=>", "~>", "<-", ">>", "→", "⇒", "»", "›", ">", "|", ";", ",",
    "＞", "｜", "；", "，", "、", "،", " - ", "-",
];

/// The brackets round a printed list.
const BRACKETS: [(&str, &str); 6] =
    [("[", "]"), ("{", "}"), ("(", ")"), ("c(", ")"), ("<", ">"), ("⟨", "⟩")];

/// Whether the character is white space, or is a usual separator.
pub(crate) fn is_separator(character: char) -> bool {
    let is_it = |mark: &&str| mark.strip_prefix(character) == Some("");
    is_blank(character) || !character.is_alphanumeric() && SEPARATORS.iter().any(is_it)
}

pub(crate) fn has_separator(cell: &str) -> bool {
    // Rows of letters are the usual case, and this test of theirs runs on whole vectors.
    !cell.bytes().fold(true, |all, byte| all & byte.is_ascii_alphanumeric())
        && cell.contains(is_separator)
}

/// Whether the separator of `split` occurs in any of `cells`.
pub(crate) fn is_cut_by<'a>(mut cells: impl Iterator<Item = &'a str>, split: &Splitter) -> bool {
    *split != Splitter::Chars && cells.any(|cell| pieces(cell, split).nth(1).is_some())
}

/// What is inside the brackets that open `text`, and what follows them.
fn bracketed(text: &str) -> Option<(&str, &str)> {
    let (open, close) = BRACKETS.into_iter().find(|(open, _)| text.starts_with(open))?;
    let body = &text[open.len()..];
    let (mut depth, mut quote, mut starts_item) = (0, None, true);
    for (place, next) in body.char_indices() {
        match quote {
            Some(mark) => quote = quote.filter(|_| next != mark),
            None if starts_item && matches!(next, '\'' | '"') => quote = Some(next),
            None if close.starts_with(next) && depth == 0 => {
                return Some((&body[..place], &body[place + close.len()..]));
            }
            None => depth += i32::from(open.ends_with(next)) - i32::from(close.starts_with(next)),
        }
        starts_item = matches!(next, ',' | '[' | '(' | '{') || is_blank(next);
    }
    None
}

/// What is between the brackets of a printed list. `[CLS] a [SEP]` is none.
pub(crate) fn inside_list(cell: &str) -> Option<&str> {
    bracketed(cell).filter(|(_, after)| after.is_empty()).map(|(inside, _)| inside)
}

/// The items of a list without their quotes, each with whether it is a list itself.
pub(crate) fn items(cell: &str) -> impl Iterator<Item = (&str, bool)> {
    members(inside_list(cell).unwrap_or(cell), inside_list(cell).is_some())
}

/// The same for the text inside a list, or else for text that only commas part.
pub(crate) fn members(mut rest: &str, is_list: bool) -> impl Iterator<Item = (&str, bool)> {
    // NumPy prints no commas.
    let by_spaces = is_list && !rest.contains(',');
    std::iter::from_fn(move || {
        rest = rest.trim_start_matches(|next| next == ',' || is_blank(next));
        let first = rest.chars().next()?;
        let inner = bracketed(rest).filter(|_| is_list && first != '<');
        let parts = match (first, inner) {
            (_, Some((_, after))) => Some(rest.split_at(rest.len() - after.len())),
            ('\'' | '"', _) => rest[1..].split_once(first),
            _ => rest.split_once(|next| next == ',' || by_spaces && is_blank(next)),
        };
        let item;
        (item, rest) = parts.unwrap_or((rest, ""));
        Some((item.trim(), inner.is_some()))
    })
}

type Pieces<'a> = Box<dyn Iterator<Item = &'a str> + 'a>;

/// The tokens of a cell; an empty one is a gap.
pub(crate) fn pieces<'a>(cell: &'a str, split: &'a Splitter) -> Pieces<'a> {
    match split {
        Splitter::Chars => Box::new(cell.matches(|character| !is_blank(character))),
        Splitter::Spaces => Box::new(cell.split(is_blank).filter(|piece| !piece.is_empty())),
        Splitter::List => Box::new(items(cell).map(|(item, _)| item)),
        Splitter::Sets => Box::new(members(cell, true).map(|(item, _)| item)),
        Splitter::Width(width) => {
            let starts = cell.char_indices().step_by(width.get().into()).map(|(start, _)| start);
            let ends = starts.clone().skip(1).chain([cell.len()]);
            Box::new(starts.zip(ends).map(|(start, end)| &cell[start..end]))
        }
        Splitter::At(separator) => Box::new(cell.split(separator.as_str()).map(str::trim)),
    }
}

pub(crate) type Runs<'a> = Vec<(&'a str, u64)>;

/// Digits as a number, or the largest one if they overflow.
fn length(digits: &str) -> Option<u64> {
    is_digits(digits).then(|| digits.parse().unwrap_or(u64::MAX))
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

pub(crate) fn marked_run<'a>(piece: &'a str, marks: &[char]) -> Option<(&'a str, u64)> {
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
