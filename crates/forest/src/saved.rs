//! The saved form of a forest.

use seqlore_core::{Error, Numbering, Result, Symbol, saved};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::coding::Coding;
use crate::encoder::MAX_SYMBOLS;
use crate::forest::Grown;
use crate::tree::{Condition, LEAF, Tree};
use crate::{Encoding, Forest, ForestEncoder, v1};

#[derive(Serialize, Deserialize)]
pub(crate) struct SavedForest<S> {
    pub(crate) window: usize,
    pub(crate) encoding: Encoding,
    /// The symbols seen in training, rising. A condition's code is a place in this list, and the
    /// code after the last is the padding mark.
    pub(crate) symbols: Vec<Symbol>,
    pub(crate) trees: Vec<Vec<Branch>>,
    pub(crate) segmentation: S,
}

/// A window starts at a tree's first branch, and moves on to the next while it fails the condition.
#[derive(Serialize, Deserialize)]
pub(crate) struct Branch {
    pub(crate) condition: Condition,
    /// The branch at which a window that passes goes on, or none for a leaf.
    pub(crate) then: Option<u32>,
}

impl<S: Serialize> Serialize for Forest<S> {
    fn serialize<To: Serializer>(&self, serializer: To) -> Result<To::Ok, To::Error> {
        let Grown { window, encoding, coding, trees } = &self.grown;
        let form = SavedForest {
            window: *window,
            encoding: *encoding,
            symbols: coding.symbols().to_vec(),
            trees: trees.iter().map(branches).collect(),
            segmentation: &self.segmentation,
        };
        form.serialize(serializer)
    }
}

impl<'de, S: Deserialize<'de>> Deserialize<'de> for Forest<S> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        saved::deserialize(deserializer, v1::Forest::migrate, SavedForest::build)
    }
}

impl<S> SavedForest<S> {
    fn build(self) -> Result<Forest<S>> {
        let Self { window, encoding, symbols, trees, segmentation } = self;
        ForestEncoder { window: Some(window), trees: trees.len(), ..Default::default() }.check()?;
        let is_small = symbols.last().is_none_or(|&last| (last as usize) < MAX_SYMBOLS);
        if !is_small || !symbols.is_sorted_by(|a, b| a < b) {
            return Err(Error::data("the forest's symbols are damaged"));
        }
        let coding = Coding::of_symbols(symbols);
        let trees = trees.into_iter().map(|branches| tree(&branches, window, coding.mark()));
        let grown = Grown { window, encoding, trees: trees.collect::<Result<_>>()?, coding };
        Forest::new(grown, segmentation, Numbering::default())
    }
}

fn branches(tree: &Tree) -> Vec<Branch> {
    let branch = |(&condition, &link)| Branch { condition, then: (link < LEAF).then_some(link) };
    tree.tests.iter().zip(&tree.links).map(branch).collect()
}

/// Fails unless the branches form a tree in which every window of this width reaches a leaf.
fn tree(branches: &[Branch], width: usize, mark: u32) -> Result<Tree> {
    let damaged = || Error::data("a tree of the forest is damaged");
    let mut tree = Tree::default();
    let mut parents = vec![0usize; branches.len()];
    let mut starts_chain = true;
    for (at, &Branch { condition, then }) in branches.iter().enumerate() {
        // Links point forwards, so all that lead here have been counted.
        let is_linked_rightly = parents[at] == usize::from(starts_chain && at > 0);
        let is_sound = match condition {
            Condition::Symbol { offset, code } => usize::from(offset) <= width && code <= mark,
            Condition::Before(_) | Condition::From(_) => true,
            Condition::Otherwise => then.is_none(),
        };
        let leads_on = then.is_none_or(|next| (at + 1..branches.len()).contains(&(next as usize)));
        if !(is_linked_rightly && is_sound && leads_on) {
            return Err(damaged());
        }
        tree.push(condition);
        if let Some(next) = then {
            tree.links[at] = next;
            parents[next as usize] += 1;
        }
        starts_chain = condition == Condition::Otherwise;
    }
    if tree.tests.last() != Some(&Condition::Otherwise) {
        return Err(damaged());
    }
    tree.number_leaves();
    Ok(tree)
}
