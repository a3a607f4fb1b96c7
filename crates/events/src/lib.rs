//! Durations, waits and process maps of event logs, and predictions for running cases.
//!
//! A *case* is a row of [`Sequences`], and an *event* is one of its tokens.
//!
//! | To | Use |
//! |---|---|
//! | find how long cases take, or split them by time | [`Log`] |
//! | find which activity follows which, and after what wait | [`ProcessMap`] |
//! | turn long waits into tokens | [`Log::with_wait_tokens`] |
//! | cut cases as they were while they ran | [`Prefixes`], [`Thinned`] |
//! | predict the next event | [`ContextTree`] |
//! | find an event that gives a label away | [`Giveaway`] |
//! | read and write lengths of time | [`Span`] |
//!
//! ```
//! use seqlore_events::{Log, ProcessMap, Sequences, Time, TimeScale, Times};
//!
//! let (alphabet, rows) = Sequences::from_words(["open close", "open close"]);
//! let ends = [0, 60, 10, 30].map(|whole| Time { whole, nanos: 0 }).to_vec();
//! let times = Times { scale: TimeScale::Utc, ends, starts: None };
//! assert_eq!(Log::new(&rows, &times)?.duration(0), Some(60.0));
//!
//! let map = ProcessMap::new(&rows, Some(&times), None)?;
//! assert_eq!(alphabet.token(map.steps[0].to), "close");
//! assert_eq!(map.steps[0].wait.map(|wait| wait.median), Some(40.0));
//! # Ok::<(), seqlore_events::Error>(())
//! ```

mod context_tree;
mod dot;
mod giveaway;
mod log;
mod prefixes;
mod process_map;
mod span;
mod summary;
mod thinning;
mod waits;

pub use context_tree::{ContextTree, ContextTreeModel};
pub use giveaway::Giveaway;
pub use log::{Log, TimeSplit};
pub use prefixes::{Prefix, Prefixes};
pub use process_map::{Activity, ProcessMap, Step, are_states};
pub use span::{Span, span_text, time_text};
pub use summary::Summary;
pub use thinning::{Thinned, thin};

#[doc(no_inline)]
pub use seqlore_core::{
    Alphabet, Classifier, Context, Error, Predict, Result, Sequences, Symbol, Time, TimeScale,
    Times,
};
