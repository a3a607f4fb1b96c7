//! How common each symbol is, which tells how long an n-gram must be to be rare.

use std::collections::BTreeMap;

use seqlore_core::{Result, Sequences, Symbol, weights};

use crate::Nucleotides;

/// The share of each symbol among the tokens of some weighted rows. Time is linear in the tokens.
///
/// ```
/// use seqlore_segment::{Frequencies, Sequences};
///
/// let (_, rows) = Sequences::from_chars(["aabc", "xyz"]);
/// let frequencies = Frequencies::new(&rows, Some(&[1.0, 0.0]))?;
/// assert_eq!((frequencies.entropy(), frequencies.commonest()), (1.5, vec![0, 1, 2]));
/// # Ok::<(), seqlore_segment::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Frequencies {
    /// The symbols that occur, in order.
    shares: Vec<(Symbol, f64)>,
}

impl Frequencies {
    /// Counts each token with the weight of its row.
    pub fn new(rows: &Sequences, weights: Option<&[f64]>) -> Result<Self> {
        let weights = weights::or_ones(weights, rows.len())?;
        let mut table = vec![0.0; rows.symbol_bound().min(1 << 20)];
        let mut beyond_table = BTreeMap::new();
        for (row, weight) in rows.iter().zip(weights.iter()) {
            for &symbol in row {
                match table.get_mut(symbol as usize) {
                    Some(count) => *count += weight,
                    None => *beyond_table.entry(symbol).or_default() += weight,
                }
            }
        }
        let counts = (0..).zip(table).chain(beyond_table);
        Ok(Self::of_counts(counts))
    }

    /// The shares of the four bases among themselves, if the symbols are `nucleotides`.
    pub fn of_bases(self, nucleotides: Option<Nucleotides>) -> Self {
        let Some(nucleotides) = nucleotides else { return self };
        let mut of_codes = [0.0; 5];
        for (symbol, share) in self.shares {
            of_codes[usize::from(nucleotides.code(symbol))] += share;
        }
        Self::of_counts((0..4).zip(of_codes))
    }

    fn of_counts(counts: impl Iterator<Item = (Symbol, f64)>) -> Self {
        let mut shares: Vec<(Symbol, f64)> = counts.filter(|&(_, count)| count > 0.0).collect();
        let total: f64 = shares.iter().map(|(_, count)| count).sum();
        shares.iter_mut().for_each(|(_, count)| *count /= total);
        Self { shares }
    }

    /// The chance that two independent tokens are equal.
    pub fn collision(&self) -> f64 {
        self.shares.iter().map(|(_, share)| share * share).sum()
    }

    /// The Shannon entropy of a token, in bits.
    pub fn entropy(&self) -> f64 {
        self.shares.iter().map(|(_, share)| -share * share.max(f64::MIN_POSITIVE).log2()).sum()
    }

    /// How many independent tokens carry this many `bits`, so that their run has a chance of about
    /// `2^-bits`. A token counts for at least one bit.
    pub fn length_of(&self, bits: f64) -> f64 {
        bits / self.entropy().max(1.0)
    }

    /// The symbols that occur, commonest first. The lower symbol wins a tie.
    pub fn commonest(&self) -> Vec<Symbol> {
        let mut shares = self.shares.clone();
        shares.sort_by(|a, b| b.1.total_cmp(&a.1));
        shares.into_iter().map(|(symbol, _)| symbol).collect()
    }
}
