//! A dendrogram in the forms that other tools read.

use petgraph::graph::{DiGraph, NodeIndex};
use seqlore_core::{Error, Result};

use super::Dendrogram;

/// A node of [`Dendrogram::to_graph`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum DendrogramNode {
    /// The row with this number.
    Leaf(usize),
    /// A merge at this height.
    Merge(f64),
}

enum Step {
    Enter { node: usize, parent: usize },
    Comma,
    Leave { node: usize, parent: usize },
}

impl Dendrogram {
    /// SciPy's linkage matrix: two nodes, their distance and their number of leaves, for each merge.
    pub fn to_linkage_matrix(&self) -> Vec<[f64; 4]> {
        let mut sizes = vec![1.0; self.leaves()];
        let rows = self.merges.iter().map(|merge| {
            let size = sizes[merge.left] + sizes[merge.right];
            sizes.push(size);
            [merge.left as f64, merge.right as f64, merge.height, size]
        });
        rows.collect()
    }

    /// The tree in Newick format, with a name for each row and differences of height as lengths.
    ///
    /// Names are quoted where needed. Newick has no way to write a control character, such as a
    /// line break, so each becomes a space.
    pub fn to_newick(&self, names: &[impl AsRef<str>]) -> Result<String> {
        Error::check_len("names", names.len(), self.leaves())?;
        let mut text = String::new();
        let mut pending = vec![Step::Enter { node: self.root(), parent: self.root() }];
        while let Some(step) = pending.pop() {
            match step {
                Step::Enter { node, parent } => {
                    pending.push(Step::Leave { node, parent });
                    if let Some(merge) = self.merge_at(node) {
                        text.push('(');
                        let enter = |child| Step::Enter { node: child, parent: node };
                        pending.extend([enter(merge.right), Step::Comma, enter(merge.left)]);
                    }
                }
                Step::Comma => text.push(','),
                Step::Leave { node, parent } => {
                    text += &names.get(node).map_or(")".to_owned(), |name| quoted(name.as_ref()));
                    if node != parent {
                        text += &format!(":{}", (self.height(parent) - self.height(node)) as f32);
                    }
                }
            }
        }
        Ok(text + ";")
    }

    /// The tree as a graph whose node indices are the dendrogram's. Each edge leads from a merge
    /// to a child, and weighs their difference in height.
    pub fn to_graph(&self) -> DiGraph<DendrogramNode, f64> {
        let mut graph = DiGraph::with_capacity(self.root() + 1, self.root());
        for row in 0..self.leaves() {
            graph.add_node(DendrogramNode::Leaf(row));
        }
        for merge in &self.merges {
            let parent = graph.add_node(DendrogramNode::Merge(merge.height));
            for child in [merge.left, merge.right] {
                graph.add_edge(parent, NodeIndex::new(child), merge.height - self.height(child));
            }
        }
        graph
    }
}

/// An underscore needs quotes too: bare, it stands for a space.
fn quoted(name: &str) -> String {
    let plain = |c: char| c.is_ascii_alphanumeric() || matches!(c, '.' | '-');
    if !name.is_empty() && name.chars().all(plain) {
        return name.to_owned();
    }
    format!("'{}'", name.replace('\'', "''").replace(char::is_control, " "))
}
