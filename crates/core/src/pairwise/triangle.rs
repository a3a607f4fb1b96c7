//! All pairs of one set of rows, each scored once.

use std::ops::Range;

use rayon::prelude::*;

use super::catalogue::Catalogue;
use super::job::{Job, Panel};
use crate::{Condensed, Result};

/// Rows transposed together: a cache line of `f32`.
pub(super) const STRIP: usize = 16;

/// The panels for [`fill`].
pub(super) fn panels(job: &Job, catalogue: &Catalogue) -> Vec<Range<usize>> {
    const PANEL: usize = 1024;
    // Panels would each repeat the same rows, whose whole triangle is small beside the result.
    let mostly_copies = 3 * catalogue.distinct() <= catalogue.len();
    if mostly_copies {
        std::iter::once(0..catalogue.len()).collect()
    } else {
        catalogue.panels(job, PANEL, 1)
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
    for range in panels.iter().rev() {
        let mut above: Vec<&mut [f32]> = (outs[..range.end].iter_mut())
            .filter_map(|out| out.split_off_mut(out.len().saturating_sub(range.len())..))
            .collect();
        let beside = above.split_off(range.start);
        let columns = catalogue.select(range.clone());
        let references = columns.rows.iter().collect();
        let panel = job.panel(&columns, &references)?;
        panel.fill(&catalogue.select(0..range.start), above)?;
        fill_diagonal(&panel, beside)?;
    }
    Ok(())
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
        panel.score(rows, tile.clone(), tile.end - 1, block)?;
        panel.job.stage.advance(done_before(tile.end) - done_before(tile.start))
    })?;
    let lower: Vec<&[f32]> = (tiles.iter().zip(&blocks))
        .flat_map(|(tile, block)| {
            tile.clone().map(|row| &block[(row - tile.start) * (tile.end - 1)..][..row])
        })
        .collect();

    let whole_rows = |strip: Range<usize>, out: &mut [f32]| {
        let later = lower.iter().enumerate().skip(strip.start + 1);
        transpose(later.map(|(row, scores)| (row, &scores[strip.start..])), out, size);
        for (row, out) in strip.zip(out.chunks_mut(size)) {
            out[..row].copy_from_slice(lower[row]);
            out[row] = panel.job.between_copies(rows.own[row]);
        }
        Ok(())
    };
    let strips = (0..size).step_by(STRIP).map(|start| start..size.min(start + STRIP));
    panel.deliver(rows, strips.collect(), outs, whole_rows, false)
}

/// Writes each (index, values) down that column of `out`, as far as both reach.
pub(super) fn transpose<'a>(
    columns: impl Iterator<Item = (usize, &'a [f32])>,
    out: &mut [f32],
    width: usize,
) {
    let mut rows: Vec<&mut [f32]> = out.chunks_mut(width).collect();
    for (column, values) in columns {
        rows.iter_mut().zip(values).for_each(|(row, &value)| row[column] = value);
    }
}
