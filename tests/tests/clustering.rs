//! Every clustering method, from rows to described clusters.

use seqlore::cluster::{KMedoids, Linkage};
use seqlore::clustering::{
    Assign, ByDistance, Clustering, Grouping, Guide, Isct, Job, Method, MethodModel, NTreeClus,
    Tree,
};
use seqlore::forest::{Encoding, ForestEncoder};
use seqlore::kernels::AnyMeasure;
use seqlore::mining::scores::Gini;
use seqlore::segment::vectors::VectorDistance;
use seqlore::synth::{self, Generated, Planted, Shape};
use seqlore::{Cancellation, Clusterer, Context, Error, Sequences, io, labels, metrics};

fn methods() -> Vec<(&'static str, Method)> {
    let by_distance = |measure: &str, grouping| {
        Method::ByDistance(ByDistance::new(measure.parse::<AnyMeasure>().unwrap(), grouping))
    };
    let paths = ForestEncoder {
        trees: 1,
        position: true,
        encoding: Encoding::Path,
        ..ForestEncoder::default()
    };
    let mut direct = Isct::new(Guide(by_distance("lcs", Grouping::default())), Gini);
    direct.builder.boosted = false;
    vec![
        ("auto", Method::default()),
        ("tree", Method::Tree(Tree::default())),
        ("ntreeclus", Method::NTreeClus(NTreeClus::default())),
        (
            "paths",
            Method::NTreeClus(NTreeClus {
                encoder: paths,
                distance: VectorDistance::Manhattan,
                ..NTreeClus::default()
            }),
        ),
        ("isct", Method::Isct(Isct::default())),
        ("direct isct", Method::Isct(direct)),
        ("ward", by_distance("lcs", Grouping::default())),
        ("average", by_distance("om", Grouping::Linkage(Linkage::Average))),
        ("pam", by_distance("levenshtein", Grouping::Medoids(KMedoids::default()))),
    ]
}

fn run(job: &Job, rows: &Sequences, weights: Option<&[f64]>) -> Clustering {
    job.run(rows, weights, &Context::default()).unwrap()
}

fn planted(rows: usize) -> Generated {
    let settings = Planted {
        rows,
        clusters: 3,
        symbols: 12,
        length: 16..=16,
        pattern: Shape::Plain(12),
        ..Planted::default()
    };
    settings.generate(&Context::default()).unwrap()
}

/// Short rows over three symbols: full of copies and tied distances.
fn tied(seed: u64) -> Sequences {
    synth::noise(70, 3, 0..=5, &Context::seeded(seed)).unwrap().sequences
}

#[test]
fn planted_clusters_are_found_described_saved_and_given_to_new_rows() {
    let all = planted(120);
    let (seen, unseen): (Vec<usize>, Vec<usize>) = ((0..90).collect(), (90..120).collect());
    for (name, method) in methods() {
        let found = run(&Job::new(method).with_k(3), &all.sequences.select(&seen), None);
        for (number, cluster) in found.clusters.iter().enumerate() {
            assert_eq!(found.labels[cluster.medoid], number, "{name}");
            assert!(cluster.patterns[0].inside - cluster.patterns[0].outside > 0.8, "{name}");
        }
        let model: MethodModel =
            io::model::from_bytes(&io::model::to_bytes(&found.model).unwrap()).unwrap();
        let assigned = model.assign(&all.sequences, &Context::default()).unwrap();
        assert_eq!(assigned[..90], found.labels, "{name}");
        for rows in [&seen, &unseen] {
            let scores = metrics::agreement(
                &labels::select(&all.labels, rows),
                &labels::select(&assigned, rows),
                None,
            );
            assert!(scores.unwrap().ari > 0.85, "{name}");
        }
    }
}

#[test]
fn row_order_and_thread_count_change_nothing() {
    let pool = |threads| rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
    for (seed, k) in [(0, Some(4)), (1, Some(2)), (2, None)] {
        let rows = tied(seed);
        let order: Vec<usize> = (0..rows.len()).map(|row| (row * 17 + 3) % rows.len()).collect();
        for (name, method) in methods() {
            let job = Job { k, ..Job::new(method) };
            let first = pool(1).install(|| run(&job, &rows, None));
            let second = pool(3).install(|| run(&job, &rows.select(&order), None));
            assert_eq!(labels::select(&first.labels, &order), second.labels, "{name}");
            assert_eq!(
                (first.silhouette, first.baseline),
                (second.silhouette, second.baseline),
                "{name}"
            );
        }
    }
}

#[test]
fn a_weight_equals_copies_and_weight_zero_equals_absence() {
    let rows = tied(3);
    let counts: Vec<usize> = (0..rows.len()).map(|row| row % 4).collect();
    let copies: Vec<usize> = (0..rows.len()).flat_map(|row| vec![row; counts[row]]).collect();
    let weights: Vec<f64> = counts.iter().map(|&count| count as f64).collect();
    for (name, method) in methods() {
        let job = Job::new(method).with_k(3);
        let (weighted, expanded) =
            (run(&job, &rows, Some(&weights)), run(&job, &rows.select(&copies), None));
        assert_eq!(labels::select(&weighted.labels, &copies), expanded.labels, "{name}");
        assert_eq!(weighted.silhouette, expanded.silhouette, "{name}");
        assert_eq!(weighted.labels.len(), rows.len(), "{name}");
    }
}

#[test]
fn the_number_of_clusters_is_chosen_and_noise_is_told_from_structure() {
    let (data, noise) = (planted(90), synth::noise(90, 12, 16..=16, &Context::default()).unwrap());
    for (name, method) in methods() {
        let job = Job::new(method);
        let found = run(&job, &data.sequences, None);
        assert_eq!(found.clusters.len(), 3, "{name}");
        assert!(found.details.by_k.len() > 3 && found.baseline.unwrap().has_structure, "{name}");
        assert!(!run(&job, &noise.sequences, None).baseline.unwrap().has_structure, "{name}");
    }
}

#[test]
fn the_range_of_k_widens_past_twenty() {
    let settings = Planted {
        rows: 180,
        clusters: 30,
        symbols: 20,
        length: 20..=20,
        pattern: Shape::Plain(16),
        ..Planted::default()
    };
    let rows = settings.generate(&Context::default()).unwrap().sequences;
    assert_eq!(
        run(&Job::new(Method::NTreeClus(NTreeClus::default())), &rows, None).clusters.len(),
        30
    );
}

#[test]
fn real_clusters_are_more_stable_than_those_of_noise() {
    let job = Job { resamples: 8, ..Job::new(Method::NTreeClus(NTreeClus::default())).with_k(3) };
    let least = |rows| {
        run(&job, rows, None)
            .clusters
            .iter()
            .map(|cluster| cluster.stability.unwrap())
            .fold(1.0, f64::min)
    };
    let (data, noise) = (planted(60), synth::noise(60, 12, 16..=16, &Context::default()).unwrap());
    assert!(least(&data.sequences) > 0.9 && least(&noise.sequences) < 0.6);
}

#[test]
fn degenerate_input_gives_a_sound_result_or_an_error() {
    let inputs: [&[&str]; 7] = [
        &[],
        &["ab"],
        &[""],
        &["", ""],
        &["ab", "ab", "ab"],
        &["ab", ""],
        &["a", "b", "", "ab", "b", "ba"],
    ];
    for (name, method) in methods() {
        let mut job = Job::new(method);
        for (input, k) in inputs
            .iter()
            .flat_map(|input| [None, Some(0), Some(1), Some(2), Some(9)].map(|k| (input, k)))
        {
            let rows = Sequences::from_chars(input.iter().copied()).1;
            let distinct = seqlore::Distinct::new(&rows, None).unwrap().rows.len();
            job.k = k;
            match job.run(&rows, None, &Context::default()) {
                Ok(found) => {
                    assert_eq!(found.labels.len(), rows.len(), "{name} on {input:?}");
                    assert!(found.silhouette.is_none_or(f64::is_finite), "{name} on {input:?}");
                    let is_as_asked = k.is_none_or(|k| k == found.clusters.len());
                    assert!(is_as_asked || !found.details.notes.is_empty(), "{name} on {input:?}");
                }
                Err(error) => {
                    let is_impossible =
                        rows.token_count() == 0 || k.is_some_and(|k| k == 0 || k > distinct);
                    assert!(is_impossible, "{name} on {input:?} with {k:?}: {error}");
                }
            }
        }
    }
}

#[test]
fn cancelling_stops_every_method() {
    let stop = Cancellation::default();
    stop.cancel();
    let context = Context::default().with_cancellation(stop);
    for (name, method) in methods() {
        let result = Job::new(method).with_k(3).run(&planted(60).sequences, None, &context);
        assert!(matches!(result, Err(Error::Cancelled)), "{name}");
    }
}

#[test]
fn medoids_choose_k_on_a_sample_and_then_use_every_row() {
    let data = planted(3000);
    let grouping = Grouping::Medoids(KMedoids::Drawn { starts: 1 });
    let job = Job::new(Method::ByDistance(ByDistance::new(AnyMeasure::Lcs, grouping)));
    let chosen = run(&job, &data.sequences, None);
    assert!(chosen.details.notes[0].to_string().contains("k was chosen on a sample"));
    assert!(!chosen.is_estimated() && !chosen.details.by_k.is_empty());
    assert_eq!(chosen.labels, run(&job.with_k(3), &data.sequences, None).labels);
}

#[test]
fn many_rows_are_sampled_unless_exactness_is_asked_for() {
    let data = planted(32_000);
    let job = Job::new(methods().remove(6).1).with_k(3);
    let found = run(&job, &data.sequences, None);
    assert!(found.is_estimated() && found.details.notes[0].to_string().contains("sample"));
    assert!(metrics::agreement(&data.labels, &found.labels, None).unwrap().ari > 0.99);

    let exact = Context::default().with_exact(true).with_memory_limit(1 << 28);
    let result = job.run(&data.sequences, None, &exact);
    assert!(matches!(result, Err(Error::TooLarge { .. })));
}

#[test]
fn isct_lengthens_its_rules_past_chance_hits() {
    let data = Planted { rows: 900, clusters: 6, ..Planted::default() };
    let data = data.generate(&Context::default()).unwrap();
    let ari = |isct| {
        let found = run(&Job::new(Method::Isct(isct)).with_k(6), &data.sequences, None);
        metrics::agreement(&data.labels, &found.labels, None).unwrap().ari
    };
    let mut as_published = Isct::default();
    as_published.builder.lengthened = false;
    let (lengthened, published) = (ari(Isct::default()), ari(as_published));
    assert!(lengthened > 0.98 && published < 0.98, "{lengthened} and {published}");
}

#[test]
fn sharing_the_first_projection_changes_no_tree() {
    let (rows, context) = (synth::noise(60, 5, 8..=14, &Context::default()), Context::default());
    let (rows, isct) = (rows.unwrap().sequences, Isct::default());
    for k in [2, 5, 12] {
        let alone = isct.builder.cluster(&rows, k, None, &context).unwrap();
        let found = Job::new(isct.clone()).with_k(k).run(&rows, None, &context).unwrap();
        assert_eq!(found.model, alone.tree);
    }
}
