//! Strings, bytes and other tokens give what their symbols give.

use rand::RngExt;
use seqlore_kernels::*;

use crate::support::rng;

/// Every function of a pair, on two sequences of any type.
macro_rules! all_measures {
    ($a:expr, $b:expr) => {
        [
            levenshtein($a, $b) as f64,
            hamming($a, $b) as f64,
            lcs_length($a, $b) as f64,
            lcs($a, $b).len() as f64,
            lcs_distance($a, $b) as f64,
            lcs_jaccard($a, $b),
            lcs_min($a, $b),
            lcs_max($a, $b),
            jaro($a, $b),
            jaro_winkler($a, $b),
            longest_common_substring($a, $b).len() as f64,
            f64::from(window_match($a, $b, 2)),
            spectrum($a, $b, 2, Scale::Normalised).unwrap(),
            gappy($a, $b, 1, 2, Scale::Normalised).unwrap(),
            mismatch($a, $b, 3, 1, 9, Scale::Normalised).unwrap(),
            ssk($a, $b, 2, 0.5, Scale::Normalised).unwrap(),
            kmer_distance($a, $b, 2, VectorDistance::Manhattan).unwrap(),
        ]
    };
}

#[test]
fn every_kind_of_sequence_scores_as_its_symbols_do() {
    let mut rng = rng(1);
    for round in 0..60 {
        let letters = [['a', 'b', 'c', 'd'], ['é', 'è', 'ĩ', '🦀']][round % 2];
        let longest = [4, 40, 200][round % 3];
        let mut text = || -> String {
            (0..rng.random_range(0..longest)).map(|_| letters[rng.random_range(0..4)]).collect()
        };
        let (a, b) = (text(), text());
        let (_, rows) = Sequences::from_chars([&a, &b]);
        let expected = all_measures!(&rows[0], &rows[1]);
        assert_eq!(expected[0], strsim::levenshtein(&a, &b) as f64);

        let words = |text: &str| Vec::from_iter(text.chars().map(String::from));
        let mut found = vec![
            all_measures!(a.as_str(), &b),
            all_measures!(&Vec::from_iter(a.chars()), b.as_str()),
            all_measures!(&words(&a), &words(&b)[..]),
        ];
        if a.is_ascii() && b.is_ascii() {
            found.push(all_measures!(a.as_bytes(), b.as_bytes()));
        }
        for (found, expected) in found.iter().flat_map(|found| found.iter().zip(expected)) {
            assert!((found - expected).abs() < 1e-9, "{found} for {expected}: {a} and {b}");
        }
    }
}

#[test]
fn common_parts_come_back_as_tokens() {
    assert_eq!(String::from_iter(lcs("naïveté", "native")), "nave");
    assert_eq!(longest_common_substring(&["x", "cat", "dog"], &["cat", "dog"]), ["cat", "dog"]);
}

#[test]
fn rows_that_were_numbered_apart_are_compared_by_their_tokens() {
    let context = Context::default();
    let (alphabet, pets) = Sequences::from_words(["cat dog"]);
    let (_, others) = Sequences::from_words(["red sky", "dog sky"]);
    let edits = pairwise::cross_distances(&Levenshtein, &pets, &others, &context).unwrap();
    assert_eq!(edits.column(0).to_vec(), [2.0, 2.0]);
    let common = pairwise::scores(&Lcs, &pets, &others, &context).unwrap();
    assert_eq!(common.column(0).to_vec(), [0.0, 1.0]);

    let (red, sky) = (alphabet.encode_words(["red"]), alphabet.encode_words(["sky"]));
    assert_eq!(Levenshtein.score(&red[0], &sky[0]), 1.0);
}

#[test]
fn a_damaged_table_of_costs_is_refused() {
    let config = bincode::config::standard();
    let load = |largest: f64, cheaper: &[(u32, &[(u32, f64)])], indel: f64| {
        let form = (largest, cheaper, indel, Normalisation::None);
        let bytes = bincode::serde::encode_to_vec(form, config).unwrap();
        bincode::serde::decode_from_slice::<Matching, _>(&bytes, config).is_ok()
    };
    let (there, back) = ((0, &[(1, 0.5)][..]), (1, &[(0, 0.5)][..]));
    assert!(load(2.0, &[there, back], 1.0));
    assert!(!load(2.0, &[there, back], 0.0));
    assert!(!load(2.0, &[there], 1.0) && !load(2.0, &[back, there], 1.0));
    assert!(!load(0.25, &[there, back], 1.0) && !load(f64::NAN, &[], 1.0));
}
