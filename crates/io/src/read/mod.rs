//! Follows a plan through a whole input. What does not fit the plan is an error or a question.

mod cases;
mod cells;
mod collector;
mod fasta;
mod ids;
mod log;
mod names;
mod order;
mod spells;
mod spmf;
mod steps;
mod table;
mod tokens;
mod trace;
mod xes;

use std::path::{Path, PathBuf};

use self::collector::{Collector, file_label};
use self::table::{CaseTable, Table};
use self::{cells::Lines, fasta::Fasta, spmf::Spmf, xes::Xes};
use crate::error::about;
use crate::plan::{Body, Cut, TablePlan, TextPlan, TextShape};
use crate::source::{Grid, Text};
use crate::{Cases, Options, Result};

/// The rows of one input after another.
#[derive(Default)]
pub(crate) struct Reading {
    pub(crate) out: Collector,
    /// How the last input was cut into tokens.
    pub(crate) cut: Option<Cut>,
    parser: Option<Parser>,
    /// Events or spells, whose cases may go on in the next file.
    cases: CaseTable,
    /// What messages call the files of those cases.
    case_files: Option<PathBuf>,
}

enum Parser {
    Lines(Lines),
    Fasta(Fasta),
    Spmf(Spmf),
    Xes(Box<Xes>),
    Table(Box<Table>),
}

impl Reading {
    pub(crate) fn begin_text(&mut self, name: &Path, text: Text, plan: TextPlan) -> Result<()> {
        self.begin(file_label(name, &plan.options)?, plan.options)?;
        let options = &self.out.options;
        self.parser = Some(match plan.shape {
            TextShape::Lines { cut, tabs_separate } => {
                self.cut = Some(cut.clone());
                Parser::Lines(Lines { text, cut, tabs_separate })
            }
            TextShape::Fasta(dialect) => Parser::Fasta(Fasta::new(text, dialect, options)?),
            TextShape::Spmf { ends_with_line } => Parser::Spmf(Spmf::new(text, ends_with_line)),
            TextShape::Xes => Parser::Xes(Box::new(Xes::new(text, options))),
        });
        Ok(())
    }

    pub(crate) fn begin_table(&mut self, name: &Path, grid: Grid, plan: TablePlan) -> Result<()> {
        // A column may have the name that would otherwise stand for the file's.
        let label = file_label(name, &plan.options)?.filter(|_| plan.shape.roles.label.is_none());
        self.begin(label, plan.options)?;
        match &plan.shape.body {
            Body::Column { cut, .. } => self.cut = Some(cut.clone()),
            Body::Wide(states) => self.out.name_state_columns(states),
            _ if self.case_files.is_some() => self.case_files = Some("one of the files".into()),
            Body::Events(_) | Body::Spells(_) => self.case_files = Some(name.into()),
        }
        self.parser = Some(Parser::Table(Box::new(Table::new(grid, plan.shape, &mut self.out)?)));
        Ok(())
    }

    fn begin(&mut self, label: Option<String>, options: Options) -> Result<()> {
        let formats = self.out.options.format.zip(options.format);
        if let Some((before, now)) = formats.filter(|(before, now)| before != now) {
            bail!("this file is laid out as {now}, but the one before as {before}");
        } else if label != self.out.file_label || options.cases == Some(Cases::Apart) {
            self.end_cases()?;
        }
        self.out.begin_file(label, options);
        Ok(())
    }

    /// Reads some more whole rows, and says whether any of the input is left.
    pub(crate) fn step(&mut self) -> Result<bool> {
        let out = &mut self.out;
        let goes_on = match &mut self.parser {
            None => return Ok(false),
            Some(Parser::Lines(lines)) => lines.step(out)?,
            Some(Parser::Fasta(fasta)) => fasta.step(out)?,
            Some(Parser::Spmf(spmf)) => spmf.step(out)?,
            Some(Parser::Xes(xes)) => xes.step(out)?,
            Some(Parser::Table(table)) => table.step(&mut self.cases, out)?,
        };
        if !goes_on {
            self.parser = None;
            if self.case_files.is_none() {
                out.end_file()?;
            }
        }
        Ok(goes_on)
    }

    /// Turns the events or spells so far into rows.
    pub(crate) fn end_cases(&mut self) -> Result<()> {
        let Some(name) = self.case_files.take() else { return Ok(()) };
        about(&name, || std::mem::take(&mut self.cases).finish(&mut self.out))
    }
}
