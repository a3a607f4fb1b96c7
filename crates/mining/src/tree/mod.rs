//! Decision trees whose tests are patterns, and the ways to build them.

mod display;
mod grower;
mod isct;
pub mod scores;

use rayon::prelude::*;
use seqlore_core::{
    Context, Dense, Error, Numbering, Partition, Predict, Result, Sequences, Symbol, labels,
};
use serde::{Deserialize, Serialize};

pub use self::grower::TreeGrower;
pub use self::isct::IsctBuilder;
use crate::Test;

/// A test and where it leads.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Split {
    /// The question.
    pub test: Test,
    /// The node for the rows that pass.
    pub yes: usize,
    /// The node for the others.
    pub no: usize,
}

/// A node of a [`PatternTree`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Node {
    /// Its test and children; a leaf has none.
    pub split: Option<Split>,
    /// The weight of the fitted rows that reach it.
    pub weight: f64,
    /// The class or cluster that it gives as a leaf.
    pub label: usize,
    /// That weight by label.
    pub label_weights: Vec<f64>,
}

impl Node {
    fn leaf(label_weights: Vec<f64>) -> Self {
        let (weight, label) = (label_weights.iter().sum(), labels::argmax(&label_weights));
        Self { split: None, weight, label, label_weights }
    }

    /// The weight of the rows that carry another label than the node's.
    fn errors(&self) -> f64 {
        (self.weight - self.label_weights[self.label]).max(0.0)
    }
}

/// A binary tree of [`Test`]s, stored flat: node 0 is the root, and children follow their parent.
///
/// [`IsctBuilder`] and [`TreeGrower`] make one. Assigning a row costs one scan of it for each
/// test on its way.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Unchecked")]
pub struct PatternTree {
    nodes: Vec<Node>,
    #[serde(skip)]
    numbering: Numbering,
}

#[derive(Deserialize)]
struct Unchecked {
    nodes: Vec<Node>,
}

impl TryFrom<Unchecked> for PatternTree {
    type Error = Error;

    fn try_from(tree: Unchecked) -> Result<Self> {
        Self::new(tree.nodes)
    }
}

impl PatternTree {
    /// A tree of one's own. Every node but the first must be the child of one earlier node, and
    /// all must weigh the same labels, with weights that are finite and not negative.
    pub fn new(nodes: Vec<Node>) -> Result<Self> {
        let mut children = Vec::new();
        let mut is_sound = true;
        for (place, node) in nodes.iter().enumerate() {
            let labels = node.label_weights.len();
            is_sound &= node.label < labels && labels == nodes[0].label_weights.len();
            let mut weights = node.label_weights.iter().chain([&node.weight]);
            is_sound &= weights.all(|weight| (0.0..f64::INFINITY).contains(weight));
            if let Some(Split { yes, no, .. }) = node.split {
                is_sound &= yes.min(no) > place;
                children.extend([yes, no]);
            }
        }
        children.sort_unstable();
        if is_sound && !nodes.is_empty() && children.into_iter().eq(1..nodes.len()) {
            return Ok(Self { nodes, numbering: Numbering::default() });
        }
        Err(Error::data("the nodes do not form a pattern tree"))
    }

    /// The nodes, the root first.
    pub fn nodes(&self) -> &[Node] {
        &self.nodes
    }

    /// The numbers of the nodes that are leaves, in order.
    pub fn leaves(&self) -> impl Iterator<Item = usize> {
        (0..self.nodes.len()).filter(|&node| self.nodes[node].split.is_none())
    }

    /// The number of the leaf node that `row` reaches.
    pub fn leaf_of(&self, row: &[Symbol]) -> usize {
        let mut node = 0;
        while let Some(Split { test, yes, no }) = &self.nodes[node].split {
            node = if test.matches(row) { *yes } else { *no };
        }
        node
    }

    /// The label of each row's leaf, for rows in the tree's own symbols. [`predict`](Predict::predict)
    /// takes any rows.
    pub fn labels_of(&self, rows: &Sequences) -> Vec<usize> {
        rows.par_iter().with_max_len(1024).map(|row| self.nodes[self.leaf_of(row)].label).collect()
    }

    /// The share of the fitted rows, by weight, that get the label which they were fitted with.
    pub fn fidelity(&self) -> f64 {
        let errors: f64 = self.leaves().map(|leaf| self.nodes[leaf].errors()).sum();
        1.0 - errors / self.nodes[0].weight.max(f64::MIN_POSITIVE)
    }

    /// The same tests with each leaf as a cluster of its own, numbered in the order of
    /// [`leaves`](Self::leaves). Ask for the [`fidelity`](Self::fidelity) first.
    pub fn leaves_as_clusters(&self) -> Self {
        let mut clusters = vec![0; self.nodes.len()];
        self.leaves().enumerate().for_each(|(cluster, leaf)| clusters[leaf] = cluster);
        let count = self.leaves().count();
        let mut nodes = self.nodes.clone();
        for place in (0..nodes.len()).rev() {
            let weight_of = |cluster: usize| match nodes[place].split {
                Some(Split { yes, no, .. }) => {
                    nodes[yes].label_weights[cluster] + nodes[no].label_weights[cluster]
                }
                None if cluster == clusters[place] => nodes[place].weight,
                None => 0.0,
            };
            let node = Node::leaf((0..count).map(weight_of).collect());
            nodes[place] = Node { split: nodes[place].split.take(), ..node };
        }
        Self { nodes, numbering: self.numbering.clone() }
    }

    /// The same tree with every label `old` replaced by `new[old]`, which must be a permutation.
    pub fn relabelled(&self, new: &[usize]) -> Result<Self> {
        let mut old: Vec<usize> = (0..new.len()).collect();
        old.sort_unstable_by_key(|&old| new[old]);
        if !old.iter().map(|&old| new[old]).eq(0..self.nodes[0].label_weights.len()) {
            return Err(Error::data("the new labels must be the tree's own, in any order"));
        }
        let relabel = |node: &Node| Node {
            label: new[node.label],
            label_weights: labels::select(&node.label_weights, &old),
            ..node.clone()
        };
        Ok(Self {
            nodes: self.nodes.iter().map(relabel).collect(),
            numbering: self.numbering.clone(),
        })
    }
}

/// A row's scores are the shares of the labels in its leaf.
impl Predict<Sequences> for PatternTree {
    fn scores(&self, rows: &Sequences, context: &Context) -> Result<Dense> {
        let rows = self.numbering.translate(rows)?;
        let shape = (rows.len(), self.nodes[0].label_weights.len());
        let cells = shape.0.saturating_mul(shape.1);
        context.check_memory::<f32>(cells, "the table of scores", "use fewer rows at a time")?;
        let leaves: Vec<&Node> =
            rows.par_iter().with_max_len(1024).map(|row| &self.nodes[self.leaf_of(row)]).collect();
        context.check()?;
        Ok(Dense::from_shape_fn(shape, |(row, label)| {
            (leaves[row].label_weights[label] / leaves[row].weight.max(f64::MIN_POSITIVE)) as f32
        }))
    }

    fn predict(&self, rows: &Sequences, context: &Context) -> Result<Vec<usize>> {
        context.check()?;
        Ok(self.labels_of(&*self.numbering.translate(rows)?))
    }
}

/// A tree with the labels that it gives to the rows that it was built on.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct BuiltTree {
    /// The tree.
    pub tree: PatternTree,
    /// The label of each row's leaf.
    pub labels: Vec<usize>,
    /// Why the tree has fewer leaves than were asked for, if it has.
    pub shortfall: Option<String>,
}

impl Partition for BuiltTree {
    fn labels(&self) -> &[usize] {
        &self.labels
    }
}
