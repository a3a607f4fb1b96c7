//! The classifiers beside smartcore's on reference features, and whole cross-validations.

use std::time::Duration;

use criterion::{Criterion, SamplingMode};
use seqlore::classification::{Method, Reference};
use seqlore::classify::{AnyClassifier, CrossValidation};
use seqlore::kernels::LcsJaccard;
use seqlore::select::{AllRows, AnySelector, ReferenceEncoder};
use seqlore::synth::{Generated, Planted};
use seqlore::{Classifier, Context, Encode, Encoder, Predict};
use smartcore::linalg::basic::matrix::DenseMatrix;
use smartcore::naive_bayes::gaussian::GaussianNB;
use smartcore::neighbors::knn_classifier::KNNClassifier;
use smartcore::tree::decision_tree_classifier::DecisionTreeClassifier;

fn planted(rows: usize) -> Generated {
    let planted =
        Planted { rows, clusters: 3, mutation: 0.2, label_noise: 0.05, ..Planted::default() };
    planted.generate(&Context::default()).unwrap()
}

/// Fits on the similarities of 600 rows to each other, and predicts those rows.
fn classifiers(criterion: &mut Criterion) {
    let (Generated { sequences, labels, .. }, context) = (planted(600), Context::default());
    let encoder = ReferenceEncoder::new(AllRows, LcsJaccard).fit(&sequences, None, None, &context);
    let features = encoder.unwrap().encode(&sequences, &context).unwrap();

    let mut group = criterion.benchmark_group("fit and predict 600 x 600");
    group.sampling_mode(SamplingMode::Flat);
    for &name in AnyClassifier::NAMES {
        let classifier: AnyClassifier = name.parse().unwrap();
        group.bench_function(name, |bencher| {
            bencher.iter(|| {
                classifier.fit(&features, &labels, None, &context)?.predict(&features, &context)
            });
        });
    }

    let values = features.iter().copied().collect();
    let x = DenseMatrix::new(features.nrows(), features.ncols(), values, false).unwrap();
    let y: Vec<u32> = labels.iter().map(|&label| label as u32).collect();
    group.bench_function("knn, smartcore", |bencher| {
        bencher.iter(|| KNNClassifier::fit(&x, &y, Default::default())?.predict(&x));
    });
    group.bench_function("nb, smartcore", |bencher| {
        bencher.iter(|| GaussianNB::fit(&x, &y, Default::default())?.predict(&x));
    });
    group.bench_function("tree, smartcore", |bencher| {
        bencher.iter(|| DecisionTreeClassifier::fit(&x, &y, Default::default())?.predict(&x));
    });
}

fn cross_validations(criterion: &mut Criterion) {
    let (Generated { sequences, labels, .. }, context) = (planted(2000), Context::default());
    let references = AnySelector::NAMES.iter().map(|&name| {
        let reference = Reference { selector: name.parse().unwrap(), ..Reference::default() };
        (format!("reference, {name}"), Method::Reference(reference))
    });
    let others = ["auto", "tree", "fsp"].map(|name| (name.to_owned(), name.parse().unwrap()));

    let mut group = criterion.benchmark_group("five folds of 2,000 rows");
    group.sampling_mode(SamplingMode::Flat);
    for (name, method) in references.chain(others) {
        let folds = CrossValidation::default();
        group.bench_function(name, |bencher| {
            bencher.iter(|| method.evaluate(&folds, &sequences, &labels, None, &context).unwrap());
        });
    }
}

criterion::criterion_group! {
    name = benches;
    config = Criterion::default()
        .sample_size(10)
        .warm_up_time(Duration::from_millis(200))
        .measurement_time(Duration::from_secs(1));
    targets = classifiers, cross_validations
}
criterion::criterion_main!(benches);
