use std::borrow::Cow;
use std::convert::Infallible;
use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x16, f64x8};
use rayon::prelude::*;
use seqlore_core::{Context, Dense, Error, Result, Sparse, labels};

use super::columns::{Columns, Posting, TILE};
use super::{Comparison, Row, VectorDistance};

/// Rows that use a dense tile while it is in cache.
const BLOCK: usize = 16;

/// References prepared for comparison with any number of rows.
///
/// Rare columns form an inverted index, so a row costs one step for each value that it shares
/// with a reference. Frequent columns are multiplied densely with SIMD, skipping each run of
/// references that lacks them, so it pays to put like references side by side. Sums are `f64`. A
/// column that the references lack matches nothing, but counts in the row's norm.
///
/// ```
/// use seqlore_segment::{Context, Sparse};
/// use seqlore_segment::vectors::{VectorDistance, VectorIndex};
///
/// let references = Sparse::new((2, 2), vec![0, 1, 2], vec![0, 1], vec![1.0, 1.0]);
/// let rows = Sparse::new((1, 2), vec![0, 2], vec![0, 1], vec![0.5, 3.0]);
/// let index = VectorIndex::new(&references, VectorDistance::Manhattan);
/// assert_eq!(index.nearest(&rows, &Context::default())?, [(1, 2.5)]);
/// # Ok::<(), seqlore_segment::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct VectorIndex {
    comparison: Comparison,
    columns: Columns,
    own: Vec<f64>,
}

impl VectorIndex {
    /// Prepares `references`, in time and memory linear in their values and columns.
    pub fn new(references: &Sparse, comparison: impl Into<Comparison>) -> Self {
        let Ok(index) = Self::build(references, comparison.into(), |_| Ok::<_, Infallible>(()));
        index
    }

    /// [`new`](Self::new), if the index fits in the context's memory limit. It can take up to five
    /// times the memory of the references.
    pub fn try_new(
        references: &Sparse,
        comparison: impl Into<Comparison>,
        context: &Context,
    ) -> Result<Self> {
        let advice = "use fewer rows or fewer features";
        let allow = |bytes| context.check_memory::<u8>(bytes, "the index of features", advice);
        Self::build(references, comparison.into(), allow)
    }

    fn build<E>(
        references: &Sparse,
        comparison: Comparison,
        allow: impl Fn(usize) -> Result<(), E>,
    ) -> Result<Self, E> {
        let references = by_rows(references);
        let rows: Vec<Row> = references.outer_iterator().collect();
        let own = rows.par_iter().map(|row| comparison.own(row.data())).collect();
        Ok(Self { comparison, columns: Columns::new(&references, allow)?, own })
    }

    /// The number of references.
    pub fn len(&self) -> usize {
        self.own.len()
    }

    /// Whether there are no references.
    pub fn is_empty(&self) -> bool {
        self.own.is_empty()
    }

    /// Compares `rows` with a range of the references, on this thread. `out` has a row for each of
    /// `rows`, of `references.len()` results. Like indexing, it panics past the last reference.
    pub fn compare_into(&self, rows: &[Row], references: Range<usize>, out: &mut [f32]) {
        let mut out = out.chunks_mut(references.len().max(1));
        let mut sums = Vec::new();
        for block in rows.chunks(BLOCK) {
            let mut out: Vec<_> = out.by_ref().take(block.len()).collect();
            self.compare_block(block, references.end, &mut out, &mut sums);
        }
    }

    /// Each row against each reference, on all threads: a `rows × references` matrix.
    pub fn compare(&self, rows: &Sparse, context: &Context) -> Result<Dense> {
        let rows = self.checked(rows)?;
        let shape = (rows.rows(), self.len());
        let cells = shape.0.saturating_mul(shape.1);
        context.check_memory::<f32>(cells, "the table of scores", "use fewer rows at a time")?;
        let mut values = vec![0.0; cells];
        self.fill(&rows, values.chunks_mut(shape.1.max(1)).collect(), context)?;
        Dense::from_shape_vec(shape, values).map_err(|error| Error::Other(error.into()))
    }

    /// Each row's nearest reference and its distance, or its largest dot product, on all threads
    /// and with no table. The first reference wins a tie.
    ///
    /// An encoder gives no features to a sequence of which it knows nothing, as to an empty one. Such
    /// a row is at 0 from an empty reference: tell it by `nnz() == 0`.
    pub fn nearest(&self, rows: &Sparse, context: &Context) -> Result<Vec<(usize, f32)>> {
        if self.is_empty() {
            return Err(Error::data("there are no references to compare with"));
        }
        let rows = self.checked(rows)?;
        let rows: Vec<Row> = rows.outer_iterator().collect();
        // Rows that use the same dense columns go in the same block, which then reads fewer.
        let mut order: Vec<usize> = (0..rows.len()).collect();
        if self.columns.has_dense() {
            order.par_sort_by_cached_key(|&row| self.columns.signature(&rows[row]));
        }
        let rows = labels::select(&rows, &order);
        let stage = context.stage("finding the nearest", rows.len());
        let mut nearest = vec![(0, 0.0); rows.len()];
        let largest = self.comparison == Comparison::Dot;
        (nearest.par_chunks_mut(BLOCK).zip(rows.par_chunks(BLOCK))).try_for_each_init(
            || (vec![0.0; BLOCK * self.len()], Vec::new()),
            |(table, sums), (nearest, block)| {
                let mut out: Vec<_> = table.chunks_mut(self.len()).take(block.len()).collect();
                self.compare_block(block, self.len(), &mut out, sums);
                for (nearest, results) in nearest.iter_mut().zip(out) {
                    let best = dispatch!(Level::new(), _ => extreme(results, largest));
                    *nearest = (best, results[best]);
                }
                stage.advance(block.len())
            },
        )?;
        let mut in_order = vec![(0, 0.0); rows.len()];
        order.into_iter().zip(nearest).for_each(|(row, found)| in_order[row] = found);
        Ok(in_order)
    }

    /// `rows` in compressed rows, if they and the references are finite.
    pub(super) fn checked<'a>(&self, rows: &'a Sparse) -> Result<Cow<'a, Sparse>> {
        let finite = rows.data().iter().fold(true, |finite, value| finite & value.is_finite());
        if finite && self.own.iter().all(|own| own.is_finite()) {
            return Ok(by_rows(rows));
        }
        Err(Error::data("a feature is not a finite number"))
    }

    /// Compares each row with as many of the last references as its part of `out` holds.
    pub(super) fn fill(
        &self,
        rows: &Sparse,
        mut out: Vec<&mut [f32]>,
        context: &Context,
    ) -> Result<()> {
        let rows: Vec<Row> = rows.outer_iterator().collect();
        let stage = context.stage("comparing", out.iter().map(|out| out.len()).sum());
        let block = rows.len().div_ceil(4 * rayon::current_num_threads()).clamp(1, BLOCK);
        let blocks = out.par_chunks_mut(block).zip(rows.par_chunks(block)).with_max_len(16);
        blocks.try_for_each_init(Vec::new, |sums, (out, block)| {
            self.compare_block(block, self.len(), out, sums);
            stage.advance(out.iter().map(|out| out.len()).sum())
        })
    }

    /// Compares each row with as many references before `end` as its part of `out` holds.
    fn compare_block(&self, rows: &[Row], end: usize, out: &mut [&mut [f32]], sums: &mut Vec<f64>) {
        if self.comparison == VectorDistance::Manhattan.into() {
            dispatch!(Level::new(), simd => self.accumulate::<_, true>(simd, rows, end, out, sums));
        } else {
            dispatch!(Level::new(), simd => self.accumulate::<_, false>(simd, rows, end, out, sums));
        }
    }

    #[inline(always)]
    fn accumulate<S: Simd, const OVERLAP: bool>(
        &self,
        simd: S,
        rows: &[Row],
        end: usize,
        out: &mut [&mut [f32]],
        sums: &mut Vec<f64>,
    ) {
        let widest = out.iter().map(|out| out.len()).max().unwrap_or(0);
        if widest == 0 {
            return;
        }
        let tiles = (end - widest) / TILE..end.div_ceil(TILE);
        let (origin, width) = (tiles.start * TILE, tiles.len() * TILE);

        // Without dense columns, one row of sums serves every row and stays in cache.
        let together = if self.columns.has_dense() { rows.len() } else { 1 };
        let (mut dense, mut rare, mut ends) = (Vec::new(), Vec::new(), vec![0]);
        let mut words: Vec<Word> = Vec::new();
        for (rows, out) in rows.chunks(together).zip(out.chunks_mut(together)) {
            sums.resize(width * rows.len(), 0.0);
            ends.truncate(1);
            for ((row, out), sums) in rows.iter().zip(&*out).zip(sums.chunks_mut(width)) {
                sums.fill(0.0);
                rare.clear();
                let start = dense.len();
                self.columns.visit(
                    row,
                    |slot, value| dense.push((slot, f64::from(value))),
                    |postings, value| rare.push((postings, value)),
                );
                words.extend(Word::all(&dense, start));
                ends.push(words.len());
                let first = end - out.len();
                self.add_rare::<OVERLAP>(&rare, first, &mut sums[first - origin..end - origin]);
            }

            for (lane, index) in
                (0..).step_by(TILE).zip(tiles.clone()).take_while(|_| !dense.is_empty())
            {
                let tile = self.columns.tile(index);
                for (row, ends) in ends.windows(2).enumerate().filter(|(_, ends)| ends[0] < ends[1])
                {
                    let sums = &mut sums[row * width + lane..][..TILE];
                    add_dense::<S, OVERLAP>(simd, &words[ends[0]..ends[1]], &dense, tile, sums);
                }
            }

            for ((row, out), sums) in rows.iter().zip(out).zip(sums.chunks(width)) {
                let (first, own) = (end - out.len(), self.comparison.own(row.data()));
                self.comparison.finish(&sums[first - origin..], own, &self.own[first..end], out);
            }
        }
    }

    /// Adds a row's rare columns to its sums for the references from `first`.
    #[inline(always)]
    fn add_rare<const OVERLAP: bool>(
        &self,
        rare: &[(&[Posting], f32)],
        first: usize,
        sums: &mut [f64],
    ) {
        // Read ahead in a loop with no branch to mispredict, so that the cache misses overlap.
        let ends = rare.iter().filter_map(|(postings, _)| postings.first().zip(postings.last()));
        std::hint::black_box(ends.fold(0, |seen, (a, b)| seen ^ a.reference ^ b.reference));
        let end = first + sums.len();
        for &(mut postings, value) in rare {
            if end < self.len() {
                let within = postings.partition_point(|at| (at.reference as usize) < end);
                postings = &postings[..within];
            }
            for posting in postings.iter().rev() {
                let at = (posting.reference as usize).wrapping_sub(first);
                let Some(sum) = sums.get_mut(at) else { break };
                *sum += shared::<OVERLAP>(f64::from(value), posting.value);
            }
        }
    }
}

/// Those of a row's dense columns whose bits share a word.
struct Word {
    index: usize,
    bits: u64,
    /// Where they are in the list of slots and values.
    places: Range<usize>,
}

impl Word {
    fn all(dense: &[(usize, f64)], mut start: usize) -> impl Iterator<Item = Self> {
        dense[start..].chunk_by(|a, b| a.0 / 64 == b.0 / 64).map(move |run| {
            start += run.len();
            let bits = run.iter().fold(0, |bits, (slot, _)| bits | 1 << (slot % 64));
            Self { index: run[0].0 / 64, bits, places: start - run.len()..start }
        })
    }
}

/// Adds a row's dense columns to its sums for one tile. It is [`shared`] in SIMD; the product of
/// two `f32` is exact in `f64`, so fusing changes no bit.
#[inline(always)]
fn add_dense<S: Simd, const OVERLAP: bool>(
    simd: S,
    words: &[Word],
    dense: &[(usize, f64)],
    (tile, held): (&[[f32; TILE]], &[u64]),
    sums: &mut [f64],
) {
    if words.iter().fold(0, |any, word| any | word.bits & held[word.index]) == 0 {
        return;
    }
    let mut lanes = [f64x8::splat(simd, 0.0); TILE / 8];
    for Word { index, bits, places } in words {
        let mut common = bits & held[*index];
        if common == *bits {
            for &(slot, value) in &dense[places.clone()] {
                add_column::<S, OVERLAP>(simd, &mut lanes, &tile[slot], value);
            }
            continue;
        }
        while common != 0 {
            let below = !common & (common - 1);
            let (slot, value) = dense[places.start + (bits & below).count_ones() as usize];
            add_column::<S, OVERLAP>(simd, &mut lanes, &tile[slot], value);
            common &= common - 1;
        }
    }
    for (lane, sums) in lanes.into_iter().zip(sums.as_chunks_mut().0) {
        (lane + f64x8::load_array_ref(simd, sums)).store_array(sums);
    }
}

#[inline(always)]
fn add_column<S: Simd, const OVERLAP: bool>(
    simd: S,
    lanes: &mut [f64x8<S>; TILE / 8],
    others: &[f32; TILE],
    value: f64,
) {
    for (lanes, others) in lanes.as_chunks_mut::<2>().0.iter_mut().zip(others.as_chunks().0) {
        let (low, high) = f32x16::load_array_ref(simd, others).widen();
        for (lane, others) in lanes.iter_mut().zip([low, high]) {
            *lane = match OVERLAP {
                true => *lane + (others * value.signum()).max(0.0).min(value.abs()),
                false => others.mul_add(value, *lane),
            };
        }
    }
}

/// What two values have in common: their product, or the overlap of their spans from 0.
#[inline(always)]
fn shared<const OVERLAP: bool>(value: f64, other: f32) -> f64 {
    if !OVERLAP {
        return value * f64::from(other);
    }
    let along = f64::from(other) * value.signum();
    let along = if along > 0.0 { along } else { 0.0 };
    if along < value.abs() { along } else { value.abs() }
}

/// The place of the first smallest value, or largest. Integer keys let the search vectorise.
#[inline(always)]
fn extreme(values: &[f32], largest: bool) -> usize {
    let key = |value: &f32| {
        let bits = value.to_bits().cast_signed();
        bits ^ ((bits >> 31) & i32::MAX) ^ -i32::from(largest)
    };
    let mut best = (i32::MAX, 0);
    for (index, chunk) in values.chunks(256).enumerate() {
        best = best.min((chunk.iter().map(key).fold(i32::MAX, i32::min), index * 256));
    }
    best.1 + values[best.1..].iter().position(|value| key(value) == best.0).unwrap_or(0)
}

fn by_rows(matrix: &Sparse) -> Cow<'_, Sparse> {
    if matrix.is_csr() { Cow::Borrowed(matrix) } else { Cow::Owned(matrix.to_csr()) }
}
