//! Which of the search's tests describe each label.

use std::cmp::Reverse;

use rayon::prelude::*;
use seqlore_core::{Examples, Symbol};

use super::gauge::{members, share};
use super::{Contrast, LEAST_DIFFERENCE, WEAKEST};
use crate::index::symbol_supports;
use crate::search::{Candidate, Goal, Rater, contrast};
use crate::{Statistic, Test};

/// What a label's rows hold says more than what they lack.
const ABSENCE_DISCOUNT: f64 = 0.6;
/// How many of the commonest symbols, and of the best widespread tests, are tried on every label.
const WIDESPREAD: usize = 32;
/// Two tests are compared on a label's rows, and on this many times as many others.
const OTHERS_COMPARED: usize = 4;

/// A test that marks a label, as samples show it.
pub(super) struct Marker {
    pub(super) test: Test,
    inside: f64,
    pub(super) outside: f64,
    strength: f64,
}

impl Marker {
    /// Whether `row` is as the label's rows tend to be.
    fn marks(&self, row: &[Symbol]) -> bool {
        self.test.matches(row) == (self.inside > self.outside)
    }
}

pub(super) struct Chooser<'a> {
    rater: &'a Rater<'a>,
    members: Vec<Vec<usize>>,
    /// For each label, the strongest first.
    markers: Vec<Vec<Marker>>,
}

impl<'a> Chooser<'a> {
    /// `candidates` come best first. The few rows that a test was found on flatter it, so it is
    /// rated again on its label's rows in a `larger` sample.
    pub(super) fn new(rater: &'a Rater, candidates: Vec<Candidate>, larger: &Examples) -> Self {
        let mut chooser = Self { rater, members: members(rater.data), markers: Vec::new() };
        let widespread = chooser.widespread(&candidates);
        let mut found: Vec<_> =
            widespread.par_iter().flat_map_iter(|test| chooser.marked_by(test)).collect();
        let larger_members = members(larger);
        let others = candidates.into_par_iter().filter(|it| !widespread.contains(&it.test));
        found.par_extend(others.map(|Candidate { test, rating }| {
            let inside = share(&test, larger, &larger_members[rating.label]);
            (rating.label, chooser.marker(test, inside, rating.outside, rating.label))
        }));

        found
            .retain(|(_, marker)| (marker.inside - marker.outside).abs() >= LEAST_DIFFERENCE / 2.0);
        found.sort_by(|a, b| b.1.strength.total_cmp(&a.1.strength));
        chooser.markers.resize_with(rater.sizes.len(), Vec::new);
        for (label, marker) in found {
            chooser.markers[label].push(marker);
        }
        chooser
    }

    /// The search credits a test to one label. These pass so many rows that they could mark others
    /// too, which pass them or which fail them.
    fn widespread(&self, candidates: &[Candidate]) -> Vec<Test> {
        let rows = &self.rater.data.rows;
        let supports = symbol_supports(rows, &vec![1; rows.len()]);
        let mut symbols: Vec<Symbol> = (0..supports.len() as Symbol).collect();
        symbols.sort_by_key(|&symbol| Reverse(supports[symbol as usize]));
        let mut tests: Vec<Test> =
            symbols.into_iter().take(WIDESPREAD).map(|symbol| Test::Gapped(vec![symbol])).collect();

        // Failing a range or a position says little: there are many ways to do it.
        let is_widespread = |Candidate { test, rating }: &&Candidate| {
            let most_passing = self.rater.sizes[rating.label] / self.rater.total + rating.outside;
            most_passing >= LEAST_DIFFERENCE
                && !matches!(test, Test::Between { .. } | Test::At { .. })
        };
        let found = candidates.iter().filter(is_widespread).take(WIDESPREAD);
        tests.extend(found.map(|candidate| candidate.test.clone()));
        tests.sort();
        tests.dedup();
        tests
    }

    /// What `test` says of each label.
    fn marked_by(&self, test: &Test) -> Vec<(usize, Marker)> {
        let hits = test.hits(self.rater.data);
        let all_hits = hits.iter().sum();
        let mut found = Vec::new();
        for label in (0..hits.len()).filter(|&label| !self.members[label].is_empty()) {
            let (inside, outside) = self.rater.shares(label, hits[label], all_hits);
            let marker = match *test {
                // "At most 4 times" is plainer than "not at least 5 times".
                Test::Duration { state, at_least } if inside < outside => {
                    let (statistic, most) = (Statistic::Count(state), Some(at_least - 1));
                    let test = Test::Between { statistic, least: 0, most };
                    self.marker(test, 1.0 - inside, 1.0 - outside, label)
                }
                _ => self.marker(test.clone(), inside, outside, label),
            };
            found.push((label, marker));
        }
        found
    }

    fn marker(&self, test: Test, inside: f64, outside: f64, label: usize) -> Marker {
        Marker { strength: self.rate(&test, inside, outside, label), test, inside, outside }
    }

    fn rate(&self, test: &Test, inside: f64, outside: f64, label: usize) -> f64 {
        let prior = self.rater.sizes[label] / self.rater.total;
        let is_scarcity =
            matches!(test, Test::Between { statistic: Statistic::Count(_), least: 0, .. });
        let passing =
            contrast(inside, outside, prior) * if is_scarcity { ABSENCE_DISCOUNT } else { 1.0 };
        let failing = contrast(1.0 - inside, 1.0 - outside, prior) * ABSENCE_DISCOUNT;
        passing.max(failing) * Goal::Contrast.discount(test)
    }

    /// How well `found` describes `label`, from 0 to 1.
    pub(super) fn strength(&self, found: &Contrast, label: usize) -> f64 {
        self.rate(&found.test, found.inside, found.outside, label)
    }

    /// All that mark `label`, the strongest first.
    pub(super) fn markers(&self, label: usize) -> &[Marker] {
        &self.markers[label]
    }

    /// Up to `count` of the label's strongest markers, of which none repeats a stronger one.
    pub(super) fn choose(&self, label: usize, count: usize) -> Vec<&Marker> {
        let markers = &self.markers[label];
        let weakest = markers.first().map_or(0.0, |best| WEAKEST * best.strength);
        let rows = self.rows_to_compare_on(label);
        let mut chosen = Vec::new();
        for marker in markers.iter().take_while(|marker| marker.strength >= weakest) {
            if chosen.len() < count
                && !chosen.iter().any(|&other| self.repeats(marker, other, &rows))
            {
                chosen.push(marker);
            }
        }
        chosen
    }

    fn rows_to_compare_on(&self, label: usize) -> Vec<usize> {
        let (own, labels) = (&self.members[label], &self.rater.data.labels);
        let step = (labels.len() / (OTHERS_COMPARED * own.len().max(1))).max(1);
        let others = (0..labels.len()).step_by(step).filter(|&row| labels[row] != label);
        others.chain(own.iter().copied()).collect()
    }

    /// Whether two markers are about the same thing, and the `stronger` one leaves almost nothing
    /// to say or marks mostly the same rows. Every count and pattern is partly about the length.
    fn repeats(&self, marker: &Marker, stronger: &Marker, rows: &[usize]) -> bool {
        let (ours, theirs) = (marker.test.symbols(), stronger.test.symbols());
        let is_length = ours.is_empty() || theirs.is_empty();
        if !is_length && !ours.iter().any(|symbol| theirs.contains(symbol)) {
            return false;
        }
        if (stronger.inside - stronger.outside).abs() > 1.0 - LEAST_DIFFERENCE {
            return true;
        }
        let (mut first, mut second, mut both) = (0, 0, 0);
        for row in rows.iter().map(|&row| &self.rater.data.rows[row]) {
            let [a, b] = [marker, stronger].map(|it| it.marks(row));
            first += usize::from(a);
            second += usize::from(b);
            both += usize::from(a && b);
        }
        4 * both >= 3 * first.min(second)
    }
}
