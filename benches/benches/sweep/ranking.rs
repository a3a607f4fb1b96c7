//! The model of a job's work, and the ranked table.

use crate::runner::Run;
use crate::shapes::{Shape, Size};

/// No run is expected to take less than this, so that quick ones do not rank by their noise.
const LEAST_SECONDS: f64 = 0.01;

const LEGEND: &str = "\
Times are wall milliseconds. A job's work is counted in steps: one for each token, and if it compares
rows, one for each pair of distinct rows, and if it aligns them, one for each 64 cells. `Excess` is the
ten-times input's time over what its steps take on the plain shape, or over 10 ms if that is more.
`Growth` is the time of a step on the ten-times input over that on the usual one. A library job's CPU
time and memory include making its input.";

/// What a job cannot avoid. Each kind includes those before it.
#[derive(Clone, Copy)]
pub(crate) enum Work {
    Tokens,
    Pairs,
    Cells,
}

impl Work {
    pub(crate) fn steps(self, size: &Size) -> f64 {
        let pairs = |count: usize| (count as f64).powi(2) / 2.0;
        size.tokens as f64
            + match self {
                Self::Tokens => 0.0,
                Self::Pairs => pairs(size.distinct_rows),
                Self::Cells => pairs(size.distinct_rows) + pairs(size.distinct_tokens) / 64.0,
            }
    }
}

/// One job on one shape.
pub(crate) struct Line {
    pub(crate) job: String,
    pub(crate) shape: Shape,
    /// Of the usual and ten-times inputs.
    pub(crate) steps: [f64; 2],
    /// On the tiny, usual and ten-times inputs.
    pub(crate) runs: [Run; 3],
}

impl Line {
    fn step_seconds(&self) -> f64 {
        self.runs[2].wall / self.steps[1]
    }

    fn excess(&self, all: &[Self]) -> f64 {
        let plain = all.iter().find(|line| line.job == self.job && line.shape == Shape::Plain);
        let expected = plain.unwrap_or(self).step_seconds() * self.steps[1];
        self.runs[2].wall / expected.max(LEAST_SECONDS)
    }
}

/// Prints a Markdown table, with the worst line first.
pub(crate) fn print(lines: &[Line]) {
    let mut ranked: Vec<_> = lines.iter().map(|line| (line.excess(lines), line)).collect();
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
    println!("{LEGEND}\n");
    println!(
        "| Job | Shape | Excess | Growth | Tiny | Usual | Ten times | Its CPU | MiB | ns a step | |"
    );
    println!("|---|---|--:|--:|--:|--:|--:|--:|--:|--:|---|");
    for (excess, line) in ranked {
        let Line { job, shape, steps, runs } = line;
        let growth = line.step_seconds() / (runs[1].wall / steps[0]);
        let [tiny, usual, large] = runs.each_ref().map(|run| 1e3 * run.wall);
        let (cpu, peak, step) = (1e3 * runs[2].cpu, runs[2].peak_mib, 1e9 * line.step_seconds());
        let mut sizes = ["tiny", "usual", "ten times"].iter().zip(runs).rev();
        let failure =
            sizes.find_map(|(size, run)| Some(format!("{size}: {}", run.failure.as_ref()?)));
        println!(
            "| `{job}` | {shape} | {excess:.1} | {growth:.1} | {tiny:.1} | {usual:.0} | {large:.0} | {cpu:.0} | {peak:.0} | {step:.1} | {} |",
            failure.unwrap_or_default()
        );
    }
}
