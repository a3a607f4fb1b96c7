//! Which activity follows which, how often, and after what wait.

use std::collections::BTreeMap;

use foldhash::HashMap;
use rayon::prelude::*;
use seqlore_core::{Error, Result, Sequences, Symbol, TimeScale, Times, labels, weights};

use crate::{Log, Summary};

/// The cases in one piece of parallel work.
const PART_CASES: usize = 1 << 15;

/// A directly-follows graph. Cases count by their weight. The [crate's front page](crate) has an
/// example.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ProcessMap {
    /// The activities that occur, by symbol.
    pub activities: Vec<Activity>,
    /// The steps that occur, the commonest first.
    pub steps: Vec<Step>,
    /// How long the cases take, if they have times.
    pub duration: Option<Summary>,
    /// What the times count, if there are any.
    pub scale: Option<TimeScale>,
}

/// A node of a [`ProcessMap`].
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Activity {
    /// Its token.
    pub symbol: Symbol,
    /// Its events.
    pub count: f64,
    /// The cases that begin with it.
    pub starts: f64,
    /// The cases that end with it.
    pub ends: f64,
}

/// One activity right after another.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Step {
    /// The earlier one.
    pub from: Symbol,
    /// The later one.
    pub to: Symbol,
    /// How often that happens.
    pub count: f64,
    /// The time from the end of the one to the start of the other, which is 0 where they overlap.
    pub wait: Option<Summary>,
}

/// What some cases did between two activities, where `None` is a case's start or end.
type Passages = HashMap<[Option<Symbol>; 2], Passage>;

#[derive(Default)]
struct Passage {
    count: f64,
    waits: Vec<f64>,
    weights: Vec<f64>,
}

impl ProcessMap {
    /// The map of all `rows`. Without weights, time and memory are linear in the events.
    pub fn new(rows: &Sequences, times: Option<&Times>, weights: Option<&[f64]>) -> Result<Self> {
        let maps = Self::of_groups(rows, times, &vec![0; rows.len()], weights)?;
        maps.into_iter().next().ok_or_else(|| Error::data("there are no cases to map"))
    }

    /// The map of each group of the rows, such as clusters. `groups` gives each row's, from 0.
    pub fn of_groups(
        rows: &Sequences,
        times: Option<&Times>,
        groups: &[usize],
        weights: Option<&[f64]>,
    ) -> Result<Vec<Self>> {
        labels::check(groups, rows.len())?;
        let log = times.map(|times| Log::new(rows, times)).transpose()?;
        weights.map(|weights| weights::or_ones(Some(weights), rows.len())).transpose()?;
        let members = labels::members(groups).into_par_iter();
        Ok(members.map(|cases| Self::of_cases(rows, log, cases, weights)).collect())
    }

    fn of_cases(
        rows: &Sequences,
        log: Option<Log>,
        mut counted: Vec<usize>,
        weights: Option<&[f64]>,
    ) -> Self {
        counted.retain(|&case| !rows[case].is_empty() && weights.is_none_or(|all| all[case] > 0.0));

        let parts = counted.par_chunks(PART_CASES).map(|cases| passages(rows, log, cases, weights));
        let mut all: BTreeMap<_, Vec<Passage>> = BTreeMap::new();
        for (pair, passage) in parts.collect::<Vec<_>>().into_iter().flatten() {
            all.entry(pair).or_default().push(passage);
        }
        let mut activities: BTreeMap<Symbol, Activity> = BTreeMap::new();
        let mut steps = Vec::new();
        for ([from, to], parts) in all {
            let count: f64 = parts.iter().map(|part| part.count).sum();
            let Some(symbol) = to.or(from) else { continue };
            let activity =
                activities.entry(symbol).or_insert(Activity { symbol, ..Activity::default() });
            match (from, to) {
                (Some(from), Some(to)) => steps.push((Step { from, to, count, wait: None }, parts)),
                (None, _) => activity.starts = count,
                (_, None) => activity.ends = count,
            }
            activity.count += to.map_or(0.0, |_| count);
        }

        let with_wait = |(step, parts): (Step, Vec<Passage>)| {
            let waits = parts.iter().flat_map(|part| &part.waits).copied().collect();
            let own: Vec<f64> = parts.iter().flat_map(|part| &part.weights).copied().collect();
            Step { wait: Summary::of(waits, weights.and(Some(&own))), ..step }
        };
        let (mut steps, duration): (Vec<Step>, _) = rayon::join(
            || steps.into_par_iter().map(with_wait).collect(),
            || log.and_then(|log| log.durations(&counted, weights)),
        );
        steps.sort_by(|a, b| b.count.total_cmp(&a.count));
        let activities = activities.into_values().collect();
        Self { activities, steps, duration, scale: log.map(|log| log.scale()) }
    }

    /// The place among the [`activities`](Self::activities) of one that occurs.
    pub fn place(&self, symbol: Symbol) -> usize {
        self.activities.partition_point(|activity| activity.symbol < symbol)
    }

    /// The steps at which any time is spent waiting, the most first, each with its share of all
    /// waiting.
    pub fn bottlenecks(&self) -> Vec<(Step, f64)> {
        let waited = |step: &Step| step.wait.map_or(0.0, |wait| wait.mean * step.count);
        let total: f64 = self.steps.iter().map(waited).sum();
        let waiting = self.steps.iter().filter(|step| waited(step) > 0.0);
        let mut shares: Vec<_> = waiting.map(|step| (*step, waited(step) / total)).collect();
        shares.sort_by(|a, b| b.1.total_cmp(&a.1));
        shares
    }
}

/// Whether most tokens repeat the one before, as when a log holds a state for each month. Such rows
/// are better shown by their states over time than by a map alone.
pub fn are_states(rows: &Sequences) -> bool {
    let lead = |row: &[Symbol]| {
        row.windows(2).map(|pair| if pair[0] == pair[1] { 1 } else { -1 }).sum::<i64>()
    };
    rows.par_iter().map(lead).sum::<i64>() > 0
}

fn passages(
    rows: &Sequences,
    log: Option<Log>,
    cases: &[usize],
    weights: Option<&[f64]>,
) -> Passages {
    let mut passages = Passages::default();
    for &case in cases {
        let weight = weights.map(|weights| weights[case]);
        let mut previous = None;
        for (event, &symbol) in (rows.offsets()[case]..).zip(&rows[case]) {
            let passage = passages.entry([previous, Some(symbol)]).or_default();
            passage.count += weight.unwrap_or(1.0);
            if let (Some(log), Some(_)) = (log, previous) {
                passage.waits.push(log.wait_before(event));
                passage.weights.extend(weight);
            }
            previous = Some(symbol);
        }
        passages.entry([previous, None]).or_default().count += weight.unwrap_or(1.0);
    }
    passages
}
