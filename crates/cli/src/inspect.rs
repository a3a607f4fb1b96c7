//! `inspect`: what was read, and how.

use std::path::Path;

use anyhow::{Result, ensure};
use seqlore::io::{Data, Layout, model};
use seqlore::{Distinct, Labeller, Model};
use serde_json::{Map, Value, json};

use crate::input::InputArgs;
use crate::session::Session;
use crate::table::ResultTable;
use crate::terminal::{fit, heading, percent, sequence, table};

const SHOWN_NAMES: usize = 10;
const SHOWN_ROWS: usize = 5;
const SHOWN_TOKENS: usize = 200;

/// How many of the commonest tokens the JSON lists.
const LISTED_TOKENS: usize = 1000;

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

/// The data, with the counts that both outputs show.
struct Overview<'a> {
    data: &'a Data,
    distinct: usize,
    /// The shortest, median and longest length.
    lengths: [usize; 3],
    /// Names with their counts, commonest first.
    tokens: Vec<(&'a str, usize)>,
    classes: Vec<(&'a str, usize)>,
}

pub(crate) fn run(args: &Args, session: &Session) -> Result<()> {
    if let [path] = &args.input.paths[..]
        && model::is_model(path)
    {
        ensure!(session.output().is_none(), "a model has no rows for -o; --json describes it");
        let model = session.reading(|| Model::load(path))?;
        let format = model::version(path)?;
        return session.finish(|| model_fields(&model, format), || model_summary(&model, format));
    }
    let data = args.input.read(session)?;
    let overview = Overview::of(&data)?;
    if let Some(path) = session.output() {
        session.writing(|| write_rows(path, &data))?;
    }
    session.finish(|| overview.fields(), || overview.summary())
}

fn kind(model: &Model) -> (&'static str, Option<&[String]>, Option<usize>) {
    match model.fitted.classes() {
        Some(classes) => ("classifier", Some(classes), None),
        None => ("clustering", None, Some(model.fitted.label_names().len())),
    }
}

fn settings(model: &Model) -> Vec<(String, String)> {
    model.layout.as_ref().map(Layout::settings).unwrap_or_default()
}

fn model_fields(model: &Model, format: u32) -> Value {
    let object = |pairs: &[(String, String)]| -> Map<String, Value> {
        pairs.iter().map(|(name, value)| (name.clone(), value.as_str().into())).collect()
    };
    let mut input = object(&settings(model));
    let missing = model.layout.as_ref().map(|layout| &layout.options().missing);
    input.entry("missing").and_modify(|texts| *texts = json!(missing));
    let (kind, classes, k) = kind(model);
    json!({
        "kind": kind,
        "version": model.version,
        "format_version": format,
        "seed": model.seed,
        "parameters": object(&model.parameters),
        "classes": classes.map(<[_]>::len),
        "class_names": classes,
        "k": k,
        "alphabet": model.alphabet.len(),
        "input": input,
    })
}

fn model_summary(model: &Model, format: u32) -> String {
    let listed = |title: &str, names: &[String]| {
        let shown = names[..names.len().min(SHOWN_TOKENS)].join(", ");
        fit(&format!("{title}: {} ({shown})", names.len()), 0)
    };
    let ((kind, classes, k), version) = (kind(model), &model.version);
    let mut lines =
        vec![heading(&format!("A {kind} from seqlore {version}, in format version {format}"))];
    lines.extend(classes.map(|classes| listed("Classes", classes)));
    lines.extend(k.map(|k| format!("Clusters: {k}")));
    lines.push(listed("Alphabet", model.alphabet.tokens()));
    lines.push(format!("Seed: {}\n", model.seed));
    for (title, pairs) in [("parameter", &model.parameters), ("input", &settings(model))] {
        let rows = pairs.iter().map(|(name, value)| vec![name.clone(), value.clone()]);
        lines.extend((!pairs.is_empty()).then(|| table(&[title, "value"], rows)));
    }
    lines.join("\n")
}

fn ranked(names: &[String], counts: Vec<usize>) -> Vec<(&str, usize)> {
    let mut ranked: Vec<_> = names.iter().map(String::as_str).zip(counts).collect();
    ranked.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
    ranked
}

impl<'a> Overview<'a> {
    fn of(data: &'a Data) -> Result<Self> {
        let mut counts = vec![0; data.alphabet.len()];
        data.sequences.symbols().iter().for_each(|&symbol| counts[symbol as usize] += 1);
        let mut lengths: Vec<usize> = data.sequences.iter().map(<[_]>::len).collect();
        lengths.sort_unstable();
        let classes = data.labels.as_ref().map(|labels| ranked(&labels.classes, labels.counts()));
        Ok(Self {
            data,
            distinct: Distinct::new(&data.sequences, None)?.rows.len(),
            lengths: [0, lengths.len() / 2, lengths.len() - 1].map(|place| lengths[place]),
            tokens: ranked(data.alphabet.tokens(), counts),
            classes: classes.unwrap_or_default(),
        })
    }

    fn total_weight(&self) -> Option<f64> {
        self.data.weights.as_ref().map(|weights| weights.iter().sum())
    }

    fn columns(&self) -> Vec<&str> {
        self.data.columns.iter().map(|column| column.name.as_str()).collect()
    }

    fn fields(&self) -> Value {
        let data = self.data;
        let object = |counts: &[(&str, usize)], most: usize| -> Map<String, Value> {
            counts.iter().take(most).map(|&(name, count)| (name.into(), count.into())).collect()
        };
        let first_rows = data.sequences.iter().take(SHOWN_ROWS).enumerate().map(|(row, symbols)| {
            let tokens = symbols.iter().take(SHOWN_TOKENS).map(|&symbol| data.alphabet.token(symbol));
            json!({
                "id": &data.ids[row],
                "label": data.labels.as_ref().map(|labels| labels.name(row)).filter(|name| !name.is_empty()),
                "length": symbols.len(),
                "tokens": tokens.collect::<Vec<_>>(),
            })
        });
        let [min, median, max] = self.lengths;
        json!({
            "sequences": data.sequences.len(),
            "distinct": self.distinct,
            "tokens": data.sequences.token_count(),
            "alphabet": data.alphabet.len(),
            "classes": self.classes.len(),
            "lengths": { "min": min, "median": median, "max": max },
            "token_counts": object(&self.tokens, LISTED_TOKENS),
            "class_counts": object(&self.classes, usize::MAX),
            "total_weight": self.total_weight(),
            "other_columns": self.columns(),
            "first_rows": first_rows.collect::<Vec<_>>(),
            "format": data.layout.options().format.map(|format| format.to_string()),
            "read_as": data.description,
            "notes": Vec::from_iter(data.notes.iter().map(ToString::to_string)),
        })
    }

    fn summary(&self) -> String {
        let (data, [min, median, max]) = (self.data, self.lengths);
        let (rows, tokens) = (data.sequences.len(), data.sequences.token_count());
        let mut lines = vec![
            heading(&format!("Sequences: {rows} ({} distinct)", self.distinct)),
            format!("Tokens: {tokens}, from an alphabet of {}", data.alphabet.len()),
            format!("Lengths: {min} to {max}, median {median}"),
        ];
        lines
            .extend((!self.classes.is_empty()).then(|| format!("Classes: {}", self.classes.len())));
        lines.extend(self.total_weight().map(|total| format!("Total weight: {total:.2}")));
        if !data.columns.is_empty() {
            lines.push(fit(&format!("Carried to the output: {}", self.columns().join(", ")), 0));
        }
        lines.push(format!("\n{}", heading("Read as")));
        lines.extend(data.description.iter().map(|phrase| format!("  {}", fit(phrase, 2))));
        lines.push(format!("\n{}", shares("token", &self.tokens, tokens)));
        lines.extend((!self.classes.is_empty()).then(|| shares("class", &self.classes, rows)));

        let first_rows = (0..rows.min(SHOWN_ROWS)).map(|row| {
            let text = sequence(data, row);
            let label = data.labels.as_ref().map(|labels| labels.name(row).to_owned());
            [data.ids[row].to_owned()].into_iter().chain(label).chain([text]).collect()
        });
        let header: &[&str] =
            if data.labels.is_some() { &["id", "label", "sequence"] } else { &["id", "sequence"] };
        lines.push(table(header, first_rows));
        lines.join("\n")
    }
}

fn shares(kind: &str, counts: &[(&str, usize)], total: usize) -> String {
    let row = |name: &str, count: usize| {
        vec![name.to_owned(), count.to_string(), percent(count as f64 / total as f64)]
    };
    let (shown, rest) = counts.split_at(counts.len().min(SHOWN_NAMES));
    let more = (!rest.is_empty())
        .then(|| row(&format!("({} more)", rest.len()), rest.iter().map(|entry| entry.1).sum()));
    table(
        &[kind, "count", "share"],
        shown.iter().map(|&(name, count)| row(name, count)).chain(more),
    )
}

/// Every row, with a separator between the tokens that none of them holds.
fn write_rows(path: &Path, data: &Data) -> Result<()> {
    let is_free = |separator: &&str| {
        let mark = if *separator == " " { separator } else { separator.trim() };
        !data.alphabet.tokens().iter().any(|token| token.contains(mark))
    };
    let separator = [" ", " > ", " | ", " ; "].into_iter().find(is_free).unwrap_or(" → ");
    let mut out = ResultTable::create(path)?;
    out.append(data, &["sequence"], |writer, row| {
        writer.text(&data.alphabet.join(&data.sequences[row], separator))
    })?;
    out.finish()
}

#[test]
fn a_model_is_described_with_its_text_made_safe() {
    use seqlore::{Classes, Classifier, Context, Fitted, Sequences, classification::Method};

    let context = Context::seeded(7);
    let (alphabet, rows) = Sequences::from_words(["a b", "a b b", "c", "b c"]);
    let model = Method::default().fit(&rows, &[0, 0, 1, 1], None, &context).unwrap();
    let classes = ["fine", "\x1b[2Jbroken"];
    let model = Model::new(Fitted::Classifier(Classes::new(model, classes)), alphabet, &context);
    let fields = model_fields(&model, 1);
    assert_eq!(fields["kind"], "classifier");
    assert_eq!([&fields["seed"], &fields["classes"], &fields["alphabet"]], [7, 2, 3]);
    assert!(model_summary(&model, 1).contains(r"Classes: 2 (fine, \u{1b}[2Jbroken)"));
}
