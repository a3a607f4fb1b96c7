//! Fits a pattern tree to given labels, best split first.

use rayon::prelude::*;
use seqlore_core::{Classifier, Context, Error, Examples, Result, Sequences, SplitScore, labels};

use super::scores::InformationGain;
use super::{BuiltTree, Node, PatternTree, Split};
use crate::Test;
use crate::sample::{Budget, examples, labels_present};
use crate::search::{Goal, Rater, Search};

/// The tokens that the search at the root may read. A smaller node gets its share by weight.
const ROOT_TOKENS: f64 = 600_000.0;
const FEWEST_TOKENS: f64 = 60_000.0;
/// The tests from the search that are rated on all of a node's rows.
const FINALISTS: usize = 8;
/// The normal quantile behind C4.5's default confidence of 25%.
const PRUNING_Z: f64 = 0.6745;

/// Fits a [`PatternTree`] to classes or clusters. It always splits the leaf whose best test gains
/// the most information, until the leaves are pure or their budget is spent.
///
/// A beam search finds each leaf's tests among gapped patterns, contiguous ones and their positions,
/// durations, the length, and lists of alternative tokens. Unless the context is exact it reads a
/// bounded sample, so beyond that sample the time is linear in the rows and in the depth. Pruning
/// is that of C4.5 (Quinlan, 1993).
///
/// ```
/// use seqlore_mining::{Context, Sequences, TreeGrower};
///
/// let (alphabet, rows) = Sequences::from_chars(["abc", "cab", "acb", "bacb", "cba"]);
/// let built = TreeGrower::leaves(2).grow(&rows, &[0, 0, 1, 1, 1], None, &Context::default())?;
/// let rules = built.tree.rules(&alphabet, |class| format!("class {class}"));
/// assert_eq!(rules, "if a → b: class 0 (2 rows)\nelse: class 1 (3 rows)\n");
/// assert_eq!(built.tree.fidelity(), 1.0);
/// # Ok::<(), seqlore_mining::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct TreeGrower {
    /// The most leaves. By default 64, or two for each label if that is more.
    pub max_leaves: Option<usize>,
    /// Whether to undo the splits that are unlikely to help on new rows, as by default.
    pub prune: bool,
}

impl Default for TreeGrower {
    fn default() -> Self {
        Self { max_leaves: None, prune: true }
    }
}

/// A leaf that can be split.
struct Open {
    node: usize,
    data: Examples,
    test: Test,
    /// In bits, over all of its rows.
    gain: f64,
}

impl TreeGrower {
    /// Grows `count` leaves and keeps them all, to explain a clustering.
    pub fn leaves(count: usize) -> Self {
        Self { max_leaves: Some(count), prune: false }
    }

    /// The tree for `labels`. Each leaf gives its heaviest label, so several may give the same:
    /// see [`PatternTree::leaves_as_clusters`].
    pub fn grow(
        &self,
        rows: &Sequences,
        labels: &[usize],
        weights: Option<&[f64]>,
        context: &Context,
    ) -> Result<BuiltTree> {
        let tree = self.tree(examples(rows, labels, weights)?, context)?;
        let leaves = tree.leaves().count();
        let shortfall = self.max_leaves.filter(|&most| leaves < most && !self.prune).map(|most| {
            format!("the tree has {leaves} of {most} leaves: no test sorts a leaf's rows further")
        });
        Ok(BuiltTree { labels: tree.labels_of(rows), tree, shortfall })
    }

    fn tree(&self, data: Examples, context: &Context) -> Result<PatternTree> {
        let max_leaves = self.max_leaves.unwrap_or(64.max(2 * labels_present(&data)));
        if max_leaves == 0 {
            return Err(Error::parameter("leaves", "a tree has at least 1"));
        }
        let (total, numbering) = (data.total(), data.rows.numbering().clone());
        let stage = context.stage("growing the tree", max_leaves - 1);
        let mut nodes = vec![Node::leaf(data.sizes())];
        let (mut fresh, mut open) = (vec![(0, data)], Vec::new());
        for _ in 1..max_leaves {
            let examine =
                |(node, data)| best_split(node, data, total, &context.derive("node", node));
            let examined: Vec<_> = fresh.into_par_iter().map(examine).collect::<Result<_>>()?;
            open.extend(examined.into_iter().flatten());
            if open.is_empty() {
                break;
            }
            let best = labels::argmax(open.iter().map(|leaf| leaf.gain));
            let Open { node, data, test, .. } = open.remove(best);
            let (hits, misses): (Vec<_>, Vec<_>) = (0..data.rows.len())
                .into_par_iter()
                .partition(|&row| test.matches(&data.rows[row]));
            let (yes, no) = (nodes.len(), nodes.len() + 1);
            nodes[node].split = Some(Split { test, yes, no });
            fresh = vec![(yes, data.select(&hits)), (no, data.select(&misses))];
            nodes.extend(fresh.iter().map(|(_, data)| Node::leaf(data.sizes())));
            stage.advance(1)?;
        }
        Ok(PatternTree { nodes: if self.prune { pruned(nodes) } else { nodes }, numbering })
    }
}

impl Classifier<Sequences> for TreeGrower {
    type Model = PatternTree;

    fn fit(
        &self,
        rows: &Sequences,
        labels: &[usize],
        weights: Option<&[f64]>,
        context: &Context,
    ) -> Result<PatternTree> {
        let data = examples(rows, labels, weights)?;
        labels::check_two_classes(&data.labels, &data.weights)?;
        self.tree(data, context)
    }
}

fn best_split(node: usize, data: Examples, total: f64, context: &Context) -> Result<Option<Open>> {
    if labels_present(&data) < 2 {
        return Ok(None);
    }
    let tokens = (ROOT_TOKENS * data.total() / total).max(FEWEST_TOKENS);
    let budget = Budget { tokens: tokens as usize, fewest_rows: 8, most_rows: usize::MAX };
    let sample = budget.sample(&data, context);
    let search = Search {
        rater: &Rater::new(&sample, Goal::Split),
        gapped_beam: 64,
        contiguous_beam: 4096,
        shortlist: FINALISTS,
    };
    let mut finalists = search.run(context)?;
    finalists.truncate(if sample.rows.len() < data.rows.len() { FINALISTS } else { 1 });
    let sizes = data.sizes();
    let gain_of =
        |test: &Test| InformationGain.score(&test.hits(&data), &sizes) * Goal::Split.discount(test);
    let gains: Vec<f64> = finalists.par_iter().map(|finalist| gain_of(&finalist.test)).collect();
    let best = labels::argmax(&gains);
    Ok(gains.get(best).filter(|&&gain| gain > 1e-9).map(|gain| Open {
        node,
        test: finalists.swap_remove(best).test,
        gain: gain * data.total(),
        data,
    }))
}

/// The tree without the splits that do not lower a pessimistic count of errors.
fn pruned(mut nodes: Vec<Node>) -> Vec<Node> {
    let mut errors: Vec<f64> = nodes.iter().map(pessimistic_errors).collect();
    for place in (0..nodes.len()).rev() {
        match nodes[place].split {
            Some(Split { yes, no, .. }) if errors[yes] + errors[no] < errors[place] => {
                errors[place] = errors[yes] + errors[no];
            }
            _ => nodes[place].split = None,
        }
    }
    let mut kept = vec![nodes[0].clone()];
    let mut next = 0;
    while next < kept.len() {
        let first_child = kept.len();
        if let Some(Split { yes, no, .. }) = &mut kept[next].split {
            let children = [nodes[*yes].clone(), nodes[*no].clone()];
            (*yes, *no) = (first_child, first_child + 1);
            kept.extend(children);
        }
        next += 1;
    }
    kept
}

/// The upper end of Wilson's interval on a leaf's errors, with a continuity correction.
fn pessimistic_errors(node: &Node) -> f64 {
    let (rows, z_squared) = (node.weight, PRUNING_Z * PRUNING_Z);
    let errors = (node.errors() + 0.5).min(rows);
    let spread = PRUNING_Z * (errors * (1.0 - errors / rows) + z_squared / 4.0).sqrt();
    (errors + z_squared / 2.0 + spread) * rows / (rows + z_squared)
}
