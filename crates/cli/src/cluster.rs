//! `seqlore cluster`.

mod summary;

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use seqlore::io::{self, Data};
use seqlore_tasks::cluster::{Matrix, Outcome, Request, check_fasta};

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
  seqlore cluster --distances own.csv -k 2..8 -o all.csv    your matrix, and every k
  seqlore cluster reads.fa --identity 0.97 --representatives otus.fa
  seqlore cluster sequences.txt -o clusters.csv --report clusters.html";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
#[command(mut_arg("paths", |paths| paths.required(false).required_unless_present("distances")))]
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
    args.save.iter().try_for_each(|_| request.check_model("save"))?;
    let outputs = [&args.save, &args.newick, &args.dot, &args.representatives];
    let outputs = outputs.into_iter().flatten().map(PathBuf::as_path);
    let inputs = request.distances.iter().map(Path::new).chain(args.report.inputs());
    let inputs = inputs.chain(request.clusterer.measure.costs_file());
    session.check_outputs(outputs.chain(args.report.outputs()?), &args.input, inputs)?;
    let (data, matrix) = read(args, session)?;
    args.representatives.iter().try_for_each(|_| check_fasta(&data, "representatives"))?;
    // On a thread of the pool, no parallel step waits for a sleeping caller to wake.
    let outcome = rayon::scope(|_| request.run_with(&data, matrix, session.context()))?;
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
    args.report.write(&data, &args.input, outcome.method, session, |on| outcome.report(on))?;
    if let Some(path) = &args.save {
        let model = outcome.model(session.context())?;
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

/// The sequences, or the matrix's rows if there is no input, and any matrix.
fn read(args: &Args, session: &Session) -> Result<(Data, Option<Matrix>)> {
    let read = |path| session.reading(|| Matrix::read(path, session.context()));
    let matrix = args.request.0.distances.as_ref().map(read).transpose()?;
    let data = match matrix.as_ref().filter(|_| args.input.paths.is_empty()) {
        Some(matrix) => {
            let has_flags = args.input.options(None) != io::Options::default();
            ensure!(!has_flags, "the flags that say how to read an input need an INPUT");
            matrix.to_data()
        }
        None => args.input.with_times(true).read(session)?,
    };
    Ok((data, matrix))
}

fn write_table(path: &Path, data: &Data, outcome: &Outcome, session: &Session) -> Result<()> {
    let has_noise = !outcome.noise.is_empty();
    let identities = outcome.identities(session.context())?;
    let mut names = match identities {
        Some(_) => vec!["cluster", "identity", "representative"],
        None => vec!["cluster", "silhouette"],
    };
    names.extend(has_noise.then_some("noise"));
    let are_named = outcome.descriptions.iter().any(|cluster| cluster.name.is_some());
    names.extend(are_named.then_some("name"));
    let of_partitions = Vec::from_iter(outcome.partitions.iter().map(|one| format!("k{}", one.k)));
    names.extend(of_partitions.iter().map(String::as_str));
    let mut table = ResultTable::create(path, session)?.with_times();
    table.append(data, &names, |writer, row| {
        writer.number(outcome.clusters[row])?;
        match identities.as_ref().map_or_else(|| outcome.found.silhouette_of(row), |all| all[row]) {
            Some(score) => writer.number(format_args!("{score:.4}"))?,
            None => writer.text("")?,
        }
        let cluster = outcome.descriptions.get(outcome.clusters[row] - 1);
        if identities.is_some() {
            writer.text(cluster.map_or("", |cluster| cluster.medoid_id))?;
        }
        if has_noise {
            writer.number(u8::from(cluster.is_none()))?;
        }
        if are_named {
            writer.text(cluster.and_then(|cluster| cluster.name.as_deref()).unwrap_or(""))?;
        }
        outcome.partitions.iter().try_for_each(|partition| writer.number(partition.clusters[row]))
    })?;
    table.finish(session)
}
