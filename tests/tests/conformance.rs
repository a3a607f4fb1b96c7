//! Our own components pass the conformance checks, and broken ones fail them.

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};

use seqlore::classification::Method;
use seqlore::classify::AnyClassifier;
use seqlore::cluster::{KMeans, KMedoids, Linkage};
use seqlore::clustering::{Auto, Projection};
use seqlore::forest::ForestEncoder;
use seqlore::kernels::{AnyMeasure, Lcs};
use seqlore::segment::grams::Grams;
use seqlore::select::random::RandomSubsequences;
use seqlore::select::{AllRows, Gahc, ReferenceEncoder};
use seqlore::{
    Clusterer, Context, Measure, Result, Scorer, Sequences, Similarity, Symbol, conformance,
    pairwise,
};
use serde::{Deserialize, Serialize};

#[test]
fn our_components_conform() -> Result<()> {
    let (rows, context) = (conformance::data()?.sequences, Context::default());
    let features = pairwise::square(&Lcs, &rows, &context)?;
    let distances = pairwise::distances(&Lcs, &rows, &context)?;
    for measure in AnyMeasure::all() {
        conformance::similarity(&measure.fit(&rows, None)?)?;
    }
    conformance::selector(&Gahc::default())?;
    conformance::selector(&RandomSubsequences::default())?;
    conformance::encoder(&Grams::ngrams(2).tf_idf())?;
    conformance::encoder(&ForestEncoder::default())?;
    conformance::encoder(&ReferenceEncoder::new(AllRows, Lcs))?;
    for name in AnyClassifier::NAMES {
        conformance::classifier(&name.parse::<AnyClassifier>()?, &features)?;
    }
    conformance::classifier(&Method::default(), &rows)?;
    conformance::clusterer(&KMeans::default(), &features)?;
    conformance::clusterer(&KMedoids::default(), &distances)?;
    conformance::clusterer(&Linkage::Average, &distances)?;
    conformance::clusterer(&Projection::default(), &rows)?;
    conformance::clusterer(&Auto::default(), &rows)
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

#[derive(Serialize, Deserialize)]
struct Forgetful {
    #[serde(skip)]
    weight: u8,
}

#[test]
fn broken_components_are_caught() {
    let message = |result: Result<()>| result.unwrap_err().to_string();
    assert!(message(conformance::similarity(&WrongBatch)).contains("a batch gives 0.5"));
    let rows = conformance::data().unwrap().sequences;
    assert!(message(conformance::clusterer(&Restless(0.into()), &rows)).contains("differ"));
    let saved = conformance::survives_saving(&Forgetful { weight: 1 }, |model| Ok(model.weight));
    assert!(message(saved.map(drop)).contains("saved"));
}
