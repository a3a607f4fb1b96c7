//! Puts the times of one column on one scale.

use jiff::civil::Date;

use super::dates::Spelled;
use crate::error::quoted;
use crate::numbers::Numbers;
use crate::{DateOrder, Error, Options, Result};

pub(super) const DAY_SECONDS: i64 = 86_400;

/// A point in time.
#[derive(Clone, Copy, Default)]
pub(super) struct Time {
    /// Seconds, or the whole part of a number, or months.
    pub(super) whole: i64,
    pub(super) nanos: u32,
    /// The seconds if the month comes first, while that is in doubt.
    pub(super) month_first: Option<i64>,
}

/// The kinds of time, no two of which can be compared.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Scale {
    Number,
    Month,
    Clock,
    Local,
    Zoned,
}

impl Scale {
    fn name(self) -> &'static str {
        match self {
            Self::Number => "a number",
            Self::Month => "a month",
            Self::Clock => "a time of day",
            Self::Local => "a date without a zone",
            Self::Zoned => "a date with a zone",
        }
    }
}

pub(super) struct Times {
    pub(super) scale: Option<Scale>,
    pub(super) order: Option<DateOrder>,
    numbers: Numbers,
    /// The first date that could be read in two ways, with its line.
    doubt: Option<(u64, String)>,
}

impl Times {
    pub(super) fn new(options: &Options) -> Self {
        Self { scale: None, order: options.dates, numbers: Numbers::new(options), doubt: None }
    }

    /// Looks ahead for the decimal mark, in case the times are numbers.
    pub(super) fn learn<'a>(&mut self, cells: impl Iterator<Item = &'a str>) {
        if matches!(self.scale, None | Some(Scale::Number)) {
            self.numbers.learn(cells);
        }
    }

    pub(super) fn read(&mut self, text: &str, line: u64) -> Result<Time> {
        let (scale, time) = self.parse(text).map_err(|error| error.on_line(line))?;
        let earlier = *self.scale.get_or_insert(scale);
        if earlier != scale {
            let (text, scale, earlier) = (quoted(text), scale.name(), earlier.name());
            return Err(Error::at(
                line,
                format!(
                    "{text} is {scale}, but an earlier time is {earlier}; write all times in one way"
                ),
            ));
        }
        if time.month_first.is_some() && self.doubt.is_none() {
            self.doubt = Some((line, text.to_owned()));
        }
        Ok(time)
    }

    /// The question to ask if no date has shown whether the day or the month comes first.
    pub(super) fn question(&self) -> Option<Error> {
        let (line, text) = self.doubt.as_ref().filter(|_| self.order.is_none())?;
        Some(Error::at(
            *line,
            format!(
                "day and month cannot be told apart in {}; add --dates dmy or --dates mdy",
                quoted(text)
            ),
        ))
    }

    fn parse(&mut self, text: &str) -> Result<(Scale, Time)> {
        if matches!(self.scale, None | Some(Scale::Number))
            && let Some(time) = self.number(text)?
        {
            return Ok((Scale::Number, time));
        }
        let dated = Spelled::parse(text).map(|spelled| self.date(&spelled, text)).transpose()?;
        dated.flatten().ok_or_else(|| {
            let text = if text.is_empty() { "an empty cell".into() } else { quoted(text) };
            let order = self
                .order
                .map_or(String::new(), |order| format!(" (the dates are read as {order})"));
            Error::new(format!(
                "{text} is not a time{order}; write all times as numbers, or as dates such as \
                 2024-01-31 13:45:00+01:00"
            ))
        })
    }

    /// Whole and fraction are read apart, since a float would merge close time stamps.
    fn number(&self, text: &str) -> Result<Option<Time>> {
        if let Ok(whole) = text.parse() {
            return Ok(Some(Time { whole, ..Time::default() }));
        }
        let Some(plain) = self.numbers.plain(text)? else { return Ok(None) };
        let float = |text: &str| text.parse::<f64>().unwrap_or(0.0);
        let exact = plain.find('.').filter(|_| !plain.contains(['-', 'e', 'E']));
        let exact =
            exact.and_then(|point| Some((plain[..point].parse().ok()?, float(&plain[point..]))));
        let value = float(&plain);
        let (whole, fraction) = exact.unwrap_or((value.floor() as i64, value - value.floor()));
        let nanos = ((fraction * 1e9).round() as u32).min(999_999_999);
        Ok((value.abs() < 9e18).then_some(Time { whole, nanos, month_first: None }))
    }

    fn date(&mut self, spelled: &Spelled, text: &str) -> Result<Option<(Scale, Time)>> {
        let time = |whole, month_first| Time { whole, nanos: spelled.nanos, month_first };
        let month_of = |year: u32, month: u32| {
            let is_month = (1..=12).contains(&month) && spelled.clock.is_none();
            Ok(is_month.then(|| (Scale::Month, time(i64::from(12 * year + month), None))))
        };
        let year_first = self.order == Some(DateOrder::Ymd);
        let (date, other) = match (spelled.numbers(), spelled.month_name.map(|month| month as u32))
        {
            ([], None) => {
                return Ok(spelled
                    .clock
                    .map(|clock| (Scale::Clock, time(clock - spelled.offset.unwrap_or(0), None))));
            }
            (&[(year, 4), (month, _)] | &[(month, _), (year, 4)], None)
            | (&[(year, 4)], Some(month)) => {
                return month_of(year, month);
            }
            (&[year, (day, _)], Some(month)) | (&[year, (month, _), (day, _)], None)
                if year.1 == 4 || year_first =>
            {
                (midnight(year, month, day), None)
            }
            (&[(day, _), year], Some(month)) => (midnight(year, month, day), None),
            (&[_, _, (_, ..=2)], None)
                if self.order.is_none()
                    && text.split(' ').next().is_some_and(|date| date.contains('-')) =>
            {
                return Err(Error::new(format!(
                    "the year could come first or last in {}; add --dates dmy, mdy or ymd",
                    quoted(text)
                )));
            }
            (&[(first, _), (second, _), year], None) => {
                self.day_or_month(midnight(year, second, first), midnight(year, first, second))
            }
            _ => (None, None),
        };
        let shift = spelled.clock.unwrap_or(0) - spelled.offset.unwrap_or(0);
        let scale = if spelled.offset.is_some() { Scale::Zoned } else { Scale::Local };
        Ok(date.map(|date| (scale, time(date + shift, other.map(|other| other + shift)))))
    }

    /// The date under the known order; a date that fits only one order makes it known.
    fn day_or_month(
        &mut self,
        day_first: Option<i64>,
        month_first: Option<i64>,
    ) -> (Option<i64>, Option<i64>) {
        if self.order.is_none() && day_first.is_some() != month_first.is_some() {
            self.order = Some(if day_first.is_some() { DateOrder::Dmy } else { DateOrder::Mdy });
        }
        match self.order {
            Some(DateOrder::Mdy) => (month_first, None),
            Some(_) => (day_first, None),
            None => (day_first, month_first.filter(|_| month_first != day_first)),
        }
    }
}

/// The start of a day in seconds. Years of two digits run from 1969 to 2068, as in POSIX.
#[inline]
fn midnight((year, digits): (u32, usize), month: u32, day: u32) -> Option<i64> {
    let year = match (year, digits) {
        (_, 4) => year,
        (..69, 2) => 2000 + year,
        (_, 2) => 1900 + year,
        _ => return None,
    };
    let date =
        Date::new(year.try_into().ok()?, month.try_into().ok()?, day.try_into().ok()?).ok()?;
    Some(date.duration_since(Date::ZERO).as_secs())
}
