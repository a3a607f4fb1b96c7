use rand::RngExt;
use seqlore_core::{Condensed, Context, Dense};
use serde::de::DeserializeOwned;
use serde_json::Value;

/// The value at a JSON pointer in the file that `expected.py` wrote.
pub(crate) fn expected<T: DeserializeOwned>(pointer: &str) -> T {
    let all: Value = serde_json::from_str(include_str!("../expected.json")).unwrap();
    serde_json::from_value(all.pointer(pointer).unwrap().clone()).unwrap()
}

pub(crate) fn stored_points() -> Dense {
    expected::<Vec<[f32; 4]>>("/points").into()
}

pub(crate) fn points(rows: usize, width: usize, seed: u64) -> Dense {
    let mut rng = Context::seeded(seed).rng();
    Dense::from_shape_simple_fn((rows, width), || rng.random())
}

pub(crate) fn euclidean(points: &Dense) -> Condensed {
    let distance = |i, j| (&points.row(i) - &points.row(j)).pow2().sum().sqrt();
    Condensed::from_fn(points.nrows(), distance).unwrap()
}

/// Whole distances from 1 to `values`, most of which tie.
pub(crate) fn tied(rows: usize, values: u8, seed: u64) -> Condensed {
    let mut rng = Context::seeded(seed).rng();
    Condensed::from_fn(rows, |_, _| f32::from(rng.random_range(1..=values))).unwrap()
}

/// A count from 1 to 3 for each row, and the row of each copy.
pub(crate) fn counts(rows: usize, seed: u64) -> (Vec<f64>, Vec<usize>) {
    let mut rng = Context::seeded(seed).derive("counts", 0).rng();
    let counts: Vec<f64> = (0..rows).map(|_| f64::from(rng.random_range(1..=3))).collect();
    let copies = (0..rows).flat_map(|row| vec![row; counts[row] as usize]).collect();
    (counts, copies)
}

pub(crate) fn select(distances: &Condensed, rows: &[usize]) -> Condensed {
    Condensed::from_fn(rows.len(), |i, j| distances.get(rows[i], rows[j])).unwrap()
}

pub(crate) fn same_partition(a: &[usize], b: &[usize]) -> bool {
    seqlore_metrics::agreement(a, b, None).unwrap().rand == 1.0
}

#[track_caller]
pub(crate) fn assert_close(ours: impl Into<f64>, theirs: impl Into<f64>, tolerance: f64) {
    let (ours, theirs) = (ours.into(), theirs.into());
    assert!((ours - theirs).abs() <= tolerance * theirs.abs().max(1.0), "{ours} is not {theirs}");
}

#[track_caller]
pub(crate) fn assert_same_on_any_threads<T: PartialEq + Send>(work: impl Fn() -> T + Sync) {
    let on = |threads| rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
    assert!(on(1).install(&work) == on(3).install(&work));
}
