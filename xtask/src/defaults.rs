//! `cargo xtask defaults`: the default methods beside the papers' on hard generated data, and
//! what each of the clusterer's settings is worth.

use anyhow::Result;
use seqlore::classification::{self, Reference};
use seqlore::classify::CrossValidation;
use seqlore::clustering::auto::Settings;
use seqlore::clustering::{Auto, ClusterMethod, Isct, Job, NTreeClus, NoiseNumbers, Tree};
use seqlore::synth::{Chains, Families, Generated, Planted, Shape};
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
fn ari(job: Job<impl ClusterMethod>, data: &Generated) -> Result<f64> {
    let found = job.run(&data.sequences, None, &Context::default())?;
    let mut numbers = NoiseNumbers::after(found.clusters.len());
    let labels = numbers.apply(&found.labels, &data.sequences, &data.alphabet);
    Ok(metrics::agreement(&data.labels, &labels, None)?.ari)
}

pub(crate) fn run() -> Result<()> {
    compare_methods()?;
    println!();
    ablate()
}

/// Groups of unequal sizes, on which k is to be found.
fn unequal_groups(context: &Context) -> Result<Vec<Generated>> {
    let families = |sizes, symbols, length| {
        Families { sizes, symbols, length, ..Families::default() }.generate(context)
    };
    Ok(vec![
        families(vec![990, 10], 20, 30)?,
        families(vec![4; 20], 20, 20)?,
        families((1..=200).map(|rank| (70 / rank).max(1)).collect(), 4, 250)?,
        families([vec![20; 10], vec![1; 600]].concat(), 20, 60)?,
        Chains { sizes: vec![600, 150, 30], ..Chains::default() }.generate(context)?,
        Planted { rows: 600, clusters: 4, imbalance: 8.0, ..Planted::default() }
            .generate(context)?,
    ])
}

/// The clusterer's ARI with each of its settings turned off in turn.
fn ablate() -> Result<()> {
    type Change = fn(&mut Settings);
    let changes: [(&str, Change); 9] = [
        ("None", |_| ()),
        ("`entropy_offset` 0.01", |settings| settings.fusion.entropy_offset = 0.01),
        ("`weight_exponent` 0", |settings| settings.fusion.weight_exponent = 0.0),
        ("`deviations` 0", |settings| settings.separation.deviations = 0.0),
        ("`standard_errors` 0", |settings| settings.separation.standard_errors = 0.0),
        ("`margin_reward` 0", |settings| settings.margin_reward = 0.0),
        ("`noise_penalty` 0", |settings| settings.noise_penalty = 0.0),
        ("`least_margin` 0", |settings| settings.least_margin = 0.0),
        ("`admission` 0", |settings| settings.admission = 0.0),
    ];
    let sets = unequal_groups(&Context::seeded(SEEDS[0]))?;
    println!("| Change | 990 and 10 | 20 of 4 | Long tail | Strays | Chains | Motifs |");
    println!("|---|--:|--:|--:|--:|--:|--:|");
    for (name, change) in changes {
        let mut auto = Auto::default();
        change(&mut auto.settings);
        let mut scores = Vec::new();
        for data in &sets {
            scores.push(format!("{:.3}", ari(Job::new(auto.clone()), data)?));
        }
        println!("| {name} | {} |", scores.join(" | "));
    }
    Ok(())
}

fn compare_methods() -> Result<()> {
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
