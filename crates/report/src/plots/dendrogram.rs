//! The top of a dendrogram.

use seqlore_cluster::Dendrogram;
use seqlore_core::labels::NOISE;
use seqlore_core::{Error, Result};

use super::axis::Axis;
use super::{Compared, Plot};
use crate::markup::{Markup, markup};
use crate::palette::{MUTED, OTHER, Palette, square};
use crate::text::{amount, fit, width};

const MOST_BRANCHES: usize = 40;
const LINE: f64 = 16.0;
const WIDEST_LABEL: f64 = 140.0;

/// The last merges of `tree`, whose leaves are the `compared` rows, down to 40 branches. A branch
/// that is one row shows its `name`; any other shows its weight.
pub fn dendrogram(
    tree: &Dendrogram,
    compared: &Compared,
    name: impl Fn(usize) -> String,
    clusters: &Palette,
) -> Result<Plot> {
    compared.check()?;
    let (leaves, merges) = (tree.leaves(), tree.merges());
    Error::check_len("leaves", leaves, compared.labels.len())?;
    // For each node, its weight, and its cluster if it has only one.
    let mut weights = compared.weights.to_vec();
    let mut owners: Vec<Option<usize>> =
        compared.labels.iter().map(|&label| (label != NOISE).then_some(label)).collect();
    for merge in merges {
        weights.push(weights[merge.left] + weights[merge.right]);
        owners.push(owners[merge.left].filter(|_| owners[merge.left] == owners[merge.right]));
    }
    let first_drawn = leaves + merges.len().saturating_sub(MOST_BRANCHES - 1);
    let (mut branches, mut pending) = (Vec::new(), vec![tree.root()]);
    while let Some(node) = pending.pop() {
        match tree.merge_at(node).filter(|_| node >= first_drawn) {
            Some(merge) => pending.extend([merge.right, merge.left]),
            None => branches.push(node),
        }
    }

    let colour = |node: usize| owners[node].map_or(OTHER, |cluster| clusters.colour(cluster));
    let (mut tips, mut widest) = (Markup::default(), 0.0_f64);
    let mut y_of = vec![0.0; weights.len()];
    for (line, &node) in branches.iter().enumerate() {
        y_of[node] = LINE * (line as f64 + 0.5);
        let is_single = node < leaves && compared.weights[node] < 1.5;
        let label = if is_single { name(node) } else { format!("n = {}", amount(weights[node])) };
        let owner = owners[node].map_or(String::new(), |cluster| format!("{} ", cluster + 1));
        let label = fit(&label, WIDEST_LABEL);
        widest = widest.max(width(&owner) + width(&label) + 4.0);
        tips += square(4.0, y_of[node], colour(node));
        tips += markup!(
            r#"<text x="19" y="{}"><tspan font-weight="bold">{}</tspan><tspan dx="4" fill="{}">{}</tspan></text>"#,
            y_of[node] + 4.0,
            owner,
            MUTED,
            label
        );
    }

    // Height grows to the left, so that the labels stand at the right.
    let top = tree.height(tree.root());
    let across = Axis::new(0.0, top).reversed();
    let x_of = |node: usize| across.x(if node < first_drawn { 0.0 } else { tree.height(node) });
    let mut body = across.below("merge height");
    for (node, merge) in (leaves..).zip(merges).skip(first_drawn - leaves) {
        y_of[node] = (y_of[merge.left] + y_of[merge.right]) / 2.0;
        for child in [merge.left, merge.right] {
            let pen = if colour(child) == OTHER { MUTED } else { colour(child) };
            body += markup!(
                r#"<g stroke="{0}" stroke-width="1.5" stroke-linecap="square"><line x1="{1}%" x2="{1}%" y1="{2}" y2="{3}"/><line x1="{1}%" x2="{4}%" y1="{3}" y2="{3}"/></g>"#,
                pen,
                x_of(node),
                y_of[node],
                y_of[child],
                x_of(child)
            );
        }
    }
    body += markup!(r#"<svg x="100%" overflow="visible">{}</svg>"#, tips);
    let size = [520.0, LINE * branches.len() as f64 + 4.0];
    Ok(Plot::fluid("Dendrogram", size, [4.0, widest + 24.0, 38.0, 16.0], body))
}
