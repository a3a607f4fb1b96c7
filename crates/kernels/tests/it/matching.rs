//! Optimal matching.

use rand::RngExt;
use seqlore_core::{Alphabet, Context, Measure, Sequences, Similarity};
use seqlore_kernels::*;

use crate::support::{ALPHABETS, assert_close, check, naive_alignment, rng, rows};

fn check_costs(costs: Costs, indel: f64, alphabet: u32) {
    let references = rows([0, 1, 3, 4, 5, 15, 16, 17, 40, 127, 128, 129, 260], alphabet, 1);
    let texts = rows([0, 1, 3, 4, 5, 33, 200], alphabet, 2);
    let parameters = OptimalMatching { costs, indel, ..Default::default() };
    let matching = parameters.fit(&references, None).unwrap();
    let cost = |x, y| matching.costs().get(x, y);
    check(&matching, &references, &texts, 2e-7, |a, b| naive_alignment(a, b, indel, cost));
    let one = references.select(&[8]);
    check(&matching, &one, &texts, 2e-7, |a, b| naive_alignment(a, b, indel, cost));
}

#[test]
fn every_kind_of_cost_equals_the_textbook_table() {
    for alphabet in ALPHABETS {
        check_costs(Costs::TransitionRates, 1.0, alphabet);
    }
    for (cost, indel) in [(2.0, 1.0), (5.0, 0.7), (0.7, 0.7), (1.5, 1.0), (0.0, 1.0), (1.0, 30.0)] {
        check_costs(Costs::Constant(cost), indel, 4);
    }
    let mut rng = rng(3);
    let places: Vec<f64> = (0..40).map(|_| rng.random_range(0.0..4.0)).collect();
    let matrix: Vec<Vec<f64>> =
        places.iter().map(|a| places.iter().map(|b| (a - b).abs()).collect()).collect();
    let table = CostTable::from_matrix(&matrix).unwrap();
    assert_eq!((table.get(3, 17), table.get(3, 44)), (matrix[3][17], table.largest()));
    check_costs(Costs::Table(table), 1.3, 45);
}

#[test]
fn swapping_the_pair_keeps_every_bit() {
    let rows = rows(20..50, 6, 4);
    let matching = OptimalMatching::default().fit(&rows, None).unwrap();
    for (a, b) in rows.iter().zip(rows.iter().rev()) {
        assert_eq!(matching.score(a, b), matching.score(b, a));
    }
}

#[test]
fn weights_act_as_copies_in_transition_rates() {
    let rows = rows([30, 30, 30], 5, 5);
    let weighted = CostTable::transition_rates(&rows, Some(&[2.0, 0.0, 1.0])).unwrap();
    assert_eq!(weighted, CostTable::transition_rates(&rows.select(&[2, 0, 0]), None).unwrap());
    assert!(CostTable::transition_rates(&rows, Some(&[1.0, f64::NAN, 1.0])).is_err());
}

/// `outside/matching.txt` holds rows, a blank line, and all their distances under each setting.
#[test]
fn distances_equal_those_of_traminer() {
    let (text, settings) = include_str!("../outside/matching.txt").split_once("\n\n").unwrap();
    let (_, rows) = Sequences::from_chars(text.lines());
    assert_eq!(settings.lines().count(), 10);
    for line in settings.lines() {
        let fields: Vec<&str> = line.split(' ').collect();
        let (normalisation, indel) = (fields[0].parse().unwrap(), fields[1].parse().unwrap());
        let parameters = OptimalMatching { normalisation, indel, ..Default::default() };
        let matching = parameters.fit(&rows, None).unwrap();
        let ours = pairwise::distances(&matching, &rows, &Context::default()).unwrap();
        assert_eq!(ours.as_slice().len(), fields.len() - 2);
        for (&ours, theirs) in ours.as_slice().iter().zip(&fields[2..]) {
            assert_close(ours.into(), theirs.parse().unwrap(), 1e-6, || fields[..2].join(" "));
        }
    }
}

#[test]
fn normalised_distances_with_an_empty_row_are_0_or_1() {
    for normalisation in &Normalisation::ALL[1..] {
        let parameters = OptimalMatching { normalisation: *normalisation, ..Default::default() };
        let matching = parameters.fit(&Sequences::new(), None).unwrap();
        assert_eq!((matching.score(&[], &[]), matching.score(&[], &[1, 2])), (0.0, 1.0));
    }
}

#[test]
fn bad_costs_are_refused_by_name() {
    let alphabet = Alphabet::from(vec!["a".to_owned(), "b".to_owned()]);
    let error = |states: [&str; 2], costs: &[[f64; 2]]| {
        CostTable::from_tokens(&mut alphabet.clone(), &states, costs).unwrap_err().to_string()
    };
    let sound = [[0.0, 1.0], [1.0, 0.0]];
    assert!(error(["a", "c"], &sound).contains("lacks the state \"b\""));
    assert!(error(["a", "a"], &sound).contains("twice"));
    assert!(error(["a", "b"], &sound[..1]).contains("2 rows"));
    assert!(error(["a", "b"], &[[0.0, 1.0], [2.0, 0.0]]).contains("but back"));
    assert!(error(["a", "b"], &[[1.0, 1.0], [1.0, 0.0]]).contains("itself"));
    assert!(error(["a", "b"], &[[0.0, f64::NAN], [1.0, 0.0]]).contains("finite"));
    assert!(optimal_matching(&[], &[], &CostTable::constant(1.0).unwrap(), 0.0).is_err());
}
