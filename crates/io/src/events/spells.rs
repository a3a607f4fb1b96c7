use seqlore_core::{Alphabet, Symbol};

use super::calendar::FAR_YEAR;
use super::cases::{Cases, each_case};
use super::packed::Packing;
use super::steps::{Steps, first_day_of, month_of};
use super::times::{DAY_SECONDS, Scale, Time, Times};
use crate::collector::Collector;
use crate::error::quoted;
use crate::spelling::Markers;
use crate::table::{Body, Roles, Row, Shape};
use crate::{Ends, Error, InnerGaps, Options, Result, Unit, limits};

/// Times are kept within this, so that no difference of two overflows.
const LARGEST: i64 = 1 << 61;

/// A table with a row for each stretch of time in one state.
pub(crate) struct Spells {
    /// The columns of the state, the beginning and the end.
    places: [usize; 3],
    cases: Cases,
    times: Times,
    states: Alphabet,
    rows: Vec<(u64, Symbol, Time, Option<Time>)>,
}

/// Its times are numbers, months or days at first, and then steps, with the end left out.
struct Spell {
    line: u64,
    state: Symbol,
    begin: i64,
    end: Option<i64>,
}

impl Spells {
    pub(crate) fn new(roles: Roles, places: [usize; 3], out: &mut Collector) -> Self {
        let (cases, times) = (Cases::new(roles), Times::new(&out.options));
        Self { places, cases, times, states: Alphabet::new(), rows: Vec::new() }
    }

    fn scale(&self) -> Scale {
        self.times.scale.unwrap_or(Scale::Number)
    }

    /// Whether a cell says that the spell has not ended: by a missing value, or by no real date.
    fn is_open(&self, end: &str, options: &Options) -> bool {
        options.is_missing(end)
            || Markers::of(end, options).is_some()
            || self.scale() != Scale::Number && (end.starts_with("9999") || end.starts_with("0000"))
    }

    fn spell(&self, row: u32, options: &Options) -> Result<Spell> {
        let (line, state, begin, end) = self.rows[row as usize];
        let whole = |time| whole(&self.times, time, options).map_err(|error| error.on_line(line));
        let far = match self.scale() {
            Scale::Number => LARGEST,
            Scale::Month => 12 * i64::from(FAR_YEAR),
            _ => first_day_of(12 * i64::from(FAR_YEAR)),
        };
        let begin = whole(begin)?;
        let end = end.map(whole).transpose()?.filter(|&end| end < far || begin >= far);
        if end.is_some_and(|end| end < begin) {
            let message = "the spell ends before it begins; correct it, or swap --begin and --end";
            return Err(Error::at(line, message));
        }
        Ok(Spell { line, state, begin, end })
    }

    /// The first and the last number, month or day of the time that a flag gives.
    fn given(&self, flag: &str, text: &str, options: &Options) -> Result<(i64, i64)> {
        let dates = self.times.order();
        let mut times = Times::new(&Options { dates, mixed_dates: None, ..options.clone() });
        times.packing = self.times.packing;
        let time = times.read(text, 0).ok().filter(|_| times.question().is_none());
        match (time.and_then(|time| whole(&times, time, options).ok()), times.scale, self.scale()) {
            (Some(time), Some(scale), wanted) if scale == wanted => Ok((time, time)),
            (Some(day), Some(Scale::Local), Scale::Month) => Ok((month_of(day), month_of(day))),
            (Some(month), Some(Scale::Month), Scale::Local) => {
                Ok((first_day_of(month), first_day_of(month + 1) - 1))
            }
            _ => Err(Error::new(format!(
                "{} is not a time like those of the spells; give --{flag} a whole number, or a \
                 date such as 2024-01-31 if they have dates",
                quoted(text)
            ))),
        }
    }

    /// Turns the spells' times into steps.
    fn count_in_steps(&self, cases: &mut [Vec<Spell>], out: &mut Collector) -> Result<Steps> {
        let weeks = (self.times.packing == Some(Packing::Week)).then_some(Unit::Week);
        let times = cases.iter().flatten().map(|spell| (spell.begin, spell.end));
        let steps = Steps::new(self.scale(), out.options.unit.or(weeks), times)?;
        let convert = |cases: &mut [Vec<Spell>]| {
            for spell in cases.iter_mut().flatten() {
                (spell.begin, spell.end) =
                    (steps.first(spell.begin), spell.end.map(|end| steps.first(end)));
            }
        };
        if steps.named {
            convert(cases);
        }
        let inclusive = *out.options.ends.get_or_insert_with(|| ends(cases)) == Ends::Inclusive;
        let closed = cases.iter_mut().flatten().filter_map(|spell| spell.end.as_mut());
        closed.for_each(|end| *end += i64::from(inclusive));
        if !steps.named {
            convert(cases);
        }
        out.describe(if inclusive {
            "a spell covers its end"
        } else {
            "a spell stops before its end"
        });
        if let Some(unit) = steps.unit {
            out.options.unit = Some(unit);
            out.describe(format!("a token is a {unit}"));
        }
        Ok(steps)
    }

    /// Lets each open spell last until the next of its case, or else as long as `--until` says.
    fn close(&self, cases: &mut [Vec<Spell>], steps: Steps, out: &mut Collector) -> Result<()> {
        let all = || cases.iter().flatten();
        let open = all().filter(|spell| spell.end.is_none());
        let Some(line) = open.clone().map(|spell| spell.line).min() else { return Ok(()) };
        let horizon = match out.options.until.as_deref() {
            Some("latest") => all().map(|spell| spell.end.unwrap_or(spell.begin + 1)).max(),
            Some(text) => Some(steps.holding(self.given("until", text, &out.options)?.1) + 1),
            None => {
                let message = "the spell has no real end; add --until with the last time that \
                               was observed, or --until latest for the latest time in the file";
                return Err(Error::at(line, message));
            }
        };
        out.count(
            "spells without an end, which last until the next one or --until",
            open.count() as u64,
        );
        for spells in cases {
            let mut next = horizon;
            for spell in spells.iter_mut().rev() {
                spell.end = spell.end.or(next);
                if spell.end < Some(spell.begin) {
                    return Err(Error::at(
                        spell.line,
                        "the spell begins after --until; give a later time",
                    ));
                }
                next = Some(spell.begin);
            }
        }
        Ok(())
    }

    /// The step at which all sequences start, unless each starts with its own first spell.
    fn start(
        &self,
        cases: &[Vec<Spell>],
        steps: Steps,
        out: &mut Collector,
    ) -> Result<Option<i64>> {
        let firsts = || cases.iter().map(|spells| &spells[0]);
        let Some(earliest) = firsts().min_by_key(|spell| spell.begin) else { return Ok(None) };
        let late: Vec<&Spell> = firsts().filter(|spell| spell.begin > earliest.begin).collect();
        let start = match out.options.from.as_deref() {
            None if late.is_empty() || out.options.gaps == Some(InnerGaps::Drop) => {
                return Ok(None);
            }
            None if 2 * late.len() > cases.len() => {
                let message = "most cases begin later than the earliest one; add --from own to \
                               start each at its first spell, or --from earliest to keep them on \
                               one calendar, with gaps in front";
                return Err(Error::at(late[0].line, message));
            }
            None | Some("earliest") => Some(earliest.begin),
            Some("own") => None,
            Some(text) => Some(steps.first(self.given("from", text, &out.options)?.0)),
        };
        if start > Some(earliest.begin) {
            return Err(Error::at(
                earliest.line,
                "the spell begins before --from; give an earlier time",
            ));
        } else if out.options.from.is_none() {
            out.options.from = Some("earliest".into());
            let late_cases =
                "cases that begin late, with gaps in front (--from own leaves those out)";
            out.count(late_cases, late.len() as u64);
        }
        out.describe(match start {
            Some(_) => "all sequences start at one time",
            None => "a sequence starts with its first spell",
        });
        Ok(start)
    }

    fn expand(&self, cases: &[Vec<Spell>], start: Option<i64>, out: &mut Collector) -> Result<()> {
        // Every length is checked before any memory is spent on it.
        let (mut runs, mut total) = (Vec::with_capacity(self.rows.len()), 0);
        for (case, spells) in cases.iter().enumerate() {
            let mut reached = start.unwrap_or(spells[0].begin);
            for &Spell { line, state, begin, end } in spells {
                if begin < reached {
                    let message = format!(
                        "the spell overlaps an earlier one of {}; correct it, or add --ends \
                         exclusive if a spell stops before its end",
                        quoted(self.cases.id(case))
                    );
                    return Err(Error::at(line, message));
                }
                let end = end.unwrap_or(begin);
                let lengths = [begin.abs_diff(reached), end.abs_diff(begin)];
                lengths
                    .iter()
                    .try_for_each(|&length| limits::expand(&mut total, length))
                    .map_err(|error| error.on_line(line))?;
                runs.push((line, state, lengths.map(|length| length as usize)));
                reached = end;
            }
        }
        out.count(
            "spells of no length, which give no token",
            runs.iter().filter(|run| run.2[1] == 0).count() as u64,
        );
        self.cases.begin_rows(out)?;
        let mut runs = runs.into_iter();
        for spells in cases {
            for (line, state, [gap, length]) in runs.by_ref().take(spells.len()) {
                out.tokens.push_state("", gap, &out.options)?;
                if length > 0 {
                    let pushed =
                        out.tokens.push_state(self.states.token(state), length, &out.options);
                    pushed.map_err(|error| error.on_line(line))?;
                }
            }
            out.tokens.end_row();
        }
        Ok(())
    }
}

/// A time as a whole number, month or day. Given a unit, a date's time of day is left out.
fn whole(times: &Times, time: Time, options: &Options) -> Result<i64> {
    let value = times.settled(time);
    match times.scale {
        Some(Scale::Local)
            if options.unit.is_some() || (value % DAY_SECONDS, time.nanos) == (0, 0) =>
        {
            Ok(value / DAY_SECONDS)
        }
        Some(Scale::Local) => Err(Error::new(
            "spells are counted in whole days; add --unit day to leave out the time of day",
        )),
        Some(Scale::Number) if !(-LARGEST..LARGEST).contains(&value) => {
            Err(Error::new(format!("the time is over the limit of {LARGEST}; check the numbers")))
        }
        Some(Scale::Number | Scale::Month) if time.nanos == 0 => Ok(value),
        _ => Err(Error::new(
            "spells are counted in whole numbers, months (2024-01) or days (2024-01-31); round these times",
        )),
    }
}

/// Opens the spells whose end is all nines and far past every other number.
fn open_nines(cases: &mut [Vec<Spell>]) {
    let times =
        || cases.iter().flatten().flat_map(|spell| [Some(spell.begin), spell.end]).flatten();
    let last = times().max().unwrap_or(0);
    let is_nines = last >= 99 && last + 1 == 10_i64.pow((last + 1).ilog10());
    if is_nines && times().all(|time| time == last || 2 * time < last) {
        let far = cases
            .iter_mut()
            .flatten()
            .filter(|spell| spell.end == Some(last) && spell.begin < last);
        far.for_each(|spell| spell.end = None);
    }
}

/// Ends are exclusive if spells meet at the same number more often than at successive ones.
fn ends(cases: &[Vec<Spell>]) -> Ends {
    let pairs = || cases.iter().flat_map(|spells| spells.windows(2));
    let meeting = |step| pairs().filter(|pair| pair[0].end == Some(pair[1].begin - step)).count();
    if meeting(0) > meeting(1) { Ends::Exclusive } else { Ends::Inclusive }
}

impl Body for Spells {
    fn take(&mut self, rows: &[Row], _: usize, out: &mut Collector) -> Result<()> {
        self.cases.take(rows, &out.options)?;
        let [state, begin, end] = self.places;
        let learned = self.times.learn(rows.iter().map(|row| row.get(begin)), true);
        learned.map_err(|error| error.on_line(rows.first().map_or(1, |row| row.line)))?;
        self.times.learn_marks(rows.iter().map(|row| row.get(end)));
        for row in rows {
            let begin = self.times.read(row.get(begin), row.line)?;
            let end = Some(row.get(end)).filter(|end| !self.is_open(end, &out.options));
            let end = end.map(|end| {
                let hint = "if it means that the spell goes on, give it to --missing";
                let time = self.times.read(end, row.line).map_err(Error::without_line);
                time.map_err(|error| Error::at(row.line, format!("{error}; {hint}")))
            });
            self.rows.push((row.line, self.states.intern(row.get(state)), begin, end.transpose()?));
        }
        Ok(())
    }

    fn pause(&mut self, out: &mut Collector) -> Result<()> {
        self.cases.pause(out)
    }

    fn resume(&mut self, shape: &Shape, roles: &Roles) {
        if let Shape::Spells { state, begin, end } = *shape {
            self.places = [state, begin, end];
        }
        self.cases.resume(roles);
    }

    fn finish(&mut self, out: &mut Collector) -> Result<()> {
        self.times.check()?;
        self.times.question().map_or(Ok(()), Err)?;
        out.options.dates = self.times.order();
        let (rows, case_ends) = self.cases.grouped();
        let mut cases = Vec::new();
        for rows in each_case(&rows, &case_ends) {
            let spells = rows.iter().map(|&row| self.spell(row, &out.options));
            let spells = cases.push_mut(spells.collect::<Result<Vec<_>>>()?);
            spells.sort_by_key(|spell| (spell.begin, spell.end.unwrap_or(i64::MAX)));
        }
        if self.scale() == Scale::Number {
            open_nines(&mut cases);
        }
        let steps = self.count_in_steps(&mut cases, out)?;
        self.close(&mut cases, steps, out)?;
        let start = self.start(&cases, steps, out)?;
        self.expand(&cases, start, out)
    }
}
