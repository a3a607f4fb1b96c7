use rayon::prelude::*;
use seqlore_core::Symbol;

use super::cases::{Cases, each_case};
use super::lifecycle::{Event, Traces};
use super::stamps::{Lacks, Stamps, Timing, Watch};
use super::times::{DAY_SECONDS, Scale, Time};
use crate::collector::Collector;
use crate::table::{Body, Roles, Row, Shape};
use crate::{DateOrder, Error, Options, Result, Ties};

/// The cases that are sorted together, so that no second copy of the log is needed.
const BATCH_CASES: usize = 8192;

/// A log is newest first if it steps back in time this many times as often as forward.
const MOSTLY: usize = 4;

/// A table with a row for each event, in any order.
pub(crate) struct Log {
    event: usize,
    lifecycle: Option<usize>,
    timing: Timing,
    stamps: Option<Stamps>,
    watches: Vec<Watch>,
    cases: Cases,
    traces: Traces,
    events: Vec<Event>,
    /// The events that were read day first for want of evidence, with their other reading.
    month_first: Vec<(usize, i64)>,
    ties: Option<Ties>,
}

impl Log {
    pub(crate) fn new(
        roles: Roles,
        event: usize,
        timing: Timing,
        lifecycle: Option<usize>,
        out: &mut Collector,
    ) -> Self {
        let options = &out.options;
        let watch = |(places, flag): &(_, String)| Watch::new(*places, flag.clone(), options);
        Self {
            event,
            lifecycle,
            stamps: timing.key.map(|places| Stamps::new(places, options)),
            watches: timing.rivals.iter().map(watch).collect(),
            timing,
            cases: Cases::new(roles),
            traces: Traces::default(),
            events: Vec::new(),
            month_first: Vec::new(),
            ties: options.ties,
        }
    }

    fn put_months_first(&mut self) {
        self.month_first.drain(..).for_each(|(row, seconds)| self.events[row].whole = seconds);
    }

    /// The events of each case, in order of time and then of the file.
    fn sorted(&self, cases: &[&[u32]]) -> Vec<Vec<Event>> {
        let sorted = |rows: &&[u32]| {
            let mut trace: Vec<Event> = rows.iter().map(|&row| self.events[row as usize]).collect();
            Event::sort(&mut trace, self.ties);
            trace
        };
        cases.par_iter().with_min_len(BATCH_CASES / 16).map(sorted).collect()
    }

    fn activities(&self, cases: &[&[u32]]) -> Vec<Symbol> {
        let traces = cases.chunks(BATCH_CASES).flat_map(|cases| self.sorted(cases));
        traces.flatten().map(|event| event.activity).collect()
    }

    /// The times of each two rows that follow one another in a case.
    fn steps(&self, cases: &[&[u32]]) -> impl Iterator<Item = [(i64, u32); 2]> + Clone {
        let pairs = cases.iter().flat_map(|rows| rows.windows(2));
        pairs.map(|pair| [pair[0], pair[1]].map(|row| self.events[row as usize].time()))
    }

    fn settle_dates(&mut self, cases: &[&[u32]], out: &mut Collector) -> Result<()> {
        let Some(Stamps { times, .. }) = &self.stamps else { return Ok(()) };
        times.check()?;
        let (order, question) = (times.order(), times.question());
        if order == Some(DateOrder::Mdy) {
            self.put_months_first();
        }
        if let Some(question) = question {
            // There is no need to ask if both readings give the same sequences.
            let day_first = self.activities(cases);
            self.put_months_first();
            if self.activities(cases) != day_first {
                return Err(question);
            }
        }
        if let Some(order) = order {
            out.options.dates = Some(order);
            out.describe(format!("dates are read as {order}"));
        }
        Ok(())
    }

    /// Says whether the log runs from newest to oldest. A model's choice about ties holds
    /// unless the log runs the other way.
    fn settle_ties(&mut self, cases: &[&[u32]], options: &Options) -> bool {
        let steps = self.steps(&cases[..cases.len().min(BATCH_CASES)]);
        let forward = steps.clone().filter(|[one, next]| one < next).count();
        let is_backwards = steps.filter(|[one, next]| one > next).count() > MOSTLY * forward;
        if is_backwards || forward == 0 {
            self.ties = self.ties.or(options.earlier().and_then(|earlier| earlier.ties));
        }
        is_backwards
    }

    /// Whether times of day go back only as they do at midnight.
    fn passes_midnight(&self, cases: &[&[u32]]) -> bool {
        let mut falls = self.steps(cases).filter(|[one, next]| one > next).peekable();
        self.stamps.as_ref().is_some_and(|stamps| stamps.times.scale == Some(Scale::Clock))
            && falls.peek().is_some()
            && falls.all(|[one, next]| one.0 - next.0 > DAY_SECONDS / 2)
    }

    /// Asks if the file gives reason to doubt the order that the events were put in.
    fn check_order(&self, cases: &[&[u32]], is_backwards: bool) -> Result<()> {
        let (alone, tied) = (&self.timing.alone, self.traces.ties > 0 && self.ties.is_none());
        let fallen = self.watches.iter().find_map(|watch| Some((watch.fall()?, &watch.flag)));
        let mut moving = self.watches.iter().filter(|watch| watch.moves);
        match (self.timing.lacks, fallen) {
            (Lacks::Time, Some((line, flag)))
                if self.ties.is_none() && moving.all(|watch| watch.fall().is_some()) =>
            {
                let advice =
                    format!("add --time {flag} to sort, or --time {alone} to keep their order");
                Err(Error::at(line, format!("the case's rows are not in order of time; {advice}")))
            }
            (Lacks::Date, _) if let Some(Watch { flag, .. }) = moving.next() => {
                Err(Error::new(format!(
                    "--time holds only times of day, and cases span several dates; give --time {flag} \
                 to sort by both, or --time {alone} to sort by the clock alone"
                )))
            }
            (Lacks::Date, _) if self.passes_midnight(cases) => Err(Error::new(format!(
                "--time holds only times of day, which seem to pass midnight; give --time none to \
                 keep the rows' order, or --time {alone} to sort by the clock alone"
            ))),
            (Lacks::Clock, Some((_, flag))) if tied => Err(Error::new(format!(
                "--time holds only dates, and another column could order a day's events; give \
                 --time {flag} to sort by both, or --time {alone} to sort by the date alone"
            ))),
            _ if is_backwards && tied => Err(Error::new(
                "the log runs from newest to oldest, and some events of a case share their time; \
                 add --ties reverse if those are newest first too, or else --ties keep",
            )),
            _ => Ok(()),
        }
    }
}

impl Body for Log {
    fn take(&mut self, rows: &[Row], _: usize, out: &mut Collector) -> Result<()> {
        self.cases.take(rows, &out.options)?;
        let cases = self.cases.of_last(rows.len());
        self.watches.iter_mut().for_each(|watch| watch.take(rows, cases));
        self.stamps.as_mut().map_or(Ok(()), |stamps| stamps.learn(rows))?;
        for row in rows {
            let time = match &mut self.stamps {
                Some(stamps) => stamps.read(*row)?,
                None => Time::default(),
            };
            self.month_first.extend(time.month_first.map(|seconds| (self.events.len(), seconds)));
            let activity = self.traces.activities.intern(row.get(self.event));
            self.events.push(Event::new(
                activity,
                time,
                self.lifecycle.map_or("", |place| row.get(place)),
            ));
        }
        Ok(())
    }

    fn pause(&mut self, out: &mut Collector) -> Result<()> {
        self.cases.pause(out)
    }

    fn resume(&mut self, shape: &Shape, roles: &Roles) {
        if let Shape::Events { event, time: timing, lifecycle } = shape {
            (self.event, self.lifecycle) = (*event, *lifecycle);
            if let (Some(stamps), Some(places)) = (&mut self.stamps, timing.key) {
                // Once a clock is joined to the date, every file needs one.
                let clock = stamps.places.clock.map(|_| places.clock.unwrap_or(usize::MAX));
                (stamps.places.time, stamps.places.clock) = (places.time, clock);
            }
            for watch in &mut self.watches {
                match timing.rivals.iter().find(|rival| rival.1 == watch.flag) {
                    Some(rival) => watch.stamps.places = rival.0,
                    None => watch.stamps.places.time = usize::MAX,
                }
            }
        }
        self.cases.resume(roles);
    }

    fn finish(&mut self, out: &mut Collector) -> Result<()> {
        let (rows, ends) = self.cases.grouped();
        let cases: Vec<&[u32]> = each_case(&rows, &ends).collect();
        self.settle_dates(&cases, out)?;
        let is_backwards = self.settle_ties(&cases, &out.options);
        self.cases.begin_rows(out)?;
        for (batch, cases) in cases.chunks(BATCH_CASES).enumerate() {
            for (case, mut trace) in (batch * BATCH_CASES..).zip(self.sorted(cases)) {
                let pushed = self.traces.push(&mut trace, self.stamps.is_some(), out);
                pushed.map_err(|error| self.cases.blame(case, &error))?;
            }
        }
        self.check_order(&cases, is_backwards)?;
        self.traces.report(self.ties, out);
        Ok(())
    }
}
