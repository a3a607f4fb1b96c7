//! Cuts the time that spells cover into steps of one token each.

use std::collections::BTreeSet;

use jiff::SignedDuration;
use jiff::civil::Date;

use super::times::{DAY_SECONDS, Scale};
use crate::{Error, Result, Unit};

/// Fewer dates than this can keep a rhythm by chance, unless it is the calendar's own.
const AMPLE_DATES: usize = 5;

/// Days are counted from 1 January of the year 0, a Saturday.
const FIRST_MONDAY: i64 = 2;

/// Maps numbers, months or days to steps.
#[derive(Clone, Copy)]
pub(super) struct Steps {
    pub(super) unit: Option<Unit>,
    /// Whether days are first turned into months.
    by_month: bool,
    size: i64,
    origin: i64,
    /// Whether a time names a whole step, as `2024-03-01` does March, and not a moment in it.
    pub(super) named: bool,
}

fn date(day: i64) -> Date {
    Date::ZERO.saturating_add(SignedDuration::from_secs(day * DAY_SECONDS))
}

pub(super) fn month_of(day: i64) -> i64 {
    let date = date(day);
    12 * i64::from(date.year()) + i64::from(date.month()) - 1
}

pub(super) fn first_day_of(month: i64) -> i64 {
    let date = Date::new((month / 12) as i16, (month % 12) as i8 + 1, 1).unwrap_or(Date::MAX);
    date.duration_since(Date::ZERO).as_secs() / DAY_SECONDS
}

impl Steps {
    /// The steps that were asked for, or else the longest that lose nothing of the `spells`.
    pub(super) fn new(
        scale: Scale,
        asked: Option<Unit>,
        spells: impl Iterator<Item = (i64, Option<i64>)> + Clone,
    ) -> Result<Self> {
        let plain = Self { unit: None, by_month: false, size: 1, origin: 0, named: true };
        let of = |unit| {
            let (size, by_month) = match unit {
                Unit::Year => (12, true),
                Unit::Quarter => (3, true),
                Unit::Month => (1, true),
                Unit::Week => (7, false),
                Unit::Day | Unit::Number => (1, false),
            };
            let origin = if unit == Unit::Week { FIRST_MONDAY } else { 0 };
            Self { unit: Some(unit), by_month, size, origin, named: size == 1 && !by_month }
        };
        let asked = asked.filter(|&unit| unit != Unit::Number).map(of);
        match (scale, asked) {
            (Scale::Number, _) => return Ok(plain),
            (Scale::Month, None) => return Ok(Self { unit: Some(Unit::Month), ..plain }),
            (Scale::Month, Some(steps)) if steps.by_month => {
                return Ok(Self { by_month: false, named: steps.size == 1, ..steps });
            }
            (Scale::Month, _) => {
                return Err(Error::new("the spells are in months, not days; add --unit month"));
            }
            _ => {}
        }
        let begins: BTreeSet<i64> = spells.clone().map(|spell| spell.0).collect();
        let ends: BTreeSet<i64> = spells.filter_map(|spell| spell.1).collect();
        if let Some(steps) = asked {
            return Ok(steps.fit(&begins, &ends).unwrap_or(steps));
        }
        let is_ample = begins.union(&ends).count() >= AMPLE_DATES;
        let fitting = [Unit::Year, Unit::Quarter, Unit::Month, Unit::Week]
            .map(of)
            .into_iter()
            .find_map(|steps| {
                let is_usual = matches!(steps.unit, Some(Unit::Year | Unit::Month))
                    && begins.iter().all(|&day| steps.starts(day) || steps.starts(day + 1));
                steps.fit(&begins, &ends).filter(|_| is_ample || is_usual)
            });
        Ok(fitting.unwrap_or(of(Unit::Day)))
    }

    /// These steps, shifted so that the spells cover whole ones, if they can be.
    fn fit(self, begins: &BTreeSet<i64>, ends: &BTreeSet<i64>) -> Option<Self> {
        let first = *begins.first()?;
        let steps = Self { origin: self.fine(first), ..self };
        let all = || begins.iter().chain(ends).copied();
        let on_one_day = !self.by_month
            || all().all(|day| date(day).day() == date(first).day())
            || all().all(|day| date(day + 1).day() == 1);
        let named = on_one_day && all().all(|day| (self.fine(day) - steps.origin) % self.size == 0);
        let covered = begins.iter().all(|&day| steps.starts(day))
            && ends.iter().all(|&day| steps.starts(day + 1));
        (named || covered).then_some(Self { named, ..steps })
    }

    fn fine(self, time: i64) -> i64 {
        if self.by_month { month_of(time) } else { time }
    }

    fn starts(self, time: i64) -> bool {
        self.holding(time) != self.holding(time - 1)
    }

    /// The step in which `time` lies.
    pub(super) fn holding(self, time: i64) -> i64 {
        (self.fine(time) - self.origin).div_euclid(self.size)
    }

    /// The first step of a spell that begins at `time`. A step has the state that it starts in.
    pub(super) fn first(self, time: i64) -> i64 {
        if self.named { self.holding(time) } else { self.holding(time - 1) + 1 }
    }
}
