//! Closed and maximal patterns.

use foldhash::HashMap;
use seqlore_core::{Context, Result, Sequences, Symbol};

use super::{Job, Keep, Miner, Patterns};
use crate::index::{Code, Cursor, Extension};
use crate::{Gaps, map_matches};

/// Where the part of a pattern after an inserted symbol must end.
#[derive(Clone, Copy, PartialEq)]
enum Deadline {
    RowEnd,
    /// No later than the pattern's first match does, so that every extension still fits.
    FirstMatch,
}

impl Job {
    /// Whether neither `pattern` nor any extension of it can be closed: BIDE's BackScan. Under a
    /// limit on length it does not hold, as the longest patterns have no room for one more symbol.
    pub(super) fn is_dead_end(&self, pattern: &[Code], cursors: &[Cursor]) -> bool {
        self.keep != Keep::All
            && self.max_length == usize::MAX
            && self.admits_insertion(pattern, cursors, self.support(cursors), Deadline::FirstMatch)
    }

    /// Whether a frequent pattern with these frequent `extensions` belongs in the result.
    pub(super) fn is_reported(
        &self,
        pattern: &[Code],
        cursors: &[Cursor],
        extensions: &[Extension],
    ) -> bool {
        let needed = match self.keep {
            _ if pattern.len() < self.min_length.max(1) => return false,
            _ if pattern.len() == self.max_length => return true,
            Keep::All => return true,
            Keep::Closed => self.support(cursors),
            Keep::Maximal => self.min_support,
        };
        extensions.iter().all(|extension| extension.support < needed)
            && !self.admits_insertion(pattern, cursors, needed, Deadline::RowEnd)
    }

    /// Whether one symbol put before some symbol of `pattern` leaves a support of `needed`.
    fn admits_insertion(
        &self,
        pattern: &[Code],
        cursors: &[Cursor],
        needed: u64,
        deadline: Deadline,
    ) -> bool {
        let spare = self.support(cursors) - needed.min(self.support(cursors));
        // Row after row, the stretch in which a symbol can stand before each of the pattern's.
        // Most patterns are settled by their first few rows, so these are found on demand.
        let mut stretches: Vec<&[Code]> = Vec::new();
        let mut missed = vec![(0, 0); self.index.width()];
        let mut alive: Vec<Code> = Vec::new();
        let mut stamp = 0;
        (0..pattern.len()).any(|slot| {
            let (mut seen, first_stamp) = (0, stamp + 1);
            alive.clear();
            for (place, &cursor) in cursors.iter().enumerate() {
                let (row, weight) = self.index.row(cursor);
                if stretches.len() == place * pattern.len() {
                    push_stretches(pattern, row, deadline, &mut stretches);
                }
                stamp += 1;
                for &code in stretches[place * pattern.len() + slot] {
                    let (last_seen, lost) = &mut missed[code as usize];
                    if *last_seen < first_stamp && seen <= spare {
                        *lost = seen;
                        alive.push(code);
                    }
                    *last_seen = stamp;
                }
                alive.retain(|&code| {
                    let (last_seen, lost) = &mut missed[code as usize];
                    *lost += if *last_seen == stamp { 0 } else { weight };
                    *lost <= spare
                });
                seen += weight;
                if alive.is_empty() && seen > spare {
                    break;
                }
            }
            !alive.is_empty()
        })
    }
}

/// For each symbol of `pattern`, the part of `row` between the earliest match of what precedes it
/// and the latest match of it and what follows.
fn push_stretches<'a>(
    pattern: &[Code],
    row: &'a [Code],
    deadline: Deadline,
    stretches: &mut Vec<&'a [Code]>,
) {
    let (first, mut rest) = (stretches.len(), row);
    for code in pattern {
        stretches.push(rest);
        rest = &rest[rest.iter().position(|token| token == code).map_or(0, |at| at + 1)..];
    }
    let mut end = row.len() - if deadline == Deadline::FirstMatch { rest.len() } else { 0 };
    for (code, stretch) in pattern.iter().zip(&mut stretches[first..]).rev() {
        end = row[..end].iter().rposition(|token| token == code).unwrap_or(0);
        *stretch = &row[row.len() - stretch.len()..end];
    }
}

/// Closed or maximal patterns under limits on gaps, picked from all the frequent ones.
pub(super) fn mine_then_filter(
    miner: &Miner,
    rows: &Sequences,
    weights: Option<&[f64]>,
    context: &Context,
) -> Result<Patterns> {
    // Closure only compares equal supports, so a long enough head of the list settles the top.
    let mut head = miner.top.filter(|_| miner.keep == Keep::Closed);
    loop {
        head = head.map(|head| head.saturating_mul(4));
        let all =
            Miner { keep: Keep::All, top: head, ..miner.clone() }.mine(rows, weights, context)?;
        let is_cut = all.truncated || head == Some(all.len());
        let last_support = all.supports.last().copied();
        let mut kept = undominated(&all, miner.keep, context)?;
        kept.retain(|&pattern| !is_cut || Some(all.supports[pattern]) != last_support);
        let top = miner.top.unwrap_or(usize::MAX);
        let is_settled = !is_cut || miner.keep == Keep::Closed && kept.len() >= top;
        if is_settled || all.truncated {
            kept.truncate(top);
            return Ok(Patterns { truncated: !is_settled, ..all.select(&kept) });
        }
    }
}

/// The patterns that no longer one (of equal support, for closed patterns) holds.
fn undominated(all: &Patterns, keep: Keep, context: &Context) -> Result<Vec<usize>> {
    let rivals = |a: usize, b: usize| keep == Keep::Maximal || all.supports[a] == all.supports[b];
    let places: HashMap<&[Symbol], usize> = all.sequences.iter().zip(0..).collect();
    let mut dominated = vec![false; all.len()];
    for (longer, pattern) in all.sequences.iter().enumerate() {
        for trimmed in [&pattern[1..], &pattern[..pattern.len() - 1]] {
            if let Some(&shorter) = places.get(trimmed) {
                dominated[shorter] |= rivals(shorter, longer);
            }
        }
    }
    let left: Vec<usize> = (0..all.len()).filter(|&pattern| !dominated[pattern]).collect();
    let sequences = all.sequences.select(&left);
    let kept = map_matches(&sequences, Gaps::ANY, &sequences, context, |own, holders| {
        let is_held = holders.iter().any(|&other| other != own && rivals(left[own], left[other]));
        (!is_held).then_some(left[own])
    })?;
    Ok(kept.into_iter().flatten().collect())
}
