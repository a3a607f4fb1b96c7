//! Plots of what a [`Summary`] says of the states, and of chosen sequences.

use seqlore_core::Symbol;
use seqlore_describe::Summary;

use super::{MOST_BINS, States};
use crate::markup::{Markup, markup};
use crate::palette::{MUTED, Palette};
use crate::plots::axis::Axis;
use crate::plots::plot::stretched;
use crate::plots::time::SIZE;
use crate::plots::{Plot, bars, matrix};
use crate::text::fit;

const STATES_SHOWN: usize = 20;
/// The pixels of one chosen sequence, and of its bar.
const STRIP: usize = 20;
const BAR: usize = 15;

impl States {
    /// The states of `summary` to show by name: the commonest, in the order of the legend.
    fn named_states(&self, summary: &Summary) -> Vec<Symbol> {
        let mut states = summary.commonest_states(STATES_SHOWN);
        states.sort_by_key(|&state| self.palette.slot(state as usize));
        states
    }

    /// The mean time that the rows of `part` spend in each of the commonest states of the `whole`.
    /// The longest bar stands for `longest`.
    pub fn mean_time(&self, part: &Summary, whole: &Summary, longest: f64) -> Plot {
        let bar = |state: Symbol| bars::Bar {
            name: self.palette.name(state as usize),
            value: part.mean_time.get(state as usize).copied().unwrap_or(0.0),
            colour: self.palette.colour(state as usize),
        };
        let shown = Vec::from_iter(self.named_states(whole).into_iter().map(bar));
        bars::labelled("Mean time in each state", &shown, longest)
    }

    /// The transition rates between the commonest states.
    pub fn transition_rates(&self, summary: &Summary) -> Plot {
        let states = self.named_states(summary);
        let names = states.iter().map(|&state| self.palette.name(state as usize).to_owned());
        let line = |&from: &Symbol| {
            Vec::from_iter(states.iter().map(|&to| summary.transition_rate(from, to)))
        };
        let names = Vec::from_iter(names);
        let rates = Vec::from_iter(states.iter().map(line));
        let cell = |row: usize, column: usize| match rates[row][column] {
            0.0 => matrix::Cell::default(),
            // Most rates of change are small, and the root keeps them apart.
            rate => matrix::Cell::new(format!("{rate:.3}"), rate.sqrt()),
        };
        matrix::table("Transition rates", [("from", &names), ("to", &names)], cell)
    }

    /// The entropy of the state distribution over time, with a line for each of `summaries` in the
    /// colour that `groups` gives its number.
    pub fn entropy(&self, summaries: &[(usize, &Summary)], groups: &Palette) -> Plot {
        let span = self.time.span;
        let mut paths = Markup::default();
        for &(group, summary) in summaries {
            let mut outline = Markup::default();
            let mut command = "M";
            let positions = summary.positions.iter().take(span).enumerate();
            for (place, position) in positions.step_by(span.div_ceil(4 * MOST_BINS)) {
                if position.weight > 0.0 {
                    let y = 100.0 * (1.0 - position.entropy);
                    outline += markup!("{}{} {}h0", command, place as f64 + 0.5, y);
                }
                command = if position.weight > 0.0 { "L" } else { "M" };
            }
            paths += markup!(
                r#"<path d="{}" fill="none" stroke="{}" stroke-width="2" stroke-linecap="round" stroke-linejoin="round" vector-effect="non-scaling-stroke" shape-rendering="auto"/>"#,
                outline,
                groups.colour(group)
            );
        }
        let mut body = Axis::new(0.0, 1.0).beside("");
        body += stretched(span, 100, paths);
        let legend = if summaries.len() > 1 { groups.legend() } else { Vec::new() };
        self.time.plot("Entropy over time", body).with_legend(legend)
    }

    /// Some `rows` as bars of states, each after a few characters such as its share.
    pub fn strips(&self, title: &str, rows: &[(String, &[Symbol])]) -> Plot {
        let (bins, height) = (self.bins(), STRIP * rows.len().max(1));
        let blank = Vec::new();
        let lines = Vec::from_iter(rows.iter().map(|(_, row)| self.line(row, bins)));
        let bands = self.bands(lines.iter().flat_map(|line| [(line, BAR), (&blank, STRIP - BAR)]));
        let mut body = stretched(bins, height, bands);
        for (place, (label, _)) in rows.iter().enumerate() {
            body += markup!(
                r#"<text x="-5" y="{}" text-anchor="end" fill="{}">{}</text>"#,
                STRIP * place + 12,
                MUTED,
                fit(label, 42.0)
            );
        }
        self.over_time(title, body).resized([SIZE[0], height as f64])
    }
}
