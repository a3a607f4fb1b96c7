//! Sliding windows, each with the symbol that follows it.
//!
//! ```
//! use seqlore_segment::Sequences;
//! use seqlore_segment::windows::Windows;
//!
//! let rows: Sequences = [vec![0, 1, 2, 0], vec![1]].into_iter().collect();
//! let windows = Windows::new(rows.iter(), 2, 9, |symbol| symbol);
//! let of = |row| windows.starts(row).map(|start| windows.get(start)).collect::<Vec<_>>();
//! assert_eq!(of(0), [[0, 1, 2], [1, 2, 0]]);
//! assert_eq!(of(1), [[9, 9, 1]]);
//! ```

use std::hash::BuildHasher;
use std::ops::Range;

use foldhash::fast::RandomState;
use hashbrown::HashTable;
use hashbrown::hash_table::Entry;
use seqlore_core::{Error, Result, Sequences, Symbol};

/// The windows of some rows, as places in one buffer.
///
/// A window is `width` symbols and the next one. A row that is no longer than `width` is padded on
/// the left with a mark, so that it gives a window for each of its symbols.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Windows {
    width: usize,
    padded: Sequences,
}

/// A window that stands for all its copies.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct DistinctWindow {
    /// Where its first copy starts in [`Windows::symbols`].
    pub start: u32,
    /// How many windows come before that copy in its row.
    pub position: u32,
    /// The total weight of its copies.
    pub weight: f64,
}

impl Windows {
    /// Copies `rows`, with each symbol replaced by its `image`, and pads short ones with `mark`.
    pub fn new<'a>(
        rows: impl IntoIterator<Item = &'a [Symbol]>,
        width: usize,
        mark: Symbol,
        image: impl Fn(Symbol) -> Symbol,
    ) -> Self {
        let mut padded = Sequences::new();
        for row in rows {
            let marks = std::iter::repeat_n(mark, Self::padding(row.len(), width));
            padded.push_iter(marks.chain(row.iter().map(|&symbol| image(symbol))));
        }
        Self { width, padded }
    }

    /// The number of marks that a row of `length` symbols gets.
    pub fn padding(length: usize, width: usize) -> usize {
        if (1..=width).contains(&length) { width } else { 0 }
    }

    /// The number of windows in a row of `length` symbols.
    pub fn count(length: usize, width: usize) -> usize {
        if length > width { length - width } else { length }
    }

    /// The number of symbols before a window's last one.
    #[inline]
    pub fn width(&self) -> usize {
        self.width
    }

    /// The padded rows, end to end.
    #[inline]
    pub fn symbols(&self) -> &[Symbol] {
        self.padded.symbols()
    }

    /// Where each window of `row` starts in [`symbols`](Self::symbols).
    #[inline]
    pub fn starts(&self, row: usize) -> Range<usize> {
        let start = self.padded.offsets()[row];
        start..start + self.padded[row].len().saturating_sub(self.width)
    }

    /// The `width + 1` symbols from `start`.
    #[inline]
    pub fn get(&self, start: usize) -> &[Symbol] {
        &self.symbols()[start..=start + self.width]
    }

    /// Collapses equal windows, in the order of their first copies, given a weight for each row.
    /// With `by_position`, windows are equal only at the same position in their rows.
    pub fn distinct(&self, weights: &[f64], by_position: bool) -> Result<Vec<DistinctWindow>> {
        Error::check_len("weights", weights.len(), self.padded.len())?;
        if u32::try_from(self.symbols().len()).is_err() {
            return Err(Error::data("there are over 4 billion symbols: work on a sample"));
        }
        let total = (0..weights.len()).map(|row| self.starts(row).len()).sum();
        let key = |window: &DistinctWindow| {
            (self.get(window.start as usize), if by_position { window.position } else { 0 })
        };
        let hasher = RandomState::default();
        let mut places = HashTable::<u32>::with_capacity(total);
        let mut distinct = Vec::with_capacity(total);
        for (row, &weight) in weights.iter().enumerate() {
            for (position, start) in (0..).zip(self.starts(row)) {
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
        Ok(distinct)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn windows(rows: &[&str], width: usize) -> Windows {
        Windows::new(Sequences::from_chars(rows.iter().copied()).1.iter(), width, 9, |s| s)
    }

    #[test]
    fn only_rows_no_longer_than_the_width_are_padded() {
        let rows = ["", "a", "ab", "aba", "abab"];
        let windows = windows(&rows, 2);
        for (row, expected) in [0, 1, 2, 1, 2].into_iter().enumerate() {
            assert_eq!(windows.starts(row).len(), expected);
            assert_eq!(Windows::count(rows[row].len(), 2), expected);
        }
        assert!(windows.starts(2).map(|start| windows.get(start)).eq([[9, 9, 0], [9, 0, 1]]));
    }

    #[test]
    fn equal_windows_add_their_weights() {
        let windows = windows(&["abab", "ab"], 1);
        let weights = |by_position| -> Vec<f64> {
            let distinct = windows.distinct(&[1.0, 0.5], by_position).unwrap();
            distinct.iter().map(|window| window.weight).collect()
        };
        assert_eq!(weights(false), [2.5, 1.0]);
        assert_eq!(weights(true), [1.5, 1.0, 1.0]);
        assert!(windows.distinct(&[1.0], false).is_err());
    }
}
