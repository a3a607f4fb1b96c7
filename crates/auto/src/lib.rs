//! seqlore's default methods. No one measure suits all sequences, so each of them looks at the rows
//! through several views and weighs the views by the data.
//!
//! ```
//! use seqlore_auto::{Classifier, Context, Predict, Sequences, classification::Auto};
//!
//! let (_, rows) = Sequences::from_chars(["xab", "aby", "zabz", "xba", "bay", "zbaz"]);
//! let (labels, context) = ([0, 0, 0, 1, 1, 1], Context::default());
//! let model = Auto::default().fit(&rows, &labels, None, &context)?;
//! assert_eq!(model.predict(&rows, &context)?, labels);
//! # Ok::<(), seqlore_auto::Error>(())
//! ```

pub mod classification;
pub mod clustering;
mod tree;

pub use seqlore_clustering::{Assign, ClusterMethod, Job};
pub use seqlore_core::{
    Alphabet, Classifier, Clusterer, Context, Error, Predict, Result, Sequences, Symbol,
};
pub use tree::Tree;
