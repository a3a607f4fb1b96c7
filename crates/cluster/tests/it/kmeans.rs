use seqlore_cluster::{KMeans, KMeansFit};
use seqlore_core::ndarray::{Array1, Axis, array};
use seqlore_core::{Clusterer, Context, Dense, Result, labels};

use crate::common::*;

fn fit(rows: &Dense, k: usize, weights: Option<&[f64]>) -> Result<KMeansFit> {
    KMeans { tolerance: 0.0, ..KMeans::default() }.cluster(rows, k, weights, &Context::default())
}

#[test]
fn reaches_the_inertia_of_scikit_learn() {
    let found = fit(&stored_points(), 3, Some(&expected::<Vec<f64>>("/counts"))).unwrap();
    assert_close(found.inertia, expected::<f64>("/inertia"), 1e-5);
}

#[test]
fn rows_are_nearest_to_centroids_that_are_means() {
    for seed in 0..30 {
        let (size, k) = (30 + 7 * seed as usize, 1 + seed as usize % 19);
        let rows = points(size, 1 + seed as usize, seed);
        let weights: Vec<f64> = (0..size).map(|row| (row % 4) as f64 * 0.3).collect();
        let found = fit(&rows, k, Some(&weights)).unwrap();
        let centroids = &found.centroids.0;
        let mut inertia = 0.0;
        for (row, &label) in found.labels.iter().enumerate() {
            let squares = (centroids - &rows.row(row)).pow2().sum_axis(Axis(1));
            assert_close(squares[label], squares.fold(f32::MAX, |a, &b| a.min(b)), 1e-5);
            inertia += weights[row] * f64::from(squares[label]);
        }
        assert_close(found.inertia, inertia, 1e-5);
        assert_eq!(labels::count(&found.labels), k);
        for (members, centroid) in labels::members(&found.labels).iter().zip(centroids.rows()) {
            let shares: Array1<f32> = members.iter().map(|&row| weights[row] as f32).collect();
            let mean = shares.dot(&rows.select(Axis(0), members)) / shares.sum();
            centroid.iter().zip(mean).for_each(|(&ours, mean)| assert_close(ours, mean, 1e-5));
        }
        assert_eq!(found.centroids.assign(&rows).unwrap(), found.labels);
    }
}

#[test]
fn collapsed_equals_expanded() {
    for seed in 0..20 {
        let (rows, (counts, copies)) = (points(100, 3, seed), counts(100, seed));
        let collapsed = fit(&rows, 5, Some(&counts)).unwrap();
        let expanded = fit(&rows.select(Axis(0), &copies), 5, None).unwrap();
        assert!(same_partition(&labels::select(&collapsed.labels, &copies), &expanded.labels));
        assert_close(collapsed.inertia, expanded.inertia, 1e-5);
    }
}

#[test]
fn threads_and_layout_change_nothing() {
    let rows = points(3000, 64, 0);
    let few = KMeans { starts: 3, max_iterations: 4, ..KMeans::default() };
    let cluster = |rows| few.cluster(rows, 40, None, &Context::default()).unwrap();
    assert_same_on_any_threads(|| cluster(&rows));
    let by_columns = rows.t().as_standard_layout().into_owned().reversed_axes();
    assert_eq!(cluster(&by_columns), cluster(&rows));
}

#[test]
fn too_few_distinct_rows_give_one_cluster_each() {
    let found = fit(&array![[1e6], [1e6 + 1.0], [1e6], [1e6]], 3, None).unwrap();
    assert_eq!((found.centroids.0.nrows(), found.inertia), (2, 0.0));
    assert_eq!(fit(&array![[1.0]], 1, None).unwrap().labels, [0]);
}

#[test]
fn bad_input_is_refused() {
    let rows = points(4, 2, 0);
    assert!(fit(&rows, 0, None).is_err() && fit(&rows, 5, None).is_err());
    assert!(fit(&rows, 2, Some(&[1.0, 0.0, 0.0, 0.0])).is_err());
    assert!(fit(&points(0, 2, 0), 1, None).is_err() && fit(&points(2, 0, 0), 1, None).is_err());
    assert!(fit(&array![[f32::NAN]], 1, None).is_err() && fit(&array![[1e30]], 1, None).is_err());
    let none = KMeans { starts: 0, ..KMeans::default() };
    assert!(none.cluster(&rows, 2, None, &Context::default()).is_err());
    let centroids = fit(&rows, 2, None).unwrap().centroids;
    assert!(centroids.assign(&points(1, 3, 0)).is_err());
    assert!(centroids.assign(&points(0, 2, 0)).unwrap().is_empty());
}
