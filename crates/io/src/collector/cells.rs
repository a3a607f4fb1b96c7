//! Cuts whole lines or cells into tokens, once it is known how.

use std::mem::take;

use super::Collector;
use crate::spelling::Markers;
use crate::write::unguarded;
use crate::{Error, Format, Result, Splitter, limits, separator, split};

const SAMPLE_CELLS: usize = 2000;

impl Collector {
    /// The cell of a whole sequence, or nothing if it marks a missing one.
    pub(crate) fn present<'a>(&mut self, cell: &'a str) -> &'a str {
        let cell = unguarded(cell);
        let marker = Markers::of(cell, &self.options);
        self.cell_markers.add(marker.unwrap_or_default());
        if marker.is_some() || self.options.is_missing(cell) { "" } else { cell }
    }

    /// Adds the tokens of rows that are whole lines or cells, each with its line number.
    pub(crate) fn cells(&mut self, cells: &[(u64, &str)]) -> Result<()> {
        if self.options.runs.is_some() && self.options.split.is_some() {
            return self.tokenise(cells);
        }
        let texts = cells.iter().map(|cell| cell.1);
        if self.options.split.is_none() {
            let earlier = self.options.earlier().and_then(|earlier| earlier.split.clone());
            self.options.split = earlier.filter(|split| match split {
                Splitter::At(separator) => {
                    texts.clone().any(|cell| cell.contains(separator.as_str()))
                }
                split => *split == Splitter::Spaces,
            });
        }
        if self.options.split.is_none() {
            if texts.clone().any(split::has_separator) {
                let (cut, whole): (Vec<&str>, Vec<&str>) = self
                    .held
                    .iter()
                    .chain(texts.clone())
                    .partition(|cell| split::has_separator(cell));
                // A sample that keeps their proportions, and at least one separator.
                let step = (cut.len() + whole.len()).div_ceil(SAMPLE_CELLS);
                let sample: Vec<&str> = cut.into_iter().chain(whole).step_by(step).collect();
                let lines = self.options.format == Some(Format::Lines);
                self.options.split = Some(separator::find(&sample, lines)?);
            } else if self.options.like.is_some() {
                self.options.split = Some(Splitter::Spaces);
            } else {
                self.held.extend(texts);
                return Ok(());
            }
        }
        self.settle_runs(&cells.iter().map(|cell| cell.1).take(SAMPLE_CELLS).collect::<Vec<_>>());
        self.release()?;
        self.tokenise(cells)
    }

    /// Cuts the cells in which no separator ever showed.
    pub(super) fn split_held(&mut self) -> Result<()> {
        if self.held.is_empty() {
            return Ok(());
        }
        let step = self.held.len().div_ceil(SAMPLE_CELLS);
        let sample: Vec<&str> = self.held.iter().step_by(step).collect();
        let lines = self.options.format == Some(Format::Lines);
        self.options.split = Some(separator::without_any(&sample, lines)?);
        self.release()
    }

    fn settle_runs(&mut self, sample: &[&str]) {
        let Some(split) = self.options.split.clone().filter(|_| self.options.runs.is_none()) else {
            return;
        };
        if sample.iter().all(|cell| cell.is_empty()) {
            return;
        }
        let runs =
            !matches!(split, Splitter::Chars | Splitter::List) && split::has_runs(sample, &split);
        if runs {
            self.note(
                "the numbers in the tokens were read as run lengths; --no-runs keeps them as text",
            );
        } else if split::all_marked(sample, &split, &['/', ':', '^']) {
            self.note("every token ends in a number; if those are run lengths, add --runs");
        }
        self.options.runs = Some(runs);
    }

    fn release(&mut self) -> Result<()> {
        let held = take(&mut self.held);
        self.tokenise(&held.iter().map(|cell| (0, cell)).collect::<Vec<_>>())
    }

    fn tokenise(&mut self, cells: &[(u64, &str)]) -> Result<()> {
        let Self { tokens, options, expanded, .. } = self;
        let split = options.split.as_ref().unwrap_or(&Splitter::Spaces);
        let on = |line: u64| move |error: Error| if line > 0 { error.on_line(line) } else { error };
        if options.runs != Some(true) {
            let bytes = cells.iter().map(|cell| cell.1.len()).sum();
            return tokens.extend(cells, bytes, |tokens, &(line, cell)| {
                tokens.push_cell(cell, split, options).map_err(on(line))
            });
        }
        let rows: Vec<_> =
            cells.iter().map(|&(line, cell)| (line, split::runs(cell, split))).collect();
        for (line, runs) in &rows {
            runs.iter().try_for_each(|run| limits::expand(expanded, run.1)).map_err(on(*line))?;
        }
        for (line, runs) in rows {
            for (state, length) in runs.into_iter().filter(|run| run.1 > 0) {
                tokens.push_state(state, length as usize, options).map_err(on(line))?;
            }
            tokens.end_row();
        }
        Ok(())
    }
}
