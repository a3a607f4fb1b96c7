//! Works out from one time the `strptime` format in which it is written. jiff does the parsing.

use std::ops::Range;

use jiff::fmt::strtime::BrokenDownTime;

use super::names::month_in_date;
use super::{is_digits, parts};
use crate::{DateOrder, Unit};

/// The years that make digits without marks a date.
pub(super) const PACKED_YEARS: Range<i16> = 1900..2100;

/// Words that add nothing. Stata writes a month as `2024m1`.
const FILLERS: &str = "t at of st nd rd th h m uhr de à г 年 月 日 分 秒 년 월 일";
const WEEKDAYS: &str = "mon tue wed thu fri sat sun";

/// A format, and what its literal words say.
#[derive(Clone, Default)]
pub(super) struct TimeFormat {
    text: String,
    month: Option<i8>,
    pub(super) period: Option<Unit>,
    pub(super) zone: Option<String>,
    pub(super) afternoon: Option<bool>,
    /// The place in the text at which the time of day starts.
    pub(super) clock_start: Option<usize>,
    /// Logs write milliseconds after a colon as a count, so that `07:8` is before `07:45`.
    missing_millis_digits: u32,
    is_packed: bool,
    /// Where a number lacks the leading zero that jiff needs, as in `3012024` and `GMT+1`.
    missing_zero: Option<usize>,
    /// Another order of day, month and year would give another format.
    pub(super) needs_order: bool,
    pub(super) has_short_year: bool,
    pub(super) is_year_first: bool,
}

impl TimeFormat {
    /// The user's format. jiff cannot parse a quarter, so that is read as a month first.
    pub(super) fn given(format: &str) -> Self {
        Self {
            text: format.replace("%q", "%m"),
            period: format.contains("%q").then_some(Unit::Quarter),
            has_short_year: format.contains("%y") || format.contains("%D"),
            ..Self::default()
        }
    }

    /// The format of `time`, and of all others that differ from it only in their digits.
    pub(super) fn of(time: &str, order: Option<DateOrder>) -> Option<Self> {
        let parts: Vec<&str> = match time.len() {
            // A packed date is followed by a clock, with or without its seconds.
            length @ 11..=14 if is_digits(time) => {
                <[_; 2]>::from(time.split_at(length - if length > 12 { 6 } else { 4 })).into()
            }
            _ => parts(time).collect(),
        };
        let (mut format, mut rest) = (Self::default(), &parts[..]);
        // The numbers of the date, each with its place in the format.
        let mut date: Vec<(usize, &str)> = Vec::new();
        let mut date_before_clock = None;
        while let [part, after @ ..] = rest {
            let count: usize = date.iter().map(|(_, digits)| 1 + 2 * (digits.len() / 5)).sum();
            let count = count + usize::from(format.month.is_some());
            // SAS and web servers join the clock to the year by a colon: `06SEP2026:19:00:00`.
            let is_year = count == 2 && (part.len() == 4 || !format.text.ends_with([' ', 'T']));
            let is_hour = count >= 3 || after.first() == Some(&":") && !is_year;
            let is_after_clock = date_before_clock == Some(date.len());
            rest = match *part {
                _ if is_digits(part) && is_hour && date_before_clock.is_none() => {
                    date_before_clock = Some(date.len());
                    format.clock_start = Some(time.len() - rest.concat().len());
                    format.push_clock(part, after)?
                }
                _ if is_digits(part) => {
                    date.push((format.text.len(), part));
                    after
                }
                "+" | "-" if is_after_clock && let Some(rest) = format.push_offset(after) => {
                    let hours = time.len() - after.concat().len();
                    format.missing_zero = (after[0].len() == 1).then_some(hours);
                    rest
                }
                // A zone's name after its offset, as in `+01:00[Europe/Paris]`, adds nothing.
                "[" | "(" if format.text.contains("%z") || format.text.contains("%:") => {
                    format.text += &rest.concat().replace('%', "%%");
                    &[]
                }
                _ => {
                    format.push_word(part, date_before_clock.is_some())?;
                    after
                }
            };
        }
        let numbers: Vec<&str> = date.iter().map(|(_, digits)| *digits).collect();
        let fields = format.date_fields(&numbers, order)?;
        for (&(place, _), field) in date.iter().rev().zip(fields.rsplit(' ')) {
            format.text.insert_str(place, field);
        }
        format.has_short_year = fields.contains("%y");
        format.is_year_first = fields == "%Y %m %d";
        Some(format)
    }

    /// Takes the time of day that begins with `hour`, and gives the parts after it.
    fn push_clock<'a>(&mut self, hour: &str, mut rest: &'a [&'a str]) -> Option<&'a [&'a str]> {
        let fields = ["%H", "%M", "%S", "%f"];
        let mut taken = hour.len().div_ceil(2);
        self.text += &fields[..3].get(..taken).filter(|_| !matches!(hour.len(), 3 | 5))?.concat();
        while let [mark @ (":" | "." | "," | "h" | "時" | "时" | "分"), digits, after @ ..] = rest
            && is_digits(digits)
            && taken < fields.len()
            && (*mark != "," || fields[taken] == "%f")
        {
            if (*mark, fields[taken]) == (":", "%f") {
                self.missing_millis_digits = 3_usize.saturating_sub(digits.len()) as u32;
            }
            self.text.extend([mark, fields[taken]]);
            (taken, rest) = (taken + 1, after);
        }
        Some(rest)
    }

    /// Takes the offset from UTC that follows a sign, and gives the parts after it.
    fn push_offset<'a>(&mut self, parts: &'a [&'a str]) -> Option<&'a [&'a str]> {
        let (field, rest) = match parts {
            [hours, ":", _, rest @ ..] if is_digits(hours) => ("%:z", rest),
            [digits, rest @ ..] if is_digits(digits) && digits.len() > 2 => ("%z", rest),
            [hours, rest @ ..] if is_digits(hours) => ("%:::z", rest),
            _ => return None,
        };
        self.text += field;
        Some(rest)
    }

    /// Takes a word or a mark. An unknown one could change what the numbers mean.
    fn push_word(&mut self, word: &str, is_after_clock: bool) -> Option<()> {
        self.text += word;
        let lower = word.to_lowercase();
        let is_in = |word: &str, list: &str| list.split(' ').any(|known| known == word);
        let is_capitals = word.len() > 1 && word.bytes().all(|byte| byte.is_ascii_uppercase());
        match lower.as_str() {
            "-" | "/" | "." | "," | "_" | ":" => {}
            "am" | "上午" | "午前" | "오전" => self.afternoon = Some(false),
            "pm" | "下午" | "午後" | "오후" => self.afternoon = Some(true),
            "a" | "p" if is_after_clock => self.afternoon = Some(lower == "p"),
            "q" => self.period = Some(Unit::Quarter),
            "w" | "kw" => self.period = Some(Unit::Week),
            "z" | "utc" | "gmt" => self.zone = Some("UTC".into()),
            _ if word.trim().is_empty() || is_in(&lower, FILLERS) => {}
            _ if self.month.is_none()
                && let Some(month) = month_in_date(&lower) =>
            {
                self.month = Some(month)
            }
            _ if lower.get(..3).is_some_and(|start| is_in(start, WEEKDAYS)) => {}
            _ if is_after_clock && is_capitals => self.zone = Some(word.into()),
            _ => return None,
        }
        Some(())
    }

    /// The fields for the numbers of a date, with spaces between them.
    fn date_fields(&mut self, numbers: &[&str], order: Option<DateOrder>) -> Option<String> {
        let widths: Vec<usize> = numbers.iter().map(|digits| digits.len()).collect();
        self.is_packed = matches!(widths[..], [5..=8]);
        let fields = match (self.period, self.month, &widths[..]) {
            (Some(Unit::Quarter), None, [4, 1]) => "%Y %m",
            (Some(Unit::Quarter), None, [1, 4]) => "%m %Y",
            (Some(Unit::Quarter), None, [2, 1]) => "%y %m",
            (Some(Unit::Quarter), None, [1, 2]) => "%m %y",
            (Some(Unit::Week), None, [4, 1 | 2]) => "%G %V",
            (Some(Unit::Week), None, [1 | 2, 4]) => "%V %G",
            (Some(Unit::Week), None, [4, 2, 1]) => "%G %V %u",
            (None, Some(_), [4]) => "%Y",
            (None, Some(_), [4, 1 | 2]) => "%Y %d",
            (None, Some(_), [1 | 2, 4]) => "%d %Y",
            (None, Some(_), [2, 1 | 2]) if order == Some(DateOrder::Ymd) => "%y %d",
            (None, Some(_), [1 | 2, 2]) => "%d %y",
            (None, None, []) => "",
            (None, None, [4, 1 | 2]) => "%Y %m",
            (None, None, [1 | 2, 4]) => "%m %Y",
            (None, None, [4, 1 | 2, 1 | 2]) => "%Y %m %d",
            // No month and day make a number as high as a year.
            (None, None, [8]) if &numbers[0][4..] <= "1231" => "%Y%m%d",
            (None, None, [1 | 2, 1 | 2, 1 | 2 | 4] | [5..=8]) => {
                self.needs_order = true;
                self.missing_zero =
                    self.missing_zero.or(matches!(widths[..], [5 | 7]).then_some(0));
                let fields = match (order.unwrap_or(DateOrder::Dmy), &widths[..]) {
                    (DateOrder::Dmy, [_, _, 4] | [7 | 8]) => "%d %m %Y",
                    (DateOrder::Mdy, [_, _, 4] | [7 | 8]) => "%m %d %Y",
                    (DateOrder::Dmy, [_, _, 2] | [5 | 6]) => "%d %m %y",
                    (DateOrder::Mdy, [_, _, 2] | [5 | 6]) => "%m %d %y",
                    (DateOrder::Ymd, [2, _, 1 | 2] | [5 | 6]) => "%y %m %d",
                    _ => return None,
                };
                return Some(if self.is_packed { fields.replace(' ', "") } else { fields.into() });
            }
            _ => return None,
        };
        Some(fields.into())
    }

    /// The fields of `time`, with those that its words give.
    pub(super) fn parse(&self, time: &str) -> Option<BrokenDownTime> {
        let padded =
            self.missing_zero.map(|place| format!("{}0{}", &time[..place], &time[place..]));
        let mut fields =
            BrokenDownTime::parse(&self.text, padded.as_deref().unwrap_or(time)).ok()?;
        if self.period == Some(Unit::Quarter) {
            fields.set_month(Some(3 * fields.month()? - 2)).ok()?;
        } else if self.month.is_some() {
            fields.set_month(self.month).ok()?;
        }
        if let Some(afternoon) = self.afternoon {
            let hour = fields.hour().filter(|&hour| hour <= 12)?;
            fields.set_hour(Some(hour % 12 + 12 * i8::from(afternoon))).ok()?;
        }
        if self.missing_millis_digits > 0 {
            let nanos = fields.subsec_nanosecond()? / 10_i32.pow(self.missing_millis_digits);
            fields.set_subsec_nanosecond(Some(nanos)).ok()?;
        }
        (!self.is_packed || PACKED_YEARS.contains(&fields.year()?)).then_some(fields)
    }
}
