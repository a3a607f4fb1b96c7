//! `seqlore embed`.

use std::path::Path;

use anyhow::{Context as _, Result, bail, ensure};
use clap::ValueEnum;
use seqlore::embedding::{Method, MethodModel, Reservoir};
use seqlore::io::{self, CsvWriter, Data, NpyWriter};
use seqlore::kernels::AnyMeasure;
use seqlore::mining::Miner;
use seqlore::segment::grams::Grams;
use seqlore::select::random::RandomSubsequences;
use seqlore::select::{AnySelector, ReferenceEncoder};
use seqlore::{Alphabet, Encode, Error, Sequences, Sparse};
use serde_json::json;

use crate::clusterer::ForestArgs;
use crate::input::InputArgs;
use crate::measure::MeasureArgs;
use crate::session::Session;
use crate::terminal::count;

const EXAMPLES: &str = "\
Examples:
  seqlore embed sequences.txt -o bigrams.csv
  seqlore embed sequences.txt --encoder reference --select gahc -o features.npy --json
  seqlore embed sequences.txt --encoder ntreeclus --long -o leaves.csv";
/// Rows are encoded so few at a time that even dense features stay within this many cells.
const BATCH_CELLS: usize = 1 << 24;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Name {
    /// Counts of runs of -n tokens
    Ngrams,
    /// Counts of ordered pairs with at most -n tokens between them
    Pairs,
    /// Each token at each position
    Positions,
    /// Counts of a forest's leaves
    Ntreeclus,
    /// Similarities to rows chosen by --select, scaled from 0 to 1
    Reference,
    /// Similarities to -n random subsequences, scaled from 0 to 1
    Subsequences,
    /// Which of the -n most frequent patterns a row holds
    Patterns,
}

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// The features [default: ngrams; reference with --measure or --select; ntreeclus with its flags]
    #[arg(long, alias = "method")]
    encoder: Option<Name>,
    /// The encoder's size [default: 2 for ngrams, 4 for pairs, 2048 for subsequences, 512 for patterns]
    #[arg(short, value_name = "N")]
    n: Option<usize>,
    /// For ngrams, pairs, positions: sublinear TF-IDF of unit length instead of counts
    #[arg(long)]
    tf_idf: bool,
    /// For reference: all, mht or gahc [default: all]
    #[arg(long, value_name = "HOW")]
    select: Option<AnySelector>,
    /// Write a line of id, feature and value for each value that is not 0
    #[arg(long)]
    long: bool,
    /// Fit the encoder on every row, however many there are
    #[arg(long)]
    exact: bool,
    #[command(flatten)]
    measure: MeasureArgs,
    #[command(flatten)]
    forest: ForestArgs,
    #[command(flatten)]
    input: InputArgs,
}

impl Args {
    fn name(&self) -> Name {
        let compares = self.measure.is_given() || self.select.is_some();
        let implied = [(compares, Name::Reference), (self.forest.is_given(), Name::Ntreeclus)];
        self.encoder
            .or(implied.iter().find(|flag| flag.0).map(|flag| flag.1))
            .unwrap_or(Name::Ngrams)
    }

    fn check(&self) -> Result<()> {
        use Name::*;
        let flags: [(_, _, &[Name]); 5] = [
            ("-n", self.n.is_some(), &[Ngrams, Pairs, Subsequences, Patterns]),
            ("--tf-idf", self.tf_idf, &[Ngrams, Pairs, Positions]),
            ("--select", self.select.is_some(), &[Reference]),
            ("--measure", self.measure.is_given(), &[Reference, Subsequences]),
            ("a flag of nTreeClus", self.forest.is_given(), &[Ntreeclus]),
        ];
        match flags.iter().find(|(_, given, owners)| *given && !owners.contains(&self.name())) {
            Some((flag, ..)) => bail!("{flag} has no effect on this --encoder; see embed --help"),
            None => Ok(()),
        }
    }

    /// Only a table of costs needs the `alphabet`.
    fn method(&self, alphabet: &mut Alphabet) -> Result<Method> {
        let grams =
            |grams: Grams| Method::Grams(if self.tf_idf { grams.with_tf_idf() } else { grams });
        let measure = self.measure.measure(AnyMeasure::LcsJaccard, alphabet)?;
        Ok(match self.name() {
            Name::Ngrams => grams(Grams::ngrams(self.n.unwrap_or(2))),
            Name::Pairs => grams(Grams::pairs(self.n.unwrap_or(4))),
            Name::Positions => grams(Grams::positions()),
            Name::Ntreeclus => Method::Forest(self.forest.encoder()),
            Name::Reference => {
                Method::References(ReferenceEncoder::new(self.select.unwrap_or_default(), measure))
            }
            Name::Subsequences => {
                let mut random = RandomSubsequences::default();
                random.draws = self.n.unwrap_or(random.draws);
                Method::Subsequences(ReferenceEncoder::new(random, measure))
            }
            Name::Patterns => Method::Patterns(Miner::top(self.n.unwrap_or(512))),
        })
    }
}

pub(crate) fn run(args: &Args, session: &Session) -> Result<()> {
    let path =
        session.output().context("embed needs -o FILE.csv or -o FILE.npy; -o - prints CSV")?;
    ensure!(
        !(args.long && NpyWriter::suits(path)),
        "--long writes CSV; give -o a name that ends in .csv"
    );
    args.check()?;
    session.check_outputs([], &args.input, args.measure.costs())?;
    let most = if args.exact { usize::MAX } else { args.method(&mut Alphabet::new())?.most_rows() };
    // Files can be read twice, so their sample is from all rows. A pipe's is from its start.
    let is_pipe = args.input.has_pipe();
    let begin = |sample: Reservoir, held: &mut Vec<Data>| {
        if sample.seen() > most {
            let rows = if is_pipe { "near the start" } else { "drawn at random" };
            session
                .note(format!("the encoder was fitted on {most} rows {rows} (--exact uses all)"));
        }
        let mut table = Table::begin(sample, path, args, session)?;
        held.drain(..).try_for_each(|batch| table.append(batch))?;
        anyhow::Ok(table)
    };

    let (mut sample, mut held, mut table) =
        (Some(Reservoir::new(most, session.context())), Vec::new(), None::<Table>);
    args.input.batches(session, None, |batch| {
        if let Some(table) = &mut table {
            return table.append(batch);
        }
        sample.iter_mut().for_each(|sample| sample.add(&batch));
        held.push(batch);
        match sample.take_if(|sample| is_pipe && sample.seen() > most) {
            Some(full) => table = Some(begin(full, &mut held)?),
            None if sample.as_ref().is_some_and(|sample| sample.seen() > most) => held.clear(),
            None => {}
        }
        Ok(())
    })?;
    if let Some(sample) = sample {
        let table = table.insert(begin(sample, &mut held)?);
        if table.rows == 0 {
            let mut again = io::Reader::open(&args.input.paths, &args.input.options(None))?;
            while let Some(batch) = session.reading(|| again.next()) {
                table.append(batch?)?;
            }
        }
    }

    let Table { rows, names, writer, .. } = table.context("there are no sequences")?;
    session.writing(|| match writer {
        Writer::Npy(writer) => writer.finish(),
        Writer::Wide(writer) | Writer::Long(writer) => writer.finish(),
    })?;
    let summary =
        || format!("Wrote {} of {}.", count(names.len(), "feature"), count(rows, "sequence"));
    session.finish(|| json!({"sequences": rows, "features": names}), summary)
}

enum Writer {
    Npy(NpyWriter),
    Wide(CsvWriter),
    Long(CsvWriter),
}

/// A fitted encoder, and the file that its features go to.
struct Table<'a> {
    session: &'a Session,
    alphabet: Alphabet,
    model: MethodModel,
    names: Vec<String>,
    writer: Writer,
    rows: usize,
}

impl<'a> Table<'a> {
    fn begin(sample: Reservoir, path: &Path, args: &Args, session: &'a Session) -> Result<Self> {
        let (rows, context) = (sample.seen(), session.context());
        let choose = |alphabet: &mut Alphabet| {
            args.method(alphabet).map_err(|error| Error::Other(error.into()))
        };
        let (alphabet, model) = sample.fit(choose, context)?;
        if matches!(args.select, Some(AnySelector::Mht(_))) {
            session.note(
                "mht chose these features by the rows' labels, so cross-validation on this table \
                 would score too high; seqlore evaluate --select mht chooses again in each fold",
            );
        }
        let names = model.feature_names(&alphabet);
        ensure!(!names.is_empty(), "the encoder found no features; try a smaller -n");
        if !args.long {
            let table = format!("reading back a table of {rows} × {} features", names.len());
            context.check_memory::<f32>(
                rows * names.len(),
                &table,
                "give --long, which leaves out zeros",
            )?;
        }
        let writer = if NpyWriter::suits(path) {
            Writer::Npy(NpyWriter::matrix(path, None, names.len())?)
        } else {
            let mut writer = CsvWriter::create(path)?;
            writer.text("id")?;
            if args.long {
                writer.row(["feature", "value"])?
            } else {
                writer.row(&names)?
            }
            if args.long { Writer::Long(writer) } else { Writer::Wide(writer) }
        };
        Ok(Self { session, alphabet, model, names, writer, rows: 0 })
    }

    fn append(&mut self, mut batch: Data) -> Result<()> {
        self.alphabet.adopt(&batch.alphabet, &mut batch.sequences);
        let step = (BATCH_CELLS / self.names.len()).max(256);
        for first in (0..batch.ids.len()).step_by(step) {
            let rows: Sequences = batch.sequences.iter().skip(first).take(step).collect();
            let features = self.model.encode(&rows, self.session.context())?;
            self.session.writing(|| self.write(batch.ids.iter().skip(first), &features))?;
        }
        self.rows += batch.ids.len();
        Ok(())
    }

    fn write<'i>(
        &mut self,
        ids: impl Iterator<Item = &'i str>,
        features: &Sparse,
    ) -> io::Result<()> {
        let mut dense = vec![0.0; self.names.len()];
        for (id, row) in ids.zip(features.outer_iterator()) {
            row.iter().for_each(|(column, &value)| dense[column] = value);
            match &mut self.writer {
                Writer::Npy(writer) => writer.write(&dense)?,
                Writer::Wide(writer) => {
                    writer.text(id)?;
                    dense.iter().try_for_each(|value| writer.number(value))?;
                    writer.end_row()?;
                }
                Writer::Long(writer) => {
                    // A row of zeros keeps one line, so that no id goes missing.
                    for (column, value) in row.iter().chain((row.nnz() == 0).then_some((0, &0.0))) {
                        writer.text(id)?;
                        writer.text(&self.names[column])?;
                        writer.number(value)?;
                        writer.end_row()?;
                    }
                }
            }
            row.iter().for_each(|(column, _)| dense[column] = 0.0);
        }
        match &mut self.writer {
            Writer::Wide(writer) | Writer::Long(writer) => writer.flush(),
            Writer::Npy(_) => Ok(()),
        }
    }
}
