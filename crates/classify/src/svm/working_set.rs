//! Steps of sequential minimal optimisation on a compact copy of some rows, in SIMD lanes.

use fearless_simd::{f32x16, prelude::*};
use seqlore_core::Dense;

const LANES: usize = 16;
/// Stands in for the curvature along two equal rows.
const FLATTEST: f32 = 1e-12;

/// One row's coefficient and its bounds.
#[derive(Clone, Copy)]
pub(super) struct Variable {
    pub(super) row: usize,
    pub(super) coefficient: f64,
    lower: f64,
    upper: f64,
}

impl Variable {
    pub(super) fn new(row: usize, lower: f64, upper: f64) -> Self {
        Self { row, coefficient: 0.0, lower, upper }
    }

    pub(super) fn can_rise(&self) -> bool {
        self.coefficient < self.upper
    }

    pub(super) fn can_fall(&self) -> bool {
        self.coefficient > self.lower
    }
}

/// Every vector of `f32` is padded to whole lanes.
pub(super) struct WorkingSet<'a> {
    gram: &'a Dense,
    variables: Vec<Variable>,
    residuals: Vec<f32>,
    diagonal: Vec<f32>,
    /// 0 where the coefficient can rise, else −∞, so that adding it masks the others.
    rising: Vec<f32>,
    falling: Vec<f32>,
    /// Rows of the Gram matrix, cut down to this set when they are first needed.
    kernel_rows: &'a mut Vec<f32>,
    kernel_starts: Vec<Option<usize>>,
}

impl<'a> WorkingSet<'a> {
    /// `members` are variables with their residuals; `kernel_rows` is memory to reuse.
    pub(super) fn new(
        gram: &'a Dense,
        members: impl ExactSizeIterator<Item = (Variable, f64)>,
        kernel_rows: &'a mut Vec<f32>,
    ) -> Self {
        let width = members.len().next_multiple_of(LANES);
        kernel_rows.clear();
        let mut set = Self {
            gram,
            variables: Vec::with_capacity(members.len()),
            residuals: vec![0.0; width],
            diagonal: vec![0.0; width],
            rising: vec![f32::NEG_INFINITY; width],
            falling: vec![f32::NEG_INFINITY; width],
            kernel_rows,
            kernel_starts: vec![None; members.len()],
        };
        for (place, (variable, residual)) in members.enumerate() {
            set.variables.push(variable);
            set.residuals[place] = residual as f32;
            set.diagonal[place] = gram[[variable.row, variable.row]];
            set.assign(place, variable.coefficient);
        }
        set
    }

    pub(super) fn variables(&self) -> &[Variable] {
        &self.variables
    }

    /// Takes steps until the violation is at most `goal`, and gives their number.
    #[inline(always)]
    pub(super) fn improve<S: Simd>(&mut self, simd: S, goal: f32, most_steps: usize) -> usize {
        let any = self.kernel_start(0);
        let (mut up, mut highest) = self.shift(simd, 0.0, any, any);
        for steps in 0..most_steps {
            let of_up = self.kernel_start(up);
            let (down, violation) = self.best_partner(simd, up, of_up, highest);
            if violation <= goal {
                return steps;
            }
            let of_down = self.kernel_start(down);
            let curvature = f64::from(self.diagonal[up]) + f64::from(self.diagonal[down])
                - 2.0 * f64::from(self.kernel_rows[of_up + down]);
            let best = f64::from(highest - self.residuals[down]) / curvature.max(FLATTEST.into());

            let (riser, faller) = (self.variables[up], self.variables[down]);
            let (headroom, depth) =
                (riser.upper - riser.coefficient, faller.coefficient - faller.lower);
            let step = best.min(headroom).min(depth).max(0.0);
            // A bound is met exactly, whatever the rounding.
            self.assign(up, if step < headroom { riser.coefficient + step } else { riser.upper });
            self.assign(down, if step < depth { faller.coefficient - step } else { faller.lower });
            (up, highest) = self.shift(simd, step as f32, of_up, of_down);
        }
        most_steps
    }

    #[inline]
    fn assign(&mut self, place: usize, coefficient: f64) {
        let mask = |allowed| if allowed { 0.0 } else { f32::NEG_INFINITY };
        let variable = &mut self.variables[place];
        variable.coefficient = coefficient;
        self.rising[place] = mask(variable.can_rise());
        self.falling[place] = mask(variable.can_fall());
    }

    #[inline]
    fn kernel_start(&mut self, place: usize) -> usize {
        *self.kernel_starts[place].get_or_insert_with(|| {
            let start = self.kernel_rows.len();
            let whole = self.gram.row(self.variables[place].row).to_slice().unwrap_or_default();
            self.kernel_rows.extend(self.variables.iter().map(|other| whole[other.row]));
            self.kernel_rows.resize(start + self.residuals.len(), 0.0);
            start
        })
    }

    /// Updates the residuals for a step, and finds the largest among the rows that can rise.
    #[inline(always)]
    fn shift<S: Simd>(&mut self, simd: S, step: f32, of_up: usize, of_down: usize) -> (usize, f32) {
        let kernels = lanes(&self.kernel_rows[of_up..]).zip(lanes(&self.kernel_rows[of_down..]));
        let states = self.residuals.as_chunks_mut::<LANES>().0.iter_mut().zip(lanes(&self.rising));
        let mut best = Best::new(simd);
        for ((residuals, rising), (up, down)) in states.zip(kernels) {
            let shifted = load(simd, residuals) - (load(simd, up) - load(simd, down)) * step;
            shifted.store_array(residuals);
            best.offer(shifted + load(simd, rising));
        }
        best.finish(simd)
    }

    /// The row that gains most by falling as `up` rises, and the largest violation.
    #[inline(always)]
    fn best_partner<S: Simd>(&self, simd: S, up: usize, of_up: usize, top: f32) -> (usize, f32) {
        let (zero, top) = (f32x16::splat(simd, 0.0), f32x16::splat(simd, top));
        let states = lanes(&self.residuals).zip(lanes(&self.falling));
        let kernels = lanes(&self.diagonal).zip(lanes(&self.kernel_rows[of_up..]));
        let (mut best, mut violation, own) = (Best::new(simd), zero, self.diagonal[up]);
        for ((residuals, falling), (diagonal, products)) in states.zip(kernels) {
            let slope = (top - load(simd, residuals) + load(simd, falling)).max(zero);
            let curvature = (load(simd, diagonal) + own - load(simd, products) * 2.0).max(FLATTEST);
            violation = violation.max(slope);
            best.offer(slope * slope / curvature);
        }
        (best.finish(simd).0, violation.reduce_max())
    }
}

#[inline(always)]
fn lanes(values: &[f32]) -> std::slice::Iter<'_, [f32; LANES]> {
    values.as_chunks().0.iter()
}

#[inline(always)]
fn load<S: Simd>(simd: S, values: &[f32; LANES]) -> f32x16<S> {
    f32x16::load_array_ref(simd, values)
}

/// The first largest of the values offered so far. Places are floats, which are exact to 2²⁴.
struct Best<S: Simd> {
    values: f32x16<S>,
    places: f32x16<S>,
    next: f32x16<S>,
}

impl<S: Simd> Best<S> {
    #[inline(always)]
    fn new(simd: S) -> Self {
        let places = f32x16::from_fn(simd, |lane| lane as f32);
        Self { values: f32x16::splat(simd, f32::NEG_INFINITY), places, next: places }
    }

    #[inline(always)]
    fn offer(&mut self, values: f32x16<S>) {
        self.places = values.simd_gt(self.values).select(self.next, self.places);
        self.values = values.max(self.values);
        self.next += LANES as f32;
    }

    #[inline(always)]
    fn finish(self, simd: S) -> (usize, f32) {
        let largest = self.values.reduce_max();
        let beaten = self.values.simd_lt(largest);
        (beaten.select(f32x16::splat(simd, f32::MAX), self.places).reduce_min() as usize, largest)
    }
}
