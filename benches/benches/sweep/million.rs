//! The checks at a million rows: growth, memory, accuracy, threads, and the smallest input.

use std::fs;
use std::time::Instant;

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

/// The names of the tables, in order.
const TABLES: [&str; 4] = ["growth", "sampling", "threads", "tiny"];
/// A stage is heavy if it takes this share of a command's time on one thread.
const HEAVY_SHARE: f64 = 0.2;
/// How often threads are timed on the smaller input and on the larger.
const REPEATS: [usize; 2] = [5, 2];
/// A command is not timed again once its runs have taken this many seconds.
const PATIENCE: f64 = 15.0;

/// The commands that the user asked for.
type Wanted<'a> = &'a dyn Fn(&&str) -> bool;

/// `filters` are names of tables, and parts of commands.
pub(crate) fn run(runner: &Runner, most: usize, filters: &[String]) -> Result<()> {
    let (tables, parts): (Vec<_>, Vec<_>) =
        filters.iter().map(String::as_str).partition(|filter| TABLES.contains(filter));
    let wanted = &|command: &&str| parts.is_empty() || parts.iter().any(|p| command.contains(p));
    let rows = |count, skip| runner.input(Shape::Plain, (skip + count) * PLAIN_LENGTH, skip);
    let (tenth, million) = (rows(most / 10, 0)?, rows(most, 0)?);
    // `predict` needs a model, whichever commands run.
    succeed(runner, "train --save model", &tenth)?;
    for table in TABLES.into_iter().filter(|table| tables.is_empty() || tables.contains(table)) {
        match table {
            "growth" => growth(runner, wanted, [&tenth, &million], &rows(HELD_OUT, most)?)?,
            "sampling" => sampling(runner, wanted)?,
            "threads" => threads(runner, wanted, [&tenth, &million])?,
            _ => ten_rows(runner, wanted, &rows(10, 0)?)?,
        }
    }
    Ok(())
}

fn growth(
    runner: &Runner,
    wanted: Wanted,
    [tenth, million]: [&Input; 2],
    held_out: &Input,
) -> Result<()> {
    let [few, many] = [tenth, million].map(|input| input.tokens / PLAIN_LENGTH);
    println!("| Command | {few} rows | {many} | Ratio | MiB | Then | Score | Then |");
    println!("|---|--:|--:|--:|--:|--:|--:|--:|");
    for command in std::iter::once("cluster").chain(HEAVY).filter(wanted) {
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

fn sampling(runner: &Runner, wanted: Wanted) -> Result<()> {
    println!("\n| Command | Rows | Sampled | ARI | `--exact` | ARI |\n|---|--:|--:|--:|--:|--:|");
    for (command, rows) in HEAVY.iter().zip(BOTH_WAYS).filter(|pair| wanted(pair.0)) {
        let input = &runner.input(Shape::Plain, rows * PLAIN_LENGTH, 0)?;
        let cells = |flag| {
            let run = succeed(runner, &format!("{command} --json {flag}"), input)?;
            anyhow::Ok(format!("{:.2} s | {:.3}", run.wall, ari(runner)?))
        };
        println!("| `{command}` | {rows} | {} | {} |", cells("")?, cells("--exact")?);
    }
    Ok(())
}

fn threads(runner: &Runner, wanted: Wanted, inputs: [&Input; 2]) -> Result<()> {
    println!(
        "\nThe best seconds on one thread, on two, and their ratio. Stages that take at least {:.0}% \
         of the time on one thread are heavy, and in bold.\n",
        100.0 * HEAVY_SHARE
    );
    println!("| Command | Rows | Runs | Whole | Read | Compute | Write |");
    println!("|---|--:|--:|--:|--:|--:|--:|");
    let sizes = || inputs.into_iter().zip(REPEATS);
    let cases = HEAVY.into_iter().filter(wanted).flat_map(|c| sizes().map(move |size| (c, size)));
    for (command, (input, repeats)) in cases {
        let (mut best, mut runs, start) = ([[f64::MAX; 4]; 2], 0, Instant::now());
        while runs < repeats && start.elapsed().as_secs_f64() < PATIENCE {
            for (threads, best) in (1..).zip(&mut best) {
                let times = stages(runner, &format!("{command} --threads {threads}"), input)?;
                best.iter_mut().zip(times).for_each(|(best, time)| *best = best.min(time));
            }
            runs += 1;
        }
        let cells = best[0].iter().zip(best[1]).enumerate().map(|(stage, (one, two))| {
            let mark = if stage > 0 && *one >= HEAVY_SHARE * best[0][0] { "**" } else { "" };
            format!("{one:.3} / {two:.3} = {mark}{:.2}{mark}", one / two)
        });
        let (rows, cells) = (input.tokens / PLAIN_LENGTH, Vec::from_iter(cells).join(" | "));
        println!("| `{command}` | {rows} | {runs} | {cells} |");
    }
    Ok(())
}

/// The seconds of the whole command, and of its reading, computing and writing.
fn stages(runner: &Runner, command: &str, input: &Input) -> Result<[f64; 4]> {
    #[derive(Deserialize)]
    struct Printed {
        seconds: Seconds,
    }
    #[derive(Deserialize)]
    struct Seconds {
        read: f64,
        compute: f64,
        write: f64,
    }
    let whole = succeed(runner, &format!("{command} --json"), input)?.wall;
    let Seconds { read, compute, write } = runner.printed::<Printed>()?.seconds;
    Ok([whole, read, compute, write])
}

fn ten_rows(runner: &Runner, wanted: Wanted, input: &Input) -> Result<()> {
    println!("\n| On ten rows | Median of five |\n|---|--:|");
    for (command, _) in commands::ALL.iter().filter(|job| wanted(&job.0)) {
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
