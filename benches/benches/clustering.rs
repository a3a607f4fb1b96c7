//! Linkage beside kodama, k-means and PCA beside smartcore, and k-medoids and the indices alone.

use std::time::Duration;

use criterion::measurement::WallTime;
use criterion::{BatchSize, BenchmarkGroup, Criterion, SamplingMode};
use seqlore::cluster::{KMeans, KMedoids, Linkage, Pca};
use seqlore::metrics::indices_table;
use seqlore::weights::Sampler;
use seqlore::{Clusterer, Condensed, Context, Dense};
use smartcore::cluster::kmeans::{self, KMeansParameters};
use smartcore::decomposition::pca::{PCA, PCAParameters};
use smartcore::linalg::basic::matrix::DenseMatrix;

/// `k` overlapping groups, in features whose spread falls slowly.
fn points(rows: usize, width: usize, k: usize) -> Dense {
    let (sampler, mut rng) = (Sampler::new(&[1.0; 4096]).unwrap(), Context::default().rng());
    let mut uniform = || sampler.draw(&mut rng) as f32 / 4096.0;
    let centres = Dense::from_shape_simple_fn((k, width), &mut uniform);
    let value = |(i, j)| (centres[[i % k, j]] + uniform()) / (1.0 + j as f32).sqrt();
    Dense::from_shape_fn((rows, width), value)
}

fn distances(rows: usize) -> Condensed {
    let points = points(rows, 20, 10);
    let distance = |i, j| {
        points.row(i).iter().zip(points.row(j)).map(|(a, b)| (a - b).powi(2)).sum::<f32>().sqrt()
    };
    Condensed::from_fn(rows, distance).unwrap()
}

fn for_smartcore(points: &Dense) -> DenseMatrix<f32> {
    let values = points.iter().copied().collect();
    DenseMatrix::new(points.nrows(), points.ncols(), values, false).unwrap()
}

fn group(criterion: &mut Criterion, name: String) -> BenchmarkGroup<'_, WallTime> {
    let mut group = criterion.benchmark_group(name);
    group.sampling_mode(SamplingMode::Flat);
    group
}

fn linkage(criterion: &mut Criterion) {
    let (distances, context) = (distances(4000), Context::default());
    let rows = distances.len();
    for (ours, theirs) in [
        (Linkage::Ward, kodama::Method::Ward),
        (Linkage::Average, kodama::Method::Average),
        (Linkage::Complete, kodama::Method::Complete),
        (Linkage::Single, kodama::Method::Single),
    ] {
        let (copy, size) = (|| distances.clone(), BatchSize::PerIteration);
        let mut group = group(criterion, format!("linkage/{ours}/{rows}"));
        group.bench_function("seqlore", |bencher| {
            bencher.iter_batched(copy, |copy| ours.fit(copy, None, &context).unwrap(), size);
        });
        group.bench_function("kodama", |bencher| {
            let fit = |mut copy: Condensed| kodama::linkage(copy.as_mut_slice(), rows, theirs);
            bencher.iter_batched(copy, fit, size);
        });
    }
}

/// One start on both sides, since smartcore makes only one.
fn k_means(criterion: &mut Criterion) {
    let (ours, context) = (KMeans { starts: 1, ..KMeans::default() }, Context::default());
    for (rows, width, k) in [(3000, 3, 3), (5000, 10, 10), (1000, 200, 20)] {
        let points = points(rows, width, k);
        let theirs = for_smartcore(&points);
        let mut group = group(criterion, format!("k-means/{rows}x{width}/{k}"));
        group.bench_function("seqlore", |bencher| {
            bencher.iter(|| ours.cluster(&points, k, None, &context).unwrap());
        });
        group.bench_function("smartcore", |bencher| {
            let parameters = || KMeansParameters::default().with_k(k);
            bencher
                .iter(|| kmeans::KMeans::<_, u32, _, Vec<_>>::fit(&theirs, parameters()).unwrap());
        });
    }
}

/// The inputs are small because smartcore finds every component.
fn pca(criterion: &mut Criterion) {
    for (rows, width, k) in [(5000, 20, 3), (1000, 200, 10)] {
        let (points, context) = (points(rows, width, k), Context::default());
        let theirs = for_smartcore(&points);
        let mut group = group(criterion, format!("pca/{rows}x{width}/{k}"));
        group.bench_function("seqlore", |bencher| {
            bencher.iter(|| Pca::new(k).fit(&points, None, &context).unwrap());
        });
        group.bench_function("smartcore", |bencher| {
            bencher
                .iter(|| PCA::fit(&theirs, PCAParameters::default().with_n_components(k)).unwrap());
        });
    }
}

fn on_distances(criterion: &mut Criterion) {
    let (distances, context) = (distances(4000), Context::default());
    let mut group = group(criterion, format!("distances/{}", distances.len()));
    group.bench_function("k-medoids/10", |bencher| {
        bencher.iter(|| KMedoids::default().cluster(&distances, 10, None, &context).unwrap());
    });
    let dendrogram = Linkage::Ward.fit(distances.clone(), None, &context).unwrap();
    for count in [1, 20, 300] {
        let cuts: Vec<_> = (2..2 + count).map(|k| dendrogram.cut(k).unwrap()).collect();
        group.bench_function(format!("indices/{count} cuts"), |bencher| {
            bencher.iter(|| indices_table(&distances, &cuts, None, &context).unwrap());
        });
    }
}

fn main() {
    let mut criterion = Criterion::default()
        .sample_size(10)
        .warm_up_time(Duration::from_millis(200))
        .measurement_time(Duration::from_secs(1))
        .configure_from_args();
    for benchmarks in [linkage, k_means, pca, on_distances] {
        benchmarks(&mut criterion);
    }
    criterion.final_summary();
}
