//! Project tasks: `cargo xtask --help` lists them.
#![allow(clippy::print_stdout, reason = "printing tables is this program's job")]

mod ablation;
mod compare;
mod defaults;
mod fixtures;
mod logs;
mod packages;
mod reproduce;
mod shell;

use std::process::Command;

use clap::Parser;

/// seqlore's project tasks.
#[derive(Parser)]
#[command(name = "cargo xtask")]
enum Task {
    /// Run every check that CI runs
    Ci,
    /// Time seqlore beside its Python rivals
    Compare(compare::Args),
    /// Score the default methods beside the papers' on hard generated data
    Defaults,
    /// Show what each setting of the default clusterer is worth
    Ablation,
    /// Write the generated files in fixtures/
    Fixtures,
    /// Check that each crate stands alone, and that the command installs
    Packages(packages::Args),
    /// Run the papers' experiments, and print our figures beside theirs
    Reproduce(reproduce::Args),
}

fn main() -> anyhow::Result<()> {
    match Task::parse() {
        Task::Ci => shell::run(Command::new("bash").arg(".ci/run").current_dir(shell::root())),
        Task::Compare(args) => compare::run(&args),
        Task::Ablation => ablation::run(),
        Task::Defaults => defaults::run(),
        Task::Fixtures => fixtures::run(),
        Task::Packages(args) => packages::run(&args),
        Task::Reproduce(args) => reproduce::run(&args),
    }
}
