//! Checks that token lines are what they seem, and not a title, a header or another format.

use std::collections::HashSet;

use seqlore_core::Setting;

use super::Sniffer;
use super::header::title_or_data;
use super::sample::counts;
use crate::Result;
use crate::cell::has_digit;
use crate::cell::names::is_lone_header;
use crate::cell::split::has_separator;
use crate::plan::TextShape;
use crate::source::{Block, Record};

const SAMPLE_LINES: usize = 50;
const SAMPLE_WORDS: usize = 20_000;
const TITLE_LINES: usize = 5;

/// Fewer lines than this may begin with different words by chance.
const AMPLE_LINES: usize = 6;

/// A word of this many residues, or half as many nucleotides, may be a whole sequence.
const RESIDUES: usize = 10;

impl Sniffer<'_> {
    pub(super) fn lines(&mut self, head: &Block) -> Result<TextShape> {
        self.report.describe("a sequence on each line");
        let is_chosen = self.given.format.is_some() || self.given.split.is_some();
        let sample: Vec<Record> =
            head.records().take(SAMPLE_LINES).filter(|_| !is_chosen).collect();
        refuse_title(&sample)?;
        refuse_header(&sample)?;
        refuse_swapped(&sample)?;
        if self.given.like.is_none() {
            refuse_residues(&sample)?;
            refuse_ids(&sample)?;
            refuse_paragraphs(&sample)?;
        }
        let cells: Vec<&str> = head.records().map(|(_, _, cell)| cell).collect();
        Ok(TextShape::Lines { cut: self.cut(&cells)?, tabs_separate: is_chosen })
    }
}

/// Refuses first lines that look like a comment or a title.
fn refuse_title(sample: &[Record]) -> Result<()> {
    let Some(&(number, label, cell)) = sample.first() else { return Ok(()) };
    let is_whole = |(_, label, cell): &Record| !label.is_empty() && !cell.is_empty();
    let above = sample.iter().take(TITLE_LINES + 1).position(is_whole);
    let rest = &sample[above.unwrap_or(1).max(1)..];
    let words = rest.iter().flat_map(|(_, label, cell)| cell.split(' ').chain([*label]));
    let counts = counts(words.take(SAMPLE_WORDS));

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
    if is_title || text.starts_with("# ") || text.starts_with("% ") && novel > 1 {
        let last = above.filter(|_| is_title).map_or(number, |above| sample[above - 1].0);
        return Err(title_or_data(last, Setting::to("format", "lines")));
    }
    Ok(())
}

/// Refuses a first line whose label and few tokens are both unlike those below.
fn refuse_header(sample: &[Record]) -> Result<()> {
    let [(number, label, cell), ref rest @ ..] = sample[..] else { return Ok(()) };
    let labels: HashSet<&str> = rest.iter().map(|record| record.1).collect();
    let cells: Vec<&str> = rest.iter().map(|record| record.2).collect();
    let is_odd = 2 * labels.len() <= rest.len() || labels.iter().all(|label| has_digit(label));
    let is_name = |text: &str| !text.is_empty() && !has_digit(text) && text.split(' ').count() <= 2;
    let are_names = rest.len() > 3 && is_name(label) && is_name(cell) && !labels.contains(label);
    if is_odd && are_names && is_lone_header(cell, &cells) != Some(false) {
        bail!(at number, "this could be column names or a sequence";
            on("header") and to("sequence", 2) and to("label", 1),
            on("header") and to("sequence", 2) and to("id", 1),
            to("format", "lines") => "to keep it");
    }
    Ok(())
}

/// Refuses lines in which a few short words follow the tab, and varied long ones lead it.
fn refuse_swapped(sample: &[Record]) -> Result<()> {
    let labels: HashSet<&str> = sample.iter().map(|record| record.1).collect();
    let cells: HashSet<&str> = sample.iter().map(|record| record.2).collect();
    let longest = cells.iter().map(|cell| cell.len()).max().unwrap_or(0);
    // Ids hold digits too, but seldom several spaces.
    let is_sequence =
        |it: &&&str| it.len() > longest && (it.matches(' ').count() > 1 || !has_digit(it));
    let sequences = labels.iter().filter(is_sequence).count();
    if sequences > 2 * cells.len() && !cells.iter().any(|cell| has_separator(cell)) {
        bail!(at sample[0].0, "the label seems to follow the sequence";
            to("sequence", 1) and to("label", 2) and off("header"),
            to("format", "lines") => "if it comes first");
    }
    Ok(())
}

/// Refuses lines in which names or numbers stand beside stretches of residues, as in an alignment.
fn refuse_residues(sample: &[Record]) -> Result<()> {
    let is_stretch = |word: &&str| {
        let is_all = |letters: &[u8]| word.bytes().all(|byte| letters.contains(&byte));
        word.len() >= RESIDUES && is_all(b"ACDEFGHIKLMNPQRSTVWXY-.*?")
            || word.len() > RESIDUES / 2 && is_all(b"ACGTUNacgtu-")
    };
    let cells = sample.iter().map(|record| record.2).filter(|cell| cell.contains(' '));
    let (stretches, others): (HashSet<&str>, HashSet<&str>) =
        cells.clone().flat_map(str::split_whitespace).partition(is_stretch);
    let bytes: usize = stretches.iter().map(|word| word.len()).sum();
    if stretches.len() > 1 && !others.is_empty() && 4 * bytes > cells.map(str::len).sum() {
        bail!("the lines seem to hold names and residues, which must first be converted to FASTA";
            to("format", "lines") => "if each word is a token");
    }
    Ok(())
}

/// Refuses lines that each begin with a word of their own, though their other words recur.
fn refuse_ids(sample: &[Record]) -> Result<()> {
    let words = counts(sample.iter().flat_map(|record| record.2.split(' ')));
    let has_id = |(_, label, cell): &Record| {
        label.is_empty() && cell.split_once(' ').is_some_and(|(first, _)| words[first] == 1)
    };
    let (lines, total) = (sample.len(), words.values().sum::<usize>());
    if lines >= AMPLE_LINES
        && sample.iter().all(has_id)
        && 3 * (words.len() - lines) < total - lines
    {
        bail!(at sample[0].0, "each line seems to begin with an id";
            to("delimiter", " ") and to("id", 1) and to("states", "2..") and off("header"),
            to("format", "lines") => "if that is a token");
    }
    Ok(())
}

/// Refuses a token on each line, perhaps with a tag, and a blank line after each sequence.
fn refuse_paragraphs(sample: &[Record]) -> Result<()> {
    let lengths = Vec::from_iter(sample.chunk_by(|a, b| a.0 + 1 == b.0).map(<[_]>::len));
    let tags = counts(sample.iter().map(|record| record.2.rsplit(' ').next()));
    let are_single = sample.iter().all(|record| record.2.matches(' ').count() < 2);
    let vary = lengths.len() > 2 && lengths[..lengths.len() - 1].iter().any(|it| *it != lengths[0]);
    if vary && are_single && 2 * lengths.len().max(tags.len()) < sample.len() {
        bail!("blank lines seem to end the sequences; put each on a line of its own";
            to("format", "lines") => "if each line is one");
    }
    Ok(())
}
