//! The generators plant what they say, and refuse what they cannot.

use std::collections::BTreeSet;

use seqlore_core::{Context, Symbol, labels};
use seqlore_synth::{
    Chains, Families, Generated, LifeCourses, Planted, Shape, grids, noise, shuffled,
};

fn generate(planted: Planted) -> Generated {
    planted.generate(&Context::seeded(3)).unwrap()
}

/// The runs of `length` symbols that every row of a cluster holds.
fn shared(data: &Generated, cluster: usize, length: usize) -> BTreeSet<&[Symbol]> {
    let runs = |&row: &usize| data.sequences[row].windows(length).collect::<BTreeSet<_>>();
    labels::members(&data.labels)[cluster].iter().map(runs).reduce(|a, b| &a & &b).unwrap()
}

#[test]
fn each_cluster_has_its_own_pattern() {
    let data = generate(Planted { clusters: 4, length: 30..=60, ..Planted::default() });
    let patterns: BTreeSet<_> = (0..4).flat_map(|cluster| shared(&data, cluster, 10)).collect();
    assert_eq!(patterns.len(), 4);
    assert!(shared(&data, 0, 11).is_empty());
    assert!(data.sequences.iter().all(|row| (30..=60).contains(&row.len())));
}

#[test]
fn gapped_patterns_come_in_two_parts() {
    let data = generate(Planted { pattern: Shape::Gapped(4, 6), ..Planted::default() });
    assert_eq!([4, 6, 7].map(|length| shared(&data, 1, length).len()), [1 + 3, 1, 0]);
}

#[test]
fn positioned_patterns_differ_in_place_alone() {
    let data = generate(Planted { pattern: Shape::Positioned(8), ..Planted::default() });
    let pattern = shared(&data, 0, 8).pop_first().unwrap();
    let place = |row: &[Symbol]| row.windows(8).position(|run| run == pattern).unwrap();
    let pairs: BTreeSet<_> = data.sequences.iter().map(place).zip(&data.labels).collect();
    assert_eq!(pairs.len(), 2);
    assert_ne!(pairs.first().unwrap().0, pairs.last().unwrap().0);
}

#[test]
fn options_unbalance_mutate_and_mislabel() {
    let base = Planted { rows: 700, clusters: 3, ..Planted::default() };
    let unbalanced = generate(Planted { imbalance: 4.0, ..base.clone() });
    assert_eq!(labels::sizes(&unbalanced.labels, &[1.0; 700]), [400.0, 200.0, 100.0]);
    assert!(shared(&generate(Planted { mutation: 0.2, ..base.clone() }), 0, 10).is_empty());

    let (noisy, clean) = (generate(Planted { label_noise: 0.2, ..base.clone() }), generate(base));
    assert_eq!(noisy.sequences, clean.sequences);
    let wrong = noisy.labels.iter().zip(&clean.labels).filter(|(a, b)| a != b).count();
    assert!((110..170).contains(&wrong), "{wrong}");
}

#[test]
fn the_seed_decides_and_the_threads_do_not() {
    let planted = Planted { rows: 9000, length: 10..=14, ..Planted::default() };
    let on = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| generate(planted.clone()))
    };
    assert_eq!(on(1), on(3));
    assert_ne!(on(1), planted.generate(&Context::seeded(4)).unwrap());
}

#[test]
fn grids_have_the_papers_sizes() {
    use grids::{cluster_counts, gapped, plain, positioned, varying_lengths};
    let all = [plain(), gapped(), positioned(), varying_lengths(), cluster_counts()];
    assert_eq!(all.each_ref().map(Vec::len), [108, 108, 36, 36, 72]);
    assert_eq!(plain().iter().map(|setting| setting.rows).sum::<usize>() * 10, 129_600);
    assert!(all.iter().flatten().all(|setting| setting.generate(&Context::default()).is_ok()));
}

#[test]
fn impossible_settings_are_refused() {
    let base = Planted::default;
    for planted in [
        Planted { clusters: 0, ..base() },
        Planted { clusters: 201, ..base() },
        Planted { symbols: 0, ..base() },
        Planted { symbols: 1, ..base() },
        Planted { length: 5..=50, ..base() },
        Planted { pattern: Shape::Plain(0), ..base() },
        Planted { pattern: Shape::Positioned(50), ..base() },
        Planted { mutation: f64::NAN, ..base() },
        Planted { imbalance: 0.5, ..base() },
        Planted { rows: usize::MAX, ..base() },
    ] {
        assert!(planted.generate(&Context::default()).is_err(), "{planted:?}");
    }
    let courses = LifeCourses { clusters: 6, ..LifeCourses::default() };
    assert!(courses.generate(&Context::default()).is_err());
}

#[test]
fn life_courses_are_long_runs() {
    let data = LifeCourses::default().generate(&Context::default()).unwrap();
    let runs: usize = data.sequences.iter().map(|row| row.chunk_by(|a, b| a == b).count()).sum();
    assert!(data.sequences.token_count() > 10 * runs);
    assert!(data.alphabet.tokens().is_sorted());
    assert!(data.lines().nth(1).unwrap().starts_with("1\tschool school"));
}

#[test]
fn shuffling_keeps_only_lengths_and_counts() {
    let mut data = generate(Planted::default());
    let sorted = |symbols: &[Symbol]| {
        let mut symbols = symbols.to_vec();
        symbols.sort_unstable();
        symbols
    };
    let copy = shuffled(&data.sequences, &Context::default()).unwrap();
    assert_eq!(sorted(copy.symbols()), sorted(data.sequences.symbols()));
    data.sequences = copy;
    assert!(shared(&data, 0, 3).is_empty());
    assert!(noise(5, 1000, 0..=3, &Context::default()).unwrap().alphabet.tokens().is_sorted());
}

#[test]
fn families_mutate_at_their_rate() {
    let families = Families { sizes: vec![200], length: 100, indels: 0.0, ..Families::default() };
    let generate = |families: Families| families.generate(&Context::default()).unwrap().sequences;
    let ancestor = generate(Families { mutation: 0.0, ..families.clone() });
    let rows = generate(families.clone());
    let changed = rows.symbols().iter().zip(ancestor.symbols()).filter(|(a, b)| a != b).count();
    assert!((1750..2050).contains(&changed), "{changed}");
    let rows = generate(Families { indels: 1.0, ..families });
    assert!(rows.iter().any(|row| row.len() < 100) && rows.max_len() > 100);
    assert!(
        Families { mutation: 2.0, ..Families::default() }.generate(&Context::default()).is_err()
    );
}

#[test]
fn each_chain_has_its_own_successors() {
    let data = Chains { noise: 0.0, ..Chains::default() }.generate(&Context::default()).unwrap();
    let steps = |rows: &Vec<usize>| -> BTreeSet<&[Symbol]> {
        rows.iter().flat_map(|&row| data.sequences[row].windows(2)).collect()
    };
    let steps: Vec<_> = labels::members(&data.labels).iter().map(steps).collect();
    assert!(steps.iter().all(|steps| steps.len() <= 24) && !steps[1].is_subset(&steps[0]));
    assert!(Chains { successors: 0, ..Chains::default() }.generate(&Context::default()).is_err());
}
