//! The rows that may be support vectors, and their Gram matrix.
//!
//! The Gram matrix is the main cost, and rows beyond the margins play no part in the optimum. So
//! the solver sees a few rows, and those that its solution gets wrong join them, until none is left.

use std::ops::Range;

use seqlore_core::ndarray::{Array1, Axis, s};
use seqlore_core::{Context, Dense, Error, Result, labels, linalg};

use crate::training::{self, Training};

/// The fewest rows that may join at once.
const BATCH: usize = 256;
/// Up to this many rows, or beyond this many classes, checking the margins saves nothing.
const FEW_ROWS: usize = 1024;
const MANY_CLASSES: usize = 16;
/// Rows this near to the margin join along with those inside it, which saves rounds.
const NEAR: f32 = 0.1;

pub(super) struct Candidates<'a> {
    features: &'a Dense,
    training: &'a Training,
    has_joined: Vec<bool>,
    /// What was taken from every row; dot products of centred rows lose fewer digits.
    pub(super) centre: Array1<f32>,
    pub(super) rows: Dense,
    pub(super) gram: Dense,
    pub(super) weights: Vec<f64>,
    /// The parts of `rows` that each class takes.
    pub(super) classes: Vec<Vec<Range<usize>>>,
}

impl<'a> Candidates<'a> {
    /// Evenly spaced rows of each class.
    pub(super) fn new(
        features: &'a Dense,
        training: &'a Training,
        context: &Context,
    ) -> Result<Self> {
        let (count, classes) = (training.rows.len(), &training.classes);
        let stride =
            if count <= FEW_ROWS || classes.len() > MANY_CLASSES { 1 } else { count / BATCH };
        let first: Vec<usize> =
            classes.iter().flat_map(|class| class.clone().step_by(stride)).collect();
        let mut candidates = Self {
            features,
            training,
            has_joined: vec![false; count],
            centre: training.mean(features, first.iter().copied()).mapv(|mean| mean as f32),
            rows: Dense::zeros((0, features.ncols())),
            gram: Dense::zeros((0, 0)),
            weights: Vec::new(),
            classes: vec![Vec::new(); classes.len()],
        };
        candidates.add(first, context)?;
        Ok(candidates)
    }

    pub(super) fn is_every_row(&self) -> bool {
        self.weights.len() == self.has_joined.len()
    }

    /// The other rows that should join, the worst first, given how far each falls short of its
    /// margin; none if all are within `tolerance`.
    pub(super) fn wanted(&self, shortfall: impl Fn(usize) -> f32, tolerance: f32) -> Vec<usize> {
        let others = (0..self.has_joined.len()).filter(|&place| !self.has_joined[place]);
        let near =
            others.map(|place| (shortfall(place), place)).filter(|&(short, _)| short > -NEAR);
        let mut near: Vec<(f32, usize)> = near.collect();
        if near.iter().all(|&(short, _)| short <= tolerance) {
            return Vec::new();
        }
        near.sort_by(|a, b| b.0.total_cmp(&a.0));
        near.into_iter().map(|(_, place)| place).collect()
    }

    /// The most rows that should join at once.
    pub(super) fn room(&self) -> usize {
        BATCH.max(self.weights.len() / 2)
    }

    /// Adds places of the training rows.
    pub(super) fn add(&mut self, mut places: Vec<usize>, context: &Context) -> Result<()> {
        let (training, before) = (self.training, self.weights.len());
        let after = before + places.len();
        if after == before {
            return Ok(());
        }
        context.check_memory::<f32>(
            after.saturating_pow(2),
            &format!("an SVM that weighs {after} rows against each other"),
            "train on a sample of the rows",
        )?;
        places.sort_unstable();
        for class in places.chunk_by(|&a, &b| training.labels[a] == training.labels[b]) {
            let start = self.weights.len();
            self.classes[training.labels[class[0]]].push(start..start + class.len());
            self.weights.extend(class.iter().map(|&place| training.weights[place]));
        }
        places.iter().for_each(|&place| self.has_joined[place] = true);

        let new = training::centred(
            self.features,
            &labels::select(&training.rows, &places),
            &self.centre,
        );
        let among_new = linalg::gram(new.view());
        if before == 0 {
            (self.gram, self.rows) = (among_new, new);
            return Ok(());
        }
        let across = linalg::product(new.view(), self.rows.t())?;
        let mut gram = Dense::zeros((after, after));
        gram.slice_mut(s![..before, ..before]).assign(&self.gram);
        gram.slice_mut(s![before.., before..]).assign(&among_new);
        gram.slice_mut(s![before.., ..before]).assign(&across);
        // Narrow bands keep the transposition within the cache.
        let mut corner = gram.slice_mut(s![..before, before..]);
        let bands =
            corner.axis_chunks_iter_mut(Axis(1), 32).zip(across.axis_chunks_iter(Axis(0), 32));
        bands.for_each(|(mut columns, rows)| columns.assign(&rows.t()));
        self.gram = gram;
        self.rows.append(Axis(0), new.view()).map_err(|error| Error::Other(error.into()))
    }
}
