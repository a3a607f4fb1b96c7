//! Lengths of time and moments, as people write them.

use std::fmt::{self, Display};

use seqlore_core::{Error, Result, Time, TimeScale};

/// The names of each unit, the shortest first, and its seconds.
const UNITS: [(&[&str], f64); 6] = [
    (&["ms", "millisecond"], 0.001),
    (&["s", "sec", "second"], 1.0),
    (&["min", "m", "minute"], 60.0),
    (&["h", "hr", "hour"], 3600.0),
    (&["d", "day"], 86_400.0),
    (&["w", "week"], 604_800.0),
];

/// A length of time as an option gives it: `90min`, `1.5 days`, or a bare number for a log whose
/// times are bare numbers. A day is 24 hours.
///
/// ```
/// use seqlore_events::{Span, TimeScale};
///
/// let span = Span::parse("max_wait", "1.5 hours")?;
/// assert_eq!((span.on(TimeScale::Utc)?, span.to_string().as_str()), (5400.0, "1.5h"));
/// assert!(span.on(TimeScale::Number).is_err());
/// # Ok::<(), seqlore_events::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Span {
    /// The option that gave it, for errors to name.
    option: &'static str,
    amount: f64,
    unit: Option<(&'static str, f64)>,
}

impl Span {
    /// Reads the `text` of an `option`.
    pub fn parse(option: &'static str, text: &str) -> Result<Self> {
        let number = text.trim().trim_end_matches(char::is_alphabetic);
        let name = &text.trim()[number.len()..];
        let is_named = |known: &&str| {
            name == *known || (known.len() > 1 && name.strip_suffix('s') == Some(known))
        };
        let unit = UNITS.iter().find(|(names, _)| names.iter().any(is_named));
        match number.trim().parse() {
            Ok(amount @ 0.0..=f64::MAX) if unit.is_some() || name.is_empty() => {
                Ok(Self { option, amount, unit: unit.map(|&(names, seconds)| (names[0], seconds)) })
            }
            _ => Err(Error::parameter(
                option,
                format!("give a length of time, such as 30s, 15min, 12h, 2d or 1w, not {text:?}"),
            )),
        }
    }

    /// Its length among times on this `scale`. It fails unless both or neither have a unit.
    pub fn on(self, scale: TimeScale) -> Result<f64> {
        let Self { option, amount, unit } = self;
        match (unit, scale) {
            (None, TimeScale::Number) => Ok(amount),
            (Some(_), TimeScale::Number) => Err(Error::parameter(
                option,
                format!("the log's times are bare numbers, so give one in their unit, not {self}"),
            )),
            (None, _) if amount > 0.0 => {
                Err(Error::parameter(option, format!("give a unit, as in {self}h or {self}d")))
            }
            // Rounding to the nanosecond makes 0.7h exactly 2,520 seconds.
            _ => Ok((amount * unit.map_or(0.0, |unit| unit.1) * 1e9).round() / 1e9),
        }
    }
}

impl Display for Span {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}{}", self.amount, self.unit.map_or("", |unit| unit.0))
    }
}

/// A length of time to about three digits, in the unit that suits it: `45 s`, `3.2 h` or `16.8 d`.
pub fn span_text(length: f64, scale: TimeScale) -> String {
    let rounded = |amount: f64| {
        let decimals = match amount {
            100.0.. | 0.0 => 0,
            1.0.. => 1,
            _ => 1 - amount.log10().floor().max(-9.0) as i32,
        };
        (amount * 10f64.powi(decimals)).round() / 10f64.powi(decimals)
    };
    if scale == TimeScale::Number {
        return rounded(length).to_string();
    }
    let seconds_to_days = &UNITS[1..5];
    let unit = seconds_to_days.iter().rfind(|unit| unit.1 <= length).unwrap_or(&UNITS[1]);
    format!("{} {}", rounded(length / unit.1), unit.0[0])
}

/// A moment as ISO 8601 writes it, which ends in `Z` if the log gave zones; or a bare number.
pub fn time_text(time: Time, scale: TimeScale) -> String {
    let Time { whole, nanos } = time;
    let moment = jiff::Timestamp::new(whole, nanos as i32).ok();
    match (scale, moment.map(|moment| jiff::tz::Offset::UTC.to_datetime(moment))) {
        (TimeScale::Utc, Some(moment)) => format!("{moment}Z"),
        (TimeScale::Local, Some(moment)) => moment.to_string(),
        (TimeScale::Clock, Some(moment)) if (0..86_400).contains(&whole) => {
            moment.time().to_string()
        }
        _ if nanos == 0 => whole.to_string(),
        _ => time.since(Time { whole: 0, nanos: 0 }).to_string(),
    }
}

#[test]
fn spans_are_read_and_written() {
    let seconds = |text| Span::parse("span", text).and_then(|span| span.on(TimeScale::Local)).ok();
    let read = ["250ms", "2 mins", "5m", "0.7h", "2 days", "1w", "0"].map(seconds);
    assert_eq!(read, [0.25, 120.0, 300.0, 2520.0, 172_800.0, 604_800.0, 0.0].map(Some));
    assert_eq!(["7", "-1d", "d", "3M", "2 months", "inf", ""].map(seconds), [None; 7]);

    let written =
        [0.0, 0.0123, 59.0, 5400.0, 1_451_520.0, 4e7].map(|it| span_text(it, TimeScale::Utc));
    assert_eq!(written, ["0 s", "0.012 s", "59 s", "1.5 h", "16.8 d", "463 d"]);
    let time = Time { whole: 3661, nanos: 500_000_000 };
    assert_eq!(time_text(time, TimeScale::Utc), "1970-01-01T01:01:01.5Z");
    assert_eq!(time_text(time, TimeScale::Number), "3661.5");
}
