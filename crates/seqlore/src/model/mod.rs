//! A fitted classifier or clustering with all that it needs to read and label new files.

mod fitted;

use std::path::Path;

use seqlore_core::{Alphabet, Context, Result, Sequences, Symbol};
use seqlore_io::{Data, Layout, Options, model};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

pub use self::fitted::{Classes, Clusters, Fitted, Labeller};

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
    /// The tokens of the training data, and any further states of a table of costs.
    pub alphabet: Alphabet,
    /// The symbols, in order, that only rows which took no part in the fit held.
    unfitted: Vec<Symbol>,
    /// How the training file was read, if there was one.
    pub layout: Option<Layout>,
    /// The classifier or clustering.
    pub fitted: F,
}

/// What a [`Model`] says of each row.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Predictions {
    /// Its class or cluster, from 0.
    pub labels: Vec<usize>,
    /// A classifier's score for that class.
    pub scores: Option<Vec<f32>>,
    /// Whether the model knows none of its tokens, so that its label is a guess.
    pub unknown: Vec<bool>,
}

impl<F: Labeller> Model<F> {
    /// A model of rows that were written in `alphabet`.
    pub fn new(fitted: F, alphabet: Alphabet, context: &Context) -> Self {
        Self {
            version: env!("CARGO_PKG_VERSION").to_owned(),
            seed: context.seed(),
            parameters: Vec::new(),
            alphabet,
            unfitted: Vec::new(),
            layout: None,
            fitted,
        }
    }

    /// A model of `data`, which remembers how that was read.
    pub fn of(fitted: F, data: &Data, context: &Context) -> Self {
        let unfitted = unfitted_symbols(data, fitted.classes().is_some());
        let layout = Some(data.layout.clone());
        Self { layout, unfitted, ..Self::new(fitted, data.alphabet.clone(), context) }
    }

    /// The options with which to read a new file as the training file was read.
    pub fn options(&self) -> Options {
        Options { like: self.layout.clone(), ..Options::default() }
    }

    /// Labels `rows`, which are written in their own `alphabet`.
    pub fn predict(
        &self,
        alphabet: &Alphabet,
        mut rows: Sequences,
        context: &Context,
    ) -> Result<Predictions> {
        let respelled = self.layout.as_ref().map(|layout| layout.respell(alphabet, &self.alphabet));
        self.alphabet.adopt(respelled.as_ref().unwrap_or(alphabet), &mut rows);
        let known = |symbol: &Symbol| {
            (*symbol as usize) < self.alphabet.len() && self.unfitted.binary_search(symbol).is_err()
        };
        let unknown = rows.iter().map(|row| !row.iter().any(known)).collect();
        let (labels, scores) = self.fitted.label(&rows, context)?;
        Ok(Predictions { labels, scores, unknown })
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
