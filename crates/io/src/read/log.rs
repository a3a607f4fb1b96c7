//! A table with a row for each event, in any order.

use rayon::prelude::*;
use seqlore_core::{Setting, Symbol, message};

use super::cases::{Cases, intern_joined};
use super::collector::Collector;
use super::order::{self, Stamps};
use super::trace::{self, Event, Traces};
use crate::cell::calendar::Time;
use crate::cell::stage::Stage;
use crate::error::error;
use crate::plan::{Events, Lack, Lifecycle};
use crate::source::Row;
use crate::{Error, Itemsets, Options, Result, Ties};

/// The cases that are sorted together, so that no second copy of the log is needed.
const BATCH_CASES: usize = 8192;

pub(super) struct Log {
    traces: Traces,
    activities: Vec<Symbol>,
    /// Each row's stage, if there is a column for that and it holds a known one.
    stages: Vec<Option<Stage>>,
    lifecycle: Option<Lifecycle>,
    key: Option<Stamps>,
    lacks: Option<Lack>,
    rivals: Vec<Stamps>,
}

impl Log {
    pub(super) fn new(plan: &Events, options: &Options) -> Self {
        Self {
            traces: Traces::default(),
            activities: Vec::new(),
            stages: Vec::new(),
            lifecycle: None,
            key: plan.timing.key.as_ref().map(|key| Stamps::new(key, options)),
            lacks: plan.timing.lacks,
            rivals: plan.timing.rivals.iter().map(|rival| Stamps::new(rival, options)).collect(),
        }
    }

    pub(super) fn take(&mut self, rows: &[Row], plan: &Events) -> Result<()> {
        if let Some((stamps, key)) = self.key.as_mut().zip(plan.timing.key.as_ref()) {
            stamps.take(rows, key)?;
        }
        for rival in &mut self.rivals {
            rival.watch(rows, plan.timing.rivals.iter().find(|stamp| stamp.choice == rival.choice));
        }
        if let Some(lifecycle) = plan.lifecycle {
            self.lifecycle = Some(lifecycle);
            self.stages.resize(self.activities.len(), None);
            self.stages.extend(rows.iter().map(|row| Stage::named(row.get(lifecycle.place))));
        }
        for row in rows {
            let parts = plan.names.iter().map(|&place| row.get(place));
            self.activities.push(intern_joined(&mut self.traces.activities, parts));
        }
        Ok(())
    }

    /// `rows` are those of each case.
    pub(super) fn finish(
        mut self,
        rows: &[&[u32]],
        cases: &Cases,
        out: &mut Collector,
    ) -> Result<()> {
        self.settle_lifecycle(&out.options)?;
        self.settle_dates(rows, out)?;
        let times = self.key.as_ref().map_or(&[][..], |key| key.times.so_far());
        let is_timed = self.key.is_some();
        if !is_timed && out.options.itemsets == Some(Itemsets::Join) {
            let [itemsets, time] = ["itemsets", "time"].map(Setting::named);
            return Err(Error::new(message!(
                itemsets,
                " joins events at one time, so it needs ",
                time
            )));
        }
        let sample = if is_timed { &rows[..rows.len().min(BATCH_CASES)] } else { &[] };
        let (is_backwards, steps_forward) = order::direction(sample, times);
        // A model's choice holds unless the log runs the other way.
        let earlier = out.options.earlier().filter(|_| is_backwards || !steps_forward);
        let ties = out.options.ties.or(earlier.and_then(|earlier| earlier.ties));
        for rows in rows.chunks(BATCH_CASES) {
            for mut events in self.sorted(rows, times, ties) {
                self.traces.push(&mut events, is_timed, out)?;
            }
        }
        let has_open_ties = ties.is_none() && self.traces.ties > 0;
        match self.lacks {
            Some(Lack::Time) if ties.is_some() => {}
            Some(Lack::Clock) if !has_open_ties => {}
            Some(lack) => order::check(lack, self.key.as_ref(), &self.rivals, rows, cases)?,
            None => {}
        }
        if is_backwards && has_open_ties {
            return Err(error!(
                "the log runs from newest to oldest, and some events share their time"
            )
            .offer("ties", Ties::Reverse, "if those are newest first too")
            .offer("ties", Ties::Keep, ""));
        }
        self.check_pairs(&out.options)?;
        self.traces.report(ties, out);
        Ok(())
    }

    /// The events of each case, in order of time.
    fn sorted(&self, cases: &[&[u32]], times: &[Time], ties: Option<Ties>) -> Vec<Vec<Event>> {
        let event = |&row: &u32| Event {
            time: times.get(row as usize).copied().unwrap_or_default(),
            activity: self.activities[row as usize],
            stage: self.stages.get(row as usize).copied().flatten().unwrap_or(Stage::Complete),
        };
        let sorted = |rows: &&[u32]| {
            let mut events: Vec<Event> = rows.iter().map(event).collect();
            trace::sort(&mut events, ties);
            events
        };
        cases.par_iter().with_min_len(BATCH_CASES / 16).map(sorted).collect()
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
        let order = |rows: &[&[u32]], times: &[Time]| -> Vec<_> {
            let events = self.sorted(rows, times, out.options.ties).into_iter().flatten();
            events.map(|event| (event.activity, event.stage)).collect()
        };
        let agrees = |other: &[Time]| {
            rows.chunks(BATCH_CASES).all(|rows| order(rows, other) == order(rows, times.so_far()))
        };
        if times.readings()[1..].iter().all(|other| agrees(&other.times)) {
            Ok(())
        } else {
            Err(times.question())
        }
    }

    /// A column that nothing but its values point to must hold both starts and ends.
    fn settle_lifecycle(&mut self, options: &Options) -> Result<()> {
        let has = |stage| self.stages.contains(&Some(stage));
        if self.lifecycle.is_some_and(|found| !found.is_sure)
            && !(has(Stage::Start) && has(Stage::Complete))
        {
            self.stages.clear();
        } else if options.lifecycle.is_some()
            && options.like.is_none()
            && self.stages.iter().all(Option::is_none)
        {
            let advice = " names a column that holds no stage such as start or complete";
            return Err(Error::new(message!(Setting::named("lifecycle"), advice)));
        }
        Ok(())
    }

    /// Asks if such a column merged events, although over a tenth of the ends have no start.
    /// Activities that never start are instants, and do not count.
    fn check_pairs(&self, options: &Options) -> Result<()> {
        let Some(Lifecycle { place, is_sure: false }) = self.lifecycle else { return Ok(()) };
        let at = |stage| {
            self.stages.iter().zip(&self.activities).filter(move |row| *row.0 == Some(stage))
        };
        let mut starts = vec![false; self.traces.activities.len()];
        at(Stage::Start).for_each(|(_, &activity)| starts[activity as usize] = true);
        let ends = at(Stage::Complete).filter(|&(_, &activity)| starts[activity as usize]).count();
        if options.like.is_none() && self.traces.merged > 0 && 10 * self.traces.pairs < 9 * ends {
            return Err(error!(
                "column {} holds starts and ends, but they often do not pair up",
                place + 1
            )
            .offer("lifecycle", place + 1, "to count a start and its end as one event")
            .offer_all([Setting::on("all_events")], "to keep every event"));
        }
        Ok(())
    }
}
