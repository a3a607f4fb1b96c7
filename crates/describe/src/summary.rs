//! A set of rows as a whole.

use seqlore_core::{Distinct, Error, Result, Sequences, Symbol};

use crate::distribution::by_position;
use crate::tally::{Tally, total};
use crate::{Indicators, Position, StateSpace, indicators};

/// What a set of rows holds. Every figure counts rows by weight.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Summary {
    /// The number of rows.
    pub rows: usize,
    /// Their total weight.
    pub weight: f64,
    /// The mean of each of their indicators.
    pub means: Indicators,
    /// For each symbol, the mean number of positions that a row spends in it, as TraMineR's
    /// `seqmeant`.
    pub mean_time: Vec<f64>,
    /// The state distribution at each position.
    pub positions: Vec<Position>,
    /// Each step from one state to the next that occurs, staying included, in the order of the
    /// states.
    pub transitions: Vec<Transition>,
    /// Each distinct sequence, the commonest first.
    pub variants: Vec<Variant>,
}

/// The steps from one state to another, or to itself.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Transition {
    /// The earlier state.
    pub from: Symbol,
    /// The later state.
    pub to: Symbol,
    /// The weight of those steps.
    pub weight: f64,
    /// Their share of the steps from `from` to any state, as TraMineR's `seqtrate`.
    pub rate: f64,
}

/// A distinct sequence.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Variant {
    /// The first row that holds it.
    pub row: usize,
    /// The number of rows that do.
    pub count: usize,
    /// Their total weight.
    pub weight: f64,
}

impl Summary {
    /// Describes `rows`. Past sorting them, which makes every sum independent of their order, the
    /// time is linear in their tokens. The [front page](crate) has an example.
    pub fn new(rows: &Sequences, weights: Option<&[f64]>, space: StateSpace) -> Result<Self> {
        if rows.is_empty() {
            return Err(Error::data("there are no sequences to describe"));
        }
        space.check(rows)?;
        let distinct = Distinct::new(rows, weights)?;
        let weight: f64 = distinct.weights.iter().sum();
        let (lines, transitions) = rayon::join(
            || by_position(&distinct.rows, &distinct.weights, space),
            || transitions(&distinct, space),
        );
        let mut mean_time = vec![0.0; space.bound];
        for &(state, time) in lines.iter().flatten() {
            mean_time[state as usize] += time;
        }
        mean_time.iter_mut().for_each(|time| *time /= weight);
        Ok(Self {
            rows: rows.len(),
            weight,
            means: Indicators::mean(&indicators(&distinct.rows, space)?, &distinct.weights),
            mean_time,
            positions: lines.into_iter().map(|line| Position::new(line, space)).collect(),
            transitions,
            variants: variants(&distinct),
        })
    }

    /// The share of the steps from `from` that go to `to`.
    pub fn transition_rate(&self, from: Symbol, to: Symbol) -> f64 {
        let place = self.transitions.binary_search_by_key(&(from, to), |step| (step.from, step.to));
        place.map_or(0.0, |place| self.transitions[place].rate)
    }

    /// The `most` states in which the rows spend most time, longest first.
    pub fn commonest_states(&self, most: usize) -> Vec<Symbol> {
        let time = |state: &Symbol| self.mean_time[*state as usize];
        let mut states = Vec::from_iter(0..self.mean_time.len() as Symbol);
        states.retain(|state| time(state) > 0.0);
        states.sort_by(|a, b| time(b).total_cmp(&time(a)));
        states.truncate(most);
        states
    }
}

fn transitions(distinct: &Distinct, space: StateSpace) -> Vec<Transition> {
    let mut tally = Tally::new(space.bound, space.bound, distinct.rows.token_count());
    for (row, &weight) in distinct.rows.iter().zip(&distinct.weights) {
        let mut last_state = None;
        for run in row.chunk_by(|a, b| a == b) {
            let state = Some(run[0]).filter(|&symbol| space.is_state(symbol));
            if let Some(state) = state {
                tally.add(state as usize, state, weight * (run.len() - 1) as f64);
                last_state.inspect(|&from| tally.add(from as usize, state, weight));
            }
            last_state = state;
        }
    }
    let mut transitions = Vec::new();
    for (from, line) in (0..).zip(tally.into_lines(space.bound)) {
        let leaving = total(&line);
        for (to, weight) in line {
            transitions.push(Transition { from, to, weight, rate: weight / leaving });
        }
    }
    transitions
}

fn variants(distinct: &Distinct) -> Vec<Variant> {
    let variant = |(row, &weight)| Variant { row, count: 0, weight };
    let mut variants: Vec<Variant> =
        distinct.first_copies().into_iter().zip(&distinct.weights).map(variant).collect();
    distinct.of_input.iter().for_each(|&place| variants[place].count += 1);
    variants.sort_by(|a, b| b.weight.total_cmp(&a.weight));
    variants
}
