//! The forest against naive oracles, and through its public API.

mod behaviour;
mod oracle;

use rand::RngExt;
use seqlore_core::{Context, Encoder, Sequences};

use crate::{Forest, ForestEncoder, Impurity, Sliding};

/// Rows of lengths below `longest`, in which low symbols are commoner and some symbols follow from
/// the one before.
fn rows(count: usize, longest: usize, symbols: u32, seed: u64) -> Sequences {
    let mut rng = Context::seeded(seed).rng();
    let mut row = |_| -> Vec<u32> {
        let mut last = 0;
        (0..rng.random_range(0..longest))
            .map(|_| {
                let random = (rng.random::<f64>().powi(2) * f64::from(symbols)) as u32;
                last = if rng.random_bool(0.3) { (last * 7 + 1) % symbols } else { random };
                last
            })
            .collect()
    };
    (0..count).map(&mut row).collect()
}

fn encoder(window: usize, trees: usize) -> ForestEncoder {
    ForestEncoder { window: Some(window), trees, ..ForestEncoder::default() }
}

fn fit(encoder: &ForestEncoder<Sliding, impl Impurity>, rows: &Sequences) -> Forest {
    encoder.fit(rows, None, None, &Context::seeded(3)).unwrap()
}
