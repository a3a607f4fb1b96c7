//! The `seqlore` command: flags in, a task called, its outcome printed.

mod cluster;
mod costs;
mod describe;
mod distance;
mod embed;
mod evaluate;
mod input;
mod inspect;
mod mine;
mod predict;
mod progress;
mod reading;
mod relate;
mod report;
mod request;
mod search;
mod session;
mod spelling;
mod table;
mod terminal;
mod timing;
mod train;

use std::io::{self, Write};
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

use crate::session::{CommonArgs, Session};

const EXAMPLES: &str = "\
Examples:
  seqlore inspect careers.csv                      see how a file is read
  seqlore cluster careers.csv --report page.html   find and explain clusters
  seqlore evaluate labelled.txt                    cross-validate a classifier
  seqlore train labelled.txt --save model.slm      fit one, then
  seqlore predict model.slm new.txt -o out.csv     apply it";

/// Clusters, classifies and mines categorical sequences.
#[derive(Parser)]
#[command(name = "seqlore", version, after_help = EXAMPLES, max_term_width = 100)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    common: CommonArgs,
}

#[derive(Subcommand)]
enum Command {
    /// Show what was read and how, or describe a saved model
    Inspect(inspect::Args),
    /// Show which states occur when, and how they follow one another
    Describe(describe::Args),
    /// Find clusters, and describe each
    Cluster(cluster::Args),
    /// Test how much of the differences between sequences some columns explain
    Relate(relate::Args),
    /// Fit a classifier
    Train(train::Args),
    /// Cross-validate a classifier
    Evaluate(evaluate::Args),
    /// Give new sequences a class or cluster, from a saved model
    Predict(predict::Args),
    /// Find sequential patterns
    Mine(mine::Args),
    /// Find the sequences nearest to each query, or close pairs
    Search(search::Args),
    /// Write the distances between all pairs
    Distance(distance::Args),
    /// Write the features of an encoder, for other tools
    Embed(embed::Args),
    /// Print a completion script for a shell
    #[command(after_help = "Example:\n  source <(seqlore completions bash)")]
    Completions {
        /// The shell that will read the script
        shell: clap_complete::Shell,
    },
}

fn run(cli: Cli) -> anyhow::Result<()> {
    let writes_arrays = matches!(cli.command, Command::Distance(_) | Command::Embed(_));
    let session = Session::start(cli.common, writes_arrays)?;
    match cli.command {
        Command::Inspect(args) => inspect::run(&args, &session),
        Command::Cluster(args) => cluster::run(&args, &session),
        Command::Describe(args) => describe::run(&args, &session),
        Command::Relate(args) => relate::run(&args, &session),
        Command::Predict(args) => predict::run(&args, &session),
        Command::Distance(args) => distance::run(&args, &session),
        Command::Search(args) => search::run(&args, &session),
        Command::Embed(args) => embed::run(&args, &session),
        Command::Train(args) => train::run(&args, &session),
        Command::Evaluate(args) => evaluate::run(&args, &session),
        Command::Mine(args) => mine::run(&args, &session),
        Command::Completions { shell } => {
            // clap_complete panics on a failed write, so it gets a buffer.
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "seqlore", &mut script);
            Ok(io::stdout().write_all(&script)?)
        }
    }
}

fn describe(error: &anyhow::Error) -> String {
    let message = match error.downcast_ref::<seqlore::io::Error>() {
        Some(error) => Some(error.message()),
        None => error.downcast_ref().map(seqlore_tasks::message),
    };
    message.map_or_else(|| error.to_string(), |message| spelling::with_flags(&message))
}

fn is_closed_pipe(error: &anyhow::Error) -> bool {
    let mut causes = error.chain().filter_map(|cause| cause.downcast_ref::<io::Error>());
    causes.any(|cause| cause.kind() == io::ErrorKind::BrokenPipe)
}

fn main() -> ExitCode {
    match run(Cli::parse()) {
        Err(error) if !is_closed_pipe(&error) => {
            terminal::tell("error", &describe(&error));
            ExitCode::from(2)
        }
        _ => ExitCode::SUCCESS,
    }
}

#[test]
fn no_two_flags_clash() {
    Cli::command().debug_assert();
}
