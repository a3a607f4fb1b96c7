//! `seqlore describe`.

mod log;
mod summary;

use std::path::{Path, PathBuf};

use anyhow::Result;
use seqlore::describe::Indicators;
use seqlore::io::Data;
use seqlore_tasks::describe::{Outcome, Request};

use crate::input::InputArgs;
use crate::report::{ReportArgs, write_text};
use crate::request::Flags;
use crate::session::Session;
use crate::table::ResultTable;

const VARIANTS_SHOWN: usize = 10;

const EXAMPLES: &str = "\
Examples:
  seqlore describe wide.csv --states m1..m72 --report states.html    with plots
  seqlore describe wide.csv --states m1..m72 --by sex                for each group too
  seqlore describe wide.csv --states m1..m72 -o rows.csv             each row's indicators
  seqlore describe log.xes --report process.html                     a log's waits and map";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// Event log: write the process map in Graphviz's DOT language
    #[arg(long, value_name = "FILE")]
    dot: Option<PathBuf>,
    #[command(flatten)]
    report: ReportArgs,
    #[command(flatten)]
    request: Flags<Request>,
    #[command(flatten)]
    input: InputArgs,
}

pub(crate) fn run(args: &Args, session: &Session) -> Result<()> {
    let request = &args.request.0;
    request.check()?;
    let outputs = args.dot.as_deref().into_iter().chain(args.report.outputs()?);
    session.check_outputs(outputs, &args.input, args.report.inputs())?;
    let data = args.input.with_times(true).read(session)?;
    let outcome = request.run(&data, session.context())?;
    session.notes(&outcome.notes);
    if let Some(path) = &args.dot {
        session.writing(|| write_text(path, &outcome.dot(&data, "dot")?))?;
    }
    args.report.write(&data, &args.input, "description", session, |on| outcome.report(&on))?;
    if let Some(path) = session.output() {
        session.writing(|| write_table(path, &data, &outcome, session))?;
    }
    let shown = request.top.unwrap_or(VARIANTS_SHOWN);
    session.finish(&outcome, || summary::text(&outcome, &data, shown))
}

fn write_table(path: &Path, data: &Data, outcome: &Outcome, session: &Session) -> Result<()> {
    let mut table = ResultTable::create(path, session)?.with_times();
    table.append(data, &Indicators::NAMES, |writer, row| {
        outcome.indicators[row].values().iter().try_for_each(|value| writer.number(value))
    })?;
    table.finish(session)
}
