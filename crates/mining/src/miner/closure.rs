//! Tells from a pattern's own rows whether it is closed or maximal, without limits on gaps.

use std::borrow::Cow;

use super::{Job, Keep};
use crate::index::{Code, Cursor, Extension};

/// The rows that a check for insertions takes first.
const TIGHTEST: usize = 32;
/// The cost of a visit to a stretch, beside its tokens.
const STRETCH_STEPS: usize = 16;

/// A frequent pattern with its projection.
#[derive(Clone, Copy)]
pub(super) struct Candidate<'a> {
    pub(super) pattern: &'a [Code],
    pub(super) support: u64,
    pub(super) cursors: &'a [Cursor],
}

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
    pub(super) fn is_dead_end(&self, candidate: Candidate, steps: &mut usize) -> bool {
        self.keep != Keep::All
            && self.max_length == usize::MAX
            && self.admits_insertion(candidate, candidate.support, Deadline::FirstMatch, steps)
    }

    /// Whether a frequent pattern with these frequent `extensions` belongs in the result.
    pub(super) fn is_reported(
        &self,
        candidate: Candidate,
        extensions: &[Extension],
        steps: &mut usize,
    ) -> bool {
        let needed = match self.keep {
            _ if candidate.pattern.len() < self.min_length.max(1) => return false,
            _ if candidate.pattern.len() == self.max_length => return true,
            Keep::All => return true,
            Keep::Closed => candidate.support,
            Keep::Maximal => self.min_support,
        };
        extensions.iter().all(|extension| extension.support < needed)
            && !self.admits_insertion(candidate, needed, Deadline::RowEnd, steps)
    }

    /// Whether one symbol put before some symbol of the pattern leaves a support of `needed`.
    fn admits_insertion(
        &self,
        Candidate { pattern, support, cursors }: Candidate,
        needed: u64,
        deadline: Deadline,
        steps: &mut usize,
    ) -> bool {
        let spare = support.saturating_sub(needed);
        let mut cursors = Cow::from(cursors);
        if deadline == Deadline::RowEnd {
            // Rows with more rounds hold the pattern whatever is put in. Of the others, those
            // with the least room are the likeliest to refute an insertion.
            *steps += 2 * cursors.len();
            let tight = cursors.to_mut();
            tight.retain(|cursor| self.rounds[cursor.row as usize] as usize <= pattern.len());
            if tight.len() > TIGHTEST {
                let room = |cursor: &Cursor| (self.index.tokens_after(&[*cursor]), cursor.row);
                tight.select_nth_unstable_by_key(TIGHTEST, room);
                *steps += 8 * tight.len();
            }
        }
        *steps += self.index.width();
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
                    let matched = row.len() - self.index.tokens_after(&[cursor]);
                    *steps += STRETCH_STEPS * pattern.len() + 2 * matched;
                }
                let stretch = stretches[place * pattern.len() + slot];
                *steps += STRETCH_STEPS + stretch.len() + alive.len();
                stamp += 1;
                for &code in stretch {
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
            !alive.is_empty() || seen <= spare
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
