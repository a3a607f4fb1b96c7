//! The bit-parallel engine behind LCS and Levenshtein.
//!
//! One sequence is the *pattern*, with a bit for each symbol; the other, the *text*, is read a
//! symbol at a time. A [`Recurrence`] says what a text symbol does to the bits. It runs in three
//! layouts: a pattern in each SIMD lane (`pack`), one long pattern across all lanes (`wide`), and
//! one short pattern in ordinary words (`pair`). Two more compute only the cells near the diagonal,
//! with a text in each lane (`band`) or a pattern in each (`packed_band`).

mod band;
mod pack;
mod packed_band;
mod pair;
mod recurrence;
mod scorer;
mod sieve;
mod texts;
mod wide;
pub(crate) mod window;

pub(crate) use band::Pattern;
pub(crate) use packed_band::{PackedBand, packed_band};
pub(crate) use pair::{best_split, common_ends, count, count_by_table};
pub(crate) use recurrence::{Common, Edits, Recurrence};
pub(crate) use scorer::prepare;
