//! The mismatch kernel, in time that does not depend on the alphabet's size.

use std::hash::Hash;

use seqlore_core::{AsTokens, Error, Result, Setting, Similarity, message};
use serde::Serialize;

use super::features::Stencil;
use super::terms::Term;
use super::{MOST_STENCILS, Scale, check_k};
use crate::pair::on_symbols;

/// The [`Mismatch`] kernel of one pair.
///
/// ```
/// use seqlore_kernels::{Scale, mismatch};
///
/// // Four runs are within one mismatch of both.
/// assert_eq!(mismatch(&[0, 1, 2], &[0, 1, 3], 3, 1, 4, Scale::Raw)?, 4.0);
/// # Ok::<(), seqlore_kernels::Error>(())
/// ```
pub fn mismatch<T: Eq + Hash>(
    a: &(impl AsTokens<T> + ?Sized),
    b: &(impl AsTokens<T> + ?Sized),
    k: usize,
    mismatches: usize,
    alphabet: usize,
    scale: Scale,
) -> Result<f64> {
    let measure = Mismatch::new(k, mismatches, alphabet, scale)?;
    Ok(on_symbols(a, b, |a, b| measure.score(a, b)))
}

/// The spectrum kernel in which a run of `k` symbols also counts for every run that differs from
/// it in up to `mismatches` places (Leslie et al., *Mismatch string kernels for discriminative
/// protein classification*, 2004).
///
/// Those neighbours are never listed. What two runs share depends only on their Hamming distance,
/// so the kernel is a weighted sum of spectrum kernels that ignore some places (Kuksa, Huang and
/// Pavlovic, *Scalable algorithms for string kernels with inexact matching*, 2008). A pair takes
/// O(k (|a| + |b|)) time for each way to ignore up to `2 × mismatches` places.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Mismatch {
    k: usize,
    mismatches: usize,
    alphabet: usize,
    pub(super) scale: Scale,
}

deserialize_checked!(Mismatch { k: usize, mismatches: usize, alphabet: usize, scale: Scale }, new);

fn choose(n: usize, r: usize) -> f64 {
    (0..r).fold(1.0, |ways, at| ways * n.saturating_sub(at) as f64 / (at + 1) as f64)
}

impl Mismatch {
    /// `alphabet` is the number of symbols that a mismatch can choose from, at least 2.
    ///
    /// It fails unless `mismatches` is below `k`, or if there are over 256 ways to ignore places:
    /// `k` may reach 22 with one mismatch, 9 with two and 8 with more.
    pub fn new(k: usize, mismatches: usize, alphabet: usize, scale: Scale) -> Result<Self> {
        let kernel = Self { k: check_k("kmer", k)?, mismatches, alphabet, scale };
        if mismatches >= k {
            let reason = message!(
                "must be below ",
                Setting::named("kmer"),
                format!(", which is {k}, not {mismatches}")
            );
            return Err(Error::parameter("mismatches", reason));
        }
        if (0..=kernel.farthest()).map(|ignored| choose(k, ignored)).sum::<f64>()
            > MOST_STENCILS as f64
        {
            let reason = "may be at most 22 with one mismatch, 9 with two and 8 with more";
            return Err(Error::parameter("kmer", reason));
        }
        if alphabet < 2 {
            return Err(Error::parameter("alphabet", "a mismatch needs at least 2 symbols"));
        }
        Ok(kernel)
    }

    /// The largest Hamming distance at which two runs share a neighbour.
    fn farthest(&self) -> usize {
        self.k.min(2 * self.mismatches)
    }

    /// The neighbours common to two runs that differ in `distance` places.
    fn common_neighbours(&self, distance: usize) -> f64 {
        let ways = |places, picked, taken: f64| {
            choose(places, picked) * (self.alphabet as f64 - taken).powi(picked as i32)
        };
        let mut total = 0.0;
        // A neighbour changes places where the runs agree, and where they differ it follows the
        // first, the second or neither.
        for changed in 0..=self.mismatches {
            for neither in 0..=distance.min(self.mismatches - changed) {
                let (spare, rest) = (self.mismatches - changed - neither, distance - neither);
                let splits = rest.saturating_sub(spare)..=rest.min(spare);
                total += ways(self.k - distance, changed, 1.0)
                    * ways(distance, neither, 2.0)
                    * splits.map(|first| choose(rest, first)).sum::<f64>();
            }
        }
        total
    }

    pub(super) fn terms(&self) -> Vec<Term> {
        // Two runs at distance d agree under C(k − d, i − d) of the stencils that ignore i places.
        let mut weights = vec![0.0; self.farthest() + 1];
        for distance in (0..weights.len()).rev() {
            let counted = |i: usize| weights[i] * choose(self.k - distance, i - distance);
            let already: f64 = (distance + 1..weights.len()).map(counted).sum();
            weights[distance] = self.common_neighbours(distance) - already;
        }
        let mut ignored: Vec<Vec<usize>> = vec![Vec::new()];
        let term = |weight| {
            let stencil = |ignored: &Vec<usize>| Stencil {
                span: self.k,
                places: (0..self.k).filter(|place| !ignored.contains(place)).collect(),
            };
            let stencils = ignored.iter().map(stencil).collect();
            let with_one_more = ignored.iter().flat_map(|places| {
                let later = places.last().map_or(0, |last| last + 1)..self.k;
                later.map(|place| [places.as_slice(), &[place]].concat())
            });
            ignored = with_one_more.collect();
            Term { weight, stencils }
        };
        weights.into_iter().map(term).filter(|term| term.weight != 0.0).collect()
    }
}
