//! Small consecutive numbers for the symbols that some rows use.

use foldhash::HashMap;
use seqlore_core::Symbol;

/// The code of every symbol that was not numbered.
pub(crate) const ABSENT: u32 = 0;

/// Numbers symbols from 1, in memory that follows their count and not the alphabet's size.
pub(crate) struct Codes {
    low: Vec<u32>,
    high: HashMap<Symbol, u32>,
    bound: u32,
}

impl Codes {
    pub(crate) fn new(symbols: &[Symbol]) -> Self {
        let largest = symbols.iter().copied().max().unwrap_or(0) as usize;
        let low = vec![ABSENT; largest.min(64 * symbols.len()) + 1];
        let mut codes = Self { low, high: HashMap::default(), bound: 1 };
        for &symbol in symbols {
            let code = match codes.low.get_mut(symbol as usize) {
                Some(code) => code,
                None => codes.high.entry(symbol).or_insert(ABSENT),
            };
            if *code == ABSENT {
                *code = codes.bound;
                codes.bound += 1;
            }
        }
        codes
    }

    /// One more than the largest code.
    pub(crate) fn bound(&self) -> usize {
        self.bound as usize
    }

    /// Whether any few rows hold most of the symbols, and a table of them all is small.
    pub(crate) fn are_few(&self) -> bool {
        self.bound <= 128
    }

    #[inline(always)]
    pub(crate) fn get(&self, symbol: Symbol) -> u32 {
        match self.low.get(symbol as usize) {
            Some(&code) => code,
            None => self.high.get(&symbol).copied().unwrap_or(ABSENT),
        }
    }
}
