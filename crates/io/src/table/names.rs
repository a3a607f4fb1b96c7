//! What the names in a header say about their columns.

use unicode_normalization::UnicodeNormalization;

pub(super) const IDS: &[&str] =
    &["id", "name", "key", "entry", "person", "subject", "index", "row"];
pub(super) const LABELS: &[&str] = &["label", "class", "group", "category", "target", "outcome"];
pub(super) const SEQUENCES: &[&str] =
    &["sequence", "sequences", "seq", "tokens", "text", "trace", "path"];
pub(super) const CASES: &[&str] = &[
    "case",
    "caseid",
    "caseconceptname",
    "session",
    "sessionid",
    "user",
    "userid",
    "fall",
    "fallid",
];
pub(super) const EVENTS: &[&str] =
    &["activity", "activityid", "event", "conceptname", "action", "state", "status", "aktivität"];
pub(super) const TIMES: &[&str] = &["time", "timestamp", "date", "datetime", "zeit", "datum"];
pub(super) const BEGINS: &[&str] = &["begin", "start", "from"];
pub(super) const ENDS: &[&str] = &["end", "stop", "to", "until"];

const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];

/// The German spellings that begin no English name.
const GERMAN_MONTHS: [(&str, i8); 7] = [
    ("mrz", 3),
    ("märz", 3),
    ("mai", 5),
    ("juni", 6),
    ("juli", 7),
    ("oktober", 10),
    ("dezember", 12),
];

/// The letters and digits, in lower case.
pub(super) fn folded(name: &str) -> impl Iterator<Item = char> {
    name.nfc().filter(|letter| letter.is_alphanumeric()).flat_map(char::to_lowercase)
}

/// Whether two names differ at most in letter case, spaces and punctuation.
pub(super) fn same_name(one: &str, other: &str) -> bool {
    one == other || folded(one).next().is_some() && folded(one).eq(folded(other))
}

/// The one of `names` that `name` is most likely a slip for.
pub(super) fn nearest<'a>(name: &str, names: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let short = |name: &str| folded(name).take(60).collect::<String>();
    let wanted = short(name);
    let slips = wanted.chars().count().div_ceil(4);
    let near = names.filter_map(|name| {
        let other = short(name);
        let distance = strsim::osa_distance(&wanted, &other);
        let is_part = wanted.len().min(other.len()) > 2
            && (other.contains(&wanted) || wanted.contains(&other));
        (distance <= slips && distance < wanted.len() || is_part).then_some((distance, name))
    });
    near.min_by_key(|(distance, _)| *distance).map(|(_, name)| name)
}

/// Whether two cells are the usual names of a label or id, and of a sequence.
pub(crate) fn name_two_columns(one: &str, other: &str) -> bool {
    let describes = |name| is_usual_name(name) || is_one_of(name, IDS) || is_one_of(name, LABELS);
    describes(one) && is_one_of(other, SEQUENCES) || describes(other) && is_one_of(one, SEQUENCES)
}

pub(super) fn is_one_of(name: &str, usual: &[&str]) -> bool {
    usual.iter().any(|usual| same_name(name, usual))
}

/// Whether `name` is one that tables often give to a column, and seldom to a state.
pub(crate) fn is_usual_name(name: &str) -> bool {
    let others = ["label", "class", "weight", "case", "caseid", "activity", "timestamp"];
    name.len() < 40 && (is_id(name) || is_one_of(name, &SEQUENCES[..4]) || is_one_of(name, &others))
}

pub(super) fn is_id(name: &str) -> bool {
    let lower = name.to_lowercase();
    lower == "id" || [" id", "_id", ".id"].iter().any(|end| lower.ends_with(end))
}

/// The month, from 1, that a word of three letters or more begins.
pub(crate) fn month(word: &str) -> Option<i8> {
    let begins = |month: &&str| {
        month.get(..word.len()).is_some_and(|start| start.eq_ignore_ascii_case(word))
    };
    let mut months = MONTHS.into_iter().zip(1..).chain(GERMAN_MONTHS);
    months.find(|(month, _)| word.len() >= 3 && begins(month)).map(|(_, number)| number)
}

/// What the names of a series have in common, such as `t` in `t1` and `t2`.
pub(super) fn series(name: &str) -> Option<String> {
    let letters: String = folded(name).filter(|letter| letter.is_alphabetic()).collect();
    let is_dated = month(&letters).is_some();
    (is_dated || name.contains(|digit: char| digit.is_ascii_digit()))
        .then(|| if is_dated { String::new() } else { letters })
}

/// Whether there are several names, all in one series.
pub(super) fn is_series(names: &[&str]) -> bool {
    let first = names.first().and_then(|name| series(name));
    names.len() > 1 && first.is_some() && names.iter().all(|name| series(name) == first)
}

fn number(name: &&str) -> Option<u32> {
    name.trim_matches(|digit: char| !digit.is_ascii_digit()).parse().ok()
}

/// Whether the names hold numbers that rise by one, as in `15, 16, 17` or `t1, t2`.
pub(super) fn counts_up(names: &[&str]) -> bool {
    let numbers: Option<Vec<u32>> = names.iter().map(number).collect();
    is_series(names)
        && numbers
            .is_some_and(|all| all.windows(2).all(|pair| pair[1].checked_sub(pair[0]) == Some(1)))
}
