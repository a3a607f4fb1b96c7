use rand::RngExt;
use seqlore_core::ndarray::Array2;
use seqlore_core::{Clusterer, Condensed, Context, Dense, Sparse, labels, linalg};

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

fn neighbours(points: &[[f32; 2]], weights: Option<&[f64]>, reach: f64) -> Neighbours {
    Neighbours::from_distances(table(points, points).view(), weights, reach, &context()).unwrap()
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
    for (seed, reach) in [(0, 1), (1, 7), (2, 25), (3, 80)] {
        let rows = points(50, 2, seed);
        let (distances, span) = (table(&rows, &rows), f64::from(reach));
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

    let values = |graph: &Graph| graph.spectrum(5, 1e-4, &context()).unwrap().values;
    assert!(values(&collapsed).iter().zip(values(&expanded)).all(|(a, b)| (a - b).abs() < 1e-4));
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
        let found = graph.spectrum(count, 1e-4, &context()).unwrap();
        assert_eq!(found.values.len(), count);
        for ((value, exact), vector) in found.values.iter().zip(exact).zip(found.vectors.columns())
        {
            let vector = vector.mapv(f64::from);
            let residual = matrix.dot(&vector) - *value * &vector;
            assert!((value - exact).abs() < 1e-4 && residual.dot(&residual).sqrt() < 2e-4);
            assert!((vector.dot(&vector) - 1.0).abs() < 1e-4);
        }
    }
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
    for (groups, hint) in [(5, None), (12, None), (40, Some(36))] {
        let views = [1, groups].map(|groups| neighbours(&points(240, groups, 8), None, 120.0));
        let trials = Fusion::new(views.into()).unwrap().search(hint, &context()).unwrap();
        assert!(trials.is_sorted_by(|a, b| a.k < b.k));
        let best = Fused::clearest(&trials).unwrap();
        assert_groups(&best.labels, groups);
        assert!(best.view_weights[1] > 0.9);
        assert_eq!(trials.iter().any(|trial| trial.k > 12), groups > 5);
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

/// Each row holds three of its group's five features, and one of its own.
fn block(rows: usize, groups: usize, damped: bool) -> Block {
    let mut columns = Vec::new();
    for row in 0..rows {
        let kept = (0..5).filter(|feature| (feature + row / groups) % 5 < 3);
        columns.extend(kept.map(|feature| (5 * (row % groups) + feature) as u32));
        columns.push((5 * groups + row) as u32);
    }
    let offsets = (0..=rows).map(|row| 4 * row).collect();
    let features = Sparse::new((rows, 5 * groups + rows), offsets, columns, vec![0.5; 4 * rows]);
    Block { features, weight: 1.0, damped }
}

#[test]
fn refinement_mends_wrong_and_missing_labels() {
    for (groups, damped) in [(2, false), (2, true), (11, false), (11, true)] {
        let start = |row: usize| match row % 7 {
            0 => None,
            1 => Some((row + 1) % groups),
            _ => Some(row % groups),
        };
        let start: Vec<_> = (0..220).map(start).collect();
        let blocks = [block(220, groups, damped)];
        let (profiles, found) = Profiles::refine(&blocks, &start, None, &context()).unwrap();
        assert!((0..220).all(|row| found[row] == row % groups));
        let mut scores = vec![0.0; groups];
        profiles.add_scores(0, &[5, 9999], &[1.0, 1.0], &mut scores);
        assert!(scores.iter().enumerate().all(|(cluster, &score)| (score > 0.0) == (cluster == 1)));
    }
}

#[test]
fn refinement_empties_no_cluster() {
    let start: Vec<_> = (0..40).map(|row| Some(if row == 0 { 2 } else { row % 2 })).collect();
    let found = Profiles::refine(&[block(40, 2, false)], &start, None, &context()).unwrap().1;
    assert!(labels::members(&found).iter().all(|rows| !rows.is_empty()));
    assert_eq!(labels::count(&found), 3);
}

#[test]
fn bad_input_is_refused() {
    let near = |table: Dense, weights, reach| {
        Neighbours::from_distances(table.view(), weights, reach, &context())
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
    assert!(Fusion::check_memory(1_000_000, 7, 6, &context()).is_err());
    assert!(Profiles::refine(&[block(4, 2, true)], &[None; 4], None, &context()).is_err());
    assert!(Profiles::refine(&[block(4, 2, true)], &[Some(0); 5], None, &context()).is_err());
}
