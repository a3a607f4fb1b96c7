//! What a token stands for: a state in each channel, or a gap.

use std::borrow::Cow;

use seqlore_core::{Alphabet, Channel, Error, Result, Sequences, Symbol};
use serde::{Deserialize, Serialize};

use super::CostTable;

/// Summed costs take a table of all pairs of tokens.
const MOST_TOKENS: usize = 2048;

/// Each token's state in each channel, and which states are gaps. The default is one channel
/// without gaps, in which the tokens are the states.
///
/// Costs are learned for each channel and added up (Pollock, 2007), as by TraMineR's `seqMD`.
/// A gap has the highest cost, however often it follows a state.
///
/// ```
/// use seqlore_core::Channel;
/// use seqlore_kernels::{Channels, CostTable, Sequences};
///
/// let (alphabet, _) = Sequences::from_words(["school|single work|single work|married"]);
/// let parts = [Channel::new("work", 0, &alphabet), Channel::new("family", 1, &alphabet)];
/// let costs = [CostTable::constant(1.0)?, CostTable::constant(0.5)?];
/// assert_eq!(Channels::new(&parts, "(gap)").sum(&costs)?.largest(), 1.5);
/// # Ok::<(), seqlore_kernels::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Channels(Vec<States>);

/// The states of one channel.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct States {
    /// Each token's state; empty if the tokens are the states.
    of_token: Vec<Symbol>,
    pub(super) gap: Option<Symbol>,
}

impl Default for Channels {
    fn default() -> Self {
        Self(vec![States::default()])
    }
}

impl Channels {
    /// One channel, in which the token `gap` marks a missing state.
    pub fn single(alphabet: &Alphabet, gap: &str) -> Self {
        Self(vec![States { of_token: Vec::new(), gap: alphabet.symbol(gap) }])
    }

    /// Several `channels`, in each of which the state `gap` marks a missing one.
    pub fn new(channels: &[Channel], gap: &str) -> Self {
        let states = |channel: &Channel| States {
            of_token: channel.of_token.clone(),
            gap: channel.states.symbol(gap),
        };
        if channels.is_empty() {
            Self::default()
        } else {
            Self(channels.iter().map(states).collect())
        }
    }

    /// The costs between tokens, from the `costs` between the states of each channel. It fails past
    /// 2,048 tokens.
    pub fn sum(&self, costs: &[CostTable]) -> Result<CostTable> {
        Error::check_len("tables of costs", costs.len(), self.0.len())?;
        let tokens = self.0.iter().map(|states| states.of_token.len()).max().unwrap_or(0);
        if let ([only], 0) = (costs, tokens) {
            return Ok(only.clone());
        } else if tokens > MOST_TOKENS {
            return Err(Error::data(format!(
                "the channels' states occur in {tokens} combinations, and costs are summed for at \
                 most {MOST_TOKENS}; merge some states"
            )));
        }
        let mut pairs = Vec::new();
        for a in 0..tokens as Symbol {
            for b in 0..a {
                let parts = self.0.iter().zip(costs);
                let parts = parts.map(|(states, costs)| costs.get(states.of(a), states.of(b)));
                pairs.push((a, b, parts.sum::<f64>()));
            }
        }
        let largest = pairs.iter().map(|&(.., cost)| cost).reduce(f64::max);
        let largest = largest.unwrap_or_else(|| costs.iter().map(CostTable::largest).sum());
        Ok(CostTable::from_pairs(largest, pairs))
    }

    pub(super) fn transition_rates(
        &self,
        rows: &Sequences,
        weights: Option<&[f64]>,
    ) -> Result<CostTable> {
        let learn = |states: &States| CostTable::learn(&states.rows(rows), weights, states.gap);
        self.sum(&self.0.iter().map(learn).collect::<Result<Vec<_>>>()?)
    }

    pub(super) fn each(&self) -> &[States] {
        &self.0
    }
}

impl States {
    /// The state of a token. One that is unknown has a state of its own.
    #[inline]
    pub(super) fn of(&self, symbol: Symbol) -> Symbol {
        // No channel has more states than there are tokens.
        self.of_token.get(symbol as usize).copied().unwrap_or(symbol)
    }

    pub(super) fn rows<'a>(&self, rows: &'a Sequences) -> Cow<'a, Sequences> {
        let mut rows = Cow::Borrowed(rows);
        if !self.of_token.is_empty() {
            rows.to_mut().map_symbols(|symbol| self.of(symbol));
        }
        rows
    }
}
