use std::collections::BTreeMap;

use crate::windows::{DistinctWindow, Windows};
use seqlore_core::{Context, Dense, Encode, Encoder, Sequences};
use seqlore_segment::vectors::{VectorDistance, distances};

use super::{encoder, fit, rows};
use crate::bootstrap::Population;
use crate::coding::Coding;
use crate::tree::{Condition, LEAF};
use crate::{Encoding, Entropy, Forest, ForestEncoder, Gapped, Gini, Impurity, Sliding};

/// A window's codes and position.
type Window = (Vec<u32>, u32);

fn windows(forest: &Forest, row: &[u32]) -> Vec<Window> {
    let windows = Windows::new(&Sliding, [row], forest.window(), &forest.grown.coding);
    windows
        .stretches(0)
        .iter()
        .cloned()
        .flatten()
        .map(|start| (windows.get(start).to_vec(), start as u32))
        .collect()
}

/// The largest fall in impurity that any test gives, if any divides the node, and `chosen`'s.
fn gains(
    node: &[Window],
    encoder: &ForestEncoder<Sliding, impl Impurity>,
    chosen: Condition,
) -> (Option<f64>, f64) {
    let width = node[0].0.len() - 1;
    let mut sizes = BTreeMap::<u32, f64>::new();
    node.iter().for_each(|(window, _)| *sizes.entry(window[width]).or_default() += 1.0);
    let weighted = |weights: Vec<f64>| {
        let total: f64 = weights.iter().sum();
        let shares = Vec::from_iter(weights.iter().filter(|&&it| it > 0.0).map(|it| it / total));
        total * encoder.impurity.impurity(&shares)
    };
    let before = weighted(sizes.values().copied().collect());
    let class_of = |window: &[u32]| sizes.range(..window[width]).count();
    let classes: Vec<usize> = node.iter().map(|(window, _)| class_of(window)).collect();
    let weights: Vec<f64> = sizes.values().copied().collect();
    let gain = |mut passing: Vec<usize>| {
        passing.sort_unstable();
        let (mut yes, mut no) = (Vec::new(), weights.clone());
        for run in passing.chunk_by(|a, b| a == b) {
            yes.push(run.len() as f64);
            no[run[0]] -= run.len() as f64;
        }
        (1..node.len()).contains(&passing.len()).then(|| before - weighted(yes) - weighted(no))
    };
    let passing = |test: Condition| -> Vec<usize> {
        let passes = node.iter().zip(&classes).filter(|((w, at), _)| test.passes(w, *at));
        passes.map(|(_, &class)| class).collect()
    };
    let mut by_symbol = BTreeMap::<_, Vec<usize>>::new();
    for ((window, _), &class) in node.iter().zip(&classes) {
        (0..width).for_each(|at| by_symbol.entry((at, window[at])).or_default().push(class));
    }
    let last = node.iter().map(|(_, at)| *at).max().filter(|_| encoder.position).unwrap_or(0);
    let all =
        by_symbol.into_values().chain((1..=last).map(|bound| passing(Condition::Before(bound))));
    (all.filter_map(gain).reduce(f64::max), gain(passing(chosen)).unwrap_or(f64::NAN))
}

/// Checks that a single tree stops exactly where it should, and returns the gain of each split of
/// at least `least` windows as a share of the best.
fn shares_of_best(
    encoder: &ForestEncoder<Sliding, impl Impurity>,
    rows: &Sequences,
    least: usize,
) -> Vec<f64> {
    let forest = fit(encoder, rows);
    let (tree, width) = (&forest.grown.trees[0], forest.window());
    let all: Vec<Window> = rows.iter().flat_map(|row| windows(&forest, row)).collect();
    let (mut nodes, mut shares) = (vec![(0, all)], Vec::new());
    while let Some((at, node)) = nodes.pop() {
        let is_pure = node.iter().all(|(window, _)| window[width] == node[0].0[width]);
        let test = if at < LEAF { tree.tests[at as usize] } else { Condition::Otherwise };
        let is_by_class =
            matches!(test, Condition::Symbol { offset, .. } if usize::from(offset) == width);
        if test == Condition::Otherwise || is_by_class {
            assert!(is_pure || gains(&node, encoder, test).0.is_none());
            continue;
        }
        assert!(!is_pure);
        if node.len() >= least {
            let (best, chosen) = gains(&node, encoder, test);
            shares.push((chosen + 1e-6) / (best.unwrap() + 1e-6));
        }
        let (yes, no) = node.into_iter().partition(|(window, at)| test.passes(window, *at));
        nodes.extend([(tree.links[at as usize], yes), (at + 1, no)]);
    }
    shares
}

#[test]
fn every_split_has_the_best_gain() {
    for (seed, (window, symbols)) in
        (0..).zip([(1, 2), (4, 2), (3, 5), (9, 4), (2, 20), (3, 90), (5, 400)])
    {
        for position in [false, true] {
            let encoder = ForestEncoder { position, ..encoder(window, 1) };
            let shares = shares_of_best(&encoder, &rows(40, 25, symbols, seed), 0);
            assert!(!shares.is_empty() && shares.iter().all(|share| (share - 1.0).abs() < 1e-4));
        }
    }
}

#[test]
fn queued_splits_are_close_to_the_best() {
    let rows = rows(100, 40, 900, 1);
    let shares = shares_of_best(&encoder(6, 1), &rows, 700);
    assert!(shares.len() > 100);
    assert!(shares.iter().all(|&share| share > 0.97), "{shares:?}");
    let shares = shares_of_best(&encoder(6, 1).with_impurity(Entropy), &rows, 700);
    // Here the queue does not hear of gains that rise.
    assert!(shares.len() > 50 && shares.iter().sum::<f64>() > 0.97 * shares.len() as f64);
    assert!(shares.iter().all(|&share| share > 0.85), "{shares:?}");
}

/// An impurity that gives nothing but its value.
struct Plain<I>(I);

impl<I: Impurity> Impurity for Plain<I> {
    fn impurity(&self, shares: &[f64]) -> f64 {
        self.0.impurity(shares)
    }
}

#[test]
fn every_split_has_the_best_gain_under_any_impurity() {
    for (seed, (window, symbols)) in (0..).zip([(1, 2), (3, 5), (2, 20), (3, 90)]) {
        for position in [false, true] {
            let rows = rows(30, 25, symbols, seed);
            let encoder = || ForestEncoder { position, ..encoder(window, 1) };
            for shares in [
                shares_of_best(&encoder().with_impurity(Entropy), &rows, 0),
                shares_of_best(&encoder().with_impurity(Plain(Entropy)), &rows, 0),
                shares_of_best(&encoder().with_impurity(Plain(Gini)), &rows, 0),
            ] {
                assert!(
                    !shares.is_empty() && shares.iter().all(|share| (share - 1.0).abs() < 1e-4)
                );
            }
        }
    }
}

#[test]
fn windows_without_a_gap_give_the_sliding_forest() {
    for (symbols, position) in [(4, false), (4, true), (300, false)] {
        let (rows, context) = (rows(40, 30, symbols, 7), Context::seeded(3));
        let sliding = ForestEncoder { position, ..encoder(8, 3) };
        let gapless = sliding.clone().with_segmentation(Gapped { gap: 0 });
        let gapless = gapless.fit(&rows, None, None, &context).unwrap();
        let expected = fit(&sliding, &rows).encode(&rows, &context).unwrap();
        assert_eq!(gapless.encode(&rows, &context).unwrap(), expected);
    }
}

#[test]
fn a_small_share_still_grows_until_pure_but_seldom_takes_the_best() {
    for symbols in [6, 80] {
        let encoder = ForestEncoder { feature_share: Some(1e-9), ..encoder(3, 1) };
        let shares = shares_of_best(&encoder, &rows(60, 25, symbols, 2), 20);
        assert!(shares.iter().filter(|&&share| share < 0.99).count() > shares.len() / 2);
    }
}

#[test]
fn the_best_test_is_drawn_at_the_given_share() {
    let rows = rows(30, 25, 5, 4);
    let best = fit(&encoder(3, 1), &rows).grown.trees[0].tests[0];
    let encoder = ForestEncoder { feature_share: Some(0.36), ..encoder(3, 1) };
    let fit = |seed| encoder.fit(&rows, None, None, &Context::seeded(seed)).unwrap();
    let hits = (0..400).filter(|&seed| fit(seed).grown.trees[0].tests[0] == best).count();
    assert!((115..175).contains(&hits), "{hits}");
}

/// Walks each tree test by test.
fn naive_features(forest: &Forest, rows: &Sequences) -> Dense {
    let mut features = Dense::zeros((rows.len(), forest.feature_count()));
    let (is_path, mut column) = (forest.grown.encoding == Encoding::Path, 0);
    for tree in &forest.grown.trees {
        let (mut reached, mut passed) = (Vec::new(), Vec::new());
        for (&test, &link) in tree.tests.iter().zip(&tree.links) {
            let mut take = |counted: bool| counted.then(|| (column, column += 1).0);
            reached.push(take(is_path && test != Condition::Otherwise));
            passed.push(take(link >= LEAF));
        }
        for (row, symbols) in rows.iter().enumerate() {
            for (window, position) in windows(forest, symbols) {
                let mut at = 0;
                while at < LEAF as usize {
                    let passes = tree.tests[at].passes(&window, position);
                    for column in [reached[at], passed[at].filter(|_| passes)].into_iter().flatten()
                    {
                        features[[row, column]] += 1.0;
                    }
                    at = if passes { tree.links[at] as usize } else { at + 1 };
                }
            }
        }
    }
    features
}

#[test]
fn features_equal_a_naive_walk_on_new_rows() {
    for (count, longest, window, symbols) in [
        (30, 20, 3, 4),
        (40, 900, 8, 4),
        (9, 90, 40, 3),
        (150, 30, 2, 200),
        (90, 30, 3, 600),
        (150, 50, 4, 3000),
    ] {
        let (training, new) = (rows(count, longest, symbols, 5), rows(12, longest, symbols + 2, 6));
        for (position, encoding) in
            [(false, Encoding::Leaf), (true, Encoding::Leaf), (false, Encoding::Path)]
        {
            let forest =
                fit(&ForestEncoder { position, encoding, ..encoder(window, 2) }, &training);
            let features = forest.encode(&new, &Context::default()).unwrap();
            assert_eq!(features.to_dense(), naive_features(&forest, &new));
            assert!(features.data().iter().all(|&count| count > 0.0));
        }
    }
}

#[test]
fn the_bootstrap_draws_by_weight() {
    let rows = Sequences::from_iter([[0, 1, 2, 3, 4, 5]]);
    let windows = Windows::new(&Sliding, &rows, 1, &Coding::new(&rows));
    let weights = [0.25, 1.0, 3.5, 30.0, 1000.0];
    let window = |(start, weight)| DistinctWindow { start, position: 0, weight };
    let population = Population::new(&windows, (0..).zip(weights).map(window).collect()).unwrap();
    let (mut rng, mut means) = (Context::default().rng(), [0.0; 5]);
    for item in (0..4000).flat_map(|_| population.bootstrap(&mut rng)) {
        means[item.start as usize] += f64::from(item.weight) / 4000.0;
    }
    for (mean, weight) in means.into_iter().zip(weights) {
        assert!((mean - weight).abs() < 0.06 * weight.sqrt(), "{mean} for {weight}");
    }
}

#[test]
fn path_distances_equal_those_of_scikit_learn_and_scipy() {
    let stored = include_str!("../../tests/data/scikit_learn.json");
    for case in serde_json::from_str::<Vec<serde_json::Value>>(stored).unwrap() {
        let rows: Vec<Vec<u32>> = serde_json::from_value(case["rows"].clone()).unwrap();
        let (rows, context) = (rows.into_iter().collect(), Context::default());
        let (window, position) = (case["window"].as_u64().unwrap(), case["position"] == true);
        let encoder =
            ForestEncoder { position, encoding: Encoding::Path, ..encoder(window as usize, 1) };
        let counts = fit(&encoder, &rows).encode(&rows, &context).unwrap();
        for &distance in VectorDistance::ALL {
            let expected: Vec<f32> = serde_json::from_value(case[distance.name()].clone()).unwrap();
            let found = distances(distance, &counts, &context).unwrap().into_vec();
            assert_eq!(found.len(), expected.len());
            for (found, expected) in found.into_iter().zip(expected) {
                assert!((found - expected).abs() <= 1e-5 * expected, "{found} for {expected}");
            }
        }
    }
}
