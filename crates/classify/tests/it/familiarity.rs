//! Which rows are flagged as unlike the training rows.

use rand::RngExt;
use seqlore_classify::Familiarity;
use seqlore_core::{Context, Rng, Sequences, labels};

use crate::rows::{Families, noise, split};

fn fit(rows: &Sequences, labels: &[usize], weights: Option<&[f64]>) -> Familiarity {
    Familiarity::fit(rows, labels, weights, &Context::default()).unwrap()
}

fn novelty(model: &Familiarity, rows: &Sequences) -> Vec<f32> {
    model.novelty(rows, &Context::default()).unwrap()
}

fn flagged(model: &Familiarity, rows: &Sequences) -> f64 {
    let flags = novelty(model, rows).into_iter().filter(|&one| Familiarity::is_unfamiliar(one));
    flags.count() as f64 / rows.len() as f64
}

#[test]
fn unseen_families_are_flagged_but_not_pieces_or_flanked_copies() {
    let rng = &mut Context::default().rng();
    // The second needs a sample.
    for (count, symbols, length, seen) in [(2, 20, 80, 200), (100, 4, 300, 2000)] {
        let families = Families { count, symbols, length, rate: 0.1 };
        let (rows, labels) = families.draw(seen + 500, rng);
        let (training, kin) = split(&rows, seen);
        let model = fit(&training, &labels[..seen], None);
        let pieces = kin.iter().map(|row| &row[length / 2..][..length / 4]).collect();
        let mut flank = || noise(rng, symbols, length / 2);
        let flanked = kin.iter().map(|row| [&flank(), row, &flank()].concat()).collect();
        assert!(flagged(&model, &kin) <= 0.02 && flagged(&model, &flanked) <= 0.02);
        assert!(flagged(&model, &pieces) <= 0.05, "{}", flagged(&model, &pieces));
        assert!(flagged(&model, &families.draw(200, rng).0) >= 0.99);
    }
}

/// Walks on a chain in which each of 12 states has two likely successors.
fn walks(rng: &mut Rng, count: usize) -> Vec<Vec<u32>> {
    let successors = noise(rng, 12, 24);
    let mut walks = vec![Vec::new(); count];
    for walk in &mut walks {
        let mut state = rng.random_range(0..12);
        for _ in 0..40 {
            walk.push(state);
            let likely = successors[2 * state as usize + rng.random_range(0..2)];
            state = if rng.random_bool(0.1) { rng.random_range(0..12) } else { likely };
        }
    }
    walks
}

#[test]
fn unseen_chains_are_flagged() {
    let rng = &mut Context::default().rng();
    let known = [(); 3].map(|()| walks(rng, 300));
    let rows: Sequences = (0..900).map(|row| &known[row % 3][row / 3]).collect();
    let (training, kin) = split(&rows, 300);
    let model = fit(&training, &Vec::from_iter((0..300).map(|row| row % 3)), None);
    let strangers: Sequences = (0..10).flat_map(|_| walks(rng, 20)).collect();
    assert!(flagged(&model, &kin) <= 0.02 && flagged(&model, &strangers) >= 0.95);
}

#[test]
fn few_rows_raise_few_false_alarms() {
    let rng = &mut Context::default().rng();
    let families = Families { count: 2, symbols: 10, length: 40, rate: 0.1 };
    let (mut kin_flagged, mut strangers_flagged) = (0.0, 0.0);
    for _ in 0..40 {
        let (rows, labels) = families.draw(110, rng);
        let (training, kin) = split(&rows, 10);
        let model = fit(&training, &labels[..10], None);
        kin_flagged += flagged(&model, &kin) / 40.0;
        strangers_flagged += flagged(&model, &families.draw(10, rng).0) / 40.0;
    }
    assert!(kin_flagged < 0.02 && strangers_flagged > 0.8, "{kin_flagged} {strangers_flagged}");
}

#[test]
fn odd_cases_of_a_regular_process_sort_first() {
    let (alphabet, rows) = Sequences::from_chars(["abcdef", "abdcef", "abcdcdef"]);
    let model = fit(&rows, &[0; 3], Some(&[500.0, 300.0, 50.0]));
    assert_eq!(flagged(&model, &rows), 0.0);
    let odd = alphabet.encode_chars(["abcdcdcdef", "abecdf", "fedcba", "uvwxyz"]);
    let scores = novelty(&model, &odd);
    assert!(scores.is_sorted() && scores[0] < 1.0 && scores[1] > 1.0, "{scores:?}");
    assert_eq!(flagged(&model, &alphabet.encode_chars([""])), 1.0);
}

#[test]
fn order_copies_noise_and_saving_change_nothing() {
    let families = Families { count: 3, symbols: 6, length: 20, rate: 0.2 };
    let (rows, mut classes) = families.draw(80, &mut Context::default().rng());
    let weights: Vec<f64> = (0..80).map(|row| f64::from(row % 4)).collect();
    let expected = novelty(&fit(&rows, &classes, Some(&weights)), &rows);
    classes.iter_mut().step_by(4).for_each(|class| *class = labels::NOISE);
    let copies: Vec<usize> = (0..80).rev().flat_map(|row| vec![row; (row % 4).max(1)]).collect();
    let copied = fit(&rows.select(&copies), &labels::select(&classes, &copies), None);
    let saved = serde_json::from_str(&serde_json::to_string(&copied).unwrap()).unwrap();
    assert_eq!((novelty(&copied, &rows), novelty(&saved, &rows)), (expected.clone(), expected));
}

#[test]
fn awkward_input_gives_a_model_or_an_error() {
    let odd: Sequences = [vec![], vec![u32::MAX, 7]].into_iter().collect();
    for rows in [vec![vec![]], vec![vec![0]], vec![vec![0; 9]; 3], vec![vec![u32::MAX], vec![]]] {
        let rows = Sequences::from(rows);
        let model = fit(&rows, &vec![labels::NOISE; rows.len()], None);
        assert_eq!(flagged(&model, &rows), 0.0);
        assert!(novelty(&model, &odd).iter().all(|score| score.is_finite()));
    }
    let context = Context::default();
    assert!(Familiarity::fit(&Sequences::new(), &[], None, &context).is_err());
    assert!(Familiarity::fit(&odd, &[labels::NOISE], None, &context).is_err());
}
