//! Decides which numbers of a column's dates are the day, the month and the year.

use jiff::civil::Date;

use crate::error::quoted;
use crate::{DateOrder, Error, MixedDates, Options, Result};

/// As in spreadsheets, two digits stand for 1930 to 2029.
const FIRST_YEAR: u32 = 1930;

/// Years of two digits that lie further apart than this may be in other centuries.
const SURE_YEARS: u32 = 40;

/// Dates from this year on stand for "not yet".
pub(super) const FAR_YEAR: u32 = 2099;

/// A year and its count of digits.
type Year = (u32, usize);

pub(super) struct Calendar {
    pub(super) order: Option<DateOrder>,
    first_year: Option<u16>,
    mixed: Option<MixedDates>,
    /// The lowest and the highest year.
    years: (u32, u32),
    has_short_years: bool,
    /// Whether a date with the year first, or last, has a day up to 12, or past it.
    days: [[bool; 2]; 2],
}

impl Calendar {
    pub(super) fn new(options: &Options) -> Self {
        Self {
            order: options.dates,
            first_year: options.first_year,
            mixed: options.mixed_dates,
            years: (u32::MAX, 0),
            has_short_years: false,
            days: Default::default(),
        }
    }

    /// The start of a day in seconds.
    #[inline]
    pub(super) fn midnight(&mut self, (year, digits): Year, month: u32, day: u32) -> Option<i64> {
        let year = match digits {
            4 => year,
            2 => {
                self.has_short_years = true;
                let first = self.first_year.map_or(FIRST_YEAR, u32::from);
                first + (year + 100 - first % 100) % 100
            }
            _ => return None,
        };
        let date =
            Date::new(year.try_into().ok()?, month.try_into().ok()?, day.try_into().ok()?).ok()?;
        if year < FAR_YEAR {
            self.years = (self.years.0.min(year), self.years.1.max(year));
        }
        Some(date.duration_since(Date::ZERO).as_secs())
    }

    /// A date such as `2024-01-31`, which is also how a workbook's own dates arrive.
    #[inline]
    pub(super) fn year_first(&mut self, year: Year, month: u32, day: u32) -> Option<i64> {
        self.days[0][usize::from(day > 12)] |= day != month && year.0 < FAR_YEAR;
        let swap = self.mixed == Some(MixedDates::Swap) && day <= 12;
        if swap { self.midnight(year, day, month) } else { self.midnight(year, month, day) }
    }

    /// The date under the known order; a date that fits only one order makes it known.
    /// Until then the day comes first, and the other reading is given too.
    pub(super) fn year_last(
        &mut self,
        first: u32,
        second: u32,
        year: Year,
    ) -> (Option<i64>, Option<i64>) {
        self.days[1][usize::from(first.max(second) > 12)] |= year.0 < FAR_YEAR;
        match self.order {
            Some(DateOrder::Mdy) => return (self.midnight(year, first, second), None),
            Some(_) => return (self.midnight(year, second, first), None),
            None => {}
        }
        match (self.midnight(year, second, first), self.midnight(year, first, second)) {
            (Some(one), Some(other)) => (Some(one), (one != other).then_some(other)),
            (None, None) => (None, None),
            (day_first, month_first) => {
                self.order =
                    Some(if day_first.is_some() { DateOrder::Dmy } else { DateOrder::Mdy });
                (day_first.or(month_first), None)
            }
        }
    }

    /// Asks about what only the whole column shows. `example` is one of its dates.
    pub(super) fn check(&self, example: &str) -> Result<()> {
        let (lowest, highest) = self.years;
        if self.mixed.is_none() && self.days == [[true, false], [false, true]] {
            Err(Error::new(
                "the dates with a day up to 12 are spelled unlike the rest, as when a spreadsheet \
                 has swapped their day and month; add --mixed-dates swap to undo that, or \
                 --mixed-dates keep if they are right",
            ))
        } else if self.first_year.is_none()
            && self.has_short_years
            && highest > lowest.saturating_add(SURE_YEARS)
        {
            Err(Error::new(format!(
                "years of two digits leave the century open, as in {}; add --first-year {lowest} \
                 if the dates run from {lowest} to {highest}, or else give the earliest year",
                quoted(example)
            )))
        } else {
            Ok(())
        }
    }
}
