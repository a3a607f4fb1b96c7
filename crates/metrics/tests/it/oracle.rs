//! Collapsed rows with counts, against the definitions applied to the expanded rows.

use rand::RngExt;
use seqlore_core::{Condensed, Context, Rng, labels};
use seqlore_metrics::*;

use crate::assert_close;

struct Case {
    distances: Condensed,
    /// From 0 to 3.
    counts: Vec<f64>,
    /// The row of each copy.
    copies: Vec<usize>,
    rng: Rng,
}

impl Case {
    fn new(seed: u64) -> Self {
        let (rows, mut rng) = (20 + seed as usize * 19, Context::seeded(seed).rng());
        let distance = |_, _| f32::from(rng.random_range(0..40u8));
        let distances = Condensed::from_fn(rows, distance).unwrap();
        let counts: Vec<f64> = (0..rows).map(|_| f64::from(rng.random_range(0..=3))).collect();
        let copies = (0..rows).flat_map(|row| vec![row; counts[row] as usize]).collect();
        Self { distances, counts, copies, rng }
    }

    fn labels(&mut self, rows: usize, k: usize) -> Vec<usize> {
        (0..rows).map(|_| self.rng.random_range(0..k)).collect()
    }

    fn between(&self, a: usize, b: usize) -> f64 {
        self.distances.get(self.copies[a], self.copies[b]).into()
    }

    /// Silhouette, Calinski-Harabasz and Dunn.
    fn naive(&self, labels: &[usize]) -> [f64; 3] {
        let mut clusters = labels::members(&labels::select(labels, &self.copies));
        clusters.retain(|members| !members.is_empty());
        let (n, k) = (self.copies.len() as f64, clusters.len() as f64);
        let (mut widths, mut within, mut total) = (0.0, 0.0, 0.0);
        let (mut separation, mut diameter) = (f64::MAX, 0.0f64);
        for own in &clusters {
            for &row in own {
                let sum =
                    |members: &[usize]| members.iter().map(|&j| self.between(row, j)).sum::<f64>();
                let others = clusters.iter().filter(|&other| other != own);
                let b = others.map(|c| sum(c) / c.len() as f64).fold(f64::MAX, f64::min);
                let a: f64 = sum(own) / (own.len() as f64 - 1.0);
                widths += if own.len() > 1 && a.max(b) > 0.0 { (b - a) / a.max(b) } else { 0.0 };
                for other in 0..self.copies.len() {
                    let distance = self.between(row, other);
                    total += distance * distance / (2.0 * n);
                    if own.binary_search(&other).is_ok() {
                        within += distance * distance / (2.0 * own.len() as f64);
                        diameter = diameter.max(distance);
                    } else {
                        separation = separation.min(distance);
                    }
                }
            }
        }
        [widths / n, (total - within) / (k - 1.0) / (within / (n - k)), separation / diameter]
    }
}

#[test]
fn a_table_of_nested_and_other_partitions_follows_the_definitions() {
    for seed in 0..10 {
        let mut case = Case::new(seed);
        let rows = case.counts.len();
        let fine = case.labels(rows, 12);
        let capped = |cap: usize| fine.iter().map(|&label| label.min(cap)).collect::<Vec<_>>();
        let mut partitions = vec![capped(4), capped(11), capped(1), capped(4), capped(7)];
        partitions.push(fine.iter().map(|label| label / 2).collect());
        if seed % 2 == 0 {
            partitions.extend([case.labels(rows, 3), case.labels(rows, 9)]);
        }
        let table =
            || indices_table(&case.distances, &partitions, Some(&case.counts), &Context::default());
        for (ours, labels) in table().unwrap().iter().zip(&partitions).filter(|(i, _)| i.k > 1) {
            let ours = [ours.silhouette, ours.calinski_harabasz, ours.dunn];
            for (ours, naive) in ours.into_iter().zip(case.naive(labels)) {
                assert_close(ours.unwrap(), naive, 1e-9);
            }
        }
        let on = |threads| rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        assert_eq!(on(1).install(table).unwrap(), on(3).install(table).unwrap());
    }
}

#[test]
fn medoids_have_the_least_distance_to_their_cluster() {
    for seed in 0..10 {
        let mut case = Case::new(seed);
        let clusters = case.labels(case.counts.len(), 6);
        let ours = medoids(&case.distances, &clusters, Some(&case.counts), &Context::default());
        let members = labels::members(&labels::select(&clusters, &case.copies));
        for (ours, members) in ours.unwrap().into_iter().zip(members) {
            let sum =
                |&&row: &&usize| members.iter().map(|&j| case.between(row, j) as u32).sum::<u32>();
            assert_eq!(ours, members.iter().min_by_key(sum).map(|&copy| case.copies[copy]));
        }
    }
}

#[test]
fn one_nn_shares_the_vote_among_tied_neighbours() {
    for seed in 0..10 {
        let mut case = Case::new(seed);
        let size = case.copies.len();
        let naive = |case: &Case, classes: &[usize]| {
            let vote = |row: usize| {
                let others = (0..size).filter(|&other| other != row);
                let least = others.clone().map(|j| case.between(row, j)).fold(f64::MAX, f64::min);
                let tied = others.filter(|&other| case.between(row, other) == least);
                let same = tied.clone().filter(|&other| classes[other] == classes[row]);
                same.count() as f64 / tied.count() as f64
            };
            (0..size).map(vote).sum::<f64>() / size as f64
        };
        let (by_row, by_copy) = (case.labels(case.counts.len(), 3), case.labels(size, 3));
        let context = Context::default();
        let ours = one_nn(&case.distances, &by_row, Some(&case.counts), &context).unwrap();
        assert_close(ours.unwrap(), naive(&case, &labels::select(&by_row, &case.copies)), 1e-12);
        let ours = one_nn_collapsed(&case.distances, &case.copies, &by_copy, None, &context);
        assert_close(ours.unwrap().unwrap(), naive(&case, &by_copy), 1e-12);
    }
}

#[test]
fn counts_give_the_agreement_of_copies_and_fractions_stay_in_range() {
    for seed in 0..10 {
        let mut case = Case::new(seed);
        let (a, b) = (case.labels(case.counts.len(), 3), case.labels(case.counts.len(), 7));
        let expand = |labels| labels::select(labels, &case.copies);
        let expanded = agreement(&expand(&a), &expand(&b), None).unwrap();
        assert_eq!(agreement(&a, &b, Some(&case.counts)).unwrap(), expanded);

        for scale in [1e-9, 0.01, 0.4, 1e9] {
            let weights: Vec<f64> = case.counts.iter().map(|count| count * scale).collect();
            let (weights, context) = (Some(&weights[..]), Context::default());
            let all = agreement(&a, &b, weights).unwrap();
            let nearest = one_nn(&case.distances, &a, weights, &context).unwrap().unwrap();
            let shares = [all.purity, all.rand, all.nmi, all.pair_f1, all.mapped_f1, nearest];
            assert!(shares.iter().all(|share| (0.0..=1.0).contains(share)), "{shares:?}");
            let widths = silhouettes(&case.distances, &b, weights, &context).unwrap();
            assert!(widths.iter().chain([&all.ari]).all(|value| value.abs() <= 1.0));
        }
    }
}
