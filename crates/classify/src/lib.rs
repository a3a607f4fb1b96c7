//! Classifiers, pipelines and cross-validation.
//!
//! [`Svm`], [`Knn`], [`NaiveBayes`] and [`DecisionTree`] learn from dense features, and those in
//! [`linear`] from sparse ones. All take weights, which act as counts, and give scores. A
//! [`Pipeline`] puts an encoder before one, and [`CrossValidation`] scores any classifier of
//! sequences. [`Familiarity`] tells when a row is unlike all that a model was fitted on. With the
//! `smartcore` feature, `Smartcore` adapts that library's classifiers.
//!
//! It re-exports what it needs of `seqlore-core`, so it can be your only dependency.
//!
//! ```
//! use seqlore_classify::{CrossValidation, Pipeline, Svm};
//! use seqlore_classify::{Alphabet, Context, Dense, Encode, Encoder, Result, Sequences};
//!
//! struct Length;
//!
//! impl Encoder for Length {
//!     type Model = Length;
//!     fn fit(&self, _: &Sequences, _: Option<&[usize]>, _: Option<&[f64]>, _: &Context) -> Result<Length> {
//!         Ok(Length)
//!     }
//! }
//!
//! impl Encode for Length {
//!     type Features = Dense;
//!     fn encode(&self, rows: &Sequences, _: &Context) -> Result<Dense> {
//!         Ok(Dense::from_shape_fn((rows.len(), 1), |(row, _)| rows[row].len() as f32))
//!     }
//!     fn feature_names(&self, _: &Alphabet) -> Vec<String> {
//!         vec!["length".into()]
//!     }
//! }
//!
//! let (_, rows) = Sequences::from_chars(["a", "b", "ab", "ababab", "bbbbbbb", "aaaaaab"]);
//! let (pipeline, labels) = (Pipeline::new(Length, Svm::default()), [0, 0, 0, 1, 1, 1]);
//! let scores = CrossValidation::default().run(&pipeline, &rows, &labels, None, &Context::default())?;
//! assert_eq!(scores.accuracy, 1.0);
//! # Ok::<(), seqlore_classify::Error>(())
//! ```

#[cfg(feature = "smartcore")]
mod adapter;
mod any;
mod explain;
mod familiarity;
mod knn;
pub mod linear;
mod naive_bayes;
mod pipeline;
mod saved;
mod svm;
mod training;
mod tree;
mod validation;

#[cfg(feature = "smartcore")]
pub use adapter::{Smartcore, SmartcoreModel};
pub use any::{AnyClassifier, AnyModel};
pub use explain::Explain;
pub use familiarity::Familiarity;
pub use knn::{Knn, KnnModel};
pub use naive_bayes::{NaiveBayes, NaiveBayesModel};
pub use pipeline::{Pipeline, PipelineModel};
pub use svm::{Svm, SvmModel};
pub use tree::{DecisionTree, DecisionTreeModel};
pub use validation::{
    CrossValidation, Evaluation, FoldScores, HeldOut, KeepTogether, Mistake, TestSet, draw_folds,
};

#[doc(no_inline)]
pub use seqlore_core::{
    Alphabet, Classifier, Context, Dense, Encode, Encoder, Error, Examples, Predict, Result,
    Scorer, Sequences, Similarity, Sparse, Symbol, ToDistance, ndarray, rand, sprs,
};
