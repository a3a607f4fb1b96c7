//! Every built-in encoder as one type, for handing features to other tools.
//!
//! ```
//! use seqlore::embedding::Method;
//! use seqlore::segment::grams::Grams;
//! use seqlore::{Context, Encode, Encoder, Sequences};
//!
//! let context = Context::default();
//! let (alphabet, rows) = Sequences::from_words(["tea tea milk", "milk"]);
//! let fitted = Method::Grams(Grams::ngrams(1)).fit(&rows, None, None, &context)?;
//! assert_eq!(fitted.feature_names(&alphabet), ["milk", "tea"]);
//! assert_eq!(fitted.encode(&rows, &context)?.get(0, 1), Some(&2.0));
//! # Ok::<(), seqlore::Error>(())
//! ```

use seqlore_core::{
    Alphabet, Context, Dense, Encode, Encoder, IntoSparse, Result, Sequences, Sparse,
};
use seqlore_forest::ForestEncoder;
use seqlore_kernels::AnyMeasure;
use seqlore_mining::{Miner, PatternSimilarity, RuleMiner};
use seqlore_segment::grams::Grams;
use seqlore_select::patterns::MinedPatterns;
use seqlore_select::random::RandomSubsequences;
use seqlore_select::{AnySelector, ReferenceEncoder};

/// An encoder with its parameters.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Method {
    /// N-grams, gapped pairs or positions.
    Grams(Grams),
    /// nTreeClus's counts of leaves or nodes.
    Forest(ForestEncoder),
    /// Similarities to some of the rows.
    References(ReferenceEncoder<AnySelector, AnyMeasure>),
    /// Similarities to random subsequences, as in ISCT.
    Subsequences(ReferenceEncoder<RandomSubsequences, AnyMeasure>),
    /// Whether a row holds each mined pattern.
    Patterns(Miner),
}

/// A fitted [`Method`].
#[non_exhaustive]
pub enum MethodModel {
    /// An encoder whose features are mostly zeros.
    Sparse(Box<dyn Encode<Features = Sparse>>),
    /// An encoder of similarities.
    Dense(Box<dyn Encode<Features = Dense>>),
}

impl Method {
    /// The most rows worth fitting on. More would cost much and change the features little.
    pub fn most_rows(&self) -> usize {
        if matches!(self, Self::Grams(_)) { 100_000 } else { 10_000 }
    }
}

impl Encoder for Method {
    type Model = MethodModel;

    fn fit(
        &self,
        rows: &Sequences,
        labels: Option<&[usize]>,
        weights: Option<&[f64]>,
        context: &Context,
    ) -> Result<MethodModel> {
        use MethodModel::{Dense, Sparse};
        Ok(match self {
            Self::Grams(encoder) => Sparse(Box::new(encoder.fit(rows, labels, weights, context)?)),
            Self::Forest(encoder) => Sparse(Box::new(encoder.fit(rows, labels, weights, context)?)),
            Self::References(encoder) => {
                Dense(Box::new(encoder.fit(rows, labels, weights, context)?))
            }
            Self::Subsequences(encoder) => {
                Dense(Box::new(encoder.fit(rows, labels, weights, context)?))
            }
            Self::Patterns(miner) => {
                let patterns =
                    MinedPatterns::new(RuleMiner { miner: miner.clone(), constraints: Vec::new() });
                let encoder =
                    ReferenceEncoder::new(patterns, PatternSimilarity::Presence(miner.gaps));
                Dense(Box::new(encoder.fit(rows, None, weights, context)?))
            }
        })
    }
}

impl Encode for MethodModel {
    type Features = Sparse;

    fn encode(&self, rows: &Sequences, context: &Context) -> Result<Sparse> {
        match self {
            Self::Sparse(model) => model.encode(rows, context),
            Self::Dense(model) => Ok(model.encode(rows, context)?.into_sparse()),
        }
    }

    fn feature_names(&self, alphabet: &Alphabet) -> Vec<String> {
        match self {
            Self::Sparse(model) => model.feature_names(alphabet),
            Self::Dense(model) => model.feature_names(alphabet),
        }
    }
}
