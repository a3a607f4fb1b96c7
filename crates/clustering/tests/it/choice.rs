use rand::RngExt;
use seqlore_cluster::{KMedoids, Linkage};
use seqlore_clustering::{
    ByDistance, Condensed, Context, Grouping, Job, Result, Sequences, profile_distances,
};
use seqlore_kernels::Levenshtein;

/// Rows whose edit distance is the difference of these lengths.
fn on_a_line(places: impl IntoIterator<Item = usize>) -> Sequences {
    places.into_iter().map(|length| vec![0; length]).collect()
}

#[test]
fn a_range_limits_the_choice() -> Result<()> {
    let rows = on_a_line((0..30).flat_map(|group| (0..3).map(move |row| 12 * group + row)));
    for grouping in [Grouping::Linkage(Linkage::Average), Grouping::Medoids(KMedoids::default())] {
        let job = Job::new(ByDistance::new(Levenshtein, grouping));
        for (range, best) in
            [(2..=8, None), (25..=40, Some(30)), (2..=30, None), (35..=37, Some(35))]
        {
            let found =
                job.clone().with_k_range(range.clone()).run(&rows, None, &Context::default())?;
            assert!(found.details.by_k.iter().all(|tried| range.contains(&tried.k)), "{range:?}");
            assert!(range.contains(&found.clusters.len()) && found.baseline.is_some());
            assert!(best.is_none_or(|k| found.clusters.len().abs_diff(k) <= 1), "{range:?}");
        }
    }
    Ok(())
}

#[test]
fn numbers_that_are_about_as_good_are_named() -> Result<()> {
    let close = |places: &[usize]| -> Result<_> {
        let job = Job::new(ByDistance::new(Levenshtein, Grouping::default()));
        let found = job.run(&on_a_line(places.iter().copied()), None, &Context::default())?;
        Ok((found.clusters.len(), found.details.close_k))
    };
    assert_eq!(close(&[0, 1, 100, 101, 200, 201, 300, 301])?, (4, vec![]));
    assert_eq!(close(&[0, 1, 20, 21, 300, 301, 320, 321])?, (2, vec![3, 4]));
    Ok(())
}

#[test]
fn profile_distances_are_the_cosines_of_the_rows_of_the_matrix() -> Result<()> {
    let context = Context::default();
    let mut rng = context.rng();
    // The larger matrix is sketched.
    for (rows, tolerance) in [(60, 1e-3), (2100, 0.15)] {
        let places: Vec<[f32; 2]> = (0..rows).map(|_| rng.random()).collect();
        let weights: Vec<f64> = (0..rows).map(|_| rng.random_range(1..4).into()).collect();
        let distances = Condensed::from_fn(rows, |i, j| {
            (places[i][0] - places[j][0]).hypot(places[i][1] - places[j][1])
        })?;
        let dot = |a, b| -> f64 {
            (0..rows)
                .map(|c| weights[c] * f64::from(distances.get(a, c) * distances.get(b, c)))
                .sum()
        };
        let found = profile_distances(&distances, &weights, &context)?;
        for (a, b) in (0..50).map(|a| (a, rows - 1 - a)).filter(|(a, b)| a != b) {
            let expected = 1.0 - dot(a, b) / (dot(a, a) * dot(b, b)).sqrt();
            assert!(
                (f64::from(found.get(a, b)) / expected - 1.0).abs() < tolerance,
                "{rows}: {a}, {b}"
            );
        }
    }
    Ok(())
}
