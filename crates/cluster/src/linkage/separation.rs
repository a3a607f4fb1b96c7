//! The groups of rows that a gap separates from all others.

use std::cmp::Reverse;
use std::ops::Range;

use seqlore_core::labels::{self, NOISE};
use seqlore_core::{Condensed, Context, Result};
use serde::{Deserialize, Serialize};

use super::{Dendrogram, Linkage};
use crate::checks;

/// Finds groups of any size and number that stand apart, and leaves the other rows as noise.
///
/// Every node of the average-linkage dendrogram is a candidate. A row's gap is its mean distance to
/// the node's sibling less that to its own node, and the node's **margin** is a lower bound on its
/// rows' gaps. The disjoint nodes of the greatest total margin over their rows are chosen, as
/// HDBSCAN chooses by stability (Campello, Moulavi and Sander, 2013), so tight and loose groups can
/// be found together. Time is O(n²).
///
/// ```
/// use seqlore_cluster::{Condensed, Context, Separation};
///
/// let family = |row: usize| row / 4;
/// let distances = Condensed::from_fn(9, |i, j| if family(i) == family(j) { 0.2 } else { 0.9 })?;
/// let groups = Separation::default().find(&distances, &Context::default())?;
/// assert_eq!(groups.members, [[0, 1, 2, 3], [4, 5, 6, 7]]);
/// # Ok::<(), seqlore_cluster::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Separation {
    /// The standard deviations of a node's gaps that are taken off their mean: 2 by default. The
    /// rows at a cut through a continuum have the least gaps, so such a node keeps little margin.
    pub deviations: f64,
    /// The standard errors that are taken off too: 2 by default. They follow from the spread of a
    /// row's distances, and rule out the few rows that are close by chance.
    pub standard_errors: f64,
}

impl Default for Separation {
    fn default() -> Self {
        Self { deviations: 2.0, standard_errors: 2.0 }
    }
}

/// What [`Separation`] found.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Groups {
    /// The rows of each group, in order. The largest group is first, and none has fewer than two.
    pub members: Vec<Vec<usize>>,
    /// The margin of each group, which is positive.
    pub margins: Vec<f64>,
    rows: usize,
}

impl Groups {
    /// The group of each row, or [`NOISE`].
    pub fn labels(&self) -> Vec<usize> {
        let mut labels = vec![NOISE; self.rows];
        for (group, members) in self.members.iter().enumerate() {
            members.iter().for_each(|&row| labels[row] = group);
        }
        labels
    }

    /// The number of rows in groups.
    pub fn grouped(&self) -> usize {
        self.members.iter().map(Vec::len).sum()
    }

    /// The mean margin of the rows in groups, or 0 if there are none.
    pub fn mean_margin(&self) -> f64 {
        let groups = self.members.iter().zip(&self.margins);
        let total: f64 = groups.map(|(members, margin)| members.len() as f64 * margin).sum();
        total / self.grouped().max(1) as f64
    }

    /// Keeps the groups whose margin, times the root of their size, is at least `least`.
    pub fn retain(&mut self, least: f64) {
        let groups = self.members.drain(..).zip(self.margins.drain(..));
        (self.members, self.margins) =
            groups.filter(|(rows, margin)| margin * (rows.len() as f64).sqrt() >= least).unzip();
    }
}

impl Separation {
    /// The separated groups among the rows. It copies the matrix.
    pub fn find(&self, distances: &Condensed, context: &Context) -> Result<Groups> {
        Ok(self.levels(distances, context)?.swap_remove(0))
    }

    /// What [`find`](Self::find) gives, and then, if the largest group has groups inside it, the
    /// same with those in its place. A few far rows can make one group of all the others.
    pub fn levels(&self, distances: &Condensed, context: &Context) -> Result<Vec<Groups>> {
        checks::not_negative("deviations", self.deviations)?;
        checks::not_negative("standard_errors", self.standard_errors)?;
        let tree = Linkage::Average.fit_copy(distances, None, context)?;
        let order = tree.leaf_order();
        let nodes: Vec<&[usize]> = spans(&tree).into_iter().map(|span| &order[span]).collect();
        let margins = self.margins(&tree, &nodes, distances);
        let value = |node: usize| nodes[node].len() as f64 * margins[node];
        let groups = |chosen: &mut [usize]| {
            chosen.sort_by_key(|&node| (Reverse(nodes[node].len()), nodes[node].iter().min()));
            let mut members: Vec<_> = chosen.iter().map(|&node| nodes[node].to_vec()).collect();
            members.iter_mut().for_each(|rows| rows.sort_unstable());
            Groups { members, margins: labels::select(&margins, chosen), rows: distances.len() }
        };

        let mut chosen = best_nodes_below(&tree, tree.root(), value);
        let mut levels = vec![groups(&mut chosen)];
        if let Some(&largest) = chosen.first() {
            let inner = best_nodes_below(&tree, largest, value);
            if inner.len() > 1 {
                chosen.splice(..1, inner);
                levels.push(groups(&mut chosen));
            }
        }
        Ok(levels)
    }

    /// The margin of each node; the leaves and the root have 0. Each pair of rows is read once, at
    /// the merge that joins it.
    fn margins(&self, tree: &Dendrogram, nodes: &[&[usize]], distances: &Condensed) -> Vec<f64> {
        let spread = mean_deviation(distances);
        let mut margins = vec![0.0; nodes.len()];
        let mut to_own = vec![0.0; distances.len()];
        let mut to_sibling = vec![0.0; distances.len()];
        for merge in tree.merges() {
            for &row in nodes[merge.left] {
                for &other in nodes[merge.right] {
                    let distance = f64::from(distances.get(row, other));
                    to_sibling[row] += distance;
                    to_sibling[other] += distance;
                }
            }
            for (node, sibling) in [(merge.left, merge.right), (merge.right, merge.left)] {
                let (size, siblings) = (nodes[node].len() as f64, nodes[sibling].len() as f64);
                let (mut sum, mut squares, mut least) = (0.0, 0.0, f64::INFINITY);
                for &row in nodes[node] {
                    let gap = to_sibling[row] / siblings - to_own[row] / (size - 1.0).max(1.0);
                    sum += gap;
                    squares += gap * gap;
                    least = least.min(gap);
                    to_own[row] += std::mem::take(&mut to_sibling[row]);
                }
                if size > 1.0 {
                    let bound = sum / size - self.deviations * deviation(size, sum, squares);
                    margins[node] = bound.max(least) - self.standard_errors * spread / size.sqrt();
                }
            }
        }
        margins
    }
}

/// Where the rows of each node lie in the order of the leaves.
fn spans(tree: &Dendrogram) -> Vec<Range<usize>> {
    let mut sizes = vec![1; tree.leaves()];
    for merge in tree.merges() {
        sizes.push(sizes[merge.left] + sizes[merge.right]);
    }
    let mut starts = vec![0; sizes.len()];
    for (step, merge) in tree.merges().iter().enumerate().rev() {
        starts[merge.left] = starts[tree.leaves() + step];
        starts[merge.right] = starts[merge.left] + sizes[merge.left];
    }
    starts.into_iter().zip(sizes).map(|(start, size)| start..start + size).collect()
}

/// The disjoint nodes below `top`, each of positive `value`, whose total is greatest.
fn best_nodes_below(tree: &Dendrogram, top: usize, value: impl Fn(usize) -> f64) -> Vec<usize> {
    let mut best = vec![0.0; tree.leaves()];
    for merge in tree.merges() {
        best.push(value(best.len()).max(best[merge.left] + best[merge.right]));
    }
    let (mut chosen, mut pending) = (Vec::new(), vec![top]);
    while let Some(node) = pending.pop() {
        let Some(merge) = tree.merge_at(node) else { continue };
        if node != top && value(node) > best[merge.left] + best[merge.right] {
            chosen.push(node);
        } else {
            pending.extend([merge.left, merge.right]);
        }
    }
    chosen
}

/// The mean over the rows of the standard deviation of their distances to the others.
fn mean_deviation(distances: &Condensed) -> f64 {
    let rows = distances.len();
    let mut moments = vec![[0.0; 2]; rows];
    for row in 0..rows {
        let mut own = moments[row];
        for (other, &distance) in moments[row + 1..].iter_mut().zip(distances.after(row)) {
            let distance = f64::from(distance);
            for moments in [&mut own, other] {
                moments[0] += distance;
                moments[1] += distance * distance;
            }
        }
        moments[row] = own;
    }
    let of_rows = moments.iter().map(|&[sum, squares]| deviation(rows as f64 - 1.0, sum, squares));
    of_rows.sum::<f64>() / rows as f64
}

/// The sample standard deviation of `count` values, or 0 for fewer than two.
fn deviation(count: f64, sum: f64, squares: f64) -> f64 {
    if count < 2.0 {
        return 0.0;
    }
    ((squares - sum * sum / count).max(0.0) / (count - 1.0)).sqrt()
}
