//! LCS, Levenshtein and what is built on them.

use seqlore_core::{Sequences, Similarity, Symbol};
use seqlore_kernels::*;

use crate::support::{ALPHABETS, BOUNDARIES, check, naive_alignment, on_every_level, rows};

fn naive_lcs(a: &[Symbol], b: &[Symbol]) -> f64 {
    ((a.len() + b.len()) as f64 - naive_alignment(a, b, 1.0, |_, _| 2.0)) / 2.0
}

fn naive_levenshtein(a: &[Symbol], b: &[Symbol]) -> f64 {
    naive_alignment(a, b, 1.0, |_, _| 1.0)
}

fn check_both(references: &Sequences, rows: &Sequences) {
    check(&Lcs, references, rows, 0.0, naive_lcs);
    check(&Levenshtein, references, rows, 0.0, naive_levenshtein);
}

#[test]
fn lengths_around_every_boundary() {
    for alphabet in ALPHABETS {
        let texts = rows([0, 1, 9, 31, 33, 64, 130, 257, 520], alphabet, 1);
        check_both(&rows(BOUNDARIES.into_iter().rev(), alphabet, 2), &texts);
    }
}

#[test]
fn full_and_partial_packs_of_every_lane_width() {
    for (longest, count) in [(8, 200), (16, 100), (32, 50), (64, 27), (128, 9), (192, 9), (256, 9)]
    {
        for alphabet in [1, 3, 100_000] {
            let references = rows((0..count).map(|at| longest - at % 3), alphabet, 3);
            check_both(&references, &rows([0, 5, 40, 70, 200], alphabet, 4));
        }
    }
}

#[test]
fn lengths_around_the_words_that_keep_two_bits_free() {
    for alphabet in [1, 3, 100_000] {
        for longest in [123, 124, 125, 186, 187, 248, 249, 310, 311] {
            check_both(&rows([62, 63, longest], alphabet, 3), &rows([1, 63, 330], alphabet, 4));
        }
    }
}

#[test]
fn many_packs_that_each_lack_most_symbols() {
    // A row's symbols depend on its length, and packs hold rows of like length.
    let shifted = |rows: Sequences| -> Sequences {
        let shift = |row: &[Symbol]| Vec::from_iter(row.iter().map(|s| s + 3 * row.len() as u32));
        rows.iter().map(shift).collect()
    };
    let references = shifted(rows((0..420).map(|at| 1 + at / 3), 40, 3));
    let mixed = |step: usize, len| references.symbols().iter().step_by(step).take(len).copied();
    let shapes = [(1, 0), (1, 24), (97, 300), (211, 129), (419, 64), (613, 48), (907, 17)];
    let texts = shapes.map(|(step, len)| Vec::from_iter(mixed(step, len)));
    check(&Lcs, &references, &texts.into_iter().collect(), 0.0, naive_lcs);
}

#[test]
fn more_texts_than_one_batch() {
    check_both(&rows([70, 3, 12], 4, 5), &rows((0..300).map(|at| at % 11), 4, 6));
}

#[test]
fn a_long_reference_alone_crosses_stripes() {
    for alphabet in [1, 4, 100_000] {
        for long in [1023, 1025, 8192, 8193] {
            check_both(&rows([5, long], alphabet, 7), &rows([0, 3, 300], alphabet, 8));
        }
    }
}

#[test]
fn a_long_pair_on_two_threads_equals_rapidfuzz() {
    for alphabet in [4, 5000] {
        let pair = rows([8300, 9000], alphabet, 9);
        let (a, b) = (&pair[0], &pair[1]);
        let common = rapidfuzz::distance::lcs_seq::similarity(a.iter().copied(), b.iter().copied());
        let edits =
            rapidfuzz::distance::levenshtein::distance(a.iter().copied(), b.iter().copied());
        on_every_level(|| assert_eq!((lcs_length(a, b), levenshtein(a, b)), (common, edits)));
    }
}

#[test]
fn symbols_need_not_be_dense() {
    let spread = |mut rows: Sequences| {
        rows.map_symbols(|symbol| u32::MAX - symbol * 1_000_000);
        rows
    };
    check_both(&spread(rows([4, 70, 900], 6, 10)), &spread(rows([9, 400], 7, 11)));
}

#[test]
fn normalised_forms() {
    let (references, texts) = (rows([0, 1, 7, 20, 70], 3, 12), rows([0, 2, 20, 90], 3, 13));
    let check_ratio = |similarity: &dyn Similarity, divisor: fn(f64, f64, f64) -> f64| {
        check(similarity, &references, &texts, 0.0, |a, b| match (a.len(), b.len()) {
            (0, 0) => 1.0,
            (0, _) | (_, 0) => 0.0,
            (m, n) => naive_lcs(a, b) / divisor(naive_lcs(a, b), m as f64, n as f64),
        });
    };
    check_ratio(&LcsJaccard, |common, a, b| a + b - common);
    check_ratio(&LcsMin, |_, a, b| a.min(b));
    check_ratio(&LcsMax, |_, a, b| a.max(b));
}

#[test]
fn the_subsequence_is_common_and_longest() {
    let within = |part: &[Symbol], whole: &[Symbol]| {
        let mut rest = whole.iter();
        part.iter().all(|symbol| rest.any(|other| other == symbol))
    };
    for alphabet in ALPHABETS {
        let rows = rows([0, 1, 2, 9, 64, 65, 200], alphabet, 14);
        for (a, b) in rows.iter().flat_map(|a| rows.iter().map(move |b| (a, b))) {
            let common = lcs(a, b);
            assert_eq!(common.len() as f64, naive_lcs(a, b));
            assert!(within(&common, a) && within(&common, b));
        }
    }
}

#[test]
fn window_match_tries_every_window() {
    for (alphabet, quarters) in [(2, 0), (3, 1), (5, 1), (5, 2), (300, 2), (3, 4)] {
        let measure = WindowMatch::new(quarters as f64 / 4.0).unwrap();
        // References of one length are searched together.
        let lengths =
            [0, 1, 2, 3, 4, 5, 8, 9, 16, 33, 66].into_iter().chain([12; 40]).chain([20; 9]);
        let references = rows(lengths, alphabet, 15);
        check(&measure, &references, &rows([0, 3, 4, 20, 40, 90], alphabet, 16), 0.0, |r, row| {
            let near = |window| 4.0 * naive_levenshtein(r, window) <= (quarters * r.len()) as f64;
            f64::from(r.is_empty() || row.windows(r.len()).any(near))
        });
    }
    assert!(WindowMatch::new(f64::NAN).is_err() && WindowMatch::new(1.5).is_err());
}

#[test]
fn examples_1_and_3_of_the_reference_paper() {
    let (alphabet, rows) = Sequences::from_chars(["abcde", "ecdc"]);
    let (s, t) = (&rows[0], &rows[1]);
    assert_eq!(alphabet.join(&lcs(s, t), ""), "cd");
    assert_eq!(lcs_jaccard(s, t), 2.0 / 7.0);
    assert_eq!(lcs_min(s, t), 0.5);
    assert_eq!((lcs_max(s, t), lcs_distance(s, t)), (0.4, 5));
}
