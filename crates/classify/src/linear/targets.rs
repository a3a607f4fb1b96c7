//! The classes of the training rows, where one row can stand for copies of several classes.

use seqlore_core::{Error, Result, labels};

/// For each row, its classes and the weight of each.
#[derive(Clone, Debug)]
pub(super) struct Targets {
    pub(super) classes: usize,
    offsets: Vec<usize>,
    entries: Vec<(usize, f64)>,
}

impl Targets {
    pub(super) fn new<R>(classes: usize, rows: impl IntoIterator<Item = R>) -> Self
    where
        R: IntoIterator<Item = (usize, f64)>,
    {
        let (mut offsets, mut entries) = (vec![0], Vec::new());
        for row in rows {
            entries.extend(row.into_iter().filter(|&(_, weight)| weight > 0.0));
            offsets.push(entries.len());
        }
        Self { classes, offsets, entries }
    }

    pub(super) fn len(&self) -> usize {
        self.offsets.len() - 1
    }

    /// The number of (row, class) pairs.
    pub(super) fn entry_count(&self) -> usize {
        self.entries.len()
    }

    pub(super) fn of(&self, row: usize) -> &[(usize, f64)] {
        &self.entries[self.offsets[row]..self.offsets[row + 1]]
    }

    pub(super) fn first(&self, rows: usize) -> Self {
        Self::new(self.classes, (0..rows.min(self.len())).map(|row| self.of(row).iter().copied()))
    }

    /// The same rows with the weights that `weigh(row, class, weight)` gives.
    pub(super) fn reweighed(&self, weigh: impl Fn(usize, usize, f64) -> f64) -> Self {
        let weigh = &weigh;
        let row = |row| self.of(row).iter().map(move |&(class, w)| (class, weigh(row, class, w)));
        Self::new(self.classes, (0..self.len()).map(row))
    }

    /// These rows, then empty ones up to `rows`, and then a copy of each of the `parents` at `factor`
    /// times its weight.
    pub(super) fn with_copies(mut self, rows: usize, parents: &[usize], factor: f64) -> Self {
        self.offsets.resize(rows + 1, self.entries.len());
        for &parent in parents {
            let first = self.entries.len();
            self.entries.extend_from_within(self.offsets[parent]..self.offsets[parent + 1]);
            self.entries[first..].iter_mut().for_each(|(_, weight)| *weight *= factor);
            self.offsets.push(self.entries.len());
        }
        self
    }

    /// The weight of each class.
    pub(super) fn sizes(&self) -> Vec<f64> {
        let mut sizes = vec![0.0; self.classes];
        self.entries.iter().for_each(|&(class, weight)| sizes[class] += weight);
        sizes
    }

    /// Deals the copies of the first `rows` rows, class by class, into `folds` equal parts.
    ///
    /// The copies of one row go to different parts, as they would have before they were collapsed.
    pub(super) fn deal(&self, rows: usize, folds: usize) -> Vec<Self> {
        let rows = rows.min(self.len());
        let copies = |weight: f64| weight.round().clamp(1.0, 1e12) as usize;
        let mut order: Vec<usize> = (0..self.offsets[rows]).collect();
        order.sort_by_key(|&entry| self.entries[entry].0);
        let (mut first_fold, mut next) = (vec![0; order.len()], 0);
        for entry in order {
            first_fold[entry] = next;
            next = (next + copies(self.entries[entry].1)) % folds;
        }
        let share = |entry: usize, fold: usize| {
            let (class, weight) = self.entries[entry];
            let (all, turn) = (copies(weight), (fold + folds - first_fold[entry]) % folds);
            (class, weight * ((all + folds - 1 - turn) / folds) as f64 / all as f64)
        };
        let part = |fold: usize| {
            let row = |ends: &[usize]| (ends[0]..ends[1]).map(move |entry| share(entry, fold));
            Self::new(self.classes, self.offsets[..=rows].windows(2).map(row))
        };
        (0..folds).map(part).collect()
    }

    /// What is left once a part from [`deal`](Self::deal) is held out.
    pub(super) fn without(&self, part: &Self) -> Self {
        self.reweighed(|row, class, weight| {
            let held = if row < part.len() { part.of(row) } else { &[] };
            weight - held.iter().find(|held| held.0 == class).map_or(0.0, |held| held.1)
        })
    }
}

/// The number of classes up to the largest label, if at least two of them have weight.
pub(super) fn count_classes(labels: &[usize], weights: &[f64]) -> Result<usize> {
    const MOST: usize = 1 << 16;
    Error::check_len("labels", labels.len(), weights.len())?;
    let classes = labels::count(labels);
    if classes > MOST {
        return Err(Error::data(format!("{classes} classes are more than the limit of {MOST}")));
    }
    labels::check_two_classes(labels, weights).map(|()| classes)
}
