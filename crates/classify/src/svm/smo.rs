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
/// The limit on steps, each counted by the rows that it looks at.
const MOST_WORK: usize = 50_000_000_000;
/// The fixed cost of a step, in rows.
const STEP_WORK: usize = 1000;

pub(super) struct Solution {
    /// The support vectors and their coefficients.
    pub(super) support: Vec<(usize, f64)>,
    pub(super) bias: f64,
    pub(super) converged: bool,
}

/// Separates the rows `sides[0]` (positive) of the Gram matrix from the rows `sides[1]`.
pub(super) fn solve(
    gram: &Dense,
    sides: [Range<usize>; 2],
    costs: &[f64],
    tolerance: f64,
    context: &Context,
) -> Result<Solution> {
    let positive = sides[0].clone().map(|row| Variable::new(row, 0.0, costs[row]));
    let negative = sides[1].clone().map(|row| Variable::new(row, -costs[row], 0.0));
    let mut variables: Vec<Variable> = positive.chain(negative).collect();
    let mut residuals = [vec![1.0; sides[0].len()], vec![-1.0; sides[1].len()]].concat();
    let (level, mut kernel_rows, mut work) = (Level::new(), Vec::new(), 0);

    loop {
        context.check()?;
        let states = || variables.iter().zip(residuals.iter().copied());
        let rising = states().filter(|(variable, _)| variable.can_rise());
        let falling = states().filter(|(variable, _)| variable.can_fall());
        let highest = rising.fold(f64::MIN, |most, (_, residual)| most.max(residual));
        let lowest = falling.fold(f64::MAX, |least, (_, residual)| least.min(residual));
        let violation = highest - lowest;
        if violation <= tolerance || work > MOST_WORK {
            let support = variables.iter().map(|variable| (variable.row, variable.coefficient));
            return Ok(Solution {
                support: support.filter(|&(_, coefficient)| coefficient != 0.0).collect(),
                bias: (highest + lowest) / 2.0,
                converged: violation <= tolerance,
            });
        }

        let active: Vec<usize> = (0..variables.len())
            .filter(|&place| {
                let (variable, residual) = (&variables[place], residuals[place]);
                (variable.can_rise() && residual >= lowest)
                    || (variable.can_fall() && residual <= highest)
            })
            .collect();
        // Only differences of residuals matter, and these keep most digits near zero.
        let middle = (highest + lowest) / 2.0;
        let members = active.iter().map(|&place| (variables[place], residuals[place] - middle));
        let mut set = WorkingSet::new(gram, members, &mut kernel_rows);
        let goal = (violation * ROUND_GOAL).max(0.9 * tolerance) as f32;
        let most_steps = ROUND_STEPS_PER_ROW * active.len() + STEP_WORK;
        let steps = dispatch!(level, simd => set.improve(simd, goal, most_steps));
        work += steps.max(active.len()) * (active.len() + STEP_WORK);

        for (&place, improved) in active.iter().zip(set.variables()) {
            let change = improved.coefficient - variables[place].coefficient;
            if change != 0.0 {
                variables[place] = *improved;
                let kernel = gram.row(improved.row).to_slice().unwrap_or_default();
                dispatch!(level, _ => subtract(&mut residuals, change, kernel, &sides));
            }
        }
    }
}

#[inline(always)]
fn subtract(residuals: &mut [f64], change: f64, kernel: &[f32], sides: &[Range<usize>; 2]) {
    let (positive, negative) = residuals.split_at_mut(sides[0].len());
    for (residuals, side) in [(positive, &sides[0]), (negative, &sides[1])] {
        for (residual, &product) in residuals.iter_mut().zip(&kernel[side.clone()]) {
            *residual -= change * f64::from(product);
        }
    }
}
