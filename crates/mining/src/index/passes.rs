//! The passes over a projection: counting its extensions, and projecting on them.

use std::ops::Range;

use fearless_simd::{Level, Simd, dispatch, prelude::*, u8x64};

use super::{Code, Cursor, Followers, Index, STRIDE, UNSTARTED};
use crate::Gaps;

/// The cost of counting or moving one cursor.
pub(crate) const VISIT_STEPS: usize = 2;

/// A symbol that can follow a prefix.
#[derive(Clone, Copy, Default)]
pub(crate) struct Extension {
    pub(crate) code: Code,
    pub(crate) support: u64,
    /// The length of its projection.
    pub(crate) cursors: usize,
    /// Where its projection begins among its siblings', once they are split.
    start: usize,
}

impl Extension {
    fn new(code: usize, [support, cursors]: [u64; 2]) -> Self {
        Self { code: code as Code, support, cursors: cursors as usize, start: 0 }
    }
}

/// Tables with a place for each code, which one thread reuses. They are blank between calls.
pub(crate) struct Scratch {
    /// Support and number of cursors.
    tallies: Vec<[u64; 2]>,
    last_row: Vec<u32>,
    /// Where a code's next cursor goes, and how far that place then moves. Unwanted codes stay
    /// on place 0, which saves a branch that could not be predicted.
    heads: Vec<[u32; 2]>,
    /// The work done with it, for a caller to read and reset.
    pub(crate) steps: usize,
}

impl Scratch {
    /// Adds the tallies of other rows.
    pub(crate) fn absorb(&mut self, other: &Self) {
        for (ours, theirs) in self.tallies.iter_mut().zip(&other.tallies) {
            *ours = [ours[0] + theirs[0], ours[1] + theirs[1]];
        }
        self.steps += other.steps;
    }

    /// Clears a code's tally. The last place, for symbols that are not kept, gives nothing.
    #[inline]
    fn take(&mut self, code: usize, min_support: u64) -> Option<Extension> {
        let extension = Extension::new(code, std::mem::take(&mut self.tallies[code]));
        self.last_row[code] = u32::MAX;
        (extension.support >= min_support && code + 1 < self.tallies.len()).then_some(extension)
    }
}

impl Index {
    pub(crate) fn scratch(&self) -> Scratch {
        let places = self.width() + 1;
        let last_row = vec![u32::MAX; places];
        Scratch { tallies: vec![[0; 2]; places], last_row, heads: vec![[0; 2]; places], steps: 0 }
    }

    /// The symbols that follow `cursors` with at least `min_support`, in order.
    pub(crate) fn extensions(
        &self,
        cursors: &[Cursor],
        min_support: u64,
        scratch: &mut Scratch,
    ) -> Vec<Extension> {
        let visits = self.tally(cursors, scratch);
        if 2 * visits >= self.width() {
            return self.drain(min_support, scratch);
        }
        let mut found = Vec::new();
        self.for_each_successor(cursors, |_, code, _| {
            found.extend(scratch.take(code, min_support))
        });
        found.sort_unstable_by_key(|extension| extension.code);
        found
    }

    /// Adds what follows `cursors` to the tallies, and says about how much work that was.
    pub(crate) fn tally(&self, cursors: &[Cursor], scratch: &mut Scratch) -> usize {
        let (tallies, last_row) = (scratch.tallies.as_mut_slice(), scratch.last_row.as_mut_slice());
        if let Followers::Sets(sets) = &self.followers {
            dispatch!(Level::new(), simd => sets.tally(simd, self, cursors, &mut tallies[..self.width()]));
            scratch.steps += VISIT_STEPS * cursors.len();
            return self.width();
        }
        let limited = self.is_limited();
        let mut visits = 0;
        self.for_each_successor(cursors, |cursor, code, mut weight| {
            if limited {
                let is_new = std::mem::replace(&mut last_row[code], cursor.row) != cursor.row;
                weight *= u64::from(is_new);
            }
            tallies[code] = [tallies[code][0] + weight, tallies[code][1] + 1];
            visits += 1;
        });
        // Finding windows doubles the cost.
        scratch.steps += VISIT_STEPS * (cursors.len() + visits) * (1 + usize::from(limited));
        visits
    }

    /// Clears the tallies, and gives those of at least `min_support`, in order.
    pub(crate) fn drain(&self, min_support: u64, scratch: &mut Scratch) -> Vec<Extension> {
        let tallies = &scratch.tallies[..self.width()];
        let count = tallies.iter().filter(|[support, _]| *support >= min_support).count();
        // Every code is written and the frequent ones stay, which saves a branch that could not
        // be predicted.
        let (mut found, mut kept) = (vec![Extension::default(); count + usize::from(count > 0)], 0);
        if count > 0 {
            for (code, &tally) in tallies.iter().enumerate() {
                found[kept] = Extension::new(code, tally);
                kept += usize::from(tally[0] >= min_support);
            }
        }
        found.truncate(count);
        scratch.tallies.fill([0; 2]);
        scratch.last_row.fill(u32::MAX);
        found
    }

    /// The projections of some of the [`extensions`](Self::extensions), in one pass.
    pub(crate) fn split(
        &self,
        cursors: &[Cursor],
        mut wanted: Vec<Extension>,
        scratch: &mut Scratch,
    ) -> Children {
        let heads = scratch.heads.as_mut_slice();
        let mut size = 1;
        for extension in &mut wanted {
            heads[extension.code as usize] = [size as u32, 1];
            extension.start = size;
            size += extension.cursors;
        }
        scratch.steps += VISIT_STEPS * size;
        let mut all = vec![Cursor::default(); size];
        if let Followers::Sets(sets) = &self.followers {
            dispatch!(Level::new(), simd => sets.split(simd, self, cursors, &wanted, heads, &mut all));
        } else if !wanted.is_empty() {
            self.for_each_successor(cursors, |cursor, code, _| {
                let [place, step] = heads[code];
                all[place as usize] = cursor;
                heads[code][0] = place + step;
            });
        }
        for extension in &wanted {
            heads[extension.code as usize] = [0; 2];
            if let Followers::Lists { .. } = self.followers {
                self.pass(&mut all[extension.start..][..extension.cursors], extension.code);
            }
        }
        Children { extensions: wanted, all }
    }

    /// The projection of one extension.
    pub(crate) fn extend(&self, cursors: &[Cursor], code: Code) -> Vec<Cursor> {
        if !self.is_limited() {
            let mut kept = cursors.to_vec();
            let count = self.pass(&mut kept, code);
            kept.truncate(count);
            return kept;
        }
        let mut kept = Vec::new();
        self.for_each_successor(cursors, |cursor, next, _| {
            // Every cursor is written and the wanted ones stay, which saves a branch.
            kept.push(cursor);
            kept.truncate(kept.len() - usize::from(next != code as usize));
        });
        kept
    }

    /// Under limits on gaps, the projection of each code, for the cost of one.
    pub(super) fn extend_by_each(&self, cursors: &[Cursor]) -> Vec<Vec<Cursor>> {
        let usual = 4 * cursors.len() / (self.width() + 1);
        let mut all: Vec<_> = (0..=self.width()).map(|_| Vec::with_capacity(usual)).collect();
        self.for_each_successor(cursors, |cursor, code, _| all[code].push(cursor));
        all
    }

    /// Moves each cursor past its row's next `code`, and counts those that have one. They end up
    /// at the front.
    fn pass(&self, cursors: &mut [Cursor], code: Code) -> usize {
        dispatch!(Level::new(), simd => self.pass_with(simd, cursors, code))
    }

    #[inline(always)]
    fn pass_with<S: Simd>(&self, simd: S, cursors: &mut [Cursor], code: Code) -> usize {
        let (wanted, bytes_repeat) = (u8x64::splat(simd, code as u8), self.width() > 256);
        let (rows, low_bytes) = (&self.rows[..], &self.low_bytes[..]);
        let mut kept = 0;
        for place in 0..cursors.len() {
            let cursor = cursors[place];
            let (mut at, end) = (cursor.at as usize, rows[cursor.row as usize].end as usize);
            let found = loop {
                let tokens = u8x64::from_slice(simd, &low_bytes[at..at + STRIDE]);
                let mut equal = tokens.simd_eq(wanted).to_bitmask();
                if bytes_repeat {
                    equal &= !u64::MAX.unbounded_shl((end - at) as u32);
                    while equal != 0 && self.text[at + equal.trailing_zeros() as usize] != code {
                        equal &= equal - 1;
                    }
                }
                if (equal != 0) | (at + STRIDE >= end) {
                    break at + equal.trailing_zeros() as usize;
                }
                at += STRIDE;
            };
            cursors[kept] = Cursor { at: found as u32 + 1, ..cursor };
            kept += usize::from(found < end);
        }
        kept
    }

    /// Visits each code that can come next, with its cursor and its row's weight. Without limits
    /// that is once a row, and the cursor has yet to [`pass`](Self::pass) the code.
    #[inline(always)]
    fn for_each_successor(&self, cursors: &[Cursor], mut visit: impl FnMut(Cursor, usize, u64)) {
        for (place, &cursor) in cursors.iter().enumerate() {
            let row = self.rows[cursor.row as usize];
            match &self.followers {
                Followers::Sets(sets) => {
                    sets.for_each(&cursor, |code| visit(cursor, code, row.weight));
                }
                Followers::Lists { lasts, from } => {
                    for &code in &lasts[from[cursor.at as usize] as usize..row.lasts_end as usize] {
                        visit(cursor, code as usize, row.weight);
                    }
                }
                Followers::InText => {
                    for at in self.window(cursor, cursors.get(place + 1), row.end) {
                        let start = cursor.start.min(at as u32);
                        let next = Cursor { row: cursor.row, at: at as u32 + 1, start };
                        visit(next, self.text[at] as usize, row.weight);
                    }
                }
            }
        }
    }

    /// The positions at which `cursor` can go on. It leaves to the next cursor all that that one
    /// reaches, since a match that ends later never has to begin earlier.
    #[inline(always)]
    fn window(&self, cursor: Cursor, next: Option<&Cursor>, row_end: u32) -> Range<usize> {
        let (at, mut end) = (cursor.at as usize, row_end as usize);
        if cursor.start == UNSTARTED {
            return at..end;
        }
        let Gaps { min, max, span } = self.gaps;
        end = end.min((at + 1).saturating_add(max.unwrap_or(usize::MAX)));
        end = end.min((cursor.start as usize).saturating_add(span.unwrap_or(usize::MAX)));
        end = self.horizons.get(at - 1).map_or(end, |&horizon| end.min(horizon as usize));
        end = end.min(next.map_or(end, |next| min.saturating_add(next.at as usize)));
        at.saturating_add(min)..end
    }
}

/// Extensions of one prefix, with their projections.
pub(crate) struct Children {
    pub(crate) extensions: Vec<Extension>,
    all: Vec<Cursor>,
}

impl Children {
    /// With empty projections, for extensions of which only the support matters.
    pub(crate) fn unprojected(mut extensions: Vec<Extension>) -> Self {
        extensions.iter_mut().for_each(|extension| extension.cursors = 0);
        Self { extensions, all: Vec::new() }
    }

    pub(crate) fn cursors(&self, child: usize) -> &[Cursor] {
        let Extension { start, cursors, .. } = self.extensions[child];
        &self.all[start..][..cursors]
    }

    pub(crate) fn cursor_count(&self) -> usize {
        self.all.len()
    }
}
