//! Finds how times are written, the columns by which a log is sorted, and those by which it
//! perhaps should be.

use super::header::Head;
use crate::cell::calendar::{DAY_SECONDS, Scale};
use crate::cell::is_digits;
use crate::cell::names::{self, is_one_of};
use crate::cell::number::whole_number;
use crate::cell::times::{Notation, Times, as_dates};
use crate::error::quoted;
use crate::options::NO_COLUMN;
use crate::plan::{Lack, Stamp, Timing, Twin};
use crate::{DateOrder, Options, Result, Unit};

const SAMPLE_CELLS: usize = 50;

/// Each rival costs as much memory as the log's own times.
const MOST_RIVALS: usize = 4;

const DATE_WORDS: [&str; 6] = ["date", "datum", "day", "tag", "fecha", "data"];
const CLOCK_WORDS: [&str; 7] = ["time", "uhrzeit", "zeit", "clock", "hour", "heure", "hora"];
const START_WORDS: [&str; 4] = ["started", "start", "beginn", "begin"];
const END_WORDS: [&str; 7] =
    ["completed", "complete", "finished", "finish", "ended", "ende", "end"];

/// How the times of a column are written. Numbers are dates if all of the sample fits that.
pub(super) fn notation(head: &Head, place: usize, options: &Options) -> Result<Notation> {
    let cells: Vec<&str> = head.values(place).map(whole_number).collect();
    let lengths = || cells.iter().map(|cell| cell.len());
    let (shortest, longest) = (lengths().min().unwrap_or(0), lengths().max().unwrap_or(0));
    let are_digits = cells.iter().all(|cell| is_digits(cell));
    // Where only the order matters, numbers that have the year first are in that already.
    let are_measured = options.begin.is_some() || options.keep_times;
    let sorted = |dates| if are_measured { dates } else { Notation::Plain };
    let fitting = |format: &str| {
        let notation = Notation::Format(format.into());
        as_dates(&cells, &notation, options).map(|_| notation).filter(|_| shortest == longest)
    };
    if let Some(format) = &options.time_format {
        return Ok(Notation::Format(format.clone()));
    } else if let Some(word) = counted_word(&cells, options) {
        return Ok(Notation::Counted(word.into()));
    } else if options.unit == Some(Unit::Number) || !matches!(longest, 6..=8 | 12 | 14) {
        return Ok(Notation::Plain);
    }
    let is_month = are_digits && longest == 6 && options.unit != Some(Unit::Week);
    Ok(match as_dates(&cells, &Notation::Packed, options).as_deref() {
        Some(_) if longest <= 8 && are_dotted_months(&cells) => Notation::Packed,
        Some(_)
            if are_digits && shortest >= 8 && fitting(&"%Y%m%d%H%M%S"[..longest - 2]).is_some() =>
        {
            sorted(Notation::Packed)
        }
        Some(_) if are_digits && shortest > 6 => Notation::Packed,
        _ if !are_digits || longest > 6 => Notation::Plain,
        _ if is_month && let Some(months) = fitting("%Y%m") => sorted(months),
        Some(_) if options.dates.is_some() => Notation::Packed,
        _ if let Some(weeks) = fitting("%G%V") => sorted(weeks),
        Some([only]) if only.order == Some(DateOrder::Ymd) => Notation::Packed,
        Some(_) => bail!("{} could be a date or a number", quoted(cells[0]);
            to("dates", "dmy"), to("dates", "mdy"), to("dates", "ymd"), to("unit", "number")),
        None => Notation::Plain,
    })
}

/// The word that leads a whole number in every cell, as in `wave 2` or `T10`, if that is no date.
fn counted_word<'a>(cells: &[&'a str], options: &Options) -> Option<&'a str> {
    let word = cells.first()?.trim_end_matches(|digit: char| digit.is_ascii_digit());
    let is_counted = |cell: &&str| cell.strip_prefix(word).is_some_and(is_digits);
    let is_date = || Times::new(&Notation::Plain, options).push(cells[0], 0).is_ok();
    let is_word = word.trim_end_matches([' ', '_']).chars().all(char::is_alphabetic);
    (is_word && !word.is_empty() && cells.iter().all(is_counted) && !is_date()).then_some(word)
}

/// Whether points stand between years and months. No number is written `2026.10` beside `2026.9`,
/// while `2026.1` beside `2026.09` has only lost its zero.
fn are_dotted_months(cells: &[&str]) -> bool {
    let lasts = || cells.iter().map(|cell| cell.split_once('.').map_or("", |halves| halves.1));
    lasts().all(is_digits) && (lasts().any(|it| it == "10") || lasts().all(|it| it.len() > 1))
}

/// How a log is sorted. The columns that are `taken` have another role.
pub(super) fn of(head: &Head, options: &Options, taken: impl Fn(usize) -> bool) -> Result<Timing> {
    let settled = |key| Ok(Timing { key, lacks: None, rivals: Vec::new() });
    let Some(given) = &options.time else {
        let mut rivals = likely_times(head, taken);
        rivals.truncate(MOST_RIVALS);
        return Ok(Timing { key: None, lacks: Some(Lack::Time), rivals });
    };
    let Some(place) = head.column(given)? else {
        let names = given.splitn(2, ',').filter(|name| name.trim() != NO_COLUMN);
        let mut places = names.map(|name| head.needed("time", name)).collect::<Result<Vec<_>>>()?;
        places.sort_by_key(|&place| Holds::of(head, place) == Some(Holds::Clocks));
        let key = places.first().map(|&time| stamp(head, time, places.get(1).copied(), options));
        return settled(key.transpose()?);
    };
    let columns = Columns::new(head, taken);
    let halves = Vec::from_iter(columns.pairs().filter(|it| place == it.0 || place == it.1));
    let has_clocks = |place: usize| columns.holds[place] == Some(Holds::Clocks);
    let sure = halves.iter().find(|&&pair| has_clocks(pair.1) && columns.are_twins(pair));
    if let (Some(&(date, clock)), None) = (sure, &options.time_format) {
        return settled(Some(stamp(head, date, Some(clock), options)?));
    }
    let is_clock = has_clocks(place) || halves.iter().any(|pair| pair.1 == place);
    let rival = |&(date, clock): &(usize, usize)| {
        let both = stamp(head, date, Some(clock), &Options::default()).ok()?;
        Some(Stamp { clock: both.clock.filter(|_| !is_clock), ..both })
    };
    Ok(Timing {
        key: Some(stamp(head, place, None, options)?),
        lacks: Some(if is_clock { Lack::Date } else { Lack::Clock }),
        rivals: halves.iter().filter_map(rival).take(MOST_RIVALS).collect(),
    })
}

/// The other end of the events, in a column that is named as the `key` is but for a word:
/// `start time` beside `end time`, or `start_timestamp` beside `time:timestamp`.
pub(super) fn twin(head: &Head, key: &Stamp) -> Option<Twin> {
    let holds_starts = name_without(head, key.time, &START_WORDS).is_none();
    let (own_words, their_words) = match holds_starts {
        true => (&END_WORDS[..], &START_WORDS[..]),
        false => (&START_WORDS[..], &END_WORDS[..]),
    };
    let find = |own: usize| {
        let whole_name = String::from_iter(names::folded(head.title(own)));
        let is_twin = |rest: String| match name_without(head, own, own_words) {
            Some(own_rest) => own_rest == rest,
            None => whole_name.ends_with(&rest),
        };
        let mut others = (0..head.width).filter(|&place| place != own);
        others.find(|&place| name_without(head, place, their_words).is_some_and(is_twin))
    };
    let time = find(key.time)?;
    let clock = if let Some(clock) = key.clock { Some(find(clock)?) } else { None };
    let stamp = Stamp { time, clock, notation: key.notation.clone(), choice: head.name(time) };
    Some(Twin { stamp, holds_starts })
}

/// The column's name without the first of `words` that it holds.
fn name_without(head: &Head, place: usize, words: &[&str]) -> Option<String> {
    let name: String = names::folded(head.title(place)).collect();
    words.iter().find(|word| name.contains(*word)).map(|word| name.replacen(word, "", 1))
}

fn stamp(head: &Head, time: usize, clock: Option<usize>, options: &Options) -> Result<Stamp> {
    let choice = Vec::from_iter([time].into_iter().chain(clock).map(|it| head.name(it))).join(",");
    Ok(Stamp { time, clock, notation: notation(head, time, options)?, choice })
}

/// The times that a log could be sorted by, the likeliest first.
pub(crate) fn likely_times(head: &Head, taken: impl Fn(usize) -> bool) -> Vec<Stamp> {
    let columns = Columns::new(head, taken);
    let twins = Vec::from_iter(columns.pairs().filter(|&pair| columns.are_twins(pair)));
    let is_named = |place: usize| is_one_of(head.title(place), names::TIMES);
    let is_single = |&place: &usize| match columns.holds[place] {
        _ if twins.iter().any(|pair| place == pair.0 || place == pair.1) => false,
        Some(Holds::Numbers) => is_named(place),
        holds => holds.is_some(),
    };
    let mut found: Vec<_> = twins.iter().map(|&(date, clock)| (date, Some(clock))).collect();
    found.extend((0..head.width).filter(is_single).map(|time| (time, None)));
    let is_coarse = |time: usize| columns.holds[time] != Some(Holds::Moments);
    found.sort_by_key(|&(time, clock)| (clock.is_none() && is_coarse(time), !is_named(time)));
    let stamp = |(time, clock)| stamp(head, time, clock, &Options::default()).ok();
    found.into_iter().filter_map(stamp).collect()
}

/// What a column's cells are, as far as they could be times.
#[derive(Clone, Copy, PartialEq)]
enum Holds {
    Moments,
    Dates,
    Clocks,
    Numbers,
}

impl Holds {
    /// What nearly all of the column's first cells are.
    fn of(head: &Head, place: usize) -> Option<Self> {
        let options = Options::default();
        let mut times =
            Times::new(&notation(head, place, &options).unwrap_or(Notation::Plain), &options);
        let cells = || head.values(place).take(SAMPLE_CELLS);
        times.look_ahead(cells());
        let mut misfits = cells().filter(|cell| times.push(cell, 0).is_err());
        let fits = misfits.nth(cells().count() / 10).is_none();
        let are_days = times.so_far().iter().all(|time| time.whole % DAY_SECONDS == 0);
        Some(match times.scale().filter(|_| fits)? {
            Scale::Number => Self::Numbers,
            Scale::Clock => Self::Clocks,
            Scale::Local if are_days => Self::Dates,
            _ => Self::Moments,
        })
    }
}

struct Columns<'a> {
    head: &'a Head<'a>,
    holds: Vec<Option<Holds>>,
}

impl<'a> Columns<'a> {
    fn new(head: &'a Head<'a>, taken: impl Fn(usize) -> bool) -> Self {
        let holds = |place| if taken(place) { None } else { Holds::of(head, place) };
        Self { head, holds: (0..head.width).map(holds).collect() }
    }

    /// Whether the names differ only as `start date` and `start time` do.
    fn are_twins(&self, (date, clock): (usize, usize)) -> bool {
        let rest = name_without(self.head, date, &DATE_WORDS);
        date != clock && rest.is_some() && rest == name_without(self.head, clock, &CLOCK_WORDS)
    }

    /// The dates and clocks that could belong together. Numbers need names that say so.
    fn pairs(&self) -> impl Iterator<Item = (usize, usize)> {
        let places = || 0..self.holds.len();
        let is_date = |&place: &usize| match self.holds[place] {
            Some(Holds::Numbers) => name_without(self.head, place, &["dat"]).is_some(),
            holds => holds == Some(Holds::Dates),
        };
        let pairs =
            places().filter(is_date).flat_map(move |date| places().map(move |clock| (date, clock)));
        pairs.filter(|&(date, clock)| match (self.holds[date], self.holds[clock]) {
            (Some(Holds::Dates), Some(Holds::Clocks)) => true,
            (_, Some(Holds::Clocks | Holds::Numbers)) => self.are_twins((date, clock)),
            _ => false,
        })
    }
}
