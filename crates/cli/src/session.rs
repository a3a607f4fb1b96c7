//! What every command shares: the common flags, the clock, notes, and how a result is printed.

use std::io::{self, BufWriter, IsTerminal, Write};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::time::Instant;

use anyhow::{Result, bail, ensure};
use seqlore::io::{CsvWriter, NpyWriter, Output, check_outputs};
use seqlore::{Context, Note};
use serde::{Serialize, Serializer};

use crate::input::InputArgs;
use crate::progress::Bars;
use crate::spelling::with_flags;
use crate::terminal;

const MAX_THREADS: usize = 1024;

#[derive(clap::Args)]
#[command(next_help_heading = "Everywhere")]
pub(crate) struct CommonArgs {
    /// Print one JSON object instead of the summary
    #[arg(long, global = true)]
    json: bool,
    /// Write the table of results to FILE; - is standard output
    #[arg(short, long, global = true, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Seed of every random choice
    #[arg(long, global = true, default_value_t = 0, value_name = "N")]
    seed: u64,
    /// Threads to use; results do not depend on it [default: all cores]
    #[arg(long, global = true, value_name = "N")]
    threads: Option<NonZeroUsize>,
    /// Refuse work in which one matrix needs more than this many GiB
    #[arg(long, global = true, value_name = "GIB", default_value_t = (Context::DEFAULT_MEMORY_LIMIT >> 30) as f64)]
    max_memory: f64,
    /// Write text as it is, even where a spreadsheet would take it for a formula
    #[arg(long, global = true, hide_short_help = true)]
    raw_text: bool,
    /// Show no progress and no notes
    #[arg(short, long, global = true)]
    quiet: bool,
}

#[derive(Serialize)]
struct Timed<'a, T> {
    #[serde(flatten)]
    fields: T,
    notes: Vec<String>,
    seconds: Clock<'a>,
}

/// The parts of a command's wall time. It is read as it is printed, so printing counts too.
struct Clock<'a> {
    session: &'a Session,
    printing_since: Instant,
}

impl Serialize for Clock<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Session { started, reading, writing, .. } = self.session;
        let (read, write) =
            (reading.seconds(), writing.seconds() + self.printing_since.elapsed().as_secs_f64());
        let compute = (started.elapsed().as_secs_f64() - read - write).max(0.0);
        serializer.collect_map([("read", read), ("compute", compute), ("write", write)])
    }
}

pub(crate) struct Session {
    args: CommonArgs,
    /// Whether `-o` may name an `.npy` array.
    writes_arrays: bool,
    context: Context,
    started: Instant,
    reading: Stopwatch,
    writing: Stopwatch,
    outputs_checked: AtomicBool,
    /// The notes so far, which the JSON lists.
    notes: Mutex<Vec<String>>,
}

impl Session {
    pub(crate) fn start(args: CommonArgs, writes_arrays: bool) -> Result<Self> {
        let threads = args.threads.map_or(0, NonZeroUsize::get);
        ensure!(threads <= MAX_THREADS, "--threads can be at most {MAX_THREADS}");
        // The pool that rayon would start by itself panics if it cannot.
        if let Err(cause) = rayon::ThreadPoolBuilder::new().num_threads(threads).build_global() {
            bail!("the threads could not be started ({cause}); try a smaller --threads");
        }
        ensure!(args.max_memory > 0.0, "--max-memory must be above 0");
        let bytes = args.max_memory * f64::from(1 << 30);
        let mut context = Context::seeded(args.seed).with_memory_limit(bytes as u64);
        if !args.quiet && io::stderr().is_terminal() {
            context = context.with_progress(Bars::default());
        }
        let session = Self {
            args,
            writes_arrays,
            context,
            started: Instant::now(),
            reading: Stopwatch::default(),
            writing: Stopwatch::default(),
            outputs_checked: AtomicBool::new(false),
            notes: Mutex::default(),
        };
        if session.args.json && session.table_is_on_stdout() {
            bail!("--json and -o - would both write to standard output; give -o a file");
        }
        Ok(session)
    }

    pub(crate) fn context(&self) -> &Context {
        &self.context
    }

    pub(crate) fn wants_json(&self) -> bool {
        self.args.json
    }

    /// The path given to `-o`.
    pub(crate) fn output(&self) -> Option<&Path> {
        self.args.output.as_deref()
    }

    /// Fails if `-o` or one of `outputs` cannot be written, is given twice, or is a file that the
    /// command reads: its `input`, or one of `other_inputs`. Only `-o` may be standard output.
    pub(crate) fn check_outputs<'a>(
        &'a self,
        outputs: impl IntoIterator<Item = &'a Path>,
        input: &InputArgs,
        other_inputs: impl IntoIterator<Item = &'a Path>,
    ) -> Result<()> {
        let mut inputs: Vec<&Path> = other_inputs.into_iter().collect();
        inputs.extend(input.paths.iter().map(PathBuf::as_path));
        let mut files: Vec<&Path> = outputs.into_iter().collect();
        ensure!(
            !files.iter().any(Output::is_stdout),
            "only -o can write to standard output; give the other outputs a path"
        );
        files.extend(self.output());
        check_outputs(&files, &inputs)?;
        let table = self.output().filter(|path| !(self.writes_arrays && NpyWriter::suits(path)));
        table.map_or(Ok(()), CsvWriter::check)?;
        self.outputs_checked.store(true, Relaxed);
        Ok(())
    }

    /// Fails if the `flag` `is_given`, and only a summary would be printed, which cannot list it.
    pub(crate) fn check_listed(&self, flag: &str, is_given: bool) -> Result<()> {
        let is_listed = self.args.json || self.output().is_some();
        ensure!(is_listed || !is_given, "the summary has no room for {flag}; add --json or -o");
        Ok(())
    }

    pub(crate) fn create_csv(&self, path: &Path) -> seqlore::io::Result<CsvWriter> {
        Ok(CsvWriter::create(path)?.with_raw_text(self.args.raw_text))
    }

    /// Ends a table, with a note if text in it was guarded against spreadsheets.
    pub(crate) fn finish_csv(&self, table: CsvWriter) -> Result<()> {
        self.notes(&table.note());
        Ok(table.finish()?)
    }

    /// Checks `-o`, unless the command has done so together with files of its own.
    pub(crate) fn before_reading(&self, input: &InputArgs) -> Result<()> {
        if self.outputs_checked.load(Relaxed) { Ok(()) } else { self.check_outputs([], input, []) }
    }

    fn table_is_on_stdout(&self) -> bool {
        self.output().is_some_and(Output::is_stdout)
    }

    /// Counts the time of `work` as reading. What is neither reading nor writing is computing.
    pub(crate) fn reading<T>(&self, work: impl FnOnce() -> T) -> T {
        self.reading.time(work)
    }

    /// Counts the time of `work` as writing.
    pub(crate) fn writing<T>(&self, work: impl FnOnce() -> T) -> T {
        self.writing.time(work)
    }

    /// Computes while another thread, if there is one, reads and writes. That thread's time counts
    /// as its share of all threads, so the parts still add up to the wall time.
    pub(crate) fn overlap<A: Send, B: Send>(
        &self,
        transfer: impl FnOnce() -> A + Send,
        compute: impl FnOnce() -> B + Send,
    ) -> (A, B) {
        let watches = [&self.reading, &self.writing].map(|watch| (&watch.0, watch.0.load(Relaxed)));
        let results = rayon::join(transfer, compute);
        for (total, before) in watches {
            let share = (total.load(Relaxed) - before) / rayon::current_num_threads() as u64;
            total.store(before + share, Relaxed);
        }
        results
    }

    /// Shows `notes` on standard error, unless `--quiet` is given, and keeps them for the JSON.
    pub(crate) fn notes<'a>(&self, notes: impl IntoIterator<Item = &'a Note>) {
        let mut earlier = self.notes.lock().expect("no thread panics while it holds the notes");
        for text in notes.into_iter().map(|note| with_flags(&note.message)) {
            if earlier.contains(&text) {
                continue;
            }
            if !self.args.quiet {
                terminal::tell("note", &text);
            }
            earlier.push(text);
        }
    }

    /// Prints the result: with `--json` the `fields` plus `notes` and `seconds`, otherwise the
    /// summary. Users' text in the summary must have passed through [`terminal::safe`].
    pub(crate) fn finish(
        &self,
        fields: &impl Serialize,
        summary: impl FnOnce() -> String,
    ) -> Result<()> {
        let mut out = BufWriter::new(io::stdout().lock());
        if self.args.json {
            let seconds = Clock { session: self, printing_since: Instant::now() };
            let notes =
                self.notes.lock().expect("no thread panics while it holds the notes").clone();
            let timed = Timed { fields, notes, seconds };
            serde_json::to_writer(&mut out, &timed).map_err(io::Error::from)?;
            writeln!(out)?;
        } else if !self.table_is_on_stdout() {
            writeln!(out, "{}", summary().trim_end())?;
        }
        Ok(out.flush()?)
    }
}

/// A total of nanoseconds.
#[derive(Default)]
struct Stopwatch(AtomicU64);

impl Stopwatch {
    fn time<T>(&self, work: impl FnOnce() -> T) -> T {
        let start = Instant::now();
        let result = work();
        self.0.fetch_add(start.elapsed().as_nanos() as u64, Relaxed);
        result
    }

    fn seconds(&self) -> f64 {
        self.0.load(Relaxed) as f64 / 1e9
    }
}
