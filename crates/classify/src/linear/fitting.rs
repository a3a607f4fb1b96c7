//! Fits the SVM over the chosen views, and calibrates it on rows that it has not seen and on their
//! changed copies. Those are what shows the offsets that a row with little evidence needs.

use rayon::prelude::*;
use seqlore_core::{Context, Dense, Error, Result};

use super::calibration::Calibration;
use super::features::Features;
use super::model::LinearModel;
use super::relevance::relevance;
use super::solver::{Effort, Solver, Source, Visitor};
use super::targets::Targets;

const FOLDS: usize = 5;
/// Folds are held out until they have this many rows together; one fold has at most the second.
const HELD_OUT: (usize, usize) = (400, 2000);
/// The rows from which features get their relevance.
const RELEVANCE_SAMPLE: usize = 1 << 14;
/// The adaptive SVM fits fewer features, so more of the labels is noise to it.
const ADAPTIVE_PENALTY: f64 = 4.0;
/// The log-likelihood that the adaptive SVM must gain to take the whole say.
const ADAPTIVE_COST: f64 = 4.0;

/// Two SVMs to be averaged: a plain one, and an adaptive one, whose ridge penalty on each feature
/// falls with the feature's relevance.
pub(super) struct Problem<'a> {
    pub(super) features: &'a Features<'a>,
    pub(super) targets: &'a Targets,
    /// The features end with a changed copy of each of these rows.
    pub(super) parents: &'a [usize],
    /// What a copy weighs against its parent.
    pub(super) copy_weight: f64,
    pub(super) width: usize,
    pub(super) penalty: f64,
    pub(super) effort: Effort,
    /// What the weights of each class are multiplied by.
    pub(super) factors: Vec<f64>,
}

pub(super) struct Solution {
    pub(super) linear: LinearModel,
    pub(super) calibration: Calibration,
    /// The adaptive SVM's part in the average.
    pub(super) adaptive_share: f64,
}

/// A held-out row, with its scores from the plain SVM and from the adaptive one.
struct Scored {
    class: usize,
    weight: f64,
    scores: [Vec<f32>; 2],
}

impl Problem<'_> {
    pub(super) fn solve(&self, context: &Context) -> Result<Solution> {
        let effort = self.effort;
        let mut parts = self.targets.deal(HELD_OUT.1 * FOLDS, FOLDS);
        parts.truncate((HELD_OUT.0 * FOLDS).div_ceil(self.targets.len()));
        let hold_out = |(fold, part): (usize, &Targets)| {
            let context = if fold == 0 { context.clone() } else { context.silent() };
            let (rest, relevance) = rayon::join(
                || self.with_copies(&self.targets.without(part)),
                || self.relevance(&self.targets.first(RELEVANCE_SAMPLE).without(part)),
            );
            let mut solvers =
                [self.solver(1.0, &context)?, self.solver(ADAPTIVE_PENALTY, &context)?];
            solvers[1].set_relevance(relevance);
            Solver::run(&mut solvers, self.features, &rest, effort, &context)?;
            let scored = self.score(&solvers, &self.with_copies(part))?;
            Ok(((fold == 0).then_some(solvers), scored))
        };
        let folds = parts.par_iter().enumerate().with_max_len(1).map(hold_out);
        let (solvers, scored): (Vec<_>, Vec<_>) = folds.collect::<Result<_>>()?;
        let (adaptive_share, calibration) =
            self.calibrate(&scored.into_iter().flatten().collect::<Vec<_>>())?;

        // The first fold's solvers go on with every row.
        let solvers = solvers.into_iter().flatten().next();
        let mut solvers = solvers.ok_or_else(|| Error::data("there are no rows"))?;
        // Only with few rows do the held-out ones add much to the relevance.
        if adaptive_share > 0.0 && parts.len() > 1 {
            solvers[1].set_relevance(self.relevance(self.targets));
        }
        let needed =
            &mut solvers[usize::from(adaptive_share == 1.0)..=usize::from(adaptive_share > 0.0)];
        let effort = Effort { max_passes: effort.max_passes - 1, ..effort };
        let context = context.derive("all rows", 0);
        Solver::run(needed, self.features, &self.with_copies(self.targets), effort, &context)?;
        let [plain, adaptive] = solvers.map(Solver::into_model);
        Ok(Solution {
            linear: plain.towards(&adaptive, adaptive_share as f32),
            calibration,
            adaptive_share,
        })
    }

    fn solver(&self, factor: f64, context: &Context) -> Result<Solver> {
        let shape = (self.targets.len() + self.parents.len(), self.width);
        Solver::new(shape, self.targets.classes, self.penalty * factor, context)
    }

    /// Some rows and their changed copies, as they count in the fit. So a copy is held out whenever
    /// its parent is.
    fn with_copies(&self, targets: &Targets) -> Targets {
        targets.reweighed(|_, class, weight| weight * self.factors[class]).with_copies(
            self.targets.len(),
            self.parents,
            self.copy_weight,
        )
    }

    fn relevance(&self, targets: &Targets) -> Vec<f32> {
        let rows: Vec<_> =
            self.features.stored().take(RELEVANCE_SAMPLE.min(self.targets.len())).collect();
        relevance(&rows, self.width, targets)
    }

    fn score(&self, solvers: &[Solver; 2], part: &Targets) -> Result<Vec<Scored>> {
        let held: Vec<usize> = (0..part.len()).filter(|&row| !part.of(row).is_empty()).collect();
        let mut scored = Vec::new();
        let score: Visitor<'_> = Box::new(|numbers, rows| {
            for (&number, &row) in numbers.iter().zip(rows) {
                let scores = solvers.each_ref().map(|solver| solver.scores(row));
                for &(class, weight) in part.of(number) {
                    scored.push(Scored { class, weight, scores: scores.clone() });
                }
            }
            Ok(())
        });
        self.features.visit(&held, vec![score])?;
        Ok(scored)
    }

    /// The adaptive SVM's share under which the held-out labels are likeliest, and its calibration.
    fn calibrate(&self, scored: &[Scored]) -> Result<(f64, Calibration)> {
        let (labels, weights): (Vec<_>, Vec<_>) =
            scored.iter().map(|s| (s.class, s.weight)).unzip();
        let attempt = |adaptive_share: f64| {
            let scores =
                Dense::from_shape_fn((scored.len(), self.targets.classes), |(row, class)| {
                    let [plain, adaptive] = &scored[row].scores;
                    plain[class] + adaptive_share as f32 * (adaptive[class] - plain[class])
                });
            let (calibration, loss) =
                Calibration::with_loss(scores.view(), &labels, Some(&weights))?;
            Ok((loss + ADAPTIVE_COST * adaptive_share, adaptive_share, calibration))
        };
        let attempts = [0.0, 0.25, 0.5, 0.75, 1.0].into_par_iter().map(attempt);
        let mut attempts: Vec<_> = attempts.collect::<Result<_>>()?;
        attempts.sort_by(|a, b| a.0.total_cmp(&b.0));
        let (_, adaptive_share, calibration) = attempts.swap_remove(0);
        Ok((adaptive_share, calibration))
    }
}
