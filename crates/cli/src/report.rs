//! `--report` and `--plots`.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use seqlore::io::{Data, Output};
use seqlore::report::Report;
use seqlore::reporting::Reporter;
use seqlore_tasks::{FigureOptions, Options};

use crate::input::InputArgs;
use crate::request::Flags;
use crate::session::Session;
use crate::spelling::{flag, setting, shell_word};

#[derive(clap::Args)]
pub(crate) struct ReportArgs {
    /// Write a report with plots, as one HTML file that works offline
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,
    /// Save each of the report's plots in DIR, as SVG
    #[arg(long, value_name = "DIR")]
    plots: Option<PathBuf>,
    #[command(flatten)]
    figures: Flags<FigureOptions>,
}

impl ReportArgs {
    /// The paths to check with the command's other outputs, before any work.
    pub(crate) fn outputs(&self) -> Result<impl Iterator<Item = &Path>> {
        let (report, plots) = (self.report.as_deref(), self.plots.as_deref());
        if let (None, Some(option)) = (report.or(plots), self.figures.0.given().keys().next()) {
            bail!("{} has no effect without --report or --plots", flag(option));
        }
        if let Some(folder) = plots.filter(|folder| folder.exists()) {
            ensure!(folder.is_dir(), "--plots needs a folder, and {} is a file", folder.display());
        }
        // A folder can be made wherever a file of its name could be.
        let new_folder = plots.filter(|folder| !folder.exists() || Output::is_stdout(folder));
        Ok(report.into_iter().chain(new_folder.map(|folder| folder.components().as_path())))
    }

    /// The files that the figures are drawn from, beside the data.
    pub(crate) fn inputs(&self) -> impl Iterator<Item = &Path> {
        self.figures.0.legend_file().into_iter()
    }

    /// Whether a report or plots were asked for.
    pub(crate) fn is_wanted(&self) -> bool {
        self.report.is_some() || self.plots.is_some()
    }

    /// If a report or plots were asked for, writes what `make` gives.
    pub(crate) fn write(
        &self,
        data: &Data,
        input: &InputArgs,
        method: &str,
        session: &Session,
        make: impl FnOnce(Reporter) -> seqlore::Result<Report>,
    ) -> Result<()> {
        if !self.is_wanted() {
            return Ok(());
        }
        session.check_outputs(self.report.as_deref(), input, self.inputs())?;
        session.writing(|| {
            let style = self.figures.0.style(data)?;
            let reporter = Reporter::new(data, method, session.context()).with_style(style);
            let report = make(reporter.with_command(command()).with_spelling(setting))?;
            if let Some(path) = &self.report {
                write_text(path, &report.html)?;
            }
            let Some(folder) = &self.plots else { return Ok(()) };
            fs::create_dir_all(folder).with_context(|| folder.display().to_string())?;
            let path = |name: &String| folder.join(name).with_extension("svg");
            let paths: Vec<PathBuf> = report.plots.iter().map(|(name, _)| path(name)).collect();
            session.check_outputs(
                paths.iter().chain(&self.report).map(PathBuf::as_path),
                input,
                self.inputs(),
            )?;
            let mut files = paths.iter().zip(&report.plots);
            files.try_for_each(|(path, (_, plot))| write_text(path, &plot.to_svg()))
        })
    }
}

/// Replaces the file at `path`, atomically.
pub(crate) fn write_text(path: &Path, text: &str) -> Result<()> {
    let mut output = Output::create(path)?;
    writeln!(output, "{}", text.trim_end())?;
    Ok(output.finish()?)
}

/// The command line, quoted for a shell, without the path to the program.
fn command() -> String {
    let words = std::env::args_os().skip(1);
    let words = words.map(|word| format!(" {}", shell_word(&word.to_string_lossy())));
    format!("seqlore{}", words.collect::<String>())
}
