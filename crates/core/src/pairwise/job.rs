//! Scores tiles against a prepared panel, and puts the results in their places.

use std::ops::Range;

use fearless_simd::{Level, dispatch};
use rayon::prelude::*;

use super::catalogue::Selection;
use super::copy::Order;
use crate::{
    Context, Error, Result, Scorer, Sequences, Setting, Similarity, Stage, Symbol, ToDistance,
    message,
};

/// What the matrix holds.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Output {
    Scores,
    Distances,
    /// The mean of the distances in both directions.
    MeanDistances,
}

pub(super) struct Job<'a> {
    similarity: &'a dyn Similarity,
    output: Output,
    rule: ToDistance,
    simd: Level,
    context: &'a Context,
    /// Its steps are the cells of the result.
    pub(super) stage: Stage<'a>,
}

impl<'a> Job<'a> {
    pub(super) fn new(
        similarity: &'a dyn Similarity,
        output: Output,
        context: &'a Context,
        cells: usize,
    ) -> Self {
        let stage = context.stage("comparing", cells);
        Self {
            similarity,
            output,
            rule: similarity.to_distance(),
            simd: Level::new(),
            context,
            stage,
        }
    }

    /// The score of `row` against itself, if the distances need it or it is `wanted`, and else 0.
    pub(super) fn own_score(&self, row: &[Symbol], wanted: bool) -> Result<f32> {
        let is_needed = self.output != Output::Scores && self.rule.needs_own_scores();
        if !wanted && !is_needed {
            return Ok(0.0);
        }
        let score = self.similarity.score(row, row) as f32;
        check_finite(&[score])?;
        if self.output != Output::Scores && self.rule == ToDistance::OneMinus {
            check_at_most_one(&[score])?;
        }
        Ok(score)
    }

    /// The result's value for two copies of a row.
    pub(super) fn between_copies(&self, own: f32) -> f32 {
        if self.output == Output::Scores { own } else { self.rule.apply(own, own + own) }
    }

    /// How many symbols keep a prepared panel within about 256 MiB.
    pub(super) fn symbols_in_panel(&self) -> usize {
        (1usize << 28).div_ceil(self.similarity.bytes_per_symbol().max(512))
    }

    /// Prepares `references`, which are the rows of `columns`.
    pub(super) fn panel<'p>(
        &'p self,
        columns: &'p Selection,
        references: &'p Sequences,
    ) -> Result<Panel<'p>> {
        self.context.check_memory::<u8>(
            references.token_count().saturating_mul(self.similarity.bytes_per_symbol()),
            "the measure's index of these sequences",
            message!(
                "choose a measure with fewer features, or raise ",
                Setting::named("max_memory")
            ),
        )?;
        let order = Order::new(&columns.slot_of_input);
        Ok(Panel { job: self, columns, order, scorer: self.similarity.prepare(references) })
    }

    /// Checks the scores of `down` rows by `across` columns, given as their own scores, and turns
    /// them into the output.
    fn finish(&self, scores: &mut [f32], down: &[f32], across: &[f32]) -> Result<()> {
        for (scores, &down) in scores.chunks_mut(across.len().max(1)).zip(down) {
            dispatch!(self.simd, _ => self.finish_row(scores, down, across))?;
        }
        Ok(())
    }

    #[inline(always)]
    fn finish_row(&self, scores: &mut [f32], down: f32, across: &[f32]) -> Result<()> {
        #[inline(always)]
        fn apply(rule: ToDistance, scores: &mut [f32], down: f32, across: &[f32]) {
            scores
                .iter_mut()
                .zip(across)
                .for_each(|(s, across)| *s = rule.apply(*s, down + across));
        }
        check_finite(scores)?;
        // A constant rule lets each loop become vector instructions.
        match self.rule {
            _ if self.output == Output::Scores => {}
            ToDistance::Identity => apply(ToDistance::Identity, scores, down, across),
            ToDistance::OneMinus => {
                check_at_most_one(scores)?;
                apply(ToDistance::OneMinus, scores, down, across);
            }
            ToDistance::Unshared => apply(ToDistance::Unshared, scores, down, across),
            ToDistance::Kernel => apply(ToDistance::Kernel, scores, down, across),
        }
        Ok(())
    }
}

/// Leaves room for a distance, which adds up four scores.
#[inline(always)]
fn check_finite(scores: &[f32]) -> Result<()> {
    const LIMIT: u32 = (f32::MAX / 4.0).to_bits();
    // Negative past the limit, NaN included. Integers vectorise better than flags do.
    let room = |score: &f32| LIMIT.wrapping_sub(score.abs().to_bits()).cast_signed();
    if scores.iter().fold(0, |all, score| all | room(score)) >= 0 {
        return Ok(());
    }
    let bad = scores.iter().find(|score| room(score) < 0).copied().unwrap_or(f32::NAN);
    Err(Error::data(format!(
        "the measure gave the score {bad:e}, but scores must be finite and below 8e37; \
         if it is a raw kernel, normalise it"
    )))
}

/// A larger score would silently become the distance 0. Rounding gets some room.
#[inline(always)]
fn check_at_most_one(scores: &[f32]) -> Result<()> {
    // Finite floats that are not negative order as their bits do, and integers vectorise.
    let largest =
        scores.iter().fold(0, |largest, score| score.to_bits().cast_signed().max(largest));
    match f32::from_bits(largest.cast_unsigned()) {
        ..=1.001 => Ok(()),
        score => Err(Error::data(format!(
            "the measure gave the score {score}, but its distance is 1 − score; \
             scale its scores to at most 1, or give it another `to_distance`"
        ))),
    }
}

/// Some columns, ready to be scored against.
pub(super) struct Panel<'a> {
    pub(super) job: &'a Job<'a>,
    pub(super) columns: &'a Selection<'a>,
    order: Order<'a>,
    scorer: Box<dyn Scorer + 'a>,
}

impl Panel<'_> {
    /// The output for `sequences`, with their `own` scores, against the first `width` distinct columns.
    pub(super) fn score(
        &self,
        sequences: &[&[Symbol]],
        own: &[f32],
        width: usize,
        out: &mut [f32],
    ) -> Result<()> {
        if width == 0 {
            return Ok(());
        }
        self.scorer.score_into(sequences, 0..width, out);
        self.job.finish(out, own, &self.columns.own[..width])?;
        if self.job.output == Output::MeanDistances {
            let (references, mut back) = (sequences.iter().collect(), vec![0.0; out.len()]);
            let scorer = self.job.similarity.prepare(&references);
            scorer.score_into(&self.columns.rows[..width], 0..own.len(), &mut back);
            self.job.finish(&mut back, &self.columns.own[..width], own)?;
            for (row, out) in out.chunks_mut(width).enumerate() {
                let back = back[row..].iter().step_by(own.len());
                out.iter_mut().zip(back).for_each(|(out, back)| *out = (*out + back) / 2.0);
            }
        }
        Ok(())
    }

    /// Fills `outs`, which holds this panel's columns for each input of `rows`.
    pub(super) fn fill(&self, rows: &Selection, outs: Vec<&mut [f32]>) -> Result<()> {
        let width = self.columns.rows.len();
        let score = |tile: Range<usize>, out: &mut [f32]| {
            self.score(&rows.rows[tile.clone()], &rows.own[tile], width, out)
        };
        self.deliver(rows, rows.tiles(self.columns), outs, score, true)
    }

    /// Fills `out`, whose columns are all in this panel, without sorting or merging `rows`. Against
    /// a handful of columns, the bookkeeping of [`fill`](Self::fill) would cost more than the scores.
    pub(super) fn fill_in_order(&self, rows: &Sequences, out: &mut [f32]) -> Result<()> {
        const TILE: usize = 256;
        let (job, distinct) = (self.job, self.columns.rows.len());
        let width = self.columns.slot_of_input.len();
        let tiles = out.par_chunks_mut(TILE * width).with_max_len(4).enumerate();
        tiles.try_for_each(|(tile, out)| {
            let tile = Vec::from_iter((tile * TILE..).take(out.len() / width).map(|at| &rows[at]));
            let own = tile.iter().map(|row| job.own_score(row, false));
            let own: Vec<f32> = own.collect::<Result<_>>()?;
            let mut values = vec![0.0; tile.len() * distinct];
            self.score(&tile, &own, distinct, &mut values)?;
            let pairs = values.chunks(distinct).zip(out.chunks_mut(width));
            pairs.for_each(|(values, out)| self.order.gather(values, out));
            job.stage.advance(out.len())
        })
    }

    /// Has `compute` give each tile's values against all distinct columns, and copies them to
    /// `outs`. An input's slice may be short: it then receives the panel's last columns.
    pub(super) fn deliver(
        &self,
        rows: &Selection,
        tiles: Vec<Range<usize>>,
        mut outs: Vec<&mut [f32]>,
        compute: impl Fn(Range<usize>, &mut [f32]) -> Result<()> + Sync,
        counts_as_progress: bool,
    ) -> Result<()> {
        let width = self.columns.rows.len();
        let mut targets: Vec<(usize, &mut [f32])> = (rows.inputs.iter())
            .map(|&input| (rows.slot_of_input[input] as usize, std::mem::take(&mut outs[input])))
            .collect();
        let mut rest = targets.as_mut_slice();
        // The longest rows go first, so that the threads finish together.
        let work = tiles.into_iter().rev().filter_map(|tile| {
            let first = rest.partition_point(|(slot, _)| *slot < tile.start);
            Some((tile, rest.split_off_mut(first..)?))
        });
        let work: Vec<_> = work.collect();
        work.into_iter().par_bridge().try_for_each_init(Vec::new, |values, (tile, targets)| {
            values.resize(tile.len() * width, 0.0);
            compute(tile.clone(), values)?;
            let copy = |(slot, out): &mut (usize, &mut [f32])| {
                let values = &values[(*slot - tile.start) * width..][..width];
                self.order.gather(values, out);
                out.len()
            };
            let cells: usize = targets.par_iter_mut().with_min_len(512).map(copy).sum();
            self.job.stage.advance(if counts_as_progress { cells } else { 0 })
        })
    }
}
