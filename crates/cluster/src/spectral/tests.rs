use rand::RngExt;
use seqlore_core::labels::NOISE;
use seqlore_core::ndarray::Array2;
use seqlore_core::{Clusterer, Condensed, Context, Dense, labels, linalg};

use super::*;

fn context() -> Context {
    Context::default()
}

/// Points on a grid, so that many distances tie, in `groups` groups that take the rows in turn.
fn points(rows: usize, groups: usize, seed: u64) -> Vec<[f32; 2]> {
    let mut rng = Context::seeded(seed).rng();
    let mut near = |centre: usize| (100 * centre + rng.random_range(0..9)) as f32;
    (0..rows).map(|row| [near(row % groups), near(0)]).collect()
}

fn table(rows: &[[f32; 2]], others: &[[f32; 2]]) -> Dense {
    let distance = |a: [f32; 2], b: [f32; 2]| (a[0] - b[0]).abs() + (a[1] - b[1]).abs();
    Dense::from_shape_fn((rows.len(), others.len()), |(i, j)| distance(rows[i], others[j]))
}

fn neighbours(points: &[[f32; 2]], weights: Option<&[f64]>, count: f64) -> Neighbours {
    Neighbours::from_distances(table(points, points).view(), weights, count, &context()).unwrap()
}

fn adjacency(graph: &Graph) -> Array2<f64> {
    let mut square = Array2::zeros((graph.len(), graph.len()));
    for row in 0..graph.len() {
        for link in graph.links(row) {
            square[[row, link.to as usize]] = f64::from(link.strength);
        }
    }
    square
}

fn assert_groups(labels: &[usize], groups: usize) {
    assert!((0..labels.len()).all(|row| labels[row] == labels[row % groups]), "{labels:?}");
    assert!(labels::members(labels).iter().all(|rows| !rows.is_empty()));
    assert_eq!(labels::count(labels), groups);
}

#[test]
fn links_match_a_naive_ranking() {
    for (seed, count) in [(0, 1), (1, 7), (2, 25), (3, 80)] {
        let rows = points(50, 2, seed);
        let (distances, span) = (table(&rows, &rows), f64::from(count));
        let at_rank = |rank: usize| 2.0 * (span - rank as f64 - 0.5).max(0.0) / (span * span);
        let naive = Array2::from_shape_fn((50, 50), |(i, j)| {
            let (row, own) = (distances.row(i), distances[[i, j]]);
            let nearer = row.iter().filter(|&&other| 0.0 < other && other < own).count();
            let tied = row.iter().filter(|&&other| other == own).count();
            let shared = (nearer..nearer + tied).map(at_rank).sum::<f64>() / tied as f64;
            if own == 0.0 { 2.0 / span } else { shared }
        });
        let found = adjacency(&neighbours(&rows, None, 80.0).graph(span));
        assert!((found - (&naive + &naive.t()) / 2.0).iter().all(|error| error.abs() < 1e-6));
    }
}

#[test]
fn weights_act_as_copies_in_any_order() {
    let rows = points(40, 3, 4);
    let weights: Vec<f64> = (0..40).map(|row| f64::from(1 + row % 4)).collect();
    let copies: Vec<usize> = (0..40).rev().flat_map(|row| vec![row; 1 + row % 4]).collect();
    let collapsed = neighbours(&rows, Some(&weights), 30.0).graph(30.0);
    let expanded = neighbours(&labels::select(&rows, &copies), None, 30.0).graph(30.0);
    let small = adjacency(&collapsed);
    for ((i, j), strength) in adjacency(&expanded).indexed_iter() {
        assert!((strength - small[[copies[i], copies[j]]]).abs() < 1e-6);
    }

    let thirds: Vec<usize> = (0..40).map(|row| row % 3).collect();
    let modularity = expanded.modularity(&labels::select(&thirds, &copies)).unwrap();
    assert!((collapsed.modularity(&thirds).unwrap() - modularity).abs() < 1e-6);
    assert!((0.6..2.0 / 3.0).contains(&modularity));
}

#[test]
fn the_iteration_matches_a_dense_solver() {
    for (groups, count) in [(1, 3), (4, 5), (40, 45)] {
        let graph = neighbours(&points(260, groups, 5), None, 6.0).graph(6.0);
        let degrees = graph.degrees();
        let raise = 0.2 * (degrees.iter().sum::<f64>() / 260.0).min(1.0);
        let mut matrix = adjacency(&graph);
        for ((i, j), value) in matrix.indexed_iter_mut() {
            *value /= ((degrees[i] + raise) * (degrees[j] + raise)).sqrt();
        }
        let exact = linalg::symmetric_eigen(matrix.view()).unwrap().0;
        let found = graph.eigenvectors(count, &context()).unwrap().mapv(f64::from);
        assert_eq!(found.ncols(), count);
        for (vector, exact) in found.columns().into_iter().zip(exact) {
            assert!((vector.dot(&matrix.dot(&vector)) - exact).abs() < 2e-3);
        }
        let overlaps = found.t().dot(&found) - Array2::<f64>::eye(count);
        assert!(overlaps.iter().all(|overlap| overlap.abs() < 1e-4));
    }
}

#[test]
fn information_matches_a_naive_sum() {
    let rows = points(60, 3, 10);
    let view = neighbours(&rows, None, 30.0);
    let links = adjacency(&view.affinities(neighbour_count(&[1.0; 60], 15)));
    let degree = |row: usize| links.row(row).sum();
    let clusters: Vec<usize> =
        (0..60).map(|row| if row < 6 { NOISE } else { row % 3 / 2 }).collect();
    let mut naive = 0.0;
    for cluster in 0..2 {
        let own: Vec<usize> = (0..60).filter(|&row| clusters[row] == cluster).collect();
        let pairs = || own.iter().flat_map(|&i| own.iter().map(move |&j| (i, j)));
        let volume: f64 = own.iter().map(|&row| degree(row)).sum();
        let stays = pairs().map(|(i, j)| links[[i, j]]).sum::<f64>() / volume;
        let random: f64 = pairs().filter(|(i, j)| i != j).map(|(i, j)| degree(i) * degree(j)).sum();
        let random = random / volume / links.sum();
        for (&i, j) in own.iter().flat_map(|i| (0..60).map(move |j| (i, j))) {
            let inside = clusters[j] == cluster;
            let ratio = if inside { stays / random } else { (1.0 - stays) / (1.0 - random) };
            naive += links[[i, j]] * ratio.ln() / (1.0 + degree(i)) / 60.0;
        }
    }
    let fusion = Fusion::with_priors(vec![view], &[1.0], FusionSettings::default()).unwrap();
    let found = fusion.information(&clusters).unwrap();
    assert!(naive > 0.0 && (found.mean - naive).abs() < 1e-6, "{} {naive}", found.mean);
    let entropy: f64 = [0.1f64, 0.6, 0.3].iter().map(|share| -share * share.ln()).sum();
    assert!((found.entropy - entropy).abs() < 1e-12);
}

#[test]
fn spectral_clusters_and_assigns_rows_of_weight_zero() {
    let rows = points(90, 3, 6);
    let square = table(&rows, &rows);
    let distances = Condensed::from_fn(90, |i, j| square[[i, j]]).unwrap();
    let weights: Vec<f64> = (0..90).map(|row| f64::from(row % 5)).collect();
    let found = Spectral.cluster(&distances, 3, Some(&weights), &context()).unwrap();
    assert_groups(&found, 3);
    let new = table(&points(30, 3, 7), &rows);
    assert_eq!(extend(new.view(), &found, None, 20.0, &context()).unwrap(), found[..30]);

    let scattered: Vec<usize> = (0..90).map(|row| row / 7).collect();
    let own = extend(square.view(), &scattered, None, 20.0, &context()).unwrap();
    let alone = |&row: &usize| rows.iter().filter(|&&other| other == rows[row]).count() == 1;
    assert!((0..90).filter(alone).all(|row| own[row] == scattered[row]));
}

#[test]
fn there_are_always_k_clusters() {
    for similarity in [0.0, 1.0] {
        let same = Dense::from_elem((40, 40), similarity);
        let view = Neighbours::from_similarities(same.view(), None, 20.0, &context()).unwrap();
        let fusion = Fusion::new(vec![view]).unwrap();
        for k in [1, 2, 9, 40] {
            let members = labels::members(&fusion.cluster(k, &context()).unwrap().labels);
            assert_eq!(members.iter().filter(|rows| !rows.is_empty()).count(), k);
        }
    }
}

#[test]
fn fusion_trusts_the_clear_view_and_finds_its_number() {
    for groups in [5, 12, 30] {
        let near = |i: usize, j: usize| if i % groups == j % groups { 0.9 } else { 0.1 };
        let clear =
            Dense::from_shape_fn((300, 300), |(i, j)| if i == j { 1.0 } else { near(i, j) });
        let clear = Neighbours::from_similarities(clear.view(), None, 50.0, &context()).unwrap();
        let views = vec![neighbours(&points(300, 1, 8), None, 50.0), clear];
        let fusion = Fusion::with_priors(views, &[1.0; 2], FusionSettings::default()).unwrap();
        let mut trials = fusion.search(2..=usize::MAX, &context()).unwrap();
        fusion.widen(&mut trials, usize::MAX, &context()).unwrap();
        assert!(trials.is_sorted_by(|a, b| a.k < b.k));
        let best = Fused::best(&trials).unwrap();
        assert_groups(&best.labels, groups);
        assert!(best.view_weights[1] > 0.9);
        assert_eq!(trials.iter().any(|trial| trial.k > 24), groups > 24);
    }
}

#[test]
fn landmarks_are_nested_and_keep_the_shares_of_weight() {
    let weights: Vec<f64> = (0..6000).map(|row| [0.0, 1.0, 3.0][row % 3]).collect();
    let draw = |count| seqlore_core::weights::Sample::draw(&weights, count, &context()).unwrap();
    let (few, many) = (draw(400), draw(3000));
    assert!(few.rows.iter().all(|row| many.rows.binary_search(row).is_ok()));
    for sample in [few, many, draw(9000)] {
        let kinds: Vec<usize> = sample.rows.iter().map(|row| row % 3).collect();
        let sizes = labels::sizes(&kinds, &sample.weights);
        assert!(sizes[0] == 0.0 && (2.4..3.8).contains(&(sizes[2] / sizes[1])), "{sizes:?}");
    }
}

#[test]
fn bad_input_is_refused() {
    let near = |table: Dense, weights, count| {
        Neighbours::from_distances(table.view(), weights, count, &context())
    };
    assert!(near(Dense::zeros((0, 0)), None, 1.0).is_err());
    assert!(near(Dense::zeros((2, 3)), None, 1.0).is_err());
    assert!(near(Dense::from_elem((2, 2), f32::NAN), None, 1.0).is_err());
    assert!(near(Dense::zeros((2, 2)), Some(&[1.0, 0.0]), 1.0).is_err());
    assert!(near(Dense::zeros((2, 2)), None, f64::NAN).is_err());

    let view = |rows| neighbours(&points(rows, 2, 9), None, 3.0);
    assert!(Fusion::new(vec![]).is_err() && Fusion::new(vec![view(4), view(5)]).is_err());
    let fusion = Fusion::new(vec![view(4)]).unwrap();
    assert!(fusion.cluster(0, &context()).is_err() && fusion.cluster(5, &context()).is_err());
    assert!(fusion.information(&[0, 1, 2, 4]).is_err() && fusion.information(&[0]).is_err());
}
