//! Our own components pass the conformance checks, and broken ones fail them.

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};

use seqlore::classification::Method;
use seqlore::classify::AnyClassifier;
use seqlore::cluster::{KMeans, KMedoids, Linkage};
use seqlore::clustering::{Assign, Auto, ClusterMethod, Fit, Job, Projection};
use seqlore::forest::ForestEncoder;
use seqlore::kernels::{AnyMeasure, Lcs};
use seqlore::mining::scores::{Gini, InformationGain, RiskRatio, SupportRatio};
use seqlore::segment::grams::Grams;
use seqlore::select::random::RandomSubsequences;
use seqlore::select::{AllRows, Gahc, ReferenceEncoder};
use seqlore::{
    Clusterer, Condensed, Context, Measure, Result, Scorer, Sequences, Similarity, SplitScore,
    Symbol, conformance, pairwise,
};
use serde::{Deserialize, Serialize};

#[test]
fn our_components_conform() -> Result<()> {
    let (rows, context) = (conformance::data()?.sequences, Context::default());
    let features = |rows| pairwise::square_scores(&Lcs, &rows, &context);
    let distances = |rows| pairwise::distances(&Lcs, &rows, &context);
    for measure in AnyMeasure::all() {
        conformance::similarity(&measure.fit(&rows, None)?)?;
    }
    for score in [&RiskRatio as &dyn SplitScore, &SupportRatio, &Gini, &InformationGain] {
        conformance::split_score(score)?;
    }
    conformance::selector(&Gahc::default())?;
    conformance::selector(&RandomSubsequences::default())?;
    conformance::encoder(&Grams::ngrams(2).with_tf_idf())?;
    conformance::encoder(&ForestEncoder::default())?;
    conformance::encoder(&ReferenceEncoder::new(AllRows, Lcs))?;
    for &name in AnyClassifier::NAMES {
        conformance::classifier(&name.parse::<AnyClassifier>()?, features)?;
    }
    conformance::classifier(&Method::default(), Ok)?;
    conformance::clusterer(&KMeans::default(), features)?;
    conformance::clusterer(&KMedoids::default(), distances)?;
    conformance::clusterer(&Linkage::Average, distances)?;
    conformance::clusterer(&Projection::default(), Ok)?;
    conformance::clusterer(&Auto::default(), Ok)
}

struct WrongBatch;

impl Similarity for WrongBatch {
    fn score(&self, _: &[Symbol], _: &[Symbol]) -> f64 {
        1.0
    }

    fn prepare<'a>(&'a self, _: &'a Sequences) -> Box<dyn Scorer + 'a> {
        Box::new(WrongBatch)
    }
}

impl Scorer for WrongBatch {
    fn score_into(&self, _: &[&[Symbol]], _: Range<usize>, out: &mut [f32]) {
        out.fill(0.5);
    }
}

struct Restless(AtomicUsize);

impl Clusterer<Sequences> for Restless {
    type Output = Vec<usize>;

    fn cluster(
        &self,
        rows: &Sequences,
        _: usize,
        _: Option<&[f64]>,
        _: &Context,
    ) -> Result<Vec<usize>> {
        Ok(vec![self.0.fetch_add(1, Ordering::Relaxed); rows.len()])
    }
}

struct Shared;

impl Similarity for Shared {
    fn score(&self, a: &[Symbol], b: &[Symbol]) -> f64 {
        a.iter().filter(|symbol| b.contains(symbol)).count() as f64
    }
}

struct MostHits;

impl SplitScore for MostHits {
    fn score(&self, hits: &[f64], _: &[f64]) -> f64 {
        hits.iter().sum()
    }
}

/// Leaves cluster 1 empty.
struct Skipping;

impl Clusterer<Sequences> for Skipping {
    type Output = Vec<usize>;

    fn cluster(
        &self,
        rows: &Sequences,
        _: usize,
        _: Option<&[f64]>,
        _: &Context,
    ) -> Result<Vec<usize>> {
        Ok((0..rows.len()).map(|row| row % 2 * 2).collect())
    }
}

/// Gives these labels, and distances between so many rows.
struct Fixed(&'static [usize], usize);

impl Assign for Skipping {
    fn assign(&self, rows: &Sequences, context: &Context) -> Result<Vec<usize>> {
        self.cluster(rows, 3, None, context)
    }
}

impl ClusterMethod for Fixed {
    type Model = Skipping;

    fn fit(
        &self,
        _: &Sequences,
        _: Option<usize>,
        _: &[f64],
        _: &Context,
    ) -> Result<Fit<Skipping>> {
        Ok(Fit::new(self.0.to_vec(), Skipping, Condensed::from_fn(self.1, |_, _| 1.0)?))
    }
}

#[test]
fn a_job_refuses_a_malformed_fit() {
    let (_, rows) = Sequences::from_chars(["a", "b", "c"]);
    let run = |method| Job::new(method).with_k(3).run(&rows, None, &Context::default()).map(drop);
    assert!(run(Fixed(&[0, 1, 2], 3)).is_ok());
    for (method, fault) in [
        (Fixed(&[0, 1], 3), "2 labels"),
        (Fixed(&[0, 1, 2], 2), "distances"),
        (Fixed(&[0, 2, 2], 3), "cluster 1 empty"),
    ] {
        assert!(run(method).unwrap_err().to_string().contains(fault), "{fault}");
    }
}

#[derive(Serialize, Deserialize)]
struct Forgetful {
    #[serde(skip)]
    weight: u8,
}

#[test]
fn broken_components_are_caught() {
    let message = |result: Result<()>| result.unwrap_err().to_string();
    assert!(message(conformance::similarity(&WrongBatch)).contains("a batch gives 0.5"));
    assert!(message(conformance::clusterer(&Restless(0.into()), Ok)).contains("differ"));
    assert!(message(conformance::similarity(&Shared)).contains("to_distance"));
    assert!(message(conformance::clusterer(&Skipping, Ok)).contains("empty"));
    assert!(message(conformance::split_score(&MostHits)).contains("higher must be better"));
    let saved = conformance::survives_saving(&Forgetful { weight: 1 }, |model| Ok(model.weight));
    assert!(message(saved.map(drop)).contains("saved"));
}
