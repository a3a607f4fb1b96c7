//! The options that choose a measure.

use std::path::Path;

use seqlore::kernels::{self, AnyMeasure, Channels, Costs, Normalisation, OptimalSpells, Scale};
use seqlore::{Alphabet, Channel, Error, Measure, Result, Sequences, Symbol, io};
use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};

use super::strands::has_both_strands;
use super::{ChannelCount, component};
use crate::data::refuse_both;
use crate::options::{Usage, Value, options};
use crate::{Group, Options};

const MEASURE: Group = Group::headed("Measure");
/// Learned costs are given for up to this many states.
const STATES_LISTED: usize = 64;
/// What TraMineR calls a gap.
const STAR: &str = "*";

options! {
    /// A measure by name, with its parameters. A parameter that the measure lacks is an error.
    pub struct MeasureOptions in MEASURE {
        /// How two sequences are compared.
        measure: Option<String> = placeholder("M").one_of(AnyMeasure::all().iter().map(AnyMeasure::name)),
        /// For om, om-spell: one cost for every substitution.
        substitution: Option<f64> = placeholder("COST").default("from transition rates"),
        /// For om, om-spell: a square table of substitution costs, with the states' names.
        costs: Option<CostTable>,
        /// For om, om-spell: the cost of an insertion or deletion.
        indel: Option<f64> = placeholder("COST").default(kernels::OptimalMatching::default().indel),
        /// For om, om-spell: how to allow for the rows' lengths.
        normalise: Option<String> =
            placeholder("HOW").one_of(Normalisation::ALL.iter().map(|how| how.name())).default(Normalisation::default()),
        /// For om-spell: the cost of making a spell one position longer or shorter.
        expansion_cost: Option<f64> = placeholder("COST").default(OptimalSpells::default().expansion_cost),
        /// For chi2: the positions in each period within which order does not count.
        step: Option<usize> = default(kernels::ChiSquared::default().step),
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
    } with {
        /// The channels over which om, om-spell and dhd add up their costs.
        channels: ChannelCount,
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

    /// The states and the costs, as a report takes them.
    pub(crate) fn parts(&self) -> (&[String], &[Vec<f64>]) {
        (&self.states, &self.costs)
    }

    /// The costs between the tokens of `alphabet`, which gains the table's other states. With
    /// `channels`, the table holds the states of them all, and their costs are added up.
    fn between(&self, alphabet: &mut Alphabet, channels: &[Channel]) -> Result<kernels::CostTable> {
        let of_states = |alphabet: &mut Alphabet| {
            let mut states = self.states.clone();
            if alphabet.symbol(STAR).is_none() && !states.iter().any(|state| state == io::GAP) {
                states
                    .iter_mut()
                    .filter(|state| *state == STAR)
                    .for_each(|star| *star = io::GAP.into());
            }
            kernels::CostTable::from_tokens(alphabet, &states, &self.costs)
                .map_err(|error| Error::parameter("costs", error.to_string()))
        };
        if channels.is_empty() {
            return of_states(alphabet);
        }
        let tables = channels.iter().map(|channel| of_states(&mut channel.states.clone()));
        Channels::new(channels, io::GAP).sum(&tables.collect::<Result<Vec<_>>>()?)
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

    /// These options for a job on `data`, whose channels the measure must know.
    pub fn for_data(&self, data: &io::Data) -> Self {
        Self { channels: ChannelCount::of(data), ..self.clone() }
    }

    /// The substitution costs that the measure learns from some `rows` of `data`, if it learns any and
    /// the states are few.
    pub(crate) fn learned_costs(
        &self,
        data: &io::Data,
        rows: &Sequences,
        weights: Option<&[f64]>,
    ) -> Result<Option<CostTable>> {
        let alphabet = &data.alphabet;
        if alphabet.len() > STATES_LISTED || has_both_strands(&data.layout) {
            return Ok(None);
        }
        let (AnyMeasure::OptimalMatching(matching)
        | AnyMeasure::OptimalSpells(OptimalSpells { matching, .. })) =
            self.for_data(data).build_or_lcs(&mut alphabet.clone())?
        else {
            return Ok(None);
        };
        if !matching.learns() {
            return Ok(None);
        }
        let fitted = matching.fit(rows, weights)?;
        let table = fitted.costs();
        let symbols = 0..alphabet.len() as Symbol;
        let line = |a: Symbol| symbols.clone().map(|b| table.get(a, b)).collect();
        let costs = symbols.clone().map(line).collect();
        Ok(Some(CostTable { file: None, states: alphabet.tokens().to_vec(), costs }))
    }

    pub(crate) fn is_given(&self) -> bool {
        !self.given().is_empty()
    }

    /// The measure of a job that has no method to give it another default.
    pub(crate) fn build_or_lcs(&self, alphabet: &mut Alphabet) -> Result<AnyMeasure> {
        self.build(&AnyMeasure::Lcs, alphabet, &mut Usage::default())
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
        let channels =
            if measure.sums_channels() { self.channels.split(alphabet) } else { Vec::new() };
        let table = self.costs.as_ref().map(|table| table.between(alphabet, &channels));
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
            expansion_cost: self.expansion_cost,
            step: self.step,
            normalisation: self
                .normalise
                .as_deref()
                .map(|how| component("normalise", how))
                .transpose()?,
        };
        measure.with(parameters)?.with_channels(match &channels[..] {
            [] => Channels::single(alphabet, io::GAP),
            several => Channels::new(several, io::GAP),
        })
    }
}
