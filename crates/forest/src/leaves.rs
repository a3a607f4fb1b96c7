//! Counts the leaves that each row's windows reach.

use std::ops::Range;

use fearless_simd::{Level, dispatch};
use rayon::prelude::*;
use seqlore_core::{Context, Error, Result, Sequences, Setting, Sparse, message};

use crate::Segmentation;
use crate::forest::Grown;
use crate::matrix::{Part, assemble, first_columns, split};
use crate::route::{Batch, Router};
use crate::tally::tally;
use crate::tree::Tree;
use crate::windows::{Size, Windows};

/// The most leaves that one task holds. In a large batch, many windows use a tree while it is in cache.
const BATCH: usize = 1 << 21;

pub(crate) struct LeafCounter<'a> {
    grown: &'a Grown,
    routers: &'a [Router],
    segmentation: &'a dyn Segmentation,
    /// The column of each tree's first leaf, and then the number of columns.
    first_leaves: Vec<u32>,
}

impl<'a> LeafCounter<'a> {
    pub(crate) fn new(
        grown: &'a Grown,
        routers: &'a [Router],
        segmentation: &'a dyn Segmentation,
    ) -> Self {
        let first_leaves = first_columns(grown.trees.iter().map(Tree::leaf_count));
        Self { grown, routers, segmentation, first_leaves }
    }

    pub(crate) fn count(&self, rows: &Sequences, context: &Context) -> Result<Sparse> {
        let count_windows = |row| Size::of(self.segmentation, row, self.grown.window).windows;
        let windows: Vec<usize> = rows.iter().map(count_windows).collect();
        let batches = self.batches(&windows);
        let room: Vec<usize> =
            batches.iter().map(|batch| self.most_values(&windows[batch.clone()])).collect();
        let most = room.iter().sum();
        let advice =
            message!("lower ", Setting::named("trees"), ", or encode fewer rows at a time");
        context.check_memory::<(u32, f32)>(most, "the leaf encoding", advice)?;

        let stage = context.stage("encoding", rows.len());
        let (mut columns, mut counts) = (vec![0; most], vec![0.0; most]);
        let sizes: Vec<Vec<usize>> = (split(&mut columns, &mut counts, &room).into_par_iter())
            .zip(batches)
            .map_init(Vec::new, |leaves, (part, batch)| {
                let Grown { window, coding, .. } = self.grown;
                let own_rows = batch.clone().map(|row| &rows[row]);
                let cut = Windows::new(self.segmentation, own_rows, *window, coding);
                let sizes = self.count_batch(cut, &windows[batch], leaves, part)?;
                stage.advance(sizes.len()).map(|()| sizes)
            })
            .collect::<Result<_>>()?;

        let (mut from, mut to) = (0, 0);
        for (room, sizes) in room.iter().zip(&sizes) {
            let used: usize = sizes.iter().sum();
            columns.copy_within(from..from + used, to);
            counts.copy_within(from..from + used, to);
            from += room;
            to += used;
        }
        columns.truncate(to);
        columns.shrink_to_fit();
        counts.truncate(to);
        counts.shrink_to_fit();
        assemble(self.first_leaves[self.routers.len()], &sizes.concat(), columns, counts)
    }

    /// Cuts rows that have so many `windows` into tasks.
    fn batches(&self, windows: &[usize]) -> Vec<Range<usize>> {
        let share = windows.iter().sum::<usize>() / (2 * rayon::current_num_threads());
        let limit = share.max(2048).min(BATCH / self.routers.len());
        let mut batches = Vec::new();
        let (mut first, mut held) = (0, 0);
        for (row, count) in windows.iter().enumerate() {
            held += count;
            if held >= limit || row + 1 == windows.len() {
                batches.push(first..row + 1);
                (first, held) = (row + 1, 0);
            }
        }
        batches
    }

    /// The most distinct leaves that rows with so many `windows` can reach.
    fn most_values(&self, windows: &[usize]) -> usize {
        let mut most = 0;
        for [first, end] in self.first_leaves.array_windows() {
            most += windows.iter().map(|&count| count.min((end - first) as usize)).sum::<usize>();
        }
        most
    }

    /// Fills the start of a part with the counts of some rows, and returns the size of each row.
    fn count_batch(
        &self,
        windows: Windows,
        window_counts: &[usize],
        leaves: &mut Vec<u32>,
        (columns, counts): Part,
    ) -> Result<Vec<usize>> {
        let (rows, trees) = (window_counts.len(), &self.grown.trees);
        if (0..rows).any(|row| windows.count(row) != window_counts[row]) {
            return Err(Error::data("the segmentation cut one row in two ways"));
        }
        let batch = Batch::new(windows, rows);
        leaves.resize(batch.len() * trees.len(), 0);
        (leaves.par_chunks_mut(batch.len().max(1)).zip(trees).zip(self.routers))
            .with_min_len(if rows == 1 { 1 } else { trees.len() })
            .for_each(|((leaves, tree), router)| router.route(tree, &batch, leaves));

        let mut sizes = Vec::with_capacity(rows);
        let (mut first, mut filled) = (0, 0);
        for &windows in window_counts {
            let before = filled;
            for (leaves, &base) in leaves.chunks_mut(batch.len().max(1)).zip(&self.first_leaves) {
                let leaves = &mut leaves[first..first + windows];
                let (columns, counts) = (&mut columns[filled..], &mut counts[filled..]);
                filled +=
                    dispatch!(Level::new(), simd => tally(simd, leaves, base, columns, counts));
            }
            first += windows;
            sizes.push(filled - before);
        }
        Ok(sizes)
    }
}
