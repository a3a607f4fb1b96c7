//! Checks a table's rows against its plan, and hands them to its layout.

use super::cases::Cases;
use super::cells;
use super::collector::Collector;
use super::log::Log;
use super::spells::Spells;
use crate::cell::guard::unguarded;
use crate::cell::number::Numbers;
use crate::cell::spelling::{is_absent, marker};
use crate::error::error;
use crate::lint::{Strays, refuse_mangled};
use crate::plan::{Body, TableShape};
use crate::source::{Grid, Row, Rows};
use crate::{Options, Result};

/// With fewer rows than this in hand, the input is about to end.
const MANY_ROWS: usize = 1000;

pub(super) struct Table {
    grid: Grid,
    /// Rows that were parsed ahead, and how many of them to pass over.
    ahead: Option<(Rows, usize)>,
    records: Records,
}

struct Records {
    shape: TableShape,
    strays: Strays,
    weights: Numbers,
    fewest_cells: usize,
    most_cells: usize,
    keeps_empty_rows: bool,
}

impl Table {
    pub(super) fn new(first: Rows, grid: Grid, shape: TableShape, out: &mut Collector) -> Self {
        let name = |place: Option<usize>| {
            shape.header.get(place?).filter(|name| !name.is_empty()).cloned()
        };
        (out.label_column, out.weight_column) = (name(shape.roles.label), name(shape.roles.weight));
        let is_wide = matches!(shape.body, Body::Wide(_));
        let last_needed = shape.body.columns().into_iter().max().filter(|_| !is_wide);
        let most_cells = if is_wide && shape.header.is_empty() { usize::MAX } else { shape.width };
        let rows_above = shape.rows_above;
        let records = Records {
            strays: Strays::learn(first.iter().skip(rows_above), &shape, &out.options),
            weights: Numbers::new(&out.options),
            fewest_cells: last_needed.map_or(0, |last| last + 1),
            most_cells,
            keeps_empty_rows: most_cells <= 1 || grid.form.is_frame,
            shape,
        };
        Self { grid, ahead: Some((first, rows_above)), records }
    }

    pub(super) fn step(&mut self, cases: &mut CaseTable, out: &mut Collector) -> Result<bool> {
        let Self { grid, ahead, records } = self;
        let (rows, above) = match ahead.take() {
            Some(ahead) => ahead,
            None if let Some(rows) = grid.next_rows()? => (rows, 0),
            None => return cases.cases.end_file(out).map(|()| false),
        };
        let mut take = || {
            let checked = records.check(rows.iter().skip(above), out)?;
            records.take(&checked, rows.bytes(), cases, out)
        };
        // Reading ahead would hold back the rows that a pipe has already given.
        if grid.form.is_flowing || rows.len() < MANY_ROWS {
            take()?;
        } else {
            let (taken, next) = rayon::join(take, || grid.next_rows());
            taken?;
            *ahead = next?.map(|rows| (rows, 0));
        }
        Ok(true)
    }
}

impl Records {
    /// The rows that are data.
    fn check<'a>(
        &mut self,
        rows: impl Iterator<Item = Row<'a>>,
        out: &mut Collector,
    ) -> Result<Vec<Row<'a>>> {
        let (header, mut checked) = (&self.shape.header, Vec::with_capacity(rows.size_hint().0));
        // Columns that are only numbered can equal a row of numbered states.
        let is_telling = header.iter().any(|name| name.parse::<i64>().is_err());
        for row in rows.filter(|row| row.len() > 0 || self.keeps_empty_rows) {
            if is_telling && row.len() == header.len() && row.iter().eq(header) {
                out.report.count("repeats of the header that were passed over", 1);
            } else if let Some(what) = self.strays.passes_over(row, &self.shape)? {
                out.report.count(what, 1);
            } else if row.len() > self.most_cells {
                let sizes =
                    format!("{} cells and the table has {} columns", row.len(), self.most_cells);
                let advice = "put a cell that holds the delimiter in quotes, or name every column";
                return Err(error!("the row has {sizes}; {advice}").at(row.line));
            } else if row.written < self.fewest_cells {
                let sizes =
                    format!("{} of the {} cells that are needed", row.written, self.fewest_cells);
                return Err(
                    error!("the row ends after {sizes}; complete it or remove it").at(row.line)
                );
            } else {
                checked.push(row);
            }
        }
        Ok(checked)
    }

    fn take(
        &mut self,
        rows: &[Row],
        bytes: usize,
        cases: &mut CaseTable,
        out: &mut Collector,
    ) -> Result<()> {
        let shape = &self.shape;
        match &shape.body {
            _ if rows.is_empty() => Ok(()),
            Body::Events(_) | Body::Spells(_) => cases.take(rows, shape, &out.options),
            Body::Wide(_) => {
                begin_rows(rows, shape, &mut self.weights, out)?;
                out.tokens.extend(rows, bytes, |tokens, &row| {
                    shape.token_cells(row).for_each(|state| tokens.push(state));
                    tokens.end_row();
                    Ok(())
                })
            }
            Body::Column { place, cut } => {
                begin_rows(rows, shape, &mut self.weights, out)?;
                let mut cells = Vec::with_capacity(rows.len());
                for row in rows {
                    let mut cell = unguarded(row.get(*place));
                    if is_absent(cell, &out.options) {
                        out.lint.marks.as_sequences.extend(marker(cell, &out.options));
                        cell = "";
                    }
                    refuse_mangled(cell, &cut.split, &out.options)
                        .map_err(|error| error.at(row.line))?;
                    cells.push((row.line, cell));
                }
                cells::push(&cells, cut, out)
            }
        }
    }
}

/// Begins a sequence for each of `rows`, with all that describes it.
fn begin_rows(
    rows: &[Row],
    shape: &TableShape,
    weights: &mut Numbers,
    out: &mut Collector,
) -> Result<()> {
    let roles = &shape.roles;
    if let Some(place) = roles.weight {
        weights.learn(rows.iter().map(|row| row.get(place)));
        for row in rows {
            out.weights.push(
                weights.amount(row.get(place), "weight").map_err(|error| error.at(row.line))?,
            );
        }
    }
    for (place, name) in &roles.others {
        out.column(name).extend(rows.iter().map(|row| unguarded(row.get(*place))));
    }
    for row in rows {
        out.row(
            roles.id.map(|place| row.get(place)),
            roles.label.map_or("", |place| row.get(place)),
        );
    }
    Ok(())
}

/// A table of events or of spells, in which any row may belong to any case.
#[derive(Default)]
pub(super) struct CaseTable {
    cases: Cases,
    log: Option<Log>,
    spells: Option<Spells>,
}

impl CaseTable {
    fn take(&mut self, rows: &[Row], shape: &TableShape, options: &Options) -> Result<()> {
        self.cases.take(rows, &shape.roles, options)?;
        match &shape.body {
            Body::Events(plan) => {
                self.log.get_or_insert_with(|| Log::new(plan, options)).take(rows, plan)
            }
            Body::Spells(plan) => self
                .spells
                .get_or_insert_with(|| Spells::new(plan, options))
                .take(rows, plan, options),
            Body::Column { .. } | Body::Wide(_) => Ok(()),
        }
    }

    pub(super) fn finish(mut self, out: &mut Collector) -> Result<()> {
        let grouped = self.cases.grouped();
        let rows = grouped.each_case();
        self.log.map_or(Ok(()), |log| log.finish(&rows, &self.cases, out))?;
        self.spells.map_or(Ok(()), |spells| spells.finish(&rows, &self.cases, out))?;
        self.cases.begin_rows(out)?;
        out.end_file()
    }
}
