//! The states that sequences can be in.

use seqlore_core::{Error, Result, Sequences, Symbol};

/// The states of a whole data set. Entropies are scaled by their number, so groups of rows that
/// are described in one space can be compared.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct StateSpace {
    /// One more than the largest symbol.
    pub(crate) bound: usize,
    states: usize,
    gap: Option<Symbol>,
}

impl StateSpace {
    /// The symbols that occur in `rows`, less the one that marks a `gap`.
    pub fn of(rows: &Sequences, gap: Option<Symbol>) -> Result<Self> {
        rows.check_symbols()?;
        let mut occurs = vec![false; rows.symbol_bound()];
        for &symbol in rows.symbols() {
            occurs[symbol as usize] = Some(symbol) != gap;
        }
        let states = occurs.iter().filter(|&&occurs| occurs).count();
        Ok(Self { bound: occurs.len(), states, gap })
    }

    /// The number of states.
    pub fn states(self) -> usize {
        self.states
    }

    #[inline]
    pub(crate) fn is_state(self, symbol: Symbol) -> bool {
        Some(symbol) != self.gap
    }

    pub(crate) fn check(self, rows: &Sequences) -> Result<()> {
        if rows.symbol_bound() > self.bound {
            return Err(Error::data("the rows hold a symbol that the state space lacks"));
        }
        Ok(())
    }

    /// Shannon's entropy of positive `shares`, over that of an even spread on all the states.
    pub(crate) fn entropy(self, shares: impl Iterator<Item = f64>) -> f64 {
        let entropy: f64 = shares.map(|share| -share * share.ln()).sum();
        if entropy > 0.0 && self.states > 1 { entropy / (self.states as f64).ln() } else { 0.0 }
    }
}
