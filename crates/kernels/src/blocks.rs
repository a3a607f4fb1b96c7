//! Short references transposed, so that one comparison meets the same place in many of them.

use std::marker::PhantomData;
use std::ops::Range;

use fearless_simd::{dispatch, prelude::*};
use seqlore_core::{Scorer, Sequences, Symbol};

use crate::codes::Codes;
use crate::sheet::ScoreSheet;
use crate::{by_length, simd};

/// Vectors in a block.
const VECTORS: usize = 2;

/// References longer than this are scored alone.
const LONGEST: usize = 256;

/// Fewer references than this are scored alone.
const FEWEST: usize = 6;

/// The code past a reference's end, which no symbol has.
const PAST_END: u16 = u16::MAX;

/// One place, or one result, of each reference in a block.
pub(crate) type Column<S> = [<S as Simd>::u16s; VECTORS];

/// A measure that has a form for a block and a form for one reference.
pub(crate) trait Blockwise: 'static {
    /// A count for each lane.
    fn block<S: Simd>(simd: S, columns: &[Column<S>], text: &[u16]) -> Column<S>;

    /// The count of each text against one reference.
    fn alone(reference: &[Symbol], texts: &[&[Symbol]]) -> Vec<usize>;

    /// The score for a count.
    fn finish(count: f32, reference: f32, text: f32) -> f32;
}

pub(crate) fn prepare<M: Blockwise>(references: &Sequences) -> Box<dyn Scorer> {
    by_length::sorted(
        references,
        |sorted| dispatch!(simd::level(), simd => Box::new(Blocks::<_, M>::new(simd, sorted)) as Box<_>),
    )
}

struct Block<S: Simd> {
    slots: Range<usize>,
    columns: Vec<Column<S>>,
}

/// Blocks with the same codes, so that a text is coded once for them all.
struct Group<S: Simd> {
    slots: Range<usize>,
    codes: Codes,
    blocks: Vec<Block<S>>,
}

struct Blocks<S: Simd, M> {
    simd: S,
    groups: Vec<Group<S>>,
    /// The last references, which are in no block.
    alone: Sequences,
    lengths: Vec<f32>,
    measure: PhantomData<fn() -> M>,
}

impl<S: Simd, M: Blockwise> Blocks<S, M> {
    fn new(simd: S, references: &Sequences) -> Self {
        let short = references.iter().take_while(|row| row.len() <= LONGEST).count();
        let (packed, lanes) = (if short < FEWEST { 0 } else { short }, S::u16s::LEN);
        let block = |start: usize, codes: &Codes| {
            let slots = start..packed.min(start + VECTORS * lanes);
            let past_end = [S::u16s::splat(simd, PAST_END); VECTORS];
            let mut columns = vec![past_end; references[slots.end - 1].len()];
            for (lane, slot) in slots.clone().enumerate() {
                for (column, &symbol) in columns.iter_mut().zip(&references[slot]) {
                    column[lane / lanes][lane % lanes] = codes.get(symbol) as u16;
                }
            }
            Block { slots, columns }
        };
        let (mut groups, mut start, offsets) = (Vec::new(), 0, references.offsets());
        while start < packed {
            let ends = (start..packed).step_by(VECTORS * lanes);
            let ends = ends.map(|first| packed.min(first + VECTORS * lanes));
            let fit = ends.take_while(|&end| offsets[end] - offsets[start] < usize::from(PAST_END));
            let end = fit.last().expect("one block has fewer symbols than there are codes");
            let codes = Codes::new(&references.symbols()[offsets[start]..offsets[end]]);
            let blocks = (start..end).step_by(VECTORS * lanes).map(|first| block(first, &codes));
            groups.push(Group { slots: start..end, blocks: blocks.collect(), codes });
            start = end;
        }
        Self {
            simd,
            groups,
            alone: references.iter().skip(packed).collect(),
            lengths: references.iter().map(|row| row.len() as f32).collect(),
            measure: PhantomData,
        }
    }

    #[inline(always)]
    fn score(&self, texts: &[&[Symbol]], out: &mut ScoreSheet) {
        let mut coded = Vec::new();
        for group in &self.groups {
            if !out.wants(&group.slots) {
                continue;
            }
            coded.clear();
            for text in texts {
                coded.extend(text.iter().map(|&symbol| group.codes.get(symbol) as u16));
            }
            for block in &group.blocks {
                if !out.wants(&block.slots) {
                    continue;
                }
                let mut start = 0;
                for (row, text) in texts.iter().enumerate() {
                    let counts = M::block(self.simd, &block.columns, &coded[start..][..text.len()]);
                    for (vector, counts) in counts.iter().enumerate() {
                        let first = block.slots.start + vector * S::u16s::LEN;
                        out.write(row, first..block.slots.end, counts.as_slice());
                    }
                    start += text.len();
                }
            }
        }
        for (slot, reference) in (self.lengths.len() - self.alone.len()..).zip(self.alone.iter()) {
            if out.wanted.contains(&slot) {
                out.write_column(slot, M::alone(reference, texts));
            }
        }
        out.finish(&self.lengths, texts, M::finish);
    }
}

impl<S: Simd, M: Blockwise> Scorer for Blocks<S, M> {
    fn score_into(&self, sequences: &[&[Symbol]], wanted: Range<usize>, values: &mut [f32]) {
        self.simd.vectorize(
            #[inline(always)]
            || self.score(sequences, &mut ScoreSheet { wanted, values }),
        );
    }
}
