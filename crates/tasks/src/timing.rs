//! How long the cases of a log take, and where they wait.

use seqlore::events::{ProcessMap, Summary};
use seqlore::io::Data;
use seqlore::{Result, TimeScale};
use serde::Serialize;

use crate::count;

/// The steps of some cases of a log and, if it was read with its times, their durations and waits.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Timing {
    /// `seconds`, or `number` if the log's times are bare numbers.
    pub time_unit: Option<&'static str>,
    /// The time from a case's start to its end.
    pub duration: Option<Summary>,
    /// Which activity follows which, the commonest first.
    pub steps: Vec<Step>,
    /// The library's own result.
    #[serde(skip)]
    pub map: ProcessMap,
}

/// One activity right after another.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Step {
    /// The earlier one.
    pub from: String,
    /// The later one.
    pub to: String,
    /// How often that happens, by weight.
    #[serde(serialize_with = "count::serialize")]
    pub count: f64,
    /// The median time from the end of the one to the start of the other.
    pub median_wait: Option<f64>,
    /// The mean of that time.
    pub mean_wait: Option<f64>,
}

impl Timing {
    /// That of all the cases, if `data` is a log.
    pub(crate) fn of(data: &Data) -> Result<Option<Self>> {
        Ok(Self::of_groups(data, &vec![0; data.sequences.len()])?.pop())
    }

    /// That of each group; or none, unless `data` is a log.
    pub(crate) fn of_groups(data: &Data, groups: &[usize]) -> Result<Vec<Self>> {
        if !data.is_log() {
            return Ok(Vec::new());
        }
        let weights = data.scaled_weights()?;
        let maps = ProcessMap::of_groups(
            &data.sequences,
            data.times.as_ref(),
            groups,
            weights.as_deref(),
        )?;
        Ok(maps.into_iter().map(|map| Self::new(map, data)).collect())
    }

    fn new(map: ProcessMap, data: &Data) -> Self {
        let steps = map.steps.iter().map(|step| Step {
            from: data.alphabet.token(step.from).into(),
            to: data.alphabet.token(step.to).into(),
            count: step.count,
            median_wait: step.wait.map(|wait| wait.median),
            mean_wait: step.wait.map(|wait| wait.mean),
        });
        Self {
            time_unit: map
                .scale
                .map(|scale| if scale == TimeScale::Number { "number" } else { "seconds" }),
            duration: map.duration,
            steps: steps.collect(),
            map,
        }
    }
}
