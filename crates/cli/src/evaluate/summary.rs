//! What `evaluate` prints for a person.

use seqlore::classify::Evaluation;
use seqlore_tasks::evaluate::{LengthScores, Outcome, Split};
use seqlore_tasks::running::RunningOptions;

use crate::terminal::{self, heading, percent, read_as, table};
use crate::train::caution;

/// With more classes than this, the summary lists the commonest confusions instead of the matrix.
const WIDEST_MATRIX: usize = 10;
const MOST_CLASSES_SHOWN: usize = 30;

pub(super) fn text(outcome: &Outcome, running: &RunningOptions) -> String {
    let Outcome { method, sequences, classes, repeats, evaluation, .. } = outcome;
    let folds = seqlore::labels::count(&evaluation.fold_of_row);
    let split = match (folds, repeats) {
        _ if outcome.split.is_some() => "split by time".to_owned(),
        (1, _) => "a separate test set".to_owned(),
        (_, 1) => format!("{folds} folds"),
        _ => format!("{folds} folds, drawn {repeats} times"),
    };
    let rows = match running.first {
        _ if running.predicts_next() => format!("the next event after {sequences} prefixes"),
        Some(first) => {
            format!("{sequences} sequences, up to {} of each", terminal::count(first, "event"))
        }
        None => format!("{sequences} sequences"),
    };
    let title = heading(&format!("{method}: {rows}, {} classes, {split}", classes.len()));
    let mut lines = vec![caution(outcome.giveaway.as_ref()) + &title, read_as(outcome.scored())];
    lines.extend(outcome.split.as_ref().map(|split| sides(split, running)));

    let spread = match folds {
        1 => String::new(),
        _ => format!("± {:.3} between folds; ", evaluation.accuracy_deviation()),
    };
    let baseline = match outcome.last_event_accuracy {
        Some(accuracy) => format!("the last event alone gives {accuracy:.3}"),
        None => format!("the largest class alone gives {:.3}", outcome.majority_share),
    };
    lines.push(format!("\naccuracy           {:.3}  {spread}{baseline}", outcome.accuracy));
    // Running cases are expected to begin like earlier ones.
    if !running.uses_prefixes() {
        lines.push(format!("accuracy unseen    {}", unseen(outcome, folds)));
    }
    lines.push(format!("balanced accuracy  {:.3}", outcome.balanced_accuracy));
    lines.push(format!("macro F1           {:.3}", outcome.macro_f1));
    lines.extend(outcome.auc.map(|auc| format!("AUC                {auc:.3}")));
    lines.push(String::new());
    lines.extend(running.uses_prefixes().then(|| length_table(&outcome.by_length)));
    lines.push(class_table(classes, evaluation, *repeats));
    lines.push(confusion_table(classes, evaluation, *repeats));
    lines.join("\n")
}

fn sides(split: &Split, running: &RunningOptions) -> String {
    let fate = if running.predicts_next() { "cut there" } else { "left out" };
    format!(
        "Tested on {} from {} on. Trained on {} that had ended by then; {} still running, {fate}.",
        terminal::count(split.test_cases, "case"),
        split.cutoff,
        split.ended_cases,
        split.running_cases
    )
}

fn unseen(outcome: &Outcome, folds: usize) -> String {
    let rows = terminal::count(outcome.unseen_rows, "row");
    let Some(accuracy) = outcome.accuracy_unseen else {
        let advice = if folds == 1 { "" } else { "; try --group-duplicates" };
        return format!("-      training held a copy or near copy of all but {rows}{advice}");
    };
    let share = percent(outcome.unseen_share);
    format!("{accuracy:.3}  on the {rows} ({share}) with no copy or near copy in training")
}

fn length_table(lengths: &[LengthScores]) -> String {
    let lines = lengths.iter().map(|of| {
        let scores =
            [Some(of.accuracy), Some(of.majority_share), Some(of.balanced_accuracy), of.auc];
        let scores = scores.map(|score| score.map_or("-".into(), |score| format!("{score:.3}")));
        [of.length, of.rows].map(|count| count.to_string()).into_iter().chain(scores).collect()
    });
    table(&["events seen", "cases", "accuracy", "largest class", "balanced", "AUC"], lines)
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
