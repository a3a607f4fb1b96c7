//! The traits of components that learn. Parameters and fitted models are different types, so an
//! unfitted model cannot exist. Labels are numbers from 0, and weights act as counts.

use std::sync::Arc;

use crate::{Alphabet, Context, Dense, Result, Sequences, Similarity, labels};

/// Learns how to turn sequences into features.
pub trait Encoder: Send + Sync {
    /// The fitted encoder.
    type Model: Encode;

    /// Learns from `rows`. A supervised encoder fails without `labels`; others ignore them.
    fn fit(
        &self,
        rows: &Sequences,
        labels: Option<&[usize]>,
        weights: Option<&[f64]>,
        context: &Context,
    ) -> Result<Self::Model>;
}

/// A fitted [`Encoder`].
pub trait Encode: Send + Sync {
    /// The matrix that it gives, usually [`Dense`] or [`Sparse`](crate::Sparse).
    type Features;

    /// A row of features for each sequence. A symbol unseen in training matches nothing.
    fn encode(&self, rows: &Sequences, context: &Context) -> Result<Self::Features>;

    /// A name for each column.
    fn feature_names(&self, alphabet: &Alphabet) -> Vec<String>;
}

/// Learns classes from rows of type `X`: a matrix, or [`Sequences`] themselves.
pub trait Classifier<X>: Send + Sync {
    /// The fitted classifier.
    type Model: Predict<X>;

    /// Learns from `rows` and their classes.
    fn fit(
        &self,
        rows: &X,
        labels: &[usize],
        weights: Option<&[f64]>,
        context: &Context,
    ) -> Result<Self::Model>;
}

/// A fitted [`Classifier`].
pub trait Predict<X>: Send + Sync {
    /// A score for each row and class; higher is likelier. There is a column for each class up
    /// to the largest label seen in training.
    fn scores(&self, rows: &X, context: &Context) -> Result<Dense>;

    /// The class with the highest score; the lowest class wins a tie.
    fn predict(&self, rows: &X, context: &Context) -> Result<Vec<usize>> {
        Ok(self.scores(rows, context)?.rows().into_iter().map(labels::argmax).collect())
    }
}

/// Groups rows of type `X`: features, distances, or [`Sequences`] themselves.
pub trait Clusterer<X>: Send + Sync {
    /// The labels, and whatever else the method finds: a dendrogram, medoids or a tree.
    type Output: Partition;

    /// Groups `rows` into `k` clusters.
    fn cluster(
        &self,
        rows: &X,
        k: usize,
        weights: Option<&[f64]>,
        context: &Context,
    ) -> Result<Self::Output>;
}

/// The result of a [`Clusterer`].
pub trait Partition {
    /// The cluster of each row.
    fn labels(&self) -> &[usize];
}

impl Partition for Vec<usize> {
    fn labels(&self) -> &[usize] {
        self
    }
}

/// Chooses the sequences that others are compared with to make features.
pub trait SelectReferences: Send + Sync {
    /// Picks among `rows`, or makes up new sequences such as patterns.
    fn select(
        &self,
        rows: &Sequences,
        labels: Option<&[usize]>,
        weights: Option<&[f64]>,
        similarity: &dyn Similarity,
        context: &Context,
    ) -> Result<References>;
}

/// What a [`SelectReferences`] chose. Plain [`Sequences`] convert with `into`.
#[derive(Clone, Debug, PartialEq)]
pub struct References {
    /// The references.
    pub sequences: Sequences,
    /// How many copies each stands for, so that collapsing equal rows changes no result.
    pub multiplicities: Vec<f64>,
}

impl From<Sequences> for References {
    fn from(sequences: Sequences) -> Self {
        Self { multiplicities: vec![1.0; sequences.len()], sequences }
    }
}

/// Rates a test that splits a node of a pattern tree.
pub trait SplitScore: Send + Sync {
    /// Higher is better. For each cluster or class, `sizes` is its weight in the node and `hits`
    /// the part of it that passes the test. NaN rules the test out.
    fn score(&self, hits: &[f64], sizes: &[f64]) -> f64;
}

/// Lets components of different types share a list, as `&dyn`, `Box<dyn>` or `Arc<dyn>`.
macro_rules! forward_components {
    ($($pointer:ty),*) => {$(
        impl<T: SplitScore + ?Sized> SplitScore for $pointer {
            fn score(&self, hits: &[f64], sizes: &[f64]) -> f64 {
                (**self).score(hits, sizes)
            }
        }

        impl<T: SelectReferences + ?Sized> SelectReferences for $pointer {
            fn select(
                &self,
                rows: &Sequences,
                labels: Option<&[usize]>,
                weights: Option<&[f64]>,
                similarity: &dyn Similarity,
                context: &Context,
            ) -> Result<References> {
                (**self).select(rows, labels, weights, similarity, context)
            }
        }

        impl<X, T: Clusterer<X> + ?Sized> Clusterer<X> for $pointer {
            type Output = T::Output;

            fn cluster(
                &self,
                rows: &X,
                k: usize,
                weights: Option<&[f64]>,
                context: &Context,
            ) -> Result<Self::Output> {
                (**self).cluster(rows, k, weights, context)
            }
        }
    )*};
}

forward_components!(&T, Box<T>, Arc<T>);
