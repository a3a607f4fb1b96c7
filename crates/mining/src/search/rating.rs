//! How good a test is.

use seqlore_core::{Examples, Symbol};

use crate::tree::scores::x_log_x;
use crate::{Gaps, Statistic, Test};

/// What each further symbol leaves of a test's quality, so that it has to earn its place.
const SYMBOL_DISCOUNT: f64 = 0.99;
/// Descriptions come from small samples, in which long gapped patterns stand out by chance.
const GAPPED_CONTRAST_DISCOUNT: f64 = 0.97;
/// A list of alternatives is harder to read than a pattern, and fits chance more easily.
const ALTERNATIVE_DISCOUNT: f64 = 0.97;
/// Long rows hold more of everything, so their length must win a tie with any count or pattern.
const LENGTH_DISCOUNT: f64 = 0.995;
/// A pattern has many places, and one of them stands out by chance.
const POSITION_DISCOUNT: f64 = 0.9;
/// A range that is closed at both ends fits chance more easily than a threshold.
const RANGE_DISCOUNT: f64 = 0.95;
/// Each halving of its precision costs a contrast as much as about seven more symbols do.
const PRECISION_POWER: f64 = 0.1;

/// What makes a test good.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Goal {
    /// Information gain over all labels.
    Split,
    /// The [`contrast`] of one label with the other rows.
    Contrast,
}

impl Goal {
    /// What is left of `test`'s quality after the discount for its complexity.
    pub(crate) fn discount(self, test: &Test) -> f64 {
        let placed = |pattern: &[Symbol]| {
            POSITION_DISCOUNT * self.pattern_discount(Gaps::ADJACENT, pattern.len())
        };
        match test {
            Test::Gapped(pattern) => self.pattern_discount(Gaps::ANY, pattern.len()),
            Test::Contiguous(pattern) => self.pattern_discount(Gaps::ADJACENT, pattern.len()),
            Test::Duration { .. } => SYMBOL_DISCOUNT,
            Test::AnyOf(tokens) => ALTERNATIVE_DISCOUNT.powi(tokens.len() as i32 - 1),
            Test::At { .. } => POSITION_DISCOUNT,
            Test::Between { statistic, least, most } => {
                let ends = if *least > 0 && most.is_some() { RANGE_DISCOUNT } else { 1.0 };
                ends * match statistic {
                    Statistic::Length => LENGTH_DISCOUNT,
                    Statistic::Count(_) => SYMBOL_DISCOUNT,
                    Statistic::Before(pattern) | Statistic::After(pattern) => placed(pattern),
                }
            }
        }
    }

    pub(super) fn pattern_discount(self, gaps: Gaps, length: usize) -> f64 {
        let is_steep = self == Self::Contrast && gaps == Gaps::ANY;
        (if is_steep { GAPPED_CONTRAST_DISCOUNT } else { SYMBOL_DISCOUNT }).powi(length as i32 - 1)
    }
}

/// How well a test marks a label that has the share `prior` of all rows, from 0 to 1.
///
/// It is the difference between the shares that pass, times a small power of the precision. One per
/// cent of a thousand other clusters is ten of them, which the difference alone would hardly see.
pub(crate) fn contrast(inside: f64, outside: f64, prior: f64) -> f64 {
    if inside <= outside {
        return 0.0;
    }
    let precision = prior * inside / (prior * inside + (1.0 - prior) * outside);
    (inside - outside) * precision.powf(PRECISION_POWER)
}

#[derive(Clone, Copy)]
pub(crate) struct Rating {
    /// The label that the test speaks for.
    pub(crate) label: usize,
    pub(crate) quality: f64,
    /// The optimistic estimate: about the best quality of a test that passes some of these rows.
    pub(super) optimistic: f64,
    /// The share of the other labels' rows that pass.
    pub(crate) outside: f64,
}

impl Rating {
    pub(super) fn discounted(self, discount: f64) -> Self {
        Self { quality: self.quality * discount, optimistic: self.optimistic * discount, ..self }
    }
}

/// Labelled rows, and what is sought in them.
pub(crate) struct Rater<'a> {
    pub(crate) data: &'a Examples,
    pub(super) goal: Goal,
    /// The weight of each label.
    pub(crate) sizes: Vec<f64>,
    pub(crate) total: f64,
    size_terms: Vec<f64>,
}

impl<'a> Rater<'a> {
    pub(crate) fn new(data: &'a Examples, goal: Goal) -> Self {
        let sizes = data.sizes();
        let size_terms = sizes.iter().map(|&size| x_log_x(size)).collect();
        Self { data, goal, total: sizes.iter().sum(), sizes, size_terms }
    }

    /// The shares that pass inside and outside `label`, when `hits` of `all_hits` are its own.
    pub(crate) fn shares(&self, label: usize, hits: f64, all_hits: f64) -> (f64, f64) {
        let others = (self.total - self.sizes[label]).max(f64::MIN_POSITIVE);
        (hits / self.sizes[label], ((all_hits - hits) / others).clamp(0.0, 1.0))
    }

    pub(super) fn rate_contrast(&self, label: usize, hits: f64, all_hits: f64) -> Rating {
        let (inside, outside) = self.shares(label, hits, all_hits);
        let quality = contrast(inside, outside, self.sizes[label] / self.total);
        Rating { label, quality, optimistic: inside, outside }
    }
}

/// The hits of one test by label, in time linear in the labels that it hits.
#[derive(Clone)]
pub(super) struct Tally<'a> {
    rater: &'a Rater<'a>,
    hits: Vec<f64>,
    touched: Vec<usize>,
}

impl<'a> Tally<'a> {
    pub(super) fn new(rater: &'a Rater) -> Self {
        Self { rater, hits: vec![0.0; rater.sizes.len()], touched: Vec::new() }
    }

    pub(super) fn add(&mut self, row: usize) {
        let label = self.rater.data.labels[row];
        if self.hits[label] == 0.0 {
            self.touched.push(label);
        }
        self.hits[label] += self.rater.data.weights[row];
    }

    pub(super) fn clear(&mut self) {
        self.touched.drain(..).for_each(|label| self.hits[label] = 0.0);
    }

    /// The rating of a test that just these `rows` pass. The tally must be clear, and stays so.
    pub(super) fn rate_rows(&mut self, rows: impl Iterator<Item = usize>) -> Rating {
        rows.for_each(|row| self.add(row));
        let rating = self.rate();
        self.clear();
        rating
    }

    /// The test speaks for the label with the largest share of hits.
    pub(super) fn rate(&self) -> Rating {
        let Rater { sizes, size_terms, total, .. } = self.rater;
        let (mut label, mut share, mut all_hits) = (0, 0.0, 0.0);
        for &other in &self.touched {
            all_hits += self.hits[other];
            if self.hits[other] > share * sizes[other] {
                label = other;
                share = self.hits[other] / sizes[other];
            }
        }
        if self.rater.goal == Goal::Contrast {
            return self.rater.rate_contrast(label, self.hits[label], all_hits);
        }
        // Each label's term is its weight times the entropy of passing within it.
        let split = |hits: f64| x_log_x(*total) - x_log_x(hits) - x_log_x(total - hits);
        let (mut within, mut leading_within, mut leading_hits) = (0.0, 0.0, 0.0);
        for &other in &self.touched {
            let hits = self.hits[other];
            let term = size_terms[other] - x_log_x(hits) - x_log_x(sizes[other] - hits);
            within += term;
            if other == label || hits * total > all_hits * sizes[other] {
                leading_within += term;
                leading_hits += hits;
            }
        }
        let quality = (split(all_hits) - within) / total;
        let optimistic = quality.max((split(leading_hits) - leading_within) / total);
        let (_, outside) = self.rater.shares(label, self.hits[label], all_hits);
        Rating { label, quality, optimistic, outside }
    }
}
