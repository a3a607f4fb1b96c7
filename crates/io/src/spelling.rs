//! Names that may not mean what they say: marks of missing values, and two spellings of one name.

use std::collections::HashMap;

use seqlore_core::{Alphabet, Sequences};
use unicode_normalization::UnicodeNormalization;

use crate::error::quoted;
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
const VOCABULARY: usize = 1000;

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
    Error::new(format!(
        "{marker:?} could be a {kind} or mark a missing value; add --missing '{marker}' or --keep-na"
    ))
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
            let tails = rows.iter().map(|row| row.iter().skip_while(|&&other| other != symbol));
            tails.clone().flatten().all(|&other| other == symbol)
                && tails.map(Iterator::count).any(|length| length != 1)
        })
    };
    MARKERS.into_iter().find(pads).map_or(Ok(()), |marker| Err(missing_or("token", marker)))
}

/// The name with single spaces between its words, and in lower case if that is asked for.
pub(crate) fn tidy(name: &str, letter_case: Option<LetterCase>) -> String {
    let name = composed(name).split_whitespace().collect::<Vec<_>>().join(" ");
    if letter_case == Some(LetterCase::Lower) { name.to_lowercase() } else { name }
}

/// The tidy names, and the place among them of each of `names`.
pub(crate) fn tidied(names: &Alphabet, letter_case: Option<LetterCase>) -> (Alphabet, Vec<u32>) {
    let mut merged = Alphabet::new();
    let places =
        names.tokens().iter().map(|name| merged.intern(&tidy(name, letter_case))).collect();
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
    if names.len() > VOCABULARY || options.letter_case.is_some() {
        return Ok(());
    }
    let mut seen = HashMap::new();
    let mut names = names.iter().filter(|name| name.chars().count() >= letters);
    let plain = |name: &str| name.strip_suffix('.').unwrap_or(name).nfkc().collect::<String>();
    let twins = names.find_map(|name| Some((seen.insert(plain(name).to_lowercase(), name)?, name)));
    let Some((one, other)) = twins else { return Ok(()) };
    let advice = if one.to_lowercase() == other.to_lowercase() {
        "differ only in letter case; add --letter-case lower"
    } else {
        "look alike; spell them alike"
    };
    let (one, other) = (quoted(one), quoted(other));
    Err(Error::new(format!(
        "{one} and {other} {advice} if they are one {kind}, or else add --letter-case keep"
    )))
}
