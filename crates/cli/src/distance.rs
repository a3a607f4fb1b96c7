//! `seqlore distance`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use seqlore::io::{self, NpyWriter};
use seqlore_tasks::distance::{Distances, Outcome, Request};

use crate::input::InputArgs;
use crate::request::Flags;
use crate::session::Session;
use crate::terminal::{count, read_as};

const EXAMPLES: &str = "\
Examples:
  seqlore distance sequences.txt --measure lcs -o d.npy         SciPy's condensed vector
  seqlore distance wide.csv --states m1..m72 --measure om -o d.csv
  seqlore distance new.txt --against known.txt -o d.csv         a row for each of new.txt";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// Compare with the sequences of FILE, which become the columns; it is read with the same flags
    #[arg(long, value_name = "FILE")]
    against: Vec<PathBuf>,
    #[command(flatten)]
    request: Flags<Request>,
    #[command(flatten)]
    input: InputArgs,
}

pub(crate) fn run(args: &Args, session: &Session) -> Result<()> {
    let path =
        session.output().context("distance needs -o FILE.npy or -o FILE.csv; -o - prints CSV")?;
    let (request, context) = (&args.request.0, session.context());
    request.check()?;
    let other_inputs =
        args.against.iter().map(PathBuf::as_path).chain(request.measure.costs_file());
    session.check_outputs([], &args.input, other_inputs)?;
    let mut data = args.input.read(session)?;
    let mut references;
    let outcome = if args.against.is_empty() {
        request.run(&data, context)?
    } else {
        references = args.input.read_like(&args.against, Some(&data.layout), session)?;
        session.notes(&seqlore_tasks::align(&mut data, &mut references));
        request.run_against(&data, &references, context)?
    };
    session.writing(|| match NpyWriter::suits(path) {
        true => Ok(write_npy(path, &outcome)?),
        false => write_csv(path, &outcome, session),
    })?;
    session.finish(&outcome, || {
        let (pairs, rows) = (count(outcome.pairs, "distance"), count(outcome.rows, "sequence"));
        let costs = crate::costs::learned(&outcome.costs).unwrap_or_default();
        format!("Wrote {pairs} by {}, for {rows}.\n{}\n\n{costs}", outcome.measure, read_as(&data))
    })
}

fn write_npy(path: &Path, outcome: &Outcome) -> io::Result<()> {
    let mut writer = match outcome.distances {
        Distances::Within(_) => NpyWriter::vector(path, outcome.pairs)?,
        Distances::Across(_) => NpyWriter::matrix(path, Some(outcome.rows), outcome.columns)?,
    };
    writer.write(outcome.distances.as_slice())?;
    writer.finish()
}

fn write_csv(path: &Path, outcome: &Outcome, session: &Session) -> Result<()> {
    let mut writer = session.create_csv(path)?;
    writer.row(["id"].into_iter().chain(outcome.column_ids.iter()))?;
    for (row, id) in outcome.ids.iter().enumerate() {
        writer.text(id)?;
        // Gathering a row first lets its cache misses overlap.
        for value in
            Vec::from_iter((0..outcome.columns).map(|column| outcome.distances.get(row, column)))
        {
            // An integer gives the same text much sooner.
            match value as u16 {
                whole if f32::from(whole) == value => writer.number(whole)?,
                _ => writer.number(value)?,
            }
        }
        writer.end_row()?;
    }
    session.finish_csv(writer)
}
