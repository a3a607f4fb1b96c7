//! A pattern tree as a flow chart.

use seqlore_core::Alphabet;
use seqlore_mining::{Node, PatternTree};

use super::Plot;
use crate::markup::{Markup, markup};
use crate::palette::{MUTED, OTHER, Palette, square};
use crate::text::{amount, cut, fit, percent, width};

const MOST_TESTS: usize = 63;
const WIDEST_TEXT: f64 = 320.0;
const BOX: f64 = 40.0;
const ROW: f64 = 62.0;
const GAP: f64 = 44.0;

/// One node's place and words.
struct Cell {
    node: usize,
    column: usize,
    row: usize,
    text: String,
    detail: String,
}

impl Cell {
    fn width(&self) -> f64 {
        (width(&self.text).min(WIDEST_TEXT) + 15.0).max(width(&self.detail)) + 22.0
    }
}

/// The tree as a flow chart in which "yes" leads right and "no" leads down. `labels` names and
/// colours the leaves. It draws the 63 tests nearest the root, and folds what lies below them.
pub fn pattern_tree(tree: &PatternTree, alphabet: &Alphabet, labels: &Palette) -> Plot {
    let nodes = tree.nodes();
    let is_drawn = drawn_tests(nodes);
    let (mut cells, mut row, mut pending) = (Vec::new(), 0, vec![(0, 0)]);
    while let Some((place, column)) = pending.pop() {
        let node = &nodes[place];
        let mut detail = format!("n = {}", amount(node.weight));
        let text = match &node.split {
            Some(split) if is_drawn[place] => {
                pending.extend([(split.no, column), (split.yes, column + 1)]);
                split.test.describe(alphabet)
            }
            Some(_) => "more tests".to_owned(),
            None => {
                let purity = node.label_weights[node.label] / node.weight;
                detail.extend((purity < 1.0 - 1e-9).then(|| format!(", {} pure", percent(purity))));
                labels.name(node.label).to_owned()
            }
        };
        cells.push(Cell { node: place, column, row, text, detail });
        row += usize::from(!is_drawn[place]);
    }

    // A leaf ends its row, so only tests decide where the next column starts.
    let mut lefts = vec![1.0];
    for column in 0..cells.iter().map(|cell| cell.column).max().unwrap_or(0) {
        let tests = cells.iter().filter(|cell| cell.column == column && is_drawn[cell.node]);
        lefts.push(lefts[column] + tests.map(Cell::width).fold(0.0, f64::max) + GAP);
    }
    let top = |cell: &Cell| 1.0 + ROW * cell.row as f64;
    let mut body = Markup::default();
    for cell in &cells {
        let (x, y, node) = (lefts[cell.column], top(cell), &nodes[cell.node]);
        let below =
            node.split.as_ref().and_then(|split| cells.iter().find(|no| no.node == split.no));
        if let Some(below) = below {
            let next = lefts[cell.column + 1];
            body += markup!(
                r#"<path d="M{0} {1}H{2}M{3} {1}V{4}" fill="none" stroke="{5}"/><g fill="{5}"><text x="{6}" y="{7}">yes</text><text x="{8}" y="{9}">no</text></g>"#,
                x,
                y + BOX / 2.0,
                next,
                x + 16.0,
                top(below),
                MUTED,
                next - GAP + 12.0,
                y + BOX / 2.0 - 5.0,
                x + 22.0,
                y + BOX + 15.0
            );
        }
        body += framed(cell, x, y, node.split.is_none().then(|| labels.colour(node.label)));
    }
    let right = cells.iter().map(|cell| lefts[cell.column] + cell.width()).fold(0.0, f64::max);
    Plot::fixed("Pattern tree", [right + 1.0, ROW * (row - 1) as f64 + BOX + 2.0], body)
}

/// For each node, whether it is one of the tests nearest the root.
fn drawn_tests(nodes: &[Node]) -> Vec<bool> {
    let (mut is_drawn, mut queue) = (vec![false; nodes.len()], vec![0]);
    let mut next = 0;
    while next < queue.len() && queue.len() < 2 * MOST_TESTS {
        if let Some(split) = &nodes[queue[next]].split {
            is_drawn[queue[next]] = true;
            queue.extend([split.yes, split.no]);
        }
        next += 1;
    }
    is_drawn
}

fn framed(cell: &Cell, x: f64, y: f64, leaf_colour: Option<&str>) -> Markup {
    markup!(
        r#"<g><title>{}</title><rect x="{}" y="{}" width="{}" height="{}" rx="6" fill="{}" stroke="{}"/>{}<text x="{}" y="{}">{}</text><text x="{}" y="{}" fill="{}">{}</text></g>"#,
        cut(&cell.text, 400),
        x,
        y,
        cell.width(),
        BOX,
        if leaf_colour.is_some() { "#fff" } else { "#f3f5f7" },
        OTHER,
        leaf_colour.map(|colour| square(x + 10.0, y + 13.0, colour)),
        x + if leaf_colour.is_some() { 25.0 } else { 10.0 },
        y + 17.0,
        fit(&cell.text, WIDEST_TEXT),
        x + 10.0,
        y + 32.0,
        MUTED,
        cell.detail
    )
}
