//! The default classifier: several views of a sequence, weighed inside the training data.

mod custom;
mod model;
mod views;

pub use custom::{CustomAuto, Either, NoView};
pub use model::{AutoModel, ClassPattern};
use seqlore_core::{Classifier, Context, Encode, Encoder, Result, Sequences, Sparse};
use seqlore_segment::Nucleotides;
use serde::{Deserialize, Serialize};

/// A [`Blend`](seqlore_classify::linear::Blend) of n-grams, gapped patterns, positions and LCS
/// similarities. It needs no tuning, its time is linear in the rows, and its scores are calibrated
/// probabilities.
///
/// ```
/// use seqlore_auto::classification::Auto;
/// use seqlore_auto::{Classifier, Context, Predict, Sequences};
///
/// let (alphabet, rows) = Sequences::from_chars(["xab", "aby", "zabz", "xba", "bay", "zbaz"]);
/// let (labels, context) = ([0, 0, 0, 1, 1, 1], Context::default());
/// let model = Auto::default().fit(&rows, &labels, None, &context)?;
/// assert_eq!(model.predict(&rows, &context)?, labels);
/// assert!(model.patterns(0).iter().any(|pattern| pattern.gram.name(&alphabet) == "a b"));
/// # Ok::<(), seqlore_auto::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Auto {
    /// Whether every class counts equally, however few its rows: see
    /// [`Blend::balanced`](seqlore_classify::linear::Blend::balanced).
    pub balanced: bool,
    /// Whether the rows are DNA or RNA. The views are then k-mers, gapped k-mers and positions.
    #[serde(default, deserialize_with = "seqlore_core::saved::since_v2")]
    pub nucleotides: Option<Nucleotides>,
}

impl Auto {
    /// Adds any encoder of sparse features as a view: see [`CustomAuto::with_view`].
    pub fn with_view<E>(self, name: impl Into<String>, encoder: E) -> CustomAuto<E>
    where
        E: Encoder<Model: Encode<Features = Sparse>>,
    {
        CustomAuto::new(self, vec![(name.into(), encoder)])
    }

    /// Leaves out one of the usual views: see [`CustomAuto::without_view`].
    pub fn without_view(self, name: impl Into<String>) -> CustomAuto<NoView> {
        CustomAuto::new(self, Vec::new()).without_view(name)
    }
}

impl Classifier<Sequences> for Auto {
    type Model = AutoModel;

    fn fit(
        &self,
        rows: &Sequences,
        labels: &[usize],
        weights: Option<&[f64]>,
        context: &Context,
    ) -> Result<AutoModel> {
        CustomAuto::<NoView>::new(*self, Vec::new()).fit(rows, labels, weights, context)
    }
}
