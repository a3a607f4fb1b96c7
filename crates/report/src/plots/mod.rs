//! Each plot on its own. All stay within a fixed size however large the data is.

mod axis;
mod dendrogram;
mod matrix;
mod plot;
mod scores;
mod separation;
mod states;
mod tree;

pub use dendrogram::dendrogram;
pub use matrix::{confusion, cross_table};
pub use plot::Plot;
pub use scores::{by_k, folds};
pub use separation::{Compared, map, silhouettes};
pub use states::States;
pub use tree::pattern_tree;

/// The `clusters`, with all noise as one more group after them.
pub(crate) fn noise_last(clusters: &[usize]) -> Vec<usize> {
    let k = seqlore_core::labels::count_clusters(clusters);
    clusters.iter().map(|&cluster| cluster.min(k)).collect()
}
