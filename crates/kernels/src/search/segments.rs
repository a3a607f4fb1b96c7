//! The filter of shared k-mers.
//!
//! Each reference is cut into segments of k symbols, and an edit spoils at most one. So a query
//! within e edits holds all but e of them unchanged. Moreover, as many are shifted by no more than
//! the number of segments before them, and likewise from the end (Li, Deng, Wang and Feng,
//! *Pass-Join: a partition-based method for similarity joins*, 2011).

use std::hash::BuildHasher;
use std::ops::{Range, RangeInclusive};

use fearless_simd::{dispatch, prelude::*};
use foldhash::fast::RandomState;
use rayon::prelude::*;
use seqlore_core::Symbol;

use super::Scale;
use crate::simd;

/// The hash of every segment that holds a wildcard, and so may equal any k-mer.
const WILD: u64 = 0;

/// A reference that holds a segment.
#[derive(Clone, Copy, Default)]
struct Posting {
    row: u32,
    /// The bits of the hash that did not choose the bucket.
    check: u32,
}

/// The postings that may hold one k-mer as one segment.
pub(super) struct Bucket {
    postings: Range<usize>,
    check: u32,
}

impl Bucket {
    pub(super) fn len(&self) -> usize {
        self.postings.len()
    }
}

/// A hash table of the segments of some references, which are about equally long.
pub(super) struct Segments {
    /// The symbols in a segment.
    pub(super) k: usize,
    /// The segments in each reference.
    pub(super) count: usize,
    hasher: RandomState,
    /// Where each bucket's postings start. They are in the order of their rows.
    starts: Vec<u32>,
    postings: Vec<Posting>,
}

impl Segments {
    /// Cuts `rows`, of which the first is the shortest, unless there would be too many to number.
    pub(super) fn new(rows: &[&[Symbol]], k: usize, scale: &Scale) -> Option<Self> {
        let count = rows[0].len() / k;
        let total = u32::try_from(rows.len() * count).ok()? as usize;
        let mut table = Self {
            k,
            count,
            hasher: RandomState::default(),
            starts: vec![0; total.next_power_of_two() + 1],
            postings: vec![Posting::default(); total],
        };
        let mut hashes = vec![WILD; total];
        hashes.par_chunks_mut(count).zip(rows).with_min_len(256).for_each(|(hashes, row)| {
            for (hash, segment) in hashes.iter_mut().zip(row.chunks(k)) {
                if !scale.has_wildcard(segment) {
                    *hash = table.hasher.hash_one(segment);
                }
            }
        });

        // A counting sort, which fills each bucket from its end.
        for (&hash, segment) in hashes.iter().zip((0..count).cycle()) {
            let bucket = table.bucket(hash, segment);
            table.starts[bucket] += 1;
        }
        for bucket in 1..table.starts.len() {
            table.starts[bucket] += table.starts[bucket - 1];
        }
        for (row, hashes) in hashes.chunks(count).enumerate().rev() {
            for (segment, &hash) in hashes.iter().enumerate() {
                let bucket = table.bucket(hash, segment);
                table.starts[bucket] -= 1;
                table.postings[table.starts[bucket] as usize] =
                    Posting { row: row as u32, check: hash as u32 };
            }
        }
        Some(table)
    }

    /// One k-mer's buckets lie side by side, since it is looked up for neighbouring segments.
    fn bucket(&self, hash: u64, segment: usize) -> usize {
        ((hash >> 32) as usize).wrapping_add(segment) & (self.starts.len() - 2)
    }

    /// Where a query of `len` symbols may hold each of the first `count` segments of a reference
    /// that has one of these `lengths` and is within so many `edits`.
    pub(super) fn places(
        &self,
        len: usize,
        lengths: &RangeInclusive<usize>,
        edits: usize,
        count: usize,
    ) -> impl Iterator<Item = Range<usize>> + Clone + use<> {
        let [k, len, edits, count] = [self.k, len, edits, count].map(usize::cast_signed);
        let least_growth = len - lengths.end().cast_signed();
        let most_growth = len - lengths.start().cast_signed();
        (0..count).map(move |before| {
            let after = count - 1 - before;
            let least_shift = (-before).max(least_growth - after).max((least_growth - edits) / 2);
            let most_shift = before.min(most_growth + after).min((most_growth + edits) / 2);
            let start = before * k + least_shift;
            let end = (before * k + most_shift).min(len - k) + 1;
            start.cast_unsigned()..end.max(start).cast_unsigned()
        })
    }

    /// Adds the buckets of the k-mers at these `places` of `query`, cut down to some `rows`.
    pub(super) fn look_up(
        &self,
        query: &[Symbol],
        places: impl Iterator<Item = Range<usize>>,
        rows: &Range<usize>,
        has_wildcards: bool,
        buckets: &mut Vec<Bucket>,
    ) {
        for (segment, places) in places.enumerate() {
            let hashes = places.map(|start| self.hasher.hash_one(&query[start..][..self.k]));
            for hash in hashes.chain(has_wildcards.then_some(WILD)) {
                let bucket = self.bucket(hash, segment);
                let postings = self.starts[bucket] as usize..self.starts[bucket + 1] as usize;
                buckets.push(Bucket { postings, check: hash as u32 });
            }
        }
        // A loop of its own lets the cache misses of the first one overlap.
        let is_part = rows.len() * self.count < self.postings.len();
        for Bucket { postings, .. } in buckets.iter_mut().filter(|it| is_part && it.len() > 8) {
            let all = &self.postings[postings.clone()];
            let before = |row| postings.start + all.partition_point(|it| (it.row as usize) < row);
            *postings = before(rows.start)..before(rows.end);
        }
    }

    /// Visits each row that has at least so many of the `buckets`' k-mers, with their number. Some
    /// may lie outside the rows that were asked for. `counts` holds a zero for each row, before
    /// and after.
    #[inline]
    pub(super) fn tally(
        &self,
        buckets: &[Bucket],
        counts: &mut [u16],
        least: u16,
        mut visit: impl FnMut(usize, u16),
    ) {
        let mut total = 0;
        for bucket in buckets {
            total += bucket.len();
            for posting in &self.postings[bucket.postings.clone()] {
                let count = &mut counts[posting.row as usize];
                *count = count.saturating_add(u16::from(posting.check == bucket.check));
            }
        }
        let counts = &mut counts[..self.postings.len() / self.count];
        if 16 * total < counts.len() {
            for posting in buckets.iter().flat_map(|it| &self.postings[it.postings.clone()]) {
                let count = std::mem::take(&mut counts[posting.row as usize]);
                if count >= least {
                    visit(posting.row as usize, count);
                }
            }
            return;
        }
        dispatch!(simd::level(), simd => at_least(simd, counts, least, visit));
        counts.fill(0);
    }
}

/// Visits each place whose count is at least `least`.
#[inline(always)]
fn at_least<S: Simd>(simd: S, counts: &[u16], least: u16, mut visit: impl FnMut(usize, u16)) {
    let whole = counts.len() / S::u16s::LEN * S::u16s::LEN;
    for first in (0..whole).step_by(S::u16s::LEN) {
        let lanes = S::u16s::from_slice(simd, &counts[first..][..S::u16s::LEN]);
        let mut enough = lanes.simd_ge(least).to_bitmask();
        while enough != 0 {
            let place = first + enough.trailing_zeros() as usize;
            visit(place, counts[place]);
            enough &= enough - 1;
        }
    }
    for place in (whole..counts.len()).filter(|&place| counts[place] >= least) {
        visit(place, counts[place]);
    }
}
