//! Dates that are written as numbers, such as `28012026` and `202601`.

use jiff::civil::{Date, ISOWeekDate, Weekday};

use super::dates::Spelled;
use crate::error::quoted;
use crate::numbers::whole_number;
use crate::{DateOrder, Error, Result, Unit};

/// The years that make a column of numbers look like dates.
const YEARS: std::ops::Range<u32> = 1900..2100;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Packing {
    /// `20260128`
    YearFirst,
    /// `28012026` or `01282026`, perhaps without the leading zero.
    YearLast,
    /// `202601`
    Month,
    /// `202652`
    Week,
    /// `280126`, in any order.
    Short,
    /// `01.2026` or `2026.10`
    DottedMonth,
}

/// Whether all cells are a year and a month round a point. No number is written `2026.10`
/// beside `2026.9`, while `2026.1` beside `2026.09` has only lost its zero.
fn are_dotted_months<'a>(cells: impl Iterator<Item = &'a str> + Clone) -> bool {
    let halves = cells.map(|cell| cell.split_once('.').unwrap_or_default());
    let fits = |year: &str, month: &str| {
        year.parse().is_ok_and(|year| YEARS.contains(&year))
            && month.len() <= 2
            && month.parse().is_ok_and(|month| is_day(month, 1))
    };
    halves.clone().all(|(month, year)| year.len() == 4 && fits(year, month))
        || halves.clone().all(|(year, month)| fits(year, month))
            && (halves.clone().all(|(_, month)| month.len() == 2)
                || halves.clone().any(|(_, month)| month == "10"))
}

fn is_day(month: u32, day: u32) -> bool {
    (1..=12).contains(&month) && (1..=31).contains(&day)
}

impl Packing {
    /// The way in which all of `cells` are dates, if there is one. `order` may be worked out.
    pub(super) fn of<'a>(
        cells: impl Iterator<Item = &'a str> + Clone,
        unit: Option<Unit>,
        order: &mut Option<DateOrder>,
    ) -> Result<Option<Self>> {
        let cells = cells.map(whole_number);
        let all = |test: &dyn Fn(u32) -> bool| {
            cells.clone().all(|cell| cell.len() <= 8 && cell.parse().is_ok_and(test))
        };
        let Some(first) = cells.clone().next().filter(|_| unit != Some(Unit::Number)) else {
            return Ok(None);
        };
        let in_year =
            |most| all(&|n| YEARS.contains(&(n / 100)) && (1..=most).contains(&(n % 100)));
        let day_first = |year| all(&|n| is_day(n / year % 100, n / year / 100));
        let month_first = |year| all(&|n| is_day(n / year / 100, n / year % 100));
        let year_first = || all(&|n| is_day(n / 100 % 100, n % 100));
        let is_short =
            cells.clone().all(|cell| cell.len() <= 6) && cells.clone().any(|cell| cell.len() == 6);
        Ok(if are_dotted_months(cells.clone()) {
            Some(Self::DottedMonth)
        } else if all(&|n| YEARS.contains(&(n / 10_000))) && year_first() {
            Some(Self::YearFirst)
        } else if all(&|n| YEARS.contains(&(n % 10_000)))
            && (day_first(10_000) || month_first(10_000))
        {
            Some(Self::YearLast)
        } else if in_year(12) && unit != Some(Unit::Week) {
            Some(Self::Month)
        } else if is_short
            && order.is_some()
            && (day_first(100) || month_first(100) || year_first())
        {
            Some(Self::Short)
        } else if in_year(53) {
            Some(Self::Week)
        } else if is_short && (day_first(100) || month_first(100)) {
            return Err(Error::new(format!(
                "{} could be a date or a number; add --dates dmy, mdy or ymd, or --unit number",
                quoted(first)
            )));
        } else {
            (is_short && year_first()).then(|| {
                *order = Some(DateOrder::Ymd);
                Self::Short
            })
        })
    }

    /// Whether the numbers are in the order of their dates.
    pub(super) fn sorts(self) -> bool {
        matches!(self, Self::YearFirst | Self::Month | Self::Week)
    }

    pub(super) fn unpack(self, n: u32) -> Option<Spelled> {
        Some(match self {
            Self::YearFirst => Spelled::of(&[(n / 10_000, 4), (n / 100 % 100, 2), (n % 100, 2)]),
            Self::YearLast => {
                Spelled::of(&[(n / 1_000_000, 2), (n / 10_000 % 100, 2), (n % 10_000, 4)])
            }
            Self::Short => Spelled::of(&[(n / 10_000, 2), (n / 100 % 100, 2), (n % 100, 2)]),
            Self::Month => Spelled::of(&[(n / 100, 4), (n % 100, 2)]),
            Self::DottedMonth => return None,
            Self::Week => {
                let week =
                    ISOWeekDate::new((n / 100).try_into().ok()?, (n % 100) as i8, Weekday::Monday);
                let day = Date::from(week.ok()?);
                Spelled::of(&[
                    (day.year() as u32, 4),
                    (day.month() as u32, 2),
                    (day.day() as u32, 2),
                ])
            }
        })
    }
}
