//! Asks about tokens and labels that were read, but may not mean what they say.

mod strays;

use std::collections::{BTreeSet, HashMap};

use seqlore_core::{Alphabet, Sequences, Setting, Symbol};

pub(crate) use self::strays::Strays;
use crate::cell::names::month;
use crate::cell::spelling::{
    MARKERS, VOCABULARY, is_failed_formula, is_placeholder, likeness, marker,
};
use crate::cell::split::{SEPARATORS, pieces};
use crate::cell::{is_digits, parts};
use crate::error::{error, listed, quoted};
use crate::{Format, GAP, LetterCase, Options, Result, Splitter};

/// Among more classes than this, `a` and `A` are letters to tell apart.
const FEW_CLASSES: usize = 20;

/// What all batches so far have shown, so that a stream is judged as the whole is.
#[derive(Default)]
pub(crate) struct Lint {
    pub(crate) marks: Marks,
    /// Whether the split was sniffed, and so is open to doubt.
    pub(crate) doubts_split: bool,
    /// The names so far, or more than [`VOCABULARY`] of them.
    tokens: BTreeSet<String>,
    classes: BTreeSet<String>,
}

/// The markers that were read as empty cells.
#[derive(Default)]
pub(crate) struct Marks {
    pub(crate) in_gaps: BTreeSet<&'static str>,
    pub(crate) in_padding: BTreeSet<&'static str>,
    pub(crate) as_labels: BTreeSet<&'static str>,
    pub(crate) as_sequences: BTreeSet<&'static str>,
}

impl Marks {
    pub(crate) fn all(&self) -> impl Iterator<Item = &'static str> {
        [&self.in_gaps, &self.in_padding, &self.as_labels, &self.as_sequences]
            .into_iter()
            .flatten()
            .copied()
    }
}

impl Lint {
    /// Checks a batch, and gives its states that are spelled like a placeholder but are names.
    pub(crate) fn check(
        &mut self,
        alphabet: &Alphabet,
        rows: &Sequences,
        classes: &[String],
        options: &Options,
    ) -> Result<Vec<String>> {
        for (seen, names) in [(&mut self.tokens, alphabet.tokens()), (&mut self.classes, classes)] {
            if seen.len() <= VOCABULARY {
                seen.extend(names.iter().take(VOCABULARY + 1).cloned());
            }
        }
        let [tokens, all_classes] = [&self.tokens, &self.classes]
            .map(|seen| Vec::from_iter(seen.iter().map(String::as_str)));
        // New data for a model is read as the old was, whatever it looks like.
        if options.like.is_none() {
            refuse_missing("state", &blending(&self.marks.in_gaps, &tokens))?;
            if options.has_named_states() {
                refuse_missing("state", &mangled(alphabet.tokens(), options))?;
                refuse_twins("state", &tokens, 2, options)?;
            } else if options.split == Some(Splitter::Spaces) {
                refuse_missing("token", &padding(alphabet, rows, options))?;
            } else {
                let is_spelled =
                    |marker: &&str| marker.matches(|_| true).all(|letter| tokens.contains(&letter));
                refuse_missing(
                    "sequence",
                    &Vec::from_iter(self.marks.as_sequences.iter().copied().filter(is_spelled)),
                )?;
                refuse_other_than_residues(&tokens, options)?;
            }
            refuse_missing("class", &placeholders(&all_classes, options))?;
            refuse_missing("class", &blending(&self.marks.as_labels, &all_classes))?;
            refuse_missing("class", &mangled(classes, options))?;
            refuse_twins(
                "class",
                &all_classes,
                if all_classes.len() > FEW_CLASSES { 2 } else { 1 },
                options,
            )?;
        }
        if self.doubts_split {
            refuse_joined(alphabet, rows, options)?;
        }
        if !options.has_named_states() {
            return Ok(Vec::new());
        }
        let mut marks = placeholders(&tokens, options);
        marks.retain(|mark| {
            options.like.as_ref().is_none_or(|like| !like.odd_names.iter().any(|name| name == mark))
        });
        // Among single letters, a sign inside a row is the gap of an alignment.
        if tokens.iter().all(|name| name.len() == 1 && !is_digits(name)) {
            marks.retain(|mark| {
                alphabet.symbol(mark).is_some_and(|symbol| only_ends_rows(symbol, rows))
            });
        }
        refuse_missing("state", &marks)?;
        Ok(alphabet.tokens().iter().filter(|name| is_placeholder(name)).cloned().collect())
    }
}

/// Asks whether `marks`, if there are any, stand for a missing value.
fn refuse_missing(kind: &str, marks: &[&str]) -> Result<()> {
    if marks.is_empty() {
        return Ok(());
    }
    Err(error!("{} could be a {kind}, or stand for one that is missing or lost", listed(marks))
        .offer_all(
            Vec::from_iter(marks.iter().take(FEW_CLASSES).map(|mark| Setting::to("missing", mark))),
            "",
        )
        .offer_all([Setting::on("keep_na")], ""))
}

/// The `markers` that are spelled like the other `names`, as `NA` is beside `EU` and `APAC`.
fn blending(markers: &BTreeSet<&'static str>, names: &[&str]) -> Vec<&'static str> {
    let names = || names.iter().filter(|name| **name != GAP);
    let is_code = |name: &&&str| {
        (2..=5).contains(&name.len()) && name.bytes().all(|byte| byte.is_ascii_uppercase())
    };
    let blends_in = |marker: &&str| match *marker {
        "NA" | "NULL" => 2 * names().filter(is_code).count() > names().count(),
        "null" => names().any(|name| name.starts_with(char::is_lowercase)),
        "." | "*" | "%" => {
            names().any(|name| matches!(name.as_bytes(), [only] if only.is_ascii_punctuation()))
        }
        _ => false,
    };
    markers.iter().copied().filter(blends_in).collect()
}

/// The placeholders that stand out among `names`, as `-` does not beside `+`, nor `Na` beside `Cl`.
fn placeholders<'a>(names: &[&'a str], options: &Options) -> Vec<&'a str> {
    if options.keep_na || names.len() > VOCABULARY {
        return Vec::new();
    }
    let (mut marks, others): (Vec<&str>, Vec<&str>) =
        names.iter().partition(|name| is_placeholder(name));
    let is_sign = |name: &&str| !name.contains(char::is_alphanumeric);
    let are_short = 2 * others.iter().filter(|name| name.len() <= 3).count() > others.len();
    marks.retain(|mark| match is_sign(mark) {
        // Where a marker is a name, as in a FASTA header, that has been settled already.
        _ if MARKERS.contains(mark) => false,
        true => !others.iter().any(is_sign),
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
        let tail = |row: &[Symbol]| row.iter().filter(|&&other| other == symbol).count();
        rows.iter().all(|row| row.len() == rows[0].len())
            && only_ends_rows(symbol, rows)
            && rows.iter().any(|row| tail(row) != 1)
    };
    let markers = MARKERS.into_iter().filter_map(|text| marker(text, options));
    markers.filter(|marker| alphabet.symbol(marker).is_some_and(pads)).collect()
}

/// Refuses two spellings of at least `letters` characters.
fn refuse_twins(kind: &str, names: &[&str], letters: usize, options: &Options) -> Result<()> {
    if names.len() > VOCABULARY || options.letter_case == Some(LetterCase::Keep) {
        return Ok(());
    }
    let letters = if options.letter_case.is_some() { 2 } else { letters };
    let mut seen = HashMap::new();
    let mut names = names.iter().filter(|name| name.chars().count() >= letters);
    let twins =
        names.find_map(|name| Some((seen.insert(likeness(name).to_lowercase(), name)?, name)));
    let Some((one, other)) = twins else { return Ok(()) };
    let how = if one.to_lowercase() == other.to_lowercase() {
        LetterCase::Lower
    } else {
        LetterCase::Merge
    };
    Err(error!("{} and {} look alike", quoted(one), quoted(other))
        .offer("letter_case", how, &format!("if they are one {kind}"))
        .offer("letter_case", LetterCase::Keep, ""))
}

/// Whether `text` has a form in which spreadsheets show the dates that they make of `1-2` or `SEPT2`.
fn is_made_date(text: &str) -> bool {
    let is_short = |digits: &str| is_digits(digits) && digits.len() <= 2;
    let is_year = |digits: &str| {
        is_digits(digits) && digits.len() == 4 && matches!(&digits[..2], "19" | "20")
    };
    let is_month = |word: &str| word.len() == 3 && month(word).is_some();
    match parts(text).take(6).collect::<Vec<_>>()[..] {
        [one, "-", other] => is_short(one) && is_month(other) || is_month(one) && is_short(other),
        [first, mark @ ("-" | "/" | "."), middle, again, last]
            if mark == again && is_short(middle) =>
        {
            is_year(first) && is_short(last) || is_short(first) && is_year(last)
        }
        _ => false,
    }
}

/// The `names` that a spreadsheet seems to have made: failed formulas, and a few dates among others.
fn mangled<'a>(names: &'a [String], options: &Options) -> Vec<&'a str> {
    let names = || names.iter().map(String::as_str).filter(|_| !options.keep_na);
    let dates: Vec<&str> = names()
        .filter(|name| name.len() <= 10 && name.contains(['-', '/', '.']) && is_made_date(name))
        .collect();
    let are_few = 2 * dates.len() < names().count();
    names()
        .filter(|name| is_failed_formula(name))
        .chain(dates.into_iter().filter(|_| are_few))
        .collect()
}

/// Refuses a cell that a spreadsheet seems to have made of a whole sequence: `#NAME?` of `-a-b`,
/// a date of `1-2-3`, or `1.1E+15` of a row of digits.
#[inline]
pub(crate) fn refuse_mangled(cell: &str, split: &Splitter, options: &Options) -> Result<()> {
    let may_be_made = cell.len() < 24
        && !cell.contains(' ')
        && cell.starts_with(|first: char| first.is_ascii_digit());
    let is_number =
        |mark: &str| cell.contains(mark) && cell.replace(',', ".").parse::<f64>().is_ok();
    let is_made = || match split {
        Splitter::Spaces => false,
        Splitter::Chars => is_number("E+") || is_number("e+") || is_number("."),
        _ => is_number("E+") || cell.len() <= 10 && is_made_date(cell),
    };
    let is_mangled = is_failed_formula(cell) || may_be_made && is_made();
    match is_mangled && !options.keep_na && options.like.is_none() {
        true => refuse_missing("sequence that a spreadsheet has not changed", &[cell]),
        false => Ok(()),
    }
}

/// Refuses FASTA in which letters are mixed with digits or brackets, as from a line of another kind.
fn refuse_other_than_residues(tokens: &[&str], options: &Options) -> Result<()> {
    let is_letter = |token: &&str| token.starts_with(char::is_alphanumeric);
    let others: Vec<&str> = tokens
        .iter()
        .copied()
        .filter(|token| !is_letter(token) && !"-.*?~_!".contains(token))
        .collect();
    if options.format != Some(Format::Fasta) || options.keep_na || !tokens.iter().any(is_letter) {
        return Ok(());
    }
    refuse_missing("residue", &others)
}

/// Refuses a row of one token that is really other rows' tokens, with another separator or none.
fn refuse_joined(alphabet: &Alphabet, rows: &Sequences, options: &Options) -> Result<()> {
    let lone: BTreeSet<Symbol> =
        rows.iter().filter(|row| row.len() == 1).map(|row| row[0]).collect();
    if lone.is_empty() || options.split == Some(Splitter::Chars) {
        return Ok(());
    }
    let mut is_inner = vec![false; alphabet.len()];
    rows.iter()
        .filter(|row| row.len() > 1)
        .flatten()
        .for_each(|&symbol| is_inner[symbol as usize] = true);
    let inner = || alphabet.tokens().iter().zip(&is_inner).filter(|(_, is_inner)| **is_inner);
    let are_letters =
        inner().all(|(name, _)| name.starts_with(char::is_alphabetic) && name.chars().count() == 1);
    let splits = SEPARATORS.into_iter().chain(["/"]).map(|mark| Splitter::At(mark.into()));
    let splits: Vec<Splitter> =
        splits.chain([Splitter::Spaces]).chain(are_letters.then_some(Splitter::Chars)).collect();
    let is_known =
        |piece: &str| alphabet.symbol(piece).is_some_and(|symbol| is_inner[symbol as usize]);
    let is_vocabulary = inner().count() <= VOCABULARY;
    for name in lone
        .into_iter()
        .filter(|&symbol| is_vocabulary && !is_inner[symbol as usize])
        .map(|symbol| alphabet.token(symbol))
    {
        if let Some(other) = splits.iter().find(|split| pieces(name, split).all(is_known)) {
            let question = error!(
                "{} seems to hold several tokens, but is not written as other rows are",
                quoted(name)
            );
            let offer = |so_far: crate::Error, split: &Splitter| {
                so_far.offer("split", String::from(split.clone()), "")
            };
            return Err(options.split.iter().chain([other]).fold(question, offer));
        }
    }
    Ok(())
}
