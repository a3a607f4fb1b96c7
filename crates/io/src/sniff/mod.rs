//! Makes a [`Plan`] from the first lines of an input, or asks. Every reading needs evidence.

mod channels;
mod cut;
mod delimiter;
mod format;
mod header;
mod letters;
mod lines;
mod sample;
mod separator;
mod states;
mod table;
mod timing;

use std::path::Path;

pub(crate) use self::delimiter::grid;
pub(crate) use self::header::Head;
pub(crate) use self::states::apart;
pub(crate) use self::timing::likely_times;
use crate::plan::{Cut, Dialect, Plan, TextPlan, TextShape};
use crate::report::Report;
use crate::source::Block;
use crate::{Cases, Format, Options, Result, Splitter, Unit};

/// Makes the plan for one input.
pub(crate) struct Sniffer<'a> {
    given: &'a Options,
    /// The given options, with what a model's layout adds and what has been worked out.
    options: Options,
    /// How the file before was cut into tokens.
    before: Option<&'a Cut>,
    report: &'a mut Report,
}

impl<'a> Sniffer<'a> {
    pub(crate) fn new(given: &'a Options, before: Option<&'a Cut>, report: &'a mut Report) -> Self {
        Self { given, options: given.filled_in(Format::Table), before, report }
    }

    /// The plan for the text that begins with `head`, or `None` if that is a table.
    pub(crate) fn text(&mut self, name: &Path, head: &Block) -> Result<Option<TextPlan>> {
        let lines = head.text.lines().map(str::trim_end).filter(|line| !line.is_empty());
        let lines: Vec<&str> = lines.take(format::SAMPLE_LINES).collect();
        let format = format::of(name, &lines, self.given)?;
        if format.is_table() {
            return Ok(None);
        }
        self.options = self.given.filled_in(format);
        self.settle(format)?;
        let shape = match format {
            Format::Fasta => {
                let dialect = format::dialect(&lines);
                let name = if dialect == Dialect::Fastq { "FASTQ" } else { "FASTA" };
                self.report.describe(format!("{name}, with letters in upper case"));
                (self.options.split, self.options.runs) = (Some(Splitter::Chars), Some(false));
                TextShape::Fasta(dialect)
            }
            Format::Spmf => {
                self.report.describe("SPMF");
                TextShape::Spmf { ends_with_line: !lines.iter().any(|line| line.contains("-2")) }
            }
            Format::Xes => TextShape::Xes,
            _ => self.lines(head)?,
        };
        Ok(Some(Plan { shape, options: self.options.clone() }))
    }

    /// Takes `format`. An option that would do nothing there shows that the user expects another.
    fn settle(&mut self, format: Format) -> Result<()> {
        use Format::{Column, Events, Fasta, Lines, Spells, Spmf, Wide, Xes};
        let given = self.given;
        macro_rules! any_of {
            ($($name:ident),*) => { None$(.or(given.$name.as_ref().map(|_| stringify!($name))))* };
        }
        let (tables, timed) = ([Column, Wide, Events, Spells], [Events, Spells, Xes]);
        let uses: [(Option<&'static str>, &[Format]); _] = [
            (any_of!(sequence, states, delimiter, sheet, stray_rows), &tables),
            ((given.header == Some(true)).then_some("header"), &tables),
            (any_of!(id, weight, decimal), &[Column, Wide, Events, Spells, Xes]),
            (given.label_column().and(Some("label")), &[Column, Wide, Events, Spells, Xes, Fasta]),
            (
                any_of!(case, event, time_format, unit, dates, mixed_dates, first_year, zones),
                &timed,
            ),
            (any_of!(time, ties, lifecycle), &[Events, Xes]),
            (given.all_events.then_some("all_events"), &[Events, Xes]),
            (any_of!(begin, end, ends, from, until), &[Spells]),
            (any_of!(unit).filter(|_| given.unit != Some(Unit::Number)), &[Spells]),
            ((given.cases == Some(Cases::Join)).then_some("cases"), &[Events, Spells]),
            (any_of!(itemsets), &[Lines, Column, Spmf, Events, Xes]),
            (any_of!(split), &[Lines, Column, Fasta]),
            (any_of!(split).filter(|_| given.split != Some(Splitter::Chars)), &[Lines, Column]),
            ((given.runs == Some(true)).then_some("runs"), &[Lines, Column]),
            (any_of!(gaps).filter(|_| format == Fasta && given.missing.is_empty()), &[]),
        ];
        self.options.format = Some(format);
        let unused =
            uses.iter().find_map(|(name, users)| name.filter(|_| !users.contains(&format)));
        unused
            .map_or(Ok(()), |name| Err(error!("the layout {format} has no use for ").naming(name)))
    }
}
