//! Puts the times of one column on one scale, under every reading that fits all of them.

use super::calendar::{Calendar, DAY_SECONDS, Scale, Time, date_of, number};
use super::number::{Numbers, whole_number};
use super::time_format::{PACKED_YEARS, TimeFormat};
use crate::error::{error, quoted};
use crate::{DateOrder, Error, MixedDates, Options, Result, Unit};

/// Dates from this year on stand for "not yet".
pub(crate) const FAR_YEAR: i16 = 2099;

/// Years of two digits that lie further apart than this may be in other centuries.
const SURE_YEARS: i16 = 40;

/// Days that are read as years stretch a column over many times its true span.
const FALSE_SPAN: i64 = 8;

/// How a column's times are written.
#[derive(Clone, Default, PartialEq)]
pub(crate) enum Notation {
    /// As numbers, or as dates with marks between their parts.
    #[default]
    Plain,
    /// As dates that look like numbers, such as `28012026` and `01.2026`.
    Packed,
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
    given: Option<TimeFormat>,
    numbers: Numbers,
    calendar: Calendar,
    readings: Vec<Reading>,
    /// The first cell that could be read in several ways, with its line.
    doubt: (String, u64),
    shape: Vec<u8>,
}

impl Times {
    pub(crate) fn new(notation: &Notation, options: &Options) -> Self {
        Self {
            notation: notation.clone(),
            given: if let Notation::Format(text) = notation {
                Some(TimeFormat::given(text))
            } else {
                None
            },
            numbers: Numbers::new(options),
            calendar: Calendar::new(options),
            readings: vec![Reading { order: options.dates, ..Reading::default() }],
            doubt: Default::default(),
            shape: Vec::new(),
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

    /// Adds a cell, and gives up the readings that it does not fit. After an error, none has changed.
    pub(crate) fn push(&mut self, cell: &str, line: u64) -> Result<()> {
        if self.notation == Notation::Plain
            && matches!(self.scale(), None | Some(Scale::Number))
            && let Some(time) = number(cell, &self.numbers).map_err(|error| error.at(line))?
        {
            self.readings[0].scale = Some(Scale::Number);
            self.readings[0].times.push(time);
            return Ok(());
        }
        let text = whole_number(cell);
        self.shape.clear();
        self.shape.extend(text.bytes().map(|byte| if byte.is_ascii_digit() { b'0' } else { byte }));
        let count = self.readings[0].times.len();
        let mut misfit = None;
        for reading in &mut self.readings {
            misfit = reading
                .push(text, &self.shape, self.given.as_ref(), &self.calendar)
                .err()
                .or(misfit);
        }
        match misfit {
            None => {}
            Some(Misfit::NeedsOrder) => {
                let base = Reading { formats: Default::default(), ..self.readings.remove(0) };
                let orders = [DateOrder::Dmy, DateOrder::Mdy, DateOrder::Ymd];
                self.readings =
                    orders.map(|order| Reading { order: Some(order), ..base.clone() }).into();
                self.doubt = (cell.to_owned(), line);
                return self.push(cell, line);
            }
            Some(_) if self.readings.iter().any(|reading| reading.times.len() > count) => {
                self.readings.retain(|reading| reading.times.len() > count);
            }
            Some(misfit) => return Err(self.refusal(cell, misfit).at(line)),
        }
        Ok(())
    }

    /// Adds [`Time::NONE`] until there are `count` times.
    pub(crate) fn pad(&mut self, count: usize) {
        self.readings.iter_mut().for_each(|reading| reading.times.resize(count, Time::NONE));
    }

    /// The last time under each reading.
    pub(crate) fn latest(&mut self) -> impl Iterator<Item = &mut Time> {
        self.readings.iter_mut().filter_map(|reading| reading.times.last_mut())
    }

    /// Reads a cell without keeping it. It is a question if the readings differ about it.
    pub(crate) fn read(&mut self, cell: &str, line: u64) -> Result<Time> {
        self.push(cell, line)?;
        let time = self.readings[0].times.pop().expect("a time was just pushed");
        let others: Vec<_> = self.readings[1..].iter_mut().map(|other| other.times.pop()).collect();
        if others.iter().all(|other| *other == Some(time)) {
            Ok(time)
        } else {
            Err(self.question())
        }
    }

    /// Asks which of the readings is right.
    pub(crate) fn question(&self) -> Error {
        let (cell, line) = &self.doubt;
        let question = error!("the order of day, month and year is open in {}", quoted(cell));
        let orders = self.readings.iter().filter_map(|reading| reading.order);
        orders.fold(question.at(*line), |question, order| question.offer("dates", order, ""))
    }

    /// Gives up a reading that the whole column speaks against, and asks about what only that shows.
    pub(crate) fn finish(&mut self) -> Result<()> {
        if let [others @ .., last] = &self.readings[..]
            && last.order == Some(DateOrder::Ymd)
            && others.iter().any(|other| FALSE_SPAN * other.span() < last.span())
            // Months of many years, each given by its first day, are no accident.
            && last.times.iter().any(|time| date_of(time.whole / DAY_SECONDS).day() != 1)
        {
            self.readings.pop();
        }
        let reading = &self.readings[0];
        if self.calendar.mixed_dates.is_none() && reading.days == [[false, true], [true, false]] {
            let question = error!("the dates with a day up to 12 are spelled unlike the rest");
            let purpose = "if a spreadsheet has swapped their day and month";
            let question = question.offer("mixed_dates", MixedDates::Swap, purpose);
            return Err(question.offer("mixed_dates", MixedDates::Keep, "if they are right"));
        } else if let Some((lowest, highest)) = reading.short_years
            && self.calendar.first_year.is_none()
            && highest - lowest > SURE_YEARS
            && self.readings.len() == 1
        {
            let purpose =
                format!("if they run from {lowest} to {highest}, or else the earliest year");
            let question = error!("the years of two digits leave the century open");
            return Err(question.offer("first_year", lowest, &purpose));
        }
        Ok(())
    }

    #[cold]
    fn refusal(&self, cell: &str, misfit: Misfit) -> Error {
        let cell = quoted(cell);
        let (Misfit::Clash(scale), Some(earlier)) = (misfit, self.scale()) else {
            let read_as = match (&self.notation, &self.readings[..]) {
                (Notation::Format(format), _) => format!(" in the format {format}"),
                (_, [Reading { order: Some(order), .. }]) => {
                    format!(" (dates are read as {order})")
                }
                _ => String::new(),
            };
            let error = error!("{cell} is not a time{read_as}");
            let error = error.offer("time_format", "%d.%m.%Y %H:%M", "or whichever format fits");
            return match self.notation {
                Notation::Plain => error,
                _ => error.offer("unit", Unit::Number, "if the times are plain numbers"),
            };
        };
        let error = error!("{cell} is {}, but an earlier time is {}", scale.name(), earlier.name());
        match (&scale, earlier) {
            (Scale::Named(zone), Scale::Named(_) | Scale::Zoned)
            | (Scale::Zoned, Scale::Named(zone)) => {
                error.offer("zones", format!("{zone}=-06:00"), "or whichever offsets are right")
            }
            _ => error,
        }
    }
}

impl Reading {
    fn push(
        &mut self,
        cell: &str,
        shape: &[u8],
        given: Option<&TimeFormat>,
        calendar: &Calendar,
    ) -> Result<(), Misfit> {
        if given.is_none() && !self.formats.contains_key(shape) {
            self.formats.insert(shape.to_vec(), TimeFormat::of(cell, self.order));
        }
        let format = given.or_else(|| self.formats[shape].as_ref());
        let format = format.ok_or(Misfit::NoTime)?;
        if format.needs_order && self.order.is_none() {
            return Err(Misfit::NeedsOrder);
        }
        let (scale, date, time) = calendar.moment(cell, format).ok_or(Misfit::NoTime)?;
        if self.scale.as_ref().is_some_and(|earlier| *earlier != scale) {
            return Err(Misfit::Clash(scale));
        }
        if date.year() < FAR_YEAR && date.day() != date.month() {
            self.days[usize::from(format.is_year_first)][usize::from(date.day() > 12)] |=
                format.is_year_first || format.needs_order;
        }
        if format.has_short_year {
            let (lowest, highest) = self.short_years.get_or_insert((date.year(), date.year()));
            (*lowest, *highest) = (date.year().min(*lowest), date.year().max(*highest));
        }
        self.scale = Some(scale);
        self.times.push(time);
        Ok(())
    }

    fn span(&self) -> i64 {
        let seconds = || self.times.iter().map(|time| time.whole).filter(|&whole| whole > 0);
        seconds().max().zip(seconds().min()).map_or(0, |(last, first)| last - first)
    }
}

/// The readings under which all `cells` are dates in years that make numbers look like dates.
pub(crate) fn as_dates(
    cells: &[&str],
    notation: &Notation,
    options: &Options,
) -> Option<Vec<Reading>> {
    let mut times = Times::new(notation, options);
    cells.iter().try_for_each(|cell| times.push(cell, 0).ok())?;
    let is_usual = |time: &Time| PACKED_YEARS.contains(&date_of(time.whole / DAY_SECONDS).year());
    times.readings.retain(|reading| reading.times.iter().all(is_usual));
    (!times.readings.is_empty()).then_some(times.readings)
}
