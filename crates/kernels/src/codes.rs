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
    /// Whether each symbol in `low` has the code that follows it, and there is no other.
    in_order: bool,
}

/// Up to this many codes, a table of them all is small.
const FEW: u32 = 128;

impl Codes {
    pub(crate) fn new(symbols: &[Symbol]) -> Self {
        let largest = symbols.iter().copied().max().unwrap_or(0) as usize;
        let low = vec![ABSENT; largest.min(64 * symbols.len()) + 1];
        let mut codes = Self { low, high: HashMap::default(), bound: 1, in_order: false };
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

    /// As [`new`](Self::new), but a few small symbols are numbered in order, used or not, so that
    /// [`get_all`](Self::get_all) needs no table.
    pub(crate) fn in_order_if_few(symbols: &[Symbol]) -> Self {
        match symbols.iter().copied().max() {
            Some(largest) if largest < FEW - 1 => {
                Self { in_order: true, ..Self::new(&Vec::from_iter(0..=largest)) }
            }
            _ => Self::new(symbols),
        }
    }

    /// Writes the code of each of `symbols`, plus `offset`.
    #[inline(always)]
    pub(crate) fn get_all(&self, symbols: &[Symbol], offset: u32, out: &mut [u32]) {
        let (pairs, known) = (out.iter_mut().zip(symbols), self.bound - 1);
        if self.in_order {
            pairs.for_each(|(out, &s)| *out = offset + if s < known { s + 1 } else { ABSENT });
        } else {
            pairs.for_each(|(out, &symbol)| *out = offset + self.get(symbol));
        }
    }

    /// One more than the largest code.
    pub(crate) fn bound(&self) -> usize {
        self.bound as usize
    }

    /// Whether any few rows hold most of the symbols, and a table of them all is small.
    pub(crate) fn are_few(&self) -> bool {
        self.bound <= FEW
    }

    #[inline(always)]
    pub(crate) fn get(&self, symbol: Symbol) -> u32 {
        match self.low.get(symbol as usize) {
            Some(&code) => code,
            None => self.high.get(&symbol).copied().unwrap_or(ABSENT),
        }
    }
}
