//! Cases with the times of their events.

use std::ops::Range;

use seqlore_core::{Error, Result, Sequences, Time, TimeScale, Times};

use crate::Summary;

/// Cases with the times of their events. The [crate's front page](crate) has an example.
#[derive(Clone, Copy, Debug)]
pub struct Log<'a> {
    pub(crate) rows: &'a Sequences,
    pub(crate) times: &'a Times,
}

/// The latest cases of a log, and what had happened before they began.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct TimeSplit {
    /// When the first of the latest cases began.
    pub cutoff: Time,
    /// The cases that began then or later.
    pub later: Vec<usize>,
    /// The other cases, each with the number of its first events that had ended before the cutoff.
    pub earlier: Vec<(usize, usize)>,
}

impl<'a> Log<'a> {
    /// Fails unless there is a time for each event.
    pub fn new(rows: &'a Sequences, times: &'a Times) -> Result<Self> {
        Error::check_len("times", times.ends.len(), rows.token_count())?;
        Error::check_len("start times", times.starts().len(), rows.token_count())?;
        Ok(Self { rows, times })
    }

    /// What its times count.
    pub fn scale(&self) -> TimeScale {
        self.times.scale
    }

    /// The places of a case's events among all.
    pub(crate) fn events(&self, case: usize) -> Range<usize> {
        self.rows.offsets()[case]..self.rows.offsets()[case + 1]
    }

    /// The time from the end of the event before `event` to its start; 0 if the two overlap.
    #[inline]
    pub(crate) fn wait_before(&self, event: usize) -> f64 {
        self.times.starts()[event].since(self.times.ends[event - 1]).max(0.0)
    }

    /// When a case's first event started, if it has any.
    pub fn start(&self, case: usize) -> Option<Time> {
        self.times.starts()[self.events(case)].iter().copied().min()
    }

    /// When its last event ended.
    pub fn end(&self, case: usize) -> Option<Time> {
        self.times.ends[self.events(case)].iter().copied().max()
    }

    /// The time from its start to its end.
    pub fn duration(&self, case: usize) -> Option<f64> {
        Some(self.end(case)?.since(self.start(case)?))
    }

    /// The durations of those `cases` that have events and weight. `weights` are of all cases.
    pub fn durations(&self, cases: &[usize], weights: Option<&[f64]>) -> Option<Summary> {
        let (mut durations, mut own_weights) = (Vec::new(), Vec::new());
        for &case in cases.iter().filter(|&&case| weights.is_none_or(|all| all[case] > 0.0)) {
            if let Some(duration) = self.duration(case) {
                durations.push(duration);
                own_weights.extend(weights.map(|weights| weights[case]));
            }
        }
        Summary::of(durations, weights.and(Some(&own_weights)))
    }

    /// For each event, how many of those after it in its case have ended within `limit` of its end.
    /// An event that ended before an earlier one counts as ending with that one.
    pub fn reach(&self, limit: f64) -> Vec<u32> {
        let (mut reach, mut ends) = (Vec::with_capacity(self.rows.token_count()), Vec::new());
        for case in 0..self.rows.len() {
            ends.clear();
            for &end in &self.times.ends[self.events(case)] {
                ends.push(ends.last().map_or(end, |&latest| end.max(latest)));
            }
            for (at, &end) in ends.iter().enumerate() {
                reach
                    .push(ends[at + 1..].partition_point(|later| later.since(end) <= limit) as u32);
            }
        }
        reach
    }

    /// Sets apart this `share` of the cases, those that began last, and any that began together with
    /// them. Cases without events are on neither side. It fails if a side would be empty.
    pub fn split(&self, share: f64) -> Result<TimeSplit> {
        let cases = 0..self.rows.len();
        let mut starts: Vec<Time> = cases.clone().filter_map(|case| self.start(case)).collect();
        let later = (share * starts.len() as f64).round() as usize;
        if later == 0 || later >= starts.len() {
            let count = starts.len();
            return Err(Error::data(format!(
                "a share of {share} does not split {count} cases in two"
            )));
        }
        let earlier = starts.len() - later;
        let cutoff = *starts.select_nth_unstable(earlier).1;
        let mut split = TimeSplit { cutoff, later: Vec::new(), earlier: Vec::new() };
        for case in cases {
            let past = self.times.ends[self.events(case)].iter().take_while(|&&end| end < cutoff);
            match self.start(case) {
                Some(start) if start >= cutoff => split.later.push(case),
                Some(_) => split.earlier.push((case, past.count())),
                None => {}
            }
        }
        if split.earlier.is_empty() {
            return Err(Error::data("so many cases begin at the same time that none is earlier"));
        }
        Ok(split)
    }
}
