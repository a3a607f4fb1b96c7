//! String kernels and distances with explicit, sparse features.

mod distance;
mod features;
mod mismatch;
pub(crate) mod terms;

pub use distance::{KmerDistance, kmer_distance};
pub use mismatch::{Mismatch, mismatch};
use seqlore_core::{AsTokens, Error, Result, Scorer, Sequences, Similarity, Symbol, ToDistance};
use serde::{Deserialize, Serialize};

use std::hash::Hash;

use self::features::Stencil;
use self::terms::Term;
use crate::pair::on_symbols;

/// Whether a string kernel `K` is scaled for length.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Scale {
    /// `K(a, b) / √(K(a, a) K(b, b))`, from 0 to 1, with the distance 1 − score. A sequence too
    /// short to have a feature scores 1 against its copies and 0 against all others.
    #[default]
    Normalised,
    /// `K(a, b)`, with the Euclidean distance between the two sequences' features.
    Raw,
}

impl Scale {
    pub(crate) fn to_distance(self) -> ToDistance {
        match self {
            Self::Normalised => ToDistance::OneMinus,
            Self::Raw => ToDistance::Kernel,
        }
    }
}

/// Checks the length of a k-mer or subsequence.
pub(crate) fn check_k(name: &'static str, k: usize) -> Result<usize> {
    let reason = || Error::parameter(name, format!("must be from 1 to 1000, not {k}"));
    (1..=1000).contains(&k).then_some(k).ok_or_else(reason)
}

/// The [`Spectrum`] kernel of one pair.
///
/// ```
/// use seqlore_kernels::{Scale, spectrum};
///
/// assert_eq!(spectrum(&[0, 1, 0, 1], &[0, 1, 2], 2, Scale::Raw)?, 2.0);
/// # Ok::<(), seqlore_kernels::Error>(())
/// ```
pub fn spectrum<T: Eq + Hash>(
    a: &(impl AsTokens<T> + ?Sized),
    b: &(impl AsTokens<T> + ?Sized),
    k: usize,
    scale: Scale,
) -> Result<f64> {
    let measure = Spectrum::new(k, scale)?;
    Ok(on_symbols(a, b, |a, b| measure.score(a, b)))
}

/// The dot product of the counts of runs of `k` symbols.
///
/// A pair takes O(k (|a| + |b|)) time at most (Leslie, Eskin and Noble, *The spectrum kernel*,
/// 2002).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Spectrum {
    k: usize,
    scale: Scale,
}

deserialize_checked!(Spectrum { k: usize, scale: Scale }, new);

impl Spectrum {
    /// Fails unless `k` is from 1 to 1,000.
    pub fn new(k: usize, scale: Scale) -> Result<Self> {
        Ok(Self { k: check_k("kmer", k)?, scale })
    }

    fn terms(&self) -> Vec<Term> {
        vec![Term::kmers(self.k, 1.0)]
    }
}

/// The [`Gappy`] kernel of one pair.
///
/// ```
/// use seqlore_kernels::{Scale, gappy};
///
/// assert_eq!(gappy(&[0, 1, 2], &[0, 3, 2], 1, 1, Scale::Raw)?, 1.0);
/// # Ok::<(), seqlore_kernels::Error>(())
/// ```
pub fn gappy<T: Eq + Hash>(
    a: &(impl AsTokens<T> + ?Sized),
    b: &(impl AsTokens<T> + ?Sized),
    k: usize,
    max_gap: usize,
    scale: Scale,
) -> Result<f64> {
    let measure = Gappy::new(k, max_gap, scale)?;
    Ok(on_symbols(a, b, |a, b| measure.score(a, b)))
}

/// The gappy pair kernel. A feature is two runs of `k` symbols and the gap between them, from 0
/// to `max_gap`.
///
/// A pair takes O(k × max_gap × (|a| + |b|)) time at most (Mahrenholz et al., *Complex networks
/// govern coiled-coil oligomerization*, 2011).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Gappy {
    k: usize,
    max_gap: usize,
    scale: Scale,
}

deserialize_checked!(Gappy { k: usize, max_gap: usize, scale: Scale }, new);

/// The most features that one place of a sequence may give.
const MOST_STENCILS: usize = 256;

/// What a new feature takes in the dictionary, the counts and the index together.
const BYTES_PER_FEATURE: usize = 48;

impl Gappy {
    /// Fails unless `k` is from 1 to 1,000 and `max_gap` is at most 255.
    pub fn new(k: usize, max_gap: usize, scale: Scale) -> Result<Self> {
        if max_gap >= MOST_STENCILS {
            let reason = format!("must be below {MOST_STENCILS}, not {max_gap}");
            return Err(Error::parameter("kmer_gap", reason));
        }
        Ok(Self { k: check_k("kmer", k)?, max_gap, scale })
    }

    fn terms(&self) -> Vec<Term> {
        let stencil = |gap| {
            let span = 2 * self.k + gap;
            Stencil { span, places: (0..self.k).chain(span - self.k..span).collect() }
        };
        vec![Term { weight: 1.0, stencils: (0..=self.max_gap).map(stencil).collect() }]
    }
}

macro_rules! sum_of_terms {
    ($($name:ident),*) => {$(
        impl Similarity for $name {
            fn score(&self, reference: &[Symbol], sequence: &[Symbol]) -> f64 {
                terms::score(self.terms(), self.scale, reference, sequence)
            }

            fn prepare<'a>(&'a self, references: &'a Sequences) -> Box<dyn Scorer + 'a> {
                terms::prepare(self.terms(), self.scale, references)
            }

            fn is_symmetric(&self) -> bool {
                true
            }

            fn to_distance(&self) -> ToDistance {
                self.scale.to_distance()
            }

            fn bytes_per_symbol(&self) -> usize {
                self.terms().iter().map(|term| BYTES_PER_FEATURE * term.stencils.len()).sum()
            }
        }
    )*};
}

sum_of_terms!(Spectrum, Gappy, Mismatch);
