//! Finds the state columns of a wide table, in order of time.

use std::collections::{BTreeSet, HashMap, HashSet};

use seqlore_core::Setting;

use super::{Head, Sniffer};
use crate::cell::names::{folded, same_name};
use crate::cell::number::whole_number;
use crate::cell::series;
use crate::error::listed;
use crate::plan::States;
use crate::{Error, Format, Result};

/// Below this many rows, a table laid out as a model's was is not doubted for its values.
const FEW_ROWS: usize = 8;

/// Columns that may be the states.
#[derive(Default)]
struct Found {
    places: Vec<usize>,
    reach: usize,
    /// The columns among them that are not of their series.
    left_out: Vec<usize>,
    /// What to ask, unless a model knows the order.
    question: Option<Error>,
}

impl From<Vec<usize>> for Found {
    fn from(places: Vec<usize>) -> Self {
        Self { places, ..Self::default() }
    }
}

/// Whether a column has another use.
type Taken<'a> = &'a dyn Fn(usize) -> bool;

/// The columns of one channel, as the options or a model give them.
pub(super) struct Wanted<'a> {
    pub(super) text: Option<&'a str>,
    pub(super) channel: usize,
    pub(super) taken: Taken<'a>,
}

impl Sniffer<'_> {
    /// The state columns. Where no option names them, they are the `free` ones, if those fit.
    pub(super) fn states(
        &mut self,
        head: &Head,
        wanted: &Wanted,
        free: &[usize],
    ) -> Result<States> {
        let own = || match wanted.text {
            Some(text) => named(head, text, wanted.taken),
            None => self.unnamed(head, wanted.taken, free),
        };
        let like =
            self.options.like.as_ref().filter(|like| like.options.format == Some(Format::Wide));
        let channels = 1 + self.options.channels.len();
        if let Some(like) = like.filter(|like| 1 + like.options.channels.len() != channels) {
            let earlier = 1 + like.options.channels.len();
            let problem = error!("the number of channels must be the model's, {earlier}; check ");
            return Err(problem.naming("states"));
        }
        let like = like.map(|like| like.channel(wanted.channel));
        let mut found = match like.as_ref().filter(|_| self.given.states.is_none()) {
            Some((range, names)) if let Some(places) = remembered(head, range, names)? => {
                places.into()
            }
            Some((_, names)) => check_like(head, own()?, names)?,
            None => own()?,
        };
        if let Some(Ok(Some(known))) = like.map(|(range, names)| remembered(head, range, &names))
            && known.len() == found.places.len()
            && holds_all(&known, &found.places)
        {
            if known != found.places {
                self.report.note("the state columns were read in the model's order");
            }
            (found.places, found.question) = (known, None);
        }
        let Found { places, reach, left_out, question } = found;
        question.map_or(Ok(()), Err)?;
        if !left_out.is_empty() {
            let names = listed(&head.titles(&left_out));
            self.report.note(format!("columns that are not of the series were left out: {names}"));
        }
        let by_name = places_by_name(head);
        let is_own = |&place: &usize| by_name.get(&key(head.title(place))) == Some(&Some(place));
        let names = head.titles(if places.iter().all(is_own) { &places } else { &[] });
        let names = Vec::from_iter(names.into_iter().map(str::to_owned));
        Ok(States { positions: names.clone(), names, places, reach, channels: Vec::new() })
    }

    /// All `free` columns, if nothing speaks against their being states.
    fn unnamed(&self, head: &Head, taken: Taken, free: &[usize]) -> Result<Found> {
        let ([first, .., last] | [first @ last]) = *free else {
            return Err(head.refusal(error!("no column is left for the sequences")));
        };
        let is_like = self.was_wide() && head.header.is_none() && head.body.len() < FEW_ROWS;
        let is_trusted = is_like || self.given.format == Some(Format::Wide);
        let ids = [first, last].into_iter().find(|&place| head.holds_ids(place));
        let Some(odd) = ids.or_else(|| odd_column(head, free).filter(|_| !is_trusted)) else {
            return by_place(head, first, head.header.map_or(usize::MAX, |_| last), taken);
        };
        let doubt = ids.map_or("does not look like the states", |_| "looks like ids, not states");
        Err(head.refusal(error!("column {} {doubt}", head.shown(&[odd]))))
    }
}

/// The first of `columns` that does not look like one of the states.
fn odd_column(head: &Head, columns: &[usize]) -> Option<usize> {
    if head.header.is_some() {
        let family = |place: usize| series::family(head.title(place));
        let middle = family(columns[columns.len() / 2]);
        let mut names = head.titles(columns);
        let odd = columns.iter().copied().find(|&it| middle.is_none() || family(it) != middle);
        if odd.is_some() || series::counts_up(&names) {
            return odd;
        }
        names.reverse();
        if series::counts_up(&names) {
            return Some(columns[1]);
        }
    }
    // Late columns hold a few long rows, whose states may well be rare.
    let is_full = |place: &usize| 2 * head.values(*place).count() > head.body.len().max(2);
    apart(head, columns).into_iter().find(is_full)
}

/// Those of `columns` that share few of their values with the others.
pub(crate) fn apart(head: &Head, columns: &[usize]) -> Vec<usize> {
    let values = |place: usize| head.values(place).map(whole_number);
    // The only column that holds each value, or `None` if several do.
    let mut homes: HashMap<&str, Option<usize>> = HashMap::new();
    for &place in columns {
        for value in values(place) {
            let home = homes.entry(value).or_insert(Some(place));
            *home = home.filter(|&home| home == place);
        }
    }
    let own = |place: usize| values(place).filter(|value| homes[value].is_some()).count();
    columns.iter().copied().filter(|&place| 4 * own(place) > 3 * values(place).count()).collect()
}

/// A name without its letter case and punctuation, but for that between two numbers.
fn key(name: &str) -> (String, Option<String>) {
    (folded(name).collect(), series::family(name))
}

/// The place of each name, or `None` if it has several.
fn places_by_name(head: &Head) -> HashMap<(String, Option<String>), Option<usize>> {
    let mut places = HashMap::new();
    for (place, name) in head.header.iter().flat_map(|header| header.filled()) {
        places.entry(key(name)).and_modify(|one| *one = None).or_insert(Some(place));
    }
    places
}

/// The question about columns that are not in order of time.
fn disorder(head: &Head, places: &[usize]) -> Error {
    let names = head.titles(places);
    let ends =
        |order: Vec<usize>| format!("{}..{}", names[order[0]], names[order[order.len() - 1]]);
    let question = error!("the columns {} are not in order of time", listed(&names));
    let question = question.offer_each("states", series::in_order(&names).into_iter().map(ends));
    question.offer([Setting::to("states", names.join(","))], "to keep their order")
}

/// The columns that the option names, as a range or a list.
fn named(head: &Head, text: &str, taken: Taken) -> Result<Found> {
    if !text.contains("..") && text.contains(',') {
        return head.several("states", text).map(Found::from);
    }
    let (from, to, by_name) = head.range(text)?;
    if by_name && let Some(found) = series_between(head, from, to, taken)? {
        return Ok(found);
    } else if from > to {
        bail!("column {} comes after {}; swap them", head.shown(&[from]), head.shown(&[to]);
            to_some("states", "A,B,C") => "to list the columns in order of time");
    }
    by_place(head, from, to, taken)
}

/// The columns from one place to another, of which `usize::MAX` is the end of the row.
fn by_place(head: &Head, from: usize, to: usize, taken: Taken) -> Result<Found> {
    let reach = to.saturating_add(1);
    let mut places: Vec<usize> =
        (from..head.width.min(reach)).filter(|&place| !taken(place)).collect();
    if head.header.is_none() {
        return Ok(Found { reach, ..places.into() });
    }
    places.retain(|&place| !head.is_blank(place));
    let stem = places.first().and_then(|&place| series::stem(head.title(place)));
    let (members, others): (Vec<usize>, Vec<usize>) =
        places.iter().partition(|&&place| series::stem(head.title(place)) == stem);
    let names = head.titles(&members);
    // A last column that was asked for is a state, whatever it holds.
    let ends_in_series = to == usize::MAX || members.last() == places.last();
    // Times before an event count down to it: t-2, t-1, t0.
    let is_signed = !others.is_empty() && stem.is_some_and(|stem| stem.contains('-'));
    if members.len() < 2 || !ends_in_series || is_signed || !series::is_series(&names) {
        Ok(places.into())
    } else if !series::rises(&names) {
        Err(disorder(head, &members))
    } else if series::is_even(&names) && first_like_states(head, &members, &others).is_none() {
        without(head, &members, &others, None)
    } else {
        Ok(places.into())
    }
}

/// The first of `others` that mostly holds the states of `members`.
fn first_like_states(head: &Head, members: &[usize], others: &[usize]) -> Option<usize> {
    if others.is_empty() {
        return None;
    }
    let values = |place: usize| head.values(place).map(whole_number);
    let states: HashSet<&str> = members.iter().flat_map(|&place| values(place)).collect();
    others.iter().copied().find(|&place| {
        2 * values(place).filter(|value| states.contains(value)).count() > values(place).count()
    })
}

/// The first of `others` in a series that alternates with `members`, and whose values are mostly
/// written as their states are: the moves of `black1` between `white1` and `white2`.
fn first_of_like_series(head: &Head, members: &[usize], others: &[usize]) -> Option<usize> {
    let stem = |place: usize| series::stem(&head.name(place));
    let mut sizes: HashMap<String, usize> = HashMap::new();
    for stem in others.iter().filter_map(|&place| stem(place)) {
        *sizes.entry(stem).or_default() += 1;
    }
    sizes.retain(|_, size| *size + 1 >= members.len());
    let alternates = |place: &usize| stem(*place).is_some_and(|stem| sizes.contains_key(&stem));
    let mut numbered = others.iter().copied().filter(alternates).peekable();
    numbered.peek()?;
    let kind = |value: &str| [char::is_alphabetic, char::is_numeric].map(|is| value.contains(is));
    let kinds: HashSet<_> =
        members.iter().flat_map(|&place| head.values(place)).map(kind).collect();
    numbered.find(|&place| {
        let alike = head.values(place).filter(|value| kinds.contains(&kind(value)));
        2 * alike.count() > head.values(place).count()
    })
}

/// The `members` of a series without the `others` among them, unless one of those is `odd`.
fn without(head: &Head, members: &[usize], others: &[usize], odd: Option<usize>) -> Result<Found> {
    let Some(odd) = odd.or_else(|| first_of_like_series(head, members, others)) else {
        return Ok(Found { left_out: others.to_vec(), ..members.to_vec().into() });
    };
    let all = members.iter().chain(others).collect::<BTreeSet<_>>().into_iter();
    let all: Vec<String> = all.map(|place| (place + 1).to_string()).collect();
    bail!("column {} stands among the states but is not of their series", head.shown(&[odd]);
        to("states", head.titles(members).join(",")) => "to leave it out",
        to("states", all.join(",")) => "to take every column")
}

/// The series from one name to another, wherever its columns stand, if the two are of one.
fn series_between(head: &Head, from: usize, to: usize, taken: Taken) -> Result<Option<Found>> {
    let Some(stem) = series::stem(head.title(from)) else { return Ok(None) };
    let is_member = |place: &usize| series::stem(head.title(*place)).as_ref() == Some(&stem);
    if from == to || !is_member(&to) || taken(from) || taken(to) {
        return Ok(None);
    }
    let span = from.min(to)..=from.max(to);
    let free = (0..head.width).filter(|&place| !taken(place) && !head.is_blank(place));
    let (mut all, mut others): (Vec<usize>, Vec<usize>) = free.partition(is_member);
    others.retain(|place| span.contains(place));
    if !series::is_series(&head.titles(&all)) {
        all.retain(|place| span.contains(place));
    }
    if from > to {
        all.reverse();
    }
    let names = head.titles(&all);
    if !series::is_series(&names) {
        return Ok(None);
    }
    let mut members = Vec::from_iter(all.iter().copied().filter(|place| span.contains(place)));
    let mut question = None;
    if !series::rises(&names) {
        let order =
            Vec::from_iter(series::in_order(&names).into_iter().flatten().map(|it| all[it]));
        let rank = |end: usize| order.iter().position(|&place| place == end);
        let ranks = rank(from).zip(rank(to));
        match ranks.map(|(first, last)| (first < last, &order[first.min(last)..=first.max(last)])) {
            Some((true, between)) if holds_all(between, &members) => members = between.to_vec(),
            Some((false, _)) if from > to => return Ok(None),
            Some((false, between)) if between.iter().rev().eq(&members) => {
                // Lags and times before an event do count down.
                let is_usual = stem.contains('-') || stem.contains("lag");
                question = (!is_usual).then(|| disorder(head, &members));
            }
            None if series::rises(&head.titles(&members)) => {}
            _ => return Err(disorder(head, &members)),
        }
    }
    let is_even = series::is_even(&head.titles(&members));
    let doubtful = match first_like_states(head, &members, &others) {
        Some(_) if !is_even => return Ok(None),
        None if !is_even && members.len() == 2 && !others.is_empty() => return Ok(None),
        None if !is_even => others.first().copied(),
        like_states => like_states,
    };
    Ok(Some(Found { question, ..without(head, &members, &others, doubtful)? }))
}

fn holds_all(places: &[usize], wanted: &[usize]) -> bool {
    let places: HashSet<&usize> = places.iter().collect();
    wanted.iter().all(|place| places.contains(place))
}

/// The columns that a model's states came from, unless the file names its columns otherwise and
/// the model took them by their place.
fn remembered(head: &Head, range: &str, names: &[&str]) -> Result<Option<Vec<usize>>> {
    let (Some(header), Some(last)) = (head.header, names.last()) else { return Ok(None) };
    let places = places_by_name(head);
    let found: Vec<Option<usize>> =
        names.iter().map(|name| places.get(&key(name)).copied().flatten()).collect();
    let is_open = range.ends_with("..");
    let is_by_name = range.rsplit_once("..").is_none_or(|(_, end)| same_name(end, last));
    let mut states: Vec<usize> = found.iter().map_while(|&place| place).collect();
    let present = found.iter().flatten().count();
    if states.len() == found.len() || is_open && present > 0 && states.len() == present {
        // An open range takes in the times that have been added since.
        let mut longer = states.clone();
        let later = states.iter().max().map_or(0, |last| last + 1)..head.width;
        longer.extend(later.filter(|&place| series::stem(header.get(place)) == series::stem(last)));
        if is_open && series::rises(&head.titles(&longer)) {
            states = longer;
        }
        return Ok(Some(states));
    }
    let stretches = found.chunk_by(|a, b| a.is_some() == b.is_some());
    if !is_by_name && found[0].is_none() && stretches.count() <= 2 {
        return Ok(None);
    }
    let absent = names.iter().zip(&found).filter(|(_, place)| place.is_none());
    let absent: Vec<&str> = absent.map(|(name, _)| *name).collect();
    bail!(at header.line, "the file lacks or repeats the model's columns {}", listed(&absent);
        to_some("states", "FIRST..LAST") => "to name its own")
}

/// Fails if columns that a model took by their place were a series, and these are not.
fn check_like(head: &Head, found: Found, earlier: &[&str]) -> Result<Found> {
    let is_series = head.header.is_none() || series::is_series(&head.titles(&found.places));
    match is_series || !series::is_series(earlier) {
        true => Ok(found),
        false => Err(head.refusal(error!("the model's column {:?} is missing", earlier[0]))),
    }
}
