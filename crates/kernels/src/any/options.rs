//! Parameters that are set by name, as a command line gives them.

use seqlore_core::{Error, Measure, Result, Sequences};

use super::AnyMeasure;
use crate::{Costs, Normalisation, Scale};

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
    /// The substitution costs: `om`.
    pub costs: Option<Costs>,
    /// The cost of an insertion or deletion: `om`.
    pub indel: Option<f64>,
    /// The scaling for length: `om`.
    pub normalisation: Option<Normalisation>,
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
            Self::OptimalMatching(crate::OptimalMatching { costs, indel, normalisation }) => {
                set!(costs, indel, normalisation);
            }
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
        }
        self.fit(&Sequences::new(), None)?;
        Ok(self)
    }
}
