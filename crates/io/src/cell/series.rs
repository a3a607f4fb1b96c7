//! The order of time among the names of a series, such as `t1`, `Sep.93` or `2024-01`.

use super::names::month;
use super::{is_digits, parts};

/// A name taken apart.
struct Term {
    /// The letters and signs, with `#` for each number and `@` for a month.
    stem: String,
    /// The numbers with their counts of digits, which is 0 for a month.
    fields: Vec<(u64, usize)>,
}

impl Term {
    fn of(name: &str) -> Option<Self> {
        let (mut stem, mut fields) = (String::new(), Vec::new());
        for part in parts(name) {
            if is_digits(part) {
                fields.push((part.parse().ok()?, part.len()));
                stem.push('#');
            } else if let Some(month) = month(part) {
                fields.push((month as u64, 0));
                stem.push('@');
            } else if part.starts_with(char::is_alphabetic) || part == "-" && fields.is_empty() {
                stem += &part.to_lowercase();
            }
        }
        (!fields.is_empty()).then_some(Self { stem, fields })
    }
}

/// What a name shares with the others of its series.
pub(crate) fn stem(name: &str) -> Option<String> {
    Term::of(name).map(|term| term.stem)
}

/// The stem without its minus signs, which `t-1` shares with `t0`.
pub(crate) fn family(name: &str) -> Option<String> {
    stem(name).map(|stem| stem.replace('-', ""))
}

/// Whether the names are of one family and hold numbers that rise by one, as `t1` and `t2` do.
pub(crate) fn counts_up(names: &[&str]) -> bool {
    let number = |name: &str| name.trim_matches(|digit: char| !digit.is_ascii_digit()).parse().ok();
    let follows = |pair: &[&str]| {
        let next: Option<u32> = number(pair[0]).and_then(|number: u32| number.checked_add(1));
        next.is_some() && next == number(pair[1]) && family(pair[0]) == family(pair[1])
    };
    names.len() > 1 && names.windows(2).all(follows)
}

/// For each way to read `names`, a key for each of them. None, unless they are one series and no
/// time comes twice.
fn readings(names: &[&str]) -> Vec<Vec<Vec<u64>>> {
    let terms: Option<Vec<Term>> = names.iter().map(|name| Term::of(name)).collect();
    let is_one = |terms: &Vec<Term>| terms.iter().all(|term| term.stem == terms[0].stem);
    let Some(terms) = terms.filter(|terms| !terms.is_empty() && is_one(terms)) else {
        return Vec::new();
    };
    let count = terms[0].fields.len();
    let has_month = terms[0].stem.contains('@');
    let is_year = |&field: &usize| {
        terms.iter().all(|term| term.fields[field].1 == 4)
            || has_month && terms.iter().any(|term| term.fields[field].0 > 31)
    };
    // A date may begin with its year, its day or its month; a time of day follows it.
    let leads: &[&[usize]] = match count {
        1 => &[&[0]],
        2 => &[&[0, 1], &[1, 0]],
        _ => &[&[0, 1, 2], &[2, 1, 0], &[2, 0, 1]],
    };
    let has_year = leads.iter().any(|lead| is_year(&lead[0]));
    let leads = leads.iter().filter(|lead| !has_year || is_year(&lead[0]));
    let keys = |lead: &&[usize]| {
        let order = || lead.iter().copied().chain(lead.len()..count);
        terms.iter().map(|term| order().map(|field| term.fields[field].0).collect()).collect()
    };
    let mut readings: Vec<Vec<Vec<u64>>> = leads.map(keys).collect();
    if count == 2 && !has_month && names[0].contains(['.', ',']) {
        let decimal = |term: &Term| {
            let (fraction, digits) = term.fields[1];
            let scale = 10u64.pow(9u32.saturating_sub(digits as u32));
            vec![term.fields[0].0, fraction.saturating_mul(scale)]
        };
        readings.push(terms.iter().map(decimal).collect());
    }
    readings.retain(|keys| ranking(keys).windows(2).all(|pair| keys[pair[0]] != keys[pair[1]]));
    readings
}

fn ranking(keys: &[Vec<u64>]) -> Vec<usize> {
    let mut places: Vec<usize> = (0..keys.len()).collect();
    places.sort_by_key(|&place| &keys[place]);
    places
}

/// Whether the names are one series in which no time comes twice.
pub(crate) fn is_series(names: &[&str]) -> bool {
    !readings(names).is_empty()
}

/// Whether time runs forward. It may start again once, as months, hours and short years do.
pub(crate) fn rises(names: &[&str]) -> bool {
    readings(names).iter().any(|keys| {
        let falls = keys.windows(2).filter(|pair| pair[0] > pair[1]).count();
        let can_wrap = keys.len() > 2 || stem(names[0]).is_some_and(|stem| stem.contains('@'));
        falls == 0 || falls == 1 && can_wrap && keys.last() < keys.first()
    })
}

/// The places of the names in order of time, if every way to read them gives the same.
pub(crate) fn in_order(names: &[&str]) -> Option<Vec<usize>> {
    let orders: Vec<Vec<usize>> = readings(names).iter().map(|keys| ranking(keys)).collect();
    let backward = orders.iter().find(|order| order.iter().rev().is_sorted());
    let agreed = orders.first().filter(|first| orders.iter().all(|order| order == *first));
    backward.or(agreed).cloned()
}

/// Whether the series goes in even steps, so that no name of another form is missing from it.
pub(crate) fn is_even(names: &[&str]) -> bool {
    let Some(keys) = readings(names).into_iter().next() else { return false };
    let varies = |&field: &usize| keys.iter().any(|key| key[field] != keys[0][field]);
    let [field] = (0..keys[0].len()).filter(varies).collect::<Vec<_>>()[..] else {
        return keys.len() > 2;
    };
    let mut numbers: Vec<u64> = keys.iter().map(|key| key[field]).collect();
    numbers.sort_unstable();
    let step = if numbers.len() > 2 { numbers[1] - numbers[0] } else { 1 };
    numbers.windows(2).all(|pair| pair[1] - pair[0] == step)
}
