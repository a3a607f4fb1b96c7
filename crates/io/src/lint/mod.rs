//! Asks about tokens and labels that were read, but may not mean what they say.

mod strays;

use std::collections::{BTreeSet, HashMap};

use seqlore_core::{Alphabet, Sequences, Setting, Symbol};

pub(crate) use self::strays::Strays;
use crate::cell::spelling::{self, MARKERS, VOCABULARY, is_failed_formula, is_made_date};
use crate::cell::split::{SEPARATORS, pieces};
use crate::cell::{is_digits, is_sign, number};
use crate::error::{listed, quoted};
use crate::{Data, Error, Format, GAP, LetterCase, Options, Result, Splitter};

/// Among more classes than this, `a` and `A` are letters to tell apart.
const FEW_CLASSES: usize = 20;

/// What all batches so far have shown, so that a stream is judged as the whole is.
#[derive(Default)]
pub(crate) struct Lint {
    /// The markers that were read as empty cells, and where they stood.
    pub(crate) markers: BTreeSet<(&'static str, Place)>,
    /// Whether the split was sniffed, and so is open to doubt.
    pub(crate) doubts_split: bool,
    /// The names so far, or more than [`VOCABULARY`] of them.
    tokens: BTreeSet<String>,
    classes: BTreeSet<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Place {
    Gap,
    Padding,
    Label,
    Sequence,
}

impl Lint {
    pub(crate) fn check(&mut self, data: &Data, options: &Options) -> Result<()> {
        let Data { alphabet, sequences: rows, .. } = data;
        let states = data.states();
        let tokens = remember(&mut self.tokens, &states);
        let labels = data.labels.as_ref().map_or(&[][..], |labels| &labels.classes);
        let classes = remember(&mut self.classes, labels);
        let markers = |place| self.markers.iter().filter(move |at| at.1 == place).map(|at| at.0);
        let mut odd = placeholders(&tokens, options);
        odd.retain(|_| options.has_named_states());
        // Among single letters, a sign inside a row is the gap of an alignment.
        if tokens.iter().all(|name| name.len() == 1 && !is_digits(name)) {
            odd.retain(|mark| alphabet.symbol(mark).is_some_and(|it| only_ends_rows(it, rows)));
        }
        // New data for a model is read as the old was, whatever else it looks like.
        if let Some(like) = &options.like {
            odd.retain(|mark| !like.odd_names.iter().any(|name| name == mark));
            return refuse_missing("state", odd);
        }
        odd.extend(markers(Place::Gap).filter(|marker| blends_in(marker, &tokens)));
        if options.has_named_states() {
            odd.extend(mangled(&states, options));
            refuse_twins("state", &tokens, 2, options)?;
        } else if options.split == Some(Splitter::Spaces) {
            odd.extend(padding(alphabet, rows, options));
        } else if options.format == Some(Format::Fasta) && !options.keep_na {
            // Brackets and commas among residues come from a line of another kind.
            odd.extend(tokens.iter().filter(|name| is_sign(name) && !"-.*?~_!".contains(**name)));
            odd.retain(|_| !tokens.iter().all(|name| is_sign(name)));
        } else {
            let is_spelled = |it: &&str| it.matches(|_| true).all(|part| tokens.contains(&part));
            refuse_missing("sequence", markers(Place::Sequence).filter(is_spelled).collect())?;
        }
        refuse_missing("state", odd)?;
        let mut odd = [placeholders(&classes, options), mangled(labels, options)].concat();
        odd.extend(markers(Place::Label).filter(|marker| blends_in(marker, &classes)));
        refuse_missing("class", odd)?;
        refuse_twins("class", &classes, 1 + usize::from(classes.len() > FEW_CLASSES), options)?;
        let split = options.split.as_ref().filter(|_| self.doubts_split);
        split.map_or(Ok(()), |split| refuse_joined(alphabet, rows, split))
    }
}

fn remember<'a>(seen: &'a mut BTreeSet<String>, names: &[String]) -> Vec<&'a str> {
    if seen.len() <= VOCABULARY {
        seen.extend(names.iter().take(VOCABULARY + 1).cloned());
    }
    seen.iter().map(String::as_str).collect()
}

/// Asks whether `marks`, if there are any, stand for a missing value.
fn refuse_missing(kind: &str, marks: Vec<&str>) -> Result<()> {
    if marks.is_empty() {
        return Ok(());
    }
    let question = error!("{} could be a {kind}, or mark a missing one", listed(&marks));
    let missing = marks.iter().take(FEW_CLASSES).map(|mark| Setting::to("missing", mark));
    Err(question.offer(missing, "").offer([Setting::on("keep_na")], ""))
}

/// Whether `marker` is spelled like the other `names`, as `NA` is beside `EU` and `APAC`.
fn blends_in(marker: &str, names: &[&str]) -> bool {
    let names = || names.iter().copied().filter(|name| *name != GAP);
    let is_capitals = |name: &str| name.bytes().all(|byte| byte.is_ascii_uppercase());
    let codes = names().filter(|name| (2..=5).contains(&name.len()) && is_capitals(name));
    match marker {
        "NA" | "NULL" => 2 * codes.count() > names().count(),
        "null" => names().any(|name| name.starts_with(char::is_lowercase)),
        "." | "*" | "%" => names().any(|name| name.len() == 1 && is_sign(name)),
        _ => false,
    }
}

/// The placeholders that stand out among `names`, as `-` does not beside `+`, nor `Na` beside `Cl`.
fn placeholders<'a>(names: &[&'a str], options: &Options) -> Vec<&'a str> {
    let (mut marks, others): (Vec<&str>, Vec<&str>) =
        names.iter().partition(|name| spelling::is_placeholder(name));
    let are_short = 2 * others.iter().filter(|name| name.len() <= 3).count() > others.len();
    marks.retain(|mark| match is_sign(mark) {
        // Where a marker is a name, as in a FASTA header, that has been settled already.
        _ if options.keep_na || names.len() > VOCABULARY || MARKERS.contains(mark) => false,
        true => !others.iter().any(|name| is_sign(name)),
        false => !are_short || !mark.chars().all(char::is_alphabetic),
    });
    marks
}

/// Whether no other symbol ever follows `symbol`.
fn only_ends_rows(symbol: Symbol, rows: &Sequences) -> bool {
    rows.iter().all(|row| row.windows(2).all(|pair| pair[0] != symbol || pair[1] == symbol))
}

/// Among words a marker is a word, but not plainly so if it fills all rows up to one length.
fn padding(alphabet: &Alphabet, rows: &Sequences, options: &Options) -> Vec<&'static str> {
    let pads = |symbol: Symbol| {
        rows.iter().all(|row| row.len() == rows[0].len())
            && only_ends_rows(symbol, rows)
            && rows.iter().any(|row| row.iter().filter(|&&other| other == symbol).count() != 1)
    };
    let markers = MARKERS.into_iter().filter_map(|text| spelling::marker(text, options));
    markers.filter(|marker| alphabet.symbol(marker).is_some_and(pads)).collect()
}

/// Refuses two spellings of at least `letters` characters.
fn refuse_twins(kind: &str, names: &[&str], letters: usize, options: &Options) -> Result<()> {
    if names.len() > VOCABULARY || options.letter_case == Some(LetterCase::Keep) {
        return Ok(());
    }
    let letters = if options.letter_case.is_some() { 2 } else { letters };
    let mut seen = HashMap::new();
    for name in names.iter().filter(|name| name.chars().count() >= letters) {
        if let Some(twin) = seen.insert(spelling::likeness(name).to_lowercase(), name) {
            let how = if twin.to_lowercase() == name.to_lowercase() { "lower" } else { "merge" };
            bail!("{} and {} look alike", quoted(twin), quoted(name);
                to("letter_case", how) => &format!("if they are one {kind}"),
                to("letter_case", "keep"));
        }
    }
    Ok(())
}

/// The `names` that a spreadsheet seems to have made: failed formulas, and dates among others.
fn mangled<'a>(names: &'a [String], options: &Options) -> Vec<&'a str> {
    let has_few_dates = 2 * names.iter().filter(|name| is_made_date(name)).count() < names.len();
    let is_made = |name: &&str| is_failed_formula(name) || has_few_dates && is_made_date(name);
    names.iter().map(String::as_str).filter(|name| !options.keep_na && is_made(name)).collect()
}

/// Refuses a cell that a spreadsheet seems to have made of a whole sequence: `#NAME?` of `-a-b`,
/// a date of `1-2-3`, or `1.1E+15` of a row of digits.
#[inline]
pub(crate) fn refuse_mangled(cell: &str, split: &Splitter, options: &Options) -> Result<()> {
    let is_made = match split {
        Splitter::Spaces => false,
        Splitter::Chars => {
            number::is_rounded(cell) || cell.contains('.') && number::is_number(cell)
        }
        _ => number::is_rounded(cell) || is_made_date(cell),
    };
    if (is_made || is_failed_formula(cell)) && !options.keep_na && options.like.is_none() {
        return Err(made_by_spreadsheet(cell, Setting::on("keep_na")));
    }
    Ok(())
}

fn made_by_spreadsheet(cell: &str, keep: Setting) -> Error {
    error!("a spreadsheet seems to have turned a sequence into {}", quoted(cell);
        to("missing", cell) => "if it is lost")
    .offer([keep], "if it is right")
}

/// Refuses a row of one token that is really other rows' tokens, with another separator or none.
fn refuse_joined(alphabet: &Alphabet, rows: &Sequences, split: &Splitter) -> Result<()> {
    if *split == Splitter::Chars || rows.iter().all(|row| row.len() != 1) {
        return Ok(());
    }
    let mut is_inner = vec![false; alphabet.len()];
    for &symbol in rows.iter().filter(|row| row.len() > 1).flatten() {
        is_inner[symbol as usize] = true;
    }
    if is_inner.iter().filter(|is_inner| **is_inner).count() > VOCABULARY {
        return Ok(());
    }
    let is_known = |name: &str| alphabet.symbol(name).is_some_and(|it| is_inner[it as usize]);
    let (inner, lone): (Vec<_>, Vec<_>) = alphabet.tokens().iter().partition(|name| is_known(name));
    let mut others = Vec::from(SEPARATORS.map(|mark| Splitter::At(mark.into())));
    others.extend([Splitter::At("/".into()), Splitter::Spaces]);
    if inner.iter().all(|name| name.chars().count() == 1 && !is_digits(name)) {
        others.push(Splitter::Chars);
    }
    // A spreadsheet takes `1-2-3` for a date, and may write that as `37623` or `1月2日`.
    let are_date_parts = matches!(&*split.name(), "-" | "/")
        && inner.first().is_some_and(|_| inner.iter().all(|it| it.len() <= 2 && is_digits(it)));
    for name in lone {
        if are_date_parts && name.len() > 4 && name.starts_with(|it: char| it.is_ascii_digit()) {
            return Err(made_by_spreadsheet(name, Setting::to("split", split.name())));
        }
        if let Some(other) = others.iter().find(|other| pieces(name, other).all(is_known)) {
            bail!("{} seems to hold several tokens, unlike those of other rows", quoted(name);
                to("split", split.name()), to("split", other.name()));
        }
    }
    Ok(())
}
