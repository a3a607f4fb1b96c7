//! Sparse linear classifiers, alone or over several views of a sequence.
//!
//! [`LinearSvm`] fits a sparse matrix. [`Blend`] takes encoders, weighs them with a [`Mixture`], fits
//! them side by side, and gives probabilities through a [`Calibration`].
//!
//! ```
//! use seqlore_classify::linear::{Blend, SimilarityView};
//! use seqlore_classify::{Classifier, Context, Predict, Sequences, Similarity, Symbol};
//!
//! #[derive(Clone)]
//! struct SameAt(usize);
//! impl Similarity for SameAt {
//!     fn score(&self, a: &[Symbol], b: &[Symbol]) -> f64 {
//!         f64::from(a.get(self.0) == b.get(self.0))
//!     }
//! }
//!
//! let (_, rows) = Sequences::from_chars(["ax", "bx", "cx", "ay", "by", "cy"]);
//! let (labels, context) = ([0, 0, 0, 1, 1, 1], Context::default());
//! let views = Vec::from([0, 1].map(|place| SimilarityView::new(SameAt(place), 6)));
//! let model = Blend::new(views).fit(&rows, &labels, None, &context)?;
//! assert_eq!(model.predict(&rows, &context)?, labels);
//! assert_eq!(model.views()[0].candidate, 1);
//! # Ok::<(), seqlore_classify::Error>(())
//! ```

mod augmentation;
mod blend;
mod blend_model;
mod calibration;
mod contrast;
mod features;
mod fitting;
mod landmarks;
mod markers;
mod mixture;
mod model;
mod relevance;
mod sample;
mod saved;
mod skill;
mod solver;
mod svm;
mod targets;
#[cfg(test)]
mod tests;
mod v1;
mod view;
mod weighing;

pub use blend::Blend;
pub use blend_model::{BlendModel, Chosen};
pub use calibration::Calibration;
pub use landmarks::{SimilarityView, SimilarityViewModel};
pub use markers::Marker;
pub use mixture::Mixture;
pub use model::LinearModel;
pub use svm::LinearSvm;
pub use view::{FeatureRows, View, WriteRows};
