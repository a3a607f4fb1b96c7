//! A decision tree on numeric features.

mod columns;

use std::ops::Range;

use seqlore_core::ndarray::ArrayView1;
use seqlore_core::{Classifier, Context, Dense, Error, Predict, Result};
use serde::{Deserialize, Serialize};

use self::columns::{Columns, Part};
use crate::Explain;
use crate::saved::{ensure, is_shape, is_weight};
use crate::training::{Training, check_features};

/// A CART tree (Breiman, Friedman, Olshen and Stone, 1984) with Gini splits and no pruning.
///
/// A tie between splits goes to the first feature, then the lowest threshold. A class's score is
/// its share of the leaf. Each feature is sorted once, and each level of the tree is then one pass
/// over the rows that are not yet in a leaf: `O(n d (log n + depth))` time and `8 n d` bytes.
///
/// ```
/// use seqlore_classify::{Classifier, Context, DecisionTree, Predict, ndarray::array};
///
/// let (rows, context) = (array![[0.0], [1.0], [2.0]], Context::default());
/// let model = DecisionTree::default().fit(&rows, &[0, 1, 0], None, &context)?;
/// assert_eq!(model.predict(&array![[1.2], [5.0]], &context)?, [1, 0]);
/// # Ok::<(), seqlore_classify::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct DecisionTree {
    /// The most tests on the way to a leaf. By default the tree grows until its leaves are pure.
    pub max_depth: Option<usize>,
}

/// A fitted [`DecisionTree`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "SavedDecisionTreeModel")]
pub struct DecisionTreeModel {
    class_count: usize,
    feature_count: usize,
    /// The root is first.
    nodes: Vec<Node>,
}

#[derive(Deserialize)]
struct SavedDecisionTreeModel {
    class_count: usize,
    feature_count: usize,
    nodes: Vec<Node>,
}

impl TryFrom<SavedDecisionTreeModel> for DecisionTreeModel {
    type Error = Error;

    fn try_from(saved: SavedDecisionTreeModel) -> Result<Self> {
        let SavedDecisionTreeModel { class_count, feature_count, nodes } = saved;
        let is_entry = |&(class, weight): &(usize, f64)| class < class_count && is_weight(weight);
        // Children come after their parent, so every walk ends.
        let is_node = |(place, node): (usize, &Node)| {
            let is_split = |split: Split| {
                split.feature < feature_count
                    && !split.threshold.is_nan()
                    && (place + 1..nodes.len() - 1).contains(&split.low)
            };
            is_weight(node.weight())
                && node.classes.iter().all(is_entry)
                && node.split.is_none_or(is_split)
        };
        let is_sound = is_shape(class_count, feature_count)
            && !nodes.is_empty()
            && nodes.iter().enumerate().all(is_node);
        ensure(is_sound, "decision tree")?;
        Ok(Self { class_count, feature_count, nodes })
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Node {
    /// The classes that reach the node, and their weights.
    classes: Vec<(usize, f64)>,
    split: Option<Split>,
}

/// Rows up to the threshold go to the node `low`, and the others to the one after it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct Split {
    feature: usize,
    threshold: f32,
    low: usize,
}

impl Node {
    /// `members` are places in `training`, in order.
    fn new(members: &[usize], training: &Training) -> Self {
        let classes = members.chunk_by(|&a, &b| training.labels[a] == training.labels[b]);
        let weight = |class: &[usize]| class.iter().map(|&place| training.weights[place]).sum();
        let classes = classes.map(|class| (training.labels[class[0]], weight(class))).collect();
        Self { classes, split: None }
    }

    fn weight(&self) -> f64 {
        self.classes.iter().map(|(_, weight)| weight).sum()
    }
}

impl Classifier<Dense> for DecisionTree {
    type Model = DecisionTreeModel;

    fn fit(
        &self,
        rows: &Dense,
        labels: &[usize],
        weights: Option<&[f64]>,
        context: &Context,
    ) -> Result<DecisionTreeModel> {
        let training = Training::of_features(rows, labels, weights, context)?;
        let stage = context.stage("growing the tree", training.rows.len());
        let mut columns = Columns::sorted(rows, &training, context)?;
        let mut members: Vec<usize> = (0..training.rows.len()).collect();
        let mut nodes = vec![Node::new(&members, &training)];
        let mut open: Vec<(usize, Range<usize>)> = vec![(0, 0..members.len())];
        let mut goes_high = vec![false; members.len()];

        for _ in 0..self.max_depth.unwrap_or(usize::MAX) {
            let parts: Vec<Part> = (open.iter())
                .map(|(node, span)| Part { span: span.clone(), classes: &nodes[*node].classes })
                .collect();
            let splits = columns.best_splits(&parts, &training);
            let (mut divided, mut next) = (Vec::new(), Vec::new());
            for ((node, span), split) in open.into_iter().zip(splits) {
                let Some((feature, threshold)) = split else { continue };
                let members = &mut members[span.clone()];
                for &place in &*members {
                    goes_high[place] = rows[[training.rows[place], feature]] > threshold;
                }
                members.sort_by_key(|&place| goes_high[place]);
                let (low, high) = members.split_at(members.partition_point(|&at| !goes_high[at]));
                let middle = span.start + low.len();

                nodes[node].split = Some(Split { feature, threshold, low: nodes.len() });
                for (members, span) in [(low, span.start..middle), (high, middle..span.end)] {
                    let child = Node::new(members, &training);
                    if child.classes.len() > 1 {
                        next.push((nodes.len(), span));
                    } else {
                        stage.advance(members.len())?;
                    }
                    nodes.push(child);
                }
                divided.push(span);
            }
            open = next;
            if open.is_empty() {
                break;
            }
            context.check()?;
            columns.divide(&divided, &goes_high);
        }
        let (class_count, feature_count) = (training.classes.len(), rows.ncols());
        Ok(DecisionTreeModel { class_count, feature_count, nodes })
    }
}

impl DecisionTreeModel {
    /// The number of leaves.
    pub fn leaf_count(&self) -> usize {
        self.nodes.len().div_ceil(2)
    }

    fn leaf(&self, row: ArrayView1<f32>) -> &Node {
        let mut node = &self.nodes[0];
        while let Some(split) = node.split {
            node = &self.nodes[split.low + usize::from(row[split.feature] > split.threshold)];
        }
        node
    }
}

impl Explain for DecisionTreeModel {
    /// For each class and feature, how much more of the class than chance would give lies on the
    /// high side of the feature's tests, as a share of all rows.
    fn evidence(&self) -> Dense {
        let mut evidence = Dense::zeros((self.class_count, self.feature_count));
        let total = self.nodes.first().map_or(1.0, Node::weight);
        for (node, split) in self.nodes.iter().filter_map(|node| Some((node, node.split?))) {
            let high = &self.nodes[split.low + 1];
            let expected = high.weight() / node.weight();
            for (classes, factor) in [(&high.classes, 1.0), (&node.classes, -expected)] {
                for &(class, weight) in classes {
                    evidence[[class, split.feature]] += (factor * weight / total) as f32;
                }
            }
        }
        evidence
    }

    fn summary(&self) -> String {
        format!("decision tree of {} leaves", self.leaf_count())
    }
}

impl Predict<Dense> for DecisionTreeModel {
    fn scores(&self, rows: &Dense, _: &Context) -> Result<Dense> {
        check_features(rows, self.feature_count)?;
        let mut scores = Dense::zeros((rows.nrows(), self.class_count));
        for (mut scores, row) in scores.outer_iter_mut().zip(rows.outer_iter()) {
            let leaf = self.leaf(row);
            let total = leaf.weight();
            leaf.classes
                .iter()
                .for_each(|&(class, weight)| scores[class] = (weight / total) as f32);
        }
        Ok(scores)
    }
}
