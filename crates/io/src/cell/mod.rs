//! What the text of one cell says: a number, a time, a name, or several tokens.

pub(crate) mod calendar;
mod days;
pub(crate) mod guard;
pub(crate) mod names;
pub(crate) mod number;
pub(crate) mod series;
pub(crate) mod spelling;
pub(crate) mod split;
mod time_format;
pub(crate) mod times;

pub(crate) fn is_blank(character: char) -> bool {
    character <= ' ' || character.is_whitespace()
}

/// `str::trim`, with a short cut for the usual cell that needs none.
#[inline]
pub(crate) fn trimmed(text: &str) -> &str {
    let is_plain = |byte: Option<&u8>| byte.is_none_or(u8::is_ascii_graphic);
    if is_plain(text.as_bytes().first()) && is_plain(text.as_bytes().last()) {
        text
    } else {
        text.trim_matches(is_blank)
    }
}

pub(crate) fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// Whether the text has no letter and no digit.
pub(crate) fn is_sign(text: &str) -> bool {
    !text.contains(char::is_alphanumeric)
}

pub(crate) fn has_digit(text: &str) -> bool {
    text.bytes().any(|byte| byte.is_ascii_digit())
}

/// The text in parts: each run of digits, each run of letters, and each other character.
pub(crate) fn parts(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let first = text.chars().next()?;
        let goes_on = |next: char| {
            first.is_ascii_digit() && next.is_ascii_digit()
                || first.is_alphabetic() && next.is_alphabetic()
        };
        let length = text.find(|next| !goes_on(next)).unwrap_or(text.len());
        let part;
        (part, text) = text.split_at(length.max(first.len_utf8()));
        Some(part)
    })
}

/// A step in the life of an activity, after the XES standard.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Stage {
    Complete,
    Start,
    Abort,
    Other,
}

impl Stage {
    pub(crate) fn named(name: &str) -> Option<Self> {
        const NAMES: [(Stage, &[&str]); 5] = [
            (Stage::Complete, &["complete", "completed", "end"]),
            (Stage::Start, &["start", "started", "begin"]),
            (Stage::Abort, &["ate_abort", "pi_abort", "abort", "withdraw"]),
            (Stage::Other, &["schedule", "assign", "reassign", "suspend", "resume"]),
            (Stage::Other, &["autoskip", "manualskip"]),
        ];
        let is_in = |names: &[&str]| names.iter().any(|known| known.eq_ignore_ascii_case(name));
        NAMES.iter().find(|(_, names)| !name.is_empty() && is_in(names)).map(|(stage, _)| *stage)
    }
}
