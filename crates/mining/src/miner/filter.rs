//! Closed and maximal patterns, picked from a list of the frequent ones.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use foldhash::HashSet;
use rayon::prelude::*;
use seqlore_core::{Context, Result, Sequences, Symbol};

use super::{Job, Keep, Meter, Miner, Patterns, best_first, depth_first};
use crate::Database;
use crate::matching::{Band, Trie};

/// Closed or maximal patterns under any limits on gaps.
pub(super) fn mine(miner: &Miner, database: Database, context: &Context) -> Result<Patterns> {
    let meter = miner.meter(database.rows);
    if let (Some(top), Keep::Closed) = (miner.top, miner.keep) {
        let mut head = top.saturating_mul(2);
        loop {
            let (found, is_final) = closed_in_head(miner, head, database, &meter, context)?;
            if is_final {
                return Ok(found);
            }
            head = head.saturating_mul(4);
        }
    }
    let job = Job::new(&Miner { keep: Keep::All, top: None, ..miner.clone() }, database, None)?;
    let all = match depth_first::mine(&job, &meter, context)? {
        Some(found) => found.patterns,
        // A pattern that is missing could hold any of the others.
        None if miner.keep == Keep::Maximal => {
            return Ok(Patterns { truncated: true, ..Patterns::default() });
        }
        None => job.cut_short(&meter, context)?,
    };
    pick(miner, &all, all.truncated, &meter.second_chance(), context)
}

/// The top closed patterns among the `head` most frequent ones, which is all that they need be
/// compared with. It also says whether a longer head is needless or out of reach.
pub(super) fn closed_in_head(
    miner: &Miner,
    head: usize,
    database: Database,
    meter: &Meter,
    context: &Context,
) -> Result<(Patterns, bool)> {
    let job =
        Job::new(&Miner { keep: Keep::All, top: Some(head), ..miner.clone() }, database, None)?;
    let all = best_first::mine(&job, head, miner.top.unwrap_or(0), meter, context)?;
    let is_cut = all.truncated || all.len() == head;
    let picking = meter.second_chance();
    let found = pick(miner, &all, is_cut, &picking, context)?;
    let is_final = !found.truncated || all.truncated || picking.is_spent();
    Ok((found, is_final))
}

/// What `miner` keeps of `all`. If that list `is_cut`, its last support settles nothing.
fn pick(
    miner: &Miner,
    all: &Patterns,
    is_cut: bool,
    meter: &Meter,
    context: &Context,
) -> Result<Patterns> {
    let (numbers, top) = (Vec::from_iter(0..all.len()), miner.top.unwrap_or(usize::MAX));
    let are_rivals =
        |&a: &usize, &b: &usize| miner.keep == Keep::Maximal || all.supports[a] == all.supports[b];
    let mut groups: Vec<&[usize]> = numbers.chunk_by(are_rivals).collect();
    groups.truncate(groups.len().saturating_sub(is_cut.into()));
    let (mut kept, mut is_complete) = (Vec::new(), !is_cut);
    for rivals in groups {
        if kept.len() >= top {
            break;
        }
        let Some(left) = undominated(&all.sequences, rivals, meter, context)? else {
            is_complete = false;
            break;
        };
        kept.extend(left);
    }
    kept.truncate(top);
    Ok(Patterns { truncated: !is_complete && kept.len() < top, ..all.select(&kept) })
}

/// Those of `rivals` that no other holds, unless the meter runs out.
fn undominated(
    patterns: &Sequences,
    rivals: &[usize],
    meter: &Meter,
    context: &Context,
) -> Result<Option<Vec<usize>>> {
    let trim = |&longer: &usize| {
        let pattern = &patterns[longer];
        [&pattern[1..], &pattern[..pattern.len() - 1]]
    };
    let trimmed: HashSet<&[Symbol]> = rivals.iter().flat_map(trim).collect();
    let mut left = rivals.to_vec();
    left.retain(|&pattern| !trimmed.contains(&patterns[pattern]));
    let rows: Vec<&[Symbol]> = left.iter().map(|&pattern| &patterns[pattern]).collect();
    if rows.iter().all(|row| row.len() == rows[0].len()) {
        return Ok(Some(left));
    }

    let trie = Trie::new(rows.iter().copied());
    let is_held = Vec::from_iter((0..trie.node_count()).map(|_| AtomicBool::new(false)));
    let bands = rows.par_chunks(Band::ROWS).zip(trie.nodes().par_chunks(Band::ROWS));
    let walk = |band: &mut Band, (rows, nodes): (&[&[Symbol]], &[u32])| {
        if !meter.is_spent() {
            meter.spend(band.walk(rows, |node, hits| {
                let is_own = nodes[hits.trailing_zeros() as usize] as usize == node;
                if !(is_own && hits.is_power_of_two()) {
                    is_held[node].store(true, Relaxed);
                }
            }));
        }
        context.check()
    };
    bands.try_for_each_init(|| Band::new(&trie), walk)?;
    let free = left.iter().zip(trie.nodes()).filter(|it| !is_held[*it.1 as usize].load(Relaxed));
    Ok((!meter.is_spent()).then(|| free.map(|it| *it.0).collect()))
}
