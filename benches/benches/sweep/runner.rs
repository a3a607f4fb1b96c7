//! Runs one process under a time limit, and measures it.

use std::env::{consts::EXE_SUFFIX, current_exe};
use std::fs::{self, File};
use std::io::BufReader;
use std::path::PathBuf;
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use serde::de::DeserializeOwned;
use tempfile::TempDir;
use wait4::Wait4;

use crate::shapes::{Input, Shape};

pub(crate) struct Runner {
    binary: PathBuf,
    limit: Duration,
    /// Every process runs here.
    folder: TempDir,
}

/// One finished process. Times are in seconds.
pub(crate) struct Run {
    pub(crate) wall: f64,
    pub(crate) cpu: f64,
    pub(crate) peak_mib: f64,
    /// Why it gave no result, if it gave none.
    pub(crate) failure: Option<String>,
}

impl Runner {
    pub(crate) fn new(binary: Option<PathBuf>, limit: Duration) -> Result<Self> {
        let binary = binary.map_or_else(build, |path| Ok(path.canonicalize()?))?;
        Ok(Self { binary, limit, folder: TempDir::new()? })
    }

    /// Writes about `tokens` tokens in this shape, less the first `skip` rows.
    pub(crate) fn input(&self, shape: Shape, tokens: usize, skip: usize) -> Result<Input> {
        let path = self.folder.path().join(format!("{shape}-{tokens}-{skip}.txt"));
        let errand = format!("write {shape} {tokens} {skip}");
        let output = Command::new(current_exe()?).args(errand.split(' ')).arg(&path).output()?;
        ensure!(output.status.success(), "{errand}: {}", String::from_utf8_lossy(&output.stderr));
        Ok(Input { shape, tokens, size: serde_json::from_slice(&output.stdout)?, path })
    }

    /// Runs `seqlore ARGS INPUT`.
    pub(crate) fn command(&self, args: &str, input: &Input) -> Result<Run> {
        let mut command = Command::new(&self.binary);
        self.measure(command.args(args.split_whitespace()).arg(&input.path).arg("--quiet"))
    }

    /// Runs a library job. The wall time is the job's own; the rest include making its input.
    pub(crate) fn call(&self, job: &str, input: &Input) -> Result<Run> {
        let errand = format!("call {} {}", input.shape, input.tokens);
        let run = self.measure(Command::new(current_exe()?).args(errand.split(' ')).arg(job))?;
        Ok(if run.failure.is_none() { Run { wall: self.printed()?, ..run } } else { run })
    }

    /// The JSON that the last run printed.
    pub(crate) fn printed<T: DeserializeOwned>(&self) -> Result<T> {
        let file = File::open(self.folder.path().join("stdout"))?;
        Ok(serde_json::from_reader(BufReader::new(file))?)
    }

    fn measure(&self, command: &mut Command) -> Result<Run> {
        let [stdout, stderr] = ["stdout", "stderr"].map(|name| self.folder.path().join(name));
        command.current_dir(&self.folder);
        command.stdout(File::create(stdout)?).stderr(File::create(&stderr)?);
        let start = Instant::now();
        let mut child = command.spawn().with_context(|| format!("could not start {command:?}"))?;
        let (used, was_stopped) = loop {
            if let Some(used) = child.try_wait4()? {
                break (used, false);
            }
            if start.elapsed() > self.limit {
                child.kill()?;
                break (child.wait4()?, true);
            }
            // Looking this often costs little, and adds at most 1% to the time.
            std::thread::sleep(start.elapsed() / 100);
        };
        let wall = start.elapsed().as_secs_f64();
        let failure = match (was_stopped, used.status.success()) {
            (true, _) => Some("stopped at the time limit".into()),
            (_, true) => None,
            (_, false) => {
                let said = fs::read_to_string(stderr)?;
                Some(said.lines().next().map_or(used.status.to_string(), String::from))
            }
        };
        let cpu = (used.rusage.utime + used.rusage.stime).as_secs_f64();
        Ok(Run { wall, cpu, peak_mib: used.rusage.maxrss as f64 / f64::from(1 << 20), failure })
    }
}

/// Builds the command, and gives its path: this program lies in `deps`, beside it.
fn build() -> Result<PathBuf> {
    let args = ["build", "--release", "--quiet", "--package", "seqlore-cli"];
    ensure!(Command::new(env!("CARGO")).args(args).status()?.success(), "the build failed");
    let program = current_exe()?;
    let deps = program.parent().context("this program lies in no folder")?;
    Ok(deps.with_file_name(format!("seqlore{EXE_SUFFIX}")))
}
