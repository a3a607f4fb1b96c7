//! Finds the columns by which an event log is sorted, and those by which it perhaps should be.

use super::header::Head;
use super::names::{self, is_one_of};
use super::suggest::shell;
use crate::Result;
use crate::error::quoted;
use crate::events::{Holds, Lacks, Stamp, Timing};

const SAMPLE_CELLS: usize = 50;

/// Stands in `--time` for no column.
const NONE: &str = "none";

const DATE_WORDS: [&str; 6] = ["date", "datum", "day", "tag", "fecha", "data"];
const CLOCK_WORDS: [&str; 7] = ["time", "uhrzeit", "zeit", "clock", "hour", "heure", "hora"];

impl Timing {
    /// `taken` are the columns that have another role.
    pub(super) fn find(head: &Head, given: Option<&str>, taken: &[Option<usize>]) -> Result<Self> {
        let settled =
            |key| Self { key, lacks: Lacks::Nothing, rivals: Vec::new(), alone: NONE.into() };
        let Some(given) = given else {
            let rivals = Columns::new(head, taken).stamps();
            return Ok(Self { lacks: Lacks::Time, rivals, ..settled(None) });
        };
        let Some(place) = head.column(given)? else {
            let (one, other) = given.split_once(',').unwrap_or((given, NONE));
            let names = [one, other].into_iter().map(str::trim).filter(|&name| name != NONE);
            let mut places =
                names.map(|name| head.needed("time", name)).collect::<Result<Vec<_>>>()?;
            places.sort_by_key(|&place| holds(head, place) == Some(Holds::Clocks));
            return Ok(settled(
                places.first().map(|&time| Stamp { time, clock: places.get(1).copied() }),
            ));
        };
        let key = Some(Stamp { time: place, clock: None });
        let columns = Columns::new(head, taken);
        let halves = columns.pairs().filter(|&(date, clock)| place == date || place == clock);
        let halves: Vec<(usize, usize)> = halves.collect();
        if let Some(&(time, clock)) = halves.iter().find(|&&pair| columns.is_sure(pair)) {
            return Ok(settled(Some(Stamp { time, clock: Some(clock) })));
        }
        let name = head.name(place);
        let is_clock = columns.holds[place] == Some(Holds::Clocks)
            || halves.iter().any(|pair| pair.1 == place);
        let (lacks, alone) = match is_clock {
            true => (Lacks::Date, format!("{NONE},{name}")),
            false => (Lacks::Clock, format!("{name},{NONE}")),
        };
        let rival = |&(time, clock): &(usize, usize)| {
            let both = Stamp { time, clock: Some(clock) };
            (if is_clock { Stamp { time, clock: None } } else { both }, flag(head, both))
        };
        Ok(Self { key, lacks, rivals: halves.iter().map(rival).collect(), alone: shell(&alone) })
    }

    pub(super) fn columns(&self) -> impl Iterator<Item = usize> + use<> {
        self.key.into_iter().flat_map(|key| [Some(key.time), key.clock]).flatten()
    }

    pub(super) fn description(&self, head: &Head) -> String {
        let name = |place| match head.header {
            Some(_) => quoted(&head.name(place)),
            None => head.name(place),
        };
        let names: Vec<String> = self.columns().map(name).collect();
        self.key.map_or("in file order".into(), |_| format!("sorted by {}", names.join(" and ")))
    }
}

/// The likeliest value of `--time`, as a shell needs it.
pub(super) fn suggestion(head: &Head, taken: &[Option<usize>]) -> Option<String> {
    Columns::new(head, taken).stamps().into_iter().next().map(|(_, flag)| flag)
}

fn flag(head: &Head, stamp: Stamp) -> String {
    let clock = stamp.clock.map_or(String::new(), |clock| format!(",{}", head.name(clock)));
    shell(&(head.name(stamp.time) + &clock))
}

fn holds(head: &Head, place: usize) -> Option<Holds> {
    Holds::of(&head.values(place).take(SAMPLE_CELLS).collect::<Vec<_>>())
}

struct Columns<'a> {
    head: &'a Head<'a>,
    holds: Vec<Option<Holds>>,
}

impl<'a> Columns<'a> {
    fn new(head: &'a Head<'a>, taken: &[Option<usize>]) -> Self {
        let free = |place| if taken.contains(&Some(place)) { None } else { holds(head, place) };
        Self { head, holds: (0..head.width).map(free).collect() }
    }

    /// Whether the names differ only as `start date` and `start time` do.
    fn are_twins(&self, (date, clock): (usize, usize)) -> bool {
        let rest = |place: usize, words: &[&str]| {
            let name: String = names::folded(&self.head.name(place)).collect();
            words.iter().find(|word| name.contains(*word)).map(|word| name.replacen(word, "", 1))
        };
        rest(date, &DATE_WORDS).is_some_and(|date| Some(date) == rest(clock, &CLOCK_WORDS))
    }

    fn is_sure(&self, pair: (usize, usize)) -> bool {
        self.holds[pair.1] == Some(Holds::Clocks) && self.are_twins(pair)
    }

    /// The dates and clocks that could belong together. Numbers need names that say so.
    fn pairs(&self) -> impl Iterator<Item = (usize, usize)> {
        let places = || (0..self.holds.len()).filter(|&place| self.holds[place].is_some());
        let dates = places().filter(|&place| {
            let is_named =
                || names::folded(&self.head.name(place)).collect::<String>().contains("dat");
            self.holds[place] == Some(Holds::Dates) || is_named()
        });
        dates.flat_map(move |date| places().map(move |clock| (date, clock))).filter(|&pair| match (
            self.holds[pair.0],
            self.holds[pair.1],
        ) {
            (Some(Holds::Dates), Some(Holds::Clocks)) => true,
            (
                Some(Holds::Dates | Holds::Numbers(_)),
                Some(Holds::Clocks | Holds::Numbers(true)),
            ) => pair.0 != pair.1 && self.are_twins(pair),
            _ => false,
        })
    }

    /// The times that the log could be sorted by, the likeliest first.
    fn stamps(&self) -> Vec<(Stamp, String)> {
        let twins: Vec<(usize, usize)> =
            self.pairs().filter(|&pair| self.are_twins(pair)).collect();
        let is_named = |place: usize| is_one_of(&self.head.name(place), names::TIMES);
        let is_single = |&place: &usize| match self.holds[place] {
            _ if twins.iter().any(|pair| place == pair.0 || place == pair.1) => false,
            Some(Holds::Numbers(_)) => is_named(place),
            holds => holds.is_some(),
        };
        let singles =
            (0..self.holds.len()).filter(is_single).map(|time| Stamp { time, clock: None });
        let both = twins.iter().map(|&(time, clock)| Stamp { time, clock: Some(clock) });
        let mut stamps: Vec<Stamp> = both.chain(singles).collect();
        stamps.sort_by_key(|stamp| {
            let is_fine = stamp.clock.is_some() || self.holds[stamp.time] == Some(Holds::Moments);
            (!is_fine, !is_named(stamp.time))
        });
        stamps.into_iter().map(|stamp| (stamp, flag(self.head, stamp))).collect()
    }
}
