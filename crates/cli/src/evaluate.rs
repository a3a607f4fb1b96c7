//! `seqlore evaluate`: cross-validation of a classifier.

use std::path::Path;

use anyhow::Result;
use seqlore::Classifier;
use seqlore::classify::{CrossValidation, Evaluation, FoldScores, KeepTogether};
use seqlore::io::{Data, Labelled};
use seqlore::metrics::ClassScores;
use serde::Serialize;

use crate::classifier::ClassifierArgs;
use crate::input::{self, InputArgs};
use crate::report::ReportArgs;
use crate::session::Session;
use crate::table::ResultTable;
use crate::terminal::{heading, percent, read_as, table};

const EXAMPLES: &str = "\
Examples:
  seqlore evaluate labelled.txt
  seqlore evaluate visits.csv --label outcome --groups patient -o predictions.csv
  seqlore evaluate labelled.txt --method reference --select mht --classifier nb --repeats 5";

/// With more classes than this, the summary lists the commonest confusions instead of the matrix.
const WIDEST_MATRIX: usize = 10;
const MOST_CLASSES_SHOWN: usize = 30;

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// Number of folds
    #[arg(long, default_value_t = 5, value_name = "N")]
    folds: usize,
    /// How many times to draw the folds
    #[arg(long, default_value_t = 1, value_name = "N")]
    repeats: usize,
    /// Keep the rows that share a value of this column in one fold
    #[arg(long, value_name = "COL", conflicts_with = "group_duplicates")]
    groups: Option<String>,
    /// Keep equal sequences in one fold
    #[arg(long)]
    group_duplicates: bool,
    #[command(flatten)]
    report: ReportArgs,
    #[command(flatten)]
    classifier: ClassifierArgs,
    #[command(flatten)]
    input: InputArgs,
}

#[derive(Serialize)]
struct Fields<'a> {
    method: &'a str,
    sequences: usize,
    accuracy: f64,
    macro_f1: f64,
    accuracy_unseen: Option<f64>,
    unseen_share: f64,
    majority_share: f64,
    classes: &'a [String],
    per_class: Vec<ClassScores>,
    confusion: &'a [Vec<f64>],
    /// Numbered from 1, as in the table.
    folds: Vec<FoldScores>,
    notes: &'a [String],
}

pub(crate) fn run(args: &Args, session: &Session) -> Result<()> {
    session.check_outputs(args.report.outputs()?, &args.input, args.classifier.costs())?;
    let data = args.input.read(session)?;
    let (name, method) =
        (args.classifier.name(), args.classifier.method(&mut data.alphabet.clone())?);
    let known = input::labelled(&data, session)?;
    let together = match &args.groups {
        Some(column) => KeepTogether::Groups(groups(&data, column, &known.places)?),
        None if args.group_duplicates => KeepTogether::Duplicates,
        None => KeepTogether::Nothing,
    };
    let validation = CrossValidation { folds: args.folds, repeats: args.repeats, together };
    let weights = known.weights.as_deref();
    let result = method.evaluate(
        &validation,
        &known.rows,
        &known.labels,
        weights,
        &args.classifier.context(session),
    )?;

    let notes = result.notes.iter().map(|note| crate::spelling::with_flags(&note.message));
    let notes: Vec<String> = notes.collect();
    notes.iter().for_each(|note| session.note(note));
    note_small_classes(&known, args.folds, session);
    args.report.write((&data, &args.input), name, session, |on| {
        let model =
            method.fit(&known.rows, &known.labels, weights, &args.classifier.context(session))?;
        on.classifier(Some(&model), Some(&result))
    })?;
    if let Some(path) = session.output() {
        session.writing(|| write_predictions(path, &data, &known, &result))?;
    }
    let fields = || Fields {
        method: name,
        sequences: known.labels.len(),
        accuracy: result.accuracy,
        macro_f1: result.macro_f1,
        accuracy_unseen: result.accuracy_unseen,
        unseen_share: result.unseen_share,
        majority_share: result.majority_share,
        classes: known.classes,
        per_class: result.confusion.per_class(),
        confusion: result.confusion.counts(),
        folds: result
            .folds
            .iter()
            .copied()
            .map(|mut of| {
                (of.repeat, of.fold) = (of.repeat + 1, of.fold + 1);
                of
            })
            .collect(),
        notes: &notes,
    };
    session.finish(fields, || summary(name, args.repeats, &data, &known, &result))
}

/// The group of each of `rows`, numbered in the order of the column's texts.
fn groups(data: &Data, column: &str, rows: &[usize]) -> Result<Vec<usize>> {
    let found = input::column(data, "--groups", column)?;
    let mut texts: Vec<&str> = found.values.iter().collect();
    texts.sort_unstable();
    Ok(rows.iter().map(|&row| texts.partition_point(|&text| text < &found.values[row])).collect())
}

fn note_small_classes(known: &Labelled, folds: usize, session: &Session) {
    let members = seqlore::labels::members(&known.labels);
    let mut small = known.classes.iter().zip(members).filter(|(_, rows)| rows.len() < folds);
    if let Some((name, _)) = small.next() {
        let others = match small.count() {
            0 => "has".to_owned(),
            more => format!("and {more} more have"),
        };
        session
            .note(format!("class {name:?} {others} fewer rows than the {folds} folds asked for"));
    }
}

/// A line for each input row; one without a label was in no fold.
fn write_predictions(
    path: &Path,
    data: &Data,
    known: &Labelled,
    result: &Evaluation,
) -> Result<()> {
    let scores: Vec<String> = known.classes.iter().map(|class| format!("score_{class}")).collect();
    let names: Vec<&str> =
        ["prediction", "fold"].into_iter().chain(scores.iter().map(String::as_str)).collect();
    let mut table = ResultTable::create(path)?;
    table.append(data, &names, |out, row| {
        let Ok(place) = known.places.binary_search(&row) else {
            return names.iter().try_for_each(|_| out.text(""));
        };
        out.text(&known.classes[result.predictions[place]])?;
        out.number(result.fold_of_row[place] + 1)?;
        result.scores.row(place).iter().try_for_each(|score| out.number(score))
    })?;
    table.finish()
}

fn summary(
    method: &str,
    repeats: usize,
    data: &Data,
    known: &Labelled,
    result: &Evaluation,
) -> String {
    let folds = seqlore::labels::count(&result.fold_of_row);
    let times = if repeats > 1 { format!(", drawn {repeats} times") } else { String::new() };
    let (rows, classes) = (known.labels.len(), known.classes.len());
    let title = format!("{method}: {rows} sequences, {classes} classes, {folds} folds{times}");
    let unseen = match result.accuracy_unseen {
        Some(accuracy) => format!(
            "{accuracy:.3}  on the {} of rows with no copy in training",
            percent(result.unseen_share)
        ),
        None => "-      every row has a copy in training; try --group-duplicates".to_owned(),
    };
    format!(
        "{}\n{}\n\naccuracy         {:.3}  ± {:.3} between folds; the largest class alone gives {:.3}\n\
         accuracy unseen  {unseen}\nmacro F1         {:.3}\n\n{}\n{}",
        heading(&title),
        read_as(data),
        result.accuracy,
        result.accuracy_deviation(),
        result.majority_share,
        result.macro_f1,
        class_table(known.classes, result, repeats),
        confusion_table(known.classes, result, repeats),
    )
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
