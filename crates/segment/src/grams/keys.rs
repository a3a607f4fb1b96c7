//! The number that stands for each gram of a row.

use seqlore_core::{Context, Result, Sequences, Symbol, saved};
use serde::{Deserialize, Deserializer, Serialize};

use super::bases::BaseKeys;
use super::symbols::SymbolKeys;
use super::{Gram, Grams};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) enum Keys {
    Symbols(SymbolKeys),
    Bases(BaseKeys),
}

impl Keys {
    pub(super) fn new(
        grams: &Grams,
        rows: &Sequences,
        weights: &[f64],
        context: &Context,
    ) -> Result<Self> {
        match grams.nucleotides {
            Some(bases) => BaseKeys::new(grams.kind, bases, rows, weights).map(Self::Bases),
            None => SymbolKeys::new(grams.kind, rows, context).map(Self::Symbols),
        }
    }

    /// The first model format has keys of symbols only.
    pub(super) fn saved<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        saved::deserialize(deserializer, |keys| Ok(Self::Symbols(keys)), Ok)
    }

    /// Whether a fit could have given this, so that every key below the bound spells a gram.
    pub(super) fn is_sound(&self) -> bool {
        match self {
            Self::Symbols(keys) => keys.is_sound(),
            Self::Bases(keys) => keys.is_sound(),
        }
    }

    /// A number above every key, if 64 bits hold one.
    pub(super) fn bound(&self) -> Option<u64> {
        match self {
            Self::Symbols(keys) => keys.bound(),
            Self::Bases(keys) => Some(keys.bound()),
        }
    }

    /// At least the number of grams in a row of this length.
    #[inline]
    pub(super) fn most_in(&self, length: usize) -> usize {
        match self {
            Self::Symbols(keys) => keys.most_in(length),
            Self::Bases(_) => length,
        }
    }

    /// Visits the key of each gram of `row`, repeats included.
    #[inline(always)]
    pub(super) fn for_each(&self, row: &[Symbol], visit: impl FnMut(u64)) {
        match self {
            Self::Symbols(keys) => keys.for_each(row, visit),
            Self::Bases(keys) => keys.for_each(row, visit),
        }
    }

    /// The gram that `key` stands for.
    pub(super) fn gram(&self, key: u64) -> Gram {
        match self {
            Self::Symbols(keys) => keys.gram(key),
            Self::Bases(keys) => keys.gram(key),
        }
    }
}
