//! A fitted classifier or clustering with all that it needs to read and label new files.

mod fitted;
mod predictions;

use std::path::Path;

use seqlore_classify::Familiarity;
use seqlore_core::labels::NOISE;
use seqlore_core::{Alphabet, Context, Result, Symbol, saved};
use seqlore_io::{Data, Layout, Options, model};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize, de};

pub use self::fitted::{Classes, Clusters, Fitted, Labeller};
pub use self::predictions::Predictions;

/// The kind under which a `Model<Fitted>` is saved.
const OWN_KIND: &str = "seqlore";

/// What `--save` writes and `predict` reads.
///
/// A model of your own components is a `Model<Classes<M>>` or a `Model<Clusters<M>>`, which
/// [`save_as`](Self::save_as) writes.
///
/// ```
/// use seqlore::classification::Method;
/// use seqlore::{Classes, Classifier, Context, Fitted, Model, Sequences};
///
/// let context = Context::default();
/// let (alphabet, rows) = Sequences::from_words(["log in", "log in pay", "crash", "in crash"]);
/// let model = Method::default().fit(&rows, &[0, 0, 1, 1], None, &context)?;
/// let fitted = Fitted::Classifier(Classes::new(model, ["fine", "broken"]));
/// let model = Model::new(fitted, alphabet, &context);
///
/// let (alphabet, new) = Sequences::from_words(["sudden crash", "hello"]);
/// let predictions = model.predict(&alphabet, new, &context)?;
/// assert_eq!((predictions.labels[0], predictions.unknown), (1, vec![false, true]));
/// # Ok::<(), seqlore::Error>(())
/// ```
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Model<F = Fitted> {
    /// The version of seqlore that fitted it.
    pub version: String,
    /// The seed of the fit.
    pub seed: u64,
    /// The method and its parameters, as (name, value) pairs for a person.
    pub parameters: Vec<(String, String)>,
    /// The request that made it, as JSON, if it came from the command or from `seqlore-tasks`.
    #[serde(deserialize_with = "saved::since_v2")]
    pub request: Option<String>,
    /// The tokens of the training data, and any further states of a table of costs.
    pub alphabet: Alphabet,
    /// The symbols, in order, that only rows which took no part in the fit held.
    #[serde(deserialize_with = "sorted_symbols")]
    unfitted: Vec<Symbol>,
    /// How the training file was read, if there was one.
    pub layout: Option<Layout>,
    /// What the training rows are like. Without it, only a row with no known token is unfamiliar.
    #[serde(deserialize_with = "saved::since_v2")]
    pub familiarity: Option<Familiarity>,
    /// The classifier or clustering.
    pub fitted: F,
}

fn sorted_symbols<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Symbol>, D::Error> {
    let symbols = Vec::deserialize(deserializer)?;
    let disorder = || de::Error::custom("its unfitted symbols are out of order");
    symbols.is_sorted().then_some(symbols).ok_or_else(disorder)
}

impl<F: Labeller> Model<F> {
    /// A model of rows that were written in `alphabet`.
    pub fn new(fitted: F, alphabet: Alphabet, context: &Context) -> Self {
        Self {
            version: env!("CARGO_PKG_VERSION").to_owned(),
            seed: context.seed(),
            parameters: Vec::new(),
            request: None,
            alphabet,
            unfitted: Vec::new(),
            layout: None,
            familiarity: None,
            fitted,
        }
    }

    /// A model of `data`, which remembers how that was read and what its rows are like.
    pub fn of(fitted: F, data: &Data, context: &Context) -> Self {
        let labels = match data.labels.as_ref().filter(|_| fitted.classes().is_some()) {
            Some(classes) => classes.of_row.iter().map(|class| class.unwrap_or(NOISE)).collect(),
            None => vec![0; data.sequences.len()],
        };
        Self::of_groups(fitted, data, &labels, context)
    }

    /// As [`of`](Self::of), given the class or cluster of each row. Even the smallest group then
    /// stays familiar, and rows labelled [`NOISE`] do not.
    pub fn of_groups(fitted: F, data: &Data, labels: &[usize], context: &Context) -> Self {
        // An exact context would keep every row in the model.
        let sampling = Context::seeded(context.seed());
        let weights = data.scaled_weights().ok().flatten();
        let (rows, bases) = (&data.sequences, fitted.nucleotides());
        Self {
            layout: Some(data.layout.clone()),
            unfitted: unfitted_symbols(data, fitted.classes().is_some()),
            familiarity: Familiarity::fit_as(rows, bases, labels, weights.as_deref(), &sampling)
                .ok(),
            ..Self::new(fitted, data.alphabet.clone(), context)
        }
    }

    /// The options with which to read a new file as the training file was read.
    pub fn options(&self) -> Options {
        Options { like: self.layout.clone(), ..Options::default() }
    }
}

impl<F> Model<F> {
    /// Writes the model file atomically, under a name of your choice for this `kind` of model.
    ///
    /// Give each type its own name, such as `"dice-svm 1"`, and a new one when its fields change.
    pub fn save_as(&self, path: impl AsRef<Path>, kind: &str) -> seqlore_io::Result<()>
    where
        F: Serialize,
    {
        model::save_as(path, kind, self)
    }

    /// Reads and checks a model file, which must have been [saved as](Self::save_as) this `kind`.
    pub fn load_as(path: impl AsRef<Path>, kind: &str) -> seqlore_io::Result<Self>
    where
        F: DeserializeOwned,
    {
        model::load_as(path, kind)
    }
}

impl Model {
    /// Writes the model file atomically, as the command does.
    pub fn save(&self, path: impl AsRef<Path>) -> seqlore_io::Result<()> {
        self.save_as(path, OWN_KIND)
    }

    /// Reads and checks a model file from [`save`](Self::save) or the command.
    pub fn load(path: impl AsRef<Path>) -> seqlore_io::Result<Self> {
        Self::load_as(path, OWN_KIND)
    }
}

/// The symbols that occur only in rows of weight 0 or, if the fit `needs_labels`, without a label.
fn unfitted_symbols(data: &Data, needs_labels: bool) -> Vec<Symbol> {
    let labels = data.labels.as_ref().filter(|_| needs_labels);
    let takes_part = |row: &usize| {
        labels.is_none_or(|labels| labels.of_row[*row].is_some())
            && data.weights.as_ref().is_none_or(|weights| weights[*row] > 0.0)
    };
    let rows = 0..data.sequences.len();
    if rows.clone().all(|row| takes_part(&row)) {
        return Vec::new();
    }
    let mut is_held = vec![false; data.alphabet.len()];
    for &symbol in rows.filter(takes_part).flat_map(|row| &data.sequences[row]) {
        is_held[symbol as usize] = true;
    }
    (0..).zip(is_held).filter_map(|(symbol, is_held)| (!is_held).then_some(symbol)).collect()
}
