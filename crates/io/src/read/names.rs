//! Turns tokens and labels as they are written into the names that they stand for.

use std::borrow::Cow;

use seqlore_core::{Alphabet, Sequences, Symbol};

use super::tokens::Tokens;
use crate::cell::number::whole_number;
use crate::cell::spelling::{marker, merge, tidy};
use crate::error::{error, quoted};
use crate::lint::Marks;
use crate::{Format, GAP, InnerGaps, Labels, LetterCase, Options, Result, Texts};

/// The tidy form of each of `written`, which is empty if it means a missing value.
fn tidied<'a>(
    written: impl Iterator<Item = &'a str>,
    has_markers: bool,
    letter_case: Option<LetterCase>,
    options: &Options,
) -> Vec<Cow<'a, str>> {
    let is_missing =
        |name| options.is_missing(name) || has_markers && marker(name, options).is_some();
    let name = |name| if is_missing(name) { "".into() } else { tidy(name, letter_case) };
    let mut names: Vec<Cow<str>> = written.map(name).collect();
    if letter_case == Some(LetterCase::Merge) {
        merge(&mut names);
    }
    names
}

/// The sorted alphabet, the rows without their padding, and the number of gaps.
pub(super) fn states(
    tokens: Tokens,
    ids: &Texts,
    options: &Options,
    marks: &mut Marks,
) -> Result<(Alphabet, Sequences, usize)> {
    let (written, mut symbols, mut offsets) = tokens.into_parts();
    let is_wide = options.format == Some(Format::Wide);
    let cells = written.tokens().iter().map(|name| if is_wide { whole_number(name) } else { name });
    let has_markers = options.has_named_states() && options.format != Some(Format::Spmf);
    let letter_case = options.letter_case.filter(|_| options.format != Some(Format::Fasta));
    let names = tidied(cells, has_markers, letter_case, options);
    let is_same =
        names.iter().zip(written.tokens()).all(|(name, cell)| name == cell && !name.is_empty());
    let mut gaps = 0;
    let mut alphabet = if is_same && !options.collapse {
        written
    } else {
        let mut alphabet = Alphabet::new();
        let image: Vec<Option<Symbol>> =
            names.iter().map(|name| (!name.is_empty()).then(|| alphabet.intern(name))).collect();
        let mut is_gap = vec![false; image.len()];
        let (mut start, mut kept) = (0, 0);
        for (row, end) in offsets[1..].iter_mut().enumerate() {
            let is_state = |symbol: &Symbol| image[*symbol as usize].is_some();
            let length = symbols[start..*end].iter().rposition(is_state).map_or(0, |last| last + 1);
            let first = kept;
            for place in start..start + length {
                let written = symbols[place] as usize;
                is_gap[written] = image[written].is_none();
                gaps += usize::from(is_gap[written]);
                let symbol = match (image[written], options.gaps) {
                    (Some(symbol), _) => symbol,
                    (None, Some(InnerGaps::Drop)) => continue,
                    (None, Some(InnerGaps::Refuse)) => return Err(refusal(&ids[row])),
                    (None, _) => alphabet.intern(GAP),
                };
                if !(options.collapse && kept > first && symbols[kept - 1] == symbol) {
                    symbols[kept] = symbol;
                    kept += 1;
                }
            }
            start = std::mem::replace(end, kept);
        }
        symbols.truncate(kept);
        for (cell, is_gap) in written.tokens().iter().zip(is_gap).filter(|_| has_markers) {
            let set = if is_gap { &mut marks.in_gaps } else { &mut marks.in_padding };
            set.extend(marker(cell, options));
        }
        alphabet
    };
    let mut rows = Sequences::from_parts(symbols, offsets)?;
    alphabet.sort(&mut rows);
    Ok((alphabet, rows, gaps))
}

fn refusal(id: &str) -> crate::Error {
    let question = error!("the row {} has a gap", quoted(id));
    question.offer("gaps", InnerGaps::Keep, "").offer("gaps", InnerGaps::Drop, "")
}

/// The rows' classes. With `marks`, markers mean no label, and are entered there.
pub(super) fn labels(
    written: &Alphabet,
    of_row: &[Symbol],
    options: &Options,
    marks: Option<&mut Marks>,
) -> Labels {
    let cells = written.tokens().iter().map(String::as_str);
    // A tool that meets an empty label writes the whole numbers of that file as floats.
    let whole = |name| {
        Some(whole_number(name)).filter(|whole| written.symbol(whole).is_some()).unwrap_or(name)
    };
    let names = tidied(cells.clone().map(whole), marks.is_some(), options.letter_case, options);
    if let Some(marks) = marks {
        marks.as_labels.extend(cells.filter_map(|cell| marker(cell, options)));
    }
    let mut classes: Vec<String> =
        names.iter().filter(|name| !name.is_empty()).map(|name| name.to_string()).collect();
    classes.sort_unstable();
    classes.dedup();
    let place = |name: &Cow<str>| classes.binary_search_by(|class| class.as_str().cmp(name)).ok();
    let places: Vec<Option<usize>> = names.iter().map(place).collect();
    Labels { of_row: of_row.iter().map(|&label| places[label as usize]).collect(), classes }
}
