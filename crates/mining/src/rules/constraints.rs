//! The constraints and discriminative functions of *Reference-Based Sequence Classification*.

use seqlore_core::{Error, Result, Symbol};
use seqlore_stats::chi_squared;

use super::{Level, Rule};
use crate::Gaps;
use crate::sample::Labelled;

/// A condition on a pattern and a class. Where the paper has two classes, the second is all the
/// other rows. Supports are shares of a class, and DF stands for discriminative function.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Constraint {
    /// No symbol occurs twice in the pattern (constraint 4).
    Unique,
    /// Confidence is at least the class's share of the rows (constraint 6).
    NotRedundant,
    /// Confidence is at least this.
    Confidence(f64),
    /// Support times cohesion is at least this (constraint 7). Cohesion is the pattern's length
    /// over the mean of its shortest matches in the class.
    Interestingness(f64),
    /// The pattern's [`Level`] is positive (constraint 8).
    Level,
    /// Support is above this in the class, and not in the rest (DF 1).
    FrequentOnlyInClass(f64),
    /// The mean number of disjoint matches is above this in the class, and not in the rest (DF 2).
    RepeatedOnlyInClass(f64),
    /// Support in the class exceeds that in the rest by at least this (DF 3).
    SupportDifference(f64),
    /// The sum of squares of the numbers of disjoint matches between the class and the rest, over
    /// that within them, is at least this (DF 4).
    FRatio(f64),
    /// Support in the class is at least so many times that in the rest (the first half of DF 5).
    GrowthRate(f64),
    /// All of DF 5.
    Conditional {
        /// The least growth rate.
        min_growth: f64,
        /// The least ratio of that rate to the rate of any sub-pattern that is itself a rule.
        min_gain: f64,
    },
    /// The pattern is commoner in the class, with a chi-squared p-value of at most this (DF 6).
    ChiSquared(f64),
}

impl Constraint {
    /// The name of its threshold, that threshold, and the largest that makes sense.
    fn threshold(&self) -> Option<(&'static str, f64, f64)> {
        Some(match *self {
            Self::Unique | Self::NotRedundant | Self::Level => return None,
            Self::Confidence(least) => ("min-confidence", least, 1.0),
            Self::Interestingness(least) => ("min-interest", least, 1.0),
            Self::FrequentOnlyInClass(share) => ("min-support", share, 1.0),
            Self::RepeatedOnlyInClass(count) => ("min-count", count, f64::MAX),
            Self::SupportDifference(least) => ("min-difference", least, 1.0),
            Self::FRatio(least) => ("min-f-ratio", least, f64::MAX),
            Self::GrowthRate(min_growth) | Self::Conditional { min_growth, .. } => {
                ("min-growth", min_growth, f64::MAX)
            }
            Self::ChiSquared(alpha) => ("alpha", alpha, 1.0),
        })
    }

    pub(super) fn check(&self) -> Result<()> {
        let gain = match *self {
            Self::Conditional { min_gain, .. } => Some(("min-gain", min_gain, f64::MAX)),
            _ => None,
        };
        for (name, value, most) in self.threshold().into_iter().chain(gain) {
            if !(0.0..=most).contains(&value) {
                let range = if most == 1.0 { "from 0 to 1" } else { "finite and at least 0" };
                return Err(Error::parameter(name, format!("it must be {range}")));
            }
        }
        Ok(())
    }

    /// What to change when no pattern gets past it.
    pub(super) fn advice(&self) -> String {
        let verb = match self {
            Self::ChiSquared(_) => "raise",
            Self::FrequentOnlyInClass(_) | Self::RepeatedOnlyInClass(_) => "change",
            _ => "lower",
        };
        match self.threshold() {
            Some((name, value, _)) => format!("{verb} {name} from {value}, or raise max-length"),
            None => "lower min-support".to_owned(),
        }
    }

    pub(super) fn holds(&self, evidence: &Evidence, level: &Level) -> bool {
        let Evidence { pattern, hits, sizes, .. } = *evidence;
        let [inside, outside] = evidence.supports();
        match *self {
            Self::Unique => (1..pattern.len()).all(|at| !pattern[..at].contains(&pattern[at])),
            Self::NotRedundant => inside >= outside,
            Self::Confidence(least) => reaches(evidence.confidence(), least),
            Self::Interestingness(least) => evidence.interestingness(least).is_some(),
            Self::Level => level.rate(pattern, &evidence.holders.by_class) > 0.0,
            Self::FrequentOnlyInClass(share) => inside > share && outside <= share,
            Self::RepeatedOnlyInClass(count) => {
                let [inside, outside] = evidence.occurrences().0;
                inside > count && outside <= count
            }
            Self::SupportDifference(least) => reaches(inside - outside, least),
            Self::FRatio(least) => {
                let (means, within) = evidence.occurrences();
                let between = (sizes[0] + sizes[1]) * ((means[0] - means[1]) / 2.0).powi(2);
                between > 0.0 && reaches(between, least * within)
            }
            Self::GrowthRate(min_growth) | Self::Conditional { min_growth, .. } => {
                reaches(inside / outside, min_growth)
            }
            Self::ChiSquared(alpha) => {
                let misses = [0, 1].map(|side| (sizes[side] - hits[side]).max(0.0));
                inside > outside && chi_squared(&[hits, misses]).is_ok_and(|test| test.p <= alpha)
            }
        }
    }
}

/// Forgives rounding, so that 0.3 over 0.1 reaches 3.
fn reaches(value: f64, least: f64) -> bool {
    value >= least * (1.0 - 1e-12)
}

/// The rows that hold a pattern, weighed once for all the classes in which it is frequent.
pub(super) struct Holders<'a> {
    rows: &'a [usize],
    by_class: Vec<f64>,
    weight: f64,
    /// The weight of these and all other rows.
    total: f64,
}

impl<'a> Holders<'a> {
    pub(super) fn new(rows: &'a [usize], data: &Labelled) -> Self {
        let mut by_class = vec![0.0; data.sizes.len()];
        rows.iter().for_each(|&row| by_class[data.labels[row]] += data.weights[row]);
        Self { rows, weight: by_class.iter().sum(), by_class, total: data.total() }
    }
}

/// A pattern with the rows that hold it, seen from one class. Pairs are the class, then the rest.
pub(super) struct Evidence<'a> {
    pattern: &'a [Symbol],
    gaps: Gaps,
    class: usize,
    holders: &'a Holders<'a>,
    data: &'a Labelled,
    hits: [f64; 2],
    sizes: [f64; 2],
}

impl<'a> Evidence<'a> {
    pub(super) fn new(
        pattern: &'a [Symbol],
        gaps: Gaps,
        class: usize,
        holders: &'a Holders<'a>,
        data: &'a Labelled,
    ) -> Self {
        let hits = [holders.by_class[class], holders.weight - holders.by_class[class]];
        let sizes = [data.sizes[class], (holders.total - data.sizes[class]).max(f64::MIN_POSITIVE)];
        Self { pattern, gaps, class, holders, data, hits, sizes }
    }

    pub(super) fn rule(&self) -> Rule {
        let [support, outside] = self.supports();
        let (class, confidence, growth_rate) = (self.class, self.confidence(), support / outside);
        Rule { pattern: self.pattern.to_vec(), class, support, confidence, growth_rate }
    }

    fn supports(&self) -> [f64; 2] {
        [0, 1].map(|side| self.hits[side] / self.sizes[side])
    }

    fn confidence(&self) -> f64 {
        self.hits[0] / (self.hits[0] + self.hits[1])
    }

    /// The holders that are of the class.
    pub(super) fn own_rows(&self) -> impl Iterator<Item = usize> {
        self.holders.rows.iter().copied().filter(|&row| self.data.labels[row] == self.class)
    }

    /// Support times cohesion, or `None` as soon as that is sure to be below `least`.
    pub(super) fn interestingness(&self, least: f64) -> Option<f64> {
        let scale = self.supports()[0] * self.pattern.len() as f64 * self.hits[0];
        let windows = self.own_rows().try_fold(0.0, |windows, row| {
            let window = self.gaps.shortest_window(self.pattern, &self.data.rows[row])?;
            Some(windows + window as f64 * self.data.weights[row])
                .filter(|windows| reaches(scale / windows, least))
        })?;
        Some(scale / windows)
    }

    /// The mean numbers of disjoint matches, and the sum of squares around those means.
    fn occurrences(&self) -> ([f64; 2], f64) {
        let (mut sums, mut squares) = ([0.0; 2], 0.0);
        for &row in self.holders.rows {
            let count = self.gaps.count_disjoint(self.pattern, &self.data.rows[row]) as f64;
            sums[usize::from(self.data.labels[row] != self.class)] +=
                self.data.weights[row] * count;
            squares += self.data.weights[row] * count * count;
        }
        let means = [0, 1].map(|side| sums[side] / self.sizes[side]);
        (means, (squares - sums[0] * means[0] - sums[1] * means[1]).max(0.0))
    }
}
