//! The part of a [`Model`](super::Model) that labels rows.

use seqlore_core::{Context, Dense, Error, Predict, Result, Sequences, labels};
use serde::{Deserialize, Serialize};

use crate::clustering::Assign;
use crate::{classification, clustering};
use seqlore_core::in_batches;

/// Rows scored at a time, which bounds the memory of a prediction.
const BATCH: usize = 1 << 14;

/// What a [`Model`](super::Model) can hold: [`Classes`], [`Clusters`], or [`Fitted`] for either.
pub trait Labeller {
    /// The class or cluster of each row, and a classifier's score for it.
    fn label(&self, rows: &Sequences, context: &Context) -> Result<(Vec<usize>, Option<Vec<f32>>)>;

    /// The name of each label. Clusters are numbered from 1.
    fn label_names(&self) -> Vec<String>;

    /// The names of the classes, if it is a classifier.
    fn classes(&self) -> Option<&[String]>;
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
    pub k: usize,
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
        let best = |scores: Dense| -> Result<Vec<(usize, f32)>> {
            let (classes, names) = (scores.ncols(), self.names.len());
            if !(1..=names).contains(&classes) {
                return Err(Error::data(format!("{names} names do not fit {classes} classes")));
            }
            let labelled = scores.outer_iter().map(|row| (labels::argmax(row), row));
            Ok(labelled.map(|(label, row)| (label, row[label])).collect())
        };
        let label = |rows: &Sequences, context: &Context| best(self.model.scores(rows, context)?);
        let (labels, scores) = in_batches(rows, BATCH, context, label)?.into_iter().unzip();
        Ok((labels, Some(scores)))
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
        Ok((self.model.assign(rows, context)?, None))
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

    fn label_names(&self) -> Vec<String> {
        self.inner().label_names()
    }

    fn classes(&self) -> Option<&[String]> {
        self.inner().classes()
    }
}
