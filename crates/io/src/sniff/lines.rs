//! Checks that token lines are what they seem, and not a title, a header or another format.

use std::collections::{HashMap, HashSet};

use seqlore_core::Setting;

use super::header::title_or_data;
use super::{Known, cut};
use crate::cell::names::is_lone_header;
use crate::cell::split::has_separator;
use crate::error::{error, quoted};
use crate::plan::TextShape;
use crate::report::Report;
use crate::source::{Block, Record};
use crate::{Format, Options, Result};

const SAMPLE_LINES: usize = 50;
const SAMPLE_WORDS: usize = 20_000;
const TITLE_LINES: usize = 5;

/// A word of this many residues that occurs once is a sequence, not a token.
const RESIDUES: usize = 10;

pub(super) fn shape(
    head: &Block,
    known: &Known,
    options: &mut Options,
    report: &mut Report,
) -> Result<TextShape> {
    report.describe("a sequence on each line");
    let is_chosen = known.given.format.is_some() || known.given.split.is_some();
    if !is_chosen {
        let sample: Vec<Record> = head.records().take(SAMPLE_LINES).collect();
        refuse_title(&sample)?;
        refuse_header(&sample)?;
        refuse_swapped(&sample)?;
        if options.like.is_none() {
            refuse_residues(&sample)?;
        }
    }
    let cells: Vec<&str> = head.records().map(|(_, _, cell)| cell).collect();
    Ok(TextShape::Lines { cut: cut::of(&cells, known, options, report)?, tabs_separate: is_chosen })
}

/// Refuses first lines that look like a comment or a title.
fn refuse_title(sample: &[Record]) -> Result<()> {
    let Some(&(number, label, cell)) = sample.first() else { return Ok(()) };
    let is_whole = |(_, label, cell): &Record| !label.is_empty() && !cell.is_empty();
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
        return Err(title_or_data(last, Setting::to("format", Format::Lines)));
    }
    Ok(())
}

/// Refuses a first line whose label and few tokens are both unlike those below.
fn refuse_header(sample: &[Record]) -> Result<()> {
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
        let named =
            |role| [Setting::on("header"), Setting::to("sequence", 2), Setting::to(role, 1)];
        let question = error!("this could be column names or a sequence").at(number);
        let question = question.offer_all(named("label"), "").offer_all(named("id"), "");
        return Err(question.offer("format", Format::Lines, "to keep it"));
    }
    Ok(())
}

/// Refuses lines in which a few short words follow the tab, and varied long ones lead it.
fn refuse_swapped(sample: &[Record]) -> Result<()> {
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
        let swapped = [Setting::to("sequence", 1), Setting::to("label", 2), Setting::off("header")];
        let question = error!("the label seems to follow the sequence").at(sample[0].0);
        return Err(question.offer_all(swapped, "").offer(
            "format",
            Format::Lines,
            "if it comes first",
        ));
    }
    Ok(())
}

/// Refuses lines in which names or numbers stand beside stretches of residues, as in an alignment.
fn refuse_residues(sample: &[Record]) -> Result<()> {
    let is_stretch = |word: &&str| {
        let is_all = |letters: &[u8]| word.bytes().all(|byte| letters.contains(&byte));
        word.len() >= RESIDUES
            && (is_all(b"ACDEFGHIKLMNPQRSTVWXY-.*?") || is_all(b"ACGUNacgtun-.?"))
    };
    let words = || {
        sample
            .iter()
            .filter(|(_, _, cell)| cell.contains(' '))
            .flat_map(|(_, _, cell)| cell.split(' '))
    };
    let stretches: HashSet<&str> = words().filter(is_stretch).collect();
    let bytes: usize = stretches.iter().map(|word| word.len()).sum();
    let is_named = words().any(|word| {
        word.contains(|next: char| next.is_lowercase() || next.is_numeric()) && !is_stretch(&word)
    });
    if is_named && stretches.len() > 1 && 3 * bytes > words().map(str::len).sum() {
        let example = quoted(words().find(is_stretch).unwrap_or(""));
        let question = error!(
            "{example} seems to be a whole sequence, as in an alignment, which must be FASTA"
        );
        return Err(question.offer("format", Format::Lines, "if it is a token"));
    }
    Ok(())
}
