use rand::RngExt;
use rand::seq::index::sample;
use seqlore_core::{Context, Rng, Sequences, Symbol, labels::NOISE};
use seqlore_mining::{Database, Gaps, Miner, Role, Telling, findings};

use crate::oracle::random_rows;

fn search(miner: &Miner, rows: &Sequences, labels: &[usize]) -> Telling {
    miner.most_telling(Database::new(rows, None), labels, 0.05, &Context::default()).unwrap()
}

/// Rows of noise in two classes. In class 1, a share of them holds each of the `planted` patterns.
fn planted(rng: &mut Rng, count: usize, planted: &[(&[Symbol], f64)]) -> (Sequences, Vec<usize>) {
    let labels: Vec<usize> = (0..count).map(|row| row % 2).collect();
    let mut rows = Sequences::new();
    for &label in &labels {
        let mut row: Vec<Symbol> = (0..12).map(|_| rng.random_range(0..40)).collect();
        for &(pattern, share) in planted {
            let mut places = sample(rng, row.len(), pattern.len()).into_vec();
            places.sort_unstable();
            if label == 1 && rng.random_bool(share) {
                places.iter().zip(pattern).for_each(|(&at, &symbol)| row[at] = symbol);
            }
        }
        rows.push(&row);
    }
    (rows, labels)
}

#[test]
fn labels_that_mean_nothing_seldom_give_a_discovery() {
    let miner = Miner { max_length: Some(4), ..Miner::top(10) };
    let has_discovery = |&seed: &u64| {
        let rng = &mut Context::seeded(seed).rng();
        let rows = random_rows(rng, 150, 10, 5);
        let labels: Vec<usize> = (0..150).map(|_| rng.random_range(0..7) / 3).collect();
        !search(&miner, &rows, &labels).discoveries.is_empty()
    };
    assert!((0..100).filter(has_discovery).count() <= 5);
}

#[test]
fn a_rare_pattern_is_found_beside_a_strong_one_and_each_is_reported_once() {
    let context = Context::default();
    let (rows, labels) = planted(&mut context.rng(), 3000, &[(&[40], 0.5), (&[3, 1, 2], 0.1)]);
    let found = search(&Miner { effort: 0.2, ..Miner::top(500) }, &rows, &labels).discoveries;
    let patterns: Sequences = found.iter().map(|one| &one.symbols).collect();
    let classes: Vec<usize> = found.iter().map(|one| one.class).collect();
    let database = Database::new(&rows, None);
    let roles = findings(&patterns, &classes, Gaps::ANY, database, &labels, &context).unwrap();
    let kept = patterns.iter().zip(roles).filter(|(_, role)| *role == Role::Finding);
    assert_eq!(Vec::from_iter(kept.map(|it| it.0)), [&[40][..], &[3, 1, 2]]);
}

#[test]
fn the_p_value_is_fishers_times_the_size_of_the_search() {
    let rows = Sequences::from_iter([[0, 1], [1, 0]].repeat(20).into_iter().chain([[0, 1]]));
    let labels = [[0, 1].repeat(20), vec![NOISE]].concat();
    let found = search(&Miner::top(10), &rows, &labels);
    assert_eq!((found.discoveries.len(), found.exhaustive_to), (2, None));
    // One table in 40 choose 20; two classes; the layer's 2 × 3; and 2² patterns.
    let expected = 2.0 * 6.0 * 4.0 / 137_846_528_820.0;
    assert!((found.discoveries[0].ln_p.exp() / expected - 1.0).abs() < 1e-9);

    let found = search(&Miner { last: Some(0), ..Miner::top(10) }, &rows, &labels).discoveries;
    assert_eq!((found.len(), &found[0].symbols[..], found[0].class), (1, &[1, 0][..], 1));
}
