//! `seqlore predict`.

use std::path::PathBuf;

use anyhow::Result;
use seqlore::labels::NOISE;
use seqlore::{Labeller, Model, Predictions};
use seqlore_tasks::predict::{Batch, Labels, Outcome, Request, Tally};

use crate::input::InputArgs;
use crate::request::Flags;
use crate::session::Session;
use crate::table::ResultTable;
use crate::terminal::{self, count, heading, percent};

const EXAMPLES: &str = "\
Examples:
  seqlore predict model.slm new.txt -o predictions.csv
  cat new.txt | seqlore predict model.slm - -o -        rows flow through as they come";
const ROWS_SHOWN: usize = 20;
const SIZES_SHOWN: usize = 50;

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// A file from train --save or cluster --save
    model: PathBuf,
    #[command(flatten)]
    request: Flags<Request>,
    #[command(flatten)]
    input: InputArgs,
}

pub(crate) fn run(args: &Args, session: &Session) -> Result<()> {
    let request = &args.request.0;
    session.check_listed("--probabilities", request.probabilities)?;
    session.check_outputs([], &args.input, [args.model.as_path()])?;
    let model = session.reading(|| Model::load(&args.model))?;
    request.check(&model)?;
    let mut table = session.output().map(|path| ResultTable::create(path, session)).transpose()?;
    let mut tally = Tally::new(&model, if session.wants_json() { usize::MAX } else { ROWS_SHOWN });

    let predict = |data| Ok(request.run(&model, data, session.context())?);
    args.input.map_batches(session, model.layout.as_ref(), predict, |batch| {
        let labels = tally.add(&batch);
        let Some(table) = &mut table else { return Ok(()) };
        session.writing(|| append(table, &batch, &labels, &model))
    })?;
    session.writing(|| table.map(|table| table.finish(session)).transpose())?;
    let outcome = tally.finish();
    session.notes(&outcome.notes);
    session.finish(&outcome, || summary(&outcome, &model, session.output().is_some()))
}

fn append(table: &mut ResultTable, batch: &Batch, labels: &Labels, model: &Model) -> Result<()> {
    let classes = model.fitted.classes();
    let Predictions { scores, probabilities, unknown, unfamiliar, novelty, .. } =
        &batch.predictions;
    let mut names = match classes {
        Some(_) => vec!["prediction", "score", "no_known_token"],
        None => vec!["cluster", "no_known_token"],
    };
    // A model of format 1 flags nothing more, and its table stays as it was.
    let flags_noise = classes.is_none() && (novelty.is_some() || model.request.is_some());
    names.extend(novelty.iter().flat_map(|_| ["unfamiliar", "novelty"]));
    names.extend(flags_noise.then_some("noise"));
    let of_classes = probabilities.as_ref().and(classes).into_iter().flatten();
    let of_classes: Vec<String> = of_classes.map(|class| format!("probability_{class}")).collect();
    names.extend(of_classes.iter().map(String::as_str));

    table.append(&batch.data, &names, |writer, row| {
        writer.text(&labels.name(row))?;
        scores.iter().try_for_each(|scores| writer.number(scores[row]))?;
        writer.number(u8::from(unknown[row]))?;
        if let Some(novelty) = novelty {
            writer.number(u8::from(unfamiliar[row]))?;
            writer.number(novelty[row])?;
        }
        if flags_noise {
            writer.number(u8::from(batch.predictions.labels[row] == NOISE))?;
        }
        probabilities
            .iter()
            .flat_map(|table| table.row(row))
            .try_for_each(|share| writer.number(share))
    })
}

fn summary(outcome: &Outcome, model: &Model, is_written: bool) -> String {
    let Outcome { sequences, totals, .. } = outcome;
    let share = |rows: usize| percent(rows as f64 / *sequences as f64);
    let mut parts = vec![heading(&count(*sequences, "sequence"))];
    if let Some(accuracy) = outcome.accuracy {
        parts.push(format!(
            "Accuracy {accuracy:.3} on the {} with a label.",
            count(totals.labelled, "row")
        ));
    }
    if totals.unfamiliar > 0 {
        let rows = format!("{} ({})", count(totals.unfamiliar, "row"), share(totals.unfamiliar));
        parts.push(format!(
            "Flagged as unfamiliar: {rows}, unlike all that the model was fitted on."
        ));
    }

    let column = if outcome.classes.is_some() { "prediction" } else { "cluster" };
    let sizes = model
        .fitted
        .label_names()
        .into_iter()
        .zip(&totals.sizes)
        .chain([("none".into(), &totals.noise)]);
    let sizes = sizes
        .filter(|(_, size)| **size > 0)
        .map(|(name, &size)| vec![name, size.to_string(), share(size)]);
    let mut sizes = Vec::from_iter(sizes);
    // The last line stays, since it may count the rows in no cluster.
    if sizes.len() > SIZES_SHOWN {
        sizes.splice(SIZES_SHOWN - 2..sizes.len() - 1, [vec!["…".to_owned()]]);
    }
    parts.push(terminal::table(&[column, "rows", "share"], sizes));
    if !is_written {
        let flags = [
            (&outcome.unknown, "no known token"),
            (&outcome.noise, "in no cluster"),
            (&outcome.unfamiliar, "unfamiliar"),
        ];
        let first = outcome.ids.iter().enumerate().map(|(row, id)| {
            let flag = flags.iter().find(|(rows, _)| rows.contains(&row)).map_or("", |flag| flag.1);
            vec![id.to_owned(), outcome.predictions.name(row), flag.to_owned()]
        });
        let more = if *sequences > ROWS_SHOWN { "… -o FILE writes every row." } else { "" };
        parts.push(terminal::table(&["id", column, ""], first) + more);
    }
    parts.join("\n")
}
