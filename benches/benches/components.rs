//! A similarity, a selector, a split score and a clusterer of one's own, each checked and then
//! timed beside seqlore's. `cargo test` runs each case once.

use criterion::{Criterion, criterion_group, criterion_main};
use seqlore::classification::Reference;
use seqlore::classify::{CrossValidation, Svm};
use seqlore::clustering::{ByDistance, ClusterMethod, Grouping, Isct, Job, Projection};
use seqlore::kernels::LcsJaccard;
use seqlore::mining::scores::RiskRatio;
use seqlore::select::AllRows;
use seqlore::synth::{Generated, LifeCourses};
use seqlore::{
    Clusterer, Condensed, Context, Error, References, Result, SelectReferences, Sequences,
    Similarity, SplitScore, Symbol, conformance, labels, metrics, pairwise,
};

const CLUSTERS: usize = 3;

/// The share of positions at which two rows agree.
#[derive(Clone)]
struct Agreement;

impl Similarity for Agreement {
    fn score(&self, a: &[Symbol], b: &[Symbol]) -> f64 {
        let same = a.iter().zip(b).filter(|(a, b)| a == b).count();
        same as f64 / a.len().max(b.len()).max(1) as f64
    }

    fn is_symmetric(&self) -> bool {
        true
    }
}

/// The medoid of each class.
struct ClassMedoids;

impl SelectReferences for ClassMedoids {
    fn select(
        &self,
        rows: &Sequences,
        labels: Option<&[usize]>,
        weights: Option<&[f64]>,
        similarity: &dyn Similarity,
        context: &Context,
    ) -> Result<References> {
        let labels = labels.ok_or_else(|| Error::data("class medoids need labels"))?;
        let distances = pairwise::distances(similarity, rows, context)?;
        let medoids = metrics::medoids(&distances, labels, weights, context)?;
        Ok(rows.select(&Vec::from_iter(medoids.into_iter().flatten())).into())
    }
}

/// The most by which a pattern is commoner inside one cluster than outside it.
struct ShareDifference;

impl SplitScore for ShareDifference {
    fn score(&self, hits: &[f64], sizes: &[f64]) -> f64 {
        let (all_hits, all) = (hits.iter().sum::<f64>(), sizes.iter().sum::<f64>());
        let lead = |(hits, size): (&f64, &f64)| hits / size - (all_hits - hits) / (all - size);
        hits.iter().zip(sizes).map(lead).fold(0.0, f64::max)
    }
}

/// Each centre is the row farthest from the earlier ones, and rows join their nearest centre.
struct FarthestFirst;

impl Clusterer<Condensed> for FarthestFirst {
    type Output = Vec<usize>;

    fn cluster(
        &self,
        distances: &Condensed,
        k: usize,
        _weights: Option<&[f64]>,
        context: &Context,
    ) -> Result<Vec<usize>> {
        let mut nearest = vec![(f32::INFINITY, 0); distances.len()];
        for cluster in 0..k {
            context.check()?;
            let centre = labels::argmax(nearest.iter().map(|(distance, _)| *distance));
            for (row, nearest) in nearest.iter_mut().enumerate() {
                if distances.get(row, centre) < nearest.0 {
                    *nearest = (distances.get(row, centre), cluster);
                }
            }
        }
        Ok(nearest.into_iter().map(|(_, cluster)| cluster).collect())
    }
}

fn data() -> Generated {
    let recipe = LifeCourses { rows: 120, clusters: CLUSTERS, ..LifeCourses::default() };
    recipe.generate(&Context::default()).expect("the recipe is valid")
}

fn conform() -> Result<()> {
    conformance::similarity(&Agreement)?;
    conformance::selector(&ClassMedoids)?;
    conformance::clusterer(&FarthestFirst, |rows| {
        pairwise::distances(&Agreement, &rows, &Context::default())
    })
}

fn classification(criterion: &mut Criterion) {
    conform().expect("the components keep their promises");
    let (Generated { sequences, labels, .. }, context) = (data(), Context::default());
    let similarities: [(_, &dyn Similarity); 2] =
        [("lcs-jaccard", &LcsJaccard), ("agreement", &Agreement)];
    let selectors: [(_, &dyn SelectReferences); 2] =
        [("all rows", &AllRows), ("class medoids", &ClassMedoids)];

    for (compared_by, similarity) in similarities {
        for (chosen, selector) in selectors {
            let method = Reference::new(selector, similarity, Svm::default());
            let folds = CrossValidation::default();
            let run = || method.evaluate(&folds, &sequences, &labels, None, &context);
            assert!(run().expect("the data is valid").accuracy > 0.9, "{compared_by}, {chosen}");
            criterion
                .bench_function(&format!("components/{compared_by}, {chosen}"), |b| b.iter(run));
        }
    }
}

fn clustering(criterion: &mut Criterion) {
    time(criterion, "ward", ByDistance::new(Agreement, Grouping::default()));
    time(criterion, "farthest first", ByDistance::new(Agreement, Grouping::custom(FarthestFirst)));
    time(criterion, "risk ratio", Isct::new(Projection::default(), RiskRatio));
    time(criterion, "share difference", Isct::new(Projection::default(), ShareDifference));
}

fn time(criterion: &mut Criterion, name: &str, method: impl ClusterMethod) {
    let (data, context, job) = (data(), Context::default(), Job::new(method).with_k(CLUSTERS));
    let run = || job.run(&data.sequences, None, &context).expect("the data is valid");
    let agreement = metrics::agreement(&data.labels, &run().labels, None);
    assert!(agreement.expect("there is a label for each row").ari > 0.5, "{name}");
    criterion.bench_function(&format!("components/{name}"), |b| b.iter(run));
}

criterion_group!(benches, classification, clustering);
criterion_main!(benches);
