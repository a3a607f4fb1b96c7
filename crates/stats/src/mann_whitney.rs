//! The Mann-Whitney U test.

use std::f64::consts::LN_2;

use crate::{Error, Result, exact, tails};

/// What the test looks for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Alternative {
    /// Either sample tends to be larger. The p-value is twice the smaller one-sided one.
    #[default]
    TwoSided,
    /// The first sample tends to be smaller.
    Less,
    /// The first sample tends to be larger.
    Greater,
}

/// How the p-value is found.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum PValue {
    /// Exact if nothing ties, one sample has at most 8 values and the exact test's limit allows.
    #[default]
    Auto,
    /// Over all ways to split the values, ties included. With m values in the smaller sample and N
    /// in both, it takes O(m² N²) time, and refuses m N above 40,000.
    Exact,
    /// The normal approximation, with tie and continuity corrections.
    Asymptotic,
}

/// The result of a Mann-Whitney test.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct MannWhitney {
    /// The number of pairs in which the first sample's value is larger; a tie counts a half.
    pub u: f64,
    /// The p-value, which is 1 if all values are equal.
    pub p: f64,
    /// Its natural logarithm, which stays accurate when `p` rounds to 0.
    pub ln_p: f64,
}

/// How often each sample holds one value.
pub(crate) type Tie = [f64; 2];

/// Tests whether one sample tends to be larger than another (Mann and Whitney, 1947).
///
/// The asymptotic test takes O(N log N) time. For counts, or many tests in a row, see
/// [`RankTest`](crate::RankTest). The [front page](crate) has an example.
pub fn mann_whitney(
    first: &[f64],
    second: &[f64],
    alternative: Alternative,
    method: PValue,
) -> Result<MannWhitney> {
    let mut pooled: Vec<(f64, usize)> = first.iter().map(|&value| (value, 0)).collect();
    pooled.extend(second.iter().map(|&value| (value, 1)));
    if pooled.iter().any(|(value, _)| value.is_nan()) {
        return Err(Error::NotANumber);
    }
    pooled.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    let ties = pooled.chunk_by(|a, b| a.0 == b.0).map(|equal| {
        let mut tie = [0.0; 2];
        equal.iter().for_each(|&(_, sample)| tie[sample] += 1.0);
        tie
    });
    let ties: Vec<Tie> = ties.collect();

    let approximate = asymptotic(ties.iter().copied(), alternative)?;
    let smaller = first.len().min(second.len());
    let affordable = smaller.saturating_mul(pooled.len()) <= exact::LIMIT;
    match method {
        PValue::Exact if !affordable => return Err(Error::TooLarge(first.len(), second.len())),
        PValue::Exact => {}
        PValue::Auto if affordable && smaller <= 8 && ties.len() == pooled.len() => {}
        PValue::Auto | PValue::Asymptotic => return Ok(approximate),
    }
    let (less, greater) = exact::tails(&ties, usize::from(second.len() < first.len()));
    Ok(result(approximate.u, alternative, || less.ln(), || greater.ln()))
}

/// The normal approximation, from the ties in rising order of their values.
pub(crate) fn asymptotic(
    ties: impl Iterator<Item = Tie>,
    alternative: Alternative,
) -> Result<MannWhitney> {
    let (mut first, mut second, mut u) = (0.0, 0.0, 0.0);
    // (N³ − Σ t³) / 3, gathered from positive terms so that heavy ties lose no digits.
    let mut spread = 0.0;
    for [of_first, of_second] in ties {
        let (below, tied) = (first + second, of_first + of_second);
        spread += below * tied * (below + tied);
        u += of_first * (second + of_second / 2.0);
        first += of_first;
        second += of_second;
    }
    if first == 0.0 || second == 0.0 {
        return Err(Error::EmptySample);
    }
    let total = first + second;
    let deviation = (first * second / (4.0 * total) * spread / (total - 1.0)).sqrt();
    let excess = u - first * second / 2.0;
    let tail = |excess: f64| {
        if deviation > 0.0 { tails::ln_normal((excess - 0.5) / deviation) } else { 0.0 }
    };
    Ok(result(u, alternative, || tail(-excess), || tail(excess)))
}

fn result(
    u: f64,
    alternative: Alternative,
    ln_less: impl Fn() -> f64,
    ln_greater: impl Fn() -> f64,
) -> MannWhitney {
    let ln_p = match alternative {
        Alternative::TwoSided => LN_2 + ln_less().min(ln_greater()),
        Alternative::Less => ln_less(),
        Alternative::Greater => ln_greater(),
    };
    let ln_p = ln_p.min(0.0);
    MannWhitney { u, p: ln_p.exp(), ln_p }
}
