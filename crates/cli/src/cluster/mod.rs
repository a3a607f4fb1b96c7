//! `seqlore cluster`.

mod json;
mod summary;

use std::path::PathBuf;

use anyhow::{Context, Result};
use seqlore::clustering::{Clustering, Job, Measured};
use seqlore::io::Data;
use seqlore::metrics::{self, Agreement, Indices};
use seqlore::{Fitted, Model, reports, weights};

use crate::clusterer::ClustererArgs;
use crate::input::InputArgs;
use crate::report::{ReportArgs, column, write_text};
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
    let outputs = [&args.save, &args.newick, &args.dot].into_iter().flatten().map(PathBuf::as_path);
    session.check_outputs(
        outputs.chain(args.report.outputs()?),
        &args.input,
        args.method.inputs(),
    )?;
    let data = args.input.read(session)?;
    let by = args.by.iter().map(|name| column(&data, "--by", name)).collect::<Result<Vec<_>>>()?;
    let context = &session.context().clone().with_exact(args.exact);
    let weights = data.weights.as_deref().map(weights::to_mean_one).transpose()?;
    let method = args.method.method(&data.alphabet)?;
    let job = Job { k: args.k, resamples: args.stability, ..Job::new(method) };
    // On a thread of the pool, no parallel step waits for a sleeping caller to wake.
    let found = rayon::scope(|_| job.run(&data.sequences, weights.as_deref(), context))?;
    found.details.notes.iter().for_each(|note| session.note(note));

    let mut outcome = Outcome {
        method: args.method.name(),
        data: &data,
        found: &found,
        agreement: reports::agreement_with_labels(&data, &found.labels)?,
        indices: None,
        one_nn: None,
    };
    if args.indices {
        outcome.add_indices(weights.as_deref(), context)?;
    }
    session.writing(|| outcome.write(args, session))?;
    let source = (&data, &args.input);
    args.report.write(source, &outcome.method, session, |on| on.clustering(&found, &by))?;
    let (fields, summary) = (json::Fields::new(&outcome, &data.ids), summary::text(&outcome));

    if let Some(path) = &args.save {
        let mut parameters = vec![
            ("method".to_owned(), outcome.method),
            ("distance".to_owned(), found.details.distance.clone()),
        ];
        parameters.extend(found.details.choices.iter().cloned());
        let fitted = Fitted::Clustering { model: found.model, k: found.clusters.len() };
        session.writing(|| Model::of(fitted, &data, parameters, context).save(path))?;
    } else {
        // The process ends next, which frees it faster.
        std::mem::forget(found);
    }
    session.finish(|| fields, || summary)
}

impl Outcome<'_> {
    fn add_indices(&mut self, weights: Option<&[f64]>, context: &seqlore::Context) -> Result<()> {
        let Measured { distances, of_input, labels, weights: copies, .. } = &self.found.measured;
        self.indices = Some(metrics::indices(distances, labels, Some(copies), context)?);
        let Some(classes) = &self.data.labels else { return Ok(()) };
        let weights = weights::or_ones(weights, of_input.len())?;
        let compared = (0..of_input.len())
            .filter_map(|row| Some((of_input[row]?, classes.of_row[row]?, weights[row])));
        let (places, truth, counts): (Vec<_>, Vec<_>, Vec<_>) = compared.collect();
        self.one_nn =
            metrics::one_nn_collapsed(distances, &places, &truth, Some(&counts), context)?;
        Ok(())
    }

    fn write(&self, args: &Args, session: &Session) -> Result<()> {
        let Self { data, found, .. } = self;
        if let Some(path) = &args.newick {
            write_text(path, &found.newick(&data.ids.iter().collect::<Vec<_>>())?)?;
        }
        if let Some(path) = &args.dot {
            let tree = found.details.tree.as_ref().context("--dot needs --method tree or isct")?;
            write_text(path, &tree.to_dot(&data.alphabet, name))?;
        }
        let Some(path) = session.output() else { return Ok(()) };
        let mut table = ResultTable::create(path)?;
        table.append(data, &["cluster", "silhouette"], |writer, row| {
            writer.number(found.labels[row] + 1)?;
            match found.measured.of_input[row] {
                Some(place) => {
                    writer.number(format_args!("{:.4}", found.measured.silhouettes[place]))
                }
                None => writer.text(""),
            }
        })?;
        table.finish()
    }
}
