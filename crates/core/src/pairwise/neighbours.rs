//! What a search is asked for, and what it gives.

use std::ops::Index;

use crate::{Error, Result};

/// Which references a search keeps for each row. The default keeps them all.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Limits {
    /// Keep only so many of the nearest. Of references at one distance, the earlier ones win.
    pub top: Option<usize>,
    /// Keep only those at this distance or less. It is rounded to an `f32`, as distances are.
    pub radius: Option<f64>,
}

impl Limits {
    /// The `top` nearest references, however far they are.
    pub fn nearest(top: usize) -> Self {
        Self { top: Some(top), radius: None }
    }

    /// Every reference within `radius`.
    pub fn within(radius: f64) -> Self {
        Self { top: None, radius: Some(radius) }
    }

    /// Fails if no reference could ever be kept.
    pub fn check(&self) -> Result<()> {
        if self.top == Some(0) {
            return Err(Error::parameter("top", "it must be at least 1"));
        }
        if self.radius.is_some_and(|radius| radius.is_nan() || radius < 0.0) {
            return Err(Error::parameter("radius", "it must be a distance of 0 or more"));
        }
        Ok(())
    }
}

/// A reference that a search found.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Neighbour {
    /// Its place among the references.
    pub row: usize,
    /// Its distance from the row that was searched for.
    pub distance: f32,
}

/// The neighbours of each row, nearest first. Those at one distance are in the references' order.
#[derive(Clone, Debug, PartialEq)]
pub struct Neighbours {
    pub(super) all: Vec<Neighbour>,
    pub(super) offsets: Vec<usize>,
}

impl Neighbours {
    /// The number of rows that were searched for.
    pub fn len(&self) -> usize {
        self.offsets.len() - 1
    }

    /// Whether no row was searched for.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The neighbours of all rows, end to end.
    pub fn as_slice(&self) -> &[Neighbour] {
        &self.all
    }

    /// The neighbours of each row in turn.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[Neighbour]> {
        self.offsets.windows(2).map(|ends| &self.all[ends[0]..ends[1]])
    }

    /// The first `top` neighbours of each row, other than the row itself.
    pub(super) fn without_selves(&self, top: usize) -> Self {
        let mut others = Self { all: Vec::with_capacity(self.all.len()), offsets: vec![0] };
        for (row, found) in self.iter().enumerate() {
            others.all.extend(found.iter().filter(|found| found.row != row).take(top));
            others.offsets.push(others.all.len());
        }
        others
    }
}

impl Index<usize> for Neighbours {
    type Output = [Neighbour];

    fn index(&self, row: usize) -> &[Neighbour] {
        &self.all[self.offsets[row]..self.offsets[row + 1]]
    }
}
