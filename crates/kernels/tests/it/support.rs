//! Seeded inputs, and the check that every form of a measure agrees with an oracle.

use std::sync::Mutex;

use rand::RngExt;
use seqlore_core::{Context, Rng, Sequences, Similarity, Symbol};
use seqlore_kernels::simd;

/// Lengths around each lane width, word, stripe and vector.
pub(crate) const BOUNDARIES: [usize; 32] = [
    0, 1, 2, 7, 8, 9, 15, 16, 17, 31, 32, 33, 63, 64, 65, 127, 128, 129, 191, 192, 193, 255, 256,
    257, 319, 320, 321, 384, 385, 511, 512, 513,
];

pub(crate) const ALPHABETS: [u32; 5] = [1, 2, 5, 300, 100_000];

pub(crate) fn rng(seed: u64) -> Rng {
    Context::seeded(seed).rng()
}

/// Rows of the given lengths. Each is a noisy, shifted copy of one ancestor, so that rows match
/// in places whatever the alphabet.
pub(crate) fn rows(
    lengths: impl IntoIterator<Item = usize>,
    alphabet: u32,
    seed: u64,
) -> Sequences {
    let (mut shared, mut rng) = (rng(0), rng(seed + 1));
    let ancestor: Vec<Symbol> = (0..1000).map(|_| shared.random_range(0..alphabet)).collect();
    let row = |len: usize| -> Vec<Symbol> {
        let mut at = rng.random_range(0..3);
        let symbol = |_| {
            at += [0, 1, 1, 1, 1, 2][rng.random_range(0..6)];
            if rng.random_bool(0.3) { rng.random_range(0..alphabet) } else { ancestor[at % 1000] }
        };
        (0..len).map(symbol).collect()
    };
    lengths.into_iter().map(row).collect()
}

/// Runs `check` on each SIMD level that this processor has.
pub(crate) fn on_every_level(mut check: impl FnMut()) {
    static LEVEL: Mutex<()> = Mutex::new(());
    let _only_user = LEVEL.lock();
    for level in simd::available() {
        simd::limit(level).unwrap();
        check();
    }
}

#[track_caller]
pub(crate) fn assert_close(actual: f64, expected: f64, tolerance: f64, what: impl Fn() -> String) {
    let close = (actual - expected).abs() <= tolerance * expected.abs().max(1e-3);
    assert!(close, "{actual} should be {expected}: {} on {}", what(), simd::current());
}

/// Holds the pair form and the prepared form, on whole and partial ranges, to `oracle`.
pub(crate) fn check(
    similarity: &dyn Similarity,
    references: &Sequences,
    rows: &Sequences,
    tolerance: f64,
    oracle: impl Fn(&[Symbol], &[Symbol]) -> f64,
) {
    let (texts, width): (Vec<&[Symbol]>, _) = (rows.iter().collect(), references.len());
    let expected: Vec<Vec<f64>> =
        rows.iter().map(|row| references.iter().map(|r| oracle(r, row)).collect()).collect();
    on_every_level(|| {
        let scorer = similarity.prepare(references);
        for range in [0..width, width / 3..width - width / 4, width..width] {
            let mut out = vec![f32::NAN; texts.len() * range.len()];
            scorer.score_into(&texts, range.clone(), &mut out);
            for (at, &score) in out.iter().enumerate() {
                let (row, column) = (at / range.len(), range.start + at % range.len());
                let (reference, expected) = (&references[column], expected[row][column]);
                let what = || format!("{reference:?} against {:?}", texts[row]);
                assert_close(score.into(), f64::from(expected as f32), tolerance, what);
                if range.len() == width {
                    assert_close(
                        similarity.score(reference, texts[row]),
                        expected,
                        tolerance,
                        what,
                    );
                }
            }
        }
    });
}

/// The cheapest alignment, by the textbook table.
pub(crate) fn naive_alignment(
    a: &[Symbol],
    b: &[Symbol],
    indel: f64,
    substitution: impl Fn(Symbol, Symbol) -> f64,
) -> f64 {
    let mut row: Vec<f64> = (0..=b.len()).map(|j| j as f64 * indel).collect();
    for &x in a {
        let mut diagonal = row[0];
        row[0] += indel;
        for (j, &y) in b.iter().enumerate() {
            let replace = diagonal + if x == y { 0.0 } else { substitution(x, y) };
            diagonal = row[j + 1];
            row[j + 1] = replace.min(row[j].min(diagonal) + indel);
        }
    }
    row[b.len()]
}
