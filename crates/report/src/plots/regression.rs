//! A regression tree, with the states over time in each node.

use seqlore_relate::Tree;

use super::{Plot, States};
use crate::markup::{Markup, markup};
use crate::palette::{MUTED, OTHER};
use crate::text::{amount, cut, fit, score};

const PANEL: [f64; 2] = [170.0, 64.0];
/// The room for two lines of text above a panel.
const HEAD: f64 = 34.0;
const BETWEEN: [f64; 2] = [36.0, 12.0];
const MOST_NODES: usize = 127;

/// The `tree` from left to right, up to its first 127 nodes. With `states`, whose groups are each
/// row's leaf, each node shows its state distribution.
pub fn regression_tree(tree: &Tree, states: Option<&States>) -> Plot {
    let nodes = &tree.nodes;
    let height = HEAD + if states.is_some() { PANEL[1] } else { 0.0 };
    let mut corners: Vec<[f64; 2]> = Vec::new();
    let (mut body, mut line) = (Markup::default(), 0.0);
    for (place, node) in nodes.iter().enumerate().take(MOST_NODES) {
        let (x, y) = (node.depth as f64 * (PANEL[0] + BETWEEN[0]), line * (height + BETWEEN[1]));
        corners.push([x, y]);
        line += f64::from(node.split.is_none());

        let title = node.branch.as_ref().map_or("All".into(), ToString::to_string);
        let explained = node.split.as_ref().map(|split| format!(", R² {}", score(split.pseudo_r2)));
        body += markup!(
            r#"<text x="{0}" y="{1}" font-weight="bold">{2}<title>{3}</title></text><text x="{0}" y="{4}" fill="{5}">n = {6}{7}</text>"#,
            x,
            y + 13.0,
            fit(&title, PANEL[0] * 0.95),
            cut(&title, 400),
            y + 28.0,
            MUTED,
            amount(node.weight),
            explained
        );
        if let Some(states) = states {
            let below = nodes[place + 1..].iter().take_while(|other| other.depth > node.depth);
            body += markup!(
                r#"<svg x="{}" y="{}" width="{}" height="{}">{}<rect width="100%" height="100%" fill="none" stroke="{}"/></svg>"#,
                x,
                y + HEAD,
                PANEL[0],
                PANEL[1],
                states.layers(place..place + 1 + below.count()),
                OTHER
            );
        }
        if let Some(branch) = &node.branch {
            let middle = if states.is_some() { HEAD + PANEL[1] / 2.0 } else { 9.0 };
            body += markup!(
                r#"<path d="M{} {}H{}V{}H{}" fill="none" stroke="{}"/>"#,
                x - BETWEEN[0] + 3.0,
                corners[branch.parent][1] + middle,
                x - BETWEEN[0] / 2.0,
                y + middle,
                x - 3.0,
                MUTED
            );
        }
    }
    let end = |axis: usize| corners.iter().map(|corner| corner[axis]).fold(0.0, f64::max);
    let legend = states.map(|states| states.palette().legend()).unwrap_or_default();
    Plot::fixed("Regression tree", [end(0) + PANEL[0] + 1.0, end(1) + height + 1.0], body)
        .with_legend(legend)
}
