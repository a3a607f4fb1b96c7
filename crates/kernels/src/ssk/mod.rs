//! The string subsequence kernel.

mod profiles;
mod sums;

use std::hash::Hash;
use std::ops::Range;

use fearless_simd::dispatch;
use rayon::prelude::*;
use seqlore_core::{AsTokens, Error, Result, Scorer, Sequences, Similarity, Symbol, ToDistance};
use serde::Serialize;

use self::profiles::{Space, dot};
use self::sums::{Logs, Plain, transposed};
use crate::kmers::check_k;
use crate::kmers::terms::{self, Term};
use crate::pair::on_symbols;
use crate::{Scale, simd};

/// References in one pass of the dynamic programme.
const LANES: usize = 16;

/// The [`Ssk`] kernel of one pair.
///
/// ```
/// use seqlore_kernels::{Scale, ssk};
///
/// assert!((ssk("cat", "car", 2, 0.5, Scale::Raw)? - 0.0625).abs() < 1e-12);
/// # Ok::<(), seqlore_kernels::Error>(())
/// ```
pub fn ssk<T: Eq + Hash>(
    a: &(impl AsTokens<T> + ?Sized),
    b: &(impl AsTokens<T> + ?Sized),
    n: usize,
    lambda: f64,
    scale: Scale,
) -> Result<f64> {
    let measure = Ssk::new(n, lambda, scale)?;
    Ok(on_symbols(a, b, |a, b| measure.score(a, b)))
}

/// The subsequence kernel: each pair of occurrences of a common subsequence of `n` symbols adds
/// `lambda` to the power of their two spans.
///
/// A pair takes O(n |a| |b|) time (Lodhi et al., *Text classification using string kernels*,
/// 2002), or over σ symbols O(σⁿ⁻¹ (|a| + |b| + σ)) if that is less. The normalised kernel neither
/// overflows nor underflows.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Ssk {
    n: usize,
    lambda: f64,
    scale: Scale,
}

deserialize_checked!(Ssk { n: usize, lambda: f64, scale: Scale }, new);

impl Ssk {
    /// Fails unless `n` is from 1 to 1,000, and `lambda` is above 0 and at most 1.
    pub fn new(n: usize, lambda: f64, scale: Scale) -> Result<Self> {
        if !(lambda > 0.0 && lambda <= 1.0) {
            let reason = format!("must be above 0 and at most 1, not {lambda}");
            return Err(Error::parameter("lambda", reason));
        }
        Ok(Self { n: check_k("ssk_length", n)?, lambda, scale })
    }

    /// The kernel as a dot product of counts, if `n` is 1.
    fn terms(&self) -> Option<Vec<Term>> {
        let weight = if self.scale == Scale::Raw { self.lambda.powi(2) } else { 1.0 };
        (self.n == 1).then(|| vec![Term::kmers(1, weight)])
    }

    /// Whether sums for a row this long could grow too large for plain `f64`.
    fn needs_logs(&self, len: usize) -> bool {
        let each_symbol = (len as f64).min(1.0 / (1.0 - self.lambda));
        (len as f64).ln() + (self.n - 1) as f64 * each_symbol.ln() > 200.0
    }

    /// The log of the kernel without its factor `lambda²ⁿ`: only gaps decay, so a row of `n` or
    /// more symbols scores at least 1 against itself.
    fn log_sum(&self, a: &[Symbol], b: &[Symbol]) -> f64 {
        if a.len().min(b.len()) < self.n {
            return f64::NEG_INFINITY;
        }
        if self.needs_logs(a.len().max(b.len())) {
            return self.sums::<1, Logs>(&transposed(&[a]), b, &mut Vec::new())[0];
        }
        let cells = self.n.saturating_mul(a.len()).saturating_mul(b.len());
        match Space::new(*self, a, 2).filter(|space| space.cost(a.len() + b.len()) < cells) {
            Some(space) => dot(&space.profile(a), &space.profile(b)).ln(),
            None => self.sums::<1, Plain>(&transposed(&[a]), b, &mut Vec::new())[0].ln(),
        }
    }

    /// The references' space, if a dot product in it is quicker than aligning two usual rows.
    fn space(&self, references: &Sequences) -> Option<Space> {
        let usual = references.token_count() / references.len().max(1);
        let cells = self.n.saturating_mul(usual).saturating_mul(usual);
        let space = Space::new(*self, references.symbols(), references.len())?;
        let is_quicker = space.size + space.cost(usual) / references.len().min(LANES) < cells;
        (is_quicker && !self.needs_logs(references.max_len())).then_some(space)
    }

    /// The score, from the log sums of a pair and of each of its rows with itself.
    fn finish(&self, shared: f64, own: f64, a: &[Symbol], b: &[Symbol]) -> f64 {
        match self.scale {
            Scale::Raw => (shared + 2.0 * self.n as f64 * self.lambda.ln()).exp(),
            Scale::Normalised if own == f64::NEG_INFINITY => f64::from(a == b),
            Scale::Normalised => (shared - own / 2.0).exp().min(1.0),
        }
    }

    fn own(&self, row: &[Symbol]) -> f64 {
        if self.scale == Scale::Raw { 0.0 } else { self.log_sum(row, row) }
    }
}

impl Similarity for Ssk {
    fn score(&self, a: &[Symbol], b: &[Symbol]) -> f64 {
        // One order for both ways round makes the result symmetric to the last bit.
        let (a, b) = if (a.len(), a) <= (b.len(), b) { (a, b) } else { (b, a) };
        match self.terms() {
            Some(terms) => terms::score(terms, self.scale, a, b),
            None if self.scale == Scale::Normalised && a == b => 1.0,
            None => self.finish(self.log_sum(a, b), self.own(a) + self.own(b), a, b),
        }
    }

    fn prepare<'a>(&'a self, references: &'a Sequences) -> Box<dyn Scorer + 'a> {
        if let Some(terms) = self.terms() {
            return terms::prepare(terms, self.scale, references);
        }
        let own = references.par_iter().map(|row| self.own(row)).collect();
        let profiles = self.space(references).map(|space| {
            let profiles = references.par_iter().map(|row| space.profile(row)).collect();
            (space, profiles)
        });
        Box::new(Prepared { kernel: self, references, own, profiles })
    }

    fn is_symmetric(&self) -> bool {
        true
    }

    fn to_distance(&self) -> ToDistance {
        self.scale.to_distance()
    }
}

struct Prepared<'a> {
    kernel: &'a Ssk,
    references: &'a Sequences,
    own: Vec<f64>,
    profiles: Option<(Space, Vec<Vec<f64>>)>,
}

/// Hears of a sequence's row, a reference's slot, and their [`Ssk::log_sum`].
type Found<'a> = &'a mut dyn FnMut(usize, usize, f64);

impl Prepared<'_> {
    fn align(&self, sequences: &[&[Symbol]], wanted: Range<usize>, found: Found) {
        let Self { kernel, references, .. } = self;
        let mut slots: Vec<usize> = wanted.collect();
        slots.sort_by_key(|&slot| std::cmp::Reverse(references[slot].len()));
        let (mut levels, mut rest) = (Vec::new(), &slots[..]);
        while let Some(&longest) = rest.first() {
            // Every lane takes as long as the longest, so a far longer reference goes alone.
            let tokens = rest.iter().take(LANES).map(|&slot| references[slot].len()).sum::<usize>();
            let count = if 2 * tokens < 3 * references[longest].len() { 1 } else { LANES };
            let pack;
            (pack, rest) = rest.split_at(count.min(rest.len()));
            let rows: Vec<&[Symbol]> = pack.iter().map(|&slot| &references[slot]).collect();
            let columns = transposed::<LANES>(&rows);
            let fits = kernel.n * columns.len() <= 1 << 20 && !kernel.needs_logs(columns.len());
            for (row, text) in sequences.iter().enumerate() {
                let together = fits && pack.len() > 1 && !kernel.needs_logs(text.len());
                let sums = together.then(|| {
                    dispatch!(simd::level(), _ => {
                        kernel.sums::<LANES, Plain>(&columns, text, &mut levels)
                    })
                });
                for (lane, (&slot, reference)) in pack.iter().zip(&rows).enumerate() {
                    let alone = || kernel.log_sum(reference, text);
                    found(row, slot, sums.map_or_else(alone, |sums| sums[lane].ln()));
                }
            }
        }
    }
}

impl Scorer for Prepared<'_> {
    fn score_into(&self, sequences: &[&[Symbol]], wanted: Range<usize>, out: &mut [f32]) {
        let Self { kernel, references, own, profiles } = self;
        let own_of_texts: Vec<f64> = sequences.iter().map(|text| kernel.own(text)).collect();
        let mut found = |row: usize, slot: usize, shared: f64| {
            let own = own[slot] + own_of_texts[row];
            let score = kernel.finish(shared, own, &references[slot], sequences[row]);
            out[row * wanted.len() + slot - wanted.start] = score as f32;
        };
        let Some((space, profiles)) = profiles else {
            return self.align(sequences, wanted.clone(), &mut found);
        };
        for (row, &text) in sequences.iter().enumerate() {
            let profile = (!kernel.needs_logs(text.len())).then(|| space.profile(text));
            for slot in wanted.clone() {
                let shared = match &profile {
                    Some(profile) => dot(profile, &profiles[slot]).ln(),
                    None => kernel.log_sum(&references[slot], text),
                };
                found(row, slot, shared);
            }
        }
    }
}
