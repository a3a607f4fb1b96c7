//! Turns the start, complete and other events of one activity into one token.

use std::collections::HashMap;

use seqlore_core::{Alphabet, Symbol};

use super::times::Time;
use crate::collector::Collector;
use crate::{Result, Ties};

const OTHER_STAGES: [&str; 11] = [
    "schedule",
    "assign",
    "reassign",
    "suspend",
    "resume",
    "withdraw",
    "autoskip",
    "manualskip",
    "ate_abort",
    "pi_abort",
    "abort",
];

/// A step in the life of an activity, after the XES standard.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Stage {
    Complete,
    Start,
    Other,
}

impl Stage {
    pub(crate) fn named(name: &str) -> Option<Self> {
        let is_in = |names: &[&str]| names.iter().any(|known| known.eq_ignore_ascii_case(name));
        if is_in(&["complete", "completed", "end"]) {
            Some(Self::Complete)
        } else if is_in(&["start", "started", "begin"]) {
            Some(Self::Start)
        } else {
            is_in(&OTHER_STAGES).then_some(Self::Other)
        }
    }
}

/// Packed, since a log's memory is mostly these.
#[derive(Clone, Copy)]
pub(super) struct Event {
    pub(super) whole: i64,
    /// The nanoseconds, above two bits for the stage.
    nanos_and_stage: u32,
    pub(super) activity: Symbol,
}

impl Event {
    /// A stage that the standard lacks counts as an event of its own.
    #[inline]
    pub(super) fn new(activity: Symbol, time: Time, stage: &str) -> Self {
        let stage = if stage.is_empty() { None } else { Stage::named(stage) };
        let nanos_and_stage = time.nanos << 2 | stage.unwrap_or(Stage::Complete) as u32;
        Self { whole: time.whole, nanos_and_stage, activity }
    }

    #[inline]
    pub(super) fn time(&self) -> (i64, u32) {
        (self.whole, self.nanos_and_stage >> 2)
    }

    /// Puts a case's events, which are in file order, in order of time.
    pub(super) fn sort(events: &mut [Self], ties: Option<Ties>) {
        if ties == Some(Ties::Reverse) {
            events.reverse();
        }
        events.sort_by_key(Self::time);
    }

    #[inline]
    fn is(&self, stage: Stage) -> bool {
        self.nanos_and_stage & 3 == stage as u32
    }
}

/// Writes cases as rows, and counts what the user should hear of.
#[derive(Default)]
pub(super) struct Traces {
    pub(super) activities: Alphabet,
    merged: u64,
    /// The events that share their time with another activity just before them.
    pub(super) ties: u64,
}

impl Traces {
    /// Adds the tokens of one case, whose events are in order.
    pub(super) fn push(
        &mut self,
        events: &mut Vec<Event>,
        timed: bool,
        out: &mut Collector,
    ) -> Result<()> {
        if !out.options.all_events && !events.iter().all(|event| event.is(Stage::Complete)) {
            let before = events.len();
            keep_one_each(events);
            self.merged += (before - events.len()) as u64;
        }
        let is_tie = |pair: &&[Event]| {
            pair[0].time() == pair[1].time() && pair[0].activity != pair[1].activity
        };
        self.ties += if timed { events.windows(2).filter(is_tie).count() as u64 } else { 0 };
        for event in events {
            out.tokens.push_state(self.activities.token(event.activity), 1, &out.options)?;
        }
        out.tokens.end_row();
        Ok(())
    }

    pub(super) fn report(&mut self, ties: Option<Ties>, out: &mut Collector) {
        let merged =
            "start and other lifecycle events merged into their activity (--all-events keeps them)";
        out.count(merged, std::mem::take(&mut self.merged));
        let order = if ties == Some(Ties::Reverse) { "put in reverse" } else { "kept in file" };
        out.count(
            &format!("events at the same time as the one before, {order} order"),
            std::mem::take(&mut self.ties),
        );
    }
}

/// Keeps the complete events, the last starts that none of them matches, and the last event of
/// an activity that has neither.
fn keep_one_each(events: &mut Vec<Event>) {
    let mut counts: HashMap<Symbol, (i64, bool)> = HashMap::new();
    for event in events.iter() {
        let (unmatched, shown) = counts.entry(event.activity).or_default();
        *unmatched += i64::from(event.is(Stage::Start)) - i64::from(event.is(Stage::Complete));
        *shown |= !event.is(Stage::Other);
    }
    events.reverse();
    events.retain(|event| {
        let (unmatched, shown) = counts.entry(event.activity).or_default();
        *unmatched -= i64::from(event.is(Stage::Start));
        event.is(Stage::Complete)
            || event.is(Stage::Start) && *unmatched >= 0
            || !std::mem::replace(shown, true)
    });
    events.reverse();
}
