//! Turns the grams of DNA into numbers that are the same on either strand.

use seqlore_core::{Error, Result, Sequences, Symbol};
use serde::{Deserialize, Serialize};

use super::{Gram, Kind};
use crate::Nucleotides;
use crate::nucleotides::{AMBIGUOUS, reverse_complement};

/// The log-odds that a row is written in the training rows' direction, before its bases are seen.
const SAME_DIRECTION: f32 = 3.0;

/// Spells a gram of bases in two bits each. A gram with an ambiguous base has no key.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct BaseKeys {
    pub(super) nucleotides: Nucleotides,
    counted: Counted,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
enum Counted {
    Kmers(usize),
    /// The logarithm of each base's share at each position of the training rows. A place is counted
    /// from one end, so a row is turned over if these make its other strand much likelier.
    Positions(Vec<[f32; 4]>),
}

impl BaseKeys {
    pub(super) fn new(
        kind: Kind,
        nucleotides: Nucleotides,
        rows: &Sequences,
        weights: &[f64],
    ) -> Result<Self> {
        let counted = match kind {
            Kind::Ngrams { n: n @ ..=Nucleotides::LONGEST_KMER, .. } => Counted::Kmers(n),
            Kind::Positions => Counted::Positions(log_shares(nucleotides, rows, weights)),
            _ => {
                let reason = format!("they have positions and n-grams up to 31, but no {kind}");
                return Err(Error::parameter("nucleotides", reason));
            }
        };
        Ok(Self { nucleotides, counted })
    }

    pub(super) fn is_sound(&self) -> bool {
        match &self.counted {
            Counted::Kmers(k) => (1..=Nucleotides::LONGEST_KMER).contains(k),
            Counted::Positions(_) => true,
        }
    }

    pub(super) fn bound(&self) -> u64 {
        match &self.counted {
            Counted::Kmers(k) => 1 << (2 * k),
            Counted::Positions(log_shares) => 4 * log_shares.len() as u64,
        }
    }

    #[inline(always)]
    pub(super) fn for_each(&self, row: &[Symbol], mut visit: impl FnMut(u64)) {
        match &self.counted {
            Counted::Kmers(k) => self.nucleotides.kmers(row, *k).for_each(visit),
            Counted::Positions(log_shares) => {
                let codes = self.likelier_strand(row, log_shares);
                for (position, code) in (0..log_shares.len() as u64).zip(codes) {
                    if code != AMBIGUOUS {
                        visit(4 * position + u64::from(code));
                    }
                }
            }
        }
    }

    fn likelier_strand(&self, row: &[Symbol], log_shares: &[[f32; 4]]) -> Vec<u8> {
        let given = self.nucleotides.codes(row);
        if !self.nucleotides.both_strands {
            return given;
        }
        let other = Vec::from_iter(reverse_complement(&given));
        let likelihood = |codes: &[u8]| -> f32 {
            let places = codes.iter().zip(log_shares);
            places.filter_map(|(&code, of_bases)| of_bases.get(usize::from(code))).sum()
        };
        if likelihood(&other) > likelihood(&given) + SAME_DIRECTION { other } else { given }
    }

    pub(super) fn gram(&self, key: u64) -> Gram {
        let symbol = |bits: u64| self.nucleotides.symbol(bits as u8 & 3);
        match self.counted {
            Counted::Kmers(k) => {
                let symbols = (0..k).rev().map(|place| symbol(key >> (2 * place))).collect();
                Gram::Run { symbols, at_start: false, at_end: false }
            }
            Counted::Positions(_) => Gram::At { position: (key / 4) as usize, symbol: symbol(key) },
        }
    }
}

/// Each share is taken against a quarter, so that a place where nothing is known adds 0.
fn log_shares(nucleotides: Nucleotides, rows: &Sequences, weights: &[f64]) -> Vec<[f32; 4]> {
    let mut counts = vec![[1.0; 4]; rows.max_len()];
    for (row, weight) in rows.iter().zip(weights) {
        for (code, counts) in nucleotides.codes(row).into_iter().zip(&mut counts) {
            if let Some(count) = counts.get_mut(usize::from(code)) {
                *count += weight;
            }
        }
    }
    let of_place = |counts: [f64; 4]| {
        let total: f64 = counts.iter().sum();
        counts.map(|count| (4.0 * count / total).ln() as f32)
    };
    counts.into_iter().map(of_place).collect()
}
