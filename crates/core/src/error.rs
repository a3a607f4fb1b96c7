use std::fmt;

use crate::{Message, Setting, message};

/// The result of any seqlore call that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a call gave no result. Each message names the cause and, where there is one, the remedy.
#[derive(Debug)]
#[non_exhaustive]
pub enum Error {
    /// The data does not allow what was asked, such as a classifier for one class.
    Data(Message),
    /// A parameter is out of its range.
    Parameter {
        /// The parameter's name.
        name: &'static str,
        /// What is wrong with its value.
        reason: Message,
    },
    /// The job needs more memory than [`Context::memory_limit`](crate::Context::memory_limit).
    TooLarge {
        /// What would not fit.
        what: String,
        /// The bytes that it needs.
        needed: u64,
        /// The bytes allowed.
        limit: u64,
        /// What to do instead.
        advice: Message,
    },
    /// The system refused memory that the limit allows.
    OutOfMemory {
        /// What would not fit.
        what: String,
        /// The bytes that it needs.
        needed: u64,
    },
    /// The caller cancelled the work.
    Cancelled,
    /// An error from a component outside seqlore.
    Other(Box<dyn std::error::Error + Send + Sync>),
}

impl Error {
    /// An [`Error::Data`].
    pub fn data(message: impl Into<Message>) -> Self {
        Self::Data(message.into())
    }

    /// An [`Error::Parameter`].
    pub fn parameter(name: &'static str, reason: impl Into<Message>) -> Self {
        Self::Parameter { name, reason: reason.into() }
    }

    /// The [`Error::Parameter`] for a `given` value that is none of the `known` names.
    pub fn unknown_name(
        name: &'static str,
        given: &str,
        known: impl IntoIterator<Item = impl ToString>,
    ) -> Self {
        let known: Vec<String> = known.into_iter().map(|one| one.to_string()).collect();
        Self::parameter(name, format!("{given:?} is not one of {}", known.join(", ")))
    }

    /// What went wrong, with the options that it names kept apart for a front end to spell.
    pub fn message(&self) -> Message {
        match self {
            Self::Data(message) => message.clone(),
            Self::Parameter { name, reason } => {
                message!(Setting::named(*name), ": ", reason.clone())
            }
            Self::TooLarge { what, needed, limit, advice } => {
                let (needed, limit) = (size(*needed), size(*limit));
                let cause = format!("{what} needs {needed} of memory, over the limit of {limit}; ");
                message!(cause, advice.clone())
            }
            Self::OutOfMemory { what, needed } => {
                let cause = format!("{what} needs {} of memory", size(*needed));
                message!(cause, ", which the system refused; use fewer rows, or free some memory")
            }
            Self::Cancelled => "cancelled".into(),
            Self::Other(error) => error.to_string().into(),
        }
    }

    /// Fails unless there is one of `what` for each of `rows` rows.
    pub fn check_len(what: &str, len: usize, rows: usize) -> Result<()> {
        if len == rows {
            return Ok(());
        }
        Err(Self::data(format!("there are {len} {what} for {rows} rows")))
    }

    /// Fails unless new rows have as many features as the `fitted` ones.
    pub fn check_width(given: usize, fitted: usize) -> Result<()> {
        if given == fitted {
            return Ok(());
        }
        Err(Self::data(format!("rows have {given} features, not {fitted}")))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.message().fmt(f)
    }
}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        match self {
            Self::Other(error) => error.source(),
            _ => None,
        }
    }
}

impl From<Box<dyn std::error::Error + Send + Sync>> for Error {
    fn from(error: Box<dyn std::error::Error + Send + Sync>) -> Self {
        Self::Other(error)
    }
}

fn size(bytes: u64) -> String {
    let mebibytes = bytes as f64 / f64::from(1 << 20);
    if mebibytes < 1024.0 {
        format!("{mebibytes:.1} MiB")
    } else {
        format!("{:.1} GiB", mebibytes / 1024.0)
    }
}
