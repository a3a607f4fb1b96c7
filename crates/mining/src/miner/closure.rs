//! Tells from a pattern's own rows whether it is closed or maximal, without limits on gaps.

use super::{Job, Keep};
use crate::index::{Code, Cursor, Extension, VISIT_STEPS};

/// The rows that a check for insertions takes first.
const TIGHTEST: usize = 32;
/// It exceeds the number of rows, so its multiples reach each once.
const LARGE_PRIME: u64 = 2_654_435_761;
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
            _ if !self.is_complete(candidate.pattern) => return false,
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
        let tight =
            (deadline == Deadline::RowEnd).then(|| self.tight_rows(cursors, pattern.len(), steps));
        // Neighbouring rows begin alike, so scattered ones refute an insertion sooner.
        let (cursors, stride) = tight.as_deref().map_or((cursors, LARGE_PRIME), |tight| (tight, 1));
        let count = cursors.len() as u64;
        let rows = (0..count).map(|place| cursors[(place * stride % count) as usize]);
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
            for (place, cursor) in rows.clone().enumerate() {
                let (row, weight) = self.index.row(cursor);
                if stretches.len() == place * pattern.len() {
                    push_stretches(pattern, row, deadline, &mut stretches);
                    let matched = row.len() - self.index.tokens_after(cursor);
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

    /// The rows that can lack a pattern of `length + 1`. Those with the least room after their
    /// cursor come first, as they are the likeliest to.
    fn tight_rows(&self, cursors: &[Cursor], length: usize, steps: &mut usize) -> Vec<Cursor> {
        let (mut tight, mut count) = (vec![(0, Cursor::default()); cursors.len()], 0);
        for &cursor in cursors {
            tight[count] = (self.index.tokens_after(cursor), cursor);
            count += usize::from(self.rounds[cursor.row as usize] as usize <= length);
        }
        tight.truncate(count);
        if count > TIGHTEST {
            tight.select_nth_unstable_by_key(TIGHTEST, |&(room, cursor)| (room, cursor.row));
        }
        *steps += VISIT_STEPS * (cursors.len() + 2 * count);
        tight.into_iter().map(|it| it.1).collect()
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
