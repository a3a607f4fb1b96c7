use seqlore_cluster::{KMedoids, KMedoidsFit};
use seqlore_core::{Clusterer, Condensed, Context, Result, labels};

use crate::common::*;

fn fit(start: &KMedoids, distances: &Condensed, k: usize, weights: &[f64]) -> Result<KMedoidsFit> {
    start.cluster(distances, k, Some(weights), &Context::default())
}

fn cost(distances: &Condensed, medoids: &[usize], weights: &[f64]) -> f64 {
    let nearest = |row| medoids.iter().map(|&m| distances.get(row, m)).fold(f32::MAX, f32::min);
    weights.iter().enumerate().map(|(row, weight)| weight * f64::from(nearest(row))).sum()
}

#[test]
fn no_swap_lowers_the_cost() {
    for seed in 0..16 {
        let (rows, k) = (if seed < 14 { 12 + 5 * seed } else { 300 }, 1 + seed % 6);
        let distances = match seed % 2 {
            0 => euclidean(&points(rows, 2, seed as u64)),
            _ => tied(rows, 9, seed as u64),
        };
        let weights: Vec<f64> = (0..rows).map(|row| (row % 4) as f64 * 0.3).collect();
        let given = KMedoids::From((0..k).map(|slot| 2 * slot + 1).collect());
        for start in [KMedoids::default(), KMedoids::FromWard, given] {
            let found = fit(&start, &distances, k, &weights).unwrap();
            assert_close(found.cost, cost(&distances, &found.medoids, &weights), 1e-12);
            let own = |row: usize| f64::from(distances.get(row, found.medoids[found.labels[row]]));
            assert_close(found.cost, (0..rows).map(|i| weights[i] * own(i)).sum::<f64>(), 1e-12);
            assert!(found.medoids.iter().all(|&row| weights[row] > 0.0));
            for (slot, row) in (0..k).flat_map(|slot| (0..rows).map(move |row| (slot, row))) {
                let mut swapped = found.medoids.clone();
                swapped[slot] = if weights[row] > 0.0 { row } else { continue };
                assert!(cost(&distances, &swapped, &weights) >= found.cost - 1e-7);
            }
        }
    }
}

#[test]
fn collapsed_equals_expanded() {
    for seed in 0..10 {
        let (distances, (counts, copies)) = (euclidean(&points(80, 3, seed)), counts(80, seed));
        for start in [KMedoids::default(), KMedoids::FromWard] {
            let collapsed = fit(&start, &distances, 4, &counts).unwrap();
            let ones = vec![1.0; copies.len()];
            let expanded = fit(&start, &select(&distances, &copies), 4, &ones).unwrap();
            assert_eq!(labels::select(&copies, &expanded.medoids), collapsed.medoids);
        }
    }
}

#[test]
fn threads_change_nothing() {
    let distances = tied(700, 20, 0);
    assert_same_on_any_threads(|| fit(&KMedoids::default(), &distances, 9, &[1.0; 700]).unwrap());
}

#[test]
fn equal_rows_still_give_k_clusters() {
    let distances = Condensed::from_fn(5, |_, _| 0.0).unwrap();
    for start in [KMedoids::default(), KMedoids::FromWard] {
        let found = fit(&start, &distances, 3, &[1.0; 5]).unwrap();
        assert_eq!(labels::select(&found.labels, &found.medoids), [0, 1, 2]);
    }
}

#[test]
fn bad_input_is_refused() {
    let (distances, weights) = (tied(3, 2, 0), [1.0, 1.0, 0.0]);
    let given = [vec![0], vec![0, 0], vec![0, 2], vec![0, 9]].map(KMedoids::From);
    for start in given.iter().chain([&KMedoids::Drawn { starts: 0 }]) {
        assert!(fit(start, &distances, 2, &weights).is_err());
    }
    assert!(fit(&KMedoids::default(), &distances, 3, &weights).is_err());
    assert!(fit(&KMedoids::default(), &tied(0, 1, 0), 1, &[]).is_err());
}
