//! Turns the grams of a row into numbers whose order is that of the grams' symbols.

use rayon::prelude::*;
use seqlore_core::{Context, Error, Result, Sequences, Symbol};
use serde::{Deserialize, Serialize};

use super::{Gram, Kind};

/// Spells a gram as the digits of one number. Digit 0 is the start mark; then come the symbols,
/// one digit for all unseen symbols, and the end mark.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct SymbolKeys {
    kind: Kind,
    unseen: Symbol,
    longest: usize,
    /// The sorted n-grams of the training rows if they overflow 64 bits; a key is then a rank.
    dictionary: Option<Sequences>,
}

impl SymbolKeys {
    pub(super) fn new(kind: Kind, rows: &Sequences, context: &Context) -> Result<Self> {
        let largest = rows.symbols().par_chunks(1 << 16).filter_map(|part| part.iter().max()).max();
        let unseen = largest.map_or(0, |&largest| largest.min(Symbol::MAX - 4) + 1);
        let mut keys = Self { kind, unseen, longest: rows.max_len(), dictionary: None };
        if let (Kind::Ngrams { n, marks }, None) = (kind, keys.bound()) {
            let spelled: Sequences = rows.iter().map(|row| keys.spell(row, marks)).collect();
            let mut grams: Vec<&[Symbol]> = spelled.iter().flat_map(|row| row.windows(n)).collect();
            grams.par_sort_unstable();
            grams.dedup();
            let symbols = grams.len().saturating_mul(n);
            context.check_memory::<Symbol>(symbols, "the list of n-grams", "use a smaller n")?;
            keys.dictionary = Some(grams.into_iter().collect());
        }
        match keys.bound() {
            Some(_) => Ok(keys),
            None => Err(Error::data(format!("{unseen} symbols are too many to count {kind}"))),
        }
    }

    pub(super) fn is_sound(&self) -> bool {
        let has_its_shape = match (self.kind, &self.dictionary) {
            (Kind::Ngrams { n: 0, .. }, _) => false,
            (Kind::Ngrams { n, .. }, Some(dictionary)) => {
                dictionary.iter().all(|gram| gram.len() == n) && dictionary.iter().is_sorted()
            }
            (_, dictionary) => dictionary.is_none(),
        };
        has_its_shape && self.unseen <= Symbol::MAX - 3 && self.bound().is_some()
    }

    fn radix(&self) -> u64 {
        u64::from(self.unseen) + 3
    }

    #[inline]
    fn digit(&self, symbol: Symbol) -> u64 {
        u64::from(symbol.min(self.unseen)) + 1
    }

    fn spell(&self, row: &[Symbol], marks: bool) -> Vec<Symbol> {
        let digits = row.iter().map(|&symbol| self.digit(symbol) as Symbol);
        marks
            .then_some(0)
            .into_iter()
            .chain(digits)
            .chain(marks.then_some(self.unseen + 2))
            .collect()
    }

    pub(super) fn bound(&self) -> Option<u64> {
        match (self.kind, &self.dictionary) {
            (_, Some(dictionary)) => Some(dictionary.len() as u64),
            (Kind::Ngrams { n, .. }, _) => self.radix().checked_pow(n.try_into().ok()?),
            (Kind::Pairs { .. }, _) => self.radix().checked_pow(2),
            (Kind::Triples { .. }, _) => self.radix().checked_pow(3),
            (Kind::Positions, _) => self.radix().checked_mul(self.longest as u64),
        }
    }

    #[inline]
    pub(super) fn most_in(&self, length: usize) -> usize {
        match self.kind {
            Kind::Pairs { max_gap } => length.saturating_mul(max_gap.min(length) + 1),
            Kind::Triples { max_gap } => {
                let gaps = max_gap.min(length) + 1;
                length.saturating_mul(gaps.saturating_mul(gaps + 1) / 2)
            }
            Kind::Ngrams { .. } | Kind::Positions => length + 2,
        }
    }

    #[inline(always)]
    pub(super) fn for_each(&self, row: &[Symbol], mut visit: impl FnMut(u64)) {
        let radix = self.radix();
        match (self.kind, &self.dictionary) {
            (Kind::Ngrams { n, marks }, Some(dictionary)) => {
                let starts = &dictionary.offsets()[..dictionary.len()];
                for gram in self.spell(row, marks).windows(n) {
                    let order = |&start: &usize| dictionary.symbols()[start..start + n].cmp(gram);
                    if let Ok(rank) = starts.binary_search_by(order) {
                        visit(rank as u64);
                    }
                }
            }
            (Kind::Ngrams { n: 1, .. }, _) => row.iter().for_each(|&s| visit(self.digit(s))),
            (Kind::Ngrams { n, marks }, _) => {
                // The start mark is a leading zero, so a marked row's first gram is one shorter.
                let first = n - usize::from(marks);
                if row.len() + usize::from(marks) < first {
                    return;
                }
                let top = radix.pow(n as u32 - 1);
                let mut key =
                    row[..first - 1].iter().fold(0, |key, &s| key * radix + self.digit(s));
                for (oldest, &symbol) in row[first - 1..].iter().enumerate() {
                    key = key * radix + self.digit(symbol);
                    visit(key);
                    if let Some(place) = oldest.checked_sub(usize::from(marks)) {
                        key -= top * self.digit(row[place]);
                    }
                }
                if marks {
                    visit(key * radix + radix - 1);
                }
            }
            (Kind::Pairs { max_gap }, _) => {
                for distance in 1..row.len().min(max_gap.saturating_add(2)) {
                    for (&first, &second) in row.iter().zip(&row[distance..]) {
                        visit(self.digit(first) * radix + self.digit(second));
                    }
                }
            }
            (Kind::Triples { max_gap }, _) => {
                for far in 2..row.len().min(max_gap.saturating_add(3)) {
                    for near in 1..far {
                        for ((&a, &b), &c) in row.iter().zip(&row[near..]).zip(&row[far..]) {
                            visit((self.digit(a) * radix + self.digit(b)) * radix + self.digit(c));
                        }
                    }
                }
            }
            (Kind::Positions, _) => {
                for (position, &symbol) in row.iter().take(self.longest).enumerate() {
                    visit(position as u64 * radix + self.digit(symbol));
                }
            }
        }
    }

    pub(super) fn gram(&self, key: u64) -> Gram {
        let radix = self.radix();
        let symbol = |digit: u64| (digit as Symbol).wrapping_sub(1);
        match self.kind {
            Kind::Ngrams { n, .. } => {
                let digits: Vec<u64> = match &self.dictionary {
                    Some(dictionary) => {
                        dictionary[key as usize].iter().map(|&d| d.into()).collect()
                    }
                    None => {
                        (0..n as u32).rev().map(|place| key / radix.pow(place) % radix).collect()
                    }
                };
                let (at_start, at_end) = (digits[0] == 0, digits[n - 1] == radix - 1);
                let inner = &digits[usize::from(at_start)..n - usize::from(at_end)];
                Gram::Run { symbols: inner.iter().map(|&d| symbol(d)).collect(), at_start, at_end }
            }
            Kind::Pairs { max_gap } => {
                Gram::Gapped { symbols: [key / radix, key % radix].map(symbol).into(), max_gap }
            }
            Kind::Triples { max_gap } => {
                let digits = [key / radix / radix, key / radix % radix, key % radix];
                Gram::Gapped { symbols: digits.map(symbol).into(), max_gap }
            }
            Kind::Positions => {
                Gram::At { position: (key / radix) as usize, symbol: symbol(key % radix) }
            }
        }
    }
}
