//! `cargo xtask compare`: times seqlore and its Python rivals in one run, and prints the ratios.

mod logs;
mod matrices;
mod search;
mod sequences;
mod traminer;

use std::path::PathBuf;
use std::process::Command;
use std::time::Instant;

use anyhow::{Context, Result};
use serde_json::Value;

use crate::shell;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The jobs to run [default: all]
    jobs: Vec<Job>,
    /// The folder of public data
    #[arg(long, env = "SEQLORE_DATA")]
    data: Option<PathBuf>,
    /// A Python that has the rivals [default: one is set up under target/]
    #[arg(long, env = "SEQLORE_PYTHON")]
    python: Option<PathBuf>,
    /// The Rscript of an R that has TraMineR
    #[arg(long, env = "SEQLORE_RSCRIPT", default_value = "Rscript")]
    rscript: PathBuf,
    /// Files of `label TAB tokens` lines to time instead of each job's usual sets
    #[arg(long, value_name = "FILE")]
    file: Vec<PathBuf>,
}

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
enum Job {
    Lcs,
    Levenshtein,
    Om,
    Mine,
    Ntreeclus,
    Reference,
    Ngrams,
    /// The measures and analyses of life courses
    Traminer,
    /// Linkage, k-means and PCA
    Matrices,
    /// Levenshtein search with a cutoff, and close pairs among a million rows
    Search,
    /// Clusters by identity; it needs vsearch on the path
    Identity,
    /// Variants, steps and waits of 20 million events
    Logs,
}

/// One input, timed on both sides.
struct Timing {
    input: String,
    ours: f64,
    theirs: f64,
    /// What each side computed, to show that they did the same job.
    results: String,
}

/// The Python that has the rivals.
struct Rivals(PathBuf);

impl Rivals {
    fn set_up() -> Result<Self> {
        let venv = shell::root().join("target/rivals");
        let python = venv.join("bin/python");
        if !python.exists() {
            shell::run(Command::new("python3").args(["-m", "venv"]).arg(&venv))?;
        }
        let install = ["-m", "pip", "install", "--quiet", "-r", "benches/peers/requirements.txt"];
        shell::run(Command::new(&python).args(install).current_dir(shell::root()))?;
        Ok(Self(python))
    }

    /// Runs a script of `benches/peers`, and gives the JSON object on its last line.
    fn run(&self, script: &str, args: &[&str]) -> Result<Value> {
        let script = shell::root().join("benches/peers").join(script);
        let printed = shell::output(Command::new(&self.0).arg(script).args(args))?;
        Ok(serde_json::from_str(printed.lines().last().context("the rival printed nothing")?)?)
    }
}

/// The best wall time of `repeats` runs, and the last result.
fn best_of<T>(repeats: usize, mut work: impl FnMut() -> Result<T>) -> Result<(f64, T)> {
    let (mut best, mut last) = (f64::INFINITY, None);
    for _ in 0..repeats {
        let start = Instant::now();
        let result = work()?;
        best = best.min(start.elapsed().as_secs_f64());
        last = Some(result);
    }
    Ok((best, last.context("nothing was run")?))
}

fn print(title: &str, timings: &[Timing]) {
    println!(
        "\n{title}\n\n| Input | seqlore, s | Rival, s | Ratio | Ours / theirs |\n|---|--:|--:|--:|---|"
    );
    for Timing { input, ours, theirs, results } in timings {
        println!("| {input} | {ours:.4} | {theirs:.4} | {:.1} | {results} |", theirs / ours);
    }
    let logs: f64 = timings.iter().map(|timing| (timing.theirs / timing.ours).ln()).sum();
    println!("| Geometric mean | | | {:.1} | |", (logs / timings.len() as f64).exp());
}

pub(crate) fn run(args: &Args) -> Result<()> {
    let rivals = args.python.clone().map_or_else(Rivals::set_up, |python| Ok(Rivals(python)))?;
    let all = <Job as clap::ValueEnum>::value_variants();
    for &job in if args.jobs.is_empty() { all } else { &args.jobs } {
        match job {
            Job::Logs => logs::run(&rivals)?,
            Job::Matrices => matrices::run(&rivals)?,
            Job::Search => search::run(&rivals)?,
            Job::Identity => search::by_identity(args)?,
            Job::Traminer => traminer::run(args)?,
            _ => sequences::run(job, args, &rivals)?,
        }
    }
    Ok(())
}
