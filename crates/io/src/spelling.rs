//! Names that may not mean what they say: marks of missing values, and two spellings of one name.

use std::cmp::Reverse;
use std::collections::HashMap;

use seqlore_core::{Alphabet, Sequences, Symbol};
use unicode_normalization::UnicodeNormalization;

use crate::error::quoted;
use crate::numbers::whole_number;
use crate::tokens::composed;
use crate::{Error, LetterCase, Options, Result};

/// What R, pandas, spreadsheets, databases, SPSS, Stata and TraMineR write for a missing value.
const MARKERS: [&str; 15] = [
    "NA", "<NA>", "N/A", "n/a", "#N/A", "#NV", "#NULL!", "NaN", "nan", "NULL", "null", "\\N", ".",
    "*", "%",
];

const FAILED_FORMULAS: [&str; 7] =
    ["#DIV/0!", "#NAME?", "#NUM!", "#REF!", "#VALUE!", "#BEZUG!", "#WERT!"];

/// Among more names than this, some differ only in letter case by chance.
pub(crate) const VOCABULARY: usize = 1000;

/// A set of markers.
#[derive(Clone, Copy, Default)]
pub(crate) struct Markers(u16);

impl Markers {
    /// The marker that `text` is, unless the options have settled what it means.
    #[inline]
    pub(crate) fn of(text: &str, options: &Options) -> Option<Self> {
        let [b'N' | b'n' | b'<' | b'#' | b'\\' | b'.' | b'*' | b'%', ..] = text.as_bytes() else {
            return None;
        };
        let place = MARKERS.iter().position(|marker| *marker == text)?;
        (!options.keep_na && !options.is_missing(text)).then_some(Self(1 << place))
    }

    pub(crate) fn add(&mut self, other: Self) {
        self.0 |= other.0;
    }

    pub(crate) fn iter(self) -> impl Iterator<Item = &'static str> {
        (0..MARKERS.len()).filter(move |place| self.0 >> place & 1 == 1).map(|place| MARKERS[place])
    }

    /// Refuses a marker that is spelled like the other `names`, as `NA` is beside `EU` and `APAC`.
    pub(crate) fn refuse_among(self, kind: &str, names: &[String]) -> Result<()> {
        let names = || names.iter().filter(|name| *name != crate::GAP);
        let is_code = |name: &String| {
            (2..=5).contains(&name.len()) && name.bytes().all(|byte| byte.is_ascii_uppercase())
        };
        let blends_in = |marker: &&str| match *marker {
            "NA" | "NULL" => 2 * names().filter(|name| is_code(name)).count() > names().count(),
            "null" => names().any(|name| name.starts_with(char::is_lowercase)),
            "." | "*" | "%" => {
                names().any(|name| matches!(name.as_bytes(), [only] if only.is_ascii_punctuation()))
            }
            _ => false,
        };
        self.iter().find(blends_in).map_or(Ok(()), |marker| Err(missing_or(kind, marker)))
    }
}

pub(crate) fn missing_or(kind: &str, marker: &str) -> Error {
    marks_or(kind, &[marker])
}

fn marks_or(kind: &str, marks: &[&str]) -> Error {
    let flag = |mark: &&str| {
        // After a space, the command line would take `--` for a flag.
        let joint = if mark.starts_with("--") { '=' } else { ' ' };
        format!("--missing{joint}'{mark}'")
    };
    let names: Vec<String> = marks.iter().map(|mark| quoted(mark)).collect();
    let flags: Vec<String> = marks.iter().map(flag).collect();
    Error::new(format!(
        "{} could be a {kind} or mark a missing value; add {} or --keep-na",
        names.join(" or "),
        flags.join(" ")
    ))
}

pub(crate) fn refuse_marks(kind: &str, marks: &[String]) -> Result<()> {
    let marks: Vec<&str> = marks.iter().map(String::as_str).collect();
    if marks.is_empty() { Ok(()) } else { Err(marks_or(kind, &marks)) }
}

/// Whether people type `name` for a missing value: dashes, a question mark, or some form of n/a.
pub(crate) fn is_placeholder(name: &str) -> bool {
    let is_spelled = |word: &str| {
        let letters = name.bytes().filter(|byte| !b"./ #()<>[]".contains(byte));
        letters.map(|byte| byte.to_ascii_lowercase()).eq(word.bytes())
    };
    name.chars().all(|sign| matches!(sign, '-' | '–' | '—' | '?' | '_' | '.' | '…'))
        || ["na", "nan", "null"].into_iter().any(is_spelled)
        || name.contains('.') && is_spelled("ka")
}

/// The placeholders that stand out among `names`, as `-` does not beside `+`, nor `Na` beside `Cl`.
pub(crate) fn placeholders(names: &[String], options: &Options) -> Vec<String> {
    if options.keep_na || names.len() > VOCABULARY {
        return Vec::new();
    }
    let (marks, others): (Vec<&String>, Vec<&String>) =
        names.iter().partition(|name| is_placeholder(name));
    let is_sign = |name: &&String| !name.contains(char::is_alphanumeric);
    let has_signs = others.iter().any(is_sign);
    let are_short = 2 * others.iter().filter(|name| name.len() <= 3).count() > others.len();
    let stands_out = |mark: &&String| match is_sign(mark) {
        true => !has_signs,
        false => !are_short || !mark.chars().all(char::is_alphabetic),
    };
    // Where a marker is a name, as in a FASTA header, it has been settled already.
    let marks = marks.into_iter().filter(|mark| !MARKERS.contains(&mark.as_str()));
    marks.filter(stands_out).cloned().collect()
}

/// Whether no other symbol ever follows `symbol`.
pub(crate) fn only_ends_rows(symbol: Symbol, rows: &Sequences) -> bool {
    rows.iter().all(|row| row.windows(2).all(|pair| pair[0] != symbol || pair[1] == symbol))
}

/// Among words a marker is a word, but not plainly so if it fills all rows up to one length.
pub(crate) fn refuse_padding(
    alphabet: &Alphabet,
    rows: &Sequences,
    options: &Options,
) -> Result<()> {
    if rows.iter().any(|row| row.len() != rows[0].len()) {
        return Ok(());
    }
    let pads = |marker: &&str| {
        Markers::of(marker, options).and(alphabet.symbol(marker)).is_some_and(|symbol| {
            let tail = |row: &[Symbol]| row.iter().filter(|&&other| other == symbol).count();
            only_ends_rows(symbol, rows) && rows.iter().any(|row| tail(row) != 1)
        })
    };
    MARKERS.into_iter().find(pads).map_or(Ok(()), |marker| Err(missing_or("token", marker)))
}

/// The name with single spaces between its words, and in lower case if that is asked for.
pub(crate) fn tidy(name: &str, letter_case: Option<LetterCase>) -> String {
    let name = composed(name).split_whitespace().collect::<Vec<_>>().join(" ");
    if letter_case == Some(LetterCase::Lower) { name.to_lowercase() } else { name }
}

/// What the spellings of one name share. They differ in letter case, accents, the width of their
/// letters, a final full stop or `.0`, and the space, hyphen or underscore between words.
pub(crate) fn likeness(name: &str) -> String {
    let name = whole_number(name);
    let name = name.strip_suffix('.').filter(|rest| !rest.is_empty()).unwrap_or(name);
    // Single letters are codes, and in short names an accent is all that tells two apart.
    let length = name.chars().count();
    if length == 1 {
        return name.nfkc().collect();
    }
    let is_accent = |mark: &char| length > 3 && ('\u{300}'..='\u{36f}').contains(mark);
    let letters = name.nfkd().filter(|mark| !is_accent(mark)).flat_map(char::to_lowercase);
    let letters: Vec<char> = letters.collect();
    let joins_words = |place: usize| match letters.get(place.wrapping_sub(1)..place + 2) {
        Some(&[before, ' ' | '-' | '_' | '‐' | '–', after]) => {
            before.is_alphabetic() && after.is_alphabetic()
        }
        _ => false,
    };
    (0..letters.len()).filter(|&place| !joins_words(place)).map(|place| letters[place]).collect()
}

/// The tidy names, and the place among them of each of `names`.
pub(crate) fn tidied(names: &Alphabet, letter_case: Option<LetterCase>) -> (Alphabet, Vec<u32>) {
    let mut names: Vec<String> =
        names.tokens().iter().map(|name| tidy(name, letter_case)).collect();
    if letter_case == Some(LetterCase::Merge) {
        // The spelling that stays has the fewest capitals, and then the most accents and spaces.
        let mut ranked = names.clone();
        let capitals = |name: &str| name.matches(char::is_uppercase).count();
        ranked.sort_by_cached_key(|name| (Reverse(capitals(name)), name.len(), name.clone()));
        let best: HashMap<_, _> = ranked.iter().map(|name| (likeness(name), name)).collect();
        names.iter_mut().for_each(|name| *name = best[&likeness(name)].clone());
    }
    let mut merged = Alphabet::new();
    let places = names.iter().map(|name| merged.intern(name)).collect();
    (merged, places)
}

/// Refuses a spreadsheet's failed formula, and two spellings of at least `letters` characters.
pub(crate) fn refuse_slips(
    kind: &str,
    names: &[String],
    letters: usize,
    options: &Options,
) -> Result<()> {
    let has_failed = |name: &&String| FAILED_FORMULAS.contains(&name.as_str());
    if let Some(name) = names.iter().find(has_failed).filter(|_| !options.keep_na) {
        return Err(missing_or(kind, name));
    }
    if names.len() > VOCABULARY || options.letter_case == Some(LetterCase::Keep) {
        return Ok(());
    }
    let letters = if options.letter_case.is_some() { 2 } else { letters };
    let mut seen = HashMap::new();
    let mut names = names.iter().filter(|name| name.chars().count() >= letters);
    let twins =
        names.find_map(|name| Some((seen.insert(likeness(name).to_lowercase(), name)?, name)));
    let Some((one, other)) = twins else { return Ok(()) };
    let advice = if one.to_lowercase() == other.to_lowercase() {
        "differ only in letter case; add --letter-case lower"
    } else {
        "look alike; add --letter-case merge"
    };
    let (one, other) = (quoted(one), quoted(other));
    Err(Error::new(format!(
        "{one} and {other} {advice} if they are one {kind}, or else add --letter-case keep"
    )))
}
