//! Turns tokens and labels as they are written into the names that they stand for.

use std::borrow::Cow;
use std::collections::BTreeSet;

use seqlore_core::{Alphabet, Channel, Sequences, Symbol, Times};

use super::tokens::Tokens;
use crate::cell::number::whole_number;
use crate::cell::spelling::{is_absent, marker, merge, tidy};
use crate::lint::{Lint, Place};
use crate::{Data, Format, GAP, InnerGaps, Labels, LetterCase, Options, Result};

/// The tidy form of each of `cells`, which is empty if it means a missing value.
fn tidied<'a>(cells: &[&'a str], has_markers: bool, options: &Options) -> Vec<Cow<'a, str>> {
    let letter_case = options.letter_case;
    let is_missing = |it| if has_markers { is_absent(it, options) } else { options.is_missing(it) };
    let name = |&cell| if is_missing(cell) { "".into() } else { tidy(cell, letter_case) };
    let mut names: Vec<Cow<str>> = cells.iter().map(name).collect();
    if letter_case == Some(LetterCase::Merge) {
        merge(&mut names);
    }
    names
}

/// Gives `data` its sorted alphabet and its rows without their padding, and counts their gaps.
pub(super) fn states(tokens: Tokens, data: &mut Data, lint: &mut Lint) -> Result<usize> {
    let (written, mut symbols, mut offsets) = tokens.into_parts();
    let mut options = data.layout.options().clone();
    options.letter_case.take_if(|_| options.format == Some(Format::Fasta));
    let is_wide = options.format == Some(Format::Wide);
    let cells = written.tokens().iter().map(|it| if is_wide { whole_number(it) } else { it });
    let has_markers = options.has_named_states() && options.format != Some(Format::Spmf);
    let mut names = tidied(&Vec::from_iter(cells), has_markers, &options);
    let markers =
        written.tokens().iter().filter(|_| has_markers).map(|cell| marker(cell, &options));
    let mut markers = Vec::from_iter(markers);
    if !options.channels.is_empty() {
        lint.markers.extend(markers.drain(..).flatten().map(|marker| (marker, Place::Padding)));
        names = combine(&mut symbols, &mut offsets, &names, &options);
    }
    let mut gaps = Vec::new();
    if !options.collapse && names == written.tokens() && written.symbol("").is_none() {
        data.alphabet = written;
    } else {
        gaps = rewrite(&mut symbols, &mut offsets, &names, data)?;
    }
    for (marker, &gaps) in markers.into_iter().zip(&gaps) {
        let place = if gaps > 0 { Place::Gap } else { Place::Padding };
        lint.markers.extend(marker.map(|marker| (marker, place)));
    }
    data.sequences = Sequences::from_parts(symbols, offsets)?;
    data.alphabet.sort(&mut data.sequences);
    Ok(gaps.iter().sum())
}

/// Turns the cells of each position, one from each channel, into one symbol, and gives their names.
fn combine(
    symbols: &mut Vec<Symbol>,
    offsets: &mut [usize],
    names: &[Cow<str>],
    options: &Options,
) -> Vec<Cow<'static, str>> {
    let channels = 1 + options.channels.len();
    let keeps_gaps = matches!(options.gaps, None | Some(InnerGaps::Keep));
    let name = |cells: &[Symbol]| {
        let states =
            (0..channels).map(|it| cells.get(it).map_or("", |&cell| &names[cell as usize]));
        match states.clone().filter(|state| state.is_empty()).count() {
            gaps if gaps == channels || gaps > 0 && !keeps_gaps => "".into(),
            _ => Channel::join(states.map(|it| if it.is_empty() { GAP } else { it })).into(),
        }
    };
    let (cells, mut start) = (std::mem::take(symbols), 0);
    let (mut known, mut combined) = (foldhash::HashMap::default(), Vec::new());
    for end in &mut offsets[1..] {
        for cells in cells[start..*end].chunks(channels) {
            symbols.push(*known.entry(cells).or_insert_with(|| {
                combined.push(name(cells));
                combined.len() as Symbol - 1
            }));
        }
        start = std::mem::replace(end, symbols.len());
    }
    combined
}

/// Puts the rows, whose symbols stand for `names`, in the alphabet of `data`. Padding goes, and
/// gaps and repeats as the options say, each with its time. It counts each symbol's gaps.
fn rewrite(
    symbols: &mut Vec<Symbol>,
    offsets: &mut [usize],
    names: &[Cow<str>],
    data: &mut Data,
) -> Result<Vec<usize>> {
    let Data { alphabet, ids, layout, times, .. } = data;
    let options = layout.options();
    let old_times = times.as_mut().map(|times| std::mem::replace(times, Times::new(times.scale)));
    let state = |name: &Cow<str>| (!name.is_empty()).then(|| alphabet.intern(name));
    let states: Vec<Option<Symbol>> = names.iter().map(state).collect();
    let (mut gaps, mut start, mut kept) = (vec![0; names.len()], 0, 0);
    for (row, end) in offsets[1..].iter_mut().enumerate() {
        let last = symbols[start..*end].iter().rposition(|&it| states[it as usize].is_some());
        let first = kept;
        for place in start..last.map_or(start, |last| start + last + 1) {
            let cell = symbols[place] as usize;
            gaps[cell] += usize::from(states[cell].is_none());
            let symbol = match (states[cell], options.gaps) {
                (Some(symbol), _) => symbol,
                (None, Some(InnerGaps::Drop)) => continue,
                (None, Some(InnerGaps::Refuse)) => bail!("row {:?} has a gap", &ids[row];
                    to("gaps", "keep"), to("gaps", "drop")),
                (None, _) => alphabet.intern(GAP),
            };
            let is_repeat = options.collapse && kept > first && symbols[kept - 1] == symbol;
            if let Some((times, old)) = times.as_mut().zip(old_times.as_ref()) {
                let add = if is_repeat { Times::stretch } else { Times::push };
                add(times, old.starts()[place], old.ends[place]);
            }
            if !is_repeat {
                symbols[kept] = symbol;
                kept += 1;
            }
        }
        start = std::mem::replace(end, kept);
    }
    symbols.truncate(kept);
    Ok(gaps)
}

/// The classes of `rows`. Given a `lint`, markers mean no label, and are entered there.
pub(super) fn labels(
    of: &Alphabet,
    rows: &[Symbol],
    options: &Options,
    lint: Option<&mut Lint>,
) -> Labels {
    // A tool that meets an empty label writes the whole numbers of that file as floats.
    let whole =
        |it| Some(whole_number(it)).filter(|whole| of.symbol(whole).is_some()).unwrap_or(it);
    let cells = Vec::from_iter(of.tokens().iter().map(|cell| whole(cell)));
    let names = tidied(&cells, lint.is_some(), options);
    let markers = cells.iter().filter_map(|cell| Some((marker(cell, options)?, Place::Label)));
    lint.into_iter().for_each(|lint| lint.markers.extend(markers.clone()));
    let classes = BTreeSet::from_iter(names.iter().filter(|name| !name.is_empty()));
    let classes = Vec::from_iter(classes.into_iter().map(|name| name.to_string()));
    let place = |name: &Cow<str>| classes.binary_search_by(|class| class.as_str().cmp(name)).ok();
    let places: Vec<Option<usize>> = names.iter().map(place).collect();
    Labels { of_row: rows.iter().map(|&label| places[label as usize]).collect(), classes }
}
