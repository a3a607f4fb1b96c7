//! Every measure behind one name, for command lines and saved models.

mod options;
mod similarity;

use std::fmt;
use std::str::FromStr;

pub use options::MeasureOptions;
use seqlore_core::{Error, Measure, Result, Sequences};
use serde::{Deserialize, Serialize};
pub use similarity::AnySimilarity;

use crate::codes::Codes;
use crate::{
    ChiSquared, DynamicHamming, Gappy, Hamming, Jaro, JaroWinkler, KmerDistance, Lcs, LcsJaccard,
    LcsMax, LcsMin, Levenshtein, Mismatch, OptimalMatching, OptimalSpells, Scale, Spectrum, Ssk,
    Substring, VectorDistance, WindowMatch,
};

/// Any of this crate's measures, with its parameters.
///
/// ```
/// use seqlore_kernels::{AnyMeasure, Measure, MeasureOptions, Sequences, Similarity};
///
/// let options = MeasureOptions { n: Some(1), ..Default::default() };
/// let measure = "ssk".parse::<AnyMeasure>()?.with(options)?;
/// assert_eq!(measure.to_string(), "ssk (n 1, lambda 0.5)");
///
/// let (_, rows) = Sequences::from_chars(["ab", "ba"]);
/// assert_eq!(measure.fit(&rows, None)?.score(&rows[0], &rows[1]), 1.0);
/// # Ok::<(), seqlore_kernels::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum AnyMeasure {
    /// `lcs`: [`Lcs`].
    Lcs,
    /// `lcs-jaccard`: [`LcsJaccard`].
    LcsJaccard,
    /// `lcs-min`: [`LcsMin`].
    LcsMin,
    /// `lcs-max`: [`LcsMax`].
    LcsMax,
    /// `substring`: [`Substring`].
    Substring,
    /// `levenshtein`: [`Levenshtein`].
    Levenshtein,
    /// `hamming`: [`Hamming`].
    Hamming,
    /// `jaro`: [`Jaro`].
    Jaro,
    /// `jaro-winkler`: [`JaroWinkler`].
    JaroWinkler,
    /// `window-match`: [`WindowMatch`].
    WindowMatch {
        /// The edits allowed for each symbol of the reference.
        tolerance: f64,
    },
    /// `om`: [`OptimalMatching`].
    OptimalMatching(OptimalMatching),
    /// `spectrum`: [`Spectrum`].
    Spectrum {
        /// The length of a run.
        k: usize,
        /// Raw or normalised.
        scale: Scale,
    },
    /// `mismatch`: [`Mismatch`], whose alphabet is the symbols of the rows given to `fit`.
    Mismatch {
        /// The length of a run.
        k: usize,
        /// The places in which a run may differ.
        mismatches: usize,
        /// Raw or normalised.
        scale: Scale,
    },
    /// `gappy`: [`Gappy`].
    Gappy {
        /// The length of each of the two runs.
        k: usize,
        /// The most symbols between them.
        max_gap: usize,
        /// Raw or normalised.
        scale: Scale,
    },
    /// `ssk`: [`Ssk`].
    Ssk {
        /// The length of a subsequence.
        n: usize,
        /// The decay for each symbol spanned.
        lambda: f64,
        /// Raw or normalised.
        scale: Scale,
    },
    /// `cosine`, `manhattan` and `euclidean`: [`KmerDistance`].
    Kmers {
        /// The length of a run.
        k: usize,
        /// The distance between the counts.
        distance: VectorDistance,
    },
    /// `om-spell`: [`OptimalSpells`].
    OptimalSpells(OptimalSpells),
    /// `dhd`: [`DynamicHamming`].
    DynamicHamming(DynamicHamming),
    /// `chi2`: [`ChiSquared`].
    ChiSquared(ChiSquared),
}

impl AnyMeasure {
    /// Every measure, with its default parameters.
    pub fn all() -> Vec<Self> {
        let scale = Scale::default();
        let mut all = vec![
            Self::Lcs,
            Self::LcsJaccard,
            Self::LcsMin,
            Self::LcsMax,
            Self::Substring,
            Self::Levenshtein,
            Self::Hamming,
            Self::Jaro,
            Self::JaroWinkler,
            Self::WindowMatch { tolerance: WindowMatch::DEFAULT_TOLERANCE },
            Self::OptimalMatching(OptimalMatching::default()),
            Self::OptimalSpells(OptimalSpells::default()),
            Self::DynamicHamming(DynamicHamming::default()),
            Self::ChiSquared(ChiSquared::default()),
            Self::Spectrum { k: 2, scale },
            Self::Mismatch { k: 3, mismatches: 1, scale },
            Self::Gappy { k: 1, max_gap: 3, scale },
            Self::Ssk { n: 2, lambda: 0.5, scale },
        ];
        all.extend(VectorDistance::ALL.iter().map(|&distance| Self::Kmers { k: 2, distance }));
        all
    }

    /// The name that [`FromStr`] reads. [`Display`](fmt::Display) adds the parameters.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Lcs => "lcs",
            Self::LcsJaccard => "lcs-jaccard",
            Self::LcsMin => "lcs-min",
            Self::LcsMax => "lcs-max",
            Self::Substring => "substring",
            Self::Levenshtein => "levenshtein",
            Self::Hamming => "hamming",
            Self::Jaro => "jaro",
            Self::JaroWinkler => "jaro-winkler",
            Self::WindowMatch { .. } => "window-match",
            Self::OptimalMatching(_) => "om",
            Self::OptimalSpells(_) => "om-spell",
            Self::DynamicHamming(_) => "dhd",
            Self::ChiSquared(_) => "chi2",
            Self::Spectrum { .. } => "spectrum",
            Self::Mismatch { .. } => "mismatch",
            Self::Gappy { .. } => "gappy",
            Self::Ssk { .. } => "ssk",
            Self::Kmers { distance, .. } => distance.name(),
        }
    }
}

impl FromStr for AnyMeasure {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        Self::all()
            .into_iter()
            .find(|measure| measure.name() == name)
            .ok_or_else(|| Error::unknown_name("measure", name, Self::all().iter().map(Self::name)))
    }
}

impl fmt::Display for AnyMeasure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let raw = |scale: &Scale| if *scale == Scale::Raw { ", raw" } else { "" };
        f.write_str(self.name())?;
        match self {
            Self::WindowMatch { tolerance } => write!(f, " (tolerance {tolerance})"),
            Self::OptimalMatching(matching) => write!(f, " ({matching})"),
            Self::OptimalSpells(OptimalSpells { matching, expansion_cost }) => {
                write!(f, " ({matching}, expansion {expansion_cost})")
            }
            Self::ChiSquared(ChiSquared { step }) => write!(f, " (step {step})"),
            Self::Spectrum { k, scale } => write!(f, " (k {k}{})", raw(scale)),
            Self::Mismatch { k, mismatches, scale } => {
                write!(f, " (k {k}, mismatches {mismatches}{})", raw(scale))
            }
            Self::Gappy { k, max_gap, scale } => {
                write!(f, " (k {k}, gaps up to {max_gap}{})", raw(scale))
            }
            Self::Ssk { n, lambda, scale } => write!(f, " (n {n}, lambda {lambda}{})", raw(scale)),
            Self::Kmers { k, .. } => write!(f, " (k {k})"),
            _ => Ok(()),
        }
    }
}

impl Measure for AnyMeasure {
    type Fitted = AnySimilarity;

    fn fit(&self, rows: &Sequences, weights: Option<&[f64]>) -> Result<AnySimilarity> {
        Ok(match *self {
            Self::Lcs => Lcs.into(),
            Self::LcsJaccard => LcsJaccard.into(),
            Self::LcsMin => LcsMin.into(),
            Self::LcsMax => LcsMax.into(),
            Self::Substring => Substring.into(),
            Self::Levenshtein => Levenshtein.into(),
            Self::Hamming => Hamming.into(),
            Self::Jaro => Jaro.into(),
            Self::JaroWinkler => JaroWinkler.into(),
            Self::WindowMatch { tolerance } => WindowMatch::new(tolerance)?.into(),
            Self::OptimalMatching(ref matching) => matching.fit(rows, weights)?.into(),
            Self::OptimalSpells(ref spells) => spells.fit(rows, weights)?.into(),
            Self::DynamicHamming(ref dynamic) => dynamic.fit(rows, weights)?.into(),
            Self::ChiSquared(chi_squared) => chi_squared.fit(rows, weights)?.into(),
            Self::Spectrum { k, scale } => Spectrum::new(k, scale)?.into(),
            Self::Mismatch { k, mismatches, scale } => {
                let alphabet = (Codes::new(rows.symbols()).bound() - 1).max(2);
                Mismatch::new(k, mismatches, alphabet, scale)?.into()
            }
            Self::Gappy { k, max_gap, scale } => Gappy::new(k, max_gap, scale)?.into(),
            Self::Ssk { n, lambda, scale } => Ssk::new(n, lambda, scale)?.into(),
            Self::Kmers { k, distance } => KmerDistance::new(k, distance)?.into(),
        })
    }

    fn learns(&self) -> bool {
        match self {
            Self::OptimalMatching(matching) => matching.learns(),
            Self::OptimalSpells(spells) => spells.learns(),
            other => matches!(
                other,
                Self::Mismatch { .. } | Self::DynamicHamming(_) | Self::ChiSquared(_)
            ),
        }
    }
}
