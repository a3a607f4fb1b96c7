//! `cargo xtask fixtures`: writes the generated files in `fixtures/`.

use std::io::Write;
use std::path::Path;

use anyhow::Result;
use seqlore::Context;
use seqlore::io::Output;
use seqlore::synth::{LifeCourses, Pattern, Planted};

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
        pattern: Pattern::Plain(8),
        ..Planted::default()
    };
    write(&folder.join("motifs.txt"), motifs.generate(&context)?.lines())
}

pub(crate) fn write(path: &Path, mut lines: impl Iterator<Item = String>) -> Result<()> {
    let mut output = Output::create(path)?;
    lines.try_for_each(|line| writeln!(output, "{line}"))?;
    Ok(output.finish()?)
}
