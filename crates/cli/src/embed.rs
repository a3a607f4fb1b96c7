//! `seqlore embed`.

use std::path::Path;

use anyhow::{Context as _, Result, ensure};
use seqlore::Sparse;
use seqlore::io::{self, CsvWriter, Data, NpyWriter};
use seqlore_tasks::embed::{Request, Sink, Source};

use crate::input::InputArgs;
use crate::request::Flags;
use crate::session::Session;
use crate::terminal::count;

const EXAMPLES: &str = "\
Examples:
  seqlore embed sequences.txt -o bigrams.csv
  seqlore embed sequences.txt --encoder reference --select gahc -o features.npy --json
  seqlore embed sequences.txt --encoder ntreeclus --long -o leaves.csv";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES, mut_args = also_as_method)]
pub(crate) struct Args {
    /// Write a line of id, feature and value for each value that is not 0
    #[arg(long)]
    long: bool,
    #[command(flatten)]
    request: Flags<Request>,
    #[command(flatten)]
    input: InputArgs,
}

/// Users who come from the other commands type `--method`.
fn also_as_method(argument: clap::Arg) -> clap::Arg {
    if argument.get_id() == "encoder" { argument.alias("method") } else { argument }
}

pub(crate) fn run(args: &Args, session: &Session) -> Result<()> {
    let path =
        session.output().context("embed needs -o FILE.csv or -o FILE.npy; -o - prints CSV")?;
    ensure!(
        !(args.long && NpyWriter::suits(path)),
        "--long writes CSV; give -o a name that ends in .csv"
    );
    let request = &args.request.0;
    request.check()?;
    session.check_outputs([], &args.input, request.encoder.measure.costs_file())?;
    let mut table =
        FeatureTable { path, is_long: args.long, session, names: Vec::new(), writer: None };
    let outcome =
        request.run(&mut Batches { input: &args.input, session }, &mut table, session.context())?;
    session.notes(&outcome.notes);
    session.writing(|| match table.writer {
        Some(Writer::Npy(writer)) => Ok(writer.finish()?),
        Some(Writer::Wide(writer) | Writer::Long(writer)) => session.finish_csv(writer),
        None => Ok(()),
    })?;
    session.finish(&outcome, || {
        format!(
            "Wrote {} of {}.",
            count(outcome.features.len(), "feature"),
            count(outcome.sequences, "sequence")
        )
    })
}

struct Batches<'a> {
    input: &'a InputArgs,
    session: &'a Session,
}

impl Source for Batches<'_> {
    fn can_repeat(&self) -> bool {
        !self.input.has_pipe()
    }

    fn read(&mut self, take: &mut dyn FnMut(Data) -> seqlore::Result<()>) -> seqlore::Result<()> {
        self.input.batches(self.session, None, take)
    }
}

/// The file that the features go to, which is begun once their names are known.
struct FeatureTable<'a> {
    path: &'a Path,
    is_long: bool,
    session: &'a Session,
    names: Vec<String>,
    writer: Option<Writer>,
}

enum Writer {
    Npy(NpyWriter),
    Wide(CsvWriter),
    Long(CsvWriter),
}

impl Sink for FeatureTable<'_> {
    fn begin(&mut self, names: &[String], rows: usize) -> seqlore::Result<()> {
        if !self.is_long {
            let table = format!("reading back a table of {rows} × {} features", names.len());
            let advice = "give --long, which leaves out zeros";
            self.session.context().check_memory::<f32>(rows * names.len(), &table, advice)?;
        }
        self.names = names.to_vec();
        self.writer = Some(if NpyWriter::suits(self.path) {
            Writer::Npy(NpyWriter::matrix(self.path, None, names.len())?)
        } else if self.is_long {
            let mut writer = self.session.create_csv(self.path)?;
            writer.row(["id", "feature", "value"])?;
            Writer::Long(writer)
        } else {
            let mut writer = self.session.create_csv(self.path)?;
            writer.row(["id"].into_iter().chain(names.iter().map(String::as_str)))?;
            Writer::Wide(writer)
        });
        Ok(())
    }

    fn write(&mut self, ids: &[&str], features: &Sparse) -> seqlore::Result<()> {
        let writer = self.writer.as_mut().expect("a sink is begun before it is written to");
        Ok(self.session.writing(|| writer.write(ids, features, &self.names))?)
    }
}

impl Writer {
    fn write(&mut self, ids: &[&str], features: &Sparse, names: &[String]) -> io::Result<()> {
        let mut dense = vec![0.0; names.len()];
        for (id, row) in ids.iter().zip(features.outer_iterator()) {
            row.iter().for_each(|(column, &value)| dense[column] = value);
            match self {
                Self::Npy(writer) => writer.write(&dense)?,
                Self::Wide(writer) => {
                    writer.text(id)?;
                    dense.iter().try_for_each(|value| writer.number(value))?;
                    writer.end_row()?;
                }
                Self::Long(writer) => {
                    // A row of zeros keeps one line, so that no id goes missing.
                    for (column, value) in row.iter().chain((row.nnz() == 0).then_some((0, &0.0))) {
                        writer.text(id)?;
                        writer.text(&names[column])?;
                        writer.number(value)?;
                        writer.end_row()?;
                    }
                }
            }
            row.iter().for_each(|(column, _)| dense[column] = 0.0);
        }
        match self {
            Self::Wide(writer) | Self::Long(writer) => writer.flush(),
            Self::Npy(_) => Ok(()),
        }
    }
}
