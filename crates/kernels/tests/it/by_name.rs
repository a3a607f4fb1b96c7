//! What holds for every measure.

use std::ops::Range;
use std::sync::Arc;

use seqlore_core::{Context, Measure, Scorer, Sequences, Similarity, Symbol};
use seqlore_kernels::*;

use crate::support::{assert_close, rows};

#[test]
fn names_parse_and_fitted_measures_survive_bincode() {
    let (rows, config) = (rows([5, 9, 30], 4, 1), bincode::config::standard());
    for measure in AnyMeasure::all() {
        assert_eq!(measure.name().parse::<AnyMeasure>().unwrap(), measure);
        assert!(measure.to_string().starts_with(measure.name()));
        assert_eq!(
            measure.learns(),
            ["om", "om-spell", "dhd", "chi2", "mismatch"].contains(&measure.name())
        );
        let both = (measure.fit(&rows, None).unwrap(), measure);
        let bytes = bincode::serde::encode_to_vec(&both, config).unwrap();
        let loaded: (AnySimilarity, AnyMeasure) =
            bincode::serde::decode_from_slice(&bytes, config).unwrap().0;
        assert_eq!(loaded, both);
    }
    assert!("lsc".parse::<AnyMeasure>().unwrap_err().to_string().contains("lcs-jaccard"));
}

#[test]
fn options_must_be_sound_and_the_measures_own() {
    let with = |name: &str, options| name.parse::<AnyMeasure>().unwrap().with(options);
    let k = |k| MeasureOptions { k: Some(k), ..Default::default() };
    assert_eq!(with("gappy", k(4)).unwrap().to_string(), "gappy (k 4, gaps up to 3)");
    assert!(with("lcs", k(4)).unwrap_err().to_string().contains("no such parameter"));
    assert!(with("mismatch", k(22)).is_ok());
    for (name, bad) in [("cosine", 0), ("spectrum", usize::MAX), ("mismatch", 1), ("mismatch", 23)]
    {
        assert!(with(name, k(bad)).is_err());
    }
    for bad in [0.0, -1.0, f64::NAN, f64::INFINITY] {
        assert!(with("ssk", MeasureOptions { lambda: Some(bad), ..Default::default() }).is_err());
        assert!(with("om", MeasureOptions { indel: Some(bad), ..Default::default() }).is_err());
    }
}

#[test]
fn all_pairs_equal_the_pair_form_on_any_thread_count() {
    let mut rows = rows((0..70).map(|at| at * at % 75), 4, 2);
    rows.extend(rows.select(&[0, 1, 9, 9]).iter());
    let context = Context::default();
    for measure in AnyMeasure::all() {
        let similarity = measure.fit(&rows, None).unwrap();
        let [one, three] = [1, 3].map(|threads| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            pool.install(|| pairwise::distances(&similarity, &rows, &context).unwrap())
        });
        assert_eq!(one, three);
        assert_eq!((one.get(0, 70), one.get(1, 71), one.get(72, 73)), (0.0, 0.0, 0.0), "{measure}");
        let square = pairwise::square_scores(&similarity, &rows, &context).unwrap();
        for ((i, j), &score) in square.indexed_iter().step_by(7) {
            let expected = similarity.score(&rows[j], &rows[i]);
            assert_close(score.into(), expected, 1e-6, || measure.to_string());
        }
    }
}

/// Answers differently once prepared.
struct Marked;

impl Similarity for Marked {
    fn score(&self, _: &[Symbol], _: &[Symbol]) -> f64 {
        0.0
    }

    fn prepare<'a>(&'a self, _: &'a Sequences) -> Box<dyn Scorer + 'a> {
        Box::new(Self)
    }
}

impl Scorer for Marked {
    fn score_into(&self, _: &[&[Symbol]], _: Range<usize>, out: &mut [f32]) {
        out.fill(1.0);
    }
}

#[test]
fn wrappers_forward_prepare() {
    let (rows, boxed) = (rows([3, 90], 2, 3), Box::new(Marked) as Box<dyn Similarity>);
    let wrappers: [&dyn Similarity; 3] = [&boxed, &Arc::new(Marked), &&Marked];
    for wrapper in wrappers {
        assert_eq!(
            pairwise::scores(wrapper, &rows, &rows, &Context::default()).unwrap().sum(),
            4.0
        );
    }

    // A scorer that goes pair by pair holds just two references, and every SIMD scorer more.
    struct Unprepared;
    impl Similarity for Unprepared {
        fn score(&self, _: &[Symbol], _: &[Symbol]) -> f64 {
            0.0
        }
    }
    let pair_by_pair = size_of_val(&*Unprepared.prepare(&rows));
    for measure in AnyMeasure::all() {
        let similarity = measure.fit(&rows, None).unwrap();
        assert!(size_of_val(&*similarity.prepare(&rows)) > pair_by_pair, "{measure}");
    }
}
