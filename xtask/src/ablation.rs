//! `cargo xtask ablation`: what each setting of the default clusterer is worth.

use anyhow::Result;
use seqlore::clustering::{Auto, Job};
use seqlore::synth::{Chains, Families, Generated, Planted, Shape};
use seqlore::{Context, labels};

use crate::defaults::ari;

const SEEDS: [u64; 2] = [9001, 9002];

type Change = fn(&mut Auto);

const CHANGES: [(&str, Change); 16] = [
    ("`fusion.entropy_offset` 0.5 → 0.01", |auto| auto.settings.fusion.entropy_offset = 0.01),
    ("`fusion.weight_exponent` 8 → 0", |auto| auto.settings.fusion.weight_exponent = 0.0),
    ("`fusion.graph_sparsity` 6 → 60", |auto| auto.settings.fusion.graph_sparsity = 60),
    ("`fusion.affinity_sparsity` 15 → 150", |auto| auto.settings.fusion.affinity_sparsity = 150),
    ("`full_contrast` 0.33 → 0", |auto| auto.settings.full_contrast = 0.0),
    ("`separation.deviations` 2 → 0", |auto| auto.settings.separation.deviations = 0.0),
    ("`separation.standard_errors` 2 → 0", |auto| auto.settings.separation.standard_errors = 0.0),
    ("`margin_reward` 0.5 → 0", |auto| auto.settings.margin_reward = 0.0),
    ("`full_margin` 0.5 → 1", |auto| auto.settings.full_margin = 1.0),
    ("`odd_rows` 3 → 0", |auto| auto.settings.odd_rows = 0.0),
    ("`noise_penalty` 4 → 0", |auto| auto.settings.noise_penalty = 0.0),
    ("`tolerance` 0.1 → 0", |auto| auto.settings.tolerance = 0.0),
    ("`least_margin` 0.4 → 0", |auto| auto.settings.least_margin = 0.0),
    ("`admission` 0.4 → 0", |auto| auto.settings.admission = 0.0),
    ("`bulk_share` 0.9 → 1", |auto| auto.settings.bulk_share = 1.0),
    ("`landmarks` 1,500 → 150", |auto| auto.landmarks = 150),
];

/// `data` with one more class, of `count` rows in tokens of their own.
fn with_foreign_rows(mut data: Generated, count: usize, context: &Context) -> Result<Generated> {
    let foreign = Families { sizes: vec![count], ..Families::default() }.generate(context)?;
    let class = labels::count(&data.labels);
    for row in &foreign.sequences {
        let token = |&symbol: &u32| data.alphabet.intern(&format!("foreign {symbol}"));
        data.sequences.push_iter(row.iter().map(token));
        data.labels.push(class);
    }
    Ok(data)
}

/// `data` with three near copies of every fourth row.
fn with_near_copies(mut data: Generated) -> Generated {
    for row in (0..data.labels.len()).step_by(4) {
        for dropped in 0..3 {
            let mut copy = data.sequences[row].to_vec();
            copy.remove(5 * dropped);
            data.sequences.push(&copy);
            data.labels.push(data.labels[row]);
        }
    }
    data
}

fn sets(context: &Context) -> Result<Vec<(&'static str, Generated)>> {
    let families = |sizes, symbols, length| {
        Families { sizes, symbols, length, ..Families::default() }.generate(context)
    };
    let noisy = |sizes| Chains { sizes, noise: 0.55, ..Chains::default() }.generate(context);
    let motifs = |symbols, pattern| {
        let (rows, clusters, imbalance) = (400, 4, 4.0);
        Planted { rows, clusters, imbalance, symbols, pattern, ..Planted::default() }
            .generate(context)
    };
    Ok(vec![
        ("Families of 990 and 10 rows", families(vec![990, 10], 20, 30)?),
        ("10 families among 400 strays", families([vec![15; 10], vec![1; 400]].concat(), 20, 40)?),
        ("Short DNA families of 8, 3 and 2 rows", families(vec![8, 3, 3, 2, 2, 2, 2], 4, 36)?),
        ("500 families of 4 short rows", families(vec![4; 500], 10, 24)?),
        ("6 noisy chains", noisy(vec![120, 90, 70, 50, 40, 30])?),
        ("3 noisy chains, with near copies", with_near_copies(noisy(vec![120, 80, 40])?)),
        ("3 noisy chains and 2 foreign rows", with_foreign_rows(noisy(vec![120; 3])?, 2, context)?),
        ("3 noisy chains and 6 foreign rows", with_foreign_rows(noisy(vec![120; 3])?, 6, context)?),
        ("4 motifs in 9 symbols", motifs(9, Shape::Plain(8))?),
        ("4 motifs in DNA", motifs(4, Shape::Plain(12))?),
    ])
}

/// For each change, prints the mean ARI and the set on which it loses most. k is always chosen.
pub(crate) fn run() -> Result<()> {
    let drawn =
        SEEDS.iter().map(|&seed| sets(&Context::seeded(seed))).collect::<Result<Vec<_>>>()?;
    let scores = |auto: &Auto| {
        let mut means = vec![0.0; drawn[0].len()];
        for sets in &drawn {
            for (mean, (_, data)) in means.iter_mut().zip(sets) {
                *mean +=
                    ari(Job { patterns: 0, ..Job::new(auto.clone()) }, data)? / SEEDS.len() as f64;
            }
        }
        anyhow::Ok(means)
    };
    let mean = |scores: &[f64]| scores.iter().sum::<f64>() / scores.len() as f64;
    let usual = scores(&Auto::default())?;
    println!("| Change | Mean ARI | Where it loses most | Default there | Changed |");
    println!("|---|--:|---|--:|--:|\n| None | {:.2} | | | |", mean(&usual));
    for (name, change) in CHANGES {
        let mut auto = Auto::default();
        change(&mut auto);
        let changed = scores(&auto)?;
        let worst =
            labels::argmax(usual.iter().zip(&changed).map(|(usual, changed)| usual - changed));
        let (set, before, after) = (drawn[0][worst].0, usual[worst], changed[worst]);
        println!("| {name} | {:.2} | {set} | {before:.2} | {after:.2} |", mean(&changed));
    }
    Ok(())
}
