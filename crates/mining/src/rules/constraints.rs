//! The constraints and discriminative functions of *Reference-Based Sequence Classification*.

use seqlore_core::{Error, Message, Result, Setting, message};
use seqlore_stats::chi_squared;

use super::Level;
use super::evidence::Evidence;
use crate::matching::Quantity;

/// A condition on a pattern and a class. Where the paper has two classes, the second is all the
/// other rows. Supports are shares of a class, and DF stands for discriminative function.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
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
            Self::Confidence(least) => ("min_confidence", least, 1.0),
            Self::Interestingness(least) => ("min_interest", least, 1.0),
            Self::FrequentOnlyInClass(share) => ("min_support", share, 1.0),
            Self::RepeatedOnlyInClass(count) => ("min_count", count, f64::MAX),
            Self::SupportDifference(least) => ("min_difference", least, 1.0),
            Self::FRatio(least) => ("min_f_ratio", least, f64::MAX),
            Self::GrowthRate(min_growth) | Self::Conditional { min_growth, .. } => {
                ("min_growth", min_growth, f64::MAX)
            }
            Self::ChiSquared(alpha) => ("alpha", alpha, 1.0),
        })
    }

    pub(super) fn check(&self) -> Result<()> {
        let gain = match *self {
            Self::Conditional { min_gain, .. } => Some(("min_gain", min_gain, f64::MAX)),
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
    pub(super) fn advice(&self) -> Message {
        let verb = match self {
            Self::ChiSquared(_) => "raise",
            Self::FrequentOnlyInClass(_) | Self::RepeatedOnlyInClass(_) => "change",
            _ => "lower",
        };
        match self.threshold() {
            Some((name, value, _)) => {
                let rest =
                    message!(format!(" from {value}, or raise "), Setting::named("max_length"));
                message!(verb, " ", Setting::named(name), rest)
            }
            None => message!("lower ", Setting::named("min_support")),
        }
    }

    /// What it must know of the matches, beside which rows have any.
    pub(super) fn needs(&self) -> Option<Quantity> {
        match self {
            Self::Interestingness(_) => Some(Quantity::Window),
            Self::RepeatedOnlyInClass(_) | Self::FRatio(_) => Some(Quantity::Disjoint),
            _ => None,
        }
    }

    pub(super) fn holds(&self, evidence: &Evidence, level: &Level) -> bool {
        let Evidence { pattern, hits, sizes, .. } = *evidence;
        let [inside, outside] = evidence.supports();
        match *self {
            Self::Unique => (1..pattern.len()).all(|at| !pattern[..at].contains(&pattern[at])),
            Self::NotRedundant => inside >= outside,
            Self::Confidence(least) => reaches(evidence.confidence(), least),
            Self::Interestingness(least) => reaches(evidence.interestingness(), least),
            Self::Level => level.rate(pattern, &evidence.hits_by_class()) > 0.0,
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
