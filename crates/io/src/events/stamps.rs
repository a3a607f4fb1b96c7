//! The times of a log's rows, from one column or from a date and a clock.

use super::times::{DAY_SECONDS, Scale, Time, Times};
use crate::error::quoted;
use crate::table::Row;
use crate::{DateOrder, Error, Options, Result};

/// A clock may be a number: an hour, a part of a day, or digits up to `235959`.
const CLOCK_NUMBERS: std::ops::Range<i64> = 0..240_000;

/// Days lie this many times further apart than they should, to leave room for those numbers.
const STRETCH: i64 = 3;

/// The places of the columns that hold a time.
#[derive(Clone, Copy)]
pub(crate) struct Stamp {
    pub(crate) time: usize,
    pub(crate) clock: Option<usize>,
}

/// Why columns that `--time` does not name are watched.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Lacks {
    Time,
    Date,
    Clock,
    Nothing,
}

/// How a log is sorted.
#[derive(Clone)]
pub(crate) struct Timing {
    pub(crate) key: Option<Stamp>,
    pub(crate) lacks: Lacks,
    /// Columns that could make up for it, each with the value of `--time` that uses it.
    pub(crate) rivals: Vec<(Stamp, String)>,
    /// The value of `--time` that declines them.
    pub(crate) alone: String,
}

/// What a column's cells are, as far as they could be times.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Holds {
    Moments,
    Dates,
    Clocks,
    /// Numbers, and whether they could be times of day.
    Numbers(bool),
}

impl Holds {
    /// What nearly all of `cells` are.
    pub(crate) fn of(cells: &[&str]) -> Option<Self> {
        [None, Some(DateOrder::Dmy), Some(DateOrder::Ymd)].into_iter().find_map(|dates| {
            let mut times = Times::new(&Options { dates, ..Options::default() });
            times.learn(cells.iter().copied(), false).ok()?;
            let read = cells.iter().filter_map(|cell| Some(times.read(cell, 0).ok()?.whole));
            let read: Vec<i64> = read.collect();
            Some(match times.scale.filter(|_| 10 * read.len() >= 9 * cells.len())? {
                Scale::Number => {
                    Self::Numbers(read.iter().all(|time| CLOCK_NUMBERS.contains(time)))
                }
                Scale::Clock => Self::Clocks,
                Scale::Local if read.iter().all(|time| time % DAY_SECONDS == 0) => Self::Dates,
                _ => Self::Moments,
            })
        })
    }
}

pub(super) struct Stamps {
    pub(super) places: Stamp,
    pub(super) times: Times,
    clocks: Times,
}

impl Stamps {
    pub(super) fn new(places: Stamp, options: &Options) -> Self {
        Self { places, times: Times::new(options), clocks: Times::new(options) }
    }

    pub(super) fn learn(&mut self, rows: &[Row]) -> Result<()> {
        let learned = self.times.learn(rows.iter().map(|row| row.get(self.places.time)), false);
        learned.map_err(|error| error.on_line(rows.first().map_or(1, |row| row.line)))?;
        if let Some(place) = self.places.clock {
            self.clocks.learn_marks(rows.iter().map(|row| row.get(place)));
        }
        Ok(())
    }

    #[inline]
    pub(super) fn read(&mut self, row: Row) -> Result<Time> {
        let date = self.times.read(row.get(self.places.time), row.line)?;
        match self.places.clock {
            None => Ok(date),
            Some(place) => self.join(date, row.get(place), row),
        }
    }

    fn join(&mut self, date: Time, text: &str, row: Row) -> Result<Time> {
        let clock = self.clocks.read(text, row.line);
        let clock = if text.is_empty() { None } else { Some(clock?) };
        let stretch = match (self.clocks.scale, clock) {
            (Some(Scale::Clock), Some(_)) => 1,
            (Some(Scale::Number), Some(clock)) if CLOCK_NUMBERS.contains(&clock.whole) => STRETCH,
            _ => 0,
        };
        let seconds = match self.times.scale {
            Some(Scale::Number) if date.nanos == 0 => DAY_SECONDS,
            Some(Scale::Local) if date.whole % DAY_SECONDS == 0 => 1,
            _ => 0,
        };
        let Some(clock) = clock.filter(|_| stretch * seconds > 0) else {
            let [date, clock] = [row.get(self.places.time), text].map(quoted);
            let message = format!(
                "{date} and {clock} are not a date and a time of day; correct them, or sort by \
                 one column with --time COL,none"
            );
            return Err(Error::at(row.line, message));
        };
        let join = |day: i64| day.saturating_mul(stretch * seconds).saturating_add(clock.whole);
        Ok(Time {
            whole: join(date.whole),
            nanos: clock.nanos,
            month_first: date.month_first.map(join),
        })
    }
}

/// Follows a column of times by which the log is not sorted, to see how it moves within cases.
pub(super) struct Watch {
    pub(super) stamps: Stamps,
    /// The value of `--time` that would sort by it.
    pub(super) flag: String,
    /// Each case's latest seconds, with the day first and with the month first, and nanoseconds.
    latest: Vec<Option<([i64; 2], u32)>>,
    /// The first line on which it goes back, under those two readings.
    falls: [Option<u64>; 2],
    pub(super) moves: bool,
}

impl Watch {
    pub(super) fn new(places: Stamp, flag: String, options: &Options) -> Self {
        let stamps = Stamps::new(places, options);
        Self { stamps, flag, latest: Vec::new(), falls: [None; 2], moves: false }
    }

    /// Cells that hold no time are passed over: nobody asked for this column.
    pub(super) fn take(&mut self, rows: &[Row], cases: &[u32]) {
        if self.falls.iter().all(Option::is_some) || self.stamps.learn(rows).is_err() {
            return;
        }
        for (row, &case) in rows.iter().zip(cases) {
            let is_filled = !row.get(self.stamps.places.time).is_empty();
            let Some(Ok(time)) = is_filled.then(|| self.stamps.read(*row)) else { continue };
            let now = ([time.whole, time.month_first.unwrap_or(time.whole)], time.nanos);
            self.latest.resize(self.latest.len().max(case as usize + 1), None);
            let Some(before) = self.latest[case as usize].replace(now) else { continue };
            self.moves |= now != before;
            for reading in 0..2 {
                if (now.0[reading], now.1) < (before.0[reading], before.1) {
                    self.falls[reading].get_or_insert(row.line);
                }
            }
        }
    }

    /// A line on which the time goes back within a case, however the dates may be read.
    pub(super) fn fall(&self) -> Option<u64> {
        match self.stamps.times.order() {
            Some(order) => self.falls[usize::from(order == DateOrder::Mdy)],
            None => self.falls[1].and(self.falls[0]),
        }
    }
}
