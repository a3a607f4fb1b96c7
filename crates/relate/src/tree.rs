//! A regression tree of sequences on covariates.

use rayon::prelude::*;
use seqlore_core::{Context, Error, Result, labels};
use serde::Serialize;

use crate::split::{Levels, Split};
use crate::{Cases, Covariate, Effect};

/// A covariate with more numbers than this is split only between so many ranges.
const THRESHOLDS: usize = 256;

/// When a [`Tree`] stops growing. The defaults are those of TraMineR's `seqtree`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TreeLimits {
    /// The most splits on the way to a leaf: 4, which TraMineR counts as a depth of 5.
    pub max_depth: usize,
    /// The least share of the weight that a leaf holds: 0.05.
    pub min_share: f64,
    /// The largest p-value at which a split is made: 0.01.
    pub max_p: f64,
    /// The permutations behind each p-value: 1,000.
    pub permutations: usize,
}

impl Default for TreeLimits {
    fn default() -> Self {
        Self { max_depth: 4, min_share: 0.05, max_p: 0.01, permutations: 1000 }
    }
}

impl TreeLimits {
    /// Fails if a limit is out of its range, or no split could pass.
    pub fn check(&self) -> Result<()> {
        if !(self.min_share > 0.0 && self.min_share <= 0.5) {
            return Err(Error::parameter("min_share", "it must be above 0 and at most 0.5"));
        }
        if !(self.max_p > 0.0 && self.max_p <= 1.0) {
            return Err(Error::parameter("max_p", "it must be above 0 and at most 1"));
        }
        let fewest = (1.0 / self.max_p - 1.0).ceil();
        if (self.permutations as f64) < fewest {
            let reason = format!("it takes {fewest} for a split to reach p = {}", self.max_p);
            return Err(Error::parameter("permutations", reason));
        }
        Ok(())
    }
}

/// The result of [`Cases::tree`].
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Tree {
    /// The share of the total sum of squares that the leaves explain.
    pub pseudo_r2: f64,
    /// The root, and after each node those below it.
    pub nodes: Vec<Node>,
    /// Each row's leaf, as a place in `nodes`. A row of weight 0 has none.
    pub leaves: Vec<Option<usize>>,
}

/// The rows that meet some conditions.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Node {
    /// The number of splits above it.
    pub depth: usize,
    /// The way into it, unless it is the root.
    pub branch: Option<Branch>,
    /// The number of rows.
    pub rows: usize,
    /// Their total weight.
    pub weight: f64,
    /// Their discrepancy.
    pub discrepancy: f64,
    /// What its split explains among these rows, unless it is a leaf.
    pub split: Option<Effect>,
}

/// One side of a split.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Branch {
    /// The place of the node that was split.
    pub parent: usize,
    /// The covariate's name.
    pub column: String,
    /// The levels, or the range of numbers, on this side. `(none)` stands for a missing value.
    pub values: Vec<String>,
}

impl std::fmt::Display for Branch {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}: {}", self.column, self.values.join(", "))
    }
}

impl Cases<'_> {
    /// Splits the rows again and again on the covariate that explains most of their discrepancy,
    /// as TraMineR's `seqtree`. Numbers are split at a threshold, and missing values go to the side
    /// that suits them. A split's p-value does not allow for its having been the best of many.
    ///
    /// Each depth takes about the time of one [`test`](Self::test).
    pub fn tree(
        &self,
        covariates: &[&Covariate],
        limits: TreeLimits,
        context: &Context,
    ) -> Result<Tree> {
        limits.check()?;
        let mut pending = vec![(Self::order(&self.places, &self.weights, covariates)?, 0, None)];
        let coarser = |one: &&Covariate| match one.is_ordered() {
            true => one.in_ranges(THRESHOLDS),
            false => one.categories(),
        };
        let covariates = Vec::from_iter(covariates.iter().map(coarser));
        if let Some(large) = covariates.iter().find(|one| one.levels().len() > THRESHOLDS) {
            let (name, levels) = (large.name(), large.levels().len());
            let cause = format!("{name:?} has {levels} different values");
            return Err(Error::data(format!("{cause}, and a tree takes at most {THRESHOLDS}")));
        } else if self.places.is_empty() {
            return Err(Error::data("there are no rows to split"));
        }

        let mut nodes: Vec<Node> = Vec::new();
        let mut leaves = vec![None; self.places.len()];
        while let Some((rows, depth, branch)) = pending.pop() {
            let (place, cases) = (nodes.len(), self.select(&rows, context)?);
            let weight = cases.weight();
            let discrepancy = cases.sum_of_squares() / weight;
            nodes.push(Node { depth, branch, rows: rows.len(), weight, discrepancy, split: None });
            rows.iter().for_each(|&row| leaves[row] = Some(place));
            if depth == limits.max_depth || discrepancy == 0.0 {
                continue;
            }
            let least = limits.min_share * nodes[0].weight;
            let Some((covariate, sides)) = cases.best_split(&covariates, &rows, least) else {
                continue;
            };
            let (terms, context) = (std::slice::from_ref(&sides), context.derive("node", place));
            let effect =
                cases.effects(terms, &[covariate.name()], limits.permutations, &context)?.remove(0);
            if effect.p_value <= limits.max_p {
                nodes[place].split = Some(effect);
                for members in labels::members(&sides).iter().rev() {
                    let side = labels::select(&rows, members);
                    let branch = Branch::new(place, covariate, &side);
                    pending.push((side, depth + 1, Some(branch)));
                }
            }
        }
        let sum_of_squares = |node: &Node| node.discrepancy * node.weight;
        let within: f64 =
            nodes.iter().filter(|node| node.split.is_none()).map(sum_of_squares).sum();
        let pseudo_r2 =
            if nodes.len() > 1 { 1.0 - within / sum_of_squares(&nodes[0]) } else { 0.0 };
        Ok(Tree { pseudo_r2, nodes, leaves })
    }

    /// The covariate to split on, and each case's side. The cases are these `rows` of the
    /// covariates. The first covariate wins a tie.
    fn best_split<'c>(
        &self,
        covariates: &'c [Covariate],
        rows: &[usize],
        least: f64,
    ) -> Option<(&'c Covariate, Vec<usize>)> {
        let candidate = |covariate: &'c Covariate| {
            let missing = covariate.levels().len();
            let level = |&row: &usize| covariate.codes()[row].unwrap_or(missing);
            let levels = Vec::from_iter(rows.iter().map(level));
            let Split { goes_left, within } = Levels::new(self, &levels, missing + 1)
                .best_split(covariate.is_ordered(), least)?;
            let sides = levels.iter().map(|&level| usize::from(!goes_left[level]));
            Some((within, covariate, sides.collect()))
        };
        let candidates: Vec<_> = covariates.par_iter().filter_map(candidate).collect();
        let (_, covariate, sides) = candidates.into_iter().min_by(|a, b| a.0.total_cmp(&b.0))?;
        Some((covariate, sides))
    }
}

impl Branch {
    fn new(parent: usize, covariate: &Covariate, rows: &[usize]) -> Self {
        let mut codes = labels::select(covariate.codes(), rows);
        codes.sort_unstable();
        codes.dedup();
        let levels = Vec::from_iter(codes.iter().flatten().copied());
        let mut values = match levels[..] {
            [first, .., last] if covariate.is_ordered() => vec![covariate.span(first, last)],
            _ => labels::select(covariate.levels(), &levels),
        };
        values.extend(codes.contains(&None).then(|| Covariate::MISSING.to_owned()));
        Self { parent, column: covariate.name().to_owned(), values }
    }
}
