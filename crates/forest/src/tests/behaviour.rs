use std::collections::BTreeSet;

use seqlore_core::{Context, Encode, Encoder, Error, Sequences};
use seqlore_segment::vectors::{VectorDistance, distances};

use super::{encoder, fit, rows};
use crate::tree::LEAF;
use crate::{Encoding, Forest, ForestEncoder, Gapped, Segmentation, Segments};

#[test]
fn the_forest_ignores_threads_and_row_order() {
    for (symbols, trees) in [(4, 1), (4, 3), (500, 1), (500, 2)] {
        let rows = rows(700, 60, symbols, 1);
        let reversed: Sequences = rows.iter().rev().collect();
        let run = |threads, training| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            pool.install(|| {
                let forest = fit(&encoder(7, trees), training);
                (forest.encode(&rows, &Context::default()).unwrap(), forest)
            })
        };
        assert!(run(1, &rows) == run(3, &reversed));
    }
}

#[test]
fn collapsed_equals_expanded_and_weight_zero_stays_out() {
    for (symbols, trees) in [(3, 1), (3, 4), (300, 1), (300, 4)] {
        let rows = rows(30, 20, symbols, 2);
        let weights: Vec<f64> = (0..30).map(|row| f64::from(row % 4)).collect();
        let copies: Vec<usize> = (0..30).flat_map(|row| vec![row; row % 4]).collect();
        let encoder = ForestEncoder { trees, ..ForestEncoder::default() };
        let collapsed = encoder.fit(&rows, None, Some(&weights), &Context::seeded(3)).unwrap();
        assert_eq!(collapsed, fit(&encoder, &rows.select(&copies)));
    }
}

#[test]
fn different_short_rows_separate() {
    let (_, rows) = Sequences::from_chars(["", "a", "b", "ab", "ac", "ba", "abc", "abcabcabc"]);
    for trees in [1, 10] {
        let features = fit(&encoder(4, trees), &rows).encode(&rows, &Context::default()).unwrap();
        let cosine = distances(VectorDistance::Cosine, &features, &Context::default()).unwrap();
        assert!(cosine.as_slice().iter().all(|&distance| distance > 0.05), "{cosine:?}");
        assert!(cosine.after(0).iter().all(|&distance| distance == 1.0));
    }
}

#[test]
fn the_default_window_is_the_root_of_the_mean_length() {
    let rows: Sequences = [vec![0; 11], vec![1; 15]].into_iter().collect();
    assert_eq!(fit(&ForestEncoder::default(), &rows).window(), 4);
    let weighted =
        ForestEncoder::default().fit(&rows, None, Some(&[9.0, 1.0]), &Context::default());
    assert_eq!(weighted.unwrap().window(), 3);
}

#[test]
fn unseen_symbols_match_nothing() {
    let training: Sequences = [[0, 2, 0, 2, 4, 4, 0, 4]].into_iter().collect();
    let new: Sequences = [1, 3, 5, 256, u32::MAX].map(|symbol| [symbol; 4]).into_iter().collect();
    let forest = fit(&encoder(1, 1), &training);
    let features = forest.encode(&new, &Context::default()).unwrap();
    let tree = &forest.grown.trees[0];
    let all_tests_failed = tree.links[tree.chains().next().unwrap().end - 1] - LEAF;
    assert_eq!(features.indices(), [all_tests_failed; 5]);
}

#[test]
fn names_tell_the_way_to_each_column() {
    let (alphabet, rows) = Sequences::from_chars(["aaaaaa", "bcbcbc"]);
    let names = fit(&encoder(1, 1), &rows).feature_names(&alphabet);
    assert_eq!(names[0], "tree 1 leaf 1: [-1] = a");
    let last = ["[-1] ≠ a, [-1] ≠ b", "[-1] ≠ a, [-1] ≠ c"];
    assert!(last.map(|way| format!("tree 1 leaf 3: {way}")).contains(&names[2]));

    let rows = super::rows(20, 20, 3, 1);
    for encoding in [Encoding::Leaf, Encoding::Path] {
        let forest = fit(&ForestEncoder { encoding, position: true, ..encoder(3, 2) }, &rows);
        let names: BTreeSet<String> = forest.feature_names(&alphabet).into_iter().collect();
        assert_eq!(names.len(), forest.feature_count());
        assert!(names.iter().any(|name| name.contains("start < ")));
    }
}

#[test]
fn a_saved_forest_encodes_the_same_and_a_damaged_one_is_refused() {
    let (rows, context) = (rows(20, 20, 300, 1), Context::default());
    let forest = fit(&ForestEncoder { position: true, ..encoder(3, 2) }, &rows);
    let config = bincode::config::standard();
    let bytes = bincode::serde::encode_to_vec(&forest, config).unwrap();
    let loaded: Forest = bincode::serde::decode_from_slice(&bytes, config).unwrap().0;
    assert_eq!(loaded.encode(&rows, &context).unwrap(), forest.encode(&rows, &context).unwrap());

    for (pointer, value) in
        [("/trees/0/0/then", 0), ("/trees/0/0/then", 1), ("/window", 1), ("/symbols/0", u32::MAX)]
    {
        let mut saved = serde_json::to_value(&forest).unwrap();
        *saved.pointer_mut(pointer).unwrap() = value.into();
        assert!(serde_json::from_value::<Forest>(saved).is_err());
    }
}

#[test]
fn odd_input_gives_one_count_for_each_window_and_tree() {
    let cases: [(&[&str], f32); 4] =
        [(&[""], 0.0), (&["a"], 1.0), (&["aaaa", "aaaa"], 4.0), (&["", "ab", "abc"], 3.0)];
    for (texts, windows) in cases {
        let (_, rows) = Sequences::from_chars(texts.iter().copied());
        for (weight, trees) in [(1e-300, 1), (1e-300, 3), (0.7, 1), (1e200, 1), (1e200, 3)] {
            let (weights, context) = (vec![weight; rows.len()], Context::default());
            let forest = encoder(2, trees).fit(&rows, None, Some(&weights), &context).unwrap();
            let features = forest.encode(&rows, &context).unwrap();
            assert_eq!(features.data().iter().sum::<f32>(), windows * trees as f32);
            assert_eq!(forest.encode(&Sequences::new(), &context).unwrap().rows(), 0);
        }
    }
}

#[test]
fn bad_parameters_and_oversized_work_are_refused() {
    let (rows, context) = (rows(100, 30, 500, 1), Context::default());
    let share = |share| ForestEncoder { feature_share: Some(share), ..encoder(2, 2) };
    for bad in [encoder(0, 1), encoder(usize::MAX, 1), encoder(2, 0), share(0.0), share(f64::NAN)] {
        assert!(matches!(bad.fit(&rows, None, None, &context), Err(Error::Parameter { .. })));
    }
    assert!(encoder(2, 2).fit(&Sequences::new(), None, None, &context).is_err());
    assert!(encoder(2, 2).fit(&rows, None, Some(&[1.0]), &context).is_err());

    let small = context.with_memory_limit(50_000);
    assert!(fit(&encoder(2, 2), &rows).encode(&rows, &small).is_ok());
    let paths = fit(&ForestEncoder { encoding: Encoding::Path, ..encoder(2, 2) }, &rows);
    assert!(matches!(paths.encode(&rows, &small), Err(Error::TooLarge { .. })));
}

#[test]
fn gapped_windows_reach_further_and_are_named_and_saved() {
    // Only the symbol four places back tells the next one.
    let (alphabet, rows) = Sequences::from_chars(["aaabaaabaaabaaab", "abbbabbbabbbabbb"]);
    let context = Context::default();
    let gapped = encoder(1, 1).with_segmentation(Gapped { gap: 3 });
    let forest = gapped.fit(&rows, None, None, &context).unwrap();
    let names = forest.feature_names(&alphabet);
    assert!(names.len() == 2 && names[0].starts_with("tree 1 leaf 1: [-4] = "), "{names:?}");
    assert_eq!(forest.encode(&rows, &context).unwrap().data().iter().sum::<f32>(), 24.0);
    let saved = serde_json::to_value(&forest).unwrap();
    assert_eq!(serde_json::from_value::<Forest<Gapped>>(saved).unwrap(), forest);
}

#[test]
fn a_segmentation_that_invents_symbols_is_refused() {
    #[derive(Clone)]
    struct Inventing;

    impl Segmentation for Inventing {
        fn cut(&self, row: &[u32], segments: &mut Segments) {
            segments.push(row.iter().copied(), 99);
        }
    }

    let inventing = encoder(2, 1).with_segmentation(Inventing);
    assert!(inventing.fit(&rows(5, 9, 3, 1), None, None, &Context::default()).is_err());
}

#[test]
fn rows_that_were_numbered_apart_are_encoded_by_their_tokens() {
    let ((alphabet, rows), context) = (Sequences::from_chars(["abcabcab"]), Context::default());
    let forest = fit(&encoder(1, 1), &rows);
    let expected = forest.encode(&alphabet.encode_chars(["bcxbc"]), &context).unwrap();
    assert_eq!(forest.encode(&Sequences::from_chars(["bcxbc"]).1, &context).unwrap(), expected);
}
