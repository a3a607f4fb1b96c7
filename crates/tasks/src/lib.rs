//! seqlore's jobs as a front end sees them: a serde request goes in, and a serde outcome comes out.
//!
//! This crate knows the methods by name, their options and defaults, and which options conflict. A
//! front end, such as the command line, turns its arguments into a request and shows the outcome.
//! It learns which arguments there are from [`Options::catalogue`].
//!
//! | Module | Job |
//! |---|---|
//! | [`inspect`] | Counts what was read, or describes a model |
//! | [`describe`] | Gives state distributions, transition rates and the commonest sequences |
//! | [`cluster`] | Finds and describes clusters |
//! | [`relate`] | Tests how much of the differences between sequences some columns explain |
//! | [`train`], [`evaluate`] | Fit a classifier, and measure how well it does |
//! | [`predict`] | Applies a saved model, batch by batch |
//! | [`mine`] | Finds sequential patterns |
//! | [`search`] | Finds near rows, without a matrix |
//! | [`distance`], [`embed`] | Give distances and features, for other tools |
//!
//! ```
//! use seqlore::{Context, io};
//! use seqlore_tasks::cluster;
//!
//! # let folder = tempfile::tempdir()?;
//! # let path = folder.path().join("days.txt");
//! # std::fs::write(&path, "work work rest\nwork rest\nplay play\nplay play play\n")?;
//! let data = io::read(&[path], &io::Options::default())?;
//! let request: cluster::Request = serde_json::from_str(r#"{"k": 2, "method": "pam"}"#)?;
//! let outcome = request.run(&data, &Context::default())?;
//! assert_eq!(serde_json::to_value(&outcome)?["clusters"], serde_json::json!([2, 2, 1, 1]));
//!
//! let mistaken: cluster::Request = serde_json::from_str(r#"{"method": "pam", "trees": 5}"#)?;
//! let refusal = mistaken.check().unwrap_err().to_string();
//! assert_eq!(refusal, r#"trees has no effect on method="pam"; use method="ntreeclus""#);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub mod cluster;
mod count;
mod covariates;
mod data;
pub mod describe;
pub mod distance;
pub mod embed;
pub mod evaluate;
mod figures;
pub mod inspect;
pub mod methods;
pub mod mine;
mod options;
pub mod predict;
pub mod relate;
pub mod running;
mod saving;
pub mod search;
pub mod timing;
pub mod train;

pub use data::{align, column};
pub use figures::FigureOptions;
pub use options::{Choice, Group, Kind, OptionInfo, Options, Settings};
use seqlore::{Error, Message, io};

/// What went wrong, with the options that it names kept apart for a front end to spell. Unlike
/// [`Error::message`], it sees into an error from reading or writing.
pub fn message(error: &Error) -> Message {
    match error {
        Error::Other(cause) => {
            cause.downcast_ref().map_or_else(|| error.message(), io::Error::message)
        }
        _ => error.message(),
    }
}
