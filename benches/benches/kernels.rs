//! Measures beside their Rust rivals: one pair, and all pairs with the same threads.

use std::hint::black_box;

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use rapidfuzz::distance::{jaro_winkler, lcs_seq, levenshtein};
use rayon::prelude::*;
use seqlore::kernels::{self, AnyMeasure, JaroWinkler, Lcs, Levenshtein, pairwise};
use seqlore::{Context, Measure, Sequences, Similarity, Symbol};

/// `count` rows of uniform noise, whose lengths run through `shortest..=longest`.
fn noise(count: usize, shortest: usize, longest: usize, alphabet: u64) -> Sequences {
    let mut state = count as u64;
    let mut symbol = || {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        ((state >> 33) % alphabet) as Symbol
    };
    let length = |row: usize| shortest + row * 7919 % (longest - shortest + 1);
    (0..count).map(|row| (0..length(row)).map(|_| symbol()).collect::<Vec<_>>()).collect()
}

fn one_pair(criterion: &mut Criterion) {
    for length in [16, 200, 10_000] {
        let pair = noise(2, length, length, 20);
        let (a, b) = (pair[0].to_vec(), pair[1].to_vec());
        let (left, right) = (|| black_box(&a).iter().copied(), || b.iter().copied());
        let mut group = criterion.benchmark_group(format!("pair of {length}"));
        let mut time = |name: &str, score: &dyn Fn() -> f64| {
            group.bench_function(name, |bencher| bencher.iter(score));
        };
        time("lcs/seqlore", &|| kernels::lcs_length(black_box(&a), &b) as f64);
        time("lcs/rapidfuzz", &|| lcs_seq::similarity(left(), right()) as f64);
        time("levenshtein/seqlore", &|| kernels::levenshtein(black_box(&a), &b) as f64);
        time("levenshtein/rapidfuzz", &|| levenshtein::distance(left(), right()) as f64);
        time("jaro-winkler/seqlore", &|| kernels::jaro_winkler(black_box(&a), &b));
        time("jaro-winkler/rapidfuzz", &|| jaro_winkler::similarity(left(), right()));
        if length < 1000 {
            time("levenshtein/strsim", &|| strsim::generic_levenshtein(black_box(&a), &b) as f64);
            time("jaro-winkler/strsim", &|| strsim::generic_jaro_winkler(black_box(&a), &b));
        }
    }
}

fn two_strings(criterion: &mut Criterion) {
    let pairs = [
        ("ASCII words", "kitten", "sitting"),
        ("ASCII phrases", "the quick brown fox jumps over", "a quick brown dog leaps across"),
        ("accented words", "déjà-vécu", "naïvetés"),
        (
            "Japanese phrases",
            "今日は良い天気ですね散歩しましょう",
            "明日は悪い天気なので家にいます",
        ),
    ];
    for (kind, a, b) in pairs {
        let mut group = criterion.benchmark_group(format!("levenshtein of {kind}"));
        group.bench_function("seqlore", |bencher| {
            bencher.iter(|| kernels::levenshtein(black_box(a), black_box(b)));
        });
        group.bench_function("rapidfuzz", |bencher| {
            bencher.iter(|| levenshtein::distance(black_box(a).chars(), black_box(b).chars()));
        });
    }
}

/// One triangle on all threads, with each row prepared once.
macro_rules! rapidfuzz_triangle {
    ($rows:expr, $measure:ident, $score:ident) => {{
        let triangle = $rows.par_iter().enumerate().map(|(at, row)| {
            let prepared = $measure::BatchComparator::new(row.iter().copied());
            let later = $rows.iter().skip(at + 1);
            later.map(|other| prepared.$score(other.iter().copied()) as f32).collect()
        });
        triangle.collect::<Vec<Vec<f32>>>()
    }};
}

fn all_pairs(criterion: &mut Criterion) {
    let shapes = [
        ("short", noise(1500, 5, 30, 20)),
        ("medium", noise(600, 50, 300, 4)),
        ("huge alphabet", noise(600, 10, 200, 30_000)),
    ];
    for (shape, rows) in shapes {
        let mut group = criterion.benchmark_group(format!("all pairs, {shape}"));
        let measures: [(_, &dyn Similarity); 3] =
            [("lcs", &Lcs), ("levenshtein", &Levenshtein), ("jaro-winkler", &JaroWinkler)];
        for (name, measure) in measures {
            group.bench_function(format!("{name}/seqlore"), |bencher| {
                bencher.iter(|| pairwise::distances(measure, &rows, &Context::default()));
            });
        }
        group.bench_function("lcs/rapidfuzz", |bencher| {
            bencher.iter(|| rapidfuzz_triangle!(rows, lcs_seq, similarity));
        });
        group.bench_function("levenshtein/rapidfuzz", |bencher| {
            bencher.iter(|| rapidfuzz_triangle!(rows, levenshtein, distance));
        });
        group.bench_function("jaro-winkler/rapidfuzz", |bencher| {
            bencher.iter(|| rapidfuzz_triangle!(rows, jaro_winkler, similarity));
        });
    }
}

fn every_measure(criterion: &mut Criterion) {
    let rows = noise(500, 20, 80, 8);
    let mut group = criterion.benchmark_group("every measure");
    for measure in AnyMeasure::all() {
        let similarity = measure.fit(&rows, None).expect("the defaults are valid");
        group.bench_function(measure.name(), |bencher| {
            bencher.iter(|| pairwise::distances(&similarity, &rows, &Context::default()));
        });
    }
}

/// Throughput is in cells of the dynamic programme.
fn lcs_shapes(criterion: &mut Criterion) {
    let shapes = [
        ("full lanes", noise(1024, 64, 64, 4), noise(1000, 200, 200, 4)),
        ("several words", noise(256, 496, 496, 4), noise(500, 200, 200, 4)),
        ("short patterns", noise(2048, 1, 5, 20), noise(500, 500, 2000, 20)),
        ("one against many", noise(1, 50, 50, 20), noise(100_000, 50, 50, 20)),
        ("two genomes", noise(1, 30_000, 30_000, 4), noise(2, 30_000, 30_000, 4).select(&[0])),
        ("mixed lengths", noise(100, 1, 5000, 100), noise(101, 1, 5000, 100)),
    ];
    let mut group = criterion.benchmark_group("lcs shapes");
    for (shape, references, rows) in shapes {
        let cells = references.token_count() as u64 * rows.token_count() as u64;
        group.throughput(Throughput::Elements(cells)).bench_function(shape, |bencher| {
            bencher.iter(|| pairwise::scores(&Lcs, &references, &rows, &Context::default()));
        });
    }
}

criterion_group! {
    name = benches;
    config = Criterion::default().sample_size(10);
    targets = one_pair, two_strings, all_pairs, every_measure, lcs_shapes
}
criterion_main!(benches);
