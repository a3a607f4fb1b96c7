//! The tree that a linkage builds.

use std::collections::VecDeque;

use seqlore_core::{Error, Result, labels};
use serde::{Deserialize, Serialize};

use crate::checks;

/// The joining of two nodes. As in SciPy, the rows are nodes `0..n`, and merge `i` is node `n + i`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Merge {
    /// The node that is drawn first.
    pub left: usize,
    /// The other node.
    pub right: usize,
    /// The distance between them.
    pub height: f64,
}

/// The merges of a [`Linkage`](crate::Linkage), lowest first.
///
/// ```
/// use seqlore_cluster::{Condensed, Context, Linkage};
///
/// let distances = Condensed::from_vec(3, vec![4.0, 1.0, 3.0])?;
/// let dendrogram = Linkage::Single.fit(distances, None, &Context::default())?;
/// assert_eq!(dendrogram.leaf_order(), [1, 0, 2]);
/// assert_eq!(dendrogram.to_newick(&["a", "b c", "d"])?, "('b c':3,(a:1,d:1):2);");
/// assert_eq!(dendrogram.cut_at_height(1.0)?, [0, 1, 0]);
/// assert!(dendrogram.cut(4).is_err());
/// # Ok::<(), seqlore_cluster::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Parts")]
pub struct Dendrogram {
    pub(super) merges: Vec<Merge>,
    /// How many of the first merges no cut undoes: those of copies and of rows without weight.
    pub(super) fixed: usize,
}

#[derive(Deserialize)]
struct Parts {
    merges: Vec<Merge>,
    fixed: usize,
}

impl TryFrom<Parts> for Dendrogram {
    type Error = Error;

    fn try_from(Parts { merges, fixed }: Parts) -> Result<Self> {
        let mut free = vec![true; merges.len() + 1];
        let is_tree = merges.iter().all(|merge| {
            let mut take = |node: usize| free.get_mut(node).is_some_and(std::mem::take);
            let joins_roots = take(merge.left) && take(merge.right);
            free.push(true);
            joins_roots
        });
        if is_tree && fixed <= merges.len() {
            return Ok(Self { merges, fixed });
        }
        Err(Error::data("the merges of the dendrogram do not form a tree"))
    }
}

impl Dendrogram {
    /// The number of rows, which is at least 1.
    pub fn leaves(&self) -> usize {
        self.merges.len() + 1
    }

    /// The merges, lowest first.
    pub fn merges(&self) -> &[Merge] {
        &self.merges
    }

    /// The most clusters that a [`cut`](Self::cut) can give.
    pub fn max_clusters(&self) -> usize {
        self.leaves() - self.fixed
    }

    /// The node at the top.
    pub fn root(&self) -> usize {
        2 * self.merges.len()
    }

    /// The merge that is `node`, or `None` for a leaf.
    pub fn merge_at(&self, node: usize) -> Option<&Merge> {
        self.merges.get(node.checked_sub(self.leaves())?)
    }

    /// The height of `node`; that of a leaf is 0.
    pub fn height(&self, node: usize) -> f64 {
        self.merge_at(node).map_or(0.0, |merge| merge.height)
    }

    /// Exactly `k` clusters, numbered in the order of their first rows, in O(n) time.
    ///
    /// It undoes the last `k − 1` merges, even where heights tie.
    pub fn cut(&self, k: usize) -> Result<Vec<usize>> {
        checks::cluster_count(k, self.max_clusters())?;
        let leaves = self.leaves();
        let mut top: Vec<usize> = (0..2 * leaves - k).collect();
        for (step, merge) in self.merges[..leaves - k].iter().enumerate().rev() {
            (top[merge.left], top[merge.right]) = (top[leaves + step], top[leaves + step]);
        }
        let (mut label_of, mut fresh) = (vec![None; top.len()], 0..k);
        let label = |&node: &usize| {
            label_of[node] = label_of[node].or_else(|| fresh.next());
            label_of[node]
        };
        Ok(top[..leaves].iter().filter_map(label).collect())
    }

    /// The clusters that the merges up to and including `height` make, numbered as by
    /// [`cut`](Self::cut). Copies always stay together.
    pub fn cut_at_height(&self, height: f64) -> Result<Vec<usize>> {
        if height.is_nan() {
            return Err(Error::parameter("height", "it is not a number"));
        }
        let above = self.merges[self.fixed..].iter().filter(|merge| merge.height > height);
        self.cut(above.count() + 1)
    }

    /// The rows from left to right, in which every cluster of every cut is one run.
    pub fn leaf_order(&self) -> Vec<usize> {
        let (mut order, mut pending) = (Vec::new(), vec![self.root()]);
        while let Some(node) = pending.pop() {
            match self.merge_at(node) {
                Some(merge) => pending.extend([merge.right, merge.left]),
                None => order.push(node),
            }
        }
        order
    }

    /// Turns a dendrogram of distinct rows into one of the input rows.
    ///
    /// `of_input` names the leaf of each input row, as
    /// [`Distinct::of_input`](seqlore_core::Distinct::of_input) does. Copies merge at height 0, and
    /// no cut parts them. Cuts of the result number their clusters by the first *input* row.
    pub fn expand(&self, of_input: &[usize]) -> Result<Self> {
        let mismatch = || Error::data("the input rows must name every leaf, and leaves only");
        if labels::count(of_input) != self.leaves() {
            return Err(mismatch());
        }
        let (mut merges, mut renamed) = (Vec::new(), Vec::new());
        let mut push = |merge: Merge| {
            merges.push(merge);
            of_input.len() + merges.len() - 1
        };
        for copies in labels::members(of_input) {
            // A queue keeps the subtree of many copies shallow.
            let mut copies = VecDeque::from(copies);
            let mut left = copies.pop_front().ok_or_else(mismatch)?;
            while let Some(right) = copies.pop_front() {
                copies.push_back(push(Merge { left, right, height: 0.0 }));
                left = copies.pop_front().ok_or_else(mismatch)?;
            }
            renamed.push(left);
        }
        for &Merge { left, right, height } in &self.merges {
            renamed.push(push(Merge { left: renamed[left], right: renamed[right], height }));
        }
        Ok(Self { merges, fixed: of_input.len() - self.max_clusters() })
    }
}
