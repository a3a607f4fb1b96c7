//! A pattern tree as rules, as a graph and as DOT.

use petgraph::dot::Dot;
use petgraph::graph::{DiGraph, NodeIndex};
use seqlore_core::Alphabet;

use super::{Node, PatternTree, Split};

impl PatternTree {
    /// The tree as nested `if`, `else if` and `else` lines. `name` writes a leaf's label.
    ///
    /// ```text
    /// if b … d: cluster 1 (2 rows)
    /// else if a → b: cluster 2 (40 rows, 95% pure)
    /// else: cluster 3 (2 rows)
    /// ```
    pub fn rules(&self, alphabet: &Alphabet, name: impl Fn(usize) -> String) -> String {
        let mut text = String::new();
        let mut pending = vec![(0, 0, false)];
        while let Some((node, depth, is_else)) = pending.pop() {
            let node = &self.nodes[node];
            text += &"  ".repeat(depth);
            let Some(Split { test, yes, no }) = &node.split else {
                let lead = if is_else { "else" } else { "always" };
                text += &format!("{lead}: {}\n", outcome(node, &name));
                continue;
            };
            text +=
                &format!("{}if {}:", if is_else { "else " } else { "" }, test.describe(alphabet));
            pending.push((*no, depth, true));
            if self.nodes[*yes].split.is_some() {
                pending.push((*yes, depth + 1, false));
            } else {
                text += &format!(" {}", outcome(&self.nodes[*yes], &name));
            }
            text.push('\n');
        }
        text
    }

    /// The tree as a graph with the same node numbers. An edge says whether its test passed.
    pub fn to_graph(&self) -> DiGraph<&Node, bool> {
        let mut graph = DiGraph::new();
        let parents: Vec<NodeIndex> = self.nodes.iter().map(|node| graph.add_node(node)).collect();
        for (parent, node) in parents.into_iter().zip(&self.nodes) {
            if let Some(Split { yes, no, .. }) = node.split {
                graph.add_edge(parent, NodeIndex::new(yes), true);
                graph.add_edge(parent, NodeIndex::new(no), false);
            }
        }
        graph
    }

    /// The tree in Graphviz's DOT language, with all text escaped. `name` writes a leaf's label.
    pub fn to_dot(&self, alphabet: &Alphabet, name: impl Fn(usize) -> String) -> String {
        let text = |node: &Node| match &node.split {
            Some(split) => split.test.describe(alphabet),
            None => outcome(node, &name),
        };
        // Graphviz reads HTML entities in plain labels too; petgraph escapes the rest.
        let graph = self.to_graph().map(
            |_, node| text(node).replace('&', "&amp;"),
            |_, &passed| if passed { "yes" } else { "no" },
        );
        Dot::new(&graph).to_string()
    }
}

fn outcome(leaf: &Node, name: impl Fn(usize) -> String) -> String {
    let rows = (leaf.weight * 10.0).round() / 10.0;
    let size = format!("{rows} {}", if rows == 1.0 { "row" } else { "rows" });
    if leaf.errors() <= 1e-9 * leaf.weight {
        return format!("{} ({size})", name(leaf.label));
    }
    let purity = (100.0 * (1.0 - leaf.errors() / leaf.weight)).round().min(99.0);
    format!("{} ({size}, {purity}% pure)", name(leaf.label))
}
