//! The measures and analyses of life courses against TraMineR, on the mvad data. Both sides run from
//! parsed rows to the result in memory, learning their costs on the way.

use std::process::Command;

use anyhow::{Context as _, Result, bail};
use seqlore::describe::{Description, indicators};
use seqlore::io::{self, Data, Options};
use seqlore::kernels::{AnyMeasure, OptimalMatching};
use seqlore::relate::{Cases, Covariate};
use seqlore::{Context, Distinct, Measure, pairwise};

use super::{Args, Timing, best_of, print};
use crate::shell;

const STATES: [&str; 2] = ["Sep.93", "Jun.99"];
const COVARIATE: &str = "gcse5eq";
const REPEATS: usize = 5;

pub(super) fn run(args: &Args) -> Result<()> {
    if args.jobs.is_empty() && Command::new(&args.rscript).arg("--version").output().is_err() {
        println!("\nTraMineR was left out, since there is no R; see --rscript.");
        return Ok(());
    }
    let file = args.data.as_ref().context("give --data DIR")?.join("tables/mvad.csv");
    let data =
        io::read(&[&file], &Options { states: Some(STATES.join("..")), ..Options::default() })?;
    let script = shell::root().join("benches/peers/traminer.R");
    let mut command = Command::new(&args.rscript);
    let printed = shell::output(command.arg(script).arg(&file).args(STATES).arg(COVARIATE))?;

    let mut timings = Vec::new();
    for line in printed.lines() {
        let [job, seconds, theirs] = Vec::from_iter(line.split_whitespace())[..] else {
            bail!("R printed {line:?}");
        };
        let (ours, result) = match job {
            "describe" => describe(&data)?,
            "discrepancy" => discrepancy(&data)?,
            measure => all_pairs(&measure.parse()?, &data)?,
        };
        let results = format!("{result:.6} / {:.6}", theirs.parse::<f64>()?);
        timings.push(Timing { input: job.into(), ours, theirs: seconds.parse()?, results });
    }
    print(
        "mvad against TraMineR; the result is the sum over pairs, the pseudo F or the mean turbulence",
        &timings,
    );
    Ok(())
}

fn all_pairs(measure: &AnyMeasure, data: &Data) -> Result<(f64, f64)> {
    let (seconds, distances) = best_of(REPEATS, || {
        let similarity = measure.fit(&data.sequences, None)?;
        Ok(pairwise::distances(&similarity, &data.sequences, &Context::default())?)
    })?;
    Ok((seconds, distances.as_slice().iter().copied().map(f64::from).sum()))
}

/// A test with 1,000 permutations, from distances that are already there.
fn discrepancy(data: &Data) -> Result<(f64, f64)> {
    let (context, distinct) = (Context::default(), Distinct::new(&data.sequences, None)?);
    let matching = OptimalMatching::default().fit(&data.sequences, None)?;
    let distances = pairwise::distances(&matching, &distinct.rows, &context)?;
    let column = data.columns.iter().find(|column| column.name == COVARIATE);
    let covariate = Covariate::new(COVARIATE, column.context("no covariate")?.values.iter());
    best_of(REPEATS, || {
        let cases = Cases::collapsed(&distances, &distinct.of_input, None)?;
        cases.test(&covariate, 1000, &context)?.effect.pseudo_f.context("no pseudo F")
    })
}

fn describe(data: &Data) -> Result<(f64, f64)> {
    best_of(REPEATS, || {
        let description = Description::new(&data.sequences, None, None, None)?;
        std::hint::black_box(indicators(&data.sequences, description.space)?);
        Ok(description.whole.means.turbulence)
    })
}
