//! `cargo xtask fixtures`: writes the generated files in `fixtures/`.

use std::io::Write;
use std::iter::once;
use std::path::Path;
use std::process::Command;

use anyhow::Result;
use seqlore::classification::Method;
use seqlore::io::{Output, model};
use seqlore::kernels::{AnyMeasure, Normalisation};
use seqlore::rand::RngExt;
use seqlore::synth::{Families, LifeCourses, Planted, Shape};
use seqlore::{Context, Symbol};

use crate::{logs, shell};

/// Models of tables, which also bring out the tests and views that planted patterns do not.
const TABLE_COMMANDS: [(&str, &str); 18] = [
    ("wide", "cluster -k 4"),
    ("wide", "cluster -k 4 --method tree --leaves 8"),
    ("wide", "cluster -k 4 --method ntreeclus --position"),
    ("wide", "cluster -k 4 --measure om --costs costs.csv"),
    ("wide", "train"),
    ("wide", "train --method tree --no-prune"),
    ("log", "cluster -k 4"),
    ("log", "train"),
    ("log", "train --method tree --no-prune"),
    ("log", "train --target next"),
    ("log", "train --first 2 --long-waits 1d"),
    ("column", "train --method tree"),
    ("dna", "cluster -k 4"),
    ("dna", "cluster --identity 0.6"),
    ("dna", "cluster -k 4 --method pam --strand both"),
    ("dna", "cluster -k 4 --method ntreeclus --strand both"),
    ("dna", "train"),
    ("dna", "train --method tree --strand both"),
];

pub(crate) fn run() -> Result<()> {
    let (folder, context) = (shell::root().join("fixtures"), Context::default());

    let careers = LifeCourses { rows: 240, clusters: 4, length: 48, ..LifeCourses::default() }
        .generate(&context)?;
    let rows = careers.sequences.iter().zip(&careers.labels);
    let line = |(row, &label): (_, &usize)| {
        format!("{}\t{}", LifeCourses::NAMES[label], careers.alphabet.join(row, " "))
    };
    write(&folder.join("careers.txt"), rows.map(line))?;

    write_lives(&folder.join("lives.csv"), &context)?;

    let motifs = Planted {
        rows: 90,
        clusters: 3,
        symbols: 8,
        length: 20..=30,
        pattern: Shape::Plain(8),
        ..Planted::default()
    };
    write(&folder.join("motifs.txt"), motifs.generate(&context)?.lines())?;
    write(&folder.join("reads.fa"), reads(12, 120)?.into_iter())?;
    write(&folder.join("tickets.csv"), logs::tickets(300))?;

    let models = folder.join(format!("models/v{}", model::VERSION));
    if models.exists() { Ok(()) } else { save_models(&models) }
}

/// A made-up panel study. Grades and a father's work sway the pathway; sex does not.
fn write_lives(path: &Path, context: &Context) -> Result<()> {
    const MONTHS: [&str; 12] =
        ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];
    let lives = LifeCourses { rows: 300, clusters: 4, length: 48, ..LifeCourses::default() }
        .generate(&context.derive("lives", 0))?;
    let months = (8..8 + 48).map(|month| format!(",{}.{}", MONTHS[month % 12], 10 + month / 12));
    let mut lines = vec![format!("id,weight,sex,grades,father{}", String::from_iter(months))];
    let mut rng = context.derive("covariates", 0).rng();
    for (row, (states, &pathway)) in lives.sequences.iter().zip(&lives.labels).enumerate() {
        let weight = rng.random_range(0.5..1.5);
        let sex = if rng.random_bool(0.5) { "female" } else { "male" };
        let grades = if rng.random_bool([0.3, 0.9, 0.4, 0.1][pathway]) { "high" } else { "low" };
        let father =
            if rng.random_bool([0.1, 0.1, 0.1, 0.6][pathway]) { "jobless" } else { "working" };
        let states = lives.alphabet.join(states, ",");
        lines.push(format!("p{},{weight:.2},{sex},{grades},{father},{states}", row + 1));
    }
    write(path, lines.into_iter())
}

/// Records of FASTA from four families of DNA, each with `rows` rows on either strand.
fn reads(rows: usize, length: usize) -> Result<Vec<String>> {
    let families = Families { sizes: vec![rows; 4], symbols: 4, length, ..Families::default() };
    let families = families.generate(&Context::default())?;
    let mut records = Vec::new();
    for (row, bases) in families.sequences.iter().enumerate() {
        let spell =
            |letters: &'static [u8]| move |&base: &Symbol| char::from(letters[base as usize]);
        let letters: String = match row % 2 {
            0 => bases.iter().map(spell(b"ACGT")).collect(),
            _ => bases.iter().rev().map(spell(b"TGCA")).collect(),
        };
        records.push(format!(">read{} family{}\n{letters}", row + 1, families.labels[row] + 1));
    }
    Ok(records)
}

/// A small model for each variant of the saved types, with what it predicts. They are written once
/// for each version of the format, and every later release must open them.
fn save_models(folder: &Path) -> Result<()> {
    std::fs::create_dir_all(folder)?;
    write_lines(folder)?;
    write_tables(folder)?;
    write_column(folder)?;
    let records = reads(8, 40)?;
    write(&folder.join("dna.train.fa"), records.iter().step_by(3).cloned())?;
    write(&folder.join("dna.new.fa"), records.iter().skip(1).step_by(3).cloned())?;
    let binary = shell::seqlore()?;
    let seqlore = |args: String| {
        shell::output(
            Command::new(&binary).args(args.split(' ')).arg("--quiet").current_dir(folder),
        )
    };
    let on_lines = line_commands().into_iter().map(|command| (None, command));
    let on_tables = TABLE_COMMANDS.map(|(table, command)| (Some(table), command.to_owned()));
    for (table, command) in on_lines.chain(on_tables) {
        let is_told = |word: &&str| !matches!(*word, "--method" | "--measure" | "--classifier");
        let words = table.into_iter().chain(command.split(' ').filter(is_told));
        let name =
            Vec::from_iter(words.map(|word| word.trim_matches('-').replace('.', "-"))).join("-");
        let (train, new) = table.map_or(("train.txt".into(), "new.txt".into()), |table| {
            let kind = if table == "dna" { "fa" } else { "csv" };
            (format!("{table}.train.{kind} {}", flags(table)), format!("{table}.new.{kind}"))
        });
        seqlore(format!("{command} {train} --save {name}.slm"))?;
        seqlore(format!("predict {name}.slm {new} -o {name}.csv"))?;
    }
    Ok(())
}

fn flags(table: &str) -> &'static str {
    match table {
        "wide" => "--id id --label group --weight weight --states m1..m24",
        "log" => "--case case --label group --time day --event state",
        "dna" => "--label word2",
        _ => "--label outcome --sequence steps",
    }
}

fn line_commands() -> Vec<String> {
    let clusterers = [
        "auto",
        "tree",
        "isct",
        "ward",
        "ntreeclus",
        "ntreeclus --position --path-encoding",
        "ntreeclus --compare manhattan",
        "ntreeclus --compare euclidean",
    ];
    let mut measures = Vec::from_iter(AnyMeasure::all().iter().map(|all| all.name().to_owned()));
    measures.extend(["spectrum --raw", "om --substitution 1.5"].map(String::from));
    measures.extend(Normalisation::ALL[1..].iter().map(|how| format!("om --normalise {how}")));
    let mut methods = Vec::from_iter(Method::names().map(String::from));
    methods.extend(["knn", "nb", "tree"].map(|head| format!("reference --classifier {head}")));
    methods.extend(["reference --select gahc", "auto --balanced"].map(String::from));

    // Above eight clusters, auto saves its profiles in another form.
    let mut commands = vec!["cluster -k 9".to_owned()];
    commands.extend(clusterers.map(|method| format!("cluster -k 3 --method {method}")));
    commands
        .extend(measures.iter().map(|name| format!("cluster -k 3 --method pam --measure {name}")));
    commands.extend(methods.iter().map(|method| format!("train --method {method}")));
    commands
}

fn write_lines(folder: &Path) -> Result<()> {
    let rows = Planted {
        rows: 30,
        clusters: 3,
        symbols: 5,
        length: 6..=9,
        pattern: Shape::Plain(5),
        ..Planted::default()
    };
    let lines: Vec<String> = rows.generate(&Context::default())?.lines().collect();
    write(&folder.join("train.txt"), lines[..18].iter().cloned())?;
    write(&folder.join("new.txt"), lines[18..].iter().cloned())
}

/// Writes the same careers as a wide table and as an event log, and costs for their states.
fn write_tables(folder: &Path) -> Result<()> {
    const MONTHS: usize = 24;
    let careers = LifeCourses { rows: 60, clusters: 4, length: MONTHS, ..LifeCourses::default() };
    let careers = careers.generate(&Context::default())?;
    let (alphabet, rows) = (&careers.alphabet, &careers.sequences);
    let group = |row: usize| LifeCourses::NAMES[careers.labels[row]];
    let months = Vec::from_iter((1..=MONTHS).map(|month| format!("m{month}"))).join(",");
    for (part, places) in [("train", 0..48), ("new", 48..60)] {
        let wide = places.clone().map(|row| {
            format!("p{row},{},{},{}", group(row), 1 + row % 3, alphabet.join(&rows[row], ","))
        });
        let header = once(format!("id,group,weight,{months}"));
        write(&folder.join(format!("wide.{part}.csv")), header.chain(wide))?;

        let events = places.flat_map(|row| {
            let runs = rows[row].chunk_by(Symbol::eq).zip(1..);
            runs.map(move |(run, day)| {
                format!("p{row},{},2024-01-{day:02},{}", group(row), alphabet.token(run[0]))
            })
        });
        let header = once("case,group,day,state".to_owned());
        write(&folder.join(format!("log.{part}.csv")), header.chain(events))?;
    }

    let states = alphabet.tokens();
    let costs = states.iter().enumerate().map(|(a, state)| {
        let cost = |b: usize| (a.abs_diff(b) as f64 / 4.0).to_string();
        format!("{state},{}", Vec::from_iter((0..states.len()).map(cost)).join(","))
    });
    write(&folder.join("costs.csv"), once(format!(",{}", states.join(","))).chain(costs))
}

/// Writes a column of sequences in which any one of three tokens marks a class.
fn write_column(folder: &Path) -> Result<()> {
    for (part, rows) in [("train", 48), ("new", 6)] {
        let rows = (0..rows).map(|row| {
            let start = ["log in", "search", "advert", "mail"][row / 6 % 4];
            match ["card", "cash", "voucher"].get(row % 6) {
                Some(payment) => format!("paid,{start} > look > {payment}"),
                None => format!("left,{start} > look"),
            }
        });
        let header = once("outcome,steps".to_owned());
        write(&folder.join(format!("column.{part}.csv")), header.chain(rows))?;
    }
    Ok(())
}

pub(crate) fn write(path: &Path, mut lines: impl Iterator<Item = String>) -> Result<()> {
    let mut output = Output::create(path)?;
    lines.try_for_each(|line| writeln!(output, "{line}"))?;
    Ok(output.finish()?)
}
