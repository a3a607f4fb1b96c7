//! What version 1 of the model format holds of a forest.

use seqlore_core::Result;
use serde::Deserialize;

use crate::Encoding;
use crate::saved::{Branch, SavedForest};
use crate::tree::Condition;

/// From here upwards, a link is a leaf.
const LEAF: u32 = 1 << 31;

#[derive(Deserialize)]
pub(crate) struct Forest<S> {
    window: usize,
    encoding: Encoding,
    /// The code of each symbol, which is below the `mark` if it was seen.
    codes: Vec<u32>,
    mark: u32,
    trees: Vec<Tree>,
    /// Always [`Sliding`](crate::Sliding), which takes no bytes.
    segmentation: S,
}

#[derive(Deserialize)]
struct Tree {
    tests: Vec<Condition>,
    links: Vec<u32>,
}

impl<S> Forest<S> {
    pub(crate) fn migrate(self) -> Result<SavedForest<S>> {
        let Self { window, encoding, codes, mark, trees, segmentation } = self;
        let symbols = (0..codes.len() as u32).filter(|&symbol| codes[symbol as usize] < mark);
        let trees = trees.into_iter().map(Tree::migrate).collect();
        Ok(SavedForest { window, encoding, symbols: symbols.collect(), trees, segmentation })
    }
}

impl Tree {
    fn migrate(self) -> Vec<Branch> {
        let branch = |(condition, link)| Branch { condition, then: (link < LEAF).then_some(link) };
        self.tests.into_iter().zip(self.links).map(branch).collect()
    }
}
