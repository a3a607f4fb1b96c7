use std::fmt;
use std::str::FromStr;

use seqlore_core::{Error, Result};
use serde::{Deserialize, Serialize};

/// A distance between two rows of features.
///
/// ```
/// use seqlore_segment::vectors::VectorDistance;
///
/// assert_eq!("manhattan".parse::<VectorDistance>()?, VectorDistance::Manhattan);
/// assert_eq!(VectorDistance::default().to_string(), "cosine");
/// # Ok::<(), seqlore_segment::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum VectorDistance {
    /// One minus the cosine. A row of zeros is at 1 from all others, and at 0 from its like.
    #[default]
    Cosine,
    /// The sum of the absolute differences.
    Manhattan,
    /// The root of the sum of the squared differences.
    Euclidean,
}

impl VectorDistance {
    /// Every distance.
    pub const ALL: &[Self] = &[Self::Cosine, Self::Manhattan, Self::Euclidean];

    /// The name that [`FromStr`] reads.
    pub fn name(self) -> &'static str {
        match self {
            Self::Cosine => "cosine",
            Self::Manhattan => "manhattan",
            Self::Euclidean => "euclidean",
        }
    }
}

impl fmt::Display for VectorDistance {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.name())
    }
}

impl FromStr for VectorDistance {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        Self::ALL
            .iter()
            .copied()
            .find(|distance| distance.name() == name)
            .ok_or_else(|| Error::unknown_name("distance", name, Self::ALL))
    }
}

/// What a [`VectorIndex`](super::VectorIndex) computes. A [`VectorDistance`] converts into one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Comparison {
    /// The dot product.
    Dot,
    /// A distance.
    Distance(VectorDistance),
}

impl From<VectorDistance> for Comparison {
    fn from(distance: VectorDistance) -> Self {
        Self::Distance(distance)
    }
}

/// A difference below this share of its terms is rounding error, so equal rows are at exactly 0.
const ROUNDING: f64 = 1e-13;

#[inline(always)]
fn difference(whole: f64, part: f64) -> f64 {
    if whole - part > whole * ROUNDING { whole - part } else { 0.0 }
}

impl Comparison {
    /// All that [`finish`](Self::finish) needs to know of one row.
    pub(super) fn own(self, values: &[f32]) -> f64 {
        let values = values.iter().map(|&value| f64::from(value));
        if self == VectorDistance::Manhattan.into() {
            return values.map(f64::abs).sum();
        }
        let squares: f64 = values.map(|value| value * value).sum();
        let invertible = squares.is_normal() && self == VectorDistance::Cosine.into();
        if invertible { squares.sqrt().recip() } else { squares }
    }

    /// Turns what a row shares with each reference into the results.
    #[inline(always)]
    pub(super) fn finish(self, shared: &[f64], row: f64, references: &[f64], out: &mut [f32]) {
        let cells = out.iter_mut().zip(shared.iter().zip(references));
        let Self::Distance(distance) = self else {
            return cells.for_each(|(out, (&shared, _))| *out = shared as f32);
        };
        match distance {
            VectorDistance::Cosine if row == 0.0 => {
                cells.for_each(|(out, (_, &other))| *out = f32::from(other != 0.0));
            }
            VectorDistance::Cosine => {
                for (out, (shared, other)) in cells {
                    *out = difference(1.0, shared * (row * other)) as f32;
                }
            }
            VectorDistance::Manhattan => {
                for (out, (shared, other)) in cells {
                    *out = difference(row + other, 2.0 * shared) as f32;
                }
            }
            VectorDistance::Euclidean => {
                for (out, (shared, other)) in cells {
                    *out = difference(row + other, 2.0 * shared).sqrt() as f32;
                }
            }
        }
    }
}
