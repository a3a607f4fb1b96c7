//! Hashed counts of the n-grams of one length, and how surprising they make a row.

use seqlore_core::{Examples, Sequences, Symbol};
use seqlore_segment::{Frequencies, Nucleotides, ngram_hashes};
use serde::{Deserialize, Serialize};

/// Spreads the bits of a k-mer over the high ones.
const MIXER: u64 = 0x9E37_79B9_7F4A_7C15;

/// The n-grams of one length, and how they are judged.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Ngrams {
    length: usize,
    pub(super) nucleotides: Option<Nucleotides>,
    /// How often the sample would hold a typical n-gram if its tokens were shuffled; at least 1.
    expected: f32,
    /// The most n-grams of a row that are judged together.
    window: usize,
}

/// The least surprising stretch of a row, which is all of it unless it is unusually long.
#[derive(Clone, Copy, Debug)]
pub(super) struct Window {
    pub(super) surprisal: f64,
    pub(super) ngrams: usize,
}

impl Window {
    /// The surprisal beyond `mean` for each n-gram, scaled to scatter alike at every length.
    pub(super) fn excess(self, mean: f64) -> f64 {
        (self.surprisal - mean * self.ngrams as f64) / (self.ngrams.max(1) as f64).sqrt()
    }
}

impl Ngrams {
    pub(super) const MOST_LENGTHS: usize = 4;

    /// Lengths from 1 up to that at which the sample holds one n-gram in eight by chance.
    pub(super) fn suited_to(
        sample: &Examples,
        frequencies: &Frequencies,
        nucleotides: Option<Nucleotides>,
    ) -> Vec<Self> {
        let bits = (8.0 * sample.rows.token_count().max(1) as f64).log2();
        let longest = (frequencies.length_of(bits).round() as usize).max(3);
        let mut lengths = Vec::from([1, 2, longest.midpoint(2), longest]);
        lengths.dedup();

        let mut row_lengths: Vec<usize> = sample.rows.iter().map(<[Symbol]>::len).collect();
        let rank = row_lengths.len() * 9 / 10;
        let long_row = *row_lengths.select_nth_unstable(rank).1;
        let weighted = sample.rows.iter().zip(&sample.weights);
        let tokens: f64 = weighted.map(|(row, weight)| row.len() as f64 * weight).sum();
        let of_length = |length: usize| Self {
            length,
            nucleotides,
            expected: (tokens / (length as f64 * frequencies.entropy()).exp2()).clamp(1.0, 1e9)
                as f32,
            window: (long_row + 1).saturating_sub(length).max(1),
        };
        lengths.into_iter().map(of_length).collect()
    }

    pub(super) fn is_sound(&self) -> bool {
        (1..=64).contains(&self.length) && (1.0..=1e9).contains(&self.expected) && self.window > 0
    }

    /// It grows as the logarithm of how much rarer than expected an n-gram is, up to a hundred
    /// times. It fades for common n-grams, so that a small class is as familiar as a large one.
    pub(super) fn surprisal(&self, count: u32) -> f32 {
        (1.0 + self.expected / (count as f32 + 0.5 + self.expected / 100.0)).ln()
    }

    /// However alike the training rows are, one new token in a long row makes no stranger. This is
    /// its [`Window::excess`], or less where rows are so short that one token matters.
    pub(super) fn least_limit(&self) -> f64 {
        let share = self.length as f64 / (self.window as f64).sqrt();
        f64::from(self.surprisal(0)) * share.min(0.5)
    }

    /// Lists the slot of each n-gram, among a power of two. An empty row is one token of its own.
    #[inline]
    fn list_slots(&self, row: &[Symbol], count: usize, slots: &mut Vec<u32>) {
        let shift = u64::BITS - count.ilog2();
        let slot = |hash: u64| (hash >> shift) as u32;
        slots.clear();
        match self.nucleotides {
            _ if row.is_empty() => {
                slots.extend(ngram_hashes(&[Symbol::MAX], self.length).map(slot))
            }
            Some(nucleotides) => {
                let kmers = nucleotides.kmers(row, self.length);
                slots.extend(kmers.map(|kmer| slot(kmer.wrapping_mul(MIXER))));
            }
            None => slots.extend(ngram_hashes(row, self.length).map(slot)),
        }
    }

    #[inline]
    fn best_window(&self, slots: &[u32], surprisal: impl Fn(usize) -> f32) -> Window {
        let surprisal = |&slot: &u32| f64::from(surprisal(slot as usize));
        let ngrams = slots.len().min(self.window);
        let mut sum: f64 = slots[..ngrams].iter().map(surprisal).sum();
        let mut least = sum;
        for (entering, leaving) in slots[ngrams..].iter().zip(slots) {
            sum += surprisal(entering) - surprisal(leaving);
            least = least.min(sum);
        }
        Window { surprisal: least, ngrams }
    }
}

/// How often a sample holds each n-gram. Those that share a slot share a count, which held-out rows
/// and new rows suffer alike.
pub(super) struct Counts {
    ngrams: Ngrams,
    counts: Vec<u32>,
    /// The surprisal of each small count, since a logarithm takes longer than all else.
    surprisals: Vec<f32>,
    /// Those of the row at hand.
    slots: Vec<u32>,
}

impl Counts {
    pub(super) fn new(ngrams: Ngrams, rows: &Sequences, copies: &[u32]) -> Self {
        let possible = rows.symbol_bound().saturating_pow(ngrams.length as u32);
        let slots = possible.saturating_mul(16).min(3 * rows.token_count()).clamp(1 << 12, 1 << 31);
        let surprisals = (0..4096).map(|count| ngrams.surprisal(count)).collect();
        let counts = vec![0; slots.next_power_of_two()];
        let mut counts = Self { ngrams, counts, surprisals, slots: Vec::new() };
        for (row, &copies) in rows.iter().zip(copies) {
            ngrams.list_slots(row, counts.counts.len(), &mut counts.slots);
            counts.update(|count| count.saturating_add(copies));
        }
        counts
    }

    fn update(&mut self, change: impl Fn(u32) -> u32) {
        for &slot in &self.slots {
            self.counts[slot as usize] = change(self.counts[slot as usize]);
        }
    }

    #[inline]
    fn surprisal(&self, slot: usize) -> f32 {
        let count = self.counts[slot];
        self.surprisals.get(count as usize).copied().unwrap_or_else(|| self.ngrams.surprisal(count))
    }

    /// Judges a row of the sample while that many of its `copies` are taken out.
    pub(super) fn without(&mut self, row: &[Symbol], copies: u32) -> Window {
        self.ngrams.list_slots(row, self.counts.len(), &mut self.slots);
        self.update(|count| count.saturating_sub(copies));
        let window = self.ngrams.best_window(&self.slots, |slot| self.surprisal(slot));
        self.update(|count| count.saturating_add(copies));
        window
    }

    pub(super) fn into_surprisals(self) -> Surprisals {
        let values = (0..self.counts.len()).map(|slot| self.surprisal(slot)).collect();
        Surprisals { ngrams: self.ngrams, values }
    }
}

/// The surprisal of each slot of some [`Counts`].
#[derive(Clone, Debug)]
pub(super) struct Surprisals {
    ngrams: Ngrams,
    values: Vec<f32>,
}

impl Surprisals {
    /// `slots` is room to work in.
    pub(super) fn window(&self, row: &[Symbol], slots: &mut Vec<u32>) -> Window {
        self.ngrams.list_slots(row, self.values.len(), slots);
        self.ngrams.best_window(slots, |slot| self.values[slot])
    }
}
