//! Checks a table's rows against its plan, and hands them to its layout.

use super::cases::Cases;
use super::cells;
use super::collector::Collector;
use super::log::Log;
use super::spells::Spells;
use crate::Result;
use crate::cell::guard::unguarded;
use crate::cell::number::Numbers;
use crate::cell::spelling::{is_absent, marker};
use crate::lint::{Place, Strays, refuse_mangled};
use crate::plan::{Body, TableShape};
use crate::report::Report;
use crate::source::{Grid, Row, Rows, SAMPLE_ROWS};

pub(super) struct Table {
    grid: Grid,
    records: Records,
}

struct Records {
    shape: TableShape,
    strays: Strays,
    weights: Numbers,
    is_frame: bool,
}

/// A table of events or of spells, in which any row may belong to any case.
#[derive(Default)]
pub(super) struct CaseTable {
    cases: Cases,
    log: Option<Log>,
    spells: Option<Spells>,
}

impl Table {
    pub(super) fn new(mut grid: Grid, shape: TableShape, out: &mut Collector) -> Result<Self> {
        let name = |at: Option<usize>| shape.header.get(at?).filter(|it| !it.is_empty()).cloned();
        (out.label_column, out.weight_column) = (name(shape.roles.label), name(shape.roles.weight));
        let strays = Strays::learn(grid.peek()?.0, &shape, &out.options);
        let (weights, is_frame) = (Numbers::new(&out.options), grid.form.is_frame);
        Ok(Self { grid, records: Records { shape, strays, weights, is_frame } })
    }

    pub(super) fn step(&mut self, cases: &mut CaseTable, out: &mut Collector) -> Result<bool> {
        let Self { grid, records } = self;
        let Some(rows) = grid.next_rows()? else {
            return cases.cases.end_file(out).map(|()| false);
        };
        let mut take = || {
            let checked = records.check(&rows, &mut out.report)?;
            if checked.is_empty() { Ok(()) } else { records.take(&checked, cases, out) }
        };
        // Reading ahead would hold back the rows that a pipe has already given.
        let (taken, next) = match grid.form.is_flowing || rows.len() < SAMPLE_ROWS {
            true => (take(), Ok(())),
            false => rayon::join(take, || grid.read_ahead()),
        };
        taken.and(next).map(|()| true)
    }
}

impl Records {
    /// The rows that are data.
    fn check<'a>(&mut self, all: &'a Rows, report: &mut Report) -> Result<Vec<Row<'a>>> {
        let skip = std::mem::take(&mut self.shape.rows_above);
        let TableShape { header, body, width, .. } = &self.shape;
        let (fewest, most) = match body {
            Body::Wide(_) => (0, if header.is_empty() { usize::MAX } else { *width }),
            _ => (body.columns().into_iter().max().map_or(0, |last| last + 1), *width),
        };
        // Columns that are only numbered can equal a row of numbered states.
        let is_telling = header.iter().any(|name| name.parse::<i64>().is_err());
        let mut checked = Vec::with_capacity(all.len());
        for row in all.iter().skip(skip).filter(|row| row.len() > 0 || most <= 1 || self.is_frame) {
            if is_telling && row.len() == header.len() && row.iter().eq(header) {
                report.count("repeats of the header that were passed over", 1);
            } else if self.strays.is_stray(row, &self.shape)? {
                report.count("totals, footers and other stray rows that were passed over", 1);
            } else if row.len() > most {
                bail!(at row.line, "the row has {} cells and the table {most} columns; put a cell \
                    that holds the delimiter in quotes, or name every column", row.len());
            } else if row.written < fewest {
                bail!(at row.line, "the row ends after {} of {fewest} cells", row.written);
            } else {
                checked.push(row);
            }
        }
        Ok(checked)
    }

    fn take(&mut self, rows: &[Row], table: &mut CaseTable, out: &mut Collector) -> Result<()> {
        let (shape, roles, options) = (&self.shape, &self.shape.roles, &out.options);
        let CaseTable { cases, log, spells } = table;
        match &shape.body {
            Body::Events(plan) => {
                let log = log.get_or_insert_with(|| Log::new(plan, options));
                let (ids, events) =
                    rayon::join(|| cases.take(rows, roles, options), || log.take(rows, plan));
                return ids.and(events);
            }
            Body::Spells(plan) => {
                cases.take(rows, roles, options)?;
                let spells = spells.get_or_insert_with(|| Spells::new(plan, options));
                return spells.take(rows, plan, options);
            }
            Body::Wide(_) => {
                let bytes = rows.iter().map(|row| 4 * row.len()).sum();
                out.tokens.extend(rows, bytes, |tokens, &row| {
                    shape.token_cells(row).for_each(|state| tokens.push(state));
                    Ok(())
                })?;
            }
            Body::Column { place, cut } => {
                let mut cells = Vec::with_capacity(rows.len());
                for row in rows {
                    let cell = unguarded(row.get(*place));
                    out.lint.markers.extend(marker(cell, options).map(|it| (it, Place::Sequence)));
                    let cell = if is_absent(cell, options) { "" } else { cell };
                    refuse_mangled(cell, &cut.split, options)
                        .map_err(|error| error.at(row.line))?;
                    cells.push((row.line, cell));
                }
                cells::push(&cells, cut, out)?;
            }
        }
        if let Some(place) = roles.weight {
            self.weights.learn(rows.iter().map(|row| row.get(place)));
            for row in rows {
                let weight = self.weights.amount(row.get(place), "weight");
                out.weights.push(weight.map_err(|error| error.at(row.line))?);
            }
        }
        for (place, name) in &roles.others {
            out.column(name).extend(rows.iter().map(|row| unguarded(row.get(*place))));
        }
        for row in rows {
            let [id, label] = [roles.id, roles.label].map(|place| Some(row.get(place?)));
            out.row(id, label.unwrap_or(""));
        }
        Ok(())
    }
}

impl CaseTable {
    pub(super) fn finish(mut self, out: &mut Collector) -> Result<()> {
        self.cases.group();
        self.log.map_or(Ok(()), |log| log.finish(&self.cases, out))?;
        self.spells.map_or(Ok(()), |spells| spells.finish(&self.cases, out))?;
        self.cases.begin_rows(out)?;
        out.end_file()
    }
}
