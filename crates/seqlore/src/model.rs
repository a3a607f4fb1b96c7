//! A fitted classifier or clustering with all that it needs to read and label new files.

use std::path::Path;

use seqlore_core::{Alphabet, Context, Dense, Predict, Result, Sequences, labels};
use seqlore_io::{Data, Layout, model};
use serde::{Deserialize, Serialize};

use crate::batches::in_batches;
use crate::clustering::Assign;
use crate::{classification, clustering};

/// Rows scored at a time, which bounds the memory of a prediction.
const BATCH: usize = 1 << 14;

/// What `--save` writes and `predict` reads.
///
/// To save components of your own, pass them to [`io::model::save`](seqlore_io::model::save).
///
/// ```
/// use seqlore::classification::Method;
/// use seqlore::{Classifier, Context, Fitted, Model, Sequences};
///
/// let context = Context::default();
/// let (alphabet, rows) = Sequences::from_words(["log in", "log in pay", "crash", "in crash"]);
/// let classes = vec!["fine".to_owned(), "broken".to_owned()];
/// let model = Method::default().fit(&rows, &[0, 0, 1, 1], None, &context)?;
/// let model = Model::new(Fitted::Classifier { model, classes }, alphabet, &context);
///
/// let (alphabet, new) = Sequences::from_words(["sudden crash", "hello"]);
/// let predictions = model.predict(&alphabet, new, &context)?;
/// assert_eq!((predictions.labels[0], predictions.unknown), (1, vec![false, true]));
/// # Ok::<(), seqlore::Error>(())
/// ```
#[derive(Serialize, Deserialize)]
pub struct Model {
    /// The version of seqlore that fitted it.
    pub version: String,
    /// The seed of the fit.
    pub seed: u64,
    /// The method and its parameters, as (name, value) pairs for a person.
    pub parameters: Vec<(String, String)>,
    /// The tokens of the training data.
    pub alphabet: Alphabet,
    /// How the training file was read, if there was one.
    pub layout: Option<Layout>,
    /// The classifier or clustering.
    pub fitted: Fitted,
}

/// The part of a [`Model`] that labels rows.
#[derive(Serialize, Deserialize)]
pub enum Fitted {
    /// A classifier.
    Classifier {
        /// The fitted method.
        model: classification::MethodModel,
        /// The name of each class.
        classes: Vec<String>,
    },
    /// A clustering.
    Clustering {
        /// The fitted method.
        model: clustering::MethodModel,
        /// The number of clusters.
        k: usize,
    },
}

/// What a [`Model`] says of each row.
#[derive(Clone, Debug, Default)]
pub struct Predictions {
    /// Its class or cluster, from 0.
    pub labels: Vec<usize>,
    /// A classifier's score for that class.
    pub scores: Option<Vec<f32>>,
    /// Whether the model knows none of its tokens, so that its label is a guess.
    pub unknown: Vec<bool>,
}

impl Model {
    /// A model of rows that were written in `alphabet`.
    pub fn new(fitted: Fitted, alphabet: Alphabet, context: &Context) -> Self {
        let version = env!("CARGO_PKG_VERSION").to_owned();
        Self {
            version,
            seed: context.seed(),
            parameters: Vec::new(),
            alphabet,
            layout: None,
            fitted,
        }
    }

    /// A model of `data`, which remembers how that was read.
    pub fn of(
        fitted: Fitted,
        data: &Data,
        parameters: Vec<(String, String)>,
        context: &Context,
    ) -> Self {
        let layout = Some(data.layout.clone());
        Self { layout, parameters, ..Self::new(fitted, data.alphabet.clone(), context) }
    }

    /// Writes the model file atomically.
    pub fn save(&self, path: impl AsRef<Path>) -> seqlore_io::Result<()> {
        model::save(path, self)
    }

    /// Reads and checks a model file.
    pub fn load(path: impl AsRef<Path>) -> seqlore_io::Result<Self> {
        model::load(path)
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
        let known = |symbol: &u32| (*symbol as usize) < self.alphabet.len();
        let unknown = rows.iter().map(|row| !row.iter().any(known)).collect();
        let (labels, scores) = match &self.fitted {
            Fitted::Clustering { model, .. } => (model.assign(&rows, context)?, None),
            Fitted::Classifier { model, .. } => {
                let best = |scores: Dense| -> Vec<(usize, f32)> {
                    let labelled = scores.outer_iter().map(|row| (labels::argmax(row), row));
                    labelled.map(|(label, row)| (label, row[label])).collect()
                };
                let label =
                    |rows: &Sequences, context: &Context| model.scores(rows, context).map(best);
                let (labels, scores) =
                    in_batches(&rows, BATCH, context, label)?.into_iter().unzip();
                (labels, Some(scores))
            }
        };
        Ok(Predictions { labels, scores, unknown })
    }
}
