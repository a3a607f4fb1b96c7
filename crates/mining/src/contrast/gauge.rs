//! The shares that a description reports.

use std::borrow::Cow;

use rayon::prelude::*;
use seqlore_core::{Context, Examples, labels};

use super::choice::Marker;
use super::{Contrast, LEAST_DIFFERENCE};
use crate::Test;
use crate::sample::Budget;

/// The tokens that may be read to measure all the tests outside their labels.
const MEASURE_TOKENS: usize = 100_000_000;

/// Measures tests on more rows than they were found on.
pub(super) struct Gauge<'a> {
    data: &'a Examples,
    members: Vec<Vec<usize>>,
    /// The rows for the share outside, unless the search has already seen as many.
    outside: Option<Cow<'a, Examples>>,
    is_estimated: bool,
}

impl<'a> Gauge<'a> {
    pub(super) fn new(
        data: &'a Examples,
        searched: &Examples,
        tests: usize,
        context: &Context,
    ) -> Self {
        let tokens = MEASURE_TOKENS / tests.max(1);
        let budget = Budget { tokens, fewest_rows: 1, most_rows: usize::MAX };
        let is_larger = tokens > searched.rows.token_count();
        let outside = is_larger.then(|| budget.sample(data, &context.derive("contrasts", 1)));
        let is_estimated = outside.as_deref().unwrap_or(searched).rows.len() < data.rows.len();
        Self { data, members: members(data), outside, is_estimated }
    }

    pub(super) fn inside(&self, test: &Test, label: usize) -> f64 {
        share(test, self.data, &self.members[label])
    }

    /// The contrast, if it holds up.
    pub(super) fn measure(&self, found: &Marker, label: usize) -> Option<Contrast> {
        let (test, outside) = match &self.outside {
            None => (found.test.clone(), found.outside),
            Some(data) => {
                let test = self.tightened(&found.test, label);
                let others = (0..data.rows.len()).filter(|&row| data.labels[row] != label);
                let outside = share(&test, data, &Vec::from_iter(others));
                (test, outside)
            }
        };
        let inside = self.inside(&test, label);
        let contrast = Contrast { test, inside, outside, estimated: self.is_estimated };
        ((inside - outside).abs() >= LEAST_DIFFERENCE).then_some(contrast)
    }

    /// The search puts a bound halfway between two groups. A description says more if the bound is
    /// where the label's own rows end.
    fn tightened(&self, test: &Test, label: usize) -> Test {
        let Test::Between { statistic, least, most } = test else { return test.clone() };
        let values =
            self.members[label].iter().filter_map(|&row| statistic.of(&self.data.rows[row]));
        let passing: Vec<usize> =
            values.filter(|value| (*least..=most.unwrap_or(usize::MAX)).contains(value)).collect();
        let (Some(&lowest), Some(&highest)) = (passing.iter().min(), passing.iter().max()) else {
            return test.clone();
        };
        let least = if *least > 0 { lowest } else { 0 };
        Test::Between { statistic: statistic.clone(), least, most: most.and(Some(highest)) }
    }
}

/// The rows of each label, whether or not it has any.
pub(super) fn members(data: &Examples) -> Vec<Vec<usize>> {
    let mut members = labels::members(&data.labels);
    members.resize(data.classes, Vec::new());
    members
}

pub(super) fn share(test: &Test, data: &Examples, rows: &[usize]) -> f64 {
    let passes = rows.par_iter().with_min_len(256).with_max_len(4096);
    let passes: Vec<bool> = passes.map(|&row| test.matches(&data.rows[row])).collect();
    let (mut hits, mut total) = (0.0, 0.0);
    for (&row, passes) in rows.iter().zip(passes) {
        hits += if passes { data.weights[row] } else { 0.0 };
        total += data.weights[row];
    }
    hits / total.max(f64::MIN_POSITIVE)
}
