//! `seqlore distance`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use seqlore::io::{self, CsvWriter, Data, NpyWriter, Texts};
use seqlore::kernels::AnyMeasure;
use seqlore::{Measure, pairwise};
use serde_json::json;

use crate::input::InputArgs;
use crate::measure::MeasureArgs;
use crate::session::Session;
use crate::terminal::count;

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
    measure: MeasureArgs,
    #[command(flatten)]
    input: InputArgs,
}

pub(crate) fn run(args: &Args, session: &Session) -> Result<()> {
    let path =
        session.output().context("distance needs -o FILE.npy or -o FILE.csv; -o - prints CSV")?;
    session.check_outputs(
        [],
        &args.input,
        args.against.iter().map(PathBuf::as_path).chain(args.measure.costs()),
    )?;
    let mut data = args.input.read(session)?;
    let other =
        if args.against.is_empty() { None } else { Some(read_other(args, &mut data, session)?) };
    let references = other.as_ref().unwrap_or(&data);

    let measure = args.measure.measure(AnyMeasure::Lcs, &mut data.alphabet.clone())?;
    let weights = references.scaled_weights()?;
    let similarity = measure.fit(&references.sequences, weights.as_deref())?;
    let (rows, columns) = (data.ids.len(), references.ids.len());
    let values = if other.is_some() {
        let table = pairwise::cross_distances(
            &similarity,
            &references.sequences,
            &data.sequences,
            session.context(),
        )?;
        session.writing(|| match table.as_slice() {
            Some(values) if NpyWriter::suits(path) => {
                write_npy(NpyWriter::matrix(path, Some(rows), columns)?, values)
            }
            _ => write_csv(path, &data.ids, &references.ids, |i, j| table[[i, j]]),
        })?;
        table.len()
    } else {
        let distances = pairwise::distances(&similarity, &data.sequences, session.context())?;
        let values = distances.as_slice();
        session.writing(|| match NpyWriter::suits(path) {
            true => write_npy(NpyWriter::vector(path, values.len())?, values),
            false => write_csv(path, &data.ids, &data.ids, |i, j| distances.get(i, j)),
        })?;
        values.len()
    };

    let fields = || json!({"measure": measure.to_string(), "rows": rows, "columns": columns, "pairs": values, "ids": data.ids});
    let summary = || {
        format!(
            "Wrote {} by {measure}, for {}.\n{}",
            count(values, "distance"),
            count(rows, "sequence"),
            crate::terminal::read_as(&data)
        )
    };
    session.finish(fields, summary)
}

/// Reads `--against`, and gives both inputs one alphabet.
fn read_other(args: &Args, data: &mut Data, session: &Session) -> Result<Data> {
    let mut other =
        session.reading(|| io::read(&args.against, &args.input.options(Some(&data.layout))))?;
    data.share_alphabet(&mut other);
    other.notes.iter().for_each(|note| session.note(note.to_string()));
    Ok(other)
}

fn write_npy(mut writer: NpyWriter, values: &[f32]) -> io::Result<()> {
    writer.write(values)?;
    writer.finish()
}

fn write_csv(
    path: &Path,
    rows: &Texts,
    columns: &Texts,
    value: impl Fn(usize, usize) -> f32,
) -> io::Result<()> {
    let mut writer = CsvWriter::create(path)?;
    writer.row(["id"].into_iter().chain(columns.iter()))?;
    for (i, id) in rows.iter().enumerate() {
        writer.text(id)?;
        // Gathering a row first lets its cache misses overlap.
        for value in Vec::from_iter((0..columns.len()).map(|j| value(i, j))) {
            // An integer gives the same text much sooner.
            match value as u16 {
                whole if f32::from(whole) == value => writer.number(whole)?,
                _ => writer.number(value)?,
            }
        }
        writer.end_row()?;
    }
    writer.finish()
}
