//! `seqlore evaluate`: how well a classifier does on rows that it was not fitted on.

mod summary;

use std::path::{Path, PathBuf};

use anyhow::Result;
use seqlore_tasks::evaluate::{Outcome, Request};

use crate::input::InputArgs;
use crate::report::ReportArgs;
use crate::request::Flags;
use crate::session::Session;
use crate::table::ResultTable;

const EXAMPLES: &str = "\
Examples:
  seqlore evaluate labelled.txt
  seqlore evaluate earlier.txt --test later.txt
  seqlore evaluate visits.csv --label outcome --groups patient -o predictions.csv
  seqlore evaluate log.xes --label-slower-than 14d --first 5 --split-by-time 20%
  seqlore evaluate labelled.txt --method reference --select mht --classifier nb --repeats 5";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// Fit on all of INPUT and score the rows of FILE, instead of cross-validating
    #[arg(long, value_name = "FILE")]
    test: Vec<PathBuf>,
    #[command(flatten)]
    report: ReportArgs,
    #[command(flatten)]
    request: Flags<Request>,
    #[command(flatten)]
    input: InputArgs,
}

pub(crate) fn run(args: &Args, session: &Session) -> Result<()> {
    let (request, context) = (&args.request.0, session.context());
    if args.test.is_empty() {
        request.check()?
    } else {
        request.check_test("test")?
    }
    let costs = request.training.classifier.measure.costs_file();
    let other_inputs = args.test.iter().map(PathBuf::as_path).chain(costs);
    session.check_outputs(args.report.outputs()?, &args.input, other_inputs)?;
    let input = args.input.with_times(request.needs_times() || args.report.is_wanted());
    let mut data = input.read(session)?;
    let mut test = None;
    if !args.test.is_empty() {
        let test = test.insert(input.read_like(&args.test, Some(&data.layout), session)?);
        session.notes(&seqlore_tasks::align(&mut data, test));
    }
    let outcome = match &test {
        Some(test) => request.run_on_test(&data, test, context)?,
        None => request.run(&data, context)?,
    };
    session.notes(&outcome.notes);

    args.report.write(outcome.scored(), &args.input, outcome.method, session, |on| {
        on.with_caution(outcome.giveaway.as_ref().and(outcome.notes.first()))
            .classifier(Some(&outcome.fit(context)?), Some(&outcome.evaluation))
    })?;
    if let Some(path) = session.output() {
        session.writing(|| write_predictions(path, &outcome, session))?;
    }
    session.finish(&outcome, || summary::text(&outcome, &request.training.running))
}

/// A line for each row or prefix; one without a label was not scored.
fn write_predictions(path: &Path, outcome: &Outcome, session: &Session) -> Result<()> {
    let Outcome { classes, places, evaluation, .. } = outcome;
    let scores: Vec<String> = classes.iter().map(|class| format!("score_{class}")).collect();
    let names: Vec<&str> =
        ["prediction", "fold"].into_iter().chain(scores.iter().map(String::as_str)).collect();
    let mut table = ResultTable::create(path, session)?;
    table.append(outcome.scored(), &names, |out, row| {
        let Ok(place) = places.binary_search(&row) else {
            return names.iter().try_for_each(|_| out.text(""));
        };
        out.text(&classes[evaluation.predictions[place]])?;
        out.number(evaluation.fold_of_row[place] + 1)?;
        evaluation.scores.row(place).iter().try_for_each(|score| out.number(score))
    })?;
    table.finish(session)
}
