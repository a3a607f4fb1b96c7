//! nTreeClus's encoder and distances, on the shapes that load them differently.

use criterion::{BatchSize, Criterion, SamplingMode, Throughput};
use seqlore::forest::{Encoding, ForestEncoder};
use seqlore::segment::vectors::{VectorDistance, VectorIndex, distances};
use seqlore::synth::Planted;
use seqlore::{Context, Encode, Encoder, Sequences};
use smartcore::ensemble::random_forest_classifier::{
    RandomForestClassifier, RandomForestClassifierParameters,
};
use smartcore::linalg::basic::matrix::DenseMatrix;

fn planted(rows: usize, length: usize, symbols: usize) -> Sequences {
    let planted = Planted { rows, symbols, length: length..=length, ..Planted::default() };
    planted.generate(&Context::default()).unwrap().sequences
}

fn stages(criterion: &mut Criterion) {
    let context = Context::default();
    for (shape, rows) in [
        ("usual", planted(2000, 50, 20)),
        ("two symbols", planted(2000, 50, 2)),
        ("large alphabet", planted(2000, 50, 5000)),
        ("long rows", planted(8, 12_500, 4)),
    ] {
        let mut group = criterion.benchmark_group(format!("forest/{shape}"));
        group.sample_size(10).sampling_mode(SamplingMode::Flat);
        group.throughput(Throughput::Elements(rows.token_count() as u64));
        let default = ForestEncoder::default;
        for (name, encoder) in [
            ("fit", default()),
            ("fit one tree", ForestEncoder { trees: 1, ..default() }),
            ("fit with position", ForestEncoder { position: true, ..default() }),
        ] {
            group.bench_function(name, |b| b.iter(|| encoder.fit(&rows, None, None, &context)));
        }

        let forest = default().fit(&rows, None, None, &context).unwrap();
        group.bench_function("encode", |b| b.iter(|| forest.encode(&rows, &context)));
        let counts = forest.encode(&rows, &context).unwrap();
        for &distance in VectorDistance::ALL {
            group.bench_function(distance.name(), |b| {
                b.iter(|| distances(distance, &counts, &context))
            });
        }
        let index = VectorIndex::new(&counts, VectorDistance::Cosine);
        group.bench_function("nearest", |b| b.iter(|| index.nearest(&counts, &context)));
    }
}

fn paths(criterion: &mut Criterion) {
    let (rows, context) = (planted(1000, 50, 6), Context::default());
    let encoder = ForestEncoder { encoding: Encoding::Path, ..ForestEncoder::default() };
    let forest = encoder.fit(&rows, None, None, &context).unwrap();
    let counts = forest.encode(&rows, &context).unwrap();
    let mut group = criterion.benchmark_group("forest/paths");
    group.sample_size(10).sampling_mode(SamplingMode::Flat);
    group.bench_function("encode", |b| b.iter(|| forest.encode(&rows, &context)));
    group.bench_function("cosine", |b| {
        b.iter(|| distances(VectorDistance::Cosine, &counts, &context))
    });
}

/// The same forest from smartcore, on one-hot windows that are built outside the timing.
fn against_smartcore(criterion: &mut Criterion) {
    const WINDOW: usize = 6;
    const SYMBOLS: usize = 6;
    let (rows, context) = (planted(100, 40, SYMBOLS), Context::default());
    let windows = || rows.iter().flat_map(|row| row.windows(WINDOW + 1));
    let one_hot = |window: &[u32]| -> Vec<f32> {
        let is_set = |test: usize| window[test / SYMBOLS] as usize == test % SYMBOLS;
        (0..WINDOW * SYMBOLS).map(|test| f32::from(is_set(test))).collect()
    };
    let features = DenseMatrix::from_2d_vec(&windows().map(one_hot).collect()).unwrap();
    let classes: Vec<u32> = windows().map(|window| window[WINDOW]).collect();
    let parameters = || {
        RandomForestClassifierParameters::default()
            .with_n_trees(10)
            .with_m(WINDOW * SYMBOLS * 36 / 100)
    };

    let mut group = criterion.benchmark_group("forest/rivals");
    group.sample_size(10).sampling_mode(SamplingMode::Flat);
    let encoder = ForestEncoder { window: Some(WINDOW), ..ForestEncoder::default() };
    group.bench_function("seqlore", |b| b.iter(|| encoder.fit(&rows, None, None, &context)));
    group.bench_function("smartcore", |b| {
        let fit =
            |parameters| RandomForestClassifier::fit(&features, &classes, parameters).unwrap();
        b.iter_batched(parameters, fit, BatchSize::SmallInput)
    });
}

fn main() {
    let mut criterion = Criterion::default().configure_from_args();
    stages(&mut criterion);
    paths(&mut criterion);
    against_smartcore(&mut criterion);
    criterion.final_summary();
}
