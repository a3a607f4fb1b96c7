use seqlore_auto::clustering::{Auto, AutoModel, Winner};
use seqlore_auto::{Assign, ClusterMethod, Context, Job, Sequences, Tree};
use seqlore_core::Distinct;
use seqlore_core::labels::{self, NOISE};
use seqlore_synth::{Chains, Families, Generated, noise};

use crate::{ari, cluster};

fn families(sizes: &[usize]) -> Generated {
    Families { sizes: sizes.to_vec(), ..Families::default() }.generate(&Context::seeded(1)).unwrap()
}

fn assert_finds(auto: &Auto, data: &Generated, floor: f64) {
    let score = ari(&data.labels, &cluster(auto, &data.sequences).labels);
    assert!(score >= floor, "{score} on {:?}", labels::sizes(&data.labels, &[1.0; 9999]));
}

#[test]
fn families_of_any_size_are_found() {
    let long_tail = (1..=60).map(|rank| (40 / rank).max(1)).collect();
    let usual = Families::default;
    for (seed, families) in (0..).zip([
        Families { sizes: vec![395, 5], ..usual() },
        Families { sizes: vec![5, 3, 2], ..usual() },
        Families { sizes: vec![2; 60], length: 40, ..usual() },
        Families { sizes: long_tail, symbols: 4, length: 200, ..usual() },
        Families { sizes: vec![200, 50, 10], symbols: 2, length: 150, ..usual() },
        Families { sizes: vec![150, 40, 10], length: 60, mutation: 0.3, indels: 0.6, ..usual() },
    ]) {
        assert_finds(&Auto::default(), &families.generate(&Context::seeded(seed)).unwrap(), 0.98);
    }
}

#[test]
fn unequal_chains_and_lengths_are_found() {
    let context = Context::seeded(2);
    let chains = Chains { sizes: vec![300, 60, 15], ..Chains::default() };
    assert_finds(&Auto::default(), &chains.generate(&context).unwrap(), 0.98);

    let mut data = noise(200, 10, 8..=12, &context).unwrap();
    data.sequences.extend(noise(40, 10, 80..=120, &context).unwrap().sequences.iter());
    data.labels.resize(240, 1);
    assert_finds(&Auto::default(), &data, 0.98);
}

#[test]
fn groups_that_the_landmarks_miss_are_found() {
    let few = Auto { landmarks: 200, ..Auto::default() };
    assert_finds(&few, &families(&[10; 80]), 0.97);

    for (landmarks, sizes) in [(200, &[2000, 1500, 6][..]), (500, &[3500, 8])] {
        let found = cluster(&Auto { landmarks, ..Auto::default() }, &families(sizes).sequences);
        let rare = found.labels[3500];
        assert_eq!(found.k, sizes.len());
        assert!(
            found.labels.iter().enumerate().all(|(row, &label)| (label == rare) == (row >= 3500))
        );
    }
}

#[test]
fn a_clear_gap_shows_groups_that_are_too_small_or_faint_for_a_valley() {
    let faint =
        Families { sizes: vec![30; 6], symbols: 4, length: 100, mutation: 0.3, indels: 0.2 };
    let verdict = |data: Generated| {
        let found = Job::new(Auto::default()).run(&data.sequences, None, &Context::default());
        found.unwrap().baseline.unwrap().has_structure
    };
    assert!(verdict(faint.generate(&Context::default()).unwrap()) && verdict(families(&[300, 6])));
    assert!(!verdict(families(&[300])));
}

#[test]
fn unrelated_rows_are_noise_unless_they_weigh_as_much_as_a_group() {
    let mut data = families(&[[20; 5].as_slice(), &[1; 80]].concat());
    let found = cluster(&Auto::default(), &data.sequences);
    assert!(found.k == 5 && matches!(found.winner, Winner::SeparatedGroups(_)));
    assert!((0..180).all(|row| (found.labels[row] == NOISE) == (row >= 100)));

    let saved = serde_json::to_string(&found.model).unwrap();
    let model: AutoModel = serde_json::from_str(&saved).unwrap();
    let strangers = noise(200, 20, 30..=30, &Context::seeded(9)).unwrap().sequences;
    let placed = model.assign(&strangers, &Context::default()).unwrap();
    assert!(placed.iter().filter(|&&label| label == NOISE).count() >= 196);

    let frequent = data.sequences[179].to_vec();
    data.sequences.extend(vec![frequent; 50]);
    let found = cluster(&Auto::default(), &data.sequences);
    assert_eq!((found.k, found.labels[179], found.labels[178]), (6, 5, NOISE));
}

#[test]
fn a_few_near_copies_do_not_make_the_rest_noise() {
    let chains = Chains { sizes: vec![150, 150], noise: 0.6, ..Chains::default() };
    let mut data = chains.generate(&Context::seeded(3)).unwrap();
    for row in (0..300).step_by(10) {
        let copy = data.sequences[row][1..].to_vec();
        data.sequences.push(&copy);
    }
    let found = cluster(&Auto::default(), &data.sequences);
    assert!(found.k == 2 && !found.labels.contains(&NOISE));
}

#[test]
fn a_few_foreign_rows_do_not_hide_the_groups_among_the_others() {
    let chains = Chains { sizes: vec![150, 100, 60], noise: 0.4, ..Chains::default() };
    let mut data = chains.generate(&Context::seeded(4)).unwrap();
    let mut foreign = families(&[8]).sequences;
    foreign.map_symbols(|symbol| symbol + 12);
    data.sequences.extend(foreign.iter());
    data.labels.resize(318, 3);
    assert_finds(&Auto::default(), &data, 0.95);
}

#[test]
fn copies_do_not_change_k() {
    let diffuse = noise(120, 5, 10..=20, &Context::default()).unwrap();
    for data in [families(&[4; 15]), diffuse] {
        let once = cluster(&Auto::default(), &data.sequences);
        let copied = |copies: fn(usize) -> usize| {
            let rows = data.sequences.iter().enumerate();
            let rows: Sequences =
                rows.flat_map(|(row, tokens)| vec![tokens; copies(row)]).collect();
            cluster(&Auto::default(), &rows)
        };
        assert!(copied(|_| 3).labels.iter().step_by(3).eq(&once.labels));
        assert_eq!(copied(|row| 1 + row % 7 * row).k, once.k);
    }
}

#[test]
fn the_number_of_clusters_stays_in_its_range() {
    let data = families(&[60, 40, 20, 10, 3, 1, 1]);
    let Distinct { rows, weights, .. } = Distinct::new(&data.sequences, None).unwrap();
    let within = |range| Auto::default().fit_within(&rows, range, &weights, &Context::default());
    assert_eq!(within(2..=8).unwrap().k(), 5);
    for range in (1..=9).map(|k| k..=k).chain([2..=3, 10..=14]) {
        let fit = within(range.clone()).unwrap().checked(rows.len()).unwrap();
        assert!(range.contains(&fit.k()), "{} for {range:?}", fit.k());
        assert!(fit.details.close_k.iter().all(|k| range.contains(k) && *k != fit.k()));
    }
}

#[test]
fn a_tree_explains_clusters_that_have_noise() {
    let sizes = [[30; 3].as_slice(), &[1; 10]].concat();
    let families = Families { sizes, mutation: 0.02, ..Families::default() };
    let data = families.generate(&Context::default()).unwrap();
    let found = Job::new(Tree::default()).run(&data.sequences, None, &Context::default()).unwrap();
    assert_eq!(found.clusters.len(), 3);
    let score = ari(&data.labels[..90], &found.labels[..90]);
    assert!(score > 0.9, "{score}");
}

#[test]
fn a_model_whose_parts_do_not_fit_is_refused() {
    let model = cluster(&Auto::default(), &families(&[10, 10]).sequences).model;
    let saved = serde_json::to_value(&model).unwrap();
    for (part, value) in [
        ("/thresholds", serde_json::json!([0.0])),
        ("/exceptions", serde_json::json!([[[1], 7]])),
        ("/exceptions", serde_json::json!([[[2], 0], [[1], 0]])),
        ("/scorer/Profiles/features", serde_json::json!([])),
    ] {
        let mut broken = saved.clone();
        *broken.pointer_mut(part).unwrap() = value;
        assert!(serde_json::from_value::<AutoModel>(broken).is_err(), "{part}");
    }
}
