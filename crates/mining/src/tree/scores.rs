//! Ways to rate a test that splits a node. For each label, `sizes` is its weight in the node and
//! `hits` the part of it that passes.
//!
//! ```
//! use seqlore_mining::SplitScore;
//! use seqlore_mining::scores::{InformationGain, SupportRatio};
//!
//! assert_eq!(SupportRatio.score(&[8.0, 2.0], &[10.0, 10.0]), 4.0);
//! assert!((InformationGain.score(&[10.0, 0.0], &[10.0, 10.0]) - 1.0).abs() < 1e-12);
//! ```

use seqlore_core::{SplitScore, labels};

/// P(positive | hit) / P(positive | miss), with 0.1 added to each of the four counts. The
/// positive label is the one with the largest share of hits.
#[derive(Clone, Copy, Debug, Default)]
pub struct RiskRatio;

/// The share of hits in the positive label over that in all the others: ISCT's equation.
#[derive(Clone, Copy, Debug, Default)]
pub struct SupportRatio;

/// The fall in Gini impurity.
#[derive(Clone, Copy, Debug, Default)]
pub struct Gini;

/// The fall in entropy, in bits.
#[derive(Clone, Copy, Debug, Default)]
pub struct InformationGain;

/// The label with the largest share of hits; the lowest wins a tie.
pub fn positive_label(hits: &[f64], sizes: &[f64]) -> usize {
    labels::argmax(hits.iter().zip(sizes).map(|(hits, size)| hits / size.max(f64::MIN_POSITIVE)))
}

/// Hits and size of the positive label, then of the rest.
fn one_against_rest(hits: &[f64], sizes: &[f64]) -> [[f64; 2]; 2] {
    let positive = positive_label(hits, sizes);
    let mut sides = [[0.0; 2]; 2];
    for (label, (hits, size)) in hits.iter().zip(sizes).enumerate() {
        let side = &mut sides[usize::from(label != positive)];
        *side = [side[0] + hits, side[1] + size];
    }
    sides
}

impl SplitScore for RiskRatio {
    fn score(&self, hits: &[f64], sizes: &[f64]) -> f64 {
        let [[hits, size], [other_hits, other_size]] = one_against_rest(hits, sizes);
        let risk = |positive: f64, other: f64| (positive + 0.1) / (positive + other + 0.2);
        risk(hits, other_hits) / risk(size - hits, other_size - other_hits)
    }
}

impl SplitScore for SupportRatio {
    fn score(&self, hits: &[f64], sizes: &[f64]) -> f64 {
        match one_against_rest(hits, sizes) {
            [[0.0, _], _] => 0.0,
            [_, [0.0, _]] => f64::INFINITY,
            [[hits, size], [other_hits, other_size]] => hits * other_size / (size * other_hits),
        }
    }
}

/// The fall in an impurity, given as a group's weight times its impurity.
fn fall(hits: &[f64], sizes: &[f64], impurity: fn(&mut dyn Iterator<Item = f64>) -> f64) -> f64 {
    let mut misses = sizes.iter().zip(hits).map(|(size, hits)| size - hits);
    let after = impurity(&mut hits.iter().copied()) + impurity(&mut misses);
    let total: f64 = sizes.iter().sum();
    (impurity(&mut sizes.iter().copied()) - after) / total.max(f64::MIN_POSITIVE)
}

impl SplitScore for Gini {
    fn score(&self, hits: &[f64], sizes: &[f64]) -> f64 {
        fall(hits, sizes, |weights| {
            let (total, squares) = weights.fold((0.0, 0.0), |(t, s), w| (t + w, s + w * w));
            if total > 0.0 { total - squares / total } else { 0.0 }
        })
    }
}

impl SplitScore for InformationGain {
    fn score(&self, hits: &[f64], sizes: &[f64]) -> f64 {
        fall(hits, sizes, |weights| {
            let (total, parts) = weights.fold((0.0, 0.0), |(t, p), w| (t + w, p + x_log_x(w)));
            x_log_x(total) - parts
        })
    }
}

pub(crate) fn x_log_x(x: f64) -> f64 {
    if x > 0.0 { x * x.log2() } else { 0.0 }
}
