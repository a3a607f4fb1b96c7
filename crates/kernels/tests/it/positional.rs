//! Hamming, Jaro and the longest common substring.

use seqlore_core::{Sequences, Symbol};
use seqlore_kernels::*;

use crate::support::{ALPHABETS, BOUNDARIES, check, rows};

/// References and texts: every boundary, full packs of each width, and too few for a pack.
fn cases() -> impl Iterator<Item = (Sequences, Sequences)> {
    ALPHABETS.into_iter().flat_map(|alphabet| {
        let texts = || rows([0, 1, 2, 3, 9, 33, 64, 130, 600], alphabet, 1);
        let packs = (0..150).map(|at| [at % 9, at % 9, 9 + at % 8, 17 + at % 50][at % 4]);
        [
            (rows(BOUNDARIES.into_iter().rev(), alphabet, 2), texts()),
            (rows(packs, alphabet, 3), texts()),
            (rows([40, 0, 700], alphabet, 4), texts()),
        ]
    })
}

#[test]
fn hamming_counts_missing_places_as_different() {
    // More symbols than one set of 16-bit codes can number.
    let many = rows([250; 300], 100_000, 5);
    let some = many.select(&[0, 150, 299]);
    for (references, texts) in cases().chain([(many, some)]) {
        check(&Hamming, &references, &texts, 0.0, |a, b| {
            (0..a.len().max(b.len())).filter(|&at| a.get(at) != b.get(at)).count() as f64
        });
    }
}

fn naive_jaro(a: &[Symbol], b: &[Symbol]) -> f64 {
    let radius = (a.len().max(b.len()) / 2).saturating_sub(1);
    let (mut taken, mut in_a) = (vec![false; b.len()], Vec::new());
    for (i, &symbol) in a.iter().enumerate() {
        let mut near = i.saturating_sub(radius)..b.len().min(i + radius + 1);
        if let Some(j) = near.find(|&j| !taken[j] && b[j] == symbol) {
            taken[j] = true;
            in_a.push(symbol);
        }
    }
    let in_b = b.iter().zip(&taken).filter(|(_, taken)| **taken);
    let swaps = in_b.zip(&in_a).filter(|((x, _), y)| x != y).count() / 2;
    let matches = in_a.len() as f64;
    if in_a.is_empty() {
        return f64::from(a.is_empty() && b.is_empty());
    }
    (matches / a.len() as f64 + matches / b.len() as f64 + (matches - swaps as f64) / matches) / 3.0
}

#[test]
fn jaro_equals_the_definition() {
    cases().for_each(|(references, texts)| check(&Jaro, &references, &texts, 0.0, naive_jaro));
}

#[test]
fn jaro_winkler_equals_strsim() {
    for (references, texts) in cases().skip(3).take(6) {
        check(&JaroWinkler, &references, &texts, 0.0, |a, b| {
            strsim::generic_jaro_winkler(&a.to_vec(), &b.to_vec())
        });
    }
}

fn naive_substring(a: &[Symbol], b: &[Symbol]) -> f64 {
    let (mut runs, mut longest) = (vec![0; b.len() + 1], 0);
    for x in a {
        for (j, y) in b.iter().enumerate().rev() {
            runs[j + 1] = if x == y { runs[j] + 1 } else { 0 };
            longest = longest.max(runs[j + 1]);
        }
    }
    f64::from(longest)
}

#[test]
fn the_substring_is_common_and_longest() {
    for (references, texts) in cases() {
        check(&Substring, &references, &texts, 0.0, naive_substring);
        for (a, b) in references.iter().zip(texts.iter().cycle()) {
            let run = longest_common_substring(a, b);
            assert!(run.is_empty() || a.windows(run.len()).any(|window| window == run));
        }
    }
}
