use std::sync::OnceLock;

use rayon::prelude::*;
use seqlore_core::{
    Alphabet, Context, Encode, Error, Numbering, Result, Sequences, Setting, Sparse, message,
};

use crate::coding::Coding;
use crate::leaves::LeafCounter;
use crate::paths::{Ancestry, Paths, node_count};
use crate::route::Router;
use crate::tree::{Condition, LEAF, Tree};
use crate::{Encoding, Segmentation, Sliding};

/// A fitted [`ForestEncoder`](crate::ForestEncoder), which turns any sequence into counts of leaves or nodes.
///
/// Columns go tree by tree. A column's name lists the way to its node, as in
/// `tree 1 leaf 4: [-1] ≠ a, [-2] = c`, where `[-1]` is the symbol before the predicted one.
#[derive(Clone, Debug)]
pub struct Forest<S = Sliding> {
    pub(crate) grown: Grown,
    pub(crate) segmentation: S,
    numbering: Numbering,
    routers: Vec<Router>,
    ancestries: OnceLock<Vec<Ancestry>>,
}

/// What was learned from the windows.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Grown {
    pub(crate) window: usize,
    pub(crate) encoding: Encoding,
    pub(crate) coding: Coding,
    pub(crate) trees: Vec<Tree>,
}

impl<S> Forest<S> {
    pub(crate) fn new(grown: Grown, segmentation: S, numbering: Numbering) -> Result<Self> {
        if grown.trees.iter().map(|tree| tree.tests.len()).sum::<usize>() >= LEAF as usize {
            return Err(Error::data(message!(
                "the forest has too many nodes; lower ",
                Setting::named("trees")
            )));
        }
        let router = |tree| Router::new(tree, grown.window, grown.coding.mark() + 1);
        let routers = grown.trees.par_iter().map(router).collect();
        Ok(Self { grown, segmentation, numbering, routers, ancestries: OnceLock::new() })
    }

    /// The number of symbols from which the next is predicted.
    pub fn window(&self) -> usize {
        self.grown.window
    }

    /// The number of columns that [`encode`](Encode::encode) gives.
    pub fn feature_count(&self) -> usize {
        let width = match self.grown.encoding {
            Encoding::Leaf => Tree::leaf_count,
            Encoding::Path => node_count,
        };
        self.grown.trees.iter().map(width).sum()
    }

    fn ancestries(&self) -> &[Ancestry] {
        self.ancestries.get_or_init(|| self.grown.trees.iter().map(Ancestry::new).collect())
    }
}

impl<S: Segmentation> Encode for Forest<S> {
    type Features = Sparse;

    fn encode(&self, rows: &Sequences, context: &Context) -> Result<Sparse> {
        let counter = LeafCounter::new(&self.grown, &self.routers, &self.segmentation);
        let leaves = counter.count(&*self.numbering.translate(rows)?, context)?;
        match self.grown.encoding {
            Encoding::Leaf => Ok(leaves),
            Encoding::Path => {
                Paths::new(&self.grown.trees, self.ancestries()).encode(&leaves, context)
            }
        }
    }

    fn feature_names(&self, alphabet: &Alphabet) -> Vec<String> {
        let symbols = self.grown.coding.symbols();
        let word = |test, passed: bool| match test {
            Condition::Symbol { offset, code } => {
                let token =
                    symbols.get(code as usize).map_or("(padding)", |&at| alphabet.token(at));
                let place = match self.window() - usize::from(offset) {
                    0 => 0,
                    back => self.segmentation.offset(back),
                };
                format!("[{place}] {} {token}", if passed { '=' } else { '≠' })
            }
            Condition::Before(bound) | Condition::From(bound) => {
                let is_early = passed == (test == Condition::Before(bound));
                format!("start {} {bound}", if is_early { '<' } else { '≥' })
            }
            Condition::Otherwise => String::new(),
        };
        let trees = self.grown.trees.par_iter().zip(self.ancestries()).enumerate();
        let names = trees.flat_map_iter(|(index, (tree, up))| {
            let (kind, ways) = match self.grown.encoding {
                Encoding::Leaf => ("leaf", up.leaf_names(tree, &word)),
                Encoding::Path => ("node", up.node_names(tree, &word)),
            };
            (1..).zip(ways).map(move |(at, way)| format!("tree {} {kind} {at}: {way}", index + 1))
        });
        names.collect()
    }
}

impl<S: PartialEq> PartialEq for Forest<S> {
    fn eq(&self, other: &Self) -> bool {
        self.grown == other.grown && self.segmentation == other.segmentation
    }
}
