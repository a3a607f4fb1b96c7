//! Tests that ask for any one of a few tokens. No single pattern covers a topic in text, or a
//! group that several rare events mark.

use seqlore_core::Symbol;

use super::ranges::Observation;
use super::rating::Tally;
use super::{Search, Shortlists};
use crate::Test;

const MOST_TOKENS: usize = 8;
/// The labels, and the tokens of each, that are tried.
const LABELS: usize = 8;
const TOKENS: usize = 64;
/// A token must bring in this many rows, or it only names single rows.
const FEWEST_ROWS: usize = 3;

impl Search<'_> {
    /// For each of the most promising labels, the tokens that it gains most by, taken greedily.
    pub(super) fn alternatives(&self, holders: &[Vec<Observation>]) -> Shortlists {
        let mut tally = Tally::new(self.rater);
        let mut by_label = vec![Vec::new(); self.rater.sizes.len()];
        for (token, rows) in (0..).zip(holders).filter(|(_, rows)| rows.len() >= FEWEST_ROWS) {
            let rating = tally.rate_rows(rows.iter().map(|holder| holder.row as usize));
            by_label[rating.label].push((rating.quality, token));
        }
        by_label.retain(|tokens| tokens.len() > 1);
        by_label.iter_mut().for_each(|tokens| tokens.sort_by(|a, b| b.0.total_cmp(&a.0)));
        by_label.sort_by(|a, b| b[0].0.total_cmp(&a[0].0));

        let mut lists = Shortlists::new(self);
        for tokens in by_label.iter().take(LABELS) {
            let tokens: Vec<Symbol> = tokens.iter().take(TOKENS).map(|rated| rated.1).collect();
            self.gather(&tokens, holders, &mut lists);
        }
        lists
    }

    fn gather(&self, tokens: &[Symbol], holders: &[Vec<Observation>], lists: &mut Shortlists) {
        let (mut chosen, mut tally) = (Vec::new(), Tally::new(self.rater));
        let mut passes = vec![false; self.rater.data.rows.len()];
        while chosen.len() < MOST_TOKENS {
            let rows_of =
                |token: Symbol| holders[token as usize].iter().map(|holder| holder.row as usize);
            let with = |&token: &Symbol| {
                let mut wider = tally.clone();
                let added =
                    rows_of(token).filter(|&row| !passes[row]).map(|row| wider.add(row)).count();
                (added >= FEWEST_ROWS).then(|| (wider.rate(), token, wider))
            };
            // Reversed, so that the first of equal tokens wins.
            let best = tokens
                .iter()
                .rev()
                .filter_map(with)
                .max_by(|a, b| a.0.quality.total_cmp(&b.0.quality));
            let Some((rating, token, wider)) = best else { return };
            rows_of(token).for_each(|row| passes[row] = true);
            chosen.push(token);
            tally = wider;
            if chosen.len() > 1 {
                let test = Test::AnyOf(chosen.clone());
                lists.offer(rating.discounted(self.rater.goal.discount(&test)), || test);
            }
        }
    }
}
