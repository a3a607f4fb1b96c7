//! A beam search for the tests that tell labels apart, among lengths, durations, alternative
//! tokens, gapped patterns, contiguous ones and their positions. It follows what discriminates,
//! however rare.

mod alternatives;
mod patterns;
mod positions;
mod ranges;
mod rating;

use seqlore_core::{Context, Result};

use self::ranges::{Observation, Ranges};
use self::rating::Rating;
pub(crate) use self::rating::{Goal, Rater, contrast};
use crate::{Gaps, Statistic, Test};

/// A smaller quality is rounding.
const NEGLIGIBLE: f64 = 1e-9;

pub(crate) struct Search<'a> {
    pub(crate) rater: &'a Rater<'a>,
    /// Gapped patterns of one length that are extended.
    pub(crate) gapped_beam: usize,
    /// Contiguous patterns of one length that are extended.
    pub(crate) contiguous_beam: usize,
    /// Tests kept for each label, and each kind of test.
    pub(crate) shortlist: usize,
}

/// A test with its rating after discounts.
#[derive(Clone)]
pub(crate) struct Candidate {
    pub(crate) test: Test,
    pub(crate) rating: Rating,
}

/// The best tests of one kind for each label.
struct Shortlists {
    by_label: Vec<Vec<Candidate>>,
    length: usize,
    /// The quality to beat: each label's best for contrasts, and the best of all for a split.
    records: Vec<f64>,
}

impl Shortlists {
    fn new(search: &Search) -> Self {
        let labels = search.rater.sizes.len();
        let records = vec![NEGLIGIBLE; if search.rater.goal == Goal::Split { 1 } else { labels }];
        Self { by_label: vec![Vec::new(); labels], length: search.shortlist, records }
    }

    /// Whether a narrower test than this one might set a record.
    fn is_promising(&self, rating: &Rating) -> bool {
        rating.optimistic > self.records[rating.label.min(self.records.len() - 1)]
    }

    /// The first of equal tests stays, so offer them in a fixed order.
    fn offer(&mut self, rating: Rating, test: impl FnOnce() -> Test) {
        let list = &mut self.by_label[rating.label];
        let place = list.partition_point(|kept| kept.rating.quality >= rating.quality);
        if place < self.length && rating.quality > NEGLIGIBLE {
            list.insert(place, Candidate { test: test(), rating });
            list.truncate(self.length);
            let record = rating.label.min(self.records.len() - 1);
            self.records[record] = self.records[record].max(rating.quality);
        }
    }
}

impl Search<'_> {
    /// The shortlisted tests, the best first.
    pub(crate) fn run(&self, context: &Context) -> Result<Vec<Candidate>> {
        let mut holders = self.holders();
        let alternatives = (self.rater.goal == Goal::Split).then(|| self.alternatives(&holders));
        let counts = self.counts(&mut holders);
        let mut positions = Ranges::new(self);
        let records = &counts.records;
        let (gapped, contiguous) = rayon::join(
            || self.patterns(Gaps::ANY, records, None, context),
            || self.patterns(Gaps::ADJACENT, records, Some(&mut positions), context),
        );
        let mut candidates = Vec::new();
        for lists in [counts, contiguous?, gapped?, positions.lists].into_iter().chain(alternatives)
        {
            candidates.extend(lists.by_label.into_iter().flatten());
        }
        candidates.sort_by(|a, b| b.rating.quality.total_cmp(&a.rating.quality));
        Ok(candidates)
    }

    /// For each symbol, its count in each row that holds it.
    fn holders(&self) -> Vec<Vec<Observation>> {
        let rows = &self.rater.data.rows;
        let mut holders: Vec<Vec<Observation>> = vec![Vec::new(); rows.symbol_bound()];
        for (row, symbols) in (0..).zip(rows) {
            for run in symbols.chunk_by(|a, b| a == b) {
                let holders = &mut holders[run[0] as usize];
                match holders.last_mut() {
                    Some(last) if last.row == row => last.value += run.len() as u32,
                    _ => holders.push(Observation { value: run.len() as u32, row }),
                }
            }
        }
        holders
    }

    /// Tests of a row's length, and of the presence and count of each symbol.
    fn counts(&self, holders: &mut [Vec<Observation>]) -> Shortlists {
        let mut ranges = Ranges::new(self);
        let rows = (0..).zip(&self.rater.data.rows);
        let lengths = rows.map(|(row, symbols)| Observation { value: symbols.len() as u32, row });
        ranges.offer(&Statistic::Length, &mut Vec::from_iter(lengths));
        for (state, holders) in (0..).zip(holders) {
            if !holders.is_empty() {
                let presence = ranges.tally.rate_rows(holders.iter().map(|it| it.row as usize));
                ranges.lists.offer(presence, || Test::Gapped(vec![state]));
                ranges.offer(&Statistic::Count(state), holders);
            }
        }
        ranges.lists
    }
}
