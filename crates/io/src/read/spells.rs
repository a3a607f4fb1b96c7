//! A table with a row for each stretch of time in one state.

use std::ops::Range;

use jiff::civil::date;
use seqlore_core::{Alphabet, Setting, Symbol, Time, message};

use super::cases::{Cases, joined};
use super::collector::Collector;
use super::steps::{Steps, after};
use crate::cell::calendar::{DAY_SECONDS, NO_TIME, Scale, day_of};
use crate::cell::spelling::is_absent;
use crate::cell::times::{FAR_YEAR, Notation, Times};
use crate::plan::Spells as Plan;
use crate::report::or_else;
use crate::source::Row;
use crate::{Ends, Error, InnerGaps, Options, Result, Unit, limits};

/// Times are kept within this, so that no difference of two overflows.
const LARGEST: i64 = 1 << 61;

/// The numbers that can be years.
const YEARS: Range<i64> = 0..3000;

pub(super) struct Spells {
    notation: Notation,
    /// Each row's beginning and then its end.
    times: Times,
    states: Alphabet,
    rows: Vec<(u64, Symbol)>,
}

/// Its times are numbers or days at first, and then steps, with the end left out.
struct Spell {
    line: u64,
    state: Symbol,
    begin: i64,
    end: Option<i64>,
}

impl Spells {
    pub(super) fn new(plan: &Plan, options: &Options) -> Self {
        let times = Times::new(&plan.notation, options);
        Self { notation: plan.notation.clone(), times, states: Alphabet::new(), rows: Vec::new() }
    }

    pub(super) fn take(&mut self, rows: &[Row], plan: &Plan, options: &Options) -> Result<()> {
        self.times.look_ahead(rows.iter().flat_map(|row| [row.get(plan.begin), row.get(plan.end)]));
        for row in rows {
            self.times.push(row.get(plan.begin), row.line)?;
            let end = row.get(plan.end);
            let is_no_date = end.starts_with("9999") || end.starts_with("0000");
            if !(is_absent(end, options) || is_no_date && grain(&self.times) != Unit::Number) {
                let or_open = |it: Error| it.offer([Setting::to("missing", end)], "if it is open");
                self.times.push(end, row.line).map_err(or_open)?;
            }
            let parts = plan.names.iter().map(|&place| row.get(place));
            self.rows.push((row.line, self.states.intern(&joined(parts))));
            self.times.pad(2 * self.rows.len());
        }
        Ok(())
    }

    pub(super) fn finish(mut self, cases: &Cases, out: &mut Collector) -> Result<()> {
        self.times.finish()?;
        match self.times.readings() {
            [only] => out.options.dates = only.order,
            _ => self.times.agree()?,
        }
        let mut spells = Vec::new();
        for rows in cases.rows() {
            let own = rows.iter().map(|&row| self.spell(row as usize, &out.options));
            let own = spells.push_mut(own.collect::<Result<Vec<_>>>()?);
            own.sort_by_key(|spell| (spell.begin, spell.end.unwrap_or(i64::MAX)));
        }
        if grain(&self.times) == Unit::Number {
            open_nines(&mut spells);
            refuse_unit(&spells, &out.options)?;
        }
        let steps = self.count_in_steps(&mut spells, out);
        self.close(&mut spells, steps, out)?;
        let start = self.start(&spells, steps, out)?;
        // Every length is checked before any memory is spent on it.
        let runs = runs(&spells, start, cases)?;
        let instants = runs.iter().filter(|run| run.2 == 0).count();
        out.report.count("spells of no length, which give no token", instants);
        let mut runs = runs.into_iter();
        for own in &spells {
            for (gap, state, length) in runs.by_ref().take(own.len()) {
                out.tokens.push_run("", gap);
                out.tokens.push_run(self.states.token(state), length);
            }
            out.tokens.end_row();
        }
        Ok(())
    }

    fn spell(&self, row: usize, options: &Options) -> Result<Spell> {
        let (line, state) = self.rows[row];
        let whole = |time| whole(&self.times, time, options).map_err(|error| error.at(line));
        let far =
            if grain(&self.times) == Unit::Number { LARGEST } else { day_of(date(FAR_YEAR, 1, 1)) };
        let begin = whole(self.times.so_far()[2 * row])?;
        let end = Some(self.times.so_far()[2 * row + 1]).filter(|&end| end != NO_TIME);
        let end = end.map(whole).transpose()?.filter(|&end| end < far || begin >= far);
        if end.is_some_and(|end| end < begin) {
            bail!(at line, "the spell ends before it begins; correct it, or swap the columns");
        }
        Ok(Spell { line, state, begin, end })
    }

    /// The numbers or days of the time that an option gives.
    fn given(&self, option: &'static str, text: &str, options: &Options) -> Result<Range<i64>> {
        let options = Options { mixed_dates: None, ..options.clone() };
        let read = |notation: &Notation| {
            let mut times = Times::new(notation, &options);
            let time = times.read(text, 0).and_then(|time| whole(&times, time, &options)).ok()?;
            let is_alike = (grain(&times) == Unit::Number) == (grain(&self.times) == Unit::Number);
            is_alike.then(|| time..after(grain(&times), time))
        };
        let time = read(&self.notation).or_else(|| read(&Notation::Plain));
        time.ok_or_else(|| error!("{text:?} is unlike the spells' times; check ").naming(option))
    }

    /// Turns the spells' times into steps.
    fn count_in_steps(&self, cases: &mut [Vec<Spell>], out: &mut Collector) -> Steps {
        let times = Vec::from_iter(cases.iter().flatten().map(|spell| (spell.begin, spell.end)));
        let steps = Steps::new(grain(&self.times), out.options.unit, &times);
        let convert = |spell: &mut Spell| {
            spell.begin = steps.first(spell.begin);
            spell.end = spell.end.map(|end| steps.first(end));
        };
        let tick = if steps.named { Unit::Number } else { grain(&self.times) };
        if steps.named {
            cases.iter_mut().flatten().for_each(convert);
        }
        if *out.options.ends.get_or_insert_with(|| ends(cases, tick)) == Ends::Inclusive {
            let ends = cases.iter_mut().flatten().filter_map(|spell| spell.end.as_mut());
            ends.for_each(|end| *end = after(tick, *end));
            out.report.describe("a spell covers its end");
        } else {
            out.report.describe("a spell stops before its end");
        }
        if !steps.named {
            cases.iter_mut().flatten().for_each(convert);
        }
        if steps.unit != Unit::Number {
            out.options.unit = Some(steps.unit);
        }
        out.report.describe(format!("a token is a {}", steps.unit));
        steps
    }

    /// Lets each open spell last until the next of its case, or else as long as `until` says.
    fn close(&self, cases: &mut [Vec<Spell>], steps: Steps, out: &mut Collector) -> Result<()> {
        let all = || cases.iter().flatten();
        let open = all().filter(|spell| spell.end.is_none());
        let Some(line) = open.clone().map(|spell| spell.line).min() else { return Ok(()) };
        let ask = |problem: &str, line| {
            error!(at line, "the spell {problem}";
                to_some("until", "TIME") => "for the last time that was observed",
                to("until", "latest") => "for the latest time in the file")
        };
        let horizon = match out.options.until.as_deref() {
            Some("latest") => all().map(|spell| spell.end.unwrap_or(spell.begin + 1)).max(),
            Some(text) => Some(steps.holding(self.given("until", text, &out.options)?.end - 1) + 1),
            None => return Err(ask("has no real end", line)),
        };
        let note = "spells without an end, which last until the next one or ";
        out.report.count(message!(note, Setting::named("until")), open.count());
        for spells in cases {
            let mut next = horizon;
            for spell in spells.iter_mut().rev() {
                spell.end = spell.end.or(next);
                if spell.end < Some(spell.begin) {
                    return Err(ask("begins after the last time", spell.line));
                }
                next = Some(spell.begin);
            }
        }
        Ok(())
    }

    /// The step at which all sequences start, unless each starts with its own first spell.
    fn start(&self, all: &[Vec<Spell>], steps: Steps, out: &mut Collector) -> Result<Option<i64>> {
        let firsts = || all.iter().map(|spells| &spells[0]);
        let Some(earliest) = firsts().min_by_key(|spell| spell.begin) else { return Ok(None) };
        let late: Vec<&Spell> = firsts().filter(|spell| spell.begin > earliest.begin).collect();
        let ask = |problem: &str, line| {
            error!(at line, "{problem}";
                to("from", "own") => "to start each case at its first spell",
                to("from", "earliest") => "to keep them on one calendar, with gaps in front")
        };
        let is_moot = late.is_empty() || out.options.gaps == Some(InnerGaps::Drop);
        let start = match out.options.from.as_deref() {
            None if is_moot => return Ok(None),
            None if 2 * late.len() > all.len() => Err(ask("most cases begin late", late[0].line))?,
            None | Some("earliest") => Some(earliest.begin),
            Some("own") => None,
            Some(text) => Some(steps.first(self.given("from", text, &out.options)?.start)),
        };
        if start > Some(earliest.begin) {
            return Err(ask("the spell begins before the first time", earliest.line));
        } else if out.options.from.is_none() {
            out.options.from = Some("earliest".into());
            let (what, own) =
                ("cases that begin late, with gaps in front", Setting::to("from", "own"));
            out.report.count(or_else(what, own, "leaves those out"), late.len());
        }
        out.report.describe(match start {
            Some(_) => "all sequences start at one time",
            None => "a sequence starts with its first spell",
        });
        Ok(start)
    }
}

/// For each spell the gap before it, its state and its length.
type Run = (usize, Symbol, usize);

fn runs(spells: &[Vec<Spell>], start: Option<i64>, cases: &Cases) -> Result<Vec<Run>> {
    let (mut runs, mut total) = (Vec::new(), 0);
    for (case, own) in spells.iter().enumerate() {
        let mut reached = start.unwrap_or(own[0].begin);
        for &Spell { line, state, begin, end } in own {
            if begin < reached {
                bail!(at line, "the spell overlaps an earlier one of {}", cases.id(case);
                    to("ends", "exclusive") => "if a spell stops before its end");
            }
            let end = end.expect("open spells have been closed");
            let (gap, length) = (begin.abs_diff(reached), end.abs_diff(begin));
            limits::expand(&mut total, gap, line)?;
            limits::expand(&mut total, length, line)?;
            runs.push((gap as usize, state, length as usize));
            reached = end;
        }
    }
    Ok(runs)
}

/// The stretch of time that one of `times` names.
fn grain(times: &Times) -> Unit {
    match times.scale() {
        None | Some(Scale::Number) => Unit::Number,
        Some(Scale::Period(unit)) => *unit,
        Some(_) => Unit::Day,
    }
}

/// A time as a whole number or day. Given a unit, a date's time of day is left out.
fn whole(times: &Times, Time { whole, nanos }: Time, options: &Options) -> Result<i64> {
    let is_whole_day = whole % DAY_SECONDS == 0 && nanos == 0;
    match times.scale() {
        Some(Scale::Number) if nanos == 0 && (-LARGEST..LARGEST).contains(&whole) => Ok(whole),
        Some(Scale::Number | Scale::Clock) => {
            bail!("spells need dates, or whole numbers up to the limit of {LARGEST}")
        }
        _ if is_whole_day || options.unit.is_some() => Ok(whole.div_euclid(DAY_SECONDS)),
        _ => bail!("spells are counted in whole days"; to("unit", "day") => "to drop the clock"),
    }
}

/// Plain numbers have no calendar, so each is one token whatever they count.
fn refuse_unit(cases: &[Vec<Spell>], options: &Options) -> Result<()> {
    let are_years = cases.iter().flatten().all(|spell| YEARS.contains(&spell.begin));
    match options.unit {
        None | Some(Unit::Number) => Ok(()),
        Some(Unit::Year) if are_years => Ok(()),
        unit if options.earlier().is_some_and(|earlier| earlier.unit == unit) => Ok(()),
        Some(unit) => bail!("the times are plain numbers, and only dates can be cut by {unit}";
            to("unit", "number") => "for a token for each number"),
    }
}

/// Opens the spells whose end is all nines and far past every other number.
fn open_nines(cases: &mut [Vec<Spell>]) {
    let times = || cases.iter().flatten().flat_map(|it| [it.begin].into_iter().chain(it.end));
    let last = times().max().unwrap_or(0);
    let is_nines = last >= 99 && last + 1 == 10_i64.pow((last + 1).ilog10());
    if is_nines && times().all(|time| time == last || 2 * time < last) {
        for spell in cases.iter_mut().flatten().filter(|spell| spell.begin < last) {
            spell.end.take_if(|end| *end == last);
        }
    }
}

/// Ends are exclusive if spells meet at the same time more often than one `tick` apart.
fn ends(cases: &[Vec<Spell>], tick: Unit) -> Ends {
    let pairs = || cases.iter().flat_map(|spells| spells.windows(2));
    let at_one = pairs().filter(|pair| pair[0].end == Some(pair[1].begin));
    let apart = pairs().filter(|it| it[0].end.is_some_and(|end| after(tick, end) == it[1].begin));
    if at_one.count() > apart.count() { Ends::Exclusive } else { Ends::Inclusive }
}
