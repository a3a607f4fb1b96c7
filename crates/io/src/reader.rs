//! Takes each input through the three stages: sniff, read and lint.

use std::path::{Path, PathBuf};

use seqlore_core::Note;

use crate::derived::Derived;
use crate::error::about;
use crate::read::Reading;
use crate::sniff::{self, Sniffer};
use crate::source::Source;
use crate::{Data, Input, Options, Paths, Result, hint, paths};

/// Reads all rows of one path or of several, in order.
/// A path may be a folder, or `-` for standard input.
///
/// Time and memory are linear in the input, but for sorting each case's events. Input with no
/// row, or with no token in any row, is an error.
pub fn read(paths: &(impl Paths + ?Sized), options: &Options) -> Result<Data> {
    read_from(files(paths)?, options)
}

/// As [`read`], for inputs that may also be streams or columns in memory.
pub fn read_from(inputs: impl IntoIterator<Item = Input>, options: &Options) -> Result<Data> {
    let mut reader = Reader { flowing: false, ..Reader::from_inputs(inputs, options)? };
    let is_single = reader.inputs.len() == 1;
    while reader.step()? {}
    let name = if is_single { &reader.name } else { Path::new("the input") };
    let data = about(name, || reader.derived.apply(reader.reading.out.take()?))?;
    if data.sequences.token_count() > 0 {
        if options.like.is_none() {
            about(name, || reader.derived.check(&data))?;
        }
        return Ok(data);
    }
    let Options { event, sequence, states, .. } = data.layout.options();
    let columns = [("event", event), ("sequence", sequence), ("states", states)];
    let error = match columns.into_iter().find_map(|(option, it)| Some((option, it.as_ref()?))) {
        Some((option, name)) => error!("{name:?} holds no state; check ").naming(option),
        None => error!("every sequence is empty; check that no line ends in a stray tab"),
    };
    Err(error.in_file(&reader.name))
}

fn files(paths: &(impl Paths + ?Sized)) -> Result<Vec<Input>> {
    let files = paths::files(&paths.paths())?;
    if files.iter().filter(|path| **path == Path::new("-")).count() > 1 {
        bail!("standard input can be read only once; give - once");
    }
    Ok(files.into_iter().map(Input::file).collect())
}

/// The rows of [`read`] in batches, each a [`Data`] with its own alphabet and classes.
///
/// Memory stays flat, and given [`Options::like`] a pipe's rows come as they arrive. Event
/// tables, spells and input whose look-alikes are merged come when they are whole.
/// A batch has the unused columns of all files so far, and the notes so far.
///
/// ```
/// let folder = tempfile::tempdir()?;
/// let path = folder.path().join("rows.txt");
/// std::fs::write(&path, "a b\nb c\n")?;
/// let mut rows = 0;
/// for batch in seqlore_io::Reader::open(&path, &Default::default())? {
///     rows += batch?.sequences.len();
/// }
/// assert_eq!(rows, 2);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Reader {
    inputs: std::vec::IntoIter<Input>,
    /// The name of the current input.
    name: PathBuf,
    options: Options,
    derived: Derived,
    flowing: bool,
    reading: Reading,
    has_ended: bool,
}

impl Reader {
    /// Prepares to read `paths`; each is opened when its turn comes.
    pub fn open(paths: &(impl Paths + ?Sized), options: &Options) -> Result<Self> {
        Self::from_inputs(files(paths)?, options)
    }

    /// As [`open`](Self::open), for inputs that may also be streams or columns in memory.
    pub fn from_inputs(inputs: impl IntoIterator<Item = Input>, options: &Options) -> Result<Self> {
        options.table_format()?;
        let derived = Derived::new(options)?;
        let inputs = Vec::from_iter(inputs);
        Ok(Self {
            name: inputs.first().ok_or_else(|| error!("there is no file to read"))?.name.clone(),
            inputs: inputs.into_iter(),
            options: Options { keep_times: derived.needs_times(), ..options.clone() },
            derived,
            flowing: true,
            reading: Reading::default(),
            has_ended: false,
        })
    }

    /// What the user should hear about the rows so far.
    pub fn notes(&self) -> Vec<Note> {
        self.reading.out.report.notes()
    }

    /// Reads on, and says whether any input is left.
    fn step(&mut self) -> Result<bool> {
        if about(&self.name, || self.reading.step())? {
            return Ok(true);
        }
        let Some(input) = self.inputs.next() else {
            return self.reading.end_cases().map(|()| false);
        };
        self.name.clone_from(&input.name);
        self.begin(input).map_err(|error| error.in_file(&self.name))?;
        Ok(true)
    }

    fn begin(&mut self, input: Input) -> Result<()> {
        let Self { name, options, reading, .. } = self;
        let mut sniffer = Sniffer::new(options, reading.cut.as_ref(), &mut reading.out.report);
        let mut grid = match input.open(options, self.flowing)? {
            Source::Grid(grid) => grid,
            Source::Text(mut text) => match sniffer.text(name, text.peek()?)? {
                Some(plan) => return reading.begin_text(name, text, plan),
                None => sniff::grid(text, &options.filled_in(crate::Format::Table))?,
            },
        };
        let (first, form) = grid.peek()?;
        let plan = sniffer.table(first, form).map_err(|it| hint::add(it, first, form, options))?;
        reading.begin_table(name, grid, plan)
    }

    fn batch(&mut self) -> Result<Option<Data>> {
        while !self.has_ended
            && (!self.reading.out.has_rows() || self.reading.out.needs_whole_input())
        {
            self.has_ended = !self.step()?;
        }
        let out = &mut self.reading.out;
        out.has_rows().then(|| about(&self.name, || self.derived.apply(out.take()?))).transpose()
    }
}

impl Iterator for Reader {
    type Item = Result<Data>;

    fn next(&mut self) -> Option<Result<Data>> {
        let batch = self.batch();
        if batch.is_err() {
            (self.has_ended, self.reading) = (true, Reading::default());
        }
        batch.transpose()
    }
}
