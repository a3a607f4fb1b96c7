use std::path::Path;
use std::{fmt, io};

use seqlore_core::{Message, message};

/// The result of reading or writing.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a file could not be read or written: the file, the line, the cause and what to do.
#[derive(Debug)]
pub struct Error(Box<Details>);

#[derive(Debug)]
struct Details {
    file: Option<String>,
    line: Option<u64>,
    message: Message,
    source: Option<io::Error>,
}

impl Error {
    pub(crate) fn new(message: impl Into<Message>) -> Self {
        Self(Box::new(Details { file: None, line: None, message: message.into(), source: None }))
    }

    pub(crate) fn at(line: u64, message: impl Into<Message>) -> Self {
        Self::new(message).on_line(line)
    }

    /// Not a `From`, which would make the version of `csv` part of the API.
    pub(crate) fn csv(error: csv::Error) -> Self {
        let message = error.to_string();
        match error.into_kind() {
            csv::ErrorKind::Io(source) => source.into(),
            _ => Self::new(message),
        }
    }

    pub(crate) fn on_line(mut self, line: u64) -> Self {
        self.0.line.get_or_insert(line);
        self
    }

    pub(crate) fn without_line(mut self) -> Self {
        self.0.line = None;
        self
    }

    pub(crate) fn in_file(mut self, path: &Path) -> Self {
        let name = if path == "-" { Path::new("standard input") } else { path };
        self.0.file.get_or_insert_with(|| name.display().to_string());
        self
    }

    /// The line at fault, counted from 1.
    pub fn line(&self) -> Option<u64> {
        self.0.line
    }

    /// The file, the line and the cause, with the options that it names kept apart.
    pub fn message(&self) -> Message {
        let place = match (&self.0.file, self.0.line) {
            (Some(file), Some(line)) => format!("{file}, line {line}: "),
            (Some(file), None) => format!("{file}: "),
            (None, Some(line)) => format!("line {line}: "),
            (None, None) => String::new(),
        };
        message!(place, self.0.message.clone())
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.message().fmt(out)
    }
}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        self.0.source.as_ref().map(|source| source as _)
    }
}

impl From<io::Error> for Error {
    fn from(source: io::Error) -> Self {
        let mut error = Self::new(source.to_string());
        error.0.source = Some(source);
        error
    }
}

impl From<seqlore_core::Error> for Error {
    fn from(error: seqlore_core::Error) -> Self {
        Self::new(error.to_string())
    }
}

impl From<Error> for seqlore_core::Error {
    fn from(error: Error) -> Self {
        Self::Other(Box::new(error))
    }
}

/// Runs `work`, and names `path` in its error.
pub(crate) fn about<T>(path: &Path, work: impl FnOnce() -> Result<T>) -> Result<T> {
    work().map_err(|error| error.in_file(path))
}

/// Users' text in quotes, cut to a length that suits a message.
pub(crate) fn quoted(text: &str) -> String {
    match text.char_indices().nth(40) {
        Some((end, _)) => format!("{:?}…", &text[..end]),
        None => format!("{text:?}"),
    }
}

/// The first few of `texts`, each in quotes.
pub(crate) fn listed(texts: &[&str]) -> String {
    const SHOWN: usize = 6;
    let shown: Vec<String> = texts.iter().take(SHOWN).map(|text| quoted(text)).collect();
    match texts.len().saturating_sub(SHOWN) {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}

/// The question about a first line that is unlike the rest; the flag `keep` reads it as data.
pub(crate) fn title_or_data(line: u64, keep: &str) -> Error {
    let advice = format!("add --skip {line} to pass over it, or {keep} to keep it");
    Error::at(line, format!("this could be a title, a comment or a sequence; {advice}"))
}
