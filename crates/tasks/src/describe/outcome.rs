//! A description in the data's own words.

use std::collections::BTreeMap;

use seqlore::describe::{Description, Indicators, Summary};
use seqlore::io::{Data, GAP, Texts};
use seqlore::relate::Covariate;
use seqlore::report::{DescriptionReport, Report};
use seqlore::reporting::Reporter;
use seqlore::{Alphabet, Channel, Error, Note, Result, Sequences, Symbol};
use serde::Serialize;

use crate::timing::Timing;

/// Up to this many states, tables by state also hold their zeros.
const FULL_TABLES: usize = 64;

/// A number for each state.
type ByState = BTreeMap<String, f64>;

/// What a [`Request`](super::Request) found. Rows are in input order.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Outcome<'a> {
    /// The figures of all the rows.
    #[serde(flatten)]
    pub whole: Figures,
    /// The number of states, by which entropies are scaled.
    pub states: usize,
    /// The column that gave the groups.
    pub by: Option<String>,
    /// The figures at each of its values.
    pub groups: Vec<GroupFigures>,
    /// The figures of each channel on its own, if there are several.
    pub channels: Vec<ChannelFigures>,
    /// Each row's id.
    pub ids: &'a Texts,
    /// Each row's transitions, entropy, turbulence and complexity.
    pub indicators: Vec<Indicators>,
    /// What the user should know, for the front end to word.
    #[serde(skip)]
    pub notes: Vec<Note>,
    /// The library's own result.
    #[serde(skip)]
    pub description: Description,
    /// That of each channel.
    #[serde(skip)]
    pub channel_descriptions: Vec<Description>,
    #[serde(skip)]
    covariate: Option<Covariate>,
}

/// What some rows hold. Every figure counts them by weight, and with over 64 states, tables by state
/// leave out their zeros.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Figures {
    /// The number of rows.
    pub sequences: usize,
    /// The number of different ones.
    pub distinct: usize,
    /// Their total weight, where the mean weight of all rows is 1.
    pub weight: f64,
    /// The means of their indicators.
    pub means: Indicators,
    /// The mean number of positions that a row spends in each state.
    pub mean_time: ByState,
    /// For each state, the share of the steps from it that go to each state.
    pub transition_rates: BTreeMap<String, ByState>,
    /// The state distribution at each position.
    pub distribution: Vec<Position>,
    /// The commonest sequences, in order.
    pub variants: Vec<Variant>,
    /// For a log, its steps, durations and waits.
    #[serde(flatten)]
    pub timing: Option<Timing>,
}

/// The rows at one value of a column.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct GroupFigures {
    /// The value, or `(none)` where it is missing.
    pub value: String,
    /// What those rows hold.
    #[serde(flatten)]
    pub figures: Figures,
}

/// One channel on its own.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct ChannelFigures {
    /// Its name.
    pub name: String,
    /// The figures of all the rows.
    #[serde(flatten)]
    pub whole: Figures,
    /// Those of each group.
    pub groups: Vec<GroupFigures>,
}

/// The states at one position.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Position {
    /// Its column's name, or its number from 1.
    pub position: String,
    /// The weight of the rows that have a state here.
    pub weight: f64,
    /// The entropy of their states, from 0 to 1.
    pub entropy: f64,
    /// The share of them in each state.
    pub shares: ByState,
}

/// A distinct sequence.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Variant {
    /// Its tokens.
    pub tokens: Texts,
    /// The number of rows that hold it.
    pub count: usize,
    /// Their share of the weight.
    pub share: f64,
    /// The place, from 0, of the first of them.
    pub row: usize,
}

impl<'a> Outcome<'a> {
    /// `top` holds the number of variants to list for all the rows, and for each part of them.
    pub(super) fn new(
        data: &'a Data,
        description: Description,
        channels: Vec<(Channel, Sequences, Description)>,
        indicators: Vec<Indicators>,
        covariate: Option<Covariate>,
        [top, top_of_part]: [usize; 2],
        notes: Vec<Note>,
    ) -> Self {
        let positions = &data.positions;
        let words = Words { alphabet: &data.alphabet, rows: &data.sequences, positions };
        let of_channel = |(channel, rows, description): &(Channel, Sequences, Description)| {
            let words = Words { alphabet: &channel.states, rows, positions };
            ChannelFigures {
                name: channel.name.clone(),
                whole: words.figures(&description.whole, top_of_part),
                groups: words.groups(description, covariate.as_ref(), top_of_part),
            }
        };
        Self {
            whole: words.figures(&description.whole, top),
            states: description.space.states(),
            by: covariate.as_ref().map(|by| by.name().to_owned()),
            groups: words.groups(&description, covariate.as_ref(), top_of_part),
            channels: channels.iter().map(of_channel).collect(),
            ids: &data.ids,
            indicators,
            notes,
            description,
            channel_descriptions: channels.into_iter().map(|(.., found)| found).collect(),
            covariate,
        }
    }

    /// Adds the timing of a log, whose rows may be in `groups`.
    pub(super) fn with_timing(mut self, data: &Data, groups: Option<&[usize]>) -> Result<Self> {
        self.whole.timing = Timing::of(data)?;
        let timings = groups.map(|groups| Timing::of_groups(data, groups)).transpose()?;
        let described = timings.into_iter().flatten().zip(&self.description.groups);
        for (group, (timing, _)) in
            self.groups.iter_mut().zip(described.filter(|it| it.1.is_some()))
        {
            group.figures.timing = Some(timing);
        }
        Ok(self)
    }

    /// A log's process map in Graphviz's DOT language, for the front end's `option`.
    pub fn dot(&self, data: &Data, option: &'static str) -> Result<String> {
        let timing = self.whole.timing.as_ref();
        let timing = timing
            .ok_or_else(|| Error::parameter(option, "only an event log has a process map"))?;
        Ok(timing.map.to_dot(&data.alphabet))
    }

    /// The page and its plots, from a `reporter` on the same data.
    pub fn report(&self, reporter: &Reporter) -> Result<Report> {
        let (group_names, groups) =
            &self.covariate.as_ref().map(Covariate::groups).unwrap_or_default();
        reporter.page(&self.notes, |source, run| {
            let plain = DescriptionReport::new(source, &self.description, &self.indicators);
            let channels = &self.channel_descriptions;
            DescriptionReport { run, channels, group_names, groups, ..plain }.render()
        })
    }
}

/// What turns symbols, rows and positions back into text.
struct Words<'a> {
    alphabet: &'a Alphabet,
    rows: &'a Sequences,
    positions: &'a [String],
}

impl Words<'_> {
    fn groups(&self, found: &Description, by: Option<&Covariate>, top: usize) -> Vec<GroupFigures> {
        let levels = by.into_iter().flat_map(Covariate::levels).map(String::as_str);
        let values = levels.chain([Covariate::MISSING]).zip(&found.groups);
        let group = |(value, summary): (&str, &Option<Summary>)| {
            Some(GroupFigures {
                value: value.into(),
                figures: self.figures(summary.as_ref()?, top),
            })
        };
        values.filter_map(group).collect()
    }

    fn figures(&self, summary: &Summary, top: usize) -> Figures {
        let mut transition_rates: BTreeMap<String, ByState> =
            self.by_state([]).into_keys().map(|from| (from, self.by_state([]))).collect();
        for steps in summary.transitions.chunk_by(|a, b| a.from == b.from) {
            let rates = self.by_state(steps.iter().map(|step| (step.to, step.rate)));
            transition_rates.insert(self.alphabet.token(steps[0].from).to_owned(), rates);
        }
        let distribution = summary.positions.iter().enumerate().map(|(place, found)| Position {
            position: self.positions.get(place).cloned().unwrap_or_else(|| (place + 1).to_string()),
            weight: found.weight,
            entropy: found.entropy,
            shares: self.by_state(found.shares.iter().copied()),
        });
        let variants = summary.variants.iter().take(top).map(|found| Variant {
            tokens: self.rows[found.row]
                .iter()
                .map(|&symbol| self.alphabet.token(symbol))
                .collect(),
            count: found.count,
            share: found.weight / summary.weight,
            row: found.row,
        });
        Figures {
            sequences: summary.rows,
            distinct: summary.variants.len(),
            weight: summary.weight,
            means: summary.means,
            mean_time: self.by_state((0..).zip(summary.mean_time.iter().copied())),
            transition_rates,
            distribution: distribution.collect(),
            variants: variants.collect(),
            timing: None,
        }
    }

    fn by_state(&self, values: impl IntoIterator<Item = (Symbol, f64)>) -> ByState {
        let mut table = ByState::new();
        if self.alphabet.len() <= FULL_TABLES {
            let states = self.alphabet.tokens().iter().filter(|&token| token != GAP);
            table.extend(states.map(|state| (state.clone(), 0.0)));
        }
        let positive = values.into_iter().filter(|&(_, value)| value > 0.0);
        table.extend(positive.map(|(state, value)| (self.alphabet.token(state).to_owned(), value)));
        table
    }
}
