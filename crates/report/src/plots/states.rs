//! Plots of the sequences themselves.

use std::collections::BTreeMap;

use seqlore_cluster::classical_scaling;
use seqlore_core::{
    Alphabet, Condensed, Context, Distinct, Error, Result, Sequences, Symbol, labels,
};

use super::Plot;
use super::axis::{Axis, quantiles};
use super::plot::{steps, stretched};
use crate::markup::{Markup, markup};
use crate::palette::{MUTED, OTHER, Palette, largest, square};
use crate::text::{fit, score, width};

const LINES: usize = 150;
const MOST_BINS: usize = 120;
const SIZE: [f64; 2] = [250.0, LINES as f64];
const CHANGES_SHOWN: usize = 6;
const RAREST_CHANGE: f64 = 0.005;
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
    /// The positions on the time axis.
    span: usize,
    /// The names of the positions, if they have any.
    positions: Vec<String>,
}

impl States {
    /// `groups` holds each row's cluster or class.
    pub fn new(
        alphabet: &Alphabet,
        rows: &Sequences,
        groups: &[usize],
        weights: Option<&[f64]>,
    ) -> Result<Self> {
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
        Ok(Self {
            members: labels::members(&groups),
            palette: Palette::of_states(alphabet.tokens(), &totals),
            commonest: largest(&totals, CHANGING_TOKENS),
            mean_length: tokens / distinct.weights.iter().sum::<f64>(),
            mean_run: tokens / runs,
            span: if longest > usual * 3 / 2 && usual > 0 { usual } else { longest.max(1) },
            positions: Vec::new(),
            distinct,
            totals,
        })
    }

    /// Marks the time axis with these names of the positions, unless they are too few or too long.
    pub fn with_positions(self, names: &[String]) -> Self {
        Self { positions: names.get(..self.span).unwrap_or_default().to_vec(), ..self }
    }

    /// The colours of the states.
    pub fn palette(&self) -> &Palette {
        &self.palette
    }

    /// Whether [`index`](Self::index) and [`distribution`](Self::distribution) say something: a
    /// few states make up most tokens, and they last or the rows are short. Text and genomes fail.
    pub fn suits_positions(&self) -> bool {
        let coloured = self.share_of(self.palette.coloured());
        (self.mean_run >= LASTING && coloured >= 0.5)
            || (self.mean_length <= SHORT_ROWS && coloured >= 0.75)
    }

    /// Whether [`transitions`](Self::transitions) says something.
    pub fn suits_transitions(&self) -> bool {
        let is_timeline = self.mean_run >= LASTING || self.mean_length <= SHORT_ROWS;
        is_timeline && self.commonest.len() > 1 && self.share_of(&self.commonest) >= 0.9
    }

    /// Where the time axis ends, if a few rows go on beyond it.
    pub(crate) fn cut_at(&self) -> Option<usize> {
        (self.distinct.rows.max_len() > self.span).then_some(self.span)
    }

    fn share_of(&self, tokens: &[usize]) -> f64 {
        labels::select(&self.totals, tokens).iter().sum::<f64>() / self.totals.iter().sum::<f64>()
    }

    fn rows_of(&self, group: usize) -> impl Iterator<Item = (&[Symbol], f64)> {
        let members = self.members.get(group).into_iter().flatten();
        members.map(|&row| (&self.distinct.rows[row], self.distinct.weights[row]))
    }

    fn weight_of(&self, group: usize) -> f64 {
        self.rows_of(group).map(|(_, weight)| weight).sum::<f64>().max(f64::MIN_POSITIVE)
    }

    fn bins(&self) -> usize {
        self.span.min(MOST_BINS)
    }

    fn over_time(&self, title: &str, left: f64, mut body: Markup) -> Plot {
        let axis = Axis::whole(0.5, self.span as f64 + 0.5);
        body += axis.named(&self.positions, "column").unwrap_or_else(|| axis.below("position"));
        Plot::fluid(title, SIZE, [8.0, 12.0, 38.0, left], body).with_legend(self.palette.legend())
    }

    /// The index plot: 150 lines, drawn evenly by weight from the group's rows, with like rows
    /// together. Past 120 positions, a column shows the token in its middle.
    pub fn index(&self, group: usize) -> Result<Plot> {
        let (rows, weights): (Vec<_>, Vec<_>) = self.rows_of(group).unzip();
        let bins = self.bins();
        let line = |row: &[Symbol]| -> Vec<Option<usize>> {
            let tokens = (0..bins).map(|bin| row.get((2 * bin + 1) * self.span / (2 * bins)));
            tokens.map(|token| token.map(|&token| self.palette.slot(token as usize))).collect()
        };
        let lines: Vec<_> = quantiles(&weights, LINES).iter().map(|&hit| line(rows[hit])).collect();

        let mut strokes = vec![Markup::default(); self.palette.slot_count()];
        for (y, line) in like_together(&lines)?.into_iter().enumerate() {
            let mut x = 0;
            for run in line.chunk_by(|a, b| a == b) {
                run[0].inspect(|&slot| strokes[slot] += markup!("M{} {}h{}", x, y, run.len()));
                x += run.len();
            }
        }
        let paths = strokes.iter().enumerate().map(|(slot, strokes)| {
            markup!(r#"<path d="{}" stroke="{}"/>"#, strokes, self.palette.colour_of_slot(slot))
        });
        let marks = markup!(r#"<g transform="translate(0 .5)">{}</g>"#, paths.collect::<Markup>());
        Ok(self.over_time("Sequences", 4.0, stretched(bins, LINES, marks)))
    }

    /// The share of the group in each state at each position. Rows that have ended leave a blank.
    pub fn distribution(&self, group: usize) -> Plot {
        let bins = self.bins();
        let bin_of: Vec<usize> = (0..self.span).map(|at| at * bins / self.span).collect();
        let mut layers = vec![vec![0.0; bins]; self.palette.slot_count()];
        for (row, weight) in self.rows_of(group) {
            for (&token, &bin) in row.iter().zip(&bin_of) {
                layers[self.palette.slot(token as usize)][bin] += weight;
            }
        }
        let full = labels::sizes(&bin_of, &vec![self.weight_of(group); self.span]);
        let mut tops = vec![100.0; bins];
        let mut areas = Vec::new();
        for (slot, layer) in layers.iter().enumerate().rev() {
            if layer.iter().any(|&weight| weight > 0.0) {
                (0..bins).for_each(|bin| tops[bin] -= 100.0 * layer[bin] / full[bin]);
                areas.push(steps(0, &tops, 100.0, self.palette.colour_of_slot(slot)));
            }
        }
        // The tallest is painted first, so that no seam shows between layers.
        let mut body = Axis::new(0.0, 100.0).beside("%");
        body += stretched(bins, 100, areas.into_iter().rev().collect());
        self.over_time("States over time", 40.0, body)
    }

    /// The commonest changes from one state to another, as a mean count for each row.
    pub fn transitions(&self, group: usize) -> Plot {
        let mut place_of = vec![None; self.totals.len()];
        self.commonest.iter().enumerate().for_each(|(place, &token)| place_of[token] = Some(place));
        let (side, total) = (self.commonest.len(), self.weight_of(group));
        let mut counts = vec![0.0; side * side];
        for (row, weight) in self.rows_of(group) {
            for pair in row.windows(2).filter(|pair| pair[0] != pair[1]) {
                if let (Some(from), Some(to)) =
                    (place_of[pair[0] as usize], place_of[pair[1] as usize])
                {
                    counts[from * side + to] += weight / total;
                }
            }
        }
        let mut shown = largest(&counts, CHANGES_SHOWN);
        shown.retain(|&change| counts[change] >= RAREST_CHANGE);
        let mut body = Markup::default();
        for (line, &change) in shown.iter().enumerate() {
            let y = 8.0 + 29.0 * line as f64;
            body += self.change(self.commonest[change / side], self.commonest[change % side], y);
            body += markup!(
                r#"<text x="100%" y="{}" text-anchor="end" fill="{}">{}</text><rect y="{}" width="{}%" height="4" rx="2" fill="{}"/>"#,
                y + 4.0,
                MUTED,
                score(counts[change]),
                y + 10.0,
                100.0 * counts[change] / counts[shown[0]],
                OTHER
            );
        }
        if shown.is_empty() {
            body += markup!(r#"<text y="12" fill="{}">None, or hardly any</text>"#, MUTED);
        }
        let size = [290.0, 29.0 * shown.len().max(1) as f64];
        Plot::fluid("Transitions per sequence", size, [6.0, 2.0, 2.0, 2.0], body)
    }

    fn change(&self, from: usize, to: usize, y: f64) -> Markup {
        const ROOM: f64 = 200.0;
        let [first, second] = [from, to].map(|token| self.palette.name(token));
        let first = fit(first, (ROOM - width(second)).max(ROOM / 2.0));
        let second = fit(second, ROOM - width(&first));
        let (squares, x) = if self.suits_positions() {
            let squares = [(0.0, from), (11.0, to)];
            (
                squares
                    .iter()
                    .map(|&(x, token)| square(x, y, self.palette.colour(token)))
                    .collect(),
                27.0,
            )
        } else {
            (Markup::default(), 0.0)
        };
        // The marks keep the arrow pointing at `to` between right-to-left names.
        markup!(
            "{}<text x=\"{}\" y=\"{}\">{}\u{200e} → {}</text>",
            squares,
            x,
            y + 4.0,
            first,
            second
        )
    }
}

/// `lines` along the first principal axis of their Hamming distances.
fn like_together<T: Ord>(lines: &[Vec<T>]) -> Result<Vec<&Vec<T>>> {
    let mut copies = BTreeMap::new();
    lines.iter().for_each(|line| *copies.entry(line).or_insert(0.0) += 1.0);
    let (distinct, weights): (Vec<&Vec<T>>, Vec<f64>) = copies.into_iter().unzip();
    let mut order: Vec<usize> = (0..distinct.len()).collect();
    if distinct.len() > 2 {
        let differences = |i: usize, j: usize| {
            distinct[i].iter().zip(distinct[j]).filter(|(a, b)| a != b).count() as f32
        };
        let distances = Condensed::from_fn(distinct.len(), differences)?;
        let places = classical_scaling(&distances, 1, Some(&weights), &Context::default())?;
        order.sort_by(|&a, &b| places[[a, 0]].total_cmp(&places[[b, 0]]));
    }
    Ok(order
        .iter()
        .flat_map(|&at| std::iter::repeat_n(distinct[at], weights[at] as usize))
        .collect())
}
