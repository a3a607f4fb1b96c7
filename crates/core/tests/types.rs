//! The core types against plain restatements of what they promise.

use std::collections::{BTreeMap, BTreeSet};

use rand::RngExt;
use rand::seq::SliceRandom;
use seqlore_core::weights::{self, Sampler};
use seqlore_core::{Codebook, Condensed, Context, Distinct, Error, Examples, Sequences, labels};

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
fn an_unknown_token_keeps_one_symbol_of_its_own_across_calls() {
    let (alphabet, _) = Sequences::from_words(["cat dog"]);
    let [red, sky, both] = ["red", "sky", "sky cat red"].map(|text| alphabet.encode_words([text]));
    assert_ne!(red[0], sky[0]);
    assert_eq!(both[0], [sky[0][0], 0, red[0][0]]);
    assert_eq!((alphabet.len(), alphabet.symbol("red")), (2, None));

    let (theirs, mut adopted) = Sequences::from_words(["sky"]);
    alphabet.adopt(&theirs, &mut adopted);
    assert_eq!(adopted[0], sky[0]);
}

#[test]
fn translated_symbols_are_equal_exactly_where_their_tokens_are() {
    let texts = ["cat dog", "red sky", "dog red ant", "sky zoo cat"];
    let (mut alphabet, first) = Sequences::from_words([texts[0]]);
    let mut sets = vec![first, alphabet.encode_words([texts[1]])];
    sets.push(Distinct::new(&Sequences::from_words([texts[2]]).1, None).unwrap().rows);
    alphabet.intern("zoo");
    sets.push(alphabet.encode_words([texts[3]]));
    for (ours, our_text) in sets.iter().zip(texts) {
        for (theirs, their_text) in sets.iter().zip(texts) {
            let theirs = ours.numbering().translate(theirs).unwrap();
            for (a, a_token) in ours[0].iter().zip(our_text.split(' ')) {
                for (b, b_token) in theirs[0].iter().zip(their_text.split(' ')) {
                    assert_eq!(a == b, a_token == b_token, "{our_text} and {their_text}");
                }
            }
        }
    }
}

#[test]
fn rows_of_two_codebooks_are_refused() {
    let mut codebook = Codebook::new();
    let (first, second) = (codebook.encode(["ab"]), codebook.encode(["bc"]));
    assert_eq!(first.numbering().translate(&second).unwrap()[0], [1, 2]);
    assert!(first.numbering().translate(&Codebook::new().encode(["bc"])).is_err());
    assert!(first.numbering().translate(&Sequences::from_chars(["bc"]).1).is_err());
}

#[test]
fn a_sample_of_each_class_keeps_its_weight_and_follows_no_period() {
    let rows: Sequences = (0..400).map(|row| [row]).collect();
    let labels = Vec::from_iter((0..400).map(|row| row / 200));
    let mut weights = vec![1.0; 400];
    weights[399] = 500.0;
    let examples = Examples::new(&rows, &labels, Some(&weights)).unwrap();
    for seed in 0..20 {
        let sample = examples.sample_classes(&[100, 10], &Context::seeded(seed));
        assert_eq!(labels::sizes(&sample.labels, &[1.0; 400]), [100.0, 10.0]);
        assert!(sample.sizes().iter().zip([200.0, 699.0]).all(|(a, b)| (a - b).abs() < 1e-9));
        let odd = sample.rows.symbols()[..100].iter().filter(|&&row| row % 2 == 1).count();
        assert!((35..=65).contains(&odd), "{odd}");
    }
}

#[test]
fn memory_that_the_system_refuses_is_an_error() {
    let unlimited = Context::default().with_memory_limit(u64::MAX);
    assert!(matches!(Condensed::zeros(1 << 30, &unlimited), Err(Error::OutOfMemory { .. })));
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
