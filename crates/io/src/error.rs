use std::path::Path;
use std::{fmt, io};

use seqlore_core::{Message, Setting, message};

/// The result of reading or writing.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a file could not be read or written: the file, the line, the cause and what to do.
///
/// Where the input leaves something open, it is a question, with [`answers`](Self::answers).
#[derive(Debug)]
pub struct Error(Box<Details>);

#[derive(Debug, Default)]
struct Details {
    file: Option<String>,
    line: Option<u64>,
    cause: Message,
    answers: Vec<Answer>,
    hint: Vec<Setting>,
    source: Option<io::Error>,
}

/// One way to settle a question.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Answer {
    /// The options to set.
    pub settings: Vec<Setting>,
    /// When to choose it, as in `to keep the row`. It is empty where the options say enough.
    pub purpose: String,
}

/// An [`Error`] with formatted text. After a semicolon come the answers that make it a question:
/// each is one or more [`Setting`]s, and perhaps its purpose.
macro_rules! error {
    (at $line:expr, $($rest:tt)+) => { error!($($rest)+).at($line) };
    ($text:literal $(, $part:expr)* $(; $($($kind:ident $of:tt)and+ $(=> $why:expr)?),+)?) => {
        $crate::Error::new(format!($text $(, $part)*))
            $($(.offer([$(seqlore_core::Setting::$kind $of),+], &["" $(, $why)?].concat()))+)?
    };
}

/// Returns such an error.
macro_rules! bail {
    ($($error:tt)+) => { return Err(error!($($error)+)) };
}

impl Error {
    pub(crate) fn new(cause: impl Into<Message>) -> Self {
        Self(Box::new(Details { cause: cause.into(), ..Details::default() }))
    }

    pub(crate) fn offer(mut self, settings: impl IntoIterator<Item = Setting>, why: &str) -> Self {
        self.0.answers.push(Answer { settings: Vec::from_iter(settings), purpose: why.into() });
        self
    }

    /// Adds an answer for `all` these values of the option `name`.
    pub(crate) fn offer_each(self, name: &'static str, all: impl Iterator<Item = String>) -> Self {
        all.fold(self, |so_far, value| so_far.offer([Setting::to(name, value)], ""))
    }

    /// Ends the cause with the name of an option.
    pub(crate) fn naming(self, option: &'static str) -> Self {
        self.then(Setting::named(option))
    }

    pub(crate) fn then(mut self, more: impl Into<Message>) -> Self {
        self.0.cause = std::mem::take(&mut self.0.cause).then(more);
        self
    }

    pub(crate) fn with_hint(mut self, hint: Vec<Setting>) -> Self {
        self.0.hint = hint;
        self
    }

    /// Not a `From`, which would make the version of `csv` part of the API.
    pub(crate) fn csv(error: csv::Error) -> Self {
        let message = error.to_string();
        match error.into_kind() {
            csv::ErrorKind::Io(source) => source.into(),
            _ => Self::new(message),
        }
    }

    /// Names the line, unless that is known already. The line 0 stands for none.
    pub(crate) fn at(mut self, line: u64) -> Self {
        self.0.line = self.0.line.or((line > 0).then_some(line));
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

    /// Whether options can settle the matter, as opposed to a change in the file.
    pub fn is_question(&self) -> bool {
        !self.0.answers.is_empty()
    }

    /// The ways to settle a question.
    pub fn answers(&self) -> &[Answer] {
        &self.0.answers
    }

    /// Options under which the first rows gave sensible sequences, if any were found.
    pub fn hint(&self) -> &[Setting] {
        &self.0.hint
    }

    /// The file, the line and the cause, with the options that it names kept apart.
    pub fn message(&self) -> Message {
        let place = match (&self.0.file, self.0.line) {
            (Some(file), Some(line)) => format!("{file}, line {line}: "),
            (Some(file), None) => format!("{file}: "),
            (None, Some(line)) => format!("line {line}: "),
            (None, None) => String::new(),
        };
        let mut message = message!(place, self.0.cause.clone());
        for (number, Answer { settings, purpose }) in self.answers().iter().enumerate() {
            let lead = if number == 0 { "; give " } else { ", or " };
            let space = if purpose.is_empty() { "" } else { " " };
            message = message!(message, lead, Message::join(settings.clone(), " "), space, purpose);
        }
        if self.hint().is_empty() {
            return message;
        }
        message!(message, "\nPerhaps: ", Message::join(self.hint().to_vec(), " "))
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
        None if text.is_empty() => "an empty cell".into(),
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
