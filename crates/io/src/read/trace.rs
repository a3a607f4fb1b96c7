//! Turns the events of one case into tokens.

use std::collections::VecDeque;
use std::mem::take;

use seqlore_core::{Alphabet, Setting, Symbol, Time};

use super::collector::Collector;
use crate::cell::Stage;
use crate::report::or_else;
use crate::{Itemsets, Result, Ties};

#[derive(Clone, Copy)]
pub(super) struct Event {
    /// The time by which it is sorted.
    pub(super) time: Time,
    /// Its other end, which is the same time if it is an instant.
    pub(super) other_end: Time,
    pub(super) activity: Symbol,
    pub(super) stage: Stage,
}

impl Event {
    fn start(&self) -> Time {
        self.time.min(self.other_end)
    }

    fn end(&self) -> Time {
        self.time.max(self.other_end)
    }
}

/// Puts a case's events, which are in file order, in order of time.
pub(super) fn sort(events: &mut [Event], ties: Option<Ties>) {
    if ties == Some(Ties::Reverse) {
        events.reverse();
    }
    events.sort_by_key(|event| event.time);
}

/// Writes cases as rows, and counts what the user should hear of.
#[derive(Default)]
pub(super) struct Traces {
    pub(super) activities: Alphabet,
    /// The token of each activity, once it has been met in this batch.
    tokens: Vec<Option<Symbol>>,
    /// The events that share their time with another activity just before them.
    pub(super) ties: usize,
    /// The events that gave no token of their own.
    pub(super) merged: usize,
    /// The starts that an end closed.
    pub(super) pairs: usize,
}

impl Traces {
    /// Adds the tokens of one case, whose events are in order.
    pub(super) fn push(
        &mut self,
        events: &mut Vec<Event>,
        timed: bool,
        out: &mut Collector,
    ) -> Result<()> {
        if !out.options.all_events && events.iter().any(|event| event.stage != Stage::Complete) {
            self.keep_one_each(events, timed);
        }
        let name = |event: &Event| self.activities.token(event.activity);
        if timed && out.options.itemsets == Some(Itemsets::Join) {
            for set in events.chunk_by(|a, b| a.time == b.time) {
                out.tokens.push_set(&mut set.iter().map(name).collect(), out.options.itemsets)?;
                if let Some(times) = &mut out.times {
                    times.push(set[0].start(), set[0].end());
                    set[1..].iter().for_each(|event| times.stretch(event.start(), event.end()));
                }
            }
        } else {
            self.tokens.resize(self.activities.len(), None);
            for event in events.iter() {
                let known = &mut self.tokens[event.activity as usize];
                let token = *known.get_or_insert_with(|| out.tokens.intern(name(event)));
                out.tokens.symbols.push(token);
            }
            if let Some(times) = &mut out.times {
                events.iter().for_each(|event| times.push(event.start(), event.end()));
            }
            let is_tie =
                |it: &&[Event]| it[0].time == it[1].time && it[0].activity != it[1].activity;
            self.ties += if timed { events.windows(2).filter(is_tie).count() } else { 0 };
        }
        out.tokens.end_row();
        Ok(())
    }

    /// Keeps the complete events, the starts that none of them closes, and the last event of an
    /// activity that has neither. An end closes the earliest start that is still open.
    fn keep_one_each(&mut self, events: &mut Vec<Event>, is_timed: bool) {
        let mut places: Vec<usize> = (0..events.len()).collect();
        places.sort_by_key(|&place| events[place].activity);
        let mut is_kept = vec![false; events.len()];
        let (mut open, mut lone_ends) = (VecDeque::<usize>::new(), Vec::new());
        let activities = Vec::from_iter(events.iter().map(|event| event.activity));
        for life in places.chunk_by(|&a, &b| activities[a] == activities[b]) {
            open.clear();
            lone_ends.clear();
            for &place in life {
                let Event { time, stage, .. } = events[place];
                is_kept[place] = stage == Stage::Complete;
                match stage {
                    Stage::Complete if let Some(start) = open.pop_front() => {
                        is_kept[start] = false;
                        events[place].other_end = events[start].time;
                        self.pairs += 1;
                    }
                    Stage::Complete => lone_ends.push(time),
                    // An activity that takes no time may have its end listed first.
                    Stage::Start if is_timed && lone_ends.pop_if(|end| *end == time).is_some() => {
                        self.pairs += 1
                    }
                    Stage::Start => {
                        open.push_back(place);
                        is_kept[place] = true;
                    }
                    Stage::Abort => drop(open.pop_front()),
                    Stage::Other => {}
                }
            }
            is_kept[life[life.len() - 1]] |= !life.iter().any(|&place| is_kept[place]);
        }
        let mut is_kept = is_kept.into_iter();
        events.retain(|_| is_kept.next() == Some(true));
        self.merged += places.len() - events.len();
    }

    pub(super) fn end_batch(&mut self, ties: Option<Ties>, out: &mut Collector) {
        self.tokens.clear();
        let what = "start and other lifecycle events merged into their activity";
        let merged = or_else(what, Setting::on("all_events"), "keeps them");
        out.report.count(merged, take(&mut self.merged));
        let order = if ties == Some(Ties::Reverse) { "put in reverse" } else { "kept in file" };
        let tied = format!("events at the same time as the one before, {order} order");
        out.report.count(tied, take(&mut self.ties));
    }
}
