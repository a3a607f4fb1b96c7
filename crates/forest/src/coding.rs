//! The forest's own numbering of symbols.

use seqlore_core::{Error, Result, Sequences, Symbol};
use seqlore_segment::windows::Windows;
use serde::{Deserialize, Serialize};

/// Numbers the symbols seen in training from 0, so that tables have no gaps. The padding mark
/// comes next, and then one code for all unseen symbols.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Coding {
    /// For each symbol up to the largest seen, its code.
    codes: Vec<u32>,
    mark: u32,
}

impl Coding {
    pub(crate) fn new(rows: &Sequences) -> Self {
        let mut seen = vec![false; rows.symbol_bound()];
        rows.symbols().iter().for_each(|&symbol| seen[symbol as usize] = true);
        let mark = seen.iter().filter(|&&seen| seen).count() as u32;
        let mut fresh = 0..mark;
        let code = |&seen: &bool| seen.then(|| fresh.next()).flatten().unwrap_or(mark + 1);
        Self { codes: seen.iter().map(code).collect(), mark }
    }

    pub(crate) fn check(&self) -> Result<()> {
        let sound = self.mark as usize <= self.codes.len()
            && self.codes.iter().all(|&code| code <= self.mark + 1);
        sound.then_some(()).ok_or_else(|| Error::data("the forest's symbols are damaged"))
    }

    /// The code of the padding mark, which is also the number of symbols seen.
    pub(crate) fn mark(&self) -> u32 {
        self.mark
    }

    /// The symbol of each code below the mark.
    pub(crate) fn symbols(&self) -> Vec<Symbol> {
        (0..).zip(&self.codes).filter(|(_, code)| **code < self.mark).map(|(at, _)| at).collect()
    }

    pub(crate) fn windows<'a>(
        &self,
        rows: impl IntoIterator<Item = &'a [Symbol]>,
        width: usize,
    ) -> Windows {
        let code = |symbol| self.codes.get(symbol as usize).copied().unwrap_or(self.mark + 1);
        Windows::new(rows, width, self.mark, code)
    }
}
