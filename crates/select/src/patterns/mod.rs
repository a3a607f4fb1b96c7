//! Selectors whose references are patterns. Compare rows with them by a
//! [`PatternSimilarity`](seqlore_mining::PatternSimilarity).

mod mined;
mod misere;

pub use mined::MinedPatterns;
pub use misere::Misere;
