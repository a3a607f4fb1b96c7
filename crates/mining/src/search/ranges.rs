//! The best thresholds on a [`Statistic`], in one pass over its sorted values.

use std::ops::Range;

use super::rating::{Rater, Rating, Tally};
use super::{Goal, Search, Shortlists};
use crate::{Statistic, Test};

/// The value of a statistic in one row.
#[derive(Clone, Copy)]
pub(super) struct Observation {
    pub(super) value: u32,
    pub(super) row: u32,
}

/// Collects the tests of statistics.
pub(super) struct Ranges<'a> {
    pub(super) rater: &'a Rater<'a>,
    pub(super) lists: Shortlists,
    pub(super) tally: Tally<'a>,
    /// The quality that a test must exceed to be kept.
    pub(super) floor: f64,
    /// For each label, blank between statistics.
    scans: Vec<Scan>,
}

/// A place between two sorted observations, as one label sees it.
#[derive(Clone, Copy, Default)]
struct Cut {
    /// The number of observations before it.
    at: usize,
    /// Their weight within the label, and in all.
    hits: f64,
    all_hits: f64,
    /// Their share of the label less their share of the other rows.
    excess: f64,
}

/// Kadane's scan for the run of observations in which a label's excess rises most.
#[derive(Clone, Copy, Default)]
struct Scan {
    hits: f64,
    lowest: Cut,
    highest: Cut,
    best: [Cut; 2],
}

impl<'a> Ranges<'a> {
    pub(super) fn new(search: &Search<'a>) -> Self {
        let rater = search.rater;
        let scans = vec![Scan::default(); rater.sizes.len()];
        Self { rater, lists: Shortlists::new(search), tally: Tally::new(rater), floor: 0.0, scans }
    }

    /// Offers the best tests that some of the `observations` pass, but not all, and no other row.
    pub(super) fn offer(&mut self, statistic: &Statistic, observations: &mut [Observation]) {
        observations.sort_by_key(|observation| observation.value);
        match self.rater.goal {
            Goal::Split => self.offer_splits(statistic, observations),
            Goal::Contrast => self.offer_contrasts(statistic, observations),
        }
    }

    /// The best lower bound and, for a position, the best upper one.
    fn offer_splits(&mut self, statistic: &Statistic, sorted: &[Observation]) {
        let groups = || sorted.chunk_by(|a, b| a.value == b.value);
        if let Some((rating, count)) = self.best_start(groups().rev()) {
            self.offer_run(statistic, sorted, sorted.len() - count..sorted.len(), rating);
        }
        if let Statistic::Before(_) | Statistic::After(_) = statistic
            && let Some((rating, count)) = self.best_start(groups())
        {
            self.offer_run(statistic, sorted, 0..count, rating);
        }
    }

    /// Adds all groups but the last, and gives the best rating on the way with its number of rows.
    fn best_start<'o>(
        &mut self,
        mut groups: impl DoubleEndedIterator<Item = &'o [Observation]>,
    ) -> Option<(Rating, usize)> {
        let mut best: Option<(Rating, usize)> = None;
        let mut count = 0;
        groups.next_back();
        for group in groups {
            group.iter().for_each(|observation| self.tally.add(observation.row as usize));
            count += group.len();
            let rating = self.tally.rate();
            if best.is_none_or(|(best, _)| rating.quality >= best.quality) {
                best = Some((rating, count));
            }
        }
        self.tally.clear();
        best
    }

    /// For each label, the best of its best lower bound, upper bound and range.
    fn offer_contrasts(&mut self, statistic: &Statistic, sorted: &[Observation]) {
        let rater = self.rater;
        let (labels, end) = self.scan(sorted);
        for label in labels {
            let Scan { hits, lowest, highest, best } = std::mem::take(&mut self.scans[label]);
            let (start, end) = (Cut::default(), Cut { hits, ..end });
            let runs = [[lowest, end], [start, highest], best].into_iter();
            let rated = runs
                .filter(|[from, to]| (1..sorted.len()).contains(&(to.at - from.at)))
                .map(|[from, to]| {
                    let (hits, all_hits) = (to.hits - from.hits, to.all_hits - from.all_hits);
                    let test = test_of(statistic, sorted, from.at..to.at, rater);
                    let rating = rater.rate_contrast(label, hits, all_hits);
                    (rating.discounted(rater.goal.discount(&test)), test)
                });
            let best = rated
                .reduce(|best, next| if next.0.quality > best.0.quality { next } else { best });
            if let Some((rating, test)) = best {
                self.keep(rating, test);
            }
        }
    }

    /// Fills the scans of the labels that occur, and gives those labels and the last cut. A label's
    /// best run starts and ends at values of its own, so each row is visited a fixed number of times.
    fn scan(&mut self, sorted: &[Observation]) -> (Vec<usize>, Cut) {
        let rater = self.rater;
        let label_of = |observation: &Observation| rater.data.labels[observation.row as usize];
        let cut = |label: usize, hits: f64, place: Cut| {
            let (inside, outside) = rater.shares(label, hits, place.all_hits);
            Cut { hits, excess: inside - outside, ..place }
        };
        let mut labels = Vec::new();
        let mut place = Cut::default();
        for group in sorted.chunk_by(|a, b| a.value == b.value) {
            for label in group.iter().map(label_of) {
                let scan = &mut self.scans[label];
                let before = cut(label, scan.hits, place);
                if before.excess < scan.lowest.excess {
                    scan.lowest = before;
                }
            }
            for observation in group {
                let (label, weight) =
                    (label_of(observation), rater.data.weights[observation.row as usize]);
                if self.scans[label].hits == 0.0 {
                    labels.push(label);
                }
                self.scans[label].hits += weight;
                place.all_hits += weight;
                place.at += 1;
            }
            for label in group.iter().map(label_of) {
                let scan = &mut self.scans[label];
                let after = cut(label, scan.hits, place);
                if after.excess > scan.highest.excess {
                    scan.highest = after;
                }
                if after.excess - scan.lowest.excess > scan.best[1].excess - scan.best[0].excess {
                    scan.best = [scan.lowest, after];
                }
            }
        }
        (labels, place)
    }

    fn offer_run(
        &mut self,
        statistic: &Statistic,
        sorted: &[Observation],
        run: Range<usize>,
        rating: Rating,
    ) {
        let test = test_of(statistic, sorted, run, self.rater);
        self.keep(rating.discounted(self.rater.goal.discount(&test)), test);
    }

    pub(super) fn keep(&mut self, rating: Rating, test: Test) {
        if rating.quality > self.floor {
            self.lists.offer(rating, || test);
        }
    }
}

/// The simplest test that a `run` of the `sorted` observations passes, and no other row.
fn test_of(
    statistic: &Statistic,
    sorted: &[Observation],
    run: Range<usize>,
    rater: &Rater,
) -> Test {
    // Halfway to the next value is the safest bound for new rows.
    let halfway = |at: usize| sorted[at - 1].value.midpoint(sorted[at].value) as usize;
    let least = if run.start > 0 { halfway(run.start) + 1 } else { 0 };
    let most = (run.end < sorted.len()).then(|| halfway(run.end));
    match (statistic, least, most) {
        (&Statistic::Count(state), at_least @ 1.., None) => Test::Duration { state, at_least },
        (Statistic::Count(_), 0, _) if sorted.len() < rater.data.rows.len() => {
            Test::Between { statistic: statistic.clone(), least: 1, most }
        }
        _ => Test::Between { statistic: statistic.clone(), least, most },
    }
}
