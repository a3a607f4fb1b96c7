//! Search against RapidFuzz, close pairs among a million rows, and clusters by identity against
//! vsearch.

use std::collections::HashMap;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context as _, Result, ensure};
use seqlore::io::{self, Options};
use seqlore::kernels::Levenshtein;
use seqlore::synth::{Families, Generated};
use seqlore::{Context, Sequences, metrics, pairwise};
use wait4::Wait4;

use super::sequences::command;
use super::{Args, Rivals, Timing, best_of, print};
use crate::{fixtures, shell};

const QUERIES: usize = 1000;
const IDENTITY: &str = "0.75";

/// Targets in families, with the cutoffs at which to search them.
struct Case {
    rows: usize,
    family: usize,
    length: usize,
    mutation: f64,
    cutoffs: &'static [usize],
}

const CASES: [Case; 2] = [
    Case { rows: 100_000, family: 1, length: 24, mutation: 0.04, cutoffs: &[1, 2, 3, 4, 6] },
    Case { rows: 12_000, family: 40, length: 500, mutation: 0.02, cutoffs: &[3, 10, 25, 50, 100] },
];

impl Case {
    /// The targets, and then as many `queries`: one more row of each family in turn.
    fn generate(&self, symbols: usize, queries: usize) -> Result<(Generated, Sequences)> {
        let families = self.rows / self.family;
        let extra = |family| queries / families + usize::from(family < queries % families);
        let sizes = (0..families).map(|family| self.family + extra(family)).collect();
        let (length, mutation) = (self.length, self.mutation);
        let all = Families { sizes, symbols, length, mutation, ..Families::default() };
        let mut all = all.generate(&Context::default())?;
        let is_query =
            |&row: &usize| row >= self.family && all.labels[row - self.family] == all.labels[row];
        let (queries, targets): (Vec<_>, Vec<_>) = (0..all.labels.len()).partition(is_query);
        let queries = all.sequences.select(&queries);
        all.sequences = all.sequences.select(&targets);
        Ok((all, queries))
    }
}

/// Both sides are timed from parsed rows to the result in memory, ours with its index.
pub(super) fn run(rivals: &Rivals) -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let [of_queries, of_targets] = ["queries.txt", "targets.txt"].map(|it| scratch.path().join(it));
    for case in &CASES {
        let mut timings = Vec::new();
        for symbols in [4, 20] {
            let (Generated { alphabet, sequences: targets, .. }, queries) =
                case.generate(symbols, QUERIES)?;
            fixtures::write(&of_targets, targets.iter().map(|row| alphabet.join(row, "")))?;
            fixtures::write(&of_queries, queries.iter().map(|row| alphabet.join(row, "")))?;
            for &cutoff in case.cutoffs {
                let (queries_path, targets_path) =
                    (of_queries.to_string_lossy(), of_targets.to_string_lossy());
                let theirs = rivals
                    .run("search.py", &[&queries_path, &targets_path, &cutoff.to_string()])?;
                let (ours, found) = best_of(3, || {
                    let context = Context::default();
                    Ok(pairwise::within(&Levenshtein, &targets, &queries, cutoff as f64, &context)?)
                })?;
                timings.push(Timing {
                    input: format!("{symbols} letters, within {cutoff}"),
                    ours,
                    theirs: theirs["seconds"].as_f64().context("the rival gave no seconds")?,
                    results: format!("matches {} / {}", found.as_slice().len(), theirs["matches"]),
                });
            }
        }
        let Case { rows, length, .. } = case;
        print(
            &format!("{QUERIES} queries among {rows} rows of {length}, against RapidFuzz"),
            &timings,
        );
    }
    million(scratch.path())
}

/// The time and peak memory of the whole command.
fn million(scratch: &Path) -> Result<()> {
    let case = Case { rows: 1_000_000, family: 2, ..CASES[0] };
    let (Generated { alphabet, sequences, .. }, _) = case.generate(4, 0)?;
    let (input, output) = (scratch.join("million.txt"), scratch.join("pairs.csv"));
    fixtures::write(&input, sequences.iter().map(|row| alphabet.join(row, "")))?;
    let mut command = Command::new(shell::seqlore()?);
    command.arg("search").arg(input).arg("-o").arg(&output).stdout(Stdio::null());
    command.args(["--split", "chars", "--measure", "levenshtein", "--within", "2"]);

    let start = Instant::now();
    let ended = command.spawn()?.wait4()?;
    let seconds = start.elapsed().as_secs_f64();
    ensure!(ended.status.success(), "{command:?} ended with {}", ended.status);
    let pairs = std::fs::read_to_string(output)?.lines().count() - 1;
    let mebibytes = ended.rusage.maxrss >> 20;
    println!(
        "\n{pairs} pairs within 2 among a million rows of 24: {seconds:.2} s, {mebibytes} MiB"
    );
    Ok(())
}

/// Both sides are whole commands.
pub(super) fn by_identity(args: &Args) -> Result<()> {
    let file = args.data.as_ref().context("give --data DIR")?.join("dna-families.fa.gz");
    let table = tempfile::NamedTempFile::new()?;
    let mut vsearch = Command::new("vsearch");
    vsearch.arg("--cluster_fast").arg(&file).arg("--uc").arg(table.path());
    vsearch.args(["--id", IDENTITY, "--strand", "both", "--quiet"]);
    let (theirs, _) = best_of(1, || shell::output(&mut vsearch))?;
    let flags = ["cluster", "--identity", IDENTITY, "--label", "word2"];
    let (ours, ari) = command(&flags, &file, "/scores/ari")?;

    // A line of vsearch's table holds its kind, a cluster and, in the ninth field, a row's id.
    let table = std::fs::read_to_string(table.path())?;
    let mut cluster_of = HashMap::new();
    for line in table.lines().filter(|line| line.starts_with(['S', 'H'])) {
        let fields = Vec::from_iter(line.split('\t'));
        cluster_of.insert(fields[8], fields[1].parse::<usize>()?);
    }
    let data = io::read(&[&file], &Options { label: Some("word2".into()), ..Options::default() })?;
    let clusters = data.ids.iter().map(|id| cluster_of.get(id).copied());
    let clusters = clusters.collect::<Option<Vec<_>>>().context("vsearch left out a row")?;
    let their_ari = metrics::agreement(&data.labelled()?.labels, &clusters, None)?.ari;

    let results = format!("ari {ari:.3} / {their_ari:.3}");
    let timing = Timing { input: "dna-families".into(), ours, theirs, results };
    print(&format!("Clusters at identity {IDENTITY} on both strands, against vsearch"), &[timing]);
    Ok(())
}
