//! The pairwise driver, with measures of its own so that only it is under test.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::{
    Cancellation, Context, Error, Progress, Sequences, Similarity, Symbol, ToDistance, pairwise,
};

/// A cheap score that differs between most pairs, and counts its calls.
struct Mix {
    symmetric: bool,
    rule: ToDistance,
    calls: AtomicU64,
}

fn mix(symmetric: bool, rule: ToDistance) -> Mix {
    Mix { symmetric, rule, calls: AtomicU64::new(0) }
}

impl Similarity for Mix {
    fn score(&self, reference: &[Symbol], sequence: &[Symbol]) -> f64 {
        self.calls.fetch_add(1, Relaxed);
        let first = |row: &[Symbol]| f64::from(row.first().copied().unwrap_or(0));
        first(reference) * (first(sequence) + if self.symmetric { 0.0 } else { 1.0 })
    }

    fn is_symmetric(&self) -> bool {
        self.symmetric
    }

    fn to_distance(&self) -> ToDistance {
        self.rule
    }
}

/// `count` rows of mixed lengths, `distinct` of them different.
fn rows(count: usize, distinct: usize) -> Sequences {
    let id = |row| row * 7919 % distinct;
    (0..count).map(|row| vec![id(row) as Symbol; id(row).min(1) + id(row) % 5]).collect()
}

fn distance(measure: &Mix, reference: &[Symbol], row: &[Symbol]) -> f32 {
    let own = measure.score(reference, reference) as f32 + measure.score(row, row) as f32;
    measure.rule.apply(measure.score(reference, row) as f32, own)
}

#[test]
fn all_pairs_come_in_input_order() {
    let context = Context::default();
    for (count, distinct) in [(0, 1), (1, 1), (2, 2), (9, 1), (40, 33), (300, 20), (1200, 1100)] {
        for measure in [mix(true, ToDistance::Kernel), mix(false, ToDistance::Unshared)] {
            let rows = rows(count, distinct);
            let square = pairwise::square_scores(&measure, &rows, &context).unwrap();
            let distances = pairwise::distances(&measure, &rows, &context).unwrap();
            assert_eq!((square.dim(), distances.len()), ((count, count), count));
            for ((i, j), &score) in square.indexed_iter() {
                let (a, b) = (&rows[i], &rows[j]);
                assert_eq!(score, measure.score(b, a) as f32);
                if i < j {
                    let mean = (distance(&measure, a, b) + distance(&measure, b, a)) / 2.0;
                    assert_eq!(distances.get(i, j), mean);
                }
            }
        }
    }
}

#[test]
fn rectangles_come_in_input_order() {
    let context = Context::default();
    for (height, width) in
        [(0, 3), (3, 0), (1, 1), (1, 50), (3, 700), (700, 1), (20, 5000), (5000, 3), (3, 5000)]
    {
        for measure in [mix(true, ToDistance::Unshared), mix(false, ToDistance::Identity)] {
            let (references, rows) = (rows(width, 4500), rows(height, 13));
            let scores = pairwise::scores(&measure, &references, &rows, &context).unwrap();
            let far = pairwise::cross_distances(&measure, &references, &rows, &context).unwrap();
            assert!(scores.dim() == (height, width) && scores.is_standard_layout());
            for ((i, j), &score) in scores.indexed_iter() {
                assert_eq!(score, measure.score(&references[j], &rows[i]) as f32);
                assert_eq!(far[[i, j]], distance(&measure, &references[j], &rows[i]));
            }
        }
    }
}

#[test]
fn copies_and_mirror_images_are_not_scored() {
    let measure = mix(true, ToDistance::Identity);
    pairwise::square_scores(&measure, &rows(900, 300), &Context::default()).unwrap();
    assert!(measure.calls.load(Relaxed) < 300 * 300 * 6 / 10);
}

#[test]
fn progress_reaches_its_total() {
    struct Remaining(Arc<AtomicU64>);
    impl Progress for Remaining {
        fn begin(&self, _: &str, total: u64) -> Box<dyn Fn(u64) + Send + Sync> {
            assert!(total > 0);
            let remaining = self.0.clone();
            remaining.fetch_add(total, Relaxed);
            Box::new(move |steps| _ = remaining.fetch_sub(steps, Relaxed))
        }
    }
    let remaining = Arc::new(AtomicU64::new(0));
    let context = Context::default().with_progress(Remaining(remaining.clone()));
    let (measure, many) = (mix(true, ToDistance::Identity), rows(1200, 1100));
    pairwise::distances(&measure, &many, &context).unwrap();
    pairwise::square_scores(&measure, &many, &context).unwrap();
    pairwise::scores(&measure, &many, &rows(30, 7), &context).unwrap();
    assert_eq!(remaining.load(Relaxed), 0);
}

#[test]
fn cancelled_oversized_and_non_finite_work_fails() {
    struct Gives(f64);
    impl Similarity for Gives {
        fn score(&self, _: &[Symbol], _: &[Symbol]) -> f64 {
            self.0
        }
    }
    let rows = rows(50, 50);
    let errors = |score: f64, context: &Context| {
        let measure = &Gives(score);
        [
            pairwise::distances(measure, &rows, context).unwrap_err(),
            pairwise::square_scores(measure, &rows, context).unwrap_err(),
            pairwise::cross_distances(measure, &rows, &rows, context).unwrap_err(),
        ]
    };
    let stop = Cancellation::default();
    stop.cancel();
    let cancelled = errors(0.0, &Context::default().with_cancellation(stop));
    assert!(cancelled.iter().all(|error| matches!(error, Error::Cancelled)));
    let oversized = errors(0.0, &Context::default().with_memory_limit(100));
    assert!(oversized.iter().all(|error| matches!(error, Error::TooLarge { .. })));
    for score in [f64::NAN, f64::INFINITY, -1e300] {
        let errors = errors(score, &Context::default());
        assert!(errors.iter().all(|error| error.to_string().contains("must be finite")));
    }
}

#[test]
fn rows_of_one_length_are_copied_in_runs() {
    // The long rows exceed one panel's symbols, so their panels run one after another.
    for (count, length) in [(1100, 1), (100, 6000)] {
        let id = |row: Symbol| if row % 90 == 89 { 5 } else { row };
        let rows: Sequences = (0..count).map(|row| vec![id(row); length]).collect();
        let measure = mix(true, ToDistance::Identity);
        let distances = pairwise::distances(&measure, &rows, &Context::default()).unwrap();
        let expected = |i, j| measure.score(&rows[i], &rows[j]) as f32;
        assert!(distances == crate::Condensed::from_fn(rows.len(), expected).unwrap());
    }
}

#[test]
fn a_score_above_one_does_not_become_the_distance_zero() {
    let (measure, context) = (mix(true, ToDistance::OneMinus), Context::default());
    for rows in [rows(9, 9), Sequences::from(vec![[3], [3]])] {
        let error = pairwise::distances(&measure, &rows, &context).unwrap_err();
        assert!(error.to_string().contains("to_distance"), "{error}");
        assert!(pairwise::cross_distances(&measure, &rows, &rows, &context).is_err());
        assert!(pairwise::scores(&measure, &rows, &rows, &context).is_ok());
    }
}
