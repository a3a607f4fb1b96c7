//! The forest's own numbering of symbols.

use seqlore_core::{Sequences, Symbol};

/// Numbers the symbols seen in training from 0, so that tables have no gaps. The padding mark
/// comes next, and then one code for all unseen symbols.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Coding {
    /// The symbol of each code below the mark, rising.
    symbols: Vec<Symbol>,
    /// For each symbol up to the largest seen, its code.
    codes: Vec<u32>,
}

impl Coding {
    pub(crate) fn new(rows: &Sequences) -> Self {
        let mut seen = vec![false; rows.symbol_bound()];
        rows.symbols().iter().for_each(|&symbol| seen[symbol as usize] = true);
        Self::of_symbols(
            (0..seen.len() as Symbol).filter(|&symbol| seen[symbol as usize]).collect(),
        )
    }

    /// `symbols` must rise.
    pub(crate) fn of_symbols(symbols: Vec<Symbol>) -> Self {
        let unseen = symbols.len() as u32 + 1;
        let mut codes = vec![unseen; symbols.last().map_or(0, |&last| last as usize + 1)];
        for (code, &symbol) in (0..).zip(&symbols) {
            codes[symbol as usize] = code;
        }
        Self { symbols, codes }
    }

    pub(crate) fn symbols(&self) -> &[Symbol] {
        &self.symbols
    }

    /// The code of the padding mark, which is also the number of symbols seen.
    #[inline]
    pub(crate) fn mark(&self) -> u32 {
        self.symbols.len() as u32
    }

    #[inline]
    pub(crate) fn code(&self, symbol: Symbol) -> u32 {
        self.codes.get(symbol as usize).copied().unwrap_or(self.mark() + 1)
    }
}
