//! Makes a [`Plan`] from the first lines of an input, or asks.
//!
//! A reading is taken only if the sample gives evidence for it.

mod cut;
mod delimiter;
mod format;
mod header;
mod lines;
mod separator;
mod states;
mod table;
mod timing;

use std::path::Path;

use seqlore_core::{Setting, message};

pub(crate) use self::delimiter::grid;
pub(crate) use self::header::{Head, SAMPLE_ROWS};
pub(crate) use self::states::apart;
pub(crate) use self::table::table;
pub(crate) use self::timing::likely_times;
use crate::plan::{Cut, Plan, TextShape};
use crate::report::Report;
use crate::source::Block;
use crate::{Cases, Error, Format, Options, Result, Splitter, Unit};

/// What a plan is made from, beside the sample.
pub(crate) struct Known<'a> {
    pub(crate) given: &'a Options,
    /// How the file before was cut into tokens.
    pub(crate) cut: Option<&'a Cut>,
}

/// The plan for the text that begins with `head`, or `None` if that is a table.
pub(crate) fn text(
    name: &Path,
    head: &Block,
    known: &Known,
    report: &mut Report,
) -> Result<Option<Plan<TextShape>>> {
    let lines = head.text.lines().map(str::trim_end).filter(|line| !line.is_empty());
    let lines: Vec<&str> = lines.take(format::SAMPLE_LINES).collect();
    let format = format::of(name, &lines, known.given)?;
    if format.is_table() {
        return Ok(None);
    }
    refuse_unused(known.given, format)?;
    let mut options = Options { format: Some(format), ..known.given.filled_in(format) };
    let shape = match format {
        Format::Fasta => {
            report.describe("FASTA, with letters in upper case");
            (options.split, options.runs) = (Some(Splitter::Chars), Some(false));
            TextShape::Fasta { is_pir: options.like.is_none() && format::is_pir(&lines) }
        }
        Format::Spmf => {
            report.describe("SPMF");
            TextShape::Spmf { ends_with_line: !lines.iter().any(|line| line.contains("-2")) }
        }
        Format::Xes => TextShape::Xes,
        _ => lines::shape(head, known, &mut options, report)?,
    };
    Ok(Some(Plan { shape, options }))
}

/// An option that would do nothing is a sign that the file is not what the user thinks.
fn refuse_unused(given: &Options, format: Format) -> Result<()> {
    use Format::{Column, Events, Fasta, Lines, Spells, Spmf, Wide, Xes};
    const TABLES: &[Format] = &[Column, Wide, Events, Spells];
    const WITH_COLUMNS: &[Format] = &[Column, Wide, Events, Spells, Xes];
    const TIMED: &[Format] = &[Events, Spells, Xes];
    const LOGS: &[Format] = &[Events, Xes];
    macro_rules! any_of {
        ($($field:ident),*) => { None$(.or(given.$field.as_ref().map(|_| stringify!($field))))* };
    }
    let when = |is_set: bool, name: &'static str| is_set.then_some(name);
    let is_number = given.unit == Some(Unit::Number);
    let uses: [(Option<&str>, &[Format]); 16] = [
        (any_of!(sequence, states, delimiter, sheet, stray_rows), TABLES),
        (when(given.header == Some(true), "header"), TABLES),
        (any_of!(id, weight, decimal), WITH_COLUMNS),
        (given.label_column().map(|_| "label"), &[Column, Wide, Events, Spells, Xes, Fasta]),
        (any_of!(case, event, time_format, dates, mixed_dates, first_year, zones), TIMED),
        (when(is_number, "unit"), TIMED),
        (any_of!(time, ties, lifecycle), LOGS),
        (when(given.all_events, "all_events"), LOGS),
        (any_of!(begin, end, ends, from, until), &[Spells]),
        (any_of!(unit).filter(|_| !is_number), &[Spells]),
        (when(given.cases == Some(Cases::Join), "cases"), &[Events, Spells]),
        (any_of!(itemsets), &[Lines, Column, Spmf, Events, Xes]),
        (any_of!(split).filter(|_| given.split != Some(Splitter::Chars)), &[Lines, Column]),
        (any_of!(split), &[Lines, Column, Fasta]),
        (when(given.runs == Some(true), "runs"), &[Lines, Column]),
        (any_of!(gaps).filter(|_| format == Fasta && given.missing.is_empty()), &[]),
    ];
    let mut unused = uses.iter().filter(|(_, formats)| !formats.contains(&format));
    let Some(name) = unused.find_map(|(name, _)| *name) else { return Ok(()) };
    let rest = format!(" has no use in the layout {format}; leave it out, or check the layout");
    Err(Error::new(message!(Setting::named(name.to_owned()), rest)))
}
