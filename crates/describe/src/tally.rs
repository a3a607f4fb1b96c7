//! Weighted counts in a table that may be too large to hold whole.

use foldhash::HashMap;
use seqlore_core::Symbol;

/// A table of so many cells is always held whole.
const SMALL: usize = 1 << 16;

/// A total for each line, such as a position, and each state.
pub(crate) enum Tally {
    Dense { states: usize, totals: Vec<f64> },
    Sparse(HashMap<(usize, Symbol), f64>),
}

/// The positive totals of one line, in the order of the states.
pub(crate) type Line = Vec<(Symbol, f64)>;

impl Tally {
    /// A table that takes no more memory than the number of `additions` calls for.
    pub(crate) fn new(lines: usize, states: usize, additions: usize) -> Self {
        match lines.saturating_mul(states) {
            cells if cells <= additions.max(SMALL) => {
                Self::Dense { states, totals: vec![0.0; cells] }
            }
            _ => Self::Sparse(HashMap::default()),
        }
    }

    #[inline]
    pub(crate) fn add(&mut self, line: usize, state: Symbol, weight: f64) {
        match self {
            Self::Dense { states, totals } => totals[line * *states + state as usize] += weight,
            Self::Sparse(totals) => *totals.entry((line, state)).or_default() += weight,
        }
    }

    pub(crate) fn into_lines(self, count: usize) -> Vec<Line> {
        let mut lines = vec![Line::new(); count];
        let mut keep = |line: usize, state: Symbol, total: f64| {
            if total > 0.0 {
                lines[line].push((state, total));
            }
        };
        match self {
            Self::Dense { states, totals } => {
                for (cell, total) in totals.into_iter().enumerate() {
                    keep(cell / states, (cell % states) as Symbol, total);
                }
            }
            Self::Sparse(totals) => {
                totals.into_iter().for_each(|((line, state), total)| keep(line, state, total));
                lines.iter_mut().for_each(|line| line.sort_unstable_by_key(|&(state, _)| state));
            }
        }
        lines
    }
}

pub(crate) fn total(line: &Line) -> f64 {
    line.iter().fold(0.0, |sum, (_, weight)| sum + weight)
}

#[test]
fn a_sparse_table_gives_what_a_dense_one_gives() {
    let [dense, sparse] = [usize::MAX, 0].map(|additions| {
        let mut tally = Tally::new(300, 300, additions);
        assert_eq!(matches!(tally, Tally::Sparse(_)), additions == 0);
        for step in 0..2000 {
            tally.add(step * step % 290, (step * 7 % 300) as Symbol, (step % 3) as f64);
        }
        tally.into_lines(300)
    });
    assert_eq!(dense, sparse);
    assert_eq!(dense.iter().map(total).sum::<f64>(), 1999.0);
}
