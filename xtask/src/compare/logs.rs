//! `describe` against pm4py's variants and directly-follows graph with times, reading included.

use std::process::Command;

use anyhow::{Context, Result};
use serde_json::Value;

use super::{Rivals, Timing, best_of, print};
use crate::{fixtures, logs, shell};

/// These give a little over 20 million events.
const CASES: usize = 1_030_000;
const ACTIVITIES: usize = 50;

pub(super) fn run(rivals: &Rivals) -> Result<()> {
    let (binary, folder) = (shell::seqlore()?, tempfile::tempdir()?);
    let path = folder.path().join("log.csv");
    fixtures::write(&path, logs::workflow(CASES, ACTIVITIES))?;
    let path = path.to_str().context("the temporary folder's name is not UTF-8")?;

    let theirs = rivals.run("logs.py", &[path])?;
    let mut describe = Command::new(binary);
    describe
        .args(["describe", path])
        .args("--case case --event activity --time time --json".split(' '));
    let (seconds, printed) = best_of(2, || shell::output(&mut describe))?;
    let ours: Value = serde_json::from_str(&printed)?;
    let steps = ours["steps"].as_array().context("no steps came")?;
    let medians: f64 = steps.iter().filter_map(|step| step["median_wait"].as_f64()).sum();
    let timing = Timing {
        input: format!("{} events", theirs["events"]),
        ours: seconds,
        theirs: theirs["seconds"].as_f64().context("no time came")?,
        results: format!(
            "{} / {} variants, {medians} / {}",
            ours["distinct"], theirs["variants"], theirs["medians"]
        ),
    };
    print("Event logs against pm4py; the last result is the sum of the median waits", &[timing]);
    Ok(())
}
