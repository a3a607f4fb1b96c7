//! The core types against plain restatements of what they promise.

use std::collections::{BTreeMap, BTreeSet};

use rand::RngExt;
use rand::seq::SliceRandom;
use seqlore_core::weights::{self, Sampler};
use seqlore_core::{Condensed, Context, Distinct, Error, Examples, Sequences, labels};

#[test]
fn collapsing_equals_a_map_and_ignores_row_order() {
    for seed in 0..50 {
        let mut rng = Context::seeded(seed).rng();
        let mut row = || -> (Vec<u32>, f64) {
            let symbols = (0..rng.random_range(0..4)).map(|_| rng.random_range(0..2)).collect();
            (symbols, rng.random())
        };
        let mut cases: Vec<_> = (0..60).map(|_| row()).collect();
        let collapse = |cases: &[(Vec<u32>, f64)]| {
            let (rows, weights): (Sequences, Vec<f64>) = cases.iter().cloned().unzip();
            Distinct::new(&rows, Some(&weights)).unwrap()
        };
        let distinct = collapse(&cases);

        let mut expected = BTreeMap::new();
        for ((row, weight), &place) in cases.iter().zip(&distinct.of_input) {
            *expected.entry(row.clone()).or_insert(0.0) += weight;
            assert_eq!(&distinct.rows[place], row.as_slice());
        }
        assert_eq!(distinct.rows, expected.keys().collect());
        assert!(expected.values().zip(&distinct.weights).all(|(a, b)| (a - b).abs() < 1e-12));

        cases.shuffle(&mut rng);
        assert_eq!(collapse(&cases).weights, distinct.weights);
    }
}

#[test]
fn equal_rows_with_different_labels_stay_apart() {
    let (_, rows) = Sequences::from_chars(["a", "a", "a"]);
    let (distinct, labels) = Distinct::labelled(&rows, &[1, 0, 1], None).unwrap();
    assert_eq!((distinct.weights, labels), (vec![1.0, 2.0], vec![0, 1]));
}

#[test]
fn unseen_tokens_match_nothing_not_even_each_other() {
    let (trained, _) = Sequences::from_words(["b d"]);
    let (theirs, mut rows) = Sequences::from_words(["d a c b a"]);
    trained.adopt(&theirs, &mut rows);
    assert_eq!(rows[0], [1, 2, 3, 0, 2]);
}

#[test]
fn runs_are_counted() {
    let (alphabet, rows) = Sequences::from_words(["school school work"]);
    assert_eq!(alphabet.runs(&rows[0]), "school×2 → work");
}

#[test]
fn condensed_is_indexed_as_it_was_filled() {
    for rows in 0..8 {
        let mut distances = Condensed::from_fn(rows, |i, j| (10 * i + j) as f32).unwrap();
        for (i, j) in (0..rows).flat_map(|i| (i + 1..rows).map(move |j| (i, j))) {
            assert_eq!(distances.get(j, i), (10 * i + j) as f32);
            assert_eq!(distances.rows_mut()[i][j - i - 1], (10 * i + j) as f32);
        }
    }
}

#[test]
fn bad_values_are_errors() {
    for bad in [-1.0, f32::NAN, f32::INFINITY] {
        assert!(Condensed::from_vec(2, vec![bad]).is_err());
        assert!(weights::or_ones(Some(&[bad.into()]), 1).is_err());
    }
    assert!(Condensed::from_vec(3, vec![1.0]).is_err());
    assert!(weights::to_mean_one(&[0.0, 0.0]).is_err());
    assert!(Sequences::from_parts(vec![1, 2], vec![0, 3, 2]).is_err());
    assert!(matches!(
        Condensed::zeros(usize::MAX, &Context::default()),
        Err(Error::TooLarge { .. })
    ));
}

#[test]
fn draws_follow_the_weights() {
    let sampler = Sampler::new(&[0.0, 1.0, 0.0, 3.0, 0.0]).unwrap();
    let weights::Sample { rows, weights: counts } =
        sampler.sample(4000, &mut Context::default().rng());
    assert_eq!(rows, [1, 3]);
    assert!((counts[0] - 1000.0).abs() < 100.0);
}

#[test]
fn derived_seeds_follow_the_identity_of_the_work() {
    let seed = |seed, work, index| Context::seeded(seed).derive(work, index).seed();
    assert_eq!(seed(1, "tree", 3), seed(1, "tree", 3));
    for other in [seed(2, "tree", 3), seed(1, "fold", 3), seed(1, "tree", 4)] {
        assert_ne!(other, seed(1, "tree", 3));
    }
}

#[test]
fn the_first_maximum_wins() {
    assert_eq!(labels::argmax([1.0, 3.0, 3.0]), 1);
}

#[cfg(feature = "linalg")]
#[test]
fn products_equal_ndarrays_in_any_layout() {
    use seqlore_core::{Dense, linalg, ndarray::s};

    let mut rng = Context::default().rng();
    for (rows, columns) in [(0, 3), (3, 0), (1, 1), (33, 7), (300, 10)] {
        let a = Dense::from_shape_simple_fn((rows, columns), || rng.random_range(-4..5) as f32);
        for view in [a.view(), a.t(), a.slice(s![.., ..;2])] {
            assert_eq!(linalg::gram(view), view.dot(&view.t()));
            assert_eq!(linalg::product(view, view.t()).unwrap(), view.dot(&view.t()));
        }
    }
}

#[test]
fn many_long_rows_with_shared_starts_collapse_in_order() {
    for largest in [1, 255, u32::MAX] {
        let mut rng = Context::default().rng();
        let mut symbol = || if rng.random_bool(0.95) { 0 } else { largest };
        let row = |at: usize| Vec::from_iter((0..at % 80).map(|_| symbol()));
        let rows: Sequences = (0..12_000).map(row).collect();
        let distinct = Distinct::new(&rows, None).unwrap();
        assert_eq!(distinct.rows, BTreeSet::from_iter(rows.iter()).into_iter().collect());
        assert_eq!(distinct.rows.select(&distinct.of_input), rows);
    }
}

#[test]
fn a_classifier_needs_two_classes_with_weight() {
    let (_, rows) = Sequences::from_chars(["a", "b", "c"]);
    let fit = |weights: [f64; 3]| Examples::for_classifier(&rows, &[0, 1, 2], Some(&weights));
    assert_eq!(fit([1.0, 2.0, 0.0]).unwrap().sizes(), [1.0, 2.0, 0.0]);
    assert!(fit([0.0, 2.0, 0.0]).unwrap_err().to_string().contains("needs two"));
}
