//! The best way to part a covariate's levels in two.

use seqlore_core::labels;

use crate::Cases;

/// Up to this many unordered levels, every split is tried.
const EXHAUSTIVE: usize = 12;

/// The levels that go left, and the sum of squares that is then left within the two sides.
pub(crate) struct Split {
    pub(crate) goes_left: Vec<bool>,
    pub(crate) within: f64,
}

/// The weight of each level, and the weighted sum of the distances between each two.
pub(crate) struct Levels {
    weights: Vec<f64>,
    /// Over ordered pairs of rows, so it is symmetric.
    sums: Vec<Vec<f64>>,
    /// The levels that have rows.
    present: Vec<usize>,
}

impl Levels {
    /// Each of the `cases`, which are in the order of their places, has one of `count` levels.
    pub(crate) fn new(cases: &Cases, levels: &[usize], count: usize) -> Self {
        // Rows with one sequence and one level are taken together.
        let mut cells: Vec<((usize, usize), f64)> = cases
            .places
            .iter()
            .copied()
            .zip(levels.iter().copied())
            .zip(cases.weights.clone())
            .collect();
        cells.sort_by_key(|&(key, _)| key);
        cells.dedup_by(|later, first| {
            first.1 += if later.0 == first.0 { later.1 } else { 0.0 };
            later.0 == first.0
        });

        let mut sums = vec![vec![0.0; count]; count];
        let mut to_later = vec![0.0; count];
        let mut passed = 0;
        for own in cells.chunk_by(|a, b| a.0.0 == b.0.0) {
            passed += own.len();
            let place = own[0].0.0;
            let distances = cases.distances.after(place);
            to_later.fill(0.0);
            for &((other, level), weight) in &cells[passed..] {
                to_later[level] += weight * f64::from(distances[other - place - 1]);
            }
            for &((_, level), weight) in own {
                for (other, sum) in to_later.iter().enumerate() {
                    sums[level][other] += weight * sum;
                    sums[other][level] += weight * sum;
                }
            }
        }
        let mut weights = labels::sizes(levels, &cases.weights);
        weights.resize(count, 0.0);
        Self { present: seqlore_core::weights::positive_rows(&weights), weights, sums }
    }

    /// The split that leaves the least sum of squares and at least `least` weight on each side. If
    /// the levels are `ordered`, the last stands for missing values, and may go either way.
    pub(crate) fn best_split(&self, ordered: bool, least: f64) -> Option<Split> {
        let mut search = Search::new(self, least);
        if ordered {
            search.sweep(&self.present);
            let mut missing_first = self.present.clone();
            if missing_first.last() == Some(&(self.weights.len() - 1)) {
                missing_first.rotate_right(1);
                search.sweep(&missing_first);
            }
        } else if self.present.len() <= EXHAUSTIVE {
            // A Gray code moves one level at each step, and leaves the last on the right.
            for step in 1..1usize << (self.present.len() - 1) {
                search.flip(self.present[step.trailing_zeros() as usize]);
            }
        } else {
            search.sweep(&self.between_extremes());
        }
        search.best
    }

    /// The levels in their order along the line between the two whose centres lie farthest apart.
    fn between_extremes(&self) -> Vec<usize> {
        let mean = |a: usize, b: usize| self.sums[a][b] / (self.weights[a] * self.weights[b]);
        let apart = |a: usize, b: usize| mean(a, b) - (mean(a, a) + mean(b, b)) / 2.0;
        // As in Ward's method, small levels must lie farther apart to count.
        let cost = |&(a, b): &(usize, usize)| {
            apart(a, b) / (self.weights[a].recip() + self.weights[b].recip())
        };
        let pairs = self.present.iter().flat_map(|&a| self.present.iter().map(move |&b| (a, b)));
        let (first, last) =
            pairs.max_by(|a, b| cost(a).total_cmp(&cost(b))).expect("it has levels");
        let along = |&level: &usize| apart(level, first) - apart(level, last);
        let mut order = self.present.clone();
        order.sort_by(|a, b| along(a).total_cmp(&along(b)));
        order
    }
}

/// A split that changes one level at a time, and the best that it has been.
struct Search<'a> {
    levels: &'a Levels,
    least: f64,
    goes_left: Vec<bool>,
    /// The weight of the right and the left side, and the sum of the distances within each.
    weights: [f64; 2],
    sums: [f64; 2],
    best: Option<Split>,
}

impl<'a> Search<'a> {
    fn new(levels: &'a Levels, least: f64) -> Self {
        Self {
            levels,
            least,
            goes_left: vec![false; levels.weights.len()],
            weights: [levels.weights.iter().sum(), 0.0],
            sums: [levels.sums.iter().flatten().sum(), 0.0],
            best: None,
        }
    }

    /// Moves the levels to the left in this `order`, and starts afresh.
    fn sweep(&mut self, order: &[usize]) {
        order[..order.len() - 1].iter().for_each(|&level| self.flip(level));
        *self = Self { best: self.best.take(), ..Self::new(self.levels, self.least) };
    }

    fn flip(&mut self, level: usize) {
        let Levels { weights, sums, .. } = self.levels;
        let mut to_side = [0.0; 2];
        for (sum, &is_left) in sums[level].iter().zip(&self.goes_left) {
            to_side[usize::from(is_left)] += sum;
        }
        let from = usize::from(self.goes_left[level]);
        let to = 1 - from;
        self.sums[from] -= 2.0 * to_side[from] - sums[level][level];
        self.sums[to] += 2.0 * to_side[to] + sums[level][level];
        self.weights[from] -= weights[level];
        self.weights[to] += weights[level];
        self.goes_left[level] = !self.goes_left[level];

        let within = (self.sums[0] / self.weights[0] + self.sums[1] / self.weights[1]) / 2.0;
        let is_allowed = self.weights.iter().all(|&weight| weight >= self.least * (1.0 - 1e-9));
        if is_allowed && self.best.as_ref().is_none_or(|best| within < best.within) {
            self.best = Some(Split { goes_left: self.goes_left.clone(), within });
        }
    }
}
