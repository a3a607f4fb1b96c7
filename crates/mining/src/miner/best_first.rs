//! The most frequent patterns. No extension outranks its prefix, so always growing the best
//! waiting pattern finds them in order.

use std::cell::Cell;
use std::cmp::{Ordering, Reverse};
use std::collections::BinaryHeap;
use std::rc::Rc;

use rayon::prelude::*;
use seqlore_core::{Context, Result};

use super::{Job, Keep, Patterns};
use crate::index::{Code, Cursor, Extension, Scratch};

/// Tokens that are worth a thread.
const SHARD_TOKENS: usize = 50_000;
/// Past this many cursors in memory, projections are made again from a shorter prefix's.
const HELD_CURSORS: usize = 40_000_000;

/// Support, then length: smaller is better.
type Rank = (Reverse<u64>, usize);

/// The projection of a prefix, in shards of rows.
struct Projection<'a> {
    shards: Vec<Vec<Cursor>>,
    prefix_length: usize,
    held: &'a Cell<usize>,
}

impl<'a> Projection<'a> {
    fn hold(mut shards: Vec<Vec<Cursor>>, prefix_length: usize, held: &'a Cell<usize>) -> Rc<Self> {
        shards.iter_mut().for_each(Vec::shrink_to_fit);
        held.set(held.get() + shards.iter().map(Vec::len).sum::<usize>());
        Rc::new(Self { shards, prefix_length, held })
    }
}

impl Drop for Projection<'_> {
    fn drop(&mut self) {
        self.held.set(self.held.get() - self.shards.iter().map(Vec::len).sum::<usize>());
    }
}

struct Waiting<'a> {
    rank: Rank,
    pattern: Vec<Code>,
    ancestor: Rc<Projection<'a>>,
}

impl Ord for Waiting<'_> {
    fn cmp(&self, other: &Self) -> Ordering {
        (other.rank, &other.pattern).cmp(&(self.rank, &self.pattern))
    }
}

impl PartialOrd for Waiting<'_> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Waiting<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.pattern == other.pattern
    }
}

impl Eq for Waiting<'_> {}

pub(super) fn mine(job: &Job, top: usize, context: &Context) -> Result<Patterns> {
    let root = job.index.root();
    let shards =
        (job.index.token_count() / SHARD_TOKENS).clamp(1, 2 * rayon::current_num_threads());
    let shards: Vec<_> = root.chunks(root.len().div_ceil(shards).max(1)).map(Vec::from).collect();
    let mut scratches: Vec<Scratch> = shards.iter().map(|_| job.index.scratch()).collect();
    let held = Cell::new(0);
    let ancestor = Projection::hold(shards, 0, &held);
    let mut waiting =
        BinaryHeap::from([Waiting { rank: (Reverse(u64::MAX), 0), pattern: vec![], ancestor }]);
    // The best ranks among the patterns that are sure to be reportable, the worst on top.
    let mut assured = BinaryHeap::<Rank>::new();
    let (mut met, mut met_symbols) = (0, 0);
    let mut found = Patterns::default();
    let stage = context.stage("mining", top);

    while found.len() < top
        && let Some(Waiting { rank: (Reverse(support), _), pattern, ancestor }) = waiting.pop()
    {
        context.check()?;
        let bar =
            |assured: &BinaryHeap<Rank>| assured.peek().filter(|_| assured.len() == top).copied();
        let mut floor = bar(&assured).map_or(job.min_support, |(Reverse(support), _)| support);
        let length = job.min_length.max(pattern.len() + 1);
        let outranked = bar(&assured).is_some_and(|bar| bar < (Reverse(support), length));
        if pattern.len() == job.max_length || outranked {
            floor = u64::MAX;
        }
        let (shards, extensions) = grow(job, &pattern, &ancestor, floor, &mut scratches);

        let cursors = if job.keep == Keep::All { Vec::new() } else { shards.concat() };
        if job.is_dead_end(&pattern, &cursors) {
            continue;
        }
        // The search itself may hold several patterns for each one that it reports.
        let over_budget = job.exceeds_budget(met / 4, met_symbols / 4) && met > Job::FREE_PATTERNS;
        if over_budget || found.len() == job.budget {
            found.truncated = true;
            break;
        }
        if job.is_reported(&pattern, &cursors, &extensions) {
            found.push(
                pattern.iter().map(|&code| job.index.symbol(code)),
                job.units.weight(support),
            );
            stage.advance(1)?;
        }

        let mut nearest = ancestor;
        if held.get() < HELD_CURSORS && !extensions.is_empty() {
            nearest = Projection::hold(shards, pattern.len(), &held);
        }
        for Extension { code, support, .. } in extensions {
            // A pattern that is too short ranks as the best of its extensions could.
            let rank = (Reverse(support), length);
            if bar(&assured).is_some_and(|bar| bar < rank) {
                continue;
            }
            if job.keep == Keep::All && pattern.len() + 1 >= job.min_length {
                assured.push(rank);
                if assured.len() > top {
                    assured.pop();
                }
            }
            let pattern = [&pattern[..], &[code]].concat();
            (met, met_symbols) = (met + 1, met_symbols + pattern.len());
            waiting.push(Waiting { rank, pattern, ancestor: Rc::clone(&nearest) });
        }
    }
    Ok(found)
}

impl Job {
    /// So few waiting patterns fit any budget.
    const FREE_PATTERNS: usize = 1 << 16;
}

/// The projection of `pattern`, and its extensions with support of at least `floor`.
fn grow(
    job: &Job,
    pattern: &[Code],
    ancestor: &Projection,
    floor: u64,
    scratches: &mut [Scratch],
) -> (Vec<Vec<Cursor>>, Vec<Extension>) {
    if floor == u64::MAX && job.keep == Keep::All {
        return Default::default();
    }
    let (index, rest) = (&job.index, &pattern[ancestor.prefix_length..]);
    let shard_floor = if scratches.len() == 1 { floor } else { 1 };
    let grow_shard = |(cursors, scratch): (&Vec<Cursor>, &mut Scratch)| {
        let first = rest.first().map_or_else(|| cursors.clone(), |&c| index.extend(cursors, c));
        let cursors = rest.iter().skip(1).fold(first, |cursors, &c| index.extend(&cursors, c));
        let extensions = index.extensions(&cursors, shard_floor, scratch);
        (cursors, extensions)
    };
    let (shards, extensions): (Vec<_>, Vec<_>) =
        if scratches.len() > 1 && ancestor.shards[0].len() >= 256 {
            ancestor.shards.par_iter().zip(scratches).map(grow_shard).unzip()
        } else {
            ancestor.shards.iter().zip(scratches).map(grow_shard).unzip()
        };
    let mut extensions = extensions.concat();
    extensions.sort_by_key(|extension| extension.code);
    extensions.dedup_by(|next, kept| {
        kept.support += if next.code == kept.code { next.support } else { 0 };
        next.code == kept.code
    });
    extensions.retain(|extension| extension.support >= floor);
    (shards, extensions)
}
