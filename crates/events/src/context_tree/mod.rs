//! Predicts what comes next from what has just happened, and from as much of the past as matters.

mod explanation;
mod grow;
mod question;

use rayon::prelude::*;
use seqlore_core::ndarray::ArrayViewMut1;
use seqlore_core::{
    Classifier, Context, Dense, Error, Examples, Predict, Result, Sequences, Symbol,
};
use serde::{Deserialize, Serialize};

use self::question::Question;

/// The most classes that a saved model may claim.
const MOST_CLASSES: usize = 1 << 24;

/// A classifier for the next event: a variable-length Markov chain (Bühlmann and Wyner, 1999) whose
/// contexts may also ask about the distant past.
///
/// The root splits the prefixes by their last token. A node then splits by the token up to 8 places
/// back, the first token, the length, or whether a token has occurred once, twice or three times,
/// but only if the Bayes factor for that split is decisive. So on data without longer memory it stays
/// the rule that looks at the last event. A node's probabilities are its counts, shrunk towards its
/// parent's. Time is linear in the tokens for each level of the tree.
///
/// ```
/// use seqlore_events::{Classifier, Context, ContextTree, Predict, Sequences};
///
/// let (_, rows) = Sequences::from_words(["card check", "cash check"]);
/// let context = Context::default();
/// let model = ContextTree::default().fit(&rows, &[0, 1], Some(&[30.0, 30.0]), &context)?;
/// assert_eq!(model.predict(&rows, &context)?, [0, 1]);
/// # Ok::<(), seqlore_events::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ContextTree {
    /// The most questions on the way to a leaf; 24 by default.
    pub max_depth: usize,
}

impl ContextTree {
    /// The rule that predicts what most often followed the last token.
    pub const LAST_EVENT: Self = Self { max_depth: 1 };
}

impl Default for ContextTree {
    fn default() -> Self {
        Self { max_depth: 24 }
    }
}

/// A fitted [`ContextTree`], whose scores are probabilities.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Saved")]
pub struct ContextTreeModel {
    classes: usize,
    /// The root first, and every node before its children.
    nodes: Vec<Node>,
}

#[derive(Deserialize)]
struct Saved {
    classes: usize,
    nodes: Vec<Node>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Node {
    /// The weight of each class that its training rows have, by class.
    counts: Vec<(usize, f64)>,
    /// How many rows its parent's probabilities count as.
    concentration: f64,
    question: Option<Question>,
    /// The node for each answer, by answer. Any other answer stops here.
    children: Vec<(u32, usize)>,
}

impl Node {
    fn weight(&self) -> f64 {
        self.counts.iter().map(|count| count.1).sum()
    }

    /// Turns its parent's `probabilities` into its own.
    fn update(&self, probabilities: &mut [f64]) {
        let total = self.weight() + self.concentration;
        probabilities.iter_mut().for_each(|share| *share *= self.concentration / total);
        self.counts.iter().for_each(|&(class, weight)| probabilities[class] += weight / total);
    }

    fn child(&self, row: &[Symbol]) -> Option<usize> {
        let answer = self.question?.answer(row);
        let place = self.children.binary_search_by_key(&answer, |child| child.0).ok()?;
        Some(self.children[place].1)
    }
}

impl TryFrom<Saved> for ContextTreeModel {
    type Error = Error;

    fn try_from(Saved { classes, nodes }: Saved) -> Result<Self> {
        let is_positive = |weight: f64| weight > 0.0 && weight.is_finite();
        let mut has_parent = vec![false; nodes.len()];
        let mut is_sound = |(number, node): (usize, &Node)| {
            let mut is_own_child = |child: usize| {
                (number + 1..nodes.len()).contains(&child)
                    && !std::mem::replace(&mut has_parent[child], true)
            };
            is_positive(node.concentration)
                && node.counts.iter().all(|&(class, weight)| class < classes && is_positive(weight))
                && node.children.iter().all(|child| is_own_child(child.1))
        };
        let is_sized = !nodes.is_empty() && (1..=MOST_CLASSES).contains(&classes);
        if is_sized && nodes.iter().enumerate().all(&mut is_sound) {
            return Ok(Self { classes, nodes });
        }
        Err(Error::data("its context tree is not a tree of counts"))
    }
}

impl Classifier<Sequences> for ContextTree {
    type Model = ContextTreeModel;

    fn fit(
        &self,
        rows: &Sequences,
        labels: &[usize],
        weights: Option<&[f64]>,
        context: &Context,
    ) -> Result<ContextTreeModel> {
        rows.check_symbols()?;
        let examples = Examples::for_classifier(rows, labels, weights)?;
        let nodes = grow::nodes(&examples, self.max_depth, context)?;
        Ok(ContextTreeModel { classes: examples.classes, nodes })
    }
}

impl Predict<Sequences> for ContextTreeModel {
    fn scores(&self, rows: &Sequences, context: &Context) -> Result<Dense> {
        let cells = rows.len().saturating_mul(self.classes);
        context.check_memory::<f32>(cells, "the table of scores", "score fewer rows at a time")?;
        let mut scores = Dense::zeros((rows.len(), self.classes));
        let score = |probabilities: &mut Vec<f64>,
                     (row, mut scores): (&[Symbol], ArrayViewMut1<f32>)| {
            probabilities.fill(1.0 / self.classes as f64);
            for node in std::iter::successors(Some(0), |&node| self.nodes[node].child(row)) {
                self.nodes[node].update(probabilities);
            }
            scores.iter_mut().zip(probabilities).for_each(|(score, share)| *score = *share as f32);
        };
        rows.par_iter().zip(scores.outer_iter_mut()).for_each_with(vec![0.0; self.classes], score);
        context.check().map(|()| scores)
    }
}
