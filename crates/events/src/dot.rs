//! A process map in Graphviz's DOT language.

use petgraph::dot::Dot;
use petgraph::graph::{DiGraph, NodeIndex};
use seqlore_core::{Alphabet, Symbol};

use crate::{ProcessMap, span_text};

/// The width of the commonest step's line, in points.
const THICKEST: f64 = 6.0;

impl ProcessMap {
    /// Every activity and step, with counts and median waits, between a start and an end. All text
    /// is escaped.
    pub fn to_dot(&self, alphabet: &Alphabet) -> String {
        let amount = |count: f64| (count * 10.0).round() / 10.0;
        let mut graph: DiGraph<String, Edge> = DiGraph::new();
        for activity in &self.activities {
            // Graphviz reads HTML entities in plain labels too; petgraph escapes the rest.
            let name = alphabet.token(activity.symbol).replace('&', "&amp;");
            let name = name.replace(char::is_control, "\u{fffd}");
            graph.add_node(format!("{name} ({})", amount(activity.count)));
        }
        let [start, end] = ["start", "end"].map(|name| graph.add_node(name.into()));
        let node = |symbol: Symbol| NodeIndex::new(self.place(symbol));
        let mut link = |from, to, count: f64, wait: Option<String>| {
            if count > 0.0 {
                let label = format!("{}{}", amount(count), wait.unwrap_or_default());
                graph.add_edge(from, to, Edge { label, count });
            }
        };
        for step in &self.steps {
            let wait = step.wait.zip(self.scale);
            let wait = wait.map(|(wait, scale)| format!(", {}", span_text(wait.median, scale)));
            link(node(step.from), node(step.to), step.count, wait);
        }
        for activity in &self.activities {
            link(start, node(activity.symbol), activity.starts, None);
            link(node(activity.symbol), end, activity.ends, None);
        }

        let most = graph.edge_weights().map(|edge| edge.count).fold(0.0, f64::max);
        let width = |_, edge: petgraph::graph::EdgeReference<Edge>| {
            format!("penwidth = {:.1} ", (THICKEST * (edge.weight().count / most).sqrt()).max(0.5))
        };
        let shape =
            |_, (node, _)| format!("shape = {} ", if node < start { "box" } else { "circle" });
        Dot::with_attr_getters(&graph, &[], &width, &shape).to_string()
    }
}

struct Edge {
    label: String,
    count: f64,
}

impl std::fmt::Display for Edge {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str(&self.label)
    }
}
