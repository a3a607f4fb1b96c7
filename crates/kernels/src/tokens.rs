//! Many rows of the caller's own tokens: strings, bytes, or slices of any `Eq + Hash` type.
//!
//! Each function numbers the tokens with a [`Codebook`], fits the measure and calls its namesake
//! in [`pairwise`]. To use the same rows again, or a table of costs, keep a codebook yourself.
//!
//! ```
//! use seqlore_kernels::{Context, Lcs, Levenshtein, tokens};
//!
//! let context = Context::default();
//! let edits = tokens::distances(&Levenshtein, ["kitten", "sitting", "mitten"], &context)?;
//! assert_eq!(edits.as_slice(), [3.0, 1.0, 3.0]);
//!
//! let common = tokens::scores(&Lcs, [["cat", "dog"]], [["red", "sky"], ["red", "dog"]], &context)?;
//! assert_eq!(common.column(0).to_vec(), [0.0, 1.0]);
//! # Ok::<(), seqlore_kernels::Error>(())
//! ```

use std::hash::Hash;

use seqlore_core::{AsTokens, Codebook, Condensed, Context, Dense, Measure, Result, pairwise};

/// The distances between all pairs of rows.
pub fn distances<T: Eq + Hash + Clone>(
    measure: &impl Measure,
    rows: impl IntoIterator<Item = impl AsTokens<T>>,
    context: &Context,
) -> Result<Condensed> {
    let rows = Codebook::new().encode(rows);
    pairwise::distances(&measure.fit(&rows, None)?, &rows, context)
}

/// The distance from each row to each reference. A measure that learns, learns from the references.
pub fn cross_distances<T: Eq + Hash + Clone>(
    measure: &impl Measure,
    references: impl IntoIterator<Item = impl AsTokens<T>>,
    rows: impl IntoIterator<Item = impl AsTokens<T>>,
    context: &Context,
) -> Result<Dense> {
    let mut codebook = Codebook::new();
    let references = codebook.encode(references);
    let similarity = measure.fit(&references, None)?;
    pairwise::cross_distances(&similarity, &references, &codebook.encode(rows), context)
}

/// As [`cross_distances`], but the measure's scores.
pub fn scores<T: Eq + Hash + Clone>(
    measure: &impl Measure,
    references: impl IntoIterator<Item = impl AsTokens<T>>,
    rows: impl IntoIterator<Item = impl AsTokens<T>>,
    context: &Context,
) -> Result<Dense> {
    let mut codebook = Codebook::new();
    let references = codebook.encode(references);
    pairwise::scores(&measure.fit(&references, None)?, &references, &codebook.encode(rows), context)
}
