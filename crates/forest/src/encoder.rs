use std::fmt;
use std::str::FromStr;

use crate::windows::{Size, Windows};
use crate::{Gini, Impurity, Segmentation, Sliding};
use seqlore_core::{
    Context, Encoder, Error, Examples, Message, Result, Sequences, Setting, message,
};
use serde::{Deserialize, Serialize};

use crate::coding::Coding;
use crate::forest::{Forest, Grown};
use crate::grow::Training;

/// The most symbols in the distinct training rows, with their padding.
pub(crate) const MAX_SYMBOLS: usize = 1 << 29;

/// What a [`Forest`] counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Encoding {
    /// The windows that end in each leaf.
    #[default]
    Leaf,
    /// The windows that pass through each node, so that nearby leaves count as alike. Large
    /// alphabets make deep trees, whose paths can exceed the memory limit.
    Path,
}

impl fmt::Display for Encoding {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(match self {
            Self::Leaf => "leaf",
            Self::Path => "path",
        })
    }
}

impl FromStr for Encoding {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let all = [Self::Leaf, Self::Path];
        let found = all.into_iter().find(|known| known.to_string() == name);
        found.ok_or_else(|| Error::unknown_name("encoding", name, all))
    }
}

/// nTreeClus's encoder: trees learn each symbol from the window before it, and a sequence becomes
/// its count of windows in each leaf.
///
/// Trees are CART, grown until pure. A test asks whether the symbol at one offset is `x`, and
/// the seed breaks ties. A row no longer than the window is padded on the left, and its windows
/// are also told apart by their last symbol. Labels are ignored, and rows of weight 0 stay out.
///
/// One shortcut bounds the cost of large alphabets. While a node holds over 2,048 different tests,
/// they are rated on their exact counts, but against class shares that are refreshed only when a
/// quarter of the node has been split off; the position competes at those times.
///
/// A tree takes about `O(N w log N)` time for `N` distinct windows of `w` symbols, and `O(N)`
/// memory, or `O(N w)` with over 32 symbols or another impurity than Gini's.
///
/// Jahanshahi and Baydogan, *nTreeClus: a tree-based sequence encoder for clustering categorical
/// series*.
///
/// ```
/// use seqlore_forest::{Context, Encode, Encoder, ForestEncoder, Sequences};
///
/// let (alphabet, rows) = Sequences::from_chars(["ababab", "bababa"]);
/// let encoder = ForestEncoder { window: Some(1), trees: 1, ..ForestEncoder::default() };
/// let tree = encoder.fit(&rows, None, None, &Context::default())?;
/// assert!(tree.feature_names(&alphabet)[0].starts_with("tree 1 leaf 1: [-1] = "));
/// assert_eq!(tree.encode(&rows, &Context::default())?.to_dense().sum(), 10.0);
/// # Ok::<(), seqlore_forest::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ForestEncoder<S = Sliding, I = Gini> {
    /// The number of symbols from which the next is predicted. By default it is the rounded square
    /// root of the mean length.
    pub window: Option<usize>,
    /// One tree sees all windows (the paper's DT). More, 10 by default, each see a bootstrap
    /// sample (its RF).
    pub trees: usize,
    /// Whether a test may also ask where in its row a window starts.
    pub position: bool,
    /// What is counted.
    pub encoding: Encoding,
    /// The chance that a test is a candidate at a split. By default it is 1 for one tree and 0.36
    /// for more. If no candidate divides a node, a random test that does is taken.
    pub feature_share: Option<f64>,
    /// Cuts rows into windows. [`with_segmentation`](Self::with_segmentation) gives another kind.
    pub segmentation: S,
    /// Rates the splits. [`with_impurity`](Self::with_impurity) gives another kind.
    pub impurity: I,
}

impl Default for ForestEncoder {
    fn default() -> Self {
        Self {
            window: None,
            trees: 10,
            position: false,
            encoding: Encoding::Leaf,
            feature_share: None,
            segmentation: Sliding,
            impurity: Gini,
        }
    }
}

impl ForestEncoder {
    /// The longest window.
    pub const MAX_WINDOW: usize = 50_000;

    /// The most trees.
    pub const MAX_TREES: usize = 100_000;
}

impl<S, I> ForestEncoder<S, I> {
    /// This encoder with other windows, such as [`Gapped`](crate::Gapped) ones.
    pub fn with_segmentation<T: Segmentation>(self, segmentation: T) -> ForestEncoder<T, I> {
        let Self { window, trees, position, encoding, feature_share, impurity, .. } = self;
        ForestEncoder { window, trees, position, encoding, feature_share, segmentation, impurity }
    }

    /// This encoder with another impurity, such as [`Entropy`](crate::Entropy).
    pub fn with_impurity<T: Impurity>(self, impurity: T) -> ForestEncoder<S, T> {
        let Self { window, trees, position, encoding, feature_share, segmentation, .. } = self;
        ForestEncoder { window, trees, position, encoding, feature_share, segmentation, impurity }
    }

    pub(crate) fn check(&self) -> Result<()> {
        let window = ("window", self.window.unwrap_or(1), ForestEncoder::MAX_WINDOW);
        for (name, value, most) in [window, ("trees", self.trees, ForestEncoder::MAX_TREES)] {
            if !(1..=most).contains(&value) {
                return Err(Error::parameter(
                    name,
                    format!("must be from 1 to {most}, not {value}"),
                ));
            }
        }
        match self.feature_share {
            Some(share) if !(share > 0.0 && share <= 1.0) => {
                let reason = format!("must be above 0 and at most 1, not {share}");
                Err(Error::parameter("feature_share", reason))
            }
            _ => Ok(()),
        }
    }
}

/// The advice for a forest that is too large.
pub(crate) fn lower_or_sample(option: &'static str) -> Message {
    message!("lower ", Setting::named(option), ", or use a sample of the rows")
}

fn default_window(rows: &Sequences, weights: &[f64]) -> usize {
    let total: f64 = weights.iter().sum();
    let mean: f64 = rows.iter().zip(weights).map(|(row, w)| row.len() as f64 * (w / total)).sum();
    (mean.sqrt().round() as usize).clamp(1, ForestEncoder::MAX_WINDOW)
}

impl<S: Segmentation + Clone, I: Impurity> Encoder for ForestEncoder<S, I> {
    type Model = Forest<S>;

    fn fit(
        &self,
        rows: &Sequences,
        _labels: Option<&[usize]>,
        weights: Option<&[f64]>,
        context: &Context,
    ) -> Result<Forest<S>> {
        self.check()?;
        let Self { window, trees, position, encoding, feature_share, .. } = *self;
        let segmentation: &dyn Segmentation = &self.segmentation;
        let impurity: &dyn Impurity = &self.impurity;
        // Without type parameters, the growing is compiled once and in this crate.
        let erased = ForestEncoder {
            window,
            trees,
            position,
            encoding,
            feature_share,
            segmentation,
            impurity,
        };
        let grown = erased.grow(rows, weights, context)?;
        Forest::new(grown, self.segmentation.clone(), rows.numbering().clone())
    }
}

impl ForestEncoder<&dyn Segmentation, &dyn Impurity> {
    fn grow(&self, rows: &Sequences, weights: Option<&[f64]>, context: &Context) -> Result<Grown> {
        if rows.is_empty() {
            return Err(Error::data("there are no sequences to grow trees on"));
        }
        let Examples { rows, weights, .. } = Examples::unlabelled(rows, weights)?;
        rows.check_symbols()?;

        let window = self.window.unwrap_or_else(|| default_window(&rows, &weights));
        let codes = rows.iter().map(|row| Size::of(self.segmentation, row, window).codes).sum();
        if rows.token_count().max(codes) > MAX_SYMBOLS {
            let cause = format!("the windows hold over {MAX_SYMBOLS} symbols; ");
            return Err(Error::data(message!(cause, lower_or_sample("window"))));
        }
        context.check_memory::<u32>(codes, "cutting the rows", lower_or_sample("window"))?;
        let coding = Coding::new(&rows);
        let windows = Windows::new(self.segmentation, &rows, window, &coding);
        let largest_code = windows.codes().iter().copied().fold(0, u32::max);
        if largest_code > coding.mark() {
            return Err(Error::data("the segmentation gave a symbol that no row holds"));
        }
        let distinct = windows.distinct(&weights, self.position);
        // A tree has about one test and link for each distinct window.
        let tests = distinct.len() * self.trees;
        context.check_memory::<[u32; 4]>(tests, "the forest", lower_or_sample("trees"))?;

        let training = Training {
            windows: &windows,
            symbols: largest_code as usize + 1,
            mark: coding.mark(),
            position: self.position,
            feature_share: self.feature_share.unwrap_or(if self.trees == 1 { 1.0 } else { 0.36 }),
            impurity: (!self.impurity.is_gini()).then_some(self.impurity),
        };
        let trees = training.grow(distinct, self.trees, context)?;
        Ok(Grown { window, encoding: self.encoding, coding, trees })
    }
}
