//! The lower bound of a job's time, and the ranked table.

use anyhow::Result;

use crate::runner::{Run, Runner};
use crate::shapes::{Input, Shape, Size};

/// No run is expected to take less than this, so that quick ones do not rank by their noise.
const LEAST_SECONDS: f64 = 0.01;
/// A vector holds this many times fewer numbers than bits.
const BITS_PER_NUMBER: f64 = 32.0;

const LEGEND: &str = "\
Times are wall milliseconds. A job's bound is what it cannot avoid: a visit to each token, and if it
compares rows, to each pair of distinct rows, and if it aligns them, to each cell. These go at the rates
of the three quickest such jobs, as measured in this run, and no bound is under 10 ms.
`Distance` is the ten-times input's time over its bound. `Shape` is that over the same job's distance
on plain rows, and `Growth` over its distance on the usual input, without the 10 ms. A library job's
CPU time and memory include making its input.";

/// What a job cannot avoid. Each kind includes tokens, and the last two include pairs.
#[derive(Clone, Copy)]
pub(crate) enum Work {
    Tokens,
    Pairs,
    /// An alignment that needs a bit for each cell.
    Cells,
    /// One that needs a number for each.
    Numbers,
}

/// The least seconds for a token, a pair of rows and a cell, on this machine.
pub(crate) struct Rates {
    token: f64,
    pair: f64,
    cell: f64,
}

fn pairs(count: usize) -> f64 {
    (count as f64).powi(2) / 2.0
}

impl Rates {
    pub(crate) fn measure(runner: &Runner, tokens: usize) -> Result<Self> {
        let best = |job: &str, input: &Input| {
            (0..3).try_fold(f64::MAX, |best, _| anyhow::Ok(best.min(runner.call(job, input)?.wall)))
        };
        let plain = runner.input(Shape::Plain, tokens, 0)?;
        let long = runner.input(Shape::Long, tokens, 0)?;
        Ok(Self {
            token: best("grams 1-grams", &plain)? / plain.size.tokens as f64,
            pair: best("all pairs hamming", &plain)? / pairs(plain.size.distinct_rows),
            cell: best("all pairs lcs", &long)? / pairs(long.size.distinct_tokens),
        })
    }

    /// The seconds that the work takes at least.
    pub(crate) fn bound(&self, work: Work, size: &Size) -> f64 {
        let compared = self.pair * pairs(size.distinct_rows);
        let aligned = self.cell * pairs(size.distinct_tokens);
        self.token * size.tokens as f64
            + match work {
                Work::Tokens => 0.0,
                Work::Pairs => compared,
                Work::Cells => compared + aligned,
                Work::Numbers => compared + aligned * BITS_PER_NUMBER,
            }
    }
}

/// One job on one shape.
pub(crate) struct Line {
    pub(crate) job: String,
    pub(crate) shape: Shape,
    /// Of the usual and ten-times inputs.
    pub(crate) bounds: [f64; 2],
    /// On the tiny, usual and ten-times inputs.
    pub(crate) runs: [Run; 3],
}

impl Line {
    fn distance(&self) -> f64 {
        self.runs[2].wall / self.bounds[1].max(LEAST_SECONDS)
    }
}

/// Prints a Markdown table, with the line furthest from its bound first.
pub(crate) fn print(mut lines: Vec<Line>, rates: &Rates) {
    lines.sort_by(|a, b| b.distance().total_cmp(&a.distance()));
    let [token, pair, cell] = [rates.token, rates.pair, rates.cell].map(|seconds| 1e9 * seconds);
    println!("{LEGEND}\n\nA token takes {token:.2} ns, a pair {pair:.2} and a cell {cell:.5}.\n");
    println!(
        "| Job | On | Distance | Shape | Growth | Tiny | Usual | Ten times | Its CPU | MiB | |"
    );
    println!("|---|---|--:|--:|--:|--:|--:|--:|--:|--:|---|");
    for line @ Line { job, shape, bounds, runs } in &lines {
        let plain = lines.iter().find(|other| other.job == *job && other.shape == Shape::Plain);
        let distance = line.distance();
        let over_plain = distance / plain.unwrap_or(line).distance().max(1.0);
        let growth = runs[2].wall / bounds[1] / (runs[1].wall / bounds[0]);
        let [tiny, usual, large] = runs.each_ref().map(|run| 1e3 * run.wall);
        let (cpu, peak) = (1e3 * runs[2].cpu, runs[2].peak_mib);
        let mut sizes = ["tiny", "usual", "ten times"].iter().zip(runs).rev();
        let failure =
            sizes.find_map(|(size, run)| Some(format!("{size}: {}", run.failure.as_ref()?)));
        println!(
            "| `{job}` | {shape} | {distance:.1} | {over_plain:.1} | {growth:.1} | {tiny:.1} | {usual:.0} | {large:.0} | {cpu:.0} | {peak:.0} | {} |",
            failure.unwrap_or_default()
        );
    }
}
