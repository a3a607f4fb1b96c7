//! `seqlore mine`.

mod summary;

use std::path::Path;

use anyhow::{Result, ensure};
use seqlore::io::CsvWriter;
use seqlore_tasks::mine::{ClassEvidence, Match, Outcome, Request};

use crate::input::InputArgs;
use crate::request::Flags;
use crate::session::Session;

const PATTERNS_SHOWN: usize = 20;

const EXAMPLES: &str = "\
Examples:
  seqlore mine visits.txt --min-length 2               the commonest patterns
  seqlore mine visits.txt --min-support 5% --closed    all frequent ones, without repeats
  seqlore mine labelled.txt --telling                  those that tell the classes apart
  seqlore mine genes.fa --max-gap 0 --top 50           adjacent tokens only";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// Patterns in the summary [default: --top, or 20]
    #[arg(long, value_name = "N")]
    show: Option<usize>,
    /// With labels, also show the patterns that repeat a finding or are not significant
    #[arg(long, conflicts_with_all = ["telling", "by_support"])]
    show_all: bool,
    #[command(flatten)]
    request: Flags<Request>,
    #[command(flatten)]
    input: InputArgs,
}

pub(crate) fn run(args: &Args, session: &Session) -> Result<()> {
    let request = &args.request.0;
    request.check()?;
    session.check_listed("--matches", request.matches)?;
    let data = args.input.with_times(request.needs_times()).read(session)?;
    let outcome = request.run(&data, session.context())?;
    ensure!(
        !args.show_all || !outcome.classes().is_empty(),
        "--show-all has no effect without labels"
    );
    session.notes(&outcome.notes);
    if let Some(path) = session.output() {
        session.writing(|| write_table(path, &outcome, request.matches, session))?;
    }
    let shown = args.show.or(request.top).unwrap_or(PATTERNS_SHOWN);
    session.finish(&outcome, || summary::text(&outcome, data.sequences.len(), shown, args.show_all))
}

fn write_table(path: &Path, outcome: &Outcome, by_match: bool, session: &Session) -> Result<()> {
    let mut table = session.create_csv(path)?;
    if by_match {
        write_matches(&mut table, outcome)?
    } else {
        write_patterns(&mut table, outcome)?
    }
    session.finish_csv(table)
}

fn write_matches(table: &mut CsvWriter, outcome: &Outcome) -> Result<()> {
    table.row(["pattern", "id", "positions"])?;
    for pattern in outcome.patterns() {
        let text = pattern.text();
        for Match { id, positions, .. } in pattern.matches().into_iter().flatten() {
            let positions: Vec<String> = positions.iter().map(usize::to_string).collect();
            table.row([&text, id, &positions.join(" ")])?;
        }
    }
    Ok(())
}

fn write_patterns(table: &mut CsvWriter, outcome: &Outcome) -> Result<()> {
    let classes = outcome.classes();
    let mut header = ["pattern", "length", "support", "share"].map(String::from).to_vec();
    if !classes.is_empty() {
        header.extend(["class", "p", "q"].map(String::from));
        header.extend(classes.iter().map(|name| format!("support in {name}")));
        header.push("repeats".into());
    }
    table.row(header)?;
    for pattern in outcome.patterns() {
        table.text(&pattern.text())?;
        table.number(pattern.symbols.len())?;
        table.number(pattern.support)?;
        table.number((pattern.support / outcome.total_weight) as f32)?;
        if let Some(ClassEvidence { supports, class, p, q, .. }) = pattern.evidence {
            table.text(&classes[class])?;
            table.number(format_args!("{p:e}"))?;
            table.text(&q.map_or(String::new(), |q| format!("{q:e}")))?;
            supports.iter().try_for_each(|support| table.number(support))?;
            table.text(&pattern.repeats().map_or(String::new(), |finding| finding.text()))?;
        }
        table.end_row()?;
    }
    Ok(())
}
