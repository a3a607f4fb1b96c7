use seqlore_clustering::{
    Assign, ClusterMethod, Condensed, Context, Fit, Job, NOISE, Result, Sequences,
};
use seqlore_core::{Note, Topic};

/// Clusters by the first symbol, and leaves rows that start with a 9 as noise.
#[derive(Clone, Copy, Default)]
struct ByStart {
    has_distances: bool,
    excuse: bool,
}

impl Assign for ByStart {
    fn assign(&self, rows: &Sequences, _: &Context) -> Result<Vec<usize>> {
        Ok(rows.iter().map(|row| if row[0] == 9 { NOISE } else { row[0] as usize }).collect())
    }
}

impl ClusterMethod for ByStart {
    type Model = Self;

    fn fit(
        &self,
        rows: &Sequences,
        _: Option<usize>,
        _: &[f64],
        context: &Context,
    ) -> Result<Fit<Self>> {
        let place = |row: usize| (10 * rows[row][0] + rows[row][1]) as f32;
        let distances = self
            .has_distances
            .then(|| Condensed::from_fn(rows.len(), |i, j| (place(i) - place(j)).abs()));
        let mut fit = Fit::new(self.assign(rows, context)?, *self, distances.transpose()?);
        fit.details.notes.extend(self.excuse.then(|| Note::new(Topic::Shortfall, "no more")));
        Ok(fit)
    }
}

fn rows() -> Sequences {
    [[9, 1], [0, 1], [0, 2], [0, 2], [1, 1], [1, 3], [9, 5]].into_iter().collect()
}

#[test]
fn noise_is_in_no_cluster_and_moves_no_index() -> Result<()> {
    let (context, job) =
        (Context::default(), Job::new(ByStart { has_distances: true, excuse: false }));
    let found = Job { resamples: 3, ..job.clone() }.run(&rows(), None, &context)?;
    let without = job.run(&rows().select(&[1, 2, 3, 4, 5]), None, &context)?;
    assert_eq!((found.noise(), found.silhouette), (vec![0, 6], without.silhouette));
    assert_eq!(Vec::from_iter(found.clusters.iter().map(|cluster| cluster.rows)), [3, 2]);
    assert_eq!((found.silhouette_of(0), found.silhouette_of(1)), (None, without.silhouette_of(0)));
    assert_eq!(found.clusters[0].stability.map(f64::round), Some(1.0));
    Ok(())
}

#[test]
fn without_distances_the_commonest_row_stands_for_a_cluster() -> Result<()> {
    let found = Job::new(ByStart::default()).run(&rows(), None, &Context::default())?;
    assert_eq!(
        (found.silhouette, found.clusters[0].medoid, found.is_estimated()),
        (None, 2, false)
    );
    Ok(())
}

#[test]
fn every_row_can_be_noise() -> Result<()> {
    for has_distances in [false, true] {
        let job = Job::new(ByStart { has_distances, excuse: false });
        let found = job.run(&rows().select(&[0, 6]), None, &Context::default())?;
        assert!(found.clusters.is_empty() && !found.baseline.unwrap().has_structure);
    }
    Ok(())
}

#[test]
fn a_result_that_contradicts_the_k_asked_for_is_an_error() {
    let run = |job: Job<ByStart>| {
        job.run(&rows(), None, &Context::default()).map(|found| found.clusters.len())
    };
    let (plain, excused) = (ByStart::default(), ByStart { excuse: true, ..ByStart::default() });
    assert_eq!(run(Job::new(plain).with_k(2)).unwrap(), 2);
    assert_eq!(run(Job::new(plain).with_k_range(2..=4)).unwrap(), 2);
    assert_eq!(run(Job::new(excused).with_k(3)).unwrap(), 2);
    let error = run(Job::new(plain).with_k(3)).unwrap_err();
    assert_eq!(error.to_string(), "k: the method was asked for 3 clusters, and gave 2");
    assert!(run(Job::new(excused).with_k(1)).is_err());
    assert!(run(Job::new(plain).with_k_range(3..=4)).is_err());
}

#[test]
fn rows_that_are_only_assigned_can_be_noise() -> Result<()> {
    let rows: Sequences = (0..12_000).map(|row| [[0, 1, 9][row as usize % 3], row]).collect();
    let found = Job::new(ByStart::default()).with_k(2).run(&rows, None, &Context::default())?;
    assert_eq!((found.noise().len(), found.details.notes[0].topic), (4000, Topic::Sampling));
    Ok(())
}
