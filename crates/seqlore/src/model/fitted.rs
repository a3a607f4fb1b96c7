//! The part of a [`Model`](super::Model) that labels rows.

use seqlore_core::{Context, Dense, Error, Predict, Result, Sequences, in_batches, labels};
use seqlore_segment::Nucleotides;
use serde::{Deserialize, Deserializer, Serialize, de};

use crate::clustering::Assign;
use crate::{classification, clustering};

/// Rows scored at a time, which bounds the memory of a prediction.
const BATCH: usize = 1 << 14;
const MOST_CLUSTERS: usize = 1 << 24;

/// What a [`Model`](super::Model) can hold: [`Classes`], [`Clusters`], or [`Fitted`] for either.
pub trait Labeller {
    /// The class or cluster of each row, and a classifier's score for it.
    fn label(&self, rows: &Sequences, context: &Context) -> Result<(Vec<usize>, Option<Vec<f32>>)>;

    /// A classifier's score for each row and class.
    fn class_scores(&self, _rows: &Sequences, _context: &Context) -> Result<Dense> {
        Err(Error::data("only a classifier has a score for each class"))
    }

    /// The name of each label. Clusters are numbered from 1.
    fn label_names(&self) -> Vec<String>;

    /// The names of the classes, if it is a classifier.
    fn classes(&self) -> Option<&[String]>;

    /// How it reads rows, if as DNA or RNA. A row's novelty is judged likewise.
    fn nucleotides(&self) -> Option<Nucleotides> {
        None
    }
}

/// Any fitted classifier, with the names of its classes.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Classes<M = classification::MethodModel> {
    /// The fitted method.
    pub model: M,
    /// The name of each class.
    pub names: Vec<String>,
}

/// Any fitted clustering, with its number of clusters.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Clusters<M = clustering::MethodModel> {
    /// The fitted method.
    pub model: M,
    /// The number of clusters.
    #[serde(deserialize_with = "checked_count")]
    pub k: usize,
}

/// Each cluster gets a name, so a count that no data could give must not be believed.
fn checked_count<'de, D: Deserializer<'de>>(deserializer: D) -> Result<usize, D::Error> {
    match usize::deserialize(deserializer)? {
        k @ ..=MOST_CLUSTERS => Ok(k),
        k => Err(de::Error::custom(format!("it claims {k} clusters"))),
    }
}

/// One of seqlore's own methods, as the command saves it.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Fitted {
    /// A classifier.
    Classifier(Classes),
    /// A clustering.
    Clustering(Clusters),
}

impl<M> Classes<M> {
    /// A `model` whose class `i` is called `names[i]`.
    pub fn new(model: M, names: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        Self { model, names: names.into_iter().map(|name| name.as_ref().to_owned()).collect() }
    }
}

impl<M> Clusters<M> {
    /// A `model` of `k` clusters.
    pub fn new(model: M, k: usize) -> Self {
        Self { model, k }
    }
}

impl<M: Predict<Sequences>> Labeller for Classes<M> {
    fn label(&self, rows: &Sequences, context: &Context) -> Result<(Vec<usize>, Option<Vec<f32>>)> {
        let label = |rows: &Sequences, context: &Context| {
            let scores = self.class_scores(rows, context)?;
            let labelled = scores.outer_iter().map(|row| (labels::argmax(row), row));
            Ok(labelled.map(|(label, row)| (label, row[label])).collect())
        };
        let (labels, scores) = in_batches(rows, BATCH, context, label)?.into_iter().unzip();
        Ok((labels, Some(scores)))
    }

    fn class_scores(&self, rows: &Sequences, context: &Context) -> Result<Dense> {
        let scores = self.model.scores(rows, context)?;
        Error::check_len("rows of scores", scores.nrows(), rows.len())?;
        let (classes, names) = (scores.ncols(), self.names.len());
        if !(1..=names).contains(&classes) {
            return Err(Error::data(format!("{names} names do not fit {classes} classes")));
        }
        Ok(scores)
    }

    fn label_names(&self) -> Vec<String> {
        self.names.clone()
    }

    fn classes(&self) -> Option<&[String]> {
        Some(&self.names)
    }
}

impl<M: Assign> Labeller for Clusters<M> {
    fn label(&self, rows: &Sequences, context: &Context) -> Result<(Vec<usize>, Option<Vec<f32>>)> {
        let clusters = self.model.assign(rows, context)?;
        labels::check_assigned(&clusters, rows.len(), self.k)?;
        Ok((clusters, None))
    }

    fn label_names(&self) -> Vec<String> {
        (1..=self.k).map(|number| number.to_string()).collect()
    }

    fn classes(&self) -> Option<&[String]> {
        None
    }
}

impl Fitted {
    fn inner(&self) -> &dyn Labeller {
        match self {
            Self::Classifier(classes) => classes,
            Self::Clustering(clusters) => clusters,
        }
    }
}

impl Labeller for Fitted {
    fn label(&self, rows: &Sequences, context: &Context) -> Result<(Vec<usize>, Option<Vec<f32>>)> {
        self.inner().label(rows, context)
    }

    fn class_scores(&self, rows: &Sequences, context: &Context) -> Result<Dense> {
        self.inner().class_scores(rows, context)
    }

    fn label_names(&self) -> Vec<String> {
        self.inner().label_names()
    }

    fn classes(&self) -> Option<&[String]> {
        self.inner().classes()
    }

    fn nucleotides(&self) -> Option<Nucleotides> {
        use {classification::MethodModel as Classifier, clustering::MethodModel as Clusterer};
        match self {
            Self::Classifier(Classes { model: Classifier::Auto(it), .. }) => it.nucleotides(),
            Self::Clustering(Clusters { model: Clusterer::Auto(it), .. }) => it.nucleotides(),
            Self::Classifier(Classes { model: Classifier::EitherStrand(it), .. }) => {
                Some(it.nucleotides)
            }
            Self::Clustering(Clusters { model: Clusterer::EitherStrand(it), .. }) => {
                Some(it.nucleotides)
            }
            _ => None,
        }
    }
}
