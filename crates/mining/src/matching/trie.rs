//! Patterns as a tree of their prefixes, so that matching them shares work.

use std::ops::Range;

use foldhash::HashMap;
use seqlore_core::Symbol;

/// The node of the empty pattern.
pub(crate) const ROOT: usize = 0;

/// A node for each distinct prefix. Nodes that end in the same symbol are neighbours, and among
/// them those with children come first.
pub(crate) struct Trie {
    /// The patterns' symbols, numbered from 0.
    codes: HashMap<Symbol, u32>,
    /// The node of each pattern.
    nodes: Vec<u32>,
    pub(super) parents: Vec<u32>,
    /// Where each code's nodes begin, and then where the last one's end.
    code_starts: Vec<usize>,
    /// Each node's children with their codes, one node's after another's.
    children: Vec<(u32, u32)>,
    child_starts: Vec<usize>,
    edges: HashMap<(u32, u32), u32>,
}

impl Trie {
    pub(crate) fn new<'a>(patterns: impl IntoIterator<Item = &'a [Symbol]>) -> Self {
        let (mut codes, mut edges) = (HashMap::default(), HashMap::default());
        // Each node's code, whether it is a leaf, and its parent, in the order of their making.
        let mut made = vec![(0, false, 0)];
        let mut step = |parent: u32, symbol: &Symbol| {
            let unused = codes.len() as u32;
            let code = *codes.entry(*symbol).or_insert(unused);
            made[parent as usize].1 = false;
            *edges.entry((parent, code)).or_insert_with(|| {
                made.push((code, true, parent));
                made.len() as u32 - 1
            })
        };
        let mut nodes: Vec<u32> =
            patterns.into_iter().map(|pattern| pattern.iter().fold(0, &mut step)).collect();

        let mut order = Vec::from_iter(0..made.len());
        order[1..].sort_unstable_by_key(|&node| made[node]);
        let mut renumbered = vec![0; made.len()];
        order.iter().zip(0..).for_each(|(&old, new)| renumbered[old] = new);
        nodes.iter_mut().for_each(|node| *node = renumbered[*node as usize]);
        let parents: Vec<u32> = order.iter().map(|&old| renumbered[made[old].2 as usize]).collect();
        let code_starts = starts(1, codes.len(), made[1..].iter().map(|node| node.0));
        let child_starts = starts(0, made.len(), parents[1..].iter().copied());

        let mut children: Vec<(u32, u32)> =
            (1..).zip(&order[1..]).map(|(node, &old)| (node, made[old].0)).collect();
        children.sort_unstable_by_key(|&(node, _)| (parents[node as usize], node));
        edges.clear();
        edges.extend(children.iter().map(|&(node, code)| ((parents[node as usize], code), node)));
        Self { codes, nodes, parents, code_starts, children, child_starts, edges }
    }

    pub(crate) fn node_count(&self) -> usize {
        self.parents.len()
    }

    /// The node of each pattern.
    pub(crate) fn nodes(&self) -> &[u32] {
        &self.nodes
    }

    /// The number of codes.
    pub(super) fn width(&self) -> usize {
        self.codes.len()
    }

    #[inline]
    pub(super) fn code(&self, symbol: Symbol) -> Option<usize> {
        self.codes.get(&symbol).map(|&code| code as usize)
    }

    #[inline]
    pub(super) fn ending_in(&self, code: usize) -> Range<usize> {
        self.code_starts[code]..self.code_starts[code + 1]
    }

    #[inline]
    pub(super) fn children(&self, node: usize) -> &[(u32, u32)] {
        &self.children[self.child_starts[node]..self.child_starts[node + 1]]
    }

    #[inline]
    pub(super) fn is_leaf(&self, node: usize) -> bool {
        self.child_starts[node] == self.child_starts[node + 1]
    }

    #[inline]
    pub(super) fn child(&self, node: usize, code: usize) -> Option<usize> {
        self.edges.get(&(node as u32, code as u32)).map(|&child| child as usize)
    }
}

/// Where each of `count` keys begins, and the last ends, once `keys` are sorted from `first` on.
fn starts(first: usize, count: usize, keys: impl Iterator<Item = u32>) -> Vec<usize> {
    let mut starts = vec![0; count + 1];
    starts[0] = first;
    keys.for_each(|key| starts[key as usize + 1] += 1);
    (0..count).for_each(|key| starts[key + 1] += starts[key]);
    starts
}
