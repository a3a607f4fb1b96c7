use std::fmt;
use std::str::FromStr;

use seqlore_core::{Context, Encoder, Error, Examples, Result, Sequences};
use seqlore_segment::windows::Windows;
use serde::{Deserialize, Serialize};

use crate::coding::Coding;
use crate::forest::{Forest, Grown};
use crate::grow::Training;

/// The most symbols in the distinct training rows, with their padding.
const MAX_SYMBOLS: usize = 1 << 29;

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
/// Trees are Gini CART, grown until pure. A test asks whether the symbol at one offset is `x`, and
/// the seed breaks ties. A row no longer than the window is padded on the left, and its windows
/// are also told apart by their last symbol. Labels are ignored, and rows of weight 0 stay out.
///
/// One shortcut bounds the cost of large alphabets. While a node holds over 2,048 different tests,
/// they are rated on their exact counts, but against class shares that are refreshed only when a
/// quarter of the node has been split off; the position competes at those times.
///
/// A tree takes about `O(N w log N)` time for `N` distinct windows of `w` symbols, and `O(N)`
/// memory, or `O(N w)` with over 32 symbols.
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
pub struct ForestEncoder {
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
}

impl Default for ForestEncoder {
    fn default() -> Self {
        Self {
            window: None,
            trees: 10,
            position: false,
            encoding: Encoding::Leaf,
            feature_share: None,
        }
    }
}

impl ForestEncoder {
    /// The longest window.
    pub const MAX_WINDOW: usize = 50_000;

    /// The most trees.
    pub const MAX_TREES: usize = 100_000;

    pub(crate) fn check(&self) -> Result<()> {
        let window = ("window", self.window.unwrap_or(1), Self::MAX_WINDOW);
        for (name, value, most) in [window, ("trees", self.trees, Self::MAX_TREES)] {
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

fn default_window(rows: &Sequences, weights: &[f64]) -> usize {
    let total: f64 = weights.iter().sum();
    let mean: f64 = rows.iter().zip(weights).map(|(row, w)| row.len() as f64 * (w / total)).sum();
    (mean.sqrt().round() as usize).clamp(1, ForestEncoder::MAX_WINDOW)
}

impl Encoder for ForestEncoder {
    type Model = Forest;

    fn fit(
        &self,
        rows: &Sequences,
        _labels: Option<&[usize]>,
        weights: Option<&[f64]>,
        context: &Context,
    ) -> Result<Forest> {
        self.check()?;
        if rows.is_empty() {
            return Err(Error::data("there are no sequences to grow trees on"));
        }
        let Examples { rows, weights, .. } = Examples::unlabelled(rows, weights)?;

        let window = self.window.unwrap_or_else(|| default_window(&rows, &weights));
        let padding: usize = rows.iter().map(|row| Windows::padding(row.len(), window)).sum();
        let advice = "use a shorter window or a sample of the rows";
        if rows.token_count() + padding > MAX_SYMBOLS {
            return Err(Error::data(format!("there are over {MAX_SYMBOLS} symbols; {advice}")));
        }
        context.check_memory::<u32>(rows.token_count() + padding, "padding the rows", advice)?;
        rows.check_symbols()?;
        let coding = Coding::new(&rows);
        let windows = coding.windows(rows.iter(), window);
        let distinct = windows.distinct(&weights, self.position)?;
        // A tree has about one test and link for each distinct window.
        let advice = "use fewer trees or a sample of the rows";
        context.check_memory::<[u32; 4]>(distinct.len() * self.trees, "the forest", advice)?;

        let training = Training {
            windows: &windows,
            symbols: (coding.mark() as usize + usize::from(padding > 0)).max(1),
            mark: coding.mark(),
            position: self.position,
            feature_share: self.feature_share.unwrap_or(if self.trees == 1 { 1.0 } else { 0.36 }),
        };
        let trees = training.grow(distinct, self.trees, context)?;
        Forest::new(Grown { window, encoding: self.encoding, coding, trees })
    }
}
