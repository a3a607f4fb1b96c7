//! Splits a log by time.

use seqlore::events::{TimeSplit, time_text};
use seqlore::io::Data;
use seqlore::{Context, Error, Result, Setting, message};
use serde::Serialize;

use crate::running::{Case, Part, RunningOptions};

/// How a log was split by time.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Split {
    /// When the first test case began. Training saw nothing from then on.
    pub cutoff: String,
    /// The cases that began then or later.
    pub test_cases: usize,
    /// The cases that had ended by then.
    pub ended_cases: usize,
    /// The cases that were running then. Their labels were not yet known, so they are left out; for
    /// the next event, they are cut there.
    pub running_cases: usize,
}

impl Split {
    /// The split, with the training rows and the test rows.
    pub(super) fn new<'a>(
        data: &Data,
        share: f64,
        running: &RunningOptions,
        context: &Context,
    ) -> Result<(Self, [Part<'a>; 2])> {
        let log = data.log("split_by_time")?;
        let TimeSplit { cutoff, later, earlier, .. } = log.split(share)?;
        let earlier = earlier.into_iter().map(|(row, known)| Case { row, known });
        let has_ended = |case: &Case| case.known == data.sequences[case.row].len();
        let ended_cases = earlier.clone().filter(has_ended).count();
        let split = Self {
            cutoff: time_text(cutoff, log.scale()),
            test_cases: later.len(),
            ended_cases,
            running_cases: earlier.len() - ended_cases,
        };
        if ended_cases == 0 && !running.predicts_next() {
            let cause = format!(
                "no case had ended by {}, so none can be learned from; lower ",
                split.cutoff
            );
            return Err(Error::data(message!(cause, Setting::named("split_by_time"))));
        }
        let known = earlier.filter(|case| running.predicts_next() || has_ended(case));
        let training = running.part_of(data, known, context)?;
        let test =
            running.part_of(data, later.into_iter().map(|row| Case::whole(data, row)), context)?;
        Ok((split, [training, test]))
    }
}
