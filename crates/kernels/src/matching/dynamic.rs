//! Dynamic Hamming distance.

use std::collections::BTreeMap;

use seqlore_core::{Measure, Result, Sequences, Symbol};
use serde::{Deserialize, Serialize};

use super::channels::States;
use super::products::{Feature, Product, similarity_by_product};
use super::{Channels, CostTable, counts};

/// The cost between two states that never follow one another.
const DEAREST: f64 = 4.0;

/// Lesnard's (2010) dynamic Hamming distance, TraMineR's `DHD`: the sum over the positions of a cost
/// that is lower where the two states often turn into each other.
///
/// The cost is 4 less the transition rates between the states, both ways, into that position and
/// out of it. At the first and last position the one step counts twice. A gap costs 4, as does each
/// position past the shorter sequence's end. A pair takes time linear in its lengths.
///
/// ```
/// use seqlore_kernels::{DynamicHamming, Measure, Sequences, Similarity};
///
/// let (_, rows) = Sequences::from_chars(["aa", "ab"]);
/// assert_eq!(DynamicHamming::default().fit(&rows, None)?.score(&rows[0], &rows[1]), 3.0);
/// # Ok::<(), seqlore_kernels::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct DynamicHamming {
    /// The channels, whose distances are added up, and their gaps.
    pub channels: Channels,
}

/// A fitted [`DynamicHamming`]. Its score is a distance.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DynamicCosts {
    /// Each channel, with its costs at each position.
    channels: Vec<(States, Vec<CostTable>)>,
}

impl Measure for DynamicHamming {
    type Fitted = DynamicCosts;

    fn fit(&self, rows: &Sequences, weights: Option<&[f64]>) -> Result<DynamicCosts> {
        let mut channels = Vec::new();
        for states in self.channels.each() {
            channels.push((states.clone(), learn(&states.rows(rows), weights, states.gap)?));
        }
        Ok(DynamicCosts { channels })
    }
}

fn learn(rows: &Sequences, weights: Option<&[f64]>, gap: Option<Symbol>) -> Result<Vec<CostTable>> {
    let rates = counts::shares(rows, weights, |row, steps| {
        steps.extend(row.windows(2).enumerate().map(|(at, step)| ((at, step[0]), step[1])));
    })?;
    let length = rates.last().map_or(0, |&(((at, _), _), _)| at + 2);
    let mut savings = vec![BTreeMap::new(); length];
    for (((at, from), to), rate) in rates {
        if from != to && gap != Some(from) && gap != Some(to) {
            for position in [at, at + 1] {
                let times = if position == 0 || position == length - 1 { 2.0 } else { 1.0 };
                *savings[position].entry((from.min(to), from.max(to))).or_insert(0.0) +=
                    times * rate;
            }
        }
    }
    let table = |savings: BTreeMap<(Symbol, Symbol), f64>| {
        let costs = savings.into_iter().map(|((a, b), saving)| (a, b, (DEAREST - saving).max(0.0)));
        CostTable::from_pairs(DEAREST, costs.collect())
    };
    Ok(savings.into_iter().map(table).collect())
}

/// The product is what the pair saves on the dearest cost at every position.
impl Product for DynamicCosts {
    fn text(&self, row: &[Symbol], vector: &mut Vec<(Feature, f64)>) -> f64 {
        let mut place = 0;
        for &symbol in row {
            for (states, _) in &self.channels {
                vector.push(((place, states.of(symbol)), 1.0));
                place += 1;
            }
        }
        DEAREST * place as f64
    }

    fn reference(&self, row: &[Symbol], vector: &mut Vec<(Feature, f64)>) -> f64 {
        let mut place = 0;
        for (position, &symbol) in row.iter().enumerate() {
            for (states, costs) in &self.channels {
                let state = states.of(symbol);
                vector.push(((place, state), DEAREST));
                let cheaper =
                    costs.get(position).map_or(&[][..], |costs| costs.cheaper_from(state));
                vector
                    .extend(cheaper.iter().map(|&(other, cost)| ((place, other), DEAREST - cost)));
                place += 1;
            }
        }
        DEAREST * place as f64
    }

    #[inline(always)]
    fn distance(saved: f64, [a, b]: [f64; 2]) -> f64 {
        (a.max(b) - saved).max(0.0)
    }
}

similarity_by_product!(DynamicCosts);
