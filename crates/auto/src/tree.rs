//! A small tree of patterns, fitted to another method's clusters.

use std::ops::RangeInclusive;

use seqlore_core::labels::{self, NOISE};
use seqlore_core::{Context, Error, Note, Result, Sequences, Topic};
use seqlore_mining::{BuiltTree, PatternTree, TreeGrower};

use seqlore_clustering::{ClusterMethod, Details, Fit};

use crate::clustering::Auto;

/// Explains a guide's clusters by rules, and then clusters by those rules.
///
/// ```
/// use seqlore_auto::{Context, Job, Tree};
/// use seqlore_synth::LifeCourses;
///
/// let context = Context::default();
/// let data = LifeCourses { rows: 90, clusters: 3, ..LifeCourses::default() }.generate(&context)?;
/// let found = Job::new(Tree::default()).with_k(3).run(&data.sequences, None, &context)?;
/// assert_eq!(found.model.leaves().count(), 3);
/// assert!(found.details.fidelity > Some(0.8));
/// # Ok::<(), seqlore_auto::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Tree<M = Auto> {
    /// Finds the clusters, and chooses their number if need be.
    pub guide: M,
    /// By default there are k leaves, each a cluster. With more, a cluster can have several.
    pub leaves: Option<usize>,
}

impl Default for Tree {
    fn default() -> Self {
        Self { guide: Auto::default(), leaves: None }
    }
}

impl<M: ClusterMethod> ClusterMethod for Tree<M> {
    type Model = PatternTree;

    fn fit(
        &self,
        rows: &Sequences,
        k: Option<usize>,
        weights: &[f64],
        context: &Context,
    ) -> Result<Fit<PatternTree>> {
        self.explain(self.guide.fit(rows, k, weights, context)?, rows, weights, context)
    }

    fn fit_within(
        &self,
        rows: &Sequences,
        range: RangeInclusive<usize>,
        weights: &[f64],
        context: &Context,
    ) -> Result<Fit<PatternTree>> {
        self.explain(self.guide.fit_within(rows, range, weights, context)?, rows, weights, context)
    }

    fn chooses_on_a_sample(&self) -> bool {
        self.guide.chooses_on_a_sample()
    }
}

impl<M: ClusterMethod> Tree<M> {
    /// Fits the rules to the guide's clusters. Its noise does not shape them, but they place it.
    fn explain(
        &self,
        guide: Fit<M::Model>,
        rows: &Sequences,
        weights: &[f64],
        context: &Context,
    ) -> Result<Fit<PatternTree>> {
        let guide = guide.checked(rows.len())?;
        let k = guide.k();
        let (mut clusters, mut weights) = (guide.labels, weights.to_vec());
        for (cluster, weight) in clusters.iter_mut().zip(&mut weights) {
            if *cluster == NOISE {
                (*cluster, *weight) = (0, 0.0);
            }
        }
        let leaves = self.leaves.unwrap_or(k);
        if leaves < k {
            return Err(Error::parameter("leaves", format!("{k} clusters need at least {k}")));
        }
        let BuiltTree { tree, labels, shortfall, .. } =
            TreeGrower::leaves(leaves).grow(rows, &clusters, Some(&weights), context)?;
        let mut details =
            Details { fidelity: Some(tree.fidelity()), dendrogram: None, ..guide.details };
        let tree =
            if leaves == k { tree.leaves_as_clusters() } else { without_gaps(&tree, &labels, k)? };

        let labels = tree.labels_of(rows);
        let found = labels::count(&labels);
        if found < k {
            let reason =
                shortfall.unwrap_or("no leaf went to the others; allow more leaves".into());
            details.notes.push(Note::new(
                Topic::Shortfall,
                format!("the rules give {found} of {k} clusters: {reason}"),
            ));
        }
        details.tree = Some(tree.clone());
        let mut fit = Fit::new(labels, tree, guide.distances);
        (fit.landmarks, fit.details) = (guide.landmarks, details);
        Ok(fit)
    }
}

/// Renumbers the clusters so that those which no leaf gives come last.
fn without_gaps(tree: &PatternTree, given: &[usize], k: usize) -> Result<PatternTree> {
    let mut order: Vec<usize> = (0..k).collect();
    order.sort_by_cached_key(|cluster| !given.contains(cluster));
    let mut new = vec![0; k];
    order.into_iter().enumerate().for_each(|(place, old)| new[old] = place);
    tree.relabelled(&new)
}
