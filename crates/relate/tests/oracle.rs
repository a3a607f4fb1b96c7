//! Tests and trees against sums that are taken pair by pair.

use rand::RngExt;
use seqlore_relate::{Cases, Condensed, Context, Covariate, TreeLimits};

struct Sample {
    distances: Condensed,
    weights: Vec<f64>,
    levels: Vec<usize>,
}

impl Sample {
    fn new(rows: usize, levels: usize, seed: u64) -> Self {
        let mut rng = Context::seeded(seed).rng();
        Self {
            distances: Condensed::from_fn(rows, |_, _| rng.random_range(1.0..2.0)).unwrap(),
            weights: (0..rows).map(|_| rng.random_range(0.5..2.0)).collect(),
            levels: (0..rows).map(|row| row % levels).collect(),
        }
    }

    fn cases(&self) -> Cases<'_> {
        Cases::new(&self.distances, Some(&self.weights)).unwrap()
    }

    fn covariate(&self, prefix: &str) -> Covariate {
        let values = Vec::from_iter(self.levels.iter().map(|level| format!("{prefix}{level}")));
        Covariate::new("x", values.iter().map(String::as_str))
    }

    /// The pseudo R² of putting each row in the `group` of its number.
    fn explained(&self, group: impl Fn(usize) -> usize) -> f64 {
        let rows = 0..self.weights.len();
        let within = |group: &dyn Fn(usize) -> usize| {
            let mut sum = 0.0;
            for i in rows.clone() {
                let own = || rows.clone().filter(|&j| group(j) == group(i));
                let pairs = own().map(|j| self.weights[j] * f64::from(self.distances.get(i, j)));
                let size: f64 = own().map(|j| self.weights[j]).sum();
                sum += self.weights[i] * pairs.sum::<f64>() / size;
            }
            sum
        };
        1.0 - within(&group) / within(&|_| 0)
    }
}

#[test]
fn a_test_explains_what_the_sums_within_groups_leave() {
    for (seed, (rows, levels)) in (0..).zip([(5, 2), (34, 3), (71, 40)]) {
        let sample = Sample::new(rows, levels, seed);
        let test = sample.cases().test(&sample.covariate("g"), 1, &Context::default()).unwrap();
        assert!((test.effect.pseudo_r2 - sample.explained(|row| row % levels)).abs() < 1e-10);
        assert_eq!(test.effect.degrees_of_freedom, levels - 1);
    }
}

#[test]
fn the_p_value_is_the_share_of_all_assignments_that_explain_as_much() {
    for seed in 0..3 {
        let sample = Sample::new(9, 2, seed);
        let observed = sample.explained(|row| row % 2);
        let all = Vec::from_iter((0..1usize << 9).filter(|rows| rows.count_ones() == 4));
        let as_much =
            all.iter().filter(|&rows| sample.explained(|row| rows >> row & 1) >= observed);
        let exact = as_much.count() as f64 / all.len() as f64;
        let test =
            sample.cases().test(&sample.covariate("g"), 10_000, &Context::default()).unwrap();
        assert!((test.effect.p_value - exact).abs() < 0.02, "{} or {exact}", test.effect.p_value);
    }
}

#[test]
fn a_split_is_the_best_of_all_subsets_or_of_all_thresholds() {
    let limits = TreeLimits { max_depth: 1, min_share: 0.01, max_p: 1.0, permutations: 1 };
    let subsets = Vec::from_iter(1..1usize << 5);
    let thresholds = Vec::from_iter((1..6).map(|level| (1usize << level) - 1));
    for seed in 0..4 {
        let sample = Sample::new(30, 6, seed);
        for (prefix, splits) in [("g", &subsets), ("", &thresholds)] {
            let each = splits.iter().map(|left| sample.explained(|row| left >> (row % 6) & 1));
            let tree =
                sample.cases().tree(&[&sample.covariate(prefix)], limits, &Context::default());
            assert!((tree.unwrap().pseudo_r2 - each.fold(0.0, f64::max)).abs() < 1e-10);
        }
    }
}
