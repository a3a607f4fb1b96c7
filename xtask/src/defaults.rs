//! `cargo xtask defaults`: the default methods beside the papers' on hard generated data.

use anyhow::Result;
use seqlore::classification::{self, Reference};
use seqlore::classify::CrossValidation;
use seqlore::clustering::{Auto, ClusterMethod, Isct, Job, NTreeClus, NoiseNumbers, Tree};
use seqlore::synth::{Generated, Planted, Shape};
use seqlore::{Context, metrics};

const SEEDS: [u64; 3] = [9001, 9002, 9003];

fn settings() -> [(&'static str, Planted); 5] {
    let base = Planted {
        rows: 600,
        clusters: 4,
        symbols: 9,
        length: 30..=60,
        pattern: Shape::Plain(7),
        mutation: 0.1,
        ..Planted::default()
    };
    [
        ("A quarter of the labels wrong", Planted { label_noise: 0.25, ..base.clone() }),
        ("Classes of 15 to 1", Planted { imbalance: 15.0, ..base.clone() }),
        (
            "One motif, at a place for each class",
            Planted { pattern: Shape::Positioned(7), ..base.clone() },
        ),
        ("A motif in two parts", Planted { pattern: Shape::Gapped(3, 5), ..base.clone() }),
        ("30% of the motif mutated", Planted { mutation: 0.3, ..base }),
    ]
}

fn accuracy(method: classification::Method, data: &Generated) -> Result<f64> {
    let (folds, context) = (CrossValidation::default(), Context::default());
    Ok(method.evaluate(&folds, &data.sequences, &data.labels, None, &context)?.accuracy)
}

/// Each row of noise counts as a cluster of its own.
pub(crate) fn ari(job: Job<impl ClusterMethod>, data: &Generated) -> Result<f64> {
    let found = job.run(&data.sequences, None, &Context::default())?;
    let mut numbers = NoiseNumbers::after(found.clusters.len());
    let labels = numbers.apply(&found.labels, &data.sequences, &data.alphabet);
    Ok(metrics::agreement(&data.labels, &labels, None)?.ari)
}

pub(crate) fn run() -> Result<()> {
    println!("| Data | Accuracy: `auto` | R-A | ARI: `auto` | `tree` | nTreeClus | ISCT |");
    println!("|---|--:|--:|--:|--:|--:|--:|");
    for (name, planted) in settings() {
        let (mut means, k) = ([0.0; 6], planted.clusters);
        for seed in SEEDS {
            let data = planted.generate(&Context::seeded(seed))?;
            let scores = [
                accuracy(classification::Method::default(), &data)?,
                accuracy(classification::Method::Reference(Reference::default()), &data)?,
                ari(Job::new(Auto::default()).with_k(k), &data)?,
                ari(Job::new(Tree::default()).with_k(k), &data)?,
                ari(Job::new(NTreeClus::default()).with_k(k), &data)?,
                ari(Job::new(Isct::default()).with_k(k), &data)?,
            ];
            means
                .iter_mut()
                .zip(scores)
                .for_each(|(mean, score)| *mean += score / SEEDS.len() as f64);
        }
        println!("| {name} | {} |", means.map(|mean| format!("{mean:.3}")).join(" | "));
    }
    Ok(())
}
