//! Merges in any order, named by rows, and the dendrogram that they make.

use std::cmp::Ordering;

use petgraph::unionfind::UnionFind;
use seqlore_core::Condensed;

use super::{Dendrogram, Merge};

/// The merge of the clusters that hold two rows.
#[derive(Clone, Copy)]
pub(super) struct Edge {
    pub(super) first: usize,
    pub(super) second: usize,
    pub(super) cost: f32,
}

impl Edge {
    pub(super) fn new(a: usize, b: usize, cost: f32) -> Self {
        // Adding 0 turns −0 into 0.
        Self { first: a.min(b), second: a.max(b), cost: cost + 0.0 }
    }

    /// The order of merges, ties included.
    pub(super) fn order(&self, other: &Self) -> Ordering {
        let rows = |edge: &Self| (edge.first, edge.second);
        self.cost.total_cmp(&other.cost).then(rows(self).cmp(&rows(other)))
    }
}

/// Joins each row of weight 0 to its first nearest row that has weight.
pub(super) fn of_weightless(distances: &Condensed, weights: &[f64]) -> Vec<Edge> {
    let (weighted, weightless): (Vec<usize>, Vec<usize>) =
        (0..weights.len()).partition(|&row| weights[row] > 0.0);
    let join = |row: usize| {
        let edges = weighted.iter().map(|&other| Edge::new(row, other, distances.get(row, other)));
        edges.min_by(Edge::order).map(|edge| Edge { cost: 0.0, ..edge })
    };
    weightless.into_iter().filter_map(join).collect()
}

/// The dendrogram of a spanning tree. The `fixed` edges come first, and no cut undoes them.
pub(super) fn to_dendrogram(fixed: &[Edge], mut edges: Vec<Edge>, squared: bool) -> Dendrogram {
    edges.sort_unstable_by(Edge::order);
    let leaves = fixed.len() + edges.len() + 1;
    let (mut clusters, mut tops) = (UnionFind::<usize>::new(leaves), Vec::from_iter(0..leaves));
    let merges = fixed.iter().chain(&edges).zip(leaves..).map(|(edge, node)| {
        let [a, b] = [edge.first, edge.second].map(|row| tops[clusters.find_mut(row)]);
        clusters.union(edge.first, edge.second);
        tops[clusters.find_mut(edge.first)] = node;
        let cost = f64::from(edge.cost);
        Merge { left: a.min(b), right: a.max(b), height: if squared { cost.sqrt() } else { cost } }
    });
    Dendrogram { merges: merges.collect(), fixed: fixed.len() }
}
