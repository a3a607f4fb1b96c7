//! Counts what was read, or describes a saved model.

use seqlore::io::{Data, Layout};
use seqlore::{Distinct, Labeller, Model, Result};
use serde::{Serialize, Serializer};
use serde_json::json;

use crate::Settings;

/// How many of the commonest tokens are listed.
const LISTED_TOKENS: usize = 1000;
const FIRST_ROWS: usize = 5;
const FIRST_TOKENS: usize = 200;

/// The data in counts.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct DataOutcome<'a> {
    /// The number of rows.
    pub sequences: usize,
    /// The number of different rows.
    pub distinct: usize,
    /// The number of tokens in all rows together.
    pub tokens: usize,
    /// The number of different tokens.
    pub alphabet: usize,
    /// The number of classes.
    pub classes: usize,
    /// The rows' lengths.
    pub lengths: Lengths,
    /// Up to a thousand tokens with their counts, commonest first.
    #[serde(serialize_with = "as_object")]
    pub token_counts: Vec<(&'a str, usize)>,
    /// The classes with their rows, largest first.
    #[serde(serialize_with = "as_object")]
    pub class_counts: Vec<(&'a str, usize)>,
    /// The sum of the weights as written, if there are any.
    pub total_weight: Option<f64>,
    /// The columns that are only carried to the output.
    pub other_columns: Vec<&'a str>,
    /// The first few rows.
    pub first_rows: Vec<Row<'a>>,
    /// The name of the input's format.
    pub format: Option<String>,
    /// How the input was read, in short phrases.
    pub read_as: &'a [String],
}

/// The shortest, median and longest length.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Lengths {
    /// The shortest.
    pub min: usize,
    /// The median.
    pub median: usize,
    /// The longest.
    pub max: usize,
}

/// The start of one row.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Row<'a> {
    /// Its id.
    pub id: &'a str,
    /// Its class, if it has one.
    pub label: Option<&'a str>,
    /// Its whole length.
    pub length: usize,
    /// Up to 200 of its tokens.
    pub tokens: Vec<&'a str>,
}

/// A saved model in words.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct ModelOutcome<'a> {
    /// `classifier` or `clustering`.
    pub kind: &'static str,
    /// The version of seqlore that fitted it.
    pub version: &'a str,
    /// The version of its file's format.
    pub format_version: u32,
    /// The seed of the fit.
    pub seed: u64,
    /// The method's parameters and what the fit chose, as text.
    #[serde(serialize_with = "as_object")]
    pub parameters: Vec<(String, String)>,
    /// The request that made it, defaults included, if it holds one. It can be run again.
    pub request: Option<Settings>,
    /// A classifier's number of classes.
    pub classes: Option<usize>,
    /// Their names.
    pub class_names: Option<&'a [String]>,
    /// A clustering's number of clusters.
    pub k: Option<usize>,
    /// The number of tokens that it knows.
    pub alphabet: usize,
    /// How its input was read.
    pub input: Settings,
}

fn as_object<S: Serializer>(
    pairs: &[(impl Serialize, impl Serialize)],
    serializer: S,
) -> Result<S::Ok, S::Error> {
    serializer.collect_map(pairs.iter().map(|(name, value)| (name, value)))
}

/// Counts the rows, tokens and classes of `data`.
pub fn data(data: &Data) -> Result<DataOutcome<'_>> {
    let mut counts = vec![0; data.alphabet.len()];
    data.sequences.symbols().iter().for_each(|&symbol| counts[symbol as usize] += 1);
    let mut token_counts = ranked(data.alphabet.tokens(), counts);
    token_counts.truncate(LISTED_TOKENS);
    let class_counts =
        data.labels.as_ref().map_or(Vec::new(), |labels| ranked(&labels.classes, labels.counts()));
    let mut lengths: Vec<usize> = data.sequences.iter().map(<[_]>::len).collect();
    lengths.sort_unstable();
    let length = |place: usize| lengths.get(place).copied().unwrap_or(0);
    let first_rows = data.sequences.iter().take(FIRST_ROWS).enumerate().map(|(row, symbols)| Row {
        id: &data.ids[row],
        label: data.labels.as_ref().map(|labels| labels.name(row)).filter(|name| !name.is_empty()),
        length: symbols.len(),
        tokens: symbols
            .iter()
            .take(FIRST_TOKENS)
            .map(|&symbol| data.alphabet.token(symbol))
            .collect(),
    });
    Ok(DataOutcome {
        sequences: data.sequences.len(),
        distinct: Distinct::new(&data.sequences, None)?.rows.len(),
        tokens: data.sequences.token_count(),
        alphabet: data.alphabet.len(),
        classes: class_counts.len(),
        lengths: Lengths {
            min: length(0),
            median: length(lengths.len() / 2),
            max: data.sequences.max_len(),
        },
        token_counts,
        class_counts,
        total_weight: data.weights.as_ref().map(|weights| weights.iter().sum()),
        other_columns: data.columns.iter().map(|column| column.name.as_str()).collect(),
        first_rows: first_rows.collect(),
        format: data.layout.options().format.map(|format| format.to_string()),
        read_as: &data.description,
    })
}

fn ranked(names: &[String], counts: Vec<usize>) -> Vec<(&str, usize)> {
    let mut ranked: Vec<_> = names.iter().map(String::as_str).zip(counts).collect();
    ranked.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
    ranked
}

/// Describes a `model` whose file was of this `format_version`.
pub fn model(model: &Model, format_version: u32) -> ModelOutcome<'_> {
    let class_names = model.fitted.classes();
    let settings = model.layout.iter().flat_map(Layout::settings);
    let mut input: Settings = settings.map(|(name, value)| (name, value.into())).collect();
    // These settings can be repeated.
    if let Some(options) = model.layout.as_ref().map(Layout::options) {
        input.entry("missing").and_modify(|texts| *texts = json!(options.missing));
        input.entry("channels").and_modify(|texts| *texts = json!(options.channels));
    }
    ModelOutcome {
        kind: if class_names.is_some() { "classifier" } else { "clustering" },
        version: &model.version,
        format_version,
        seed: model.seed,
        parameters: model.parameters.clone(),
        request: model.request.as_ref().and_then(|request| serde_json::from_str(request).ok()),
        classes: class_names.map(<[_]>::len),
        class_names,
        k: class_names.is_none().then(|| model.fitted.label_names().len()),
        alphabet: model.alphabet.len(),
        input,
    }
}
