//! Running other programs.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

/// The top of the checkout.
pub(crate) fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask lies in the workspace")
}

/// Cargo at the top of the checkout, with arguments split at spaces.
pub(crate) fn cargo(args: &str) -> Command {
    let mut command = Command::new(env!("CARGO"));
    command.args(args.split_whitespace()).current_dir(root());
    command
}

/// Runs `command`, which must succeed.
pub(crate) fn run(command: &mut Command) -> Result<()> {
    output(command.stdout(Stdio::inherit())).map(drop)
}

/// Runs `command`, which must succeed, and gives its standard output.
pub(crate) fn output(command: &mut Command) -> Result<String> {
    let output = command.stderr(Stdio::inherit()).output();
    let output = output.with_context(|| format!("could not start {command:?}"))?;
    ensure!(output.status.success(), "{command:?} ended with {}", output.status);
    Ok(String::from_utf8(output.stdout)?)
}

/// Builds the `seqlore` binary for release, and gives its path, which is beside this program's.
pub(crate) fn seqlore() -> Result<PathBuf> {
    run(&mut cargo("build --release --quiet --package seqlore-cli"))?;
    Ok(std::env::current_exe()?.with_file_name(format!("seqlore{}", std::env::consts::EXE_SUFFIX)))
}
