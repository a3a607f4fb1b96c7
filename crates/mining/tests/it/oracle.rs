//! Random cases, and the definitions written out naively.

use std::collections::{BTreeMap, BTreeSet};

use rand::RngExt;
use seqlore_core::{Rng, Sequences, Symbol};
use seqlore_mining::{Gaps, Keep, Miner, Support};

pub(crate) fn random_rows(rng: &mut Rng, rows: usize, longest: usize, symbols: u32) -> Sequences {
    let mut row = |_| -> Vec<Symbol> {
        (0..rng.random_range(0..=longest)).map(|_| rng.random_range(0..symbols)).collect()
    };
    (0..rows).map(&mut row).collect()
}

pub(crate) fn random_gaps(rng: &mut Rng) -> Gaps {
    if rng.random_bool(0.4) {
        return Gaps::ANY;
    }
    let min = if rng.random_bool(0.3) { rng.random_range(1..3) } else { 0 };
    let max = rng.random_bool(0.6).then(|| min + rng.random_range(0..3));
    Gaps { min, max, span: rng.random_bool(0.4).then(|| rng.random_range(1..7)) }
}

/// Every set of positions in a row of this length that meets the limits.
pub(crate) fn placements(length: usize, gaps: Gaps) -> impl Iterator<Item = Vec<usize>> {
    let places = move |set: u32| (0..length).filter(|at| set >> at & 1 == 1).collect::<Vec<_>>();
    (1..1 << length).map(places).filter(move |places| {
        let allowed = gaps.min..=gaps.max.unwrap_or(usize::MAX);
        places.windows(2).all(|pair| allowed.contains(&(pair[1] - pair[0] - 1)))
            && places[places.len() - 1] - places[0] < gaps.span.unwrap_or(usize::MAX)
    })
}

pub(crate) fn spell(places: &[usize], row: &[Symbol]) -> Vec<Symbol> {
    places.iter().map(|&at| row[at]).collect()
}

fn is_subsequence(short: &[Symbol], long: &[Symbol]) -> bool {
    let matched = |done: usize, token| done + usize::from(short.get(done) == Some(token));
    long.iter().fold(0, matched) == short.len()
}

pub(crate) fn mine(miner: &Miner, rows: &Sequences, weights: &[f64]) -> Vec<(Vec<Symbol>, f64)> {
    mine_where(miner, rows, weights, |_, _| true)
}

/// The patterns whose matches are those that `allows` a row to have.
pub(crate) fn mine_where(
    miner: &Miner,
    rows: &Sequences,
    weights: &[f64],
    allows: impl Fn(usize, &[usize]) -> bool,
) -> Vec<(Vec<Symbol>, f64)> {
    let mut supports = BTreeMap::new();
    for (number, (row, weight)) in rows.iter().zip(weights).enumerate() {
        let matches = placements(row.len(), miner.gaps).filter(|at| allows(number, at));
        let mut held: BTreeSet<_> = matches.map(|at| spell(&at, row)).collect();
        held.retain(|pattern| miner.first.is_none_or(|first| pattern.starts_with(&[first])));
        held.retain(|pattern| miner.last.is_none_or(|last| pattern.ends_with(&[last])));
        held.into_iter().for_each(|pattern| *supports.entry(pattern).or_insert(0.0) += weight);
    }
    let least = match miner.min_support {
        Support::Count(count) => count,
        Support::Share(share) => share * weights.iter().sum::<f64>(),
    };
    let lengths = miner.min_length..=miner.max_length.unwrap_or(usize::MAX);
    supports.retain(|pattern, support| {
        *support >= least && *support > 0.0 && lengths.contains(&pattern.len())
    });
    let mut found: Vec<_> = supports.clone().into_iter().collect();
    found.retain(|(pattern, support)| {
        miner.keep == Keep::All
            || !supports.iter().any(|(longer, other)| {
                longer.len() > pattern.len()
                    && (miner.keep == Keep::Maximal || other == support)
                    && is_subsequence(pattern, longer)
            })
    });
    found.sort_by(|a, b| b.1.total_cmp(&a.1).then(a.0.len().cmp(&b.0.len())));
    found.truncate(miner.top.unwrap_or(usize::MAX));
    found
}
