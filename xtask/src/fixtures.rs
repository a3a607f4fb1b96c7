//! `cargo xtask fixtures`: writes the generated files in `fixtures/`.

use std::io::Write;
use std::path::Path;
use std::process::Command;

use anyhow::Result;
use seqlore::Context;
use seqlore::classification::Method;
use seqlore::io::{Output, model};
use seqlore::kernels::AnyMeasure;
use seqlore::synth::{LifeCourses, Planted, Shape};

use crate::shell;

pub(crate) fn run() -> Result<()> {
    let (folder, context) = (shell::root().join("fixtures"), Context::default());

    let careers = LifeCourses { rows: 240, clusters: 4, length: 48, ..LifeCourses::default() }
        .generate(&context)?;
    let rows = careers.sequences.iter().zip(&careers.labels);
    let line = |(row, &label): (_, &usize)| {
        format!("{}\t{}", LifeCourses::NAMES[label], careers.alphabet.join(row, " "))
    };
    write(&folder.join("careers.txt"), rows.map(line))?;

    let motifs = Planted {
        rows: 90,
        clusters: 3,
        symbols: 8,
        length: 20..=30,
        pattern: Shape::Plain(8),
        ..Planted::default()
    };
    write(&folder.join("motifs.txt"), motifs.generate(&context)?.lines())?;

    let models = folder.join(format!("models/v{}", model::VERSION));
    if models.exists() { Ok(()) } else { save_models(&models) }
}

/// One small model of each kind, with what it predicts. They are written once for each version of
/// the format, and every later release must open them.
fn save_models(folder: &Path) -> Result<()> {
    std::fs::create_dir_all(folder)?;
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
    write(&folder.join("new.txt"), lines[18..].iter().cloned())?;

    let clusterers = ["auto", "tree", "ntreeclus", "isct", "ward"]
        .map(|method| format!("cluster -k 3 --method {method}"));
    let measures = AnyMeasure::all()
        .into_iter()
        .map(|measure| format!("cluster -k 3 --method pam --measure {}", measure.name()));
    let methods = Method::names().map(|method| format!("train --method {method}"));
    let heads =
        ["knn", "nb", "tree"].map(|head| format!("train --method reference --classifier {head}"));
    let binary = shell::seqlore()?;
    let seqlore = |args: String| {
        shell::output(
            Command::new(&binary).args(args.split(' ')).arg("--quiet").current_dir(folder),
        )
    };
    for command in clusterers.into_iter().chain(measures).chain(methods).chain(heads) {
        let words: Vec<&str> =
            command.split(' ').filter(|word| word.starts_with(char::is_alphabetic)).collect();
        let name = words.join("-");
        seqlore(format!("{command} train.txt --save {name}.slm"))?;
        seqlore(format!("predict {name}.slm new.txt -o {name}.csv"))?;
    }
    Ok(())
}

pub(crate) fn write(path: &Path, mut lines: impl Iterator<Item = String>) -> Result<()> {
    let mut output = Output::create(path)?;
    lines.try_for_each(|line| writeln!(output, "{line}"))?;
    Ok(output.finish()?)
}
