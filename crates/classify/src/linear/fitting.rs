//! Fits the SVM over the chosen views, and calibrates it on rows that it has not seen.

use rayon::prelude::*;
use seqlore_core::{Context, Dense, Error, Result};

use super::calibration::Calibration;
use super::emphasis::emphasis;
use super::features::Features;
use super::model::LinearModel;
use super::solver::{Effort, Solver, Source, Visitor};
use super::targets::Targets;

const FOLDS: usize = 5;
/// Folds are held out until they have this many rows together; one fold has at most the second.
const HELD_OUT: (usize, usize) = (500, 2000);
/// The rows from which features get their emphasis.
const EMPHASIS_SAMPLE: usize = 1 << 14;
/// The focused SVM fits fewer features, so more of the labels is noise to it.
const FOCUSED_PENALTY: f64 = 4.0;
/// The log-likelihood that the focused SVM must gain to take the whole say.
const FOCUS_COST: f64 = 4.0;

/// Two SVMs to be averaged: a plain one, and one focused on the features that stand out.
pub(super) struct Problem<'a> {
    pub(super) features: &'a Features<'a>,
    pub(super) targets: &'a Targets,
    pub(super) width: usize,
    pub(super) penalty: f64,
    pub(super) effort: Effort,
    /// What the weights of each class are multiplied by.
    pub(super) factors: Vec<f64>,
}

pub(super) struct Solution {
    pub(super) linear: LinearModel,
    pub(super) calibration: Calibration,
    /// The focused SVM's part in the average.
    pub(super) focus: f64,
}

/// A held-out row, with its scores from the plain SVM and from the focused one.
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
            let (rest, emphasis) = rayon::join(
                || self.scaled(&self.targets.without(part)),
                || self.emphasis(&self.targets.first(EMPHASIS_SAMPLE).without(part)),
            );
            let mut solvers =
                [self.solver(1.0, &context)?, self.solver(FOCUSED_PENALTY, &context)?];
            solvers[1].emphasise(emphasis);
            Solver::run(&mut solvers, self.features, &rest, effort, &context)?;
            let scored = self.score(&solvers, part)?;
            Ok(((fold == 0).then_some(solvers), scored))
        };
        let folds = parts.par_iter().enumerate().with_max_len(1).map(hold_out);
        let (solvers, scored): (Vec<_>, Vec<_>) = folds.collect::<Result<_>>()?;
        let (focus, calibration) =
            self.calibrate(&scored.into_iter().flatten().collect::<Vec<_>>())?;

        // The first fold's solvers go on with every row.
        let solvers = solvers.into_iter().flatten().next();
        let mut solvers = solvers.ok_or_else(|| Error::data("there are no rows"))?;
        // Only with few rows do the held-out ones add much to the emphasis.
        if focus > 0.0 && parts.len() > 1 {
            solvers[1].emphasise(self.emphasis(self.targets));
        }
        let needed = &mut solvers[usize::from(focus == 1.0)..=usize::from(focus > 0.0)];
        let effort = Effort { max_passes: effort.max_passes - 1, ..effort };
        let context = context.derive("all rows", 0);
        Solver::run(needed, self.features, &self.scaled(self.targets), effort, &context)?;
        let [plain, focused] = solvers.map(Solver::into_model);
        Ok(Solution { linear: plain.towards(&focused, focus as f32), calibration, focus })
    }

    fn solver(&self, factor: f64, context: &Context) -> Result<Solver> {
        let shape = (self.targets.len(), self.width);
        Solver::new(shape, self.targets.classes, self.penalty * factor, context)
    }

    fn scaled(&self, targets: &Targets) -> Targets {
        targets.reweighed(|_, class, weight| weight * self.factors[class])
    }

    fn emphasis(&self, targets: &Targets) -> Vec<f32> {
        let rows: Vec<_> = self.features.stored().take(EMPHASIS_SAMPLE).collect();
        emphasis(&rows, self.width, targets)
    }

    fn score(&self, solvers: &[Solver; 2], part: &Targets) -> Result<Vec<Scored>> {
        let held: Vec<usize> = (0..part.len()).filter(|&row| !part.of(row).is_empty()).collect();
        let mut scored = Vec::new();
        let score: Visitor<'_> = Box::new(|numbers, rows| {
            for (&number, &row) in numbers.iter().zip(rows) {
                let scores = solvers.each_ref().map(|solver| solver.scores(row));
                for &(class, weight) in part.of(number) {
                    let weight = weight * self.factors[class];
                    scored.push(Scored { class, weight, scores: scores.clone() });
                }
            }
            Ok(())
        });
        self.features.visit(&held, vec![score])?;
        Ok(scored)
    }

    /// The focus under which the held-out labels are likeliest, and its calibration.
    fn calibrate(&self, scored: &[Scored]) -> Result<(f64, Calibration)> {
        let (labels, weights): (Vec<_>, Vec<_>) =
            scored.iter().map(|s| (s.class, s.weight)).unzip();
        let attempt = |focus: f64| {
            let scores =
                Dense::from_shape_fn((scored.len(), self.targets.classes), |(row, class)| {
                    let [plain, focused] = &scored[row].scores;
                    plain[class] + focus as f32 * (focused[class] - plain[class])
                });
            let (calibration, loss) =
                Calibration::with_loss(scores.view(), &labels, Some(&weights))?;
            Ok((loss + FOCUS_COST * focus, focus, calibration))
        };
        let attempts = [0.0, 0.25, 0.5, 0.75, 1.0].into_par_iter().map(attempt);
        let mut attempts: Vec<_> = attempts.collect::<Result<_>>()?;
        attempts.sort_by(|a, b| a.0.total_cmp(&b.0));
        let (_, focus, calibration) = attempts.swap_remove(0);
        Ok((focus, calibration))
    }
}
