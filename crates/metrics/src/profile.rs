//! The one pass over a distance matrix from which every internal index follows.

use std::borrow::Cow;

use fearless_simd::{Level as SimdLevel, dispatch};
use seqlore_core::bands::{Band, LANES};
use seqlore_core::labels::NOISE;
use seqlore_core::{Condensed, Error, Result, weights};

use crate::refinement::{Level, Refinement};
use crate::table::own_share;

/// The distances from a band's rows to the rows of one group that have weight.
#[derive(Clone)]
#[repr(align(64))]
struct Reach {
    sum: [f64; LANES],
    squares: [f64; LANES],
    nearest: [f32; LANES],
    farthest: [f32; LANES],
}

impl Reach {
    const NONE: Self = Self {
        sum: [0.0; LANES],
        squares: [0.0; LANES],
        nearest: [f32::INFINITY; LANES],
        farthest: [0.0; LANES],
    };

    #[inline(always)]
    fn add_row<const SPREAD: bool>(&mut self, distances: &[f32; LANES], weight: f64) {
        for (lane, &distance) in distances.iter().enumerate() {
            let weighted = weight * f64::from(distance);
            self.sum[lane] += weighted;
            if SPREAD {
                self.squares[lane] += weighted * f64::from(distance);
                self.nearest[lane] = self.nearest[lane].min(distance);
                self.farthest[lane] = self.farthest[lane].max(distance);
            }
        }
    }

    #[inline(always)]
    fn add_group(&mut self, other: &Self) {
        for lane in 0..LANES {
            self.sum[lane] += other.sum[lane];
            self.squares[lane] += other.squares[lane];
            self.nearest[lane] = self.nearest[lane].min(other.nearest[lane]);
            self.farthest[lane] = self.farthest[lane].max(other.farthest[lane]);
        }
    }
}

/// Where one row stands in one partition.
pub(crate) struct Standing {
    pub(crate) row: usize,
    pub(crate) weight: f64,
    /// The weight of its cluster.
    pub(crate) size: f64,
    /// The weighted sum of its distances within its cluster, and that of their squares.
    pub(crate) sum: f64,
    pub(crate) squares: f64,
    /// Its greatest distance within its cluster, and its least outside.
    pub(crate) farthest_inside: f32,
    pub(crate) nearest_outside: f32,
    /// Its least mean distance to another cluster.
    mean_outside: f64,
}

impl Standing {
    pub(crate) fn silhouette(&self) -> f64 {
        let others = self.size - own_share(self.weight);
        let (inside, outside) = (self.sum / others, self.mean_outside);
        let width = (outside - inside) / inside.max(outside);
        if others > 0.0 && width.is_finite() { width } else { 0.0 }
    }
}

/// Checked partitions and weights, ready to be measured band by band.
pub(crate) struct Profile<'a> {
    pub(crate) weights: Cow<'a, [f64]>,
    pub(crate) refinement: Refinement,
}

impl<'a> Profile<'a> {
    pub(crate) fn new(
        distances: &Condensed,
        partitions: &[&[usize]],
        weights: Option<&'a [f64]>,
    ) -> Result<Self> {
        for labels in partitions {
            Error::check_len("labels", labels.len(), distances.len())?;
        }
        let mut weights = weights::or_ones(weights, distances.len())?;
        for labels in partitions {
            for row in (0..labels.len()).filter(|&row| labels[row] == NOISE) {
                weights.to_mut()[row] = 0.0;
            }
        }
        Ok(Self { refinement: Refinement::new(partitions, &weights), weights })
    }

    /// Calls `visit` for each level and each row of `band`, and returns the band's part of the
    /// weighted sum of all squared distances. Without `SPREAD`, squares and extremes are left out.
    pub(crate) fn measure<const SPREAD: bool>(
        &self,
        band: &Band,
        mut visit: impl FnMut(&Level, Standing),
    ) -> f64 {
        let Refinement { cell_of_row, parts, sizes, levels } = &self.refinement;
        let reaches = dispatch!(SimdLevel::new(), _ => self.reaches::<SPREAD>(band));
        let mut outside = [(f64::INFINITY, f32::INFINITY); LANES];
        for level in levels {
            // A cluster's mean is never below the means of all its parts, so the minimum over a
            // coarser level still holds, and only the new clusters can lower it.
            if !level.refines {
                outside.fill((f64::INFINITY, f32::INFINITY));
            }
            for (lane, row) in band.rows.clone().enumerate() {
                let own = level.group_of_cell[cell_of_row[row]];
                let (mean, nearest) = &mut outside[lane];
                for &other in level.fresh.iter().filter(|&&g| g != own && sizes[g] > 0.0) {
                    *mean = mean.min(reaches[other].sum[lane] / sizes[other]);
                    *nearest = nearest.min(reaches[other].nearest[lane]);
                }
                let standing = Standing {
                    row,
                    weight: self.weights[row],
                    size: sizes[own],
                    sum: reaches[own].sum[lane],
                    squares: reaches[own].squares[lane],
                    farthest_inside: reaches[own].farthest[lane],
                    nearest_outside: *nearest,
                    mean_outside: *mean,
                };
                visit(level, standing);
            }
        }
        let cells = reaches.iter().zip(parts).take_while(|(_, parts)| parts.is_empty());
        let weights = &self.weights[band.rows.clone()];
        cells.flat_map(|(cell, _)| cell.squares.iter().zip(weights).map(|(s, w)| s * w)).sum()
    }

    #[inline(always)]
    fn reaches<const SPREAD: bool>(&self, band: &Band) -> Vec<Reach> {
        let Refinement { cell_of_row, parts, .. } = &self.refinement;
        let mut reaches = vec![Reach::NONE; parts.len()];
        band.for_each_column(
            #[inline(always)]
            |column, distances| {
                if self.weights[column] > 0.0 {
                    reaches[cell_of_row[column]].add_row::<SPREAD>(distances, self.weights[column]);
                }
            },
        );
        for (group, parts) in parts.iter().enumerate() {
            let (earlier, rest) = reaches.split_at_mut(group);
            for &part in parts {
                rest[0].add_group(&earlier[part]);
            }
        }
        reaches
    }
}
