//! Finds the state columns of a wide table, in order of time.

use std::collections::{HashMap, HashSet};
use std::ops::RangeInclusive;

use super::header::Head;
use super::names::{folded, same_name};
use super::{Roles, Row, series};
use crate::error::{listed, quoted};
use crate::numbers::whole_number;
use crate::{Error, Layout, Result};

const AS_A_LIST: &str = "list the columns in order of time, as in --states A,B,C";

/// The places of the states.
#[derive(Clone)]
pub(crate) struct States {
    pub(super) places: Vec<usize>,
    /// Without a header, later rows may be longer than the first ones: the last place they may use.
    pub(super) reach: usize,
    pub(super) notes: Vec<String>,
    /// What to ask, unless a model knows the order.
    pub(super) question: Option<String>,
}

impl States {
    fn at(places: Vec<usize>) -> Self {
        Self { places, reach: 0, notes: Vec::new(), question: None }
    }

    /// The row's states, the empty ones included.
    #[inline]
    pub(super) fn of<'a>(&self, row: Row<'a>, width: usize) -> impl Iterator<Item = &'a str> {
        let beyond = width..row.len().min(self.reach);
        // Only where the order is the file's do all later places lie past the row's end.
        let within = match self.reach {
            0 => &self.places[..],
            _ => &self.places[..self.places.partition_point(|&place| place < row.len())],
        };
        within.iter().copied().chain(beyond).map(move |place| row.get(place))
    }

    /// Takes the order of a model's columns, if these are the same ones.
    pub(super) fn follow(&mut self, head: &Head, layout: &Layout) {
        if let Ok(Some(known)) = remembered(head, layout)
            && known.places.len() == self.places.len()
            && holds_all(&known.places, &self.places)
        {
            if known.places != self.places {
                self.notes.push("the state columns were read in the model's order".to_owned());
            }
            (self.places, self.question) = (known.places, None);
        }
    }

    /// The names by which a later file's columns can be found, if each has one of its own.
    pub(super) fn names(&self, head: &Head) -> Vec<String> {
        let Some(header) = head.header else { return Vec::new() };
        let places = places_by_name(header);
        let name = |&place: &usize| {
            (places.get(&key(header.get(place))) == Some(&Some(place)))
                .then(|| header.get(place).to_owned())
        };
        self.places.iter().map(name).collect::<Option<_>>().unwrap_or_default()
    }
}

/// A name without its letter case and punctuation, but for that between two numbers.
fn key(name: &str) -> (String, Option<String>) {
    (folded(name).collect(), series::stem(name).map(|stem| stem.replace('-', "")))
}

type Places = HashMap<(String, Option<String>), Option<usize>>;

/// The place of each name, or `None` if it has several.
fn places_by_name(header: Row) -> Places {
    let mut places = HashMap::new();
    for (place, name) in header.filled() {
        places.entry(key(name)).and_modify(|one| *one = None).or_insert(Some(place));
    }
    places
}

fn names_at<'a>(header: Row<'a>, places: &[usize]) -> Vec<&'a str> {
    places.iter().map(|&place| header.get(place)).collect()
}

/// The columns that `--states` names, as a range or a list.
pub(super) fn named(head: &Head, text: &str, roles: &Roles) -> Result<States> {
    if !text.contains("..") && text.contains(',') {
        let places = text.split(',').map(|name| head.needed("states", name));
        return Ok(States::at(places.collect::<Result<_>>()?));
    }
    let (from, to, by_name) = head.range(text)?;
    if let (Some(header), true) = (head.header, by_name)
        && let Some(states) = series_between(head, header, from, to, roles)?
    {
        return Ok(states);
    } else if from > to {
        let (from, to) = (quoted(&head.name(from)), quoted(&head.name(to)));
        let advice = format!("swap them in --states, or if time runs to the left, {AS_A_LIST}");
        return Err(Error::new(format!("column {from} comes after {to}; {advice}")));
    }
    by_place(head, from, to, roles)
}

/// The columns from one place to another, of which `usize::MAX` is the end of the row.
pub(super) fn by_place(head: &Head, from: usize, to: usize, roles: &Roles) -> Result<States> {
    let end = head.width.min(to.saturating_add(1));
    let mut places: Vec<usize> = (from..end).filter(|&place| !roles.takes(place)).collect();
    let Some(header) = head.header else {
        return Ok(States { reach: to.saturating_add(1), ..States::at(places) });
    };
    places.retain(|&place| !head.is_blank(place));
    let stem = places.first().and_then(|&place| series::stem(header.get(place)));
    let (members, others): (Vec<usize>, Vec<usize>) =
        places.iter().partition(|&&place| series::stem(header.get(place)) == stem);
    let names = names_at(header, &members);
    // A last column that was asked for is a state, whatever it holds.
    let ends_in_series = to == usize::MAX || members.last() == places.last();
    // Times before an event count down to it: t-2, t-1, t0.
    let is_signed = !others.is_empty() && stem.is_some_and(|stem| stem.contains('-'));
    if members.len() < 2 || !ends_in_series || is_signed || !series::is_series(&names) {
        return Ok(States::at(places));
    } else if !series::rises(&names) {
        let advice = series::in_order(&names).map_or(AS_A_LIST.into(), |order| {
            let (first, last) = (names[order[0]], names[order[order.len() - 1]]);
            format!("give --states {first}..{last}, or {AS_A_LIST}")
        });
        let message = format!("the columns from {} are not in order; {advice}", quoted(names[0]));
        return Err(Error::at(header.line, message));
    }
    if series::is_even(&names) && first_like_states(head, &members, &others).is_none() {
        return match first_of_like_series(head, &members, &others) {
            Some(place) => Err(stands_among(head, header, place, &members, from..=end - 1)),
            None => Ok(without(header, members, &others)),
        };
    }
    Ok(States::at(places))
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
    others
        .iter()
        .filter_map(|&place| stem(place))
        .for_each(|stem| *sizes.entry(stem).or_default() += 1);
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

fn stands_among(
    head: &Head,
    header: Row,
    place: usize,
    members: &[usize],
    span: RangeInclusive<usize>,
) -> Error {
    let name = quoted(&head.name(place));
    let all = span.map(|place| (place + 1).to_string()).collect::<Vec<_>>().join(",");
    let series = names_at(header, members).join(",");
    Error::at(
        header.line,
        format!(
            "column {name} stands among the states but is not of their series; leave it out with \
             --states '{series}', or take every column with --states {all}"
        ),
    )
}

fn without(header: Row, places: Vec<usize>, others: &[usize]) -> States {
    let mut states = States::at(places);
    if !others.is_empty() {
        let names = listed(&names_at(header, others));
        states.notes.push(format!(
            "columns among the states that are not of their series were left out: {names}"
        ));
    }
    states
}

/// The series from one name to another, wherever its columns stand, if the two are of one.
fn series_between(
    head: &Head,
    header: Row,
    from: usize,
    to: usize,
    roles: &Roles,
) -> Result<Option<States>> {
    let stem = series::stem(header.get(from));
    let is_member = |place: &usize| series::stem(header.get(*place)) == stem;
    if stem.is_none() || from == to || !is_member(&to) || roles.takes(from) || roles.takes(to) {
        return Ok(None);
    }
    let span = from.min(to)..=from.max(to);
    let free = (0..head.width).filter(|&place| !roles.takes(place) && !head.is_blank(place));
    let (mut all, mut others): (Vec<usize>, Vec<usize>) = free.partition(is_member);
    others.retain(|place| span.contains(place));
    if !series::is_series(&names_at(header, &all)) {
        all.retain(|place| span.contains(place));
    }
    if from > to {
        all.reverse();
    }
    let names = names_at(header, &all);
    let inside: Vec<usize> = all.iter().copied().filter(|place| span.contains(place)).collect();
    let (first, last) = (quoted(header.get(from)), quoted(header.get(to)));
    let mut question = None;
    let members = if !series::is_series(&names) {
        return Ok(None);
    } else if series::rises(&names) {
        inside
    } else {
        let order = series::in_order(&names).unwrap_or_default();
        let order: Vec<usize> = order.into_iter().map(|place| all[place]).collect();
        let rank = |end: usize| order.iter().position(|&place| place == end);
        let ranks = rank(from).zip(rank(to));
        match ranks.map(|(first, last)| (first < last, &order[first.min(last)..=first.max(last)])) {
            Some((true, members)) if holds_all(members, &inside) => members.to_vec(),
            Some((false, _)) if from > to => return Ok(None),
            Some((false, members)) if members.iter().rev().eq(&inside) => {
                // Lags and times before an event do count down.
                let counts_down =
                    stem.as_ref().is_some_and(|stem| stem.contains('-') || stem.contains("lag"));
                question = (!counts_down).then(|| {
                    let (early, late) = (header.get(to), header.get(from));
                    let list = names_at(header, &inside).join(",");
                    format!(
                        "the columns count down from {first} to {last}; give --states \
                         '{early}..{late}' if time starts at {last}, or else --states '{list}'"
                    )
                });
                inside
            }
            None if series::rises(&names_at(header, &inside)) => inside,
            _ => {
                return Err(Error::at(
                    header.line,
                    format!(
                        "the columns from {first} to {last} are not in order; give --states the first \
                     and last in time, or {AS_A_LIST}"
                    ),
                ));
            }
        }
    };
    let is_even = series::is_even(&names_at(header, &members));
    let doubtful = match first_like_states(head, &members, &others) {
        Some(_) if !is_even => return Ok(None),
        None if !is_even && members.len() == 2 && !others.is_empty() => return Ok(None),
        None if !is_even => others.first().copied(),
        like_states => like_states,
    };
    if let Some(place) = doubtful.or_else(|| first_of_like_series(head, &members, &others)) {
        return Err(stands_among(head, header, place, &members, span));
    }
    Ok(Some(States { question, ..without(header, members, &others) }))
}

fn holds_all(places: &[usize], wanted: &[usize]) -> bool {
    let places: HashSet<&usize> = places.iter().collect();
    wanted.iter().all(|place| places.contains(place))
}

/// The columns that a model's states came from, unless the file names its columns otherwise and
/// the model took them by their place.
pub(super) fn remembered(head: &Head, layout: &Layout) -> Result<Option<States>> {
    let (Some(header), Some(last)) = (head.header, layout.columns.last()) else { return Ok(None) };
    let places = places_by_name(header);
    let found: Vec<Option<usize>> =
        layout.columns.iter().map(|name| places.get(&key(name)).copied().flatten()).collect();
    let range = layout.options.states.as_deref().unwrap_or("..");
    let is_open = range.ends_with("..");
    let is_by_name = range.rsplit_once("..").is_none_or(|(_, end)| same_name(end, last));
    let mut states: Vec<usize> = found.iter().map_while(|&place| place).collect();
    let present = found.iter().flatten().count();
    if states.len() == found.len() || is_open && present > 0 && states.len() == present {
        // An open range takes in the times that have been added since.
        let mut longer = states.clone();
        let later = states.iter().max().map_or(0, |last| last + 1)..head.width;
        longer.extend(later.filter(|&place| series::stem(header.get(place)) == series::stem(last)));
        if is_open && series::rises(&names_at(header, &longer)) {
            states = longer;
        }
        return Ok(Some(States::at(states)));
    }
    let stretches = found.chunk_by(|a, b| a.is_some() == b.is_some());
    if !is_by_name && found[0].is_none() && stretches.count() <= 2 {
        return Ok(None);
    }
    let absent = layout.columns.iter().zip(&found).filter(|(_, place)| place.is_none());
    let absent: Vec<&str> = absent.map(|(name, _)| name.as_str()).collect();
    Err(Error::at(
        header.line,
        format!(
            "the model's states are in columns {} to {}, and this file lacks or repeats {}; give it \
         each of them once, or name its own columns with --states",
            quoted(&layout.columns[0]),
            quoted(last),
            listed(&absent)
        ),
    ))
}

/// Fails if columns that a model took by their place were a series, and these are not.
pub(super) fn check_like(head: &Head, states: &States, layout: &Layout) -> Result<()> {
    let earlier: Vec<&str> = layout.columns.iter().map(String::as_str).collect();
    match head.header {
        Some(header)
            if series::is_series(&earlier)
                && !series::is_series(&names_at(header, &states.places)) =>
        {
            let problem =
                format!("there is no column {} for the model's states", quoted(earlier[0]));
            Err(super::suggest::refusal(head, &problem))
        }
        _ => Ok(()),
    }
}
