//! `seqlore cluster`.

mod json;
mod summary;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use seqlore::clustering::{Clustering, Job, Measured};
use seqlore::io::Data;
use seqlore::metrics::{self, Agreement, Indices};
use seqlore::{Clusters, Fitted, Model, reporting};

use crate::clusterer::ClustererArgs;
use crate::input::{InputArgs, column};
use crate::report::{ReportArgs, write_text};
use crate::session::Session;
use crate::table::ResultTable;

const EXAMPLES: &str = "\
Examples:
  seqlore cluster sequences.txt                             choose the number of clusters
  seqlore cluster sequences.txt -k 4 --method tree          four clusters, as rules
  seqlore cluster wide.csv --states m1..m72 --measure om    optimal matching and Ward
  seqlore cluster sequences.txt -o clusters.csv --report clusters.html";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// The number of clusters [default: chosen from the data]
    #[arg(short, value_name = "N")]
    k: Option<usize>,
    /// Save the model, for predict
    #[arg(long, value_name = "MODEL")]
    save: Option<PathBuf>,
    /// Write the dendrogram in Newick format
    #[arg(long, value_name = "FILE")]
    newick: Option<PathBuf>,
    /// Write the tree of patterns in Graphviz's DOT language
    #[arg(long, value_name = "FILE")]
    dot: Option<PathBuf>,
    /// Measure each cluster's stability on N bootstrap samples
    #[arg(long, value_name = "N", default_value_t = 0, hide_default_value = true)]
    stability: usize,
    /// Also give Calinski-Harabasz, Dunn and, with labels, leave-one-out 1-NN accuracy
    #[arg(long)]
    indices: bool,
    /// Fit on every row, however many there are
    #[arg(long)]
    exact: bool,
    #[command(flatten)]
    report: ReportArgs,
    /// Set this column against the clusters in the report; repeat it for more
    #[arg(long, value_name = "COL", requires = "pictures")]
    by: Vec<String>,
    #[command(flatten)]
    method: ClustererArgs,
    #[command(flatten)]
    input: InputArgs,
}

/// A clustering with all that is shown of it.
struct Outcome<'a> {
    method: String,
    data: &'a Data,
    found: &'a Clustering,
    agreement: Option<Agreement>,
    indices: Option<Indices>,
    one_nn: Option<f64>,
}

/// Clusters are numbered from 1 wherever a person or a script sees them.
pub(crate) fn name(cluster: usize) -> String {
    format!("cluster {}", cluster + 1)
}

pub(crate) fn run(args: &Args, session: &Session) -> Result<()> {
    args.method.check()?;
    ensure!(
        args.newick.is_none() || args.method.makes_dendrogram(),
        "--newick needs a dendrogram; use --method ntreeclus, ward or another linkage"
    );
    ensure!(args.dot.is_none() || args.method.makes_tree(), "--dot needs --method tree or isct");
    let outputs = [&args.save, &args.newick, &args.dot].into_iter().flatten().map(PathBuf::as_path);
    session.check_outputs(
        outputs.chain(args.report.outputs()?),
        &args.input,
        args.method.inputs(),
    )?;
    let data = args.input.read(session)?;
    let by = args.by.iter().map(|name| column(&data, "--by", name)).collect::<Result<Vec<_>>>()?;
    let context = &session.context().clone().with_exact(args.exact);
    let weights = data.scaled_weights()?;
    let mut alphabet = data.alphabet.clone();
    let method = args.method.method(&mut alphabet)?;
    let job = Job { k: args.k, resamples: args.stability, ..Job::new(method) };
    // On a thread of the pool, no parallel step waits for a sleeping caller to wake.
    let found = rayon::scope(|_| job.run(&data.sequences, weights.as_deref(), context))?;
    found
        .details
        .notes
        .iter()
        .for_each(|note| session.note(crate::spelling::with_flags(&note.message)));

    let Measured { distances, labels, weights: copies, .. } = &found.measured;
    let indices = || metrics::indices(distances, labels, Some(copies), context);
    let one_nn = || reporting::one_nn_with_labels(&data, &found.measured, context);
    let outcome = Outcome {
        method: args.method.name(),
        data: &data,
        found: &found,
        agreement: reporting::agreement_with_labels(&data, &found.labels)?,
        indices: args.indices.then(indices).transpose()?,
        one_nn: args.indices.then(one_nn).transpose()?.flatten(),
    };
    session.writing(|| write_trees(args, &data, &found))?;
    let source = (&data, &args.input);
    args.report.write(source, &outcome.method, session, |on| on.clustering(&found, &by))?;
    let (fields, summary) = (json::Fields::new(&outcome, &data.ids), summary::text(&outcome));

    if let Some(path) = &args.save {
        let mut parameters = vec![
            ("method".to_owned(), outcome.method),
            ("distance".to_owned(), found.details.distance.clone()),
        ];
        parameters.extend(found.details.choices.iter().cloned());
        let fitted = Fitted::Clustering(Clusters::new(found.model, found.clusters.len()));
        let mut model = Model::of(fitted, &data, context);
        (model.parameters, model.alphabet) = (parameters, alphabet);
        session.writing(|| model.save(path))?;
    } else {
        // The process ends next, which frees it faster.
        std::mem::forget(found.model);
    }
    // The table comes last, since a pipe that closes under it ends the command.
    if let Some(path) = session.output() {
        session.writing(|| write_table(path, &data, &found.labels, &found.measured))?;
    }
    std::mem::forget((found.measured, found.details));
    session.finish(|| fields, || summary)
}

fn write_trees(args: &Args, data: &Data, found: &Clustering) -> Result<()> {
    if let Some(path) = &args.newick {
        write_text(path, &found.newick(&data.ids.iter().collect::<Vec<_>>())?)?;
    }
    if let Some(path) = &args.dot {
        let tree = found.details.tree.as_ref().context("the method made no tree for --dot")?;
        write_text(path, &tree.to_dot(&data.alphabet, name))?;
    }
    Ok(())
}

fn write_table(path: &Path, data: &Data, clusters: &[usize], measured: &Measured) -> Result<()> {
    let mut table = ResultTable::create(path)?;
    table.append(data, &["cluster", "silhouette"], |writer, row| {
        writer.number(clusters[row] + 1)?;
        match measured.of_input[row] {
            Some(place) => writer.number(format_args!("{:.4}", measured.silhouettes[place])),
            None => writer.text(""),
        }
    })?;
    table.finish()
}
