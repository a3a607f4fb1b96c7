//! Describes sequences of states without comparing them: which states occur when, how they follow
//! one another, and how varied each sequence is.
//!
//! | Call | Gives |
//! |---|---|
//! | [`Summary::new`] | State distributions, mean times, transition rates and the commonest sequences |
//! | [`Description::new`] | A summary of all the rows, and one of each group |
//! | [`indicators`] | Each row's transitions, entropy, turbulence and complexity |
//! | [`modal_sequence`] | The commonest state at each position |
//!
//! The definitions are TraMineR's defaults. A gap is thus no state, and takes part in no figure.
//!
//! ```
//! use seqlore_describe::{Sequences, StateSpace, Summary};
//!
//! let (alphabet, rows) = Sequences::from_words(["school school work", "school work work"]);
//! let summary = Summary::new(&rows, None, StateSpace::of(&rows, None)?)?;
//! let work = alphabet.symbol("work").unwrap();
//! assert_eq!(summary.mean_time[work as usize], 1.5);
//! assert_eq!(summary.means.transitions, 1.0);
//! # Ok::<(), seqlore_describe::Error>(())
//! ```

mod description;
mod distribution;
mod indicators;
mod space;
mod summary;
mod tally;

pub use description::Description;
pub use distribution::{Position, modal_sequence};
pub use indicators::{Indicators, indicators};
#[doc(no_inline)]
pub use seqlore_core::{Alphabet, Error, Result, Sequences, Symbol};
pub use space::StateSpace;
pub use summary::{Summary, Transition, Variant};
