//! The jobs of `peers.py`. Measures and mining are timed from parsed rows to the result in memory,
//! as the rivals are; the other jobs are whole commands, reading included.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context as _, Result};
use seqlore::io::{self, Data, Options};
use seqlore::kernels::{AnyMeasure, simd};
use seqlore::mining::{Miner, Support};
use seqlore::synth::{Planted, Shape};
use seqlore::{Context, Measure, Model, pairwise};
use serde_json::Value;

use super::{Args, Job, Rivals, Timing, best_of, print};
use crate::shell;

const PAIRWISE_SETS: [&str; 8] =
    ["epitope", "gene", "news", "question", "reuters", "robot", "unix", "webkb"];
/// The rival's `ngrams` job scores on this share of the rows.
const HELD_OUT: f64 = 0.05;

pub(super) fn run(job: Job, args: &Args, rivals: &Rivals) -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let files = if args.file.is_empty() {
        usual_files(job, args, scratch.path())?
    } else {
        args.file.clone()
    };
    let name = format!("{job:?}").to_lowercase();
    let lower = (job == Job::Lcs || job == Job::Levenshtein)
        && simd::current() != "avx2"
        && simd::available().contains(&"avx2");
    let (mut timings, mut with_avx2) = (Vec::new(), Vec::new());
    for file in &files {
        let data = io::read(&[file], &Options::default())?;
        let input = file.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        let support = if input == "robot" { 100 } else { 24 };
        let theirs = rivals.run(
            "peers.py",
            &[&name, &file.to_string_lossy(), "--support", &support.to_string()],
        )?;
        let time = || -> Result<Timing> {
            let (field, (ours, result)) = match job {
                Job::Mine => ("sum", mine(&data, support)?),
                Job::Ntreeclus => ("ari", ntreeclus(file, &data)?),
                Job::Reference => (
                    "accuracy",
                    command(&["evaluate", "--method", "reference"], file, "/accuracy")?,
                ),
                Job::Ngrams => ("accuracy", train(&data, scratch.path())?),
                _ => ("sum", all_pairs(&name, &data)?),
            };
            let number = |field: &str| {
                theirs[field].as_f64().with_context(|| format!("the rival gave no {field}"))
            };
            let digits = if field == "sum" { 0 } else { 3 };
            let results = format!("{field} {result:.digits$} / {:.digits$}", number(field)?);
            Ok(Timing { input: input.clone(), ours, theirs: number("seconds")?, results })
        };
        timings.push(time()?);
        if lower {
            let best = simd::current();
            simd::limit("avx2")?;
            with_avx2.push(time()?);
            simd::limit(best)?;
        }
    }
    print(&format!("{name}, with {}", simd::current()), &timings);
    if lower {
        print(&format!("{name}, held to avx2"), &with_avx2);
    }
    Ok(())
}

fn usual_files(job: Job, args: &Args, scratch: &Path) -> Result<Vec<PathBuf>> {
    let folder = || args.data.as_ref().context("give --data DIR, or --file FILE");
    let sets: &[&str] = match job {
        Job::Mine => &["epitope", "robot"],
        Job::Ntreeclus => &["context", "epitope", "gene", "robot"],
        Job::Reference => &["epitope", "gene", "robot", "unix", "webkb"],
        Job::Om => {
            let options = Options { states: Some("Sep.93..Jun.99".into()), ..Options::default() };
            let data = io::read(&[folder()?.join("tables/mvad.csv")], &options)?;
            return Ok(vec![write_lines(&scratch.join("mvad.txt"), &data, 0..data.ids.len())?]);
        }
        Job::Ngrams => {
            let planted = Planted {
                rows: 100_000,
                clusters: 6,
                symbols: 20,
                length: 50..=50,
                pattern: Shape::Plain(10),
                ..Planted::default()
            };
            let path = scratch.join("planted.txt");
            crate::fixtures::write(&path, planted.generate(&Context::default())?.lines())?;
            return Ok(vec![path]);
        }
        _ => &PAIRWISE_SETS,
    };
    sets.iter().map(|set| Ok(folder()?.join(format!("benchmark/{set}.txt")))).collect()
}

fn write_lines(path: &Path, data: &Data, rows: impl Iterator<Item = usize>) -> Result<PathBuf> {
    let label = |row| data.labels.as_ref().map_or("0", |labels| labels.name(row));
    let line = |row| format!("{}\t{}", label(row), data.alphabet.join(&data.sequences[row], " "));
    crate::fixtures::write(path, rows.map(line))?;
    Ok(path.to_owned())
}

fn all_pairs(measure: &str, data: &Data) -> Result<(f64, f64)> {
    let measure: AnyMeasure = measure.parse()?;
    let rows = &data.sequences;
    let work = || Ok(pairwise::distances(&measure.fit(rows, None)?, rows, &Context::default())?);
    let (seconds, distances) = best_of(3, work)?;
    Ok((seconds, distances.as_slice().iter().copied().map(f64::from).sum()))
}

fn mine(data: &Data, support: usize) -> Result<(f64, f64)> {
    let miner = Miner::frequent(Support::Count(support as f64));
    let (seconds, patterns) =
        best_of(3, || Ok(miner.mine(&data.sequences, None, &Context::default())?))?;
    // The rival reports no pattern of one symbol.
    Ok((
        seconds,
        patterns.iter().filter(|(pattern, _)| pattern.len() > 1).map(|(_, support)| support).sum(),
    ))
}

fn ntreeclus(file: &Path, data: &Data) -> Result<(f64, f64)> {
    let k = data.labels.as_ref().context("the file has no labels")?.classes.len();
    command(&["cluster", "--method", "ntreeclus", "-k", &k.to_string()], file, "/scores/ari")
}

/// One run of the binary, and the number at `pointer` in its JSON.
pub(super) fn command(args: &[&str], file: &Path, pointer: &str) -> Result<(f64, f64)> {
    let mut command = Command::new(shell::seqlore()?);
    command.args(args).arg(file).args(["--json", "--quiet"]);
    let (seconds, printed) = best_of(1, || shell::output(&mut command))?;
    let fields: Value = serde_json::from_str(&printed)?;
    Ok((seconds, fields.pointer(pointer).and_then(Value::as_f64).context("a field is missing")?))
}

fn train(data: &Data, scratch: &Path) -> Result<(f64, f64)> {
    let is_held_out =
        |row: &usize| (*row as f64 * HELD_OUT).floor() < ((row + 1) as f64 * HELD_OUT).floor();
    let (unseen, seen): (Vec<usize>, Vec<usize>) = (0..data.ids.len()).partition(is_held_out);
    let (file, saved) = (
        write_lines(&scratch.join("seen.txt"), data, seen.into_iter())?,
        scratch.join("model.slm"),
    );
    let (seconds, _) =
        command(&["train", "--save", &saved.to_string_lossy()], &file, "/seconds/compute")?;
    let found = Model::load(&saved)?.predict(
        &data.alphabet,
        data.sequences.select(&unseen),
        &Context::default(),
    )?;
    let truth = &data.labels.as_ref().context("the file has no labels")?.of_row;
    let right = unseen.iter().zip(found.labels).filter(|&(&row, label)| truth[row] == Some(label));
    Ok((seconds, right.count() as f64 / unseen.len() as f64))
}
