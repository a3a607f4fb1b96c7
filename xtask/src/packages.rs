//! `cargo xtask packages`: checks that each crate stands alone, and that the CLI installs.

use std::collections::BTreeSet;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::shell::{self, cargo};

/// Each crate below the facade, with those of ours that it may use.
const GRAPH: &[(&str, &str)] = &[
    ("core", ""),
    ("stats", ""),
    ("segment", "core"),
    ("forest", "core segment"),
    ("kernels", "core segment"),
    ("mining", "core stats"),
    ("metrics", "core"),
    ("cluster", "core metrics"),
    ("describe", "core"),
    ("relate", "core stats"),
    ("classify", "core segment kernels metrics"),
    ("select", "core stats cluster mining"),
    ("synth", "core"),
    ("clustering", "core stats segment mining metrics cluster"),
    ("auto", "core stats segment kernels mining metrics cluster classify clustering"),
    ("events", "core"),
    ("search", "core segment kernels clustering"),
    ("io", "core events"),
    ("report", "core classify cluster clustering describe events io metrics mining relate"),
    ("conformance", "core io kernels synth"),
];
const LIGHT: [&str; 6] = ["stats", "segment", "forest", "kernels", "mining", "metrics"];
const LIGHT_LIMIT: usize = 50;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Check only the crate graph, which builds nothing
    #[arg(long)]
    graph: bool,
}

pub(crate) fn run(args: &Args) -> Result<()> {
    check_graph()?;
    if args.graph {
        return Ok(());
    }
    let names = GRAPH.iter().map(|(name, _)| format!("seqlore-{name}"));
    let names: Vec<String> =
        names.chain(["seqlore", "seqlore-tasks", "seqlore-cli"].map(String::from)).collect();
    for name in &names {
        for features in ["", "--no-default-features"] {
            shell::run(&mut cargo(&format!("check --quiet --package {name} {features}")))?;
        }
    }
    println!("Each crate builds alone, with and without its default features.");

    let scratch = tempfile::tempdir()?;
    let url = format!("file://{}", shell::root().display());
    install(&["--locked", "--git", &url, "seqlore-cli"], scratch.path())?;
    println!("The last commit installs from git, and clusters a file.");
    install_packaged(&names, scratch.path())?;
    println!("The packaged crates install, and cluster a file.");
    Ok(())
}

/// The name and licence of each crate that building `package` needs, itself included.
fn dependencies(package: &str, depth: &str) -> Result<BTreeSet<(String, String)>> {
    let mut tree =
        cargo(&format!("tree --package {package} --edges normal,build --prefix none {depth}"));
    let printed = shell::output(tree.args(["--format", "{p}|{l}"]))?;
    let entry = |line: &str| {
        let (package, licence) = line.trim_end_matches(" (*)").split_once('|')?;
        Some((package.split(' ').next()?.to_owned(), licence.to_owned()))
    };
    Ok(printed.lines().filter_map(entry).collect())
}

fn check_graph() -> Result<()> {
    for &(name, allowed) in GRAPH {
        for (used, _) in dependencies(&format!("seqlore-{name}"), "--depth 1")? {
            let Some(ours) = used.strip_prefix("seqlore").map(|rest| rest.trim_start_matches('-'))
            else {
                continue;
            };
            ensure!(
                ours == name || allowed.split_whitespace().any(|other| other == ours),
                "{name} may not use {used}"
            );
        }
    }
    for name in LIGHT {
        let count = dependencies(&format!("seqlore-{name}"), "")?.len();
        ensure!(count < LIGHT_LIMIT, "{name} pulls in {count} crates");
        println!("seqlore-{name} pulls in {count} crates.");
    }
    for (name, licence) in dependencies("seqlore-cli", "")? {
        ensure!(!["cc", "cmake", "bindgen"].contains(&name.as_str()), "{name} needs a C compiler");
        ensure!(licence.split(" OR ").any(|choice| !choice.contains("GPL")), "{name} is {licence}");
    }
    Ok(())
}

/// Unpacks the `.crate` files outside the checkout, and installs the CLI from them alone.
fn install_packaged(names: &[String], scratch: &Path) -> Result<()> {
    let target = shell::root().join("target/packages");
    let mut package = cargo("package --quiet --no-verify --allow-dirty --target-dir");
    shell::run(package.arg(&target).args(names.iter().flat_map(|name| ["--package", name])))?;
    let mut args = Vec::new();
    for name in names {
        let folder = format!("{name}-{}", env!("CARGO_PKG_VERSION"));
        let archive = target.join(format!("package/{folder}.crate"));
        shell::run(Command::new("tar").arg("-xzf").arg(archive).current_dir(scratch))?;
        let path = scratch.join(folder).to_str().context("the path is not UTF-8")?.to_owned();
        args.extend(match name.as_str() {
            "seqlore-cli" => ["--path".to_owned(), path],
            _ => ["--config".to_owned(), format!("patch.crates-io.{name}.path={path:?}")],
        });
    }
    install(&args.iter().map(String::as_str).collect::<Vec<_>>(), scratch)
}

fn install(source: &[&str], scratch: &Path) -> Result<()> {
    let mut install = cargo("install --quiet --debug --force --target-dir");
    install.arg(shell::root().join("target/packages")).arg("--root").arg(scratch).args(source);
    shell::run(install.current_dir(scratch))?;
    std::fs::write(scratch.join("rows.txt"), "a b a\na b a b\nc d\nc d c\n")?;
    let mut seqlore = Command::new(scratch.join("bin/seqlore"));
    let summary =
        shell::output(seqlore.args(["cluster", "rows.txt", "-k", "2"]).current_dir(scratch))?;
    ensure!(
        summary.starts_with("2 clusters of 4 sequences"),
        "the installed command printed {summary}"
    );
    Ok(())
}
