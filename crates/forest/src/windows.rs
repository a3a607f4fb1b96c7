//! The windows of some rows, in the forest's codes.

use std::hash::BuildHasher;
use std::iter::repeat_n;
use std::ops::Range;

use foldhash::fast::RandomState;
use hashbrown::HashTable;
use hashbrown::hash_table::Entry;
use seqlore_core::Symbol;

use crate::Segmentation;
use crate::coding::Coding;

/// Receives the windows that a [`Segmentation`] cuts from one row.
pub struct Segments<'a> {
    width: usize,
    size: Size,
    /// Where the windows go, unless they are only being counted.
    store: Option<(&'a mut Windows, &'a Coding)>,
}

/// How much some windows hold.
#[derive(Clone, Copy, Default)]
pub(crate) struct Size {
    pub(crate) windows: usize,
    /// The codes that they take together, padding included.
    pub(crate) codes: usize,
}

impl Size {
    /// The size of the windows of `row`, without making them.
    pub(crate) fn of(segmentation: &dyn Segmentation, row: &[Symbol], width: usize) -> Self {
        let mut segments = Segments { width, size: Self::default(), store: None };
        segmentation.cut(row, &mut segments);
        segments.size
    }
}

impl Segments<'_> {
    /// The number of symbols from which one is predicted: the encoder's `window`.
    pub fn width(&self) -> usize {
        self.width
    }

    /// Adds a window for each of `symbols` that has [`width`](Self::width) others before it. If
    /// none has, each gets a window that is padded on the left.
    pub fn slide(&mut self, symbols: &[Symbol]) {
        let padding = if symbols.len() <= self.width { self.width } else { 0 };
        if !symbols.is_empty() {
            self.add(padding, symbols.iter().copied(), padding + symbols.len());
        }
    }

    /// Adds one window, in which `predictors` should predict `target`. Fewer than
    /// [`width`](Self::width) are padded on the left, and of more only the last count.
    pub fn push<I>(&mut self, predictors: I, target: Symbol)
    where
        I: IntoIterator<Item = Symbol, IntoIter: ExactSizeIterator>,
    {
        let predictors = predictors.into_iter();
        let padding = self.width.saturating_sub(predictors.len());
        let excess = predictors.len().saturating_sub(self.width);
        self.add(padding, predictors.skip(excess).chain([target]), self.width + 1);
    }

    /// Adds the overlapping windows of a stretch of `len` codes: `padding` marks, then `symbols`.
    fn add(&mut self, padding: usize, symbols: impl Iterator<Item = Symbol>, len: usize) {
        self.size.windows += len - self.width;
        self.size.codes += len;
        if let Some((windows, coding)) = &mut self.store {
            let start = windows.codes.len();
            windows.codes.extend(repeat_n(coding.mark(), padding));
            windows.codes.extend(symbols.map(|symbol| coding.code(symbol)));
            windows.stretches.push(start..windows.codes.len() - self.width);
        }
    }
}

/// Windows as places in one buffer, where neighbours can overlap. A window is `width` codes and
/// then the one that they predict.
pub(crate) struct Windows {
    width: usize,
    codes: Vec<u32>,
    /// Where the windows start.
    stretches: Vec<Range<usize>>,
    /// Each row's first stretch, and then the end of the last row's.
    first_stretches: Vec<usize>,
}

/// A window that stands for all its copies.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct DistinctWindow {
    /// Where its first copy starts in [`Windows::codes`].
    pub(crate) start: u32,
    /// How many windows come before that copy in its row.
    pub(crate) position: u32,
    /// The total weight of its copies.
    pub(crate) weight: f64,
}

impl Windows {
    pub(crate) fn new<'a>(
        segmentation: &dyn Segmentation,
        rows: impl IntoIterator<Item = &'a [Symbol]>,
        width: usize,
        coding: &Coding,
    ) -> Self {
        let mut windows =
            Self { width, codes: Vec::new(), stretches: Vec::new(), first_stretches: vec![0] };
        for row in rows {
            let store = Some((&mut windows, coding));
            segmentation.cut(row, &mut Segments { width, size: Size::default(), store });
            windows.first_stretches.push(windows.stretches.len());
        }
        windows
    }

    #[inline]
    pub(crate) fn width(&self) -> usize {
        self.width
    }

    #[inline]
    pub(crate) fn codes(&self) -> &[u32] {
        &self.codes
    }

    /// Where the windows of `row` start in [`codes`](Self::codes).
    #[inline]
    pub(crate) fn stretches(&self, row: usize) -> &[Range<usize>] {
        &self.stretches[self.first_stretches[row]..self.first_stretches[row + 1]]
    }

    /// The number of windows in `row`.
    pub(crate) fn count(&self, row: usize) -> usize {
        self.stretches(row).iter().map(Range::len).sum()
    }

    /// The `width + 1` codes from `start`.
    #[inline]
    pub(crate) fn get(&self, start: usize) -> &[u32] {
        &self.codes[start..=start + self.width]
    }

    /// Collapses equal windows, in the order of their first copies, given a weight for each row.
    /// With `by_position`, windows are equal only at the same position in their rows.
    pub(crate) fn distinct(&self, weights: &[f64], by_position: bool) -> Vec<DistinctWindow> {
        let total = self.stretches.iter().map(Range::len).sum();
        let key = |window: &DistinctWindow| {
            (self.get(window.start as usize), if by_position { window.position } else { 0 })
        };
        let hasher = RandomState::default();
        let mut places = HashTable::<u32>::with_capacity(total);
        let mut distinct = Vec::with_capacity(total);
        for (row, &weight) in weights.iter().enumerate() {
            for (position, start) in (0..).zip(self.stretches(row).iter().cloned().flatten()) {
                let window = DistinctWindow { start: start as u32, position, weight };
                match places.entry(
                    hasher.hash_one(key(&window)),
                    |&place| key(&distinct[place as usize]) == key(&window),
                    |&place| hasher.hash_one(key(&distinct[place as usize])),
                ) {
                    Entry::Occupied(place) => distinct[*place.get() as usize].weight += weight,
                    Entry::Vacant(place) => {
                        place.insert(distinct.len() as u32);
                        distinct.push(window);
                    }
                }
            }
        }
        distinct
    }
}

#[cfg(test)]
mod tests {
    use seqlore_core::Sequences;

    use super::*;
    use crate::{Gapped, Sliding};

    fn windows(segmentation: &dyn Segmentation, rows: &[&str], width: usize) -> Windows {
        let (_, rows) = Sequences::from_chars(rows);
        Windows::new(segmentation, &rows, width, &Coding::new(&rows))
    }

    fn of_row(windows: &Windows, row: usize) -> Vec<&[u32]> {
        windows.stretches(row).iter().cloned().flatten().map(|start| windows.get(start)).collect()
    }

    #[test]
    fn only_rows_no_longer_than_the_width_are_padded() {
        let windows = windows(&Sliding, &["", "a", "ab", "aba", "abab"], 2);
        assert!((0..5).map(|row| windows.count(row)).eq([0, 1, 2, 1, 2]));
        assert_eq!(of_row(&windows, 2), [[2, 2, 0], [2, 0, 1]]);
    }

    #[test]
    fn gapped_windows_skip_symbols() {
        let windows = windows(&Gapped { gap: 1 }, &["abcdef", "abcd"], 2);
        assert_eq!(of_row(&windows, 0), [[0, 2, 4], [1, 3, 5]]);
        assert_eq!(of_row(&windows, 1), [[6, 6, 0], [6, 6, 1], [6, 0, 2], [6, 1, 3]]);
    }

    #[test]
    fn equal_windows_add_their_weights() {
        let windows = windows(&Sliding, &["abab", "ab"], 1);
        let weights = |by_position| -> Vec<f64> {
            windows.distinct(&[1.0, 0.5], by_position).iter().map(|window| window.weight).collect()
        };
        assert_eq!(weights(false), [2.5, 1.0]);
        assert_eq!(weights(true), [1.5, 1.0, 1.0]);
    }
}
