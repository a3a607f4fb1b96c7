//! The checks at a million rows: growth, memory, accuracy, threads, and the smallest input.

use std::fs;

use anyhow::{Result, bail};
use serde::Deserialize;

use crate::commands;
use crate::runner::{Run, Runner};
use crate::shapes::{Input, PLAIN_LENGTH, Shape};

const HEAVY: [&str; 6] = [
    "cluster -k 6",
    "cluster -k 6 --method isct",
    "cluster -k 6 --method ntreeclus",
    "train --save model",
    "predict model -o out.csv",
    "mine --top 1000",
];
const HELD_OUT: usize = 20_000;
/// Rows at which each clustering of [`HEAVY`] samples, and `--exact` still fits in memory.
const BOTH_WAYS: [usize; 3] = [6_000, 21_000, 21_000];

pub(crate) fn run(runner: &Runner, most: usize) -> Result<()> {
    let rows = |count, skip| runner.input(Shape::Plain, (skip + count) * PLAIN_LENGTH, skip);
    let (tenth, million) = (rows(most / 10, 0)?, rows(most, 0)?);
    growth(runner, [&tenth, &million], &rows(HELD_OUT, most)?)?;
    sampling(runner)?;
    threads(runner, &tenth)?;
    ten_rows(runner, &rows(10, 0)?)
}

fn growth(runner: &Runner, [tenth, million]: [&Input; 2], held_out: &Input) -> Result<()> {
    let [few, many] = [tenth, million].map(|input| input.tokens / PLAIN_LENGTH);
    println!("| Command | {few} rows | {many} | Ratio | MiB | Then | Score | Then |");
    println!("|---|--:|--:|--:|--:|--:|--:|--:|");
    for command in std::iter::once("cluster").chain(HEAVY) {
        let scored = |input| {
            let run = succeed(runner, &format!("{command} --json"), input)?;
            let score = match command.split(' ').next() {
                Some("cluster") => format!("ARI {:.3}", ari(runner)?),
                Some("train") => format!("accuracy {:.4}", accuracy(runner, held_out)?),
                _ => String::new(),
            };
            anyhow::Ok((run, score))
        };
        // `--json` makes `predict` keep every result.
        let measure = |input| match command.starts_with("predict") {
            true => Ok((succeed(runner, command, input)?, String::new())),
            false => scored(input),
        };
        let ((small, first), (large, second)) = (measure(tenth)?, measure(million)?);
        println!(
            "| `{command}` | {:.2} s | {:.2} s | {:.1} | {:.0} | {:.0} | {first} | {second} |",
            small.wall,
            large.wall,
            large.wall / small.wall,
            small.peak_mib,
            large.peak_mib
        );
    }
    Ok(())
}

fn sampling(runner: &Runner) -> Result<()> {
    println!("\n| Command | Rows | Sampled | ARI | `--exact` | ARI |\n|---|--:|--:|--:|--:|--:|");
    for (command, rows) in HEAVY.iter().zip(BOTH_WAYS) {
        let input = &runner.input(Shape::Plain, rows * PLAIN_LENGTH, 0)?;
        let cells = |flag| {
            let run = succeed(runner, &format!("{command} --json {flag}"), input)?;
            anyhow::Ok(format!("{:.2} s | {:.3}", run.wall, ari(runner)?))
        };
        println!("| `{command}` | {rows} | {} | {} |", cells("")?, cells("--exact")?);
    }
    Ok(())
}

fn threads(runner: &Runner, input: &Input) -> Result<()> {
    let rows = input.tokens / PLAIN_LENGTH;
    println!("\n| On {rows} rows | One thread | Two | Ratio |\n|---|--:|--:|--:|");
    for command in HEAVY {
        let on = |threads| succeed(runner, &format!("{command} --threads {threads}"), input);
        let (one, two) = (on(1)?.wall, on(2)?.wall);
        println!("| `{command}` | {one:.2} s | {two:.2} s | {:.2} |", one / two);
    }
    Ok(())
}

fn ten_rows(runner: &Runner, input: &Input) -> Result<()> {
    println!("\n| On ten rows | Median of five |\n|---|--:|");
    for (command, _) in commands::ALL {
        let runs = (0..5).map(|_| commands::run(runner, command, input));
        let mut runs: Vec<Run> = runs.collect::<Result<_>>()?;
        runs.sort_by(|a, b| a.wall.total_cmp(&b.wall));
        let Run { wall, failure, .. } = runs.swap_remove(2);
        println!("| `{command}` | {} |", failure.unwrap_or(format!("{:.1} ms", 1e3 * wall)));
    }
    Ok(())
}

fn succeed(runner: &Runner, command: &str, input: &Input) -> Result<Run> {
    let run = runner.command(command, input)?;
    match &run.failure {
        Some(failure) => bail!("{command}: {failure}"),
        None => Ok(run),
    }
}

/// Of the last clustering.
fn ari(runner: &Runner) -> Result<f64> {
    #[derive(Deserialize)]
    struct Printed {
        scores: Scores,
    }
    #[derive(Deserialize)]
    struct Scores {
        ari: f64,
    }
    Ok(runner.printed::<Printed>()?.scores.ari)
}

/// Of the last model.
fn accuracy(runner: &Runner, held_out: &Input) -> Result<f64> {
    #[derive(Deserialize)]
    struct Printed {
        predictions: Vec<String>,
    }
    succeed(runner, "predict model --json", held_out)?;
    let Printed { predictions } = runner.printed()?;
    let text = fs::read_to_string(&held_out.path)?;
    let truth = text.lines().filter_map(|line| line.split('\t').next());
    let right = truth.zip(&predictions).filter(|(truth, found)| truth == found).count();
    Ok(right as f64 / predictions.len() as f64)
}
