//! String kernels, against their explicit features.

use std::collections::BTreeMap;

use seqlore_core::{Context, Error, Measure, Sequences, Similarity, Symbol};
use seqlore_kernels::*;

use crate::support::{ALPHABETS, assert_close, check, rows};

type Features = BTreeMap<Vec<Symbol>, f64>;

fn tally(features: impl IntoIterator<Item = (Vec<Symbol>, f64)>) -> Features {
    let mut totals = Features::new();
    features.into_iter().for_each(|(feature, value)| *totals.entry(feature).or_default() += value);
    totals
}

fn dot(a: &Features, b: &Features) -> f64 {
    a.iter().map(|(feature, value)| value * b.get(feature).unwrap_or(&0.0)).sum()
}

fn kmers(row: &[Symbol], k: usize) -> Features {
    tally(row.windows(k).map(|run| (run.to_vec(), 1.0)))
}

/// Checks both scales of a kernel against the dot product of `features`.
fn check_kernel<K: Similarity>(
    kernel: impl Fn(Scale) -> seqlore_core::Result<K>,
    alphabet: u32,
    longest: usize,
    features: impl Fn(&[Symbol]) -> Features,
) {
    let references = rows((0..35).map(|at| at * 7 % (longest + 1)), alphabet, 1);
    let texts = rows([0, 1, 2, 5, longest], alphabet, 2);
    let known: BTreeMap<_, _> =
        references.iter().chain(texts.iter()).map(|r| (r, features(r))).collect();
    let raw = |a: &[Symbol], b: &[Symbol]| dot(&known[a], &known[b]);
    check(&kernel(Scale::Raw).unwrap(), &references, &texts, 1e-6, raw);
    check(&kernel(Scale::Normalised).unwrap(), &references, &texts, 1e-6, |a, b| {
        let own = raw(a, a) * raw(b, b);
        if own == 0.0 { f64::from(a == b) } else { raw(a, b) / own.sqrt() }
    });
}

#[test]
fn spectrum_counts_shared_runs() {
    for alphabet in ALPHABETS {
        for k in [1, 2, 3, 20] {
            check_kernel(|scale| Spectrum::new(k, scale), alphabet, 40, |row| kmers(row, k));
        }
    }
}

#[test]
fn gappy_keeps_gaps_apart() {
    for (alphabet, k, max_gap) in [(1, 1, 2), (3, 1, 0), (3, 2, 3), (100_000, 1, 4)] {
        check_kernel(
            |scale| Gappy::new(k, max_gap, scale),
            alphabet,
            30,
            |row| {
                tally((0..=max_gap).flat_map(|gap| {
                    let pair =
                        move |w: &[Symbol]| [&w[..k], &[gap as Symbol], &w[k + gap..]].concat();
                    row.windows(2 * k + gap).map(move |window| (pair(window), 1.0))
                }))
            },
        );
    }
}

#[test]
fn mismatch_counts_shared_neighbours() {
    for (alphabet, k, most) in
        [(2, 3, 1), (4, 1, 0), (4, 2, 1), (4, 4, 1), (3, 5, 2), (3, 4, 3), (20, 2, 1)]
    {
        let spell =
            |word: u32| (0..k as u32).map(|at| word / u32::pow(alphabet, at) % alphabet).collect();
        let words: Vec<Vec<Symbol>> = (0..alphabet.pow(k as u32)).map(spell).collect();
        check_kernel(
            |scale| Mismatch::new(k, most, alphabet as usize, scale),
            alphabet,
            15,
            |row| {
                let near = |word| row.windows(k).filter(|run| hamming(run, word) <= most).count();
                tally(words.iter().map(|word| (word.clone(), near(word) as f64)))
            },
        );
    }
}

#[test]
fn ssk_sums_over_every_subsequence() {
    for alphabet in [1, 3, 100_000] {
        for (n, lambda) in [(1, 0.3), (2, 0.5), (3, 1.0), (5, 0.8f64)] {
            check_kernel(
                |scale| Ssk::new(n, lambda, scale),
                alphabet,
                10,
                |row| {
                    let picks =
                        (0u32..1 << row.len()).filter(|pick| pick.count_ones() as usize == n);
                    tally(picks.map(|pick| {
                        let symbols =
                            (0..row.len()).filter(|at| pick >> at & 1 == 1).map(|at| row[at]);
                        let span = pick.ilog2() - pick.trailing_zeros() + 1;
                        (symbols.collect(), lambda.powi(span as i32))
                    }))
                },
            );
        }
    }
}

#[test]
fn ssk_of_long_rows_sums_over_every_pair_of_places() {
    let pairs = |row: &[u32]| {
        let places = (0..row.len()).flat_map(|last| (0..last).map(move |first| (first, last)));
        tally(places.map(|(i, j)| (vec![row[i], row[j]], 0.7f64.powi((j - i + 1) as i32))))
    };
    let kernel = Ssk::new(2, 0.7, Scale::Raw).unwrap();
    for alphabet in [2, 20, 300] {
        let references = rows([0, 1, 5, 9, 30, 31, 150], alphabet, 6);
        let texts = rows([0, 2, 40, 120], alphabet + 3, 7);
        check(&kernel, &references, &texts, 1e-6, |a, b| dot(&pairs(a), &pairs(b)));
    }
}

#[test]
fn ssk_neither_overflows_nor_underflows() {
    // With no decay, p zeros and then q ones hold C(p, i) C(q, n − i) copies of 0ⁱ1ⁿ⁻ⁱ.
    let row = |p: usize, q: usize| [vec![0; p], vec![1; q]].concat();
    let choose = |n: usize, r: usize| -> f64 {
        (0..r).map(|at| n.saturating_sub(at) as f64 / (at + 1) as f64).product()
    };
    let features = |p, q| tally((0..=50).map(|i| (row(i, 0), choose(p, i) * choose(q, 50 - i))));
    let (a, b) = (features(60, 70), features(75, 65));
    let (references, texts) =
        (Sequences::from_iter([row(60, 70)]), Sequences::from_iter([row(75, 65)]));
    let expected = dot(&a, &b) / (dot(&a, &a) * dot(&b, &b)).sqrt();
    let kernel = Ssk::new(50, 1.0, Scale::Normalised).unwrap();
    let scores = pairwise::scores(&kernel, &references, &texts, &Context::default()).unwrap();
    assert_close(scores[[0, 0]].into(), expected, 1e-6, || "sums as logs".into());

    // λ²ⁿ is 10⁻⁶⁰⁰, and only runs without a gap count.
    let pair = rows([400, 300], 3, 3);
    let tiny = ssk(&pair[0], &pair[1], 3, 1e-100, Scale::Normalised).unwrap();
    let runs = spectrum(&pair[0], &pair[1], 3, Scale::Normalised).unwrap();
    assert_close(tiny, runs, 1e-9, || "a tiny lambda".into());
}

#[test]
fn example_2_of_the_reference_paper() {
    let (_, rows) = Sequences::from_chars(["abcde", "ecdc"]);
    let kernel = |scale| ssk(&rows[0], &rows[1], 1, 0.5, scale).unwrap();
    assert_eq!(kernel(Scale::Raw), 4.0 * 0.5 * 0.5);
    assert_eq!(kernel(Scale::Normalised), 4.0 / 30f64.sqrt());
}

#[test]
fn distances_between_counts_include_unseen_runs() {
    for alphabet in ALPHABETS {
        let (references, texts) = (rows(0..40, alphabet, 4), rows([0, 1, 2, 9, 70], alphabet, 5));
        for &how in VectorDistance::ALL {
            check(&KmerDistance::new(2, how).unwrap(), &references, &texts, 1e-6, |a, b| {
                let (a, b) = (kmers(a, 2), kmers(b, 2));
                let apart =
                    tally(a.clone().into_iter().chain(b.iter().map(|(f, v)| (f.clone(), -v))));
                match how {
                    VectorDistance::Manhattan => apart.values().map(|value| value.abs()).sum(),
                    VectorDistance::Euclidean => dot(&apart, &apart).sqrt(),
                    _ if a.is_empty() || b.is_empty() => f64::from(a != b),
                    _ => 1.0 - dot(&a, &b) / (dot(&a, &a) * dot(&b, &b)).sqrt(),
                }
            });
        }
    }
}

#[test]
fn an_index_over_the_memory_limit_is_refused() {
    let (rows, context) = (rows([500, 500], 4, 6), Context::default().with_memory_limit(1 << 20));
    let distances = |k| {
        let measure = AnyMeasure::Mismatch { k, mismatches: 1, scale: Scale::Normalised };
        pairwise::distances(&measure.fit(&rows, None)?, &rows, &context)
    };
    assert!(distances(3).is_ok());
    assert!(matches!(distances(22), Err(Error::TooLarge { .. })));
}
