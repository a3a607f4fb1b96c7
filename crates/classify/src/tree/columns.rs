//! Every feature's rows in sorted order, kept so within each node as the tree divides them.

use std::ops::Range;

use rayon::prelude::*;
use seqlore_core::ndarray::Axis;
use seqlore_core::{Context, Dense, Result};

use crate::training::Training;

/// Features in one task: a cache line of each row.
const BLOCK: usize = 16;

/// A value above its row's place in one word, so that words sort as values do.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Entry(u64);

impl Entry {
    fn new(value: f32, place: usize) -> Self {
        // Adding zero makes −0 equal to 0.
        Self(u64::from(flip((value + 0.0).to_bits()) ^ SIGN) << 32 | place as u64)
    }

    fn rank(self) -> u32 {
        (self.0 >> 32) as u32
    }

    fn value(self) -> f32 {
        f32::from_bits(flip(self.rank() ^ SIGN))
    }

    fn place(self) -> usize {
        self.0 as u32 as usize
    }
}

const SIGN: u32 = 1 << 31;

/// Reverses the order of negative floats' bits.
fn flip(bits: u32) -> u32 {
    if bits & SIGN == 0 { bits } else { bits ^ !SIGN }
}

/// A node to split: its span in every column, and the weight of each class in it.
pub(super) struct Part<'a> {
    pub(super) span: Range<usize>,
    pub(super) classes: &'a [(usize, f64)],
}

#[derive(Clone, Copy)]
struct Split {
    /// The sum over both sides of Σ class weight² / side weight, which rises as Gini falls.
    purity: f64,
    feature: usize,
    threshold: f32,
}

pub(super) struct Columns {
    height: usize,
    entries: Vec<Entry>,
}

impl Columns {
    pub(super) fn sorted(rows: &Dense, training: &Training, context: &Context) -> Result<Self> {
        let height = training.rows.len();
        let cells = height * rows.ncols();
        context.check_memory::<Entry>(cells, "a decision tree", "train on a sample of the rows")?;
        let mut entries = vec![Entry::default(); cells];
        let blocks = rows.axis_chunks_iter(Axis(1), BLOCK).into_par_iter();
        entries.par_chunks_mut(BLOCK * height).zip(blocks).try_for_each(|(entries, block)| {
            for (place, &row) in training.rows.iter().enumerate() {
                for (column, &value) in block.row(row).iter().enumerate() {
                    entries[column * height + place] = Entry::new(value, place);
                }
            }
            // Comparing values alone lets the sort pass quickly over the many that are equal.
            let sort = |column: &mut [Entry]| column.sort_unstable_by_key(|entry| entry.rank());
            entries.chunks_mut(height).for_each(sort);
            context.check()
        })?;
        Ok(Self { height, entries })
    }

    /// Each part's best feature and threshold, unless its rows are all equal.
    pub(super) fn best_splits(
        &self,
        parts: &[Part],
        training: &Training,
    ) -> Vec<Option<(usize, f32)>> {
        let blocks = self.entries.par_chunks(BLOCK * self.height).enumerate();
        let best = blocks.map(|(block, entries)| {
            let mut best = vec![None::<Split>; parts.len()];
            let mut sides = vec![[0.0; 2]; training.classes.len()];
            for (feature, column) in (block * BLOCK..).zip(entries.chunks(self.height)) {
                for (part, best) in parts.iter().zip(&mut best) {
                    let floor = best.map_or(0.0, |best| best.purity);
                    let entries = &column[part.span.clone()];
                    let found = sweep(entries, part.classes, floor, training, &mut sides);
                    if let Some((purity, threshold)) = found {
                        *best = Some(Split { purity, feature, threshold });
                    }
                }
            }
            best
        });
        let purity = |split: &Option<Split>| split.map(|split| split.purity);
        let better = |(first, last)| if purity(&last) > purity(&first) { last } else { first };
        let best =
            best.reduce_with(|first, last| first.into_iter().zip(last).map(better).collect());
        best.into_iter().flatten().map(|split| split.map(|at| (at.feature, at.threshold))).collect()
    }

    /// Moves the rows that go high to the end of each span, keeping both sides sorted.
    pub(super) fn divide(&mut self, spans: &[Range<usize>], goes_high: &[bool]) {
        self.entries.par_chunks_mut(self.height).for_each_init(
            || vec![Entry::default(); self.height],
            |highs, column| {
                for span in spans {
                    let entries = &mut column[span.clone()];
                    let mut lows = 0;
                    for next in 0..entries.len() {
                        // Writing to both sides avoids a branch that cannot be predicted.
                        let entry = entries[next];
                        (entries[lows], highs[next - lows]) = (entry, entry);
                        lows += usize::from(!goes_high[entry.place()]);
                    }
                    entries[lows..].copy_from_slice(&highs[..span.len() - lows]);
                }
            },
        );
    }
}

/// The purity and threshold of the best cut of sorted `entries`, if it is purer than `floor`.
fn sweep(
    entries: &[Entry],
    classes: &[(usize, f64)],
    mut floor: f64,
    training: &Training,
    sides: &mut [[f64; 2]],
) -> Option<(f64, f32)> {
    let last = entries.last()?.rank();
    let (mut low, mut high, mut low_squares, mut high_squares) = (0.0, 0.0, 0.0, 0.0);
    for &(class, weight) in classes {
        sides[class] = [0.0, weight];
        high += weight;
        high_squares += weight * weight;
    }
    let mut best = None;
    for pair in entries.windows(2).take_while(|pair| pair[0].rank() != last) {
        let weight = training.weights[pair[0].place()];
        let side = &mut sides[training.labels[pair[0].place()]];
        low_squares += weight * (2.0 * side[0] + weight);
        high_squares -= weight * (2.0 * side[1] - weight);
        *side = [side[0] + weight, side[1] - weight];
        (low, high) = (low + weight, high - weight);

        let (numerator, denominator) = (low_squares * high + high_squares * low, low * high);
        if numerator > floor * denominator && pair[0].rank() != pair[1].rank() {
            let purity = numerator / denominator;
            if purity > floor && purity.is_finite() {
                (floor, best) = (purity, Some(pair));
            }
        }
    }
    let (below, above) = best.map(|pair| (pair[0].value(), pair[1].value()))?;
    let middle = below.midpoint(above);
    Some((floor, if middle < above { middle } else { below }))
}
