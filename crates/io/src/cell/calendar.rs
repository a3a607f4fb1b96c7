//! Moments and the scales that they lie on.

use jiff::civil::{self, Date, Weekday};
use jiff::fmt::strtime::BrokenDownTime as Fields;
use jiff::tz::TimeZone;
use seqlore_core::{Time, TimeScale};

use super::number::Numbers;
use super::time_format::TimeFormat;
use crate::{MixedDates, Options, Result, Unit};

pub(crate) const DAY_SECONDS: i64 = 86_400;

/// As in spreadsheets, two digits stand for 1930 to 2029.
const FIRST_YEAR: u16 = 1930;

/// Names with several common meanings, such as CST and IST, are left out.
const ZONES: &str = "UTC=+00,WET=+00,CET=+01,MEZ=+01,WEST=+01,BST=+01,CEST=+02,MESZ=+02,EET=+02,\
    EEST=+03,JST=+09,KST=+09,AEST=+10,AEDT=+11,NZST=+12,NZDT=+13,EDT=-04,EST=-05,MDT=-06,MST=-07,\
    PDT=-07,PST=-08";

/// Stands for a cell without a time.
pub(crate) const NO_TIME: Time = Time { whole: i64::MIN, nanos: u32::MAX };

const EPOCH: Date = civil::date(1970, 1, 1);

/// The kinds of time, no two of which can be compared.
#[derive(Clone, PartialEq)]
pub(crate) enum Scale {
    Number,
    Clock,
    /// A whole week, month, quarter or year, known by its first day.
    Period(Unit),
    Local,
    Zoned,
    /// In a zone whose offset is not known, and does not matter while it is the only one.
    Named(String),
}

impl Scale {
    pub(crate) fn counts(&self) -> TimeScale {
        match self {
            Self::Number => TimeScale::Number,
            Self::Clock => TimeScale::Clock,
            Self::Zoned => TimeScale::Utc,
            Self::Period(_) | Self::Local | Self::Named(_) => TimeScale::Local,
        }
    }

    pub(super) fn name(&self) -> String {
        match self {
            Self::Number => "a number".into(),
            Self::Clock => "a time of day".into(),
            Self::Period(unit) => format!("a {unit}"),
            Self::Local => "a date without a zone".into(),
            Self::Zoned => "a date with a known zone".into(),
            Self::Named(zone) => format!("a date in the zone {zone}"),
        }
    }
}

/// Turns a time's fields into a moment.
pub(super) struct Calendar {
    pub(super) first_year: Option<u16>,
    pub(super) mixed_dates: Option<MixedDates>,
    zones: String,
    /// Spells are counted in the days of the place where they happened.
    keeps_local_time: bool,
}

impl Calendar {
    pub(super) fn new(options: &Options) -> Self {
        let Options { first_year, mixed_dates, .. } = *options;
        let zones = format!("{},{ZONES}", options.zones.as_deref().unwrap_or(""));
        Self { first_year, mixed_dates, zones, keeps_local_time: options.begin.is_some() }
    }

    pub(super) fn moment(&self, cell: &str, format: &TimeFormat) -> Option<(Scale, Date, Time)> {
        // jiff has no hour 24.
        let (mut fields, extra_days) = match format.parse(cell) {
            Some(fields) => (fields, 0),
            None => (format.parse(&cell.replacen("24:00", "00:00", 1))?, 1),
        };
        if let Some(stamp) = fields.timestamp() {
            fields = Fields::from(&stamp.to_zoned_datetime(TimeZone::UTC));
        } else if fields.iana_time_zone().is_some() {
            fields = Fields::from(&fields.to_zoned_datetime().ok()?);
        }
        let (period, date) = self.date(&mut fields, format)?;
        let offset = fields.offset().map(|offset| offset.seconds());
        let offset = offset.or_else(|| self.offset(format.zone.as_deref()?));
        let scale = match (period, offset, &format.zone) {
            (Some(scale), ..) => scale,
            (None, None, None) => Scale::Local,
            _ if self.keeps_local_time => Scale::Local,
            (None, Some(_), _) => Scale::Zoned,
            (None, None, Some(zone)) => Scale::Named(zone.clone()),
        };
        let offset = offset.filter(|_| !self.keeps_local_time).unwrap_or(0);
        let clock = fields.to_time().ok()?.duration_since(civil::Time::MIN);
        let whole = (day_of(date) + extra_days) * DAY_SECONDS + clock.as_secs() - i64::from(offset);
        Some((scale, date, Time { whole, nanos: clock.subsec_nanos() as u32 }))
    }

    /// The first day that the fields stand for, and their scale if they name no single day.
    fn date(&self, fields: &mut Fields, format: &TimeFormat) -> Option<(Option<Scale>, Date)> {
        if format.has_short_year {
            let first = i16::try_from(self.first_year.unwrap_or(FIRST_YEAR)).ok()?;
            fields.set_year(first.checked_add((fields.year()? - first).rem_euclid(100))).ok()?;
        }
        let (year, month, day) = (fields.year(), fields.month(), fields.day());
        let swaps = format.is_year_first && self.mixed_dates == Some(MixedDates::Swap);
        let unit = match (year, month, day, fields.iso_week()) {
            (Some(year), Some(month), Some(day), _) => {
                let (month, day) = if swaps && day <= 12 { (day, month) } else { (month, day) };
                return Some((None, Date::new(year, month, day).ok()?));
            }
            (None, None, None, None) => {
                return fields.hour().map(|_| (Some(Scale::Clock), EPOCH));
            }
            (_, None, None, Some(_)) if fields.weekday().is_none() => Unit::Week,
            (Some(_), Some(_), None, _) => format.period.unwrap_or(Unit::Month),
            _ => return Some((None, fields.to_date().ok()?)),
        };
        match unit {
            Unit::Week => fields.set_weekday(Some(Weekday::Monday)),
            _ => fields.set_day(Some(1)).ok()?,
        }
        let date = fields.to_date().ok().filter(|_| fields.hour().is_none())?;
        Some((Some(Scale::Period(unit)), date))
    }

    /// The seconds east of UTC of the zone with this `name`.
    fn offset(&self, name: &str) -> Option<i32> {
        let mut entries = self.zones.split(',').filter_map(|entry| entry.split_once('='));
        let (_, offset) = entries.find(|(zone, _)| zone.trim().eq_ignore_ascii_case(name))?;
        let fields = Fields::parse("%:::z", offset).or_else(|_| Fields::parse("%z", offset));
        Some(fields.ok()?.offset()?.seconds())
    }
}

/// Whole and fraction are read apart, since a float would merge close time stamps.
pub(super) fn number(text: &str, numbers: &Numbers) -> Result<Option<Time>> {
    if let Ok(whole) = text.parse() {
        return Ok(Some(Time { whole, nanos: 0 }));
    }
    if text.len() <= "1.70671E+12".len() && text.contains("E+1") {
        bail!("a spreadsheet has rounded the time {text:?}; export it with all its digits");
    }
    let Some(plain) = numbers.plain(text)? else { return Ok(None) };
    let float = |text: &str| text.parse::<f64>().unwrap_or(0.0);
    let exact = plain.find('.').filter(|_| !plain.contains(['-', 'e', 'E']));
    let exact =
        exact.and_then(|point| Some((plain[..point].parse().ok()?, float(&plain[point..]))));
    let value = float(&plain);
    let (whole, fraction) = exact.unwrap_or((value.floor() as i64, value - value.floor()));
    let nanos = ((fraction * 1e9).round() as u32).min(999_999_999);
    Ok((value.abs() < 9e18).then_some(Time { whole, nanos }))
}

/// The days since 1970 began.
pub(crate) fn day_of(date: Date) -> i64 {
    date.duration_since(EPOCH).as_secs() / DAY_SECONDS
}

pub(crate) fn date_of(day: i64) -> Date {
    EPOCH.saturating_add(jiff::SignedDuration::from_secs(day * DAY_SECONDS))
}

pub(crate) fn date_at(time: Time) -> Date {
    date_of(time.whole.div_euclid(DAY_SECONDS))
}
