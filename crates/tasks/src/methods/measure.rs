//! The options that choose a measure.

use std::path::Path;

use seqlore::kernels::{self, AnyMeasure, Costs, Normalisation, Scale};
use seqlore::{Alphabet, Error, Result, io};
use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};

use super::component;
use crate::data::refuse_both;
use crate::options::{Usage, Value, options};
use crate::{Group, Options};

const MEASURE: Group = Group::headed("Measure");

options! {
    /// A measure by name, with its parameters. A parameter that the measure lacks is an error.
    pub struct MeasureOptions in MEASURE {
        /// How two sequences are compared.
        measure: Option<String> = placeholder("M").one_of(AnyMeasure::all().iter().map(AnyMeasure::name)),
        /// For om: one cost for every substitution.
        substitution: Option<f64> = placeholder("COST").default("from transition rates"),
        /// For om: a square table of substitution costs, with the states' names.
        costs: Option<CostTable>,
        /// For om: the cost of an insertion or deletion.
        indel: Option<f64> = placeholder("COST").default(kernels::OptimalMatching::default().indel),
        /// For om: how to allow for the rows' lengths.
        normalise: Option<String> =
            placeholder("HOW").one_of(Normalisation::ALL.iter().map(|how| how.name())).default(Normalisation::default()),
        /// For spectrum, mismatch, gappy, cosine, manhattan, euclidean: the length of a k-mer.
        kmer: Option<usize> = placeholder("K").default("2; 3 for mismatch, 1 for gappy"),
        /// For mismatch: the places in which k-mers may differ.
        mismatches: Option<usize> = default(1),
        /// For gappy: the most tokens between two k-mers.
        kmer_gap: Option<usize> = default(3),
        /// For ssk: the length of a subsequence.
        ssk_length: Option<usize> = default(2),
        /// For ssk: the decay for each token spanned.
        lambda: Option<f64> = default(0.5),
        /// For spectrum, mismatch, gappy, ssk: do not normalise the kernel.
        raw: bool,
        /// For window-match and the emerging preset: the edits allowed for each token.
        tolerance: Option<f64> = default(kernels::WindowMatch::DEFAULT_TOLERANCE),
    }
}

/// Substitution costs between named states. In a request, it can also be the path of a file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CostTable {
    /// The file that it was read from, if any.
    pub file: Option<String>,
    /// The states, in the order of the rows and of the columns.
    pub states: Vec<String>,
    /// The cost of turning each state into each other.
    pub costs: Vec<Vec<f64>>,
}

impl CostTable {
    /// Reads a square table with the states' names above its columns.
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        let file = path.as_ref().display().to_string();
        let square = io::read_square(path)?;
        let Some(states) = square.names else {
            let cause = "the costs name no states; put the states above the columns";
            return Err(Error::data(format!("{file}: {cause}")));
        };
        let costs = square.values.outer_iter().map(|row| row.to_vec()).collect();
        Ok(Self { file: Some(file), states, costs })
    }
}

impl Value for CostTable {
    const PLACEHOLDER: &str = "FILE";

    fn to_json(&self) -> Json {
        json!(self)
    }

    fn from_json(name: &'static str, json: &Json) -> Result<Self> {
        match json {
            Json::String(path) => Self::read(path),
            table => {
                Self::deserialize(table).map_err(|why| Error::parameter(name, why.to_string()))
            }
        }
    }
}

impl MeasureOptions {
    /// The file that the costs were read from, which no output may replace.
    pub fn costs_file(&self) -> Option<&Path> {
        self.costs.as_ref()?.file.as_deref().map(Path::new)
    }

    pub(crate) fn is_given(&self) -> bool {
        !self.given().is_empty()
    }

    /// The measure that is named, or else `default`. A table of costs adds its other states to
    /// `alphabet`.
    pub(crate) fn build(
        &self,
        default: &AnyMeasure,
        alphabet: &mut Alphabet,
        usage: &mut Usage,
    ) -> Result<AnyMeasure> {
        refuse_both(self, "substitution", "costs")?;
        let measure: AnyMeasure =
            component("measure", &usage.or("measure", &self.measure, default.name().into()))?;
        usage.all(self);
        let table = self.costs.as_ref().map(|table| {
            kernels::CostTable::from_tokens(alphabet, &table.states, &table.costs)
                .map_err(|error| Error::parameter("costs", error.to_string()))
        });
        let parameters = kernels::MeasureOptions {
            k: self.kmer,
            n: self.ssk_length,
            lambda: self.lambda,
            mismatches: self.mismatches,
            max_gap: self.kmer_gap,
            scale: self.raw.then_some(Scale::Raw),
            tolerance: self.tolerance,
            costs: table.transpose()?.map(Costs::Table).or(self.substitution.map(Costs::Constant)),
            indel: self.indel,
            normalisation: self
                .normalise
                .as_deref()
                .map(|how| component("normalise", how))
                .transpose()?,
        };
        measure.with(parameters)
    }
}
