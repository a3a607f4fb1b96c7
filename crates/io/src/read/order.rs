//! The times of a log's rows, and the doubts that they cast on its order.

use seqlore_core::{Time, TimeScale};

use super::cases::Cases;
use crate::cell::calendar::{DAY_SECONDS, NO_TIME, Scale};
use crate::cell::times::{Notation, Times};
use crate::error::quoted;
use crate::options::NO_COLUMN;
use crate::plan::{Lack, Stamp};
use crate::source::Row;
use crate::{Options, Result};

/// A clock may be a number: an hour, a part of a day, or digits up to `235959`.
const CLOCK_NUMBERS: std::ops::Range<i64> = 0..240_000;

/// A log is newest first if it steps back in time this many times as often as forward.
const MOSTLY: usize = 4;

/// The times from one column, or from a date and a clock.
pub(super) struct Stamps {
    /// The value of the option `time` that chooses them.
    pub(super) choice: String,
    pub(super) times: Times,
    clocks: Times,
}

impl Stamps {
    pub(super) fn new(stamp: &Stamp, options: &Options) -> Self {
        let [times, clocks] = [&stamp.notation, &Notation::Plain].map(|it| Times::new(it, options));
        Self { choice: stamp.choice.clone(), times, clocks }
    }

    pub(super) fn take(&mut self, rows: &[Row], stamp: &Stamp) -> Result<()> {
        self.times.look_ahead(rows.iter().map(|row| row.get(stamp.time)));
        self.clocks.look_ahead(rows.iter().filter_map(|row| Some(row.get(stamp.clock?))));
        rows.iter().try_for_each(|&row| self.push(row, stamp))
    }

    /// The same for a column that nobody asked for: a cell that holds no time is passed over.
    pub(super) fn watch(&mut self, rows: &[Row], stamp: Option<&Stamp>) {
        for &row in rows {
            let count = self.times.so_far().len() + 1;
            if let Some(stamp) = stamp.filter(|stamp| !row.get(stamp.time).is_empty()) {
                self.push(row, stamp).ok();
            }
            self.times.pad(count);
        }
    }

    #[inline]
    fn push(&mut self, row: Row, stamp: &Stamp) -> Result<()> {
        let Some(place) = stamp.clock else {
            return self.times.push(row.get(stamp.time), row.line);
        };
        let mut clock = self.clocks.read(row.get(place), row.line)?;
        self.times.push(row.get(stamp.time), row.line)?;
        let is_number =
            self.clocks.scale() == Some(&Scale::Number) && CLOCK_NUMBERS.contains(&{ clock.whole });
        if is_number {
            // A third of any such number is less than a day's seconds.
            let nanos = (clock.whole * 1_000_000_000 + i64::from(clock.nanos)) / 3;
            clock = Time { whole: nanos / 1_000_000_000, nanos: (nanos % 1_000_000_000) as u32 };
        }
        let seconds = if self.times.scale() == Some(&Scale::Number) { DAY_SECONDS } else { 1 };
        let mut fits = is_number || self.clocks.scale() == Some(&Scale::Clock);
        for date in self.times.latest() {
            let day = date.whole.saturating_mul(seconds);
            fits &= day % DAY_SECONDS == 0 && date.nanos == 0;
            *date = Time { whole: day.saturating_add(clock.whole), nanos: clock.nanos };
        }
        let cell = |place| quoted(row.get(place));
        if !fits {
            bail!(at row.line, "{} and {} are no date and clock", cell(stamp.time), cell(place));
        }
        Ok(())
    }

    /// What the times count, unless a plain number for a date or clock leaves only their order.
    pub(super) fn scale(&self) -> Option<TimeScale> {
        let scale = self.times.scale()?;
        let has_number = |clocks| [clocks, scale].contains(&&Scale::Number);
        (!self.clocks.scale().is_some_and(has_number)).then(|| scale.counts())
    }

    /// A case in which the time goes back, however the dates may be read.
    fn fall(&self, cases: &[&[u32]]) -> Option<usize> {
        let falls =
            |rows: &[u32], times: &[Time]| steps(&[rows], times).any(|(one, next)| one > next);
        let readings = self.times.readings().iter();
        readings.map(|reading| cases.iter().position(|rows| falls(rows, &reading.times))).min()?
    }

    pub(super) fn moves(&self, cases: &[&[u32]]) -> bool {
        steps(cases, self.times.so_far()).any(|(one, next)| one != next)
    }
}

/// Each two known times that follow one another in a case.
fn steps(cases: &[&[u32]], times: &[Time]) -> impl Iterator<Item = (Time, Time)> + Clone {
    cases.iter().flat_map(|rows| {
        let known = rows.iter().map(|&row| times[row as usize]).filter(|&time| time != NO_TIME);
        known.clone().zip(known.skip(1))
    })
}

/// Whether the log runs from newest to oldest, and whether it ever steps forward.
pub(super) fn direction(cases: &[&[u32]], times: &[Time]) -> (bool, bool) {
    let forward = steps(cases, times).filter(|(one, next)| one < next).count();
    (steps(cases, times).filter(|(one, next)| one > next).count() > MOSTLY * forward, forward > 0)
}

/// Asks if the `rivals`, which could make up for what the `key` lacks, would give another order.
pub(super) fn check(lack: Lack, key: Option<&Stamps>, rivals: &[Stamps], of: &Cases) -> Result<()> {
    let rows = &of.rows();
    let fallen = rivals.iter().find_map(|rival| Some((rival.fall(rows)?, &rival.choice)));
    let mut moving = rivals.iter().filter(|rival| rival.moves(rows));
    let passes_midnight = |key: &Stamps| {
        let mut falls = steps(rows, key.times.so_far()).filter(|(one, next)| one > next).peekable();
        key.times.scale() == Some(&Scale::Clock)
            && falls.peek().is_some()
            && falls.all(|(one, next)| one.whole - next.whole > DAY_SECONDS / 2)
    };
    let own = key.map_or("", |key| &key.choice);
    match (lack, fallen) {
        (Lack::Time, Some((case, choice))) if moving.all(|rival| rival.fall(rows).is_some()) => {
            bail!("the rows of case {} are not in order of time", of.id(case);
                to("time", choice) => "to sort", to("time", NO_COLUMN) => "to keep their order")
        }
        (Lack::Date, _) if let Some(both) = moving.next() => {
            bail!("the times are only clocks, and cases span several dates";
                to("time", &both.choice), to("time", format!("{NO_COLUMN},{own}")))
        }
        (Lack::Date, _) if key.is_some_and(passes_midnight) => {
            bail!("the times are only clocks, and seem to pass midnight";
                to("time", NO_COLUMN) => "for file order", to("time", format!("{NO_COLUMN},{own}")))
        }
        (Lack::Clock, Some((_, both))) => {
            bail!("the times are only dates, and another column could order a day's events";
                to("time", both), to("time", format!("{own},{NO_COLUMN}")))
        }
        _ => Ok(()),
    }
}
