use std::path::{Path, PathBuf};

use seqlore_core::Note;

use crate::collector::Collector;
use crate::error::about;
use crate::source::{self, Source};
use crate::table::{self, Grid};
use crate::{Data, Error, Format, Options, Result, events, sniff, text};

/// Reads one layout from one file.
pub(crate) trait Parser: Send {
    /// Adds some more whole rows to `out`, and says whether any input is left.
    fn step(&mut self, out: &mut Collector) -> Result<bool>;
}

/// One path, or a list of them: `"rows.txt"`, `&path` or `&["a.fa", "b.fa"]`.
pub trait Paths {
    /// Each path, in order.
    fn paths(&self) -> Vec<&Path>;
}

macro_rules! impl_paths {
    (one: $($one:ty),*; many: $([$($generics:tt)*] $many:ty),*) => {
        $(impl Paths for $one {
            fn paths(&self) -> Vec<&Path> {
                vec![self.as_ref()]
            }
        })*
        $(impl<P: AsRef<Path>, $($generics)*> Paths for $many {
            fn paths(&self) -> Vec<&Path> {
                self.iter().map(AsRef::as_ref).collect()
            }
        })*
    };
}

impl_paths!(one: str, String, Path, PathBuf; many: [] [P], [] Vec<P>, [const N: usize] [P; N]);

/// Reads all rows of one path or of several, in order.
/// A path may be a folder, or `-` for standard input.
///
/// Time and memory are linear in the input, but for sorting each case's events. Input with no
/// row, or with no token in any row, is an error.
pub fn read(paths: &(impl Paths + ?Sized), options: &Options) -> Result<Data> {
    let paths = paths.paths();
    let mut reader = Reader::new(&paths, options, false)?;
    while reader.step()? {}
    let place = if paths.len() == 1 { paths[0] } else { Path::new("the input") };
    let data = about(place, || reader.out.take())?;
    if data.sequences.token_count() == 0 {
        let Options { event, sequence, states, .. } = data.layout.options();
        let columns = [("event", event), ("sequence", sequence), ("states", states)];
        let advice = match columns.iter().find_map(|(flag, name)| Some((flag, name.as_ref()?))) {
            Some((flag, name)) => format!(
                "every sequence is empty, since {} holds only empty or missing cells; check --{flag}",
                crate::error::quoted(name)
            ),
            None => {
                "every sequence is empty; check the flags, and that no line ends in a stray tab"
                    .into()
            }
        };
        return Err(Error::new(advice).in_file(&reader.path));
    }
    Ok(data)
}

/// The rows of [`read`] in batches, each a [`Data`] with its own alphabet and classes.
///
/// Memory stays flat, and given [`Options::like`] a pipe's rows come as they arrive. Event
/// tables, spells and workbooks come when they are whole, and text waits until its split is known.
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
    files: std::vec::IntoIter<PathBuf>,
    path: PathBuf,
    parser: Option<Box<dyn Parser>>,
    options: Options,
    flowing: bool,
    out: Collector,
    ended: bool,
}

impl Reader {
    /// Prepares to read `paths`; each is opened when its turn comes.
    pub fn open(paths: &(impl Paths + ?Sized), options: &Options) -> Result<Self> {
        Self::new(&paths.paths(), options, true)
    }

    /// What the user should hear about the rows so far.
    pub fn notes(&self) -> Vec<Note> {
        self.out.notes()
    }

    fn new(paths: &[&Path], options: &Options, flowing: bool) -> Result<Self> {
        options.table_format()?;
        let files = source::files(paths)?;
        if files.iter().filter(|path| **path == Path::new("-")).count() > 1 {
            return Err(Error::new("standard input can be read only once; give - once"));
        }
        Ok(Self {
            out: Collector::new(files.len() > 1),
            path: files.first().cloned().ok_or_else(|| Error::new("there is no file to read"))?,
            files: files.into_iter(),
            parser: None,
            options: options.clone(),
            flowing,
            ended: false,
        })
    }

    /// Reads on, and says whether any input is left.
    fn step(&mut self) -> Result<bool> {
        let Self { files, path, parser, options, flowing, out, .. } = self;
        if let Some(current) = parser {
            if !about(path, || current.step(out))? {
                about(path, || out.end_file())?;
                *parser = None;
            }
        } else if let Some(next) = files.next() {
            *path = next;
            *parser = Some(about(path, || open(path, options, *flowing, out))?);
        } else {
            about(path, || out.end())?;
            return Ok(false);
        }
        Ok(true)
    }

    fn batch(&mut self) -> Result<Option<Data>> {
        while !self.ended && !self.out.is_ready() {
            self.ended = !self.step()?;
        }
        self.out.is_ready().then(|| about(&self.path, || self.out.take())).transpose()
    }
}

impl Iterator for Reader {
    type Item = Result<Data>;

    fn next(&mut self) -> Option<Result<Data>> {
        let batch = self.batch();
        if batch.is_err() {
            (self.ended, self.out) = (true, Collector::new(false));
        }
        batch.transpose()
    }
}

fn open(
    path: &Path,
    given: &Options,
    flowing: bool,
    out: &mut Collector,
) -> Result<Box<dyn Parser>> {
    let mut text = match Source::open(path, given, flowing)? {
        Source::Text(text) => text,
        Source::Workbook(bytes) => {
            return table::open(path, Grid::workbook(bytes, given)?, given, flowing, out);
        }
    };
    let head = text.first_block()?.ok_or_else(|| Error::new("the file is empty"))?;
    let format = sniff::format(path, &head.text, given)?;
    text.put_back(head);
    let options = given.filled_in(format);
    if format.is_table() {
        return table::open(path, Grid::text(text, &options)?, given, flowing, out);
    }
    refuse_columns(given, format)?;
    out.begin_file(path, Options { format: Some(format), ..options })?;
    Ok(match format {
        Format::Fasta => Box::new(text::Fasta::new(text, out)?),
        Format::Spmf => Box::new(text::Spmf::new(text, out)),
        Format::Xes => Box::new(events::Xes::new(text, out)),
        _ => Box::new(text::Lines::new(text, given, out)),
    })
}

/// A flag that would do nothing is a sign that the file is not what the user thinks.
fn refuse_columns(given: &Options, format: Format) -> Result<()> {
    let label = given.label.as_deref().filter(|label| !Collector::is_file_label(label));
    let unusable = match format {
        Format::Xes => given.sequence.is_some() || given.states.is_some(),
        Format::Fasta => given.names_a_layout() || given.id.is_some() || given.weight.is_some(),
        _ => {
            given.names_a_layout()
                || given.id.as_deref().or(given.weight.as_deref()).or(label).is_some()
        }
    };
    if unusable {
        return Err(Error::new(format!(
            "the file was read as {format}, which has no columns; leave out the flags that name \
             columns, or add --format table"
        )));
    }
    Ok(())
}
