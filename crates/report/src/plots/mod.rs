//! Each plot on its own. All stay within a fixed size however large the data is, unless a
//! [`Style`](crate::Style) asks for every row.

mod axis;
pub(crate) mod bars;
mod dendrogram;
mod matrix;
mod plot;
mod process;
mod regression;
mod scores;
mod separation;
mod states;
mod time;
mod tree;

pub use dendrogram::dendrogram;
pub use matrix::{confusion, costs, cross_table, percentages};
pub use plot::Plot;
pub(crate) use process::Selection;
pub use process::process_map;
pub use regression::regression_tree;
pub use scores::{by_k, folds};
pub use separation::{Compared, map, silhouettes};
pub use states::States;
pub use tree::pattern_tree;

/// The `clusters`, with all noise as one more group after them.
pub(crate) fn noise_last(clusters: &[usize]) -> Vec<usize> {
    let k = seqlore_core::labels::count_clusters(clusters);
    clusters.iter().map(|&cluster| cluster.min(k)).collect()
}
