use rand::RngExt;
use seqlore_clustering::{ByDistance, Context, Grouping, Job, Sequences};
use seqlore_core::Rng;
use seqlore_kernels::LcsJaccard;

type Rows = Vec<Vec<u32>>;

fn noise(rng: &mut Rng, rows: usize, lengths: std::ops::RangeInclusive<usize>) -> Rows {
    let mut row =
        || (0..rng.random_range(lengths.clone())).map(|_| rng.random_range(0..12)).collect();
    (0..rows).map(|_| row()).collect()
}

fn families(rng: &mut Rng, sizes: &[usize]) -> Rows {
    let mut rows = Vec::new();
    for (ancestor, &size) in noise(rng, sizes.len(), 30..=30).iter().zip(sizes) {
        for _ in 0..size {
            let mutate =
                |&symbol: &u32| if rng.random_bool(0.1) { rng.random_range(0..12) } else { symbol };
            rows.push(ancestor.iter().map(mutate).collect());
        }
    }
    rows
}

fn long_runs(rng: &mut Rng, rows: usize) -> Rows {
    let mut row = || {
        let mut state = rng.random_range(0..5);
        let step = |_| {
            state = if rng.random_bool(0.07) { rng.random_range(0..5) } else { state };
            state
        };
        (0..60).map(step).collect()
    };
    (0..rows).map(|_| row()).collect()
}

/// One spell of ten within another state, which starts at a time drawn from `starts`.
fn spells(rng: &mut Rng, rows: usize, starts: std::ops::Range<usize>) -> Rows {
    let row = |start: usize| [vec![0; start], vec![1; 10], vec![0; 60 - start]].concat();
    (0..rows).map(|_| row(rng.random_range(starts.clone()))).collect()
}

/// The seeds, of five, on which Ward's clusters are called separate groups.
fn verdicts(k: usize, make: impl Fn(&mut Rng) -> Rows) -> usize {
    let finds_groups = |seed: &u64| {
        let context = Context::seeded(*seed);
        let rows = Sequences::from(make(&mut context.rng()));
        let job = Job::new(ByDistance::new(LcsJaccard, Grouping::default())).with_k_range(k..=k);
        job.run(&rows, None, &context).unwrap().baseline.unwrap().has_structure
    };
    (0..5).filter(finds_groups).count()
}

#[test]
fn one_population_has_no_groups_however_it_is_cut() {
    for k in [2, 12] {
        assert_eq!(verdicts(k, |rng| noise(rng, 200, 10..=60)), 0);
        assert_eq!(
            verdicts(k, |rng| [(); 3].map(|()| noise(&mut rng.clone(), 150, 20..=30)).concat()),
            0
        );
        assert_eq!(verdicts(k, |rng| families(rng, &[200])), 0);
        assert_eq!(verdicts(k, |rng| long_runs(rng, 300)), 0);
        assert_eq!(verdicts(k, |rng| spells(rng, 300, 0..61)), 0);
    }
}

#[test]
fn groups_of_any_size_and_kind_are_seen() {
    assert_eq!(verdicts(2, |rng| families(rng, &[400, 12])), 5);
    assert_eq!(verdicts(20, |rng| families(rng, &[4; 20])), 5);
    assert_eq!(verdicts(2, |rng| [noise(rng, 60, 8..=12), noise(rng, 60, 60..=90)].concat()), 5);
    assert_eq!(verdicts(2, |rng| [spells(rng, 100, 5..15), spells(rng, 100, 40..50)].concat()), 5);
    assert_eq!(
        verdicts(2, |_| [vec![vec![0, 1, 2, 3]; 300], vec![vec![4, 5, 4]; 100]].concat()),
        5
    );
}
