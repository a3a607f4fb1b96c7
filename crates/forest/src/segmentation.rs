//! How a row is cut into the windows that trees learn from.

use seqlore_core::Symbol;
use serde::{Deserialize, Serialize};

use crate::Segments;

/// Cuts a row into windows, each some symbols and the one that they should predict.
///
/// A row must give the same windows every time, made of its own symbols.
///
/// ```
/// use seqlore_forest::{Context, Encode, Encoder, ForestEncoder, Sequences};
/// use seqlore_forest::{Segmentation, Segments, Symbol};
///
/// /// Predicts each spell from those before it, however long they last.
/// #[derive(Clone)]
/// struct Spells;
///
/// impl Segmentation for Spells {
///     fn cut(&self, row: &[Symbol], segments: &mut Segments) {
///         let mut spells = row.to_vec();
///         spells.dedup();
///         segments.slide(&spells);
///     }
/// }
///
/// let ((_, rows), context) = (Sequences::from_chars(["aaabcc", "abbbbc"]), Context::default());
/// let forest = ForestEncoder::default().with_segmentation(Spells).fit(&rows, None, None, &context)?;
/// let counts = forest.encode(&rows, &context)?;
/// assert_eq!(counts.outer_view(0), counts.outer_view(1));
/// # Ok::<(), seqlore_forest::Error>(())
/// ```
pub trait Segmentation: Send + Sync {
    /// Adds the windows of `row` to `segments`, in the order that gives them their positions.
    fn cut(&self, row: &[Symbol], segments: &mut Segments);

    /// For feature names: how far from the predicted symbol lies the one that is `back` places
    /// from the end of a window, counting from 1.
    fn offset(&self, back: usize) -> isize {
        -back.cast_signed()
    }
}

/// The paper's segmentation: each symbol is predicted from those right before it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Sliding;

impl Segmentation for Sliding {
    fn cut(&self, row: &[Symbol], segments: &mut Segments) {
        segments.slide(row);
    }
}

/// Each symbol is predicted from earlier ones that lie `gap` symbols apart, so a window of the
/// same cost reaches further back. A gap of 0 is [`Sliding`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Gapped {
    /// The symbols skipped after each one of a window.
    pub gap: u16,
}

impl Segmentation for Gapped {
    fn cut(&self, row: &[Symbol], segments: &mut Segments) {
        let step = usize::from(self.gap) + 1;
        let span = step * segments.width();
        // A row too short for one whole window gives a padded window for each symbol.
        let first = if row.len() > span { span } else { 0 };
        for at in first..row.len() {
            let earliest = at.checked_sub(span).unwrap_or(at % step);
            segments.push(row[earliest..at].iter().step_by(step).copied(), row[at]);
        }
    }

    fn offset(&self, back: usize) -> isize {
        -(back * (usize::from(self.gap) + 1)).cast_signed()
    }
}
