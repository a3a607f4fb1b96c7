//! Times every command and algorithm on awkward inputs, and ranks them by distance from their bounds.
//!
//! ```sh
//! cargo bench --bench sweep                             # everything
//! cargo bench --bench sweep -- cluster train @long      # some jobs, on some shapes
//! cargo bench --bench sweep -- --scale 10 --limit 60 pam
//! cargo bench --bench sweep -- million                  # the checks at a million rows
//! cargo bench --bench sweep -- million threads train    # one table of those, for some commands
//! ```
//!
//! Each run is a process of its own, so that it has a peak memory and can be stopped. On Linux a
//! process inherits its parent's peak, so inputs are generated in child processes too.

#![allow(clippy::print_stdout, clippy::print_stderr)]

mod commands;
mod library;
mod million;
mod ranking;
mod runner;
mod shapes;

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use clap::Parser;

use ranking::{Line, Rates, Work};
use runner::{Run, Runner};
use shapes::{Input, Shape};

#[derive(Parser)]
struct Args {
    /// Parts of job names, and shapes as @name; or `million`, with names of its tables
    filters: Vec<String>,
    /// Multiplies the usual and ten-times inputs
    #[arg(long, default_value_t = 1)]
    scale: usize,
    /// For `million`: the rows of the largest input
    #[arg(long, default_value_t = 1_000_000)]
    rows: usize,
    /// The seconds after which a run is stopped [default: 2, or 120 with `million`]
    #[arg(long)]
    limit: Option<u64>,
    /// The command to time [default: a release build of this checkout]
    #[arg(long, env = "SEQLORE_BINARY")]
    binary: Option<PathBuf>,
    /// `cargo bench` passes this and `cargo test` does not.
    #[arg(long, hide = true)]
    bench: bool,
}

/// What the sweep asks of a copy of itself.
#[derive(Parser)]
enum Errand {
    /// Writes an input from the row `skip` on, and prints its `Size`.
    Write { shape: Shape, tokens: usize, skip: usize, path: PathBuf },
    /// Runs a library job, and prints its seconds.
    Call { shape: Shape, tokens: usize, job: String },
}

const USUAL_TOKENS: usize = 10_000;

fn main() -> Result<()> {
    if !std::env::args().any(|arg| arg == "--bench") {
        return Errand::try_parse().map_or(Ok(()), run_errand);
    }
    let mut args = Args::parse();
    let is_million = args.filters.extract_if(.., |filter| filter == "million").count() > 0;
    let limit = args.limit.unwrap_or(if is_million { 120 } else { 2 });
    let runner = Runner::new(args.binary.clone(), Duration::from_secs(limit))?;
    if is_million { million::run(&runner, args.rows, &args.filters) } else { sweep(&args, &runner) }
}

fn run_errand(errand: Errand) -> Result<()> {
    match errand {
        Errand::Write { shape, tokens, skip, path } => {
            println!("{}", serde_json::to_string(&shape.write(tokens, skip, &path)?)?);
        }
        Errand::Call { shape, tokens, job } => {
            println!("{}", library::call(&job, shape.generate(tokens)?)?.as_secs_f64());
        }
    }
    Ok(())
}

fn sweep(args: &Args, runner: &Runner) -> Result<()> {
    let (shapes, jobs): (Vec<_>, Vec<_>) = args.filters.iter().partition(|f| f.starts_with('@'));
    let wants_job = |name: &str| jobs.is_empty() || jobs.iter().any(|part| name.contains(*part));
    let wants_shape = |shape: &Shape| {
        *shape == Shape::Plain || shapes.is_empty() || shapes.contains(&&format!("@{shape}"))
    };

    let usual = USUAL_TOKENS * args.scale;
    let (rates, mut lines) = (Rates::measure(runner, 10 * usual)?, Vec::new());
    for shape in Shape::all().filter(wants_shape) {
        eprintln!("{shape}");
        let inputs = [shapes::TINY_TOKENS, usual, 10 * usual].map(|n| runner.input(shape, n, 0));
        let inputs: Vec<Input> = inputs.into_iter().collect::<Result<_>>()?;
        let mut time = |job: String, work: Work, run: &dyn Fn(&Input) -> Result<Run>| {
            if wants_job(&job) {
                let runs = [run(&inputs[0])?, run(&inputs[1])?, run(&inputs[2])?];
                let bounds = [1, 2].map(|input| rates.bound(work, &inputs[input].size));
                lines.push(Line { job, shape, bounds, runs });
            }
            anyhow::Ok(())
        };
        for &(command, work) in commands::ALL {
            time(format!("seqlore {command}"), work, &|input| {
                commands::run(runner, command, input)
            })?;
        }
        for job in library::jobs() {
            time(job.name.clone(), job.work, &|input| runner.call(&job.name, input))?;
        }
    }
    ranking::print(lines, &rates);
    Ok(())
}
