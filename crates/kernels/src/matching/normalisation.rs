//! TraMineR's ways to scale a distance for length.

use std::fmt;
use std::str::FromStr;

use seqlore_core::{Error, Result};
use serde::{Deserialize, Serialize};

/// How an optimal-matching distance `d` is scaled, with TraMineR's names.
///
/// Lengths count as the cost of deleting the whole sequence: `m = |a| × indel`, `n = |b| × indel`.
/// `worst` is the largest distance possible between sequences of those lengths.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Normalisation {
    /// `none`: `d`.
    #[default]
    None,
    /// `maxlength`: `d / max(m, n)`.
    MaxLength,
    /// `gmean`: `1 − (worst − d) / (2 √(m n))`.
    GeometricMean,
    /// `maxdist`: `d / worst`.
    MaxDistance,
    /// `yujianbo`: `2 d / (m + n + d)`, which keeps the triangle inequality.
    YujianBo,
}

impl Normalisation {
    /// Every normalisation.
    pub const ALL: &[Self] =
        &[Self::None, Self::MaxLength, Self::GeometricMean, Self::MaxDistance, Self::YujianBo];

    /// The name that [`FromStr`] reads, in either letter case.
    pub fn name(self) -> &'static str {
        match self {
            Self::None => "none",
            Self::MaxLength => "maxlength",
            Self::GeometricMean => "gmean",
            Self::MaxDistance => "maxdist",
            Self::YujianBo => "yujianbo",
        }
    }

    /// The scaled distance, from the plain one counted in `indels`.
    #[inline]
    pub(super) fn apply(self, indels: f64, [a, b]: [f64; 2], indel: f64, dearest: f64) -> f64 {
        let worst = || (a - b).abs() + (dearest / indel).min(2.0) * a.min(b);
        match self {
            _ if indels <= 0.0 => 0.0,
            Self::None => indels * indel,
            Self::MaxLength => indels / a.max(b),
            Self::GeometricMean if a * b == 0.0 => 1.0,
            Self::GeometricMean => 1.0 - (worst() - indels) / (2.0 * (a * b).sqrt()),
            Self::MaxDistance => (indels / worst()).min(1.0),
            Self::YujianBo => 2.0 * indels / (a + b + indels),
        }
    }
}

impl fmt::Display for Normalisation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Normalisation {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        Self::ALL
            .iter()
            .copied()
            .find(|known| known.name().eq_ignore_ascii_case(name))
            .ok_or_else(|| Error::unknown_name("normalise", name, Self::ALL))
    }
}
