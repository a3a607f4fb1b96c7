//! Counts the extensions of many patterns in one sweep, for rows that outgrow the cache.

use rayon::prelude::*;
use seqlore_core::{Context, Result};

use super::Meter;
use crate::index::{Code, Cursor, Extension, Index, Path, Scratch};

/// The tokens that stay in the cache while every pattern of a batch passes over them.
const BLOCK_TOKENS: usize = 16_000;

/// For each of the sorted `patterns`, its extensions with support of at least `floor`.
pub(super) fn extensions(
    index: &Index,
    root: &[Cursor],
    patterns: &[&[Code]],
    floor: u64,
    meter: &Meter,
    context: &Context,
) -> Result<Vec<Vec<Extension>>> {
    let block_rows = (BLOCK_TOKENS * root.len()).div_ceil(index.token_count());
    let sweep = |rows: &[Cursor]| {
        let mut tallies: Vec<Scratch> = patterns.iter().map(|_| index.scratch()).collect();
        for block in rows.chunks(block_rows) {
            context.check()?;
            let mut path = Path::default();
            for (pattern, tally) in patterns.iter().zip(&mut tallies) {
                index.tally(path.project(index, block, pattern.iter().copied()), tally);
            }
        }
        Ok(tallies)
    };
    let add = |mut ours: Vec<Scratch>, theirs: Vec<Scratch>| {
        ours.iter_mut().zip(theirs).for_each(|(ours, theirs)| ours.absorb(&theirs));
        Ok(ours)
    };
    let part_rows = root.len().div_ceil(4 * rayon::current_num_threads());
    let tallies: Option<Result<_>> = root.par_chunks(part_rows).map(sweep).try_reduce_with(add);
    let mut tallies = tallies.transpose()?.unwrap_or_default();
    // Projecting costs about twice as much as counting.
    meter.spend(3 * tallies.iter().map(|tally| tally.steps).sum::<usize>());
    Ok(tallies.iter_mut().map(|tally| index.drain(floor, tally)).collect())
}
