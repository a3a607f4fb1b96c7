//! Text for a person: safe, aligned, cut to the width, and coloured only on a terminal.

use std::io::{self, Write};

use console::{Alignment, Term, measure_text_width, pad_str, style, truncate_str};
use seqlore::io::{Data, Splitter};
pub(crate) use seqlore::report::percent;

const PIPED_WIDTH: usize = 120;
const NARROWEST_COLUMN: usize = 12;

/// Users' text with the characters that would steer a terminal written as escapes.
pub(crate) fn safe(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for character in text.chars() {
        let reorders = matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        if character.is_control() || reorders {
            shown.extend(character.escape_default());
        } else {
            shown.push(character);
        }
    }
    shown
}

/// [`safe`] text, cut with a mark so that it fits a line after `indent` columns.
pub(crate) fn fit(text: &str, indent: usize) -> String {
    cut(&safe(text), width().saturating_sub(indent).max(NARROWEST_COLUMN))
}

fn cut(text: &str, columns: usize) -> String {
    if measure_text_width(text) <= columns {
        text.to_owned()
    } else {
        truncate_str(text, columns, "…").into()
    }
}

fn width() -> usize {
    Term::stdout().size_checked().map_or(PIPED_WIDTH, |(_, columns)| columns.into())
}

/// [`safe`] text in bold.
pub(crate) fn heading(text: &str) -> String {
    style(safe(text)).bold().to_string()
}

/// A number with its noun, such as `1 row` or `2 rows`.
pub(crate) fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// A line that says how the input was read.
pub(crate) fn read_as(data: &Data) -> String {
    safe(&format!("Read as: {}", data.description.join("; ")))
}

/// The start of a row in run-length form, or as one word if its letters seldom repeat, as in DNA.
pub(crate) fn sequence(data: &Data, row: usize) -> String {
    /// More tokens than any line has room for.
    const TOKENS: usize = 5000;
    let whole = &data.sequences[row];
    let shown = &whole[..whole.len().min(TOKENS)];
    let has_few_runs = 3 * shown.chunk_by(|a, b| a == b).count() <= shown.len();
    let text = match data.layout.options().split {
        _ if shown.is_empty() => "(empty)".to_owned(),
        Some(Splitter::Chars) if !has_few_runs => data.alphabet.join(shown, ""),
        _ => data.alphabet.spell(shown),
    };
    if shown.len() < whole.len() { text + "…" } else { text }
}

/// A [`sequence`] that [`fit`]s after `indent` columns. One that is too long for that is named by
/// its id, before as much of it as there is room for.
pub(crate) fn row(data: &Data, row: usize, indent: usize) -> String {
    let text = sequence(data, row);
    if fit(&text, indent) == safe(&text) {
        return safe(&text);
    }
    let length = count(data.sequences[row].len(), "token");
    fit(&format!("id {} ({length}): {text}", &data.ids[row]), indent)
}

/// Writes `kind: message` to standard error.
pub(crate) fn tell(kind: &str, message: &str) {
    let lines: Vec<String> = message.split('\n').map(safe).collect();
    // There is nowhere to report that standard error is closed.
    let _ = writeln!(io::stderr(), "{}: {}", style(kind).for_stderr().bold(), lines.join("\n"));
}

/// An aligned table, with a line break after each row. Every cell is made [`safe`], columns of
/// numbers go to the right, and the widest columns are cut until the table fits.
pub(crate) fn table(header: &[&str], rows: impl IntoIterator<Item = Vec<String>>) -> String {
    let clean = |row: Vec<String>| row.iter().map(|cell| safe(cell)).collect::<Vec<_>>();
    let mut lines = vec![header.iter().map(|name| safe(name)).collect::<Vec<_>>()];
    lines.extend(rows.into_iter().map(clean));
    let column = |place: usize| lines.iter().filter_map(move |line| line.get(place));

    let widest = |place| column(place).map(|cell| measure_text_width(cell)).max().unwrap_or(0);
    let mut widths: Vec<usize> = (0..header.len()).map(widest).collect();
    let room = width().saturating_sub(2 * header.len());
    let fits = |cap: &usize| widths.iter().map(|width| width.min(cap)).sum::<usize>() <= room;
    let cap = (NARROWEST_COLUMN..=room).rev().find(fits).unwrap_or(NARROWEST_COLUMN);
    widths.iter_mut().for_each(|width| *width = cap.min(*width));

    let is_number = |cell: &String| {
        matches!(cell.as_str(), "" | "-")
            || cell.trim_matches(['<', '>', '%']).parse::<f64>().is_ok()
    };
    let side = |place| {
        if column(place).skip(1).all(is_number) { Alignment::Right } else { Alignment::Left }
    };
    let sides: Vec<Alignment> = (0..header.len()).map(side).collect();

    let mut text = String::new();
    for (number, line) in lines.iter().enumerate() {
        let cells = (line.iter().zip(&widths).zip(&sides)).map(|((cell, &width), &side)| {
            pad_str(&cut(cell, width), width, side, None).into_owned()
        });
        let line = cells.collect::<Vec<_>>().join("  ");
        text += &if number == 0 { heading(line.trim_end()) } else { line.trim_end().to_owned() };
        text.push('\n');
    }
    text
}
