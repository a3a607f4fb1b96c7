//! Parameters that are set by name, as a command line gives them.

use seqlore_core::{Error, Measure, Result, Sequences};

use super::AnyMeasure;
use crate::{
    Channels, ChiSquared, Costs, DynamicHamming, Normalisation, OptimalMatching, OptimalSpells,
    Scale,
};

/// Parameters for [`AnyMeasure::with`]. Those left at `None` keep their value.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct MeasureOptions {
    /// The length of a run: `spectrum`, `mismatch`, `gappy`, `cosine`, `manhattan`, `euclidean`.
    pub k: Option<usize>,
    /// The length of a subsequence: `ssk`.
    pub n: Option<usize>,
    /// The decay for each symbol spanned: `ssk`.
    pub lambda: Option<f64>,
    /// The places in which a run may differ: `mismatch`.
    pub mismatches: Option<usize>,
    /// The most symbols between two runs: `gappy`.
    pub max_gap: Option<usize>,
    /// Raw or normalised: `spectrum`, `mismatch`, `gappy`, `ssk`.
    pub scale: Option<Scale>,
    /// The edits allowed for each symbol of the reference: `window-match`.
    pub tolerance: Option<f64>,
    /// The substitution costs: `om`, `om-spell`.
    pub costs: Option<Costs>,
    /// The cost of an insertion or deletion: `om`, `om-spell`.
    pub indel: Option<f64>,
    /// The scaling for length: `om`, `om-spell`.
    pub normalisation: Option<Normalisation>,
    /// The cost of making a spell one position longer: `om-spell`.
    pub expansion_cost: Option<f64>,
    /// The positions in a period: `chi2`.
    pub step: Option<usize>,
}

impl AnyMeasure {
    /// Sets the given parameters. It fails if one is out of range, or is not this measure's.
    pub fn with(mut self, mut options: MeasureOptions) -> Result<Self> {
        macro_rules! set {
            ($($field:ident),*) => {{$(
                if let Some(value) = options.$field.take() {
                    *$field = value;
                }
            )*}};
        }
        match &mut self {
            Self::WindowMatch { tolerance } => set!(tolerance),
            Self::OptimalMatching(OptimalMatching { costs, indel, normalisation }) => {
                set!(costs, indel, normalisation);
            }
            Self::OptimalSpells(OptimalSpells { matching, expansion_cost }) => {
                let OptimalMatching { costs, indel, normalisation } = matching;
                set!(costs, indel, normalisation, expansion_cost);
            }
            Self::ChiSquared(ChiSquared { step }) => set!(step),
            Self::Spectrum { k, scale } => set!(k, scale),
            Self::Mismatch { k, mismatches, scale } => set!(k, mismatches, scale),
            Self::Gappy { k, max_gap, scale } => set!(k, max_gap, scale),
            Self::Ssk { n, lambda, scale } => set!(n, lambda, scale),
            Self::Kmers { k, .. } => set!(k),
            _ => {}
        }
        let is_constant = matches!(options.costs, Some(Costs::Constant(_)));
        macro_rules! refuse {
            ($($field:ident: $option:expr,)*) => {
                let MeasureOptions { $($field),* } = options;
                $(if $field.is_some() {
                    let reason = format!("the measure {} has no such parameter", self.name());
                    return Err(Error::parameter($option, reason));
                })*
            };
        }
        refuse! {
            k: "kmer",
            n: "ssk_length",
            lambda: "lambda",
            mismatches: "mismatches",
            max_gap: "kmer_gap",
            scale: "raw",
            tolerance: "tolerance",
            costs: if is_constant { "substitution" } else { "costs" },
            indel: "indel",
            normalisation: "normalise",
            expansion_cost: "expansion_cost",
            step: "step",
        }
        self.fit(&Sequences::new(), None)?;
        Ok(self)
    }

    /// Whether it has costs, which [`with_channels`](Self::with_channels) adds up over channels.
    pub fn sums_channels(&self) -> bool {
        matches!(self, Self::OptimalMatching(_) | Self::OptimalSpells(_) | Self::DynamicHamming(_))
    }

    /// Tells a measure with costs of the tokens' channels and gaps, once its parameters are set. To
    /// any other measure, each token is a state like the rest.
    pub fn with_channels(self, channels: Channels) -> Result<Self> {
        Ok(match self {
            Self::OptimalMatching(matching) => {
                Self::OptimalMatching(matching.with_channels(channels)?)
            }
            Self::OptimalSpells(spells) => {
                let matching = spells.matching.with_channels(channels)?;
                Self::OptimalSpells(OptimalSpells { matching, ..spells })
            }
            Self::DynamicHamming(_) => Self::DynamicHamming(DynamicHamming { channels }),
            other => other,
        })
    }
}
