//! A table with a row for each event, in any order.

use std::slice::Chunks;

use rayon::prelude::*;
use seqlore_core::{Symbol, Time};

use super::cases::{Cases, joined};
use super::collector::Collector;
use super::order::{self, Stamps};
use super::trace::{self, Event, Traces};
use crate::cell::Stage;
use crate::cell::calendar::NO_TIME;
use crate::cell::times::Reading;
use crate::error::quoted;
use crate::plan::{Events, Lack, Lifecycle};
use crate::source::Row;
use crate::{Itemsets, Options, Result, Ties};

/// About as many events are sorted together, so that no second copy of the log is needed.
const BATCH_EVENTS: usize = 1 << 16;

/// The cases that show which way a log runs.
const SAMPLE_CASES: usize = 8192;

#[derive(Default)]
pub(super) struct Log {
    traces: Traces,
    activities: Vec<Symbol>,
    /// Each row's stage, if there is a column for that and it holds a known one.
    stages: Vec<Option<Stage>>,
    lifecycle: Option<Lifecycle>,
    key: Option<Stamps>,
    lacks: Option<Lack>,
    rivals: Vec<Stamps>,
    /// A column that may hold the other end of each event, and whether that is the start.
    twin: Option<(Stamps, bool)>,
    other_ends: Vec<Time>,
}

impl Log {
    pub(super) fn new(plan: &Events, options: &Options) -> Self {
        Self {
            key: plan.timing.key.as_ref().map(|key| Stamps::new(key, options)),
            lacks: plan.timing.lacks,
            rivals: plan.timing.rivals.iter().map(|rival| Stamps::new(rival, options)).collect(),
            twin: plan.twin.as_ref().map(|it| (Stamps::new(&it.stamp, options), it.holds_starts)),
            ..Self::default()
        }
    }

    pub(super) fn take(&mut self, rows: &[Row], plan: &Events) -> Result<()> {
        if let Some((stamps, key)) = self.key.as_mut().zip(plan.timing.key.as_ref()) {
            stamps.take(rows, key)?;
        }
        for rival in &mut self.rivals {
            rival.watch(rows, plan.timing.rivals.iter().find(|stamp| stamp.choice == rival.choice));
        }
        if let Some((stamps, _)) = &mut self.twin {
            stamps.watch(rows, plan.twin.as_ref().map(|twin| &twin.stamp));
        }
        if let Some(lifecycle) = plan.lifecycle {
            self.lifecycle = Some(lifecycle);
            self.stages.resize(self.activities.len(), None);
            self.stages.extend(rows.iter().map(|row| Stage::named(row.get(lifecycle.place))));
        }
        for row in rows {
            let parts = plan.names.iter().map(|&place| row.get(place));
            self.activities.push(self.traces.activities.intern(&joined(parts)));
        }
        Ok(())
    }

    pub(super) fn finish(mut self, cases: &Cases, out: &mut Collector) -> Result<()> {
        let rows = &cases.rows();
        self.settle_lifecycle(&out.options)?;
        self.settle_dates(rows, out)?;
        self.settle_other_ends(rows, out);
        match &self.key {
            Some(key) => out.time_events(key.scale().ok_or("a date or clock is a plain number")),
            None => out.time_events(Err("no column of times was named")),
        }
        let times = self.key.as_ref().map_or(&[][..], |key| key.times.so_far());
        let is_timed = self.key.is_some();
        if !is_timed && out.options.itemsets == Some(Itemsets::Join) {
            bail!("only times show which events are simultaneous"; to_some("time", "COL"));
        }
        let sample = if is_timed { &rows[..rows.len().min(SAMPLE_CASES)] } else { &[] };
        let (is_backwards, steps_forward) = order::direction(sample, times);
        // A model's choice holds unless the log runs the other way.
        let earlier = out.options.earlier().filter(|_| is_backwards || !steps_forward);
        let ties = out.options.ties.or(earlier.and_then(|earlier| earlier.ties));
        for rows in self.batches(rows) {
            for events in &mut self.sorted(rows, times, ties) {
                self.traces.push(events, is_timed, out)?;
            }
        }
        let has_open_ties = ties.is_none() && self.traces.ties > 0;
        match self.lacks {
            Some(Lack::Time) if ties.is_some() => {}
            Some(Lack::Clock) if !has_open_ties => {}
            Some(lack) => order::check(lack, self.key.as_ref(), &self.rivals, cases)?,
            None => {}
        }
        if is_backwards && has_open_ties {
            bail!("the log runs from newest to oldest, and some events share their time";
                to("ties", "reverse") => "if those are newest first too", to("ties", "keep"));
        }
        self.check_pairs(&out.options)?;
        self.traces.end_batch(ties, out);
        Ok(())
    }

    fn batches<'a>(&self, cases: &'a [&'a [u32]]) -> Chunks<'a, &'a [u32]> {
        cases.chunks((BATCH_EVENTS * cases.len() / self.activities.len()).max(2))
    }

    /// The events of each case, in order of time.
    fn sorted(&self, cases: &[&[u32]], times: &[Time], ties: Option<Ties>) -> Vec<Vec<Event>> {
        let event = |&row: &u32| {
            let time = times.get(row as usize).copied().unwrap_or_default();
            Event {
                time,
                other_end: self.other_ends.get(row as usize).copied().unwrap_or(time),
                activity: self.activities[row as usize],
                stage: self.stages.get(row as usize).copied().flatten().unwrap_or(Stage::Complete),
            }
        };
        let sorted = |rows: &&[u32]| {
            let mut events: Vec<Event> = rows.iter().map(event).collect();
            trace::sort(&mut events, ties);
            events
        };
        cases.par_iter().with_min_len(cases.len() / 16 + 1).map(sorted).collect()
    }

    /// Asks for the order of day and month, unless every order gives the same sequences.
    fn settle_dates(&mut self, rows: &[&[u32]], out: &mut Collector) -> Result<()> {
        self.key.as_mut().map_or(Ok(()), |key| key.times.finish())?;
        let Some(Stamps { times, .. }) = &self.key else { return Ok(()) };
        if let [only] = times.readings() {
            out.options.dates = only.order;
            only.order.inspect(|order| out.report.describe(format!("dates are read as {order}")));
            return Ok(());
        }
        if out.options.keep_times {
            return times.agree();
        }
        let order = |rows: &[&[u32]], times: &[Time]| -> Vec<_> {
            let events = self.sorted(rows, times, out.options.ties).into_iter().flatten();
            events.map(|event| (event.activity, event.stage)).collect()
        };
        for rows in self.batches(rows) {
            let first = order(rows, times.so_far());
            if times.readings()[1..].iter().any(|other| order(rows, &other.times) != first) {
                return Err(times.question());
            }
        }
        Ok(())
    }

    /// Takes the twin column if it holds times like the key's, and is not one for the whole case.
    fn settle_other_ends(&mut self, rows: &[&[u32]], out: &mut Collector) {
        let (Some((twin, holds_starts)), Some(key)) = (self.twin.take(), &self.key) else { return };
        let order = key.times.readings()[0].order;
        let fits = |it: &&Reading| it.order.is_none() || order.is_none() || it.order == order;
        let Some(reading) = twin.times.readings().iter().find(fits) else { return };
        if twin.scale() != key.scale() || key.moves(rows) && !twin.moves(rows) {
            return;
        }
        let mut misfits = 0;
        for (&time, &other) in key.times.so_far().iter().zip(&reading.times) {
            let fits = other != NO_TIME && if holds_starts { other <= time } else { other >= time };
            misfits += usize::from(!fits);
            self.other_ends.push(if fits { other } else { time });
        }
        let (verb, column) = (if holds_starts { "start" } else { "end" }, quoted(&twin.choice));
        out.report.describe(format!("events {verb} at {column}"));
        out.report.count(format!("events with no fitting {verb}, taken as instants"), misfits);
    }

    /// A column that nothing but its values point to must hold both starts and ends.
    fn settle_lifecycle(&mut self, options: &Options) -> Result<()> {
        let has_both =
            [Stage::Start, Stage::Complete].iter().all(|&it| self.stages.contains(&Some(it)));
        let is_given = options.lifecycle.is_some() && options.like.is_none();
        if self.lifecycle.is_some_and(|found| !found.is_sure) && !has_both {
            self.stages.clear();
        } else if is_given && self.stages.iter().all(Option::is_none) {
            return Err(error!("there is no start or complete in the column ").naming("lifecycle"));
        }
        Ok(())
    }

    /// Asks if such a column merged events, although over a tenth of the ends have no start.
    /// Activities that never start are instants, and do not count.
    fn check_pairs(&self, options: &Options) -> Result<()> {
        let Some(Lifecycle { place, is_sure: false }) = self.lifecycle else { return Ok(()) };
        // For each activity, whether it starts and how often it ends.
        let mut lives = vec![(false, 0); self.traces.activities.len()];
        for (&stage, &activity) in self.stages.iter().zip(&self.activities) {
            lives[activity as usize].0 |= stage == Some(Stage::Start);
            lives[activity as usize].1 += usize::from(stage == Some(Stage::Complete));
        }
        let ends: usize = lives.iter().filter(|life| life.0).map(|life| life.1).sum();
        if options.like.is_none() && self.traces.merged > 0 && 10 * self.traces.pairs < 9 * ends {
            bail!("column {} holds starts and ends, but they often do not pair up", place + 1;
                to("lifecycle", place + 1) => "to count a start and its end as one event",
                on("all_events") => "to keep every event");
        }
        Ok(())
    }
}
