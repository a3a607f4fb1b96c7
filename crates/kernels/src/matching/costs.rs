//! Substitution costs.

use foldhash::HashMap;
use seqlore_core::{Alphabet, Error, Result, Sequences, Symbol};
use serde::Serialize;

use super::counts;
use crate::codes::Codes;

/// The cost of substituting one symbol for another: symmetric, and 0 for a symbol with itself.
///
/// Costs equal to the [`largest`](Self::largest) need no storage, so a huge alphabet is no burden.
/// A symbol that the table does not know costs the largest.
///
/// ```
/// use seqlore_kernels::{CostTable, Sequences};
///
/// let (mut alphabet, _) = Sequences::from_words(["work school"]);
/// let costs = [[0.0, 1.0, 2.0], [1.0, 0.0, 1.5], [2.0, 1.5, 0.0]];
/// let table = CostTable::from_tokens(&mut alphabet, &["work", "school", "home"], &costs)?;
/// assert_eq!(table.get(alphabet.symbol("home").unwrap(), alphabet.symbol("school").unwrap()), 1.5);
/// # Ok::<(), seqlore_kernels::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct CostTable {
    largest: f64,
    /// Sorted by symbol, at both levels.
    cheaper: Vec<(Symbol, Vec<(Symbol, f64)>)>,
}

deserialize_checked!(CostTable { largest: f64, cheaper: Vec<(Symbol, Vec<(Symbol, f64)>)> }, checked);

fn invalid(reason: String) -> Error {
    Error::parameter("costs", reason)
}

pub(super) fn check_cost(option: &'static str, cost: f64) -> Result<f64> {
    let reason = || Error::parameter(option, format!("{cost} is not finite and at least 0"));
    (0.0..f64::INFINITY).contains(&cost).then_some(cost).ok_or_else(reason)
}

impl CostTable {
    /// One cost for all substitutions. It must be finite and not negative.
    pub fn constant(cost: f64) -> Result<Self> {
        Ok(Self { largest: check_cost("substitution", cost)?, cheaper: Vec::new() })
    }

    /// A square table, in which `costs[a][b]` is for the symbols `a` and `b`. Symbols usually
    /// follow the sorted order of their tokens; [`from_tokens`](Self::from_tokens) takes any order.
    pub fn from_matrix(costs: &[impl AsRef<[f64]>]) -> Result<Self> {
        let names: Vec<String> = (0..costs.len()).map(|symbol| symbol.to_string()).collect();
        Self::from_tokens(&mut Alphabet::from(names.clone()), &names, costs)
    }

    /// A square table whose rows and columns are those of `states`, in that order.
    ///
    /// Every token of `alphabet` must be among the states, once. The costs must be finite, not
    /// negative, symmetric and 0 on the diagonal.
    ///
    /// The states that `alphabet` lacks are appended to it, and no symbol changes. Rows that it
    /// [adopts](Alphabet::adopt) later thus get the costs of those states too.
    pub fn from_tokens(
        alphabet: &mut Alphabet,
        states: &[impl AsRef<str>],
        costs: &[impl AsRef<[f64]>],
    ) -> Result<Self> {
        let (size, name) = (states.len(), |state: usize| states[state].as_ref());
        if costs.len() != size || costs.iter().any(|row| row.as_ref().len() != size) {
            return Err(invalid(format!("{size} states need {size} rows of {size} costs")));
        }
        let mut places = HashMap::default();
        if let Some(state) = (0..size).find(|&state| places.insert(name(state), state).is_some()) {
            return Err(invalid(format!("the state {:?} is listed twice", name(state))));
        }
        if let Some(token) = alphabet.tokens().iter().find(|t| !places.contains_key(t.as_str())) {
            return Err(invalid(format!("the table lacks the state {token:?}")));
        }

        let (mut largest, mut pairs) = (0.0f64, Vec::new());
        for (a, b) in (0..size).flat_map(|a| (0..=a).map(move |b| (a, b))) {
            let (cost, back) = (costs[a].as_ref()[b], costs[b].as_ref()[a]);
            let (cost, back) = (check_cost("costs", cost)?, check_cost("costs", back)?);
            let (from, to) = (name(a), name(b));
            if a == b && cost != 0.0 {
                return Err(invalid(format!("{from:?} to itself must cost 0, not {cost}")));
            }
            // Exported tables can differ from their mirror image in the last digit.
            if (cost - back).abs() > 1e-9 * cost {
                return Err(invalid(format!("{from:?} to {to:?} costs {cost}, but back {back}")));
            }
            largest = largest.max(cost.min(back));
            pairs.push((a, b, cost.min(back)));
        }
        let symbols: Vec<_> = (0..size).map(|state| alphabet.intern(name(state))).collect();
        let pairs = pairs.into_iter().map(|(a, b, cost)| (symbols[a], symbols[b], cost));
        Ok(Self::from_pairs(largest, pairs.collect()))
    }

    /// `2 − p(a → b) − p(b → a)`, where `p(a → b)` is the weighted share of the steps from `a` that
    /// go to `b`: TraMineR's `TRATE`.
    pub fn transition_rates(rows: &Sequences, weights: Option<&[f64]>) -> Result<Self> {
        Self::learn(rows, weights, None)
    }

    /// The [`transition_rates`](Self::transition_rates), in which a `gap` always costs 2.
    pub(super) fn learn(
        rows: &Sequences,
        weights: Option<&[f64]>,
        gap: Option<Symbol>,
    ) -> Result<Self> {
        let mut rates = counts::shares(rows, weights, |row, steps| {
            steps.extend(row.windows(2).map(|step| (step[0], step[1])));
        })?;
        rates.retain(|&((from, to), _)| gap != Some(from) && gap != Some(to));
        let rate_of: HashMap<(Symbol, Symbol), f64> = rates.iter().copied().collect();
        let back = |a, b| rate_of.get(&(b, a)).unwrap_or(&0.0);
        let pairs = rates.iter().map(|&((a, b), rate)| (a, b, 2.0 - (rate + back(a, b))));
        let mut table = Self::from_pairs(2.0, pairs.collect());
        let states = Codes::new(rows.symbols()).bound() - 1;
        let costs = || table.cheaper.iter().flat_map(|(_, row)| row).map(|&(_, cost)| cost);
        if costs().count() == states * states.saturating_sub(1) {
            table.largest = costs().reduce(f64::max).unwrap_or(2.0);
        }
        Ok(table)
    }

    /// Fails unless the fields are as the other constructors leave them.
    fn checked(largest: f64, cheaper: Vec<(Symbol, Vec<(Symbol, f64)>)>) -> Result<Self> {
        let table = Self { largest: check_cost("costs", largest)?, cheaper };
        let mut is_sound = table.cheaper.is_sorted_by(|a, b| a.0 < b.0);
        for (a, row) in &table.cheaper {
            is_sound &= row.is_sorted_by(|a, b| a.0 < b.0);
            for &(b, cost) in row {
                is_sound &= *a != b && (0.0..=largest).contains(&cost) && table.get(b, *a) == cost;
            }
        }
        is_sound.then_some(table).ok_or_else(|| Error::data("the table of costs is damaged"))
    }

    pub(super) fn from_pairs(largest: f64, mut pairs: Vec<(Symbol, Symbol, f64)>) -> Self {
        pairs.retain(|&(a, b, cost)| a != b && cost < largest);
        pairs.extend(pairs.iter().map(|&(a, b, cost)| (b, a, cost)).collect::<Vec<_>>());
        pairs.sort_unstable_by_key(|&(a, b, _)| (a, b));
        pairs.dedup_by_key(|&mut (a, b, _)| (a, b));
        let rows = pairs.chunk_by(|a, b| a.0 == b.0);
        let cheaper = rows.map(|row| (row[0].0, row.iter().map(|&(_, b, c)| (b, c)).collect()));
        Self { largest, cheaper: cheaper.collect() }
    }

    /// The cost of substituting `b` for `a`.
    pub fn get(&self, a: Symbol, b: Symbol) -> f64 {
        if a == b { 0.0 } else { find(self.cheaper_from(a), b).copied().unwrap_or(self.largest) }
    }

    /// The largest cost between two of the table's states.
    pub fn largest(&self) -> f64 {
        self.largest
    }

    /// The symbols that cost less than the largest to substitute for `symbol`, in order.
    pub(super) fn cheaper_from(&self, symbol: Symbol) -> &[(Symbol, f64)] {
        find(&self.cheaper, symbol).map_or(&[], Vec::as_slice)
    }

    pub(super) fn is_constant(&self) -> bool {
        self.cheaper.is_empty()
    }
}

pub(super) fn find<T>(sorted: &[(Symbol, T)], symbol: Symbol) -> Option<&T> {
    sorted.binary_search_by_key(&symbol, |entry| entry.0).ok().map(|at| &sorted[at].1)
}
