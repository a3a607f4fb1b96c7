//! Long waits as tokens.

use seqlore_core::{Alphabet, Result, Sequences, Times};

use crate::{Log, Span};

const OPENING: &str = "(wait ";
const CLOSING: &str = "+)";

/// Whether `token` stands for a wait, and so is no event.
pub(crate) fn is_wait(token: &str) -> bool {
    token.starts_with(OPENING) && token.ends_with(CLOSING)
}

impl Log<'_> {
    /// The cases with a token such as `(wait 2d+)` between two events that lie at least one of the
    /// `limits` apart. It names the longest such limit, and has the time at which the wait ended.
    ///
    /// The cases are in the symbols of `alphabet`, which gains the tokens that occur, and is sorted.
    pub fn with_wait_tokens(
        &self,
        limits: &[Span],
        alphabet: &mut Alphabet,
    ) -> Result<(Sequences, Times)> {
        let Times { scale, ends, starts } = self.times;
        let mut tokens = Vec::new();
        for limit in limits {
            tokens.push((limit.on(*scale)?, format!("{OPENING}{limit}{CLOSING}")));
        }
        tokens.sort_by(|a, b| b.0.total_cmp(&a.0));

        let (mut rows, mut row) = (Sequences::new(), Vec::new());
        let (mut new_ends, mut new_starts) = (Vec::new(), Vec::new());
        for case in 0..self.rows.len() {
            for event in self.events(case) {
                let wait = if row.is_empty() { 0.0 } else { self.wait_before(event) };
                if let Some((_, token)) = tokens.iter().find(|it| wait > 0.0 && wait >= it.0) {
                    row.push(alphabet.intern(token));
                    new_ends.push(self.times.starts()[event]);
                    new_starts.extend(starts.as_ref().map(|starts| starts[event]));
                }
                row.push(self.rows.symbols()[event]);
                new_ends.push(ends[event]);
                new_starts.extend(starts.as_ref().map(|starts| starts[event]));
            }
            rows.push_iter(row.drain(..));
        }
        alphabet.sort(&mut rows);
        let starts = starts.as_ref().and(Some(new_starts));
        Ok((rows, Times { scale: *scale, ends: new_ends, starts }))
    }
}
