//! nTreeClus with another impurity, with gapped windows, and with a segmentation of one's own.

#![allow(clippy::print_stdout)]

use seqlore::clustering::{ClusterMethod, Job, NTreeClus};
use seqlore::forest::{Entropy, ForestEncoder, Gapped, Segmentation, Segments};
use seqlore::synth::{Generated, Planted};
use seqlore::{Context, Result, Symbol, metrics};

/// Predicts each symbol from the two on either side of it.
#[derive(Clone)]
struct Flanks;

impl Segmentation for Flanks {
    fn cut(&self, row: &[Symbol], segments: &mut Segments) {
        for five in row.windows(5) {
            segments.push([five[0], five[1], five[3], five[4]], five[2]);
        }
    }
}

fn main() -> Result<()> {
    let data = Planted::default().generate(&Context::default())?;
    let encoder = || ForestEncoder { window: Some(4), ..ForestEncoder::default() };
    score("as published", NTreeClus::default(), &data)?;
    score("entropy", NTreeClus::new(encoder().with_impurity(Entropy)), &data)?;
    score("gapped windows", NTreeClus::new(encoder().with_segmentation(Gapped { gap: 1 })), &data)?;
    score("flanks", NTreeClus::new(encoder().with_segmentation(Flanks)), &data)
}

fn score(name: &str, method: impl ClusterMethod, data: &Generated) -> Result<()> {
    let found = Job::new(method).with_k(2).run(&data.sequences, None, &Context::default())?;
    let ari = metrics::agreement(&data.labels, &found.labels, None)?.ari;
    println!("{name}: ARI {ari:.2}");
    assert!(ari > 0.8, "each of these finds the planted patterns");
    Ok(())
}
