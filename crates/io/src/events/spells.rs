use seqlore_core::{Alphabet, Symbol};

use super::cases::{Cases, each_case};
use super::times::{DAY_SECONDS, Scale, Time, Times};
use crate::collector::Collector;
use crate::error::quoted;
use crate::table::{Body, Roles, Row, Shape};
use crate::{DateOrder, Ends, Error, Result, limits};

/// A table with a row for each stretch of time in one state. A sequence starts with its first
/// spell, and has a token for each whole number, month or day.
pub(crate) struct Spells {
    /// The columns of the state, the beginning and the end.
    places: [usize; 3],
    cases: Cases,
    times: Times,
    states: Alphabet,
    rows: Vec<(u64, Symbol, [Time; 2])>,
}

struct Spell {
    line: u64,
    state: Symbol,
    begin: i128,
    end: i128,
}

impl Spells {
    pub(crate) fn new(roles: Roles, places: [usize; 3], out: &mut Collector) -> Self {
        let (cases, times) = (Cases::new(roles), Times::new(&out.options));
        Self { places, cases, times, states: Alphabet::new(), rows: Vec::new() }
    }

    fn spell(&self, row: u32) -> Result<Spell> {
        let (line, state, times) = self.rows[row as usize];
        let unit = if self.times.scale == Some(Scale::Local) { DAY_SECONDS } else { 1 };
        let [begin, end] = times.map(|time| {
            let month_first = time.month_first.filter(|_| self.times.order == Some(DateOrder::Mdy));
            let whole = month_first.unwrap_or(time.whole);
            let is_whole = time.nanos == 0 && whole % unit == 0;
            (is_whole && !matches!(self.times.scale, Some(Scale::Clock | Scale::Zoned)))
                .then(|| i128::from(whole / unit))
        });
        match begin.zip(end) {
            Some((begin, end)) if begin <= end => Ok(Spell { line, state, begin, end }),
            Some(_) => Err(Error::at(
                line,
                "the spell ends before it begins; correct it, or swap --begin and --end",
            )),
            None => Err(Error::at(
                line,
                "spells are counted in whole numbers, months (2024-01) or days (2024-01-31); round these times",
            )),
        }
    }
}

/// Ends are exclusive if spells meet at the same number and never at successive ones.
fn ends(cases: &[Vec<Spell>]) -> Ends {
    let steps = || {
        cases.iter().flat_map(|spells| spells.windows(2)).map(|pair| pair[1].begin - pair[0].end)
    };
    let meeting = |step| steps().filter(|&other| other == step).count();
    if meeting(0) > meeting(1) { Ends::Exclusive } else { Ends::Inclusive }
}

impl Body for Spells {
    fn take(&mut self, rows: &[Row], _: usize, out: &mut Collector) -> Result<()> {
        self.cases.take(rows, &out.options)?;
        let [state, begin, end] = self.places;
        self.times.learn(rows.iter().flat_map(|row| [row.get(begin), row.get(end)]));
        for row in rows {
            let times = [
                self.times.read(row.get(begin), row.line)?,
                self.times.read(row.get(end), row.line)?,
            ];
            self.rows.push((row.line, self.states.intern(row.get(state)), times));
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
        self.times.question().map_or(Ok(()), Err)?;
        let (rows, case_ends) = self.cases.grouped();
        let mut cases = Vec::new();
        for rows in each_case(&rows, &case_ends) {
            let spells = cases
                .push_mut(rows.iter().map(|&row| self.spell(row)).collect::<Result<Vec<_>>>()?);
            spells.sort_by_key(|spell| (spell.begin, spell.end));
        }
        let inclusive = *out.options.ends.get_or_insert_with(|| ends(&cases)) == Ends::Inclusive;
        out.describe(if inclusive {
            "a spell covers its end"
        } else {
            "a spell stops before its end"
        });
        match self.times.scale {
            Some(Scale::Month) => out.describe("a token is a month"),
            Some(Scale::Local) => out.describe("a token is a day"),
            _ => {}
        }

        // Every length is checked before any memory is spent on it.
        let (mut runs, mut total) = (Vec::with_capacity(rows.len()), 0);
        for (case, spells) in cases.iter().enumerate() {
            let mut reached = spells[0].begin;
            for &Spell { line, state, begin, end } in spells {
                if begin < reached {
                    return Err(Error::at(
                        line,
                        format!(
                            "the spell overlaps an earlier one of {}; correct it, or add --ends \
                         exclusive if a spell stops before its end",
                            quoted(self.cases.id(case))
                        ),
                    ));
                }
                let end = end + i128::from(inclusive);
                let lengths = [begin - reached, end - begin]
                    .map(|length| length.try_into().unwrap_or(u64::MAX));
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
        for spells in &cases {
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
