//! The flags that choose a measure.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use seqlore::kernels::{AnyMeasure, CostTable, Costs, MeasureOptions, Normalisation, Scale};
use seqlore::{Alphabet, Error, io};

#[derive(clap::Args, Clone, Default, PartialEq)]
#[command(next_help_heading = "Measure")]
pub(crate) struct MeasureArgs {
    /// How two sequences are compared
    #[arg(long, value_name = "M", value_parser = names())]
    measure: Option<AnyMeasure>,
    /// For om: one cost for every substitution [default: from transition rates]
    #[arg(long, value_name = "COST", conflicts_with = "costs")]
    substitution: Option<f64>,
    /// For om: a square table of substitution costs, with the states' names
    #[arg(long, value_name = "FILE")]
    costs: Option<PathBuf>,
    /// For om: the cost of an insertion or deletion [default: 1]
    #[arg(long, value_name = "COST")]
    indel: Option<f64>,
    /// For om: none, maxlength, gmean, maxdist or yujianbo [default: none]
    #[arg(long, value_name = "HOW")]
    normalise: Option<Normalisation>,
    /// For spectrum, mismatch, gappy, cosine, manhattan, euclidean: the length of a k-mer [default: 2; 3
    /// for mismatch, 1 for gappy]
    #[arg(long, value_name = "K")]
    kmer: Option<usize>,
    /// For mismatch: the places in which k-mers may differ [default: 1]
    #[arg(long, value_name = "N")]
    mismatches: Option<usize>,
    /// For gappy: the most tokens between two k-mers [default: 3]
    #[arg(long, value_name = "N")]
    kmer_gap: Option<usize>,
    /// For ssk: the length of a subsequence [default: 2]
    #[arg(long, value_name = "N")]
    ssk_length: Option<usize>,
    /// For ssk: the decay for each token spanned [default: 0.5]
    #[arg(long, value_name = "X")]
    lambda: Option<f64>,
    /// For spectrum, mismatch, gappy, ssk: do not normalise the kernel
    #[arg(long)]
    raw: bool,
    /// For window-match and the emerging preset: the edits allowed for each token [default: 0.25]
    #[arg(long, value_name = "X")]
    pub(crate) tolerance: Option<f64>,
}

fn names() -> impl TypedValueParser<Value = AnyMeasure> {
    PossibleValuesParser::new(AnyMeasure::all().iter().map(AnyMeasure::name))
        .try_map(|name| name.parse())
}

impl MeasureArgs {
    pub(crate) fn is_given(&self) -> bool {
        *self != Self::default()
    }

    /// The file of substitution costs.
    pub(crate) fn costs(&self) -> Option<&Path> {
        self.costs.as_deref()
    }

    /// The measure that the flags name, or else `default`. A table of costs adds its other states
    /// to `alphabet`.
    pub(crate) fn measure(
        &self,
        default: AnyMeasure,
        alphabet: &mut Alphabet,
    ) -> Result<AnyMeasure> {
        let table = self.costs().map(|path| read_costs(path, alphabet)).transpose()?;
        let options = MeasureOptions {
            k: self.kmer,
            n: self.ssk_length,
            lambda: self.lambda,
            mismatches: self.mismatches,
            max_gap: self.kmer_gap,
            scale: self.raw.then_some(Scale::Raw),
            tolerance: self.tolerance,
            costs: table.map(Costs::Table).or(self.substitution.map(Costs::Constant)),
            indel: self.indel,
            normalisation: self.normalise,
        };
        self.measure.clone().unwrap_or(default).with(options).map_err(|error| self.in_flags(error))
    }

    /// `error`, with a flag in the place of the library's name for a parameter.
    fn in_flags(&self, error: Error) -> anyhow::Error {
        let Error::Parameter { name, reason } = &error else { return error.into() };
        let flag = match *name {
            "k" => "kmer",
            "n" => "ssk-length",
            "max_gap" => "kmer-gap",
            "scale" => "raw",
            "normalisation" => "normalise",
            "costs" | "substitution costs" if self.costs.is_none() => "substitution",
            "costs" | "indel" | "lambda" | "mismatches" | "tolerance" => name,
            _ => return error.into(),
        };
        anyhow::anyhow!("--{flag}: {reason}")
    }
}

fn read_costs(path: &Path, alphabet: &mut Alphabet) -> Result<CostTable> {
    let (io::Square { names, values, .. }, file) = (io::read_square(path)?, path.display());
    let states = names.with_context(|| {
        format!("{file}: the costs name no states; put the states above the columns")
    })?;
    let costs: Vec<Vec<f64>> = values.outer_iter().map(|row| row.to_vec()).collect();
    CostTable::from_tokens(alphabet, &states, &costs)
        .map_err(|error| anyhow::anyhow!("{file}: {error}"))
}
