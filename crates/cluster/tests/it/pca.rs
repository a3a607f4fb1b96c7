use seqlore_cluster::{Pca, PcaModel, classical_scaling};
use seqlore_core::ndarray::{Array1, Axis, array};
use seqlore_core::{Context, Dense, Result, linalg};

use crate::common::*;

fn fit(rows: &Dense, components: usize, weights: Option<&[f64]>) -> Result<PcaModel> {
    Pca::new(components).fit(rows, weights, &Context::default())
}

/// Rows far from the origin whose variances fall slowly.
fn decaying(rows: usize, width: usize, seed: u64) -> Dense {
    let scales: Array1<f32> = (0..width).map(|j| (1.0 + j as f32).powf(-0.5)).collect();
    points(rows, width, seed) * scales + 100.0
}

#[track_caller]
fn assert_same_axes(ours: &Dense, theirs: &Dense, tolerance: f64) {
    assert_eq!(ours.dim(), theirs.dim());
    for (ours, theirs) in ours.columns().into_iter().zip(theirs.columns()) {
        let sign = ours.dot(&theirs).signum();
        ours.iter().zip(theirs).for_each(|(a, &b)| assert_close(a * sign, b, tolerance));
    }
}

#[test]
fn equals_scikit_learn() {
    let rows = stored_points();
    let model = fit(&rows, 3, Some(&expected::<Vec<f64>>("/counts"))).unwrap();
    let scores = expected::<Vec<[f32; 3]>>("/scores").concat();
    for (&ours, theirs) in model.transform(&rows).unwrap().iter().zip(scores) {
        assert_close(ours, theirs, 1e-3);
    }
    for (variance, share) in model.variances.iter().zip(expected::<Vec<f64>>("/explained")) {
        assert_close(variance / model.total_variance, share, 1e-5);
    }
}

#[test]
fn few_wide_rows_get_the_scores_of_the_fitted_axes() {
    let pca = Pca { tolerance: 1e-6, ..Pca::new(4) };
    for size in [1, 3, 10, 100] {
        let rows = decaying(size, 300, 1);
        let weights: Vec<f64> = (0..size).map(|row| ((row + 1) % 4) as f64).collect();
        let scores = pca.fit_transform(&rows, Some(&weights), &Context::default()).unwrap();
        let model = pca.fit(&rows, Some(&weights), &Context::default()).unwrap();
        assert_same_axes(&scores, &model.transform(&rows).unwrap(), 5e-3);
    }
}

#[test]
fn truncation_finds_the_variances_of_a_full_decomposition() {
    for (size, width, components) in
        [(300, 150, 3), (1100, 203, 10), (90, 170, 20), (7, 99, 10), (7, 200, 10)]
    {
        let rows = decaying(size, width, 0);
        let wide = rows.mapv(f64::from);
        let centred = &wide - &wide.mean_axis(Axis(0)).unwrap();
        let covariance = centred.t().dot(&centred) / size as f64;
        let (variances, _) = linalg::symmetric_eigen(covariance.view()).unwrap();

        let model = fit(&rows, components, None).unwrap();
        let found = model.transform(&rows).unwrap().var_axis(Axis(0), 0.0);
        for (axis, &variance) in variances[..components].iter().enumerate() {
            let unit = variance.max(variances[0] * 1e-3);
            assert_close(model.variances[axis] / unit, variance / unit, 2e-3);
            assert_close(f64::from(found[axis]) / unit, variance / unit, 2e-3);
        }
        let overlaps = model.axes.dot(&model.axes.t()) - Dense::eye(components);
        assert!(overlaps.iter().all(|overlap| overlap.abs() < 1e-4));
    }
}

#[test]
fn one_dominant_feature_does_not_end_the_search() {
    let mut rows = decaying(400, 300, 4);
    rows.column_mut(0).mapv_inplace(|value| value * 50.0);
    let patient = Pca { max_passes: 20, tolerance: 0.0, ..Pca::new(8) };
    let exact = patient.fit(&rows, None, &Context::default()).unwrap().variances;
    for (ours, exact) in fit(&rows, 8, None).unwrap().variances.iter().zip(exact) {
        assert_close(ours / exact, 1.0, 2e-3);
    }
}

#[test]
fn collapsed_equals_expanded() {
    let (rows, (counts, copies)) = (decaying(200, 100, 1), counts(200, 1));
    let collapsed = fit(&rows, 4, Some(&counts)).unwrap();
    let expanded = fit(&rows.select(Axis(0), &copies), 4, None).unwrap();
    assert_same_axes(&collapsed.axes.reversed_axes(), &expanded.axes.reversed_axes(), 1e-4);
}

#[test]
fn scaling_of_euclidean_distances_is_pca() {
    for size in [20, 600] {
        let rows = decaying(size, 6, 2);
        let weights: Vec<f64> = (0..size).map(|row| (row % 3) as f64).collect();
        let map = classical_scaling(&euclidean(&rows), 2, Some(&weights), &Context::default());
        let scores = fit(&rows, 2, Some(&weights)).unwrap().transform(&rows).unwrap();
        assert_same_axes(&map.unwrap(), &scores, 1e-3);
    }
}

#[test]
fn threads_change_nothing() {
    let (rows, distances) = (decaying(2000, 200, 3), tied(1100, 9, 3));
    assert_same_on_any_threads(|| fit(&rows, 3, None).unwrap());
    assert_same_on_any_threads(|| classical_scaling(&distances, 2, None, &Context::default()).ok());
}

#[test]
fn rows_without_spread_land_on_the_origin() {
    for (size, width) in [(1, 1), (1, 100), (90, 100)] {
        let rows = Dense::from_elem((size, width), 0.3);
        let scores = fit(&rows, 3, None).unwrap().transform(&rows).unwrap();
        assert_eq!(scores, Dense::zeros((size, width.min(3))));
        let map = classical_scaling(&euclidean(&rows), 2, None, &Context::default()).unwrap();
        assert_eq!(map, Dense::zeros((size, 2)));
    }
}

#[test]
fn bad_input_is_refused() {
    assert!(fit(&points(0, 2, 0), 1, None).is_err() && fit(&points(2, 0, 0), 1, None).is_err());
    assert!(fit(&points(2, 2, 0), 0, None).is_err());
    assert!(fit(&array![[0.0], [f32::NAN]], 1, None).is_err());
    let model = fit(&points(3, 1, 0), 1, None).unwrap();
    assert!(model.transform(&points(3, 2, 0)).is_err());
    assert!(model.transform(&array![[f32::NAN]]).is_err());
    assert_eq!(model.transform(&points(0, 1, 0)).unwrap().dim(), (0, 1));
    assert!(classical_scaling(&tied(0, 1, 0), 2, None, &Context::default()).is_err());
}
