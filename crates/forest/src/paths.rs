//! The way from a tree's root to each node: path features, and names.

use rayon::prelude::*;
use seqlore_core::{Context, Result, Setting, Sparse, message};
use seqlore_segment::vectors::Row;

use crate::matrix::{assemble, first_columns, split};
use crate::tree::{Condition, LEAF, Tree};

/// A name lists up to this many failed tests of one chain, and counts them if there are more.
const LISTED: usize = 2;

/// A tree's upward links.
///
/// Its nodes are numbered in the order of the tests: first the node that asks a test, then the
/// leaf for passing it, if there is one. A chain's closing test is itself a leaf.
#[derive(Clone, Debug)]
pub(crate) struct Ancestry {
    /// For each test, the start of its chain and its node.
    chains: Vec<u32>,
    nodes: Vec<u32>,
    /// For the start of each chain but the root's, the test that leads to it.
    parents: Vec<u32>,
    /// For each leaf, the test that leads to it.
    leaves: Vec<u32>,
}

/// Whether a test is followed by a leaf that is a node of its own.
fn has_leaf(tree: &Tree, at: usize) -> bool {
    tree.links[at] >= LEAF && tree.tests[at] != Condition::Otherwise
}

pub(crate) fn node_count(tree: &Tree) -> usize {
    (0..tree.tests.len()).map(|at| 1 + usize::from(has_leaf(tree, at))).sum()
}

impl Ancestry {
    pub(crate) fn new(tree: &Tree) -> Self {
        let (mut chains, mut nodes, mut leaves) = (Vec::new(), Vec::new(), Vec::new());
        let (mut parents, mut node) = (vec![0; tree.tests.len()], 0);
        for chain in tree.chains() {
            for at in chain.clone() {
                chains.push(chain.start as u32);
                nodes.push(node);
                node += 1 + u32::from(has_leaf(tree, at));
                match tree.links[at] {
                    LEAF.. => leaves.push(at as u32),
                    child => parents[child as usize] = at as u32,
                }
            }
        }
        Self { chains, nodes, parents, leaves }
    }

    /// The test at `at`, then the test passed in each chain above it.
    fn climb(&self, at: u32) -> impl Iterator<Item = u32> {
        std::iter::successors(Some(at), |&at| match self.chains[at as usize] {
            0 => None,
            chain => Some(self.parents[chain as usize]),
        })
    }

    /// The conditions for reaching a test, and with `passed` for passing it too.
    fn conditions(&self, tree: &Tree, at: u32, passed: bool, word: &Wording) -> String {
        let mut conditions = Vec::new();
        for step in self.climb(at) {
            let test = tree.tests[step as usize];
            if (passed || step != at) && test != Condition::Otherwise {
                conditions.push(word(test, true));
            }
            let failed = &tree.tests[self.chains[step as usize] as usize..step as usize];
            if failed.len() > LISTED {
                conditions.push(format!("{} tests failed", failed.len()));
            } else {
                conditions.extend(failed.iter().rev().map(|&test| word(test, false)));
            }
        }
        conditions.reverse();
        if conditions.is_empty() { "any window".to_owned() } else { conditions.join(", ") }
    }

    /// The conditions of each leaf.
    pub(crate) fn leaf_names(&self, tree: &Tree, word: &Wording) -> Vec<String> {
        self.leaves.iter().map(|&at| self.conditions(tree, at, true, word)).collect()
    }

    /// The conditions of each node.
    pub(crate) fn node_names(&self, tree: &Tree, word: &Wording) -> Vec<String> {
        let nodes = (0..tree.tests.len()).flat_map(|at| {
            [(at, false)].into_iter().chain(has_leaf(tree, at).then_some((at, true)))
        });
        nodes.map(|(at, passed)| self.conditions(tree, at as u32, passed, word)).collect()
    }
}

/// Puts a test that was passed, or failed, into words.
pub(crate) type Wording<'a> = dyn Fn(Condition, bool) -> String + Sync + 'a;

/// Turns counts of leaves into counts of all the nodes on their paths.
pub(crate) struct Paths<'a> {
    trees: &'a [Tree],
    ancestries: &'a [Ancestry],
    first_leaves: Vec<u32>,
    first_nodes: Vec<u32>,
}

impl<'a> Paths<'a> {
    pub(crate) fn new(trees: &'a [Tree], ancestries: &'a [Ancestry]) -> Self {
        let first_leaves = first_columns(trees.iter().map(Tree::leaf_count));
        let nodes =
            ancestries.iter().map(|up| up.nodes.last().map_or(0, |&last| last as usize + 1));
        Self { trees, ancestries, first_leaves, first_nodes: first_columns(nodes) }
    }

    /// Calls `visit` with each chain that a row enters: its tree, and the tests passed there, in
    /// order, with their counts. The cost does not depend on the chains' lengths.
    fn chains(&self, row: &Row, mut visit: impl FnMut(usize, &[(u32, f32)])) {
        let (mut leaves, mut passed) = (row.iter().peekable(), Vec::new());
        for (tree, (up, ends)) in
            self.ancestries.iter().zip(self.first_leaves.windows(2)).enumerate()
        {
            passed.clear();
            while let Some((leaf, &count)) = leaves.next_if(|&(leaf, _)| leaf < ends[1] as usize) {
                passed.extend(up.climb(up.leaves[leaf - ends[0] as usize]).map(|at| (at, count)));
            }
            passed.sort_unstable_by_key(|&(at, _)| at);
            passed.dedup_by(|later, first| {
                (later.0 == first.0).then(|| first.1 += later.1).is_some()
            });
            for chain in passed.chunk_by(|a, b| up.chains[a.0 as usize] == up.chains[b.0 as usize])
            {
                visit(tree, chain);
            }
        }
    }

    fn size(&self, row: &Row) -> usize {
        let mut size = 0;
        self.chains(row, |tree, passed| {
            let last = passed[passed.len() - 1].0 as usize;
            size += last + 1 - self.ancestries[tree].chains[last] as usize;
            size +=
                passed.iter().filter(|(at, _)| has_leaf(&self.trees[tree], *at as usize)).count();
        });
        size
    }

    fn fill(&self, row: &Row, columns: &mut [u32], counts: &mut [f32]) {
        let mut out = columns.iter_mut().zip(counts);
        self.chains(row, |tree, passed| {
            let up = &self.ancestries[tree];
            let mut write = |node: u32, value: f32| {
                if let Some((column, count)) = out.next() {
                    (*column, *count) = (self.first_nodes[tree] + node, value);
                }
            };
            let mut arriving: f64 = passed.iter().map(|&(_, count)| f64::from(count)).sum();
            let mut next = up.chains[passed[0].0 as usize] as usize;
            for &(at, count) in passed {
                let at = at as usize;
                up.nodes[next..=at].iter().for_each(|&node| write(node, arriving as f32));
                if has_leaf(&self.trees[tree], at) {
                    write(up.nodes[at] + 1, count);
                }
                (arriving, next) = (arriving - f64::from(count), at + 1);
            }
        });
    }

    pub(crate) fn encode(&self, leaves: &Sparse, context: &Context) -> Result<Sparse> {
        let rows: Vec<Row> = leaves.outer_iterator().collect();
        let stage = context.stage("tracing paths", 2 * rows.len());
        let sizes: Vec<usize> = rows
            .par_iter()
            .map(|row| stage.advance(1).map(|()| self.size(row)))
            .collect::<Result<_>>()?;
        let total = sizes.iter().sum();
        let advice = message!(
            "turn ",
            Setting::named("path_encoding"),
            " off, or encode fewer rows at a time"
        );
        // Comparing the rows takes an index that is about as large again.
        context.check_memory::<[(u32, f32); 2]>(
            total,
            "the path encoding with its index",
            advice,
        )?;

        let (mut columns, mut counts) = (vec![0; total], vec![0.0; total]);
        let parts = split(&mut columns, &mut counts, &sizes);
        parts.into_par_iter().zip(&rows).try_for_each(|((columns, counts), row)| {
            self.fill(row, columns, counts);
            stage.advance(1)
        })?;
        assemble(self.first_nodes[self.trees.len()], &sizes, columns, counts)
    }
}
