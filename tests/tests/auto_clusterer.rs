//! The default clusterer finds planted structure, gives one answer, and copes with odd input.

use seqlore::clustering::Assign;
use seqlore::clustering::auto::{Auto, AutoFit, AutoModel};
use seqlore::labels::NOISE;
use seqlore::synth::{self, Generated, LifeCourses, Planted, Shape, grids};
use seqlore::{Clusterer, Context, Distinct, Sequences, labels, metrics};

fn context() -> Context {
    Context::default()
}

fn ari(truth: &[usize], found: &[usize]) -> f64 {
    let apart =
        |(row, &label): (usize, &usize)| if label == NOISE { found.len() + row } else { label };
    let found: Vec<usize> = found.iter().enumerate().map(apart).collect();
    metrics::agreement(truth, &found, None).unwrap().ari
}

fn score(auto: Auto, data: &Generated) -> f64 {
    let k = labels::count(&data.labels);
    ari(&data.labels, &auto.cluster(&data.sequences, k, None, &context()).unwrap().labels)
}

fn fit(auto: Auto, rows: &Sequences, k: Option<usize>) -> AutoFit {
    let distinct = Distinct::new(rows, None).unwrap();
    auto.search(&distinct.rows, k.map_or(1..=usize::MAX, |k| k..=k), &distinct.weights, &context())
        .unwrap()
}

fn planted(rows: usize, clusters: usize) -> Generated {
    Planted { rows, clusters, ..Planted::default() }.generate(&context()).unwrap()
}

#[test]
fn recovers_the_first_simulation() {
    let grid = grids::plain();
    let one = |(seed, setting): (usize, &Planted)| {
        score(Auto::default(), &setting.generate(&Context::seeded(seed as u64)).unwrap())
    };
    let mean = grid.iter().enumerate().map(one).sum::<f64>() / grid.len() as f64;
    assert!(mean >= 0.95, "{mean}");
}

#[test]
fn recovers_unbalanced_positioned_and_mutated_clusters() {
    let base = || Planted { clusters: 4, ..Planted::default() };
    for setting in [
        Planted { imbalance: 8.0, ..base() },
        Planted { pattern: Shape::Positioned(10), ..base() },
        Planted { pattern: Shape::Gapped(5, 6), ..base() },
        Planted { mutation: 0.1, ..base() },
    ] {
        let score = score(Auto::default(), &setting.generate(&context()).unwrap());
        assert!(score >= 0.95, "{score} on {setting:?}");
    }
}

#[test]
fn chooses_few_or_many_clusters() {
    let courses = LifeCourses::default().generate(&context()).unwrap();
    for data in [planted(150, 2), planted(210, 7), planted(400, 40), courses] {
        let found = fit(Auto::default(), &data.sequences, None);
        assert_eq!(found.k, labels::count(&data.labels));
        let best = &found.trials[labels::argmax(found.trials.iter().map(|trial| trial.criterion))];
        assert_eq!(best.labels, found.labels);
    }
}

#[test]
fn landmarks_do_as_well_as_all_rows() {
    let data = planted(900, 6);
    let sampled = Auto { landmarks: 80, ..Auto::default() };
    let Distinct { rows, weights, of_input } = Distinct::new(&data.sequences, None).unwrap();
    let exact = sampled.search(&rows, 6..=6, &weights, &context().with_exact(true)).unwrap();
    assert_eq!(fit(sampled.clone(), &data.sequences, Some(6)).distances.len(), 80);
    assert_eq!(exact.distances.len(), 900);
    assert!(
        score(sampled, &data) >= 0.98
            && ari(&data.labels, &labels::select(&exact.labels, &of_input)) >= 0.98
    );

    let chosen = fit(Auto { landmarks: 50, ..Auto::default() }, &data.sequences, None);
    assert_eq!(chosen.k, 6);
}

#[test]
fn a_saved_model_places_fitted_and_new_rows() {
    let data = planted(400, 4);
    let first_half = data.sequences.select(&(0..200).collect::<Vec<_>>());
    let noise = synth::noise(200, 4, 0..=12, &context()).unwrap().sequences;
    let [model, _] = [first_half, noise].map(|rows| {
        let found = Auto::default().cluster(&rows, 4, None, &context()).unwrap();
        let saved = serde_json::to_string(&found.model).unwrap();
        let model: AutoModel = serde_json::from_str(&saved).unwrap();
        assert_eq!(model.assign(&rows, &context()).unwrap(), found.labels);
        model
    });
    assert!(ari(&data.labels, &model.assign(&data.sequences, &context()).unwrap()) >= 0.98);
    let unknown: Sequences = [vec![], vec![99, 98]].into_iter().collect();
    assert_eq!(model.assign(&unknown, &context()).unwrap(), [NOISE; 2]);
}

#[test]
fn neither_threads_nor_row_order_change_the_answer() {
    let rows = synth::noise(500, 3, 2..=9, &context()).unwrap().sequences;
    let run = |threads, rows: &Sequences| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let auto = Auto { landmarks: 300, ..Auto::default() };
        pool.install(|| auto.cluster(rows, 5, None, &context()).unwrap())
    };
    let (forward, mut backward) = (run(1, &rows), run(3, &rows.iter().rev().collect()));
    backward.labels.reverse();
    assert_eq!((forward.labels, forward.views), (backward.labels, backward.views));
}

#[test]
fn noise_has_no_silhouette() {
    let rows = synth::noise(200, 20, 50..=50, &context()).unwrap().sequences;
    let found = fit(Auto::default(), &rows, Some(4));
    let indices = metrics::indices(&found.distances, &found.labels, None, &context()).unwrap();
    assert!(indices.silhouette.unwrap() < 0.03);
}

#[test]
fn any_k_up_to_the_distinct_rows_is_met() {
    let sets: [&[&str]; 5] = [
        &[""],
        &["a", "b"],
        &["", "a", "aa", "aaa", "aaaa"],
        &["ab", "cd", "ef", "gh", "ij", "kl"],
        &["ab", "ba", "abab", "baba", "aabb", "bbaa", "abba"],
    ];
    for set in sets {
        let (_, rows) = Sequences::from_chars(set.iter().chain(&set[..1]).copied());
        for k in (1..=set.len()).map(Some).chain([None]) {
            let found = fit(Auto::default(), &rows, k);
            let filled = (0..found.k).filter(|cluster| found.labels.contains(cluster)).count();
            assert_eq!(filled, k.unwrap_or(found.k), "{set:?}");
        }
        for k in [0, set.len() + 1] {
            assert!(Auto::default().cluster(&rows, k, None, &context()).is_err());
        }
    }
    assert!(Auto::default().search(&Sequences::new(), 1..=2, &[], &context()).is_err());
}

#[test]
fn rows_of_weight_zero_are_only_assigned() {
    let data = planted(120, 3);
    let weights: Vec<f64> = (0..120).map(|row| f64::from(row % 4)).collect();
    let found = Auto::default().cluster(&data.sequences, 3, Some(&weights), &context()).unwrap();
    assert!(found.fitted.rows.len() == 90 && found.fitted.rows.iter().all(|row| row % 4 != 0));
    assert!(ari(&data.labels, &found.labels) >= 0.97);
}

#[test]
fn too_large_an_exact_fit_is_refused() {
    let small = context().with_memory_limit(4 << 20);
    let refused = Auto::default().cluster(&planted(600, 2).sequences, 2, None, &small);
    assert!(matches!(refused, Err(seqlore::Error::TooLarge { .. })));
}
