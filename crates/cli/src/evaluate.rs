//! `seqlore evaluate`: how well a classifier does on rows that it was not fitted on.

use std::path::{Path, PathBuf};

use anyhow::Result;
use seqlore::classify::Evaluation;
use seqlore::io::Data;
use seqlore_tasks::evaluate::{Outcome, Request};

use crate::input::InputArgs;
use crate::report::ReportArgs;
use crate::request::Flags;
use crate::session::Session;
use crate::table::ResultTable;
use crate::terminal::{self, heading, percent, read_as, table};

const EXAMPLES: &str = "\
Examples:
  seqlore evaluate labelled.txt
  seqlore evaluate earlier.txt --test later.txt
  seqlore evaluate visits.csv --label outcome --groups patient -o predictions.csv
  seqlore evaluate labelled.txt --method reference --select mht --classifier nb --repeats 5";

/// With more classes than this, the summary lists the commonest confusions instead of the matrix.
const WIDEST_MATRIX: usize = 10;
const MOST_CLASSES_SHOWN: usize = 30;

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
    let mut data = args.input.read(session)?;
    let mut test = None;
    if !args.test.is_empty() {
        let test = test.insert(args.input.read_like(&args.test, Some(&data.layout), session)?);
        session.notes(&seqlore_tasks::align(&mut data, test));
    }
    let outcome = match &test {
        Some(test) => request.run_on_test(&data, test, context)?,
        None => request.run(&data, context)?,
    };
    session.notes(&outcome.notes);

    let scored = test.as_ref().unwrap_or(&data);
    args.report.write(scored, &args.input, outcome.method, session, |on| {
        on.classifier(
            Some(&request.training.run(&data, context)?.fitted),
            Some(&outcome.evaluation),
        )
    })?;
    if let Some(path) = session.output() {
        session.writing(|| write_predictions(path, scored, &outcome, session))?;
    }
    session.finish(&outcome, || summary(&outcome, &data, test.is_some()))
}

/// A line for each input row; one without a label was not scored.
fn write_predictions(path: &Path, data: &Data, outcome: &Outcome, session: &Session) -> Result<()> {
    let Outcome { classes, places, evaluation, .. } = outcome;
    let scores: Vec<String> = classes.iter().map(|class| format!("score_{class}")).collect();
    let names: Vec<&str> =
        ["prediction", "fold"].into_iter().chain(scores.iter().map(String::as_str)).collect();
    let mut table = ResultTable::create(path, session)?;
    table.append(data, &names, |out, row| {
        let Ok(place) = places.binary_search(&row) else {
            return names.iter().try_for_each(|_| out.text(""));
        };
        out.text(&classes[evaluation.predictions[place]])?;
        out.number(evaluation.fold_of_row[place] + 1)?;
        evaluation.scores.row(place).iter().try_for_each(|score| out.number(score))
    })?;
    table.finish(session)
}

fn summary(outcome: &Outcome, data: &Data, is_test: bool) -> String {
    let Outcome { method, sequences, classes, repeats, evaluation, .. } = outcome;
    let folds = seqlore::labels::count(&evaluation.fold_of_row);
    let (split, spread) = match (is_test, repeats) {
        (true, _) => ("a separate test set".to_owned(), String::new()),
        (_, repeats) => {
            let times =
                if *repeats > 1 { format!(", drawn {repeats} times") } else { String::new() };
            (
                format!("{folds} folds{times}"),
                format!("± {:.3} between folds; ", evaluation.accuracy_deviation()),
            )
        }
    };
    let unseen_rows = terminal::count(outcome.unseen_rows, "row");
    let unseen = match outcome.accuracy_unseen {
        Some(accuracy) => {
            let share = percent(outcome.unseen_share);
            format!(
                "{accuracy:.3}  on the {unseen_rows} ({share}) with no copy or near copy in training"
            )
        }
        None => {
            let advice = if is_test { "" } else { "; try --group-duplicates" };
            format!("-      training held a copy or near copy of all but {unseen_rows}{advice}")
        }
    };
    let mut lines = vec![
        heading(&format!("{method}: {sequences} sequences, {} classes, {split}", classes.len())),
        read_as(data) + "\n",
        format!(
            "accuracy           {:.3}  {spread}the largest class alone gives {:.3}",
            outcome.accuracy, outcome.majority_share
        ),
        format!("accuracy unseen    {unseen}"),
        format!("balanced accuracy  {:.3}", outcome.balanced_accuracy),
        format!("macro F1           {:.3}", outcome.macro_f1),
    ];
    lines.extend(outcome.auc.map(|auc| format!("AUC                {auc:.3}")));
    lines.push(String::new());
    lines.push(class_table(classes, evaluation, *repeats));
    lines.push(confusion_table(classes, evaluation, *repeats));
    lines.join("\n")
}

/// A weight of rows in one repeat, with decimals only if it has any.
fn count(total: f64, repeats: usize) -> String {
    ((total / repeats as f64 * 10.0).round() / 10.0).to_string()
}

fn class_table(classes: &[String], result: &Evaluation, repeats: usize) -> String {
    let mut scores: Vec<_> = classes.iter().zip(result.confusion.per_class()).collect();
    let mut title = String::new();
    if scores.len() > MOST_CLASSES_SHOWN {
        scores.sort_by(|a, b| a.1.f1.total_cmp(&b.1.f1));
        scores.truncate(MOST_CLASSES_SHOWN);
        title = format!("The {MOST_CLASSES_SHOWN} hardest classes; --json has them all\n");
    }
    let lines = scores.into_iter().map(|(name, of)| {
        let shares = [of.precision, of.recall, of.f1].map(|share| format!("{share:.3}"));
        [name.clone(), count(of.support, repeats)].into_iter().chain(shares).collect()
    });
    title + &table(&["class", "rows", "precision", "recall", "F1"], lines)
}

fn confusion_table(classes: &[String], result: &Evaluation, repeats: usize) -> String {
    let rows = classes.iter().zip(result.confusion.counts());
    if classes.len() <= WIDEST_MATRIX {
        let mut header = vec!["predicted:"];
        header.extend(classes.iter().map(String::as_str));
        let lines = rows.map(|(name, counts)| {
            let counts = counts.iter().map(|&total| count(total, repeats));
            std::iter::once(name.clone()).chain(counts).collect()
        });
        return table(&header, lines);
    }
    let cells = rows.flat_map(|(truth, counts)| {
        classes.iter().zip(counts).map(move |(predicted, &total)| (truth, predicted, total))
    });
    let mut wrong: Vec<_> = cells.filter(|cell| cell.0 != cell.1 && cell.2 > 0.0).collect();
    if wrong.is_empty() {
        return String::new();
    }
    wrong.sort_by(|a, b| b.2.total_cmp(&a.2));
    let lines = wrong.into_iter().take(WIDEST_MATRIX);
    let lines = lines
        .map(|(truth, other, total)| vec![truth.clone(), other.clone(), count(total, repeats)]);
    table(&["class", "most often taken for", "rows"], lines)
}
