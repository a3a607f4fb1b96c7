//! Tests of where in a row a contiguous pattern stands.

use seqlore_core::Symbol;

use super::ranges::{Observation, Ranges};
use crate::index::{Cursor, Index};
use crate::{Statistic, Test};

impl Ranges<'_> {
    /// Offers tests of the first and last match of `pattern`, all of whose matches are `cursors`,
    /// and for a single symbol of each position too.
    pub(super) fn offer_positions(
        &mut self,
        pattern: &[Symbol],
        cursors: &[Cursor],
        index: &Index,
    ) {
        let before = |&cursor: &Cursor| Observation {
            value: (index.tokens_up_to(cursor) - pattern.len()) as u32,
            row: cursor.row,
        };
        let after = |&cursor: &Cursor| Observation {
            value: index.tokens_after(cursor) as u32,
            row: cursor.row,
        };
        let (mut firsts, mut lasts) = (Vec::new(), Vec::new());
        for in_one_row in cursors.chunk_by(|a, b| a.row == b.row) {
            firsts.extend(in_one_row.first().map(before));
            lasts.extend(in_one_row.last().map(after));
        }
        self.offer(&Statistic::Before(pattern.to_vec()), &mut firsts);
        self.offer(&Statistic::After(pattern.to_vec()), &mut lasts);

        let &[state] = pattern else { return };
        let mut matches: Vec<Observation> = cursors.iter().map(before).collect();
        matches.sort_by_key(|observation| observation.value);
        for at_one_place in matches.chunk_by(|a, b| a.value == b.value) {
            let test = Test::At { state, place: at_one_place[0].value as usize };
            let rating = self.tally.rate_rows(at_one_place.iter().map(|it| it.row as usize));
            self.keep(rating.discounted(self.rater.goal.discount(&test)), test);
        }
    }
}
