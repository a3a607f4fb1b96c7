//! Cuts the time that spells cover into steps of one token each.

use std::collections::BTreeSet;

use jiff::civil::Date;

use crate::Unit;
use crate::cell::calendar::{date_of, day_of};

/// Fewer dates than this can keep a rhythm by chance, unless it is the calendar's own.
const AMPLE_DATES: usize = 5;

/// Days are counted from 1 January of 1970, a Thursday.
const FIRST_MONDAY: i64 = 4;

/// Maps numbers or days to steps.
#[derive(Clone, Copy)]
pub(super) struct Steps {
    pub(super) unit: Unit,
    origin: i64,
    /// Whether a time names a whole step, as `2024-03-01` does March, and not a moment in it.
    pub(super) named: bool,
}

fn month_of(day: i64) -> i64 {
    let date = date_of(day);
    12 * i64::from(date.year()) + i64::from(date.month()) - 1
}

/// The unit's length, and whether that is in months or else in days.
fn length(unit: Unit) -> (i64, bool) {
    match unit {
        Unit::Year => (12, true),
        Unit::Quarter => (3, true),
        Unit::Month => (1, true),
        Unit::Week => (7, false),
        Unit::Day | Unit::Number => (1, false),
    }
}

/// The time after the `unit` that begins at `time`.
pub(super) fn after(unit: Unit, time: i64) -> i64 {
    let (size, in_months) = length(unit);
    if !in_months {
        return time + size;
    }
    let month = month_of(time) + size;
    day_of(Date::new((month / 12) as i16, (month % 12) as i8 + 1, 1).unwrap_or(Date::MAX))
}

impl Steps {
    /// The steps that were `asked` for, or else the longest that lose nothing of the `spells`,
    /// whose times each name one `grain`.
    pub(super) fn new(grain: Unit, asked: Option<Unit>, spells: &[(i64, Option<i64>)]) -> Self {
        let origin = |unit| if unit == Unit::Week { FIRST_MONDAY } else { 0 };
        let of = |unit| Self { unit, origin: origin(unit), named: unit == grain };
        let asked = asked.filter(|&unit| unit != Unit::Number && grain != Unit::Number).map(of);
        if grain != Unit::Day {
            return asked.unwrap_or(of(grain));
        }
        let begins: BTreeSet<i64> = spells.iter().map(|spell| spell.0).collect();
        let ends: BTreeSet<i64> = spells.iter().filter_map(|spell| spell.1).collect();
        if let Some(steps) = asked {
            return steps.fit(&begins, &ends).unwrap_or(steps);
        }
        let is_ample = begins.union(&ends).count() >= AMPLE_DATES;
        let fitting = |steps: Self| {
            let is_usual = matches!(steps.unit, Unit::Year | Unit::Month)
                && begins.iter().all(|&day| steps.starts(day) || steps.starts(day + 1));
            steps.fit(&begins, &ends).filter(|_| is_ample || is_usual)
        };
        let longer = [Unit::Year, Unit::Quarter, Unit::Month, Unit::Week].map(of);
        longer.into_iter().find_map(fitting).unwrap_or(of(Unit::Day))
    }

    /// These steps, shifted so that the spells cover whole ones, if they can be.
    fn fit(self, begins: &BTreeSet<i64>, ends: &BTreeSet<i64>) -> Option<Self> {
        let (first, (size, in_months)) = (*begins.first()?, length(self.unit));
        let steps = Self { origin: self.fine(first), ..self };
        let all = || begins.iter().chain(ends).copied();
        let on_one_day = !in_months
            || all().all(|day| date_of(day).day() == date_of(first).day())
            || all().all(|day| date_of(day + 1).day() == 1);
        let named = on_one_day && all().all(|day| (self.fine(day) - steps.origin) % size == 0);
        let covered = begins.iter().all(|&day| steps.starts(day))
            && ends.iter().all(|&day| steps.starts(day + 1));
        (named || covered).then_some(Self { named, ..steps })
    }

    fn fine(self, time: i64) -> i64 {
        if length(self.unit).1 { month_of(time) } else { time }
    }

    fn starts(self, time: i64) -> bool {
        self.holding(time) != self.holding(time - 1)
    }

    /// The step in which `time` lies.
    pub(super) fn holding(self, time: i64) -> i64 {
        (self.fine(time) - self.origin).div_euclid(length(self.unit).0)
    }

    /// The first step of a spell that begins at `time`. A step has the state that it starts in.
    pub(super) fn first(self, time: i64) -> i64 {
        if self.named { self.holding(time) } else { self.holding(time - 1) + 1 }
    }
}
