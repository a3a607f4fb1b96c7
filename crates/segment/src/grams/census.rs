//! Finds the grams of the training rows, and the weight of the rows that hold each.

use foldhash::fast::RandomState;
use hashbrown::HashMap;
use rayon::prelude::*;
use seqlore_core::{Context, Result, Sequences};

use super::keys::Keys;

/// The most keys for which a thread keeps a table and not a hash map.
const TABLE_LIMIT: usize = 1 << 21;

#[derive(Clone, Copy, Default)]
struct Tally {
    /// In fixed point, whose sums are the same in any order.
    weight: u64,
    /// One more than the last row that was counted.
    last_row: usize,
}

impl Tally {
    #[inline]
    fn count(&mut self, row: usize, weight: u64) {
        self.weight += weight * u64::from(self.last_row != row + 1);
        self.last_row = row + 1;
    }
}

/// Each key held by rows that weigh at least `least` together, with that weight, in no order.
pub(super) fn census(
    keys: &Keys,
    rows: &Sequences,
    weights: &[f64],
    least: f64,
    context: &Context,
) -> Result<Vec<(u64, f64)>> {
    let ceiling = weights.iter().copied().fold(1.0, f64::max) * rows.len().max(1) as f64;
    let unit = (ceiling.log2().ceil() - 62.0).exp2();
    let fixed = |weight: f64| (weight / unit).ceil() as u64;
    let least = fixed(least).max(1);
    let grams = rows.iter().map(|row| keys.most_in(row.len())).fold(0, usize::saturating_add);
    let longest = keys.most_in(rows.max_len());
    context.check_memory::<u64>(longest, "the grams of the longest row", "allow smaller gaps")?;
    let parts = rayon::current_num_threads().min(grams / 16_384 + 1);

    let table_limit = TABLE_LIMIT.min(grams.saturating_mul(4)) as u64;
    let found: Vec<(u64, u64)> = if let Some(bound) = keys.bound().filter(|&b| b <= table_limit) {
        // A small table is cheap to merge, and short tasks keep all threads busy to the end.
        let parts = (grams / (64 * bound as usize + (1 << 16))).clamp(parts, 8 * parts);
        let count_part = |part: usize| {
            let mut table = vec![Tally::default(); bound as usize];
            for row in part * rows.len() / parts..(part + 1) * rows.len() / parts {
                context.check()?;
                let weight = fixed(weights[row]);
                keys.for_each(&rows[row], |key| table[key as usize].count(row, weight));
            }
            Ok(table)
        };
        let tasks = (0..parts).into_par_iter().with_max_len(1);
        let tables: Vec<_> = tasks.map(count_part).collect::<Result<_>>()?;
        let total = |key: u64| (key, tables.iter().map(|table| table[key as usize].weight).sum());
        (0..bound).map(total).filter(|&(_, weight)| weight >= least).collect()
    } else {
        // Making a key costs far less than storing it, so each shard reads every row and keeps its
        // share: no maps are merged, and each is small enough to stay near the processor.
        let shards = (grams / (1 << 18) + 1).min(6).next_multiple_of(parts) as u64;
        let count_shard = |shard: u64| {
            let mut map: HashMap<u64, Tally, RandomState> = HashMap::with_capacity_and_hasher(
                (grams / shards as usize / 4).min(1 << 16),
                RandomState::default(),
            );
            let mut own = vec![0; longest + 1];
            for (row, symbols) in rows.iter().enumerate() {
                context.check()?;
                let (own, mut count) = (&mut own[..], 0);
                keys.for_each(symbols, |key| {
                    let scrambled = key.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 32;
                    own[count] = key;
                    count += usize::from((scrambled * shards) >> 32 == shard);
                });
                let weight = fixed(weights[row]);
                own[..count].iter().for_each(|&key| map.entry(key).or_default().count(row, weight));
                let entries = map.len().saturating_mul(parts);
                context.check_memory::<(u64, Tally)>(
                    entries,
                    "the list of grams",
                    "fit on a sample",
                )?;
            }
            let found = map.into_iter().map(|(key, tally)| (key, tally.weight));
            Ok(found.filter(|&(_, weight)| weight >= least).collect::<Vec<_>>())
        };
        let tasks = (0..shards as usize).into_par_iter().with_max_len(1);
        let shards: Vec<_> = tasks.map(|shard| count_shard(shard as u64)).collect::<Result<_>>()?;
        shards.concat()
    };
    Ok(found.into_iter().map(|(key, weight)| (key, weight as f64 * unit)).collect())
}
