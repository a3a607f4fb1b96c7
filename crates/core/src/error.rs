/// The result of any seqlore call that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a call gave no result. Each message names the cause and, where there is one, the remedy.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The data does not allow what was asked, such as a classifier for one class.
    #[error("{0}")]
    Data(String),
    /// A parameter is out of its range.
    #[error("{name}: {reason}")]
    Parameter {
        /// The parameter's name.
        name: &'static str,
        /// What is wrong with its value.
        reason: String,
    },
    /// The job needs more memory than [`Context::memory_limit`](crate::Context::memory_limit).
    #[error("{what} needs {} of memory, over the limit of {}; {advice}", size(*needed), size(*limit))]
    TooLarge {
        /// What would not fit.
        what: String,
        /// The bytes that it needs.
        needed: u64,
        /// The bytes allowed.
        limit: u64,
        /// What to do instead.
        advice: String,
    },
    /// The caller cancelled the work.
    #[error("cancelled")]
    Cancelled,
    /// An error from a component outside seqlore.
    #[error(transparent)]
    Other(#[from] Box<dyn std::error::Error + Send + Sync>),
}

impl Error {
    /// An [`Error::Data`].
    pub fn data(message: impl Into<String>) -> Self {
        Self::Data(message.into())
    }

    /// An [`Error::Parameter`].
    pub fn parameter(name: &'static str, reason: impl Into<String>) -> Self {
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

fn size(bytes: u64) -> String {
    let mebibytes = bytes as f64 / f64::from(1 << 20);
    if mebibytes < 1024.0 {
        format!("{mebibytes:.1} MiB")
    } else {
        format!("{:.1} GiB", mebibytes / 1024.0)
    }
}
