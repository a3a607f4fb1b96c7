//! The index plot, in which each line is a sequence.

use std::collections::BTreeMap;

use seqlore_cluster::classical_scaling;
use seqlore_core::{Condensed, Context, Distinct, Result, Symbol, labels};

use super::States;
use crate::markup::{Markup, markup};
use crate::plots::Plot;
use crate::plots::axis::{Axis, quantiles};
use crate::plots::plot::stretched;
use crate::{RowOrder, Style};

const LINES: usize = 150;
/// The columns of a plot of every row.
const FINE_BINS: usize = 600;
/// The units in the height of such a plot, in which each line has a whole number.
const FINE_HEIGHT: usize = 4 * Style::MOST_LINES;

/// A row as the slot of its colour in each column, until it ends.
type Line = Vec<Option<usize>>;

/// What the lines of each group are drawn from.
#[derive(Clone, Debug)]
pub(super) struct Lines {
    of_group: Vec<Vec<Candidate>>,
    is_from_end: bool,
    is_by_likeness: bool,
    every_row: bool,
}

/// A line as it is drawn. The order of the fields is that of a plot sorted from the start.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Drawn {
    rank: usize,
    line: Line,
    thickness: usize,
}

/// Some rows that have one rank and one sequence.
#[derive(Clone, Copy, Debug)]
struct Candidate {
    rank: usize,
    /// Their place among the distinct rows.
    row: usize,
    weight: f64,
}

impl Lines {
    /// `groups` holds each distinct row's group, and `weights` each input row's weight.
    pub(super) fn new(
        distinct: &Distinct,
        groups: &[usize],
        weights: &[f64],
        style: &Style,
    ) -> Self {
        let mut candidates = Vec::new();
        if let RowOrder::Ranked { ranks, .. } = &style.order {
            for ((&rank, &row), &weight) in ranks.iter().zip(&distinct.of_input).zip(weights) {
                candidates.push(Candidate { rank, row, weight });
            }
            candidates.sort_by(|a, b| {
                (a.rank, a.row).cmp(&(b.rank, b.row)).then(a.weight.total_cmp(&b.weight))
            });
        } else {
            let rows = distinct.weights.iter().enumerate();
            candidates.extend(rows.map(|(row, &weight)| Candidate { rank: 0, row, weight }));
        }
        let mut of_group = vec![Vec::new(); labels::count(groups)];
        for candidate in candidates.into_iter().filter(|candidate| candidate.weight > 0.0) {
            of_group[groups[candidate.row]].push(candidate);
        }
        Self {
            of_group,
            is_from_end: style.order == RowOrder::FromEnd,
            is_by_likeness: style.order == RowOrder::Likeness,
            every_row: style.every_row,
        }
    }
}

impl States {
    /// The index plot: 150 lines, drawn evenly by weight from the group's rows, with like rows
    /// together, unless the style says otherwise. Past 120 positions, or 600 with every row, a
    /// column shows the token in its middle.
    pub fn index(&self, group: usize) -> Result<Plot> {
        let Lines { of_group, is_from_end, is_by_likeness, every_row } = &self.lines;
        let candidates = of_group.get(group).map_or(&[][..], Vec::as_slice);
        let weights = Vec::from_iter(candidates.iter().map(|candidate| candidate.weight));
        let (bins, height) = match every_row {
            true => (self.time.span.min(FINE_BINS), FINE_HEIGHT),
            false => (self.bins(), LINES),
        };
        let drawn = |count: usize| -> Vec<Drawn> {
            let hits = quantiles(&weights, count);
            let line = |hits: &[usize]| {
                let Candidate { rank, row, .. } = candidates[hits[0]];
                Drawn {
                    rank,
                    line: self.line(&self.distinct.rows[row], bins),
                    thickness: hits.len(),
                }
            };
            hits.chunk_by(|a, b| a == b).map(line).collect()
        };

        let mut lines = drawn(height);
        lines.sort();
        if *is_from_end {
            lines.sort_by(|a, b| a.line.iter().rev().flatten().cmp(b.line.iter().rev().flatten()));
        } else if *is_by_likeness && !lines.is_empty() {
            let landmarks = along_first_axis(drawn(LINES))?;
            lines.sort_by_cached_key(|Drawn { line, .. }| {
                (0..landmarks.len()).min_by_key(|&place| differences(line, &landmarks[place]))
            });
        }
        let lines = lines.iter().map(|drawn| (&drawn.line, drawn.thickness));
        let mut body = Axis::whole(0.0, self.weight_of(group..group + 1)).reversed().beside("");
        body += stretched(bins, height, self.bands(lines));
        Ok(self.over_time("Sequences", body))
    }

    pub(super) fn line(&self, row: &[Symbol], bins: usize) -> Line {
        let tokens = (0..bins).map(|bin| row.get((2 * bin + 1) * self.time.span / (2 * bins)));
        tokens.map(|token| token.map(|&token| self.palette.slot(token as usize))).collect()
    }

    /// `lines` of the given thicknesses, one under another.
    pub(super) fn bands<'a>(&self, lines: impl Iterator<Item = (&'a Line, usize)>) -> Markup {
        let mut outlines = vec![Markup::default(); self.palette.slot_count()];
        // A line of thickness 1 is a stroke, which takes fewer bytes than an outline.
        let mut strokes = outlines.clone();
        let mut y = 0;
        for (line, thickness) in lines {
            let mut x = 0;
            for run in line.chunk_by(|a, b| a == b) {
                match (run[0], thickness) {
                    (Some(slot), 1) => strokes[slot] += markup!("M{} {}h{}", x, y, run.len()),
                    (Some(slot), _) => {
                        outlines[slot] +=
                            markup!("M{0} {1}h{2}v{3}H{0}z", x, y, run.len(), thickness);
                    }
                    (None, _) => {}
                }
                x += run.len();
            }
            y += thickness;
        }
        let paths = |marks: &[Markup], paint: &str| -> Markup {
            let path = |(slot, marks)| {
                markup!(
                    r#"<path d="{}" {}="{}"/>"#,
                    marks,
                    paint,
                    self.palette.colour_of_slot(slot)
                )
            };
            marks.iter().enumerate().map(path).collect()
        };
        markup!(
            r#"{}<g transform="translate(0 .5)">{}</g>"#,
            paths(&outlines, "fill"),
            paths(&strokes, "stroke")
        )
    }
}

fn differences(a: &Line, b: &Line) -> usize {
    a.iter().zip(b).filter(|(a, b)| a != b).count()
}

/// The distinct `lines` along the first principal axis of their Hamming distances.
fn along_first_axis(lines: Vec<Drawn>) -> Result<Vec<Line>> {
    let mut copies = BTreeMap::new();
    for Drawn { line, thickness, .. } in lines {
        *copies.entry(line).or_insert(0.0) += thickness as f64;
    }
    let (distinct, weights): (Vec<Line>, Vec<f64>) = copies.into_iter().unzip();
    let mut order: Vec<usize> = (0..distinct.len()).collect();
    if distinct.len() > 2 {
        let distance = |i: usize, j: usize| differences(&distinct[i], &distinct[j]) as f32;
        let distances = Condensed::from_fn(distinct.len(), distance)?;
        let places = classical_scaling(&distances, 1, Some(&weights), &Context::default())?;
        order.sort_by(|&a, &b| places[[a, 0]].total_cmp(&places[[b, 0]]));
    }
    Ok(labels::select(&distinct, &order))
}
