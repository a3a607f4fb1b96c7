//! Reads a [`Condensed`] matrix as bands of whole rows, which threads can work on apart.
//!
//! ```
//! use seqlore_core::{Condensed, Context, bands};
//!
//! let distances = Condensed::from_vec(3, vec![1.0, 2.0, 3.0])?;
//! let totals = bands::map(&distances, "adding", &Context::default(), |band| {
//!     let mut totals = vec![0.0; band.rows.len()];
//!     band.for_each_column(|_, lanes| totals.iter_mut().zip(lanes).for_each(|(t, d)| *t += d));
//!     totals
//! })?;
//! assert_eq!(totals.concat(), [3.0, 4.0, 5.0]);
//! # Ok::<(), seqlore_core::Error>(())
//! ```

use std::ops::Range;

use rayon::prelude::*;

use crate::{Condensed, Context, Result};

/// Rows in a band. Each has a SIMD lane, so no sum depends on the vector width or on threads.
pub const LANES: usize = 32;

/// Up to [`LANES`] consecutive rows of the square matrix.
pub struct Band<'a> {
    distances: &'a Condensed,
    /// The rows, in the order of their lanes. Any further lanes hold no meaning.
    pub rows: Range<usize>,
}

impl<'a> Band<'a> {
    /// The band that begins at row `first`.
    #[inline]
    pub fn new(distances: &'a Condensed, first: usize) -> Self {
        Self { distances, rows: first..(first + LANES).min(distances.len()) }
    }

    /// Calls `visit` with each row of the matrix, in order, and its distances to the band's rows.
    #[inline(always)]
    pub fn for_each_column(&self, mut visit: impl FnMut(usize, &[f32; LANES])) {
        const TILE: usize = 128;
        let Self { distances, rows } = self;
        let mut tile = [[0.0; LANES]; TILE];
        for first in (0..distances.len()).step_by(TILE) {
            let columns = first..(first + TILE).min(distances.len());
            if columns.end <= rows.start && rows.len() == LANES {
                for (column, lanes) in columns.clone().zip(&mut tile) {
                    let later = &distances.after(column)[rows.start - column - 1..];
                    lanes.copy_from_slice(&later[..LANES]);
                }
            } else {
                for (lane, row) in rows.clone().enumerate() {
                    if row < first {
                        let later = &distances.after(row)[first - row - 1..];
                        tile.iter_mut().zip(later).for_each(|(lanes, &value)| lanes[lane] = value);
                    } else {
                        for (column, lanes) in columns.clone().zip(&mut tile) {
                            lanes[lane] = distances.get(row, column);
                        }
                    }
                }
            }
            for (column, lanes) in columns.zip(&tile) {
                visit(column, lanes);
            }
        }
    }
}

/// The result of `work` on each band, in order. `stage` names the work in progress reports.
pub fn map<T: Send>(
    distances: &Condensed,
    stage: &str,
    context: &Context,
    work: impl Fn(&Band) -> T + Sync,
) -> Result<Vec<T>> {
    let stage = context.stage(stage, distances.len());
    let one = |first: usize| {
        let band = Band::new(distances, first);
        stage.advance(band.rows.len()).map(|()| work(&band))
    };
    (0..distances.len()).into_par_iter().step_by(LANES).map(one).collect()
}
