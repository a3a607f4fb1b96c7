//! The longest common subsequence and the measures made from its length.

use std::hash::Hash;

use seqlore_core::pairwise::Limits;
use seqlore_core::{AsTokens, Finder, Scorer, Sequences, Similarity, Symbol, ToDistance};
use serde::{Deserialize, Serialize};

use crate::bits::{self, Common};
use crate::pair::on_symbols;
use crate::search::{self, Scale};

/// The length of the longest common subsequence.
///
/// It takes O(|a| |b| / w) time for vectors of w bits (Hyyrö, *Bit-parallel LCS-length
/// computation revisited*, 2004).
///
/// ```
/// assert_eq!(seqlore_kernels::lcs_length(&[0, 1, 2, 3, 4], &[4, 2, 3, 2]), 2);
/// ```
pub fn lcs_length<T: Eq + Hash>(
    a: &(impl AsTokens<T> + ?Sized),
    b: &(impl AsTokens<T> + ?Sized),
) -> usize {
    on_symbols(a, b, count_common)
}

fn count_common(a: &[Symbol], b: &[Symbol]) -> usize {
    let (prefix, suffix) = bits::common_ends(a, b);
    let (a, b) = (&a[prefix..a.len() - suffix], &b[prefix..b.len() - suffix]);
    let (pattern, text) = if a.len() <= b.len() { (a, b) } else { (b, a) };
    prefix + suffix + bits::count::<Common>(pattern, text)
}

/// `|a| + |b| − 2 LCS`: the insertions and deletions that turn one sequence into the other.
pub fn lcs_distance<T: Eq + Hash>(
    a: &(impl AsTokens<T> + ?Sized),
    b: &(impl AsTokens<T> + ?Sized),
) -> usize {
    on_symbols(a, b, |a, b| a.len() + b.len() - 2 * count_common(a, b))
}

/// One longest common subsequence, in linear memory and about twice the time of [`lcs_length`]
/// (Hirschberg, *A linear space algorithm for computing maximal common subsequences*, 1975).
///
/// ```
/// assert_eq!(seqlore_kernels::lcs(&[0, 1, 2, 3, 4], &[4, 2, 3, 2]), [2, 3]);
/// ```
pub fn lcs<T: Eq + Hash + Clone>(
    a: &(impl AsTokens<T> + ?Sized),
    b: &(impl AsTokens<T> + ?Sized),
) -> Vec<T> {
    let tokens = a.as_tokens();
    on_symbols(a, b, |a, b| {
        let mut common = Vec::new();
        extend_with_lcs(&mut common, a, b);
        let mut wanted = common.iter().peekable();
        let kept =
            a.iter().zip(tokens.as_ref()).filter(|(symbol, _)| wanted.next_if_eq(symbol).is_some());
        kept.map(|(_, token)| token.clone()).collect()
    })
}

/// The recursion halves `b`, so its depth is logarithmic.
fn extend_with_lcs(common: &mut Vec<Symbol>, a: &[Symbol], b: &[Symbol]) {
    let (prefix, suffix) = bits::common_ends(a, b);
    common.extend(&a[..prefix]);
    match (&a[prefix..a.len() - suffix], &b[prefix..b.len() - suffix]) {
        ([], _) | (_, []) => {}
        ([only], other) | (other, [only]) => common.extend(other.contains(only).then_some(only)),
        (a, b) => {
            let ((split, length), middle) = (bits::best_split::<Common>(a, b), b.len() / 2);
            if length > 0 {
                extend_with_lcs(common, &a[..split], &b[..middle]);
                extend_with_lcs(common, &a[split..], &b[middle..]);
            }
        }
    }
    common.extend(&a[a.len() - suffix..]);
}

/// [`lcs_length`] as a similarity. Its distance is [`lcs_distance`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Lcs;

impl Similarity for Lcs {
    fn score(&self, reference: &[Symbol], sequence: &[Symbol]) -> f64 {
        lcs_length(reference, sequence) as f64
    }

    fn prepare<'a>(&'a self, references: &'a Sequences) -> Box<dyn Scorer + 'a> {
        bits::prepare::<Common>(references, |common, _, _| common)
    }

    fn is_symmetric(&self) -> bool {
        true
    }

    fn to_distance(&self) -> ToDistance {
        ToDistance::Unshared
    }

    fn finder<'a>(&'a self, rows: &[&'a [Symbol]], limits: Limits) -> Option<Box<dyn Finder + 'a>> {
        search::finder::<Common>(rows, limits, Scale::new::<Common>(|edits, _, _| edits))
    }
}

/// The LCS length over a divisor, which is written once for both float types.
macro_rules! normalised_lcs {
    ($(#[$doc:meta])* $function:ident, $name:ident, |$common:pat_param, $a:ident, $b:ident| $divisor:expr) => {
        $(#[$doc])*
        ///
        /// Two empty sequences score 1; an empty one scores 0 against any other.
        pub fn $function<T: Eq + Hash>(
            a: &(impl AsTokens<T> + ?Sized),
            b: &(impl AsTokens<T> + ?Sized),
        ) -> f64 {
            on_symbols(a, b, |a, b| {
                let (common, $a, $b) = (count_common(a, b) as f64, a.len() as f64, b.len() as f64);
                let $common = common;
                if $a + $b == 0.0 { 1.0 } else { common / f64::max($divisor, 1.0) }
            })
        }

        #[doc = concat!("[`", stringify!($function), "`] as a similarity. Its distance is 1 − score.")]
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
        pub struct $name;

        impl $name {
            #[inline(always)]
            fn finish(common: f32, $a: f32, $b: f32) -> f32 {
                let $common = common;
                if $a + $b == 0.0 { 1.0 } else { common / f32::max($divisor, 1.0) }
            }
        }

        impl Similarity for $name {
            fn score(&self, reference: &[Symbol], sequence: &[Symbol]) -> f64 {
                $function(reference, sequence)
            }

            fn prepare<'a>(&'a self, references: &'a Sequences) -> Box<dyn Scorer + 'a> {
                bits::prepare::<Common>(references, Self::finish)
            }

            fn is_symmetric(&self) -> bool {
                true
            }

            fn finder<'a>(
                &'a self,
                rows: &[&'a [Symbol]],
                limits: Limits,
            ) -> Option<Box<dyn Finder + 'a>> {
                let distance = |edits: f32, a: f32, b: f32| {
                    ToDistance::OneMinus.apply(Self::finish((a + b - edits) / 2.0, a, b), 0.0)
                };
                search::finder::<Common>(rows, limits, Scale::new::<Common>(distance))
            }
        }
    };
}

normalised_lcs! {
    /// `LCS / (|a| + |b| − LCS)`, the default of reference-based classification.
    lcs_jaccard, LcsJaccard, |common, a, b| a + b - common
}

normalised_lcs! {
    /// `LCS / min(|a|, |b|)`, which is 1 when one sequence is a subsequence of the other.
    lcs_min, LcsMin, |_, a, b| a.min(b)
}

normalised_lcs! {
    /// `LCS / max(|a|, |b|)`: SF 6 of reference-based classification.
    lcs_max, LcsMax, |_, a, b| a.max(b)
}
