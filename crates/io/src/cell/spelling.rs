//! Names that may not mean what they say: marks of missing values, and two spellings of one name.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::collections::HashMap;

use unicode_normalization::UnicodeNormalization;

use super::is_digits;
use super::names::{month, month_in_date};
use super::number::whole_number;
use crate::{LetterCase, Options};

/// What R, pandas, spreadsheets, databases, SPSS, Stata and TraMineR write for a missing value.
pub(crate) const MARKERS: [&str; 15] = [
    "NA", "<NA>", "N/A", "n/a", "#N/A", "#NV", "#NULL!", "NaN", "nan", "NULL", "null", "\\N", ".",
    "*", "%",
];

/// Among more names than this, some look alike by chance.
pub(crate) const VOCABULARY: usize = 1000;

/// The marker that `text` is, unless the options have settled what it means.
#[inline]
pub(crate) fn marker(text: &str, options: &Options) -> Option<&'static str> {
    let marker = MARKERS.into_iter().find(|marker| *marker == text)?;
    (!options.keep_na && !options.is_missing(text)).then_some(marker)
}

/// Whether the cell means the same as an empty one.
pub(crate) fn is_absent(cell: &str, options: &Options) -> bool {
    options.is_missing(cell) || marker(cell, options).is_some()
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

/// Whether `name` has the form of a spreadsheet's error in any language: `#REF!`, `#¿NOMBRE?`,
/// `#Н/Д`, `Err:502` or `#####`.
pub(crate) fn is_failed_formula(name: &str) -> bool {
    match name.strip_prefix('#') {
        Some(code) if code.contains(char::is_uppercase) && !code.contains(char::is_lowercase) => {
            code.ends_with(['!', '?']) || code.contains('/')
        }
        Some(code) => code.len() > 2 && code.bytes().all(|byte| byte == b'#'),
        None => name.strip_prefix("Err:").or(name.strip_prefix("Fehler:")).is_some_and(is_digits),
    }
}

/// Whether `text` has a form of the dates that spreadsheets make of `1-2` or `SEPT2`.
pub(crate) fn is_made_date(text: &str) -> bool {
    let is_short = |digits: &str| is_digits(digits) && digits.len() <= 2;
    let is_year = |it: &str| it.parse().is_ok_and(|year: u16| (1900..2100).contains(&year));
    // Other languages shorten a month with a point.
    let is_month = |word: &str| match text.ends_with('.') {
        true => month_in_date(word).is_some(),
        false => word.len() == 3 && month(word).is_some(),
    };
    let mut parts =
        text.trim_end_matches('.').split(['-', '/', '.']).take_while(|_| text.len() <= 10);
    match [(); 4].map(|()| parts.next()) {
        [Some(a), Some(b), None, _] => is_short(a) && is_month(b) || is_month(a) && is_short(b),
        [Some(a), Some(b), Some(c), None] if is_year(a) => is_short(b) && is_short(c),
        [Some(a), Some(b), Some(c), None] => is_short(a) && is_short(b) && is_year(c),
        _ => false,
    }
}

/// The text in Unicode's composed form, so that an accent matches however it was stored.
#[inline]
pub(crate) fn composed(text: &str) -> Cow<'_, str> {
    if text.is_ascii() || unicode_normalization::is_nfc(text) {
        text.into()
    } else {
        text.nfc().collect::<String>().into()
    }
}

/// The name with single spaces between its words, and in lower case if that is asked for.
pub(crate) fn tidy(name: &str, letter_case: Option<LetterCase>) -> Cow<'_, str> {
    let mut name = composed(name);
    if name.contains(char::is_whitespace) {
        name = name.split_whitespace().collect::<Vec<_>>().join(" ").into();
    }
    if letter_case == Some(LetterCase::Lower) { name.to_lowercase().into() } else { name }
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

/// Gives names that look alike the spelling with the fewest capitals, and then the most accents
/// and spaces.
pub(crate) fn merge(names: &mut [Cow<str>]) {
    let mut ranked = names.to_vec();
    let capitals = |name: &str| name.matches(char::is_uppercase).count();
    ranked.sort_by_cached_key(|name| (Reverse(capitals(name)), name.len(), name.clone()));
    let best: HashMap<_, _> = ranked.into_iter().map(|name| (likeness(&name), name)).collect();
    for name in names.iter_mut().filter(|name| !name.is_empty()) {
        *name = best[&likeness(name)].clone();
    }
}
