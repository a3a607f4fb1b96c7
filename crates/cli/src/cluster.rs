//! `seqlore cluster`.

mod summary;

use std::path::{Path, PathBuf};

use anyhow::Result;
use seqlore::io::Data;
use seqlore_tasks::cluster::{Outcome, Request, check_fasta};
use seqlore_tasks::column;

use crate::input::InputArgs;
use crate::report::{ReportArgs, write_text};
use crate::request::Flags;
use crate::session::Session;
use crate::table::ResultTable;

const EXAMPLES: &str = "\
Examples:
  seqlore cluster sequences.txt                             choose the number of clusters
  seqlore cluster sequences.txt -k 4 --method tree          four clusters, as rules
  seqlore cluster wide.csv --states m1..m72 --measure om    optimal matching and Ward
  seqlore cluster reads.fa --identity 0.97 --representatives otus.fa
  seqlore cluster sequences.txt -o clusters.csv --report clusters.html";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// Save the model, for predict
    #[arg(long, value_name = "MODEL")]
    save: Option<PathBuf>,
    /// Write the dendrogram in Newick format
    #[arg(long, value_name = "FILE")]
    newick: Option<PathBuf>,
    /// Write the tree of patterns in Graphviz's DOT language
    #[arg(long, value_name = "FILE")]
    dot: Option<PathBuf>,
    /// Write each cluster's representative, or its medoid, as FASTA
    #[arg(long, value_name = "FILE")]
    representatives: Option<PathBuf>,
    #[command(flatten)]
    report: ReportArgs,
    /// Set this column against the clusters in the report; repeat it for more
    #[arg(long, value_name = "COL")]
    by: Vec<String>,
    #[command(flatten)]
    request: Flags<Request>,
    #[command(flatten)]
    input: InputArgs,
}

pub(crate) fn run(args: &Args, session: &Session) -> Result<()> {
    let request = &args.request.0;
    request.check()?;
    args.newick.iter().try_for_each(|_| request.check_dendrogram("newick"))?;
    args.dot.iter().try_for_each(|_| request.check_tree("dot"))?;
    let outputs = [&args.save, &args.newick, &args.dot, &args.representatives];
    let outputs = outputs.into_iter().flatten().map(PathBuf::as_path);
    let costs = request.clusterer.measure.costs_file();
    session.check_outputs(outputs.chain(args.report.outputs()?), &args.input, costs)?;
    let data = args.input.with_times(true).read(session)?;
    args.representatives.iter().try_for_each(|_| check_fasta(&data, "representatives"))?;
    let by = args.by.iter().map(|name| column(&data, "by", name)).collect::<Result<Vec<_>, _>>()?;
    // On a thread of the pool, no parallel step waits for a sleeping caller to wake.
    let outcome = rayon::scope(|_| request.run(&data, session.context()))?;
    session.notes(&outcome.notes);

    if let Some(path) = &args.newick {
        let (text, note) = outcome.newick()?;
        session.notes(&note);
        session.writing(|| write_text(path, &text))?;
    }
    if let Some(path) = &args.dot {
        session.writing(|| write_text(path, &outcome.dot()?))?;
    }
    if let Some(path) = &args.representatives {
        session.writing(|| write_text(path, &outcome.fasta()?))?;
    }
    args.report.write(&data, &args.input, outcome.method, session, |on| {
        on.clustering(&outcome.found, &by)
    })?;
    if let Some(path) = &args.save {
        let model = outcome.model(session.context());
        session.writing(|| model.save(path))?;
    }
    // The table comes last, since a pipe that closes under it ends the command.
    if let Some(path) = session.output() {
        session.writing(|| write_table(path, &data, &outcome, session))?;
    }
    session.finish(&outcome, || summary::text(&outcome, &data))?;
    // The process ends next, which frees it faster.
    std::mem::forget(outcome);
    Ok(())
}

fn write_table(path: &Path, data: &Data, outcome: &Outcome, session: &Session) -> Result<()> {
    let has_noise = !outcome.noise.is_empty();
    let identities = outcome.identities(session.context())?;
    let mut names = match identities {
        Some(_) => vec!["cluster", "identity", "representative"],
        None => vec!["cluster", "silhouette"],
    };
    names.extend(has_noise.then_some("noise"));
    let mut table = ResultTable::create(path, session)?.with_times();
    table.append(data, &names, |writer, row| {
        writer.number(outcome.clusters[row])?;
        match identities.as_ref().map_or_else(|| outcome.found.silhouette_of(row), |all| all[row]) {
            Some(score) => writer.number(format_args!("{score:.4}"))?,
            None => writer.text("")?,
        }
        if identities.is_some() {
            let cluster = outcome.descriptions.get(outcome.clusters[row] - 1);
            writer.text(cluster.map_or("", |cluster| cluster.medoid_id))?;
        }
        if has_noise { writer.number(u8::from(outcome.clusters[row] > outcome.k)) } else { Ok(()) }
    })?;
    table.finish(session)
}
