use rayon::prelude::*;
use seqlore_core::Symbol;

use super::cases::{Cases, each_case};
use super::lifecycle::{Event, Traces};
use super::times::{Time, Times};
use crate::collector::Collector;
use crate::table::{Body, Roles, Row, Shape};
use crate::{DateOrder, Result};

/// The cases that are sorted together, so that no second copy of the log is needed.
const BATCH_CASES: usize = 8192;

/// A table with a row for each event, in any order.
pub(crate) struct Log {
    event: usize,
    time: Option<usize>,
    lifecycle: Option<usize>,
    cases: Cases,
    times: Times,
    traces: Traces,
    events: Vec<Event>,
    /// The events that were read day first for want of evidence, with their other reading.
    month_first: Vec<(usize, i64)>,
}

impl Log {
    pub(crate) fn new(
        roles: Roles,
        event: usize,
        time: Option<usize>,
        lifecycle: Option<usize>,
        out: &mut Collector,
    ) -> Self {
        let (cases, times) = (Cases::new(roles), Times::new(&out.options));
        let (traces, events, month_first) = Default::default();
        Self { event, time, lifecycle, cases, times, traces, events, month_first }
    }

    fn put_months_first(&mut self) {
        self.month_first.drain(..).for_each(|(row, seconds)| self.events[row].whole = seconds);
    }

    /// The events of each case, in order of time and then of the file.
    fn sorted(&self, cases: &[&[u32]]) -> Vec<Vec<Event>> {
        let sorted = |rows: &&[u32]| {
            let mut trace: Vec<Event> = rows.iter().map(|&row| self.events[row as usize]).collect();
            trace.sort_by_key(Event::time);
            trace
        };
        cases.par_iter().with_min_len(BATCH_CASES / 16).map(sorted).collect()
    }

    fn activities(&self, cases: &[&[u32]]) -> Vec<Symbol> {
        let traces = cases.chunks(BATCH_CASES).flat_map(|cases| self.sorted(cases));
        traces.flatten().map(|event| event.activity).collect()
    }
}

impl Body for Log {
    fn take(&mut self, rows: &[Row], _: usize, out: &mut Collector) -> Result<()> {
        self.cases.take(rows, &out.options)?;
        if let Some(place) = self.time {
            self.times.learn(rows.iter().map(|row| row.get(place)));
        }
        for row in rows {
            let time = match self.time {
                Some(place) => self.times.read(row.get(place), row.line)?,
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
        if let Shape::Events { event, time, lifecycle } = *shape {
            (self.event, self.time, self.lifecycle) = (event, time, lifecycle);
        }
        self.cases.resume(roles);
    }

    fn finish(&mut self, out: &mut Collector) -> Result<()> {
        if self.times.order == Some(DateOrder::Mdy) {
            self.put_months_first();
        }
        let (rows, ends) = self.cases.grouped();
        let cases: Vec<&[u32]> = each_case(&rows, &ends).collect();
        if let Some(question) = self.times.question() {
            // There is no need to ask if both readings give the same sequences.
            let day_first = self.activities(&cases);
            self.put_months_first();
            if self.activities(&cases) != day_first {
                return Err(question);
            }
        }
        if let Some(order) = self.times.order {
            out.describe(format!("dates are read as {order}"));
        }
        self.cases.begin_rows(out)?;
        for (batch, cases) in cases.chunks(BATCH_CASES).enumerate() {
            for (case, mut trace) in (batch * BATCH_CASES..).zip(self.sorted(cases)) {
                let pushed = self.traces.push(&mut trace, self.time.is_some(), out);
                pushed.map_err(|error| self.cases.blame(case, &error))?;
            }
        }
        self.traces.report(out);
        Ok(())
    }
}
