//! All pairs of one set of rows, each scored once.

use std::ops::Range;

use rayon::prelude::*;

use super::catalogue::Catalogue;
use super::copy::{STRIP, transpose};
use super::job::{Job, Panel};
use crate::{Condensed, Result};

/// The panels for [`fill`].
pub(super) fn panels(job: &Job, catalogue: &Catalogue) -> Vec<Range<usize>> {
    // Narrow panels stay in the cache and leave less to mirror; wide ones merge more copies.
    let most = if 5 * catalogue.distinct() < 4 * catalogue.len() { 1024 } else { 512 };
    // Panels would each repeat the same rows, whose whole triangle is small beside the result.
    let mostly_copies = 3 * catalogue.distinct() <= catalogue.len();
    if mostly_copies {
        std::iter::once(0..catalogue.len()).collect()
    } else {
        catalogue.panels(job, most, 1)
    }
}

/// Fills the upper triangle. `outs` holds the end of each row of the matrix, from the diagonal or
/// further left; whatever it covers of a panel's square on the diagonal is filled too.
pub(super) fn fill(
    job: &Job,
    catalogue: &Catalogue,
    panels: &[Range<usize>],
    mut outs: Vec<&mut [f32]>,
) -> Result<()> {
    let parts = panels.iter().rev().map(|range| {
        let part = (outs[..range.end].iter_mut())
            .filter_map(|out| out.split_off_mut(out.len().saturating_sub(range.len())..));
        (range, part.collect())
    });
    let fill_panel = |(range, mut above): (&Range<usize>, Vec<&mut [f32]>)| {
        let beside = above.split_off(range.start);
        let columns = catalogue.select(range.clone());
        let references = columns.rows.iter().collect();
        let panel = job.panel(&columns, &references)?;
        let fill_above = || panel.fill(&catalogue.select(0..range.start), above);
        let (above, beside) = rayon::join(fill_above, || fill_diagonal(&panel, beside));
        above.and(beside)
    };
    // Panels that fit in memory together run together, and no thread waits for one to be prepared.
    if catalogue.symbols() <= job.symbols_in_panel() && panels.len() <= 16 {
        parts.collect::<Vec<_>>().into_par_iter().try_for_each(fill_panel)
    } else {
        parts.into_iter().try_for_each(fill_panel)
    }
}

/// Scores each of a panel's distinct rows against the shorter ones, then mirrors the scores.
fn fill_diagonal(panel: &Panel, outs: Vec<&mut [f32]>) -> Result<()> {
    let (rows, size) = (panel.columns, panel.columns.rows.len());
    let cells = Condensed::pairs(outs.len()) as u128;
    let done_before = |row: usize| (cells * (row * row) as u128 / (size * size) as u128) as usize;
    let tiles = rows.tiles(rows);
    let mut blocks = vec![Vec::new(); tiles.len()];
    tiles.iter().zip(&mut blocks).rev().par_bridge().try_for_each(|(tile, block)| {
        *block = vec![0.0; tile.len() * (tile.end - 1)];
        panel.score(&rows.rows[tile.clone()], &rows.own[tile.clone()], tile.end - 1, block)?;
        panel.job.stage.advance(done_before(tile.end) - done_before(tile.start))
    })?;
    let lower: Vec<&[f32]> = (tiles.iter().zip(&blocks))
        .flat_map(|(tile, block)| {
            tile.clone().map(|row| &block[(row - tile.start) * (tile.end - 1)..][..row])
        })
        .collect();

    let whole_rows = |strip: Range<usize>, out: &mut [f32]| {
        transpose(&lower[strip.end..], strip.start, out, size, strip.end);
        for (row, out) in strip.clone().zip(out.chunks_mut(size)) {
            out[..row].copy_from_slice(lower[row]);
            out[row] = panel.job.between_copies(rows.own[row]);
            (row + 1..strip.end).for_each(|later| out[later] = lower[later][row]);
        }
        Ok(())
    };
    let strips = (0..size).step_by(STRIP).map(|start| start..size.min(start + STRIP));
    panel.deliver(rows, strips.collect(), outs, whole_rows, false)
}
