//! The durations and waits of an event log, for a person and for the table of `-o`.

use seqlore::events::{Log, ProcessMap, Step, span_text, time_text};
use seqlore::io::Data;

use crate::terminal::percent;

/// The names of the cells of [`case_times`].
pub(crate) const CASE_TIMES: [&str; 3] = ["start", "end", "duration"];

/// When a case started and ended, and the seconds between. They are empty if it has no events.
pub(crate) fn case_times(log: &Log, case: usize) -> [String; 3] {
    let [start, end] =
        [log.start(case), log.end(case)].map(|time| time.map(|time| time_text(time, log.scale())));
    [start, end, log.duration(case).map(|duration| duration.to_string())]
        .map(Option::unwrap_or_default)
}

pub(crate) fn time(map: &ProcessMap, length: Option<f64>) -> Option<String> {
    Some(span_text(length?, map.scale?))
}

pub(crate) fn step_name(step: &Step, data: &Data) -> String {
    data.alphabet.join(&[step.from, step.to], " → ")
}

/// How long the cases take and where they wait most, if they have times.
pub(crate) fn duration(map: &ProcessMap, data: &Data) -> Option<String> {
    let (median, mean) =
        (time(map, Some(map.duration?.median))?, time(map, Some(map.duration?.mean))?);
    let longest = map.bottlenecks().first().map(|(step, share)| {
        format!("; {} of the waiting is at {}", percent(*share), step_name(step, data))
    });
    Some(format!("{median} at the median, {mean} on average{}", longest.unwrap_or_default()))
}
