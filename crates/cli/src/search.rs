//! `seqlore search`.

use std::path::PathBuf;

use anyhow::Result;
use seqlore::io::{CsvWriter, Data};
use seqlore_tasks::search::{Batch, Outcome, Request};

use crate::input::InputArgs;
use crate::request::Flags;
use crate::session::Session;
use crate::terminal::{self, count, heading};

const EXAMPLES: &str = "\
Examples:
  seqlore search new.txt --against known.txt --top 5             each new row's five nearest
  seqlore search codes.txt --measure levenshtein --within 2      close pairs, each once
  seqlore search reads.fq --against genes.fa --identity 0.97 -o hits.csv";
const MATCHES_SHOWN: usize = 20;

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// Search among the sequences of FILE, read with the same flags [default: within the input]
    #[arg(long, value_name = "FILE")]
    against: Vec<PathBuf>,
    #[command(flatten)]
    request: Flags<Request>,
    #[command(flatten)]
    input: InputArgs,
}

pub(crate) fn run(args: &Args, session: &Session) -> Result<()> {
    let (request, context) = (&args.request.0, session.context());
    request.check()?;
    let other_inputs =
        args.against.iter().map(PathBuf::as_path).chain(request.measure.costs_file());
    session.check_outputs([], &args.input, other_inputs)?;
    let is_within_input = args.against.is_empty();
    let paths = if is_within_input { &args.input.paths } else { &args.against };
    let data = args.input.read_like(paths, None, session)?;
    let targets = request.prepare(&data)?;
    // On a thread of the pool, no parallel step waits for a sleeping caller to wake.
    let searcher = rayon::scope(|_| targets.index(context))?;

    let header = ["query", "target", "distance", "identity"];
    let header = &header[..if request.identity.is_some() { 4 } else { 3 }];
    let mut table = session.output().map(|path| session.create_csv(path)).transpose()?;
    table.iter_mut().try_for_each(|table| table.row(header))?;
    let mut outcome =
        targets.outcome(if session.wants_json() { usize::MAX } else { MATCHES_SHOWN });
    let mut take = |batch: Batch| {
        session.notes(&batch.notes);
        outcome.add(&batch, context)?;
        session.writing(|| table.iter_mut().try_for_each(|table| append(table, &batch)))
    };
    if is_within_input {
        take(rayon::scope(|_| searcher.pairs(context))?)?;
    } else {
        let search = |queries| Ok(searcher.search(queries, context)?);
        args.input.map_batches(session, Some(&data.layout), search, take)?;
    }
    session.writing(|| table.map(|table| session.finish_csv(table)).transpose())?;
    session.finish(&outcome, || {
        let mut parts = vec![finding(&outcome, is_within_input, &data)];
        parts.extend(session.output().is_none().then(|| first_matches(&outcome, header)).flatten());
        parts.join("\n\n")
    })
}

fn append(table: &mut CsvWriter, batch: &Batch) -> Result<()> {
    for found in batch.matches() {
        table.text(found.query)?;
        table.text(found.target)?;
        table.number(found.distance)?;
        found.identity.iter().try_for_each(|identity| table.number(identity))?;
        table.end_row()?;
    }
    Ok(table.flush()?)
}

fn finding(outcome: &Outcome, is_within_input: bool, targets: &Data) -> String {
    let Outcome { measure, queries, matched, .. } = outcome;
    let among = count(outcome.targets, "sequence");
    let found = if is_within_input && outcome.top.is_none() {
        count(outcome.count, "close pair")
    } else {
        let matches = if outcome.count == 1 { "match" } else { "matches" };
        let noun = if *queries == 1 { "query" } else { "queries" };
        format!("{} {matches} for {matched} of {queries} {noun}", outcome.count)
    };
    let title = heading(&format!("{found} among {among}"));
    format!("{title}\nDistance: {measure}\n{}", terminal::read_as(targets))
}

fn first_matches(outcome: &Outcome, header: &[&str]) -> Option<String> {
    let rows = outcome.matches.iter().map(|found| {
        let digits = if found.distance.fract() == 0.0 && found.identity.is_none() { 0 } else { 4 };
        let distance = format!("{:.digits$}", found.distance);
        let mut cells = vec![found.query.to_owned(), found.target.to_owned(), distance];
        cells.extend(found.identity.map(|identity| format!("{:.2}%", 100.0 * identity)));
        cells
    });
    let more = if outcome.count > MATCHES_SHOWN { "… -o FILE writes every match." } else { "" };
    (outcome.count > 0).then(|| terminal::table(header, rows) + more)
}
