//! A fitted tree, as flat arrays.

use serde::{Deserialize, Serialize};

/// A test of a window. Saved models know its variants by their order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Condition {
    /// Is this the symbol at that offset?
    Symbol { offset: u16, code: u32 },
    /// Does the window start before this position?
    Before(u32),
    /// Does the window start at or after this position?
    From(u32),
    /// Passes every window, and so ends a chain.
    Otherwise,
}

impl Condition {
    #[inline(always)]
    pub(crate) fn passes(self, window: &[u32], position: u32) -> bool {
        match self {
            Self::Symbol { offset, code } => window[usize::from(offset)] == code,
            Self::Before(bound) => position < bound,
            Self::From(bound) => position >= bound,
            Self::Otherwise => true,
        }
    }
}

/// Marks a link that holds a leaf's number and not the start of a chain.
pub(crate) const LEAF: u32 = 1 << 31;

/// A binary tree stored as chains: the nodes along a path of "no" answers lie side by side.
///
/// A window follows the link of the first test in its chain that it passes. One-against-rest
/// trees are deep but have few "yes" steps on any path, so a whole chain can be searched at once.
/// The root's chain is first, links point forwards, and leaves are numbered in order.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Tree {
    pub(crate) tests: Vec<Condition>,
    pub(crate) links: Vec<u32>,
}

impl Tree {
    /// Adds a test that leads to a leaf, and returns its place.
    pub(crate) fn push(&mut self, test: Condition) -> usize {
        self.tests.push(test);
        self.links.push(LEAF);
        self.tests.len() - 1
    }

    /// Appends `subtree`, and returns where it starts. Leaves are not yet numbered.
    pub(crate) fn append(&mut self, subtree: Self) -> usize {
        let start = self.tests.len();
        self.tests.extend(subtree.tests);
        let moved = |link| if link == LEAF { LEAF } else { link + start as u32 };
        self.links.extend(subtree.links.into_iter().map(moved));
        start
    }

    pub(crate) fn number_leaves(&mut self) {
        let mut next = 0;
        for link in &mut self.links {
            let is_leaf = *link / LEAF;
            *link += next * is_leaf;
            next += is_leaf;
        }
    }

    pub(crate) fn leaf_count(&self) -> usize {
        self.links.iter().rfind(|&&link| link >= LEAF).map_or(0, |link| (link - LEAF) as usize + 1)
    }

    /// The places of each chain's tests.
    pub(crate) fn chains(&self) -> impl Iterator<Item = std::ops::Range<usize>> {
        let mut end = 0;
        self.tests.split_inclusive(|&test| test == Condition::Otherwise).map(move |chain| {
            end += chain.len();
            end - chain.len()..end
        })
    }
}
