//! Optimal matching, which is edit distance with costs, and the other measures of life courses.

mod align;
mod channels;
mod chi_squared;
mod costs;
mod counts;
mod dynamic;
mod normalisation;
mod products;
mod spells;

use std::fmt;
use std::ops::Range;

pub use channels::Channels;
pub use chi_squared::{ChiSquared, StateProfiles};
pub use costs::CostTable;
pub use dynamic::{DynamicCosts, DynamicHamming};
use fearless_simd::{dispatch, prelude::*};
pub use normalisation::Normalisation;
use seqlore_core::{Error, Measure, Result, Scorer, Sequences, Similarity, Symbol, ToDistance};
use serde::{Deserialize, Serialize};
pub use spells::{OptimalSpells, SpellMatching};

use crate::{Lcs, Levenshtein, simd};

/// The least total cost of the insertions, deletions and substitutions that turn one sequence
/// into the other. It fails unless `indel` is finite and above 0.
///
/// It takes O(|a| |b|) time (Abbott and Forrest, *Optimal matching methods for historical
/// sequences*, 1986).
///
/// ```
/// use seqlore_kernels::{CostTable, optimal_matching};
///
/// assert_eq!(optimal_matching(&[0, 1, 2], &[0, 3], &CostTable::constant(1.5)?, 1.0)?, 2.5);
/// # Ok::<(), seqlore_kernels::Error>(())
/// ```
pub fn optimal_matching(a: &[Symbol], b: &[Symbol], costs: &CostTable, indel: f64) -> Result<f64> {
    Ok(indels(a, b, costs, check_indel(indel)?) * indel)
}

fn check_indel(indel: f64) -> Result<f64> {
    let reason = || Error::parameter("indel", format!("must be finite and above 0, not {indel}"));
    (indel.is_finite() && indel > 0.0).then_some(indel).ok_or_else(reason)
}

/// The distance as a number of indels.
fn indels(a: &[Symbol], b: &[Symbol], costs: &CostTable, indel: f64) -> f64 {
    let both = (a.len() + b.len()) as f64;
    if let Some(shortcut) = Shortcut::of(costs, indel) {
        return shortcut.indels(shortcut.similarity().score(a, b), both);
    }
    if a == b {
        return 0.0;
    }
    let mut saved = 0.0;
    dispatch!(simd::level(), simd => {
        align::savings(simd, costs, indel, &[a], &[b], &mut |_, _, total| saved = total);
    });
    both - saved
}

/// Costs that a bit-parallel measure computes far sooner.
#[derive(Clone, Copy)]
enum Shortcut {
    Lcs,
    Levenshtein,
}

impl Shortcut {
    fn of(costs: &CostTable, indel: f64) -> Option<Self> {
        match costs.is_constant().then(|| costs.largest())? {
            cost if cost >= 2.0 * indel => Some(Self::Lcs),
            cost => (cost == indel).then_some(Self::Levenshtein),
        }
    }

    fn similarity(self) -> &'static dyn Similarity {
        match self {
            Self::Lcs => &Lcs,
            Self::Levenshtein => &Levenshtein,
        }
    }

    fn indels(self, score: f64, both_lengths: f64) -> f64 {
        match self {
            Self::Lcs => both_lengths - 2.0 * score,
            Self::Levenshtein => score,
        }
    }
}

/// Where the substitution costs of [`OptimalMatching`] come from.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Costs {
    /// [`CostTable::transition_rates`] of the rows given to `fit`.
    #[default]
    TransitionRates,
    /// One cost for all substitutions.
    Constant(f64),
    /// One's own.
    Table(CostTable),
    /// The transition rates of each channel, added up. A gap costs 2 in its channel.
    ChannelRates(Channels),
}

/// The parameters of [`optimal_matching`]: by default transition-rate costs, an indel cost of 1
/// and no normalisation.
///
/// ```
/// use seqlore_kernels::{Context, Measure, OptimalMatching, Sequences, pairwise};
///
/// let (_, rows) = Sequences::from_chars(["aab", "abb"]);
/// let matching = OptimalMatching::default().fit(&rows, None)?;
/// assert_eq!(pairwise::distances(&matching, &rows, &Context::default())?.as_slice(), [4.0 / 3.0]);
/// # Ok::<(), seqlore_kernels::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct OptimalMatching {
    /// The substitution costs.
    pub costs: Costs,
    /// The cost of one insertion or deletion.
    pub indel: f64,
    /// How the distance is scaled for length.
    pub normalisation: Normalisation,
}

impl Default for OptimalMatching {
    fn default() -> Self {
        Self { costs: Costs::default(), indel: 1.0, normalisation: Normalisation::default() }
    }
}

impl OptimalMatching {
    /// Makes a constant cost and the indel cost those of each of the `channels`, and learns transition
    /// rates for each. A table of costs stays as it is: see [`Channels::sum`].
    pub fn with_channels(self, channels: Channels) -> Result<Self> {
        let count = channels.each().len();
        let costs = match self.costs {
            Costs::TransitionRates if channels != Channels::default() => {
                Costs::ChannelRates(channels)
            }
            Costs::Constant(cost) if count > 1 => {
                Costs::Table(channels.sum(&vec![CostTable::constant(cost)?; count])?)
            }
            costs => costs,
        };
        Ok(Self { costs, indel: self.indel * count as f64, ..self })
    }
}

/// The parameters, as in `transition-rate costs, indel 1`.
impl fmt::Display for OptimalMatching {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.costs {
            Costs::TransitionRates | Costs::ChannelRates(_) => write!(f, "transition-rate costs")?,
            Costs::Constant(cost) => write!(f, "substitution {cost}")?,
            Costs::Table(_) => write!(f, "given costs")?,
        }
        match self.normalisation {
            Normalisation::None => write!(f, ", indel {}", self.indel),
            normalisation => write!(f, ", indel {}, {normalisation}", self.indel),
        }
    }
}

impl Measure for OptimalMatching {
    type Fitted = Matching;

    fn fit(&self, rows: &Sequences, weights: Option<&[f64]>) -> Result<Matching> {
        let costs = match &self.costs {
            Costs::TransitionRates => CostTable::transition_rates(rows, weights)?,
            Costs::Constant(cost) => CostTable::constant(*cost)?,
            Costs::Table(table) => table.clone(),
            Costs::ChannelRates(channels) => channels.transition_rates(rows, weights)?,
        };
        Matching::new(costs, self.indel, self.normalisation)
    }

    fn learns(&self) -> bool {
        matches!(self.costs, Costs::TransitionRates | Costs::ChannelRates(_))
    }
}

/// A fitted [`OptimalMatching`]. Its score is a distance.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Matching {
    costs: CostTable,
    indel: f64,
    normalisation: Normalisation,
}

deserialize_checked!(Matching { costs: CostTable, indel: f64, normalisation: Normalisation }, new);

impl Matching {
    fn new(costs: CostTable, indel: f64, normalisation: Normalisation) -> Result<Self> {
        Ok(Self { costs, indel: check_indel(indel)?, normalisation })
    }

    /// The substitution costs in use.
    pub fn costs(&self) -> &CostTable {
        &self.costs
    }

    #[inline]
    fn distance(&self, indels: f64, a: usize, b: usize) -> f64 {
        self.normalisation.apply(indels, [a as f64, b as f64], self.indel, self.costs.largest())
    }
}

impl Similarity for Matching {
    fn score(&self, reference: &[Symbol], sequence: &[Symbol]) -> f64 {
        let indels = indels(reference, sequence, &self.costs, self.indel);
        self.distance(indels, reference.len(), sequence.len())
    }

    fn prepare<'a>(&'a self, references: &'a Sequences) -> Box<dyn Scorer + 'a> {
        let shortcut = Shortcut::of(&self.costs, self.indel);
        let shortcut = shortcut.map(|kind| (kind, kind.similarity().prepare(references)));
        Box::new(Prepared { matching: self, references: references.iter().collect(), shortcut })
    }

    fn is_symmetric(&self) -> bool {
        true
    }

    fn to_distance(&self) -> ToDistance {
        ToDistance::Identity
    }
}

struct Prepared<'a> {
    matching: &'a Matching,
    references: Vec<&'a [Symbol]>,
    shortcut: Option<(Shortcut, Box<dyn Scorer + 'a>)>,
}

impl Prepared<'_> {
    fn align<S: Simd>(&self, simd: S, texts: &[&[Symbol]], against: &[&[Symbol]], out: &mut [f32]) {
        let Matching { costs, indel, .. } = self.matching;
        let mut store = |reference: usize, text: usize, saved: f64| {
            let (a, b) = (against[reference].len(), texts[text].len());
            let distance = self.matching.distance((a + b) as f64 - saved, a, b);
            out[text * against.len() + reference] = distance as f32;
        };
        if against.len() < S::f64s::LEN.min(texts.len()) {
            let mut swapped = |text, reference, saved| store(reference, text, saved);
            align::savings(simd, costs, *indel, texts, against, &mut swapped);
        } else {
            align::savings(simd, costs, *indel, against, texts, &mut store);
        }
    }
}

impl Scorer for Prepared<'_> {
    fn score_into(&self, sequences: &[&[Symbol]], references: Range<usize>, out: &mut [f32]) {
        const BATCH: usize = 128;
        let (against, width) = (&self.references[references.clone()], references.len().max(1));
        let Some((shortcut, scorer)) = &self.shortcut else {
            for (texts, out) in sequences.chunks(BATCH).zip(out.chunks_mut(BATCH * width)) {
                dispatch!(simd::level(), simd => self.align(simd, texts, against, out));
            }
            return;
        };
        scorer.score_into(sequences, references, out);
        for (text, scores) in sequences.iter().zip(out.chunks_mut(width)) {
            for (reference, score) in against.iter().zip(scores) {
                let indels =
                    shortcut.indels((*score).into(), (reference.len() + text.len()) as f64);
                *score = self.matching.distance(indels, reference.len(), text.len()) as f32;
            }
        }
    }
}
