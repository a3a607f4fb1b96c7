use rayon::prelude::*;

use super::cases::{Cases, each_case};
use super::lifecycle::{Event, Traces};
use super::times::{Time, Times};
use crate::collector::Collector;
use crate::error::quoted;
use crate::table::{Body, Roles, Row};
use crate::{DateOrder, Error, Result};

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
        let (cases, times) = (Cases::new(roles, out), Times::new(&out.options));
        let (traces, events, month_first) = Default::default();
        Self { event, time, lifecycle, cases, times, traces, events, month_first }
    }

    fn put_months_first(&mut self) {
        self.month_first.drain(..).for_each(|(row, seconds)| self.events[row].whole = seconds);
    }

    fn sort(&self, rows: &mut [u32], ends: &[usize]) {
        let mut cases: Vec<&mut [u32]> = each_case(rows, ends).collect();
        let sort = |case: &mut &mut [u32]| {
            case.sort_unstable_by_key(|&row| (self.events[row as usize].time(), row))
        };
        cases.par_iter_mut().with_min_len(1024).for_each(sort);
    }
}

impl Body for Log {
    fn take(&mut self, rows: &[Row], _: usize, _: &mut Collector) -> Result<()> {
        self.cases.take(rows)?;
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

    fn finish(&mut self, out: &mut Collector) -> Result<()> {
        if self.times.order == Some(DateOrder::Mdy) {
            self.put_months_first();
        }
        let (mut rows, ends) = self.cases.grouped();
        self.sort(&mut rows, &ends);
        if let Some(question) = self.times.question() {
            // There is no need to ask if both readings put the events in the same order.
            let mut other = rows.clone();
            self.put_months_first();
            self.sort(&mut other, &ends);
            if other != rows {
                return Err(question);
            }
        }
        self.times
            .order
            .into_iter()
            .for_each(|order| out.describe(format!("dates are read as {order}")));
        self.cases.begin_rows(out)?;
        let mut trace = Vec::new();
        for (case, rows) in each_case(&mut rows, &ends).enumerate() {
            trace.clear();
            trace.extend(rows.iter().map(|&row| self.events[row as usize]));
            let pushed = self.traces.push(&mut trace, self.time.is_some(), out);
            pushed.map_err(|error| {
                Error::new(format!("case {}: {error}", quoted(self.cases.id(case))))
            })?;
        }
        self.traces.report(out);
        Ok(())
    }
}
