//! Puts the times of one column on one scale, under every reading that fits all of them.

use seqlore_core::Time;

use super::calendar::{Calendar, NO_TIME, Scale, date_at, number};
use super::days::Days;
use super::number::{Numbers, whole_number};
use super::time_format::{PACKED_YEARS, TimeFormat};
use crate::error::quoted;
use crate::{DateOrder, Error, Options, Result};

/// Dates from this year on stand for "not yet".
pub(crate) const FAR_YEAR: i16 = 2099;

/// Years of two digits that lie further apart than this may be in other centuries.
const SURE_YEARS: i16 = 40;

/// Days that are read as years stretch a column over many times its true span.
const FALSE_SPAN: i64 = 8;

const AMPLE_DATES: usize = 10;

/// How a column's times are written.
#[derive(Clone, Default, PartialEq)]
pub(crate) enum Notation {
    /// As numbers, or as dates with marks between their parts.
    #[default]
    Plain,
    /// As dates that look like numbers, such as `28012026` and `01.2026`.
    Packed,
    /// As numbers after this word, such as `wave 2`.
    Counted(String),
    /// In this `strptime` format.
    Format(String),
}

/// The column under one order of day, month and year.
#[derive(Clone, Default)]
pub(crate) struct Reading {
    /// It is `None` while no date has needed one.
    pub(crate) order: Option<DateOrder>,
    pub(crate) scale: Option<Scale>,
    pub(crate) times: Vec<Time>,
    /// The formats so far, each with the cell's text in which all digits are 0.
    formats: foldhash::HashMap<Vec<u8>, Option<TimeFormat>>,
    known: Days,
    /// The lowest and highest year, if one had two digits.
    short_years: Option<(i16, i16)>,
    /// Whether a date with the year last, or first, has a day up to 12, or past it.
    days: [[bool; 2]; 2],
}

/// Why a cell does not fit a reading.
enum Misfit {
    NeedsOrder,
    NoTime,
    Clash(Scale),
}

pub(crate) struct Times {
    notation: Notation,
    numbers: Numbers,
    calendar: Calendar,
    readings: Vec<Reading>,
    /// The first cell that could be read in several ways, with its line.
    doubt: (String, u64),
}

impl Default for Times {
    fn default() -> Self {
        Self::new(&Notation::Plain, &Options::default())
    }
}

impl Times {
    pub(crate) fn new(notation: &Notation, options: &Options) -> Self {
        Self {
            notation: notation.clone(),
            numbers: Numbers::new(options),
            calendar: Calendar::new(options),
            readings: vec![Reading { order: options.dates, ..Reading::default() }],
            doubt: Default::default(),
        }
    }

    pub(crate) fn scale(&self) -> Option<&Scale> {
        self.readings[0].scale.as_ref()
    }

    /// The readings that every cell has fitted.
    pub(crate) fn readings(&self) -> &[Reading] {
        &self.readings
    }

    /// The times under the first reading.
    pub(crate) fn so_far(&self) -> &[Time] {
        &self.readings[0].times
    }

    /// Looks ahead for the decimal mark, in case the times are numbers.
    pub(crate) fn look_ahead<'a>(&mut self, cells: impl Iterator<Item = &'a str>) {
        if matches!(self.scale(), None | Some(Scale::Number)) {
            self.numbers.learn(cells);
        }
    }

    /// Adds a cell, and gives up the readings that it does not fit, unless that is all of them.
    pub(crate) fn push(&mut self, cell: &str, line: u64) -> Result<()> {
        let digits = match &self.notation {
            Notation::Plain => Some(cell),
            Notation::Counted(word) => cell.strip_prefix(word),
            Notation::Packed | Notation::Format(_) => None,
        };
        if let (Some(digits), [only]) = (digits, &mut self.readings[..])
            && matches!(only.scale, None | Some(Scale::Number))
            && let Some(time) = number(digits, &self.numbers).map_err(|error| error.at(line))?
        {
            only.scale = Some(Scale::Number);
            only.times.push(time);
            return Ok(());
        }
        let clocked = self.readings[0].known.split(cell.as_bytes());
        let count = self.readings[0].times.len();
        let mut misfit = None;
        for reading in &mut self.readings {
            match clocked.as_ref().and_then(|clocked| reading.known.get(clocked)) {
                Some(time) => reading.times.push(time),
                None => {
                    misfit = reading.parse(cell, &self.notation, &self.calendar).err().or(misfit)
                }
            }
        }
        match misfit {
            None => {}
            Some(Misfit::NeedsOrder) => {
                let (formats, known) = Default::default();
                let base = Reading { formats, known, ..self.readings.remove(0) };
                let orders = [DateOrder::Dmy, DateOrder::Mdy, DateOrder::Ymd];
                self.readings =
                    orders.map(|order| Reading { order: Some(order), ..base.clone() }).into();
                self.doubt = (cell.to_owned(), line);
                return self.push(cell, line);
            }
            Some(misfit) => {
                // One slip among many dates must not turn all their days into years.
                if count >= AMPLE_DATES {
                    self.drop_false_years();
                }
                if self.readings.iter().all(|reading| reading.times.len() == count) {
                    return Err(self.refusal(cell, misfit).at(line));
                }
                self.readings.retain(|reading| reading.times.len() > count);
            }
        }
        Ok(())
    }

    /// Adds [`NO_TIME`] until there are `count` times.
    pub(crate) fn pad(&mut self, count: usize) {
        self.readings.iter_mut().for_each(|reading| reading.times.resize(count, NO_TIME));
    }

    /// The last time under each reading.
    pub(crate) fn latest(&mut self) -> impl Iterator<Item = &mut Time> {
        self.readings.iter_mut().filter_map(|reading| reading.times.last_mut())
    }

    /// Reads a cell without keeping it. It is a question if the readings differ about it.
    pub(crate) fn read(&mut self, cell: &str, line: u64) -> Result<Time> {
        self.push(cell, line)?;
        let time = self.readings[0].times.pop().expect("a time was just pushed");
        let others = self.readings[1..].iter_mut().filter_map(|other| other.times.pop());
        if others.filter(|&other| other != time).count() > 0 {
            Err(self.question())
        } else {
            Ok(time)
        }
    }

    /// Asks, unless all readings give the same times.
    pub(crate) fn agree(&self) -> Result<()> {
        let agree = self.readings[1..].iter().all(|other| other.times == self.so_far());
        if agree { Ok(()) } else { Err(self.question()) }
    }

    /// Asks which of the readings is right.
    pub(crate) fn question(&self) -> Error {
        let (cell, line) = &self.doubt;
        let orders = self.readings.iter().filter_map(|reading| Some(reading.order?.to_string()));
        let question = error!(at * line, "the order of day, month and year is open in {cell:?}");
        question.offer_each("dates", orders)
    }

    fn drop_false_years(&mut self) {
        if let [others @ .., last] = &self.readings[..]
            && last.order == Some(DateOrder::Ymd)
            && others.iter().any(|other| FALSE_SPAN * other.span() < last.span())
            // Months of many years, each given by its first day, are no accident.
            && last.times.iter().any(|time| date_at(*time).day() != 1)
        {
            self.readings.pop();
        }
    }

    /// Judges the readings by what only the whole column shows.
    pub(crate) fn finish(&mut self) -> Result<()> {
        self.drop_false_years();
        let Reading { days, short_years, .. } = self.readings[0];
        let (lowest, highest) = short_years.filter(|_| self.readings.len() == 1).unwrap_or((0, 0));
        if self.calendar.mixed_dates.is_none() && days == [[false, true], [true, false]] {
            bail!("the dates with a day up to 12 are spelled unlike the rest";
                to("mixed_dates", "swap") => "if a spreadsheet has swapped their day and month",
                to("mixed_dates", "keep") => "if they are right");
        } else if self.calendar.first_year.is_none() && highest - lowest > SURE_YEARS {
            bail!("years of two digits leave it open whether they run from {lowest} to {highest}";
                to("first_year", lowest) => "or whichever is the earliest");
        }
        Ok(())
    }

    #[cold]
    fn refusal(&self, cell: &str, misfit: Misfit) -> Error {
        let cell = quoted(cell);
        match (misfit, self.scale()) {
            (Misfit::Clash(Scale::Named(zone)), Some(Scale::Named(_) | Scale::Zoned)) => {
                unknown(&zone)
            }
            (Misfit::Clash(Scale::Zoned), Some(Scale::Named(zone))) => unknown(zone),
            (Misfit::Clash(scale), Some(earlier)) => {
                error!("{cell} is {}, but an earlier time is {}", scale.name(), earlier.name())
            }
            _ if self.notation == Notation::Packed => {
                error!("{cell} is not a date like the others";
                to("unit", "number") => "if the times are plain numbers")
            }
            _ => error!("{cell} is not a time, or does not fit the others";
                to_some("time_format", "FORMAT") => "if it is spelled in a way of its own"),
        }
    }
}

fn unknown(zone: &str) -> Error {
    error!("the zone {zone} stands beside another, and its offset is not known";
        to("zones", format!("{zone}=-06:00")) => "or whichever is right")
}

impl Reading {
    fn parse(&mut self, cell: &str, how: &Notation, calendar: &Calendar) -> Result<(), Misfit> {
        let cell = whole_number(cell);
        let shape = cell.bytes().map(|byte| if byte.is_ascii_digit() { b'0' } else { byte });
        let format = self.formats.entry(shape.collect()).or_insert_with(|| match how {
            Notation::Format(text) => Some(TimeFormat::given(text)),
            _ => TimeFormat::of(cell, self.order),
        });
        let format = format.as_ref().ok_or(Misfit::NoTime)?;
        if format.needs_order && self.order.is_none() {
            return Err(Misfit::NeedsOrder);
        }
        let (scale, date, time) = calendar.moment(cell, format).ok_or(Misfit::NoTime)?;
        if self.scale.as_ref().is_some_and(|earlier| *earlier != scale) {
            return Err(Misfit::Clash(scale));
        }
        if format.has_short_year {
            let (lowest, highest) = self.short_years.get_or_insert((date.year(), date.year()));
            (*lowest, *highest) = (date.year().min(*lowest), date.year().max(*highest));
        }
        if (format.is_year_first || format.needs_order) && date.year() < FAR_YEAR {
            let seen = &mut self.days[usize::from(format.is_year_first)];
            seen[usize::from(date.day() > 12)] |= date.day() != date.month();
        }
        if !matches!(how, Notation::Format(_)) {
            self.known.learn(cell.as_bytes(), time, format);
        }
        self.scale = Some(scale);
        self.times.push(time);
        Ok(())
    }

    fn span(&self) -> i64 {
        let seconds = || self.times.iter().filter(|&&time| time != NO_TIME).map(|time| time.whole);
        seconds().max().zip(seconds().min()).map_or(0, |(last, first)| last - first)
    }
}

/// The readings under which all `cells` are dates in years that make numbers look like dates.
pub(crate) fn as_dates(cells: &[&str], how: &Notation, options: &Options) -> Option<Vec<Reading>> {
    let mut times = Times::new(how, options);
    cells.iter().try_for_each(|cell| times.push(cell, 0).ok())?;
    let is_usual = |time: &Time| PACKED_YEARS.contains(&date_at(*time).year());
    times.readings.retain(|reading| reading.times.iter().all(is_usual));
    (!times.readings.is_empty()).then_some(times.readings)
}
