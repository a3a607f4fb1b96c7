//! Plots of the sequences themselves.

mod changes;
mod index;
mod summaries;

use std::ops::Range;

use seqlore_core::{Alphabet, Distinct, Error, Result, Sequences, Symbol, labels, weights};

use self::index::Lines;
use super::Plot;
use super::axis::{Axis, quantiles};
use super::plot::{steps, stretched};
use super::time::TimeAxis;
use crate::Style;
use crate::markup::Markup;
use crate::palette::{COMMON_STATES, Palette, largest};

const MOST_BINS: usize = 120;
/// Changes are counted between this many of the commonest tokens.
const CHANGING_TOKENS: usize = 64;
/// Past this mean length, a position means nothing unless states last.
const SHORT_ROWS: f64 = 100.0;
/// The mean length of a run from which states count as lasting.
const LASTING: f64 = 2.5;

/// Rows in groups, ready to be drawn with one set of colours and one time axis.
///
/// It sorts the rows once; each plot then takes time in proportion to its group's tokens.
#[derive(Clone, Debug)]
pub struct States {
    distinct: Distinct,
    members: Vec<Vec<usize>>,
    palette: Palette,
    /// The total weight of each token.
    totals: Vec<f64>,
    commonest: Vec<usize>,
    mean_length: f64,
    mean_run: f64,
    time: TimeAxis,
    lines: Lines,
}

impl States {
    /// `groups` holds each row's cluster or class.
    pub fn new(
        alphabet: &Alphabet,
        rows: &Sequences,
        groups: &[usize],
        weights: Option<&[f64]>,
    ) -> Result<Self> {
        Self::styled(alphabet, rows, groups, weights, &Style::default())
    }

    /// As [`new`](Self::new), in a chosen `style`.
    pub fn styled(
        alphabet: &Alphabet,
        rows: &Sequences,
        groups: &[usize],
        weights: Option<&[f64]>,
        style: &Style,
    ) -> Result<Self> {
        style.check(rows.len())?;
        let (distinct, groups) = Distinct::labelled(rows, groups, weights)?;
        let (mut totals, mut runs) = (vec![0.0; alphabet.len()], 0.0);
        let mut by_length = vec![0.0; rows.max_len() + 1];
        for (row, weight) in distinct.rows.iter().zip(&distinct.weights) {
            by_length[row.len()] += weight;
            for run in row.chunk_by(|a, b| a == b) {
                let unknown = || Error::data("the rows hold a symbol that the alphabet lacks");
                *totals.get_mut(run[0] as usize).ok_or_else(unknown)? += weight * run.len() as f64;
                runs += weight;
            }
        }
        let tokens: f64 = totals.iter().sum();
        // A few very long rows must not squeeze all the others into a corner.
        let (usual, longest) = (quantiles(&by_length, 50).pop().unwrap_or(0), rows.max_len());
        let span = if longest > usual * 3 / 2 && usual > 0 { usual } else { longest.max(1) };
        Ok(Self {
            members: labels::members(&groups),
            palette: Palette::of_states(alphabet.tokens(), &totals, style, 0),
            commonest: largest(&totals, CHANGING_TOKENS),
            mean_length: tokens / distinct.weights.iter().sum::<f64>(),
            mean_run: tokens / runs,
            time: TimeAxis { span, names: Vec::new(), title: style.time_title.clone() },
            lines: Lines::new(&distinct, &groups, &weights::or_ones(weights, rows.len())?, style),
            distinct,
            totals,
        })
    }

    /// Marks the time axis with these names of the positions, unless they are too few or too long.
    pub fn with_positions(mut self, names: &[String]) -> Self {
        self.time.names = names.get(..self.time.span).unwrap_or_default().to_vec();
        self
    }

    /// Leaves the `first` colours to the states of other channels.
    pub(crate) fn with_colours_from(
        self,
        first: usize,
        alphabet: &Alphabet,
        style: &Style,
    ) -> Self {
        Self { palette: Palette::of_states(alphabet.tokens(), &self.totals, style, first), ..self }
    }

    /// The colours of the states.
    pub fn palette(&self) -> &Palette {
        &self.palette
    }

    /// Whether [`index`](Self::index) and [`distribution`](Self::distribution) say something: a
    /// few states make up most tokens, and they last or the rows are short. Text and genomes fail.
    pub fn suits_positions(&self) -> bool {
        let common = self.share_of(&self.commonest[..self.commonest.len().min(COMMON_STATES)]);
        let has_every_colour = self.palette.coloured().len() == self.commonest.len();
        (self.mean_run >= LASTING && (common >= 0.5 || has_every_colour))
            || (self.mean_length <= SHORT_ROWS && common >= 0.75)
    }

    /// Whether [`transitions`](Self::transitions) says something.
    pub fn suits_transitions(&self) -> bool {
        let is_timeline = self.mean_run >= LASTING || self.mean_length <= SHORT_ROWS;
        is_timeline && self.commonest.len() > 1 && self.share_of(&self.commonest) >= 0.9
    }

    /// Where the time axis ends, if a few rows go on beyond it.
    pub(crate) fn cut_at(&self) -> Option<usize> {
        (self.distinct.rows.max_len() > self.time.span).then_some(self.time.span)
    }

    fn share_of(&self, tokens: &[usize]) -> f64 {
        labels::select(&self.totals, tokens).iter().sum::<f64>() / self.totals.iter().sum::<f64>()
    }

    fn rows_of(&self, groups: Range<usize>) -> impl Iterator<Item = (&[Symbol], f64)> {
        let members = self.members.iter().take(groups.end).skip(groups.start).flatten();
        members.map(|&row| (&self.distinct.rows[row], self.distinct.weights[row]))
    }

    fn weight_of(&self, groups: Range<usize>) -> f64 {
        self.rows_of(groups).map(|(_, weight)| weight).sum::<f64>().max(f64::MIN_POSITIVE)
    }

    fn bins(&self) -> usize {
        self.time.span.min(MOST_BINS)
    }

    fn over_time(&self, title: &str, body: Markup) -> Plot {
        self.time.plot(title, body).with_legend(self.palette.legend())
    }

    /// The share of the group in each state at each position. Rows that have ended leave a blank.
    pub fn distribution(&self, group: usize) -> Plot {
        let mut body = Axis::new(0.0, 100.0).beside("%");
        body += self.layers(group..group + 1);
        self.over_time("States over time", body)
    }

    /// The marks of the [`distribution`](Self::distribution) of some `groups` together.
    pub(super) fn layers(&self, groups: Range<usize>) -> Markup {
        let (bins, span) = (self.bins(), self.time.span);
        let bin_of: Vec<usize> = (0..span).map(|at| at * bins / span).collect();
        let mut layers = vec![vec![0.0; bins]; self.palette.slot_count()];
        for (row, weight) in self.rows_of(groups.clone()) {
            for (&token, &bin) in row.iter().zip(&bin_of) {
                layers[self.palette.slot(token as usize)][bin] += weight;
            }
        }
        let full = labels::sizes(&bin_of, &vec![self.weight_of(groups); span]);
        let mut tops = vec![100.0; bins];
        let mut areas = Vec::new();
        for (slot, layer) in layers.iter().enumerate().rev() {
            if layer.iter().any(|&weight| weight > 0.0) {
                (0..bins).for_each(|bin| tops[bin] -= 100.0 * layer[bin] / full[bin]);
                areas.push(steps(0, &tops, 100.0, self.palette.colour_of_slot(slot)));
            }
        }
        // The tallest is painted first, so that no seam shows between layers.
        stretched(bins, 100, areas.into_iter().rev().collect())
    }
}
