//! Many partitions of the same rows, described so that they share their sums.
//!
//! A *cell* is a set of rows that no partition separates. A *group* is a cell or a union of
//! earlier groups. A cluster that stays the same from one partition to the next is one group, so
//! the k cuts of a dendrogram need about 2k groups.

use std::collections::BTreeMap;

use seqlore_core::labels;

/// One partition, in terms of groups.
pub(crate) struct Level {
    /// Its place among the partitions given.
    pub(crate) partition: usize,
    /// The group that is each cell's cluster.
    pub(crate) group_of_cell: Vec<usize>,
    /// Whether it only splits clusters of the level before.
    pub(crate) refines: bool,
    /// Its clusters, less those that it takes over from a level that it refines.
    pub(crate) fresh: Vec<usize>,
    /// The number of its clusters that have weight.
    pub(crate) k: usize,
}

pub(crate) struct Refinement {
    pub(crate) cell_of_row: Vec<usize>,
    /// The parts of each group. The cells come first, and have none.
    pub(crate) parts: Vec<Vec<usize>>,
    /// The weight of each group.
    pub(crate) sizes: Vec<f64>,
    /// The partitions, coarsest first.
    pub(crate) levels: Vec<Level>,
}

impl Refinement {
    /// Each partition must have a label for each weight.
    pub(crate) fn new(partitions: &[&[usize]], weights: &[f64]) -> Self {
        let mut cell_of_row = vec![0; weights.len()];
        let mut first_rows = vec![0; weights.len().min(1)];
        partitions.iter().for_each(|labels| split(&mut cell_of_row, &mut first_rows, labels));
        let sizes = labels::sizes(&cell_of_row, weights);
        let parts = vec![Vec::new(); sizes.len()];
        let mut this = Self { cell_of_row, parts, sizes, levels: Vec::new() };

        let clusters_of = |labels: &&[usize]| {
            let mut clusters = BTreeMap::<usize, Vec<usize>>::new();
            for (cell, &row) in first_rows.iter().enumerate() {
                clusters.entry(labels[row]).or_default().push(cell);
            }
            clusters.into_values().collect::<Vec<_>>()
        };
        let mut clustered: Vec<_> = partitions.iter().map(clusters_of).enumerate().collect();
        clustered.sort_by_key(|(_, clusters)| std::cmp::Reverse(clusters.len()));
        for (partition, clusters) in clustered {
            this.push_coarser(partition, &clusters, first_rows.len());
        }
        this.levels.reverse();
        this
    }

    /// Adds a level, from the groups of the last one if it only merges them, or else from cells.
    fn push_coarser(&mut self, partition: usize, clusters: &[Vec<usize>], cells: usize) {
        let mut finer = self.levels.last_mut().filter(|finer| {
            let mut owner = vec![None; self.parts.len()];
            clusters.iter().enumerate().all(|(cluster, cells)| {
                let mut groups = cells.iter().map(|&cell| finer.group_of_cell[cell]);
                groups.all(|group| *owner[group].get_or_insert(cluster) == cluster)
            })
        });
        let (mut group_of_cell, mut groups) = (vec![0; cells], Vec::new());
        let mut merged = Vec::new();
        for cells in clusters {
            let part = |&cell: &usize| finer.as_ref().map_or(cell, |f| f.group_of_cell[cell]);
            let mut parts: Vec<usize> = cells.iter().map(part).collect();
            parts.sort_unstable();
            parts.dedup();
            let group = if let [only] = parts[..] {
                only
            } else {
                merged.extend(&parts);
                self.sizes.push(parts.iter().map(|&part| self.sizes[part]).sum());
                self.parts.push(parts);
                self.parts.len() - 1
            };
            cells.iter().for_each(|&cell| group_of_cell[cell] = group);
            groups.push(group);
        }
        if let Some(finer) = &mut finer {
            (finer.refines, finer.fresh) = (true, merged);
        }
        let k = groups.iter().filter(|&&group| self.sizes[group] > 0.0).count();
        self.levels.push(Level { partition, group_of_cell, refines: false, fresh: groups, k });
    }
}

/// Splits every cell whose rows differ in `labels`.
fn split(cell_of_row: &mut [usize], first_rows: &mut Vec<usize>, labels: &[usize]) {
    let mut new_cells = BTreeMap::new();
    for (row, (cell, &label)) in cell_of_row.iter_mut().zip(labels).enumerate() {
        if label != labels[first_rows[*cell]] {
            *cell = *new_cells.entry((*cell, label)).or_insert_with(|| {
                first_rows.push(row);
                first_rows.len() - 1
            });
        }
    }
}
