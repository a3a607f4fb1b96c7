//! The dual problem of one pair of classes, solved in rounds.
//!
//! A row's coefficient is its Lagrange multiplier times its sign, and its residual is its sign less
//! its margin without the bias. At the optimum, no row whose coefficient can rise has a larger
//! residual than one whose coefficient can fall. Each round improves the rows that could break that
//! rule, in single precision, and then brings all residuals up to date in double precision.

use std::ops::Range;

use fearless_simd::{Level, dispatch};
use seqlore_core::{Context, Dense, Result};

use super::working_set::{Variable, WorkingSet};

/// A round ends once it has cut the violation to this share of what it was.
const ROUND_GOAL: f64 = 0.25;
const ROUND_STEPS_PER_ROW: usize = 20;
/// Work is limited to this many steps for each row, with every row in the working set. Only huge
/// costs on classes that overlap get there.
const MOST_STEPS_PER_ROW: usize = 200;
const SMALLEST_LIMIT: usize = 500_000_000;
/// The fixed cost of a step, in rows of the working set.
const STEP_WORK: usize = 1000;

/// The support vectors and their coefficients.
pub(super) type Support = Vec<(usize, f64)>;

pub(super) struct Solution {
    pub(super) support: Support,
    pub(super) bias: f64,
}

pub(super) struct Problem<'a> {
    pub(super) gram: &'a Dense,
    /// The positive and the negative rows of the Gram matrix, each in rising order.
    pub(super) sides: [&'a [Range<usize>]; 2],
    pub(super) costs: &'a [f64],
}

impl Problem<'_> {
    /// Improves on `start`, which is empty or the solution for some of the rows. It gives
    /// nothing if the limit on work comes first.
    pub(super) fn solve(
        &self,
        start: &Support,
        tolerance: f64,
        context: &Context,
    ) -> Result<Option<Solution>> {
        let [positive, negative] = self.sides.map(|side| side.iter().cloned().flatten());
        let positive = positive.map(|row| (Variable::new(row, 0.0, self.costs[row]), 1.0));
        let negative = negative.map(|row| (Variable::new(row, -self.costs[row], 0.0), -1.0));
        let (mut variables, mut residuals): (Vec<Variable>, Vec<f64>) =
            positive.chain(negative).unzip();
        // Rows only ever join at the end of a side, so the old ones are in the same order.
        let mut start = start.iter().peekable();
        for variable in &mut variables {
            if let Some(&(row, coefficient)) = start.next_if(|(row, _)| *row == variable.row) {
                variable.coefficient = coefficient;
                self.subtract(&mut residuals, row, coefficient);
            }
        }

        let count = variables.len();
        let most_work = SMALLEST_LIMIT.max(MOST_STEPS_PER_ROW * count * (count + STEP_WORK));
        let (mut kernel_rows, mut work) = (Vec::new(), 0);
        loop {
            context.check()?;
            let states = || variables.iter().zip(residuals.iter().copied());
            let rising = states().filter(|(variable, _)| variable.can_rise());
            let falling = states().filter(|(variable, _)| variable.can_fall());
            let highest = rising.fold(f64::MIN, |most, (_, residual)| most.max(residual));
            let lowest = falling.fold(f64::MAX, |least, (_, residual)| least.min(residual));
            let violation = highest - lowest;
            let middle = (highest + lowest) / 2.0;
            if violation <= tolerance {
                let support = variables.iter().map(|variable| (variable.row, variable.coefficient));
                let support = support.filter(|&(_, coefficient)| coefficient != 0.0).collect();
                return Ok(Some(Solution { support, bias: middle }));
            } else if work > most_work {
                return Ok(None);
            }

            let active: Vec<usize> = (0..variables.len())
                .filter(|&place| {
                    let (variable, residual) = (&variables[place], residuals[place]);
                    (variable.can_rise() && residual >= lowest)
                        || (variable.can_fall() && residual <= highest)
                })
                .collect();
            // Only differences of residuals matter, and these keep most digits near zero.
            let members = active.iter().map(|&place| (variables[place], residuals[place] - middle));
            let mut set = WorkingSet::new(self.gram, members, &mut kernel_rows);
            let goal = (violation * ROUND_GOAL).max(0.9 * tolerance) as f32;
            let most_steps = ROUND_STEPS_PER_ROW * active.len() + STEP_WORK;
            let steps = dispatch!(Level::new(), simd => set.improve(simd, goal, most_steps));
            work += steps.max(active.len()) * (active.len() + STEP_WORK);

            for (&place, improved) in active.iter().zip(set.variables()) {
                let change = improved.coefficient - variables[place].coefficient;
                if change != 0.0 {
                    variables[place] = *improved;
                    self.subtract(&mut residuals, improved.row, change);
                }
            }
        }
    }

    /// Accounts for a change in one row's coefficient.
    fn subtract(&self, mut residuals: &mut [f64], row: usize, change: f64) {
        let kernel = self.gram.row(row).to_slice().unwrap_or_default();
        for part in self.sides.into_iter().flatten() {
            let residuals = residuals.split_off_mut(..part.len()).unwrap_or_default();
            dispatch!(Level::new(), _ => {
                for (residual, &product) in residuals.iter_mut().zip(&kernel[part.clone()]) {
                    *residual -= change * f64::from(product);
                }
            });
        }
    }
}
