//! Puts the times of one column on one scale.

use super::calendar::Calendar;
use super::dates::Spelled;
use super::packed::Packing;
use super::zones::{self, Zone};
use crate::error::quoted;
use crate::numbers::{Numbers, whole_number};
use crate::{DateOrder, Error, Options, Result, Unit};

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
    /// In a zone whose offset is not known, and does not matter while it is the only one.
    Named(Zone),
}

impl Scale {
    fn name(self) -> String {
        match self {
            Self::Number => "a number".into(),
            Self::Month => "a month".into(),
            Self::Clock => "a time of day".into(),
            Self::Local => "a date without a zone".into(),
            Self::Zoned => "a date with a known zone".into(),
            Self::Named(zone) => format!("a date in the zone {}", zones::name(&zone)),
        }
    }

    #[cold]
    fn clash(self, earlier: Self, text: &str) -> Error {
        let advice = match (self, earlier) {
            (Self::Named(zone), Self::Named(_) | Self::Zoned)
            | (Self::Zoned, Self::Named(zone)) => {
                format!("give each name's offset, as in --zones {}=-06:00", zones::name(&zone))
            }
            _ => "write all times in one way".into(),
        };
        let (text, scale, earlier) = (quoted(text), self.name(), earlier.name());
        Error::new(format!("{text} is {scale}, but an earlier time is {earlier}; {advice}"))
    }
}

pub(super) struct Times {
    pub(super) scale: Option<Scale>,
    pub(super) packing: Option<Packing>,
    calendar: Calendar,
    numbers: Numbers,
    unit: Option<Unit>,
    zones: Option<String>,
    first: String,
    /// The first date that could be read in two ways, with its line.
    doubt: Option<(u64, String)>,
}

impl Times {
    pub(super) fn new(options: &Options) -> Self {
        Self {
            scale: None,
            packing: None,
            calendar: Calendar::new(options),
            numbers: Numbers::new(options),
            unit: options.unit,
            zones: options.zones.clone(),
            first: String::new(),
            doubt: None,
        }
    }

    pub(super) fn order(&self) -> Option<DateOrder> {
        self.calendar.order
    }

    /// Looks ahead, in case the times are numbers, for their decimal mark and for dates among
    /// them. Unless the time `between` them matters, those in the right order stay numbers.
    pub(super) fn learn<'a>(
        &mut self,
        cells: impl Iterator<Item = &'a str> + Clone,
        between: bool,
    ) -> Result<()> {
        if self.scale.is_none() {
            let filled = cells.clone().filter(|cell| !cell.is_empty());
            let packing = Packing::of(filled, self.unit, &mut self.calendar.order)?;
            self.packing = packing.filter(|packing| between || !packing.sorts());
        }
        self.learn_marks(cells);
        Ok(())
    }

    pub(super) fn learn_marks<'a>(&mut self, cells: impl Iterator<Item = &'a str>) {
        if matches!(self.scale, None | Some(Scale::Number)) {
            self.numbers.learn(cells);
        }
    }

    pub(super) fn read(&mut self, text: &str, line: u64) -> Result<Time> {
        let (scale, time) = self.parse(text).map_err(|error| error.on_line(line))?;
        match self.scale {
            Some(earlier) if earlier == scale => {}
            Some(earlier) => return Err(scale.clash(earlier, text).on_line(line)),
            None => (self.scale, self.first) = (Some(scale), text.to_owned()),
        }
        if time.month_first.is_some() && self.doubt.is_none() {
            self.doubt = Some((line, text.to_owned()));
        }
        Ok(time)
    }

    /// The whole part of `time`, under the order of day and month that has been found since.
    pub(super) fn settled(&self, time: Time) -> i64 {
        time.month_first.filter(|_| self.order() == Some(DateOrder::Mdy)).unwrap_or(time.whole)
    }

    /// The question to ask if no date has shown whether the day or the month comes first.
    pub(super) fn question(&self) -> Option<Error> {
        let (line, text) = self.doubt.as_ref().filter(|_| self.order().is_none())?;
        Some(Error::at(
            *line,
            format!(
                "day and month cannot be told apart in {}; add --dates dmy or --dates mdy",
                quoted(text)
            ),
        ))
    }

    /// Asks about what shows only when all times have been read.
    pub(super) fn check(&self) -> Result<()> {
        self.calendar.check(&self.first)
    }

    fn parse(&mut self, text: &str) -> Result<(Scale, Time)> {
        let spelled = if let Some(packing) = self.packing {
            whole_number(text).parse().map_or_else(|_| Spelled::parse(text), |n| packing.unpack(n))
        } else if matches!(self.scale, None | Some(Scale::Number))
            && let Some(time) = self.number(text)?
        {
            return Ok((Scale::Number, time));
        } else {
            Spelled::parse(text)
        };
        let dated = spelled.map(|spelled| self.date(&spelled, text)).transpose()?;
        dated.flatten().ok_or_else(|| self.no_time(text))
    }

    #[cold]
    fn no_time(&self, text: &str) -> Error {
        let text = if text.is_empty() { "an empty cell".into() } else { quoted(text) };
        let order =
            self.order().map_or(String::new(), |order| format!(" (the dates are read as {order})"));
        let advice = match self.packing {
            Some(_) => "correct it, or add --unit number if the numbers above are not dates",
            None => "write all times as numbers, or as dates such as 2024-01-31 13:45:00+01:00",
        };
        Error::new(format!("{text} is not a time{order}; {advice}"))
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
            Ok(is_month.then(|| (Scale::Month, time(i64::from(12 * year + month - 1), None))))
        };
        let (scale, offset) = match (spelled.offset, spelled.zone) {
            (Some(offset), _) => (Scale::Zoned, offset),
            (None, None) => (Scale::Local, 0),
            (None, Some(zone)) => zones::offset(&zone, self.zones.as_deref())?
                .map_or((Scale::Named(zone), 0), |offset| (Scale::Zoned, offset)),
        };
        let shift = spelled.clock.unwrap_or(0) - offset;
        let calendar = &mut self.calendar;
        let is_first = |year: (u32, usize)| year.1 == 4 || calendar.order == Some(DateOrder::Ymd);
        let (date, other) = match (spelled.numbers(), spelled.month_name.map(|month| month as u32))
        {
            ([], None) => return Ok(spelled.clock.map(|_| (Scale::Clock, time(shift, None)))),
            (&[(year, 4), (month, _)] | &[(month, _), (year, 4)], None)
            | (&[(year, 4)], Some(month)) => {
                return month_of(year, month);
            }
            (&[year, (month, _), (day, _)], None) if is_first(year) => {
                (calendar.year_first(year, month, day), None)
            }
            (&[year, (day, _)], Some(month)) if is_first(year) => {
                (calendar.midnight(year, month, day), None)
            }
            (&[(day, _), year], Some(month)) => (calendar.midnight(year, month, day), None),
            (&[_, _, (_, ..=2)], None)
                if calendar.order.is_none()
                    && text.split(' ').next().is_some_and(|date| date.contains('-')) =>
            {
                return Err(Error::new(format!(
                    "the year could come first or last in {}; add --dates dmy, mdy or ymd",
                    quoted(text)
                )));
            }
            (&[(first, _), (second, _), year], None) => calendar.year_last(first, second, year),
            _ => (None, None),
        };
        Ok(date.map(|date| (scale, time(date + shift, other.map(|other| other + shift)))))
    }
}
