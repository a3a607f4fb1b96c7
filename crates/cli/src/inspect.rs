//! `inspect`: what was read, and how.

use std::path::Path;

use anyhow::{Result, ensure};
use seqlore::Model;
use seqlore::io::{Data, model};
use seqlore_tasks::inspect::{self, DataOutcome, Lengths, ModelOutcome};

use crate::input::InputArgs;
use crate::session::Session;
use crate::table::ResultTable;
use crate::terminal::{fit, heading, percent, sequence, table};

const SHOWN_NAMES: usize = 10;
const SHOWN_TOKENS: usize = 200;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  seqlore inspect careers.csv --states Sep.93..Jun.99 --id id
  seqlore inspect genomes/ --label file-prefix
  seqlore inspect log.xes.gz -o sequences.csv      write every row as it was read
  seqlore inspect model.slm                        describe a saved model")]
pub(crate) struct Args {
    #[command(flatten)]
    pub(crate) input: InputArgs,
}

pub(crate) fn run(args: &Args, session: &Session) -> Result<()> {
    if let [path] = &args.input.paths[..]
        && model::is_model(path)
    {
        ensure!(session.output().is_none(), "a model has no rows for -o; --json describes it");
        let model = session.reading(|| Model::load(path))?;
        let outcome = inspect::model(&model, model::version(path)?);
        return session.finish(&outcome, || model_summary(&outcome, model.alphabet.tokens()));
    }
    let data = args.input.read(session)?;
    let outcome = inspect::data(&data)?;
    if let Some(path) = session.output() {
        session.writing(|| write_rows(path, &data, session))?;
    }
    session.finish(&outcome, || data_summary(&outcome, &data))
}

fn model_summary(outcome: &ModelOutcome, tokens: &[String]) -> String {
    let listed = |title: &str, names: &[String]| {
        let shown = names[..names.len().min(SHOWN_TOKENS)].join(", ");
        fit(&format!("{title}: {} ({shown})", names.len()), 0)
    };
    let ModelOutcome { kind, version, format_version, seed, .. } = outcome;
    let mut lines = vec![heading(&format!(
        "A {kind} from seqlore {version}, in format version {format_version}"
    ))];
    lines.extend(outcome.class_names.map(|classes| listed("Classes", classes)));
    lines.extend(outcome.k.map(|k| format!("Clusters: {k}")));
    lines.push(listed("Alphabet", tokens));
    lines.push(format!("Seed: {seed}\n"));
    let parameters =
        outcome.parameters.iter().map(|(name, value)| vec![name.clone(), value.clone()]);
    let input = outcome.input.iter().map(|(name, value)| {
        vec![name.clone(), value.as_str().map_or_else(|| value.to_string(), str::to_owned)]
    });
    for (title, rows) in
        [("parameter", Vec::from_iter(parameters)), ("input", Vec::from_iter(input))]
    {
        lines.extend((!rows.is_empty()).then(|| table(&[title, "value"], rows)));
    }
    lines.join("\n")
}

fn data_summary(outcome: &DataOutcome, data: &Data) -> String {
    let DataOutcome { sequences, distinct, tokens, alphabet, classes, other_columns, .. } = outcome;
    let Lengths { min, median, max, .. } = outcome.lengths;
    let mut lines = vec![
        heading(&format!("Sequences: {sequences} ({distinct} distinct)")),
        format!("Tokens: {tokens}, from an alphabet of {alphabet}"),
        format!("Lengths: {min} to {max}, median {median}"),
    ];
    lines.extend((*classes > 0).then(|| format!("Classes: {classes}")));
    lines.extend(outcome.total_weight.map(|total| format!("Total weight: {total:.2}")));
    if !other_columns.is_empty() {
        lines.push(fit(&format!("Carried to the output: {}", other_columns.join(", ")), 0));
    }
    lines.push(format!("\n{}", heading("Read as")));
    lines.extend(outcome.read_as.iter().map(|phrase| format!("  {}", fit(phrase, 2))));
    lines
        .push(format!("\n{}", shares("token", &outcome.token_counts, *alphabet, *tokens, *tokens)));
    if *classes > 0 {
        let labelled = outcome.class_counts.iter().map(|(_, rows)| rows).sum();
        lines.push(shares("class", &outcome.class_counts, *classes, labelled, *sequences));
    }

    let first_rows = outcome.first_rows.iter().enumerate().map(|(place, row)| {
        let label = (*classes > 0).then(|| row.label.unwrap_or("").to_owned());
        [row.id.to_owned()].into_iter().chain(label).chain([sequence(data, place)]).collect()
    });
    let header: &[&str] =
        if *classes > 0 { &["id", "label", "sequence"] } else { &["id", "sequence"] };
    lines.push(table(header, first_rows));
    lines.join("\n")
}

/// The commonest of so many `names`, whose counts add up to `sum`, as shares of a `whole`.
fn shares(kind: &str, counts: &[(&str, usize)], names: usize, sum: usize, whole: usize) -> String {
    let line = |name: &str, count: usize| {
        vec![name.to_owned(), count.to_string(), percent(count as f64 / whole as f64)]
    };
    let shown = &counts[..counts.len().min(SHOWN_NAMES)];
    let rest = sum - shown.iter().map(|(_, count)| count).sum::<usize>();
    let more =
        (names > shown.len()).then(|| line(&format!("({} more)", names - shown.len()), rest));
    table(
        &[kind, "count", "share"],
        shown.iter().map(|&(name, count)| line(name, count)).chain(more),
    )
}

/// Every row, with a separator between the tokens that none of them holds.
fn write_rows(path: &Path, data: &Data, session: &Session) -> Result<()> {
    let is_free = |separator: &&str| {
        let mark = if *separator == " " { separator } else { separator.trim() };
        !data.alphabet.tokens().iter().any(|token| token.contains(mark))
    };
    let separator = [" ", " > ", " | ", " ; "].into_iter().find(is_free).unwrap_or(" → ");
    let mut out = ResultTable::create(path, session)?;
    out.append(data, &["sequence"], |writer, row| {
        writer.text(&data.alphabet.join(&data.sequences[row], separator))
    })?;
    out.finish(session)
}

#[test]
fn a_model_is_described_with_its_text_made_safe() {
    use seqlore::{Classes, Classifier, Context, Fitted, Sequences, classification::Method};

    let context = Context::seeded(7);
    let (alphabet, rows) = Sequences::from_words(["a b", "a b b", "c", "b c"]);
    let model = Method::default().fit(&rows, &[0, 0, 1, 1], None, &context).unwrap();
    let classes = ["fine", "\x1b[2Jbroken"];
    let model = Model::new(Fitted::Classifier(Classes::new(model, classes)), alphabet, &context);
    let outcome = inspect::model(&model, 1);
    let fields = serde_json::json!(outcome);
    assert_eq!(fields["kind"], "classifier");
    assert_eq!([&fields["seed"], &fields["classes"], &fields["alphabet"]], [7, 2, 3]);
    assert!(
        model_summary(&outcome, model.alphabet.tokens())
            .contains(r"Classes: 2 (fine, \u{1b}[2Jbroken)")
    );
}
